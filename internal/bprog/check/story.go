package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/bprog/audit"
	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/lts/trace"
)

// A finding is a counterexample as the search has it: in the tables' event numbers.
type finding struct {
	kind        Kind
	path, cycle []uint32
	shortest    bool
	ends        bool           // the run ends after path, if need be because the world falls silent
	staysHot    *learn.Table   // on a hot cycle, unless b-threads only take turns
	stuck       []*learn.Local // in a deadlock that others outlive
	// Of a Property: what is wrong, in a few words, and why, in a line.
	title, message string
	// runless says that no one run shows the violation, so that the title is all there is.
	runless bool
	// abridged says that cycle is only a part of a globally fair one.
	abridged bool
}

// findingAt is the finding at the end of a path to a state with one of learn.Violations.
func findingAt(path *search.Path) finding {
	return finding{kind: kindOf(path.Flags), path: path.Labels, shortest: path.Shortest}
}

func kindOf(flags learn.Flags) Kind {
	switch {
	case flags&learn.Panic != 0:
		return Panic
	case flags&learn.Bad != 0:
		return BadState
	case flags&learn.Broken != 0:
		return BrokenInvariant
	case flags&learn.Deadlock != 0:
		return Deadlock
	}
	return HotEnd
}

// explain replays a finding on the real b-threads, and tells its story.
func (c *checker) explain(f finding) (*Violation, error) {
	if f.runless {
		return &Violation{Kind: f.kind, Message: f.title, Trace: &trace.Trace{Title: f.title}}, nil
	}
	walk, err := c.Auditor.NewWalk()
	if err != nil {
		return nil, err
	}
	defer walk.Close()
	n := narrator{tables: c.Tables, walk: walk, execution: walk.Execution}
	n.violation = &Violation{Kind: f.kind, Shortest: f.shortest, Trace: &trace.Trace{Built: bthread.Built()}}
	v, t := n.violation, n.violation.Trace
	t.Start = n.changes()
	if v.Path, t.Steps, err = n.follow(f.path); err != nil {
		return nil, err
	}
	if v.Cycle, t.Cycle, err = n.follow(f.cycle); err != nil {
		return nil, err
	}
	t.Title = f.heading()
	if f.kind == BrokenInvariant {
		return v, n.endBroken(f)
	}
	n.end(f)
	// A cycle that exists only because a label hides a counter comes apart when that runs out.
	for i := 0; i < c.Limits.Walk && len(f.cycle) > 0; i++ {
		if err := walk.Step(int32(f.cycle[i%len(f.cycle)])); err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (f finding) heading() string {
	title := cmp.Or(f.title, f.kind.String())
	switch {
	case f.kind == Property:
		return title
	case len(f.path) == 0:
		return title + " at the start"
	case f.shortest:
		return title + " after " + value.Count(len(f.path), "event")
	}
	return title + " after " + value.Count(len(f.path), "event") + " (there may be a shorter way)"
}

// A narrator tells what an execution does. One that follows a log has no tables and no walk.
type narrator struct {
	tables    *learn.Tables
	walk      *audit.Walk
	execution *bthread.Execution
	violation *Violation
	said      map[int]said // last, by each b-thread
}

func (n *narrator) follow(labels []uint32) (events []any, steps []trace.Step, err error) {
	if labels != nil {
		events = make([]any, 0, len(labels))
	}
	names := map[uint32]string{}
	for _, e := range labels {
		event := n.tables.Events[e]
		if names[e] == "" {
			names[e] = value.Describe(event)
		}
		step := trace.Step{Event: names[e], By: n.offerers(event)}
		if err := n.walk.Step(int32(e)); err != nil {
			return nil, nil, err
		}
		step.Changes = n.changes()
		events = append(events, event)
		steps = append(steps, step)
	}
	return events, steps, nil
}

func (n *narrator) offerers(event any) (actors []int) {
	for _, m := range n.execution.Offerers(event) {
		actors = append(actors, m.Index)
	}
	return actors
}

// changes lists the b-threads that have just moved, and makes actors of the new ones.
func (n *narrator) changes() (changes []trace.Change) {
	t := n.violation.Trace
	for _, m := range n.execution.Moved {
		if m.Index == len(t.Actors) {
			t.Actors = append(t.Actors, m.Spec().Name)
		}
		var status trace.Status
		if n.walk == nil {
			status = m.Point().Status()
		} else {
			status = n.walk.Status(m)
		}
		changes = append(changes, trace.Change{Actor: m.Index, Status: status, Brief: n.briefOf(m, status)})
	}
	return changes
}

func (n *narrator) say(format string, args ...any) {
	t := n.violation.Trace
	t.Ending = append(t.Ending, strings.Split(fmt.Sprintf(format, args...), "\n")...)
}

func (n *narrator) blame(m *bthread.Member, message string) {
	n.involve(m)
	if v := n.violation; v.Thread == "" {
		v.Thread = m.Spec().Name
		v.Message = message
	}
}

// involve makes b-threads culprits of the trace.
func (n *narrator) involve(members ...*bthread.Member) {
	for _, m := range members {
		n.violation.Trace.Blame(m.Index)
	}
}

// end says who is to blame for the last state.
func (n *narrator) end(f finding) {
	x := n.execution
	switch f.kind {
	case Panic:
		n.blame(x.Failed, fmt.Sprint(x.Panic.Value))
		n.violation.Stack = x.Panic.Stack.String()
		n.say("%s (%s) panicked: %v\n%s", x.Failed.Spec().Name, x.Panic.Stack.Position(), x.Panic.Value, n.violation.Stack)
	case BadState:
		for _, m := range x.Members() {
			if p := m.Point(); p.Bad {
				n.blame(m, p.Why)
				n.say("%s (%s) marks this state bad: %s", m.Spec().Name, p.BadAt.Position(), p.Why)
			}
		}
	case Deadlock:
		n.endDeadlock(f.stuck)
	case HotEnd:
		for _, m := range n.hot() {
			n.blame(m, "")
			if n.worldCouldAct() {
				n.say("%v is hot", m)
			} else {
				n.say("%v is hot, and nothing more can happen", m)
			}
		}
		if !n.worldCouldAct() {
			n.sayBlockedOutcomes()
		}
	case HotCycle:
		n.endHotCycle(f.staysHot)
	case PartialDeadlock:
		n.endPartialDeadlock(f.stuck)
	case Property:
		n.violation.Message = f.message
		if f.message != "" {
			n.say("%s", f.message)
		}
	}
	if f.abridged {
		n.say("this cycle is abridged: a run that is fair under StrongGlobal does the same, by way of more transitions than can be shown")
	}
	if f.ends && n.worldCouldAct() {
		n.endSilence()
	}
}

// endDeadlock lists the blocked requests. If the world can go on, it lists only those
// of the b-threads that stay stuck.
func (n *narrator) endDeadlock(stuck []*learn.Local) {
	for _, wish := range n.execution.Stuck() {
		if stuck == nil || slices.Contains(stuck, n.walk.Local(wish.Member)) {
			n.blame(wish.Member, "")
			n.involve(wish.Blockers...)
			n.say("%v", wish)
		}
	}
	n.sayBlockedOutcomes()
	if stuck != nil {
		n.say("the world can go on, but nothing that it does will move %s", n.violation.Thread)
	}
}

// hot returns the b-threads that make the present state hot.
func (n *narrator) hot() (hot []*bthread.Member) {
	for _, m := range n.execution.Members() {
		if m.Point().Hot {
			hot = append(hot, m)
		}
	}
	return hot
}

func (n *narrator) endHotCycle(staysHot *learn.Table) {
	for _, m := range n.hot() {
		if n.walk.Local(m).Table == staysHot {
			n.blame(m, "")
			n.say("%v stays hot all the way round", m)
			return
		}
	}
	n.involve(n.hot()...)
	n.say("no b-thread stays hot all the way round: they only take turns at it\n" +
		"if that is fine, set Options.HotPerThread")
}
