package disk_test

import (
	"context"
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/bpmc/disk"
	"github.com/plait-go/plait/internal/testkit/randombp"
	"github.com/plait-go/plait/internal/testkit/seeded"
)

// tight is a limit that holds the tables of the programs here, but not their states.
const tight = 700 << 10

// A Tick advances a counter.
type Tick struct{ Counter int }

// counters returns n counters that each go from 0 to top and stop, or start again
// if they wrap. Each calls mark before it offers its Tick.
func counters(n, top int, wrap bool, mark func(t *bp.Thread, counter, value int)) *bp.Program {
	p := bp.New()
	for c := range n {
		p.Add(fmt.Sprint("counter ", c), func(t *bp.Thread) {
			for value := 0; wrap || value < top; value = (value + 1) % (top + 1) {
				if t.Label(value); mark != nil {
					mark(t, c, value)
				}
				t.Sync(bp.Request(Tick{c}))
			}
		})
	}
	return p
}

func hotWhileCounting(t *bp.Thread, _, _ int) { t.MarkHot() }

func withIdler(p *bp.Program) *bp.Program {
	p.Add("idler", func(t *bp.Thread) {
		for {
			t.Sync(bp.Request("idle"))
		}
	}, bp.Stateless())
	return p
}

// verifyIn opens dir, verifies p and closes it.
func verifyIn(ctx context.Context, dir string, p *bp.Program, opts bpmc.Options) (bpmc.Result, error) {
	store, err := disk.Open(dir)
	if err != nil {
		return bpmc.Result{}, err
	}
	opts.Store = store
	res, err := bpmc.Verify(ctx, p, opts)
	if closeErr := store.Close(); err == nil {
		err = closeErr
	}
	return res, err
}

// essence is what of a result must not depend on where the states were kept.
func essence(res bpmc.Result) string {
	switch v := res.Violation; {
	case v == nil:
		return fmt.Sprint(res, res.Threads, res.NeverChosen, res.Vacuous)
	case v.Kind == bpmc.HotCycle:
		return fmt.Sprint(v.Kind, res.States, res.Transitions)
	default:
		return v.String()
	}
}

// sameAsInMemory verifies p in memory, with a store, and with that store again.
func sameAsInMemory(t interface{ Fatalf(string, ...any) }, dir string, p *bp.Program, opts bpmc.Options) bpmc.Result {
	opts.Limits.Walk = 200
	ctx, roomy := context.Background(), opts
	roomy.MaxMemory = 0
	want, wantErr := bpmc.Verify(ctx, p, roomy)
	var got bpmc.Result
	for _, run := range []string{"first", "second"} {
		var err error
		if got, err = verifyIn(ctx, dir, p, opts); !reflect.DeepEqual(err, wantErr) || essence(got) != essence(want) {
			t.Fatalf("the %s run gave %v, %v\nwant %v, %v", run, got, err, want, wantErr)
		}
	}
	return got
}

func TestRandomProgramsGiveWhatTheyDoInMemory(t *testing.T) {
	dir, runs := t.TempDir(), 0
	seeded.Check(t, 10, func(t *rapid.T) {
		p := randombp.Draw(t, randombp.Features{Faults: true, Hot: true, Prunes: true, Priorities: true, Environment: true})
		runs++
		sameAsInMemory(t, fmt.Sprint(dir, "/", runs), p.Build(), bpmc.Options{
			Workers: rapid.IntRange(1, 3).Draw(t, "workers"), MaxDepth: rapid.SampledFrom([]int{0, 0, 0, 3}).Draw(t, "depth"),
			TrustLabels: true, // reading the generator's source would take most of the time
		})
	})
}

func TestSearchesLargerThanTheLimit(t *testing.T) {
	spawning := counters(4, 9, true, nil)
	spawning.Add("parent", func(t *bp.Thread) {
		for i := range 2 {
			t.Sync(bp.Request(fmt.Sprint("spawn ", i)))
			t.Spawn("child", func(t *bp.Thread) {
				t.Sync(bp.WaitFor(bp.Where(func(tick Tick) bool { return tick.Counter == i })))
				t.Sync(bp.Request("bye"))
			})
		}
	})
	deepFault := counters(5, 9, false, nil)
	deepFault.Add("monitor", func(t *bp.Thread) {
		for i := range 38 {
			t.Label(i)
			t.Sync(bp.WaitFor(bp.All))
		}
		t.MarkBad("too many")
	})
	for name, p := range map[string]*bp.Program{
		"back edges": counters(5, 9, true, nil), "spawns": spawning, "a deep fault": deepFault,
		"prunes": counters(5, 9, true, func(t *bp.Thread, c, value int) {
			if c == 0 && value == 9 {
				t.PruneNow()
			}
		}),
	} {
		t.Run(name, func(t *testing.T) {
			if res, err := bpmc.Verify(t.Context(), p, bpmc.Options{MaxMemory: tight, Strategy: bpmc.BFS}); err != nil || !strings.Contains(res.Reason, "memory") {
				t.Fatalf("the program fits in memory: %v, %v", res, err)
			}
			sameAsInMemory(t, t.TempDir(), p, bpmc.Options{MaxMemory: tight, Workers: 2})
		})
	}
}

func TestHotCyclesLargerThanTheLimit(t *testing.T) {
	// The cycle is at the far end, beyond what a search in memory gets to.
	stuckAtLast := func(body func(*bp.Thread)) *bp.Program {
		p := withIdler(counters(4, 10, false, nil))
		p.Add("waiter", func(t *bp.Thread) {
			for i := range 38 {
				t.Label(i)
				t.Sync(bp.WaitFor(bp.Is[Tick]()))
			}
			t.Label()
			body(t)
		})
		return p
	}
	wait := func(t *bp.Thread) { t.MarkHot(); t.Sync() }
	inTurns := func(t *bp.Thread) {
		for first := range 2 {
			t.Spawn("turn", func(t *bp.Thread) {
				for hot := first == 0; ; hot = !hot {
					if t.Label(hot); hot {
						t.MarkHot()
					}
					t.Sync(bp.WaitFor("idle"))
				}
			})
		}
	}
	waitsWith := func(clauses ...bp.Clause) *bp.Program {
		p := counters(4, 10, false, nil)
		p.Add("noise", func(t *bp.Thread) {
			for {
				t.Sync(bp.Request("noise"))
			}
		}, bp.Environment(), bp.Stateless())
		p.Add("waiter", func(t *bp.Thread) {
			for t.MarkHot(); t.Sync(clauses...) == "noise"; t.MarkHot() {
			}
		}, bp.Stateless())
		return p
	}
	doomedToPrune := withIdler(counters(4, 10, false, nil))
	doomedToPrune.Add("quitter", func(t *bp.Thread) {
		t.MarkHot()
		t.Sync(bp.WaitFor(bp.All))
		t.Label()
		t.Sync(bp.Request("quit"))
		t.PruneNow()
	})
	timer := bp.After(time.Minute, "late")
	counting, ticks := withIdler(counters(4, 10, false, hotWhileCounting)), bp.Is[Tick]()
	fair := func(conditions ...bpmc.Fair) bpmc.Options { return bpmc.Options{Fairness: conditions} }
	for _, test := range []struct {
		name    string
		program *bp.Program
		opts    bpmc.Options
		want    string
	}{
		{"none", counters(4, 10, false, hotWhileCounting), bpmc.Options{}, "Verified"},
		{"weak", counting, fair(bpmc.Weak(ticks)), "Verified"},
		{"strong", counting, fair(bpmc.StrongEach(bp.All)), "Verified"},
		{"threads", counting, fair(bpmc.WeakThreads()), "Verified"},
		{"no fair run", withIdler(counters(7, 3, false, hotWhileCounting)), fair(bpmc.Unconditional(ticks)), "no run meets the fairness conditions"},
		{"a globally fair run beside a prune", doomedToPrune, fair(bpmc.StrongGlobal()), "Verified"},
		{"far", stuckAtLast(wait), fair(bpmc.WeakEach(bp.All)), "stays hot all the way round"},
		{"spawned", stuckAtLast(func(t *bp.Thread) { t.Spawn("child", wait) }), bpmc.Options{HotPerThread: true}, "child"},
		{"turns", stuckAtLast(inTurns), bpmc.Options{}, "take turns"},
		{"turns per thread", stuckAtLast(inTurns), bpmc.Options{HotPerThread: true}, "Verified"},
		{"a timer", waitsWith(timer), bpmc.Options{}, "Verified"},
		{"a timer that is set anew", waitsWith(timer, bp.WaitFor("noise")), bpmc.Options{}, "stays hot all the way round"},
		{"a timer that stays blocked", waitsWith(timer, bp.Block("late")), bpmc.Options{}, "stays hot all the way round"},
		{"global", counting, fair(bpmc.StrongGlobal()), "Verified"},
		{"a tour that is too long", counters(4, 10, true, hotWhileCounting), fair(bpmc.StrongGlobal()), "this cycle is abridged"},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.opts.MaxMemory = tight
			dir := t.TempDir()
			res, err := verifyIn(t.Context(), dir, test.program, test.opts)
			if err != nil || !strings.Contains(res.String(), test.want) {
				t.Fatalf("got %v, %v; want %q", res, err, test.want)
			}
			if !strings.Contains(files(t, dir)["checkpoint"], `"hulls"`) {
				t.Error("the graph fitted in memory")
			}
			sameAsInMemory(t, dir, test.program, test.opts)
		})
	}
}

func TestAChangedFairnessPredicateIsAskedAgain(t *testing.T) {
	dir, p := t.TempDir(), withIdler(counters(7, 3, false, hotWhileCounting))
	for counter, want := range []bpmc.Verdict{bpmc.Verified, bpmc.Violated} {
		set := bp.Where(func(tick Tick) bool { return tick.Counter >= counter })
		if res, err := verifyIn(t.Context(), dir, p, bpmc.Options{MaxMemory: tight, Fairness: []bpmc.Fair{bpmc.Weak(set)}}); err != nil || res.Verdict != want {
			t.Errorf("got %v, %v; want %v", res, err, want)
		}
	}
}

func TestTablesLargerThanTheLimitAreIncomplete(t *testing.T) {
	dir, p := t.TempDir(), counters(1, 15_000, false, nil)
	if res, err := verifyIn(t.Context(), dir, p, bpmc.Options{MaxMemory: tight}); err != nil || !strings.Contains(res.Reason, "raise MaxMemory") {
		t.Fatalf("got %v, %v", res, err)
	}
	sameAsInMemory(t, dir, p, bpmc.Options{})
}

func TestOnlyThisPackageLinksBadger(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "..", "../../internal/engine/external").Output()
	if err != nil || !strings.Contains(string(output), "internal/bprog/stored") || strings.Contains(string(output), "badger") {
		t.Errorf("bpmc depends on %s%v", output, err)
	}
}
