package external

import (
	"context"
	"errors"
	"slices"

	"github.com/plait-go/plait/internal/engine/cycle"
	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/engine/search"
)

// A Lasso is a path from the initial state, and a cycle from where it ends.
type Lasso struct {
	Stem  []uint32 // labels
	Cycle []Step
	// Abridged says that the cycle is only a part of a globally fair one, which is too long.
	// It does meet the other conditions.
	Abridged bool
}

// A Step is a transition, without its target.
type Step struct {
	From  []uint64
	Label uint32
}

var errNotTight = errors.New("spill: a hull that should hold a fair cycle does not")

// Lasso returns a fair cycle in a hull that is tight and not empty.
//
// From a state it walks backward through a witness of each condition. If that state
// leads to where the walk has got to, the cycle is closed. If not, the walk has
// climbed to an earlier component, and starts again there, without the later ones.
func (e *Engine) Lasso(ctx context.Context, p *Position, h *Hull, q Query) (*Lasso, error) {
	hull := h.States
	start, _, err := e.shallowest(ctx, &p.Levels, hull)
	for climbed := false; err == nil; climbed = true {
		w := backwardWalk{engine: e, hull: hull, at: start}
		var closed bool
		if closed, err = w.round(ctx, &q); err != nil {
			break
		}
		below := hull
		if !closed {
			hull, err = e.above(ctx, hull, start)
		}
		if climbed {
			below.Drop(e.blobs)
		}
		if closed {
			slices.Reverse(w.steps)
			return e.finish(ctx, p, h, &q, w.steps)
		}
		start = w.at
	}
	return nil, err
}

// shallowest returns one of some states that is nearest to the start, and its depth.
func (e *Engine) shallowest(ctx context.Context, levels *Levels, states sorted.Run) ([]uint64, int, error) {
	among := e.merge()
	among.Within = []sorted.Run{states}
	for depth := range levels.Len() {
		level, err := levels.At(e.blobs, depth)
		if err == nil {
			level, err = among.Join(ctx, level)
		}
		if err != nil {
			return nil, 0, err
		}
		if level.Drop(e.blobs); len(level) > 0 {
			return level[0].First, depth, nil
		}
	}
	return nil, 0, errNotTight
}

// below returns the states of hull that state leads to.
func (e *Engine) below(ctx context.Context, hull sorted.Run, state []uint64) (sorted.Run, error) {
	seeds, err := e.only(state)
	if err != nil {
		return nil, err
	}
	return e.reachable(ctx, hull, seeds)
}

// above returns the states of hull that state does not lead to.
func (e *Engine) above(ctx context.Context, hull sorted.Run, state []uint64) (sorted.Run, error) {
	below, err := e.below(ctx, hull, state)
	if err != nil {
		return nil, err
	}
	defer below.Drop(e.blobs)
	rest := e.merge()
	rest.Without = []sorted.Run{below}
	return rest.Join(ctx, hull)
}

// finish makes a lasso of a cycle that meets the query's Kinds.
func (e *Engine) finish(ctx context.Context, p *Position, h *Hull, q *Query, steps []Step) (*Lasso, error) {
	levels, lasso := &p.Levels, &Lasso{Cycle: steps}
	if q.Global != nil {
		tour, err := e.tour(ctx, h.States, steps[0].From, q)
		if err != nil {
			return nil, err
		}
		lasso.Abridged = tour == nil
		if tour != nil {
			lasso.Cycle = tour
		}
	}
	goal, err := e.only(steps[0].From)
	if err != nil {
		return nil, err
	}
	_, depth, err := e.shallowest(ctx, levels, goal)
	if err != nil {
		return nil, err
	}
	stem, err := e.pathTo(ctx, levels, depth, goal)
	if err != nil {
		return nil, err
	}
	lasso.Stem = stem.Labels
	return lasso, nil
}

type backwardWalk struct {
	engine *Engine
	hull   sorted.Run
	at     []uint64
	steps  []Step // the last first
}

// round walks through every condition, and reports whether it came back to its start.
func (w *backwardWalk) round(ctx context.Context, q *Query) (closed bool, err error) {
	start, err := w.engine.only(w.at)
	for i := 0; i < len(q.Kinds) && err == nil; i++ {
		err = w.meet(ctx, condition{q, int32(i)})
	}
	if err == nil && len(w.steps) == 0 {
		err = w.stepBack(ctx, func(*worker, Step) bool { return true })
	}
	if err != nil {
		return false, err
	}
	return w.backTo(ctx, start)
}

// meet walks back through a witness of c. If c is strong there may be none: then
// no state that leads here enables it.
func (w *backwardWalk) meet(ctx context.Context, c condition) error {
	e, x := w.engine, w.engine.workers[0]
	if slices.ContainsFunc(w.steps, func(s Step) bool { return x.takes(c, s.From, s.Label) }) {
		return nil
	}
	seeds, err := e.witnesses(ctx, w.hull, c)
	if err != nil {
		return err
	}
	switch found, err := w.backTo(ctx, seeds); {
	case err != nil, !found && c.kind() == cycle.Strong:
		return err
	case !found:
		return errNotTight
	}
	x.batch = search.States{}
	x.batch.Append(w.at)
	if err := x.out.Fill(ctx, x.expander, &x.batch); err != nil || c.kind() == cycle.Weak && !x.enables(c, 0) {
		return err
	}
	return w.stepBack(ctx, func(x *worker, s Step) bool { return x.takes(c, s.From, s.Label) })
}

// stepBack takes one transition of the hull backward.
func (w *backwardWalk) stepBack(ctx context.Context, fits func(*worker, Step) bool) error {
	var found *Step
	for page := 0; page < len(w.hull) && found == nil; page++ {
		err := w.engine.expand(ctx, w.engine.workers[0], &w.hull[page], func(x *worker) {
			for i := range x.out.Flags {
				for j, end := x.out.Span(i); j < end && found == nil; j++ {
					if s := (Step{x.batch.At(i), x.out.Labels[j]}); sorted.Compare(x.out.Targets.At(j), w.at) == 0 && fits(x, s) {
						found = &Step{slices.Clone(s.From), s.Label}
					}
				}
			}
		})
		if err != nil {
			return err
		}
	}
	if found == nil {
		return errNotTight
	}
	w.at, w.steps = found.From, append(w.steps, *found)
	return nil
}

// backTo takes seeds over, and walks back to the nearest of them if one leads here.
func (w *backwardWalk) backTo(ctx context.Context, seeds sorted.Run) (found bool, err error) {
	e := w.engine
	s := e.Resume(StartAt(seeds), Bounds{Within: []sorted.Run{w.hull}})
	for err == nil && !s.Over {
		if found, err = e.holds(s.Levels.Last(), w.at); found || err != nil {
			break
		}
		err = s.Step(ctx)
	}
	if s.Close(); found && err == nil {
		err = w.follow(ctx, &s.Levels)
	}
	if err != nil {
		return false, err
	}
	return found, s.Drop(e.blobs)
}

// follow walks back from the last of some levels to the first.
func (w *backwardWalk) follow(ctx context.Context, levels *Levels) error {
	goal, err := w.engine.only(w.at)
	if err != nil {
		return err
	}
	path, err := w.engine.pathTo(ctx, levels, levels.Len()-1, goal)
	if err != nil {
		return err
	}
	for i, label := range slices.Backward(path.Labels) {
		w.at = path.States.At(i)
		w.steps = append(w.steps, Step{w.at, label})
	}
	return nil
}
