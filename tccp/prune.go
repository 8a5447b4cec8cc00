package tccp

import (
	"math"
	"slices"
	"strconv"

	"github.com/plait-go/plait/tccp/internal/constraint"
)

// A pruner finds the edges of a published structure that can happen. It walks the
// structure with a real store in hand, projected on the live variables.
type pruner struct {
	*published
	// whole says that the structure has all its edges, so that the walk can end
	// once each has been seen to be possible.
	whole     bool
	states    []*situation // nil once expanded
	known     map[string]uint32
	demands   demands
	maxStates int
}

func newPruner(s *published, whole bool, maxStates int) *pruner {
	root := &situation{store: constraint.New()}
	for range s.nodes[0].names {
		root.values = append(root.values, root.store.Fresh())
	}
	root.open = root.values
	s.allow(maxStates)
	s.maxNodes = math.MaxInt // nodes now come only with states, which are bounded
	return &pruner{s, whole, []*situation{root}, map[string]uint32{}, demands{}, maxStates}
}

func (p *pruner) allPossible() bool { return p.whole && p.possible == len(p.edges) }

// successors follows a situation's edges. A clash ends the run, in the node it leads to.
func (p *pruner) successors(state uint32) (targets []uint32, err error) {
	if p.allPossible() {
		return nil, nil
	}
	from := p.states[state]
	p.states[state] = nil
	err = p.eachSuccessor(from.node, from, func(x *successor) error {
		to, order, err := p.add(from.node, x)
		if err != nil || x.clashed {
			return err
		}
		next := &situation{to, x.witness.store, make([]constraint.Term, len(order)), x.witness.open}
		for i, v := range order {
			next.values[i] = x.witness.values[v]
		}
		target, err := p.number(next)
		if err == nil {
			targets = append(targets, target)
		}
		return err
	})
	return targets, err
}

// number projects a situation, and looks it up.
func (p *pruner) number(s *situation) (uint32, error) {
	live := constraint.Tuple(p.live(s)...)
	open, err := s.store.Linked(constraint.Tuple(s.open...))
	if err != nil {
		return 0, err
	}
	projection, err := s.store.Project(live)
	if err != nil {
		return 0, err
	}
	next := &situation{s.node, projection.Store, elements(projection.Term), s.stillOpen(nil, live, projection.Term, open)}
	facts := append(projection.Facts, constraint.FactOf("values", projection.Term, constraint.Tuple(next.open...)))
	key := strconv.Itoa(int(s.node)) + " " + p.table.Form(facts).Key
	number, known := p.known[key]
	if !known {
		if len(p.states) >= p.maxStates {
			return 0, limitf("the bound of %d nodes was reached, counting each once for every store that it can have", p.maxStates)
		}
		number = uint32(len(p.states))
		p.known[key], p.states = number, append(p.states, next)
		p.bytes += bytesPerFact * int64(len(facts)+1)
	}
	return number, nil
}

// stillOpen appends the variables of a projected term that come from open ones.
func (s *situation) stillOpen(list []constraint.Term, was, is constraint.Term, open map[constraint.Var]bool) []constraint.Term {
	was = s.store.Walk(was)
	switch is := is.(type) {
	case constraint.Var:
		isOpen := func(v constraint.Var) bool { return open[v] }
		if !slices.Contains(list, constraint.Term(is)) && slices.ContainsFunc(constraint.AppendVars(nil, was), isOpen) {
			list = append(list, is)
		}
	case *constraint.Compound:
		for i, arg := range is.Args {
			list = s.stillOpen(list, elements(was)[i], arg, open)
		}
	}
	return list
}

// live returns the values of s's variables, without what no agent can read.
func (p *pruner) live(s *situation) []constraint.Term {
	n := p.nodes[s.node]
	reads := slices.Repeat([]int{-1}, len(s.values))
	readTest := func(test constraint.Constraint) {
		for _, v := range test.AppendVars(nil) {
			reads[v] = max(reads[v], cellsRead(test, v, noFurther))
		}
	}
	for _, agent := range n.agents {
		if isStuck(s.store, process{agent.Agent, mapAll(agent.values, constraint.Substitution(s.value))}) {
			for _, g := range agent.Guards {
				readTest(agent.instance(g.Test))
			}
			continue
		}
		for i, value := range agent.values {
			for _, v := range constraint.AppendVars(nil, value) {
				if reads[v] = max(reads[v], p.demands.of(use{agent.Agent, agent.Free[i]})); value != v {
					reads[v] = unbounded
				}
			}
		}
	}
	for _, a := range n.denials() {
		readTest(a.test)
	}
	live := make([]constraint.Term, len(reads))
	for v, cells := range reads {
		if live[v] = unread; cells >= 0 {
			live[v] = trim(s.store, s.values[v], cells)
		}
	}
	return live
}
