package external_test

import (
	"context"
	"errors"
	"testing"

	"pgregory.net/rapid"

	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/testkit/seeded"
	"github.com/plait-go/plait/internal/testkit/sortedtest"
)

// tree returns a binary tree of n nodes, with the root at 0.
func tree(n uint32) *graph {
	g := &graph{make([][]edge, n), make([]search.Flags, n), 1 << 40}
	for child := uint32(1); child < n; child++ {
		parent := (child - 1) / 2
		g.edges[parent] = append(g.edges[parent], edge{child % 2, child})
	}
	return g
}

func TestEachStopsWhenToldOrCancelled(t *testing.T) {
	seeded.Check(t, 1, func(t *rapid.T) {
		e, p := searchInStages(t, tree(100), new(sortedtest.Blobs), external.Bounds{})
		visits := 0
		must(t, e.Each(t.Context(), p, func(external.Node) bool {
			visits++
			return visits != 4
		}))
		if visits != 4 {
			t.Errorf("%d states were visited; want 4", visits)
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if err := e.Each(cancelled, p, func(external.Node) bool { return true }); !errors.Is(err, context.Canceled) {
			t.Errorf("cancelled: got %v", err)
		}
	})
}

func TestMarksStayWithTheirStatesOverManyPages(t *testing.T) {
	const n = 40_000
	seeded.Check(t, 1, func(t *rapid.T) {
		g := tree(n)
		e, p := searchInStages(t, g, new(sortedtest.Blobs), external.Bounds{})
		m, err := e.NewMarks(t.Context(), p)
		must(t, err)
		defer m.Drop()
		_, err = m.Spread(t.Context(), func(node external.Node, _ uint64) uint64 {
			if g.node(node.State) == n-1 {
				return 1
			}
			return 0
		})
		must(t, err)
		for node, want := range map[uint64]uint64{0: 1, n/2 - 1: 1, n - 1: 1, n - 2: 0, n / 2: 0} {
			if got, err := m.Of([]uint64{node}); err != nil || got != want {
				t.Errorf("node %d has %x, %v; want %x", node, got, err, want)
			}
		}
	})
}

// A pruning graph leaves out one step of each state.
type pruning struct {
	*graph
	pruned int
}

func (p *pruning) NewExpander() search.Expander { return &pruning{graph: p.graph} }
func (p *pruning) Pruned() int                  { return p.pruned }

func (p *pruning) Expand(ctx context.Context, states *search.States, out *search.Expansion) error {
	p.pruned += states.Len()
	return p.graph.Expand(ctx, states, out)
}

func TestPrunedStepsAreCounted(t *testing.T) {
	e := external.New(&pruning{graph: tree(100)}, new(sortedtest.Blobs), 1, 1<<26)
	p, err := e.Start()
	if err != nil {
		t.Fatal(err)
	}
	s := e.Resume(p, external.Bounds{})
	defer s.Close()
	for err == nil && !s.Over {
		err = s.Step(t.Context())
	}
	if got := p.Result(); err != nil || got.Pruned != 100 {
		t.Errorf("got %+v, %v", got, err)
	}
}
