package pointsto

import (
	"go/types"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// A Leaf is a part of a value that has no parts itself. All the elements of an array
// share the leaves of one element.
type Leaf struct {
	Type types.Type
	Path string // such as ".log.term"
	Many bool   // it lies in an array
	// Length is that of the outermost such array, and 0 in a slice or a map.
	Length int64
}

// Leaves returns the leaves of a type. Only the empty tuple has none.
func (a *Analysis) Leaves(t types.Type) []Leaf {
	leaves, known := a.layouts[t]
	if !known {
		leaves = a.layOut(t)
		a.layouts[t] = leaves
	}
	return leaves
}

func (a *Analysis) layOut(t types.Type) (leaves []Leaf) {
	if library.IsRecord(t) {
		return []Leaf{{Type: t}}
	}
	switch u := t.Underlying().(type) {
	case *types.Tuple:
		for v := range u.Variables() {
			leaves = append(leaves, a.Leaves(v.Type())...)
		}
		return leaves
	case *types.Struct:
		for field := range u.Fields() {
			for _, leaf := range a.Leaves(field.Type()) {
				leaf.Path = "." + field.Name() + leaf.Path
				if !field.Exported() && a.Program.Source(field.Pkg()) == nil { // which no message should name
					leaf.Path = ""
				}
				leaves = append(leaves, leaf)
			}
		}
	case *types.Array:
		leaves = a.elementLeaves(u.Elem())
		for i := range leaves {
			leaves[i].Length = u.Len()
		}
	}
	if len(leaves) == 0 {
		return []Leaf{{Type: t}}
	}
	return leaves
}

func (a *Analysis) elementLeaves(element types.Type) (leaves []Leaf) {
	for _, leaf := range a.Leaves(element) {
		leaves = append(leaves, Leaf{Type: leaf.Type, Many: true})
	}
	return leaves
}

// Offset returns the first leaf of the i-th part of a struct or a tuple.
func (a *Analysis) Offset(t types.Type, i int) (offset int) {
	if library.IsRecord(t) {
		return 0
	}
	for before := range i {
		switch u := t.Underlying().(type) {
		case *types.Tuple:
			offset += len(a.Leaves(u.At(before).Type()))
		case *types.Struct:
			offset += len(a.Leaves(u.Field(before).Type()))
		}
	}
	return offset
}

// Target returns the leaves of what a pointer, a slice, a map or a channel refers to, and
// nil for any other type. A map has those of its keys, and then those of its elements.
func (a *Analysis) Target(t types.Type) []Leaf {
	leaves, known := a.targets[t]
	if known || t == nil || library.IsHandle(t) {
		return leaves
	}
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		leaves = a.Leaves(u.Elem())
	case *types.Map:
		leaves = append(a.elementLeaves(u.Key()), a.elementLeaves(u.Elem())...)
	case *types.Slice:
		leaves = a.elementLeaves(u.Elem())
	case *types.Chan:
		leaves = a.elementLeaves(u.Elem())
	}
	a.targets[t] = leaves
	return leaves
}

// IsReference reports whether a leaf of type t refers to objects.
func IsReference(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Pointer:
		return !library.IsHandle(t)
	case *types.Slice, *types.Map, *types.Chan, *types.Signature, *types.Interface:
		return true
	case *types.Basic:
		return u.Kind() == types.UnsafePointer
	case *types.Struct:
		return library.IsRecord(t)
	}
	return false
}

// Is reports whether the underlying type of t is a T.
func Is[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}

func (a *Analysis) hasReferences(t types.Type) bool {
	for _, leaf := range a.Leaves(t) {
		if IsReference(leaf.Type) {
			return true
		}
	}
	return false
}
