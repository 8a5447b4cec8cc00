package bpmc_test

import (
	"context"
	"testing"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/bpmc/disk"
	"github.com/plait-go/plait/lts/ltl"
)

// Where one search gives up and another goes on, what either has found must stand.

// afterSteps is a program that goes on with then once the world has made so many steps.
func afterSteps(steps int, then body) *bp.Program {
	return inWorld(program(func(t *bp.Thread) {
		count(t, steps, func(int) { t.Sync(bp.WaitFor("step")) })
		then(t)
	}), bp.Environment(), always(bp.Request("step")))
}

func TestTheSymbolicEngineAnswersWhenTheExplicitOneIsOutOfMemory(t *testing.T) {
	owes := func(t *bp.Thread) {
		t.MarkHot()
		t.Sync()
	}
	for _, limit := range []int64{1 << 20, 2 << 20} {
		for _, withGraph := range []bool{false, true} {
			opts := bpmc.Options{MaxMemory: limit, Workers: 1, PartialDeadlock: withGraph}
			symbolically(t, crowd(afterSteps(12, requests("done")), 30), opts, bpmc.Verified)
			symbolically(t, crowd(afterSteps(12, owes), 30), opts, bpmc.Violated)
		}
	}
}

// The symbolic engine has then seen only states in which nothing is blocked.
func TestOvertakingIsCheckedWhenTheExplicitEngineFinishesFirst(t *testing.T) {
	p := afterSteps(6000, func(t *bp.Thread) {
		t.Sync(bp.Request("close"))
		t.Sync(bp.WaitFor("step"), bp.Block("place"))
	})
	p.Add("sender", func(t *bp.Thread) {
		for {
			t.Sync(bp.Request("place"))
			t.Sync(bp.Request("cancel"))
		}
	}, bp.Stateless(), bp.Environment())
	res := verify(t, crowd(p, 2), bpmc.Options{Workers: 1})
	if res.Verdict != bpmc.Incomplete {
		t.Fatalf("got %v", res)
	}
	mentions(t, res.Reason, "overtaken")
}

func TestAStoredViolationStandsWhenTheGraphDoesNotFit(t *testing.T) {
	p := atTheFarCorner(func(t *bp.Thread) { t.MarkBad("planted") })
	store, err := disk.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	res := verify(t, p, bpmc.Options{Store: store, MaxMemory: 300 << 10, Workers: 1, LTL: formulas("<>done")})
	if res.Violation == nil || res.Violation.Kind != bpmc.BadState || verdicts(res) != "Incomplete" {
		t.Errorf("got %v", res)
	}
}

func TestAGoalIsNeverCalledUnreachableByASearchThatWasCut(t *testing.T) {
	p, goal := atTheFarCorner(requests("last")), bpmc.Happens("last")
	reaches := func(steps int64) (verdict bpmc.Verdict, stepsLeft int64) {
		ctx := new(fuse)
		ctx.Context, ctx.cancel = context.WithCancel(t.Context())
		defer ctx.cancel()
		ctx.left.Store(steps)
		res, err := bpmc.Reaches(ctx, p, goal, bpmc.Options{Strategy: bpmc.Symbolic, Limits: bpmc.Limits{Walk: 10}})
		if err != nil || res.Verdict == bpmc.Violated || res.Reason == "a check did not come to its end" {
			t.Errorf("after %d steps: got %v, %v", steps, res, err)
		}
		return res.Verdict, ctx.left.Load()
	}
	const plenty = 1 << 40
	verdict, left := reaches(plenty)
	if verdict != bpmc.Verified {
		t.Fatalf("with no bound: got %v", verdict)
	}
	for before := int64(1); before <= plenty-left; before += 1 + before/2 {
		reaches(plenty - left - before)
	}
}

func TestAGoalIsReachedAmongEndlessStates(t *testing.T) {
	opts := briefly(bpmc.Options{Strategy: bpmc.Symbolic, MaxMemory: 16 << 20})
	for goal, want := range map[string]string{"up": "Verified by [up] 1", "!up": "Verified by [] 0"} {
		if got := said(bpmc.Reaches(t.Context(), program(counter), ltl.MustParse(goal), opts)); got != want {
			t.Errorf("%s: got %s; want %s", goal, got, want)
		}
	}
}

func TestAShallowViolationIsFoundBesideEndlessSpawning(t *testing.T) {
	p := program(func(t *bp.Thread) {
		for {
			t.Label()
			t.Sync(bp.Request("a"))
			t.Spawn("idler", func(t *bp.Thread) { t.Sync() })
		}
	}, counter, automaton(edge{"0", "b", "1"}, edge{"1", "c", "bad"}))
	expect(t, p, briefly(bpmc.Options{Limits: bpmc.Limits{Spawned: 10}}), "bad state [b c]")
}
