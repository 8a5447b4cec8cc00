package check

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/plait-go/plait"
	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc/disk"
	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/session"
	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/engine/cycle"
	"github.com/plait-go/plait/internal/engine/memory"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/lts/ltl"
)

// repeating is a b-thread that requests the same events for ever.
func repeating(hot bool, events ...bp.Event) func(*bp.Thread) {
	return func(t *bp.Thread) {
		for {
			t.Label()
			if hot {
				t.MarkHot()
			}
			t.Sync(bp.Request(events...))
		}
	}
}

// These are the cases that random programs seldom bring to a store.
func TestRareVerdictsOfPassesOverAStore(t *testing.T) {
	unmeetable := NewFair("unmeetable", cycle.Unconditional, OneSet, anyOf("never"))
	weakThreads := NewFair("threads", cycle.Weak, EachThread, anyOf())
	for name, c := range map[string]struct {
		build func(*bp.Program)
		opts  Options
		want  string
	}{
		"a spawned b-thread stays hot": {
			func(p *bp.Program) {
				p.Add("parent", func(t *bp.Thread) { t.Spawn("child", repeating(true, "spin")) })
			},
			Options{HotPerThread: true}, "Violated",
		},
		"no fair run begins with the bad prefix": {
			func(p *bp.Program) {
				p.Add("clock", repeating(false, "tick", "never"))
				p.Add("guard", func(t *bp.Thread) { t.Sync(bp.Block("never")) })
			},
			Options{LTL: []*ltl.Formula{ltl.MustParse("[]!tick")}, Fairness: []Fair{unmeetable}}, "Verified vacuously",
		},
		"the only run that is not pruned ends in silence": {
			func(p *bp.Program) {
				p.Add("world", repeating(false, "go"), bp.Environment())
				p.Add("job", func(t *bp.Thread) {
					t.Sync(bp.WaitFor("go"))
					t.MarkHot()
					t.Sync(bp.Request("fail"))
					t.PruneNow()
				})
			},
			Options{}, "Verified",
		},
		"every run is pruned, whatever the fairness to spawned b-threads": {
			func(p *bp.Program) {
				p.Add("parent", func(t *bp.Thread) {
					t.Spawn("child", repeating(true, "work"))
					t.Sync(bp.WaitFor("work"))
					t.PruneNext()
					t.Sync()
				})
			},
			Options{Fairness: []Fair{weakThreads}}, "Verified vacuously",
		},
	} {
		t.Run(name, func(t *testing.T) {
			store, err := disk.Open(t.TempDir())
			if err != nil {
				t.Fatal(err)
			}
			defer store.Close() //nolint:errcheck // it is not opened again
			p := bp.New()
			c.build(p)
			c.opts.Search = search.Options{Workers: 1, MaxMemory: 1 << 28}
			c.opts.Limits = session.Limits{Walk: 20}
			for _, c.opts.Store = range []stored.Store{nil, cramped{stored.StoreOf(store)}} {
				res, err := Verify(t.Context(), bthread.ProgramOf(p), c.opts)
				got := res.Verdict.String()
				if res.Vacuous {
					got += " vacuously"
				}
				if err != nil || got != c.want {
					t.Errorf("with a store %v: got %s; want %s", c.opts.Store != nil, gist(res, err), c.want)
				}
			}
		})
	}
}

func TestASearchInMemoryReplacesAResultOnlyIfItLosesNoVerdict(t *testing.T) {
	with := func(v plait.Verdict) Result {
		return Result{Verdict: plait.Violated, Properties: []PropertyResult{{Verdict: v}}}
	}
	if sameVerdicts(with(plait.Incomplete), with(plait.Verified)) {
		t.Error("a property's verdict would be lost")
	}
	if !sameVerdicts(with(plait.Verified), with(plait.Incomplete)) || !sameVerdicts(with(plait.Violated), with(plait.Violated)) {
		t.Error("a result that says as much is refused")
	}
}

func TestOnlyMemoryAndTimeCutACheckShort(t *testing.T) {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for err, want := range map[error]bool{
		fmt.Errorf("learning: %w", memory.ErrExhausted): true, context.Canceled: true, errors.New("the disk is full"): false,
	} {
		if got := CutShort(Classify(cancelled, err)); got != want {
			t.Errorf("%v: got %v", err, got)
		}
	}
}

func TestAFairnessConditionCoversOnlyItsEvents(t *testing.T) {
	set, threads := NewFair("set", cycle.Weak, OneSet, anyOf("a")), NewFair("threads", cycle.Weak, EachThread, anyOf())
	if !set.Covers("a") || set.Covers("b") || !threads.Covers("b") {
		t.Errorf("got %v, %v and %v", set.Covers("a"), set.Covers("b"), threads.Covers("b"))
	}
}
