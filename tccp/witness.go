package tccp

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/plait-go/plait/tccp/internal/constraint"
	"github.com/plait-go/plait/tccp/internal/syntax"
)

// A situation is a node with a real store about its variables.
//
// The store of any run that it stands for entails that one. The run's may have
// more, told by the environment, but only about the open variables. So a guard can
// be denied unless the store entails it, and accepted if a tell about those can
// make it so.
type situation struct {
	node   uint32
	store  constraint.Store
	values []constraint.Term // by variable of the node
	open   []constraint.Term
}

func (s *situation) clone() *situation {
	const room = 8 // for the variables of a tick
	values := append(make([]constraint.Term, 0, len(s.values)+room), s.values...)
	return &situation{s.node, s.store.Clone(), values, s.open}
}

func (s *situation) value(v constraint.Var) constraint.Term { return s.values[v] }

func (s *situation) instance(c constraint.Constraint) constraint.Constraint {
	return c.Map(constraint.Substitution(s.value))
}

func (s *situation) tell(tells []tell) error {
	told := make([]tell, len(tells))
	for i, t := range tells {
		told[i] = tell{s.instance(t.Constraint), t.at}
	}
	return tellAll(s.store, told)
}

// alternatives lists the guards of p that can be entailed and then, if it can be
// that none is, their number.
func (s *situation) alternatives(p process) ([]int, error) {
	var possible []int
	certain := false
	for i, g := range p.Guards {
		test := s.instance(p.instance(g.Test))
		_, ok, err := s.store.Ask(test)
		if certain = certain || ok; !ok && err == nil && len(s.open) > 0 {
			_, ok, err = s.clone().assume(test, g)
		}
		if err != nil {
			return nil, located(g.At, err)
		}
		if ok {
			possible = append(possible, i)
		}
	}
	if !certain {
		possible = append(possible, len(p.Guards))
	}
	return possible, nil
}

// accept assumes a guard that is among the alternatives, and binds its holes.
func (s *situation) accept(a assumption) error {
	matched, ok, err := s.assume(s.instance(a.test), a.guard)
	if !ok {
		return cmp.Or(located(a.guard.At, err), errImpossible)
	}
	for h, hole := range a.guard.Holes {
		if hole.Binds {
			s.values[a.holes[h].(constraint.Var)] = matched[h]
		}
	}
	return nil
}

// confirm makes sure that the guards accepted in a tick entail none that it denied.
func (s *situation) confirm(guards []assumption) error {
	if !slices.ContainsFunc(guards, func(a assumption) bool { return a.yes }) {
		return nil
	}
	for _, a := range guards {
		if a.yes {
			continue
		}
		if _, entailed, err := s.store.Ask(s.instance(a.test)); entailed || err != nil {
			return cmp.Or(located(a.guard.At, err), errImpossible)
		}
	}
	return nil
}

// assume makes the store entail a guard, if the environment can.
func (s *situation) assume(test constraint.Constraint, g *syntax.Guard) (matched []constraint.Term, ok bool, err error) {
	matched = make([]constraint.Term, len(g.Holes))
	fill := func(leaf constraint.Term) constraint.Term {
		if h, ok := leaf.(constraint.Hole); ok && h != constraint.Wildcard && matched[h] != nil {
			return matched[h]
		}
		return leaf
	}
	for _, p := range test {
		conjunct := constraint.Constraint{p.Map(fill)}
		found, entailed, err := s.store.Ask(conjunct)
		if err == nil && !entailed {
			found, entailed, err = s.provoke(conjunct, len(matched))
		}
		if !entailed {
			return nil, false, err
		}
		for h, t := range found {
			if t != nil {
				matched[h] = t
			}
		}
	}
	return matched, true, nil
}

// provoke tells a conjunct that is not yet entailed, if the environment could, and
// returns the variables that it made for the holes.
func (s *situation) provoke(conjunct constraint.Constraint, holes int) (made []constraint.Term, ok bool, err error) {
	p := conjunct[0]
	sides := constraint.Tuple(p.Left, p.Right)
	private, anyOpen, err := s.privateIn(sides)
	if !anyOpen {
		return nil, false, err
	}
	if p.Relation == constraint.Unequal && constraint.Contains(sides, constraint.IsHole) {
		_, matches, err := s.store.Ask(constraint.Equation(p.Left, p.Right))
		return nil, !matches && err == nil, err // the store has no way to say this
	}
	made = make([]constraint.Term, holes)
	conjunct = conjunct.Map(func(leaf constraint.Term) constraint.Term {
		h, ok := leaf.(constraint.Hole)
		if !ok || h == constraint.Wildcard {
			return leaf
		}
		if made[h] == nil {
			made[h] = s.store.Fresh()
		}
		return made[h]
	})
	if err := s.store.Tell(conjunct); errors.Is(err, constraint.ErrInconsistent) {
		return nil, false, nil
	} else if err != nil || p.Relation != constraint.Equal || len(private) == 0 {
		return made, err == nil, err
	}
	// An equation that binds a private variable, or opens it, is out of reach.
	still, anyOpen, err := s.privateIn(constraint.Tuple(private...))
	return made, !anyOpen && slices.Equal(still, private) && err == nil, err
}

// privateIn returns, in order, the variables bearing on t that are not open, and
// whether there is any other.
func (s *situation) privateIn(t constraint.Term) (private []constraint.Term, anyOpen bool, err error) {
	open, err := s.store.Linked(constraint.Tuple(s.open...))
	if err != nil {
		return nil, false, err
	}
	linked, err := s.store.Linked(t)
	for _, v := range slices.Sorted(maps.Keys(linked)) {
		if open[v] {
			anyOpen = true
		} else {
			private = append(private, v)
		}
	}
	return private, anyOpen && err == nil, err
}
