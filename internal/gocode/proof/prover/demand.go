package prover

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// A gap is something that is live at a point and is not known there.
type gap struct {
	kind gapKind
	term *flow.Term
	// other is the second reference of a sharing.
	other *flow.Term
}

type gapKind int

const (
	aValue    gapKind = iota
	aCapacity         // of the slice
	aSharing          // whether two references are to the same memory
)

// A demand goes through all that is live at a point, and all the live memory that it leads to.
type demand struct {
	*knowledge
	classes map[*flow.Variable]bool // that are live
	memory  flow.Memory
	seen    map[*flow.Term]bool
	gaps    []gap
	// references are those to owned memory that were met.
	references []reference
	// tables are the references to other memory that were met, and are known only by their content.
	tables []*flow.Term
}

// A reference is a term, and the owned cells that it refers to directly or, if it is a holder, at any depth.
type reference struct {
	term   *flow.Term
	cells  []*pointsto.Cell
	holder bool
}

// gaps returns what keeps the live terms from being known.
func (k *knowledge) gaps(live []*flow.Term) []gap {
	d := &demand{knowledge: k, classes: map[*flow.Variable]bool{}}
	for _, t := range live {
		if t.IsMemory() {
			d.classes[t.Var] = true
		}
	}
	d.memory = func(class *flow.Variable) *flow.Term {
		if !d.classes[class] {
			return nil
		}
		return k.Version(class, k.at)
	}
	for classes := -1; classes < len(d.classes); {
		classes = len(d.classes)
		d.seen, d.gaps, d.references, d.tables = map[*flow.Term]bool{}, nil, nil, nil
		for _, t := range live {
			// The marks that are pending are seen at the next Sync, and by nothing else.
			if !t.IsMemory() && (t.Var == nil || !t.Var.IsMark) {
				d.need(t, nil)
			}
		}
	}
	d.checkSharing()
	return d.gaps
}

// need demands a term and what it refers to. above has the types of the references that led to it.
func (d *demand) need(t *flow.Term, above []types.Type) {
	if d.seen[t] || t.Op == flow.Const {
		return
	}
	d.seen[t] = true
	if (d.of(t) == 0 || (t.Aux == flow.Handed || t.Aux == flow.Compared) && d.isCurrent(t)) && !d.needParts(t, above) {
		return
	}
	d.needContent(t, above)
}

// needParts demands what an unknown term is made of, and reports whether its content is still to be demanded.
func (d *demand) needParts(t *flow.Term, above []types.Type) bool {
	isJoinOrPinned := t.Incoming != nil || t.Pinned()
	switch {
	case t.Op == flow.Cap:
		d.gaps = append(d.gaps, gap{kind: aCapacity, term: t.Args[0]})
	case d.Target(t) != nil && !flow.Is[*types.Chan](t) && (isJoinOrPinned || t.Op == flow.Load) && d.OwnsAny(t.Cells) && d.ownsAll(t.Cells):
		// Which object it is does not matter, as long as no other reference can tell.
		d.need(d.IsNil(t), above)
		if isSlice(t) {
			d.need(d.Len(t), above)
		}
		return true
	case t.Op == flow.Deep && d.isCurrent(t):
		// It reads memory as that is now, and so is as good as a read that is still to come.
		for _, version := range t.Args[1:] {
			d.classes[version.Var] = true
		}
		d.need(t.Args[0], above)
	case flow.Is[*types.Signature](t) && t.Incoming != nil:
		for _, part := range slices.Concat(d.codeOf(t), d.captures(t)) {
			d.need(part, above)
		}
	case isJoinOrPinned || t.Op == flow.Load || t.Op == flow.Deep || (t.Op == flow.Len || t.Op == flow.IsNil) && d.Target(t.Args[0]) != nil && t.Args[0].Op != flow.Select:
		d.gaps = append(d.gaps, gap{kind: aValue, term: t})
	default:
		for _, arg := range t.Args {
			d.need(arg, above)
		}
	}
	return false
}

func (d *demand) isCurrent(deep *flow.Term) bool {
	return !slices.ContainsFunc(deep.Args[1:], func(v *flow.Term) bool { return v != d.Version(v.Var, d.at) })
}

func (u *unit) ownsAll(cells []*pointsto.Cell) bool {
	return !slices.ContainsFunc(cells, func(c *pointsto.Cell) bool { return !u.Owns(c) })
}

// captures returns the leaves of all that a function may capture.
func (u *unit) captures(t *flow.Term) (leaves []*flow.Term) {
	for _, c := range t.Cells {
		if fn := c.Object.Fn; fn != nil && len(fn.FreeVars) > 0 {
			for i, cell := range c.Object.Cells {
				leaves = append(leaves, u.Make(flow.Binding, flow.Shape{Type: cell.Type, Many: cell.Many}, flow.Component{Fn: fn, Leaf: i}, t))
			}
		}
	}
	return leaves
}

// needContent demands the live memory that t leads to.
func (d *demand) needContent(t *flow.Term, above []types.Type) {
	if d.of(t)&exact == 0 && (isSlice(t) && !d.OwnsAny(t.Cells) || d.holds(t.Cells, t.Type, d.isInherited)) {
		d.tables = append(d.tables, t)
	}
	if keys := d.ownKeys(t); keys != nil {
		d.references = append(d.references, reference{term: t, cells: keys, holder: true})
	}
	if d.Reach(t) == nil || isFromTable(t) {
		return
	}
	leaves := d.Target(t)
	switch {
	case t.Op == flow.Box || t.Op == flow.Closure || t.Op == flow.Record || t.Op == flow.Field && leaves == nil:
		for _, arg := range t.Args {
			d.need(arg, above)
		}
	case leaves == nil && d.of(t)&exact != 0 && d.partsOf(t) != nil:
		for _, part := range d.partsOf(t) {
			d.need(part, above)
		}
	case t.Op == flow.Update && d.seeds[t] == 0 && !slices.ContainsFunc(t.Args, func(arg *flow.Term) bool { return d.of(arg) == 0 }):
		for _, arg := range t.Args { // it is a store that is still to come
			d.need(arg, above)
		}
	case leaves == nil || len(above) == maxDepth || slices.Contains(above, t.Type):
		d.needAll(t)
	default:
		d.references = append(d.references, reference{term: t, cells: t.Cells})
		for i, leaf := range leaves {
			if content := d.Content(d.memory, t, i, leaf); content != nil {
				d.need(content, append(above, t.Type))
			}
		}
	}
}

// partsOf returns the references that a column or an interface is put together from, or nil if
// they are not all there is to it, or if one may stand for several.
func (d *demand) partsOf(whole *flow.Term) (parts []*flow.Term) {
	seen := map[*flow.Term]bool{}
	var visit func(t *flow.Term) bool
	visit = func(t *flow.Term) bool {
		inputs := t.Args
		switch {
		case seen[t] || d.Reach(t) == nil:
			return true
		case t.Incoming != nil && (!t.Home.Block.IsHeader() || d.finishedLoop(t) != nil):
			inputs = t.Incoming
		case t.Op == flow.Update || t.Op == flow.Concat || t.Op == flow.Box || t.Op == flow.Record || t.Op == flow.Closure:
		default:
			parts = append(parts, t)
			return t != whole && d.finishedLoop(t) == nil && d.of(t)&exact != 0
		}
		seen[t] = true
		return !slices.ContainsFunc(inputs, func(input *flow.Term) bool { return !visit(input) })
	}
	if !visit(whole) {
		return nil
	}
	return parts
}

// needAll demands the live memory that t leads to, class by class.
func (d *demand) needAll(t *flow.Term) {
	held := reference{term: t, holder: true}
	collect := func(cells []*pointsto.Cell) {
		d.holds(cells, nil, func(cell *pointsto.Cell, _ types.Type) bool {
			if d.Owns(cell) && !slices.Contains(held.cells, cell) {
				held.cells = append(held.cells, cell)
			}
			return false
		})
	}
	collect(t.Cells)
	for _, cell := range d.Reach(t) {
		if d.classes[d.Class([]*pointsto.Cell{cell})] {
			collect(cell.Holds.Cells())
		}
	}
	d.references = append(d.references, held)
	if version := d.unshown(t); version != nil {
		d.gaps = append(d.gaps, gap{kind: aValue, term: t, other: version})
	}
}

// unshown returns a version of live memory that t leads to, and that is not known as a whole. It is nil if there is none.
func (d *demand) unshown(t *flow.Term) *flow.Term {
	c := d.of(t)
	for _, class := range d.Classes(d.Reach(t)) {
		version := d.memory(class)
		if version != nil && c&d.of(version) == 0 && d.viewsIn(c, func(v view) bool { return d.shows(v, version) }) == 0 {
			return version
		}
	}
	return nil
}

// isFromTable reports whether t is read from memory that is not owned. What the b-thread had put there would be a finding of its own.
func isFromTable(t *flow.Term) bool {
	for t.Op == flow.Sub || t.Op == flow.Select {
		t = t.Args[0]
	}
	return t.Op == flow.Load && t.Args[0].Var == nil
}

// checkSharing looks for references that are each known, but not whether they are to the same memory.
func (d *demand) checkSharing() {
	if d.references == nil && d.tables == nil {
		return
	}
	written, compared, measured := d.future()
	among := func(cells []*pointsto.Cell, objects map[*pointsto.Object]bool) []*pointsto.Cell {
		return slices.DeleteFunc(slices.Clone(cells), func(c *pointsto.Cell) bool { return !objects[c.Object] })
	}
	for _, t := range d.tables {
		if isSlice(t) && len(among(t.Cells, measured)) > 0 && d.of(d.Cap(t)) == 0 {
			d.gaps = append(d.gaps, gap{kind: aCapacity, term: t})
		} else if len(among(d.alike(t), compared)) > 0 {
			d.gaps = append(d.gaps, gap{aSharing, t, t})
		}
	}
	for i, a := range d.references {
		if slices.ContainsFunc(among(a.cells, measured), isArray) && !d.capacityIsKnown(a) {
			d.gaps = append(d.gaps, gap{kind: aCapacity, term: a.term})
		}
		sensitive := slices.Concat(among(a.cells, written), among(a.cells, compared))
		if a.holder && d.of(a.term)&exact == 0 && slices.ContainsFunc(among(a.cells, written), d.isDuplicated) {
			d.gaps = append(d.gaps, gap{aSharing, a.term, a.term})
		}
		for _, b := range d.references[:i] {
			if sameObjects(sensitive, b.cells) && d.isAmbiguous(a, b, sensitive) {
				d.gaps = append(d.gaps, gap{aSharing, a.term, b.term})
			}
		}
	}
}

// alike returns the cells whose address may differ between two lives in which a table has the same content.
func (d *demand) alike(table *flow.Term) (cells []*pointsto.Cell) {
	if isSlice(table) {
		cells = slices.Clone(table.Cells)
	}
	d.Sets.Visit(table.Cells, table.Type, true, func(c *pointsto.Cell, _ types.Type) {
		if !d.Owns(c) && d.IsNewInEachLife(c.Object) {
			cells = append(cells, c)
		}
	})
	return cells
}

func isArray(c *pointsto.Cell) bool { return c.Many && c.Object.Kind == pointsto.Variable }

func (d *demand) capacityIsKnown(r reference) bool {
	if d.entry != nil && r.term.Home.Before(*d.entry) || !r.holder && !isSlice(r.term) {
		return true
	}
	settled := r.term.Home.Block.Loop == nil && d.of(r.term)&exact != 0
	if r.holder {
		return settled
	}
	return d.of(d.Cap(r.term)) != 0 && (settled || !d.seesBeyond(r.cells)) || settled && isOpaque(flow.Root(r.term))
}

// seesBeyond reports whether the elements past the length of a slice can be read, and are not known.
func (d *demand) seesBeyond(cells []*pointsto.Cell) bool {
	return slices.ContainsFunc(d.relevant.withOp(flow.Beyond), func(t *flow.Term) bool { return sameObjects(t.Cells, cells) }) &&
		!slices.ContainsFunc(d.order, func(t *flow.Term) bool {
			return t.Op == flow.Beyond && sameObjects(t.Cells, cells) && t.Args[2] == d.Cap(t.Args[0])
		})
}

// isDuplicated reports whether a holder may have two slices of a cell's array, which no label shows.
func (d *demand) isDuplicated(c *pointsto.Cell) bool {
	return isArray(c) && d.familyOf([]*pointsto.Cell{c}).duplicated
}

// isAmbiguous reports whether two references may be to the same memory in one life and not in the
// other. A view shows what its pointers and maps share, but not what two slices do.
func (d *demand) isAmbiguous(a, b reference, shared []*pointsto.Cell) bool {
	common := d.of(a.term) & d.of(b.term)
	mayBeSlice := func(r reference) bool { return r.holder || isSlice(r.term) }
	areSlices := mayBeSlice(a) && mayBeSlice(b) && slices.ContainsFunc(shared, isArray)
	if mayBeSlice(a) || mayBeSlice(b) { // nor does it show a pointer past the length of one
		areSlices = areSlices || slices.ContainsFunc(shared, func(c *pointsto.Cell) bool { return c.Object.Cut && d.Aliased[c.Object] })
	}
	switch {
	case common&exact != 0, common != 0 && !areSlices, d.holderOf(a.term) == d.holderOf(b.term):
		return false
	case d.isNewTo(a, b), d.isNewTo(b, a), d.haveOwnRows(a, b):
		return false
	case a.holder || b.holder:
		return true
	}
	return d.relate(a.term, b.term, nil) != nil
}

// holderOf returns what a reference is taken from, in a way that is the same in any two lives.
func (d *demand) holderOf(t *flow.Term) *flow.Term {
	isUnknown := func(t *flow.Term) bool { return d.of(t) == 0 }
	for ; ; t = t.Args[0] {
		switch {
		case isCutFrom(t) && !slices.ContainsFunc(t.Args[1:], isUnknown), t.Op == flow.Unbox:
		case (t.Op == flow.Select || t.Op == flow.Sub || t.Op == flow.Pick) && !slices.ContainsFunc(t.Args, isUnknown):
		default:
			return t
		}
	}
}

// future returns the owned objects that may yet be written, that may be told by their address, and whose capacity may be seen.
func (d *demand) future() (written, compared, measured map[*pointsto.Object]bool) {
	written, compared, measured = map[*pointsto.Object]bool{}, map[*pointsto.Object]bool{}, map[*pointsto.Object]bool{}
	note := func(objects map[*pointsto.Object]bool, cells []*pointsto.Cell) {
		d.holds(cells, nil, func(c *pointsto.Cell, _ types.Type) bool {
			objects[c.Object] = true
			return false
		})
	}
	if d.ahead[d.at] == nil {
		d.ahead[d.at] = d.Reachable(d.at)
	}
	ahead := d.ahead[d.at]
	for _, t := range d.observers() {
		if !ahead[t.Home.Block.Order] && !d.seen[t] && (t.Home.Block != d.at.Block || t.Home.Index < d.at.Index) {
			continue
		}
		switch t.Op {
		case flow.Store:
			if root := flow.Root(t.Args[1]); !root.IsNew() || d.seen[root] || d.seen[t.Args[1]] {
				note(written, t.Args[1].Cells)
			}
		case flow.Havoc:
			if t.Aux == false {
				note(written, t.Cells)
			}
		case flow.Binary:
			if t.Aux == token.EQL {
				note(compared, slices.Concat(t.Args[0].Cells, t.Args[1].Cells))
			}
		case flow.Select, flow.Update, flow.Insert, flow.Remove, flow.Has:
			note(compared, t.Args[1].Cells)
		case flow.Tuple:
			for _, arg := range t.Args {
				note(compared, arg.Cells)
			}
		case flow.Call:
			note(measured, t.Aux.(*flow.Summary).Appends)
			note(written, t.Aux.(*flow.Summary).Changes)
			for _, arg := range t.Args {
				if t.Aux.(*flow.Summary).TellsAddresses {
					note(compared, slices.Concat(arg.Cells, d.Reach(arg)))
				}
			}
		case flow.Deep:
			if t.Aux == flow.Compared {
				note(compared, d.Reach(t.Args[0]))
			}
		case flow.Cap, flow.Beyond:
			if t.Incoming == nil {
				note(measured, t.Args[0].Cells)
			}
		}
	}
	return written, compared, measured
}

// observers returns the relevant terms that write owned memory, or may see an address or a capacity.
func (u *unit) observers() []*flow.Term {
	if u.observing == nil {
		candidates := u.relevant.withOp(flow.Store, flow.Havoc, flow.Binary, flow.Select, flow.Update, flow.Insert, flow.Remove, flow.Has,
			flow.Tuple, flow.Call, flow.Deep, flow.Cap, flow.Beyond)
		u.observing = slices.DeleteFunc(append(candidates, nil), func(t *flow.Term) bool {
			return t == nil || !t.Pinned() && !slices.ContainsFunc(t.Args, func(arg *flow.Term) bool { return len(arg.Cells) > 0 })
		})
	}
	return u.observing
}

// maxSettlings bounds how many variables are settled case by case at one point.
const maxSettlings = 8

// prove returns the gaps that are left once all has been inferred.
func (k *knowledge) prove(live []*flow.Term, stop *flow.Stop) []gap {
	for range maxSettlings {
		k.infer()
		gaps := k.gaps(live)
		if gaps == nil || !k.settleOne(gaps, stop) {
			return gaps
		}
	}
	k.infer()
	return k.gaps(live)
}

// settleOne seeds one unknown term that the gaps depend on, if its cases can be told apart.
func (k *knowledge) settleOne(gaps []gap, stop *flow.Stop) bool {
	for _, t := range k.suspects(gaps) {
		if (t.IsExact() || flow.Is[*types.Interface](t)) && !k.unsettled[t] {
			k.unsettled[t] = true
			if k.settles(t, stop) {
				return k.seed(t, fully)
			}
		}
	}
	return false
}

const maxSuspects = 40

// suspects returns the unknown terms that the gaps depend on, nearest first.
func (k *knowledge) suspects(gaps []gap) (suspects []*flow.Term) {
	add := func(t *flow.Term) {
		if t != nil && k.of(t) == 0 && !slices.Contains(suspects, t) && len(suspects) < maxSuspects {
			suspects = append(suspects, t)
		}
	}
	for _, g := range gaps {
		add(g.term)
	}
	for i := 0; i < len(suspects); i++ {
		t := suspects[i]
		if t.Incoming != nil && t.Home.Block.IsHeader() {
			continue
		}
		for _, input := range t.Inputs() {
			add(input)
		}
		if t.Incoming != nil {
			for _, b := range k.choosersOf(t) {
				add(b.Cond)
			}
		}
	}
	return suspects
}
