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

// fresh adds primes to a name until it is new.
func (x *successor) fresh(name string) constraint.Var {
	if x.taken == nil {
		x.taken = make(map[string]bool, 2*len(x.names))
		for _, name := range x.names {
			x.taken[name] = true
		}
	}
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
	next := make([]process, 0, len(x.parent.agents)+4)
	for _, p := range x.parent.agents {
		switch p.Kind {
		case syntax.Tell:
			told := p.instance(p.Told)
			x.told, x.store = append(x.told, tell{told, p.At}), append(x.store, told...)
			continue
		case syntax.Ask:
			p, err = x.split(p)
		default:
			p, err = x.call(p)
		}
		if err != nil {
			return err
		}
		next = p.unfold(next, x.fresh)
	}
	if x.witness != nil {
		if err := x.witnessTells(); err != nil {
			return err
		}
	}
	return x.finish(next)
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
	if x.agents, err = commit(make([]process, 0, len(next)), next, x.fresh, x.split); err != nil || x.witness == nil || x.clashed {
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

// call enters one of p's declarations. Neither its head nor the arithmetic in the
// arguments adds to the node's store.
func (x *successor) call(p process) (process, error) {
	args := p.arguments(x.fresh)
	for i, arg := range args {
		if args[i] = constraint.Simplify(arg); constraint.Contains(args[i], constraint.IsArithmetic) {
			x.told = append(x.told, tell{constraint.Equation(constraint.Wildcard, args[i]), p.At})
		}
	}
	callees, err := x.callees(p, args)
	if err != nil {
		return p, err
	}
	callee := callees[x.choose.among(len(callees))]
	next, head := enter(callee, args, never, x.fresh)
	x.told, x.entries = append(x.told, tell{head, p.At}), append(x.entries, entry{p, args, callee})
	return next, nil
}

func (x *successor) callees(call process, args []constraint.Term) ([]*syntax.Declaration, error) {
	if x.witness == nil || len(call.Callees) == 1 {
		return call.Callees, nil
	}
	return admittedCallees(x.witness.store, call, mapAll(args, constraint.Substitution(x.witness.value)))
}
