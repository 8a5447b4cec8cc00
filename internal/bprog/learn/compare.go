package learn

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/lts/trace"
)

// ErrUnfaithful is wrapped by the error about a b-thread that did two different
// things in what should be one state.
var ErrUnfaithful = errors.New("untrue label or nondeterministic b-thread")

// A Follower holds one life of a real b-thread against its table. A difference is an
// error that wraps ErrUnfaithful.
type Follower struct {
	// Last is the step that the b-thread last made. It stands at Last.Next.
	Last Step

	tables *Tables
	thread *bthread.Thread
	past   history
}

// Follow begins to follow a b-thread that has just started.
func (t *Tables) Follow(thread *bthread.Thread, table *Table) (_ *Follower, err error) {
	f := &Follower{tables: t, thread: thread}
	if f.Last, err = t.Begin(table); err != nil {
		return nil, err
	}
	return f, t.compareStep(f.Last, nil, 0, thread, history{})
}

// Moved compares the b-thread with its table, after event e has moved it.
func (f *Follower) Moved(e int32) error {
	from := f.Last.Next
	step, _, err := f.tables.Next(from, e)
	if err != nil {
		return err
	}
	f.Last = step
	f.past = f.past.then(e)
	return f.tables.compareStep(step, from, e, f.thread, f.past)
}

// CompareAnswer compares what the b-thread's sets say to e with what its table has.
func (f *Follower) CompareAnswer(e int32) error {
	t, l := f.tables, f.Last.Next
	if l.closed || f.thread.Point().Outcome != bthread.Synced {
		return nil
	}
	want, err := t.Answer(l, e)
	if err != nil {
		return err
	}
	if got := t.ask(f.thread, e); got != want {
		return t.unlikeAnswer(l, e, got, f.past)
	}
	return t.Host.Fault()
}

// standsAt reports whether all that can be seen of a real b-thread agrees with l.
func (t *Tables) standsAt(thread *bthread.Thread, l *Local) bool {
	p := thread.Point()
	if !t.hasValuesOf(p, l) {
		return false
	}
	sameEvent := func(event any, e int32) bool { return event == t.Events[e] }
	if p.Alike(l.Point) && slices.EqualFunc(p.Requests, l.Requests, sameEvent) {
		return true
	}
	return sameClass(t.shapeOf(l.Table, thread), l.Shape)
}

// hasValuesOf reports whether p has l's label, its shown values, and its loops' entries and values.
func (t *Tables) hasValuesOf(p *bthread.Point, l *Local) bool {
	if !bytes.Equal(p.Shown, t.unpack(l.shown)) {
		return false
	}
	if p.Outcome != bthread.Synced || l.Point.Outcome != bthread.Synced {
		return true
	}
	if p.Labelled != (l.label != 0) || !bytes.Equal(p.Label, t.unpack(l.label)) {
		return false
	}
	loop, encoded := t.round(l.round)
	for i := len(p.Rounds) - 1; i >= 0; i-- {
		real := &p.Rounds[i]
		if loop == nil || real.EntryLabelled != loop.labelled || !bytes.Equal(real.Entry, loop.label) || !bytes.Equal(real.Encoded, encoded) {
			return false
		}
		encoded = loop.outerValue
		loop = loop.outer
	}
	return loop == nil
}

// compareStep checks a real b-thread that has just left from on e against the table's step.
func (t *Tables) compareStep(step Step, from *Local, e int32, thread *bthread.Thread, past history) error {
	sameSpec := func(table *Table, spec *bthread.Spec) bool {
		a, b := table.Spec, spec
		return a.Name == b.Name && a.Priority == b.Priority && a.Stateless == b.Stateless && a.Environment == b.Environment
	}
	if t.standsAt(thread, step.Next) && slices.EqualFunc(step.Spawned, thread.Point().Spawned, sameSpec) {
		return nil
	}
	return t.unlike(step.Next, from.pastOfStep(e), from, thread, past, false)
}

// unlike is the error for a real b-thread that should have come from from to want.
func (t *Tables) unlike(want *Local, wantPast history, from *Local, got *bthread.Thread, gotPast history, restarted bool) error {
	if err := freshEvent(want, got.Point()); err != nil {
		return err
	}
	was, is := want.String(), describe(got.Point().Status())
	switch {
	case restarted:
		return t.mismatch(want.Table, nil, t.tell(wantPast)+" it "+was, "with its bp.Loop restarted from that round's value it "+is,
			"the loop's value is not its whole state: move the variables that the rounds change into it, and let no two of its slices share what one of them changes")
	case was == is && len(got.Point().Spawned) > 0:
		is += ", having spawned other b-threads"
	case was == is:
		is += ", which looks the same but is not: a new pointer, another type, call stack or predicate, or other spawns"
	}
	return t.mismatch(want.Table, from, t.tell(wantPast)+" it "+was, t.tell(gotPast)+" it "+is, cause(wantPast, gotPast))
}

// unlikeAnswer is the error for a predicate that answered otherwise than the table.
func (t *Tables) unlikeAnswer(l *Local, e int32, got Answer, gotPast history) error {
	event := value.Describe(t.Events[e])
	return t.mismatch(l.Table, l, t.tell(history{base: l})+" it "+l.Lookup(e).describe(event), t.tell(gotPast)+" it "+got.describe(event),
		"a bp.Where reads something that is not in the label")
}

func cause(a, b history) string {
	if slices.Equal(a.events(), b.events()) {
		return "the same events must give the same behaviour: look for a variable shared with another b-thread or kept between runs, a random number, the time, map order, or a pointer as an event"
	}
	return "put every variable that decides what it does into the label, and share none with other b-threads; plait vet can name it"
}

func (t *Tables) mismatch(table *Table, from *Local, first, second, fix string) error {
	where := fmt.Sprintf("(added at %s)", table.Spec.Added.Position())
	if from != nil {
		status := from.Status()
		if where = "from the Sync at " + status.At.String(); status.Label != "" {
			where += " with label " + status.Label
		}
	}
	return fmt.Errorf("%w: b-thread %q %s goes two ways:\n  %s\n  %s\nfix: %s", ErrUnfaithful, table.Spec.Name, where, first, second, fix)
}

// String says where l is and what it states there, as the rest of a sentence about its b-thread.
func (l *Local) String() string { return describe(l.Status()) }

func describe(s trace.Status) string {
	text := "is at " + s.At.String()
	if s.Ended {
		text = "has ended"
	} else if s.At.File == "" {
		text = "stops the search"
	}
	for _, part := range []struct {
		verb  string
		words []string
	}{{"label", []string{s.Label}}, {"requests", s.Request}, {"waits for", s.WaitFor}, {"blocks", s.Block}, {"marked", s.Marks}} {
		if list := strings.Join(part.words, ", "); list != "" {
			text += "; " + part.verb + " " + list
		}
	}
	return text
}

func (a Answer) describe(event string) string {
	text := "sleeps through " + event
	switch {
	case a&(ReactionPanics|BlockPanics) != 0:
		return "panics when asked about " + event
	case a&Ends != 0:
		text = "is interrupted by " + event
	case a&Wakes != 0:
		text = "waits for " + event
	}
	if a.Blocks() {
		return text + " and blocks it"
	}
	return text + " and allows it"
}
