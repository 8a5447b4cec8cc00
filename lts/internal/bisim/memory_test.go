package bisim

import (
	"errors"
	"math"
	"testing"
	"testing/synctest"

	"github.com/plait-go/plait/internal/engine/memory"
)

// In a bubble nothing watches the process, so only asking first can keep to the limit.
func TestNoRefinerIsBuiltWithoutRoom(t *testing.T) {
	const states, limit = 2 << 20, 64 << 20
	g := Graph{First: identity(states + 1), Action: make([]uint32, states), To: make([]uint32, states)}
	for s := range g.Action {
		g.Action[s] = 1
	}
	p := newPartition(states)
	synctest.Test(t, func(t *testing.T) {
		ctx, release := memory.Keep(t.Context(), limit)
		defer release()
		if _, err := refineByChallenges(ctx, g, true, p, math.MaxInt); !errors.Is(err, memory.ErrExhausted) {
			t.Errorf("challenges: got %v", err)
		}
		if _, err := refineBySignature(ctx, g, true, p, math.MaxInt); !errors.Is(err, memory.ErrExhausted) {
			t.Errorf("signatures: got %v", err)
		}
		if _, _, err := Minimize(ctx, g, Weak); !errors.Is(err, memory.ErrExhausted) {
			t.Errorf("got %v", err)
		}
	})
}
