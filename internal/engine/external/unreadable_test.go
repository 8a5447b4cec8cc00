package external_test

import (
	"errors"
	"testing"

	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/testkit/sortedtest"
)

var errUnreadable = errors.New("the blob cannot be read")

// flaky blobs fail one read: the one that brings left to zero.
type flaky struct {
	sortedtest.Blobs
	left int
}

func (f *flaky) Get(ref sorted.Ref) ([]byte, error) {
	if f.left--; f.left == 0 {
		return nil, errUnreadable
	}
	return f.Blobs.Get(ref)
}

func TestAReadThatFailsWhileMarksSpreadIsReported(t *testing.T) {
	const n = 15
	for failing := 1; ; failing++ {
		g, blobs := tree(n), new(flaky)
		e := external.New(g, blobs, 1, 1<<26)
		p, err := e.Start()
		if err != nil {
			t.Fatal(err)
		}
		s := e.Resume(p, external.Bounds{})
		for err == nil && !s.Over {
			err = s.Step(t.Context())
		}
		s.Close()
		m, marksErr := e.NewMarks(t.Context(), p)
		if err := errors.Join(err, marksErr); err != nil {
			t.Fatal(err)
		}

		blobs.left = failing
		_, err = m.Spread(t.Context(), func(node external.Node, _ uint64) uint64 {
			if g.node(node.State) == n-1 {
				return 1
			}
			return 0
		})
		if blobs.left > 0 { // each read has had its turn
			return
		}
		if !errors.Is(err, errUnreadable) {
			t.Errorf("read %d: got %v", failing, err)
		}
	}
}
