package bpmc

import (
	"fmt"
	"slices"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/internal/bthread"
	"github.com/plait-go/plait/internal/cycle"
	"github.com/plait-go/plait/internal/search"
)

// A Fair is an assumption about endless runs: a cycle that breaks it is no
// counterexample.
//
// It speaks of a set of events, given as an event or a bp.Set. The set is enabled
// where one of its events is a candidate that is not pruned, and taken when one of
// them happens.
type Fair struct {
	kind  cycle.Kind
	set   bp.Set
	each  bool // one condition for each event of the set
	name  string
	fault string
}

// Weak assumes that if the set is enabled in every state of a cycle, it is taken.
func Weak(set bp.Event) Fair { return newFair("Weak", cycle.Weak, set, false) }

// Strong assumes that if the set is enabled in some state of a cycle, it is taken.
func Strong(set bp.Event) Fair { return newFair("Strong", cycle.Strong, set, false) }

// Unconditional assumes that every cycle takes the set.
func Unconditional(set bp.Event) Fair {
	return newFair("Unconditional", cycle.Unconditional, set, false)
}

// WeakEach assumes [Weak] of each event in the set.
func WeakEach(set bp.Event) Fair { return newFair("WeakEach", cycle.Weak, set, true) }

// StrongEach assumes [Strong] of each event in the set.
func StrongEach(set bp.Event) Fair { return newFair("StrongEach", cycle.Strong, set, true) }

func newFair(function string, kind cycle.Kind, set bp.Event, each bool) Fair {
	f := Fair{kind: kind, set: bp.AnyOf(set), each: each, name: function + "(" + bthread.Describe(set) + ")"}
	if fault := bthread.SetFault(f.set); fault != "" {
		f.fault = "was given " + fault
	}
	return f
}

// String returns the call that made f.
func (f Fair) String() string { return f.name }

// holds reports whether f's set holds an event. Its predicate may panic.
func (f Fair) holds(event bp.Event) (in bool, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("%w: the set of %v panicked on %s: %v", ErrOptions, f, bthread.Describe(event), r)
		}
	}()
	return f.set.Contains(event), nil
}

// checkFairnessSets refuses a set that no requested event is in, after a whole
// search. It is most likely a slip, and would change the verdict in silence.
func (s *session) checkFairnessSets() error {
	for _, f := range s.opts.Fairness {
		var err error
		used := slices.ContainsFunc(s.requested(), func(e int32) (in bool) {
			in, err = f.holds(s.tables.Events[e])
			return in || err != nil
		})
		if err != nil {
			return err
		} else if !used {
			return fmt.Errorf("%w: no event that the program requests is in the set of %v", ErrVacuous, f)
		}
	}
	return nil
}

// fairness returns the query for the fair cycles of g.
func (s *session) fairness(g *search.Graph) (cycle.Query, error) {
	var q cycle.Query
	conditions := make([][]int32, len(s.tables.Events)) // by event
	for _, f := range s.opts.Fairness {
		if !f.each {
			q.Kinds = append(q.Kinds, f.kind)
		}
		for _, e := range s.requested() {
			if in, err := f.holds(s.tables.Events[e]); err != nil {
				return q, err
			} else if !in {
				continue
			}
			if f.each {
				q.Kinds = append(q.Kinds, f.kind)
			}
			conditions[e] = append(conditions[e], int32(len(q.Kinds)-1))
		}
	}
	q.Taken = func(_, edge uint32, list []int32) []int32 { return append(list, conditions[g.Labels[edge]]...) }
	q.Enabled = func(state uint32, list []int32) []int32 {
		for _, e := range g.Labels[g.First[state]:g.First[state+1]] {
			list = append(list, conditions[e]...)
		}
		return list
	}
	return q, nil
}
