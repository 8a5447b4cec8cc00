package check

import (
	"context"
	"errors"
	"runtime"
	"testing"
	"testing/synctest"

	"github.com/plait-go/plait/internal/engine/memory"
	"github.com/plait-go/plait/internal/engine/search"
)

// loops returns the export of one state with so many transitions to itself.
func loops(n int) *export {
	g := &search.Graph{First: []uint32{0, uint32(n)}, Flags: make([]search.Flags, 1), Labels: make([]uint32, n), To: make([]uint32, n)}
	return &export{graph: g, events: []int32{0}, actions: []string{"a"}}
}

// In a bubble nothing watches the process, so only asking first can keep to the limit.
func TestAnExportIsNotBuiltWithoutRoom(t *testing.T) {
	x := loops(8 << 20)
	synctest.Test(t, func(t *testing.T) {
		_, release := memory.Keep(t.Context(), 64<<20)
		defer release()
		if _, err := x.builder(); !errors.Is(err, memory.ErrExhausted) {
			t.Errorf("got %v", err)
		}
	})
}

func TestAnExportTakesTheRoomThatItAskedFor(t *testing.T) {
	const n = 1<<20 + 1
	x := loops(n)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := x.builder()
	runtime.ReadMemStats(&after)
	if each := (after.TotalAlloc - before.TotalAlloc) / n; err != nil || each > 24 { // 12, or twice that under the race detector
		t.Errorf("a transition took %d bytes: %v", each, err)
	}
}

func TestTheNotesOfAnExportEndWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := loops(1).annotated(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
