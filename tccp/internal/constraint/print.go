package constraint

import (
	"strconv"
	"strings"
	"unicode"
)

// A Printer writes terms and constraints as tccp source.
type Printer struct {
	// Name names a variable. It is called for each occurrence, from left to right.
	Name func(Var) string
	// Store, if not nil, supplies the values of variables.
	Store Store
	// Limit, if not 0, is the number of bytes after which the rest is left out.
	Limit int
}

// Term returns the text of t.
func (p Printer) Term(t Term) string {
	w := writer{Printer: p}
	w.term(t, 0)
	return w.String()
}

// Constraint returns the text of c.
func (p Printer) Constraint(c Constraint) string {
	if len(c) == 0 {
		return "true"
	}
	w := writer{Printer: p}
	for i, primitive := range c {
		if i > 0 {
			w.WriteString(" and ")
		}
		w.primitive(primitive)
	}
	return w.String()
}

type writer struct {
	Printer
	strings.Builder
	vars []Var // those met, if there is no Name
}

var relationSigns = [...]string{Equal: "=", Unequal: `\=`, Less: "<", AtMost: "=<", Greater: ">", AtLeast: ">="}

func (w *writer) primitive(p Primitive) {
	switch p.Relation {
	case False:
		w.WriteString("false")
	case Bare:
		w.term(p.Left, 0)
	case Atom:
		w.term(&Compound{Functor: "atom", Args: []Term{p.Left}}, 0)
	default:
		w.term(p.Left, 0)
		w.WriteString(relationSigns[p.Relation])
		w.term(p.Right, 0)
	}
}

func (w *writer) walk(t Term) Term {
	if w.Store == nil {
		return t
	}
	return w.Store.Walk(t)
}

func (w *writer) full() bool { return w.Limit > 0 && w.Len() > w.Limit }

// How tightly a place binds what is written there.
const (
	inSum = iota + 1
	inProduct
	inOperand
)

func (w *writer) term(t Term, place int) {
	if w.full() {
		w.WriteString("...")
		return
	}
	switch t := w.walk(t).(type) {
	case Var:
		w.variable(t)
	case Symbol:
		w.WriteString(Quote(string(t)))
	case Hole:
		w.WriteByte('_')
		if t != Wildcard {
			w.WriteString(strconv.Itoa(int(t)))
		}
	case Number:
		bracket := place > inSum && t.Sign() < 0 || place > inProduct && !t.IsInt()
		w.bracketed(bracket, func() { w.number(t) })
	case *Compound:
		w.compound(t, place)
	}
}

func (w *writer) variable(v Var) {
	if w.Name != nil {
		w.WriteString(w.Name(v))
		return
	}
	w.WriteByte('$')
	w.vars = append(w.vars, v)
}

func (w *writer) number(n Number) {
	if n.IsInt() && n.Num().IsInt64() {
		w.WriteString(strconv.FormatInt(n.Num().Int64(), 10)) // several times as fast
	} else {
		w.WriteString(n.RatString())
	}
}

func (w *writer) bracketed(bracket bool, write func()) {
	if bracket {
		w.WriteByte('(')
	}
	write()
	if bracket {
		w.WriteByte(')')
	}
}

func (w *writer) compound(c *Compound, place int) {
	if c.Arithmetic {
		w.operation(c, place)
		return
	}
	if head, tail, ok := Cell(c); ok {
		w.list(head, tail)
		return
	}
	w.WriteString(Quote(c.Functor))
	w.WriteByte('(')
	for i, arg := range c.Args {
		if i > 0 {
			w.WriteByte(',')
		}
		w.term(arg, 0)
	}
	w.WriteByte(')')
}

func (w *writer) operation(c *Compound, place int) {
	binds := inSum
	if c.Functor == "*" || c.Functor == "/" {
		binds = inProduct
	}
	w.bracketed(place > binds, func() {
		if len(c.Args) == 1 {
			w.WriteString(c.Functor)
			w.term(c.Args[0], inOperand)
			return
		}
		w.term(c.Args[0], binds)
		w.WriteString(c.Functor)
		w.term(c.Args[1], binds+1)
	})
}

func (w *writer) list(head, tail Term) {
	w.WriteByte('[')
	w.term(head, 0)
	for !w.full() {
		next, rest, ok := Cell(w.walk(tail))
		if !ok {
			break
		}
		w.WriteByte(',')
		w.term(next, 0)
		tail = rest
	}
	if w.walk(tail) != Nil {
		w.WriteByte('|')
		w.term(tail, 0)
	}
	w.WriteByte(']')
}

// Quote returns a symbol as it must be written: in quotes, unless it is a plain
// name that begins with a lower-case letter.
func Quote(name string) string {
	if isPlain(name) || name == string(Nil) {
		return name
	}
	return strconv.Quote(name)
}

func isPlain(name string) bool {
	for i, r := range name {
		if !unicode.IsLower(r) && (i == 0 || !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_') {
			return false
		}
	}
	return name != "" && name != "and"
}
