package pointsto

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// A libraryCall is a call of a function that is known by its library.Effect.
type libraryCall struct {
	*Analysis
	*invocation
	t *Target
	// reach is what the function can get at from its arguments.
	reach *Set
	made  map[types.Type]*Object
}

func (a *Analysis) callLibrary(in *invocation, t *Target) {
	effect := t.Effect
	inThread := in.frame.Root.Kind >= Body
	given := effect.Outlet != 0 && a.callOutlet(in, t)
	if effect.Kind != library.Pure && !given {
		a.fill(in.results, a.library)
	}
	if (given || effect.Kind != library.Pure) && (!inThread || effect.Methods == nil) {
		return
	}
	c := &libraryCall{Analysis: a, invocation: in, t: t, reach: new(Set), made: map[types.Type]*Object{}}
	takesFunctions := slices.ContainsFunc(in.types, Is[*types.Signature])
	if !inThread && !takesFunctions && effect.Changes == nil && !slices.ContainsFunc(in.results, isSet) {
		return
	}
	c.findReach()
	if effect.Shown { // a copy has the very pointers that no b-thread has made
		watch(a.shown, func(cell *Cell) {
			if o := cell.Object; o.Kind == Variable && !cell.Many && (o.Frame == nil || o.Frame.Root.Kind < Body) {
				a.add(c.reach, cell)
			}
		})
	}
	if inThread || !effect.Formats {
		c.callMethods()
	}
	if effect.Kind != library.Pure {
		return
	}
	for i, argType := range in.types {
		if Is[*types.Signature](argType) {
			watch(in.args[i][0], func(closure *Cell) { c.callFunction(closure.Object) })
		}
	}
	c.change()
	c.makeResults()
}

func (c *libraryCall) findReach() {
	mode := reads
	if !c.t.Effect.Shallow {
		mode |= deeply
		c.watchBoxes(c.reach, func(cell *Cell) {
			if cell.Object.Kind != Closure {
				for _, s := range cell.Object.content() {
					c.flow(c.reach, s)
				}
			}
		})
	}
	for i, arg := range c.args {
		for j, s := range arg {
			if s == nil {
				continue
			}
			c.flow(c.reach, s)
			leaf := c.Leaves(c.types[i])[j].Type
			c.frame.accesses = append(c.frame.accesses, access{c.site, s, leaf, mode})
			if c.t.Effect.Shallow {
				c.watchDirect(s, leaf, func(cell *Cell) { c.flow(c.reach, cell.Holds) })
			}
		}
	}
}

// watchDirect calls f with each cell of what s refers to, looking through an interface.
func (c *libraryCall) watchDirect(s *Set, t types.Type, f func(*Cell)) {
	watch(s, func(target *Cell) {
		if target.Object.Kind == Box {
			for _, cell := range target.Object.Cells {
				c.flow(c.reach, cell.Holds)
				c.watchDirect(cell.Holds, cell.Type, f)
			}
			return
		}
		for i := range c.Target(t) {
			f(target.At(i))
		}
	})
}

// fit makes s, a reference of type t, refer to whatever of the right type is in reach.
func (c *libraryCall) fit(s *Set, t types.Type) {
	if s != nil {
		watch(c.reach, func(cell *Cell) {
			if c.fits(cell, t) {
				c.add(s, cell)
			}
		})
	}
}

func (c *libraryCall) fitAll(v Value, t types.Type) {
	for i, leaf := range c.Leaves(t) {
		c.fit(v[i], leaf.Type)
	}
}

func (a *Analysis) fits(c *Cell, t types.Type) bool {
	o := c.Object
	switch {
	case o.Kind == Event:
		return Is[*types.Interface](t)
	case o.Vague() || Is[*types.Basic](t):
		return true
	case library.IsRecord(t):
		return o.Kind == Record
	case Is[*types.Interface](t):
		return o.Kind == Box || Is[*types.Interface](o.Type)
	case Is[*types.Signature](t):
		return o.Kind == Closure && types.Identical(o.Type.Underlying(), t.Underlying())
	case Is[*types.Map](t) || Is[*types.Chan](t):
		return o.Mutable() && types.Identical(o.Type.Underlying(), t.Underlying())
	}
	leaves := a.Target(t)
	if o.Kind != Variable || c.Index+len(leaves) > len(o.Cells) {
		return false
	}
	for i, leaf := range leaves {
		if !types.Identical(leaf.Type.Underlying(), c.At(i).Type.Underlying()) || leaf.Many && !c.At(i).Many {
			return false
		}
	}
	return true
}

// callFunction calls one of the arguments.
func (c *libraryCall) callFunction(closure *Object) {
	fn := closure.Fn
	if c.Followed(fn) {
		c.bind(c.callback(fn), closure)
		return
	}
	var effect library.Effect
	if fn != nil {
		effect, _ = library.EffectOf(Declared(fn))
	}
	if effect.Kind != library.Pure || effect.Changes != nil {
		c.t.Unfollowed = true
		c.t.Unread = append(c.t.Unread, c.lacking(fn)...)
		c.flow(c.escaped[atOnce], c.reach)
	}
}

// lacking returns the package of a function, if that is outside the standard library and has no source.
func (a *Analysis) lacking(fn *ssa.Function) []string {
	if fn == nil || Declared(fn) == nil {
		return nil
	}
	if pkg := Declared(fn).Pkg(); !a.Program.Standard(pkg) && a.Program.Source(pkg) == nil {
		return []string{pkg.Path()}
	}
	return nil
}

// callback returns the frame in which the library calls fn, with arguments from its reach.
func (c *libraryCall) callback(fn *ssa.Function) *Frame {
	if i := slices.IndexFunc(c.t.Callbacks, func(f *Frame) bool { return f.Fn == fn }); i >= 0 {
		return c.t.Callbacks[i]
	}
	f := c.frameFor(fn, c.frame, c.site)
	c.t.Callbacks = append(c.t.Callbacks, f)
	for _, parameter := range fn.Params {
		v := c.value(f, parameter)
		if named, ok := parameter.Type().(*types.Named); ok && Is[*types.Interface](named) && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == "fmt" {
			c.fill(v, c.formatter)
		} else {
			c.fitAll(v, parameter.Type())
		}
	}
	for _, s := range f.Results {
		c.flow(c.reach, s)
	}
	return f
}

// callMethods calls the effect's methods on every type that reflection can get to.
func (c *libraryCall) callMethods() {
	if c.t.Effect.Methods == nil {
		return
	}
	seen := map[types.Type]bool{}
	c.watchBoxes(c.reach, func(cell *Cell) {
		if cell.Object.Kind == Box {
			c.findMethods(c.t.Effect, cell.Object.Type, seen, c.callMethod)
		}
	})
}

// findMethods calls found with those of an effect's methods that reflection can get to from a value of type t.
func (a *Analysis) findMethods(effect library.Effect, t types.Type, seen map[types.Type]bool, found func(types.Type, *ssa.Function)) {
	if seen[t] {
		return
	}
	seen[t] = true
	hasOwn := func(t types.Type) (has bool) {
		for _, name := range effect.Methods {
			if fn := a.method(t, nil, name); fn != nil {
				has = true
				found(t, fn)
			}
		}
		return has
	}
	concrete := !Is[*types.Interface](t) && !library.IsRecord(t)
	if concrete && hasOwn(t) && effect.Formats || effect.Shallow {
		return
	}
	if _, named := types.Unalias(t).(*types.Named); named && !effect.Formats && !Is[*types.Interface](t) {
		hasOwn(types.NewPointer(t))
	}
	switch u := t.Underlying().(type) {
	case *types.Struct:
		for field := range u.Fields() {
			if field.Exported() || field.Embedded() {
				a.findMethods(effect, field.Type(), seen, found)
			}
		}
	case *types.Map:
		a.findMethods(effect, u.Key(), seen, found)
		a.findMethods(effect, u.Elem(), seen, found)
	case interface{ Elem() types.Type }:
		a.findMethods(effect, u.Elem(), seen, found)
	}
}

func (c *libraryCall) callMethod(t types.Type, fn *ssa.Function) {
	switch pkg := fn.Object().Pkg(); {
	case c.Program.Source(pkg) == nil:
		if !c.Program.Standard(pkg) && c.t.Effect.Kind == library.Pure {
			addOnce(&c.t.Unread, pkg.Path())
		}
	case !c.Followed(fn):
	case c.hasReferences(t) || fn.Signature.Params().Len() > 0:
		c.callback(fn)
	default:
		if c.methods[fn] == nil {
			c.methods[fn] = c.newRoot(Callee, fn, nil, nil)
		}
		addOnce(&c.t.Callbacks, c.methods[fn])
	}
}

// change notes the writes through the arguments.
func (c *libraryCall) change() {
	effect := c.t.Effect
	for _, i := range effect.Changes {
		s, t := c.args[i][0], c.Leaves(c.types[i])[0].Type
		mode := writes
		if !effect.Shallow {
			mode |= deeply
		}
		c.frame.accesses = append(c.frame.accesses, access{c.site, s, t, mode})
		if effect.Sorts || effect.Result == library.Prefix {
			continue
		}
		seen := map[*Cell]bool{}
		var visit func(cell *Cell)
		visit = func(cell *Cell) {
			if cell.Holds == nil || cell.Object.Vague() || seen[cell] {
				return
			}
			seen[cell] = true
			if effect.Shallow || effect.Fills {
				c.fit(cell.Holds, cell.Type)
			}
			if effect.Fills {
				c.makeFor(cell.Holds, cell.Type)
				c.watchDirect(cell.Holds, cell.Type, visit)
			}
		}
		c.watchDirect(s, t, visit)
	}
}

func (c *libraryCall) makeResults() {
	signature := c.site.Common().Signature()
	if c.t.Fn != nil {
		signature = c.t.Fn.Signature
	}
	for i, leaf := range c.Leaves(signature.Results()) {
		s, result := c.results[i], c.t.Effect.Result
		switch {
		case s == nil:
		case result == library.Part:
			c.fit(s, leaf.Type)
			c.makeFor(s, leaf.Type)
		case i > 0 || result == library.Fresh:
			c.makeFor(s, leaf.Type)
		case result == library.Prefix:
			c.flow(s, c.args[0][0])
			watch(s, func(cell *Cell) { cell.Object.Roomy = true })
		default:
			o := c.allocate(leaf.Type, c.frame, nil)
			o.madeBy = c.invocation
			c.t.Made = slices.Insert(c.t.Made, 0, o)
			o.Roomy = true
			c.add(s, o.Cells[0])
			c.load(o.content(), c.args[0][0], 0)
			if result == library.Grown {
				c.flow(s, c.args[0][0])
				for _, cell := range o.Cells {
					c.fit(cell.Holds, cell.Type)
				}
			}
		}
	}
}

// makeFor makes s, a reference of type t, refer to memory that the call allocates.
func (c *libraryCall) makeFor(s *Set, t types.Type) {
	if c.t.Effect.Shown && Is[*types.Interface](t) {
		c.fitShown(s, t)
		return
	}
	o, known := c.made[t]
	switch {
	case known:
	case c.Target(t) != nil && !c.isConstant(t):
		o = c.allocate(t, c.frame, nil)
	case Is[*types.Interface](t) && c.t.Effect.Fills && c.t.Effect.Changes == nil:
		o = c.newObject(Variable, t, nil, c.frame, nil)
	default:
		o = c.library.Object
	}
	c.made[t] = o
	c.add(s, o.Cells[0])
	if known || o.Vague() {
		return
	}
	o.Roomy = true
	o.madeBy = c.invocation
	c.t.Made = append(c.t.Made, o)
	for _, cell := range o.Cells {
		c.fit(cell.Holds, cell.Type)
		if cell.Holds != nil && !c.isLibraryStruct(t) {
			c.makeFor(cell.Holds, cell.Type)
		}
	}
}

// isLibraryStruct reports whether t points to a struct whose insides only the library sees.
func (a *Analysis) isLibraryStruct(t types.Type) bool {
	if !Is[*types.Pointer](t) {
		return false
	}
	named, ok := types.Unalias(Pointee(t)).(*types.Named)
	return ok && Is[*types.Struct](named) && a.Program.Source(named.Obj().Pkg()) == nil
}

// isConstant reports whether t points to something of the library's that never changes.
func (a *Analysis) isConstant(t types.Type) bool {
	return a.isLibraryStruct(t) && slices.Contains([]string{"*time.Location", "*regexp.Regexp", "*strings.Replacer"}, t.String())
}
