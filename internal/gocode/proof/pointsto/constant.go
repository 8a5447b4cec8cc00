package pointsto

import (
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// This file answers two questions about memory that b-threads only read. Both need the
// analysis to have been solved.

// NeverNil reports whether a cell is set when it is made, and only ever to something other than nil.
func (a *Analysis) NeverNil(c *Cell) bool {
	if known, asked := a.neverNil[c]; asked {
		return known
	}
	a.neverNil[c] = false
	a.neverNil[c] = a.cellNeverNil(c)
	return a.neverNil[c]
}

func (a *Analysis) cellNeverNil(c *Cell) bool {
	o := c.Object
	switch site := o.Site.(type) {
	case *ssa.MakeInterface:
		return a.ValueNeverNil(o.Frame, site.X, c.Index)
	case *ssa.MakeClosure:
		leaf := c.Index
		for _, binding := range site.Bindings {
			if size := len(a.Leaves(binding.Type())); leaf >= size {
				leaf -= size
			} else {
				return a.ValueNeverNil(o.Frame, binding, leaf)
			}
		}
	case *ssa.Global:
		if a.Program.Standard(site.Pkg.Pkg) {
			return true
		}
	}
	if field := c.Path[strings.LastIndex(c.Path, ".")+1:]; o.Escaped && (field == "" || token.IsExported(field)) { // a decoder may clear it
		return false
	}
	initialised := false
	for _, w := range a.Writers(o) {
		if w.Cell != c {
			continue
		}
		store, ok := w.Site.(*ssa.Store)
		if !ok || c.Many {
			return false
		}
		for _, target := range w.Frame.values[store.Addr][0].Cells() {
			if target.Object == o && target.Index <= c.Index && !a.ValueNeverNil(w.Frame, store.Val, c.Index-target.Index) {
				return false
			}
		}
		initialised = initialised || initialises(w, store)
	}
	return initialised
}

// initialises reports whether a store is sure to have been made once an object is in use.
func initialises(w Access, store *ssa.Store) bool {
	switch site := w.Cell.Object.Site.(type) {
	case *ssa.Alloc:
		return w.Frame == w.Cell.Object.Frame && site.Block() == store.Block() && allocationOf(store) == site
	case *ssa.Global:
		return store.Parent().Synthetic == "package initializer"
	}
	return false
}

// ValueNeverNil reports whether one leaf of a frame's value cannot be nil. What the testing
// package passes to a test, and the one result of a constructor of the standard library, is taken not to be.
func (a *Analysis) ValueNeverNil(f *Frame, v ssa.Value, leaf int) bool {
	if a.asking[v] {
		return false
	}
	a.asking[v] = true
	defer delete(a.asking, v)
	switch v := v.(type) {
	case *ssa.Alloc, *ssa.MakeMap, *ssa.MakeChan, *ssa.MakeClosure, *ssa.MakeInterface, *ssa.Function, *ssa.Global, *ssa.FieldAddr, *ssa.IndexAddr:
		return true
	case *ssa.ChangeType:
		return a.ValueNeverNil(f, v.X, leaf)
	case *ssa.ChangeInterface:
		return a.ValueNeverNil(f, v.X, leaf)
	case *ssa.Phi:
		return all(v.Edges, func(edge ssa.Value) bool { return a.ValueNeverNil(f, edge, leaf) })
	case *ssa.UnOp:
		return v.Op == token.MUL && all(f.values[v.X][0].Cells(), func(c *Cell) bool { return a.NeverNil(c.At(leaf)) })
	case *ssa.FreeVar:
		for _, free := range f.Fn.FreeVars[:slices.Index(f.Fn.FreeVars, v)] {
			leaf += len(a.Leaves(free.Type()))
		}
		return all(a.closures[f.Fn], func(o *Object) bool { return a.NeverNil(o.Cells[leaf]) })
	case *ssa.Parameter:
		if f.receivers != nil && v == f.Fn.Params[0] {
			return all(f.receivers, func(box *Object) bool { return a.NeverNil(box.Cells[leaf]) })
		}
		if pointer, ok := v.Type().(*types.Pointer); ok && f.Parent == nil {
			named, ok := pointer.Elem().(*types.Named)
			return ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "testing"
		}
		direct := f.Site != nil && !f.Shared && !f.Site.Common().IsInvoke() && f.Parent.calls[f.Site] != nil &&
			slices.ContainsFunc(f.Parent.calls[f.Site].Targets, func(t *Target) bool { return t.Frame == f && t.Fn == f.Fn })
		return direct && a.ValueNeverNil(f.Parent, f.Site.Common().Args[slices.Index(f.Fn.Params, v)], leaf)
	case *ssa.Call:
		return f.calls[v] != nil && v.Call.Signature().Results().Len() == 1 && all(f.calls[v].Targets, func(t *Target) bool { return a.resultNeverNil(t, leaf) })
	}
	return false
}

func (a *Analysis) resultNeverNil(t *Target, leaf int) bool {
	if t.Effect.Outlet&(library.Wraps|library.Reveals) != 0 {
		return true
	}
	if t.Frame == nil {
		return t.Fn != nil && t.Object != nil && Is[*types.Pointer](t.Fn.Signature.Results().At(0).Type()) &&
			a.Program.Standard(t.Object.Pkg()) && library.Constructs(t.Object)
	}
	return all(t.Frame.Fn.Blocks, func(block *ssa.BasicBlock) bool {
		exit, returns := block.Instrs[len(block.Instrs)-1].(*ssa.Return)
		return !returns || a.ValueNeverNil(t.Frame, exit.Results[0], leaf)
	})
}

func all[T any](list []T, test func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !test(item) })
}

// AllDiffer reports whether a cell is the column of an array that a literal fills with
// different constants, and that is neither written again nor sliced from past its start.
func (a *Analysis) AllDiffer(c *Cell) bool {
	o := c.Object
	if o.Site == nil || o.Shifted || o.Cut || o.Escaped || !c.Many || !Is[*types.Pointer](o.Type) {
		return false
	}
	array, ok := Pointee(o.Type).Underlying().(*types.Array)
	if !ok || a.Leaves(array.Elem())[c.Index].Many {
		return false
	}
	indices, values := map[int64]bool{}, map[string]bool{}
	for _, w := range a.Writers(o) {
		if w.Cell != c {
			continue
		}
		store, ok := w.Site.(*ssa.Store)
		if !ok || !initialises(w, store) {
			return false
		}
		address, leaf := store.Addr, c.Index
		for field, ok := address.(*ssa.FieldAddr); ok; field, ok = address.(*ssa.FieldAddr) {
			leaf -= a.Offset(Pointee(field.X.Type()), field.Field)
			address = field.X
		}
		element, _ := address.(*ssa.IndexAddr)
		if element == nil || element.X != o.Site || leaf != 0 {
			return false
		}
		index, constant := element.Index.(*ssa.Const)
		text := literal(store.Val)
		if !constant || text == "" || values[text] || indices[index.Int64()] {
			return false
		}
		indices[index.Int64()] = true
		values[text] = true
	}
	return int64(len(values)) == array.Len()
}

// literal returns a text that equal values share, or "" if v is no constant.
func literal(v ssa.Value) string {
	if box, ok := v.(*ssa.MakeInterface); ok {
		v = box.X
	}
	if c, ok := v.(*ssa.Const); ok && c.Value != nil && c.Type().Underlying().(*types.Basic).Info()&(types.IsFloat|types.IsComplex) == 0 {
		return c.Value.ExactString()
	}
	return ""
}

// HasSibling reports whether the program has, as a value, another instance of the generic function that fn is one of.
func (a *Analysis) HasSibling(fn *ssa.Function) bool {
	if len(fn.TypeArgs()) == 0 {
		return false
	}
	for other := range a.functions {
		if other != fn && other.Pos() == fn.Pos() {
			return true
		}
	}
	return false
}

// Copies returns the writes that may copy something into a cell, as opposed to clearing it or calling a method on it.
func (a *Analysis) Copies(c *Cell) (copies []Access) {
	if _, grown := c.Object.Site.(*ssa.Call); grown || c.Many && c.Object.Site == nil && !c.Object.Vague() {
		copies = append(copies, Access{Cell: c, Frame: c.Object.Frame})
	}
	for _, w := range a.Writers(c.Object) {
		switch site := w.Site.(type) {
		case *ssa.Store:
			if _, constant := site.Val.(*ssa.Const); constant {
				continue
			}
		case ssa.CallInstruction:
			if site.Common().Signature().Recv() != nil || site.Common().IsInvoke() {
				continue
			}
		}
		if w.Cell == c {
			copies = append(copies, w)
		}
	}
	return copies
}
