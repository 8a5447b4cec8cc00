package labels

import (
	"path/filepath"
	"reflect"
	"runtime"
	"testing"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

// callSite returns a stack of so many frames, from its caller outwards.
func callSite(frames int) bthread.Stack {
	stack := make(bthread.Stack, frames)
	runtime.Callers(2, stack)
	return stack
}

// deferredCallSite returns the stack of a deferred call that a panic runs.
func deferredCallSite() (stack bthread.Stack) {
	defer func() {
		stack = callSite(2)
		_ = recover()
	}()
	panic("planted")
}

// reported returns a stack as a report has it.
func reported(stack bthread.Stack) (lines report.Stack) {
	for _, frame := range framesOf(stack) {
		lines = append(lines, report.Lines{File: filepath.Base(frame.File), From: frame.Line, To: frame.Line})
	}
	return lines
}

var finding = &report.Finding{Message: "planted"}

func TestWhichStopsCountAgainstASite(t *testing.T) {
	here := callSite(1)
	deferred := deferredCallSite()
	at, elsewhere := reported(here), report.Stack{{File: "other.go"}}
	merged, unwinding := learn.Site{Stack: here, Merged: true}, learn.Site{Stack: deferred, Merged: true}
	for name, c := range map[string]struct {
		site      learn.Site
		stops     []report.Stop
		stateless bool
		assumed   []report.Assumption
		proved    bool
	}{
		"a false label":                {site: merged, stops: []report.Stop{{Stack: at, Labelled: finding}}},
		"one that has merged nothing":  {site: learn.Site{Stack: here, IsLoop: true}, stops: []report.Stop{{Stack: at, Loop: true, Labelled: finding}}, proved: true},
		"an option that was not seen":  {site: merged, stops: []report.Stop{{Stack: at, NotStateless: true}}, stateless: true},
		"a Loop on the line of a Sync": {site: merged, stops: []report.Stop{{Stack: at, Loop: true}}},
		"no stop, but an assumption":   {site: merged, assumed: []report.Assumption{{Lines: at[0], Text: "trust me"}}, proved: true},
		"a panic, and another deferred call": {
			site: unwinding, stops: []report.Stop{{Stack: reported(deferred)}, {Stack: elsewhere, AfterPanic: true, Labelled: finding}},
		},
		"a panic, and a call that is not deferred": {
			site: unwinding, stops: []report.Stop{{Stack: reported(deferred)}, {Stack: elsewhere, Labelled: finding}}, proved: true,
		},
	} {
		m := newMatcher(&report.Report{Threads: []report.Thread{{Additions: []report.Stack{at}, Stops: c.stops}}, Assumptions: c.assumed})
		spec := &bthread.Spec{Added: here, Stateless: c.stateless}
		j := &judge{matcher: m}
		j.site(m.bodyOf(spec), spec, &c.site)
		if proved := j.faults == nil; proved != c.proved {
			t.Errorf("%s: got the faults %q", name, j.faults)
		}
	}
}

func TestBodiesAddedAtOneLineAreToldApart(t *testing.T) {
	here := callSite(1)
	code := reflect.ValueOf(reported).Pointer()
	file, line := runtime.FuncForPC(code).FileLine(code)
	added := []report.Stack{reported(here)}
	proof := &Proof{matcher: newMatcher(&report.Report{Threads: []report.Thread{
		{Additions: added, Body: report.Lines{File: filepath.Base(file), From: line, To: line}},
		{Additions: added, Body: report.Lines{File: "other.go"}, Findings: []report.Finding{*finding}},
	}})}
	j, err := proof.Judge(t.Context(), []*learn.Table{{Spec: &bthread.Spec{Code: code, Added: here}}})
	if err != nil || j.Unproved != "" {
		t.Errorf("got %+v, %v", j, err)
	}
}

func TestAFunctionIsJudgedAtEachCallThatIsGivenIt(t *testing.T) {
	first := callSite(1)
	second := callSite(1)
	proof := &Proof{matcher: newMatcher(&report.Report{Threads: []report.Thread{
		{Additions: []report.Stack{reported(first)}},
		{Additions: []report.Stack{reported(second)}, Findings: []report.Finding{*finding}},
	}})}
	proof.Observe(bthread.Observer{Code: first[0], Given: first}, bthread.Observer{Code: first[0], Given: second})
	if j, err := proof.Judge(t.Context(), nil); err != nil || j.Unproved == "" {
		t.Errorf("got %+v, %v", j, err)
	}
}
