package flow

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// A builder makes the raw terms and the blocks of a graph.
type builder struct {
	*Graph
	block  *Block      // that is being filled
	in     *Activation // likewise
	rounds []*Round    // around it

	// What package bp keeps of a b-thread, and what the runtime does.
	label, shown, holds *Variable
	marks               map[string]*Variable
	holdsThread         *Variable
	mutexes             map[string]*mutex
	anyHeld             []question // see holdsLock
	panicking           *Variable

	records
}

// Past manyTerms, calls are summed up where they can be. Past maxTerms there is no graph.
const (
	manyTerms = 150_000
	maxTerms  = 1_000_000
)

func newBuilder(g *Graph) *builder {
	b := &builder{Graph: g, block: g.Entry, marks: map[string]*Variable{}}
	b.label = g.newVariable(opaque, nil)
	b.shown = g.newVariable(opaque, nil)
	b.holds = g.newVariable(opaque, nil)
	b.records = records{g.newVariable(opaque, nil), map[*pointsto.Cell]*Variable{}}
	b.mutexes = map[string]*mutex{}
	b.holdsThread = g.newVariable(boolean, nil)
	b.panicking = g.newVariable(anything, g.Sets.PanicValues())
	for _, name := range library.Marks() {
		b.marks[name] = g.newVariable(boolean, nil)
	}
	for _, v := range b.markVariables() {
		v.IsMark = true
	}
	return b
}

func (b *builder) build() (ok bool) {
	fn := b.Top.Fn
	b.at = Place{Frame: b.Top}
	var args, bound [][]*Term
	for _, parameter := range fn.Params {
		args = append(args, b.params(parameter))
	}
	for _, free := range fn.FreeVars {
		bound = append(bound, b.params(free))
	}
	b.inline(b.Top, nil, args, bound, func(results []*Term) {
		b.mayFail(b.holdsLock())
		if b.IsBody {
			results = nil
		}
		if b.Top.Root.Kind == pointsto.Body && b.Top == b.Top.Root.Frame { // the checker reads the list of an effect's outcomes
			for _, result := range results {
				b.sink(Outcome, b.inspect(result, false))
			}
		}
		b.sink(Outcome, append(b.readMarks(), b.everything(results...))...)
	})
	b.finishLocks()
	return b.terms <= maxTerms
}

func (b *builder) params(v ssa.Value) (leaves []*Term) {
	sets := b.Top.Value(v)
	for i, leaf := range b.Sets.Leaves(v.Type()) {
		t := b.pin(Param, shapeOf(leaf), Input{v, i})
		t.Cells = cellsAt(sets, i)
		leaves = append(leaves, t)
		b.reentered = union(b.reentered, b.Reach(t))
	}
	b.Params = append(b.Params, leaves...)
	return leaves
}

func cellsAt(v pointsto.Value, leaf int) []*pointsto.Cell {
	if leaf >= len(v) {
		return nil
	}
	return v[leaf].Cells()
}

func (b *builder) here() Point { return Point{b.block, b.block.size} }

// pin returns a term that happens here.
func (b *builder) pin(op Op, shape Shape, aux any, args ...*Term) *Term {
	t := b.raw(op, shape, aux, args...)
	t.Home = b.here()
	b.block.size++
	return t
}

func (b *builder) sink(kind SinkKind, args ...*Term) *Term {
	t := b.pin(Sink, opaque, kind, args...)
	b.block.Sinks = append(b.block.Sinks, t)
	return t
}

func (b *builder) read(v *Variable) *Term { return b.readAt(v, b.here()) }

func (b *builder) readAt(v *Variable, at Point) *Term {
	t := b.raw(Read, v.Shape, at)
	t.Var = v
	t.Cells = v.refers
	return t
}

func (b *builder) write(v *Variable, value *Term) {
	v.defs[b.block] = append(v.defs[b.block], definition{b.block.size, value})
	b.block.size++
}

func (b *builder) readAll(variables []*Variable) (values []*Term) {
	for _, v := range variables {
		values = append(values, b.read(v))
	}
	return values
}

func (b *builder) writeAll(variables []*Variable, values []*Term) {
	for i, v := range variables {
		b.write(v, values[i])
	}
}

// variablesFor returns a variable for each leaf of a type, whose values have the given sets.
func (b *builder) variablesFor(t types.Type, sets pointsto.Value) (variables []*Variable) {
	for i, leaf := range b.Sets.Leaves(t) {
		variables = append(variables, b.newVariable(shapeOf(leaf), cellsAt(sets, i)))
	}
	return variables
}

func (b *builder) newBlock() *Block {
	block := &Block{At: b.at}
	b.Blocks = append(b.Blocks, block)
	return block
}

// jump ends the block. What follows cannot be reached, until another block is entered.
func (b *builder) jump(to *Block) {
	if to != nil {
		connect(b.block, to)
	}
	b.block = b.newBlock()
}

// enter goes on after a join.
func (b *builder) enter(join *Block) {
	b.block = b.newBlock()
	connect(join, b.block)
}

// when runs then in a block that is entered if cond is true, and goes on in the one for false.
func (b *builder) when(cond *Term, then func()) {
	from, yes, no := b.block, b.newBlock(), b.newBlock()
	from.Cond = cond
	from.At = b.at
	connect(from, yes)
	connect(from, no)
	b.block = yes
	then()
	b.block = no
}

// only runs then if cond is true, and goes on in either case.
func (b *builder) only(cond *Term, then func()) {
	join := b.newBlock()
	b.when(cond, func() {
		then()
		b.jump(join)
	})
	b.jump(join)
	b.enter(join)
}

func (b *builder) not(t *Term) *Term { return b.raw(Unary, boolean, token.NOT, t) }

func (b *builder) mishap(kind FaultKind, what string) { b.fault(Fault{Kind: kind, What: what}) }

func (b *builder) fault(f Fault) {
	f.At = b.at
	b.Events.Faults = append(b.Events.Faults, &Mishap{f, b.block})
}

// inline builds one activation of a frame. exit is called at each return, and must end the block or not go on.
func (b *builder) inline(f *pointsto.Frame, site ssa.CallInstruction, args, bound [][]*Term, exit func(results []*Term)) {
	outer, at := b.in, b.at
	in := &Activation{
		Frame: f, Parent: outer, Site: site, AfterPanic: outer != nil && outer.landed,
		Values: map[ssa.Value][]*Term{}, Points: map[ssa.Instruction]Point{},
		heads: map[*ssa.BasicBlock]*Block{}, phis: map[*ssa.Phi][]*Variable{}, ranges: map[*ssa.Range]*MapLoop{},
	}
	in.exit = func(results []*Term) {
		inner := b.at
		b.in, b.at = outer, at
		exit(results)
		b.jump(nil)
		b.in, b.at = in, inner
	}
	for i, parameter := range f.Fn.Params {
		in.Values[parameter] = args[i]
	}
	for i, free := range f.Fn.FreeVars {
		in.Values[free] = bound[i]
	}
	b.in = in
	b.prepareDefers()
	b.jump(b.head(f.Fn.Blocks[0]))
	for _, block := range f.Fn.DomPreorder() {
		if b.terms > maxTerms {
			break
		}
		b.enter(b.head(block))
		for _, instruction := range block.Instrs {
			b.at = Place{f, instruction}
			in.Points[instruction] = b.here()
			b.instruction(instruction)
		}
	}
	b.land()
	b.in, b.at = outer, at
}

// head returns the join at which a block of the source begins.
func (b *builder) head(block *ssa.BasicBlock) *Block {
	if b.in.heads[block] == nil {
		b.in.heads[block] = b.newBlock()
	}
	return b.in.heads[block]
}

func (b *builder) phiVariables(phi *ssa.Phi) []*Variable {
	if b.in.phis[phi] == nil {
		b.in.phis[phi] = b.variablesFor(phi.Type(), b.in.Frame.Value(phi))
		for _, v := range b.in.phis[phi] {
			v.Source = phi
			v.At = Place{b.in.Frame, phi}
		}
	}
	return b.in.phis[phi]
}

// edge goes from a block of the source to its i-th successor.
func (b *builder) edge(from *ssa.BasicBlock, i int) {
	to := from.Succs[i]
	for pred, block := range to.Preds {
		if block != from {
			continue
		}
		for _, instruction := range to.Instrs {
			if phi, ok := instruction.(*ssa.Phi); ok {
				b.writeAll(b.phiVariables(phi), b.value(phi.Edges[pred]))
			}
		}
		break
	}
	b.jump(b.head(to))
}

// value returns the leaves of a value of the source.
func (b *builder) value(v ssa.Value) []*Term {
	switch v := v.(type) {
	case *ssa.Const:
		if v.Value != nil {
			return []*Term{b.Constant(v.Type(), v.Value)}
		}
		return b.zeros(v.Type())
	case *ssa.Global:
		b.want(v.Pkg.Pkg)
		return []*Term{b.raw(Static, Shape{Type: v.Type()}, b.Sets.Global(v))}
	case *ssa.Function:
		return []*Term{b.raw(Static, Shape{Type: v.Type()}, b.Sets.Function(v))}
	}
	return b.in.Values[v]
}

// want asks for the source of a package outside the standard library, and reports whether it is lacking.
func (b *builder) want(pkg *types.Package) bool {
	lacking := !b.Sets.Program.Standard(pkg) && b.Sets.Program.Source(pkg) == nil
	if lacking {
		b.Events.Wanted = append(b.Events.Wanted, pkg.Path())
	}
	return lacking
}

// one is value for a v with one leaf.
func (b *builder) one(v ssa.Value) *Term { return b.value(v)[0] }

func (b *builder) zeros(t types.Type) (leaves []*Term) {
	for _, leaf := range b.Sets.Leaves(t) {
		leaves = append(leaves, b.Zero(shapeOf(leaf)))
	}
	return leaves
}

// derive returns a function of args. If it is a reference, it refers to one of the cells.
func (b *builder) derive(shape Shape, cells []*pointsto.Cell, name any, args ...*Term) *Term {
	if len(cells) > 0 {
		return b.raw(Part, shape, &part{cells}, args...)
	}
	return b.raw(Apply, shape, name, args...)
}

// A numbered is the name of one of several results.
type numbered struct {
	name any
	leaf int
}

// deriveAll is derive for each leaf of a type.
func (b *builder) deriveAll(t types.Type, sets pointsto.Value, name any, args ...*Term) (leaves []*Term) {
	for i, leaf := range b.Sets.Leaves(t) {
		leaves = append(leaves, b.derive(shapeOf(leaf), cellsAt(sets, i), numbered{name, i}, args...))
	}
	return leaves
}

// chance returns values of a type that the world decides.
func (b *builder) chance(kind FaultKind, what string, t types.Type, sets pointsto.Value) []*Term {
	return b.deriveAll(t, sets, "chance", b.pin(Chance, opaque, Fault{Kind: kind, What: what, At: b.at}))
}
