package pointsto

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// read turns a frame's instructions into constraints.
func (a *Analysis) read(f *Frame) {
	for _, block := range f.Fn.Blocks {
		for _, instruction := range block.Instrs {
			a.work++
			a.readInstruction(f, instruction)
		}
	}
}

// value returns the sets of v, making them if need be.
func (a *Analysis) value(f *Frame, v ssa.Value) Value {
	if sets, known := f.values[v]; known {
		return sets
	}
	if !a.hasReferences(v.Type()) {
		return make(Value, len(a.Leaves(v.Type())))
	}
	sets := a.newValue(v.Type())
	f.values[v] = sets
	switch v := v.(type) {
	case *ssa.Global:
		a.add(sets[0], a.Global(v).Cells[0])
	case *ssa.Function:
		a.add(sets[0], a.Function(v).Cells[0])
	}
	return sets
}

// set is value for a v with one leaf.
func (a *Analysis) set(f *Frame, v ssa.Value) *Set { return a.value(f, v)[0] }

// Global returns the object of a package's variable.
func (a *Analysis) Global(g *ssa.Global) *Object {
	o := a.globals[g]
	if o != nil {
		return o
	}
	o = a.allocate(g.Type(), nil, g)
	a.globals[g] = o
	pkg := g.Pkg.Pkg
	switch {
	case pkg.Path() == library.BP || a.Program.Standard(pkg):
		a.fill(o.content(), a.library)
	case a.Program.Source(pkg) == nil:
		a.fill(o.content(), a.external)
		a.add(a.escaped[atOnce], o.Cells[0])
		if g.Object() != nil {
			addOnce(&a.opaque, g.Object())
		}
	}
	return o
}

// Function returns the object of a function that captures nothing.
func (a *Analysis) Function(fn *ssa.Function) *Object {
	fn = a.canonical(fn)
	o := a.functions[fn]
	if o == nil {
		o = a.newObject(Closure, fn.Signature, nil, nil, fn)
		o.Fn = fn
		a.functions[fn] = o
	}
	return o
}

// canonical returns one function for all the wrappers that go/ssa makes of a method value or a
// method expression, one for each use. A binary has only one, so no label tells them apart.
func (a *Analysis) canonical(fn *ssa.Function) *ssa.Function {
	name := fn.Name()
	if !strings.HasSuffix(name, "$bound") && !strings.HasSuffix(name, "$thunk") {
		return fn
	}
	sameType := func(x, y *ssa.FreeVar) bool { return types.Identical(x.Type(), y.Type()) }
	for _, other := range a.wrappers[name] {
		if other.Object().Id() == fn.Object().Id() && types.Identical(other.Signature, fn.Signature) && slices.EqualFunc(other.FreeVars, fn.FreeVars, sameType) {
			return other
		}
	}
	a.wrappers[name] = append(a.wrappers[name], fn)
	return fn
}

// result makes o the object of v, and v a reference to it.
func (a *Analysis) result(f *Frame, v ssa.Value, o *Object) *Object {
	f.objects[v] = o
	a.add(a.set(f, v), o.Cells[0])
	return o
}

func (a *Analysis) readInstruction(f *Frame, instruction ssa.Instruction) {
	switch in := instruction.(type) {
	case *ssa.Alloc, *ssa.MakeMap, *ssa.MakeChan:
		v := in.(ssa.Value)
		a.result(f, v, a.allocate(v.Type(), f, v))
	case *ssa.MakeSlice:
		a.result(f, in, a.allocate(in.Type(), f, in)).Roomy = in.Cap != in.Len
	case *ssa.MakeInterface:
		a.assign(a.result(f, in, a.box(in.X.Type(), f, in)).content(), a.value(f, in.X))
	case *ssa.MakeClosure:
		a.makeClosure(f, in)
	case *ssa.Phi:
		for _, edge := range in.Edges {
			a.assign(a.value(f, in), a.value(f, edge))
		}
	case *ssa.ChangeType, *ssa.ChangeInterface, *ssa.Index, *ssa.IndexAddr:
		a.assign(a.value(f, in.(ssa.Value)), a.value(f, *in.Operands(nil)[0]))
	case *ssa.SliceToArrayPointer:
		a.assign(a.value(f, in), a.value(f, in.X))
	case *ssa.Slice:
		a.slice(f, in)
	case *ssa.Convert:
		a.convert(f, in)
	case *ssa.Field:
		a.assign(a.value(f, in), a.value(f, in.X)[a.Offset(in.X.Type(), in.Field):])
	case *ssa.Extract:
		a.assign(a.value(f, in), a.value(f, in.Tuple)[a.Offset(in.Tuple.Type(), in.Index):])
	case *ssa.FieldAddr:
		to, offset := a.set(f, in), a.Offset(Pointee(in.X.Type()), in.Field)
		watch(a.set(f, in.X), func(c *Cell) { a.add(to, c.At(offset)) })
	case *ssa.TypeAssert:
		a.typeAssert(f, in)
	case *ssa.Return:
		results := f.Results
		for _, result := range in.Results {
			v := a.value(f, result)
			a.assign(results, v)
			results = results[len(v):]
		}
	case *ssa.Panic:
		a.flow(a.escaped[never], a.set(f, in.X))
	case ssa.CallInstruction:
		a.call(f, in)
	default:
		a.readAccess(f, instruction)
	}
}

// readAccess reads the instructions that load and store.
func (a *Analysis) readAccess(f *Frame, instruction ssa.Instruction) {
	switch in := instruction.(type) {
	case *ssa.UnOp:
		if in.Op == token.MUL || in.Op == token.ARROW {
			a.load(a.value(f, in), a.set(f, in.X), 0)
			a.access(f, in, in.X, reads)
		}
	case *ssa.Store:
		a.store(a.set(f, in.Addr), 0, a.value(f, in.Val))
		a.access(f, in, in.Addr, writes)
	case *ssa.Send:
		a.store(a.set(f, in.Chan), 0, a.value(f, in.X))
	case *ssa.Select:
		results := a.value(f, in)[2:]
		for _, state := range in.States {
			if state.Send != nil {
				a.store(a.set(f, state.Chan), 0, a.value(f, state.Send))
				continue
			}
			size := len(a.Target(state.Chan.Type()))
			a.load(results[:size], a.set(f, state.Chan), 0)
			results = results[size:]
		}
	case *ssa.MapUpdate:
		key := a.value(f, in.Key)
		a.store(a.set(f, in.Map), 0, key)
		a.store(a.set(f, in.Map), len(key), a.value(f, in.Value))
		a.access(f, in, in.Map, writes)
	case *ssa.Lookup:
		if m, ok := in.X.Type().Underlying().(*types.Map); ok {
			a.load(a.value(f, in)[:len(a.Leaves(m.Elem()))], a.set(f, in.X), len(a.Leaves(m.Key())))
			a.access(f, in, in.X, reads)
		}
	case *ssa.Next:
		if over := in.Iter.(*ssa.Range).X; !in.IsString {
			v, elements := a.value(f, in), a.Offset(in.Type(), 2)
			a.load(v[1:elements], a.set(f, over), 0)
			a.load(v[elements:], a.set(f, over), len(a.Leaves(over.Type().Underlying().(*types.Map).Key())))
			a.access(f, in, over, reads)
		}
	}
}

// Pointee returns the type that a pointer type points to.
func Pointee(pointer types.Type) types.Type { return pointer.Underlying().(*types.Pointer).Elem() }

// box returns an object for a value of type t in an interface. Values without references
// need not be told apart.
func (a *Analysis) box(t types.Type, f *Frame, site ssa.Value) *Object {
	if a.hasReferences(t) {
		return a.newObject(Box, t, a.Leaves(t), f, site)
	}
	o, _ := a.boxes.At(t).(*Object)
	if o == nil {
		o = a.newObject(Box, t, a.Leaves(t), nil, nil)
		a.boxes.Set(t, o)
	}
	return o
}

func (a *Analysis) makeClosure(f *Frame, in *ssa.MakeClosure) {
	var leaves []Leaf
	var bound Value
	for _, binding := range in.Bindings {
		leaves = append(leaves, a.Leaves(binding.Type())...)
		bound = append(bound, a.value(f, binding)...)
	}
	o := a.result(f, in, a.newObject(Closure, in.Type(), leaves, f, in))
	o.Fn = a.canonical(in.Fn.(*ssa.Function))
	a.closures[o.Fn] = append(a.closures[o.Fn], o)
	a.assign(o.content(), bound)
}

func (a *Analysis) slice(f *Frame, in *ssa.Slice) {
	a.assign(a.value(f, in), a.value(f, in.X))
	_, isNew := in.X.(*ssa.Alloc) // as for make with a constant capacity
	if high, ok := in.High.(*ssa.Const); ok && isNew && in.Low == nil && high.Int64() == Pointee(in.X.Type()).Underlying().(*types.Array).Len() {
		return
	}
	if in.Low != nil || in.High != nil {
		watch(a.set(f, in.X), func(c *Cell) {
			o := c.Object
			if in.High != nil && in.Max == nil && !o.Vague() {
				o.Roomy = true
				o.Cut = o.Cut || !isNew || len(*in.X.Referrers()) > 1
			}
			o.Shifted = o.Shifted || in.Low != nil
		})
	}
}

func (a *Analysis) convert(f *Frame, in *ssa.Convert) {
	switch {
	case Is[*types.Slice](in.Type()):
		a.result(f, in, a.allocate(in.Type(), f, in)).Roomy = true
	case Is[*types.Slice](in.X.Type()):
		a.access(f, in, in.X, reads)
	default: // to or from unsafe.Pointer, if either has a set
		a.flow(a.escaped[atOnce], a.set(f, in.X))
		a.add(a.set(f, in), a.external)
	}
}

func (a *Analysis) typeAssert(f *Frame, in *ssa.TypeAssert) {
	to := a.value(f, in)[:len(a.Leaves(in.AssertedType))]
	if Is[*types.Interface](in.AssertedType) {
		watch(a.set(f, in.X), func(c *Cell) {
			if c.Object.Kind != Box || a.MayBe(c.Object.Type, in.AssertedType) {
				a.add(to[0], c)
			}
		})
		return
	}
	if !a.hasReferences(in.AssertedType) {
		return
	}
	a.watchBoxes(a.set(f, in.X), func(c *Cell) {
		switch o := c.Object; {
		case o.Kind != Box:
			a.fill(to, c)
		case types.Identical(o.Type, in.AssertedType):
			a.assign(to, o.content())
		}
	})
}

// MayBe reports whether a value of type t may pass an assertion of another type. It allows
// for a model's type, which lacks some methods of the real one.
func (a *Analysis) MayBe(t, asserted types.Type) bool {
	wanted, ok := asserted.Underlying().(*types.Interface)
	if !ok {
		return types.Identical(t, asserted)
	}
	if wanted.Empty() || types.Implements(t, wanted) {
		return true
	}
	if !a.IsModel(t) {
		return false
	}
	model := Pointee(t).(*types.Named).Obj().Name()
	return wanted.NumMethods() > 1 || model == "hash" || model == "wrapError" && wanted.Method(0).Name() == "Unwrap"
}

// IsModel reports whether t is a pointer to a type that stands in for one of the library's.
func (a *Analysis) IsModel(t types.Type) bool {
	if !Is[*types.Pointer](t) {
		return false
	}
	named, ok := Pointee(t).(*types.Named)
	return ok && named.Obj().Pkg() == a.Program.Models.Pkg
}

func (a *Analysis) builtin(f *Frame, site ssa.CallInstruction, name string, results Value) {
	args := site.Common().Args
	switch name {
	case "append":
		if v := site.Value(); v != nil {
			a.grow(a.result(f, v, a.allocate(v.Type(), f, v)), results[0], a.set(f, args[0]))
			a.copyElements(results[0], a.set(f, args[1]), args[0].Type())
			if !replacesOperand(v) {
				watch(a.set(f, args[0]), func(c *Cell) { addOnce[ssa.Instruction](&c.Object.forks, site) })
			}
			a.access(f, site, args[0], reads|appends)
			a.access(f, site, args[1], reads)
		}
	case "copy":
		a.copyElements(a.set(f, args[0]), a.set(f, args[1]), args[0].Type())
		a.access(f, site, args[0], writes)
		a.access(f, site, args[1], reads)
	case "clear", "delete":
		a.access(f, site, args[0], writes)
	case "len":
		if Is[*types.Map](args[0].Type()) {
			a.access(f, site, args[0], reads)
		}
	case "ssa:wrapnilchk":
		a.assign(results, a.value(f, args[0]))
	case "recover":
		f.recovers = true
		a.flow(results[0], a.escaped[never])
		a.add(results[0], a.library)
	case "panic":
		a.flow(a.escaped[never], a.set(f, args[0]))
	case "close":
		watch(a.set(f, args[0]), func(c *Cell) { c.Object.closers = append(c.Object.closers, start{f, site}) })
	case "cap", "min", "max", "print", "println", "real", "imag", "complex", "ssa:deferstack":
	default: // of package unsafe
		for _, arg := range args {
			a.flow(a.escaped[atOnce], a.set(f, arg))
		}
		a.fill(results, a.external)
	}
}

// replacesOperand reports whether an append is of the form s = append(s, x).
func replacesOperand(call *ssa.Call) bool {
	operand := call.Call.Args[0]
	if load, ok := operand.(*ssa.UnOp); ok {
		return slices.ContainsFunc(*call.Referrers(), func(use ssa.Instruction) bool {
			store, ok := use.(*ssa.Store)
			return ok && samePlace(store.Addr, load.X)
		})
	}
	if _, joins := operand.(*ssa.Phi); joins && slices.ContainsFunc(*call.Referrers(), func(use ssa.Instruction) bool { _, ok := use.(*ssa.Phi); return ok }) {
		return true
	}
	return operand.Referrers() == nil || all(*operand.Referrers(), func(use ssa.Instruction) bool {
		_, debugs := use.(*ssa.DebugRef)
		return debugs || use == call
	})
}

// samePlace reports whether two addresses are written alike.
func samePlace(x, y ssa.Value) bool {
	switch p := x.(type) {
	case *ssa.FieldAddr:
		q, ok := y.(*ssa.FieldAddr)
		return ok && p.Field == q.Field && samePlace(p.X, q.X)
	case *ssa.IndexAddr:
		q, ok := y.(*ssa.IndexAddr)
		return ok && samePlace(p.Index, q.Index) && samePlace(p.X, q.X)
	case *ssa.UnOp:
		q, ok := y.(*ssa.UnOp)
		return ok && samePlace(p.X, q.X)
	}
	return x == y
}

// grow makes result refer to fresh, with the elements of base, or to base's own array.
func (a *Analysis) grow(fresh *Object, result, base *Set) {
	fresh.Roomy = true
	a.add(result, fresh.Cells[0])
	a.flow(result, base)
	a.load(fresh.content(), base, 0)
}

func (a *Analysis) copyElements(to, from *Set, slice types.Type) {
	elements := a.newValue(slice.Underlying().(*types.Slice).Elem())
	a.load(elements, from, 0)
	a.store(to, 0, elements)
}

// EachValue calls visit with the type and the sets of each value of the frame that has any.
func (f *Frame) EachValue(visit func(types.Type, Value)) {
	for v, sets := range f.values {
		visit(v.Type(), sets)
	}
}
