package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// This file builds what reads and writes memory: pointers, slices and maps.

func (b *builder) address(of *Term, leaf int) *Term { return b.raw(Field, untyped, leaf, of) }

// loadAll returns the given leaves of what a reference refers to.
func (b *builder) loadAll(of *Term, leaves []pointsto.Leaf) (values []*Term) {
	for i, leaf := range leaves {
		values = append(values, b.loadLeaf(of, i, leaf))
	}
	return values
}

func (b *builder) loadLeaf(of *Term, i int, leaf pointsto.Leaf) *Term {
	address := b.address(of, i)
	class := b.Class(address.Cells)
	moment := b.moment(address.Cells)
	if class == nil {
		return b.raw(Load, shapeOf(leaf), nil, moment, address)
	}
	value := b.raw(Load, shapeOf(leaf), nil, b.read(class), address)
	b.use(&Use{Address: address, Cells: address.Cells, Value: value})
	if moment != b.nowhere {
		return b.derive(value.Shape, value.Cells, "owned, or a record", value, moment)
	}
	return value
}

func (b *builder) use(u *Use) {
	u.Point = b.here()
	u.At = b.at
	b.block.size++
	b.Events.Uses = append(b.Events.Uses, u)
}

// store writes one leaf of what a reference refers to.
func (b *builder) store(of *Term, leaf int, value *Term) {
	address := b.address(of, leaf)
	if !b.IsBody && (slices.ContainsFunc(address.Cells, b.isCallers) || Intersect(address.Cells, b.reentered)) {
		b.sink(Outcome, address, b.everything(value))
	}
	b.noteStore(address.Cells, address, value)
	if class := b.Class(address.Cells); class != nil {
		b.use(&Use{Address: address, Cells: address.Cells, Value: value, Write: true})
		b.put(class, address, value)
	}
}

func (b *builder) put(class *Variable, address, value *Term) {
	version := b.pin(Store, opaque, nil, b.read(class), address, value)
	version.Var = class
	b.write(class, version)
}

// isCallers reports whether a cell is not the graph's own, but may be that of a b-thread.
func (b *builder) isCallers(c *pointsto.Cell) bool {
	return !b.Owns(c) && c.Object.Frame != nil && c.Object.Frame.Root.Kind >= pointsto.Body
}

// Reentered reports whether an owned cell can be reached from the parameters, as what an earlier call has made can.
func (g *Graph) Reentered(c *pointsto.Cell) bool { return slices.Contains(g.reentered, c) }

// havoc overwrites some instances of some cells with a function of by: if onlyNew, none that existed
// before. If not, they are among those that can be reached through some references.
func (b *builder) havoc(cells []*pointsto.Cell, by *Term, onlyNew bool, through ...*Term) {
	if !b.IsBody && !onlyNew && (slices.ContainsFunc(cells, b.isCallers) || Intersect(cells, b.reentered)) {
		b.sink(Outcome, by)
	}
	b.noteStore(cells)
	for _, class := range b.Classes(cells) {
		version := b.pin(Havoc, opaque, onlyNew, append([]*Term{b.read(class), by}, through...)...)
		version.Var = class
		version.Cells = cells
		b.write(class, version)
	}
}

// fresh returns a reference to new memory with the given content.
func (b *builder) fresh(shape Shape, cells []*pointsto.Cell, a *Allocation, isNil, length *Term, content []*Term, more ...*Term) *Term {
	t := b.pin(Fresh, shape, a, append([]*Term{isNil, length}, more...)...)
	t.Cells = cells
	for i, value := range content {
		address := b.address(t, i)
		if class := b.Class(address.Cells); class != nil {
			b.use(&Use{Address: address, Cells: address.Cells, Value: value, Write: true, Fills: !a.Aliased})
			b.put(class, address, value)
		}
	}
	a.Done = b.here()
	return t
}

func (b *builder) allocate(shape Shape, o *pointsto.Object, length, capacity *Term) *Term {
	var content []*Term
	for _, c := range o.Cells {
		content = append(content, b.Zero(shapeOf(c.Leaf)))
	}
	t := b.fresh(shape, o.Cells[:1], &Allocation{capacity: capacity}, b.Bool(false), length, content, capacity)
	b.allocations[o] = append(b.allocations[o], t)
	return t
}

// roundedUp returns the capacity that the runtime gives to a new slice.
func (b *builder) roundedUp(length *Term) *Term { return b.raw(Apply, integer, "capacity", length) }

// grow returns base with more elements, and the given columns as its content.
func (b *builder) grow(base *Term, o *pointsto.Object, sets pointsto.Value, added *Term, content []*Term, overwrites bool) *Term {
	length := b.plus(b.lengthOf(base), added)
	a := &Allocation{Base: base, Real: cellsAt(sets, 0), Added: added, Overwrites: overwrites, Aliased: b.Aliased[o]}
	a.capacity = b.raw(Apply, integer, "grown", b.raw(Cap, integer, nil, base), length)
	isNil := b.raw(Binary, boolean, token.LAND, b.nilness(base), b.raw(Binary, boolean, token.EQL, added, b.Int(0)))
	cells := o.Cells[:1]
	var more []*Term
	if a.Aliased {
		cells = a.Real
		more = append(more, base)
	}
	if b.SeesCapacity[b.at] {
		more = append(more, a.capacity)
	}
	t := b.fresh(Shape{Type: o.Type}, cells, a, isNil, length, content, more...)
	b.Events.Appends = append(b.Events.Appends, t)
	return t
}

// columns returns the content of a slice or, as if it were one of bytes, of a string.
func (b *builder) columns(t *Term, leaves []pointsto.Leaf) []*Term {
	if isString(t.Type) {
		return []*Term{b.raw(Apply, shapeOf(leaves[0]), "bytes", t)}
	}
	return b.loadAll(t, leaves)
}

func (b *builder) appendTo(call *ssa.Call, base, more *Term) *Term {
	leaves := b.Sets.Target(call.Type())
	content, added := b.loadAll(base, leaves), b.columns(more, leaves)
	for i := range content {
		content[i] = b.raw(Concat, content[i].Shape, nil, content[i], added[i], b.lengthOf(base))
	}
	grown := b.grow(base, b.in.Frame.Object(call), b.in.Frame.Value(call), b.lengthOf(more), content, false)
	b.spread(more, grown)
	return grown
}

func (b *builder) spread(of, into *Term) {
	if len(of.Cells) > 0 {
		b.Events.Spreads = append(b.Events.Spreads, Spread{of, into})
	}
}

// InArgumentList reports whether t refers to the array that the compiler makes for a variadic call.
func InArgumentList(t *Term) bool {
	list, ok := Root(t).At.Instr.(*ssa.Alloc)
	return ok && list.Comment == "varargs"
}

func (b *builder) copyTo(to, from *Term, t types.Type) (count *Term) {
	leaves := b.Sets.Target(t)
	count = b.raw(Min, integer, nil, b.lengthOf(to), b.lengthOf(from))
	b.spread(from, nil)
	old, source := b.loadAll(to, leaves), b.columns(from, leaves)
	for i, c := range old {
		b.store(to, i, b.raw(Splice, c.Shape, nil, c, b.Int(0), count, b.raw(Sub, c.Shape, nil, source[i], b.Int(0), count)))
	}
	return count
}

// keyLeaves returns how many of a map's columns are those of its keys.
func (b *builder) keyLeaves(m types.Type) int {
	return len(b.Sets.Leaves(m.Underlying().(*types.Map).Key()))
}

// key returns one term for the leaves of a key, having checked that it can be hashed.
func (b *builder) key(leaves []*Term) *Term {
	for _, leaf := range leaves {
		if mayNotCompare(leaf) {
			b.check(b.raw(Apply, boolean, "incomparable", leaf))
		}
	}
	if len(leaves) == 1 {
		return leaves[0]
	}
	return b.raw(Tuple, opaque, nil, leaves...)
}

func (b *builder) mapUpdate(in *ssa.MapUpdate) {
	m, keyLeaves := b.one(in.Map), b.value(in.Key)
	b.check(b.nilness(m))
	key := b.key(keyLeaves)
	values := slices.Concat(keyLeaves, b.value(in.Value))
	for i, c := range b.loadAll(m, b.Sets.Target(in.Map.Type())) {
		op := Update
		if i < len(keyLeaves) {
			op = Insert
		}
		b.store(m, i, b.raw(op, c.Shape, nil, c, key, values[i]))
	}
}

func (b *builder) deleteFrom(m *Term, t types.Type, keyLeaves []*Term) {
	key := b.key(keyLeaves)
	for i, c := range b.loadAll(m, b.Sets.Target(t)) {
		if i < len(keyLeaves) {
			b.store(m, i, b.raw(Remove, c.Shape, nil, c, key))
		} else {
			element := b.Sets.Leaves(t.Underlying().(*types.Map).Elem())[i-len(keyLeaves)]
			b.store(m, i, b.raw(Update, c.Shape, nil, c, key, b.Zero(shapeOf(element))))
		}
	}
}

// elementOf returns the leaves of a map's element for a key, and the map's column of keys.
func (b *builder) elementOf(m *Term, t types.Type, key *Term) (leaves []*Term, keys *Term) {
	columns := b.loadAll(m, b.Sets.Target(t))
	for i, leaf := range b.Sets.Leaves(t.Underlying().(*types.Map).Elem()) {
		leaves = append(leaves, b.raw(Select, shapeOf(leaf), nil, columns[b.keyLeaves(t)+i], key))
	}
	return leaves, columns[0]
}

func (b *builder) lookup(in *ssa.Lookup) []*Term {
	key := b.key(b.value(in.Index))
	leaves, keys := b.elementOf(b.one(in.X), in.X.Type(), key)
	if in.CommaOk {
		leaves = append(leaves, b.raw(Has, boolean, nil, keys, key))
	}
	return leaves
}

func (b *builder) beginRange(in *ssa.Range) {
	loop := &MapLoop{At: b.at, over: b.one(in.X), position: b.newVariable(integer, nil)}
	b.write(loop.position, b.Int(0))
	if !isString(in.X.Type()) {
		loop.first = b.loadAll(loop.over, b.Sets.Target(in.X.Type())[:b.keyLeaves(in.X.Type())])
		b.Events.MapLoops = append(b.Events.MapLoops, loop)
	}
	b.in.ranges[in] = loop
}

// next takes the keys of a map in some order that depends on nothing but the map. That is
// sound only if the order does not matter, which the graph's user must see to.
func (b *builder) next(in *ssa.Next) []*Term {
	over := in.Iter.(*ssa.Range)
	loop := b.in.ranges[over]
	loop.Next = b.here()
	position := b.read(loop.position)
	b.write(loop.position, b.plus(position, b.Int(1)))
	var key, element []*Term
	if in.IsString {
		loop.More = b.raw(Binary, boolean, token.LSS, position, b.raw(Apply, integer, "runes", loop.over))
		key = []*Term{b.raw(Apply, integer, RuneOffset, loop.over, position)}
		element = []*Term{b.raw(Apply, Shape{Type: types.Typ[types.Rune]}, "rune", loop.over, position)}
	} else {
		loop.More = b.raw(Binary, boolean, token.LSS, position, b.lengthOf(loop.first[0]))
		for i, leaf := range b.Sets.Leaves(over.X.Type().Underlying().(*types.Map).Key()) {
			key = append(key, b.raw(Pick, shapeOf(leaf), loop, loop.first[i], position))
		}
		loop.Key = key
		whole := key[0]
		if len(key) > 1 {
			whole = b.raw(Tuple, opaque, nil, key...)
		}
		element, loop.Keys = b.elementOf(loop.over, over.X.Type(), whole)
	}
	used := in.Type().(*types.Tuple)
	return slices.Concat([]*Term{loop.More}, key[:len(b.Sets.Leaves(used.At(1).Type()))], element[:len(b.Sets.Leaves(used.At(2).Type()))])
}

// RuneOffset names the function of a string and a count that gives the index of that rune.
const RuneOffset = "offset of rune"

// reading returns a term that stands for t, and for what can be reached from it in some classes.
func (b *builder) reading(t *Term, classes []*Variable) *Term {
	return b.raw(Deep, opaque, nil, append([]*Term{t}, b.readAll(classes)...)...)
}

// whole is reading for a Deep that is Handed, Compared or Listed.
func (b *builder) whole(how any, t *Term, classes []*Variable) *Term {
	return b.raw(Deep, opaque, how, append([]*Term{t}, b.readAll(classes)...)...)
}

// everything returns a term that stands for some values, and all owned memory that can be reached from them.
func (b *builder) everything(values ...*Term) *Term {
	var parts []*Term
	for _, t := range values {
		reach := b.Reach(t)
		if reach != nil {
			b.use(&Use{Address: t, Cells: reach})
		}
		parts = append(parts, b.reading(t, b.Classes(reach)))
	}
	return b.raw(All, opaque, nil, parts...)
}

// peek returns a term that stands for those of the reads that are not of owned memory.
func (b *builder) peek(reads []pointsto.Access) *Term {
	reads = slices.DeleteFunc(slices.Clone(reads), func(r pointsto.Access) bool { return b.Owns(r.Cell) })
	if len(reads) == 0 {
		return b.Zero(opaque)
	}
	return b.raw(Peek, opaque, &reads)
}

// inspect returns a term that stands for t and what it refers to, owned or not; if deep, at any depth.
func (b *builder) inspect(t *Term, deep bool) *Term { return b.inspectAs(nil, t, deep) }

// inspectAs is inspect with the name of its Deep.
func (b *builder) inspectAs(how any, t *Term, deep bool) *Term {
	if len(t.Cells) == 0 {
		return t
	}
	var reads []pointsto.Access
	var cells []*pointsto.Cell
	b.Sets.Visit(t.Cells, t.Type, deep, func(c *pointsto.Cell, leaf types.Type) {
		reads = append(reads, pointsto.Access{Cell: c, Type: leaf, Frame: b.at.Frame, Site: b.at.Instr})
		cells = append(cells, c)
	})
	if b.OwnsAny(cells) {
		b.use(&Use{Address: t, Cells: cells})
	}
	return b.raw(All, opaque, Inspection, b.whole(how, t, b.Classes(cells)), b.peek(reads))
}

// Inspection names the All whose first argument is what a function of the library reads of one of its own.
const Inspection = "inspection"
