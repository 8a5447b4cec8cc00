package prover

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// The graph takes append to copy its slice. No program can tell, unless it keeps a second
// reference to the array and writes where that can see. This file looks for such programs.
// For them the graph is built again, with the capacity as a value like any other.

// A family is the arrays that one slice may refer to, with what is done to them.
type family struct {
	*unit
	class   *flow.Variable
	appends []*flow.Term
	uses    []*flow.Use
	// stored has the appends whose result is put into a holder: an array, a map or a linked structure.
	stored map[*flow.Term]bool
	// duplicated says that two places in holders may have the same array.
	duplicated bool
	// kept has, once it is asked for, the origins of the references that are live at a stop.
	kept map[*flow.Term]bool
}

// A hazard is how far an append is from a copy.
type hazard int

const (
	harmless     hazard = iota
	overwrites          // it writes where another slice can see, whatever the capacity
	seesCapacity        // it may or may not
)

func sameObjects(a, b []*pointsto.Cell) bool {
	return slices.ContainsFunc(a, func(c *pointsto.Cell) bool {
		return slices.ContainsFunc(b, func(d *pointsto.Cell) bool { return c.Object == d.Object })
	})
}

// familyOf returns the family of the arrays that some cells are in, or nil if they are not owned.
func (u *unit) familyOf(cells []*pointsto.Cell) *family {
	class := u.Class(cells)
	if class == nil {
		return nil
	}
	if f := u.families[class]; f != nil {
		return f
	}
	f := &family{unit: u, class: class, stored: map[*flow.Term]bool{}}
	u.families[class] = f
	for _, t := range u.Events.Appends {
		if f.has(t.Cells) {
			f.appends = append(f.appends, u.Settle(t))
		}
	}
	for _, use := range u.Events.Uses {
		if f.has(use.Cells) {
			f.uses = append(f.uses, use)
		}
	}
	f.studyHolders()
	return f
}

func (f *family) has(cells []*pointsto.Cell) bool { return sameObjects(cells, f.class.Cells) }

// refers reports whether t is a single slice of one of the arrays, or a pointer into one.
func (f *family) refers(t *flow.Term) bool {
	return f.has(t.Cells) && (isSlice(t) || flow.Is[*types.Pointer](t))
}

// reviewSlices adds to the graph's configuration what was wrong in it, and reports whether anything was.
func (u *unit) reviewSlices() (changed bool) {
	note := func(f *family, h hazard) {
		for _, t := range f.appends {
			for _, c := range t.Aux.(*flow.Allocation).Real {
				changed = changed || !u.Aliased[c.Object]
				u.Aliased[c.Object] = true
			}
			if h == seesCapacity && !u.SeesCapacity[t.At] {
				u.SeesCapacity[t.At] = true
				changed = true
			}
		}
	}
	for _, r := range u.Events.Reslices {
		if u.withinLength(r) {
			continue
		}
		u.SeesCapacity[r.At] = true
		changed = true
		if f := u.familyOf(r.Of.Cells); f != nil {
			note(f, seesCapacity)
		}
	}
	for _, c := range u.Events.Overwritten {
		if f := u.familyOf([]*pointsto.Cell{c}); f != nil {
			note(f, seesCapacity)
		}
	}
	done := map[*family]bool{nil: true}
	for _, t := range u.Events.Appends {
		if f := u.familyOf(t.Cells); !done[f] {
			done[f] = true
			if h := f.review(); h != harmless {
				note(f, h)
			}
		}
	}
	return changed
}

// references returns, for each point, the references to the arrays that are still to be used.
func (f *family) references(points []flow.Point) [][]*flow.Term {
	m := newMarking(f.control, false)
	for _, use := range f.uses {
		if use.Address == nil || use.Fills {
			continue
		}
		f.walk(f.Settle(use.Address), f.MemoryAt(use.Point), use.Value == nil, func(t *flow.Term) {
			if f.has(t.Cells) {
				m.use(t, usage{at: use.Point})
			}
		})
	}
	return f.liveReferences(m, points)
}

func (f *family) liveReferences(m *marking, points []flow.Point) [][]*flow.Term {
	// Only the terms that a reference is made from matter, and not the content of memory.
	for i := 0; i < len(m.terms); i++ {
		t := m.terms[i]
		switch {
		case t.Incoming != nil:
			for way, value := range t.Incoming {
				m.use(value, usage{t, t.Home.Block.Preds[way].End()})
			}
		case isCutFrom(t):
			m.use(t.Args[0], usage{t, t.Home})
		}
	}
	live := m.liveAt(points)
	for i := range live {
		live[i] = slices.DeleteFunc(live[i], func(t *flow.Term) bool { return t.Many })
	}
	return live
}

// walk calls visit with t and, if deep, with what can be reached from it one step at a time.
func (u *unit) walk(t *flow.Term, memory flow.Memory, deep bool, visit func(*flow.Term)) {
	var step func(t *flow.Term, depth int)
	step = func(t *flow.Term, depth int) {
		visit(t)
		if !deep || depth > maxDepth || u.Reach(t) == nil {
			return
		}
		switch t.Op {
		case flow.Box, flow.Closure, flow.Record, flow.Update, flow.Concat:
			for _, arg := range t.Args {
				step(arg, depth)
			}
		}
		for i, leaf := range u.Target(t) {
			if pointsto.IsReference(leaf.Type) {
				step(u.Content(memory, t, i, leaf), depth+1)
			}
		}
	}
	step(t, 0)
}

func (f *family) review() (worst hazard) {
	var points []flow.Point
	for _, t := range f.appends {
		points = append(points, t.Aux.(*flow.Allocation).Done)
	}
	var writes []*flow.Use
	for _, use := range f.uses {
		if use.Write && !use.Fills && use.At.Instr != nil && !f.isAppend(use) {
			writes = append(writes, use)
			points = append(points, flow.Point{Block: use.Block, Index: use.Index + 1})
		}
	}
	live := f.references(points)
	for i, t := range f.appends {
		worst = max(worst, f.reviewAppend(t, live[i]))
	}
	for i, use := range writes {
		if f.writeSeesCapacity(use, live[len(f.appends)+i]) {
			return seesCapacity
		}
	}
	return worst
}

func (f *family) isAppend(use *flow.Use) bool {
	return use.Address != nil && slices.ContainsFunc(f.appends, func(t *flow.Term) bool { return t.At == use.At && flow.Root(use.Address) == t })
}

func (f *family) reviewAppend(t *flow.Term, live []*flow.Term) (worst hazard) {
	a, base := t.Aux.(*flow.Allocation), f.grownFrom(t)
	if base == nil {
		return harmless
	}
	inPlace := seesCapacity
	if f.alwaysFits(a, base) {
		inPlace = overwrites
	}
	if f.hasOrigin(base, f.isHeld) {
		cut := f.hasOrigin(base, func(o *flow.Term) bool { return o.Op == flow.Slice && o.Args[2] != f.Len(o.Args[0]) })
		switch {
		case f.duplicated:
			return seesCapacity
		case !f.stored[t] && (cut || a.Overwrites):
			worst = inPlace
		}
	}
	for _, other := range live {
		if other.Home == t.Home {
			continue
		}
		for _, how := range f.relate(other, base, f.stored) {
			switch {
			case how&firstGrown != 0 || a.Overwrites && how&viaHolder == 0:
				return seesCapacity
			case how&secondCut != 0 && (how&viaHolder == 0 || !f.stored[t]):
				worst = max(worst, inPlace)
			}
		}
	}
	return worst
}

// isHeld reports whether t is an owned array that was taken from a holder.
func (f *family) isHeld(t *flow.Term) bool { return isOpaque(t) && f.has(t.Cells) }

// alwaysFits reports whether an append writes all that any other slice can see of its
// elements, whatever the capacity: it adds one element, or it closes a gap.
func (f *family) alwaysFits(a *flow.Allocation, base *flow.Term) bool {
	added := f.Settle(a.Added)
	if n, constant := added.Int(); constant || a.Overwrites {
		return n == 1 && !a.Overwrites
	}
	return base.Op == flow.Slice && added.Op == flow.Binary && added.Aux == token.SUB && added.Args[0] == f.Len(base.Args[0]) &&
		f.endsBy(base, added.Args[1])
}

// writeSeesCapacity reports whether another reference sees a write only if some append did not copy.
func (f *family) writeSeesCapacity(use *flow.Use, live []*flow.Term) bool {
	if use.Address == nil {
		return len(live) > 1
	}
	through := f.Settle(use.Address)
	unstored := func(t *flow.Term) bool {
		return t.Op == flow.Fresh && !f.stored[t] && f.grownFrom(t) != nil && f.hasOrigin(f.grownFrom(t), f.isHeld)
	}
	if f.hasOrigin(through, unstored) {
		return true
	}
	return slices.ContainsFunc(live, func(other *flow.Term) bool {
		return slices.ContainsFunc(f.relate(other, through, f.stored), func(how relation) bool { return how&(firstGrown|secondGrown) != 0 })
	})
}

// A deposit is the storing of one slice in a holder.
type deposit struct {
	flow.Point
	value *flow.Term
	// old is what the place held before.
	old *flow.Term
	// class is that of the place, or nil.
	class *flow.Variable
}

// studyHolders sets stored and duplicated. A place that is given a part of what it held, or
// more than that, still has its array to itself.
func (f *family) studyHolders() {
	var moves []deposit
	for _, d := range slices.Concat(f.withoutSwaps(f.deposits()), f.boxedDeposits()) {
		foreign := false
		renewed := true
		f.origins(d.value, func(t *flow.Term) bool {
			if t == d.old {
				return false
			}
			f.stored[t] = true
			foreign = foreign || f.isHeld(t)
			renewed = renewed && (t.Op != flow.Fresh || f.grownFrom(t) != nil) && (t.Incoming == nil || !t.Home.Block.IsHeader())
			return true
		})
		f.duplicated = f.duplicated || foreign
		if !renewed {
			moves = append(moves, d)
		}
	}
	f.duplicated = f.duplicated || slices.ContainsFunc(f.Events.Spreads, f.isDuplicatedBy)
	m := newMarking(f.control, false)
	for _, t := range f.appends {
		if base := f.grownFrom(t); base != nil && f.stored[t] {
			m.use(base, usage{at: t.Home})
		}
	}
	var points []flow.Point
	for _, d := range moves {
		m.use(d.value, usage{at: d.Point})
		points = append(points, flow.Point{Block: d.Block, Index: d.Index + 1})
	}
	for i, live := range f.liveReferences(m, points) {
		for _, other := range live {
			f.duplicated = f.duplicated || slices.ContainsFunc(f.relate(other, moves[i].value, nil), func(how relation) bool { return how&viaHolder == 0 })
		}
	}
}

// deposits returns those to places whose loads the graph does not follow one by one.
func (f *family) deposits() (deposits []deposit) {
	for _, use := range f.Events.Uses {
		if !use.Write || use.Value == nil || !f.has(use.Value.Cells) {
			continue
		}
		address, value := f.Settle(use.Address), f.Settle(use.Value)
		leaf := pointsto.Leaf{Type: value.Type}
		switch {
		case movesLiteral(use.At.Instr): // whose elements are deposits
		case value.Op == flow.Update && f.refers(value.Args[2]):
			old := f.Make(flow.Select, value.Args[2].Shape, nil, value.Args[0], value.Args[1])
			deposits = append(deposits, deposit{use.Point, value.Args[2], old, f.Class(use.Cells)})
		case !f.refers(value):
		case use.Cells[0].Many || f.unresolved[f.Class(use.Cells)]:
			deposits = append(deposits, deposit{use.Point, value, f.Content(f.MemoryAt(use.Point), address, 0, leaf), f.Class(use.Cells)})
		}
	}
	return deposits
}

// movesLiteral reports whether an instruction stores an array from where go/ssa has put its literal together.
func movesLiteral(instruction ssa.Instruction) bool {
	store, ok := instruction.(*ssa.Store)
	if !ok || !pointsto.Is[*types.Array](store.Val.Type()) {
		return false
	}
	load, ok := store.Val.(*ssa.UnOp)
	if !ok {
		return false
	}
	literal, ok := load.X.(*ssa.Alloc)
	stores := slices.DeleteFunc(slices.Clone(*load.Referrers()), func(use ssa.Instruction) bool { _, debugs := use.(*ssa.DebugRef); return debugs })
	return ok && literal.Comment == "complit" && !literal.Heap && len(stores) == 1 && load.Block() == store.Block()
}

// outsideAppends returns the writes that appends may make to arrays that are not owned. One
// into spare capacity counts only if the b-thread keeps the result while others run.
func (u *unit) outsideAppends() (writes []pointsto.Access) {
	for _, t := range u.Events.Appends {
		a := t.Aux.(*flow.Allocation)
		if u.grownFrom(u.Settle(t)) == nil {
			continue
		}
		for _, c := range a.Real {
			o := c.Object
			if u.Owns(c) || !o.Mutable() {
				continue
			}
			if seen := a.Overwrites || o.IsOverwrittenBy(t.At.Instr) || o.Roomy && u.keptAtStop(t); !seen {
				continue
			}
			for i, leaf := range u.Sets.Target(t.Type) {
				writes = append(writes, pointsto.Access{Cell: c.At(i), Type: leaf.Type, Frame: t.At.Frame, Site: t.At.Instr})
			}
		}
	}
	return writes
}

func (u *unit) keptAtStop(t *flow.Term) bool {
	f := u.familyOf(t.Cells)
	if f == nil || f.stored[t] {
		return true
	}
	if f.kept == nil {
		f.kept = map[*flow.Term]bool{}
		var points []flow.Point
		for _, stop := range u.Events.Stops {
			points = append(points, stop.Point)
		}
		for _, live := range slices.Concat(f.references(points)...) {
			u.origins(live, func(origin *flow.Term) bool {
				news := !f.kept[origin]
				f.kept[origin] = true
				return news
			})
		}
	}
	return f.kept[t]
}
