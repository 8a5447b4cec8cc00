package learn

import (
	"bytes"

	"github.com/plait-go/plait/internal/bprog/bthread"
)

// This file is the quick way to learn a Loop with very many states. Step by step, most of the
// time would go to switching coroutines, comparing each restart, and stopping actors.

// checkEvery is how many local states are swept for each whose restart is compared with it.
// Where events hold pointers, each is: the proof does not say that a restart requests the same ones.
const checkEvery = 16

// Large reports whether l was met so late that its table is worth Sweep and Recycle.
func (l *Local) Large() bool { return l.ID >= smallTable && l.loop() != nil }

// Sweep implements Reader.
func (t *Tables) Sweep(l *Local, events []int32) error {
	loop, jumps := t.restartOf(l)
	if len(jumps) != 1 || loop != l.loop() {
		return nil
	}
	s := &t.sweeper
	*s = sweeper{tables: t, from: l, loop: loop, encoded: append(s.encoded[:0], jumps[0].Encoded...), events: events}
	for first := true; s.advance(); first = false {
		var step Step
		var past history
		if l.parked != nil || len(loop.paused) == 0 || first && (l.ID%checkEvery == 0 || t.addresses) {
			step, past, s.err = t.learn(l.Table, l, s.event)
		} else if done := s.run(); !done {
			step, past, s.err = t.finish(s.actor, l.Table, l, s.event)
		} else {
			break
		}
		if s.err != nil {
			break
		}
		t.remember(l, s.event, step, past)
	}
	return s.err
}

// A sweeper learns the steps from one local state that lead to rounds which are known.
type sweeper struct {
	tables  *Tables
	from    *Local
	loop    *entry
	encoded []byte // from's value
	actor   *actor
	// event is that of the step being learned, or -1, and events are those after it.
	event  int32
	events []int32
	err    error
}

// advance poses the next question, if there is one.
func (s *sweeper) advance() bool {
	for len(s.events) > 0 {
		s.event = s.events[0]
		s.events = s.events[1:]
		if s.from.Lookup(s.event)&(Wakes|Ends|ReactionPanics) == Wakes && s.from.target(s.event) == 0 {
			s.err = s.tables.pose(Question{AskStep, s.from.Table, s.from, s.event, 1})
			if s.err != nil {
				break
			}
			return true
		}
	}
	s.event = -1
	return false
}

// run has a paused actor make steps until one needs more than Swept does, and then leaves
// it as perform would. If there is no such step, it is done.
func (s *sweeper) run() (done bool) {
	t := s.tables
	a := t.live.takePaused(s.loop)
	s.actor = a
	a.Sweep(s.encoded, t.Events[s.event], s)
	if err := t.faultOf(a); err != nil {
		s.err = err
		return true
	}
	if s.event < 0 {
		t.live.keepPaused(a, s.loop)
		return true
	}
	a.past = history{base: s.from}.then(s.event)
	return false
}

// Swept implements bthread.Sweeper.
func (s *sweeper) Swept(r *bthread.Round) (event any) {
	t := s.tables
	var target int32
	if bytes.Equal(s.encoded, r.Encoded) && r.Pending.Empty() && len(s.actor.NewPointers()) == 0 {
		target = t.values.Record(s.from.round).leadsTo // many steps of a protocol change nothing
	} else {
		target = t.knownTarget(s.actor, s.loop)
	}
	if target == 0 {
		return nil
	}
	t.setTarget(s.from, s.event, target)
	if !s.advance() {
		return nil
	}
	return t.Events[s.event]
}

// knownTarget returns the leadsTo of the round of a loop that an actor is about to begin.
func (t *Tables) knownTarget(a *actor, loop *entry) int32 {
	if len(a.NewPointers()) > 0 {
		return 0
	}
	return t.values.Record(t.packBeginning(loop, &a.Point().Rounds[loop.depth])).leadsTo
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
	if !a.Paused() || l.target(e) != 0 {
		return nil
	}
	// If the round is known then so is the step. If not, going on would park the actor again.
	target := t.knownTarget(a, a.loop)
	if target == 0 {
		return nil
	}
	err := t.pose(Question{AskStep, l.Table, l, e, 1})
	if err == nil {
		t.remember(l, e, Step{Next: l.Table.Locals[target-1]}, a.past.then(e))
	}
	return err
}

// Recyclable reports whether a real b-thread stands at l, where a restart would do as well.
func (l *Local) Recyclable() bool { return l.parked != nil && l.Large() && l.restartable() }
