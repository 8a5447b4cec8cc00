package constraint

import (
	"errors"
	"slices"
)

func (s *solver) Ask(guard Constraint) (holes []Term, entailed bool, err error) {
	q := query{solver: s}
	err = s.attempt(func() bool {
		entailed = q.entailsAll(guard)
		return false
	})
	if !entailed {
		return nil, false, err
	}
	return q.holes, true, nil
}

// A query is one Ask, with the holes that it has filled so far.
type query struct {
	*solver
	holes   []Term
	refusal *Refusal
}

// entailsAll refuses a conjunct only if no other settles the answer.
func (q *query) entailsAll(guard Constraint) bool {
	for i, p := range guard {
		q.begin(i)
		if len(q.holes) > 0 {
			p = p.Map(q.fill)
		}
		if !q.entails(p) {
			return false
		}
	}
	if q.refusal != nil {
		panic(q.refusal)
	}
	return true
}

func (q *query) fill(leaf Term) Term {
	if h, ok := leaf.(Hole); ok && h >= 0 && int(h) < len(q.holes) && q.holes[h] != nil {
		return q.holes[h]
	}
	return leaf
}

func (q *query) entails(p Primitive) bool {
	switch p.Relation {
	case False:
		return false
	case Equal:
		return q.match(p.Left, p.Right)
	case Atom, Bare:
		return q.hasValue(p.Left)
	case Unequal:
		return q.excludes(p)
	}
	difference := Operation("-", p.Left, p.Right)
	if _, decided, numeric := q.value(difference); !decided {
		return numeric
	}
	b, _ := q.boundOf(p) // it has just been computed
	if b.isConstant() {
		return b.holds()
	}
	before := q.checkpoint()
	defer q.restore(before)
	q.bounds = append(slices.Clip(q.bounds), b.negated())
	return !q.settle()
}

// value computes a term that the store knows to be a number. If it is one but
// cannot be computed, the refusal is noted.
func (q *query) value(t Term) (sum linear, decided, numeric bool) {
	if !q.isNumber(t) {
		return linear{}, false, false
	}
	sum, err := q.compute(t)
	if err != nil {
		q.refusal = &Refusal{q.conjunct, err}
	}
	return sum, err == nil, true
}

func (q *query) isNumber(t Term) bool {
	if c, ok := t.(*Compound); ok && c.Arithmetic {
		return !slices.ContainsFunc(c.Args, func(arg Term) bool { return !q.isNumber(arg) })
	}
	return q.isNumeric(q.walk(t))
}

// match reports whether a and b are equal in every solution, and fills holes.
func (q *query) match(a, b Term) bool {
	q.step()
	a, b = q.fill(a), q.fill(b)
	if IsHole(b) {
		a, b = b, a
	}
	if h, ok := a.(Hole); ok {
		return q.capture(h, b)
	}
	a, b = q.walk(a), q.walk(b)
	if IsArithmetic(a) || IsArithmetic(b) || q.isNumeric(a) && q.isNumeric(b) {
		difference, decided, numeric := q.value(Map(Operation("-", a, b), q.fill))
		return numeric && (!decided || difference.isZero())
	}
	return a == b || pairwise(a, b, q.match)
}

func (q *query) capture(h Hole, t Term) bool {
	if h != Wildcard {
		for int(h) >= len(q.holes) {
			q.holes = append(q.holes, nil)
		}
		q.holes[h] = t
	}
	return true
}

// excludes reports whether the two sides of p cannot be equal.
func (q *query) excludes(p Primitive) bool {
	sides := Tuple(p.Left, p.Right)
	if Contains(sides, func(t Term) bool { return IsArithmetic(t) && !q.isNumber(t) }) {
		return false
	}
	before := q.checkpoint()
	defer q.restore(before)
	err := q.add(Primitive{Equal, p.Left, p.Right})
	if err != nil && !errors.Is(err, ErrInconsistent) {
		q.refusal = &Refusal{q.conjunct, err}
	}
	return err != nil || !q.settle()
}

// hasValue reports whether t is a constant, was told to have a value, or is a
// linear function of variables that were.
func (q *query) hasValue(t Term) bool {
	t = q.walk(t)
	var sum linear
	switch t.(type) {
	case Symbol:
		return true
	case Var:
		sum = q.sumOf(t)
	default:
		var decided, numeric bool
		if sum, decided, numeric = q.value(t); !decided {
			return numeric
		}
	}
	return sum.isConstant() || orthogonalBasis(q.atomSums()).remainder(sum).isConstant()
}

// atomSums returns the terms that were told to have values, without constants.
func (s *solver) atomSums() []linear {
	sums := make([]linear, len(s.atoms))
	for i, t := range s.atoms {
		sums[i] = linear{s.sumOf(t).parts, zero}
	}
	return sums
}
