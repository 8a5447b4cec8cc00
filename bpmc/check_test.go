package bpmc_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

// A recorder is a test that keeps its failures to itself.
type recorder struct {
	*testing.T
	failures strings.Builder
}

func (r *recorder) Errorf(format string, args ...any) { fmt.Fprintf(&r.failures, format, args...) }

var lineNumber = regexp.MustCompile(`\.go:\d+`)

func check(t *testing.T, p *bp.Program, opts bpmc.Options) string {
	r := &recorder{T: t}
	bpmc.Check(r, p, opts)
	return lineNumber.ReplaceAllString(r.failures.String(), ".go")
}

func TestCheckTellsTheStory(t *testing.T) {
	p := philosophers(2, false, bp.Stateless())
	p.Add("tally", func(t *bp.Thread) {
		bp.Loop(t, 0, func(held int) (int, bool) {
			if _, picked := t.Sync(bp.WaitFor(bp.All)).(pick); picked {
				return held + 1, true
			}
			return held - 1, true
		})
	})
	mentions(t, check(t, p, bpmc.Options{}), `Violated: deadlock after 2 events
  1  pick{Phil:0 Fork:0}  by philosopher 0  tally: 1
  2  pick{Phil:1 Fork:1}  by philosopher 1  tally: 2
philosopher 0 (main_test.go) requests pick{Phil:0 Fork:1}, blocked by fork 1 (main_test.go)
philosopher 1 (main_test.go) requests pick{Phil:1 Fork:0}, blocked by fork 0 (main_test.go)
to replay:
  err := p.Run(t.Context(), bp.RunOptions{Replay: []bp.Event{pick{Phil: 0, Fork: 0}, pick{Phil: 1, Fork: 1}}})`)

	err := p.Run(t.Context(), bp.RunOptions{Replay: []bp.Event{pick{Phil: 0, Fork: 0}, pick{Phil: 1, Fork: 1}}})
	mentions(t, fmt.Sprint(err), "deadlock")
}

func TestCheckFailsUnlessVerified(t *testing.T) {
	if got := check(t, program(requests("A")), bpmc.Options{}); got != "" {
		t.Errorf("a verified program failed with %s", got)
	}
	mentions(t, check(t, program(requests("A")), bpmc.Options{MaxStates: 1}), "Incomplete", "MaxStates")
	mentions(t, check(t, program(requests(nil)), bpmc.Options{}), "cannot verify", "a nil event")
}

// A double has only the methods that report. The rest are those of a nil testing.TB.
type double struct {
	testing.TB
	failure string
}

func (*double) Helper()                             {}
func (*double) Logf(string, ...any)                 {}
func (d *double) Errorf(format string, args ...any) { d.failure = fmt.Sprintf(format, args...) }

func TestCheckNeedsOnlyToReport(t *testing.T) {
	var d double
	bpmc.Check(&d, program(always(bp.Request("A"), bp.Block("A"))), bpmc.Options{})
	mentions(t, d.failure, "deadlock at the start")
	synctest.Test(t, func(t *testing.T) { bpmc.Check(t, program(requests("A")), bpmc.Options{}) })
}

func explode() { panic("boom") }

func TestPanicHasItsStack(t *testing.T) {
	res := expect(t, program(func(t *bp.Thread) { t.Sync(bp.Request("A")); explode() }), bpmc.Options{}, "panic [A]")
	if v := res.Violation; v.Thread != "t0" || v.Message != "boom" || !strings.HasPrefix(v.Stack, "github.com/plait-go/plait/bpmc_test.explode\n") {
		t.Errorf("got %+v", *v)
	}
}
