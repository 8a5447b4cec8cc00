// Package bisim computes bisimulations by partition refinement, and formulas that
// tell apart the states that it separates.
//
// Strong and branching bisimulation share one algorithm (signature.go). Weak
// bisimulation starts from the branching quotient (weak.go). Both are quick on most
// inputs, and quadratic on long paths of internal steps, which they leave to a third
// (challenge.go).
//
// It imports only the cycle detector and the memory limit.
package bisim

import (
	"context"
	"math"
	"slices"

	"github.com/plait-go/plait/internal/engine/cycle"
	"github.com/plait-go/plait/internal/engine/memory"
)

// A Graph is an LTS with numbers for actions. The transitions of state s are
// First[s] to First[s+1]-1, in any order.
type Graph struct{ First, Action, To []uint32 }

// A Kind is a bisimulation.
type Kind int

// The kinds, from the finest to the coarsest.
const (
	Strong Kind = iota
	DPBranching
	Branching
	Weak
)

const (
	tau = 0
	// diverge labels the loop that stands for a cycle of internal steps. To the
	// refinement it is a visible action.
	diverge = math.MaxUint32 - 1
)

func (g Graph) states() int { return len(g.First) - 1 }

func (g Graph) size() int { return len(g.First) + len(g.To) }

// room returns an error unless the process can allocate so much for each transition and each state.
func (g Graph) room(transitionBytes, stateBytes int64) error {
	return memory.Room(transitionBytes*int64(len(g.To)) + stateBytes*int64(g.states()))
}

func (g Graph) span(s uint32) (first, end uint32) { return g.First[s], g.First[s+1] }

// Minimize returns g's quotient and the class of each state in it. Except under
// Strong, the only internal loops are those that mark DPBranching's divergent
// classes, and there is no other internal cycle. Transitions may be repeated.
func Minimize(ctx context.Context, g Graph, kind Kind) (quotient Graph, class []uint32, err error) {
	if kind == Weak {
		return minimizeWeak(ctx, g)
	}
	if err := g.room(8, 32); err != nil {
		return Graph{}, nil, err
	}
	g, class = contract(g, kind)
	p := newPartition(g.states())
	if kind == Strong {
		_, err = refineBySignature(ctx, g, false, p, math.MaxInt)
	} else {
		err = refineBranching(ctx, g, p, patience*g.size())
	}
	if err != nil {
		return Graph{}, nil, err
	}
	quotient, err = g.quotient(p)
	return quotient, through(class, p.blockOf), err
}

// patience is how many passes over a graph the quick refiners may take before the
// challenger has a turn. Most inputs need fewer.
const patience = 16

// refineBranching refines the trivial partition p, by signatures up to a limit on
// their work, and from there by challenges.
func refineBranching(ctx context.Context, g Graph, p *partition, limit int) error {
	done, err := refineBySignature(ctx, g, true, p, limit)
	if !done && err == nil {
		_, err = refineByChallenges(ctx, g, false, p, math.MaxInt)
	}
	return err
}

// through maps each of the states, in place.
func through(states, mapping []uint32) []uint32 {
	for i, s := range states {
		states[i] = mapping[s]
	}
	return states
}

// contract makes one state of each cycle of internal steps, and numbers the states
// so that internal steps lead downward. It also returns where each state went.
func contract(g Graph, kind Kind) (Graph, []uint32) {
	if kind == Strong || !slices.Contains(g.Action, tau) {
		return g, identity(g.states())
	}
	component, count := cycle.Components(cycle.Graph{First: g.First, To: g.To}, func(t uint32) bool { return g.Action[t] == tau })
	return g.merge(component, count, kind == DPBranching), component
}

func identity(n int) []uint32 {
	states := make([]uint32, n)
	for s := range states {
		states[s] = uint32(s)
	}
	return states
}

// merge makes one state of each class. An internal step within a class is dropped
// or, if divergence counts, becomes a loop with the action diverge.
func (g Graph) merge(class []uint32, count int, divergence bool) Graph {
	kept := func(s, t uint32) bool { return divergence || g.Action[t] != tau || class[g.To[t]] != class[s] }
	first := make([]uint32, count+2) // filling moves each entry to its place, one to the left
	for s := range uint32(g.states()) {
		for t, end := g.span(s); t < end; t++ {
			if kept(s, t) {
				first[class[s]+2]++
			}
		}
	}
	size := accumulate(first)
	out := Graph{First: first[:count+1], Action: make([]uint32, size), To: make([]uint32, size)}
	for s := range uint32(g.states()) {
		next := &first[class[s]+1]
		for t, end := g.span(s); t < end; t++ {
			if !kept(s, t) {
				continue
			}
			action, to := g.Action[t], class[g.To[t]]
			if action == tau && to == class[s] {
				action = diverge
			}
			out.Action[*next], out.To[*next] = action, to
			*next++
		}
	}
	return out
}

// accumulate turns counts into running sums, and returns the total.
func accumulate(counts []uint32) (sum uint32) {
	for i, count := range counts {
		sum += count
		counts[i] = sum
	}
	return sum
}

// quotient gives each block of a stable partition the transitions of its lowest
// state. That one has no internal step within the block, and so has all the moves.
func (g Graph) quotient(p *partition) (Graph, error) {
	lowest, size := make([]uint32, len(p.blocks)), 0
	for b := range lowest {
		lowest[b] = slices.Min(p.members(uint32(b)))
		first, end := g.span(lowest[b])
		size += int(end - first)
	}
	if err := memory.Room(8*int64(size) + 4*int64(len(lowest))); err != nil {
		return Graph{}, err
	}
	q := Graph{First: make([]uint32, len(lowest)+1), Action: make([]uint32, 0, size), To: make([]uint32, 0, size)}
	for b, s := range lowest {
		for t, end := g.span(s); t < end; t++ {
			action := g.Action[t]
			if action == diverge {
				action = tau
			}
			q.Action, q.To = append(q.Action, action), append(q.To, p.blockOf[g.To[t]])
		}
		q.First[b+1] = uint32(len(q.To))
	}
	return q, nil
}

// predecessors holds a graph's transitions by target, the internal ones first.
type predecessors struct {
	first []uint32 // two entries for each state
	from  []uint32
	tags  []uint32
}

// predecessors carries along a tag for each transition, unless tags is nil.
func (g Graph) predecessors(tags []uint32) predecessors {
	slot := func(t uint32) int { return 2*int(g.To[t]) + int(min(g.Action[t], 1)) }
	p := predecessors{first: make([]uint32, 2*g.states()+2), from: make([]uint32, len(g.To))}
	p.tags = make([]uint32, len(tags))
	for t := range uint32(len(g.To)) {
		p.first[slot(t)+2]++
	}
	accumulate(p.first)
	for s := range uint32(g.states()) {
		for t, end := g.span(s); t < end; t++ {
			next := &p.first[slot(t)+1]
			p.from[*next] = s
			if tags != nil {
				p.tags[*next] = tags[t]
			}
			*next++
		}
	}
	return p
}

func (p *predecessors) internal(s uint32) []uint32 {
	return p.from[p.first[2*int(s)]:p.first[2*int(s)+1]]
}

func (p *predecessors) visible(s uint32) (first, end uint32) {
	return p.first[2*int(s)+1], p.first[2*int(s)+2]
}

func (p *predecessors) allTags(s uint32) []uint32 {
	return p.tags[p.first[2*int(s)]:p.first[2*int(s)+2]]
}
