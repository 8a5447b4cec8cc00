package external

import (
	"context"
	"testing"

	"github.com/plait-go/plait/internal/engine/external/sorted"
)

// ShortTours has lassos abridged beyond the given number of states, until the test ends.
func ShortTours(t testing.TB, states int) {
	old := maxTour
	maxTour = states
	t.Cleanup(func() { maxTour = old })
}

// Components tells of each state of a hull which component it is in.
func (e *Engine) Components(ctx context.Context, h *Hull, tell func(state []uint64, component uint64)) error {
	d, err := e.decompose(ctx, h.States)
	defer d.drop()
	c := sorted.NewCursor(e.blobs, h.States)
	for c.Seek(nil); c.State() != nil; c.Next() {
		tell(c.State(), *d.above.at(c.Position()))
	}
	return err
}
