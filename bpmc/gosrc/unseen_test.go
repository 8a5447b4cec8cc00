package gosrc_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/plait-go/plait/bpmc/gosrc"
)

// A countdown is a context that is cancelled once it has been asked so often whether it is.
type countdown struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		c.cancel()
	}
	return c.Context.Err()
}

// These faults show only in the graph, so the last moments of the check are what matters.
func TestNoCancellationHidesAFaultOfTheGraph(t *testing.T) {
	for name, opts := range map[string]gosrc.Options{
		"Select":                   unfair(formula("<>Door.Close")),
		"Stuck":                    {Divergence: true},
		"TestBlockedBesideSpinner": {Ignore: []gosrc.Kind{gosrc.Livelock}},
	} {
		opts.Workers = 1
		opts.NoSampling = true
		after := func(steps int64) (verdict gosrc.Verdict, stepsLeft int64) {
			ctx := new(countdown)
			ctx.Context, ctx.cancel = context.WithCancel(t.Context())
			defer ctx.cancel()
			ctx.left.Store(steps)
			r, err := gosrc.Check(ctx, entry(t, name), opts)
			if err != nil || r.Verdict == gosrc.Verified {
				t.Fatalf("%s, after %d steps: got %v, %v", name, steps, r, err)
			}
			return r.Verdict, ctx.left.Load()
		}
		const plenty = 1 << 40
		verdict, left := after(plenty)
		if verdict != gosrc.Violated {
			t.Fatalf("%s, with no bound: got %v", name, verdict)
		}
		for before := int64(1); before <= min(plenty-left, 12); before++ {
			after(plenty - left - before)
		}
	}
}

func TestFairnessIsOwedToBothEndsOfARendezvous(t *testing.T) {
	served := formula("[]<>enter(0) && []<>enter(1)")
	for _, name := range []string{"Senders", "Receivers"} {
		if r := check(t, entry(t, name), served); r.Verdict != gosrc.Verified {
			t.Errorf("got %v", r)
		}
		if r := check(t, entry(t, name), unfair(served)); summary(r) != "property" {
			t.Errorf("without fairness: got %v", r)
		}
	}
}

func TestAPanicInAnInitialiserIsAFinding(t *testing.T) {
	program, err := gosrc.Load(t.Context(), gosrc.LoadOptions{}, "./testdata/unbooted")
	if err != nil {
		t.Fatal(err)
	}
	r := check(t, program.Mains()[0], gosrc.Options{})
	if summary(r) != "panic" || !strings.Contains(r.String(), "nil map") || !strings.Contains(r.Reason, "initialisation") {
		t.Errorf("got %v", r)
	}
}
