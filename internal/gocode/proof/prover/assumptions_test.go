package prover_test

import (
	"maps"
	"testing"

	"github.com/plait-go/plait/internal/gocode/proof/load"
	"github.com/plait-go/plait/internal/gocode/proof/prover"
)

func TestAnAssumptionAtOneAddDoesNotCoverAnother(t *testing.T) {
	listing, err := load.List(t.Context(), load.Go{Path: "go"}, false, "./testdata/assumed")
	if err != nil {
		t.Fatal(err)
	}
	r, _, err := prover.Prove(t.Context(), listing, listing.Binaries()[0], prover.Everything)
	if err != nil {
		t.Fatal(err)
	}
	assumed := map[string]bool{}
	for _, thread := range r.Threads {
		for _, stop := range thread.Stops {
			if thread.Name != "" && stop.Labelled != nil {
				assumed[thread.Name] = stop.Labelled.Assumption != ""
			}
		}
	}
	if want := map[string]bool{"once": true, "twice": false}; !maps.Equal(assumed, want) {
		t.Errorf("the untrue labels that are assumed: got %v, want %v", assumed, want)
	}
}
