package bpmc_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime"
	"testing"
	"time"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/lts"
)

// A label that leaves something out on purpose needs a reason, which the result repeats.
func ExampleResult_assumed() {
	p := bp.New()
	p.Add("sender", func(t *bp.Thread) {
		for seq := 0; ; seq++ {
			t.Label(seq % 2) //plait:assume only the parity of seq is ever compared
			t.Sync(bp.Request(seq % 2))
		}
	})
	res, err := bpmc.Verify(context.Background(), p, bpmc.Options{})
	fmt.Println(res.Verdict, res.Assumed, err)
	// Output: Verified [proof_test.go:22: only the parity of seq is ever compared] <nil>
}

// liar hides a counter for longer than any walk.
func liar() *bp.Program {
	return program(func(t *bp.Thread) {
		for n := 0; n < 1_000_000; n++ {
			t.Label()
			t.Sync(bp.Request("tick"))
		}
		t.Sync(bp.Request("end"))
	})
}

func TestEveryCallNeedsTheProof(t *testing.T) {
	ctx, honest := t.Context(), program(always(bp.Request("tick")))
	exported := func(_ any, err error) (bpmc.Result, error) {
		if errors.Is(err, lts.ErrIncomplete) {
			return bpmc.Result{Reason: err.Error()}, nil
		}
		return bpmc.Result{Verdict: bpmc.Verified}, err
	}
	for name, call := range map[string]func(bpmc.Options) (bpmc.Result, error){
		"Verify":         func(o bpmc.Options) (bpmc.Result, error) { return bpmc.Verify(ctx, liar(), o) },
		"Reaches":        func(o bpmc.Options) (bpmc.Result, error) { return bpmc.Reaches(ctx, liar(), bpmc.Happens("end"), o) },
		"Nonterminating": func(o bpmc.Options) (bpmc.Result, error) { return bpmc.Nonterminating(ctx, liar(), o) },
		"Refines": func(o bpmc.Options) (bpmc.Result, error) {
			return bpmc.Refines(ctx, liar(), honest, lts.Traces, nil, o)
		},
		"a specification": func(o bpmc.Options) (bpmc.Result, error) {
			return bpmc.Refines(ctx, honest, liar(), lts.Traces, nil, o)
		},
		"Graph":   func(o bpmc.Options) (bpmc.Result, error) { return exported(bpmc.Graph(ctx, liar(), o)) },
		"Network": func(o bpmc.Options) (bpmc.Result, error) { return exported(bpmc.Network(ctx, liar(), o)) },
		"Cover": func(o bpmc.Options) (bpmc.Result, error) {
			return exported(bpmc.Cover(ctx, liar(), bpmc.EachEvent(), o))
		},
	} {
		for _, strategy := range []bpmc.Strategy{bpmc.Auto, bpmc.Symbolic} {
			res, err := call(briefly(bpmc.Options{Strategy: strategy}))
			if err != nil || res.Verdict != bpmc.Incomplete {
				t.Errorf("%s: got %v, %v", name, res, err)
			}
			mentions(t, res.Reason, "n (which changes at proof_test.go:34)", "at proof_test.go:35, write t.Label(n)")
		}
	}
	res := verify(t, liar(), briefly(bpmc.Options{TrustLabels: true}))
	mentions(t, res.String(), "Verified, assuming", "assumed: Options.TrustLabels")
}

func TestAnExportListsItsAssumptions(t *testing.T) {
	p := program(func(t *bp.Thread) {
		for seq := 0; ; seq++ {
			t.Label(seq % 2) //plait:assume only the parity matters
			t.Sync(bp.Request(seq % 2))
		}
	})
	graph, net := exported(t, p)
	for _, l := range []*lts.LTS{graph, net.Processes[0].LTS} {
		mentions(t, fmt.Sprint(l.Notes[0].Marks), "assumed: proof_test.go:", "only the parity matters")
	}
}

func TestAViolationNeedsNoProof(t *testing.T) {
	p := liar()
	p.Add("monitor", func(t *bp.Thread) {
		t.Sync(bp.WaitFor("tick"))
		t.MarkBad("ticked")
	})
	expect(t, p, brief, "bad state [tick]")
}

// A carousel keeps a b-thread's state in objects that refer to one another, and to things that are no state.
type carousel struct {
	thread *bp.Thread
	logger *log.Logger
	at     *link
	since  time.Time
}

type link struct {
	seen bool
	next *link
}

func TestALabelMayHoldAnObject(t *testing.T) {
	for _, zone := range []*time.Location{time.UTC, time.Local, time.FixedZone("east", 19_800)} {
		expect(t, program(func(t *bp.Thread) {
			r := &carousel{thread: t, logger: log.Default(), at: &link{next: new(link)}, since: time.Unix(5, 0).In(zone)}
			r.at.next.next = r.at
			for {
				t.Label(r)
				r.at.seen = r.thread.Sync(bp.Request(true, false)) != r.at.seen && r.since.Unix() == 5
				r.at = r.at.next
			}
		}), brief, "verified 4/8")
	}
}

func TestLockOSThreadAcrossASyncIsMisuse(t *testing.T) {
	p := program(func(t *bp.Thread) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		t.Sync(bp.Request("a"))
	})
	refuse(t, p, brief, bp.ErrMisuse, "LockOSThread", "proof_test.go:")
	if err := p.Run(t.Context(), bp.RunOptions{}); !errors.Is(err, bp.ErrMisuse) {
		t.Errorf("Run: got %v", err)
	}
}
