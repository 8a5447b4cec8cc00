package prover

import (
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
)

// This file has the uses of a list that are the same whatever the order of its elements.

// onlyUsedAsBag reports whether nothing depends on the order of the elements in t.
func (u *unit) onlyUsedAsBag(t *flow.Term, seen map[*flow.Term]bool) bool {
	if seen[t] {
		return true
	}
	seen[t] = true
	return !slices.ContainsFunc(u.relevant.uses[t], func(use usage) bool { return !u.usesAsBag(use.by, t, seen) })
}

func (u *unit) usesAsBag(by, bag *flow.Term, seen map[*flow.Term]bool) bool {
	switch {
	case by == nil:
		return false
	case by.Incoming != nil:
		return u.onlyUsedAsBag(by, seen)
	}
	switch by.Op {
	case flow.Concat, flow.All, flow.Deep, flow.Record, flow.With:
		return u.onlyUsedAsBag(by, seen)
	case flow.Box, flow.Update: // a set or a clause on its way into a list
		if by.Op == flow.Update && by.Args[0] == bag && u.filledInTurn[bag] == by {
			return true
		}
		return !bag.Many && (by.Op == flow.Box || by.Args[2] == bag) && u.onlyUsedAsBag(by, seen)
	case flow.Sink:
		return by.Aux == flow.Clauses
	case flow.Sorted:
		sort := by.Aux.(*flow.Sort)
		if sort.Total && sort.Difference != nil {
			u.differences = append(u.differences, *sort.Difference)
		}
		return sort.Total
	case flow.Call:
		sort := by.Aux.(*flow.Summary).Sort
		return sort != nil && sort.Total
	case flow.Select:
		return by.Args[0] == bag && (u.goesThrough(by, seen) || u.findsExtreme(by))
	}
	return false
}

// goesThrough reports whether an element of a bag is picked by a loop over all of it, that commutes.
func (u *unit) goesThrough(element *flow.Term, seen map[*flow.Term]bool) bool {
	index := element.Args[1]
	counter, offset := linear(index)
	if counter == nil || !counter.Home.Block.IsHeader() || counter.Incoming == nil {
		return false
	}
	loop := counter.Home.Block.Loop
	for i, value := range counter.Incoming {
		base, n := linear(value)
		if fromStart := base == nil && n+offset == 0; loop.Contains(loop.Header.Preds[i]) == fromStart || !fromStart && (base != counter || n != 1) {
			return false
		}
	}
	bags := func(t *flow.Term) bool {
		return t.Op == flow.Select && t.Args[1] == index && seen[t.Args[0]] || t == element
	}
	o := u.newUnordered(loop, counter, func(t *flow.Term) bool {
		return bags(t) || t.Op == flow.Select && t.Args[1] == index && sameSlice(t.Args[0], element.Args[0])
	})
	normal, _, _ := o.exits()
	return normal != nil && normal.Cond.Args[0] == index && isLengthOf(normal.Cond.Args[1], element.Args[0]) && o.commutes(seen)
}

// findsExtreme reports whether an element of a bag serves only to find its least or its greatest, as slices.Min
// and slices.Max do: they begin with the first, and take in each of the others.
func (u *unit) findsExtreme(element *flow.Term) bool {
	bag, uses := element.Args[0], u.relevant.uses[element]
	if len(uses) != 1 || uses[0].by == nil || !element.IsExact() {
		return false
	}
	best := uses[0].by
	if best.Op == flow.Min || best.Op == flow.Max {
		best = best.Args[0]
	}
	if best.Op != flow.Phi || !best.Home.Block.IsHeader() || len(best.Incoming) != 2 {
		return false
	}
	loop := best.Home.Block.Loop
	counter := u.counter(loop)
	entry := slices.IndexFunc(loop.Header.Preds, func(b *flow.Block) bool { return !loop.Contains(b) })
	first, next := best.Incoming[entry], best.Incoming[1-entry]
	if counter == nil || next.Op != flow.Min && next.Op != flow.Max || next.Args[0] != best {
		return false
	}
	base, step := linear(counter.Incoming[1-entry])
	normal, early, _ := u.newUnordered(loop, counter, nil).exits()
	other := next.Args[1]
	return base == counter && step == 1 && counter.Incoming[entry] == u.Int(1) &&
		normal != nil && !early && normal.Cond.Args[0] == counter && isLengthOf(normal.Cond.Args[1], bag) &&
		first == u.Make(flow.Select, element.Shape, nil, bag, u.Int(0)) && other == u.Make(flow.Select, element.Shape, nil, bag, counter) &&
		(element == first || element == other) && len(u.relevant.uses[next]) == 1 &&
		!slices.ContainsFunc(u.relevant.uses[best], func(use usage) bool { return use.by != next && !u.isAfter(loop, use) })
}

// isAfter reports whether a use sees only the last value that a loop gives to a term.
func (u *unit) isAfter(loop *flow.Loop, use usage) bool {
	if by := use.by; loop.Contains(use.at.Block) {
		return by != nil && !by.Pinned() && by.Incoming == nil && !slices.ContainsFunc(u.relevant.uses[by], func(use usage) bool { return !u.isAfter(loop, use) })
	}
	return true
}

// sameSlice reports whether two columns are leaves of the elements of one slice.
func sameSlice(a, b *flow.Term) bool {
	return a.Op == flow.Load && b.Op == flow.Load && flow.Root(a.Args[1]) == flow.Root(b.Args[1])
}

func isLengthOf(length, column *flow.Term) bool {
	return length.Op == flow.Len && column.Op == flow.Load && flow.Root(column.Args[1]) == length.Args[0]
}
