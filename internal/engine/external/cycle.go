package external

import (
	"context"
	"slices"

	"github.com/plait-go/plait/internal/engine/cycle"
	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/engine/search"
)

// A Query describes the cycles sought, as cycle.Query does where the graph is in
// memory. Its functions are called by one goroutine, and never during Expand.
type Query struct {
	// Within says whether the cycle may pass a state.
	Within func(state []uint64, flags search.Flags) bool
	Kinds  []cycle.Kind
	// Taken appends to list the conditions that a transition takes. A condition is
	// enabled in the states that have such a transition. It lists ^condition for
	// one that the transition takes, but does not enable.
	Taken func(state []uint64, label uint32, list []int32) []int32
	// Global, if not nil, asks for strong global fairness in a model that underlies this one,
	// or is this one: a cycle takes every transition of each of that model's states that it
	// passes. It says which transition one stands for, if any. That one's state is no wider.
	Global func(state []uint64, label uint32) (theirState []uint64, theirLabel uint32, stands bool)
}

// A Hull is a set of states that holds every cycle sought. Its JSON is part of the
// stored format.
//
// Finding components takes random access, which a disk does not have. So the hull is
// narrowed by whole passes (Emerson and Lei; for strong fairness, Kesten, Pnueli and
// Raviv): to the states that a cycle leads to, and, for each condition, to those
// that follow a place where it is met. When no pass removes a state, a component
// with no way in from the rest is a fair cycle. Global fairness has too many conditions
// for that, and needs the components after all.
type Hull struct {
	States sorted.Run `json:"states,omitempty"`
	Passes int        `json:"passes,omitempty"`
	// Stable is how many passes in a row have removed nothing.
	Stable int `json:"stable,omitempty"`
	// Covering says that only the components which are globally fair are left.
	Covering bool `json:"covering,omitempty"`
}

// NewHull returns the states of a search that q allows.
func (e *Engine) NewHull(ctx context.Context, p *Position, q Query) (*Hull, error) {
	var parts []sorted.Run
	err := e.regroup(&p.Levels, 0, p.Levels.Len(), func(run sorted.Run, borrowed bool) error {
		part, err := e.gather(ctx, e.workers[:1], run, e.merge(), func(w *worker) {
			for i, flags := range w.out.Flags {
				if q.Within(w.batch.At(i), flags) {
					w.sorter.Add(w.batch.At(i))
				}
			}
		})
		if parts = append(parts, part); !borrowed {
			run.Drop(e.blobs)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	states, err := e.consume(ctx, e.merge(), parts...)
	if err != nil {
		return nil, err
	}
	return &Hull{States: states}, nil
}

// Tight reports whether h can be narrowed no more. There is then a cycle unless it is empty.
func (h *Hull) Tight(q Query) bool {
	return len(h.States) == 0 || h.Stable > len(q.Kinds) && (q.Global == nil || h.Covering)
}

// Narrow makes one pass. After an error, h is as it was.
func (e *Engine) Narrow(ctx context.Context, h *Hull, q Query) (err error) {
	var rest sorted.Run
	last := h.Stable > len(q.Kinds) // as it costs the most
	switch turn := h.Passes % (len(q.Kinds) + 1); {
	case last:
		rest, err = e.covering(ctx, h.States, &q)
	case turn == 0:
		rest, err = e.peel(ctx, h.States)
	default:
		rest, err = e.meet(ctx, h.States, condition{&q, int32(turn - 1)})
	}
	if err != nil {
		return err
	}
	if rest.Len() < h.States.Len() {
		h.Stable = 0
	} else {
		h.Stable++
	}
	h.States.Drop(e.blobs)
	h.States = rest
	h.Passes++
	h.Covering = h.Covering || last
	return nil
}

// A condition is one of a query's.
type condition struct {
	query *Query
	index int32
}

func (c condition) kind() cycle.Kind { return c.query.Kinds[c.index] }

func (w *worker) takes(c condition, state []uint64, label uint32) bool {
	w.list = c.query.Taken(state, label, w.list[:0])
	return slices.Contains(w.list, c.index) || slices.Contains(w.list, ^c.index)
}

func (w *worker) enables(c condition, i int) bool {
	from, to := w.out.Span(i)
	return slices.ContainsFunc(w.out.Labels[from:to], func(label uint32) bool {
		w.list = c.query.Taken(w.batch.At(i), label, w.list[:0])
		return slices.Contains(w.list, c.index)
	})
}

// witnesses returns the states of hull at which c has just been met: those after a
// transition that takes it and, if it is weak, those that do not enable it.
func (e *Engine) witnesses(ctx context.Context, hull sorted.Run, c condition) (sorted.Run, error) {
	inside := e.merge()
	inside.Within = []sorted.Run{hull}
	return e.gather(ctx, e.workers[:1], hull, inside, func(w *worker) {
		for i := range w.out.Flags {
			for j, end := w.out.Span(i); j < end; j++ {
				if w.takes(c, w.batch.At(i), w.out.Labels[j]) {
					w.sorter.Add(w.out.Targets.At(j))
				}
			}
			if c.kind() == cycle.Weak && !w.enables(c, i) {
				w.sorter.Add(w.batch.At(i))
			}
		}
	})
}

// meet returns the states of hull that a witness of c leads to, and those that do
// not enable c if it is strong.
func (e *Engine) meet(ctx context.Context, hull sorted.Run, c condition) (sorted.Run, error) {
	seeds, err := e.witnesses(ctx, hull, c)
	if err != nil {
		return nil, err
	}
	reached, err := e.reachable(ctx, hull, seeds)
	if err != nil || c.kind() != cycle.Strong {
		return reached, err
	}
	excused, err := e.gather(ctx, e.workers[:1], hull, e.merge(), func(w *worker) {
		for i := range w.out.Flags {
			if !w.enables(c, i) {
				w.sorter.Add(w.batch.At(i))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return e.consume(ctx, e.merge(), reached, excused)
}

// reachable takes seeds over, and returns them with all that they lead to inside hull.
func (e *Engine) reachable(ctx context.Context, hull, seeds sorted.Run) (sorted.Run, error) {
	s := e.Resume(StartAt(seeds), Bounds{Within: []sorted.Run{hull}})
	defer s.Close()
	for !s.Over {
		if err := s.Step(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.Fold(ctx, s.Levels.Len()); err != nil {
		return nil, err
	}
	all, err := e.merge().Join(ctx, s.Visited.Runs()...)
	if err != nil {
		return nil, err
	}
	return all, s.Drop(e.blobs)
}
