package pointsto

import (
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// ElementsNeverNil reports whether a cell is a column of a map, and nil is never put into it.
func (a *Analysis) ElementsNeverNil(c *Cell) bool {
	o := c.Object
	if _, made := o.Site.(*ssa.MakeMap); !made || o.Escaped {
		return false
	}
	leaf := c.Index - len(a.Leaves(o.Type.Underlying().(*types.Map).Key()))
	return all(a.Writers(o), func(w Access) bool {
		switch site := w.Site.(type) {
		case *ssa.MapUpdate:
			return a.ValueNeverNil(w.Frame, site.Value, leaf)
		case *ssa.Call:
			_, removes := site.Call.Value.(*ssa.Builtin) // delete or clear
			return removes
		}
		return false
	})
}
