package symbolic

import (
	"math/big"
	"slices"
)

// A Space is the reachable states of a system, with the operations on sets of them.
// It may be used only inside the task of its search.
type Space struct {
	*engine
	live, all node
	frontier  node
	work      int64       // of the saturation that found it
	pathWork  int64       // the least that a shortest path is worth
	whole     *relation   // of all the rules
	steps     *localSteps // nil until cycles are sought
}

// A Set is some of the states of a space. It lasts until the space ends or, if it was
// made inside [Space.Scope], until that returns.
type Set struct {
	space *Space
	node  node
}

func newSpace(x *engine, live, all node, work int64) *Space {
	s := &Space{engine: x, live: live, all: all, work: work, pathWork: defaultPathWork}
	x.onward.learns = false
	for level, values := range x.valuesIn(live) {
		x.levels[level].live = values
	}
	s.whole = &relation{Space: s, rules: x.system.Rules.rules}
	beyond := s.set(s.minus(all, live)).Having(func(_ int, local int32) bool { return local >= x.horizon })
	s.frontier = beyond.Minus(beyond.Having(x.system.halts)).node
	return s
}

func (s *Space) set(n node) Set { return Set{s, s.pin(n)} }

// Scope calls f, and then lets go of the sets that were made in it, but for its result.
// A long loop needs that, or its garbage could never be collected.
func (s *Space) Scope(f func() Set) Set {
	pins := len(s.pins)
	result := f()
	s.pins = s.pins[:pins]
	s.pin(result.node)
	s.collectIfDue()
	return result
}

// All returns every state that was reached.
func (s *Space) All() Set { return Set{s, s.all} }

// None returns the empty set.
func (s *Space) None() Set { return Set{s, empty} }

// Live returns the states whose transitions are all in the space: those that neither
// halt nor are on the frontier.
func (s *Space) Live() Set { return Set{s, s.live} }

// Frontier returns the states that were reached, do not halt, and were not followed.
func (s *Space) Frontier() Set { return Set{s, s.frontier} }

// Whole reports whether the space has every reachable state.
func (s *Space) Whole() bool { return s.frontier == empty }

// IsEmpty reports whether a has no state.
func (a Set) IsEmpty() bool { return a.node == empty }

// And returns the states that are in both sets.
func (a Set) And(b Set) Set { return a.space.set(a.space.intersect(a.node, b.node)) }

// Or returns the states that are in either set.
func (a Set) Or(b Set) Set { return a.space.set(a.space.union(a.node, b.node)) }

// Minus returns the states of a that are not in b.
func (a Set) Minus(b Set) Set { return a.space.set(a.space.minus(a.node, b.node)) }

// Count returns the number of states in a.
func (a Set) Count() *big.Int { return a.space.count(a.node).big() }

// Has reports whether a state is in a.
func (a Set) Has(state []int32) bool { return a.space.has(a.node, a.space.tupleOf(state)) }

// Only returns the set of one state.
func (s *Space) Only(state []int32) Set { return s.set(s.only(s.tupleOf(state))) }

// Locals returns, for each component, the local states that it has in a, in order.
func (a Set) Locals() [][]int32 {
	s := a.space
	locals := make([][]int32, len(s.seats))
	for level, values := range s.valuesIn(a.node) {
		for _, c := range s.levels[level].components {
			for _, value := range values {
				locals[c] = append(locals[c], s.local(c, value))
			}
			slices.Sort(locals[c])
			locals[c] = slices.Compact(locals[c])
			s.meter.Spend(callWork + len(values))
		}
	}
	return locals
}

// valuesIn returns the values that each level has in n, in order.
func (x *engine) valuesIn(n node) [][]int32 {
	values := make([][]int32, len(x.levels))
	var lastSeenAt []int // by value: the level, plus 1
	x.eachNode(x.top, n, func(level int, n node) {
		edges := x.edges(n)
		if missing := int(edges[len(edges)-1].value) + 1 - len(lastSeenAt); missing > 0 {
			lastSeenAt = append(lastSeenAt, make([]int, missing)...)
		}
		for _, e := range edges {
			if lastSeenAt[e.value] != level+1 {
				lastSeenAt[e.value] = level + 1
				values[level] = append(values[level], e.value)
			}
		}
	})
	for _, list := range values {
		slices.Sort(list)
	}
	return values
}

// Having returns the states of a in which some component has a local state that passes.
func (a Set) Having(passes func(component int, local int32) bool) Set {
	if a.IsEmpty() {
		return a
	}
	var conditions []*Rule
	for c, known := range a.space.system.components {
		a.space.meter.Spend(1 + int(known.locals)/2)
		for local := range known.locals {
			if passes(c, local) {
				conditions = append(conditions, NewRule(0, Test(c, func(local int32) bool { return passes(c, local) })))
				break
			}
		}
	}
	return a.Matching(conditions...)
}

// Matching returns the states of a in which one of the rules is matched.
func (a Set) Matching(rules ...*Rule) Set { return a.where(matching, rules) }

// Applying returns the states of a in which one of the rules applies. Like the next
// method, it knows nothing of halting: a must be within [Space.Live].
func (a Set) Applying(rules ...*Rule) Set { return a.where(applying, rules) }

// Stepping returns the states of a that have a transition by one of the system's rules.
func (a Set) Stepping(rules ...*Rule) Set { return a.where(stepping, rules) }

func (a Set) where(r reading, rules []*Rule) Set {
	s := a.space
	if a.IsEmpty() || len(rules) == 0 {
		return s.None()
	}
	filter := s.agendaOf(r, rules, nil)
	defer filter.drop()
	return s.set(s.minus(a.node, filter.without(s.top, a.node)))
}

// Applied returns the system's rules that apply in some state of a, which must be
// within [Space.Live].
func (a Set) Applied() map[*Rule]bool { return a.used(applying, a.space.whole.rules) }

// Matched returns those of some rules that are matched in some state of a.
func (a Set) Matched(rules []*Rule) map[*Rule]bool { return a.used(matching, rules) }

func (a Set) used(r reading, rules []*Rule) map[*Rule]bool {
	filter := a.space.agendaOf(r, rules, nil)
	defer filter.drop()
	return filter.used(a.node, everything)
}

// Leading returns the states from which a run can come to a. They include a.
func (a Set) Leading() Set {
	s := a.space
	if a.IsEmpty() {
		return a
	}
	back := s.whole.backward()
	seeds := s.intersect(a.node, s.live)
	if halted := s.minus(a.node, s.live); halted != empty {
		seeds = s.union(seeds, back.step(s.top, halted, s.live))
	}
	return s.set(s.union(a.node, back.saturate(s.top, seeds, s.live)))
}

// Bottom returns a set of states in a that all lead to one another, and to no other
// state in a. a must be within [Space.Live], and not empty.
func (a Set) Bottom() Set {
	s := a.space
	p := &product{Space: s, phases: 1, arcs: []*arc{{relation: s.whole, where: s.live}}}
	return s.Scope(func() Set { return Set{s, p.bottom(region{a.node})[0]} })
}

// Before returns the states that have a transition into a by one of the system's rules.
func (a Set) Before(rules ...*Rule) Set {
	s := a.space
	back := s.agendaOf(backward, rules, nil)
	defer back.drop()
	return s.set(back.step(s.top, a.node, s.live))
}
