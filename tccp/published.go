package tccp

import (
	"slices"

	"github.com/plait-go/plait/tccp/internal/canon"
	"github.com/plait-go/plait/tccp/internal/constraint"
	"github.com/plait-go/plait/tccp/internal/syntax"
)

// maxTermText bounds the text of one agent's arguments, or of one constraint.
const maxTermText = 8 << 10

// A published structure is the graph of one declaration as Lescaylle and
// Villanueva define it. No solver has a say in it: every guard goes both ways.
// Nodes are numbered as they are met, and expanded on demand.
type published struct {
	declaration *syntax.Declaration
	nodes       []*node
	numbers     map[string]uint32 // by canonical key
	table       canon.Table
	maxNodes    int
	bytes       int64
}

// A node's variables are numbered from 0 in canonical order, and named by names.
type node struct {
	agents      []process
	store       constraint.Constraint
	guards      []assumption
	names       []string
	transitions []*transition
	expanded    bool
}

// An assumption is a guard that is taken to be entailed, or not to be.
type assumption struct {
	guard *syntax.Guard
	test  constraint.Constraint
	holes []constraint.Term // the names of test's holes
	yes   bool
	now   bool
}

// A transition is a tick from a node. Its variables are the node's, and then those
// that the tick makes.
type transition struct {
	to uint32
	// asked is judged in the store before the tick, and decided in that after it.
	asked, decided []assumption
	told           []tell // by tells, heads and arithmetic in arguments
	choices        []choice
	made           []string         // the names of the new variables
	origin         []constraint.Var // the variable that each of the target's is
	possible       bool
}

// A choice is the head that a call took, of several.
type choice struct {
	tell
	// rivals are the other heads if this is the first, which is also taken, and
	// clashes, when the store admits none.
	rivals []constraint.Constraint
}

func newPublished(d *syntax.Declaration, maxNodes int) *published {
	root := &node{names: d.Names[:len(d.Parameters)]}
	return &published{declaration: d, nodes: []*node{root}, numbers: map[string]uint32{}, maxNodes: maxNodes}
}

func (s *published) size() int64 { return s.bytes + s.table.Bytes() }

// expand gives a node its transitions: all of them, or those before a limit.
func (s *published) expand(number uint32) ([]*transition, error) {
	parent := s.nodes[number]
	if number > 0 && len(parent.agents) == 0 {
		parent.expanded = true // the run is over
	}
	if parent.expanded {
		return parent.transitions, nil
	}
	parent.transitions = nil
	kept := parent.kept()
	err := eachChoice(func(choose chooser) error {
		x := successor{parent: parent, choose: choose, transition: &transition{}, node: node{store: slices.Clip(kept)}}
		if number == 0 {
			x.begin(s.declaration)
		} else {
			x.step()
		}
		if err := s.add(&x); err != nil {
			return err
		}
		parent.transitions = append(parent.transitions, x.transition)
		return nil
	})
	parent.expanded = err == nil
	return parent.transitions, err
}

func (s *published) successors(number uint32) ([]uint32, error) {
	transitions, err := s.expand(number)
	targets := make([]uint32, len(transitions))
	for i, t := range transitions {
		targets[i] = t.to
	}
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

// A successor is a node in the making, with the transition to it.
type successor struct {
	*transition
	node   node
	parent *node
	choose chooser
	taken  map[string]bool
}

// fresh adds primes to a name until it is new.
func (x *successor) fresh(name string) constraint.Var {
	if x.taken == nil {
		x.taken = make(map[string]bool, 2*len(x.parent.names))
		for _, name := range x.parent.names {
			x.taken[name] = true
		}
	}
	for x.taken[name] {
		name += "'"
	}
	x.taken[name], x.made = true, append(x.made, name)
	return constraint.Var(len(x.parent.names) + len(x.made) - 1)
}

func (t *transition) name(parent *node, v constraint.Var) string {
	if int(v) < len(parent.names) {
		return parent.names[v]
	}
	return t.made[int(v)-len(parent.names)]
}

// begin enters the declaration, whose parameters are the root's variables.
func (x *successor) begin(d *syntax.Declaration) {
	parameters := make([]constraint.Term, len(d.Parameters))
	for i, slot := range d.Parameters {
		parameters[i] = slot
	}
	x.finish(body(d, parameters, x.fresh).unfold(nil, x.fresh))
}

func (x *successor) step() {
	var next []process
	for _, p := range x.parent.agents {
		switch p.Kind {
		case syntax.Tell:
			told := p.instance(p.Told)
			x.told, x.node.store = append(x.told, tell{told, p.At}), append(x.node.store, told...)
		case syntax.Ask:
			next = x.ask(p).unfold(next, x.fresh)
		default:
			next = x.call(p).unfold(next, x.fresh)
		}
	}
	x.finish(next)
}

func (x *successor) finish(next []process) {
	x.node.agents, _ = commit(nil, next, x.fresh, func(now process) (process, error) {
		a := x.assume(now, 0, x.choose(2) == 0)
		if x.decided = append(x.decided, a); a.yes {
			return now.branch(0, a.holes), nil
		}
		return now.otherwise(), nil
	})
	x.node.guards = slices.Concat(x.asked, x.decided)
}

func (x *successor) assume(p process, i int, yes bool) assumption {
	g := p.Guards[i]
	a := assumption{guard: g, test: p.instance(g.Test), yes: yes, now: p.Kind == syntax.Now}
	for _, hole := range g.Holes {
		if hole.Binds {
			a.holes = append(a.holes, x.fresh(p.In.Names[hole.Slot]))
		} else {
			a.holes = append(a.holes, p.value(hole.Slot))
		}
	}
	return a
}

// ask takes one of p's branches or, as the last alternative, none.
func (x *successor) ask(p process) process {
	if i := x.choose(len(p.Guards) + 1); i < len(p.Guards) {
		a := x.assume(p, i, true)
		x.asked = append(x.asked, a)
		return p.branch(i, a.holes)
	}
	for i := range p.Guards {
		x.asked = append(x.asked, x.assume(p, i, false))
	}
	return p
}

// call enters one of p's declarations. Neither its head nor the arithmetic in the
// arguments adds to the node's store.
func (x *successor) call(p process) process {
	args := p.arguments(x.fresh)
	for i, arg := range args {
		if args[i] = constraint.Simplify(arg); constraint.Contains(args[i], constraint.IsArithmetic) {
			x.told = append(x.told, tell{constraint.Equation(constraint.Wildcard, args[i]), p.At})
		}
	}
	never := func(int) bool { return false }
	taken := x.choose.among(len(p.Callees))
	next, head := enter(p.Callees[taken], args, never, x.fresh)
	x.told = append(x.told, tell{head, p.At})
	if len(p.Callees) > 1 {
		x.choices = append(x.choices, choice{tell{head, p.At}, rivals(p.Callees, taken, args)})
	}
	return next
}

// rivals returns, if the first declaration is taken, the heads of the others
// matched to the arguments. Their variables are left out, as _.
func rivals(callees []*syntax.Declaration, taken int, args []constraint.Term) []constraint.Constraint {
	if taken > 0 {
		return nil
	}
	var heads []constraint.Constraint
	for _, d := range callees[1:] {
		heads = append(heads, constraint.Equation(constraint.Tuple(args...), constraint.Map(constraint.Tuple(d.Head...), anonymous)))
	}
	return heads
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

// add finds the node that x is a renaming of, or makes it a new one.
func (s *published) add(x *successor) error {
	facts, err := x.node.facts()
	if err != nil {
		return err
	}
	form := s.table.Form(facts)
	number, known := s.numbers[form.Key]
	if !known {
		if len(s.nodes) >= s.maxNodes {
			return limitf("the bound of %d nodes was reached", s.maxNodes)
		}
		number = uint32(len(s.nodes))
		s.numbers[form.Key], s.nodes = number, append(s.nodes, x.renumbered(form.Order))
		s.bytes += bytesPerFact * int64(len(facts)+2)
	}
	x.to, x.origin = number, form.Order
	s.bytes += bytesPerFact * int64(len(x.asked)+len(x.decided)+len(x.told)+1)
	return nil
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
	n.store = slices.DeleteFunc(slices.Clone(n.store), func(p constraint.Primitive) bool {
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
	f, holes := a.test.Fact(kind), constraint.FactOf("", constraint.Tuple(a.holes...))
	return constraint.Fact{Shape: f.Shape + holes.Shape, Vars: append(f.Vars, holes.Vars...)}
}

// renumbered returns x's node with its variables in the given order.
func (x *successor) renumbered(order []constraint.Var) *node {
	n := &node{names: make([]string, len(order))}
	image := make([]constraint.Term, len(x.parent.names)+len(x.made))
	for i, v := range order {
		n.names[i], image[v] = x.name(x.parent, v), constraint.Var(i)
	}
	rename := constraint.Substitution(func(v constraint.Var) constraint.Term { return image[v] })
	n.store = x.node.store.Map(rename)
	for _, p := range x.node.agents {
		n.agents = append(n.agents, process{p.Agent, mapAll(p.values, rename)})
	}
	for _, a := range x.node.guards {
		a.test, a.holes = a.test.Map(rename), mapAll(a.holes, rename)
		n.guards = append(n.guards, a)
	}
	return n
}

func mapAll(terms []constraint.Term, replace func(constraint.Term) constraint.Term) []constraint.Term {
	return elements(constraint.Map(constraint.Tuple(terms...), replace))
}
