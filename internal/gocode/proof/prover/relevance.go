package prover

import (
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
)

// A marking is the terms that some uses depend on, and all the uses of each.
type marking struct {
	*control
	// terms are in the order in which they were marked.
	terms []*flow.Term
	uses  map[*flow.Term][]usage
	// withControl says that a term also depends on the branches that choose its value.
	withControl bool

	done             int    // so many terms have had their inputs marked
	blocks, branches []bool // by Order
}

// A usage is a use of a term by another, or else by the branch that ends the block.
type usage struct {
	by *flow.Term
	at flow.Point
}

func newMarking(c *control, withControl bool) *marking {
	return &marking{
		control: c, uses: map[*flow.Term][]usage{}, withControl: withControl,
		blocks: make([]bool, len(c.Blocks)), branches: make([]bool, len(c.Blocks)),
	}
}

func (m *marking) has(t *flow.Term) bool {
	_, marked := m.uses[t]
	return marked
}

func (m *marking) use(t *flow.Term, u usage) {
	if t.Op == flow.Const || t.Aux == flow.Moment {
		return
	}
	if !m.has(t) {
		m.terms = append(m.terms, t)
	}
	m.uses[t] = append(m.uses[t], u)
}

// sink marks a sink, and that its block is reached.
func (m *marking) sink(t *flow.Term) {
	m.terms = append(m.terms, t)
	m.uses[t] = nil
	m.reach(t.Home.Block)
}

func (m *marking) reach(b *flow.Block) {
	if !m.blocks[b.Order] {
		m.blocks[b.Order] = true
		for _, branch := range m.controllers[b.Order] {
			m.branch(branch)
		}
	}
}

func (m *marking) branch(b *flow.Block) {
	if !m.branches[b.Order] {
		m.branches[b.Order] = true
		if b.Cond != nil {
			m.use(b.Cond, usage{at: b.End()})
		}
		m.reach(b)
	}
}

// close marks all that the marked terms depend on.
func (m *marking) close() {
	for ; m.done < len(m.terms); m.done++ {
		t := m.terms[m.done]
		home := t.Home.Block
		if t.Incoming == nil {
			for _, arg := range t.Args {
				m.use(arg, usage{t, t.Home})
			}
			continue
		}
		for i, value := range t.Incoming {
			m.use(value, usage{t, home.Preds[i].End()})
		}
		if !m.withControl {
			continue
		}
		for _, b := range m.choosersOf(t) {
			m.branch(b)
		}
		if home.IsHeader() {
			for _, b := range m.endersOf(home.Loop) {
				m.branch(b)
			}
		}
		if m.Irreducible != nil { // a cycle with no header has no enders
			for _, b := range m.Blocks {
				m.branch(b)
			}
		}
	}
}

// relevance marks what the outcome of a run depends on.
func relevance(c *control) *marking {
	m := newMarking(c, true)
	for _, b := range c.Blocks {
		for _, sink := range b.Sinks {
			if sink.Aux != flow.Check || !c.neverFails(sink) {
				m.sink(sink)
			}
		}
	}
	m.close()
	return m
}

// liveAt returns, for each point, the marked terms that were computed before it and are used after it.
func (m *marking) liveAt(points []flow.Point) [][]*flow.Term {
	live := make([][]*flow.Term, len(points))
	liveIn, liveOut := make([]int, len(m.Blocks)), make([]int, len(m.Blocks)) // the last term for which it is
	lastUse := make([]struct{ term, index int }, len(m.Blocks))
	var waiting []*flow.Block
	for _, t := range m.terms {
		for _, u := range m.uses[t] {
			last := &lastUse[u.at.Block.Order]
			if last.term != t.ID || last.index < u.at.Index {
				last.term = t.ID
				last.index = u.at.Index
			}
			waiting = append(waiting, u.at.Block)
		}
		for len(waiting) > 0 {
			b := waiting[len(waiting)-1]
			waiting = waiting[:len(waiting)-1]
			if b == t.Home.Block || liveIn[b.Order] == t.ID {
				continue
			}
			liveIn[b.Order] = t.ID
			for _, p := range b.Preds {
				liveOut[p.Order] = t.ID
				waiting = append(waiting, p)
			}
		}
		for i, p := range points {
			last := lastUse[p.Block.Order]
			if (liveOut[p.Block.Order] == t.ID || last.term == t.ID && last.index >= p.Index) && t.Home.Before(p) {
				live[i] = append(live[i], t)
			}
		}
	}
	return live
}

// withOp returns the marked terms with one of the operations.
func (m *marking) withOp(ops ...flow.Op) (terms []*flow.Term) {
	for _, t := range m.terms {
		if slices.Contains(ops, t.Op) {
			terms = append(terms, t)
		}
	}
	return terms
}
