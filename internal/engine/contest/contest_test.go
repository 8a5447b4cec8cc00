package contest

import (
	"testing"

	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/symbolic"
)

func TestTheSymbolicEngineGoesOnWithTheMemoryOfTheExplicitOne(t *testing.T) {
	const limit = 1 << 20
	c := &Contest{MaxMemory: limit}
	c.Explicit = func(pause search.Pause) (bool, error) {
		if err := pause(search.Turn{Work: headStart, Workers: 1, Bytes: limit / 2}); err != nil {
			return false, err
		}
		c.States.SetInt64(limit) // as if the other had found more than this one can ever hold
		return false, pause(search.Turn{Workers: 1, Bytes: limit})
	}
	var held int64
	c.Symbolic = func(m *symbolic.Meter) (int, error) {
		for range 100 {
			m.Spend(headStart)
		}
		held = c.pool.Used()
		return 0, nil
	}
	outcome, err := c.Run(t.Context())
	if err != nil || outcome.ExplicitEnded || !outcome.SymbolicAnswered || held != 0 {
		t.Errorf("got %+v, %v, with %d bytes still held", outcome, err, held)
	}
}
