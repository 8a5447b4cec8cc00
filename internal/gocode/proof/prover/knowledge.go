package prover

import (
	"go/types"
	"slices"

	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// A certainty says in what sense a term is the same in two lives of a b-thread. It is 0 if it may differ.
//
// Addresses differ from life to life, so a reference is only the same under some pairing of the
// two heaps. One pairing goes by where things were allocated. Each view gives another, by their
// position in the view. A term has the bit of each pairing under which it is the same, and a
// term without references has them all.
type certainty uint32

const (
	exact certainty = 1
	fully           = ^certainty(0)
	// maxViews is how many views have a bit. Any more tell only what has no references.
	maxViews = 31
)

// A view is what the checker is shown by one call of Label, or by the value of a Loop.
type view struct {
	memory flow.Memory
	// copied says that the checker may hand it to another life of the b-thread.
	copied bool
}

// knowledge is what is the same in any two lives that the checker takes for one at some point.
type knowledge struct {
	*unit
	at flow.Point
	// entry, if not nil, is that of the innermost Loop. Its own proof covers all that came before it.
	entry *flow.Point

	views []view
	seeds map[*flow.Term]certainty
	order []*flow.Term // of the seeds
	facts *fact
	taken map[*flow.Block]int // the way by which a join was last entered
	// spelledOut has the texts that are events, and unsettled the terms whose cases could not be told apart.
	spelledOut, unsettled map[*flow.Term]bool

	last    map[*flow.Term]certainty
	inLoops map[*flow.Term]certainty
}

func (u *unit) newKnowledge(at flow.Point, round *flow.Round) *knowledge {
	k := &knowledge{unit: u, at: at, seeds: map[*flow.Term]certainty{}, taken: map[*flow.Block]int{}}
	k.spelledOut = map[*flow.Term]bool{}
	k.unsettled = map[*flow.Term]bool{}
	k.forget()
	if round != nil {
		k.entry = &round.Entry.Point
		bit := k.addView(view{memory: u.MemoryAt(round.Start), copied: true})
		for _, leaf := range round.Value {
			k.show(bit, u.componentsOf(u.Settle(leaf), u.MemoryAt(round.Start)))
		}
	}
	return k
}

// forget drops what was worked out from fewer seeds.
func (k *knowledge) forget() {
	k.last = map[*flow.Term]certainty{}
	k.inLoops = map[*flow.Term]certainty{}
}

func (k *knowledge) addView(v view) (bit certainty) {
	if len(k.views) == maxViews {
		return 0
	}
	k.views = append(k.views, v)
	return 1 << len(k.views)
}

// viewsIn calls test with each view whose bit is set, and returns the bits of those that pass.
func (k *knowledge) viewsIn(c certainty, test func(view) bool) (passed certainty) {
	for i, v := range k.views {
		if bit := certainty(2) << i; c&bit != 0 && test(v) {
			passed |= bit
		}
	}
	return passed
}

// seed takes t to be known, and reports whether that is news.
func (k *knowledge) seed(t *flow.Term, c certainty) bool {
	c = k.lift(t, c)
	if t.Op == flow.Const || k.seeds[t]|c == k.seeds[t] {
		return false
	}
	if k.seeds[t] == 0 {
		k.order = append(k.order, t)
	}
	k.seeds[t] |= c
	return true
}

// lift gives every bit to a known term that holds no reference.
func (k *knowledge) lift(t *flow.Term, c certainty) certainty {
	if c != 0 && !k.carriesIdentity(t) {
		return fully
	}
	return c
}

// carriesIdentity reports whether t is, or holds, a slice or a reference to owned memory.
func (u *unit) carriesIdentity(t *flow.Term) bool {
	switch {
	case t.IsMemory() || u.ownKeys(t) != nil:
		return true
	case t.Op == flow.Tuple:
		return slices.ContainsFunc(t.Args, u.carriesIdentity)
	}
	return u.holds(t.Cells, t.Type, func(c *pointsto.Cell, t types.Type) bool {
		return u.Owns(c) || u.isInherited(c, t) || pointsto.Is[*types.Slice](t)
	})
}

// isInherited reports whether a pointer is to what the b-thread's parent has made. That is made anew
// for each life, so a label shows its content, and not which it is.
func (u *unit) isInherited(c *pointsto.Cell, t types.Type) bool {
	return c.Object.Kind == pointsto.Variable && pointsto.Is[*types.Pointer](t) && !u.Owns(c) && u.IsNewInEachLife(c.Object)
}

// ownKeys returns, for a column of a map, the cells that its keys may refer to, of those that are new in each life.
func (u *unit) ownKeys(t *flow.Term) []*pointsto.Cell {
	cells, known := u.keyCells[t]
	if known || !t.Many {
		return cells
	}
	collect := func(c *pointsto.Cell, _ types.Type) bool {
		if (u.Owns(c) || c.Object.Mutable() && u.IsNewInEachLife(c.Object)) && !slices.Contains(cells, c) {
			cells = append(cells, c)
		}
		return false
	}
	seen := map[*flow.Term]bool{}
	for waiting := []*flow.Term{t}; len(waiting) > 0; waiting = waiting[1:] {
		column := waiting[0]
		if seen[column] || !column.Many {
			continue
		}
		seen[column] = true
		waiting = append(waiting, column.Inputs()...)
		switch column.Op {
		case flow.Load:
			for _, c := range column.Args[1].Cells {
				for _, key := range u.Sets.Keys(c.Object) {
					u.holds(key.Holds.Cells(), nil, collect)
				}
			}
		case flow.Update:
			leaves := column.Args[1:2]
			if leaves[0].Op == flow.Tuple {
				leaves = leaves[0].Args
			}
			for _, leaf := range leaves {
				u.holds(leaf.Cells, nil, collect)
			}
		}
	}
	u.keyCells[t] = cells
	return cells
}

// holds reports whether a reference, or one inside the boxes, closures and records that it refers to, passes a test.
func (u *unit) holds(cells []*pointsto.Cell, t types.Type, test func(*pointsto.Cell, types.Type) bool) bool {
	var seen []*pointsto.Object
	var visit func(cells []*pointsto.Cell, t types.Type) bool
	visit = func(cells []*pointsto.Cell, t types.Type) bool {
		return slices.ContainsFunc(cells, func(c *pointsto.Cell) bool {
			o := c.Object
			if test(c, t) {
				return true
			}
			if o.Mutable() || o.Vague() || slices.Contains(seen, o) {
				return false
			}
			seen = append(seen, o)
			return slices.ContainsFunc(o.Cells, func(inner *pointsto.Cell) bool { return visit(inner.Holds.Cells(), inner.Type) })
		})
	}
	return visit(cells, t)
}

// isBlind reports whether a reference may hold what a label does not show: the variables or the
// type arguments that a function captures, or the content of a handle that the b-thread has made.
func (u *unit) isBlind(cells []*pointsto.Cell, t types.Type) bool {
	var tables []*pointsto.Object
	var isBlind func(c *pointsto.Cell, t types.Type) bool
	isBlind = func(c *pointsto.Cell, t types.Type) bool {
		switch o := c.Object; {
		case o.Kind == pointsto.Closure:
			return len(o.Fn.FreeVars) > 0 || u.Sets.HasSibling(o.Fn)
		case u.Owns(c) || u.isInherited(c, t) && isHandle(t):
			return isHandle(t)
		case o.Vague() || !o.Mutable() || pointsto.Is[*types.Pointer](t) && !u.isInherited(c, t) || slices.Contains(tables, o):
			return false
		}
		// A slice or a map counts by its content, whoever has made it.
		tables = append(tables, c.Object)
		return slices.ContainsFunc(c.Object.Cells, func(inner *pointsto.Cell) bool { return u.holds(inner.Holds.Cells(), inner.Type, isBlind) })
	}
	return u.holds(cells, t, isBlind)
}

func isHandle(t types.Type) bool {
	if !pointsto.Is[*types.Pointer](t) {
		return false
	}
	named, ok := types.Unalias(pointsto.Pointee(t)).(*types.Named)
	if !ok || named.Obj().Pkg() == nil {
		return false
	}
	fields, ok := named.Underlying().(*types.Struct)
	return ok && value.HidesContent(named.Obj().Pkg().Path(), named.Obj().Name(), slices.ContainsFunc(slices.Collect(fields.Fields()), (*types.Var).Exported))
}

// of returns the certainty of the last value that t took before the point.
func (k *knowledge) of(t *flow.Term) certainty {
	if c, known := k.last[t]; known {
		return c
	}
	k.last[t] = k.seeds[t]
	c := k.seeds[t] | k.derive(t, k.of, false)
	if loop := k.finishedLoop(t); loop != nil && c != fully {
		c |= k.throughout(t, loop)
	}
	k.last[t] = c
	return c
}

// finishedLoop returns the outermost loop that t is in and the point is not, or nil.
func (k *knowledge) finishedLoop(t *flow.Term) (outermost *flow.Loop) {
	for l := t.Home.Block.Loop; l != nil && !l.Contains(k.at.Block); l = l.Parent {
		outermost = l
	}
	return outermost
}

// throughout returns the certainty of all the values that t took in the last run of a loop. It is
// the greatest fixed point: the rounds of two lives agree for as long as nothing makes them differ.
func (k *knowledge) throughout(t *flow.Term, loop *flow.Loop) certainty {
	if c, known := k.inLoops[t]; known {
		return c
	}
	var open []*flow.Term
	input := func(t *flow.Term) certainty {
		if !loop.Contains(t.Home.Block) {
			return k.of(t)
		}
		if _, known := k.inLoops[t]; !known {
			k.inLoops[t] = fully
			open = append(open, t)
		}
		return k.inLoops[t]
	}
	input(t)
	for changed := true; changed; {
		changed = false
		for i := 0; i < len(open); i++ {
			c := k.derive(open[i], input, true) & k.inLoops[open[i]]
			changed = changed || c != k.inLoops[open[i]]
			k.inLoops[open[i]] = c
		}
	}
	return k.inLoops[t]
}

// derive returns the certainty that t has from that of its inputs.
func (k *knowledge) derive(t *flow.Term, input func(*flow.Term) certainty, everyRound bool) certainty {
	k.Spend()
	if t.Op == flow.Const {
		return fully
	}
	if k.entry != nil && t.Home.Before(*k.entry) {
		return k.lift(t, exact)
	}
	c := k.fromArgs(t, input)
	if t.Incoming != nil && k.lift(t, c) != fully {
		c |= k.fromJoin(t, input, everyRound)
	}
	if t.IsMemory() {
		return c & exact
	}
	if root := flow.Root(t); t.Op == flow.Index && isSlice(root) { // a view shows what is in a slice, but not where
		c &= exact
	} else if t.Op == flow.Index {
		c &= exact | input(root)
	}
	return k.lift(t, c)
}

func (k *knowledge) fromArgs(t *flow.Term, input func(*flow.Term) certainty) certainty {
	switch t.Op {
	case flow.Phi, flow.Event, flow.Carried:
		return 0
	case flow.Param, flow.Initial:
		return exact
	case flow.Chance: // a fault of its own
		return fully
	case flow.Load:
		return k.loaded(t, input)
	case flow.Cap:
		if of := t.Args[0]; k.OwnsAny(of.Cells) {
			return 0
		}
		return input(t.Args[0]) & exact
	case flow.Deep:
		c := input(t.Args[0])
		for _, version := range t.Args[1:] {
			c &= input(version) | k.viewsIn(c, func(v view) bool { return k.shows(v, version) })
		}
		return c
	case flow.All:
		if slices.ContainsFunc(t.Args, func(arg *flow.Term) bool { return input(arg) == 0 }) {
			return 0
		}
		return fully
	}
	c := fully
	for _, arg := range t.Args {
		c &= input(arg)
	}
	if t.Op == flow.Fresh {
		return c & exact
	}
	return c
}

// shows reports whether a view has a version of memory, as far as it can get at that, and sees all that is in it.
func (k *knowledge) shows(v view, version *flow.Term) bool {
	return onlyAdds(version, v.memory(version.Var)) && !slices.ContainsFunc(version.Var.Cells, func(c *pointsto.Cell) bool { return k.isBlind(c.Holds.Cells(), c.Type) })
}

func (k *knowledge) loaded(t *flow.Term, input func(*flow.Term) certainty) certainty {
	memory, address := t.Args[0], t.Args[1]
	where := input(address)
	if memory.Var == nil && where == fully { // the references in a table are no view's
		return exact
	}
	if memory.Var == nil {
		return where
	}
	if address.Op == flow.Beyond || address.Op == flow.Field && address.Args[0].Op == flow.Beyond {
		where &= exact // no view has what lies past the length
	}
	shown := where
	if array := withoutFields(address); array.Op == flow.Fresh && isArrayPointer(array) { // as that of a slice literal is
		of := pointsto.Pointee(array.Type).Underlying().(*types.Array)
		shown |= input(k.Make(flow.Whole, flow.Shape{Type: types.NewSlice(of.Elem())}, of.Len(), array))
	}
	c := k.viewsIn(shown, func(v view) bool {
		version := v.memory(memory.Var)
		return version != nil && !k.isBlind(t.Cells, t.Type) && k.Make(flow.Load, t.Shape, nil, version, address) == t
	})
	if where&exact != 0 {
		c |= input(memory) & exact
	}
	return c
}

func isArrayPointer(t *flow.Term) bool {
	return flow.Is[*types.Pointer](t) && pointsto.Is[*types.Array](pointsto.Pointee(t.Type))
}

func (k *knowledge) fromJoin(t *flow.Term, input func(*flow.Term) certainty, everyRound bool) certainty {
	join := t.Home.Block
	if way, known := k.taken[join]; known && !everyRound {
		return input(t.Incoming[way])
	}
	if k.Irreducible != nil || join.IsHeader() && !everyRound {
		return 0
	}
	deciders := k.choosersOf(t)
	if join.IsHeader() {
		deciders = slices.Concat(deciders, k.endersOf(join.Loop))
	}
	for _, b := range deciders {
		if input(b.Cond) == 0 {
			return 0
		}
	}
	c := fully
	for _, value := range t.Incoming {
		c &= input(value)
	}
	return c
}
