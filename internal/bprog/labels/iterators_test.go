package labels_test

import (
	"strings"
	"testing"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

func TestASyncIsFoundInsideAnIteratorOfPackageStrings(t *testing.T) {
	p := bp.New()
	p.Add("washer", func(t *bp.Thread) {
		for {
			i := 0
			for step := range strings.SplitSeq("wash,rinse,rinse", ",") {
				t.Label(i)
				t.Sync(bp.Request(step))
				i++
			}
		}
	})
	if result, err := bpmc.Verify(t.Context(), p, bpmc.Options{}); err != nil || result.Verdict != bpmc.Verified {
		t.Fatal(result, err)
	}
}
