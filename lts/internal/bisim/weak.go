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
	if err := g.room(24, 56); err != nil { // to contract it, and for the splitter
		return Graph{}, nil, err
	}
	g, sorted := contract(g, Weak)
	p := newPartition(g.states())
	if err := refineWeakly(ctx, g, p, patience*g.size()); err != nil {
		return Graph{}, nil, err
	}
	return g.merge(p.blockOf, len(p.blocks), false), through(through(class, sorted), p.blockOf), nil
}

// refineWeakly refines the trivial partition p to weak bisimulation. Splitters and
// challenges are each quick where the other is slow, so they take turns, with a limit on
// their work that doubles. Internal steps must lead to lower states.
func refineWeakly(ctx context.Context, g Graph, p *partition, limit int) error {
	w := newSplitter(g, p)
	for ; ; limit *= 2 {
		if done, err := w.refine(ctx, limit); done || err != nil {
			return err
		}
		if done, err := refineByChallenges(ctx, g, true, p, limit); done || err != nil {
			return err
		}
	}
}

// A splitter refines a partition to weak bisimulation, as Kanellakis and Smolka do:
// it splits every block by whether its states have a weak step into some block.
// Weak steps, of which there may be n² for each action, are found by searching
// backward and never stored. Small blocks go first, so that a large one is not
// searched again for each state that it loses.
type splitter struct {
	*partition
	into    predecessors // tagged with their actions
	queue   worklist
	waiting []bool // by block
	// used is the size that a block had when it was last split by. While it has that
	// size, every block is stable under it.
	used   []uint32
	credit int // the work left in this turn

	found   stateSet
	steps   []uint64
	touched []uint32
}

func newSplitter(g Graph, p *partition) *splitter {
	return &splitter{
		partition: p,
		into:      g.predecessors(g.Action),
		waiting:   make([]bool, g.states()),
		used:      make([]uint32, g.states()),
		found:     newStateSet(g.states()),
	}
}

// refine goes on from the partition as it now is. It reports whether it came to the end
// within a limit on its work.
func (w *splitter) refine(ctx context.Context, limit int) (done bool, err error) {
	w.credit = limit
	for b := range uint32(len(w.blocks)) {
		if w.used[b] != w.blocks[b].size() {
			w.enqueue(b)
		}
	}
	for !w.queue.empty() && !w.finished() {
		b, _ := w.queue.pop()
		if !w.waiting[b] {
			continue
		}
		w.waiting[b] = false
		size := w.blocks[b].size()
		if !w.splitBy(ctx, b) {
			return w.finished(), ctx.Err()
		}
		w.used[b] = size
	}
	return true, nil
}

func (w *splitter) enqueue(b uint32) {
	w.waiting[b] = true
	w.queue.push(b, levelOf(w.blocks[b].size()))
}

// splitBy makes every block stable under weak steps into b, as b is now. It reports
// whether it got that far.
func (w *splitter) splitBy(ctx context.Context, b uint32) bool {
	stopped := func() bool { return w.credit < 0 || w.finished() || ctx.Err() != nil }
	if stopped() {
		return false
	}
	w.found.clear()
	for _, s := range w.members(b) {
		w.found.add(s)
	}
	w.splitByFound()
	w.steps = w.steps[:0]
	for _, s := range w.found.list {
		for t, end := w.into.visible(s); t < end; t++ {
			w.steps = append(w.steps, pair(w.into.tags[t], w.into.from[t]))
		}
	}
	slices.Sort(w.steps)
	w.credit -= len(w.steps)
	for steps := w.steps; len(steps) > 0; {
		if stopped() {
			return false
		}
		w.found.clear()
		for action := steps[0] >> 32; len(steps) > 0 && steps[0]>>32 == action; steps = steps[1:] {
			w.found.add(uint32(steps[0]))
		}
		w.splitByFound()
	}
	return true
}

// splitByFound adds to found what can reach it by internal steps, and splits that
// off from every block.
func (w *splitter) splitByFound() {
	for i := 0; i < len(w.found.list); i++ {
		internal := w.into.internal(w.found.list[i])
		w.credit -= 1 + len(internal)
		for _, from := range internal {
			w.found.add(from)
		}
	}
	w.touched = w.touched[:0]
	for _, s := range w.found.list {
		if b := w.blockOf[s]; w.mark(s) && len(w.marked(b)) == 1 {
			w.touched = append(w.touched, b)
		}
	}
	for _, b := range w.touched {
		if fresh, parted := w.splitMarked(b); parted {
			w.enqueue(fresh)
			w.enqueue(b)
		}
	}
}
