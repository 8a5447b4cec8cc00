package gosrc

import (
	"fmt"

	"github.com/plait-go/plait/internal/gocode/vm"
)

// kindOf classifies the fault with which a step has just ended, on a path that may have stalls.
func (c *checker) kindOf(fault vm.Fault, stalls bool, m *vm.Machine) Kind {
	switch {
	case fault == vm.Crashed:
		return Panic
	case fault == vm.Failed && stalls && !c.StrictTimers:
		return excused
	case fault == vm.Failed:
		return Failure
	case fault == vm.Raced:
		return Race
	case fault == vm.OutOfTime && m.IsTest():
		return endlessKind(m)
	}
	return unmodelled
}

// reportFault reports a route whose last move ends in a fault.
func (c *checker) reportFault(r route, fault vm.Fault, kind Kind) {
	if !c.wants(kind) || kind == excused && !c.wants(Failure) {
		return
	}
	last := len(r.moves) - 1
	before := r
	before.moves = r.moves[:last]
	if kind == Leak || kind == Livelock {
		c.reportEndless(before, nil, "100 years")
		return
	}
	if (kind == Failure || kind == Panic) && c.needsStillClock(r, fault) {
		return
	}
	if (kind == Failure || kind == Panic) && c.repeatsSeed(r) {
		c.leaveUnseen("two generators with the same random seed are not modelled")
		return
	}
	s := c.replay(before)
	defer c.machine.Unwatch()
	outcome := s.step(r.moves[last])
	if outcome.Fault != fault {
		c.lostTrack()
		return
	}
	c.addFault(s, outcome, kind)
}

// needsStillClock reports whether a fault comes only of two readings of the clock
// being equal, as no real ones are. The search then starts again with one that creeps.
func (c *checker) needsStillClock(r route, fault vm.Fault) bool {
	m := c.machine
	m.Output = nil
	follow := func() (ending vm.Fault, readClock bool) {
		r.start(m, c.booted)
		for i := 0; i < len(r.moves) && ending == vm.NoFault; i++ {
			outcome := r.step(m, r.moves[i])
			ending = outcome.Fault
			readClock = readClock || outcome.ReadClock
		}
		return ending, readClock
	}
	if _, readClock := follow(); !readClock || m.Audible {
		return false
	}
	return m.WithCreepingClock(func() bool {
		ending, _ := follow()
		return ending != fault
	})
}

// repeatsSeed reports whether a route gives two generators one arbitrary seed, even if no
// two readings of the clock are equal. Their numbers are drawn apart, which may be its fault.
func (c *checker) repeatsSeed(r route) (repeats bool) {
	m := c.machine
	follow := func() bool {
		seen := map[vm.Value]bool{}
		r.start(m, c.booted)
		for _, move := range r.moves {
			outcome := r.step(m, move)
			for _, seed := range outcome.Seeds {
				if seen[seed] {
					return true
				}
				seen[seed] = true
			}
			if outcome.Fault != vm.NoFault {
				break
			}
		}
		return false
	}
	if repeats = follow(); repeats {
		m.WithCreepingClock(func() bool {
			repeats = follow()
			return false
		})
	}
	return repeats
}

// lostTrack is for a replay that does not end as the search's run did. That is in
// order if the machine has a lesson to learn, for the search will start again.
func (c *checker) lostTrack() {
	if !c.machine.Surprised() {
		c.leaveUnseen("Plait failed to repeat a run that had ended in a fault")
	}
}

func (c *checker) addFault(s *story, outcome *vm.Outcome, kind Kind) {
	if !c.wants(kind) {
		return
	}
	if kind == Race {
		c.addTrackedRace(s, outcome.Race)
		return
	}
	c.reported[kind] = !kind.isFinding()
	message := outcome.Message
	at := s.witness.FaultAt
	if outcome.Fault == vm.OutOfTime {
		message = "a time after the year 2262 is not modelled"
	} else {
		s.involve(s.witness.FaultActor)
		s.notes = append(s.notes, vm.Note{Actor: s.witness.FaultActor, Partner: -1, Kind: vm.Faulted, What: string(kind), At: at})
	}
	switch kind {
	case excused:
		c.machine.Assume("no stall is so long that the test fails" + s.whereabouts(at))
		return
	case unmodelled:
		message += s.whereabouts(at)
		c.result.Unmodelled = s.tell(message)
		c.leaveUnseen(message)
		return
	case Failure:
		message = "failure: " + message
	}
	c.result.Findings = append(c.result.Findings, Finding{Kind: kind, Message: message, Trace: s.tell(message)})
}

// whereabouts gives a place in brackets, with the user's own line if it is in a dependency.
func (s *story) whereabouts(at vm.Place) string {
	switch {
	case !at.IsValid():
		return ""
	case at.Package == "":
		return fmt.Sprintf(" (%v)", s.position(at))
	case !at.Own.IsValid():
		return fmt.Sprintf(" (%v in package %s)", s.position(at), at.Package)
	}
	return fmt.Sprintf(" (%v in package %s, from %v)", s.position(at), at.Package, s.position(vm.Place{Position: at.Own}))
}

// reportSampled reports a move that has too many ways to try.
func (c *checker) reportSampled(r route, move vm.Move) {
	s := c.replay(r)
	defer c.machine.Unwatch()
	c.reported[sampled] = true
	c.leaveUnseen("only 3 values were tried of a random number whose exact value matters" + s.whereabouts(c.machine.Waiting(move.Slot).At))
}
