package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/engine/cycle"
	"github.com/plait-go/plait/internal/engine/liveness"
	"github.com/plait-go/plait/internal/engine/search"
)

// A Fair is bpmc.Fair.
type Fair struct {
	kind  cycle.Kind
	set   bthread.Set
	scope Scope
	name  string
}

// A FairHandle makes the public type that embeds it a Fair, and adds no exported name to it.
type FairHandle struct{ held Fair }

// Handle returns a handle on f.
func (f Fair) Handle() FairHandle { return FairHandle{f} }

func (h FairHandle) fair() Fair { return h.held }

// FairOf returns the Fair behind a handle.
func FairOf(handle interface{ fair() Fair }) Fair { return handle.fair() }

// A Scope is what a Fair has one condition for.
type Scope uint8

// The scopes. The first two speak of a set of events.
const (
	OneSet Scope = iota
	EachEvent
	EachThread
	EachTransition
)

// NewFair returns a family of conditions, named by the call that made it.
func NewFair(name string, kind cycle.Kind, scope Scope, set bthread.Set) Fair {
	return Fair{kind: kind, set: set, scope: scope, name: name}
}

func (f Fair) String() string { return f.name }

// Fault says what is wrong with f, or returns "".
func (f Fair) Fault() string {
	if f.name == "" {
		return "is the zero value"
	}
	if fault := bthread.SetFault(f.set); fault != "" {
		return "was given " + fault
	}
	return ""
}

func (f Fair) hasSet() bool { return f.scope == OneSet || f.scope == EachEvent }

// Covers reports whether f speaks of an event, so that the world cannot fall silent while
// it offers that one. The set's predicate may panic.
func (f Fair) Covers(event any) bool { return !f.hasSet() || f.set.Contains(event) }

// members tells, by event, which of those requested so far are in a set. what names
// the set, should its predicate panic.
func (c *checker) members(set bthread.Set, what string) (in []bool, err error) {
	c.Proof.Observe(bthread.ObserversOf(set, what)...)
	return c.ownMembers(set, what)
}

// ownMembers is members for a set whose predicates need no proof.
func (c *checker) ownMembers(set bthread.Set, what string) (in []bool, err error) {
	var event any
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%w: the set of %s panicked on %s: %v", ErrOptions, what, bthread.Describe(event), r)
		}
	}()
	in = make([]bool, len(c.Tables.Events))
	for _, e := range c.requested() {
		event = c.Tables.Events[e]
		in[e] = set.Contains(event)
	}
	return in, nil
}

// checkFairnessSets refuses a set that no requested event is in, after a whole
// search. It is most likely a slip, and would change the verdict in silence.
func (c *checker) checkFairnessSets() error {
	for _, f := range c.opts.Fairness {
		if !f.hasSet() {
			continue
		}
		if in, err := c.members(f.set, f.name); err != nil {
			return err
		} else if !slices.Contains(in, true) {
			return fmt.Errorf("%w: no event that the program requests is in the set of %v", ErrVacuous, f)
		}
	}
	return nil
}

// runs are a graph of the program with its fairness conditions: what hot cycles and
// LTL are judged on.
type runs struct {
	*search.Graph
	fairness      []liveness.Fairness
	mayFallSilent func(state uint32) bool
	maxMemory     int64
	identities    identifier // if not nil, Graph is its unfolding of the program's graph
	fault         error      // met while fairness was being tabulated, which voids any answer
}

// words returns the packed state that a state of r stands for.
func (r *runs) words(state []uint64) []uint64 {
	if r.identities != nil {
		return r.identities.words(state)
	}
	return state
}

func (r *runs) at(state uint32) []uint64 { return r.words(r.States.At(int(state))) }

func (r *runs) cycles() (*liveness.FairGraph, error) {
	fair, err := liveness.NewFairGraph(r.Graph, r.fairness, r.maxMemory)
	return fair, cmp.Or(r.fault, err)
}

// fairRuns puts the options' fairness on g, which may be unfinished.
func (c *checker) fairRuns(ctx context.Context, g *search.Graph, maxMemory int64) (_ *runs, err error) {
	r := &runs{Graph: g, maxMemory: maxMemory}
	everyTransition := slices.ContainsFunc(c.opts.Fairness, func(f Fair) bool { return f.scope == EachTransition })
	for _, f := range c.opts.Fairness {
		switch f.scope {
		case EachTransition:
			r.fairness = append(r.fairness, liveness.Global())
		case EachThread:
			if everyTransition {
				continue
			}
			if r.identities == nil && c.spawns() {
				if r.Graph, r.identities, err = c.identified(ctx, g, maxMemory); err != nil {
					return nil, err
				}
			}
			r.fairness = append(r.fairness, liveness.EachActor(f.kind, c.newOfferers(r).of))
		default:
			in, err := c.members(f.set, f.name)
			if err != nil {
				return nil, err
			}
			family := liveness.Set
			if f.scope == EachEvent {
				family = liveness.EachLabel
			}
			r.fairness = append(r.fairness, family(f.kind, func(e uint32) bool { return in[e] }))
		}
	}
	if d := c.newDebts(r); d.count > 0 {
		r.fairness = append(r.fairness, liveness.EachActor(cycle.Strong, d.settled))
	}
	r.mayFallSilent, err = c.silenceIn(r)
	return r, err
}
