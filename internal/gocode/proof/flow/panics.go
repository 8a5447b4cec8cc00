package flow

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// A panic mostly ends the b-thread, whatever its deferred calls do. Only where one of them
// may recover, or speak to the checker, does the graph have the ways that a panic takes.

// A deferred is a defer statement in one activation.
type deferred struct {
	site     *ssa.Defer
	pending  *Variable
	operands [][]*Variable // nil for a built-in callee
}

func (b *builder) prepareDefers() {
	in := b.in
	matters := false
	for _, block := range in.Frame.Fn.Blocks {
		for _, instruction := range block.Instrs {
			site, ok := instruction.(*ssa.Defer)
			if !ok {
				continue
			}
			d := &deferred{site: site, pending: b.newVariable(boolean, nil), operands: [][]*Variable{nil}}
			if _, builtin := site.Call.Value.(*ssa.Builtin); !builtin {
				d.operands[0] = b.variablesFor(site.Call.Value.Type(), in.Frame.Value(site.Call.Value))
			}
			for _, arg := range site.Call.Args {
				d.operands = append(d.operands, b.variablesFor(arg.Type(), in.Frame.Value(arg)))
			}
			b.write(d.pending, b.Bool(false))
			for _, v := range slices.Concat(d.operands...) { // or else they would seem to outlive the call
				b.write(v, b.Zero(v.Shape))
			}
			in.defers = append(in.defers, d)
			matters = matters || slices.ContainsFunc(b.targets(site), b.outlivesPanic)
		}
	}
	// A defer statement that can follow another comes later in this order.
	order := postorder(in.Frame.Fn)
	slices.SortStableFunc(in.defers, func(x, y *deferred) int { return order[y.site.Block()] - order[x.site.Block()] })
	if matters || in.defers != nil && b.landing() != nil {
		in.landing = b.newBlock()
	}
}

func postorder(fn *ssa.Function) map[*ssa.BasicBlock]int {
	order, count := map[*ssa.BasicBlock]int{}, 0
	var visit func(block *ssa.BasicBlock)
	visit = func(block *ssa.BasicBlock) {
		if _, seen := order[block]; seen {
			return
		}
		order[block] = 0
		for _, next := range block.Succs {
			visit(next)
		}
		count++
		order[block] = count
	}
	if fn.Recover != nil { // as it is in every function that defers
		visit(fn.Blocks[0])
	}
	return order
}

func (b *builder) targets(site ssa.CallInstruction) []*pointsto.Target {
	if call := b.in.Frame.Call(site); call != nil {
		return call.Targets
	}
	return nil
}

// outlivesPanic reports whether a deferred call can make a difference after a panic.
func (b *builder) outlivesPanic(t *pointsto.Target) bool {
	if t.Frame == nil {
		return t.Role != library.NoRole
	}
	return b.speaks(t.Frame) || b.Sets.Footprint(t.Frame).Recovers
}

// landing returns where a panic goes from here, or nil.
func (b *builder) landing() *Block {
	for in := b.in; in != nil; in = in.Parent {
		if in.landing != nil {
			return in.landing
		}
	}
	return nil
}

// check builds a test on which the b-thread panics.
func (b *builder) check(fails *Term) {
	b.sink(Check, fails)
	if b.landing() != nil {
		b.when(fails, func() { b.crashOn(operandsOf(fails)...) })
	}
}

// operandsOf returns the values that a test is of.
func operandsOf(test *Term) []*Term {
	if test.Op == Unary {
		return operandsOf(test.Args[0])
	}
	return test.Args
}

// crashOn builds a panic whose value is made of some others, as that of an index out of range is.
func (b *builder) crashOn(causes ...*Term) {
	b.crash(b.derive(b.panicking.Shape, b.panicking.refers, nil, causes...))
}

// crash builds a panic. It ends the block.
func (b *builder) crash(value *Term) {
	var told []*Term
	if !b.IsBody { // a caller may recover it
		told = append(told, b.everything(value))
	}
	b.sink(Crash, told...)
	b.write(b.panicking, value)
	b.jump(b.landing())
}

func (b *builder) postpone(site *ssa.Defer) {
	if site.DeferStack != nil || pointsto.Repeats(site.Block()) {
		if targets := b.targets(site); targets == nil || site.DeferStack != nil || slices.ContainsFunc(targets, func(t *pointsto.Target) bool {
			return t.Effect.Kind != library.Output && t.Effect.Kind != library.Unlock
		}) {
			b.mishap(Unfollowed, "a defer statement in a loop")
		}
	}
	d := b.in.defers[slices.IndexFunc(b.in.defers, func(d *deferred) bool { return d.site == site })]
	for i, values := range b.operands(site.Common()) {
		b.writeAll(d.operands[i], values)
	}
	b.write(d.pending, b.Bool(true))
}

func (b *builder) runDefers() {
	for _, d := range slices.Backward(b.in.defers) {
		b.at = Place{b.in.Frame, d.site}
		b.only(b.read(d.pending), func() {
			b.write(d.pending, b.Bool(false))
			operands := [][]*Term{{nil}}
			if d.operands[0] != nil {
				operands[0] = b.readAll(d.operands[0])
			}
			for _, variables := range d.operands[1:] {
				operands = append(operands, b.readAll(variables))
			}
			b.call(d.site, operands)
		})
	}
}

// land builds what an activation does after a panic.
func (b *builder) land() {
	in := b.in
	if in.landing == nil {
		return
	}
	b.enter(in.landing)
	in.landed = true
	b.runDefers()
	if recovery := in.Frame.Fn.Recover; recovery != nil && slices.ContainsFunc(in.defers, b.mayRecover) {
		b.when(b.raw(Apply, boolean, "recovered", b.read(b.panicking)), func() {
			b.write(b.panicking, b.Zero(b.panicking.Shape))
			b.jump(b.head(recovery))
		})
	}
	in.landing = nil
	b.crash(b.read(b.panicking))
}

func (b *builder) mayRecover(d *deferred) bool {
	return slices.ContainsFunc(b.targets(d.site), func(t *pointsto.Target) bool {
		if t.Frame == nil {
			return t.Effect.Kind == library.Unknown && t.Role == library.NoRole
		}
		return b.Sets.Footprint(t.Frame).Recovers
	})
}

// recovered builds a call of recover. Whether it is made directly by a deferred function
// depends only on the code, and so both answers are allowed for.
func (b *builder) recovered() *Term {
	value := b.read(b.panicking)
	if b.IsBody && !b.in.landed && !b.in.FollowsPanic() {
		return b.Zero(value.Shape)
	}
	result := b.derive(value.Shape, value.Cells, nil, value)
	b.write(b.panicking, b.derive(value.Shape, value.Cells, nil, value))
	return result
}

// FollowsPanic reports whether an activation is, or is under, a deferred call that a panic runs.
func (in *Activation) FollowsPanic() bool {
	return in != nil && (in.AfterPanic || in.Parent.FollowsPanic())
}
