package gosrc_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/plait-go/plait/bpmc/gosrc"
	"github.com/plait-go/plait/lts"
)

func TestWhatASearchLeavesOutIsNotTakenForAnEnd(t *testing.T) {
	tracked := formula("<>Door.Close")
	tracked.NoReduction = true // so that races are tracked, along runs that are dropped midway
	if r := check(t, entry(t, "Counted"), tracked); summary(r) != "verified" {
		t.Errorf("got %v", r)
	}
	refines := gosrc.Options{Design: design(t, "des (0,2,3)\n(0,Door.Open,1)\n(1,Door.Close,2)"), Refinement: lts.Failures}
	if r := check(t, entry(t, "Unmodelled"), refines); summary(r) != "incomplete" {
		t.Errorf("got %v", r)
	}
}

func TestTheExportedLTSGoesOnPastAFinding(t *testing.T) {
	r := check(t, entry(t, "PanicsOrGoesOn"), gosrc.Options{KeepLTS: true})
	if summary(r) != "panic" || r.LTS == nil || !slices.Contains(r.LTS.Actions, "enter(4)") {
		t.Errorf("got %v, with the LTS %v", r, r.LTS)
	}
}

func TestAStarvedGoroutineIsToldFromOthersOfItsKind(t *testing.T) {
	r := check(t, entry(t, "StarvedRelay"), gosrc.Options{NoSampling: true})
	if summary(r) != "leak" || len(r.Findings[0].Blocked) != 1 {
		t.Errorf("got %v", r)
	}
}

func TestRandomSchedulesJudgeAProgramThatKeepsBusy(t *testing.T) {
	for name, want := range map[string]string{"LeakBesideCounts": "leak", "LongRunWithGuard": "panic"} {
		t.Run(name, func(t *testing.T) {
			if r := check(t, entry(t, name), gosrc.Options{MaxStates: 20, PatientTimers: true}); summary(r) != want {
				t.Errorf("want %s, got %v", want, r)
			}
		})
	}
}

func TestWhoeverCanBeWokenMayWakeOthers(t *testing.T) {
	r, err := gosrc.Run(t.Context(), entry(t, "LateChain"), gosrc.RunOptions{})
	if err != nil || len(r.Findings) > 0 || r.Reason != "" {
		t.Errorf("got %v, %v", r, err)
	}
}

// checkFor cancels a check after so many steps, and reports whether that came too late.
func checkFor(t *testing.T, steps int64, e gosrc.Entry, opts gosrc.Options) (r *gosrc.Result, finished bool) {
	t.Helper()
	ctx := new(countdown)
	ctx.Context, ctx.cancel = context.WithCancel(t.Context())
	defer ctx.cancel()
	ctx.left.Store(steps)
	opts.Workers = 1
	r, err := gosrc.Check(ctx, e, opts)
	if err != nil {
		t.Fatal(err)
	}
	return r, ctx.left.Load() >= 0
}

func TestNoCancellationHidesAFaultBesideAPeer(t *testing.T) {
	program, err := testdata()
	if err != nil {
		t.Fatal(err)
	}
	racy := program.Tests(regexp.MustCompile("^TestHeap(One|Two)$"))[0]
	for steps := int64(0); ; steps += 1 + steps/2 {
		program.ForgetProfiles()
		r, finished := checkFor(t, steps, racy, gosrc.Options{})
		if r.Verdict == gosrc.Verified {
			t.Fatalf("after %d steps: got %v", steps, r)
		}
		if finished {
			return
		}
	}
}

func TestNoCancellationHidesAStarvedGoroutine(t *testing.T) {
	for steps := int64(0); ; steps += 1 + steps/16 {
		r, finished := checkFor(t, steps, entry(t, "StarvedRelay"), gosrc.Options{NoSampling: true})
		if r.Verdict == gosrc.Verified {
			t.Fatalf("after %d steps: got %v", steps, r)
		}
		if finished {
			return
		}
	}
}

func TestNoCancellationMakesUpALivelock(t *testing.T) {
	opts := gosrc.Options{Ignore: []gosrc.Kind{gosrc.Race}, KeepLTS: true, NoSampling: true}
	for steps := range int64(16) {
		if r, _ := checkFor(t, steps, entry(t, "TestSpinsUntilItSeesAFlash"), opts); r.Verdict == gosrc.Violated {
			t.Fatalf("after %d steps: got %v", steps, r)
		}
	}
}

func TestWhatIsAssumedBesideAPeerIsListed(t *testing.T) {
	program, err := testdata()
	if err != nil {
		t.Fatal(err)
	}
	r := check(t, program.Tests(regexp.MustCompile("^TestAssumed(One|Two)$"))[0], gosrc.Options{})
	if r.Entry != "TestAssumedOne" || r.Verdict != gosrc.Verified || !strings.Contains(r.String(), "finalizers run only") {
		t.Errorf("got %v", r)
	}
}
