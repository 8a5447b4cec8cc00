package vet

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// This file deals with functions of other packages, whose source is not at hand.

// A helper is the fact that we export about a function that takes a *bp.Thread.
type helper struct{ Syncs, Labels, Endless bool }

func (*helper) AFact() {}

func (h *helper) String() string { return fmt.Sprintf("%+v", *h) }

// export sums up a function that was walked with no caller.
func (c *checker) export(function *types.Func, f *flow) {
	whole := &region{end: len(f.nodes)}
	if !f.has(whole, unknown) {
		c.pass.ExportObjectFact(function, &helper{f.has(whole, sync, loopEntry), f.labelsIn(whole), len(f.endlessLoops()) > 0})
	}
}

func (c *checker) checkForeignBody(body ast.Expr) {
	if selector, ok := body.(*ast.SelectorExpr); ok {
		var h helper
		if f, ok := c.info.Uses[selector.Sel].(*types.Func); ok && f.Pkg() != c.pass.Pkg && c.pass.ImportObjectFact(f.Origin(), &h) && h.Endless {
			c.reportForeignLoop(body, f)
		}
	}
}

func (c *checker) reportForeignLoop(at ast.Node, f *types.Func) {
	c.report(at.Pos(), endlessCategory, "%s.%s syncs for ever with no label, so its states never repeat; label its loop, or make the b-thread bp.Stateless", f.Pkg().Name(), f.Name())
}

func (w *walker) foreignCall(f *types.Func, call *ast.CallExpr, used bool) *value {
	var receiver argument
	if method, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok && w.info.Selections[method] != nil && w.info.Selections[method].Kind() == types.MethodVal {
		receiver = w.receiver(method)
	}
	args := w.arguments(call)
	if receiver.value != nil {
		args = append(args, receiver)
	}
	if f.Pkg() == nil { // error.Error
		return w.exact(valuesOf(args)...)
	}
	if h := new(helper); f.Pkg() != w.pass.Pkg && w.pass.ImportObjectFact(f.Origin(), h) {
		return w.helperCall(f, h, call, w.exact(valuesOf(args)...))
	}
	v, name := w.blindCall(call, args), f.Pkg().Name()+"."+f.Name()
	if cause := w.chanceIn(f, receiver.place); cause != "" {
		v = w.source(chance, call.Pos(), fmt.Sprintf("%s (%s)", cause, types.ExprString(call.Fun)))
	}
	switch {
	case name == "maps.Keys" || name == "maps.Values" || name == "maps.All":
		v = w.exact(v, w.source(mapOrder, call.Pos(), "the order of a map"))
	case f.Pkg().Path() == "sort" || hasPrefix(name, "slices.Sort", "slices.Contains", "slices.Min", "slices.Max", "maps.Collect"):
		v.orderless = true
	case hasPrefix(name, "os.Exit", "log.Fatal", "log.Panic", "runtime.Goexit", "testing.Fatal", "testing.FailNow", "testing.Skip"):
		w.act(plain, call, w.lossy())
		w.dead = true
	}
	w.sideEffects(f, call, used, args, v)
	return v
}

func (w *walker) helperCall(f *types.Func, h *helper, call *ast.CallExpr, args *value) *value {
	if h.Endless && w.stateless == no {
		w.reportForeignLoop(call, f)
	}
	if h.Labels {
		w.act(label, call, args)
	}
	if h.Syncs {
		return w.sync(call, args)
	}
	w.act(mark, call, args)
	return args
}

// sideEffects writes v to what a call probably changes. A guess that it changes
// nothing can cost a finding, and the opposite one a false alarm, so we guess little.
func (w *walker) sideEffects(f *types.Func, call *ast.CallExpr, used bool, args []argument, v *value) {
	for i, e := range call.Args {
		address, ok := ast.Unparen(e).(*ast.UnaryExpr)
		fills := ok && address.Op == token.AND && (!used || v.kind == chance || strings.Contains(f.Name(), "Unmarshal"))
		rearranges := i == 0 && !used && slices.Contains([]string{"sort", "slices", "maps", "container/heap"}, f.Pkg().Path())
		if fills || rearranges || i == 0 && v.kind == chance && f.Name() == "Read" {
			w.store(w.place(unconverted(w.info, e)), v, call)
		}
	}
	receiver := f.Signature().Recv()
	if receiver == nil || !is[*types.Pointer](receiver.Type()) || len(args) == len(call.Args) || v.kind == chance {
		return
	}
	changes := hasPrefix(f.Name(), "Add", "CompareAndSwap", "Delete", "Insert", "Next", "Pop", "Push", "Read", "Remove", "Scan", "Set", "Swap", "Write")
	if !used || changes || f.Pkg().Name() == "rand" {
		w.store(args[len(args)-1].place, v, call)
	}
}

func unconverted(info *types.Info, e ast.Expr) ast.Expr {
	if call, ok := e.(*ast.CallExpr); ok && info.Types[call.Fun].IsType() {
		return call.Args[0]
	}
	return e
}

// chanceIn says what, other than its arguments, decides the result of a function of
// the standard library.
func (w *walker) chanceIn(f *types.Func, receiver place) string {
	method, name := f.Signature().Recv(), f.Name()
	switch f.Pkg().Path() {
	case "time":
		if method == nil && slices.Contains([]string{"Now", "Since", "Until"}, name) {
			return "the time"
		}
	case "context":
		if name == "Err" || name == "Cause" {
			return "the time"
		}
	case "math/rand", "math/rand/v2": // a b-thread's own generator starts afresh with it
		if method == nil && !hasPrefix(name, "New") || receiver.cell != nil && receiver.cell.owner != w.flow {
			return "randomness"
		}
	case "crypto/rand":
		return "randomness"
	case "fmt":
		if hasPrefix(name, "Scan") {
			return "input"
		}
	case "os", "os/exec", "io/ioutil", "net", "net/http", "database/sql", "syscall":
		onValue := method != nil && !is[*types.Pointer](method.Type()) && !is[*types.Interface](method.Type())
		if !onValue && !hasPrefix(name, "Getenv", "LookupEnv", "Is", "IPv4", "Parse", "Join", "Split", "StatusText", "Canonical", "Error", "String") {
			return "I/O"
		}
	}
	return ""
}

func hasPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}
