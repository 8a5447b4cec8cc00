package prover

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/library"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// This file has the ways in which a slice gets into a holder with no store of its own: among
// many elements that are copied at once, or inside an interface.

// mayBe reports whether a slice or an interface may be, or hold, a slice of one of the arrays.
func (f *family) mayBe(cells []*pointsto.Cell, t types.Type) (may bool) {
	switch t.Underlying().(type) {
	case *types.Slice, *types.Interface:
		f.Sets.Visit(cells, t, false, func(c *pointsto.Cell, _ types.Type) { may = may || f.has([]*pointsto.Cell{c}) })
	}
	return may
}

// isDuplicatedBy reports whether a spread may leave two slices of one array in one holder. An append
// that closes a gap only moves them, and a Clone that is put into no holder is one of its own.
func (f *family) isDuplicatedBy(s flow.Spread) (duplicated bool) {
	if flow.InArgumentList(s.Of) { // whose elements are deposits
		return false
	}
	f.Sets.Visit(s.Of.Cells, s.Of.Type, false, func(element *pointsto.Cell, leaf types.Type) {
		duplicated = duplicated || f.mayBe(element.Holds.Cells(), leaf)
	})
	if !duplicated || s.Into == nil {
		return duplicated
	}
	into := f.Settle(s.Into)
	a, ok := into.Aux.(*flow.Allocation)
	if ok && a.Base == nil {
		return slices.ContainsFunc(f.Events.Uses, func(use *flow.Use) bool {
			return use.Write && use.Value != nil && use.Cells[0].Many && sameObjects(use.Value.Cells, into.Cells)
		})
	}
	return !ok || !f.closesGap(f.Settle(a.Base), f.Settle(s.Of))
}

// closesGap reports whether two slices are x[:i] and x[j:], where i is at most j.
func (f *family) closesGap(head, tail *flow.Term) bool {
	return head.Op == flow.Slice && tail.Op == flow.Slice && head.Args[0] == tail.Args[0] &&
		f.endsBy(head, tail.Args[1])
}

// boxedDeposits returns the deposits of slices inside interfaces. Where it cannot tell which
// slices an interface has, it sets duplicated.
func (f *family) boxedDeposits() (deposits []deposit) {
	var open func(at flow.Point, t *flow.Term)
	open = func(at flow.Point, t *flow.Term) {
		switch t = f.Settle(t); {
		case f.refers(t):
			deposits = append(deposits, deposit{Point: at, value: t})
		case t.Op == flow.Box:
			for _, arg := range t.Args {
				open(at, arg)
			}
		case flow.Is[*types.Interface](t) && f.mayBe(t.Cells, t.Type):
			f.duplicated = true
		}
	}
	for _, use := range f.Events.Uses {
		if !use.Write || use.Value == nil || f.isOnlyAnArgument(use.Address) {
			continue
		}
		value := f.Settle(use.Value)
		if value.Op == flow.Update {
			value = value.Args[2]
		}
		if flow.Is[*types.Interface](value) && (use.Cells[0].Many || f.unresolved[f.Class(use.Cells)]) &&
			f.mayBe(value.Cells, value.Type) && !f.isOnlyLabelled(use.Cells) {
			open(use.Point, value)
		}
	}
	return deposits
}

// isOnlyAnArgument reports whether an address is in a list of arguments that is not appended, as those of Show are not.
func (f *family) isOnlyAnArgument(address *flow.Term) bool {
	return flow.InArgumentList(address) && !slices.ContainsFunc(f.Events.Spreads, func(s flow.Spread) bool { return sameObjects(s.Of.Cells, address.Cells) })
}

// isOnlyLabelled reports whether some arrays, and those that they are appended to, serve only to
// hand values to Label or Show before any slice of the family changes. They are then no holders.
func (f *family) isOnlyLabelled(cells []*pointsto.Cell) bool {
	lists := f.appendedTo(cells)
	var changes []flow.Point
	for _, t := range f.appends {
		changes = append(changes, t.Home)
	}
	for _, use := range f.uses {
		if use.Write && !use.Fills {
			changes = append(changes, use.Point)
		}
	}
	return !slices.ContainsFunc(f.Events.Uses, func(use *flow.Use) bool {
		if use.Write || !sameObjects(use.Cells, lists) {
			return false
		}
		return !labelsOrAppends(use.At) || slices.ContainsFunc(changes, func(change flow.Point) bool {
			return f.touchedAfter(handover{change, map[step]bool{}}, use, lists) != nil
		})
	})
}

// appendedTo returns the cells of some arrays, and of all that an append may copy their elements to.
func (f *family) appendedTo(cells []*pointsto.Cell) (lists []*pointsto.Cell) {
	add := func(cells []*pointsto.Cell) {
		for _, c := range cells {
			if !slices.Contains(lists, c) {
				lists = append(lists, c.Object.Cells...)
			}
		}
	}
	add(cells)
	for count := 0; count < len(lists); {
		count = len(lists)
		for _, s := range f.Events.Spreads {
			if s.Into != nil && sameObjects(s.Of.Cells, lists) {
				add(s.Into.Cells)
			}
		}
		for _, t := range f.Events.Appends {
			if sameObjects(t.Aux.(*flow.Allocation).Base.Cells, lists) {
				add(t.Cells)
			}
		}
	}
	return lists
}

func labelsOrAppends(at flow.Place) bool {
	site, ok := at.Instr.(ssa.CallInstruction)
	if !ok {
		return false
	}
	if builtin, ok := site.Common().Value.(*ssa.Builtin); ok {
		return builtin.Name() == "append"
	}
	return !slices.ContainsFunc(at.Frame.Call(site).Targets, func(t *pointsto.Target) bool { return t.Role != library.Label && t.Role != library.Show })
}
