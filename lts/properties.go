package lts

import (
	"context"
	"fmt"

	"github.com/plait-go/plait/lts/internal/bisim"
)

const deadlockReason = "nothing more can happen"

// DeadlockFree decides whether every reachable state has a transition, be it only
// an internal one. A no comes with a shortest run.
func (l *LTS) DeadlockFree() Result {
	w := newWalk(l, nil)
	if !w.reach(func(s uint32) bool { return l.First[s] == l.First[s+1] }) {
		return Result{Holds: true}
	}
	return Result{Kind: Deadlock, Reason: deadlockReason, Path: w.path}.withRun(l, false)
}

// DivergenceFree decides whether no cycle of internal steps can be reached. A no
// comes with a lasso.
func (l *LTS) DivergenceFree() Result {
	cycles := l.internalCycles()
	w := newWalk(l, nil)
	if !w.reach(cycles.contain) {
		return Result{Holds: true}
	}
	round := w.diverge(cycles)
	return Result{Kind: Divergence, Reason: "internal steps can go on for ever", Path: w.path, Cycle: round}.withRun(l, false)
}

// Deterministic decides determinism as CSP has it: l cannot diverge, and there is
// no trace after which it may both perform and refuse an action. It takes
// polynomial time, by Roscoe's test: resolve every choice in some way, and see
// whether l refines the outcome.
func (l *LTS) Deterministic(ctx context.Context, opts Options) (Result, error) {
	if r := l.DivergenceFree(); !r.Holds {
		return r, nil
	}
	if err := roomForCopies(ctx, l); err != nil {
		return Result{}, err
	}
	c, err := newComparison(ctx, l, l.resolveChoices(), bisim.DPBranching)
	if err != nil {
		return Result{}, err
	}
	found, err := c.findExcess(ctx, 0, Failures, opts)
	if found == nil {
		return Result{Holds: err == nil}, err
	}
	r := c.lift(found, 0)
	if r.Kind == ExtraTrace { // then it is the resolved run that refuses
		r.Refusal = []string{l.lastAction(r.Path)}
		r.Path = l.resolvedRun(r.Path[:len(r.Path)-1])
	}
	r.Kind, r.Reason = Nondeterminism, fmt.Sprintf("%s is refused here, but can also happen after the same trace", r.Refusal[0])
	return r.withRun(l, false), nil
}

// resolveChoices keeps only the first internal step of an unstable state, and only
// the first transition for each action of a stable one.
func (l *LTS) resolveChoices() *LTS {
	resolved := &LTS{Actions: l.Actions, First: make([]uint32, 1, len(l.First))}
	resolved.Action = make([]uint32, 0, len(l.To))
	resolved.To = make([]uint32, 0, len(l.To))
	for s := range uint32(l.NumStates()) {
		for t := l.First[s]; t < l.First[s+1]; t++ {
			if t == l.First[s] || l.stable(s) && l.Action[t] != l.Action[t-1] {
				resolved.Action, resolved.To = append(resolved.Action, l.Action[t]), append(resolved.To, l.To[t])
			}
		}
		resolved.First = append(resolved.First, uint32(len(resolved.To)))
	}
	return resolved
}

// resolvedRun returns the run with the trace of path that makes the choices of
// resolveChoices, and ends in a stable state.
func (l *LTS) resolvedRun(path []uint32) (run []uint32) {
	at := uint32(0)
	settle := func() {
		for ; !l.stable(at); at = l.To[l.First[at]] {
			run = append(run, l.First[at])
		}
	}
	settle()
	for _, t := range path {
		if l.Action[t] != Internal {
			taken, _ := l.span(at, l.Action[t])
			run, at = append(run, taken), l.To[taken]
			settle()
		}
	}
	return run
}

// DeadlockFree is [LTS.DeadlockFree] for the product, which it does not keep, and
// searches as [Network.Count] does. The Trace of a no has the processes for actors, and
// there is no Path.
func (n *Network) DeadlockFree(ctx context.Context, opts Options) (Result, error) {
	opts = opts.withMemoryLimit()
	m, err := newNetworkModel(n, opts.MaxMemory)
	if err != nil {
		return Result{}, err
	}
	path, err := m.findDeadlock(ctx, opts)
	if path == nil || err != nil {
		return Result{Holds: err == nil}, err
	}
	r := Result{Kind: Deadlock, Reason: deadlockReason, Trace: m.startTrace(string(Deadlock))}
	r.Trace.Ending = []string{r.Reason}
	for i, s := range path.Labels {
		r.Trace.Steps = append(r.Trace.Steps, m.tell(s, path.States.At(i+1)))
		if result := m.steps[s].result; result != Internal {
			r.Actions = append(r.Actions, m.results.names[result])
		}
	}
	return r, nil
}
