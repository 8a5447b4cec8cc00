package tccp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/plait-go/plait/tccp/internal/constraint"
	"github.com/plait-go/plait/tccp/internal/syntax"
)

// A configuration is a running program at the start of a tick. The interpreter
// and the checker both step it with tick.
type configuration struct {
	store  constraint.Store
	agents []process // between ticks, only tells, asks and calls
	// whole has the goal's variables. For those that are streams, current has the
	// part from the last bound cell on.
	whole, current []constraint.Term
	// inputs has, for each input stream, the part from the next cell to fill on.
	inputs []constraint.Term
	names  *naming // nil if nothing will be shown
}

// A tell is a constraint on its way into the store.
type tell struct {
	constraint.Constraint
	at syntax.Position // the zero value is the environment
}

// A move is one thing that an agent can do in a tick.
type move struct {
	told constraint.Constraint
	next process // with no agent if it ends
}

// A chooser picks one of n > 1 alternatives.
type chooser func(n int) int

func (choose chooser) among(n int) int {
	if n == 1 {
		return 0
	}
	return choose(n)
}

// start returns the configuration of a goal at tick 0.
func start(goal *syntax.Declaration, inputs []input, names *naming) (*configuration, error) {
	c := &configuration{store: constraint.New(), names: names}
	c.whole = supply(c.fresh).forSlots(goal, goal.Implicit)
	c.current = slices.Clone(c.whole)
	for _, in := range inputs {
		c.inputs = append(c.inputs, c.whole[in.variable])
	}
	var err error
	c.agents, err = commit(nil, process{Agent: goal.Body}.child(goal.Body, goal.Implicit, c.whole).unfold(nil, c.fresh), c.fresh, c.decide)
	return c, err
}

func (c *configuration) clone() *configuration {
	d := *c
	d.store, d.current, d.inputs = c.store.Clone(), slices.Clone(c.current), slices.Clone(c.inputs)
	return &d
}

func (c *configuration) fresh(name string) constraint.Var {
	v := c.store.Fresh()
	if c.names != nil {
		c.names.inSource[v] = name
	}
	return v
}

// located puts the place in the program before a refusal of the solver.
func located(at syntax.Position, err error) error {
	if err == nil || at.Line == 0 {
		return err
	}
	return fmt.Errorf("%s: %w", at, err)
}

func (c *configuration) ask(p process, i int) ([]constraint.Term, bool, error) {
	matched, entailed, err := c.store.Ask(p.instance(p.Guards[i].Test))
	return matched, entailed, located(p.Guards[i].At, err)
}

func (c *configuration) decide(now process) (process, error) {
	matched, entailed, err := c.ask(now, 0)
	if entailed {
		return now.branch(0, matched), nil
	}
	return now.otherwise(), err
}

// moves returns what each agent can do. One that is suspended has no move.
func (c *configuration) moves() ([][]move, error) {
	moves := make([][]move, len(c.agents))
	for i, p := range c.agents {
		var err error
		switch p.Kind {
		case syntax.Tell:
			moves[i] = []move{{told: p.instance(p.Told)}}
		case syntax.Ask:
			moves[i], err = c.branches(p)
		default:
			moves[i], err = c.callees(p)
		}
		if err != nil {
			return nil, err
		}
	}
	return moves, nil
}

func (c *configuration) branches(ask process) ([]move, error) {
	var moves []move
	for i := range ask.Guards {
		matched, entailed, err := c.ask(ask, i)
		if err != nil {
			return nil, err
		}
		if entailed {
			moves = append(moves, move{next: ask.branch(i, matched)})
		}
	}
	return moves, nil
}

func (c *configuration) callees(call process) ([]move, error) {
	args := call.arguments(c.fresh)
	callees, err := admittedCallees(c.store, call, args)
	moves := make([]move, len(callees))
	for i, d := range callees {
		passed, computed := call.pass(args, d, c.fresh)
		next, head := enter(d, passed, c.fresh)
		moves[i] = move{append(computed, head...), next}
	}
	return moves, err
}

// admittedCallees returns the declarations whose heads can match a call's arguments.
// If there is none it returns the first, whose head then clashes.
func admittedCallees(store constraint.Store, call process, args []constraint.Term) ([]*syntax.Declaration, error) {
	if len(call.Callees) == 1 {
		return call.Callees, nil
	}
	var admitted []*syntax.Declaration
	for _, d := range call.Callees {
		_, head := enter(d, args, func(string) constraint.Var { return store.Fresh() })
		if ok, err := store.Admits(head); err != nil {
			return nil, located(call.At, err)
		} else if ok {
			admitted = append(admitted, d)
		}
	}
	if len(admitted) == 0 {
		return call.Callees[:1], nil
	}
	return admitted, nil
}

// tick has every agent make one of its moves, and then lets the environment act.
// It returns what was told, up to and including any clash.
func (c *configuration) tick(moves [][]move, choose chooser, environment func() ([]tell, error)) ([]tell, error) {
	var told []tell
	next := make([]process, 0, len(c.agents))
	for i, p := range c.agents {
		if len(moves[i]) == 0 {
			next = append(next, p)
			continue
		}
		m := moves[i][choose.among(len(moves[i]))]
		if len(m.told) > 0 {
			told = append(told, tell{m.told, p.At})
		}
		if m.next.Agent != nil {
			next = m.next.unfold(next, c.fresh)
		}
	}
	c.agents = next
	if err := tellAll(c.store, told); err != nil {
		return told, err
	}
	outside, err := environment()
	if told = append(told, outside...); err != nil {
		return told, err
	}
	c.follow()
	c.agents, err = commit(make([]process, 0, len(next)), next, c.fresh, c.decide)
	return told, err
}

// tellAll tells everything at once, so that the order cannot matter.
func tellAll(store constraint.Store, tells []tell) error {
	var all constraint.Constraint
	for _, t := range tells {
		all = append(all, t.Constraint...)
	}
	if len(all) == 0 {
		return nil
	}
	err := store.Tell(all)
	if refusal, ok := errors.AsType[*constraint.Refusal](err); ok {
		before := refusal.Conjunct
		for _, t := range tells {
			if before -= len(t.Constraint); before < 0 {
				return located(t.at, err)
			}
		}
	}
	return err
}
