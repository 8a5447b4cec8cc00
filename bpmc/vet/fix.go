package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// labelLoop returns a fix that labels the first Sync of an endless loop, or nil.
func (c *checker) labelLoop(f *flow, loop *region) *analysis.SuggestedFix {
	i := slices.IndexFunc(f.nodes[loop.start:loop.end], func(n *node) bool { return n.kind == sync || n.kind == loopEntry })
	first := f.nodes[loop.start+i]
	s := first.site
	for s.frame != loop.head.site.frame && s.frame.caller.stmt != nil {
		s = s.frame.caller
	}
	if s.start <= loop.start || !f.syncsFirst(s, first) {
		return nil
	}
	id := f.identityAt(first)
	leaves := id.missing()
	for _, leaf := range leaves {
		if !c.visible(leaf, s.stmt.Pos()) || f.canonical(f.valueAt(leaf, s.before)) != f.canonical(f.valueAt(leaf, first)) {
			return nil
		}
	}
	return c.addToLabel(spot{pos: s.stmt.Pos(), before: s}, leaves)
}

// addToLabel returns a fix that puts leaves into the label at a spot, or nil.
func (c *checker) addToLabel(at spot, leaves []*cell) *analysis.SuggestedFix {
	var names []string
	var edits []analysis.TextEdit
	for _, leaf := range leaves {
		name, edit := c.spell(leaf)
		if name == "" {
			return nil
		}
		names, edits = append(names, name), append(edits, edit...)
	}
	values := strings.Join(names, ", ")
	if at.label != nil {
		call := at.label.syntax.(*ast.CallExpr)
		edit := insert(call.Rparen, values)
		if call.Ellipsis.IsValid() {
			return nil
		} else if len(call.Args) > 0 {
			edit = insert(call.Args[len(call.Args)-1].End(), ", "+values)
		}
		return &analysis.SuggestedFix{Message: "add " + values + " to the label", TextEdits: append(edits, edit)}
	}
	thread := c.threadAt(at.pos)
	if at.before == nil || thread == "" {
		return nil
	}
	call, indent := fmt.Sprintf("%s.Label(%s)", thread, values), strings.Repeat("\t", c.pass.Fset.Position(at.pos).Column-1)
	return &analysis.SuggestedFix{Message: "insert " + call, TextEdits: append(edits, insert(at.pos, call+"\n"+indent))}
}

func insert(pos token.Pos, text string) analysis.TextEdit {
	return analysis.TextEdit{Pos: pos, End: pos, NewText: []byte(text)}
}

// spell returns an expression for leaf that Label takes, or "", and the edit that
// gives a name to the position of a range loop.
func (c *checker) spell(leaf *cell) (string, []analysis.TextEdit) {
	if loop := leaf.counts; loop != nil {
		if key := rangeKey(leaf); key != nil {
			return key.Name, nil
		}
		if t := c.info.TypeOf(loop.X); is[*types.Signature](t) || is[*types.Chan](t) || loop.Tok == token.ASSIGN {
			return "", nil
		}
		name := c.counterName(loop)
		if loop.Key == nil {
			return name, []analysis.TextEdit{insert(loop.Range, name+" := ")}
		}
		return name, []analysis.TextEdit{{Pos: loop.Key.Pos(), End: loop.Key.End(), NewText: []byte(name)}}
	}
	if !hasContent(pointee(leaf.typ), map[types.Type]bool{}) {
		return "", nil
	}
	if is[*types.Pointer](leaf.typ) {
		return "*" + leaf.name, nil
	}
	return leaf.name, nil
}

// rangeKey returns the variable by which a range loop names the position that leaf is, or nil.
func rangeKey(leaf *cell) *ast.Ident {
	if leaf.counts != nil {
		if key, ok := leaf.counts.Key.(*ast.Ident); ok && key.Name != "_" {
			return key
		}
	}
	return nil
}

// counterName returns a name that the loop does not use, and that the loops around
// it would not be given.
func (c *checker) counterName(loop *ast.RangeStmt) string {
	depth := 0
	for node, scope := range c.info.Scopes {
		if _, ok := node.(*ast.RangeStmt); ok && node != loop && scope.Contains(loop.Pos()) {
			depth++
		}
	}
	name := string(rune('i' + depth%8))
	for n := 2; c.lookup(name, loop.Body.Pos()) != nil || names(loop, name); n++ {
		name = fmt.Sprint(name[:1], n)
	}
	return name
}

func names(syntax ast.Node, name string) bool {
	for n := range ast.Preorder(syntax) {
		if id, ok := n.(*ast.Ident); ok && id.Name == name {
			return true
		}
	}
	return false
}

// hasContent reports whether Label can compare values of type t.
func hasContent(t types.Type, seen map[types.Type]bool) bool {
	if seen[t] {
		return true
	}
	seen[t] = true
	switch t := t.Underlying().(type) {
	case *types.Pointer, *types.Signature, *types.Chan:
		return false
	case *types.Struct:
		return !slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool { return !hasContent(f.Type(), seen) })
	case interface{ Elem() types.Type }:
		return hasContent(t.Elem(), seen)
	}
	return true
}

// visible reports whether leaf can be named at pos.
func (c *checker) visible(leaf *cell, pos token.Pos) bool {
	if loop := leaf.counts; loop != nil {
		key := rangeKey(leaf)
		return loop.Body.Pos() < pos && pos < loop.Body.End() && (key == nil || c.lookup(key.Name, pos) == c.info.ObjectOf(key))
	}
	return leaf.variable != nil && c.lookup(leaf.variable.Name(), pos) == leaf.variable
}

func (c *checker) lookup(name string, pos token.Pos) types.Object {
	_, object := c.pass.Pkg.Scope().Innermost(pos).LookupParent(name, pos)
	return object
}

// threadAt returns the name of the innermost *bp.Thread at pos, or "".
func (c *checker) threadAt(pos token.Pos) string {
	for scope := c.pass.Pkg.Scope().Innermost(pos); scope != nil; scope = scope.Parent() {
		for _, name := range scope.Names() {
			if v, ok := c.lookup(name, pos).(*types.Var); ok && isThread(v.Type()) {
				return name
			}
		}
	}
	return ""
}
