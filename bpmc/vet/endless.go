package vet

import "slices"

// checkEndless reports the loops in which a b-thread's history grows without end.
func (c *checker) checkEndless(f *flow) {
	if f.stateless != no {
		return
	}
	for _, loop := range f.endlessLoops() {
		c.report(loop.syntax.Pos(), endlessCategory,
			"this loop syncs for ever with no label, so its states never repeat; call Label in it with the variables that change, or use bp.Loop").
			fix = c.labelLoop(f, loop)
	}
}

// endlessLoops leaves out those that a test can end: other b-threads may well see to it.
func (f *flow) endlessLoops() (loops []*region) {
	for _, r := range f.loops {
		repeats := len(r.head.preds) > 1
		if r.kind == forRegion && repeats && !r.escapes && f.has(r, sync, loopEntry) && !f.has(r, unknown) && !f.labelsIn(r) {
			loops = append(loops, r)
		}
	}
	return loops
}

// labelsIn reports whether Label is called in r. A call inside a further bp.Loop does
// not count, as the states there still depend on the way to that loop.
func (f *flow) labelsIn(r *region) bool {
	return slices.ContainsFunc(f.nodes[r.start:r.end], func(n *node) bool {
		return n.kind == label && n.region.rounds() == r.rounds()
	})
}
