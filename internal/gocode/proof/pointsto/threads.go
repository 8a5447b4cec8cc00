package pointsto

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// A Thread stands for the b-threads with one body.
type Thread struct {
	ID int
	// Frame is that of the body, or nil if its code is not known.
	Frame *Frame
	// Additions are the calls of Add and Spawn that make it. A loose thread has none.
	Additions []*Addition
	// ListsOutcomes says that the function is that of a bp.Effect, whose results are what matters.
	ListsOutcomes bool
	// Observes says that the function is an observer, of which the same is true.
	Observes bool
	// Prints says that the observer is a method by which an event prints. It has no Additions.
	Prints bool
}

// An Addition is a call of Add or Spawn.
type Addition struct {
	Frame   *Frame
	Site    ssa.CallInstruction
	options Value
}

// MayBeStateless reports whether Stateless can be among the options.
func (t *Thread) MayBeStateless() bool {
	return slices.ContainsFunc(t.Additions, func(addition *Addition) bool {
		return slices.ContainsFunc(addition.options[0].Cells(), func(c *Cell) bool { return c.Object.Role == library.Stateless })
	})
}

// Loose makes a thread of a function that takes a *bp.Thread, though nothing adds it.
func (a *Analysis) Loose(fn *ssa.Function) {
	f := a.newRoot(Body, fn, nil, nil)
	a.Threads = append(a.Threads, &Thread{ID: len(a.Threads), Frame: f})
	for _, parameter := range fn.Params {
		a.fill(a.value(f, parameter), a.external)
	}
	for _, closure := range a.closures[fn] {
		a.bind(f, closure)
	}
}

func (a *Analysis) callBP(in *invocation, t *Target) {
	switch t.Role {
	case library.Add, library.Spawn:
		addition := &Addition{Frame: in.frame, Site: in.site, options: Value{new(Set)}}
		a.load(addition.options, in.args[3][0], 0)
		watch(in.args[2][0], func(c *Cell) {
			thread := a.threadFor(c.Object, in)
			addOnce(&thread.Additions, addition)
			addOnce(&t.Threads, thread)
		})
	case library.AddEffect:
		a.effect(in, t)
	case library.Sync, library.Await:
		a.receive(in.results, t.Fn.Signature.Results().At(0).Type())
		in.frame.accesses = append(in.frame.accesses, access{in.site, in.args[1][0], in.types[1], reads | deeply})
	case library.Loop:
		a.loop(in, t)
	case library.Request, library.Wait, library.Where, library.Union, library.Stateless, library.Constructor:
		a.record(in, t)
	case library.Contains:
		in.frame.accesses = append(in.frame.accesses, access{in.site, in.args[0][0], in.types[0], reads | deeply})
	case library.Show:
		a.flow(a.shown, in.args[1][0])
	case library.Holds:
		in.frame.accesses = append(in.frame.accesses, access{in.site, in.args[1][0], in.types[1], reads})
	}
}

// threadKey tells threads apart by their closures. One whose body is not known goes by its frame.
type threadKey struct {
	closure *Object
	site    ssa.CallInstruction
	frame   *Frame
}

func (a *Analysis) threadFor(closure *Object, in *invocation) *Thread {
	key := threadKey{closure: closure}
	followed := a.Followed(closure.Fn)
	a.Wanted = append(a.Wanted, a.lacking(closure.Fn)...)
	if !followed {
		key = threadKey{site: in.site, frame: in.frame}
	}
	if thread := a.threads[key]; thread != nil {
		return thread
	}
	thread := a.ancestor(closure.Fn, in.frame)
	if thread == nil {
		thread = &Thread{ID: len(a.Threads)}
		a.Threads = append(a.Threads, thread)
	}
	if followed && thread.Frame == nil {
		thread.Frame = a.newRoot(Body, closure.Fn, in.frame, in.site)
	}
	if followed {
		a.bind(thread.Frame, closure)
	}
	a.threads[key] = thread
	return thread
}

// ancestor returns the thread with body fn under which f is, or nil.
func (a *Analysis) ancestor(fn *ssa.Function, f *Frame) *Thread {
	for ; f != nil; f = f.Root.Frame.Parent {
		if body := f.Root.Frame; f.Root.Kind == Body && body.Fn == fn {
			return a.Threads[slices.IndexFunc(a.Threads, func(t *Thread) bool { return t.Frame == body })]
		}
	}
	return nil
}

func (a *Analysis) loop(in *invocation, t *Target) {
	t.Inner = new(Call)
	t.Carried = a.newValue(in.types[1])
	a.assign(t.Carried, in.args[1])
	a.assign(in.results, t.Carried)
	round := &invocation{
		Call: t.Inner, frame: in.frame, site: in.site,
		args: []Value{t.Carried}, types: in.types[1:2], results: append(slices.Clip(t.Carried), nil),
	}
	a.callValue(round, in.args[2][0])
}

// record makes a clause, a set or an option.
func (a *Analysis) record(in *invocation, t *Target) {
	o := a.newObject(Record, nil, anyLeaf, in.frame, nil)
	o.Role = t.Role
	o.madeBy = in
	o.Ranked = library.IsRanked(t.Object)
	t.Made = []*Object{o}
	a.add(in.results[0], o.Cells[0])
	offers := t.Role == library.Request || t.Role == library.Constructor
	if t.Role == library.Union { // which copies its members
		a.load(o.content(), in.args[0][0], 0)
		in.frame.accesses = append(in.frame.accesses, access{in.site, in.args[0][0], in.types[0], reads})
		return
	}
	for i, arg := range in.args {
		for _, s := range arg {
			a.flow(o.Cells[0].Holds, s)
		}
		switch argType := in.types[i].Underlying().(type) {
		case *types.Signature:
			watch(arg[0], func(c *Cell) { a.predicate(o, c.Object, in) })
		case *types.Interface:
			if offers {
				a.offer(arg[0])
			}
		case *types.Slice:
			if offers && Is[*types.Interface](argType.Elem()) {
				members := Value{new(Set)}
				a.load(members, arg[0], 0)
				a.offer(members[0])
			}
		}
	}
}

func (a *Analysis) offer(events *Set) {
	watch(events, func(c *Cell) {
		switch c.Object.Kind {
		case Event:
		case External:
			a.add(a.events, a.foreign)
		default:
			a.add(a.events, c)
		}
	})
}

func (a *Analysis) predicate(record, closure *Object, in *invocation) {
	fn := closure.Fn
	if !a.Followed(fn) {
		a.Wanted = append(a.Wanted, a.lacking(fn)...)
		if fn == nil || Declared(fn) == nil {
			record.Unfollowed = true
			return
		}
		effect, _ := library.EffectOf(Declared(fn))
		record.Unfollowed = record.Unfollowed || effect.Kind != library.Pure || effect.Changes != nil
		return
	}
	i := slices.IndexFunc(record.Predicates, func(f *Frame) bool { return f.Fn == fn })
	if i >= 0 {
		a.bind(record.Predicates[i], closure)
		return
	}
	f := a.rootFor(Callee, fn, in.frame, in.site)
	record.Predicates = append(record.Predicates, f)
	a.bind(f, closure)
	for _, parameter := range fn.Params {
		a.receive(a.value(f, parameter), parameter.Type())
	}
}

// receive makes v any event of type t.
func (a *Analysis) receive(v Value, t types.Type) {
	switch {
	case Is[*types.Interface](t):
		a.add(v[0], a.event)
	case a.hasReferences(t):
		watch(a.events, func(c *Cell) {
			if c.Object.Kind != Box {
				a.fill(v, c)
			} else if types.Identical(c.Object.Type, t) {
				a.assign(v, c.Object.content())
			}
		})
	}
}

// effect takes the function that lists an effect's outcomes for the body of its model.
func (a *Analysis) effect(in *invocation, t *Target) {
	addition := &Addition{Frame: in.frame, Site: in.site, options: Value{nil}}
	watch(in.args[1][0], func(c *Cell) {
		thread := a.threadFor(c.Object, in)
		thread.ListsOutcomes = true
		addOnce(&thread.Additions, addition)
		addOnce(&t.Threads, thread)
		if f := thread.Frame; f != nil {
			outcomes := Value{new(Set)}
			a.receive(a.value(f, f.Fn.Params[0]), f.Fn.Params[0].Type())
			a.load(outcomes, f.Results[0], 0)
			a.offer(outcomes[0])
		}
	})
	a.flow(a.callbacks, in.args[2][0])
}

// Members is what some clauses, sets or lists of them are made of.
type Members struct {
	Lists      []*Cell // of the arrays that hold clauses and members
	Events     []*Cell // the boxes
	Predicates []*Frame
	// Unfollowed says that there may be other predicates, whose code is not known.
	Unfollowed bool
	// Sets says that there may be a set among the members.
	Sets bool
	// Bound says that a predicate may be a closure.
	Bound bool
}

// Members takes apart the clauses, sets or lists that the cells are.
func (a *Analysis) Members(cells []*Cell) (m Members) {
	seen := map[*Cell]bool{}
	var visit func(cells []*Cell, isMember bool)
	visit = func(cells []*Cell, isMember bool) {
		for _, c := range cells {
			o := c.Object
			m.Unfollowed = m.Unfollowed || o.Unfollowed || o.Kind == External && !isMember
			m.Bound = m.Bound || o.Kind == Closure && (len(o.Fn.FreeVars) > 0 || a.HasSibling(o.Fn))
			if seen[c] || o.Kind == Closure {
				continue
			}
			seen[c] = true
			switch {
			case o.Vague() || o.Kind == Box && !library.IsRecord(o.Type):
				m.Events = append(m.Events, c)
				continue
			case o.Kind == Box:
				m.Sets = true
			case o.Kind == Variable:
				m.Lists = append(m.Lists, c)
			}
			for _, f := range o.Predicates {
				addOnce(&m.Predicates, f)
			}
			visit(c.Holds.Cells(), o.Kind == Record || o.Kind == Variable && Is[*types.Interface](c.Type))
		}
	}
	visit(cells, false)
	return m
}
