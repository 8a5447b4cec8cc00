package pointsto

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// An observer is a function of the user's that the checker asks about states or events: an
// invariant, the test of an atom, a cost, or the predicate of a set that a check is given. The
// checker keeps its answers, so they must depend on nothing but its argument.

// observe makes a Thread of each function that an argument of a call may be.
func (a *Analysis) observe(in *invocation, argument int) {
	addition := &Addition{Frame: in.frame, Site: in.site, options: Value{nil}}
	watch(in.args[argument][0], func(c *Cell) {
		thread := a.threadFor(c.Object, in)
		thread.Observes = true
		addOnce(&thread.Additions, addition)
		if f := thread.Frame; f != nil && !library.IsState(f.Fn.Params[0].Type()) {
			a.receive(a.value(f, f.Fn.Params[0]), f.Fn.Params[0].Type())
		}
	})
}

// watchShown makes a.shownBoxes the values in all the interfaces that can be reached from a.shown.
func (a *Analysis) watchShown() {
	a.shown = new(Set)
	a.shownBoxes = new(Set)
	a.watchBoxes(a.shown, func(c *Cell) {
		for _, cell := range c.Object.Cells {
			a.flow(a.shown, cell.Holds)
			if Is[*types.Interface](cell.Type) {
				a.flow(a.shownBoxes, cell.Holds)
			}
		}
	})
}

// fitShown makes s, an interface of type t, hold any value that is shown.
func (a *Analysis) fitShown(s *Set, t types.Type) {
	isUsers := false // so that nothing of the library's is taken to have its methods
	for method := range t.Underlying().(*types.Interface).Methods() {
		isUsers = isUsers || !a.Program.Standard(method.Pkg())
	}
	a.watchBoxes(a.shownBoxes, func(c *Cell) {
		if o := c.Object; o.Kind == Box && a.MayBe(o.Type, t) || o.Vague() && (o.Kind != Library || !isUsers) {
			a.add(s, c)
		}
	})
}

// watchPrinters makes an observer of each method that prints an event, or a part of one. The
// checker asks those where a formula names an event by its text.
func (a *Analysis) watchPrinters() {
	watch(a.events, func(event *Cell) {
		c := &libraryCall{Analysis: a, reach: new(Set)}
		seen := map[types.Type]bool{}
		a.add(c.reach, event)
		watch(c.reach, func(cell *Cell) {
			o := cell.Object
			if o.Vague() || o.Kind == Closure {
				return
			}
			for _, s := range o.content() {
				a.flow(c.reach, s)
			}
			if o.Kind == Box {
				a.findMethods(library.Printing, o.Type, seen, func(_ types.Type, fn *ssa.Function) { c.addPrinter(event.Object, fn) })
			}
		})
	})
}

func (c *libraryCall) addPrinter(event *Object, fn *ssa.Function) {
	if pkg := fn.Object().Pkg(); c.Program.Standard(pkg) || c.Program.Source(pkg) == nil && library.InPlait(pkg.Path()) {
		return
	}
	if !c.Followed(fn) {
		c.Wanted = append(c.Wanted, c.lacking(fn)...)
		return
	}
	thread := c.printers[fn]
	if thread == nil {
		thread = &Thread{ID: len(c.Threads), Frame: c.newRoot(Body, fn, nil, nil), Observes: true, Prints: true}
		c.Threads = append(c.Threads, thread)
		c.printers[fn] = thread
		for _, parameter := range fn.Params[1:] {
			c.fill(c.value(thread.Frame, parameter), c.formatter)
		}
	}
	c.fitAll(c.value(thread.Frame, fn.Params[0]), fn.Params[0].Type())
	addOnce(&event.Printers, thread)
}
