package source

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
)

// The language leaves open when a statement reads a variable, relative to its calls and
// receives. go/ssa goes from left to right. The compiler reads last, and programs rely on
// it, as in `return sum, group.Wait()`. So the checked syntax is rewritten, with the
// calls and receives of a statement moved ahead of it, into variables of their own.

// evaluateAsCompiler rewrites a file, and adds to its type information.
func evaluateAsCompiler(file *ast.File, pkg *types.Package, info *types.Info) {
	ast.PreorderStack(file, nil, func(node ast.Node, outer []ast.Node) bool {
		h := hoister{pkg: pkg, info: info, outer: outer}
		switch node := node.(type) {
		case *ast.BlockStmt:
			h.rewriteEach(node.List)
		case *ast.CaseClause:
			h.rewriteEach(node.Body)
		case *ast.CommClause:
			h.rewriteEach(node.Body)
		case *ast.LabeledStmt:
			if _, loop := node.Stmt.(*ast.RangeStmt); !loop { // which must keep its label
				node.Stmt = h.rewrite(node.Stmt)
			}
		case *ast.IfStmt:
			node.Init = h.header(node.Init, node.Cond)
		case *ast.SwitchStmt:
			node.Init = h.header(node.Init, node.Tag)
		case *ast.RangeStmt:
			rangeOverLength(node, info)
		}
		return true
	})
}

// temporary names the variables that are added, as no program could.
const temporary = "an operand"

// A hoister collects what is to come ahead of one statement.
type hoister struct {
	pkg     *types.Package
	info    *types.Info
	outer   []ast.Node
	hoisted []ast.Stmt
}

// rewrite returns a statement with that ahead of it. To go/ssa a block is no scope.
func (h *hoister) rewrite(s ast.Stmt) ast.Stmt {
	h.hoisted = nil
	if h.statement(s); h.hoisted == nil {
		return s
	}
	return &ast.BlockStmt{List: append(h.hoisted, s)}
}

func (h *hoister) rewriteEach(list []ast.Stmt) {
	for i, s := range list {
		list[i] = h.rewrite(s)
	}
}

// header returns what is to come before the condition of an if or the tag of a switch.
func (h *hoister) header(init ast.Stmt, e ast.Expr) ast.Stmt {
	if init != nil {
		h.hoisted = []ast.Stmt{init}
	}
	h.operands(e)
	return &ast.BlockStmt{List: h.hoisted}
}

// results returns those of the function that the statement is in.
func (h *hoister) results() *types.Tuple {
	for _, node := range slices.Backward(h.outer) {
		switch fn := node.(type) {
		case *ast.FuncLit:
			return h.info.TypeOf(fn).(*types.Signature).Results()
		case *ast.FuncDecl:
			return h.info.TypeOf(fn.Name).(*types.Signature).Results()
		}
	}
	return nil
}

func (h *hoister) statement(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.ExprStmt:
		h.operands(s.X)
	case *ast.RangeStmt:
		h.operands(s.X)
	case *ast.GoStmt:
		h.operands(s.Call)
	case *ast.DeferStmt:
		h.operands(s.Call)
	case *ast.SendStmt:
		h.hoist(&s.Chan, &s.Value)
	case *ast.ReturnStmt:
		if len(s.Results) == 1 {
			h.operands(s.Results[0])
		} else {
			h.pass(s.Results, h.results(), false)
		}
	case *ast.AssignStmt:
		h.assignment(s)
	case *ast.DeclStmt:
		// Of several, a later one may use the variables of an earlier one.
		if decl := s.Decl.(*ast.GenDecl); decl.Tok == token.VAR && len(decl.Specs) == 1 {
			h.values(decl.Specs[0].(*ast.ValueSpec).Values)
		}
	}
}

// assignment leaves a single value where it is, if finding its targets reads nothing.
func (h *hoister) assignment(s *ast.AssignStmt) {
	plain := true
	for _, target := range s.Lhs {
		h.operands(target)
		_, named := target.(*ast.Ident)
		plain = plain && named
	}
	if plain {
		h.values(s.Rhs)
		return
	}
	h.each(s.Rhs)
	if call, ok := s.Rhs[0].(*ast.CallExpr); ok && len(s.Rhs) < len(s.Lhs) {
		var results []types.Type
		for result := range h.info.TypeOf(call).(*types.Tuple).Variables() {
			results = append(results, result.Type())
		}
		s.Rhs = h.define(call, results...)
	}
}

// values leaves a single one where it is.
func (h *hoister) values(list []ast.Expr) {
	if len(list) == 1 {
		h.operands(list[0])
		return
	}
	h.each(list)
}

func (h *hoister) each(list []ast.Expr) {
	for i := range list {
		h.hoist(&list[i])
	}
}

// pass is each for arguments or results. A struct that becomes an interface is copied in its turn.
func (h *hoister) pass(list []ast.Expr, to *types.Tuple, variadic bool) {
	for i := range list {
		h.hoist(&list[i])
		tv := h.info.Types[list[i]]
		if !tv.Addressable() || to.Len() == 0 || !slices.ContainsFunc(list[i+1:], callsOrReceives) {
			continue
		}
		wanted := to.At(min(i, to.Len()-1)).Type()
		if rest, ok := wanted.Underlying().(*types.Slice); ok && variadic && i >= to.Len()-1 {
			wanted = rest.Elem()
		}
		if fields, ok := tv.Type.Underlying().(*types.Struct); ok && fields.NumFields() > 1 && types.IsInterface(wanted) {
			h.keep(&list[i])
		}
	}
}

// operands hoists from within an expression.
func (h *hoister) operands(e ast.Expr) {
	if tv := h.info.Types[e]; tv.IsType() || tv.Value != nil {
		return
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		h.operands(e.X)
	case *ast.SelectorExpr:
		h.hoist(&e.X)
	case *ast.StarExpr:
		h.hoist(&e.X)
	case *ast.UnaryExpr:
		h.hoist(&e.X)
	case *ast.TypeAssertExpr:
		h.hoist(&e.X)
	case *ast.IndexExpr:
		h.hoist(&e.X, &e.Index)
	case *ast.SliceExpr:
		h.hoist(&e.X, &e.Low, &e.High, &e.Max)
	case *ast.KeyValueExpr:
		h.hoist(&e.Value)
	case *ast.CallExpr:
		h.hoist(&e.Fun)
		if signature, ok := h.info.TypeOf(e.Fun).Underlying().(*types.Signature); ok && h.comesFirst(e) {
			h.pass(e.Args, signature.Params(), signature.Variadic() && !e.Ellipsis.IsValid())
		} else {
			h.each(e.Args)
		}
	case *ast.BinaryExpr:
		if isConditional(e) {
			h.operands(e.X)
		} else {
			h.hoist(&e.X, &e.Y)
		}
	case *ast.CompositeLit:
		if !h.comesFirst(e) {
			h.each(e.Elts)
		}
	}
}

// hoist does so from within expressions, and with each itself if it comes first.
func (h *hoister) hoist(places ...*ast.Expr) {
	for _, place := range places {
		e := ast.Unparen(*place)
		h.operands(e)
		tv := h.info.Types[e]
		if _, several := tv.Type.(*types.Tuple); !several && tv.IsValue() && tv.Value == nil && h.comesFirst(e) {
			h.keep(place)
		}
	}
}

// keep puts a variable in the place of an expression.
func (h *hoister) keep(place *ast.Expr) {
	*place = h.define(*place, types.Default(h.info.TypeOf(*place)))[0]
}

// define evaluates an expression ahead of the statement, and returns the variables that hold its values.
func (h *hoister) define(e ast.Expr, valueTypes ...types.Type) (uses []ast.Expr) {
	assignment := &ast.AssignStmt{TokPos: e.Pos(), Tok: token.DEFINE, Rhs: []ast.Expr{e}}
	for _, t := range valueTypes {
		variable := types.NewVar(e.Pos(), h.pkg, temporary, t)
		definition := &ast.Ident{NamePos: e.Pos(), Name: temporary}
		use := &ast.Ident{NamePos: e.Pos(), Name: temporary}
		h.info.Defs[definition] = variable
		h.info.Uses[use] = variable
		h.info.Types[use] = types.TypeAndValue{Type: t}
		assignment.Lhs = append(assignment.Lhs, definition)
		uses = append(uses, use)
	}
	h.hoisted = append(h.hoisted, assignment)
	return uses
}

// comesFirst reports whether the compiler evaluates an expression in its turn, ahead of the plain reads.
func (h *hoister) comesFirst(e ast.Expr) bool {
	switch e := e.(type) {
	case *ast.CallExpr:
		return !h.info.Types[e.Fun].IsType()
	case *ast.UnaryExpr:
		return e.Op == token.ARROW
	case *ast.BinaryExpr:
		return isConditional(e)
	case *ast.SliceExpr, *ast.TypeAssertExpr:
		return true
	case *ast.CompositeLit:
		return isMapLiteral(e, h.info)
	}
	return false
}

func isConditional(e *ast.BinaryExpr) bool { return e.Op == token.LAND || e.Op == token.LOR }

// isMapLiteral goes by the keys, for the type may be a parameter, or an elided pointer.
func isMapLiteral(e *ast.CompositeLit, info *types.Info) bool {
	if len(e.Elts) == 0 {
		return false
	}
	entry, keyed := e.Elts[0].(*ast.KeyValueExpr)
	if !keyed {
		return false
	}
	key, isExpression := info.Types[entry.Key]
	_, isMap := info.TypeOf(e).Underlying().(*types.Map)
	return isMap || isExpression && key.Value == nil
}

// rangeOverLength makes a `for i := range array` a range over the array's length.
// Go does not evaluate the array then. go/ssa would load it, which could race or panic.
func rangeOverLength(loop *ast.RangeStmt, info *types.Info) {
	if value, named := loop.Value.(*ast.Ident); loop.Value != nil && (!named || value.Name != "_") {
		return
	}
	t := info.TypeOf(loop.X).Underlying()
	if pointer, ok := t.(*types.Pointer); ok {
		t = pointer.Elem().Underlying()
	}
	if array, ok := t.(*types.Array); ok && !callsOrReceives(loop.X) {
		loop.X = &ast.BasicLit{ValuePos: loop.X.Pos(), Kind: token.INT}
		loop.Value = nil
		info.Types[loop.X] = types.TypeAndValue{Type: types.Typ[types.Int], Value: constant.MakeInt64(array.Len())}
	}
}

// callsOrReceives also knows a call or a receive that has been hoisted.
func callsOrReceives(e ast.Expr) bool {
	found := false
	ast.Inspect(e, func(node ast.Node) bool {
		_, calls := node.(*ast.CallExpr)
		if name, ok := node.(*ast.Ident); ok && name.Name == temporary {
			calls = true
		}
		_, function := node.(*ast.FuncLit)
		unary, ok := node.(*ast.UnaryExpr)
		found = found || calls || ok && unary.Op == token.ARROW
		return !found && !function
	})
	return found
}
