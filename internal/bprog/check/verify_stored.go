package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/verdict"
)

// searchStore makes, by passes over a store, the checks that the graph in memory has not
// settled. The store's search has found no violation, and has come to its end.
func (v *verification) searchStore(ctx context.Context, reached stored.Outcome) error {
	runs, err := v.newStoredRuns(reached.Graph, v.flags)
	if err != nil {
		return err
	}
	runs.keepWithin(reached.Result)
	unseen := v.outcome(ctx, false, reached.Cut)
	for _, p := range v.parts() {
		if len(p.findings) == 0 {
			p.note(unseen)
		}
	}
	err = v.seekInStore(ctx, runs, reached.Whole)
	if err == nil {
		err = v.judgeInStore(ctx, runs, reached.Result)
	}
	cut, err := asCut(ctx, cmp.Or(runs.fault(), err))
	if cut != search.NotCut {
		v.leaveUnseen(v.outcome(ctx, false, cut))
	}
	return err
}

// seekInStore makes the checks of which the first finding is all that is wanted.
func (v *verification) seekInStore(ctx context.Context, runs *storedRuns, whole bool) (err error) {
	isOpen := func(p *part) bool { return !p.seen.Finished && len(v.findings()) == 0 }
	seek := func(p *part, kind Kind) (err error) {
		if p.findings, err = runs.findStuck(ctx, kind); err == nil && whole {
			p.note(verdict.Passed())
		}
		return err
	}
	if v.flags&learn.Stalled != 0 && isOpen(&v.stalls) {
		err = seek(&v.stalls, Deadlock)
	}
	if err == nil && v.opts.PartialDeadlock && isOpen(&v.partial) {
		err = seek(&v.partial, PartialDeadlock)
	}
	if err != nil || v.flags&learn.Hot == 0 || !isOpen(&v.hot) {
		return err
	}
	return v.seekHotRuns(ctx, runs, whole)
}

// judgeInStore gives each property its verdict. A product cannot be kept within MaxStates
// or MaxDepth, so after such a cut they stay as the graph in memory has left them.
func (v *verification) judgeInStore(ctx context.Context, runs *storedRuns, reached search.Result) error {
	open := slices.DeleteFunc(slices.Clone(v.properties), func(p *property) bool { return p.seen.Finished })
	if len(open) == 0 || !isUnbounded(reached) {
		return nil
	}
	return runs.judgeStored(ctx, open, reached.Whole)
}

// isUnbounded reports whether a search has seen every state that the model gives.
func isUnbounded(reached search.Result) bool {
	return reached.Whole || reached.Cut == search.ByModel && reached.Found == nil
}
