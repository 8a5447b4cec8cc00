package tccp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plait-go/plait/tccp/internal/constraint"
	"github.com/plait-go/plait/tccp/internal/syntax"
)

// An Input is a variable of the goal that is a stream, on which the environment
// writes. At each tick, after the program's tells, the environment moves on by one
// cell, and fills it unless the program has bound it.
type Input struct {
	Stream string
	// Values are terms without variables. A run takes one for each tick, and a
	// check tries all at every tick. Either may include [Pause].
	Values []string
}

// Pause is the value of an [Input] by which the environment lets a tick go by.
const Pause = "-"

type input struct {
	name     string
	variable constraint.Var
	values   []constraint.Term // nil is a pause
	texts    []string          // for each value, as in Door=open
}

func parseInputs(goal *syntax.Declaration, given []Input) ([]input, error) {
	var inputs []input
	for _, in := range given {
		variable, err := goal.Observable(in.Stream, syntax.Position{File: "input"})
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(inputs, func(other input) bool { return other.variable == variable }) {
			return nil, fmt.Errorf("input %s is given twice", in.Stream)
		}
		if len(in.Values) == 0 {
			return nil, fmt.Errorf("input %s has no values", in.Stream)
		}
		values, texts := make([]constraint.Term, len(in.Values)), make([]string, len(in.Values))
		for i, text := range in.Values {
			texts[i] = in.Stream + "=" + strings.TrimSpace(text)
			if strings.TrimSpace(text) == Pause {
				continue
			}
			if values[i], err = syntax.ParseValue("input "+in.Stream, text); err != nil {
				return nil, err
			}
		}
		inputs = append(inputs, input{in.Stream, variable, values, texts})
	}
	return inputs, nil
}

// isUnbound reports whether a walked term is a variable, or a sum of variables.
func isUnbound(t constraint.Term) bool {
	_, isVariable := t.(constraint.Var)
	return isVariable || constraint.IsArithmetic(t)
}

// vacant reports whether the program has left the next cell of an input unbound.
func (c *configuration) vacant(i int) bool {
	rest := c.store.Walk(c.inputs[i])
	if head, _, ok := constraint.Cell(rest); ok {
		return isUnbound(c.store.Walk(head))
	}
	return isUnbound(rest)
}

// feed has the environment offer each input the value that pick gives it.
func (c *configuration) feed(inputs []input, pick func(i int) constraint.Term) ([]tell, error) {
	var told []tell
	for i, in := range inputs {
		value := pick(i)
		if value == nil {
			continue
		}
		_, tail, isCell := constraint.Cell(c.store.Walk(c.inputs[i]))
		if c.vacant(i) {
			if !isCell {
				tail = c.fresh(in.name)
			}
			filled := constraint.Equation(c.inputs[i], constraint.Cons(value, tail))
			told = append(told, tell{Constraint: filled})
			if err := c.store.Tell(filled); err != nil {
				return told, err
			}
		}
		if tail != nil {
			c.inputs[i] = tail
		}
	}
	return told, nil
}

// follow moves each stream in c.current on to its last bound cell.
func (c *configuration) follow() {
	for i, rest := range c.current {
		for {
			head, tail, ok := constraint.Cell(c.store.Walk(rest))
			if !ok {
				break
			}
			if c.store.Known(head) {
				c.current[i] = rest
			}
			rest = tail
		}
	}
}

// currentValue returns the last bound cell of a goal's variable if it is a
// stream, and otherwise the variable.
func (c *configuration) currentValue(i int) constraint.Term {
	if head, _, ok := constraint.Cell(c.store.Walk(c.current[i])); ok {
		return head
	}
	return c.current[i]
}

// cells returns the first n elements of a list, or all if it has fewer, and the rest.
func cells(store constraint.Store, list constraint.Term, n int) (heads []constraint.Term, rest constraint.Term) {
	for len(heads) < n {
		head, tail, ok := constraint.Cell(store.Walk(list))
		if !ok {
			break
		}
		heads, list = append(heads, head), tail
	}
	return heads, list
}

func listOf(heads []constraint.Term, rest constraint.Term) constraint.Term {
	for _, head := range slices.Backward(heads) {
		rest = constraint.Cons(head, rest)
	}
	return rest
}

// skipBlanks takes out of c.current the unbound cells that nobody can bind any
// more, in each stream that has more than a few. Only the agents, the inputs and
// the terms in also can bind a cell.
func (c *configuration) skipBlanks(few int, also []constraint.Term) error {
	var reachable map[constraint.Var]bool
	for i, stream := range c.current {
		heads, rest := cells(c.store, stream, unbounded)
		if len(heads) <= 1+few {
			continue
		}
		if reachable == nil {
			var err error
			reachable, err = c.store.Linked(constraint.Tuple(valuesOf(c.agents), constraint.Tuple(c.inputs...), constraint.Tuple(also...)))
			if err != nil {
				return err
			}
		}
		open := slices.DeleteFunc(heads[1:], func(head constraint.Term) bool {
			v, ok := c.store.Walk(head).(constraint.Var)
			return ok && !reachable[v]
		})
		c.current[i] = listOf(heads[:1+len(open)], rest)
	}
	return nil
}
