package check

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/search"
)

// storedWaits is waits for a store. It is an overlay whose word is the number of a choice
// that has been spent, from 1, or else 0.
type storedWaits struct {
	*census
	runs    *storedRuns
	choices map[*learn.Local][]*spentChoice
	list    []*spentChoice
	numbers map[*spentChoice]uint64
	covered []bool
	locals  global.State // scratch memory
}

// The flags of that overlay's states.
const (
	// mayWaitHere marks a state that a run which may be a violation can pass while the chosen event waits.
	mayWaitHere search.Flags = 1 << iota
	// mayEndHere marks one of those in which it can end in silence.
	mayEndHere
)

// spending is the label of the step on which a choice is spent. No event happens.
const spending = math.MaxUint32

// hiddenInStore is hiddenByFairness for a store.
func (s *census) hiddenInStore(ctx context.Context, choices map[*learn.Local][]*spentChoice) (_ string, err error) {
	w := &storedWaits{census: s, choices: choices, numbers: map[*spentChoice]uint64{}}
	if w.runs, err = s.newStoredRuns(s.storedGraph, 0); err != nil {
		return "", err
	}
	if w.covered, err = s.coveredEvents(); err != nil {
		return "", err
	}
	w.number()
	state, err := w.seekEndless(ctx)
	if err = cmp.Or(w.runs.fault(), err); err != nil || state == nil {
		return "", err
	}
	return s.describeSpent(w.list[state[0]-1]), nil
}

// number numbers the choices, and makes them part of the keys of the work.
func (w *storedWaits) number() {
	for _, table := range w.Tables.Threads {
		for _, l := range table.Locals {
			for _, choice := range w.choices[l] {
				if w.numbers[choice] == 0 {
					w.list = append(w.list, choice)
					w.numbers[choice] = uint64(len(w.list))
				}
				w.runs.identify("\n%d %d %d", table.Index, l.ID, w.numbers[choice])
				for _, e := range append([]int32{choice.held}, choice.lost...) {
					w.runs.identify(" %d", w.recorder.EventDigest(e))
				}
			}
		}
	}
}

// seekEndless returns a state of a run on which a chosen event waits for ever, or nil.
func (w *storedWaits) seekEndless(ctx context.Context) ([]uint64, error) {
	graph := w.runs.graph
	in := w.runs.region("spent choices", 1, func(_ []uint64, flags search.Flags) bool { return flags&mayWaitHere != 0 })
	if _, passed := graph.Recall(in.key); passed {
		return nil, nil
	}
	states, reached, err := graph.Derive(ctx, in.key, newOverlay(w.runs.model, []uint64{0}, w.step), external.Bounds{Stop: mayEndHere})
	if err != nil {
		return nil, err
	}
	if path := reached.Found; path != nil {
		return path.States.At(len(path.Labels)), nil
	}
	exists, err := states.Exists(ctx, in.key, in.query)
	if err = cmp.Or(w.runs.fault(), err); err != nil {
		return nil, err
	}
	if !exists {
		return nil, graph.Settle(in.key, 0)
	}
	lasso, err := states.Lasso(ctx, in.key, in.query)
	if err != nil {
		return nil, err
	}
	return lasso.Cycle[0].From, nil
}

func (w *storedWaits) step(front []uint64, n *underlying) (search.Flags, error) {
	idle := n.Flags&learn.Idle != 0
	w.locals = w.locals[:0]
	if idle {
		w.locals = w.Model.Unpack(w.runs.program(n.State), w.locals)
	}
	if front[0] == 0 {
		w.stepFreely(n)
		return 0, nil
	}
	choice := w.list[front[0]-1]
	if idle {
		if blocked, err := w.blocks(w.locals, choice.held); !blocked {
			return 0, err
		}
	}
	flags := mayWaitHere
	if n.Flags&(learn.Idle|learn.Owing) == learn.Idle {
		flags |= mayEndHere
	}
	for i, e := range n.Labels {
		if idle && slices.Contains(choice.lost, int32(e)) {
			continue
		}
		n.add(e, n.targets.At(i), front[0])
		if w.covered[e] {
			flags &^= mayEndHere
		}
	}
	if len(w.opts.LTL) == 0 && n.Flags&learn.Hot == 0 {
		return 0, nil
	}
	return flags, nil
}

// stepFreely adds the model's transitions, and one for each choice that can be spent here.
func (w *storedWaits) stepFreely(n *underlying) {
	for i, e := range n.Labels {
		n.add(e, n.targets.At(i), 0)
	}
	for _, l := range w.locals {
		for _, choice := range w.choices[l] {
			if !choice.isForbidden(l, w.locals) {
				n.add(spending, n.State, w.numbers[choice])
			}
		}
	}
}
