package disk_test

import (
	"strings"
	"testing"
	"time"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/lts/ltl"
)

// atLast returns counters that do not fit in tight, and a b-thread that goes on to body
// beyond what a search in memory gets to.
func atLast(body func(*bp.Thread)) *bp.Program {
	p := counters(4, 10, false, nil)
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

// withWorld adds an environment that may send an event at any time.
func withWorld(p *bp.Program, event string) *bp.Program {
	p.Add("world", func(t *bp.Thread) {
		for {
			t.Sync(bp.Request(event))
		}
	}, bp.HeldBack(), bp.Stateless())
	return p
}

func TestChecksOfTheGraphGoOnPastMemory(t *testing.T) {
	say := func(t *bp.Thread) { t.Sync(bp.Request("late")) }
	stick := func(t *bp.Thread) { t.Sync(bp.Request("out"), bp.Block("out")) }
	stickUntilRung := func(t *bp.Thread) { t.Sync(bp.Request("out"), bp.Block("out"), bp.WaitFor("ring")) }
	waitHot := func(t *bp.Thread) { t.MarkHot(); t.Sync(bp.WaitFor("ring")) }
	pruneLater := func(t *bp.Thread) { t.Sync(bp.After(time.Minute, "late")); t.PruneNow() }
	// The second is blocked while the last counters tick, but is then excused for good.
	excused := withIdler(atLast(func(t *bp.Thread) {
		t.Spawn("guard", func(t *bp.Thread) {
			t.Sync(bp.Block("out"), bp.WaitFor("idle"))
			t.MarkEnd()
			t.Sync(bp.Block("out"))
		})
		t.Sync(bp.Request("out"))
	}))
	visited := func(blocked ...bp.Event) *bp.Program {
		p := atLast(func(t *bp.Thread) { t.Sync(bp.Block(blocked...)) })
		p.Add("visitor", func(t *bp.Thread) {
			t.Sync(bp.Request("ring"))
			t.Sync(bp.Request("knock"))
		}, bp.Environment())
		return p
	}
	showing := counters(4, 10, false, func(t *bp.Thread, _, value int) { t.Show(value) })
	notAllNine := bpmc.Always("some counter is not at 9", func(s bpmc.State) bool {
		values := bpmc.Shown[int](s)
		return len(values) < 4 || min(values[0], values[1], values[2], values[3]) < 9
	})

	late, tick := bpmc.Happens("late"), bpmc.Happens(bp.Is[Tick]())
	formula := func(f *ltl.Formula, fair ...bpmc.Fair) bpmc.Options {
		return bpmc.Options{LTL: []*ltl.Formula{f}, Fairness: fair}
	}
	partial := bpmc.Options{PartialDeadlock: true}
	for _, test := range []struct {
		name    string
		program *bp.Program
		opts    bpmc.Options
		want    string
	}{
		{"liveness", atLast(say), formula(ltl.Eventually(late)), "Verified"},
		{"fair liveness", withIdler(atLast(say)), formula(ltl.Eventually(late), bpmc.WeakThreads()), "Verified"},
		{"safety", atLast(say), formula(ltl.Always(ltl.Not(late))), "false whatever happens next"},
		{"a run that ends", atLast(say), formula(ltl.Always(ltl.Eventually(tick))), "the run ends here"},
		{"a lasso", withIdler(atLast(say)), formula(ltl.Always(ltl.Eventually(tick)), bpmc.Weak(bp.Is[Tick]())), "does not hold"},
		{"vacuity", atLast(say), formula(ltl.Always(ltl.Implies(ltl.And(late, tick), ltl.Eventually(tick)))), "never happens"},
		{"a timer before a prune", atLast(pruneLater), formula(ltl.Always(ltl.Eventually(tick))), "every run is pruned"},
		{"global fairness", withIdler(atLast(say)), formula(ltl.Eventually(late), bpmc.StrongGlobal()), "Verified"},
		{"a globally fair lasso", withIdler(atLast(say)), formula(ltl.Always(ltl.Eventually(tick)), bpmc.StrongGlobal()), "does not hold"},
		{"no partial deadlock", excused, partial, "Verified"},
		{"a partial deadlock", withIdler(atLast(stick)), partial, "waiter can never move again"},
		{"no hidden deadlock", withWorld(atLast(stickUntilRung), "ring"), bpmc.Options{}, "Verified"},
		{"a hidden deadlock", withWorld(atLast(stickUntilRung), "knock"), bpmc.Options{}, "deadlock after 40 events"},
		{"no silence", withWorld(withWorld(atLast(waitHot), "ring"), "knock"), bpmc.Options{Fairness: []bpmc.Fair{bpmc.Weak("ring")}}, "Verified"},
		{"silence", withWorld(atLast(waitHot), "ring"), bpmc.Options{}, "falls silent for good"},
		{"no overtaking", visited("ring", "knock"), bpmc.Options{}, "Verified"},
		{"overtaking", visited("ring"), bpmc.Options{}, "a blocked event waits and can be overtaken"},
		{"an invariant", showing, bpmc.Options{Invariants: []bpmc.Invariant{notAllNine}, MaxMemory: 4 * tight}, "some counter is not at 9"},
	} {
		t.Run(test.name, func(t *testing.T) {
			opts, dir := test.opts, t.TempDir()
			opts.Limits.Walk = 200
			opts.MaxMemory = max(opts.MaxMemory, tight)
			got, err := verifyIn(t.Context(), dir, test.program, opts)
			if err != nil || !strings.Contains(got.String(), test.want) {
				t.Fatalf("got %v, %v; want %q", got, err, test.want)
			}
			if opts.Invariants != nil {
				return
			}
			if !strings.Contains(files(t, dir)["checkpoint"], `"tooLittle"`) {
				t.Error("the graph fitted in memory")
			}
			opts.MaxMemory = 0
			if want, err := bpmc.Verify(t.Context(), test.program, opts); err != nil || got.Verdict != want.Verdict || got.Vacuous != want.Vacuous {
				t.Errorf("got %v; in memory, %v, %v", got, want, err)
			}
		})
	}
}

func TestAProductIsResumed(t *testing.T) {
	dir, p := t.TempDir(), withIdler(counters(7, 3, false, nil))
	opts := bpmc.Options{MaxMemory: tight, LTL: []*ltl.Formula{ltl.Eventually(bpmc.Happens(Tick{0}))}, Fairness: []bpmc.Fair{bpmc.Weak(bp.Is[Tick]())}}
	midway := 0
	for stops := 0; stops < 40; stops++ {
		res := stopAtCheckpoint(t, dir, p, opts, 40)
		if strings.Contains(files(t, dir)["checkpoint"], `"derived"`) {
			midway++
		}
		if res.Verdict != bpmc.Incomplete {
			if res.Verdict != bpmc.Verified || midway == 0 {
				t.Errorf("after %d stops, %d of them in a product: %v", stops, midway, res)
			}
			return
		}
	}
	t.Error("the search gets nowhere")
}

func TestAChangedAtomIsAskedAgain(t *testing.T) {
	dir := t.TempDir()
	p := counters(4, 10, false, func(t *bp.Thread, counter, value int) {
		if counter == 0 {
			t.Show(value)
		}
	})
	p.Add("mourner", func(t *bp.Thread) {
		for i := range 39 {
			t.Label(i)
			t.Sync(bp.WaitFor(bp.Is[Tick]()))
		}
		t.Holds("late")
		t.Sync()
	})
	for _, test := range []struct {
		least int
		want  bpmc.Verdict
	}{{9, bpmc.Verified}, {10, bpmc.Violated}} {
		high := bpmc.That("the first is high", func(s bpmc.State) bool { return append(bpmc.Shown[int](s), 10)[0] >= test.least })
		opts := bpmc.Options{MaxMemory: tight, LTL: []*ltl.Formula{ltl.Always(ltl.Implies(bpmc.Holds("late"), high))}, Limits: bpmc.Limits{Walk: 200}}
		if res, err := verifyIn(t.Context(), dir, p, opts); err != nil || res.Verdict != test.want {
			t.Errorf("got %v, %v; want %v", res, err, test.want)
		}
	}
}
