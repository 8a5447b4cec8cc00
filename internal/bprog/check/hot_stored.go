package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/search"
)

func (r *storedRuns) cheap() bool { return false }

// hotRegion returns where a b-thread of the program's own is hot or, for nil, where anyone is.
func (r *storedRuns) hotRegion(table *learn.Table) region {
	if table == nil || len(r.hotTables()) == 1 {
		return r.region("hot", 0, func(_ []uint64, flags search.Flags) bool { return flags&learn.Hot != 0 })
	}
	return r.region(fmt.Sprint("hot b-thread ", table.Index), 0, func(state []uint64, _ search.Flags) bool {
		return isHot(r.Model.Local(r.program(state), table.Index))
	})
}

func isSpawned(table *learn.Table) bool { return table != nil && table.Origin != nil }

// hasHotCycle finds one cycle for all the spawned b-threads together, and so is true of one of their tables at most.
func (r *storedRuns) hasHotCycle(ctx context.Context, staysHot *learn.Table) (bool, error) {
	if isSpawned(staysHot) {
		err := r.followSpawned(ctx)
		return r.spawned != nil && r.followed(r.spawned.Cycle[0].From).Table == staysHot, err
	}
	return r.hasCycle(ctx, r.hotRegion(staysHot))
}

func (r *storedRuns) hasCycle(ctx context.Context, in region) (bool, error) {
	states, err := r.states(ctx)
	if err != nil {
		return false, err
	}
	return states.Exists(ctx, in.key, in.query)
}

func (r *storedRuns) hotCycle(ctx context.Context, staysHot *learn.Table) (finding, error) {
	lasso := r.spawned
	if !isSpawned(staysHot) {
		in := r.hotRegion(staysHot)
		states, err := r.states(ctx)
		if err == nil {
			lasso, err = states.Lasso(ctx, in.key, in.query)
		}
		if err != nil {
			return finding{}, err
		}
	}
	return finding{kind: HotCycle, path: lasso.Stem, cycle: labelsIn(lasso.Cycle), staysHot: staysHot, abridged: lasso.Abridged}, nil
}

// followSpawned looks for a fair cycle on which one copy of a spawned b-thread stays hot.
// Copies are alike in a state, so an overlay follows one: its word is a hot local state, or 0.
func (r *storedRuns) followSpawned(ctx context.Context) error {
	if r.spawnedSought {
		return nil
	}
	r.spawnedSought = true
	in := r.region("hot spawned b-thread", 1, func(state []uint64, flags search.Flags) bool { return state[0] != 0 && flags&learn.Hot != 0 })
	states, _, err := r.graph.Derive(ctx, in.key, newOverlay(r.model, []uint64{0}, r.follow), r.bounds)
	if err != nil {
		return err
	}
	exists, err := states.Exists(ctx, in.key, in.query)
	if exists && err == nil {
		r.spawned, err = states.Lasso(ctx, in.key, in.query)
	}
	return err
}

// follow goes on with a copy for as long as that is hot. With none, it may take up any.
func (r *storedRuns) follow(front []uint64, n *underlying) (search.Flags, error) {
	word := func(l *learn.Local) uint64 {
		if !isHot(l) {
			return 0
		}
		return uint64(l.Table.Index)<<32 | uint64(l.ID)
	}
	for i, e := range n.Labels {
		target := n.targets.At(i)
		if front[0] != 0 {
			l := r.followed(front)
			if step, woke := l.Known(int32(e)); woke {
				l = step.Next
			}
			n.add(e, target, word(l))
			continue
		}
		n.add(e, target, 0)
		for _, l := range slices.Compact(slices.Clone(r.Model.Spawned(r.program(target)))) {
			if isHot(l) {
				n.add(e, target, word(l))
			}
		}
	}
	return n.Flags, nil
}

func (r *storedRuns) followed(state []uint64) *learn.Local {
	return r.Tables.Threads[state[0]>>32].Locals[uint32(state[0])]
}

func labelsIn(steps []external.Step) (labels []uint32) {
	for _, step := range steps {
		labels = append(labels, step.Label)
	}
	return labels
}

// silenceWith returns the path to the nearest state with a flag in which the world may fall silent, or nil.
func (r *storedRuns) silenceWith(ctx context.Context, flag learn.Flags) (path *search.Path, err error) {
	if r.flags&flag == 0 {
		return nil, nil
	}
	err = r.graph.Do(func(e *external.Engine, p *external.Position) (err error) {
		path, err = e.Nearest(ctx, p, func(n external.Node) bool { return n.Flags&flag != 0 && r.silent(n) })
		return err
	})
	return path, err
}

func (r *storedRuns) hotSilence(ctx context.Context) ([]finding, error) {
	path, err := r.silenceWith(ctx, learn.HotIdle)
	if path == nil || err != nil {
		return nil, err
	}
	return []finding{{kind: HotEnd, path: path.Labels, shortest: true, ends: true}}, nil
}

func (r *storedRuns) hasFairRun(ctx context.Context) (bool, error) {
	if path, err := r.silenceWith(ctx, learn.Idle); path != nil || err != nil {
		return path != nil, err
	}
	return r.hasCycle(ctx, r.region("any", 0, func([]uint64, search.Flags) bool { return true }))
}
