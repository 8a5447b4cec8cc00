package prover

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// drained reports whether a goroutine is sure to take all that is sent on a channel: one that is
// started with it, and can do nothing but come back to its receive until the channel is closed.
func (p *prover) drained(channel *pointsto.Object) bool {
	return slices.ContainsFunc(p.sets.Schedule().StartedWith(channel), func(goroutine *pointsto.Frame) bool {
		u := p.unit(goroutine, true)
		return u != nil && u.control != nil && u.onlyDrains(channel)
	})
}

func (u *unit) onlyDrains(channel *pointsto.Object) bool {
	i := slices.IndexFunc(u.Events.Faults, func(m *flow.Mishap) bool { return m.What == flow.Receive })
	if i < 0 || u.Events.Stalls || u.Irreducible != nil {
		return false
	}
	at := u.Events.Faults[i]
	receive, loop := at.At.Instr.(*ssa.UnOp), at.Block.Loop
	if loop == nil || loop.Parent != nil || !u.isOnly(at.At.Frame, receive.X, channel) {
		return false
	}
	var end *flow.Block // where it goes once the channel is closed
	for _, b := range loop.Blocks {
		for _, next := range b.Succs {
			if loop.Contains(next) {
				continue
			}
			if end != nil || !isWhetherOpen(b, receive) || next != b.Succs[1] {
				return false
			}
			end = next
		}
	}
	counts := func(b *flow.Block) bool { return end == nil || !end.Dominates(b) }
	return !slices.ContainsFunc(u.Events.Faults, func(m *flow.Mishap) bool { return m != at && counts(m.Block) }) &&
		!slices.ContainsFunc(u.relevant.withOp(flow.Sink), func(sink *flow.Term) bool { return counts(sink.Home.Block) }) &&
		!slices.ContainsFunc(u.Loops, func(l *flow.Loop) bool { return l != loop && counts(l.Header) && u.counter(l) == nil }) &&
		!slices.ContainsFunc(loop.Header.Preds, func(b *flow.Block) bool { return loop.Contains(b) && !at.Block.Dominates(b) })
}

// isOnly reports whether a value can be no other channel, and not nil.
func (u *unit) isOnly(f *pointsto.Frame, v ssa.Value, channel *pointsto.Object) bool {
	cells := slices.DeleteFunc(slices.Clone(f.Value(v)[0].Cells()), func(c *pointsto.Cell) bool { return c.Object.Vague() && channel.Escaped })
	return len(cells) == 1 && cells[0].Object == channel && u.Sets.ValueNeverNil(f, v, 0)
}

// isWhetherOpen reports whether a block branches on the second result of a receive.
func isWhetherOpen(b *flow.Block, receive *ssa.UnOp) bool {
	branch, ok := b.At.Instr.(*ssa.If)
	if !ok {
		return false
	}
	second, ok := branch.Cond.(*ssa.Extract)
	return ok && second.Tuple == receive && second.Index == 1
}

// copiedReceivers returns the faults of the calls whose receiver the b-thread may have copied while it was in use.
func (u *unit) copiedReceivers() (faults []flow.Fault) {
	for _, call := range u.Events.Uncopied {
		if slices.ContainsFunc(call.Cells, u.mayBeCopy) {
			faults = append(faults, flow.Fault{Kind: flow.Unfollowed, What: "a method of a buffer, a builder or a big number that may be a copy of another", At: call.At})
		}
	}
	return faults
}

func (u *unit) mayBeCopy(c *pointsto.Cell) bool {
	return slices.ContainsFunc(u.Sets.Copies(c), func(copying pointsto.Access) bool {
		if !u.Owns(c) {
			return copying.Frame != nil && copying.Frame.Root.Kind != pointsto.Setup
		}
		uses := slices.DeleteFunc(slices.Clone(u.Events.Uses), func(use *flow.Use) bool {
			return !use.Write || use.At != flow.Place{Frame: copying.Frame, Instr: copying.Site} || !slices.Contains(use.Cells, c)
		})
		return len(uses) == 0 || slices.ContainsFunc(uses, func(use *flow.Use) bool { return use.Value == nil || u.Settle(use.Value) != u.Zero(use.Value.Shape) })
	})
}
