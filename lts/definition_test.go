package lts_test

import (
	"maps"
	"slices"

	"github.com/plait-go/plait/lts"
)

// A system is one or two small LTSs side by side, with the textbook definitions.
// Sets of states are bit sets.
type system struct {
	states int
	steps  []lts.Transition
	second int // the initial state of the last LTS
}

type stateSet uint64

func (set stateSet) has(s int) bool { return set>>s&1 == 1 }

func newSystem(parts ...*lts.LTS) (sys system) {
	for _, l := range parts {
		sys.second = sys.states
		for t := range l.Transitions() {
			sys.steps = append(sys.steps, lts.Transition{From: t.From + sys.states, Action: t.Action, To: t.To + sys.states})
		}
		sys.states += l.NumStates()
	}
	return sys
}

func (sys system) post(set stateSet, action string) (next stateSet) {
	for _, t := range sys.steps {
		if set.has(t.From) && t.Action == action {
			next |= 1 << t.To
		}
	}
	return next
}

func (sys system) closure(set stateSet) stateSet {
	for sys.post(set, lts.Tau)&^set != 0 {
		set |= sys.post(set, lts.Tau)
	}
	return set
}

// after returns where a trace can lead from a set.
func (sys system) after(set stateSet, strong bool, trace ...string) stateSet {
	if !strong {
		set = sys.closure(set)
	}
	if len(trace) == 0 {
		return set
	}
	return sys.after(sys.post(set, trace[0]), strong, trace[1:]...)
}

// divergent returns the states with an endless run of internal steps within a set.
func (sys system) divergent(within stateSet) stateSet {
	for range sys.states {
		var left stateSet
		for s := range sys.states {
			if within.has(s) && sys.post(1<<s, lts.Tau)&within != 0 {
				left |= 1 << s
			}
		}
		within = left
	}
	return within
}

// bisimilar returns the largest bisimulation, as each state's set of partners.
func (sys system) bisimilar(eq lts.Equivalence) []stateSet {
	if eq == lts.DPBranching {
		return sys.withDivergenceVisible().bisimilar(lts.Branching)
	}
	related := slices.Repeat([]stateSet{1<<sys.states - 1}, sys.states)
	for changed := true; changed; {
		changed = false
		for _, step := range sys.steps {
			for t := range sys.states {
				if related[step.From].has(t) && !sys.answers(eq, related, step, t) {
					related[step.From] &^= 1 << t
					related[t] &^= 1 << step.From
					changed = true
				}
			}
		}
	}
	return related
}

func (sys system) answers(eq lts.Equivalence, related []stateSet, step lts.Transition, t int) bool {
	switch {
	case eq == lts.Strong:
		return sys.post(1<<t, step.Action)&related[step.To] != 0
	case step.Action == lts.Tau && related[step.To].has(t):
		return true
	case eq == lts.Weak:
		return sys.after(1<<t, false, step.Action)&related[step.To] != 0
	}
	return sys.post(sys.closure(1<<t)&related[step.From], step.Action)&related[step.To] != 0
}

// withDivergenceVisible gives each state on an internal cycle a visible loop, which
// in a finite LTS is all that divergence-preserving bisimulation asks for.
func (sys system) withDivergenceVisible() system {
	sys.steps = slices.Clone(sys.steps)
	for s := range sys.states {
		if sys.closure(sys.post(1<<s, lts.Tau)).has(s) {
			sys.steps = append(sys.steps, lts.Transition{From: s, Action: "diverge", To: s})
		}
	}
	return sys
}

func (sys system) actions(strong bool) []string {
	actions := map[string]bool{}
	for _, t := range sys.steps {
		if strong || t.Action != lts.Tau {
			actions[t.Action] = true
		}
	}
	return slices.Sorted(maps.Keys(actions))
}

// refuses reports whether a stable state of the set can take none of the actions.
func (sys system) refuses(set stateSet, actions []string) bool {
	for s := range sys.states {
		if set.has(s) && !slices.ContainsFunc(slices.Concat(actions, []string{lts.Tau}), func(a string) bool { return sys.post(1<<s, a) != 0 }) {
			return true
		}
	}
	return false
}

// afterEveryTrace visits the pair of sets that each trace of the first leads to,
// and goes on from those that visit accepts.
func (sys system) afterEveryTrace(impl, spec int, strong bool, visit func(impl, spec stateSet) bool) {
	seen := map[[2]stateSet]bool{}
	var walk func(impl, spec stateSet)
	walk = func(impl, spec stateSet) {
		if impl == 0 || seen[[2]stateSet{impl, spec}] || !visit(impl, spec) {
			return
		}
		seen[[2]stateSet{impl, spec}] = true
		for _, a := range sys.actions(strong) {
			walk(sys.after(impl, strong, a), sys.after(spec, strong, a))
		}
	}
	walk(sys.after(1<<impl, strong), sys.after(1<<spec, strong))
}

func (sys system) refines(impl, spec int, model lts.Refinement, strong bool) bool {
	holds, divergent := true, sys.divergent(1<<sys.states-1)
	refusals := [][]string{nil}
	for _, a := range sys.actions(false) {
		for _, refusal := range refusals {
			refusals = append(refusals, slices.Concat(refusal, []string{a}))
		}
	}
	sys.afterEveryTrace(impl, spec, strong, func(impl, spec stateSet) bool {
		if model == lts.FailuresDivergences && spec&divergent != 0 {
			return false
		}
		holds = holds && spec != 0 && (model != lts.FailuresDivergences || impl&divergent == 0)
		for _, refusal := range refusals {
			holds = holds && (model == lts.Traces || !sys.refuses(impl, refusal) || sys.refuses(spec, refusal))
		}
		return holds
	})
	return holds
}

func equivalent(first, second *lts.LTS, eq lts.Equivalence) bool {
	sys := newSystem(first, second)
	if strong := eq == lts.StrongTrace; strong || eq == lts.Trace {
		return sys.refines(0, sys.second, lts.Traces, strong) && sys.refines(sys.second, 0, lts.Traces, strong)
	}
	return sys.bisimilar(eq)[0].has(sys.second)
}

func (sys system) deterministic() bool {
	holds, divergent := true, sys.divergent(1<<sys.states-1)
	sys.afterEveryTrace(0, 0, false, func(set, _ stateSet) bool {
		holds = holds && set&divergent == 0
		for _, a := range sys.actions(false) {
			holds = holds && (sys.post(set, a) == 0 || !sys.refuses(set, []string{a}))
		}
		return holds
	})
	return holds
}
