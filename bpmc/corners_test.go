package bpmc_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/ltl"
	"github.com/plait-go/plait/lts/mucalc"
)

func TestCopiesOfOneSpawnedThreadTakeTurnsAtBeingHot(t *testing.T) {
	blinks := automaton(edge{"hot", "tick", "cold"}, edge{"cold", "tick", "hot"})
	p := program(func(t *bp.Thread) {
		count(t, 2, func(int) {
			t.Spawn("blinker", blinks)
			t.Sync(bp.Request("tick"))
		})
	})
	if res := verify(t, p, brief); res.Violation == nil || res.Violation.Kind != bpmc.HotCycle {
		t.Errorf("got %v", res)
	}
	if res := verify(t, p, bpmc.Options{HotPerThread: true}); res.Verdict != bpmc.Verified {
		t.Errorf("with HotPerThread: got %v", res)
	}
}

func TestOneVacuousPropertyMakesTheResultVacuous(t *testing.T) {
	p := dials(2)
	low := bpmc.That("low", levelsAre(0))
	turns := bpmc.Happens(turn{0})
	res := verify(t, p, bpmc.Options{LTL: []*ltl.Formula{ltl.LeadsTo(ltl.Prop("misspelt"), low), ltl.Always(turns)}})
	if got := verdicts(res); got != "vacuous; Verified" || !res.Vacuous {
		t.Errorf("got %s, in %v", got, res)
	}
}

func TestEveryFairnessSetKeepsTheWorldFromSilence(t *testing.T) {
	p := inWorld(program(hotUntil(bp.WaitFor("answer"))), bp.Environment(), func(t *bp.Thread) {
		t.Sync(bp.Request("answer"))
		t.Sync(bp.Request("other"))
	})
	answer, other := bpmc.Weak("answer"), bpmc.Weak("other")
	expect(t, p, briefly(bpmc.Options{Fairness: []bpmc.Fair{answer, other}}), "verified 3/2")
	expect(t, p, briefly(bpmc.Options{Fairness: []bpmc.Fair{other, answer}}), "verified 3/2")
	expect(t, p, briefly(bpmc.Options{Fairness: []bpmc.Fair{other}}), "hot end []")
}

// Beyond the pruned step the world might lift the block, so nobody is stuck before it.
func TestAPruneInALaterStateExcusesAStalledThread(t *testing.T) {
	p := program(requests("x"), func(t *bp.Thread) {
		t.Sync(bp.WaitFor("knock"), bp.Block("x"))
		for {
			t.Label()
			if t.Sync(bp.Request("busy", "open"), bp.Block("x")) == "open" {
				t.PruneNow()
			}
		}
	})
	expect(t, inWorld(p, bp.Environment(), requests("knock")), brief, "verified 2/2")
}

// Stalled b-threads are judged 64 at a time. The one that is stuck is among the first.
func TestOnlyTheStuckOneOfManyStalledThreadsIsBlamed(t *testing.T) {
	p := program(func(t *bp.Thread) { t.Sync(bp.Block(bp.Is[int]())) })
	for i := range 70 {
		p.Add(fmt.Sprint("job ", i), func(t *bp.Thread) {
			for i != 0 {
				t.Sync(bp.Request(i), bp.WaitFor("tick"))
			}
			t.Sync(bp.Request(i))
		}, bp.Stateless())
	}
	res := verify(t, inWorld(p, bp.Environment(), always(bp.Request("tick"))), bpmc.Options{Strategy: bpmc.BFS})
	if v := res.Violation; v == nil || v.Thread != "job 0" || strings.Contains(v.String(), "job 69 (") {
		t.Errorf("got %v", res)
	}
}

func TestASimulationKeepsTheViolationOfAnEarlyRun(t *testing.T) {
	edges := []edge{{"0", "rare", "hot"}, {"hot", "spin", "hot"}}
	for i := range 5 {
		edges = append(edges, edge{"0", fmt.Sprint("common ", i), "hot for a while"})
	}
	p := machine(append(edges, edge{"hot for a while", "cool", "done"})...)
	for seed := range uint64(3) {
		got := said(bpmc.Simulate(t.Context(), p, bpmc.Sampling{Seed: seed, Runs: 60, Steps: 5}, brief))
		if want := "hot cycle [rare] [spin]"; got != want {
			t.Errorf("seed %d: got %s; want %s", seed, got, want)
		}
	}
}

func TestASpecificationMayTakeNoStep(t *testing.T) {
	stop := program(func(t *bp.Thread) { t.Sync() })
	if got := said(bpmc.Refines(t.Context(), program(requests("a")), stop, lts.Traces, nil, brief)); got != "property violated [a]" {
		t.Errorf("got %s", got)
	}
}

func TestHidingNothingIsNoVacuity(t *testing.T) {
	res, err := bpmc.Satisfies(t.Context(), program(requests("a")), mucalc.MustParse("<a>true"), nil, brief)
	if err != nil || res.Verdict != bpmc.Verified || res.Vacuity != nil {
		t.Errorf("got %v, %v", res, err)
	}
}

func TestAnInfiniteCostIsRefused(t *testing.T) {
	infinite := func(bp.Event) float64 { return math.Inf(1) }
	if res, err := bpmc.Cheapest(t.Context(), program(requests("a")), bpmc.Happens("a"), infinite, brief); !errors.Is(err, bpmc.ErrOptions) {
		t.Errorf("got %v, %v", res, err)
	}
}

func TestALogThatCannotBeFollowed(t *testing.T) {
	explodes := bp.Where(func(string) bool { panic("planted") })
	listens := program(always(bp.WaitFor("a")))
	log := []bp.Event{"a"}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	mentions(t, said(bpmc.Conforms(cancelled, listens, log, "a")), "incomplete: ", "canceled")
	mentions(t, said(bpmc.Conforms(t.Context(), listens, log, explodes)), "error: ", "panicked on a")
	if got := said(bpmc.Conforms(t.Context(), program(always(bp.Block(explodes))), log, "a")); got != "panic []" {
		t.Errorf("a b-thread's predicate panics: got %s", got)
	}
}

func TestNeverDoingWhatNobodyRequestsIsVacuous(t *testing.T) {
	p := program(always(bp.Request("tick", "stop")), always(bp.Block("stop")))
	if got := verdicts(verify(t, p, bpmc.Options{LTL: formulas("[]!stop", "[]!stpo")})); got != "Verified; vacuous" {
		t.Errorf("got %s", got)
	}
}

// A bound keeps the symbolic engine out, so the explicit one must take turns by itself.
func TestAutoFindsAShallowViolationWithinABound(t *testing.T) {
	p := program(func(t *bp.Thread) {
		for range 6 {
			if t.Sync(bp.WaitFor(bp.All)) != 7 {
				return
			}
		}
		t.MarkBad("planted")
	})
	for i := range 8 {
		p.Add("counter", func(t *bp.Thread) {
			bp.Loop(t, 0, func(n int) (int, bool) { t.Sync(bp.Request(i)); return n + 1, true })
		})
	}
	for strategy, want := range map[bpmc.Strategy]bpmc.Verdict{bpmc.Auto: bpmc.Violated, bpmc.DFS: bpmc.Incomplete} {
		if res := verify(t, p, bpmc.Options{Strategy: strategy, Workers: 1, MaxStates: 20_000}); res.Verdict != want {
			t.Errorf("strategy %d: got %v", strategy, res)
		}
	}
}

// Both events are sent before the opening or never. Only after that is the later one let through first.
func TestOvertakingAfterOthersHaveMoved(t *testing.T) {
	p := program(func(t *bp.Thread) {
		t.Sync(bp.WaitFor("open"), bp.Block("place", "cancel"))
		t.Sync(bp.Request("opened"), bp.Block("place", "cancel"))
		t.Sync(bp.WaitFor("cancel"), bp.Block("place"))
		t.MarkBad("cancelled before it was placed")
	})
	early := func(t *bp.Thread) {
		if t.Sync(bp.Request("place"), bp.WaitFor("opened")) == "place" {
			t.Sync(bp.Request("cancel"))
		}
	}
	res := verify(t, inWorld(p, bp.Environment(), requests("open"), early), brief)
	if res.Verdict != bpmc.Incomplete {
		t.Fatalf("got %v", res)
	}
	mentions(t, res.Reason, "overtaken")
}
