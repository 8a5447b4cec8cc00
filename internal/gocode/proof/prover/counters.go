package prover

import (
	"go/token"
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// A label that takes in a counter or a list which only feeds a log is true, but its states never
// repeat. So no fix may write one.

// tallyIn returns a write that adds to something which a name would show, and on which nothing depends. It may be nil.
func (u *unit) tallyIn(n *name) *flow.Use {
	var shown []*pointsto.Cell
	for _, leaf := range n.leaves {
		shown = append(shown, u.Reach(leaf)...)
		for leaf.Op != flow.Load && len(leaf.Args) > 0 {
			leaf = leaf.Args[0]
		}
		if leaf.Op == flow.Load {
			shown = append(shown, leaf.Args[1].Cells...)
		}
	}
	for _, use := range u.Events.Uses {
		if use.Write && use.Value != nil && use.Block.Loop != nil && addsToOld(use.Value) && flow.Intersect(use.Cells, shown) && !u.dependsOn(use.Cells) {
			return use
		}
	}
	return nil
}

// addsToOld reports whether a value, as the source has it, is a sum or an append that begins with what is in memory.
func addsToOld(value *flow.Term) bool {
	var old *flow.Term
	switch {
	case value.Op == flow.Update:
		return addsToOld(value.Args[2])
	case value.Op == flow.Binary && (value.Aux == token.ADD || value.Aux == token.SUB):
		old = value.Args[0]
	case value.Op == flow.Fresh:
		old = value.Aux.(*flow.Allocation).Base
	}
	return old != nil && (old.Op == flow.Load || old.Op == flow.Select)
}

// dependsOn reports whether a relevant term reads one of some cells.
func (u *unit) dependsOn(cells []*pointsto.Cell) bool {
	class := u.Class(cells)
	return u.unresolved[class] || slices.ContainsFunc(u.relevant.withOp(flow.Load), func(t *flow.Term) bool { return flow.Intersect(t.Args[1].Cells, cells) })
}
