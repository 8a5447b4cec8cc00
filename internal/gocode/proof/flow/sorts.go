package flow

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// sortOf says whether a call puts any two lists with the same elements in the same order.
func (b *builder) sortOf(t *pointsto.Target, in invocation) *Sort {
	if !t.Effect.Sorts || t.Unfollowed {
		return new(Sort)
	}
	leaves := b.Target(unboxed(in.args[0][0]))
	if len(in.args) == 1 {
		return &Sort{Total: len(leaves) == 1 && !pointsto.IsReference(leaves[0].Type)}
	}
	closures := in.args[1][0].Cells
	if len(closures) == 0 || slices.ContainsFunc(closures, func(c *pointsto.Cell) bool { return c.Object.Fn != closures[0].Object.Fn }) {
		return new(Sort)
	}
	if len(t.Callbacks) == 0 {
		return &Sort{Total: closures[0].Object.Fn.String() == "strings.Compare"}
	}
	order := b.Summarise(t.Callbacks[0], false).Comparator
	if order == nil || order.Leaves != len(leaves) {
		return new(Sort)
	}
	total := !slices.ContainsFunc(order.Indexed, func(slice ssa.Value) bool { return !isSorted(slice, in.site) })
	return &Sort{Total: total, Difference: order.Difference}
}

// isSorted reports whether a slice in the comparator of a sort.Slice is the one that is sorted:
// both are reached in the same way from one variable, and nothing can have changed on that way.
func isSorted(inner ssa.Value, site ssa.CallInstruction) bool {
	list, boxed := site.Common().Args[0].(*ssa.MakeInterface)
	closure, _ := site.Common().Args[1].(*ssa.MakeClosure)
	if _, atOnce := site.(*ssa.Call); !atOnce || !boxed || closure == nil {
		return false
	}
	for outer := list.X; ; {
		switch v := inner.(type) {
		case *ssa.FreeVar:
			return closure.Bindings[slices.Index(v.Parent().FreeVars, v)] == outer
		case *ssa.FieldAddr:
			field, ok := outer.(*ssa.FieldAddr)
			if !ok || field.Field != v.Field {
				return false
			}
			inner, outer = v.X, field.X
		case *ssa.UnOp:
			load, ok := outer.(*ssa.UnOp)
			if !ok || v.Op != token.MUL || load.Op != token.MUL || mayWriteBetween(load, site) {
				return false
			}
			inner, outer = v.X, load.X
		default:
			return false
		}
	}
}

func mayWriteBetween(first, last ssa.Instruction) bool {
	list := last.Block().Instrs
	from := slices.Index(list, first)
	return from < 0 || slices.ContainsFunc(list[from:slices.Index(list, last)], func(instruction ssa.Instruction) bool {
		switch instruction.(type) {
		case *ssa.Store, ssa.CallInstruction:
			return true
		}
		return false
	})
}
