package vet

import (
	"cmp"
	"go/token"
	"slices"
	"strings"
)

// checkLabels reports the variables that tell apart states which the checker merges.
func (c *checker) checkLabels(f *flow) {
	for _, n := range f.nodes {
		switch n.kind {
		case roundHead:
			c.checkRounds(f, n)
		case sync, loopEntry:
			if id := f.identityAt(n); len(id.labels) > 0 || f.stateless == yes {
				c.reportMissing(id, id.missing())
			}
		}
	}
}

// liveAt returns the b-thread's own leaves that are live at n, oldest first.
func (f *flow) liveAt(n *node) []*cell {
	leaves := slices.DeleteFunc(slices.Clone(n.live), func(leaf *cell) bool { return leaf.owner != f && !f.isGiven(leaf) })
	slices.SortFunc(leaves, func(a, b *cell) int { return cmp.Or(a.born-b.born, cmp.Compare(a.name, b.name)) })
	return leaves
}

// missing returns live leaves that would make the identity complete. It leaves out
// those that follow from older ones.
func (id *identity) missing() (leaves []*cell) {
	for _, leaf := range id.liveAt(id.at) {
		if v := id.canonical(id.valueAt(leaf, id.at)); !id.follows(v) {
			id.known[v], leaves = true, append(leaves, id.original(leaf, v))
		}
	}
	return leaves
}

// original returns the leaf that the user would name for leaf, which holds v. That is
// another where leaf lives on only in a closure, as a parameter of the function that
// made a predicate does.
func (id *identity) original(leaf *cell, v *value) *cell {
	if leaf.owner != id.flow || leaf.frame.region.contains(id.at) {
		return leaf
	}
	for _, n := range id.nodes[:id.at.seq] {
		if n.leaf != nil && n.leaf.owner == id.flow && n.leaf.frame.region.contains(id.at) && id.canonical(id.valueAt(n.leaf, id.at)) == v {
			return n.leaf
		}
	}
	return leaf
}

// reportMissing reports each leaf where it can be mended.
func (c *checker) reportMissing(id *identity, leaves []*cell) {
	groups := map[spot][]*cell{}
	for _, leaf := range leaves {
		at := c.spotFor(id, leaf)
		groups[at] = append(groups[at], leaf)
	}
	what := "Sync"
	if id.at.kind == loopEntry {
		what = "bp.Loop"
	}
	for at, leaves := range groups {
		fault := "is missing from its label"
		if len(id.labels) == 0 {
			fault = "the b-thread is Stateless"
		}
		where := "this " + what
		if line := c.line(id.at.syntax.Pos()); at.pos != id.at.syntax.Pos() && line != c.line(at.pos) {
			where = "the " + what + " at " + line
		}
		subject := list(leaves) + " changes and is"
		if len(leaves) > 1 {
			subject, fault = list(leaves)+" change and are", strings.Replace(fault, "is missing", "are missing", 1)
		}
		c.report(at.pos, labelCategory, "%s live across %s, but %s", subject, where, fault).fix = c.addToLabel(at, leaves)
	}
}

// checkRounds reports what one round of a bp.Loop hands to the next, other than the
// loop's value. No label can mend that: the checker starts a round from the value alone.
func (c *checker) checkRounds(f *flow, head *node) {
	for _, leaf := range f.liveAt(head) {
		if v := f.canonical(f.valueAt(leaf, head)); leaf.variable != nil && v.kind == phi && v.node == head {
			write := f.writes[leaf][slices.IndexFunc(f.writes[leaf], head.joins.contains)]
			c.report(write.syntax.Pos(), labelCategory,
				"%s changes from one round of the bp.Loop at %s to the next, but is missing from the loop's value; make it a field of that value",
				leaf.name, c.line(head.syntax.Pos()))
		}
	}
}

func list(leaves []*cell) string {
	names := make([]string, len(leaves))
	for i, leaf := range leaves {
		if names[i] = leaf.name; rangeKey(leaf) != nil {
			names[i] = rangeKey(leaf).Name
		}
	}
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " and " + names[last]
}

// A spot is where to report a leaf and, if one of the others is set, how to add it.
type spot struct {
	pos    token.Pos
	label  *node // add it to this call of Label
	before *site // call Label before this statement
}

func (c *checker) spotFor(id *identity, leaf *cell) spot {
	same := func(n *node) bool {
		return id.canonical(id.valueAt(leaf, n)) == id.canonical(id.valueAt(leaf, id.at))
	}
	if len(id.labels) == 1 {
		if n := id.labels[0]; c.bpName(n.syntax) == "Label" && c.visible(leaf, n.syntax.Pos()) && same(n) {
			return spot{pos: n.syntax.Pos(), label: n}
		}
	}
	fallback := spot{pos: id.at.syntax.Pos()}
	for s := id.at.site; s != nil && s.stmt != nil; s = s.frame.caller {
		if c.visible(leaf, s.stmt.Pos()) && same(s.before) && id.syncsFirst(s, id.at) {
			return spot{pos: s.stmt.Pos(), before: s}
		}
		if s.frame == leaf.frame {
			fallback.pos = s.stmt.Pos()
		}
	}
	return fallback
}

// syncsFirst reports whether a label given before a statement would always be the
// one that n, inside it, has.
func (f *flow) syncsFirst(s *site, n *node) bool {
	for r := n.region; r != nil && r.start >= s.start; r = r.parent {
		if r.head != nil {
			return false
		}
	}
	return !f.has(&region{start: s.start, end: n.seq}, sync, loopEntry, unknown)
}
