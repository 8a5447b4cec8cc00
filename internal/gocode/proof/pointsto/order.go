package pointsto

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// A precedence answers whether a goroutine may pass some kind of instruction before another one.
type precedence struct {
	*Analysis
	is    func(*Frame, ssa.Instruction) bool
	under map[*Frame]bool // whether there is one
}

func (a *Analysis) newPrecedence(is func(*Frame, ssa.Instruction) bool) *precedence {
	return &precedence{a, is, map[*Frame]bool{}}
}

// mayPrecede reports whether one can come before a write, in the write's own root. If that is
// to new memory, only what comes after the allocation counts.
func (p *precedence) mayPrecede(write Access) bool {
	if !p.isUnder(write.Frame.Root.Frame) {
		return false
	}
	if allocation := allocationOf(write.Site); allocation != nil {
		return p.isBefore(write.Frame, write.Site, allocation)
	}
	at, made := start{write.Frame, write.Site}, allocationAbove(write)
	return p.mayLeadTo(at, nil) && (made.frame == nil || p.mayLeadTo(at, func(f *Frame) ssa.Instruction {
		if f.Fn != made.frame.Fn || p.isAt(f, made.site) || p.outlivesRound(write.Cell.Object, start{f, made.site}) {
			return nil
		}
		return made.site
	}))
}

// mayLeadTo reports whether one lies on a way to a place. If since is not nil, it may return an
// instruction of a frame on the way, before which nothing counts.
func (p *precedence) mayLeadTo(to start, since func(*Frame) ssa.Instruction) bool {
	seen := map[*Frame]bool{}
	for waiting := []start{to}; len(waiting) > 0; waiting = waiting[1:] {
		f, site := waiting[0].frame, waiting[0].site
		var first ssa.Instruction
		if since != nil {
			first = since(f)
		}
		if first == nil && !seen[f] {
			seen[f] = true
			waiting = append(waiting, f.callers...)
		}
		if _, deferred := site.(*ssa.Defer); deferred && p.isUnder(f) || p.isBefore(f, site, first) {
			return true
		}
	}
	return false
}

// allocationOf returns the instruction that has just made the memory which another writes, or nil.
func allocationOf(write ssa.Instruction) ssa.Instruction {
	switch write.(type) {
	case *ssa.Store, *ssa.MapUpdate:
	default:
		return nil
	}
	for step := write; ; {
		from, _ := (*step.Operands(nil)[0]).(ssa.Instruction)
		switch from.(type) {
		case *ssa.FieldAddr, *ssa.IndexAddr, *ssa.Slice:
			step = from
		case *ssa.Alloc, *ssa.MakeMap, *ssa.MakeSlice:
			return from
		default:
			return nil
		}
	}
}

// allocationAbove returns the instruction under which a write's memory is made, in the innermost
// frame that the write is under too. It is zero if there is none.
func allocationAbove(write Access) start {
	o := write.Cell.Object
	site, _ := o.Site.(ssa.Instruction)
	if o.madeBy != nil {
		site = o.madeBy.site
	}
	above := []*Frame{write.Frame}
	for i := 0; i < len(above); i++ {
		for _, caller := range above[i].callers {
			addOnce(&above, caller.frame)
		}
	}
	for f := o.Frame; site != nil && f != nil && f.Root == write.Frame.Root; f, site = f.Parent, f.Site {
		if slices.Contains(above, f) {
			return start{f, site}
		}
		if f.Shared {
			break
		}
	}
	return start{}
}

// outlivesRound reports whether a frame, when it makes an instance of an object, may still get at
// one from before the last such instruction: through a variable of a package, through what it was given, or round a loop.
func (p *precedence) outlivesRound(o *Object, made start) bool {
	var older []*Set
	for _, global := range p.globals {
		older = append(older, global.content()...)
	}
	round := made.site.Block()
	loops := Repeats(round) && p.isUnder(made.frame)
	for v, sets := range made.frame.values {
		instruction, computed := v.(ssa.Instruction)
		if !computed || loops && isCarried(instruction, round) {
			older = append(older, sets...)
		}
	}
	seen := map[*Object]bool{}
	for ; len(older) > 0 && !seen[o]; older = older[1:] {
		for _, c := range older[0].Cells() {
			if !seen[c.Object] {
				seen[c.Object] = true
				older = append(older, c.Object.content()...)
			}
		}
	}
	return seen[o]
}

// isCarried reports whether a value comes from before the loop that a block is in, or from an earlier round.
func isCarried(value ssa.Instruction, round *ssa.BasicBlock) bool {
	_, joins := value.(*ssa.Phi)
	home := value.Block()
	return !leadsTo(round, home) || joins && (home == round || !round.Dominates(home))
}

// Repeats reports whether a block lies on a cycle.
func Repeats(block *ssa.BasicBlock) bool { return leadsTo(block, block) }

func leadsTo(from, to *ssa.BasicBlock) bool {
	seen := map[*ssa.BasicBlock]bool{}
	for waiting := slices.Clone(from.Succs); len(waiting) > 0 && !seen[to]; waiting = waiting[1:] {
		if !seen[waiting[0]] {
			seen[waiting[0]] = true
			waiting = append(waiting, waiting[0].Succs...)
		}
	}
	return seen[to]
}

// isBefore reports whether one lies on a way to site that does not pass from, which may be nil.
func (p *precedence) isBefore(f *Frame, site, from ssa.Instruction) bool {
	seen := map[*ssa.BasicBlock]bool{}
	var search func(block *ssa.BasicBlock, end int) bool
	search = func(block *ssa.BasicBlock, end int) bool {
		for _, instruction := range slices.Backward(block.Instrs[:end]) {
			if instruction == from {
				return false
			}
			if _, deferred := instruction.(*ssa.Defer); !deferred && p.isAt(f, instruction) {
				return true
			}
		}
		return slices.ContainsFunc(block.Preds, func(earlier *ssa.BasicBlock) bool {
			if seen[earlier] {
				return false
			}
			seen[earlier] = true
			return search(earlier, len(earlier.Instrs))
		})
	}
	return search(site.Block(), slices.Index(site.Block().Instrs, site))
}

// isAt reports whether an instruction is one, or calls something that has one.
func (p *precedence) isAt(f *Frame, instruction ssa.Instruction) bool {
	if p.is(f, instruction) {
		return true
	}
	site, _ := instruction.(ssa.CallInstruction)
	return f.calls[site] != nil && slices.ContainsFunc(f.calls[site].Targets, func(t *Target) bool {
		return t.Frame != nil && p.isUnder(t.Frame) || slices.ContainsFunc(t.Callbacks, p.isUnder)
	})
}

func (p *precedence) isUnder(top *Frame) bool {
	is, known := p.under[top]
	if !known {
		is = slices.ContainsFunc(Under(top), func(f *Frame) bool {
			return slices.ContainsFunc(f.Fn.Blocks, func(block *ssa.BasicBlock) bool {
				return slices.ContainsFunc(block.Instrs, func(instruction ssa.Instruction) bool { return p.is(f, instruction) })
			})
		})
		p.under[top] = is
	}
	return is
}

// isSignal reports whether an instruction may let another goroutine know of what this one has made:
// it is an operation on a channel, a lock or the like, or stores a reference where others can see it.
func isSignal(f *Frame, instruction ssa.Instruction) bool {
	switch in := instruction.(type) {
	case *ssa.Send, *ssa.Select, *ssa.Go:
		return true
	case *ssa.UnOp:
		return in.Op == token.ARROW
	case *ssa.Store:
		return publishes(f, in.Addr, in.Val)
	case *ssa.MapUpdate:
		return publishes(f, in.Map, in.Value)
	case ssa.CallInstruction:
		if builtin, ok := in.Common().Value.(*ssa.Builtin); ok {
			return builtin.Name() == "close"
		}
		return f.calls[in] != nil && slices.ContainsFunc(f.calls[in].Targets, func(t *Target) bool { return t.signals })
	}
	return false
}

func publishes(f *Frame, address, value ssa.Value) bool {
	isOwn := func(c *Cell) bool { return c.Object.Frame != nil && c.Object.Frame.Root == f.Root }
	return f.values[address] != nil && !all(f.values[address][0].Cells(), isOwn) &&
		slices.ContainsFunc(f.values[value], func(s *Set) bool { return slices.ContainsFunc(s.Cells(), isOwn) })
}

// maySignal reports whether a function that is not followed may.
func (a *Analysis) maySignal(t *Target) bool {
	if t.Object == nil || t.Object.Pkg() == nil {
		return t.Effect.Kind == library.Unknown
	}
	switch pkg := t.Object.Pkg(); pkg.Path() {
	case "sync", "sync/atomic":
		return t.Effect.Kind != library.Lock
	case "context":
		return t.Effect.Kind == library.Unknown
	default:
		return t.Effect.Kind == library.Unknown && (t.Fn == nil || !a.Program.Standard(pkg) && !library.InPlait(pkg.Path()))
	}
}
