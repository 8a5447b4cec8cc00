package prover

import (
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// maxJoins is how many joins a reference is followed back through, to see that it is not nil.
const maxJoins = 3

// isSet reports whether a reference is not nil where some facts hold. That covers what is made on
// first use: on each way there, it has been tested, found in a map, or just stored.
func (c *control) isSet(t *flow.Term, facts *fact, joins int) bool {
	isNil := c.IsNil(t)
	if value, known := isNil.Bool(); known {
		return !value
	}
	for f := facts; f != nil; f = f.next {
		if f.cond == isNil && !f.holds || f.holds && c.isFound(t, f.cond) {
			return true
		}
	}
	if value := c.JustStored(t); value != nil {
		return c.isSet(value, facts, joins)
	}
	join := t.Home.Block
	if joins == 0 || len(join.Preds) < 2 || join.IsHeader() || c.Irreducible != nil {
		return c.neverNil(t)
	}
	return c.neverNil(t) || !slices.ContainsFunc(indices(join.Preds), func(way int) bool {
		return !c.isSet(c.Translate(t, join, way), c.factsAt(join.Preds[way]), joins-1)
	})
}

// isFound reports whether t is an element of a map that is not owned and has no nil in it, and cond says that its key is there.
func (c *control) isFound(t, cond *flow.Term) bool {
	if cond.Op != flow.Has || t.Op != flow.Select || t.Args[1] != cond.Args[1] {
		return false
	}
	keys, column := cond.Args[0], t.Args[0]
	if keys.Op != flow.Load || column.Op != flow.Load || column.Args[0].Var != nil || keys.Args[0] != column.Args[0] {
		return false
	}
	address := column.Args[1]
	return withoutFields(address) == keys.Args[1] && len(address.Cells) > 0 &&
		!slices.ContainsFunc(address.Cells, func(cell *pointsto.Cell) bool { return !c.Sets.ElementsNeverNil(cell) })
}
