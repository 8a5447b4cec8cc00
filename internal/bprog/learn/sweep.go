package learn

import (
	"bytes"
	"cmp"

	"github.com/plait-go/plait/internal/bprog/bthread"
)

// This file is the quick way to learn a Loop with very many states. Step by step, most of the
// time would go to switching coroutines, comparing each restart, and stopping actors.

// checkEvery is how many local states are swept for each whose restart is compared with it.
// Where events hold pointers, each is, so that none is given an event that only looks like its own.
const checkEvery = 64

// Large reports whether l was met so late that its table is worth Sweep and Recycle.
func (l *Local) Large() bool { return l.ID >= smallTable && l.loop() != nil }

// Sweep implements Reader.
func (t *Tables) Sweep(l *Local, events []int32, guide Guide) error {
	s := &t.sweeper
	s.list(l, events)
	if len(s.steps) == 0 {
		return nil
	}
	loop, jumps := t.restartOf(l)
	if len(jumps) != 1 || loop != l.loop() {
		return nil
	}
	s.tables = t
	s.guide = guide
	s.loop = loop
	s.encoded = append(s.encoded[:0], jumps[0].Encoded...)
	s.own = t.values.Record(l.round)
	compare := l.ID%checkEvery == 0 || t.addresses
	for ; s.err == nil && s.advance() != nil; compare = false {
		if compare || l.parked != nil || len(loop.paused) == 0 {
			s.remember(t.learn(l.Table, l, s.event))
		} else {
			s.run()
		}
	}
	return s.err
}

// A sweeper learns the steps from one local state.
type sweeper struct {
	tables  *Tables
	guide   Guide
	from    *Local
	loop    *entry
	encoded []byte       // from's value
	own     *roundRecord // of that

	steps []sweptStep
	posed int // how many of them
	// sweptStep is the one being learned. Its event is -1 if there is none.
	sweptStep
	err error

	actor *actor
	// entered is the new round that the step has led the actor into, or nil. Once it has come to
	// a Sync there, that is next, and the step is learned. It leaves next on finisher, unless that is -1.
	entered  *roundRecord
	next     *Local
	finisher int32
}

// A sweptStep is an event that wakes the local state, and the cell for its target, or nil.
type sweptStep struct {
	event int32
	cell  *int32
}

// list begins a sweep, with the steps that are not known.
func (s *sweeper) list(l *Local, events []int32) {
	s.from = l
	s.steps = s.steps[:0]
	s.posed = 0
	s.err = nil
	if l.OnlyRequests(events) {
		for i, target := range l.cells() {
			if target == 0 {
				s.steps = append(s.steps, sweptStep{events[i], &l.cells()[i]})
			}
		}
		return
	}
	for _, e := range events {
		if l.Lookup(e)&(Wakes|Ends|ReactionPanics) == Wakes && l.target(e) == 0 {
			s.steps = append(s.steps, sweptStep{e, l.cellFor(e)})
		}
	}
}

// advance poses the next question, and returns its event as the b-thread is given it, or nil.
func (s *sweeper) advance() (event any) {
	s.event = -1
	if s.posed == len(s.steps) {
		return nil
	}
	next := s.steps[s.posed]
	s.posed++
	if err := s.tables.pose(Question{AskStep, s.from.Table, s.from, next.event, 1}); err != nil {
		s.err = err
		return nil
	}
	s.sweptStep = next
	return s.tables.given[s.event]
}

// run has a paused actor make steps for as long as it can do so by itself, and then ends the last.
func (s *sweeper) run() {
	t := s.tables
	a := t.live.takePaused(s.loop)
	s.actor = a
	s.entered = nil
	s.next = nil
	a.Sweep(s.encoded, t.given[s.event], s)
	if s.err = cmp.Or(t.Host.Fault(), s.err); s.err != nil {
		a.Stop()
		return
	}
	a.past = history{base: s.from}.then(s.event)
	switch {
	case s.event < 0:
		t.live.keepPaused(a, s.loop)
	case s.next != nil && s.finisher >= 0:
		t.release(a, s.next)
	case s.next != nil:
		t.park(a, s.from, s.next)
	case s.entered != nil:
		s.remember(t.settleRound(a, s.from, s.event, s.entered))
	default:
		s.remember(t.finish(a, s.from.Table, s.from, s.event))
	}
}

func (s *sweeper) remember(step Step, past history, err error) {
	if s.err = err; err == nil {
		s.tables.remember(s.from, s.event, step, past)
	}
}

// Stayed implements bthread.Sweeper.
func (s *sweeper) Stayed() (event any) {
	if s.own.leadsTo == 0 {
		return nil
	}
	return s.leadTo(s.own.leadsTo)
}

// Swept implements bthread.Sweeper.
func (s *sweeper) Swept(r *bthread.Round) (event any, enter bool) {
	if s.next != nil {
		return s.finished(), false
	}
	if len(s.actor.NewPointers()) > 0 {
		return nil, false
	}
	record := s.own
	if !r.Pending.Empty() || !bytes.Equal(s.encoded, r.Encoded) {
		record = s.tables.values.Record(s.tables.packBeginning(s.loop, r))
	}
	if record.leadsTo == 0 {
		s.entered = record
		return nil, true
	}
	return s.leadTo(record.leadsTo), false
}

// Arrived implements bthread.Sweeper. It is settleRound for the usual case.
func (s *sweeper) Arrived() (event any) {
	t, a := s.tables, s.actor
	p := a.Point()
	if len(p.Rounds)-1 != s.loop.depth || !followsFromRound(p) || p.Rounds[s.loop.depth].Entered || len(a.NewPointers()) > 0 {
		return nil
	}
	s.next, s.err = t.place(s.from.Table, a.Thread, s.from, s.event, history{base: s.from}.then(s.event))
	if s.err != nil {
		return nil
	}
	s.entered.leadsTo = s.next.ID + 1
	s.setTarget(s.next.ID + 1)
	t.account()
	s.finisher = s.guide.Finisher(s.event, s.next)
	if s.finisher < 0 {
		return nil
	}
	return t.given[s.finisher]
}

// finished is Swept for the step from next.
func (s *sweeper) finished() (event any) {
	if s.next != s.from { // whose steps are listed already
		s.err = s.tables.noteFinish(s.actor, s.loop, s.next, s.finisher)
	}
	s.entered = nil
	s.next = nil
	if s.err != nil {
		return nil
	}
	return s.advance()
}

// leadTo enters the target of the present step, and advances.
func (s *sweeper) leadTo(target int32) (event any) {
	s.setTarget(target)
	return s.advance()
}

func (s *sweeper) setTarget(target int32) {
	if s.cell != nil {
		*s.cell = target
	} else {
		s.tables.setTarget(s.from, s.event, target)
	}
}

// Recycle implements Reader.
func (t *Tables) Recycle(l *Local, e int32) error {
	a := t.live.takeAt(l)
	if a == nil {
		return nil
	}
	a.ResumeToRound(t.Events[e])
	if err := t.faultOf(a); err != nil {
		return err
	}
	t.release(a, l)
	if !a.Paused() {
		return nil
	}
	return t.noteFinish(a, a.loop, l, e)
}

// noteFinish is for an actor that has gone from l on e to the start of a round of a loop. If the
// round is known then so is the step. If not, going on would park the actor again.
func (t *Tables) noteFinish(a *actor, loop *entry, l *Local, e int32) error {
	if l.target(e) != 0 || len(a.NewPointers()) > 0 {
		return nil
	}
	target := t.values.Record(t.packBeginning(loop, &a.Point().Rounds[loop.depth])).leadsTo
	if target == 0 {
		return nil
	}
	err := t.pose(Question{AskStep, l.Table, l, e, 1})
	if err == nil {
		t.setTarget(l, e, target)
	}
	return err
}

// Recyclable reports whether a real b-thread stands at l, where a restart would do as well.
func (l *Local) Recyclable() bool { return l.parked != nil && l.Large() && l.restartable() }
