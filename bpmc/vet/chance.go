package vet

import (
	"go/token"
	"go/types"
	"slices"
)

// checkChance reports what decides a b-thread's behaviour, other than events.
func (c *checker) checkChance(f *flow) {
	for _, v := range f.chances {
		c.report(v.pos, chanceCategory, "%s decides what %s does, but only events may; bring it in as an event", v.cause, f)
	}
	for _, v := range f.slice(func(v *value) bool { return v.orderless }) {
		if v.kind == mapOrder {
			c.report(v.pos, chanceCategory, "%s decides what %s does, and differs from run to run; sort the keys", v.cause, f)
		}
	}
}

// Most loops over a map count, test or gather a set, and their order does not
// matter. It does if they sync, if they make a list, or if they pick the first.

// inOrder returns v, which extends a list, as depending on the order of the maps
// that are being gone through since the list was declared.
func (w *walker) inOrder(v *value, list place) *value {
	if list.cell == nil || list.part {
		return v
	}
	for r := w.region; r != nil && (list.cell.owner != w.flow || list.cell.born <= r.start); r = r.parent {
		if r.order != nil {
			v = w.exact(v, r.order)
		}
	}
	return v
}

// leaveEarly notes that the elements which a path takes out of a loop over a map
// depend on its order. A search for one that is equal to something is taken to
// have one answer.
func (w *walker) leaveEarly(loop *region) {
	if loop.order == nil || w.region != loop && slices.ContainsFunc(w.region.conditions, func(v *value) bool { return v.op == token.EQL }) {
		return
	}
	for n := w.at; n.joins == nil && n.seq >= w.region.start; n = n.preds[0] {
		if n.leaf != nil && n.leaf.born <= loop.start && !isBasic(n.leaf.typ, types.IsBoolean) && reads(n.value, loop.elements, map[*value]bool{}) {
			n.value = w.exact(n.value, loop.order)
		}
	}
}

func reads(v *value, leaves []*cell, seen map[*value]bool) bool {
	if seen[v] {
		return false
	}
	seen[v] = true
	return v.kind == read && slices.Contains(leaves, v.leaf) ||
		slices.ContainsFunc(v.inputs, func(input *value) bool { return reads(input, leaves, seen) })
}
