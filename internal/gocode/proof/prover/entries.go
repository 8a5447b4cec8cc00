package prover

import (
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
)

// A round of a range over a map may do what it likes with memory that no other round touches: what
// it makes itself, and what its entry refers to, if no object is ever put under two keys.

// isPrivate reports whether an address is in memory that only its own round can get at in this way.
func (o *unordered) isPrivate(address *flow.Term) bool {
	private := true
	o.origins(address, func(t *flow.Term) bool {
		switch {
		case t.Op == flow.Const:
		case !o.inside(t) || o.isTotal(t) || t.Op == flow.Carried:
			private = false
		case isOpaque(t):
			private = private && t.Op == flow.Select && t.Args[1] == o.key && o.entries.areApart(t.Args[0])
		}
		return private && !t.IsNew()
	})
	return private
}

// writesPrivately reports whether all the stores of the loop to a class of memory are private.
func (o *unordered) writesPrivately(class *flow.Variable) bool {
	return o.allStores(class, func(store *flow.Term) bool { return o.isPrivate(store.Args[1]) })
}

// followsFromEntries reports whether a total is memory that each round writes privately, with nothing
// of the others', or is what such memory has at a fixed place.
func (o *unordered) followsFromEntries(t *flow.Term) bool {
	switch {
	case !o.inside(t):
		return true
	case t.IsMemory():
		return o.isTotal(t) && o.allStores(t.Var, func(store *flow.Term) bool { return o.isPrivate(store.Args[1]) && o.allClean(store.Args[1:]) })
	}
	return slices.Contains([]flow.Op{flow.Load, flow.Field, flow.Len, flow.IsNil}, t.Op) &&
		!slices.ContainsFunc(t.Args, func(arg *flow.Term) bool { return !o.followsFromEntries(arg) })
}

// onlyFills reports whether the loop writes only the memory that it makes.
func (o *unordered) onlyFills(memory *flow.Term) bool {
	return o.allStores(memory.Var, func(store *flow.Term) bool { return o.isPrivate(store.Args[1]) && !o.isOld(store.Args[1]) })
}

// isOld reports whether a private address may be in an entry, as opposed to new memory.
func (o *unordered) isOld(address *flow.Term) (old bool) {
	o.origins(address, func(t *flow.Term) bool {
		old = old || isOpaque(t) || t.Op == flow.Fresh && !t.IsNew()
		return !old && !t.IsNew()
	})
	return old
}

func (o *unordered) allStores(class *flow.Variable, test func(store *flow.Term) bool) bool {
	memory := o.Version(class, o.loop.Header.Start())
	return o.isTotal(memory) && o.updates(memory, func(t *flow.Term) (*flow.Term, bool) {
		if t.Op != flow.Store {
			return nil, false
		}
		return t.Args[0], test(t)
	})
}

// entries finds out whether the objects in some columns are each under one key.
type entries struct {
	*unit
	seen map[*flow.Term]bool
	// puts has, for each allocation, the one Update or Store that puts it under a key.
	puts   map[*flow.Term]*flow.Term
	failed bool
}

func (u *unit) newEntries() *entries {
	return &entries{unit: u, seen: map[*flow.Term]bool{}, puts: map[*flow.Term]*flow.Term{}}
}

// beginsEmpty reports whether the unit makes all the memory that it owns.
func (u *unit) beginsEmpty() bool {
	return u.IsBody && len(u.Given) == 0 && !u.Top.Shared && u.Irreducible == nil
}

// areApart reports whether no object is under two keys, in a column and those that were asked about
// before. It goes back through all that the column may have come from, or a version of memory.
func (e *entries) areApart(t *flow.Term) bool {
	if e.seen[t] || t.Op == flow.Const {
		return !e.failed
	}
	e.Spend()
	e.seen[t] = true
	var earlier []*flow.Term
	ok := e.Irreducible == nil
	switch {
	case t.Incoming != nil:
		earlier = t.Incoming
	case t.Op == flow.Update:
		ok = ok && e.putsOnce(t, t)
		earlier = t.Args[:1]
	case t.Op == flow.Load:
		ok = ok && t.Args[0].Var != nil && e.ownsAll(t.Args[1].Cells) && !isCutFrom(withoutFields(t.Args[1]))
		earlier = t.Args[:1]
	case t.Op == flow.Store:
		earlier = []*flow.Term{t.Args[0], t.Args[2]}
	case t.Op == flow.Initial:
		ok = e.beginsEmpty()
	default:
		ok = false
	}
	if !ok || slices.ContainsFunc(earlier, func(t *flow.Term) bool { return !e.areApart(t) }) {
		e.failed = true
	}
	return !e.failed
}

func withoutFields(address *flow.Term) *flow.Term {
	for address.Op == flow.Field {
		address = address.Args[0]
	}
	return address
}

// putsOnce reports whether an Update stores what its key had before, or memory that is made for it alone.
// It happens as often as by does, which is itself or its Store.
func (e *entries) putsOnce(update, by *flow.Term) bool {
	column, key, value := update.Args[0], update.Args[1], update.Args[2]
	old := e.Make(flow.Select, value.Shape, nil, column, key)
	once := !value.Many
	e.origins(value, func(t *flow.Term) bool {
		switch {
		case t == old || t.Op == flow.Const:
			return false
		case t.Op == flow.Fresh:
			once = once && t.Home.Block.Loop == by.Home.Block.Loop && (e.puts[t] == nil || e.puts[t] == by)
			e.puts[t] = by
		case !isCutFrom(t):
			once = once && t.Incoming != nil && !t.Home.Block.IsHeader()
		}
		return once
	})
	return once
}
