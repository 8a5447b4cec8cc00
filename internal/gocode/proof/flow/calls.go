package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// An invocation is a call with its operands evaluated.
type invocation struct {
	site ssa.CallInstruction
	// callee is the function, or the interface whose method is called. It is nil for a built-in one.
	callee *Term
	// named says that the source names the callee, which therefore is not nil.
	named bool
	args  [][]*Term
	types []types.Type // of args
	// results and sets describe what it returns, and exit is given that, once for each way.
	results *types.Tuple
	sets    pointsto.Value
	exit    func(results []*Term)
}

// operands returns the leaves of the callee, and then those of each argument.
func (b *builder) operands(common *ssa.CallCommon) [][]*Term {
	operands := [][]*Term{{nil}}
	if _, builtin := common.Value.(*ssa.Builtin); !builtin {
		operands[0] = b.value(common.Value)
	}
	for _, arg := range common.Args {
		operands = append(operands, b.value(arg))
	}
	return operands
}

func (b *builder) call(site ssa.CallInstruction, operands [][]*Term) []*Term {
	common := site.Common()
	in := invocation{site: site, callee: operands[0][0], args: operands[1:], results: common.Signature().Results()}
	in.named = common.StaticCallee() != nil
	for _, arg := range common.Args {
		in.types = append(in.types, arg.Type())
	}
	if v := site.Value(); v != nil {
		in.sets = b.in.Frame.Value(v)
	}
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		return b.builtin(builtin.Name(), in)
	}
	results, after := b.variablesFor(in.results, in.sets), b.newBlock()
	in.exit = func(values []*Term) {
		b.writeAll(results, values)
		b.jump(after)
	}
	b.dispatch(b.in.Frame.Call(site), in)
	b.enter(after)
	return b.readAll(results)
}

// dispatch calls whichever of the targets the callee turns out to be.
func (b *builder) dispatch(call *pointsto.Call, in invocation) {
	if !in.named && in.callee.Op != Static && in.callee.Op != Closure {
		b.check(b.nilness(in.callee))
	}
	known := slices.DeleteFunc(slices.Clone(call.Targets), func(t *pointsto.Target) bool { return t.Fn == nil })
	for i, target := range known {
		if i == len(call.Targets)-1 && !call.Foreign && !slices.Contains(in.callee.Cells, b.Sets.AnyEvent()[0]) {
			b.callTarget(target, in)
			return
		}
		is := b.raw(Runs, boolean, target.Fn, in.callee)
		if target.Receiver != nil {
			is = b.raw(HasType, boolean, b.canonical(target.Receiver), in.callee)
		}
		b.when(is, func() { b.callTarget(target, in) })
	}
	switch unknown := slices.IndexFunc(call.Targets, func(t *pointsto.Target) bool { return t.Fn == nil }); {
	case unknown >= 0:
		b.callTarget(call.Targets[unknown], in)
	case call.Foreign:
		b.Events.ForeignCalls = append(b.Events.ForeignCalls, b.at)
		inputs := b.everything(append(slices.Concat(in.args...), in.callee)...)
		b.sink(Outcome, inputs)
		in.exit(b.deriveAll(in.results, in.sets, in.site, inputs))
	default:
		b.crashOn()
	}
}

// callTarget builds a call of one function. It ends the block.
func (b *builder) callTarget(t *pointsto.Target, in invocation) {
	if common := in.site.Common(); common.IsInvoke() {
		receiver, typ := []*Term{in.callee}, common.Value.Type()
		if t.Receiver != nil {
			receiver, typ = b.unbox(in.callee, t.Receiver), t.Receiver
		}
		in.args = append([][]*Term{receiver}, in.args...)
		in.types = append([]types.Type{typ}, in.types...)
	}
	switch {
	case t.Role != library.NoRole:
		b.callBP(t, in)
	case t.Frame != nil && b.mayInline(t.Frame):
		b.inline(t.Frame, in.site, in.args, b.bindings(in.callee, t.Frame.Fn), in.exit)
	case t.Frame != nil:
		b.callWhole(t.Frame, in)
	case t.Effect.Kind != library.Unknown:
		b.callLibrary(t, in)
	default:
		b.callUnknown(t, in)
	}
	b.jump(nil)
}

func (b *builder) bindings(closure *Term, fn *ssa.Function) (bound [][]*Term) {
	count := 0
	for _, free := range fn.FreeVars {
		var leaves []*Term
		for _, leaf := range b.Sets.Leaves(free.Type()) {
			leaves = append(leaves, b.raw(Binding, shapeOf(leaf), Component{Fn: fn, Leaf: count}, closure))
			count++
		}
		bound = append(bound, leaves)
	}
	return bound
}

// A recursive function that syncs is inlined up to maxUnrolling deep, while the graph has fewer than fewTerms.
const (
	maxUnrolling = 16
	fewTerms     = 6_000
)

// speaks reports whether a frame may say something to the checker.
func (b *builder) speaks(f *pointsto.Frame) bool {
	return b.Sets.Footprint(f).Calls(library.Sync, library.Await, library.Loop, library.Label, library.Show, library.Spawn,
		library.Mark, library.MarkBad, library.Holds, library.PruneNow)
}

func (b *builder) mayInline(f *pointsto.Frame) bool {
	depth := 0
	for in := b.in; in != nil; in = in.Parent {
		if in.Frame == f {
			depth++
		}
	}
	if depth == 0 {
		return b.terms < manyTerms || b.speaks(f)
	}
	return b.IsBody && depth < maxUnrolling && b.terms < fewTerms && b.speaks(f)
}

// callWhole builds a call of a function that is followed, but not inlined. If it syncs,
// the graph has no Stop for that, and so proves nothing of it.
func (b *builder) callWhole(f *pointsto.Frame, in invocation) {
	inputs := append(slices.Concat(in.args...), in.callee)
	speaks := b.speaks(f)
	if speaks {
		b.sink(Outcome, b.readMarks()...)
		b.Events.Unseen = append(b.Events.Unseen, new(b.occurrence(in)))
		inputs = append(inputs, b.pin(Event, opaque, nil))
	}
	call := b.summarise(new(Summary), []*pointsto.Frame{f}, inputs)
	b.mayCrash(call)
	if speaks {
		b.forgetNotes(call)
	}
	in.exit(b.deriveAll(in.results, in.sets, "result", call))
}

func (b *builder) mayCrash(call *Term) {
	b.check(b.raw(Apply, boolean, "panics", call))
}

// summarise builds the effect of calling any of some frames, any number of times, with
// what can be reached from the inputs. It completes sum, and returns the Call.
func (b *builder) summarise(sum *Summary, frames []*pointsto.Frame, inputs []*Term, more ...*Term) *Term {
	var read, written, made, given []*pointsto.Cell
	for _, t := range inputs {
		given = union(given, b.Reach(t))
	}
	for _, f := range frames {
		s := b.Summarise(f, sum.Child)
		for _, r := range s.Reads {
			if b.Owns(r.Cell) {
				read = append(read, r.Cell)
			} else {
				sum.Reads = append(sum.Reads, r)
			}
		}
		sum.TellsAddresses = sum.TellsAddresses || s.TellsAddresses
		sum.Appends = append(sum.Appends, s.Appends...)
		sum.Changes = union(sum.Changes, s.Changes)
		footprint := b.Sets.Footprint(f)
		for _, w := range footprint.Overwrites() {
			if !footprint.Frames[w.Cell.Object.Frame] {
				b.Events.Overwritten = union(b.Events.Overwritten, []*pointsto.Cell{w.Cell})
			}
		}
		if sum.Child {
			for _, w := range slices.Concat(footprint.Writes, footprint.Overwrites()) {
				if !w.IsLocal() {
					sum.Changes = union(sum.Changes, []*pointsto.Cell{w.Cell})
				}
			}
			continue
		}
		b.adopt(s)
		sum.Chances = append(sum.Chances, s.Chances...)
		sum.Panics = sum.Panics || s.Panics
		sum.Stalls = sum.Stalls || s.Stalls
		b.Events.Stalls = b.Events.Stalls || s.Stalls
		for _, w := range slices.Concat(footprint.Writes, footprint.Overwrites()) {
			if w.IsLocal() || footprint.Frames[w.Cell.Object.Frame] && !b.isActive(w.Cell.Object.Frame) && !slices.Contains(given, w.Cell) {
				made = union(made, []*pointsto.Cell{w.Cell})
			} else {
				written = union(written, []*pointsto.Cell{w.Cell})
			}
		}
		for _, o := range b.Sets.Made(f) {
			made = union(made, o.Cells)
		}
	}
	args := slices.Clone(more)
	for _, t := range inputs {
		args = append(args, b.reading(t, b.Classes(read)))
		if !Is[*types.Slice](t) {
			args = append(args, t)
		}
		if Intersect(b.Reach(t), slices.Concat(sum.Changes, sum.Appends, written)) {
			args = append(args, b.whole(Handed, t, b.Classes(read)))
		}
		if Intersect(b.Reach(t), read) && !sum.Child {
			b.use(&Use{Address: t, Cells: read})
		}
	}
	call := b.pin(Call, opaque, sum, args...)
	if b.OwnsAny(written) {
		b.use(&Use{Cells: written, Write: true})
	}
	b.havoc(written, call, false)
	b.havoc(made, call, true)
	return call
}

func (b *builder) isActive(f *pointsto.Frame) bool {
	for in := b.in; in != nil; in = in.Parent {
		if in.Frame == f {
			return true
		}
	}
	return false
}

// adopt takes over what counts of a summary whether or not its outcome matters.
func (b *builder) adopt(s *Summary) {
	for _, fault := range s.Faults {
		b.Events.Faults = append(b.Events.Faults, &Mishap{fault, b.block})
	}
	b.Events.Writes = append(b.Events.Writes, s.Writes...)
	b.checkFree(s.Locks, "a function that calls Lock")
	b.Events.Wanted = append(b.Events.Wanted, s.Wanted...)
	b.Events.ForeignCalls = append(b.Events.ForeignCalls, s.ForeignCalls...)
}

// callUnknown builds a call of which nothing is known. If it is the standard library's, and
// is given nothing that it could change or call, it is taken for I/O.
func (b *builder) callUnknown(t *pointsto.Target, in invocation) {
	what := "a function that comes from code with no source"
	if t.Object != nil {
		what = library.Name(t.Object)
	}
	inputs := slices.Concat(in.args...)
	if t.Fn == nil {
		b.Events.Wanted = append(b.Events.Wanted, b.Sets.Suppliers(in.callee.Type)...)
	}
	harmless := t.Fn != nil && t.Object != nil && !b.want(t.Object.Pkg()) && b.Sets.Program.Standard(t.Object.Pkg())
	for _, input := range inputs {
		harmless = harmless && !slices.ContainsFunc(b.Sets.Boxes(input.Cells), b.exposes)
	}
	if !harmless {
		b.mishap(Unfollowed, what)
	}
	b.mayCrash(b.everything(inputs...))
	in.exit(b.chance(Unfollowed, what, in.results, in.sets))
}

// exposes reports whether the code that is given a cell can get at the program's memory or functions.
func (b *builder) exposes(c *pointsto.Cell) bool {
	o := c.Object
	if o.Kind == pointsto.Box {
		return b.Sets.Program.SSA.MethodSets.MethodSet(o.Type).Len() > 0 || slices.ContainsFunc(o.Cells, func(leaf *pointsto.Cell) bool { return leaf.Holds != nil })
	}
	return o.Kind != pointsto.Library || o.IsOutlet()
}

// start builds a go statement. What the goroutine writes is volatile.
func (b *builder) start(site *ssa.Go) {
	operands := slices.DeleteFunc(slices.Concat(b.operands(site.Common())...), func(t *Term) bool { return t == nil })
	b.sink(Outcome, b.everything(operands...))
	call := b.in.Frame.Call(site)
	if call == nil || slices.ContainsFunc(call.Targets, func(t *pointsto.Target) bool {
		return t.Frame == nil && t.Effect.Kind != library.Output || t.Frame != nil && b.speaks(t.Frame)
	}) {
		b.mishap(Unfollowed, "a goroutine")
	}
}

func (b *builder) builtin(name string, in invocation) []*Term {
	var x *Term
	if len(in.args) > 0 {
		x = in.args[0][0]
	}
	switch name {
	case "len", "cap":
		return []*Term{b.size(name, x, in.types[0])}
	case "append":
		return []*Term{b.appendTo(in.site.Value(), x, in.args[1][0])}
	case "copy":
		return []*Term{b.copyTo(x, in.args[1][0], in.types[0])}
	case "delete":
		b.deleteFrom(x, in.types[0], in.args[1])
	case "clear":
		for i, leaf := range b.Sets.Target(in.types[0]) {
			b.store(x, i, b.Zero(shapeOf(leaf)))
		}
	case "min", "max":
		op := map[string]Op{"min": Min, "max": Max}[name]
		for _, arg := range in.args[1:] {
			x = b.raw(op, x.Shape, nil, x, arg[0])
		}
		return []*Term{x}
	case "real", "imag", "complex":
		return b.deriveAll(in.results, nil, name, slices.Concat(in.args...)...)
	case "ssa:wrapnilchk":
		b.check(b.nilness(x))
		return in.args[0]
	case "recover":
		return []*Term{b.recovered()}
	case "close":
		b.mishap(World, "whether a channel is closed already")
	case "panic": // when it is deferred
		b.crash(x)
	case "print", "println", "ssa:deferstack":
	default:
		b.mishap(Unfollowed, "unsafe."+name)
	}
	return b.zeros(in.results)
}

func (b *builder) size(name string, x *Term, t types.Type) *Term {
	switch u := t.Underlying().(type) {
	case *types.Map:
		return b.lengthOf(b.loadLeaf(x, 0, b.Sets.Target(t)[0]))
	case *types.Chan:
		return b.chance(World, "the length of a channel", integer.Type, nil)[0]
	case *types.Array:
		return b.Int(u.Len())
	case *types.Pointer:
		return b.size(name, x, u.Elem())
	}
	if name == "cap" {
		return b.raw(Cap, integer, nil, x)
	}
	return b.lengthOf(x)
}
