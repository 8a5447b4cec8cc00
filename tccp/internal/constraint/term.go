package constraint

import (
	"math/big"
	"slices"
)

// A Term is a Var, Symbol, Number, Hole or *Compound. Terms never change.
type Term interface{ term() }

// A Var is a variable, numbered from 0.
type Var int32

// A Symbol is a constant such as on.
type Symbol string

// A Number is an exact rational.
type Number struct{ *big.Rat }

// A Hole is a pattern variable of a guard, numbered from 0. It matches any term.
type Hole int32

// A Compound is a functor applied to terms or, if Arithmetic, one of the
// operators + - * / applied to its one or two operands.
type Compound struct {
	Functor    string
	Args       []Term
	Arithmetic bool
}

func (Var) term()       {}
func (Symbol) term()    {}
func (Number) term()    {}
func (Hole) term()      {}
func (*Compound) term() {}

const (
	// Wildcard is the term _, which stands for a new variable at each occurrence.
	Wildcard Hole = -1
	// Nil is the empty list.
	Nil Symbol = "[]"

	consFunctor = "[|]"
)

// Cons returns the list cell [head|tail].
func Cons(head, tail Term) Term { return &Compound{Functor: consFunctor, Args: []Term{head, tail}} }

// Cell takes a list cell apart.
func Cell(t Term) (head, tail Term, ok bool) {
	if c, ok := t.(*Compound); ok && c.Functor == consFunctor && len(c.Args) == 2 {
		return c.Args[0], c.Args[1], true
	}
	return nil, nil, false
}

// Tuple makes one term of several.
func Tuple(terms ...Term) Term { return &Compound{Functor: "t", Args: terms} }

// Operation applies an arithmetic operator.
func Operation(operator string, operands ...Term) Term {
	return &Compound{Functor: operator, Args: operands, Arithmetic: true}
}

// Map returns t with each of its leaves replaced. It shares what did not change.
func Map(t Term, replace func(leaf Term) Term) Term {
	if c, ok := t.(*Compound); ok {
		return c.mapArgs(func(arg Term) Term { return Map(arg, replace) })
	}
	return replace(t)
}

func (c *Compound) mapArgs(replace func(Term) Term) *Compound {
	result := c
	for i, arg := range c.Args {
		image := replace(arg)
		if image == arg {
			continue
		}
		if result == c {
			result = &Compound{Functor: c.Functor, Args: slices.Clone(c.Args), Arithmetic: c.Arithmetic}
		}
		result.Args[i] = image
	}
	return result
}

// Substitution returns the replacement, for Map, of each variable by its value.
func Substitution(value func(Var) Term) func(Term) Term {
	return func(leaf Term) Term {
		if v, ok := leaf.(Var); ok {
			return value(v)
		}
		return leaf
	}
}

// AppendVars appends each occurrence of a variable in t, from left to right.
func AppendVars(list []Var, t Term) []Var {
	switch t := t.(type) {
	case Var:
		return append(list, t)
	case *Compound:
		for _, arg := range t.Args {
			list = AppendVars(list, arg)
		}
	}
	return list
}

// Contains reports whether t or a term inside it passes the test.
func Contains(t Term, test func(Term) bool) bool {
	if test(t) {
		return true
	}
	c, ok := t.(*Compound)
	return ok && slices.ContainsFunc(c.Args, func(arg Term) bool { return Contains(arg, test) })
}

// IsArithmetic reports whether t applies an arithmetic operator.
func IsArithmetic(t Term) bool {
	c, ok := t.(*Compound)
	return ok && c.Arithmetic
}

// IsHole reports whether t is a pattern variable or the wildcard.
func IsHole(t Term) bool {
	_, ok := t.(Hole)
	return ok
}

// A Relation is the kind of a primitive constraint.
type Relation uint8

// The relations. Atom and Bare have one operand, and False has none.
const (
	Equal Relation = iota
	Unequal
	Less
	AtMost
	Greater
	AtLeast
	Atom // atom(X): X has a value, which is a symbol or a number
	Bare // X alone, which means atom(X)
	False
)

// A Primitive is one relation between terms. Operands that it lacks are nil.
type Primitive struct {
	Relation    Relation
	Left, Right Term
}

// A Constraint is a conjunction. The empty one is true.
type Constraint []Primitive

// Equation returns the constraint left = right.
func Equation(left, right Term) Constraint { return Constraint{{Equal, left, right}} }

// Map returns p with each leaf of its terms replaced.
func (p Primitive) Map(replace func(leaf Term) Term) Primitive {
	return Primitive{p.Relation, Map(p.Left, replace), Map(p.Right, replace)}
}

// Map returns c with each leaf of its terms replaced.
func (c Constraint) Map(replace func(leaf Term) Term) Constraint {
	image := make(Constraint, len(c))
	for i, p := range c {
		image[i] = p.Map(replace)
	}
	return image
}

// AppendVars appends each occurrence of a variable in c, from left to right.
func (c Constraint) AppendVars(list []Var) []Var {
	for _, p := range c {
		list = AppendVars(AppendVars(list, p.Left), p.Right)
	}
	return list
}
