package external_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/plait-go/plait/internal/engine/cycle"
	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/testkit/seeded"
	"github.com/plait-go/plait/internal/testkit/sortedtest"
)

func TestComponentsAgreeWithTarjans(t *testing.T) {
	seeded.Check(t, 60, func(t *rapid.T) { sameComponents(t, drawGraph(t, 4, 16, 40, 40, 400, 400, 2000)) })
}

func TestAChainOfComponentsOnManyPages(t *testing.T) {
	const n, ring = 36_000, 3
	g := &graph{make([][]edge, n), make([]search.Flags, n), 1 << 40}
	for i := range uint32(n) {
		g.edges[i] = []edge{{0, i/ring*ring + (i+1)%ring}, {1, min(2*i+1, n-1)}, {2, min(2*i+2, n-1)}}
	}
	seeded.Check(t, 1, func(t *rapid.T) { sameComponents(t, g) })
}

func sameComponents(t *rapid.T, m *graph) {
	blobs := new(sortedtest.Blobs)
	_, p := searchInStages(t, m, blobs, external.Bounds{})
	e := external.New(m, blobs, 1, 1<<19)
	h, err := e.NewHull(t.Context(), p, external.Query{Within: func([]uint64, search.Flags) bool { return true }})
	must(t, err)
	got := map[uint32]uint64{}
	must(t, e.Components(t.Context(), h, func(state []uint64, component uint64) { got[m.node(state)] = component }))
	h.States.Drop(blobs)
	checkNoLeak(t, blobs, p)

	g, err := search.Explore(t.Context(), m, search.Options{MaxMemory: 1 << 30}, nil)
	must(t, err)
	want, _ := cycle.Components(cycle.Graph{First: g.First, To: g.To}, nil)
	ours, theirs := map[uint32]uint64{}, map[uint64]uint32{}
	for s, component := range want {
		found := got[m.node(g.States.At(s))]
		if !slices.ContainsFunc(g.To[g.First[s]:g.First[s+1]], func(to uint32) bool { return want[to] == component }) && found == 0 {
			continue
		}
		if _, met := ours[component]; !met {
			ours[component] = found
		}
		if _, met := theirs[found]; !met {
			theirs[found] = component
		}
		if found == 0 || ours[component] != found || theirs[found] != component {
			t.Fatalf("state %d is in the wrong component", s)
		}
	}
}

func TestGloballyFairCyclesGoRoundBottomComponents(t *testing.T) {
	const longestTour = 5
	external.ShortTours(t, longestTour)
	outcomes := map[string]int{}
	seeded.Check(t, 200, func(t *rapid.T) {
		m, blobs := drawGraph(t, 4, 4, 8, 8, 16, 40), new(sortedtest.Blobs)
		q := external.Query{
			Within: func(_ []uint64, flags search.Flags) bool { return flags&hot != 0 },
			Taken:  func(_ []uint64, _ uint32, list []int32) []int32 { return list },
			Global: func(state []uint64, label uint32) ([]uint64, uint32, bool) { return state, label, true },
		}
		e, p := searchInStages(t, m, blobs, external.Bounds{})
		h, err := e.NewHull(t.Context(), p, q)
		for err == nil && !h.Tight(q) {
			err = e.Narrow(t.Context(), h, q)
		}
		must(t, err)
		g, err := search.Explore(t.Context(), m, search.Options{MaxMemory: 1 << 30}, nil)
		must(t, err)
		bottoms := cycle.Bottoms(cycle.Graph{First: g.First, To: g.To}, func(s uint32) bool { return g.Flags[s]&hot != 0 })
		if want := len(slices.Concat(bottoms...)); h.States.Len() != want {
			t.Fatalf("%d states are left; want %d", h.States.Len(), want)
		}
		if bottoms == nil {
			outcomes["none"]++
			return
		}
		lasso, err := e.Lasso(t.Context(), p, h, q)
		must(t, err)
		checkLasso(t, m, nil, lasso)
		bottom := bottoms[slices.IndexFunc(bottoms, func(states []uint32) bool {
			return slices.ContainsFunc(states, func(s uint32) bool { return m.node(g.States.At(int(s))) == m.node(lasso.Cycle[0].From) })
		})]
		if lasso.Abridged != (len(bottom) > longestTour) {
			t.Fatalf("a tour of %d states is abridged: %v", len(bottom), lasso.Abridged)
		} else if lasso.Abridged {
			outcomes["abridged"]++
		} else {
			outcomes["whole"]++
			checkTour(t, m, lasso.Cycle)
		}
		h.States.Drop(blobs)
		checkNoLeak(t, blobs, p)
	})
	if seeded.Full() && len(outcomes) < 3 {
		t.Errorf("too few kinds of graphs: %v", outcomes)
	}
}

func checkTour(t *rapid.T, m *graph, steps []external.Step) {
	for _, step := range steps {
		for _, e := range m.edges[m.node(step.From)] {
			if !slices.ContainsFunc(steps, func(s external.Step) bool { return m.node(s.From) == m.node(step.From) && s.Label == e.label }) {
				t.Fatalf("%v leaves out %v of %v", steps, e, step.From)
			}
		}
	}
}
