package bpmc_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/testkit/matrix"
	"github.com/plait-go/plait/internal/testkit/seeded"
	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/ltl"
)

type (
	level int
	turn  struct{ Dial int }
)

// dials go round from 0 to their sizes less 1, and each shows half its position.
func dials(sizes ...int) *bp.Program {
	p := bp.New()
	for i, size := range sizes {
		p.Add(fmt.Sprint("dial ", i), func(t *bp.Thread) {
			bp.Loop(t, 0, func(at int) (int, bool) {
				t.Show(level(at / 2))
				t.Sync(bp.Request(turn{i}))
				return (at + 1) % size, true
			})
		})
	}
	return p
}

func levelsAre(want ...level) func(bpmc.State) bool {
	return func(s bpmc.State) bool { return slices.Equal(bpmc.Shown[level](s), want) }
}

func never(name string, is func(bpmc.State) bool) bpmc.Options {
	return briefly(bpmc.Options{Invariants: []bpmc.Invariant{bpmc.Always(name, func(s bpmc.State) bool { return !is(s) })}})
}

// The way to some levels is known: each dial must turn twice for each.
func TestEveryCheckFindsTheShortestWayToSomeValues(t *testing.T) {
	ctx := context.Background()
	seeded.Check(t, 40, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.IntRange(1, 6), 1, 3).Draw(t, "sizes")
		var levels []level
		events, reachable := 0, true
		for _, size := range sizes {
			l := rapid.IntRange(0, 2).Draw(t, "level")
			levels = append(levels, level(l))
			events += 2 * l
			reachable = reachable && 2*l < size
		}
		p, opts := dials(sizes...), never("not there", levelsAre(levels...))
		order := rapid.SampledFrom(orders).Draw(t, "order")
		opts.Strategy = order.strategy
		opts.Workers = order.workers
		res, err := bpmc.Verify(ctx, p, opts)
		if err != nil || (res.Verdict == bpmc.Verified) == reachable || reachable && len(res.Violation.Path) != events {
			t.Fatalf("as an invariant: %v, %v", res, err)
		}
		there := bpmc.That("there", levelsAre(levels...))
		res, err = bpmc.Reaches(ctx, p, there, brief)
		if err != nil || (res.Verdict == bpmc.Verified) != reachable || reachable && len(res.Witness.Path) != events {
			t.Fatalf("as a goal: %v, %v", res, err)
		}
		opts.Invariants = nil
		opts.LTL = []*ltl.Formula{ltl.Always(ltl.Not(there))}
		if res, err = bpmc.Verify(ctx, p, opts); err != nil || (res.Verdict == bpmc.Verified) == reachable {
			t.Fatalf("as an atom: %v, %v", res, err)
		}
	})
}

func TestInvariantsInEveryWayOfSearching(t *testing.T) {
	p := dials(6, 6, 4)
	matrix.Check(t, p, never("3, 0, 0", levelsAre(3, 0, 0)), "Verified 144/432")
	opts := never("2, 0, 1", levelsAre(2, 0, 1))
	v := matrix.Check(t, p, opts, "broken invariant in 6").Violation
	mentions(t, v.String(), `invariant "2, 0, 1" is broken after 6 events`, "dial 0 shows 2\ndial 1 shows 0\ndial 2 shows 1\n")
	if v.Kind != bpmc.BrokenInvariant || v.Message != "2, 0, 1" {
		t.Errorf("got %+v", v)
	}

	res, err := bpmc.Simulate(t.Context(), p, bpmc.Sampling{}, opts)
	if err != nil || res.Violation == nil || res.Violation.Kind != bpmc.BrokenInvariant {
		t.Errorf("Simulate: got %v, %v", res, err)
	}
	opts.MaxViolations = 3
	opts.LTL = []*ltl.Formula{ltl.Eventually(bpmc.Happens(bp.All))}
	res, err = bpmc.Verify(t.Context(), p, opts)
	if err != nil || len(res.Violations) != 3 || res.Properties[0].Verdict != bpmc.Verified {
		t.Errorf("on the graph: got %v, %v", res, err)
	}
}

func TestAPredicateIsAskedOnceAboutEachTuple(t *testing.T) {
	for _, order := range orders {
		asked := map[string]int{}
		count := func(s bpmc.State) bool {
			asked[fmt.Sprint(bpmc.Shown[level](s))]++
			return true
		}
		res, err := bpmc.Verify(t.Context(), dials(20, 20, 20), briefly(bpmc.Options{
			Strategy: order.strategy, Workers: order.workers, Invariants: []bpmc.Invariant{bpmc.Always("counted", count)},
		}))
		if err != nil || res.States != 8000 || len(asked) != 1000 {
			t.Fatalf("got %v, %v, about %d tuples", res, err, len(asked))
		}
		for tuple, times := range asked {
			if times > 1 {
				t.Fatalf("%s was asked about %d times", tuple, times)
			}
		}
	}
}

func TestATupleIsTheSameWhateverItSharesWithTheLabel(t *testing.T) {
	p := program(func(t *bp.Thread) {
		votes, other := map[string]int{"a": 1}, map[string]int{"a": 1}
		t.Show(votes, votes)
		t.Sync(bp.Request("A"))
		t.Label(votes)
		t.Show(votes, other)
		t.Sync(bp.Request("A"))
	})
	if got := fmt.Sprint(seen[map[string]int](t, p, "verified 3/2")); got != "[[map[a:1] map[a:1]] []]" {
		t.Errorf("got %s", got)
	}
}

// seen lists what an invariant is shown, as values of type T.
func seen[T any](t *testing.T, p *bp.Program, want string) (tuples []string) {
	t.Helper()
	opts := never("nothing", func(s bpmc.State) bool {
		tuples = append(tuples, fmt.Sprint(bpmc.Shown[T](s)))
		return false
	})
	opts.Strategy = bpmc.BFS
	if res, err := bpmc.Verify(t.Context(), p, opts); err != nil || summary(res) != want {
		t.Fatalf("got %v, %v; want %s", res, err, want)
	}
	return tuples
}

func TestWhatIsShown(t *testing.T) {
	shows := func(values ...any) body {
		return func(t *bp.Thread) {
			t.Show(values...)
			t.Sync(bp.Request("A"))
		}
	}
	for name, c := range map[string]struct {
		p            *bp.Program
		counts, want string
	}{
		"in order, until the b-thread wakes": {program(shows(2, "x", 3), shows(), shows(1)), "verified 2/1", "[[2 x 3 1] []]"},
		"as it was at the call": {program(func(t *bp.Thread) {
			values := []int{1}
			t.Show(values)
			values[0] = 2
			shows(values)(t)
		}), "verified 2/1", "[[[1] [2]] []]"},
		"for good after a return": {program(func(t *bp.Thread) { t.Show(t.Sync(bp.Request("A", "B"))) }), "verified 3/2", "[[] [A] [B]]"},
		"not after an interrupt": {program(requests("A"), func(t *bp.Thread) {
			defer t.Show(2)
			t.Show(1)
			t.Sync(bp.Interrupt("A"))
		}), "verified 2/1", "[[1] []]"},
		"as part of the state, but as no label": {afterEither(
			func(t *bp.Thread) []bp.Clause { t.Show(1); return nil },
			func(t *bp.Thread) []bp.Clause { t.Show(1); return nil }), "verified 3/2", "[[] [1]]"},
		"from the round before": {program(func(t *bp.Thread) {
			bp.Loop(t, 0, func(int) (int, bool) {
				t.Show(t.Sync(bp.Request("A", "B")))
				return 0, true
			})
		}), "verified 3/6", "[[] [A] [B]]"},
		"by spawned b-threads, last": {program(func(t *bp.Thread) {
			t.Spawn("first", shows(5))
			t.Spawn("second", func(t *bp.Thread) { t.Show(4) })
		}, shows(6)), "verified 2/1", "[[6 5 4] [4]]"},
		"by each copy that has ended": {program(requests("A", "A"), func(t *bp.Thread) {
			for {
				t.Label()
				t.Sync(bp.WaitFor("A"))
				t.Spawn("copy", func(t *bp.Thread) { t.Show(1) })
			}
		}), "verified 3/2", "[[] [1] [1 1]]"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := fmt.Sprint(seen[any](t, c.p, c.counts)); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
	mixed := program(shows(1, level(2), errRead, nil, level(3)))
	if got := fmt.Sprint(seen[level](t, mixed, "verified 2/1"), seen[error](t, mixed, "verified 2/1")); got != "[[2 3] []] [[timeout] []]" {
		t.Errorf("by type: got %s", got)
	}
}

func TestAPredicateGetsCopiesWithTheSameSentinels(t *testing.T) {
	p := program(func(t *bp.Thread) {
		t.Show([]error{errWrite})
		t.Sync(bp.Request("A"))
		t.Show([]error{errRead})
	})
	expect(t, p, never("a failed read", func(s bpmc.State) bool {
		clear(bpmc.Shown[[]error](s)[0])
		return errors.Is(bpmc.Shown[[]error](s)[0][0], errRead)
	}), "broken invariant [A]")
}

func TestWhichViolationAStateIs(t *testing.T) {
	then := func(do body) *bp.Program {
		return program(func(t *bp.Thread) {
			t.Show(level(0))
			t.Sync(bp.Request("A"))
			t.Show(level(1))
			do(t)
		})
	}
	opts := never("1", func(s bpmc.State) bool { return bpmc.Shown[level](s)[0] == 1 })
	expect(t, then(func(*bp.Thread) { panic("no") }), opts, "panic [A]")
	expect(t, then(func(t *bp.Thread) { t.MarkBad("no") }), opts, "bad state [A]")
	expect(t, then((*bp.Thread).PruneNext), opts, "broken invariant [A]")
	expect(t, then(always(bp.Request("B"), bp.Block("B"))), opts, "broken invariant [A]")

	outOfRange := func(s bpmc.State) bool { return []bool{false}[bpmc.Shown[level](s)[0]] }
	res := expect(t, then(requests()), never("indexed", outOfRange), "broken invariant [A]")
	mentions(t, res.String(), `"indexed" (invariant_test.go:`, "panicked: runtime error: index out of range")
	refuse(t, then(requests()), bpmc.Options{LTL: []*ltl.Formula{ltl.Always(ltl.Not(bpmc.That("indexed", outOfRange)))}},
		bpmc.ErrOptions, `"indexed" panicked at invariant_test.go:`)
}

func TestAPredicateThatFailsDoesSoAlikeWithEveryEngine(t *testing.T) {
	for want, fail := range map[string]func(){"panicked: no": func() { panic("no") }, "runtime.Goexit was called": runtime.Goexit} {
		fails := func(s bpmc.State) bool {
			if levelsAre(1, 2)(s) {
				fail()
			}
			return false
		}
		p, opts := dials(3, 5), never("fails", fails)
		mentions(t, matrix.Check(t, p, opts, "broken invariant in 6").String(), `"fails" (invariant_test.go:`, want)
		refuse(t, p, bpmc.Options{LTL: []*ltl.Formula{ltl.Always(ltl.Not(bpmc.That("fails", fails)))}}, bpmc.ErrOptions, `"fails" panicked at invariant_test.go:`)
		for _, order := range orders {
			_, err := bpmc.Reaches(t.Context(), p, bpmc.That("fails", fails), briefly(bpmc.Options{Strategy: order.strategy, Workers: order.workers}))
			if !errors.Is(err, bpmc.ErrOptions) {
				t.Errorf("Reaches, %+v: got %v", order, err)
			}
		}
	}
}

func TestAnInvariantThatSeesNothingIsVacuous(t *testing.T) {
	res := expect(t, dials(2), never("negative", func(s bpmc.State) bool { return slices.Contains(bpmc.Shown[int](s), -1) }), "verified 2/2")
	mentions(t, res.String(), "vacuously", `the invariant "negative" looks for a value of type int, and no b-thread ever shows one`)
	if res := expect(t, dials(2), never("high", levelsAre(9)), "verified 2/2"); res.Vacuous || res.Vacuity != nil {
		t.Errorf("got %v", res)
	}
}

func TestAnAtomThatSeesNothingIsVacuous(t *testing.T) {
	small := bpmc.That("small", func(s bpmc.State) bool { return !slices.Contains(bpmc.Shown[int](s), 9) })
	for _, strategy := range []bpmc.Strategy{bpmc.DFS, bpmc.Symbolic} {
		res := expect(t, dials(2), bpmc.Options{Strategy: strategy, LTL: []*ltl.Formula{ltl.Always(small)}}, "verified 2/2")
		mentions(t, res.String(), "vacuously", `"small" looks for a value of type int, and no b-thread ever shows one`)
	}
}

func TestInvariantsAreNeverIgnored(t *testing.T) {
	ctx, p, opts := t.Context(), dials(2), never("high", levelsAre(9))
	_, graph := bpmc.Graph(ctx, p, opts)
	_, reaches := bpmc.Reaches(ctx, p, bpmc.Happens(turn{}), opts)
	_, cover := bpmc.Cover(ctx, p, bpmc.EachEvent(), opts)
	_, endless := bpmc.Nonterminating(ctx, p, opts)
	for _, err := range []error{graph, reaches, cover, endless} {
		if !errors.Is(err, bpmc.ErrOptions) || !strings.Contains(err.Error(), "does not check Options.Invariants") {
			t.Errorf("got %v", err)
		}
	}
	for _, invariant := range []bpmc.Invariant{{}, bpmc.Always("nil", nil), bpmc.Always("", levelsAre())} {
		refuse(t, p, bpmc.Options{Invariants: []bpmc.Invariant{invariant}}, bpmc.ErrOptions, "Invariants[0]")
	}
	refuse(t, p, bpmc.Options{LTL: []*ltl.Formula{bpmc.That("nil", nil)}}, bpmc.ErrOptions, "That with a nil function")
	refuse(t, program(func(t *bp.Thread) { t.Show(func() {}) }), brief, bp.ErrMisuse, "Show was given a func()")
}

func TestAMarkedBoundIsNeverVerified(t *testing.T) {
	bounded := func(more ...body) *bp.Program {
		return program(append(more, func(t *bp.Thread) {
			bp.Loop(t, 0, func(n int) (int, bool) {
				if n == 3 {
					t.MarkIncomplete("the queue is full")
				}
				t.Show(level(n))
				t.MarkEnd()
				t.Sync(bp.Request(n))
				return n + 1, true
			})
		})...)
	}
	ctx, p := t.Context(), bounded()
	mentions(t, matrix.Check(t, p, brief, "Incomplete 4/3").Reason, `b-thread "t0" stopped the search: the queue is full`)
	expect(t, p, never("3", levelsAre(3)), "broken invariant [0 1 2]")
	expect(t, bounded(always(bp.Block(2))), brief, "verified 3/2")
	res := expect(t, p, bpmc.Options{LTL: []*ltl.Formula{ltl.Always(ltl.Not(bpmc.Happens(5)))}}, "incomplete")
	mentions(t, res.Properties[0].String(), "Incomplete", "the queue is full")
	for goal, want := range map[int]bpmc.Verdict{2: bpmc.Verified, 3: bpmc.Incomplete} {
		if res, err := bpmc.Reaches(ctx, p, bpmc.Happens(goal), brief); err != nil || res.Verdict != want {
			t.Errorf("Reaches %d: got %v, %v", goal, res, err)
		}
	}
	if _, err := bpmc.Network(ctx, p, brief); !errors.Is(err, lts.ErrIncomplete) {
		t.Errorf("Network: got %v", err)
	}
	if runs, err := bpmc.Sample(ctx, p, bpmc.Sampling{Runs: 1}, brief); err != nil || fmt.Sprint(runs) != "[[0 1 2]]" {
		t.Errorf("Sample: got %v, %v", runs, err)
	}
	if err := p.Run(ctx, bp.RunOptions{Replay: []bp.Event{0, 1, 2, 3, 4}}); err != nil {
		t.Errorf("Run: got %v", err)
	}
}

func TestAStoryGivesOnlyWhatHasChangedInALargeLabel(t *testing.T) {
	type node struct{ Term, Vote int }
	type cluster struct {
		Nodes [20]node
		Queue []string
	}
	p := program(func(t *bp.Thread) {
		bp.Loop(t, cluster{}, func(s cluster) (cluster, bool) {
			t.Show(s)
			t.Sync(bp.Request("step"))
			s.Nodes[len(s.Queue)+4].Term = 7
			s.Queue = append(s.Queue, "vote")
			return s, true
		})
	})
	opts := never("two messages", func(s bpmc.State) bool { return len(bpmc.Shown[cluster](s)[0].Queue) == 2 })
	story := expect(t, p, opts, "broken invariant [step step]").Violation.String()
	mentions(t, story, "  2  step  by t0  t0: {... Nodes[5].Term:7 Queue+\"vote\"}\n", `Queue:["vote" "vote"]}`)
	for line := range strings.Lines(story) {
		if len(line) > 101 {
			t.Errorf("a line is too long in\n%s", story)
		}
	}
}
