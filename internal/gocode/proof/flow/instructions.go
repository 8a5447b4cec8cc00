package flow

import (
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

func (b *builder) instruction(instruction ssa.Instruction) {
	switch in := instruction.(type) {
	case *ssa.DebugRef:
	case *ssa.Jump:
		b.edge(in.Block(), 0)
	case *ssa.If:
		b.when(b.one(in.Cond), func() { b.edge(in.Block(), 0) })
		b.edge(in.Block(), 1)
	case *ssa.Return:
		var results []*Term
		for _, result := range in.Results {
			results = append(results, b.value(result)...)
		}
		b.in.exit(results)
	case *ssa.Panic:
		b.crash(b.one(in.X))
	case *ssa.Store:
		address := b.dereference(in.Addr)
		if global, ok := in.Addr.(*ssa.Global); ok && b.Sets.Program.Standard(global.Pkg.Pkg) {
			b.mishap(Unfollowed, "what a change to "+global.String()+" does to the library")
		}
		for i, value := range b.value(in.Val) {
			b.store(address, i, value)
		}
	case *ssa.MapUpdate:
		b.mapUpdate(in)
	case *ssa.Send:
		b.send(b.one(in.Chan))
	case *ssa.Go:
		b.start(in)
	case *ssa.Defer:
		b.postpone(in)
	case *ssa.RunDefers:
		b.runDefers()
	case ssa.Value:
		b.in.Values[in] = b.compute(in)
	}
}

// compute returns the leaves of what an instruction computes.
func (b *builder) compute(v ssa.Value) []*Term {
	sets := b.in.Frame.Value(v)
	switch in := v.(type) {
	case *ssa.Phi:
		b.in.heads[in.Block()].At = b.at
		return b.readAll(b.phiVariables(in))
	case *ssa.Call:
		return b.call(in, b.operands(in.Common()))
	case *ssa.ChangeType:
		return b.value(in.X)
	case *ssa.ChangeInterface:
		return b.value(in.X)
	case *ssa.Field:
		return b.component(b.value(in.X), in.X.Type(), in.Field, in.Type())
	case *ssa.Extract:
		return b.component(b.value(in.Tuple), in.Tuple.Type(), in.Index, in.Type())
	case *ssa.Index:
		return b.index(in)
	case *ssa.Lookup:
		return b.lookup(in)
	case *ssa.Range:
		b.beginRange(in)
		return nil
	case *ssa.Next:
		return b.next(in)
	case *ssa.TypeAssert:
		return b.typeAssert(in)
	case *ssa.Select:
		return b.selection(in)
	case *ssa.UnOp:
		switch in.Op {
		case token.MUL:
			return b.loadAll(b.dereference(in.X), b.Sets.Leaves(in.Type()))
		case token.ARROW:
			b.mishap(World, Receive)
			return b.chance(World, Receive, in.Type(), sets)
		}
	}
	return []*Term{b.computeOne(v, Shape{Type: v.Type()})}
}

// computeOne is compute for the instructions whose result is one leaf.
func (b *builder) computeOne(v ssa.Value, shape Shape) *Term {
	object := b.in.Frame.Object(v)
	switch in := v.(type) {
	case *ssa.Alloc, *ssa.MakeMap, *ssa.MakeChan:
		if object == nil { // a handle
			return b.raw(Apply, shape, "handle")
		}
		if channel, ok := in.(*ssa.MakeChan); ok {
			b.check(b.raw(Binary, boolean, token.LSS, b.asInt(channel.Size), b.Int(0)))
		}
		return b.allocate(shape, object, b.Int(0), b.Int(0))
	case *ssa.MakeSlice:
		length, capacity := b.asInt(in.Len), b.asInt(in.Cap)
		b.check(b.above(length, capacity))
		return b.allocate(shape, object, length, capacity)
	case *ssa.MakeInterface:
		return b.raw(Box, shape, object, b.value(in.X)...)
	case *ssa.MakeClosure:
		var bound []*Term
		for _, binding := range in.Bindings {
			bound = append(bound, b.value(binding)...)
		}
		return b.raw(Closure, shape, object, bound...)
	case *ssa.FieldAddr:
		return b.raw(Field, shape, b.Sets.Offset(pointsto.Pointee(in.X.Type()), in.Field), b.dereference(in.X))
	case *ssa.IndexAddr:
		of, index := b.asSlice(in.X), b.asInt(in.Index)
		b.check(b.raw(Outside, boolean, nil, index, b.lengthOf(of)))
		return b.raw(Index, shape, nil, of, index)
	case *ssa.Slice:
		return b.slice(in)
	case *ssa.SliceToArrayPointer:
		if slices.ContainsFunc(*in.Referrers(), keepsPointer) && b.OwnsAny(b.one(in.X).Cells) {
			b.mishap(Unfollowed, "a pointer to an array that is made from a slice, and may overlap another")
		}
		of := b.one(in.X)
		length := b.Int(pointsto.Pointee(in.Type()).Underlying().(*types.Array).Len())
		b.check(b.above(length, b.lengthOf(of)))
		return b.raw(Slice, of.Shape, nil, of, b.Int(0), length, length)
	case *ssa.Convert:
		return b.convert(in)
	case *ssa.UnOp:
		return b.raw(Unary, shape, in.Op, b.one(in.X))
	case *ssa.BinOp:
		return b.binary(in)
	}
	b.mishap(Unfollowed, "an instruction that is not understood")
	return b.Zero(shape)
}

// keepsPointer reports whether a use of a pointer is more than a load, as the conversion of a slice to an array is not.
func keepsPointer(use ssa.Instruction) bool {
	switch use.(type) {
	case *ssa.UnOp, *ssa.DebugRef:
		return false
	}
	return true
}

func (b *builder) component(leaves []*Term, whole types.Type, i int, t types.Type) []*Term {
	offset := b.Sets.Offset(whole, i)
	return leaves[offset:min(len(leaves), offset+len(b.Sets.Leaves(t)))]
}

func (b *builder) asInt(v ssa.Value) *Term { return b.raw(Convert, integer, nil, b.one(v)) }

func (b *builder) lengthOf(t *Term) *Term { return b.raw(Len, integer, nil, t) }

func (b *builder) nilness(t *Term) *Term { return b.raw(IsNil, boolean, nil, t) }

func (b *builder) plus(x, y *Term) *Term { return b.raw(Binary, integer, token.ADD, x, y) }

// above returns whether x is negative, or more than limit.
func (b *builder) above(x, limit *Term) *Term {
	return b.raw(Outside, boolean, nil, x, b.plus(limit, b.Int(1)))
}

// dereference returns a pointer, having checked that it is not nil.
func (b *builder) dereference(pointer ssa.Value) *Term {
	t := b.one(pointer)
	switch pointer.(type) {
	case *ssa.Alloc, *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Global, *ssa.FreeVar:
		if _, free := pointer.(*ssa.FreeVar); !free || b.in.Frame.Fn.Syntax() != nil {
			return t
		}
	}
	b.check(b.nilness(t))
	return t
}

// asSlice returns a slice, or the slice of all of an array that a pointer points to.
func (b *builder) asSlice(v ssa.Value) *Term {
	if !pointsto.Is[*types.Pointer](v.Type()) {
		return b.one(v)
	}
	array := pointsto.Pointee(v.Type()).Underlying().(*types.Array)
	return b.raw(Whole, Shape{Type: types.NewSlice(array.Elem())}, array.Len(), b.dereference(v))
}

func (b *builder) slice(in *ssa.Slice) *Term {
	if array, ok := in.X.(*ssa.Alloc); ok && array.Comment == "makeslice" { // how go/ssa writes make with a constant capacity
		length, capacity := b.asInt(in.High), b.Int(pointsto.Pointee(array.Type()).Underlying().(*types.Array).Len())
		b.check(b.above(length, capacity))
		return b.allocate(Shape{Type: in.Type()}, b.in.Frame.Object(array), length, capacity)
	}
	of := b.asSlice(in.X)
	if in.Low == nil && in.High == nil {
		return of
	}
	low, high, end := b.Int(0), b.lengthOf(of), b.Zero(opaque)
	if in.Low != nil {
		low = b.asInt(in.Low)
	}
	op, limit := Slice, high
	if in.High != nil {
		high = b.asInt(in.High)
		highest := high
		if in.Max != nil {
			end = b.asInt(in.Max)
			highest = end
			b.check(b.above(high, end))
		}
		if b.SeesCapacity[b.at] {
			op, limit = Beyond, b.raw(Cap, integer, nil, of)
		} else if pointsto.Is[*types.Slice](in.X.Type()) {
			b.Events.Reslices = append(b.Events.Reslices, &Reslice{b.here(), b.at, of, highest})
		}
		b.check(b.above(highest, limit))
	}
	b.check(b.above(low, high))
	if isString(in.Type()) {
		return b.raw(Apply, of.Shape, "substring", of, low, high)
	}
	return b.raw(op, Shape{Type: in.Type()}, nil, of, low, high, end)
}

func (b *builder) index(in *ssa.Index) (leaves []*Term) {
	of, index := b.value(in.X), b.asInt(in.Index)
	array, ok := in.X.Type().Underlying().(*types.Array)
	if !ok {
		b.check(b.raw(Outside, boolean, nil, index, b.lengthOf(of[0])))
		return []*Term{b.raw(Apply, Shape{Type: in.Type()}, "byte", of[0], index)}
	}
	b.check(b.raw(Outside, boolean, nil, index, b.Int(array.Len())))
	for i, leaf := range b.Sets.Leaves(in.Type()) {
		leaves = append(leaves, b.raw(Select, shapeOf(leaf), nil, of[i], index))
	}
	return leaves
}

func (b *builder) convert(in *ssa.Convert) *Term {
	x, shape := b.one(in.X), Shape{Type: in.Type()}
	name := in.X.Type().Underlying().String() + " to " + in.Type().Underlying().String()
	switch {
	case pointsto.Is[*types.Slice](in.Type()):
		length := b.lengthOf(x)
		if element := b.Sets.Target(in.Type())[0].Type; element.Underlying().(*types.Basic).Kind() != types.Byte {
			length = b.raw(Apply, integer, "runes", x)
		}
		content := b.raw(Apply, shapeOf(b.Sets.Target(in.Type())[0]), name, x)
		return b.fresh(shape, b.in.Frame.Object(in).Cells[:1], &Allocation{capacity: b.roundedUp(length)}, b.Bool(false), length, []*Term{content})
	case pointsto.Is[*types.Slice](in.X.Type()):
		return b.raw(Apply, shape, name, b.loadAll(x, b.Sets.Target(in.X.Type()))[0], b.lengthOf(x))
	case pointsto.IsReference(in.Type()) || pointsto.IsReference(in.X.Type()):
		b.mishap(Unfollowed, "package unsafe")
		return b.derive(shape, cellsAt(b.in.Frame.Value(in), 0), name, x)
	}
	return b.raw(Convert, shape, nil, x)
}

func (b *builder) binary(in *ssa.BinOp) *Term {
	x, y, shape := b.one(in.X), b.one(in.Y), Shape{Type: in.Type()}
	switch in.Op {
	case token.EQL:
		return b.equal(in.X, in.Y)
	case token.NEQ:
		return b.not(b.equal(in.X, in.Y))
	case token.GTR:
		return b.raw(Binary, boolean, token.LSS, y, x)
	case token.GEQ:
		return b.raw(Binary, boolean, token.LEQ, y, x)
	case token.QUO, token.REM:
		if y.IsInteger() {
			b.check(b.raw(Binary, boolean, token.EQL, y, b.Zero(y.Shape)))
		}
	case token.SHL, token.SHR:
		if !y.IsUnsigned() {
			b.check(b.raw(Binary, boolean, token.LSS, y, b.Zero(y.Shape)))
		}
	}
	return b.raw(Binary, shape, in.Op, x, y)
}

func (b *builder) equal(left, right ssa.Value) *Term {
	xs, ys := b.value(left), b.value(right)
	result := b.Bool(true)
	for i, x := range xs {
		y := ys[i]
		same := b.raw(Binary, boolean, token.EQL, x, y)
		switch {
		case x.Many || !pointsto.IsReference(x.Type):
		case y.IsZero():
			same = b.nilness(x)
		case x.IsZero():
			same = b.nilness(y)
		}
		if mayNotCompare(x) && mayNotCompare(y) {
			b.check(b.raw(Apply, boolean, "incomparable", x, y))
		}
		result = b.raw(Binary, boolean, token.LAND, result, same)
	}
	return result
}

// mayNotCompare reports whether t may be an interface on which == panics.
func mayNotCompare(t *Term) bool {
	return pointsto.Is[*types.Interface](t.Type) && slices.ContainsFunc(t.Cells, func(c *pointsto.Cell) bool {
		o := c.Object
		return o.Kind == pointsto.External || o.Kind == pointsto.Box && (!types.Comparable(o.Type) ||
			slices.ContainsFunc(o.Cells, func(leaf *pointsto.Cell) bool { return pointsto.Is[*types.Interface](leaf.Type) }))
	})
}

func (b *builder) typeAssert(in *ssa.TypeAssert) []*Term {
	x, wanted := b.one(in.X), b.canonical(in.AssertedType)
	ok := b.raw(HasType, boolean, wanted, x)
	if !in.CommaOk {
		b.check(b.not(ok))
	}
	leaves := []*Term{x}
	switch {
	case !pointsto.Is[*types.Interface](wanted):
		leaves = b.unbox(x, wanted)
	case in.CommaOk:
		result := b.variablesFor(wanted, b.in.Frame.Value(in))[0]
		b.write(result, b.Zero(result.Shape))
		b.only(ok, func() { b.write(result, x) })
		leaves[0] = b.read(result)
	}
	if in.CommaOk {
		leaves = append(leaves, ok)
	}
	return leaves
}

func (b *builder) unbox(x *Term, t types.Type) (leaves []*Term) {
	for i, leaf := range b.Sets.Leaves(t) {
		leaves = append(leaves, b.raw(Unbox, shapeOf(leaf), Component{Type: b.canonical(t), Leaf: i}, x))
	}
	return leaves
}
