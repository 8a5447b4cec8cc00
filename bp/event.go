package bp

import (
	"time"
	"unsafe"

	"github.com/plait-go/plait/internal/bprog/bthread"
)

// An Event is any comparable value other than nil: a string, or a struct such as
// Pick{Phil: 1, Fork: 2}. Two events are the same if they are ==.
type Event = any

// A Clause is one argument of [Thread.Sync].
type Clause struct{ inner bthread.Clause }

func newClause(kind bthread.ClauseKind, members []Event) Clause {
	return Clause{bthread.NewClause(kind, members)}
}

// innerClauses returns the same memory under the inner type, so that a Sync copies nothing.
func innerClauses(clauses []Clause) []bthread.Clause {
	return unsafe.Slice((*bthread.Clause)(unsafe.Pointer(unsafe.SliceData(clauses))), len(clauses))
}

// Request asks for one of the events to happen. The b-thread wakes if any does,
// whoever else asked for it.
func Request(events ...Event) Clause { return newClause(bthread.Request, events) }

// Fallback is a Request that is offered only if every event of the Request, and
// of the Fallbacks before it, is blocked.
func Fallback(events ...Event) Clause { return newClause(bthread.Fallback, events) }

// WaitFor wakes the b-thread at any of the events, or members of the sets.
func WaitFor(eventsOrSets ...Event) Clause { return newClause(bthread.WaitFor, eventsOrSets) }

// Block forbids the events, and members of the sets, while the b-thread is at this Sync.
func Block(eventsOrSets ...Event) Clause { return newClause(bthread.Block, eventsOrSets) }

// Interrupt ends the b-thread at any of the events, or members of the sets,
// whatever else it said. Its deferred calls run, and their marks and panics are ignored.
func Interrupt(eventsOrSets ...Event) Clause {
	return newClause(bthread.Interrupt, eventsOrSets)
}

// After offers an event as if from outside, once the b-thread has stood at this Sync for
// d. The b-thread wakes at the event, whoever brings it about. If it wakes for any reason
// the timer is gone, and its next Sync begins anew.
//
// Verification knows no durations: the event can happen wherever the program has no
// candidate, and in the end it does, unless it stays blocked.
func After(d time.Duration, event Event) Clause { return newClause(bthread.After, []Event{event, d}) }

// A Set is a set of events for [WaitFor], [Block] and [Interrupt].
// The zero value is empty.
type Set struct{ innerSet }

type innerSet = bthread.Set

// Contains reports whether the event is in the set.
func (s Set) Contains(event Event) bool { return s.innerSet.Contains(event) }

// String describes the set as the call that made it.
func (s Set) String() string { return s.innerSet.String() }

// All is the set of every event.
var All = Set{bthread.All()}

// Is returns the set of events of type T or, if T is an interface, that implement it.
func Is[T any]() Set { return Set{bthread.Is[T]()} }

// Where returns the set of events of type T that satisfy test.
//
// test may read its b-thread's variables, but must change nothing. The checker
// knows a Where by its code alone, so what it captures belongs in the label.
func Where[T any](test func(T) bool) Set { return Set{bthread.Where(test)} }

// Keyed returns the set of events of type T to which keyOf gives the key. It is a Where
// that costs nothing while other keys happen: the program calls keyOf once for an event,
// and goes straight to the b-threads that want its key.
//
// For that they must share one keyOf, so let it capture nothing: a method expression
// such as Paid.Order, a named function, or a literal that uses only its argument.
func Keyed[T any, K comparable](keyOf func(T) K, key K) Set { return Set{bthread.Keyed(keyOf, key)} }

// AnyOf returns the union of the events and sets.
func AnyOf(eventsOrSets ...Event) Set { return Set{bthread.AnyOf(eventsOrSets)} }

// Not returns the set of events that are none of the events, and in none of the sets.
func Not(eventsOrSets ...Event) Set { return Set{bthread.Not(eventsOrSets)} }
