package bpmc

import (
	"context"
	"slices"

	"github.com/plait-go/plait/internal/cycle"
	"github.com/plait-go/plait/internal/learn"
	"github.com/plait-go/plait/internal/search"
)

// wholeGraphStates is the size up to which the whole graph is built before a hot
// cycle is sought, so that the path to it is a shortest one. In a larger graph the
// first cycle that turns up will do.
const wholeGraphStates = 10_000_000

// hotCycle looks for a fair cycle of hot states, after a search that found none of
// the other violations.
func (s *session) hotCycle(ctx context.Context, before search.Result) (found *finding, cut search.Cut, err error) {
	var enough func(*search.Graph) bool
	if before.Cut != search.NotCut || before.States > wholeGraphStates {
		enough = func(g *search.Graph) bool {
			found, err = s.hotCycleIn(ctx, g)
			return err != nil || found != nil && found.staysHot != nil
		}
	}
	g, exploreErr := searching(s, func(opts search.Options) (*search.Graph, error) { return search.Explore(ctx, s.model, opts, enough) })
	if exploreErr != nil {
		return nil, 0, exploreErr
	}
	if err == nil && (found == nil || found.staysHot == nil) && g.Cut != search.ByContext {
		found, err = s.hotCycleIn(ctx, g)
	}
	if err != nil && err == ctx.Err() { //nolint:errorlint // cycle.Find returns it as it is
		return found, search.ByContext, nil
	}
	return found, g.Cut, err
}

// hotCycleIn prefers a cycle on which one b-thread stays hot, and then a short path to it.
func (s *session) hotCycleIn(ctx context.Context, g *search.Graph) (*finding, error) {
	q, err := s.fairness(g)
	if err != nil {
		return nil, err
	}
	graph := cycle.Graph{First: g.First, To: g.To}
	hot := func(state uint32) bool { return g.Flags[state]&learn.Hot != 0 }
	hotThreads := slices.DeleteFunc(slices.Clone(s.tables.Threads), func(t *learn.Table) bool {
		return !slices.ContainsFunc(t.Locals, func(l *learn.Local) bool { return l.Flags&learn.Hot != 0 })
	})
	var anyone, best *cycle.Lasso
	var staysHot *learn.Table
	if alone := len(hotThreads) == 1 && hotThreads[0].Origin == nil; !alone && !s.opts.HotPerThread {
		q.Within = hot
		if anyone, err = cycle.Find(ctx, graph, q); anyone == nil {
			return nil, err
		}
	}
	for _, table := range hotThreads {
		var lasso *cycle.Lasso
		if table.Origin == nil {
			q.Within = func(state uint32) bool {
				return hot(state) && s.model.Local(g.States.At(int(state)), table.Index).Flags&learn.Hot != 0
			}
			lasso, err = cycle.Find(ctx, graph, q)
		} else {
			lasso, err = s.spawnedHotCycle(ctx, g, q, table)
		}
		if err != nil {
			return nil, err
		}
		if lasso != nil && (best == nil || len(lasso.Stem) < len(best.Stem)) {
			best, staysHot = lasso, table
		}
	}
	if best == nil {
		if best = anyone; best == nil {
			return nil, nil
		}
	}
	return &finding{kind: HotCycle, path: labelsOf(g, best.Stem), cycle: labelsOf(g, best.Cycle), shortest: g.Whole(), staysHot: staysHot}, nil
}

func labelsOf(g *search.Graph, edges []uint32) []uint32 {
	labels := make([]uint32, len(edges))
	for i, edge := range edges {
		labels[i] = g.Labels[edge]
	}
	return labels
}

// spawnedHotCycle finds a fair cycle on which one copy of a spawned b-thread stays
// hot. Copies are alike in a state, so one is followed in a graph of its own, whose
// nodes pair a state with a hot local state in it. Node 0 leads to all the others.
func (s *session) spawnedHotCycle(ctx context.Context, g *search.Graph, q cycle.Query, table *learn.Table) (*cycle.Lasso, error) {
	type node struct {
		state uint32
		local *learn.Local
	}
	nodes, index := []node{{}}, map[node]uint32{}
	followed := cycle.Graph{First: []uint32{0}}
	for state := range uint32(len(g.Flags)) {
		for _, l := range s.model.Crowd(g.States.At(int(state))) {
			if n := (node{state, l}); l.Table == table && l.Flags&learn.Hot != 0 && !l.Status().Ended && index[n] == 0 {
				index[n], nodes = uint32(len(nodes)), append(nodes, n)
				followed.To = append(followed.To, index[n])
			}
		}
	}
	origin := make([]uint32, len(followed.To)) // g's edge for each of followed's
	followed.First = append(followed.First, uint32(len(followed.To)))
	for _, n := range nodes[1:] {
		for edge := g.First[n.state]; edge < g.First[n.state+1]; edge++ {
			next := node{g.To[edge], n.local}
			if step, woke := n.local.Known(int32(g.Labels[edge])); woke {
				next.local = step.Next
			}
			if to := index[next]; to != 0 {
				followed.To, origin = append(followed.To, to), append(origin, edge)
			}
		}
		followed.First = append(followed.First, uint32(len(followed.To)))
	}
	lasso, err := cycle.Find(ctx, followed, cycle.Query{
		Kinds:   q.Kinds,
		Enabled: func(n uint32, list []int32) []int32 { return q.Enabled(nodes[n].state, list) },
		Taken:   func(n, edge uint32, list []int32) []int32 { return q.Taken(nodes[n].state, origin[edge], list) },
	})
	if lasso == nil {
		return nil, err
	}
	lasso.Stem = cycle.Graph{First: g.First, To: g.To}.PathTo(nodes[followed.Source(lasso.Cycle[0])].state)
	for i, edge := range lasso.Cycle {
		lasso.Cycle[i] = origin[edge]
	}
	return lasso, nil
}
