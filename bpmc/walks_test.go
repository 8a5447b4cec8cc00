package bpmc_test

import (
	"errors"
	"testing"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

// With TrustLabels, only the walks stand between these programs and Verified.

func TestAFalseLabelIsFoundBehindAnyFirstChoice(t *testing.T) {
	doors := []bp.Event{0, 1, 2, 3, 4, 5, 6, 7}
	for _, door := range doors {
		p := program(func(t *bp.Thread) {
			if t.Sync(bp.Request(doors...)) != door {
				return
			}
			for range 20 {
				t.Label()
				t.Sync(bp.Request("tick"))
			}
			t.MarkBad("planted")
		})
		if res, err := bpmc.Verify(t.Context(), p, bpmc.Options{TrustLabels: true}); !errors.Is(err, bpmc.ErrUnfaithful) {
			t.Errorf("behind door %v: got %v, %v", door, res, err)
		}
	}
}

func TestAPredicateThatStopsBlockingIsFound(t *testing.T) {
	asked := 0
	tires := bp.Where(func(e string) bool {
		asked++
		return e == "enter" && asked < 50
	})
	p := program(always(bp.Request("knock", "enter")), always(bp.Block(tires)))
	if res, err := bpmc.Verify(t.Context(), p, briefly(bpmc.Options{TrustLabels: true})); !errors.Is(err, bpmc.ErrUnfaithful) {
		t.Errorf("got %v, %v", res, err)
	}
}
