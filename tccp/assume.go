package tccp

import (
	"errors"
	"maps"
	"slices"

	"github.com/plait-go/plait/tccp/internal/constraint"
)

// judge reports whether some guards of one tick can all go as is assumed.
func (s *situation) judge(assumptions []assumption) (bool, error) {
	for _, a := range assumptions {
		if a.yes {
			if possible, err := s.assume(a); !possible {
				return false, located(a.guard.At, err)
			}
		}
	}
	for _, a := range assumptions {
		if !a.yes {
			if _, entailed, err := s.store.Ask(s.instance(a.test)); entailed || err != nil {
				return false, located(a.guard.At, err)
			}
		}
	}
	return true, nil
}

// assume makes the store entail a guard, if the environment can.
func (s *situation) assume(a assumption) (bool, error) {
	matched := make([]constraint.Term, len(a.holes))
	fill := func(leaf constraint.Term) constraint.Term {
		if h, ok := leaf.(constraint.Hole); ok && h != constraint.Wildcard && matched[h] != nil {
			return matched[h]
		}
		return leaf
	}
	for _, p := range s.instance(a.test) {
		conjunct := constraint.Constraint{p.Map(fill)}
		found, entailed, err := s.store.Ask(conjunct)
		if err == nil && !entailed {
			found, entailed, err = s.provoke(conjunct, len(matched))
		}
		if !entailed {
			return false, err
		}
		for h, t := range found {
			if t != nil {
				matched[h] = t
			}
		}
	}
	for h, hole := range a.guard.Holes {
		if hole.Binds {
			s.values[a.holes[h].(constraint.Var)] = matched[h]
		}
	}
	return true, nil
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
