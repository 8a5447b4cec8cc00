package audit

import (
	"cmp"
	"context"
	"slices"
)

// Survey learns the local states that the walks have missed, so that each b-thread's field in a
// packed state is wide enough from the start. One that must grow later is slower to read.
//
// A random walk starves some b-threads. This one, on the tables alone, takes the candidate that it
// has taken least often, and ends once new events have stopped coming. The error may be a *global.Runaway.
func (a *Auditor) Survey(ctx context.Context) error {
	state, err := a.program.Initial()
	view := a.program.NewView()
	taken := map[int32]int{}
	work := stepWork * a.limits.Walk
	lastNew := 0
	for step := 0; err == nil && state != nil && work > 0 && step <= min(2*lastNew, a.limits.Walk); step++ {
		if err := a.halted(ctx); err != nil {
			return err
		}
		var candidates []int32
		if _, candidates, err = view.Judge(state); err != nil || len(candidates) == 0 {
			return err
		}
		e := slices.MinFunc(candidates, func(a, b int32) int { return cmp.Compare(taken[a], taken[b]) })
		if taken[e] == 0 {
			lastNew = step + 1
		}
		taken[e]++
		work -= len(candidates) + len(state)/statesPerWork
		state, err = view.After(state, e, nil)
	}
	return err
}
