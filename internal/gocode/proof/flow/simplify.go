package flow

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// make returns the simplest term for an operation on simplified arguments.
//
// A rule may look inside an argument only if a label that names the argument also names
// what the rule finds there, or the label would seem to say less than it does.
func (g *Graph) make(op Op, shape Shape, aux any, args ...*Term) *Term {
	var simple *Term
	switch op {
	case Unary, Binary, Convert, Min, Max, Outside:
		simple = g.fold(op, shape, aux, args)
	case With:
		if args[0].IsZero() {
			simple = args[1]
		} else if args[1].IsZero() {
			simple = args[0]
		}
	case Len:
		simple = g.length(args[0])
	case Cap:
		simple = g.capacity(args[0])
	case IsNil:
		simple = g.isNil(args[0])
	case Load:
		simple = g.load(shape, args[0], args[1])
	case Deep:
		if aux == nil || aux == Listed {
			simple = g.deep(args[0], args[1:], nil, aux == Listed)
		}
	case Select:
		simple = g.element(shape, args[0], args[1])
	case Slice: // all of an array
		if s := args[0]; s.Op == Whole && args[1] == g.Int(0) && args[2] == g.length(s) && args[3].IsZero() {
			simple = s
		}
	case Sub:
		if c := args[0]; c.Op == Splice && c.Args[1] == args[1] && c.Args[2] == args[2] {
			simple = c.Args[3]
		} else if args[1] == args[2] {
			simple = g.Zero(shape)
		}
	case Concat:
		if args[2] == g.Int(0) {
			simple = args[1]
		}
	case Unbox, HasType, Binding, Runs:
		simple = g.open(op, shape, aux, args[0])
	}
	if simple != nil {
		return simple
	}
	return g.unique(op, shape, aux, args...)
}

func (g *Graph) length(s *Term) *Term {
	switch {
	case s.IsZero():
		return g.Int(0)
	case s.Many:
		return nil
	case s.Op == Const:
		return g.Int(int64(len(stringOf(s))))
	case s.Op == Whole:
		return g.Int(s.Aux.(int64))
	case s.Op == Slice || s.Op == Beyond:
		return g.make(Binary, integer, token.SUB, s.Args[2], s.Args[1])
	case s.Op == Fresh:
		return g.norm(s.Args[1])
	}
	return nil
}

func (g *Graph) capacity(s *Term) *Term {
	switch s.Op {
	case Const, Whole:
		return g.length(s)
	case Slice, Beyond:
		end := s.Args[3]
		if end.IsZero() {
			end = g.make(Cap, integer, nil, s.Args[0])
		}
		return g.make(Binary, integer, token.SUB, end, s.Args[1])
	case Fresh:
		return g.norm(s.Aux.(*Allocation).capacity)
	}
	return nil
}

func (g *Graph) isNil(t *Term) *Term {
	switch t.Op {
	case Const:
		return g.Bool(t.IsZero())
	case Static, Field, Index, Whole, Box, Closure, Event:
		return g.Bool(false)
	case Slice, Beyond:
		return g.make(IsNil, boolean, nil, t.Args[0])
	case Fresh:
		return g.norm(t.Args[0])
	}
	return nil
}

// element simplifies a Select.
func (g *Graph) element(shape Shape, c, index *Term) *Term {
	for {
		switch c.Op {
		case Const:
			return g.Zero(shape)
		case Update:
			if c.Args[1] == index && !isFloat(index.Type) {
				return c.Args[2]
			}
			if Distinct(c.Args[1], index) {
				c = c.Args[0]
				continue
			}
		case Concat:
			i, constant := index.Int()
			if first, known := c.Args[2].Int(); constant && known {
				if i < first {
					return g.make(Select, shape, nil, c.Args[0], index)
				}
				return g.make(Select, shape, nil, c.Args[1], g.Int(i-first))
			}
		}
		return g.unique(Select, shape, nil, c, index)
	}
}

func (g *Graph) mayHaveType(t *Term, wanted types.Type) bool {
	for _, c := range t.Cells {
		if c.Object.Kind != pointsto.Box || g.Sets.MayBe(c.Object.Type, wanted) {
			return true
		}
	}
	return false
}

// open simplifies a look into an interface or a function.
func (g *Graph) open(op Op, shape Shape, aux any, t *Term) *Term {
	o, made := t.Aux.(*pointsto.Object)
	if !made && !t.IsZero() {
		if op == HasType && !g.mayHaveType(t, aux.(types.Type)) {
			return g.Bool(false)
		}
		if op == Binding {
			return g.onlyCaptured(t, aux.(Component))
		}
		return nil
	}
	switch op {
	case Runs:
		return g.Bool(made && o.Fn == aux.(*ssa.Function))
	case HasType:
		if made && g.Sets.IsModel(o.Type) && !types.AssignableTo(o.Type, aux.(types.Type)) && g.mayHaveType(t, aux.(types.Type)) {
			return nil
		}
		return g.Bool(made && g.mayHaveType(t, aux.(types.Type)))
	}
	component := aux.(Component)
	if t.Op == Closure && o.Fn == component.Fn || t.Op == Box && op == Unbox && types.Identical(o.Type, component.Type) {
		return t.Args[component.Leaf]
	}
	if op == Binding {
		return g.unbound
	}
	return g.Zero(shape)
}
