package vet

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
)

func (w *walker) block(list []ast.Stmt) {
	outer := w.site
	for _, s := range list {
		if w.dead {
			break
		}
		w.site = &site{s, w.frame, w.at, len(w.nodes)}
		w.stmt(s, "")
	}
	w.site = outer
}

// stmt walks a statement that may have a label. What is deferred, or left to
// another goroutine, is not followed.
func (w *walker) stmt(s ast.Stmt, label string) {
	switch s := s.(type) {
	case *ast.BlockStmt:
		w.block(s.List)
	case *ast.LabeledStmt:
		w.stmt(s.Stmt, s.Label.Name)
	case *ast.ExprStmt:
		w.values(s.X, 0)
	case *ast.SendStmt:
		w.expr(s.Value)
	case *ast.DeclStmt:
		w.declaration(s.Decl.(*ast.GenDecl))
	case *ast.IncDecStmt:
		w.update(s.X, s, w.exact)
	case *ast.AssignStmt:
		w.assignment(s)
	case *ast.ReturnStmt:
		w.returnStmt(s)
	case *ast.BranchStmt:
		w.branch(s)
	case *ast.IfStmt:
		w.ifStmt(s)
	case *ast.SwitchStmt:
		w.switchStmt(s, label)
	case *ast.TypeSwitchStmt:
		w.typeSwitch(s, label)
	case *ast.SelectStmt:
		w.selectStmt(s, label)
	case *ast.ForStmt:
		w.forStmt(s, label)
	case *ast.RangeStmt:
		w.rangeStmt(s, label)
	}
}

func (w *walker) declaration(d *ast.GenDecl) {
	if d.Tok != token.VAR {
		return
	}
	for _, spec := range d.Specs {
		spec := spec.(*ast.ValueSpec)
		args := w.operands(spec.Values, len(spec.Names))
		for i, name := range spec.Names {
			if len(args) == 0 {
				w.assign(name, argument{value: w.zero(w.info.TypeOf(name))}, d)
			} else {
				w.assign(name, args[i], d)
			}
		}
	}
}

func (w *walker) assignment(s *ast.AssignStmt) {
	args := w.operands(s.Rhs, len(s.Lhs))
	if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
		w.update(s.Lhs[0], s, func(old ...*value) *value { return w.coarse(old[0], args[0].value) })
		return
	}
	for i, target := range s.Lhs {
		w.assign(target, args[i], s)
	}
}

// update walks x++ or x += y.
func (w *walker) update(x ast.Expr, s ast.Stmt, change func(old ...*value) *value) {
	if p := w.target(x); p.cell != nil {
		v := change(w.read(p.cell))
		if isBasic(w.info.TypeOf(x), types.IsString) {
			v = w.inOrder(v, p)
		}
		w.store(p, v, s)
	}
}

func (w *walker) assign(target ast.Expr, arg argument, s ast.Node) {
	id, _ := target.(*ast.Ident)
	v, declared := w.info.Defs[id].(*types.Var)
	if !declared {
		w.store(w.target(target), arg.value, s)
		return
	}
	if is[*types.Slice](v.Type()) || arg.place.cell != nil && w.reassigned[arg.place.cell.variable] && !is[*types.Pointer](v.Type()) {
		arg.place = place{} // a copy that keeps the old value
	}
	w.declare(v, arg, s)
}

// declare makes a variable or, for a reference that stays put, another name for one.
func (w *walker) declare(v *types.Var, arg argument, s ast.Node) {
	if arg.place.cell != nil && isReference(v.Type()) && !w.reassigned[v] {
		w.frame.variables[v] = arg.place
		return
	}
	c := w.newCell(cell{name: cmp.Or(v.Name(), "the result of a call"), typ: v.Type(), variable: v})
	w.frame.variables[v] = place{cell: c}
	w.write(c, arg.value, s, true)
}

func isReference(t types.Type) bool {
	return is[*types.Pointer](t) || is[*types.Map](t) || is[*types.Slice](t)
}

func (w *walker) returnStmt(s *ast.ReturnStmt) {
	for i, arg := range w.operands(s.Results, len(w.frame.results)) {
		w.write(w.frame.results[i], arg.value, s, false)
	}
	w.jump(w.frame.region, &w.frame.region.exits)
}

func (w *walker) branch(s *ast.BranchStmt) {
	if s.Tok == token.FALLTHROUGH {
		return
	}
	for r := w.region; r != w.frame.region; r = r.parent {
		switch {
		case s.Label != nil && s.Label.Name != r.label:
		case s.Tok == token.CONTINUE && r.kind == forRegion:
			w.jump(r, &r.continues)
			return
		case s.Tok == token.BREAK && r.kind != ifRegion:
			w.jump(r, &r.exits)
			return
		}
	}
}

func (w *walker) ifStmt(s *ast.IfStmt) {
	w.stmt(s.Init, "")
	test := w.expr(s.Cond)
	r, fork := w.open(ifRegion, s, test), w.path
	w.path = fork.given(test, true)
	w.block(s.Body.List)
	then := w.path
	if w.path = fork.given(test, false); !w.dead {
		w.stmt(s.Else, "")
	}
	w.close(r, then, w.path)
}

func (w *walker) switchStmt(s *ast.SwitchStmt, label string) {
	w.stmt(s.Init, "")
	var tag *value
	if s.Tag != nil {
		tag = w.expr(s.Tag)
	}
	w.cases(s, s.Body, label, func(e ast.Expr) *value {
		if tag == nil {
			return w.expr(e)
		}
		return w.operation(token.EQL, tag, w.expr(e))
	}, func(*ast.CaseClause) {})
}

func (w *walker) typeSwitch(s *ast.TypeSwitchStmt, label string) {
	w.stmt(s.Init, "")
	var operand *value
	for n := range ast.Preorder(s.Assign) {
		if assertion, ok := n.(*ast.TypeAssertExpr); ok {
			operand = w.expr(assertion.X)
			break
		}
	}
	w.cases(s, s.Body, label, func(ast.Expr) *value { return w.lossy(operand) }, func(c *ast.CaseClause) {
		if v, ok := w.info.Implicits[c].(*types.Var); ok {
			w.declare(v, argument{value: operand}, c)
		}
	})
}

// cases walks the clauses of a switch, calling enter at the start of each.
func (w *walker) cases(s ast.Stmt, body *ast.BlockStmt, label string, matches func(ast.Expr) *value, enter func(*ast.CaseClause)) {
	r := w.open(switchRegion, s)
	r.label = label
	entries := map[ast.Stmt]path{}
	for _, c := range body.List {
		var test *value
		for i, e := range c.(*ast.CaseClause).List {
			if i == 0 {
				test = matches(e)
			} else {
				test = w.operation(token.LOR, test, matches(e))
			}
		}
		if test != nil {
			r.conditions, entries[c] = append(r.conditions, test), w.given(test, true)
			w.path = w.given(test, false)
		}
	}
	unmatched, fallen := w.path, path{dead: true}
	for _, c := range body.List {
		c := c.(*ast.CaseClause)
		if c.List == nil {
			entries[c], unmatched = unmatched, path{dead: true}
		}
		w.join(r, []path{entries[c], fallen})
		enter(c)
		w.block(c.Body)
		if fallen = w.path; !fallsThrough(c) {
			r.exits, fallen.dead = append(r.exits, w.path), true
		}
	}
	w.close(r, unmatched)
}

func fallsThrough(c *ast.CaseClause) bool {
	if len(c.Body) == 0 {
		return false
	}
	last, ok := c.Body[len(c.Body)-1].(*ast.BranchStmt)
	return ok && last.Tok == token.FALLTHROUGH
}

func (w *walker) selectStmt(s *ast.SelectStmt, label string) {
	r, fork := w.open(switchRegion, s), w.path
	if r.label = label; len(s.Body.List) > 1 {
		r.conditions = []*value{w.source(chance, s.Pos(), "a select on channels")}
	}
	for _, c := range s.Body.List {
		w.path = fork
		w.stmt(c.(*ast.CommClause).Comm, "")
		w.block(c.(*ast.CommClause).Body)
		r.exits = append(r.exits, w.path)
	}
	w.close(r)
}

func (w *walker) forStmt(s *ast.ForStmt, label string) {
	w.stmt(s.Init, "")
	r := w.openLoop(forRegion, s)
	if r.label = label; s.Cond != nil {
		if test := w.expr(s.Cond); test != w.constant("true") {
			w.leaveUnless(r, test)
		}
	}
	w.block(s.Body.List)
	w.closeLoop(r, func() {
		if init, ok := s.Init.(*ast.AssignStmt); ok && init.Tok == token.DEFINE {
			for _, name := range init.Lhs { // each round has its own copy
				if p := w.place(name); p.cell != nil && p.cell.variable.Pos() == name.Pos() {
					w.write(p.cell, w.read(p.cell), s, true)
				}
			}
		}
		w.stmt(s.Post, "")
	})
}

// rangeStmt walks a range loop as a count through a copy of its operand.
func (w *walker) rangeStmt(s *ast.RangeStmt, label string) {
	t := w.info.TypeOf(s.X)
	if p := w.place(s.X); p.cell != nil && (s.Value != nil || is[*types.Map](t)) {
		p.cell.indexed = true
	}
	operand := w.newCell(cell{name: types.ExprString(s.X), typ: types.Typ[types.Invalid]})
	counter := w.newCell(cell{name: "the range loop's position", typ: types.Typ[types.Int], counts: s})
	w.write(operand, w.rangeOperand(s), s, true)
	w.write(counter, w.constant("0"), s, true)

	r := w.openLoop(forRegion, s)
	r.label = label
	more := w.lossy(w.read(counter), w.read(operand))
	more.orderless = true
	w.leaveUnless(r, more)
	element := w.lossy(w.read(counter), w.read(operand))
	element.shows = element.inputs[:1]
	key := w.read(counter)
	if is[*types.Map](t) || is[*types.Chan](t) || is[*types.Signature](t) {
		key = element
	}
	w.rangeVariable(r, s.Key, key)
	w.rangeVariable(r, s.Value, element)
	if is[*types.Map](t) {
		r.order = w.source(mapOrder, s.Pos(), "the order of a map")
	}
	w.block(s.Body.List)
	w.closeLoop(r, func() { w.write(counter, w.exact(w.read(counter)), s, false) })

	if element.orderless = !w.has(r, sync, loopEntry, spawn, unknown) && !w.labelsIn(r); !element.orderless && r.order != nil {
		w.sinks = append(w.sinks, r.order)
	}
}

func (w *walker) rangeOperand(s *ast.RangeStmt) *value {
	t := w.info.TypeOf(s.X)
	if is[*types.Chan](t) {
		return w.source(chance, s.Pos(), "a receive from a channel")
	}
	if s.Value == nil && is[*types.Array](pointee(t)) {
		return w.constant("length")
	}
	return w.expr(s.X)
}

func (w *walker) rangeVariable(r *region, variable ast.Expr, v *value) {
	if variable == nil {
		return
	}
	w.assign(variable, argument{value: v}, r.syntax)
	if p := w.place(variable); p.cell != nil {
		r.elements = append(r.elements, p.cell.leaves()...)
	}
}
