package pointsto

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// A Call is what one call instruction may call.
type Call struct {
	Targets []*Target
	// Foreign says that it may call a method of an event whose type is not known.
	Foreign bool
}

// A Target is one function that a call may lead to.
type Target struct {
	// Fn is nil if the function is not known.
	Fn *ssa.Function
	// Object is the function or method as it was declared. It is nil for a function literal.
	Object *types.Func
	// Receiver is the type in the interface whose method is called, if that is known.
	Receiver types.Type

	// Frame is set if the function is followed. If not, it has a Role or an Effect.
	Frame  *Frame
	Role   library.Role
	Effect library.Effect

	// Inner has the calls of the round of a Loop.
	Inner *Call
	// Carried has the sets of the value of a Loop.
	Carried Value
	// Callbacks are the frames that the library may call. Unfollowed says that there may be others.
	Callbacks  []*Frame
	Unfollowed bool
	// Unread lists the packages without source whose methods the library may call.
	Unread []string
	// Made lists the objects that the call allocates. The first is that of its first result.
	Made    []*Object
	Threads []*Thread

	args    []Value
	outlets *Set // that it works on
	signals bool // it may tell another goroutine to go on
}

// An invocation is a call with the sets of its arguments and results.
type invocation struct {
	*Call
	frame   *Frame
	site    ssa.CallInstruction
	args    []Value
	types   []types.Type // of the arguments
	results Value
}

func (a *Analysis) call(f *Frame, site ssa.CallInstruction) {
	common := site.Common()
	in := &invocation{Call: new(Call), frame: f, site: site}
	if v := site.Value(); v != nil {
		in.results = a.value(f, v)
	} else {
		in.results = a.newValue(common.Signature().Results())
	}
	if builtin, ok := common.Value.(*ssa.Builtin); ok {
		a.builtin(f, site, builtin.Name(), in.results)
		return
	}
	for _, arg := range common.Args {
		in.args = append(in.args, a.value(f, arg))
		in.types = append(in.types, arg.Type())
	}
	f.calls[site] = in.Call
	switch callee, static := common.Value.(*ssa.Function); {
	case common.IsInvoke():
		a.watchBoxes(a.set(f, common.Value), func(c *Cell) { a.invoke(in, c) })
	case !static:
		a.callValue(in, a.set(f, common.Value))
	case callee.Synthetic != "package initializer":
		a.target(in, callee, nil, nil)
	}
}

// callValue calls each function that callee may be.
func (a *Analysis) callValue(in *invocation, callee *Set) {
	watch(callee, func(c *Cell) {
		t := a.target(in, c.Object.Fn, nil, nil)
		if t.Frame != nil {
			a.bind(t.Frame, c.Object)
		}
		if t.Effect.Remembers {
			a.callOnce(in, t, c.Object)
		}
	})
}

func (a *Analysis) bind(f *Frame, closure *Object) {
	content := closure.content()
	for _, free := range f.Fn.FreeVars {
		v := a.value(f, free)
		a.assign(v, content)
		content = content[len(v):]
	}
}

func (a *Analysis) invoke(in *invocation, c *Cell) {
	common := in.site.Common()
	if _, listed := library.EffectOf(common.Method); c == a.foreign && !listed {
		in.Foreign = true
		return
	}
	if c.Object.Kind != Box {
		a.add(a.target(in, nil, common.Method, common.Value.Type()).args[0][0], c)
		return
	}
	fn := a.method(c.Object.Type, common.Method.Pkg(), common.Method.Name())
	switch {
	case fn != nil && types.Identical(fn.Signature, common.Method.Type()):
		t := a.target(in, fn, nil, c.Object.Type)
		t.Receiver = c.Object.Type
		a.assign(t.args[0], c.Object.content())
	case a.IsModel(c.Object.Type):
		a.target(in, nil, common.Method, common.Value.Type())
	}
}

// method returns a type's method, or nil.
func (a *Analysis) method(t types.Type, pkg *types.Package, name string) *ssa.Function {
	selection := a.Program.SSA.MethodSets.MethodSet(t).Lookup(pkg, name)
	if selection == nil {
		return nil
	}
	return a.Program.SSA.MethodValue(selection)
}

// Declared returns the declaration that fn is or instantiates. It is nil for a literal,
// and for a wrapper that go/ssa has made.
func Declared(fn *ssa.Function) *types.Func {
	if fn.Parent() != nil {
		return nil
	}
	if origin := fn.Origin(); origin != nil {
		fn = origin
	}
	if fn.Syntax() == nil && len(fn.Blocks) > 0 {
		return nil
	}
	object, _ := fn.Object().(*types.Func)
	return object
}

// Followed reports whether fn is known by its source.
func (a *Analysis) Followed(fn *ssa.Function) bool {
	if fn == nil {
		return false
	}
	object := Declared(fn)
	if object == nil {
		return len(fn.Blocks) > 0
	}
	_, listed := library.EffectOf(object)
	if listed || library.RoleOf(object) != library.NoRole || library.IsCheck(object) || a.Program.Source(object.Pkg()) == nil {
		return false
	}
	if object.Pkg() == a.Program.Models.Pkg {
		a.Program.Models.Build()
	}
	return len(fn.Blocks) > 0
}

// target returns the call's target for fn, connecting it if it is new. If fn is nil, it
// is that for the method of an interface, or for any function. A receiver becomes argument 0.
func (a *Analysis) target(call *invocation, fn *ssa.Function, method *types.Func, receiver types.Type) *Target {
	if i := slices.IndexFunc(call.Targets, func(t *Target) bool { return t.Fn == fn }); i >= 0 {
		return call.Targets[i]
	}
	in := *call
	if receiver != nil {
		in.args = append([]Value{a.newValue(receiver)}, in.args...)
		in.types = append([]types.Type{receiver}, in.types...)
	}
	t := &Target{Fn: fn, Object: method, args: in.args}
	call.Targets = append(call.Targets, t)
	if fn != nil {
		t.Object = Declared(fn)
	}
	t.Role = library.RoleOf(t.Object)
	t.Effect, _ = library.EffectOf(t.Object)
	if (t.Effect.OnText || t.Effect.Lends) && in.frame.Root.Kind < Body {
		t.Effect = library.Effect{}
	}
	if t.Effect.Model != "" {
		fn = a.Program.Models.Func(t.Effect.Model)
	}
	if argument, ok := library.Observer(t.Object); ok {
		a.observe(&in, argument)
	}
	switch {
	case t.Role != library.NoRole:
		in.frame.roles |= 1 << t.Role
		a.callBP(&in, t)
	case a.Followed(fn):
		a.callSource(&in, t, fn)
	case t.Effect.Once && in.frame.Root.Kind < Body:
		a.makeOnce(&in, t)
	case t.Effect.Kind != library.Unknown:
		t.signals = a.maySignal(t)
		a.callLibrary(&in, t)
	default:
		t.signals = a.maySignal(t)
		a.callUnknown(&in, t)
	}
	return t
}

func (a *Analysis) callSource(in *invocation, t *Target, fn *ssa.Function) {
	if _, starts := in.site.(*ssa.Go); starts {
		t.Frame = a.rootFor(Background, fn, in.frame, in.site)
	} else {
		t.Frame = a.frameFor(fn, in.frame, in.site)
	}
	for i, parameter := range fn.Params {
		a.assign(a.value(t.Frame, parameter), in.args[i])
	}
	a.assign(in.results, t.Frame.Results)
}

// A timing says when code without source may call what it was given.
type timing int

const (
	atOnce timing = iota // while no b-thread runs
	anyTime
	never // the values of panics, which only recover sees
)

func (a *Analysis) callUnknown(in *invocation, t *Target) {
	a.fill(in.results, a.external)
	root, to, when := in.frame.Root, a.escaped[anyTime], anyTime
	_, detached := in.site.(*ssa.Go)
	root.parallel = root.parallel || library.IsParallel(t.Object)
	switch {
	case library.IsCheck(t.Object):
		in.frame.roles |= 1 << library.Add
		root.runs = true
		root.searches = root.searches || library.IsSearch(t.Object)
		if detached && library.IsSearch(t.Object) || library.IsStart(t.Object) {
			a.detachedSearches = append(a.detachedSearches, start{in.frame, in.site})
		}
		to = a.callbacks
	case library.CallsBackAtOnce(t.Object) && !detached:
		to, when = a.escaped[atOnce], atOnce
	}
	for i, arg := range in.args {
		for _, s := range arg {
			a.flow(to, s)
			if root.Kind == Background && when == atOnce && !Is[*types.Signature](in.types[i]) { // it may have kept a callback, as a sync.Pool does
				a.flow(a.escaped[anyTime], s)
			}
			watch(s, func(c *Cell) {
				if e := (entry{c.Object.Fn, when}); e.fn != nil {
					a.callers[e] = append(a.callers[e], start{in.frame, in.site})
				}
			})
		}
	}
	a.lend(in, t)
	if t.Fn == nil || t.Object == nil || library.IsCheck(t.Object) {
		return
	}
	switch pkg := t.Object.Pkg(); {
	case a.Program.Standard(pkg) || a.Program.Source(pkg) != nil:
	case library.MayAddThreads(t.Object):
		addOnce(&a.Wanted, pkg.Path())
	default:
		addOnce[types.Object](&a.opaque, t.Object)
	}
}

func (a *Analysis) watchEscapes() {
	a.escaped = [3]*Set{new(Set), new(Set), new(Set)}
	for _, when := range []timing{atOnce, anyTime} {
		watch(a.escaped[when], func(c *Cell) { a.escape(c.Object, when) })
	}
	a.callbacks = new(Set)
	watch(a.callbacks, func(c *Cell) {
		switch o := c.Object; o.Kind {
		case Closure:
			a.callBack(o, anyTime)
			a.giveEvents(o)
		case Variable, Map, Box, Record:
			if o.Kind == Record && len(o.madeBy.types) > 0 && Is[*types.Signature](o.madeBy.types[0]) {
				a.observe(o.madeBy, 0) // a Where or a Keyed
			}
			for _, s := range o.content() {
				a.flow(a.callbacks, s)
			}
		}
	})
}

// giveEvents allows for a hook, or the call of an effect, that is given events and what they refer to.
func (a *Analysis) giveEvents(closure *Object) {
	f := a.entered[entry{closure.Fn, anyTime}]
	if f == nil {
		return
	}
	for _, parameter := range f.Fn.Params {
		if methods, ok := parameter.Type().Underlying().(*types.Interface); !ok || methods.Empty() {
			a.receive(a.value(f, parameter), parameter.Type())
		}
	}
}

// escape does to an object all that code without source can do to it.
func (a *Analysis) escape(o *Object, when timing) {
	switch {
	case o.Vague():
		a.escapeOutlet(o)
		return
	case o.Kind == Record: // its predicates may be asked during a search
		a.add(a.callbacks, o.Cells[0])
		return
	case o.Kind == Closure:
		a.callBack(o, when)
		return
	case o.Kind == Box:
		for selection := range a.Program.SSA.MethodSets.MethodSet(o.Type).Methods() {
			if !selection.Obj().Exported() || a.Program.Source(selection.Obj().Pkg()) == nil {
				continue
			}
			if fn := a.Program.SSA.MethodValue(selection); a.Followed(fn) {
				f := a.enterFrom(o, fn, when)
				a.assign(a.value(f, fn.Params[0]), o.content())
			}
		}
		if a.method(o.Type, nil, "Write") != nil {
			watch(o.Cells[0].Holds, func(c *Cell) { a.sinks = append(a.sinks, c) })
		}
	default:
		a.fill(o.content(), a.external)
	}
	o.Escaped = true
	for _, s := range o.content() {
		a.flow(a.escaped[when], s)
	}
}

func (a *Analysis) callBack(closure *Object, when timing) {
	if closure.madeBy != nil {
		a.escapeOnce(closure, when)
	} else if a.Followed(closure.Fn) {
		a.bind(a.enterFrom(closure, closure.Fn, when), closure)
	}
}

type entry struct {
	fn   *ssa.Function
	when timing
}

// enterFrom is enter for a closure, or for a method of a box.
func (a *Analysis) enterFrom(o *Object, fn *ssa.Function, when timing) *Frame {
	if site, ok := o.Site.(ssa.Instruction); ok && o.Frame != nil {
		e := entry{fn, when}
		a.makers[e] = append(a.makers[e], start{o.Frame, site})
	}
	return a.enter(fn, when)
}

// enter returns the frame in which code without source calls fn.
func (a *Analysis) enter(fn *ssa.Function, when timing) *Frame {
	f := a.entered[entry{fn, when}]
	if f != nil {
		return f
	}
	kind := Setup
	if when == anyTime {
		kind = Background
	}
	f = a.newRoot(kind, fn, nil, nil)
	a.entered[entry{fn, when}] = f
	for _, parameter := range fn.Params {
		a.fill(a.value(f, parameter), a.external)
	}
	for _, s := range f.Results {
		a.flow(a.escaped[when], s)
	}
	return f
}
