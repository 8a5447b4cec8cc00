package bpmc_test

import (
	"slices"
	"testing"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

// Nothing in this file shows on a walk, so only the proof stands between it and Verified.

func isUnproved(t *testing.T, res bpmc.Result, words ...string) {
	t.Helper()
	if res.Verdict != bpmc.Incomplete {
		t.Errorf("got %v", res)
	}
	mentions(t, res.Reason, append(words, "the labels are not proved")...)
}

func TestAStatelessThreadThatCountsIsNotVerified(t *testing.T) {
	p := bp.New()
	p.Add("counter", func(t *bp.Thread) {
		for hidden := 0; hidden < 1_000_000; hidden++ {
			t.Sync(bp.Request("tick"))
		}
		t.MarkBad("planted")
	}, bp.Stateless())
	isUnproved(t, verify(t, p, brief), "hidden")
}

func TestThreadsThatShareAVariableAreNotVerified(t *testing.T) {
	ticks := 0
	writer := func(t *bp.Thread) {
		for {
			t.Label()
			t.Sync(bp.Request("tick"))
			ticks++
		}
	}
	reader := func(t *bp.Thread) {
		for ticks < 1_000_000_000 {
			t.Label()
			t.Sync(bp.Request("look"))
		}
		t.MarkBad("planted")
	}
	p := bp.New()
	p.Add("reader", reader)
	if res := verify(t, p, brief); res.Verdict != bpmc.Verified {
		t.Errorf("with no writer: got %v", res)
	}
	p.Add("writer", writer)
	isUnproved(t, verify(t, p, brief), "ticks")
}

func TestALoopThatHandsOnAVariableIsNotVerified(t *testing.T) {
	isUnproved(t, verify(t, program(func(t *bp.Thread) {
		hidden := 0
		bp.Loop(t, 0, func(int) (int, bool) {
			t.Sync(bp.Request("tick"))
			hidden++
			return 0, hidden < 1_000_000_000
		})
		t.MarkBad("planted")
	}), brief), "hidden", "beside the loop's value")
}

func TestEachOfTheInvariantsMadeAtOneLineIsProved(t *testing.T) {
	last := 0
	var opts bpmc.Options
	for _, holds := range []func(bpmc.State) bool{
		func(s bpmc.State) bool { return slices.Contains(bpmc.Shown[parcel](s), parcel{1}) },
		func(bpmc.State) bool { return last <= 1 },
	} {
		opts.Invariants = append(opts.Invariants, bpmc.Always("light", holds))
	}
	isUnproved(t, verify(t, scales(&last), opts), "last")
}

// No replay can confirm that a b-thread never moves again. Here it would, after a million ticks.
func TestADeadlockThatRestsOnAnUnprovedLabelIsNotReported(t *testing.T) {
	p := program(requests("x"))
	p.Add("gate", func(t *bp.Thread) {
		for hidden := 0; hidden < 1_000_000; hidden++ {
			t.Label()
			t.Sync(bp.WaitFor("tick"), bp.Block("x"))
		}
	})
	clock := always(bp.Request("tick"))
	isUnproved(t, verify(t, inWorld(p, bp.Environment(), clock), brief), "hidden")
	isUnproved(t, verify(t, inWorld(p, bp.Priority(0), clock), bpmc.Options{PartialDeadlock: true}), "hidden")
}

func TestAnUnprovedPropertyIsNotCalledVacuous(t *testing.T) {
	res := verify(t, liar(), bpmc.Options{LTL: formulas("[](end -> <>tick)")})
	if isUnproved(t, res); res.Vacuous || verdicts(res) != "Incomplete" {
		t.Errorf("got %v", res)
	}
}
