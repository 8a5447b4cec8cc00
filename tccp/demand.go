package tccp

import (
	"maps"
	"math"
	"slices"

	"github.com/plait-go/plait/tccp/internal/constraint"
	"github.com/plait-go/plait/tccp/internal/syntax"
)

// An agent that keeps the start of a stream, while another extends it, would make
// every state new. So a state has only the cells that its agents can ever read,
// and this file counts them.

// unbounded is a number of cells that stands for all.
const unbounded = math.MaxInt32

// cellsRead returns how many cells of subject a guard looks at. further says how
// many are read, after the guard, of what a hole has matched.
func cellsRead(guard constraint.Constraint, subject constraint.Term, further func(constraint.Hole) int) int {
	isSubject := func(t constraint.Term) bool { return t == subject }
	most := 0
	for i, p := range guard {
		pattern, isPattern := p.Right.(*constraint.Compound)
		switch {
		case constraint.Contains(p.Right, isSubject):
			return unbounded
		case p.Left != subject || !isPattern || pattern.Arithmetic:
			if constraint.Contains(p.Left, isSubject) {
				return unbounded
			}
			continue
		}
		n, rest := 0, p.Right
		for _, tail, ok := constraint.Cell(rest); ok; _, tail, ok = constraint.Cell(rest) {
			n, rest = n+1, tail
		}
		beyond := 0
		if hole, ok := rest.(constraint.Hole); ok && hole != constraint.Wildcard {
			beyond = max(cellsRead(guard[i+1:], hole, further), further(hole))
		} else if !ok && rest != constraint.Nil && n > 0 {
			return unbounded
		}
		most = max(most, n+min(beyond, unbounded-n))
	}
	return most
}

func noFurther(constraint.Hole) int { return 0 }

// A use is a slot of an agent.
type use struct {
	agent *syntax.Agent
	slot  constraint.Var
}

// demands remembers, for each use, how many cells are ever read through it.
type demands map[use]int

// of returns the most that any use reads to which the slot can be handed on. It
// works that out for all those uses at once.
func (known demands) of(first use) int {
	if n, ok := known[first]; ok {
		return n
	}
	own, givers := map[use]int{}, map[use][]use{}
	for queue := []use{first}; len(queue) > 0; queue = queue[1:] {
		u := queue[0]
		if _, seen := own[u]; seen {
			continue
		}
		n, ok := known[u]
		var handedTo []use
		if !ok {
			n, handedTo = u.demand()
		}
		own[u], queue = n, append(queue, handedTo...)
		for _, taker := range handedTo {
			givers[taker] = append(givers[taker], u)
		}
	}
	settled := map[use]bool{}
	for _, greediest := range slices.SortedFunc(maps.Keys(own), func(a, b use) int { return own[b] - own[a] }) {
		for queue := []use{greediest}; len(queue) > 0; queue = queue[1:] {
			if u := queue[0]; !settled[u] {
				settled[u], known[u], queue = true, own[greediest], append(queue, givers[u]...)
			}
		}
	}
	return known[first]
}

// demand returns the cells that the agent itself reads, and the uses to which it
// hands the slot on.
func (u use) demand() (n int, handedTo []use) {
	a := u.agent
	switch _, free := slices.BinarySearch(a.Free, u.slot); {
	case !free:
		return 0, nil
	case a.Kind == syntax.Tell:
		return unbounded, nil
	}
	for i, g := range a.Guards {
		n = max(n, cellsRead(g.Test, u.slot, func(h constraint.Hole) int {
			if slices.Contains(a.Children[i].Free, g.Holes[h].Slot) {
				return unbounded
			}
			return 0
		}))
	}
	for _, child := range a.Children {
		handedTo = append(handedTo, use{child, u.slot})
	}
	for i, arg := range a.Args {
		if !slices.Contains(constraint.AppendVars(nil, arg), u.slot) {
			continue
		}
		for _, d := range a.Callees {
			formal, plain := d.Head[i].(constraint.Var)
			repeats := len(constraint.AppendVars(nil, constraint.Tuple(d.Head...))) > len(d.Parameters)
			if arg != u.slot || !plain || repeats {
				return unbounded, nil
			}
			handedTo = append(handedTo, use{d.Body, formal})
		}
	}
	return n, handedTo
}

// lookahead returns how many cells the guards of the agent's next tick look at.
func (u use) lookahead() int {
	n := 0
	for i, g := range u.agent.Guards {
		n = max(n, cellsRead(g.Test, u.slot, func(h constraint.Hole) int {
			if u.agent.Kind == syntax.Ask {
				return 0
			}
			return use{u.agent.Children[i], g.Holes[h].Slot}.lookahead()
		}))
	}
	if u.agent.Kind != syntax.Ask {
		for _, child := range u.agent.Children {
			n = max(n, use{child, u.slot}.lookahead())
		}
	}
	return n
}

// unread stands for the part of a stream that nobody will look at.
const unread constraint.Symbol = "..."

// trim returns t or, if it is a list of more than n cells, those cells.
func trim(store constraint.Store, t constraint.Term, n int) constraint.Term {
	if n == unbounded {
		return t
	}
	heads, rest := cells(store, t, n)
	if _, _, more := constraint.Cell(store.Walk(rest)); !more {
		return t
	}
	return listOf(heads, unread)
}

// isStuck reports whether p is an ask whose every guard the store contradicts.
func isStuck(store constraint.Store, p process) bool {
	return p.Kind == syntax.Ask && !slices.ContainsFunc(p.Guards, func(g *syntax.Guard) bool {
		admitted, err := store.Admits(p.instance(g.Test))
		return admitted || err != nil
	})
}

// awaited reports whether a patient environment should fill the next cell of an
// input: that is, unless all the agents that may read it have cells to read first.
func (c *configuration) awaited(i int, known demands) bool {
	next, ok := c.store.Walk(c.inputs[i]).(constraint.Var)
	if !ok {
		return true
	}
	behind := false
	for _, p := range c.agents {
		for j, value := range p.values {
			switch u, distance := (use{p.Agent, p.Free[j]}), c.distance(value, next); {
			case distance >= known.of(u) || isStuck(c.store, p):
			case distance == 0 || distance < u.lookahead():
				return true
			default:
				behind = true
			}
		}
	}
	return !behind
}

// distance returns the least number of list cells between t and a variable in it.
func (c *configuration) distance(t constraint.Term, to constraint.Var) int {
	t = c.store.Walk(t)
	if t == to {
		return 0
	}
	least := unbounded
	if compound, ok := t.(*constraint.Compound); ok {
		_, _, isCell := constraint.Cell(t)
		for i, arg := range compound.Args {
			d := c.distance(arg, to)
			if isCell && i == 1 && d < unbounded {
				d++
			}
			least = min(least, d)
		}
	}
	return least
}
