package vet

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/types/typeutil"
)

// maxNodes is the size past which a flow takes in no more calls. It keeps the copying
// from growing exponentially, and is a hundred times that of a usual b-thread.
const maxNodes = 5_000

// call walks a call, and returns at least its first result.
func (w *walker) call(call *ast.CallExpr, used bool) []*value {
	if w.info.Types[call.Fun].IsType() {
		return []*value{w.expr(call.Args[0])}
	}
	callee := typeutil.Callee(w.info, call)
	if builtin, ok := callee.(*types.Builtin); ok {
		return []*value{w.builtin(builtin.Name(), call)}
	}
	function, _ := callee.(*types.Func)
	if function != nil && function.Pkg() != nil && function.Pkg().Path() == bpPath {
		return []*value{w.bpCall(function.Name(), call)}
	}
	if function != nil && w.declared(function) == nil {
		return []*value{w.foreignCall(function, call, used)}
	}
	fun, args := w.expr(call.Fun), w.arguments(call)
	if c := w.followable(fun); c != nil {
		return w.inline(c, call, args)
	}
	return []*value{w.blindCall(call, append(args, argument{value: fun}))}
}

func (w *walker) arguments(call *ast.CallExpr) []argument {
	n := len(call.Args)
	if n == 1 {
		if tuple, ok := w.info.TypeOf(call.Args[0]).(*types.Tuple); ok {
			n = tuple.Len()
		}
	}
	return w.operands(call.Args, n)
}

func valuesOf(args []argument) (values []*value) {
	for _, arg := range args {
		values = append(values, arg.value)
	}
	return values
}

// declared returns a function of this package, or nil.
func (c *checker) declared(f *types.Func) *closure {
	decl := c.declarations[f.Origin()]
	if decl == nil {
		return nil
	}
	return &closure{syntax: decl, body: decl.Body, signature: f.Origin().Signature()}
}

// followable returns the one function that fun can be, unless it is not to be walked.
func (w *walker) followable(fun *value) *closure {
	if len(fun.funcs) != 1 || fun.kind == read && w.reassigned[fun.leaf.variable] {
		return nil
	}
	c := fun.funcs[0]
	for f := w.frame; f != nil && f.caller != nil; f = f.caller.frame {
		if f.of.syntax == c.syntax {
			return nil
		}
	}
	if len(w.nodes) > maxNodes || w.calls > maxNodes || w.hasGoto[c.syntax] {
		return nil
	}
	return c
}

// inline walks a call of c, and returns its results.
func (w *walker) inline(c *closure, call *ast.CallExpr, args []argument) (results []*value) {
	if call != nil && c.signature.Variadic() && call.Ellipsis == token.NoPos {
		last := c.signature.Params().Len() - 1
		if c.signature.Recv() != nil && c.receiver == nil {
			last++
		}
		args = append(args[:last:last], argument{value: w.exact(valuesOf(args[last:])...)})
	}
	f := w.enter(c, args)
	w.close(f.region)
	for _, result := range f.results {
		v := w.read(result)
		if !isBasic(result.typ, types.IsBoolean) && !w.has(f.region, sync, loopEntry, unknown) {
			v = w.summary(v, c, args)
		}
		results = append(results, v)
	}
	return results
}

// summary lets a result such as key(board) stand in a label for its arguments.
func (w *walker) summary(result *value, c *closure, args []argument) *value {
	if result.composite || len(result.funcs) > 0 {
		return result
	}
	v := w.exact(result)
	if v.hints = valuesOf(args); c.receiver != nil {
		v.hints = append(v.hints, c.receiver.value)
	}
	return v
}

// enter walks c's body, and leaves its region open with all the returns as its exits.
// Parameters beyond args are fixed.
func (w *walker) enter(c *closure, args []argument) *frame {
	w.calls++
	w.walked[c.syntax] = true
	outer := w.frame
	f := &frame{of: c, variables: map[*types.Var]place{}, caller: w.site, region: w.open(callRegion, c.syntax)}
	w.frame = f
	parameters := slices.Collect(c.signature.Params().Variables())
	if receiver := c.signature.Recv(); receiver != nil {
		if parameters = slices.Insert(parameters, 0, receiver); c.receiver != nil {
			args = append([]argument{*c.receiver}, args...)
		}
	}
	for i, v := range parameters {
		arg := argument{value: w.lossy()}
		if i < len(args) {
			arg = args[i]
		}
		w.declare(v, arg, c.syntax)
	}
	for v := range c.signature.Results().Variables() {
		w.declare(v, argument{value: w.zero(v.Type())}, c.syntax)
		f.results = append(f.results, f.variables[v].cell)
	}
	w.block(c.body.List)
	w.jump(f.region, &f.region.exits)
	w.frame = outer
	return f
}

// blindCall stands for a call that is not followed. It may call the functions that
// it is given, and do anything with a *bp.Thread.
func (w *walker) blindCall(call *ast.CallExpr, args []argument) *value {
	inputs := valuesOf(args)
	for _, arg := range args {
		if c := w.followable(arg.value); c != nil {
			r, skipped := w.open(ifRegion, call, w.lossy(valuesOf(args)...)), w.path
			inputs = append(inputs, w.inline(c, nil, nil)...)
			if w.close(r, skipped, w.path); w.has(r, sync, label) {
				w.act(unknown, call, w.lossy())
			}
		}
	}
	v := w.exact(inputs...)
	if slices.ContainsFunc(call.Args, func(e ast.Expr) bool { return isThread(w.info.TypeOf(e)) }) {
		w.act(unknown, call, v)
	}
	return v
}

func (w *walker) builtin(name string, call *ast.CallExpr) *value {
	args := w.arguments(call)
	v := w.coarse(valuesOf(args)...)
	switch name {
	case "len", "cap":
		if is[*types.Chan](w.info.TypeOf(call.Args[0])) {
			return w.source(chance, call.Pos(), "the length of a channel")
		}
		v.op, v.orderless = token.LBRACK, true
	case "append":
		v.shows = v.inputs
		return w.inOrder(v, args[0].place)
	case "copy", "delete", "clear":
		if name == "clear" && is[*types.Map](w.info.TypeOf(call.Args[0])) {
			v = w.constant("nil")
		}
		w.store(args[0].place, v, call)
	case "panic":
		w.act(plain, call, w.lossy())
		w.dead = true
	}
	return v
}
