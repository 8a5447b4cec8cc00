package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// operands evaluates expressions that together have n values.
func (w *walker) operands(list []ast.Expr, n int) (args []argument) {
	if len(list) == 1 && n > 1 {
		for _, v := range w.values(list[0], n) {
			args = append(args, argument{value: v})
		}
		return args
	}
	for _, e := range list {
		before := w.at
		arg := w.argument(e)
		if w.at != before {
			w.hold(valuesOf(args))
		}
		args = append(args, arg)
	}
	return args
}

// hold keeps the reads in earlier operands live, as list is in append(list, t.Sync(...)).
func (w *walker) hold(values []*value) {
	for _, v := range values {
		if v.held != w.at {
			v.held = w.at
			w.hold(v.inputs)
		}
	}
}

func (w *walker) argument(e ast.Expr) argument {
	arg := argument{value: w.expr(e)}
	if isReference(w.info.TypeOf(e)) {
		arg.place = w.place(e)
	}
	return arg
}

// values evaluates an expression of which n values are used.
func (w *walker) values(e ast.Expr, n int) []*value {
	var values []*value
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok {
		values = w.call(call, n > 0)
	} else {
		values = []*value{w.expr(e)}
	}
	for len(values) < n { // an ok, or a further result of a function that was not followed
		values = append(values, w.lossy(values...))
	}
	return values[:n]
}

func (w *walker) expr(e ast.Expr) *value {
	if tv := w.info.Types[e]; tv.Value != nil {
		return w.constant(tv.Value.ExactString())
	} else if tv.IsNil() || tv.IsType() {
		return w.constant("nil")
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return w.expr(e.X)
	case *ast.StarExpr:
		return w.expr(e.X)
	case *ast.Ident:
		return w.named(e)
	case *ast.SelectorExpr:
		return w.selector(e)
	case *ast.IndexExpr:
		return w.index(e)
	case *ast.IndexListExpr:
		return w.expr(e.X)
	case *ast.SliceExpr:
		return w.coarse(w.exprs(e.X, e.Low, e.High, e.Max)...)
	case *ast.TypeAssertExpr:
		return w.exact(w.expr(e.X))
	case *ast.CompositeLit:
		return w.literal(e)
	case *ast.FuncLit:
		return funcValue(&closure{syntax: e, body: e.Body, signature: w.info.TypeOf(e).(*types.Signature), frame: w.frame})
	case *ast.CallExpr:
		return w.values(e, 1)[0]
	case *ast.BinaryExpr:
		return w.binary(e)
	case *ast.UnaryExpr:
		return w.unary(e)
	}
	return w.lossy()
}

func (w *walker) exprs(list ...ast.Expr) []*value {
	list = slices.DeleteFunc(list, func(e ast.Expr) bool { return e == nil })
	return valuesOf(w.operands(list, len(list)))
}

func funcValue(c *closure) *value {
	if c == nil {
		return &value{kind: fixed}
	}
	return &value{kind: fixed, funcs: []*closure{c}}
}

func (w *walker) named(id *ast.Ident) *value {
	switch object := w.info.Uses[id].(type) {
	case *types.Func:
		return funcValue(w.declared(object))
	case *types.Var:
		if object.Pkg().Path() == "os" && object.Name() == "Stdin" {
			return w.source(chance, id.Pos(), "input (os.Stdin)")
		}
		return w.load(w.variable(object))
	}
	return w.lossy()
}

func (w *walker) load(p place) *value {
	if !p.part {
		return w.read(p.cell)
	}
	p.cell.indexed = true
	return w.coarse(append([]*value{w.read(p.cell)}, p.indexes...)...)
}

func (w *walker) selector(e *ast.SelectorExpr) *value {
	selection := w.info.Selections[e]
	if selection == nil || selection.Kind() == types.MethodExpr {
		return w.named(e.Sel)
	}
	if selection.Kind() == types.MethodVal {
		receiver := w.receiver(e)
		if method := w.declared(selection.Obj().(*types.Func)); method != nil {
			method.receiver = &receiver
			return funcValue(method)
		}
		return w.exact(receiver.value)
	}
	if rootName(e) != nil {
		if p := w.place(e); p.cell != nil && !p.part {
			return w.read(p.cell)
		}
	}
	v := w.expr(e.X)
	for _, i := range selection.Index() {
		v = w.field(v, i)
	}
	return v
}

// receiver returns what a method is called on, through embedded fields.
func (w *walker) receiver(e *ast.SelectorExpr) argument {
	arg, path := argument{w.expr(e.X), w.place(e.X)}, w.info.Selections[e].Index()
	for _, i := range path[:len(path)-1] {
		if arg.value = w.field(arg.value, i); arg.place.cell != nil {
			arg.place = arg.place.field(i)
		}
	}
	return arg
}

func (w *walker) index(e *ast.IndexExpr) *value {
	t := w.info.TypeOf(e.X)
	if is[*types.Signature](t) {
		return w.expr(e.X)
	}
	if p := w.place(e.X); p.cell != nil {
		p.cell.indexed = true
	}
	v := w.lossy(w.exprs(e.X, e.Index)...)
	if v.shows = v.inputs[1:]; !is[*types.Slice](t) { // a label may list them all: a[0], a[1]
		v.hints = v.inputs[:1]
	}
	return v
}

func (w *walker) literal(e *ast.CompositeLit) *value {
	s, isStruct := pointee(w.info.TypeOf(e)).Underlying().(*types.Struct)
	if !isStruct {
		var parts []*value
		for _, element := range e.Elts {
			if pair, ok := element.(*ast.KeyValueExpr); ok {
				parts = append(parts, w.exprs(pair.Key, pair.Value)...)
			} else {
				parts = append(parts, w.expr(element))
			}
		}
		return w.exact(parts...)
	}
	fields := w.zero(s).inputs
	for i, element := range e.Elts {
		if pair, ok := element.(*ast.KeyValueExpr); ok {
			element = pair.Value
			for j := range s.NumFields() {
				if s.Field(j).Name() == pair.Key.(*ast.Ident).Name {
					i = j
				}
			}
		}
		fields[i] = w.expr(element)
	}
	return w.structOf(fields)
}

func (w *walker) zero(t types.Type) *value {
	switch {
	case isBasic(t, types.IsBoolean):
		return w.constant("false")
	case isBasic(t, types.IsNumeric):
		return w.constant("0")
	case isBasic(t, types.IsString):
		return w.constant(`""`)
	case is[*types.Struct](t):
		var fields []*value
		for f := range t.Underlying().(*types.Struct).Fields() {
			fields = append(fields, w.zero(f.Type()))
		}
		return w.structOf(fields)
	}
	return w.constant("nil")
}

func (w *walker) unary(e *ast.UnaryExpr) *value {
	operand := w.expr(e.X)
	switch e.Op {
	case token.AND:
		return operand
	case token.ARROW:
		return w.source(chance, e.Pos(), "a receive from a channel")
	}
	v := w.exact(operand)
	v.op = e.Op
	return v
}

func (w *walker) binary(e *ast.BinaryExpr) *value {
	if e.Op != token.LAND && e.Op != token.LOR {
		operands := w.exprs(e.X, e.Y)
		return w.operation(e.Op, operands[0], operands[1])
	}
	x := w.expr(e.X)
	r, fork := w.open(ifRegion, e, x), w.path
	w.path = fork.given(x, e.Op == token.LAND)
	y := w.expr(e.Y)
	if w.at == fork.at {
		w.dead = true // nothing has happened on this path, so the other stands for both
	}
	w.close(r, fork, w.path)
	return w.operation(e.Op, x, y)
}

func (w *walker) operation(op token.Token, x, y *value) *value {
	v := w.coarse(x, y)
	v.op = op
	switch op {
	case token.LSS, token.LEQ, token.GTR, token.GEQ: // the usual way for a label to hide a counter
		v.hints = nil
	case token.ADD, token.SUB, token.MUL, token.XOR:
		v.shows = v.inputs
	}
	return v
}

// place returns what e denotes or points to, with no cell if that is no variable.
// It makes no call, so it may be given an expression that is also evaluated.
func (w *walker) place(e ast.Expr) (p place) {
	switch e := e.(type) {
	case *ast.ParenExpr:
		return w.place(e.X)
	case *ast.StarExpr:
		return w.place(e.X)
	case *ast.UnaryExpr:
		if e.Op == token.AND {
			return w.place(e.X)
		}
	case *ast.Ident:
		if v, ok := w.info.ObjectOf(e).(*types.Var); ok && e.Name != "_" {
			return w.variable(v)
		}
	case *ast.SliceExpr:
		if p = w.place(e.X); p.cell != nil {
			return p.element()
		}
	case *ast.IndexExpr:
		if p = w.place(e.X); p.cell != nil {
			return p.element(w.mentioned(e.Index)...)
		}
	case *ast.SelectorExpr:
		selection := w.info.Selections[e]
		if selection == nil {
			return w.place(e.Sel)
		}
		if p = w.place(e.X); p.cell == nil || selection.Kind() != types.FieldVal {
			return place{}
		}
		for _, i := range selection.Index() {
			p = p.field(i)
		}
	}
	return p
}

// target is like place, but makes the calls in e.
func (w *walker) target(e ast.Expr) place {
	var results []*value
	ast.Inspect(e, func(n ast.Node) bool {
		call, isCall := n.(*ast.CallExpr)
		if isCall {
			results = append(results, w.expr(call))
		}
		return !isCall
	})
	p := w.place(e)
	p.indexes = slices.Concat(p.indexes, results)
	return p
}

// mentioned reads the variables that some syntax names and does not declare.
func (w *walker) mentioned(syntax ast.Node) (values []*value) {
	ast.Inspect(syntax, func(n ast.Node) bool {
		switch n.(type) {
		case *ast.Ident, *ast.SelectorExpr:
			v, _ := w.info.Uses[rootName(n.(ast.Expr))].(*types.Var)
			if v == nil || v.IsField() || syntax.Pos() <= v.Pos() && v.Pos() < syntax.End() {
				return true
			}
			if p := w.place(n.(ast.Expr)); p.cell != nil {
				values = append(values, w.load(p))
				return false
			}
		}
		return true
	})
	return values
}

// rootName returns the a of a.b.c, or nil.
func rootName(e ast.Expr) *ast.Ident {
	if selector, ok := e.(*ast.SelectorExpr); ok {
		return rootName(selector.X)
	}
	id, _ := e.(*ast.Ident)
	return id
}

// variable finds v in the calls under way, or else outside every b-thread.
func (w *walker) variable(v *types.Var) place {
	if p, ok := w.frame.lookup(v); ok {
		return p
	}
	if w.outer[v] == nil {
		setup := w.setup()
		w.outer[v] = setup.newCell(cell{name: v.Name(), typ: v.Type(), variable: v})
		if e := w.initial[v]; e != nil && !w.reassigned[v] && (is[*types.Signature](v.Type()) || isFromBP(v.Type(), "Set")) {
			setup.write(w.outer[v], setup.expr(e), e, true)
		}
	}
	return place{cell: w.outer[v]}
}
