package external

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/plait-go/plait/internal/engine/cycle"
	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/stateset"
)

// covering returns the components of hull that take every transition which their states
// stand for. A globally fair cycle goes all round a bottom component of the model
// underneath, so no part of any other component holds one.
//
// It sorts a record for each transition: its component, what it stands for, and 0 if it stays
// in that component or else 1. After those of a component come records of its states.
func (e *Engine) covering(ctx context.Context, hull sorted.Run, q *Query) (sorted.Run, error) {
	const member = math.MaxUint64 // in place of a label
	d, err := e.decompose(ctx, hull)
	defer d.drop()
	if err != nil {
		return nil, err
	}
	err = d.follow(ctx, func(w *worker, i, j int, source uint64) bool {
		component := *of(d.above, source)
		state, label, stands := q.Global(w.batch.At(i), w.out.Labels[j])
		d.record = append(d.record, component, uint64(label))
		d.pad(state)
		return stands && component != 0
	}, func(words []uint64, target uint64, inside bool) {
		d.record = append(append(d.record[:0], words[:2+d.width]...), 1)
		if inside && *of(d.above, target) == words[0] {
			d.record[2+d.width] = 0
		}
		d.put(d.record...)
	})
	c := sorted.NewCursor(e.blobs, hull)
	for c.Seek(nil); err == nil && c.State() != nil; c.Next() {
		if component := *d.above.at(c.Position()); component != 0 {
			d.record = append(d.record[:0], component, member)
			d.pad(c.State())
			d.put(append(d.record, 0)...)
		}
	}
	records, err := d.take(ctx, cmp.Or(err, c.Err(), d.above.err))
	if err != nil {
		return nil, err
	}
	defer records.Drop(e.blobs)
	e.freeSorters()
	var spoilt uint64
	var taken []uint64
	return d.take(ctx, d.each(ctx, records, func(record []uint64) {
		switch what := record[:2+d.width]; {
		case record[0] == spoilt:
		case record[1] == member:
			d.put(what[2:]...)
		case record[2+d.width] == 0:
			taken = append(taken[:0], what...)
		case !slices.Equal(what, taken):
			spoilt = record[0]
		}
	}))
}

// maxTour is the most states whose every transition is put into a lasso.
var maxTour = 2000

// tour returns a globally fair cycle from a state of hull that is on one, or nil if too many
// states follow that one.
func (e *Engine) tour(ctx context.Context, hull sorted.Run, start []uint64, q *Query) ([]Step, error) {
	below, err := e.below(ctx, hull, start)
	defer below.Drop(e.blobs)
	if err != nil || below.Len() > maxTour {
		return nil, err
	}
	var states search.States
	c := sorted.NewCursor(e.blobs, below)
	for c.Seek(nil); c.State() != nil; c.Next() {
		states.Append(c.State())
	}
	var out search.Expansion
	if err := cmp.Or(c.Err(), out.Fill(ctx, e.workers[0].expander, &states)); err != nil {
		return nil, err
	}
	t := newSmallGraph(&states, &out, start, q)
	lasso, err := cycle.Find(ctx, t.Graph, t.query())
	if lasso == nil || len(lasso.Stem) > 0 {
		return nil, cmp.Or(err, errNotTight)
	}
	var steps []Step
	for _, edge := range lasso.Cycle {
		steps = append(steps, t.steps[edge])
	}
	return steps, nil
}

// A smallGraph is some states in memory, with a strong condition for each transition that they stand for.
type smallGraph struct {
	cycle.Graph
	kinds      []cycle.Kind
	steps      []Step    // by edge
	conditions [][]int32 // by edge, as Query.Taken lists them
}

// newSmallGraph is given the states in order, and numbers them round from start.
func newSmallGraph(states *search.States, out *search.Expansion, start []uint64, q *Query) *smallGraph {
	n := states.Len()
	find := func(state []uint64) (int, bool) {
		return sort.Find(n, func(i int) int { return sorted.Compare(state, states.At(i)) })
	}
	first, _ := find(start)
	g := &smallGraph{Graph: cycle.Graph{First: []uint32{0}}, kinds: slices.Clone(q.Kinds)}
	numbers := map[string]int32{}
	for node := range n {
		i := (first + node) % n
		for j, end := out.Span(i); j < end; j++ {
			to := n // which is no state
			if at, inside := find(out.Targets.At(j)); inside {
				to = (at - first + n) % n
			}
			step := Step{states.At(i), out.Labels[j]}
			conditions := q.Taken(step.From, step.Label, nil)
			if state, label, stands := q.Global(step.From, step.Label); stands {
				key := fmt.Sprint(stateset.Trim(state), label)
				if _, known := numbers[key]; !known {
					numbers[key] = int32(len(g.kinds))
					g.kinds = append(g.kinds, cycle.Strong)
				}
				conditions = append(conditions, numbers[key])
			}
			g.To = append(g.To, uint32(to))
			g.steps = append(g.steps, step)
			g.conditions = append(g.conditions, conditions)
		}
		g.First = append(g.First, uint32(len(g.To)))
	}
	return g
}

func (g *smallGraph) query() cycle.Query {
	return cycle.Query{
		Kinds: g.kinds,
		Enabled: func(state uint32, list []int32) []int32 {
			all := slices.Concat(g.conditions[g.First[state]:g.First[state+1]]...)
			return append(list, slices.DeleteFunc(all, func(c int32) bool { return c < 0 })...)
		},
		Taken: func(_, edge uint32, list []int32) []int32 {
			for _, c := range g.conditions[edge] {
				list = append(list, max(c, ^c))
			}
			return list
		},
	}
}
