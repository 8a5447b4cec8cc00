package flow

import "slices"

// norm returns the simplest form of t that is known in this epoch.
func (g *Graph) norm(t *Term) *Term {
	g.Spend()
	t = t.find()
	if t.Pinned() || t.settled || t.epoch == g.epoch {
		return t
	}
	t.epoch = g.epoch
	var simple *Term
	if t.Op == Read {
		simple = g.norm(g.valueAt(t.Var, t.Aux.(Point)))
	} else {
		args := g.normAll(t.Args)
		at, laps := g.at, g.laps
		g.at, g.laps = t.At, t.laps
		simple = g.make(t.Op, t.Shape, t.Aux, args...)
		g.at, g.laps = at, laps
	}
	if simple != t {
		t.forward = simple
		return g.norm(simple)
	}
	return t
}

func (g *Graph) normAll(terms []*Term) []*Term {
	simple := make([]*Term, len(terms))
	for i, t := range terms {
		simple[i] = g.norm(t)
	}
	return simple
}

// update simplifies the arguments of a pinned term.
func (g *Graph) update(t *Term) {
	if t.settled || t.epoch == g.epoch {
		return
	}
	t.epoch = g.epoch
	t.Args = g.normAll(t.Args)
	if t.Op == Store {
		at := g.at
		g.at = t.At
		t.Args[1], t.Args[2] = g.wholeStore(t.Args[0], t.Args[1], t.Args[2])
		g.at = at
	}
}

// maxLoads is how deeply loads may nest in a term that is worked out across a join. A
// walk down a linked list would otherwise go on for ever.
const maxLoads = 4

// maxPeelings is the same for a walk that needs no load: along an array, or down nested interfaces or closures.
const maxPeelings = 4

// maxLaps bounds any other walk, such as one along a list that each round changes.
const maxLaps = 6

// peelings returns how many steps of such a walk have led to t.
func peelings(t *Term) (count int) {
	for ; ; t = t.Args[0] {
		switch t.Op {
		case Beyond, Unbox, Binding:
			count++
		case Field, Index, Whole, Slice:
		default:
			return count
		}
	}
}

// pickedAt reports whether an address comes of an element whose column or index changes at a point.
// Followed back round a loop, it would be that of another element, and of yet another, with nothing gained.
func pickedAt(t *Term, home Point) bool {
	for t.Home == home && len(t.Args) > 0 {
		switch t.Op {
		case Pick, Select:
			return true
		case Load:
			t = t.Args[1]
		default:
			t = t.Args[0]
		}
	}
	return false
}

// splits reports whether t is worked out on each way into its home block.
func (t *Term) splits() bool {
	if t.Home.Index != atJoin || t.Home.Block.Idom == nil {
		return false
	}
	switch t.Op {
	case Phi:
		return true
	case Load:
		memory, address := t.Args[0], t.Args[1]
		if t.loads > maxLoads || t.laps > maxLaps || peelings(address) > maxPeelings || memory.Var == nil {
			return false
		}
		if t.Home.Block.IsHeader() && pickedAt(address, t.Home) {
			return false
		}
		return memory.Home == t.Home || Root(address).Op == Phi || Root(address).splits()
	case Len, Cap, IsNil, Unbox, HasType, Binding, Runs:
		return !t.Args[0].Many && !isString(t.Args[0].Type) && peelings(t.Args[0]) <= maxPeelings && t.Args[0].splits()
	}
	return false
}

// Translate returns what t, which is at home at a join or before it, is on one way into the join.
func (g *Graph) Translate(t *Term, join *Block, pred int) *Term {
	return g.Settle(g.translate(t, join, pred, map[*Term]*Term{}))
}

func (g *Graph) translate(t *Term, join *Block, pred int, done map[*Term]*Term) *Term {
	switch {
	case t.Home.Block != join:
		return t
	case t.Op == Phi:
		return g.norm(g.valueAt(t.Var, join.Preds[pred].End()))
	case done[t] != nil:
		return done[t]
	}
	args := make([]*Term, len(t.Args))
	for i, arg := range t.Args {
		args[i] = g.translate(g.norm(arg), join, pred, done)
	}
	done[t] = g.norm(g.make(t.Op, t.Shape, t.Aux, args...))
	return done[t]
}

// A pass is one epoch of settling.
type pass struct {
	*Graph
	waiting, visited []*Term
	changed          bool
}

// maxPasses is far more than any graph needs. It turns a fault that would hang into one that is reported.
const maxPasses = 1_000

// newPass returns one that follows so many others in the same work.
func (g *Graph) newPass(earlier int) *pass {
	if earlier > maxPasses {
		panic("its terms do not settle")
	}
	g.epoch++
	return &pass{Graph: g}
}

// visit simplifies t and all that it is computed from, and returns what it has become.
func (p *pass) visit(t *Term) *Term {
	t = p.norm(t)
	p.waiting = append(p.waiting, t)
	for len(p.waiting) > 0 {
		input := p.waiting[len(p.waiting)-1]
		p.waiting = p.waiting[:len(p.waiting)-1]
		next := p.norm(input)
		// An input that was still being simplified when it was used has left its user out of date.
		p.changed = p.changed || next != input
		if !next.settled && next.visited != p.epoch {
			next.visited = p.epoch
			p.visited = append(p.visited, next)
			p.expand(next)
		}
	}
	return t
}

func (p *pass) expand(t *Term) {
	if t.Pinned() {
		p.update(t)
	}
	p.waiting = append(p.waiting, t.Args...)
	t.Incoming = nil
	if !t.splits() {
		return
	}
	p.at = t.At
	var only *Term
	several := false
	for pred, from := range t.Home.Block.Preds {
		p.laps = t.laps
		if t.Home.Block.Dominates(from) {
			p.laps++
		}
		incoming := p.translate(t, t.Home.Block, pred, map[*Term]*Term{})
		p.laps = 0
		t.Incoming = append(t.Incoming, incoming)
		// What another function captures is never asked for.
		if incoming != t && (t.Op != Binding || incoming != p.unbound) {
			several = several || only != nil && only != incoming
			only = incoming
		}
	}
	p.waiting = append(p.waiting, t.Incoming...)
	if only != nil && !several && only.Home.Before(t.Home) {
		t.forward = only
		p.changed = true
	}
}

// finish marks what the last pass has visited as settled.
func (p *pass) finish() {
	for _, t := range p.visited {
		t.settled = true
	}
}

// Settle returns t in its final form. Its Args and Incoming, and theirs, are then final too.
func (g *Graph) Settle(t *Term) *Term {
	t = t.find()
	for passes := 0; !t.settled; passes++ {
		p := g.newPass(passes)
		t = p.visit(t)
		if !p.changed {
			p.finish()
		}
		t = t.find()
	}
	return t
}

// settleAll settles the branches and the sinks, and drops the blocks that cannot be reached.
func (g *Graph) settleAll() {
	for passes := 0; ; passes++ {
		p := g.newPass(passes)
		for _, b := range g.Blocks {
			if b.Cond != nil {
				b.Cond = p.visit(b.Cond)
			}
			for _, sink := range b.Sinks {
				p.visit(sink)
			}
		}
		if !g.prune() && !p.changed {
			p.finish()
			break
		}
	}
	g.Events.dropUnreached()
}

func (l *Lists) dropUnreached() {
	l.Stops = reached(l.Stops, func(s *Stop) *Block { return s.Block })
	l.Labels = reached(l.Labels, func(o *Occurrence) *Block { return o.Block })
	l.Unseen = reached(l.Unseen, func(o *Occurrence) *Block { return o.Block })
	l.Rounds = reached(l.Rounds, func(r *Round) *Block { return r.Start.Block })
	l.Spawns = reached(l.Spawns, func(s *Spawn) *Block { return s.Block })
	l.MapLoops = reached(l.MapLoops, func(m *MapLoop) *Block { return m.Next.Block })
	l.Appends = reached(l.Appends, func(t *Term) *Block { return t.Home.Block })
	l.Reslices = reached(l.Reslices, func(r *Reslice) *Block { return r.Block })
	l.Uses = reached(l.Uses, func(u *Use) *Block { return u.Block })
	l.Uncopied = reached(l.Uncopied, func(u *Use) *Block { return u.Block })
	l.Faults = reached(l.Faults, func(m *Mishap) *Block { return m.Block })
}

func reached[T any](list []T, block func(T) *Block) []T {
	return slices.DeleteFunc(list, func(item T) bool { return block(item) == nil || block(item).Order < 0 })
}

// Make returns a settled term with settled arguments.
func (g *Graph) Make(op Op, shape Shape, aux any, args ...*Term) *Term {
	return g.Settle(g.make(op, shape, aux, args...))
}

// Len returns the length of a slice.
func (g *Graph) Len(s *Term) *Term { return g.Make(Len, integer, nil, s) }

// Cap returns the capacity of a slice.
func (g *Graph) Cap(s *Term) *Term { return g.Make(Cap, integer, nil, s) }

// IsNil returns whether a reference is nil.
func (g *Graph) IsNil(t *Term) *Term { return g.Make(IsNil, boolean, nil, t) }

// Elements returns those of a column of the given length, if that is a small constant.
func (g *Graph) Elements(column, length *Term) (elements []*Term, ok bool) {
	n, ok := length.Int()
	if !ok || n > maxElements {
		return nil, false
	}
	for i := range n {
		elements = append(elements, g.Make(Select, Shape{Type: column.Type}, nil, column, g.Int(i)))
	}
	return elements, true
}

// maxElements is the longest list that is taken apart.
const maxElements = 256
