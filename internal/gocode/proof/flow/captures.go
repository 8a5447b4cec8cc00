package flow

import (
	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// onlyCaptured returns the address of the variable that a function captures, if that is made
// once in a life of the b-thread, whichever closure of that function t is. Otherwise it is nil.
// The value of a bp.Loop may have a closure from another life.
func (g *Graph) onlyCaptured(t *Term, component Component) *Term {
	if !g.IsBody || g.Top.Shared || g.Irreducible != nil || len(g.Events.Rounds) > 0 || component.Fn.Syntax() == nil {
		return nil
	}
	var only *pointsto.Cell
	for _, closure := range t.Cells {
		if closure.Object.Fn != component.Fn {
			continue
		}
		for _, c := range closure.At(component.Leaf).Holds.Cells() {
			if only != nil && only != c {
				return nil
			}
			only = c
		}
	}
	if only == nil || !g.Owns(only) || g.Given[only.Object] || only.Object.Frame.Shared {
		return nil
	}
	made := g.allocations[only.Object]
	if _, declared := only.Object.Site.(*ssa.Alloc); !declared || len(made) != 1 {
		return nil
	}
	if home := made[0].Home; home.Block.Order < 0 || home.Block.Loop != nil || !home.Before(t.Home) {
		return nil
	}
	return made[0]
}
