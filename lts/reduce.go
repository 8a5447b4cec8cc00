package lts

import (
	"context"
	"fmt"
	"slices"

	"github.com/plait-go/plait/internal/engine/memory"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/lts/internal/bisim"
)

// Reduce returns the quotient of l's reachable part, without notes, and with its
// states numbered breadth first.
//
// Only Strong and StrongTrace keep an internal step within a class, and DPBranching
// one loop on each class that can diverge. For traces the result is the smallest
// deterministic LTS, which may be larger than l; only they need opts.
func Reduce(ctx context.Context, l *LTS, eq Equivalence, opts Options) (*LTS, error) {
	if err := eq.validate(); err != nil {
		return nil, err
	}
	q, class, err := minimize(ctx, l, eq.bisimulation())
	if err != nil {
		return nil, err
	}
	if q = q.from(class[0]); !eq.byTraces() || !q.hasChoice(eq == StrongTrace) {
		return q, nil
	}
	if q, err = determinize(ctx, q, eq == StrongTrace, opts); err != nil {
		return nil, err
	}
	return Reduce(ctx, q, Strong, opts)
}

// Classes returns a number for each state of l, reachable or not, such that states
// are bisimilar if their numbers are equal. The numbers have no gaps.
func Classes(ctx context.Context, l *LTS, eq Equivalence) ([]uint32, error) {
	if err := eq.validate(); err != nil {
		return nil, err
	}
	if eq.byTraces() {
		return nil, fmt.Errorf("classes are computed for bisimulations, not for %v", eq)
	}
	_, class, err := minimize(ctx, l, eq.bisimulation())
	return class, err
}

// minimize returns the quotient of all of l, whose state 0 is not special, and the
// class of each state.
func minimize(ctx context.Context, l *LTS, kind bisim.Kind) (*LTS, []uint32, error) {
	q, class, err := bisim.Minimize(ctx, l.numbered(), kind)
	if err != nil {
		return nil, nil, cutShort(ctx, search.CutOf(ctx, err), Stats{})
	}
	return (&LTS{Actions: l.Actions, First: q.First, Action: q.Action, To: q.To}).normalize(), class, nil
}

// roomForCopies returns an error unless the process can hold some LTSs once more.
func roomForCopies(ctx context.Context, all ...*LTS) error {
	var bytes int64
	for _, l := range all {
		bytes += 4 * int64(len(l.First)+len(l.Action)+len(l.To))
	}
	if err := memory.Room(bytes); err != nil {
		return cutShort(ctx, search.CutOf(ctx, err), Stats{})
	}
	return nil
}

func (l *LTS) numbered() bisim.Graph { return bisim.Graph{First: l.First, Action: l.Action, To: l.To} }

// from returns the part of l that a state can reach, numbered breadth first.
func (l *LTS) from(root uint32) *LTS { return l.only(l.breadthFirst(root)).normalize() }

// sideBySide returns one LTS with the states of a and then those of b.
func sideBySide(a, b *LTS) *LTS {
	var actions alphabet
	for _, name := range a.Actions {
		actions.number(name)
	}
	number := make([]uint32, len(b.Actions))
	for action, name := range b.Actions {
		number[action] = actions.number(name)
	}
	both := &LTS{
		Actions: actions.list(), First: slices.Concat(a.First, b.First[1:]),
		Action: slices.Concat(a.Action, b.Action), To: slices.Concat(a.To, b.To),
	}
	for s := range b.NumStates() {
		both.First[len(a.First)+s] += uint32(len(a.To))
	}
	for t := len(a.To); t < len(both.To); t++ {
		both.Action[t] = number[both.Action[t]]
		both.To[t] += uint32(a.NumStates())
	}
	return both // not normalized, so that transitions keep their places
}
