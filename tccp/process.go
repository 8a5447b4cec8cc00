package tccp

import (
	"slices"

	"github.com/plait-go/plait/tccp/internal/constraint"
	"github.com/plait-go/plait/tccp/internal/syntax"
)

// This file has what the agents do whatever the store says. The interpreter and
// the structure both build on it.

// A process is an agent with a value for each of its free slots.
type process struct {
	*syntax.Agent
	values []constraint.Term
}

// A supply makes a variable, given its name in the source.
type supply func(name string) constraint.Var

func (fresh supply) forSlots(d *syntax.Declaration, slots []constraint.Var) []constraint.Term {
	values := make([]constraint.Term, len(slots))
	for i, slot := range slots {
		values[i] = fresh(d.Names[slot])
	}
	return values
}

func (p process) value(slot constraint.Var) constraint.Term {
	i, _ := slices.BinarySearch(p.Free, slot)
	return p.values[i]
}

// instance puts p's values into a constraint of its agent.
func (p process) instance(c constraint.Constraint) constraint.Constraint {
	return c.Map(constraint.Substitution(p.value))
}

// child returns the process of an agent inside p, where some more slots have values.
func (p process) child(a *syntax.Agent, slots []constraint.Var, values []constraint.Term) process {
	if len(slots) == 0 && slices.Equal(a.Free, p.Free) {
		return process{a, p.values}
	}
	child := process{a, make([]constraint.Term, len(a.Free))}
	for i, slot := range a.Free {
		if j := slices.Index(slots, slot); j >= 0 {
			child.values[i] = values[j]
		} else {
			child.values[i] = p.value(slot)
		}
	}
	return child
}

// branch returns what follows guard i, whose holes have matched the given terms.
func (p process) branch(i int, matched []constraint.Term) process {
	var slots []constraint.Var
	var values []constraint.Term
	for j, hole := range p.Guards[i].Holes {
		if hole.Binds {
			slots, values = append(slots, hole.Slot), append(values, matched[j])
		}
	}
	return p.child(p.Children[i], slots, values)
}

// otherwise returns the else branch of a now.
func (p process) otherwise() process { return p.child(p.Children[1], nil, nil) }

// body returns the body of a declaration whose parameters have values.
func body(d *syntax.Declaration, parameters []constraint.Term, fresh supply) process {
	if len(d.Implicit) == 0 {
		return process{Agent: d.Body}.child(d.Body, d.Parameters, parameters)
	}
	values := slices.Concat(parameters, fresh.forSlots(d, d.Implicit))
	return process{Agent: d.Body}.child(d.Body, slices.Concat(d.Parameters, d.Implicit), values)
}

// unfold appends the tells, asks, nows and calls that p consists of.
func (p process) unfold(list []process, fresh supply) []process {
	switch p.Kind {
	case syntax.Skip:
	case syntax.Parallel:
		for _, a := range p.Children {
			list = p.child(a, nil, nil).unfold(list, fresh)
		}
	case syntax.Exists:
		list = p.child(p.Children[0], p.Locals, fresh.forSlots(p.In, p.Locals)).unfold(list, fresh)
	default:
		list = append(list, p)
	}
	return list
}

// commit appends the processes of list, with each now replaced by the branch
// that decide takes.
func commit(ready, list []process, fresh supply, decide func(now process) (process, error)) ([]process, error) {
	for _, p := range list {
		if p.Kind != syntax.Now {
			ready = append(ready, p)
			continue
		}
		branch, err := decide(p)
		if err == nil {
			ready, err = commit(ready, branch.unfold(nil, fresh), fresh, decide)
		}
		if err != nil {
			return nil, err
		}
	}
	return ready, nil
}

// anonymousName is for a variable that has no name in the source.
const anonymousName = "_V"

// arguments returns the arguments of a call, with a variable for each _ and with
// sums of numbers worked out.
func (p process) arguments(fresh supply) []constraint.Term {
	fill := func(leaf constraint.Term) constraint.Term {
		if leaf == constraint.Wildcard {
			return fresh(anonymousName)
		}
		return constraint.Substitution(p.value)(leaf)
	}
	args := make([]constraint.Term, len(p.Args))
	for i, arg := range p.Args {
		if args[i] = constraint.Map(arg, fill); p.computes(i) {
			args[i] = constraint.Fold(args[i])
		}
	}
	return args
}

// computes reports whether argument i of a call is written with arithmetic.
func (p process) computes(i int) bool { return constraint.Contains(p.Args[i], constraint.IsArithmetic) }

// pass replaces each argument that is still to be computed, such as N+1, by a
// variable, and returns the equations that say what those are.
func (p process) pass(args []constraint.Term, to *syntax.Declaration, fresh supply) (passed []constraint.Term, equations constraint.Constraint) {
	passed = slices.Clone(args)
	for i, arg := range args {
		if !p.computes(i) || !constraint.Contains(arg, constraint.IsArithmetic) {
			continue
		}
		name := anonymousName
		if slot, plain := to.Head[i].(constraint.Var); plain {
			name = to.Names[slot]
		}
		passed[i] = fresh(name)
		equations = append(equations, constraint.Equation(passed[i], arg)...)
	}
	return passed, equations
}

// enter returns the body of d for a call, and the equations that match its head.
// A parameter that is a plain variable just stands for its argument.
func enter(d *syntax.Declaration, args []constraint.Term, fresh supply) (process, constraint.Constraint) {
	parameters := make([]constraint.Term, len(d.Parameters))
	parameter := constraint.Substitution(func(slot constraint.Var) constraint.Term {
		if parameters[slot] == nil {
			parameters[slot] = fresh(d.Names[slot])
		}
		return parameters[slot]
	})
	var equations constraint.Constraint
	for i, formal := range d.Head {
		switch slot, plain := formal.(constraint.Var); {
		case plain && parameters[slot] == nil:
			parameters[slot] = args[i]
		case plain:
			equations = append(equations, constraint.Equation(parameter(slot), args[i])...)
		case formal != constraint.Wildcard:
			equations = append(equations, constraint.Equation(args[i], constraint.Map(formal, parameter))...)
		}
	}
	return body(d, parameters, fresh), equations
}

func (p process) fact() constraint.Fact {
	return constraint.FactOf(p.Label, p.values...)
}

func labels(agents []process) []string {
	list := make([]string, len(agents))
	for i, p := range agents {
		list[i] = p.Label
	}
	return list
}

// valuesOf returns all that the agents hold, as one term.
func valuesOf(agents []process) constraint.Term {
	tuples := make([]constraint.Term, len(agents))
	for i, p := range agents {
		tuples[i] = constraint.Tuple(p.values...)
	}
	return constraint.Tuple(tuples...)
}

// elements takes a tuple apart.
func elements(tuple constraint.Term) []constraint.Term { return tuple.(*constraint.Compound).Args }
