package vm

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/source"
)

// A function is compiled when it is first called. Its registers begin with its
// parameters and then its free variables.
type function struct {
	image  *image
	number uint32
	name   string
	source *ssa.Function // nil if the machine made it up
	code   []instruction

	size, parameters int // in cells
	kept             int // if the machine made it up, how many registers are live
	registers        map[ssa.Value]operand
	recovered        int // where a frame goes on after recover
	liveness         *liveness

	defers   bool
	trusted  bool // see source.Program.Trusted
	directed bool // it begins with the instruction of a directive
	atomic   bool
	wrapper  bool // it only passes a call on
	origin   source.Origin
}

// code is what an instruction does. It may run on any machine of the image.
type code func(*Machine)

// An instruction is code, and what others need to know about it.
type instruction struct {
	run code
	id  uint64 // the function's number and the place in it
	pos token.Pos
	// The SSA instruction is block.Instrs[index]; block is nil if there is none.
	block *ssa.BasicBlock
	index int
	live  [2][]operand // cached by frame.live

	result      operand             // where a call's results go, or nowhere
	repeats     bool                // it runs again after the function that it called has returned
	initialiser *source.Initialiser // that it calls

	comm    *communication
	closes  bool // a channel
	wait    wait
	subject operand
	durable bool // of a wait forGate; see bubble.go
	reader  bool // of a wait forGate: it is for a read lock; see parked.go
	revives bool // of a wait forGarbage: the finalizer is given the object

	readsClock bool // it lets time pass, ahead of a reading

	racy, polling bool // see knowledge.go
}

func (im *image) instruction(id uint64) *instruction { return &im.functions[id>>32].code[uint32(id)] }

func (im *image) newFunction(name string) *function {
	im.grow()
	fn := &function{image: im, number: uint32(len(im.functions)), name: name}
	im.functions = append(im.functions, fn)
	return fn
}

// function returns the one function for source, which may not be compiled yet.
func (im *image) function(source *ssa.Function) *function {
	fn := im.compiled[source]
	if fn == nil {
		fn = im.newFunction(source.String())
		fn.source = source
		im.compiled[source] = fn
	}
	return fn
}

// shown reports whether a trace may point into the function.
func (fn *function) shown() bool { return fn.origin != source.Standard && !fn.wrapper }

func (fn *function) value() Value { return Value{Aux: fn.number} }

func (fn *function) emit(run code) { fn.add(instruction{run: run, result: nowhere}) }

func (fn *function) add(in instruction) {
	in.id = uint64(fn.number)<<32 | uint64(len(fn.code))
	fn.code = append(fn.code, in)
}

// A compiler translates one function.
type compiler struct {
	*image
	fn     *function
	starts []int        // of the blocks
	in     *instruction // the one being made
}

// compile gives fn its code, or panics because it cannot be called.
func (im *image) compile(fn *function) {
	im.grow()
	body := fn.source
	if pkg := source.PackageOf(body); pkg != nil {
		pkg.Build()
		fn.origin = im.program.Origin(pkg.Pkg)
	}
	if name, ok := strings.CutPrefix(body.Name(), "_Cfunc_"); ok {
		panic(unsupported("C." + name))
	}
	if body.Blocks == nil {
		panic(gap{what: fn.name, inner: true})
	}
	fn.trusted = im.program.Trusted(body.Pos())
	fn.wrapper = body.Synthetic != "" && body.Syntax() == nil
	c := compiler{image: im, fn: fn, starts: make([]int, len(body.Blocks))}
	c.assignRegisters()
	c.directives()
	for _, block := range body.Blocks {
		c.block(block)
	}
	if body.Recover != nil {
		fn.recovered = c.starts[body.Recover.Index]
	}
	fn.emitUnwind()
}

func (c *compiler) assignRegisters() {
	fn := c.fn
	fn.registers = map[ssa.Value]operand{}
	fn.size = 0
	assign := func(v ssa.Value) {
		fn.registers[v] = operand(fn.size)
		fn.size += c.sizeOf(v)
		if fn.size > maxCells {
			panic(unsupported("a frame of more than 16 million words"))
		}
	}
	for _, p := range fn.source.Params {
		assign(p)
	}
	fn.parameters = fn.size
	for _, v := range fn.source.FreeVars {
		assign(v)
	}
	for _, block := range fn.source.Blocks {
		for _, in := range block.Instrs {
			if v, ok := in.(ssa.Value); ok {
				assign(v)
			}
		}
	}
	fn.defers = fn.source.Recover != nil
	fn.liveness = &liveness{fn: fn, sizeOf: c.sizeOf}
}

func (im *image) sizeOf(v ssa.Value) int { return im.typeOf(v.Type()).size }

func (c *compiler) block(block *ssa.BasicBlock) {
	c.starts[block.Index] = len(c.fn.code)
	pos := c.fn.source.Pos()
	if i := slices.IndexFunc(block.Instrs, func(in ssa.Instruction) bool { return in.Pos().IsValid() }); i >= 0 {
		pos = block.Instrs[i].Pos()
	}
	for index, source := range block.Instrs {
		if _, phi := source.(*ssa.Phi); phi {
			continue // the jumps to this block assign it
		}
		if next, ok := source.(*ssa.Next); ok {
			pos = next.Iter.Pos()
		} else if source.Pos().IsValid() {
			pos = source.Pos()
		}
		in := instruction{pos: pos, block: block, index: index, result: nowhere}
		c.in = &in
		in.run = c.translateOrRefuse(source)
		c.fn.add(in)
	}
}

// translateOrRefuse puts off a refusal until the instruction is reached.
func (c *compiler) translateOrRefuse(source ssa.Instruction) (run code) {
	defer func() {
		if p := recover(); p != nil {
			run = func(*Machine) { panic(p) }
		}
	}()
	return c.translate(source)
}

func (c *compiler) translate(source ssa.Instruction) code {
	switch in := source.(type) {
	case *ssa.Jump:
		return c.edge(in.Block(), 0)
	case *ssa.If:
		return c.branch(in)
	case *ssa.Return:
		return c.ret(in)
	case *ssa.Call:
		return c.callStatement(in)
	case *ssa.Go:
		return c.goStatement(in)
	case *ssa.Defer:
		return c.deferStatement(in)
	case *ssa.RunDefers:
		return c.runDefers()
	case *ssa.Panic:
		return c.panicCall(c.arg(in.X))
	case *ssa.Store:
		return c.store(in)
	case *ssa.MapUpdate:
		return c.mapUpdate(in)
	case *ssa.Send:
		return c.send(in)
	case ssa.Value:
		return c.expression(in, c.fn.registers[in])
	}
	panic(unsupported(fmt.Sprintf("the instruction %T", source)))
}

func (c *compiler) expression(source ssa.Value, to operand) code {
	switch in := source.(type) {
	case *ssa.BinOp:
		if c.isCounter(in) {
			return c.count(in, to)
		}
		return c.binary(in.Op, to, c.arg(in.X), c.arg(in.Y))
	case *ssa.UnOp:
		return c.unary(in, to)
	case *ssa.Convert:
		return c.convert(in, to)
	case *ssa.ChangeType:
		return c.move(to, c.arg(in.X))
	case *ssa.ChangeInterface:
		return c.move(to, c.arg(in.X))
	case *ssa.Field:
		return c.move(to, c.arg(in.X).field(in.Field))
	case *ssa.Extract:
		return c.move(to, c.arg(in.Tuple).field(in.Index))
	case *ssa.Alloc:
		return c.alloc(in, to)
	case *ssa.FieldAddr:
		return c.fieldAddress(in, to)
	case *ssa.IndexAddr:
		return c.indexAddress(in, to)
	case *ssa.Index:
		return c.index(to, c.arg(in.X), c.arg(in.Index))
	case *ssa.Slice:
		return c.slice(in, to)
	case *ssa.MakeSlice:
		return c.makeSlice(in, to)
	case *ssa.SliceToArrayPointer:
		return c.arrayPointer(in, to)
	case *ssa.MakeInterface:
		return c.makeInterface(in, to)
	case *ssa.TypeAssert:
		return c.typeAssert(in, to)
	case *ssa.MakeClosure:
		return c.makeClosure(in, to)
	case *ssa.MakeMap:
		return c.makeMap(to)
	case *ssa.Lookup:
		return c.lookup(in, to)
	case *ssa.Range:
		return c.startRange(in, to)
	case *ssa.Next:
		return c.nextInRange(in, to)
	case *ssa.MakeChan:
		return c.makeChannel(in, to)
	case *ssa.Select:
		return c.selectStatement(in, to)
	}
	panic(unsupported(fmt.Sprintf("the instruction %T", source)))
}

func (c *compiler) move(to operand, from argument) code {
	if from.size == 1 {
		return func(m *Machine) { m.registers[to] = m.get(from.at) }
	}
	return func(m *Machine) { copy(m.registers[to:], m.cells(from.at, from.size)) }
}

func (c *compiler) branch(in *ssa.If) code {
	condition := c.arg(in.Cond).at
	then := c.edge(in.Block(), 0)
	otherwise := c.edge(in.Block(), 1)
	return func(m *Machine) {
		if m.get(condition).N != 0 {
			then(m)
		} else {
			otherwise(m)
		}
	}
}

// edge jumps to a successor of a block, and assigns its φ-nodes all at once.
func (c *compiler) edge(from *ssa.BasicBlock, successor int) code {
	to := from.Succs[successor]
	start := &c.starts[to.Index]
	backward := to.Index <= from.Index
	var sources []argument
	for _, in := range to.Instrs {
		if phi, ok := in.(*ssa.Phi); ok {
			sources = append(sources, c.arg(phi.Edges[slices.Index(to.Preds, from)]))
		}
	}
	var first operand // the φ-nodes have consecutive registers
	if len(sources) > 0 {
		first = c.fn.registers[to.Instrs[0].(*ssa.Phi)]
	}
	return func(m *Machine) {
		if len(sources) > 0 {
			m.scratch = m.gather(m.scratch[:0], sources)
			copy(m.registers[first:], m.scratch)
		}
		m.pc = *start
		if backward {
			m.burn()
		}
	}
}
