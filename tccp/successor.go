package tccp

import (
	"cmp"
	"errors"
	"slices"

	"github.com/plait-go/plait/tccp/internal/constraint"
	"github.com/plait-go/plait/tccp/internal/syntax"
)

// A successor is a node in the making: one way in which its parent can take a tick.
// Its variables are the parent's, and then those that the tick makes.
type successor struct {
	node
	parent  *node
	choose  chooser
	taken   map[string]bool // names
	told    []tell          // by tells, by heads, and by arithmetic in arguments
	next    []process       // the agents, before the nows among them are settled
	entries []entry
	// witness, if not nil, is a real store that takes the tick too, and allows only
	// the alternatives that can happen.
	witness *situation
	clashed bool // the witness's store has become inconsistent
}

// An entry is a call, and the declaration that it took.
type entry struct {
	call   process
	args   []constraint.Term
	callee *syntax.Declaration
}

// errImpossible says that the alternatives chosen cannot all happen together.
var errImpossible = errors.New("impossible")

// reset makes x a copy of a parent's variables and kept constraints, in the memory
// of the last successor.
func (x *successor) reset(parent *node, kept constraint.Constraint, from *situation, choose chooser) {
	*x = successor{
		node: node{
			agents: x.agents[:0], guards: x.guards[:0],
			store: append(x.store[:0], kept...), names: append(x.names[:0], parent.names...),
		},
		parent: parent, choose: choose, taken: x.taken, next: x.next[:0], told: x.told[:0], entries: x.entries[:0],
	}
	clear(x.taken)
	for _, name := range x.names {
		x.taken[name] = true
	}
	if from != nil {
		x.witness = from.clone()
	}
}

// fresh adds primes to a name until it is new.
func (x *successor) fresh(name string) constraint.Var {
	for x.taken[name] {
		name += "'"
	}
	x.taken[name], x.names = true, append(x.names, name)
	if x.witness != nil {
		x.witness.values = append(x.witness.values, x.witness.store.Fresh())
	}
	return constraint.Var(len(x.names) - 1)
}

// begin enters the declaration, whose parameters are the root's variables.
func (x *successor) begin(d *syntax.Declaration) error {
	parameters := make([]constraint.Term, len(d.Parameters))
	for i, slot := range d.Parameters {
		parameters[i] = slot
	}
	return x.finish(body(d, parameters, x.fresh).unfold(nil, x.fresh))
}

// step has the parent's agents act. Asks are judged in the parent's store.
func (x *successor) step() (err error) {
	for _, p := range x.parent.agents {
		switch p.Kind {
		case syntax.Tell:
			x.tell(p.instance(p.Told), p)
			continue
		case syntax.Ask:
			p, err = x.split(p)
		default:
			p, err = x.call(p)
		}
		if err != nil {
			return err
		}
		x.next = p.unfold(x.next, x.fresh)
	}
	if x.witness != nil {
		if err := x.witnessTells(); err != nil {
			return err
		}
	}
	return x.finish(x.next)
}

// witnessTells ends the tick in the witness's store. Each alternative was possible
// when it was chosen, but a guard accepted since may have ruled it out.
func (x *successor) witnessTells() error {
	if err := x.witness.confirm(slices.Concat(x.guards, x.parent.denials())); err != nil {
		return err
	}
	for _, e := range x.entries {
		if callees, err := x.callees(e.call, e.args); !slices.Contains(callees, e.callee) {
			return cmp.Or(err, errImpossible)
		}
	}
	err := x.witness.tell(x.told)
	if x.clashed = errors.Is(err, constraint.ErrInconsistent); x.clashed {
		return nil
	}
	return err
}

// finish settles the nows, in the successor's own store.
func (x *successor) finish(next []process) (err error) {
	asked := len(x.guards)
	if x.agents, err = commit(x.agents, next, x.fresh, x.split); err != nil || x.witness == nil || x.clashed {
		return err
	}
	return x.witness.confirm(x.guards[asked:])
}

// split takes one of the guards of an ask or a now as entailed or, as the last
// alternative, none. It returns the process that follows.
func (x *successor) split(p process) (process, error) {
	i, err := x.alternative(p)
	switch {
	case err != nil:
		return p, err
	case i < len(p.Guards):
		a := x.record(p, i, true)
		if x.witness != nil && !x.clashed {
			err = x.witness.accept(a)
		}
		return p.branch(i, a.holes), err
	}
	for i := range p.Guards {
		x.record(p, i, false)
	}
	if p.Kind == syntax.Now {
		return p.otherwise(), nil
	}
	return p, nil
}

func (x *successor) alternative(p process) (int, error) {
	switch {
	case x.witness == nil:
		return x.choose(len(p.Guards) + 1), nil
	case x.clashed:
		return 0, nil // an inconsistent store entails everything
	}
	possible, err := x.witness.alternatives(p)
	if err != nil {
		return 0, err
	}
	return possible[x.choose.among(len(possible))], nil
}

func (x *successor) record(p process, i int, yes bool) assumption {
	g := p.Guards[i]
	a := assumption{guard: g, test: p.instance(g.Test), yes: yes, now: p.Kind == syntax.Now}
	for _, hole := range g.Holes {
		if hole.Binds {
			a.holes = append(a.holes, x.fresh(p.In.Names[hole.Slot]))
		} else {
			a.holes = append(a.holes, p.value(hole.Slot))
		}
	}
	x.guards = append(x.guards, a)
	return a
}

// call enters one of p's declarations, whose head adds nothing to the node's store.
// An argument such as N+1 does: it becomes a variable, and the store says which.
func (x *successor) call(p process) (process, error) {
	args := p.arguments(x.fresh)
	callees, err := x.callees(p, args)
	if err != nil {
		return p, err
	}
	callee := callees[x.choose.among(len(callees))]
	passed, computed := p.pass(args, callee, x.fresh)
	x.tell(computed, p)
	next, head := enter(callee, passed, x.fresh)
	x.told, x.entries = append(x.told, tell{head, p.At}), append(x.entries, entry{p, args, callee})
	return next, nil
}

func (x *successor) tell(c constraint.Constraint, by process) {
	x.told, x.store = append(x.told, tell{c, by.At}), append(x.store, c...)
}

func (x *successor) callees(call process, args []constraint.Term) ([]*syntax.Declaration, error) {
	if x.witness == nil || len(call.Callees) == 1 {
		return call.Callees, nil
	}
	return admittedCallees(x.witness.store, call, mapAll(args, constraint.Substitution(x.witness.value)))
}
