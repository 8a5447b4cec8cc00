package tccp

import (
	"errors"
	"slices"
	"strconv"

	"github.com/plait-go/plait/tccp/internal/canon"
	"github.com/plait-go/plait/tccp/internal/constraint"
	"github.com/plait-go/plait/tccp/internal/syntax"
)

// A pruner finds the transitions of a published structure that can happen. It
// walks the structure with a real store in hand, projected on the live variables.
//
// Whatever a run has at that node entails that store. The run may have more, told
// by the environment, but only about the open variables. So a guard can be denied
// unless the store entails it, and assumed if a tell about those can make it so.
type pruner struct {
	*published
	states    []*situation // nil once expanded
	known     map[string]uint32
	forms     canon.Table
	demands   demands
	maxStates int
	doubtful  int // transitions not yet seen to be possible, if the structure is whole
	held      int64
}

// A situation is a node with what is known of its variables.
type situation struct {
	node   uint32
	store  constraint.Store
	values []constraint.Term // by variable of the node
	open   []constraint.Term
}

func newPruner(s *published, maxStates int) *pruner {
	root := &situation{store: constraint.New()}
	for range s.nodes[0].names {
		root.values = append(root.values, root.store.Fresh())
	}
	root.open = root.values
	p := &pruner{published: s, states: []*situation{root}, known: map[string]uint32{}, demands: demands{}, maxStates: maxStates}
	for _, n := range s.nodes {
		if p.doubtful += len(n.transitions); !n.expanded {
			p.doubtful = -1
			break
		}
	}
	return p
}

func (p *pruner) size() int64 { return p.published.size() + p.forms.Bytes() + p.held }

func (p *pruner) successors(state uint32) ([]uint32, error) {
	if p.doubtful == 0 {
		return nil, nil
	}
	from := p.states[state]
	p.states[state] = nil
	transitions, err := p.expand(from.node)
	if err != nil {
		return nil, err
	}
	var targets []uint32
	for _, t := range transitions {
		next := &situation{t.to, from.store.Clone(), slices.Clone(from.values), from.open}
		possible, err := next.take(t, p.nodes[from.node])
		if possible && !t.possible {
			t.possible = true
			p.doubtful--
		}
		if !possible && err == nil || errors.Is(err, constraint.ErrInconsistent) {
			continue
		}
		var target uint32
		if err == nil {
			target, err = p.number(next, t)
		}
		if err != nil {
			return targets, err
		}
		targets = append(targets, target)
	}
	return targets, nil
}

func (s *situation) value(v constraint.Var) constraint.Term { return s.values[v] }

func (s *situation) instance(c constraint.Constraint) constraint.Constraint {
	return c.Map(constraint.Substitution(s.value))
}

// take follows a transition, if it is possible. A clash ends the run, in the node
// where every now finds its guard entailed.
func (s *situation) take(t *transition, from *node) (possible bool, err error) {
	for range t.made {
		s.values = append(s.values, s.store.Fresh())
	}
	asked := t.asked
	if from.asks() {
		asked = slices.Concat(asked, from.denials())
	}
	if possible, err = s.judge(asked); !possible {
		return false, err
	}
	for _, c := range t.choices {
		if possible, err = s.mayChoose(c); !possible {
			return false, located(c.at, err)
		}
	}
	told := make([]tell, len(t.told))
	for i, each := range t.told {
		told[i] = tell{s.instance(each.Constraint), each.at}
	}
	if err := tellAll(s.store, told); err != nil {
		denies := slices.ContainsFunc(t.decided, func(a assumption) bool { return !a.yes })
		return errors.Is(err, constraint.ErrInconsistent) && !denies, err
	}
	return s.judge(t.decided)
}

func (n *node) asks() bool {
	return slices.ContainsFunc(n.agents, func(p process) bool { return p.Kind == syntax.Ask })
}

// denials returns the guards that n's nows found not entailed, in the very store
// that its asks will read.
func (n *node) denials() []assumption {
	return slices.DeleteFunc(slices.Clone(n.guards), func(a assumption) bool { return a.yes || !a.now })
}

func (s *situation) mayChoose(c choice) (bool, error) {
	admitted, err := s.store.Admits(s.instance(c.Constraint))
	if admitted || err != nil || c.rivals == nil {
		return admitted, err
	}
	for _, head := range c.rivals {
		if admitted, err := s.store.Admits(s.instance(head)); admitted || err != nil {
			return false, err
		}
	}
	return true, nil
}

// number projects a situation that has taken a transition, and looks it up.
func (p *pruner) number(s *situation, t *transition) (uint32, error) {
	values := make([]constraint.Term, len(t.origin))
	for i, v := range t.origin {
		values[i] = s.values[v]
	}
	s.values = values
	live := constraint.Tuple(p.live(s)...)
	open, err := s.store.Linked(constraint.Tuple(s.open...))
	if err != nil {
		return 0, err
	}
	projection, err := s.store.Project(live)
	if err != nil {
		return 0, err
	}
	next := &situation{t.to, projection.Store, elements(projection.Term), s.stillOpen(nil, live, projection.Term, open)}
	facts := append(projection.Facts, constraint.FactOf("values", constraint.Tuple(projection.Term, constraint.Tuple(next.open...))))
	key := strconv.Itoa(int(t.to)) + " " + p.forms.Form(facts).Key
	number, known := p.known[key]
	if !known {
		if len(p.states) >= p.maxStates {
			return 0, limitf("the bound of %d nodes was reached, counting each once for every store that it can have", p.maxStates)
		}
		number = uint32(len(p.states))
		p.known[key], p.states = number, append(p.states, next)
		p.held += bytesPerFact * int64(len(facts)+1)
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
	if n.asks() {
		for _, a := range n.denials() {
			readTest(a.test)
		}
	}
	live := make([]constraint.Term, len(reads))
	for v, cells := range reads {
		if live[v] = unread; cells >= 0 {
			live[v] = trim(s.store, s.values[v], cells)
		}
	}
	return live
}
