package bpmc_test

import (
	"context"
	"slices"
	"testing"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/bpmc/disk"
	"github.com/plait-go/plait/lts/ltl"
)

// A search that has seen only some of the states must claim no more, and no less, than those show.

// pastTheHorizon is more local states than the symbolic engine takes in at first.
const pastTheHorizon = 4200

func idler(t *bp.Thread) { t.Sync() }

func TestACycleTooLongForTheSymbolicEngineIsShownByTheExplicitOne(t *testing.T) {
	opts := bpmc.Options{Strategy: bpmc.Symbolic, Fairness: []bpmc.Fair{bpmc.StrongGlobal()}}
	hot := beside(dials(2001), hotUntil(bp.WaitFor("never")))
	if res := verify(t, hot, opts); res.Violation == nil || len(res.Violation.Cycle) != 2001 {
		t.Errorf("a hot cycle: got %.500v", res)
	}
	opts.LTL = formulas("<>never")
	if res := verify(t, dials(2001), opts); res.Violation == nil || len(res.Violation.Cycle) != 2001 {
		t.Errorf("a formula: got %.500v", res)
	}
}

func TestAWholeSearchIsPreferredToOneThatStoppedShort(t *testing.T) {
	p := program(idler, func(t *bp.Thread) {
		if t.Sync(bp.Request("fail", "step")) == "fail" {
			hotUntil(bp.Request("noise"))(t)
		}
		count(t, pastTheHorizon, func(int) { t.Sync(bp.Request("step")) })
	})
	if res := verify(t, p, bpmc.Options{Strategy: bpmc.Symbolic}); res.Verdict != bpmc.Violated || res.States != pastTheHorizon+3 {
		t.Errorf("got %d states, in %.500v", res.States, res)
	}
}

// The symbolic engine gives up at the Spawn, having seen only states in which nothing is blocked.
func TestOvertakingIsCheckedWhenTheSymbolicEngineDeclinesLate(t *testing.T) {
	p := program(func(t *bp.Thread) {
		count(t, pastTheHorizon, func(int) { t.Sync(bp.Request("step")) })
		t.Spawn("gate", always(bp.Block("place")))
	})
	p = inWorld(p, bp.Environment(), requests("place", "cancel"))
	res := verify(t, p, bpmc.Options{Strategy: bpmc.Symbolic})
	if res.Verdict != bpmc.Incomplete {
		t.Fatalf("got %v", res)
	}
	mentions(t, res.Reason, "overtaken")
}

func TestAViolationStandsWhenTheSymbolicEngineIsCancelled(t *testing.T) {
	// watch returns a predicate that holds, and cancels the context once it is shown a level.
	watch := func(last level) (context.Context, func(bpmc.State) bool) {
		ctx, cancel := context.WithCancel(t.Context())
		t.Cleanup(cancel)
		return ctx, func(s bpmc.State) bool {
			if slices.Contains(bpmc.Shown[level](s), last) {
				cancel()
			}
			return true
		}
	}
	isViolated := func(ctx context.Context, size int, opts bpmc.Options) {
		t.Helper()
		opts.Strategy = bpmc.Symbolic
		p := beside(dials(size), automaton(edge{"0", "fail", "bad"}, edge{"0", "pass", "done"}))
		if res, err := bpmc.Verify(ctx, p, briefly(opts)); err != nil || res.Verdict != bpmc.Violated || ctx.Err() == nil {
			t.Errorf("with %d places: got %.500v, %v, and the context says %v", size, res, err, ctx.Err())
		}
	}

	// The same states are being examined for a formula.
	ctx, holds := watch(500)
	isViolated(ctx, 2000, bpmc.Options{LTL: []*ltl.Formula{ltl.Always(ltl.Eventually(bpmc.That("watched", holds)))}})

	// More states are being examined, for the sake of a formula that is still open.
	ctx, holds = watch(pastTheHorizon / 2)
	isViolated(ctx, pastTheHorizon+2, bpmc.Options{LTL: formulas("[](pass -> []!fail)"), Invariants: []bpmc.Invariant{bpmc.Always("watched", holds)}})
}

func TestNobodyIsStuckWhereAStepSpawnsPastTheLimit(t *testing.T) {
	p := program(requests("x"), always(bp.Request("tick")), func(t *bp.Thread) {
		for range 5 {
			t.Sync(bp.Request("spawn"), bp.Block("x"))
			t.Spawn("idler", idler)
		}
	})
	res := verify(t, p, bpmc.Options{PartialDeadlock: true, Limits: bpmc.Limits{Spawned: 3}})
	if res.Verdict != bpmc.Incomplete {
		t.Fatalf("got %v", res)
	}
	mentions(t, res.Reason, "keeps spawning")
}

func TestEndlessSpawningIsSearchedBreadthFirstWhateverTheOptions(t *testing.T) {
	p := program(func(t *bp.Thread) {
		for range 6 {
			if t.Sync(bp.WaitFor(bp.All)) != 7 {
				return
			}
		}
		t.MarkBad("planted")
	}, func(t *bp.Thread) {
		for {
			t.Label()
			t.Sync(bp.Request("spawn"))
			t.Spawn("idler", idler)
		}
	})
	for i := range 8 {
		p.Add("counter", func(t *bp.Thread) {
			bp.Loop(t, 0, func(n int) (int, bool) { t.Sync(bp.Request(i)); return n + 1, true })
		})
	}
	store, err := disk.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	for _, opts := range []bpmc.Options{{Strategy: bpmc.DFS}, {Store: store}} {
		opts.Limits.Spawned = 3
		if got := summary(verify(t, p, opts)); got != "bad state [7 7 7 7 7 7]" {
			t.Errorf("with a store %v: got %s", opts.Store != nil, got)
		}
	}
}

func TestAFormulaThatIsOpenOnPartOfTheGraphIsJudgedOnAllOfIt(t *testing.T) {
	opts := bpmc.Options{Strategy: bpmc.BFS, LTL: []*ltl.Formula{ltl.Always(bpmc.Happens(bp.Is[turn]()))}}
	if res := verify(t, dials(50, 50), opts); res.Verdict != bpmc.Verified {
		t.Errorf("got %v", res)
	}
}

func TestAStoreIsFilledWhateverTheStrategy(t *testing.T) {
	store, err := disk.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	if res := verify(t, dials(2, 2), bpmc.Options{Strategy: bpmc.Symbolic, Store: store}); res.Verdict != bpmc.Verified || res.Engine == bpmc.SymbolicEngine {
		t.Errorf("the %v engine says %v", res.Engine, res)
	}
}
