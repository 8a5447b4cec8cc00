// Package constraint is the constraint system of tccp: finite terms under
// unification, disequality, atom(X), and linear arithmetic over the rationals.
//
// Agents see it only as a Store. Every answer is exact; where none can be given,
// the error says why.
package constraint

import (
	"errors"
	"slices"
)

// A Store is a conjunction of constraints that only grows. It is for one goroutine.
type Store interface {
	// Fresh returns a variable about which nothing is known.
	Fresh() Var
	// Tell adds c, whatever the order of its conjuncts. After an error, which is
	// ErrInconsistent or a *Refusal, the store is as it was.
	Tell(c Constraint) error
	// Ask reports whether the store entails the guard for some values of its
	// holes, and returns those. A hole under a disequality stands for all values.
	Ask(guard Constraint) (holes []Term, entailed bool, err error)
	// Admits reports whether the store would stay consistent if c were told.
	Admits(c Constraint) (bool, error)
	// Walk returns t or, if it is a variable with a value, that value, whose
	// arguments may be such variables again.
	Walk(t Term) Term
	// Known reports whether t is more than a variable that could be anything.
	Known(t Term) bool
	// Linked returns the unbound variables in t, and those that constraints tie
	// to them: all that a tell about t could say anything about.
	Linked(t Term) (map[Var]bool, error)
	// Project returns a new store that says all that this one says about t, and
	// t as a term of that store, with every known value written out.
	Project(t Term) (Projection, error)
	// Forget drops what has no bearing on t, except the values of variables.
	Forget(t Term) error
	// Clone returns a copy.
	Clone() Store
}

// The errors of a Store. All but the first come inside a *Refusal.
var (
	ErrInconsistent   = errors.New("the store is inconsistent")
	ErrNonlinear      = errors.New("non-linear arithmetic (a product or quotient of unknowns)")
	ErrDivisionByZero = errors.New("a division by zero")
	ErrTooLarge       = errors.New("a term, number or system of inequalities beyond the size limits")
)

// A Refusal is a question that the solver cannot decide.
type Refusal struct {
	Conjunct int // the index of the primitive constraint that raised it
	Cause    error
}

func (r *Refusal) Error() string { return "cannot decide " + r.Cause.Error() }
func (r *Refusal) Unwrap() error { return r.Cause }

// New returns the store true.
func New() Store { return &solver{} }

// A solver keeps a store in solved form. Between calls the bounds are over
// unbound variables and have an interior point, so two terms are equal in every
// solution only if their values are identical. Disequalities are then independent
// of one another (Lassez and McAloon, 1992), and are checked one by one.
type solver struct {
	cells []cell // by variable
	residue
	trail []change // since the call began

	conjunct, steps int // where the call is, and its work there
}

// A cell is what is known of one variable.
type cell struct {
	value   Term    // if bound by unification
	sum     *linear // if solved for in a linear equation
	numeric bool
}

// A residue holds the constraints that are not bindings. Copies share its
// slices, so they are replaced and never written to.
type residue struct {
	bounds  []bound
	unequal [][2]Term
	atoms   []Term
}

func (r residue) size() int { return len(r.bounds) + len(r.unequal) + len(r.atoms) }

type change struct {
	v   Var
	was cell
}

// A checkpoint is a state to which a solver can go back.
type checkpoint struct {
	cells, trail int
	residue
}

func (s *solver) checkpoint() checkpoint { return checkpoint{len(s.cells), len(s.trail), s.residue} }

func (s *solver) restore(to checkpoint) {
	for _, c := range slices.Backward(s.trail[to.trail:]) {
		s.cells[c.v] = c.was
	}
	s.cells, s.trail, s.residue = s.cells[:to.cells], s.trail[:to.trail], to.residue
}

func (s *solver) set(v Var, c cell) {
	s.trail = append(s.trail, change{v, s.cells[v]})
	s.cells[v] = c
}

// maxSteps bounds the work on one primitive constraint. Terms share structure,
// so forty tells can make one with 2^40 leaves.
const maxSteps = 2_000_000

func (s *solver) step() {
	if s.steps++; s.steps > maxSteps {
		s.refuse(ErrTooLarge)
	}
}

func (s *solver) begin(conjunct int) { s.conjunct, s.steps = conjunct, 0 }

// refuse unwinds to attempt.
func (s *solver) refuse(cause error) { panic(&Refusal{s.conjunct, cause}) }

// attempt runs one call of the interface, and undoes it unless work returns true.
func (s *solver) attempt(work func() (keep bool)) (err error) {
	s.trail = s.trail[:0]
	s.begin(0)
	start, keep := s.checkpoint(), false
	defer func() {
		if !keep {
			s.restore(start)
		}
		if r := recover(); r != nil {
			refusal, ok := r.(*Refusal)
			if !ok {
				panic(r)
			}
			err = refusal
		}
	}()
	keep = work()
	return nil
}

func (s *solver) Fresh() Var {
	s.cells = append(s.cells, cell{})
	return Var(len(s.cells) - 1)
}

func (s *solver) Clone() Store {
	const room = 8 // for the variables of a tick
	return &solver{cells: append(make([]cell, 0, len(s.cells)+room), s.cells...), residue: s.residue}
}

func (s *solver) Tell(c Constraint) error {
	consistent := false
	err := s.attempt(func() bool {
		consistent = s.tell(c)
		return consistent
	})
	if err == nil && !consistent {
		return ErrInconsistent
	}
	return err
}

func (s *solver) Admits(c Constraint) (consistent bool, err error) {
	err = s.attempt(func() bool {
		consistent = s.tell(c)
		return false
	})
	return consistent, err
}

func (s *solver) Walk(t Term) Term {
	t = s.walk(t)
	if v, ok := t.(Var); ok && s.cells[v].sum != nil {
		// A sum too large to work out is shown as its variable.
		_ = s.attempt(func() bool {
			t = s.sumOf(v).term()
			return false
		})
	}
	return t
}

func (s *solver) Known(t Term) bool {
	v, ok := s.walk(t).(Var)
	return !ok || s.cells[v].numeric || slices.ContainsFunc(s.atoms, func(a Term) bool { return s.walk(a) == v })
}
