package bthread

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"slices"

	"github.com/plait-go/plait/internal/bprog/value"
)

// This file has the b-thread's side of a Thread: what its body may call.
// Package bp documents each call.

// heard reports whether what the b-thread says now counts.
func (t *Thread) heard(method string) bool {
	return t.state.Load() == running || t.unheard(method)
}

func (t *Thread) unheard(method string) bool {
	if t.state.Load() != unwinding {
		t.host.stray(t, method)
	}
	return false
}

// refuse makes err the host's Fault. It does not return.
// An isolated b-thread only fails by it.
func (t *Thread) refuse(err error) {
	if t.host.isolates(t.spec) {
		t.panicked(err)
		t.halt()
	}
	t.host.fail(err)
	t.point.clear()
	t.point.Outcome = Pruned
	t.halt()
}

// Sync parks the b-thread until an event wakes it.
func (t *Thread) Sync(clauses []Clause) any {
	if !t.heard("Sync") {
		runtime.Goexit()
	}
	p, h := &t.point, t.host
	if h.Checking {
		if t.sweep.event != nil {
			return t.skim()
		}
		p.Stack = h.stack()
		t.checkSync()
	} else if t.event == nil { // its first Sync
		t.checkUnlocked(t.spec.Code)
	}
	if fault := p.state(clauses); fault != "" {
		t.refuseSync(fault)
	}
	if len(p.Timers) > 0 && t.spec.Environment {
		t.refuseSync("the environment has no timers; use Request, and bpmc.Weak if the event must come in the end")
	}
	if t.sweep.entered && t.arrive() {
		return t.skim()
	}
	for t.yield(struct{}{}) {
		if !t.locate {
			return value.WithoutNegativeZero(t.event)
		}
		t.locate, p.Stack = false, shortStack()
	}
	runtime.Goexit()
	return nil
}

// checkSync and refuseSync keep the frame of Sync small. To outgrow its first stack
// costs a short b-thread a quarter of its time.
func (t *Thread) checkSync() {
	p, h := &t.point, t.host
	if len(p.Stack) > h.MaxStack {
		t.refuse(fmt.Errorf("%w: b-thread %q at %s is more than %d calls deep\n"+
			"fix: turn the recursion into a bp.Loop or a labelled loop, since the call stack is part of a state; if it really is finite, raise Options.Limits.CallDepth",
			ErrRecursion, t.spec.Name, p.Stack.Position(), h.MaxStack))
	}
	if len(p.Stack) < 2 || p.Stack[len(p.Stack)-2] != h.root {
		h.stray(t, "Sync")
	}
	t.checkUnlocked(p.Stack.hash())
	p.Free = !t.labelled() && h.Merges != nil && h.Merges(t.spec, p.Stack, false)
	p.Labelled = t.labelled() || p.Free
}

func (t *Thread) refuseSync(fault string) { t.refuse(misuse(t.spec.Name, shortStack(), fault)) }

// Await is Sync for an event of one type, for which it waits unless a WaitFor says more.
func Await[T any](t *Thread, clauses []Clause) T {
	notT := func(member any) bool {
		_, isT := member.(T)
		_, isSet := member.(setHolder)
		return !isT && !isSet
	}
	waits := false
	for _, c := range clauses {
		waits = waits || c.kind == WaitFor
		members := c.members
		if c.kind == After {
			members = members[:1]
		}
		if at := slices.IndexFunc(members, notT); at >= 0 && c.kind != Block && c.kind != Interrupt {
			t.refuseAwait(reflect.TypeFor[T](), members[at])
		}
	}
	if !waits {
		clauses = append(slices.Clip(clauses), Clause{WaitFor, []any{Is[T]()}})
	}
	event := t.Sync(clauses)
	if notT(event) {
		t.refuseAwait(reflect.TypeFor[T](), event)
	}
	return event.(T)
}

func (t *Thread) refuseAwait(want reflect.Type, event any) {
	if !t.heard("Await") {
		runtime.Goexit()
	}
	t.refuse(misuse(t.spec.Name, shortStack(), fmt.Sprintf("Await[%s] cannot return %s; use Sync and a type switch", value.ShortName(want), value.Describe(event))))
}

// labelled reports whether the b-thread's state, here, owes nothing to its history.
func (t *Thread) labelled() bool {
	p := &t.point
	return p.Labelled || t.spec.Stateless || len(p.Rounds) > 0 && p.Rounds[len(p.Rounds)-1].Fresh
}

// Label adds values to the next Point's label.
func (t *Thread) Label(values []any) {
	if t.heard("Label") && t.host.Checking {
		t.point.Labelled = true
		encoding, err := t.host.Encoder.AppendLabel(t.point.Label, &t.sharing, t.host.read(values)...)
		t.refuseValue("Label", err)
		t.point.Label = encoding
	}
}

// Show adds values to those that the next Point shows. It keeps no hold on the list, so that
// the caller need not allocate one.
func (t *Thread) Show(values []any) {
	if t.heard("Show") && t.host.Checking && t.sweep.event == nil {
		t.show(values)
	}
}

func (t *Thread) show(values []any) {
	if t.host.Skimming {
		values = t.host.read(nil)
	}
	for _, v := range values {
		encoding, err := t.host.Encoder.AppendApart(t.point.Shown, &t.sharing, v)
		t.refuseValue("Show", err)
		t.point.Shown = encoding
	}
}

// refuseValue does not return if the encoder has refused what a method was given.
func (t *Thread) refuseValue(method string, err error) {
	if err != nil {
		t.refuse(misuse(t.spec.Name, shortStack(), fmt.Sprintf("%s was given %v; pass the values that matter instead", method, err)))
	}
}

// MarkBad marks the next Point bad. Reasons add up.
func (t *Thread) MarkBad(why string) {
	if m := &t.point.Marks; t.heard("MarkBad") {
		if m.Bad {
			m.Why += "; " + why
		} else {
			m.Bad, m.Why, m.BadAt = true, why, shortStack()
		}
	}
}

// MarkHot marks the next Point hot.
func (t *Thread) MarkHot() {
	if t.heard("MarkHot") {
		t.point.Hot = true
	}
}

// MarkEnd marks the next Point as a proper place to stop.
func (t *Thread) MarkEnd() {
	if t.heard("MarkEnd") {
		t.point.End = true
	}
}

// Holds declares propositions true of the next Point.
func (t *Thread) Holds(names []string) {
	if t.heard("Holds") && t.host.Checking {
		all := slices.Concat(t.point.Holds, names)
		slices.Sort(all)
		t.point.Holds = slices.Compact(all)
	}
}

// PruneNext marks the next Point as the last to be searched.
func (t *Thread) PruneNext() {
	if t.heard("PruneNext") && t.host.Checking {
		t.point.PruneNext = true
	}
}

// MarkIncomplete is PruneNext with a reason why the search is then not whole.
func (t *Thread) MarkIncomplete(why string) {
	if t.heard("MarkIncomplete") && t.host.Checking {
		t.point.PruneNext = true
		t.point.Incomplete = cmp.Or(t.point.Incomplete, why, "it has reached a bound")
	}
}

// PruneNow ends the b-thread as Pruned, under a checking host.
func (t *Thread) PruneNow() {
	if t.heard("PruneNow") && t.host.Checking && !t.host.NoPruning {
		t.point.clear()
		t.point.Outcome = Pruned
		t.halt()
	}
}

// Spawn asks for a new b-thread, which starts when this one reaches its next Point.
// The children of the environment are part of it, and those of an isolated b-thread are isolated.
func (t *Thread) Spawn(child *Spec) {
	if t.heard("Spawn") {
		if err := child.check(); err != nil {
			t.refuse(err)
		}
		child.Environment = child.Environment || t.spec.Environment
		child.HeldBack = child.HeldBack || t.spec.HeldBack
		child.Isolated = child.Isolated || t.spec.Isolated
		t.point.Spawned = append(t.point.Spawned, child)
	}
}
