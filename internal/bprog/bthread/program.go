// Package bthread is the machinery under packages bp and bpmc: b-threads as
// coroutines, and an Execution that runs them together.
//
// Coroutines are created, resumed and stopped only inside Host.Do, or on
// goroutines started there. A user's goroutine may be locked to its thread,
// which iter.Pull does not allow to vary.
package bthread

import (
	"fmt"
	"math"
	"slices"
	"sync"
)

// A Spec defines a b-thread.
type Spec struct {
	Name        string
	Body        func(*Thread)
	Code        uintptr // of the user's function, or 0 if there is none
	Priority    float64
	Stateless   bool
	Environment bool
	HeldBack    bool // of the environment: it waits while its event is blocked
	Isolated    bool // in a run, its failure ends only itself
	// Abrupt makes a HeldBack b-thread act between any two of the program's events, and not only
	// when that is idle. One that is spawned never is.
	Abrupt bool
	// Effect, if not nil, makes the b-thread the model of that effect. A run leaves it out.
	Effect *Effect
	Added  Stack
}

// NewSpec defines a b-thread at the caller's position.
func NewSpec(name string, body func(*Thread)) *Spec {
	return &Spec{Name: name, Body: body, Added: shortStack()}
}

// InRun reports whether a run has the b-thread: it models neither the world nor an effect.
func (s *Spec) InRun() bool { return !s.Environment && s.Effect == nil }

func (s *Spec) check() error {
	switch {
	case s.Body == nil:
		return misuse(s.Name, s.Added, "its body is nil")
	case math.IsNaN(s.Priority):
		return misuse(s.Name, s.Added, "its priority is NaN")
	}
	return nil
}

// A Program is a list of b-threads under construction. It is safe for concurrent use.
type Program struct {
	mu         sync.Mutex
	definition Definition
}

// A Holder is embedded in package bp's Program, to which it adds no exported name.
type Holder struct{ held Program }

func (h *Holder) program() *Program { return &h.held }

// ProgramOf returns the Program inside a *bp.Program, or nil for nil.
func ProgramOf[P interface {
	comparable
	program() *Program
}](p P) *Program {
	var none P
	if p == none {
		return nil
	}
	return p.program()
}

// A Definition is a Program at one moment.
type Definition struct {
	Specs   []*Spec
	Epsilon float64
	// Merges, if not nil, is given by a proof that was made elsewhere.
	Merges     MergeRule
	epsilonSet Stack
	// Closed, if not empty, is why the program cannot be checked together with a world,
	// or with priorities.
	Closed string
}

// Admits returns an error if the program is closed, and a b-thread at p is a world, waits for
// one, or makes a request that ranks above or below those of the default priority.
func (d *Definition) Admits(s *Spec, p *Point) error {
	switch {
	case d.Closed == "":
		return nil
	case !s.InRun() || p.Owes():
		return misuse(s.Name, s.Added, "timers, effects and the environment act only when the program is idle, and "+
			d.Closed+", or make these events ordinary requests")
	case len(p.Requests) > 0 && s.Priority != 0 && math.Abs(s.Priority) >= d.Epsilon:
		return misuse(s.Name, s.Added, "its priority would hide runs, as "+
			d.Closed+", or order a node's events by blocking them")
	}
	return nil
}

// Add appends a b-thread.
func (p *Program) Add(s *Spec) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.definition.Specs = append(p.definition.Specs, s)
}

// AddAbrupt appends the b-threads of another program, and makes those of its environment Abrupt.
func (p *Program) AddAbrupt(other *Program) {
	for _, spec := range other.definition.Specs {
		spec.Abrupt = spec.Environment
		p.Add(spec)
	}
}

// SetEpsilon sets epsilon, and notes the caller in case it is wrong.
func (p *Program) SetEpsilon(epsilon float64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.definition.Epsilon, p.definition.epsilonSet = epsilon, shortStack()
}

// Close sets [Definition.Closed].
func (p *Program) Close(why string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.definition.Closed = why
}

// SetMerges sets the definition's Merges.
func (p *Program) SetMerges(rule MergeRule) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.definition.Merges = rule
}

// CopyTo makes q, which must be new, an independent copy of p.
func (p *Program) CopyTo(q *Program) {
	p.mu.Lock()
	defer p.mu.Unlock()
	q.definition = p.definition
	q.definition.Specs = slices.Clone(p.definition.Specs)
}

// Definition returns the program as it is now, or what is wrong with it.
func (p *Program) Definition() (Definition, error) {
	if p == nil {
		return Definition{}, fmt.Errorf("%w: the program is nil", ErrMisuse)
	}
	var now Program
	p.CopyTo(&now)
	d := now.definition
	if !(d.Epsilon >= 0) {
		return d, fmt.Errorf("%w: at %s: epsilon is %v, and must be 0 or more", ErrMisuse, d.epsilonSet.Position(), d.Epsilon)
	}
	for _, s := range d.Specs {
		if err := s.check(); err != nil {
			return d, err
		}
	}
	return d, checkEffects(d.Specs)
}
