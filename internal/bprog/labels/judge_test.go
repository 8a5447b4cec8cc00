package labels_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/ltl"
)

// A ticket prints differently once it has been printed often enough.
type ticket struct{}

var printed int

func (ticket) String() string {
	printed++
	return fmt.Sprint("ticket ", printed/1_000_000)
}

func isUnproved(t *testing.T, res bpmc.Result, err error, why string) {
	t.Helper()
	if err != nil || res.Verdict != bpmc.Incomplete || !strings.Contains(res.Reason, why) {
		t.Errorf("got %v, %v; want Incomplete, for %q", res, err, why)
	}
}

func TestANameInAFormulaNeedsEventsToPrintTheSameEachTime(t *testing.T) {
	p := bp.New()
	p.Add("machine", func(t *bp.Thread) { t.Sync(bp.Request([1]ticket{}, "done")) })
	if res, err := bpmc.Verify(t.Context(), p, bpmc.Options{}); err != nil || res.Verdict != bpmc.Verified {
		t.Errorf("with no formula: got %v, %v", res, err)
	}
	done := ltl.Prop("done")
	res, err := bpmc.Verify(t.Context(), p, bpmc.Options{LTL: []*ltl.Formula{ltl.Or(done, ltl.Not(done))}})
	isUnproved(t, res, err, "printed is written here")
}

func TestASpecificationMayNotReadWhatItsImplementationWrites(t *testing.T) {
	impl, spec, started := bp.New(), bp.New(), false
	impl.Add("impl", func(t *bp.Thread) {
		started = true
		t.Sync(bp.Request("tick"))
	})
	spec.Add("spec", func(t *bp.Thread) {
		if !started {
			t.Sync(bp.Request("tick"))
		}
	})
	res, err := bpmc.Refines(t.Context(), impl, spec, lts.Traces, nil, bpmc.Options{})
	isUnproved(t, res, err, `started is written here by b-thread "impl"`)
}
