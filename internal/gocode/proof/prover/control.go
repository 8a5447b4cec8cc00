package prover

import (
	"encoding/binary"
	"go/token"
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
)

// control says which branches decide what, in one graph.
type control struct {
	*flow.Graph
	// controllers has, by Order, the branches that directly decide whether a block is entered.
	controllers [][]*flow.Block
	choosers    map[choice][]*flow.Block
	enders      map[*flow.Loop][]*flow.Block
	regions     map[*flow.Block][]*flow.Block
	// facts and passed hold at the start of each block.
	facts, passed map[*flow.Block]*fact
}

func newControl(g *flow.Graph) *control {
	c := &control{
		Graph: g, choosers: map[choice][]*flow.Block{}, enders: map[*flow.Loop][]*flow.Block{},
		regions: map[*flow.Block][]*flow.Block{}, facts: map[*flow.Block]*fact{}, passed: map[*flow.Block]*fact{},
	}
	c.findControllers()
	return c
}

// findControllers finds control dependences from postdominators, as Ferrante, Ottenstein and
// Warren do. A loop that may not end has a way out from its header, so that what follows it
// depends on what ends it.
func (c *control) findControllers() {
	leaves := make([]bool, len(c.Blocks))
	for _, b := range c.Blocks {
		leaves[b.Order] = len(b.Succs) == 0 || b.IsHeader() && c.counter(b.Loop) == nil || slices.Contains(c.Irreducible, b)
	}
	var postorder []*flow.Block
	seen := make([]bool, len(c.Blocks))
	var visit func(b *flow.Block)
	visit = func(b *flow.Block) {
		if !seen[b.Order] {
			seen[b.Order] = true
			for _, p := range b.Preds {
				visit(p)
			}
			postorder = append(postorder, b)
		}
	}
	for _, b := range c.Blocks {
		if leaves[b.Order] {
			visit(b)
		}
	}
	nodes := append(postorder, nil) // the exit
	slices.Reverse(nodes)
	number := make([]int, len(c.Blocks))
	for i, b := range nodes[1:] {
		number[b.Order] = i + 1
	}
	var scratch []int
	after := flow.Dominators(len(nodes), func(node int) []int {
		scratch = scratch[:0]
		if leaves[nodes[node].Order] {
			scratch = append(scratch, 0)
		}
		for _, next := range nodes[node].Succs {
			scratch = append(scratch, number[next.Order])
		}
		return scratch
	})
	c.controllers = make([][]*flow.Block, len(c.Blocks))
	for _, b := range c.Blocks {
		successors := b.Succs
		if len(successors) < 2 && !leaves[b.Order] {
			continue
		}
		for _, next := range successors {
			for n := number[next.Order]; n != after[number[b.Order]] && n != 0; n = after[n] {
				c.controllers[nodes[n].Order] = append(c.controllers[nodes[n].Order], b)
			}
		}
	}
}

// counter returns a phi that a loop steps towards a fixed bound on every round, or nil.
// Such a loop ends.
func (c *control) counter(l *flow.Loop) *flow.Term {
	for _, b := range l.Blocks {
		if b.Cond == nil || b.Cond.Op != flow.Binary || !l.Contains(b.Succs[0]) || l.Contains(b.Succs[1]) {
			continue
		}
		onEveryRound := !slices.ContainsFunc(l.Header.Preds, func(p *flow.Block) bool { return l.Contains(p) && !b.Dominates(p) })
		if !onEveryRound || b.Cond.Aux != token.LSS && b.Cond.Aux != token.LEQ {
			continue
		}
		for side, direction := range []int64{1, -1} {
			phi, _ := linear(b.Cond.Args[side])
			if phi != nil && phi.Home.Block == l.Header && !l.Contains(b.Cond.Args[1-side].Home.Block) && steps(phi, l, direction) {
				return phi
			}
		}
	}
	return nil
}

func steps(phi *flow.Term, l *flow.Loop, direction int64) bool {
	for i, next := range phi.Incoming {
		if base, step := linear(next); l.Contains(l.Header.Preds[i]) && (base != phi || step*direction <= 0) {
			return false
		}
	}
	return phi.Incoming != nil
}

// A choice is a join, and which of the ways into it bring the same value.
type choice struct {
	join *flow.Block
	ways string
}

// choosersOf returns the branches that decide which of its incoming values a term has, given
// that its block is entered. A branch whose two sides bring the same value decides nothing.
func (c *control) choosersOf(t *flow.Term) []*flow.Block {
	join := t.Home.Block
	var ways []byte
	for _, value := range t.Incoming {
		ways = binary.AppendUvarint(ways, uint64(slices.Index(t.Incoming, value)))
	}
	key := choice{join, string(ways)}
	choosers, known := c.choosers[key]
	if known {
		return choosers
	}
	// A block's outcome is the way that it leads to, or the next branch that decides.
	outcomes := map[*flow.Block]*flow.Block{}
	region := c.between(join)
	for changed := true; changed; {
		changed = false
		for _, b := range region {
			outcome := outcomes[b]
			if outcome == b && b.Cond != nil {
				continue
			}
			var first *flow.Block
			for _, next := range b.Succs {
				theirs := outcomes[next]
				switch next {
				case join:
					theirs = join.Preds[slices.Index(t.Incoming, t.Incoming[slices.Index(join.Preds, b)])]
				case join.Idom:
					theirs = nil
				}
				switch {
				case first == nil:
					first = theirs
				case theirs != nil && theirs != first:
					first = b
					choosers = append(choosers, b)
				}
			}
			changed = changed || first != outcome
			outcomes[b] = first
		}
	}
	c.choosers[key] = choosers
	return choosers
}

// between returns the blocks that lead to a join from its immediate dominator, or from itself, last first.
func (c *control) between(join *flow.Block) []*flow.Block {
	region, known := c.regions[join]
	if known {
		return region
	}
	seen := map[*flow.Block]bool{join: true}
	for waiting := slices.Clone(join.Preds); len(waiting) > 0; {
		b := waiting[len(waiting)-1]
		waiting = waiting[:len(waiting)-1]
		if seen[b] {
			continue
		}
		seen[b] = true
		region = append(region, b)
		if b != join.Idom {
			waiting = append(waiting, b.Preds...)
		}
	}
	slices.SortFunc(region, func(a, b *flow.Block) int { return b.Order - a.Order })
	c.regions[join] = region
	return region
}

// endersOf returns the branches that decide how often a loop goes round, if it is left without a panic.
func (c *control) endersOf(l *flow.Loop) []*flow.Block {
	enders, known := c.enders[l]
	if known {
		return enders
	}
	var found []*flow.Block
	for _, b := range l.Blocks {
		if slices.ContainsFunc(b.Succs, func(next *flow.Block) bool { return !l.Contains(next) && !crashes(next) }) {
			found = append(found, b)
		}
	}
	for i := 0; i < len(found); i++ {
		for _, b := range c.controllers[found[i].Order] {
			if l.Contains(b) && !slices.Contains(found, b) && !slices.ContainsFunc(b.Succs, crashes) {
				found = append(found, b)
			}
		}
	}
	enders = slices.DeleteFunc(found, func(b *flow.Block) bool { return b.Cond == nil })
	c.enders[l] = enders
	return enders
}

// crashes reports whether a block leads straight to a panic that ends the b-thread, with nothing on the
// way that the checker sees. At a Sync, the b-thread might stay for ever.
func crashes(b *flow.Block) bool {
	isSeen := func(sink *flow.Term) bool { return sink.Aux != flow.Check && sink.Aux != flow.Crash }
	for ; !slices.ContainsFunc(b.Sinks, isSeen); b = b.Succs[0] {
		if len(b.Succs) != 1 || b.Succs[0].Order <= b.Order {
			return len(b.Succs) == 0 && len(b.Sinks) > 0 && b.Sinks[len(b.Sinks)-1].Aux == flow.Crash
		}
	}
	return false
}

// A fact is the value that a condition is sure to have in some block.
type fact struct {
	cond  *flow.Term
	holds bool
	block *flow.Block // that follows the branch
	next  *fact
}

// factsAt lists the branches that every path to a block has taken, innermost first.
func (c *control) factsAt(b *flow.Block) *fact {
	if b.Idom == nil {
		return nil
	}
	f, known := c.facts[b]
	if !known {
		f = withBranch(c.factsAt(b.Idom), b)
		c.facts[b] = f
	}
	return f
}

// withBranch adds the fact of the branch that leads to a block, if one does.
func withBranch(f *fact, b *flow.Block) *fact {
	if branch := b.Preds[0]; len(b.Preds) == 1 && branch.Cond != nil {
		return withFact(f, branch.Cond, branch.Succs[0] == b, b)
	}
	return f
}

func withFact(f *fact, cond *flow.Term, holds bool, b *flow.Block) *fact {
	switch {
	case cond.Op == flow.Unary && cond.Aux == token.NOT:
		return withFact(f, cond.Args[0], !holds, b)
	case cond.Op == flow.Binary && cond.Aux == token.LAND && holds:
		f = withFact(withFact(f, cond.Args[0], true, b), cond.Args[1], true, b)
	}
	return &fact{cond, holds, b, f}
}

// passedAt is factsAt, and the checks that have been passed before a point.
func (c *control) passedAt(p flow.Point) *fact {
	b := p.Block
	f, known := c.passed[b]
	if !known && b.Idom != nil {
		f = withBranch(c.passedAt(b.Idom.End()), b)
		c.passed[b] = f
	}
	for _, sink := range b.Sinks {
		if sink.Aux == flow.Check && sink.Args[0].Op != flow.Const && sink.Home.Index < p.Index {
			f = withFact(f, sink.Args[0], false, b)
		}
	}
	return f
}
