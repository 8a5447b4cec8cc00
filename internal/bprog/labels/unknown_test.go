package labels

import (
	"runtime"
	"strings"
	"testing"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

func TestAThreadThatTheReportLacksIsUnproved(t *testing.T) {
	here := make(bthread.Stack, 1)
	runtime.Callers(1, here)
	stranger := &learn.Table{Spec: &bthread.Spec{Name: "stranger", Code: here[0], Added: here}}
	proof := &Proof{matcher: newMatcher(new(report.Report))}
	j, err := proof.Judge(t.Context(), []*learn.Table{stranger})
	if err != nil || !strings.Contains(j.Unproved, `"stranger"`) {
		t.Errorf("got %+v, %v", j, err)
	}
}

func TestAFunctionThatTheReportLacksIsUnproved(t *testing.T) {
	proof := &Proof{matcher: newMatcher(new(report.Report))}
	proof.Observe(bthread.NewObserver("the cost function", func(any) float64 { return 1 }))
	j, err := proof.Judge(t.Context(), nil)
	if err != nil || !strings.Contains(j.Unproved, "the cost function") {
		t.Errorf("got %+v, %v", j, err)
	}
}
