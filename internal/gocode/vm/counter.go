package vm

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/source"
)

// A loop that counts its rounds has no last state. So a counter that gets to
// mostCounted loses its value, and stays countless whatever is added to it. That hides
// nothing, for any other use of it has the search start again with exact counts.
const mostCounted = 128

// countless is such a number. Its Ref is of a static object that has no other use.
var countless = Value{Ref: static | 1}

// tally is given a counter that has just gone up by 1.
func (m *Machine) tally(n Value) Value {
	if n != integer(mostCounted) || m.knows(countsAreExact) || m.booting {
		return n
	}
	return countless
}

// isCounter reports whether an operation is an n++ that is worth a tally.
func (c *compiler) isCounter(in *ssa.BinOp) bool {
	step, ok := in.Y.(*ssa.Const)
	if !ok || in.Op != token.ADD || c.fn.origin == source.Standard {
		return false
	}
	t := c.typeOf(in.Type())
	return t.isInteger() && t.bits >= 32 && step.Int64() == 1 && !isLookedAt(in) && !isLookedAt(in.X)
}

// isLookedAt reports whether a number is plainly compared or an index, as that of a for loop is.
func isLookedAt(n ssa.Value) bool {
	return n.Referrers() != nil && slices.ContainsFunc(*n.Referrers(), func(use ssa.Instruction) bool {
		switch use := use.(type) {
		case *ssa.BinOp:
			return use.Op != token.ADD && use.Op != token.SUB
		case *ssa.Index, *ssa.IndexAddr, *ssa.Slice:
			return true
		}
		return false
	})
}

func (c *compiler) count(in *ssa.BinOp, to operand) code {
	add := c.binary(in.Op, to, c.arg(in.X), c.arg(in.Y))
	return func(m *Machine) {
		add(m)
		m.registers[to] = m.tally(m.registers[to])
	}
}
