package vm

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/source"
)

// takeSeed is machine.Arbitrary.
func (m *Machine) takeSeed(seed Value) (arbitrary bool) {
	if !m.isArbitrary(seed) {
		return false
	}
	m.outcome.Seeds = append(m.outcome.Seeds, seed)
	return true
}

// isArbitrary reports whether a seed, which is the argument of the running primitive,
// differs from run to run. A reading of the clock that has become plain is known by its
// value, or by the code that has computed it.
func (m *Machine) isArbitrary(seed Value) bool {
	if seed.Ref == countless.Ref {
		m.require(countsAreExact)
	}
	if seed.Ref != 0 {
		return true
	}
	n := int64(seed.N)
	for _, unit := range []int64{1, 1e3, 1e6, 1e9} {
		const slack = 1 << 16 // for a worker's number, say, that is added
		if clockEpoch/unit-slack <= n && n <= m.now/unit+slack {
			return true
		}
	}
	if m.knows(clockIsAbsolute) && n == m.now%1e9 {
		return true
	}
	in := m.current()
	origin := seedOrigin{m, map[ssa.Value]bool{}}
	return origin.varies(in.block.Instrs[in.index].(*ssa.Call).Call.Args[0], len(m.g.frames)-1)
}

// A seedOrigin follows a number back through operations, calls and initialisers.
type seedOrigin struct {
	*Machine
	seen map[ssa.Value]bool
}

// varies reports whether a value surely comes of the clock or of the number of the process.
// It is one of a frame of the running goroutine or, if that is -1, of a call that has returned.
func (o seedOrigin) varies(v ssa.Value, frame int) bool {
	if answer, met := o.seen[v]; met {
		return answer
	}
	o.seen[v] = false
	varies := func(v ssa.Value) bool { return o.varies(v, frame) }
	switch in := v.(type) {
	case *ssa.BinOp:
		o.seen[v] = varies(in.X) || varies(in.Y)
	case *ssa.Convert:
		o.seen[v] = varies(in.X)
	case *ssa.ChangeType:
		o.seen[v] = varies(in.X)
	case *ssa.Phi:
		o.seen[v] = !slices.ContainsFunc(in.Edges, func(edge ssa.Value) bool { return !varies(edge) })
	case *ssa.UnOp:
		variable, ok := in.X.(*ssa.Global)
		o.seen[v] = ok && o.firstValueVaries(variable)
	case *ssa.Parameter:
		o.seen[v] = frame > 0 && o.argumentVaries(in, frame-1)
	case *ssa.Call:
		o.seen[v] = slices.ContainsFunc(in.Call.Args, varies) || o.resultVaries(in.Call.StaticCallee())
	}
	return o.seen[v]
}

// firstValueVaries reports whether an initialiser has given a variable such a value, which it still has.
func (o seedOrigin) firstValueVaries(variable *ssa.Global) bool {
	ref, met := o.globals[variable]
	if !met || !slices.Equal(o.object(ref).cells, o.statics[ref&^static].cells) {
		return false
	}
	for _, init := range o.startup.Eager {
		for i := 0; init.Func.Pkg == variable.Pkg && i < len(init.Func.Blocks); i++ {
			for _, in := range init.Func.Blocks[i].Instrs {
				if store, ok := in.(*ssa.Store); ok && store.Addr == ssa.Value(variable) && o.varies(store.Val, -1) {
					return true
				}
			}
		}
	}
	return false
}

func (o seedOrigin) argumentVaries(p *ssa.Parameter, caller int) bool {
	f := &o.g.frames[caller]
	in := &f.fn.code[f.pc]
	if in.block == nil {
		return false
	}
	call, ok := in.block.Instrs[in.index].(*ssa.Call)
	if !ok {
		return false
	}
	// They are counted from the last, for the call of an interface's method leaves out the receiver.
	parameters := p.Parent().Params
	i := len(call.Call.Args) - len(parameters) + slices.Index(parameters, p)
	return i >= 0 && o.varies(call.Call.Args[i], caller)
}

func (o seedOrigin) resultVaries(callee *ssa.Function) bool {
	fn := o.compiled[callee]
	switch {
	case fn == nil || fn.code == nil:
		return false
	case fn.name == "time.Now" || fn.name == "time.Since":
		return o.g.bubble == 0
	case fn.origin == source.Standard:
		return fn.name == "os.Getpid" || fn.name == "syscall.Getpid"
	}
	returns := false
	for _, block := range callee.Blocks {
		if ret, ok := block.Instrs[len(block.Instrs)-1].(*ssa.Return); ok && block != callee.Recover {
			if len(ret.Results) != 1 || !o.varies(ret.Results[0], -1) {
				return false
			}
			returns = true
		}
	}
	return returns
}
