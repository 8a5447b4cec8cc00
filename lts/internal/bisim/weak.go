package bisim

import (
	"context"
	"slices"
)

func minimizeWeak(ctx context.Context, g Graph) (Graph, []uint32, error) {
	g, class, err := Minimize(ctx, g, Branching)
	if err != nil || !slices.Contains(g.Action, tau) {
		return g, class, err
	}
	p := newPartition(g.states())
	if err := refineBySplitters(ctx, g, p); err != nil {
		return Graph{}, nil, err
	}
	return g.merge(p.blockOf, len(p.blocks), false), through(class, p.blockOf), nil
}

// A splitter refines a partition to weak bisimulation, as Kanellakis and Smolka do:
// it splits every block by whether its states have a weak step into some block.
// Weak steps, of which there may be n² for each action, are found by searching
// backward and never stored. Small blocks go first, so that a large one is not
// searched again for each state that it loses.
type splitter struct {
	*partition
	into    predecessors
	work    worklist
	waiting []bool // by block

	seen    []bool
	found   []uint32
	steps   []uint64
	touched []uint32
	keys    []uint32
}

func refineBySplitters(ctx context.Context, g Graph, p *partition) error {
	w := splitter{partition: p, into: g.predecessors(true), seen: make([]bool, g.states()), waiting: make([]bool, g.states())}
	w.enqueue(0)
	for !w.work.empty() && !p.finished() {
		if b, _ := w.work.pop(); w.waiting[b] {
			w.waiting[b] = false
			if err := w.splitBy(ctx, b); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *splitter) enqueue(b uint32) {
	w.waiting[b] = true
	w.work.push(b, levelOf(w.blocks[b].size()))
}

// splitBy makes every block stable under weak steps into b, as b is now.
func (w *splitter) splitBy(ctx context.Context, b uint32) error {
	w.found = w.found[:0]
	for _, s := range w.members(b) {
		w.find(s)
	}
	w.splitByFound()
	w.steps = w.steps[:0]
	for _, s := range w.found {
		for t, end := w.into.visible(s); t < end; t++ {
			w.steps = append(w.steps, pair(w.into.action[t], w.into.from[t]))
		}
	}
	slices.Sort(w.steps)
	for steps := w.steps; len(steps) > 0 && !w.finished() && ctx.Err() == nil; {
		w.found = w.found[:0]
		for action := steps[0] >> 32; len(steps) > 0 && steps[0]>>32 == action; steps = steps[1:] {
			w.find(uint32(steps[0]))
		}
		w.splitByFound()
	}
	return ctx.Err()
}

func (w *splitter) find(s uint32) {
	if !w.seen[s] {
		w.seen[s], w.found = true, append(w.found, s)
	}
}

// splitByFound adds to found what can reach it by internal steps, and splits that
// off from every block.
func (w *splitter) splitByFound() {
	for i := 0; i < len(w.found); i++ {
		for _, from := range w.into.internal(w.found[i]) {
			w.find(from)
		}
	}
	w.touched = w.touched[:0]
	for _, s := range w.found {
		w.seen[s] = false
		if b := w.blockOf[s]; w.mark(s) && len(w.marked(b)) == 1 {
			w.touched = append(w.touched, b)
		}
	}
	for _, b := range w.touched {
		marked, fresh := len(w.marked(b)), len(w.blocks)
		for len(w.keys) < marked {
			w.keys = append(w.keys, 1)
		}
		if w.split(b, w.keys[:marked], 1); len(w.blocks) > fresh {
			w.enqueue(uint32(fresh))
			w.enqueue(b)
		}
	}
}
