package ltl

import (
	"slices"
	"strconv"
	"strings"
)

// An Atom is a proposition that the logic does not look into.
// Atoms that are == are the same proposition.
type Atom struct {
	// Name is how the atom is written.
	Name string
	// Value is what a checker attached to it, if anything. It is comparable.
	Value any
}

// A Formula is immutable, and may be shared between formulas and goroutines.
type Formula struct {
	op       operator
	atom     Atom
	operands []*Formula
}

type operator uint8

const (
	opTrue operator = iota
	opFalse
	opAtom
	opNot
	opNext
	opAlways
	opEventually
	opAnd
	opOr
	opImplies
	opIff
	opUntil
	opWeakUntil
	opRelease
)

func apply(op operator, operands ...*Formula) *Formula {
	return &Formula{op: op, operands: operands}
}

// True holds everywhere.
func True() *Formula { return apply(opTrue) }

// False holds nowhere.
func False() *Formula { return apply(opFalse) }

// Prop is the atom with the given name, as Parse makes it.
func Prop(name string) *Formula { return Of(name, nil) }

// Of is an atom that carries a value, such as an event. The value must be
// comparable; pass a pointer to one that is not.
func Of(name string, value any) *Formula { return &Formula{op: opAtom, atom: Atom{name, value}} }

// Not holds where f does not.
func Not(f *Formula) *Formula { return apply(opNot, f) }

// And holds where all of fs do.
func And(fs ...*Formula) *Formula { return join(opAnd, opTrue, fs) }

// Or holds where any of fs does.
func Or(fs ...*Formula) *Formula { return join(opOr, opFalse, fs) }

func join(op, unit operator, fs []*Formula) *Formula {
	switch len(fs) {
	case 0:
		return apply(unit)
	case 1:
		return fs[0]
	}
	return apply(op, slices.Clone(fs)...)
}

// Implies is f -> g.
func Implies(f, g *Formula) *Formula { return apply(opImplies, f, g) }

// Iff is f <-> g.
func Iff(f, g *Formula) *Formula { return apply(opIff, f, g) }

// Next is X f: f holds at the next position.
func Next(f *Formula) *Formula { return apply(opNext, f) }

// Always is []f: f holds now and at every later position.
func Always(f *Formula) *Formula { return apply(opAlways, f) }

// Eventually is <>f: f holds now or at some later position.
func Eventually(f *Formula) *Formula { return apply(opEventually, f) }

// Until is f U g: g holds eventually, and f at every position before that.
func Until(f, g *Formula) *Formula { return apply(opUntil, f, g) }

// WeakUntil is f W g: f U g, or else f for ever.
func WeakUntil(f, g *Formula) *Formula { return apply(opWeakUntil, f, g) }

// Release is f R g: g holds up to and including the first position at which f
// does, or for ever.
func Release(f, g *Formula) *Formula { return apply(opRelease, f, g) }

// LeadsTo is the response property [](trigger -> <>response).
func LeadsTo(trigger, response *Formula) *Formula {
	return Always(Implies(trigger, Eventually(response)))
}

// Atoms returns f's distinct atoms, from left to right.
func (f *Formula) Atoms() []Atom {
	var atoms []Atom
	listed, visited := map[Atom]bool{}, map[*Formula]bool{}
	var visit func(*Formula)
	visit = func(f *Formula) {
		if visited[f] {
			return
		}
		visited[f] = true
		if f.op == opAtom && !listed[f.atom] {
			listed[f.atom], atoms = true, append(atoms, f.atom)
		}
		for _, operand := range f.operands {
			visit(operand)
		}
	}
	visit(f)
	return atoms
}

var symbols = [...]string{
	opTrue: "true", opFalse: "false", opNot: "!", opNext: "X ", opAlways: "[]", opEventually: "<>",
	opAnd: " && ", opOr: " || ", opImplies: " -> ", opIff: " <-> ",
	opUntil: " U ", opWeakUntil: " W ", opRelease: " R ",
}

// String returns f in Spin's spelling, which Parse reads back.
func (f *Formula) String() string {
	var text strings.Builder
	f.write(&text)
	return text.String()
}

func (f *Formula) write(text *strings.Builder) {
	switch {
	case f.op == opAtom && isBare(f.atom.Name):
		text.WriteString(f.atom.Name)
	case f.op == opAtom:
		text.WriteString(strconv.Quote(f.atom.Name))
	case len(f.operands) < 2:
		text.WriteString(symbols[f.op])
	}
	for i, operand := range f.operands {
		if i > 0 {
			text.WriteString(symbols[f.op])
		}
		if len(operand.operands) > 1 {
			text.WriteByte('(')
			operand.write(text)
			text.WriteByte(')')
		} else {
			operand.write(text)
		}
	}
}
