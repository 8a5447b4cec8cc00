package tccp

import (
	"errors"
	"math"
	"slices"

	"github.com/plait-go/plait/tccp/internal/canon"
	"github.com/plait-go/plait/tccp/internal/constraint"
	"github.com/plait-go/plait/tccp/internal/syntax"
)

// maxTermText bounds the text of one agent's arguments, or of one constraint.
const maxTermText = 8 << 10

// A published structure is the graph of one declaration as Lescaylle and
// Villanueva define it. No solver has a say in it: every guard goes both ways.
// Nodes are numbered as they are met.
type published struct {
	declaration *syntax.Declaration
	nodes       []*node
	numbers     map[string]uint32 // by canonical key
	table       canon.Table
	edges       map[[2]uint32]*edge
	possible    int // edges
	// effort counts the agents and constraints of all the successors made, new or not.
	effort, maxEffort, maxNodes, maxChoices int
	scratch                                 successor
	bytes                                   int64
}

// A node's variables are numbered from 0 in canonical order, and named by names.
type node struct {
	agents []process
	store  constraint.Constraint
	guards []assumption
	names  []string
	edges  []*edge
}

// An assumption is a guard that is taken to be entailed, or not to be.
type assumption struct {
	guard *syntax.Guard
	test  constraint.Constraint
	holes []constraint.Term // the names of test's holes
	yes   bool
	now   bool
}

// An edge leads to a node, from a successor that is a renaming of it.
type edge struct {
	to       uint32
	names    []string // the successor's, for each variable of that node
	possible bool
}

func newPublished(d *syntax.Declaration, maxNodes int) *published {
	root := &node{names: d.Names[:len(d.Parameters)]}
	s := &published{declaration: d, nodes: []*node{root}, numbers: map[string]uint32{}, edges: map[[2]uint32]*edge{}}
	s.scratch.taken = map[string]bool{}
	s.allow(maxNodes)
	return s
}

// effortPerNode makes the bound on nodes bound the time too. Where asks pile up,
// each node has more successors than the last, and few of them are new.
const effortPerNode = 64

// allow sets the bounds for a search of up to maxNodes nodes.
func (s *published) allow(maxNodes int) {
	s.maxNodes, s.maxChoices = maxNodes, choicesFor(maxNodes)
	s.effort, s.maxEffort = 0, effortPerNode*min(max(maxNodes, 256), math.MaxInt/effortPerNode)
}

func (s *published) size() int64 { return s.bytes + s.table.Bytes() }

// eachSuccessor shows visit every successor of a node or, if there is a situation,
// those that can follow from it. visit must not keep one.
func (s *published) eachSuccessor(number uint32, from *situation, visit func(*successor) error) error {
	parent := s.nodes[number]
	if number > 0 && len(parent.agents) == 0 {
		return nil
	}
	kept, x := parent.kept(), &s.scratch
	return eachChoice(s.maxChoices, func(choose chooser) (err error) {
		x.reset(parent, kept, from, choose)
		if number == 0 {
			err = x.begin(s.declaration)
		} else {
			err = x.step()
		}
		switch {
		case errors.Is(err, errImpossible):
			return nil
		case err != nil:
			return err
		}
		return visit(x)
	})
}

func (s *published) successors(number uint32) (targets []uint32, err error) {
	err = s.eachSuccessor(number, nil, func(x *successor) error {
		to, _, err := s.add(number, x)
		if err == nil {
			targets = append(targets, to)
		}
		return err
	})
	return targets, err
}

// kept returns the constraints whose variables all still occur in n's agents.
func (n *node) kept() constraint.Constraint {
	held := make([]bool, len(n.names))
	for _, v := range constraint.AppendVars(nil, valuesOf(n.agents)) {
		held[v] = true
	}
	var kept constraint.Constraint
	for i := range n.store {
		vars := n.store[i : i+1].AppendVars(nil)
		if len(vars) > 0 && !slices.ContainsFunc(vars, func(v constraint.Var) bool { return !held[v] }) {
			kept = append(kept, n.store[i])
		}
	}
	return kept
}

// shown returns the guard with its holes named.
func (a assumption) shown() constraint.Constraint {
	return a.test.Map(func(leaf constraint.Term) constraint.Term {
		if h, ok := leaf.(constraint.Hole); ok && h != constraint.Wildcard {
			return a.holes[h]
		}
		return leaf
	})
}

func (a assumption) word() string {
	if a.yes {
		return "yes"
	}
	return "not"
}

// add finds the node that x is a renaming of, or makes it a new one, and joins its
// parent to it. order has x's variable for each of that node's.
func (s *published) add(parent uint32, x *successor) (number uint32, order []constraint.Var, err error) {
	facts, err := x.facts()
	if err != nil {
		return 0, nil, err
	}
	if s.effort += len(facts); s.effort > s.maxEffort {
		return 0, nil, limit("nodes have too many agents and successors for the bound on nodes")
	}
	form := s.table.Form(facts)
	number, known := s.numbers[form.Key]
	if !known {
		if len(s.nodes) >= s.maxNodes {
			return 0, nil, limitf("the bound of %d nodes was reached", s.maxNodes)
		}
		number = uint32(len(s.nodes))
		s.numbers[form.Key], s.nodes = number, append(s.nodes, x.renumbered(form.Order))
		s.bytes += bytesPerFact * int64(len(facts)+2)
	}
	s.join(parent, number, x, form.Order)
	return number, form.Order, nil
}

// join keeps one edge between two nodes, with the renaming of the first successor
// that can happen or, failing that, of the first.
func (s *published) join(from, to uint32, x *successor, order []constraint.Var) {
	e := s.edges[[2]uint32{from, to}]
	if e == nil {
		e = &edge{to: to, names: x.namesOf(order)}
		s.edges[[2]uint32{from, to}], x.parent.edges = e, append(x.parent.edges, e)
		s.bytes += bytesPerFact
	}
	if x.witness != nil && !e.possible {
		e.names, e.possible = x.namesOf(order), true
		s.possible++
	}
}

func (n *node) namesOf(vars []constraint.Var) []string {
	names := make([]string, len(vars))
	for i, v := range vars {
		names[i] = n.names[v]
	}
	return names
}

// bytesPerFact estimates an agent or a constraint in memory, with the collector's slack.
const bytesPerFact = 400

// facts describes n for its canonical form, and drops its repeated constraints.
func (n *node) facts() ([]constraint.Fact, error) {
	if len(n.agents) > maxAgents || len(n.store) > maxAgents {
		return nil, limitf("a node has more than %d agents or constraints", maxAgents)
	}
	facts := make([]constraint.Fact, 0, len(n.agents)+len(n.store)+len(n.guards))
	for _, p := range n.agents {
		facts = append(facts, p.fact())
	}
	repeated := func(f constraint.Fact) bool {
		if slices.ContainsFunc(facts[len(n.agents):], f.Equal) {
			return true
		}
		facts = append(facts, f)
		return false
	}
	n.store = slices.DeleteFunc(n.store, func(p constraint.Primitive) bool {
		return repeated(constraint.Constraint{p}.Fact("told"))
	})
	n.guards = slices.DeleteFunc(n.guards, func(a assumption) bool { return repeated(a.fact()) })
	if slices.ContainsFunc(facts, func(f constraint.Fact) bool { return len(f.Shape) > maxTermText }) {
		return nil, limitf("a node has a term longer than %d bytes", maxTermText)
	}
	return facts, nil
}

// fact keeps apart a now's denial from an ask's, as they speak of different ticks.
func (a assumption) fact() constraint.Fact {
	kind := a.word()
	if a.now && !a.yes {
		kind = "else"
	}
	return a.test.Fact(kind, a.holes...)
}

// renumbered returns x's node with its variables in the given order.
func (x *successor) renumbered(order []constraint.Var) *node {
	n := &node{names: x.namesOf(order)}
	image := make([]constraint.Term, len(x.names))
	for i, v := range order {
		image[v] = constraint.Var(i)
	}
	rename := constraint.Substitution(func(v constraint.Var) constraint.Term { return image[v] })
	n.store, n.agents = x.store.Map(rename), make([]process, 0, len(x.agents))
	for _, p := range x.agents {
		n.agents = append(n.agents, process{p.Agent, mapAll(p.values, rename)})
	}
	for _, a := range x.guards {
		a.test, a.holes = a.test.Map(rename), mapAll(a.holes, rename)
		n.guards = append(n.guards, a)
	}
	return n
}

func mapAll(terms []constraint.Term, replace func(constraint.Term) constraint.Term) []constraint.Term {
	images := make([]constraint.Term, len(terms))
	for i, t := range terms {
		images[i] = constraint.Map(t, replace)
	}
	return images
}

// denials returns the guards that n's nows found not entailed, if n has asks, which
// will read that very store.
func (n *node) denials() []assumption {
	if !slices.ContainsFunc(n.agents, func(p process) bool { return p.Kind == syntax.Ask }) {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(n.guards), func(a assumption) bool { return a.yes || !a.now })
}
