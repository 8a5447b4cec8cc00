package vet

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

// This file says what the calls of package bp do to a flow.

const (
	module = "github.com/plait-go/plait/"
	bpPath = module + "bp"
)

// isFromBP reports whether t is a type of package bp, many of which are aliases.
func isFromBP(t types.Type, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && strings.HasPrefix(named.Obj().Pkg().Path(), module)
}

func isThread(t types.Type) bool { return is[*types.Pointer](t) && isFromBP(pointee(t), "Thread") }

func takesThread(s *types.Signature) bool {
	return slices.ContainsFunc(slices.Collect(s.Params().Variables()), func(v *types.Var) bool { return isThread(v.Type()) })
}

// bpName returns the name of the function or method of package bp that e calls, or "".
func (c *checker) bpName(e ast.Node) string {
	if call, ok := e.(*ast.CallExpr); ok {
		if f, ok := typeutil.Callee(c.info, call).(*types.Func); ok && f.Pkg() != nil && f.Pkg().Path() == bpPath {
			return f.Name()
		}
	}
	return ""
}

func (w *walker) bpCall(name string, call *ast.CallExpr) *value {
	args := valuesOf(w.arguments(call))
	v := w.exact(args...)
	switch name {
	case "Sync":
		return w.sync(call, v)
	case "Label":
		w.act(label, call, v)
	case "MarkBad", "MarkHot", "MarkEnd", "Holds", "PruneNext":
		w.act(mark, call, v)
		w.bad = w.bad || name == "MarkBad"
	case "PruneNow": // in Run it returns, but the checker goes no further
		w.act(plain, call, v)
		w.dead = true
	case "Where":
		v = w.lossy(args...)
		v.predicates = args[0].funcs
	case "Request", "Fallback", "WaitFor", "Block", "Interrupt", "AnyOf", "Not":
		v.orderless = call.Ellipsis.IsValid()
	case "Loop":
		return w.loop(call, args[1], args[2])
	case "Spawn":
		w.spawn(call, v, args[1])
	}
	return v
}

// sync walks the predicates after the Sync, as they run while it is parked.
func (w *walker) sync(call *ast.CallExpr, clauses *value) *value {
	w.act(sync, call, clauses)
	for _, predicate := range clauses.predicates {
		if c := w.followable(funcValue(predicate)); c != nil {
			fork := w.path
			w.act(plain, call, w.lossy(w.inline(c, nil, nil)...))
			w.facts, w.dead = fork.facts, fork.dead
		}
	}
	return w.source(event, call.Pos(), "")
}

func (w *walker) loop(call *ast.CallExpr, first, round *value) *value {
	w.act(loopEntry, call, w.lossy())
	c := w.followable(round)
	if c == nil {
		w.act(unknown, call, first)
		return w.source(event, call.Pos(), "")
	}
	state := w.newCell(cell{name: "the value of the bp.Loop", typ: w.info.TypeOf(call)})
	w.write(state, first, call, true)
	r := w.openLoop(roundsRegion, call)
	r.head.kind = roundHead
	w.act(plain, call, w.read(state))
	f := w.enter(c, []argument{{value: w.read(state)}})
	f.region.end, w.region = len(w.nodes), r
	r.conditions = f.region.conditions
	for _, exit := range f.region.exits {
		w.path = exit
		again := w.read(f.results[1])
		if exit.at.leaf == f.results[1] {
			again = exit.at.value
		}
		w.write(state, w.read(f.results[0]), call, false)
		r.conditions = append(r.conditions, again)
		if again != w.constant("true") {
			r.exits = append(r.exits, w.path)
		}
		if again != w.constant("false") {
			r.continues = append(r.continues, w.path)
		}
	}
	w.dead = true
	w.closeLoop(r, func() {})
	return w.read(state)
}

func (w *walker) spawn(call *ast.CallExpr, args, body *value) {
	inputs := []*value{args}
	for _, c := range body.funcs {
		inputs = append(inputs, w.captured(c)...)
	}
	at := w.act(spawn, call, w.lossy(inputs...))
	for f := w.flow; f != nil; f = f.parent {
		if f.body != nil && len(body.funcs) == 1 && f.body.syntax == body.funcs[0].syntax {
			return
		}
	}
	if !w.dead && w.body != nil {
		w.thread(call, body, &flow{parent: w.flow, spawned: at})
	}
}

// captured reads what a closure takes with it.
func (w *walker) captured(c *closure) []*value {
	if c.receiver != nil {
		return []*value{c.receiver.value}
	}
	inside := *w
	inside.frame = c.frame
	return slices.DeleteFunc(inside.mentioned(c.syntax), func(v *value) bool { return v.kind == read && v.leaf.owner != w.flow })
}

// thread walks the b-thread that a call of Add or Spawn makes.
func (c *checker) thread(call *ast.CallExpr, body *value, f *flow) {
	if name := c.info.Types[call.Args[0]].Value; name != nil {
		f.name = name.ExactString()
	}
	for _, option := range call.Args[min(2, len(call.Args)):] {
		if v, ok := c.info.Uses[rootName(option)].(*types.Var); ok && !c.reassigned[v] && c.initial[v] != nil {
			option = c.initial[v]
		}
		switch c.bpName(option) {
		case "Stateless":
			f.stateless = yes
		case "":
			f.stateless = max(f.stateless, maybe)
		}
	}
	if len(body.funcs) == 1 {
		c.walk(f, body.funcs[0])
	} else if len(call.Args) > 1 && f.stateless == no {
		c.checkForeignBody(call.Args[1])
	}
}

func (c *checker) walk(f *flow, body *closure) {
	if f.body = body; c.hasGoto[body.syntax] || len(c.flows) > maxNodes {
		return
	}
	w := c.newWalker(f)
	w.site = &site{}
	w.inline(body, nil, nil)
	f.findLive()
	c.flows = append(c.flows, f)
}

// setup returns a walker for code that runs before the b-threads do.
func (c *checker) setup() *walker { return c.newWalker(new(flow)) }
