package fts_test

import (
	"fmt"
	"maps"
	"slices"

	"pgregory.net/rapid"
)

// This file is the slow twin of the checker: v-ACTL on one plain transition system,
// straight from the definitions.

type step struct {
	action, target string
	may, must      bool
}

type system map[string][]step

type stateSet map[string]bool

type formula struct {
	text  string
	holds func(s system, variables map[string]stateSet) stateSet
}

type actionFormula struct {
	text    string
	matches func(step) bool
}

var anyAction = actionFormula{"true", func(step) bool { return true }}

func (s system) where(holds func(state string) bool) stateSet {
	set := stateSet{}
	for state := range s {
		set[state] = holds(state)
	}
	return set
}

func (s system) fixpoint(greatest bool, next func(stateSet) stateSet) stateSet {
	set := s.where(func(string) bool { return greatest })
	for again := next(set); !maps.Equal(again, set); again = next(set) {
		set = again
	}
	return set
}

// continues says whether every maximal path from a state, or some, starts well.
func (s system) continues(state string, all, mayEnd bool, good func(step) bool) bool {
	switch {
	case len(s[state]) == 0:
		return mayEnd
	case all:
		return !slices.ContainsFunc(s[state], func(t step) bool { return !good(t) })
	}
	return slices.ContainsFunc(s[state], good)
}

func constant(value bool) formula {
	return formula{fmt.Sprint(value), func(s system, _ map[string]stateSet) stateSet { return s.where(func(string) bool { return value }) }}
}

func combine(format string, f, g formula, op func(a, b bool) bool) formula {
	return formula{fmt.Sprintf(format, f.text, g.text), func(s system, v map[string]stateSet) stateSet {
		a, b := f.holds(s, v), g.holds(s, v)
		return s.where(func(state string) bool { return op(a[state], b[state]) })
	}}
}

func not(f formula) formula {
	return combine("not %s%.0s", f, constant(true), func(a, _ bool) bool { return !a })
}

func next(all bool, x actionFormula, f formula) formula {
	return formula{holds: func(s system, v map[string]stateSet) stateSet {
		then := f.holds(s, v)
		return s.where(func(state string) bool {
			return s.continues(state, all, false, func(t step) bool { return x.matches(t) && then[t.target] })
		})
	}}
}

func until(all, weak bool, f formula, along actionFormula, last *actionFormula, g formula) formula {
	return formula{holds: func(s system, v map[string]stateSet) stateSet {
		meanwhile, goal := f.holds(s, v), g.holds(s, v)
		return s.fixpoint(weak, func(z stateSet) stateSet {
			return s.where(func(state string) bool {
				return last == nil && goal[state] || meanwhile[state] && s.continues(state, all, weak, func(t step) bool {
					return along.matches(t) && z[t.target] || last != nil && last.matches(t) && goal[t.target]
				})
			})
		})
	}}
}

func (f formula) written(format string, args ...any) formula {
	f.text = fmt.Sprintf(format, args...)
	return f
}

func randomAction(t *rapid.T, depth int) actionFormula {
	switch kind := rapid.IntRange(0, 9).Draw(t, "action kind"); {
	case kind == 9:
		return rapid.SampledFrom([]actionFormula{
			{"tau", func(t step) bool { return t.action == "" }},
			{"may", func(t step) bool { return t.may }},
			{"must", func(t step) bool { return t.must }},
			{"false", func(step) bool { return false }},
		}).Draw(t, "word")
	case kind < 2:
		return anyAction
	case kind < 6 || depth == 0:
		name := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "name")
		return actionFormula{name, func(t step) bool { return t.action == name }}
	case kind == 6:
		x := randomAction(t, depth-1)
		return actionFormula{"not " + x.text, func(t step) bool { return !x.matches(t) }}
	case kind == 7:
		x, y := randomAction(t, depth-1), randomAction(t, depth-1)
		return actionFormula{"(" + x.text + " or " + y.text + ")", func(t step) bool { return x.matches(t) || y.matches(t) }}
	}
	x, y := randomAction(t, depth-1), randomAction(t, depth-1)
	return actionFormula{"(" + x.text + " and " + y.text + ")", func(t step) bool { return x.matches(t) && y.matches(t) }}
}

// randomFormula uses the variables only where they are not negated.
func randomFormula(t *rapid.T, depth int, variables []string) formula {
	if depth == 0 {
		return randomAtom(t, variables)
	}
	operand := func() formula { return randomFormula(t, depth-1, variables) }
	closed := func() formula { return randomFormula(t, depth-1, nil) }
	switch rapid.IntRange(0, 9).Draw(t, "operator") {
	case 0:
		return combine("(%s and %s)", operand(), operand(), func(a, b bool) bool { return a && b })
	case 1:
		return combine("(%s or %s)", operand(), operand(), func(a, b bool) bool { return a || b })
	case 2:
		return combine("(%s implies %s)", closed(), operand(), func(a, b bool) bool { return !a || b })
	case 3:
		return not(closed())
	case 4, 5:
		name, greatest := fmt.Sprint("X", depth%2), rapid.Bool().Draw(t, "max")
		body := randomFormula(t, depth-1, append(slices.Clip(variables), name))
		return formula{fmt.Sprintf("(%s %s: %s)", choose(greatest, "max", "min"), name, body.text), func(s system, v map[string]stateSet) stateSet {
			inner := map[string]stateSet{}
			maps.Copy(inner, v)
			return s.fixpoint(greatest, func(z stateSet) stateSet { inner[name] = z; return body.holds(s, inner) })
		}}
	case 6:
		return randomUntil(t, operand(), operand())
	}
	return randomPrefix(t, operand())
}

func randomAtom(t *rapid.T, variables []string) formula {
	switch kind := rapid.IntRange(0, 5).Draw(t, "atom"); {
	case kind < 3 && len(variables) > 0:
		name := rapid.SampledFrom(variables).Draw(t, "variable")
		return randomPrefix(t, formula{name, func(_ system, v map[string]stateSet) stateSet { return v[name] }})
	case kind == 5:
		return not(next(false, anyAction, constant(true))).written("FINAL")
	case kind%2 == 0:
		return randomPrefix(t, constant(rapid.Bool().Draw(t, "constant")))
	}
	return constant(rapid.Bool().Draw(t, "constant"))
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func randomUntil(t *rapid.T, f, g formula) formula {
	all, weak, along := rapid.Bool().Draw(t, "A"), rapid.Bool().Draw(t, "W"), randomAction(t, 1)
	var last *actionFormula
	braces := ""
	if rapid.Bool().Draw(t, "last step") {
		last = new(randomAction(t, 1))
		braces = "{" + last.text + "}"
	}
	return until(all, weak, f, along, last, g).written("%s[%s {%s} %s %s %s]", choose(all, "A", "E"), f.text, along.text, choose(weak, "W", "U"), braces, g.text)
}

func randomPrefix(t *rapid.T, f formula) formula {
	all, must, written := rapid.Bool().Draw(t, "A"), rapid.Bool().Draw(t, "#"), randomAction(t, 1)
	restrict := func(x actionFormula) actionFormula {
		return actionFormula{matches: func(t step) bool { return x.matches(t) && (!must || !t.may) }}
	}
	x, hash, quantifier, yes := restrict(written), choose(must, "#", ""), choose(all, "A", "E"), constant(true)
	silently := restrict(actionFormula{matches: func(t step) bool { return t.action == "" }})
	switch rapid.IntRange(0, 7).Draw(t, "prefix") {
	case 0:
		return not(next(false, x, not(f))).written("[%s]%s %s", written.text, hash, f.text)
	case 1:
		return next(false, x, f).written("<%s>%s %s", written.text, hash, f.text)
	case 2:
		return until(all, true, f, anyAction, nil, constant(false)).written("%sG %s", quantifier, f.text)
	case 3:
		return until(all, false, yes, restrict(anyAction), nil, f).written("%sF%s %s", quantifier, hash, f.text)
	case 4:
		return until(all, false, yes, restrict(anyAction), &x, f).written("%sF%s {%s} %s", quantifier, hash, written.text, f.text)
	case 5:
		return next(all, x, f).written("%sX%s {%s} %s", quantifier, hash, written.text, f.text)
	case 6:
		return until(false, false, yes, silently, &x, f).written("<<%s>>%s %s", written.text, hash, f.text)
	}
	return not(until(false, false, yes, silently, &x, not(f))).written("[[%s]]%s %s", written.text, hash, f.text)
}
