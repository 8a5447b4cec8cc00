package vet

import (
	"go/ast"
	"go/types"
	"slices"
)

// A cell is a variable in one call of its function, or a field of one. A struct is
// split into its fields, and only the leaves hold values. A pointer shares the cell
// of what it points to, and the elements of a slice or a map share one leaf.
type cell struct {
	name     string // as an expression: "lift.floor"
	typ      types.Type
	variable *types.Var // at the root; nil for one that the source does not name
	fields   []*cell
	owner    *flow
	frame    *frame
	born     int // the number of nodes in owner when it was declared

	counts     *ast.RangeStmt // it is the position that this loop has reached
	indexed    bool           // its elements are read, and not only its length
	funcs      []*closure     // the functions that were ever stored in it
	predicates []*closure     // likewise, those inside a bp.Where
}

// A cell is split maxSplit structs deep, which stops at a recursive type. A field
// stays whole if it would have more than maxInnerLeaves.
const maxSplit, maxInnerLeaves = 3, 16

// split gives c its fields, if pkg can see them.
func (c *cell) split(pkg *types.Package, depth int) *cell {
	s, ok := pointee(c.typ).Underlying().(*types.Struct)
	if !ok || depth == maxSplit {
		return c
	}
	for f := range s.Fields() {
		if !f.Exported() && f.Pkg() != pkg {
			return c
		}
	}
	var fields []*cell
	for f := range s.Fields() {
		field := *c
		field.name, field.typ = c.name+"."+f.Name(), f.Type()
		fields = append(fields, field.split(pkg, depth+1))
	}
	if c.fields = fields; depth > 0 && len(c.leaves()) > maxInnerLeaves {
		c.fields = nil
	}
	return c
}

func (c *cell) leaves() []*cell {
	if c.fields == nil {
		return []*cell{c}
	}
	var leaves []*cell
	for _, f := range c.fields {
		leaves = append(leaves, f.leaves()...)
	}
	return leaves
}

// A place is what an expression can be assigned to: a cell, or some part of it.
type place struct {
	cell    *cell
	part    bool
	indexes []*value // which part
}

func (p place) field(i int) place {
	if p.part || i >= len(p.cell.fields) {
		return p.element()
	}
	return place{cell: p.cell.fields[i]}
}

func (p place) element(indexes ...*value) place {
	return place{p.cell, true, slices.Concat(p.indexes, indexes)}
}

// A closure is a function whose source we have, with the variables that it sees.
type closure struct {
	syntax    ast.Node // an *ast.FuncLit or an *ast.FuncDecl
	body      *ast.BlockStmt
	signature *types.Signature
	frame     *frame
	receiver  *argument
}

// An argument is a value and, if it refers to a variable, that variable.
type argument struct {
	value *value
	place place
}

// A frame is one call of a function.
type frame struct {
	of        *closure
	variables map[*types.Var]place
	results   []*cell
	region    *region
	caller    *site
}

func (f *frame) lookup(v *types.Var) (place, bool) {
	for ; f != nil; f = f.of.frame {
		if p, ok := f.variables[v]; ok {
			return p, true
		}
	}
	return place{}, false
}

func pointee(t types.Type) types.Type {
	if p, ok := t.Underlying().(*types.Pointer); ok {
		return p.Elem()
	}
	return t
}

func is[T types.Type](t types.Type) bool {
	if t == nil {
		return false
	}
	_, ok := t.Underlying().(T)
	return ok
}

func isBasic(t types.Type, info types.BasicInfo) bool {
	return is[*types.Basic](t) && t.Underlying().(*types.Basic).Info()&info != 0
}
