package prover

import (
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
)

// In q = append(q, &job{id: next(t)}), the job is made after the label and before the Sync. Nothing
// that the label shows can refer to it yet, and so it changes nothing of what the label says.

// onlyAdds reports whether a version of memory differs from an earlier one only in what has been allocated since.
func onlyAdds(version, earlier *flow.Term) bool {
	return earlier != nil && withoutNew(version, earlier.Home) == earlier
}

// withoutNew goes back past the stores to memory that has been allocated since a point.
func withoutNew(version *flow.Term, since flow.Point) *flow.Term {
	for since.Before(version.Home) {
		switch {
		case version.Op == flow.Havoc && version.Aux == true:
		case version.Op == flow.Store && flow.Root(version.Args[1]).IsNew() && since.Before(flow.Root(version.Args[1]).Home):
		default:
			return version
		}
		version = version.Args[0]
	}
	return version
}

// isNewTo reports whether a reference is to memory that was made after a holder, and after the last change to all that the holder leads to.
func (d *demand) isNewTo(r, holder reference) bool {
	made := flow.Root(r.term)
	if r.holder || !made.IsNew() || !holder.term.Home.Before(made.Home) {
		return false
	}
	before := flow.Point{Block: made.Home.Block, Index: made.Home.Index - 1}
	return !slices.ContainsFunc(d.Classes(d.Reach(holder.term)), func(class *flow.Variable) bool {
		version := d.memory(class)
		return version != nil && !withoutNew(version, before).Home.Before(made.Home)
	})
}
