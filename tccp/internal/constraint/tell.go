package constraint

import (
	"errors"
	"slices"
)

// tell adds c and reports whether the store is still consistent. A conjunct that
// is not linear waits for the others, which may give one of its factors a value.
func (s *solver) tell(c Constraint) bool {
	var added []bool // nil in the first round, which is nearly always the last
	for left := len(c) + 1; ; {
		var waiting []int
		var cause error
		for i, p := range c {
			if added != nil && added[i] {
				continue
			}
			s.begin(i)
			switch err := s.add(p); {
			case errors.Is(err, ErrInconsistent):
				return false
			case err != nil:
				waiting, cause = append(waiting, i), err
			}
		}
		if consistent := s.settle(); !consistent || len(waiting) == 0 {
			return consistent
		}
		if len(waiting) == left {
			s.begin(waiting[left-1])
			s.refuse(cause)
		}
		left, added = len(waiting), slices.Repeat([]bool{true}, len(c))
		for _, i := range waiting {
			added[i] = false
		}
	}
}

func inconsistentUnless(ok bool) error {
	if ok {
		return nil
	}
	return ErrInconsistent
}

// add records p. What it implies for the residue is left to settle.
func (s *solver) add(p Primitive) error {
	switch p.Relation {
	case False:
		return ErrInconsistent
	case Less, AtMost, Greater, AtLeast:
		b, err := s.boundOf(p)
		if err == nil {
			s.bounds = append(slices.Clip(s.bounds), b)
		}
		return err
	}
	left, err := s.evaluate(p.Left)
	if err != nil {
		return err
	}
	right, err := s.evaluate(p.Right)
	if err != nil {
		return err
	}
	switch p.Relation {
	case Equal:
		return inconsistentUnless(s.unify(left, right))
	case Unequal:
		s.unequal = append(slices.Clip(s.unequal), [2]Term{left, right})
	default:
		s.atoms = append(slices.Clip(s.atoms), left)
	}
	return nil
}

func (s *solver) boundOf(p Primitive) (bound, error) {
	larger, smaller := p.Left, p.Right
	if p.Relation == Less || p.Relation == AtMost {
		larger, smaller = smaller, larger
	}
	difference, err := s.compute(Operation("-", larger, smaller))
	return bound{difference, p.Relation == Less || p.Relation == Greater}, err
}

// evaluate replaces the holes and the arithmetic in t by variables and numbers.
func (s *solver) evaluate(t Term) (_ Term, err error) {
	s.step()
	switch t := t.(type) {
	case Hole:
		return s.Fresh(), nil
	case *Compound:
		if !t.Arithmetic {
			image := t.mapArgs(func(arg Term) Term {
				if err == nil {
					arg, err = s.evaluate(arg)
				}
				return arg
			})
			return image, err
		}
		sum, err := s.compute(t)
		if err != nil {
			return nil, err
		}
		return s.define(sum), nil
	}
	return t, nil
}

// compute returns the value of an arithmetic term, and makes its variables numeric.
func (s *solver) compute(t Term) (linear, error) {
	switch t := s.walk(t).(type) {
	case Number:
		return constant(t.Rat), nil
	case Hole:
		return s.compute(s.Fresh())
	case Var:
		if !s.cells[t].numeric {
			s.set(t, cell{numeric: true})
		}
		return s.sumOf(t), nil
	case *Compound:
		if !t.Arithmetic {
			break
		}
		operands := make([]linear, len(t.Args))
		for i, arg := range t.Args {
			var err error
			if operands[i], err = s.compute(arg); err != nil {
				return linear{}, err
			}
		}
		return apply(t.Functor, operands)
	}
	return linear{}, ErrInconsistent
}

// settle restores the solved form, and reports whether there is a solution.
func (s *solver) settle() bool {
	return s.settleBounds() && s.settleUnequal() && s.settleAtoms()
}

// settleBounds turns into equations the bounds that leave no room.
func (s *solver) settleBounds() bool {
	for len(s.bounds) > 0 {
		var open []bound
		for _, b := range s.bounds {
			if b.linear = s.reduce(b.linear); !b.isConstant() {
				open = append(open, b)
			} else if !b.holds() {
				return false
			}
		}
		s.bounds = open
		if len(open) > maxBounds {
			s.refuse(ErrTooLarge)
		}
		if !feasible(open) {
			return false
		}
		equations := tight(open)
		if equations == nil {
			break
		}
		for _, b := range equations {
			s.equate(s.reduce(b.linear))
		}
	}
	return true
}

func (s *solver) settleUnequal() bool {
	var open [][2]Term
	for _, pair := range s.unequal {
		before := s.checkpoint()
		unifiable := s.unify(pair[0], pair[1])
		identical := unifiable && len(s.trail) == before.trail
		s.restore(before)
		if identical {
			return false
		}
		if unifiable {
			open = append(open, pair)
		}
	}
	s.unequal = open
	return true
}

func (s *solver) settleAtoms() bool {
	var open []Term
	for _, t := range s.atoms {
		switch t := s.walk(t).(type) {
		case *Compound:
			return false
		case Var:
			if !slices.Contains(open, Term(t)) {
				open = append(open, t)
			}
		}
	}
	s.atoms = open
	return true
}
