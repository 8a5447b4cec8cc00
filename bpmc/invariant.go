package bpmc

import (
	"strconv"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/check"
	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/lts/ltl"
)

// A State is what the b-threads show in one state of the program, with bp.Thread.Show.
// [Shown] reads it.
type State struct{ shown global.Shown }

// Shown returns the values of type T that are shown in s or, if T is an interface, that
// implement it. They are in the order of the b-threads, and of the calls of Show within each.
// Spawned b-threads come last, in an order that is no part of a state.
//
// The values are deep copies, which the caller may change.
func Shown[T any](s State) []T { return global.ValuesOf[T](s.shown) }

// An Invariant is something that must be true of every reachable state. See [Always].
type Invariant struct{ predicateHandle }

type predicateHandle = global.PredicateHandle

// Always returns an invariant for [Options.Invariants]. A state of which holds is false, or in
// which it panics or calls runtime.Goexit, as t.Fatal does, is a [BrokenInvariant].
//
// holds must depend on nothing but what is shown. It is called once for each distinct tuple
// of shown values, however many states have that tuple, and never on two goroutines at once.
func Always(name string, holds func(s State) bool) Invariant {
	observer := bthread.NewObserver("the invariant "+strconv.Quote(name), holds)
	return Invariant{global.HandleOf(predicateOf(name, holds, observer))}
}

// String returns the invariant's name.
func (i Invariant) String() string { return i.inner().Name }

func (i Invariant) inner() global.Predicate { return global.PredicatesOf([]Invariant{i})[0] }

// That is the atom that is true in the states of which holds is true, for [Options.LTL] and
// the goal of [Reaches]. holds is as for [Always], except that a panic or Goexit in it is an error.
func That(name string, holds func(s State) bool) *ltl.Formula {
	observer := bthread.NewObserver("the atom "+strconv.Quote(name), holds)
	return check.That(predicateOf(name, holds, observer))
}

func predicateOf(name string, holds func(State) bool, observer bthread.Observer) global.Predicate {
	p := global.Predicate{Name: name, Observer: observer}
	if holds != nil {
		p.Test = func(shown global.Shown) bool { return holds(State{shown}) }
	}
	return p
}
