package prover

import (
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// A label does not show whether two rows of a board are one array. This file has two common
// cases in which they cannot be: rows that change places, and two boards with rows of their own.

// withoutSwaps drops the pairs of deposits by which two places of one column exchange their slices.
func (f *family) withoutSwaps(deposits []deposit) []deposit {
	swapped := map[deposit]bool{}
	for i, second := range deposits {
		for _, first := range deposits[:i] {
			if !swapped[first] && !swapped[second] && f.isSwap(first, second) {
				swapped[first] = true
				swapped[second] = true
			}
		}
	}
	return slices.DeleteFunc(deposits, func(d deposit) bool { return swapped[d] })
}

func (f *family) isSwap(first, second deposit) bool {
	if first.Block != second.Block || first.class == nil || first.class != second.class || second.value != first.old {
		return false
	}
	one, two := f.storeOf(first), f.storeOf(second)
	if two.Op != flow.Store || two.Args[0] != one || two.Args[1] != one.Args[1] {
		return false
	}
	half, whole := one.Args[2], two.Args[2]
	between := func(use *flow.Use) bool { return first.Before(use.Point) && use.Before(second.Point) }
	return half.Op == flow.Update && whole.Op == flow.Update && whole.Args[0] == half && half.Args[2] == first.value &&
		first.value == f.Make(flow.Select, first.value.Shape, nil, half.Args[0], whole.Args[1]) && !slices.ContainsFunc(f.uses, between)
}

// storeOf returns the version of memory that a deposit makes. The Store and its definition come just after the Use.
func (f *family) storeOf(d deposit) *flow.Term {
	return f.Version(d.class, flow.Point{Block: d.Block, Index: d.Index + 3})
}

// haveOwnRows reports whether two references are, or are taken from, the columns of two different
// arrays or maps, and all that those refer to was made for the one that it is in.
func (d *demand) haveOwnRows(a, b reference) bool {
	e := d.newEntries()
	var boards []*flow.Term
	for _, r := range []reference{a, b} {
		column := d.holderOf(r.term)
		isDeeper := func(c *pointsto.Cell) bool { return !slices.Contains(column.Cells, c) || d.holdsReferences(c.Object) }
		if column.Op != flow.Load || !column.Many || !d.ownsAll(column.Args[1].Cells) || slices.ContainsFunc(r.cells, isDeeper) || !e.staysPut(column.Args[0]) {
			return false
		}
		boards = append(boards, column.Args[1])
	}
	return d.relate(boards[0], boards[1], nil) == nil
}

func (u *unit) holdsReferences(o *pointsto.Object) bool {
	return slices.ContainsFunc(o.Cells, func(c *pointsto.Cell) bool { return u.OwnsAny(c.Holds.Cells()) })
}

// staysPut reports whether each store that has led to a version of memory only clears a column, or gives one place of it something of its own.
func (e *entries) staysPut(memory *flow.Term) bool {
	if e.seen[memory] {
		return true
	}
	e.seen[memory] = true
	switch memory.Op {
	case flow.Initial:
		return e.beginsEmpty()
	case flow.Phi:
		return !slices.ContainsFunc(memory.Incoming, func(earlier *flow.Term) bool { return !e.staysPut(earlier) })
	case flow.Store:
		earlier, place, value := memory.Args[0], memory.Args[1], memory.Args[2]
		edits := value.Op == flow.Update && value.Args[0] == e.Make(flow.Load, value.Shape, nil, earlier, place)
		return (value.Op == flow.Const || edits && e.putsOnce(value, memory)) && e.staysPut(earlier)
	}
	return false
}
