package lts_test

import (
	"fmt"
	"testing"

	"github.com/plait-go/plait/lts"
)

func TestANetworkIsJudgedThoughItsStatesFillTheMemoryAtOnce(t *testing.T) {
	var n lts.Network
	for i := range 40 {
		var b lts.Builder
		b.Add(0, "flip", 1)
		b.Add(1, "flip", 0)
		n.Processes = append(n.Processes, lts.Process{LTS: b.Build()})
		n.Laws = append(n.Laws, lts.Law{Parties: []lts.Party{{Process: i, Action: "flip"}}, Result: fmt.Sprint("flip", i)})
	}
	if got, err := n.DeadlockFree(t.Context(), lts.Options{MaxMemory: 512 << 10}); err != nil || !got.Holds {
		t.Errorf("got %v, %v", got, err)
	}
}
