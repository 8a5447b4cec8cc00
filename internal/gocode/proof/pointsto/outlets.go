package pointsto

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// An outlet is a logger, or anything else of the library's that passes text on. It is an object
// of the kind Library, with a set of what is behind it: writers, handlers and other outlets.
// Anyone may log at any time, so the methods of those run in the background.

func (a *Analysis) newOutlet() *Cell {
	c := a.newMarker(Library)
	behind := new(Set)
	c.Object.behind = behind
	watch(behind, func(c *Cell) { a.connect(c, behind) })
	return c
}

// IsOutlet reports whether an object passes text on.
func (o *Object) IsOutlet() bool { return o.behind != nil }

// callOutlet does what a call has to do with outlets, and reports whether that gives its results.
func (a *Analysis) callOutlet(in *invocation, t *Target) (returns bool) {
	does := func(flag library.Outlet) bool { return t.Effect.Outlet&flag != 0 }
	t.outlets = new(Set)
	if does(library.Usual) {
		a.add(t.outlets, a.usualLog)
	} else if len(in.args) > 0 {
		a.flow(t.outlets, in.args[0][0])
	}
	switch {
	case does(library.Pipe):
		a.fill(in.results, a.pipe)
	case does(library.Wraps):
		a.wrap(in, t)
	case does(library.Redirects):
		a.redirect(t.outlets, in.args[len(in.args)-1][0])
	case does(library.Reveals):
		watch(t.outlets, func(c *Cell) { a.flow(t.outlets, c.Object.behind) })
		watch(t.outlets, func(c *Cell) {
			if c.Object.Vague() || c.Object.Kind == Box {
				a.add(in.results[0], c)
			}
		})
	case does(library.Writes):
		return false
	default:
		a.flow(in.results[0], t.outlets)
	}
	return true
}

func (a *Analysis) wrap(in *invocation, t *Target) {
	made := a.newOutlet()
	a.fill(in.results, made)
	if t.Object.Pkg().Path() == "testing" { // a test's log always takes its text
		return
	}
	a.flow(made.Object.behind, t.outlets)
	if t.Effect.Outlet&library.Writes != 0 { // its other arguments are only printed
		return
	}
	for _, arg := range in.args {
		a.flow(made.Object.behind, arg[0])
	}
}

// redirect puts writers behind some loggers. One that is not known may be any that has escaped.
func (a *Analysis) redirect(loggers, writers *Set) {
	watch(loggers, func(c *Cell) {
		if c.Object.IsOutlet() {
			a.flow(c.Object.behind, writers)
		} else {
			a.flow(a.strayLog.Object.behind, writers)
		}
	})
}

// escapeOutlet allows for code with no source that has an outlet.
func (a *Analysis) escapeOutlet(o *Object) {
	if o.IsOutlet() && !o.Escaped {
		o.Escaped = true
		a.add(o.behind, a.strayLog)
	}
}

// connect follows what an outlet may do with something that has come to be behind it.
func (a *Analysis) connect(c *Cell, behind *Set) {
	switch o := c.Object; o.Kind {
	case Variable: // a list of writers, or options
		for _, s := range o.content() {
			a.flow(behind, s)
		}
	case Closure:
		if a.Followed(o.Fn) {
			a.bind(a.served(o, o.Fn), o)
		}
	case Box:
		for _, fn := range a.outletMethods(o) {
			if !a.Followed(fn) {
				a.connectUnread(o, fn, behind)
				continue
			}
			f := a.served(o, fn)
			a.assign(a.value(f, fn.Params[0]), o.content())
			if fn.Name() == "WithAttrs" || fn.Name() == "WithGroup" {
				a.flow(behind, f.Results[0])
			}
		}
	}
}

func (a *Analysis) connectUnread(box *Object, method *ssa.Function, behind *Set) {
	switch effect, _ := library.EffectOf(Declared(method)); {
	case effect.Kind == library.Unknown:
		a.add(a.escaped[anyTime], box.Cells[0])
	case effect.Changes != nil:
		watch(box.Cells[0].Holds, func(c *Cell) { addOnce(&a.sinks, c) })
	case effect.Outlet != 0:
		watch(box.Cells[0].Holds, func(c *Cell) {
			if c.Object.IsOutlet() {
				a.add(behind, c)
			}
		})
	}
}

func (a *Analysis) outletMethods(box *Object) (methods []*ssa.Function) {
	for _, name := range library.OutletMethods {
		if fn := a.method(box.Type, nil, name); fn != nil {
			methods = append(methods, fn)
		}
	}
	return methods
}

// served returns the frame in which outlets call a closure, or a method of a box. The boxes
// that one instruction makes share it, as a handler's WithAttrs makes handlers without end.
func (a *Analysis) served(o *Object, fn *ssa.Function) *Frame {
	key := servedKey{fn: fn, site: o.Site}
	if o.Frame != nil && !o.Frame.Root.serves {
		key.frame = o.Frame
	}
	f := a.servers[key]
	if f == nil {
		f = a.newRoot(Callee, fn, nil, nil)
		f.Root.serves = true
		a.servers[key] = f
		for _, parameter := range fn.Params[min(len(fn.Params), receivers(fn)):] {
			a.fill(a.value(f, parameter), a.library)
		}
	}
	if o.Kind == Box {
		addOnce(&f.receivers, o)
	}
	addOnce(&o.servers, f)
	return f
}

type servedKey struct {
	fn    *ssa.Function
	site  ssa.Value
	frame *Frame
}

func receivers(fn *ssa.Function) int {
	if fn.Signature.Recv() != nil {
		return 1
	}
	return 0
}

// An Output is where the text of one call may go.
type Output struct {
	// Frames are those of the program's own writers and handlers.
	Frames []*Frame
	// Unknown names the others that are not known to return, and Wanted the packages of those.
	Unknown, Wanted []string
	// Outside says that one comes from code with no source.
	Outside bool
	// Formatted says that the text may be what a Format method makes of its value.
	Formatted bool
}

// Output returns that of a call which writes to an outlet. The analysis must have been solved.
func (a *Analysis) Output(t *Target) (out Output) {
	seen := map[*Cell]bool{}
	var visit func(cells []*Cell, receiverOf library.Outlet)
	visit = func(cells []*Cell, receiverOf library.Outlet) {
		for _, c := range cells {
			o := c.Object
			switch {
			case o.Kind == External || o.Kind == Event || o.Kind == Foreign:
				out.Outside = out.Outside || receiverOf&library.ToFile == 0
			case o.Kind == Variable && receiverOf != 0:
				addOnce(&out.Unknown, "a "+typeName(o.Type)+" that no constructor has made")
			case seen[c]:
			case c == a.formatter:
				out.Formatted = true
			case c == a.pipe:
				addOnce(&out.Unknown, "a pipe")
			case o.Kind == Closure && o.servers == nil:
				out.noteUnread(a, o.Fn)
			case o.Kind == Box:
				seen[c] = true
				for _, fn := range a.outletMethods(o) {
					if !a.Followed(fn) {
						if does := out.noteUnread(a, fn); does != 0 {
							visit(o.Cells[0].Holds.Cells(), does)
						}
					}
				}
			default:
				seen[c] = true
				visit(o.behind.Cells(), 0)
			}
			for _, f := range o.servers {
				addOnce(&out.Frames, f)
			}
		}
	}
	visit(t.outlets.Cells(), t.Effect.Outlet)
	return out
}

// noteUnread notes a function that is not followed, unless it is sure to return. It returns what that does with outlets.
func (out *Output) noteUnread(a *Analysis, fn *ssa.Function) library.Outlet {
	effect, _ := library.EffectOf(Declared(fn))
	if !effect.Safe {
		addOnce(&out.Unknown, fn.String())
		out.Wanted = slices.Concat(out.Wanted, a.lacking(fn))
	}
	return effect.Outlet
}

func typeName(t types.Type) string { return types.TypeString(t, (*types.Package).Name) }
