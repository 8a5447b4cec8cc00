package check

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc/disk"
	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/engine/cycle"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/testkit/randombp"
	"github.com/plait-go/plait/internal/testkit/seeded"
)

// A cramped store says that no graph fits in memory, so that small programs are checked by passes.
type (
	cramped       struct{ stored.Store }
	crampedSearch struct{ stored.Search }
	crampedGraph  struct{ stored.Graph }
)

func (c cramped) Resume(ctx context.Context, session *stored.Recorder, settings stored.Settings) (stored.Search, error) {
	s, err := c.Store.Resume(ctx, session, settings)
	return crampedSearch{s}, err
}

func (c crampedSearch) Reach(ctx context.Context, opts search.Options) (stored.Outcome, error) {
	out, err := c.Search.Reach(ctx, opts)
	out.Graph = crampedGraph{out.Graph}
	return out, err
}

func (crampedGraph) Needed() bool { return true }

func verifyByPasses(t *rapid.T, dir string, p *bthread.Program, opts Options) (Result, error) {
	store, err := disk.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close() //nolint:errcheck // the next Open would tell
	opts.Store = cramped{stored.StoreOf(store)}
	return Verify(t.Context(), p, opts)
}

// drawForPasses returns a program that is seldom wrong in a way that a visit to each state would find.
func drawForPasses(t *rapid.T) (*bthread.Program, Options) {
	var design randombp.Program
	switch rapid.IntRange(0, 3).Draw(t, "family") {
	case 0:
		design = randombp.DrawWithSenders(t)
	case 1:
		design = randombp.DrawServer(t)
	default:
		design = randombp.Draw(t, randombp.Features{Hot: true, Prunes: true, Priorities: true, Environment: true, Spawns: true})
	}
	p, r := design.Build(), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "more"), 0))
	for i := range r.IntN(4) - 1 {
		p.Add(fmt.Sprint("extra ", i), drawExtra(r, r.IntN(2) == 0))
	}
	opts := drawOptions(t, r)
	opts.PartialDeadlock = r.IntN(3) > 0
	opts.MaxViolations = 0
	opts.Invariants = nil
	return bthread.ProgramOf(p), opts
}

// drawForFairness returns options whose verdict turns on cycles.
func drawForFairness(t *rapid.T, r *rand.Rand, scopes ...Scope) Options {
	opts := drawOptions(t, r)
	opts.PartialDeadlock = false
	opts.MaxViolations = 0
	opts.Invariants = nil
	opts.Unproved = true
	opts.Fairness = append(opts.Fairness, NewFair("fair", cycle.Kind(1+r.IntN(2)), scopes[r.IntN(len(scopes))], anyOf(r.IntN(4), r.IntN(4))))
	return opts
}

// drawCopies returns a program in which copies of a spawned b-thread come and go, two or three at once.
func drawCopies(t *rapid.T) (*bthread.Program, Options) {
	const birth, death = 3, 2
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	type node struct {
		hot            bool
		holds          string
		request, waits int
		next           [death]int
	}
	nodes := make([]node, 2+r.IntN(3))
	for i := range nodes {
		nodes[i] = node{hot: r.IntN(3) > 0, holds: []string{"p", "q", "r"}[r.IntN(3)], request: r.IntN(2*death+1) / 2, waits: r.IntN(2 * death)}
		nodes[i].next = [death]int{r.IntN(len(nodes)), r.IntN(len(nodes))}
	}
	child := func(t *bp.Thread) {
		bp.Loop(t, 0, func(at int) (int, bool) {
			n := nodes[at]
			if t.Holds(n.holds); n.hot {
				t.MarkHot()
			}
			if e := t.Sync(bp.Request(n.request), bp.WaitFor(n.waits), bp.Interrupt("reap")).(int); e < death {
				return n.next[e], true
			} else if e == birth {
				return (at + 1) % len(nodes), true
			}
			return 0, false
		})
	}
	most, reaps, p := 2+r.IntN(2), r.IntN(2) == 0, bp.New()
	p.Add("parent", func(t *bp.Thread) {
		bp.Loop(t, 0, func(born int) (int, bool) {
			if born == most { // the rest make room
				t.Sync(bp.Request("reap"))
				return 0, true
			}
			t.Sync(bp.Request(birth))
			t.Spawn("child", child)
			return born + 1, reaps || born+1 < most
		})
	})
	return bthread.ProgramOf(p), drawForFairness(t, r, EachThread, EachThread, EachThread, EachTransition, OneSet)
}

// drawChoices returns a program whose senders and calls choose among events that it may block.
func drawChoices(t *rapid.T) (*bthread.Program, Options) {
	r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "more"), 0))
	design := randombp.DrawServer(t)
	for _, thread := range design.Threads {
		for i := range thread.Nodes {
			thread.Nodes[i].End = !thread.Environment
		}
	}
	p := design.Build()
	if r.IntN(2) == 0 {
		addEffect(p, r)
	}
	return bthread.ProgramOf(p), drawForFairness(t, r, OneSet, EachEvent, EachThread, EachTransition)
}

func TestPassesOverAStoreAgreeWithTheGraph(t *testing.T) {
	agreeWithTheGraph(t, 70, drawForPasses, Deadlock.String(), PartialDeadlock.String(), HotCycle.String(), HotEnd.String(), Property.String())
}

func TestSpawnedBThreadsAreToldApartInAStore(t *testing.T) {
	agreeWithTheGraph(t, 50, drawCopies, HotCycle.String(), Property.String(), "Verified")
}

func TestSpentChoicesAreJudgedInAStore(t *testing.T) {
	agreeWithTheGraph(t, 80, drawChoices, spent, "Verified")
}

// spent is in the reason that a spent choice gives. Which of several it names is open.
const spent = "whatever Options.Fairness says"

func agreeWithTheGraph(t *testing.T, cases int, draw func(*rapid.T) (*bthread.Program, Options), wanted ...string) {
	root, kinds := t.TempDir(), map[string]int{}
	essence := func(res Result, err error) string {
		if strings.Contains(res.Reason, spent) {
			res.Reason = spent
		}
		return gist(res, err)
	}
	seeded.Check(t, cases, func(t *rapid.T) {
		p, opts := draw(t)
		dir, err := os.MkdirTemp(root, "")
		if err != nil {
			t.Fatal(err)
		}
		want, wantErr := Verify(t.Context(), p, opts)
		for _, run := range []string{"first", "resumed"} {
			got, err := verifyByPasses(t, dir, p, opts)
			if essence(got, err) != essence(want, wantErr) || !sameFirstViolation(got, want) {
				t.Fatalf("the %s run gave\n%s%s\nwant\n%s%s", run, gist(got, err), stories(got.Violations), gist(want, wantErr), stories(want.Violations))
			}
		}
		kinds[want.Verdict.String()]++
		for _, phrase := range []string{"overtaken", spent} {
			if strings.Contains(want.Reason, phrase) {
				kinds[phrase]++
			}
		}
		for _, v := range want.Violations {
			kinds[v.Kind.String()]++
		}
		for _, property := range want.Properties {
			kinds[fmt.Sprint("a property that is ", property.Verdict, " ", property.Vacuous)]++
		}
	})
	t.Log(kinds)
	for _, kind := range wanted {
		if seeded.Full() && kinds[kind] < 2 {
			t.Errorf("too few programs gave %q: %v", kind, kinds)
		}
	}
}

// sameFirstViolation allows for other lassos, and for a hot cycle in place of a silence.
func sameFirstViolation(got, want Result) bool {
	if len(want.Violations) == 0 {
		return true
	}
	v, w := got.Violations[0], want.Violations[0]
	if w.Kind == Deadlock || w.Kind == HotEnd && v.Kind == HotEnd {
		return v.Trace.String() == w.Trace.String()
	}
	return v.Kind == w.Kind || w.Kind == HotEnd && v.Kind == HotCycle
}
