// Package report is what the proof says of a program's source. It is plain data, so that it
// can be cached, and is matched with the real b-threads only later.
//
// It imports no other package of Plait.
package report

import (
	"fmt"
	"path/filepath"
)

// A Report covers every b-thread that one binary can make.
type Report struct {
	Threads []Thread
	// Assumptions are all that the source has.
	Assumptions []Assumption `json:",omitempty"`
}

// An Assumption is a //plait:assume, and the line that it speaks of.
type Assumption struct {
	Lines
	Text string // such as "lift.go:12: only the parity matters"
}

// A Thread is a body, as some calls of Add or Spawn are given it.
type Thread struct {
	// Name is the b-thread's name, if that is a constant.
	Name string `json:",omitempty"`
	// Body is where the function begins. If it is a method value, Method is the method's name.
	Body   Lines
	Method string `json:",omitempty"`
	// Additions has the stack of each call, as far out as it is known. A body that nothing adds has none.
	Additions []Stack
	// MayBeStateless says that one of the calls may have that option.
	MayBeStateless bool `json:",omitempty"`
	// Observes says that it is no body, but a function that the checker asks, such as an invariant.
	// Its Additions are the calls that are given it.
	Observes bool `json:",omitempty"`

	// Printers are the threads that stand for the String methods, and the like, of the events in its clauses.
	Printers []int `json:",omitempty"`

	Stops []Stop `json:",omitempty"`
	// Findings are those that do not depend on what is merged.
	Findings []Finding `json:",omitempty"`
	// Assumptions are those that stand in its code, needed or not.
	Assumptions []string `json:",omitempty"`
	// LocksThread says that it may call runtime.LockOSThread.
	LocksThread bool `json:",omitempty"`
}

// A Stack is the calls that lead to a place, innermost first, without those inside package bp.
type Stack []Lines

// Lines are those of a file at which the runtime may place a call.
type Lines struct {
	// File has no folder, which a binary may not know.
	File     string
	From, To int
}

// Has reports whether a line of a file is among them.
func (l Lines) Has(file string, line int) bool {
	return l.From <= line && line <= l.To && l.File == filepath.Base(file)
}

// A Stop is a Sync or the entry of a bp.Loop, with its whole stack.
type Stop struct {
	Stack Stack
	Loop  bool `json:",omitempty"`
	// AfterPanic says that it is in a deferred call which a panic runs. Its real stack then has the
	// calls that led to the panic, which Stack does not.
	AfterPanic bool `json:",omitempty"`
	// Labelled is why states that have a label here cannot be merged. It is nil if they can.
	Labelled *Finding `json:",omitempty"`
	// Stateless is the same for a b-thread with that option.
	Stateless *Finding `json:",omitempty"`
	// NotStateless says that this was not proved, since no call that adds the b-thread has the option.
	NotStateless bool `json:",omitempty"`
	// Restart is why the loop cannot be started at a later round.
	Restart *Finding `json:",omitempty"`
	// Free says that the stop lies on a cycle with no label, and that states here can be merged without one.
	Free bool `json:",omitempty"`
	// Endless is set if it lies on such a cycle, and none of the cycle's stops is free.
	Endless *Finding `json:",omitempty"`
}

// The categories of findings.
const (
	Label      = "label"      // a label does not name all that matters
	Endless    = "endless"    // an endless loop carries something, and has no label
	Shared     = "shared"     // memory is written by one b-thread, and read by another or by its own replay
	Chance     = "chance"     // the clock, a random number, I/O, a channel or the order of a map decides
	Unfollowed = "unfollowed" // there is code that cannot be followed
	Locked     = "locked"     // a lock is held across a Sync
)

// A Finding is something that could not be proved.
type Finding struct {
	Category string
	At       Position
	Message  string
	Fix      *Fix `json:",omitempty"`
	// With, if not empty, lists other threads. The finding counts only in a program that has one of them.
	With []int `json:",omitempty"`
	// Assumption, if not empty, is the //plait:assume that excuses it, with its place.
	Assumption string `json:",omitempty"`
	// Ignored says that a //plait:ignore keeps vet from reporting it.
	Ignored bool `json:",omitempty"`
	// Callers are the calls that lead to it, innermost first.
	Callers []Position `json:",omitempty"`
	// Advisory says that the checker may well manage, so that vet does not report it.
	Advisory bool `json:",omitempty"`
}

// A Position is a place in a file.
type Position struct {
	File                 string
	Line, Column, Offset int
}

// Short returns "file.go:12".
func (p Position) Short() string { return fmt.Sprintf("%s:%d", filepath.Base(p.File), p.Line) }

// A Fix is a change to the source after which the finding is gone.
type Fix struct {
	// Summary goes after "will", as in "add n to the label".
	Summary string
	// Lines say what to write where.
	Lines []string
	Edits []Edit
}

// An Edit replaces some bytes of a file.
type Edit struct {
	File       string
	Start, End int
	Text       string
}
