package prover

import (
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
)

// listsKeys reports whether a column is the sorted keys of a map, or some of them, each once.
func (u *unit) listsKeys(sorted *flow.Term) bool {
	if sorted.Op != flow.Sorted {
		return false
	}
	list := sorted.Args[0]
	if list.Incoming == nil || !list.Home.Block.IsHeader() {
		return false
	}
	loop := list.Home.Block.Loop
	o := u.newUnordered(loop, nil, nil)
	var length *flow.Term
	return o.updates(list, func(t *flow.Term) (*flow.Term, bool) {
		if t.Op != flow.Concat || t.Args[0] != list || length != nil && length != t.Args[2] {
			return nil, false
		}
		length = t.Args[2]
		return nil, o.isOnlyKey(t.Args[1])
	}) && length != nil && o.countsFromZero(length)
}

// isOnlyKey reports whether a column begins with the whole key that the round has picked.
func (o *unordered) isOnlyKey(column *flow.Term) bool {
	if column.Op != flow.Update || column.Args[1] != o.Int(0) {
		return false
	}
	key := column.Args[2]
	m, picked := key.Aux.(*flow.MapLoop)
	return picked && key.IsExact() && len(m.Key) == 1 && m.Next.Block.Loop == o.loop
}

// countsFromZero reports whether a total starts at 0, and goes up by at most one in a round.
func (o *unordered) countsFromZero(total *flow.Term) bool {
	ways := slices.DeleteFunc(indices(total.Incoming), func(way int) bool { return total.Incoming[way] == o.Int(0) })
	return o.isTotal(total) && !slices.ContainsFunc(ways, func(way int) bool { return !o.loop.Contains(o.loop.Header.Preds[way]) }) &&
		o.updates(total, func(t *flow.Term) (*flow.Term, bool) {
			base, step := linear(t)
			return nil, base == total && step == 1
		})
}
