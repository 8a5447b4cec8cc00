package bthread

import (
	"iter"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/plait-go/plait/internal/bprog/value"
)

// A Thread is one life of a b-thread: a coroutine that is parked at a Point
// whenever its Host's code runs. This file has the host's side of it.
type Thread struct {
	spec  *Spec
	host  *Host
	point Point
	state atomic.Int32

	next  func() (struct{}, bool)
	stop  func()
	yield func(struct{}) bool

	sharing value.Sharing // among the values of the pending label

	event  any
	locate bool   // resume only to record the stack
	jumps  []Jump // still to be made
	calls  int    // outermost Loops entered since the last Sync
	rounds int    // begun since the last Sync, if the host is checking
	// pausing says to pause at the next round of a Loop, and paused that it has.
	pausing, paused bool
	sweep           sweep
}

const (
	parked int32 = iota
	running
	unwinding // being stopped; deferred calls run, and what they say is ignored
	finished
)

// Start runs a b-thread up to its first Point, making the jumps on its way.
// The caller must Stop it. After Start and Resume, look at h.Fault.
func (h *Host) Start(spec *Spec, jumps []Jump) *Thread {
	t := &Thread{spec: spec, host: h, point: Point{encoder: &h.Encoder}}
	t.next, t.stop = iter.Pull(t.main)
	t.Resume(nil, jumps)
	return t
}

// Spec returns the b-thread's definition.
func (t *Thread) Spec() *Spec { return t.spec }

// Point returns where the b-thread stands.
func (t *Thread) Point() *Point { return &t.point }

// NewPointers lists the pointers that the b-thread has put in labels since it was
// last resumed, and of which the host's Encoder does not know who made them.
func (t *Thread) NewPointers() []value.Pointer { return t.sharing.New() }

// Pointers lists all that the b-thread has put in labels since it was last resumed.
func (t *Thread) Pointers() []value.Pointer { return t.sharing.Met() }

// Resume returns event from the b-thread's Sync, and runs it to its next Point.
func (t *Thread) Resume(event any, jumps []Jump) {
	t.beginStep()
	t.event = event
	t.jumps = jumps
	t.wake()
	_, more := t.next()
	t.rest(more)
}

// beginStep forgets what the b-thread said at its Point.
func (t *Thread) beginStep() {
	t.point.clear()
	for i := range t.point.Rounds {
		r := &t.point.Rounds[i]
		r.Entered, r.Fresh, r.calls = false, false, 0
	}
	if t.host.Checking {
		t.sharing.NextStep()
		t.rounds = 0
	}
	t.calls = 0
}

// wake and rest stand on either side of a switch to the coroutine. They are not one
// function around it, because after a switch the processor mispredicts every return.
func (t *Thread) wake() {
	t.host.enter(t)
	t.state.Store(running)
}

func (t *Thread) rest(more bool) {
	if more {
		t.state.Store(parked)
	} else {
		t.state.Store(finished)
	}
	t.host.leave()
}

// Locate fills in the Point's Stack where the host does not keep stacks.
func (t *Thread) Locate() {
	if len(t.point.Stack) == 0 && t.point.Outcome == Synced && t.state.Load() == parked {
		t.locate = true
		t.wake()
		_, more := t.next()
		t.rest(more)
	}
}

// Stop unwinds the b-thread, if it has not ended. Its Point stays as it was.
func (t *Thread) Stop() {
	if t.state.Load() == parked {
		StopAll([]*Thread{t})
	}
}

// StopAll stops the b-threads in order, for about the price of stopping one.
//
// A coroutine leaves by runtime.Goexit, which no recover can catch. iter.Pull
// repeats that in the caller of stop. So the caller is a goroutine of its own, and
// makes each call from a defer, which runs whatever the one before did.
func StopAll(threads []*Thread) {
	for batch := range slices.Chunk(threads, StopBatch) {
		done := make(chan struct{})
		go func() {
			defer close(done)
			for i := len(batch) - 1; i >= 0; i-- {
				defer batch[i].unwind()
			}
		}()
		<-done
	}
}

// StopBatch is how many b-threads one goroutine stops. Each leaves frames on its stack.
const StopBatch = 16

func (t *Thread) unwind() {
	if !t.state.CompareAndSwap(parked, unwinding) {
		return
	}
	t.host.enter(t)
	defer func() {
		t.state.Store(finished)
		t.host.leave()
	}()
	t.stop()
}

// End stops the b-thread and makes it Ended, with no marks: it was interrupted.
func (t *Thread) End() {
	t.Stop()
	t.point.clear()
	t.point.Outcome, t.point.Rounds = Ended, nil
}

// Snapshot returns a finished Thread that keeps t's present clauses, marks and stack,
// but for its Requests. Unless the Point has a predicate, it blocks as t does now, and
// reacts as t does to what t does not request.
func (t *Thread) Snapshot() *Thread {
	p := &t.point
	s := &Thread{spec: t.spec, host: t.host, point: Point{
		Outcome: p.Outcome, Tiers: slices.Clone(p.Tiers),
		WaitFor: p.WaitFor.clone(), Block: p.Block.clone(), Interrupt: p.Interrupt.clone(),
		Timers: slices.Clone(p.Timers), Calls: slices.Clone(p.Calls),
		Notes: Notes{Marks: p.Marks}, Panic: p.Panic, Stack: p.Stack, encoder: p.encoder,
	}}
	s.state.Store(finished)
	return s
}

// Remains returns a finished Thread with the given outcome and no marks: what is
// left of a b-thread that an interrupt, or a panic in its predicate, has ended.
func (h *Host) Remains(spec *Spec, outcome Outcome) *Thread {
	t := &Thread{spec: spec, host: h, point: Point{Outcome: outcome, Panic: &Panic{}, encoder: &h.Encoder}}
	t.state.Store(finished)
	return t
}

// exited is the Panic value of a b-thread that called runtime.Goexit.
const exited = "runtime.Goexit was called, perhaps by t.Fatal or t.Skip"

func (t *Thread) main(yield func(struct{}) bool) {
	t.yield = yield
	if t.host.Checking && t.host.root == 0 {
		stack := shortStack()
		t.host.root = stack[len(stack)-2]
	}
	returned := false
	defer func() {
		r := recover()
		switch {
		case t.state.Load() == unwinding:
		case returned:
			t.point.Outcome = Ended
		case r != nil:
			t.panicked(t.host.recovered(r))
		default:
			t.panicked(exited)
			yield(struct{}{}) // or iter.Pull would end the host's goroutine too
		}
	}()
	t.spec.Body(t)
	t.checkUnlocked(t.spec.Code + 1)
	returned = true
}

// maxPanicStack is how many frames of a panic are kept.
const maxPanicStack = 100

func (t *Thread) panicked(r any) {
	t.point.clear()
	t.point.Outcome, t.point.Panic = Panicked, &Panic{r, fullStack(maxPanicStack)}
}

// Try calls code of the user's that belongs to no b-thread, and returns its panic, if any. As in
// a b-thread, runtime.Goexit counts as one. Nothing can stop that, so f has a coroutine of its own.
func Try(f func()) (panicked *Panic) {
	next, stop := iter.Pull(func(yield func(struct{}) bool) {
		returned := false
		defer func() {
			if r := recover(); r != nil {
				panicked = &Panic{r, fullStack(maxPanicStack)}
			} else if !returned {
				panicked = &Panic{exited, fullStack(maxPanicStack)}
				yield(struct{}{})
			}
		}()
		f()
		returned = true
	})
	if _, exiting := next(); exiting {
		done := make(chan struct{})
		go func() {
			defer close(done)
			stop() // which repeats the Goexit
		}()
		<-done
	}
	return panicked
}

// halt hands control to the host for good.
func (t *Thread) halt() {
	t.yield(struct{}{})
	runtime.Goexit()
}

// A Reaction is what an event does to a b-thread.
type Reaction uint8

// The reactions.
const (
	Sleeps Reaction = iota
	Wakes
	Ends
)

// React returns what event would do to the b-thread where it stands.
func (t *Thread) React(event any) (Reaction, *Panic) {
	p := &t.point
	if ends, panicked := t.ask(&p.Interrupt, event); ends || panicked != nil {
		return Ends, panicked
	}
	if slices.Contains(p.Requests, event) {
		return Wakes, nil
	}
	if wakes, panicked := t.ask(&p.WaitFor, event); wakes || panicked != nil {
		return Wakes, panicked
	}
	return Sleeps, nil
}

// Blocks reports whether the b-thread blocks event where it stands.
func (t *Thread) Blocks(event any) (bool, *Panic) { return t.ask(&t.point.Block, event) }

// ask runs the b-thread's predicates, which may read its variables.
func (t *Thread) ask(m *Matcher, event any) (in bool, panicked *Panic) {
	if len(m.Sets) == 0 {
		return slices.Contains(m.Events, event), nil
	}
	returned := false
	t.host.enter(t)
	defer func() {
		t.host.leave()
		if returned {
			return
		}
		if r := recover(); r != nil {
			panicked = &Panic{t.host.recovered(r), fullStack(maxPanicStack)}
		} else {
			t.host.fail(misuse(t.spec.Name, fullStack(maxPanicStack), "in a predicate, "+exited))
		}
	}()
	in = m.contains(event)
	returned = true
	return in, nil
}
