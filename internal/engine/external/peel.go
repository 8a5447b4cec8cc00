package external

import (
	"cmp"
	"context"

	"github.com/plait-go/plait/internal/engine/external/sorted"
)

// peel returns the states of hull that a cycle inside it leads to. As in a
// topological sort, it counts the ways into each state and removes those with none
// left, so each state is expanded at most twice, however long the chains.
func (e *Engine) peel(ctx context.Context, hull sorted.Run) (sorted.Run, error) {
	p := peeling{engine: e, finder: sorted.NewCursor(e.blobs, hull), column: newColumn[uint32](e, hull, 1)}
	if _, err := p.count(ctx, hull, 1); err != nil {
		return nil, err
	}
	sources, err := p.those(false)
	for err == nil && len(sources) > 0 {
		removed := sources
		sources, err = p.count(ctx, removed, -1)
		removed.Drop(e.blobs)
	}
	if err != nil {
		return nil, err
	}
	rest, err := p.those(true)
	p.drop()
	return rest, err
}

// A peeling has a count for each state of a hull.
type peeling struct {
	*column[uint32]
	engine *Engine
	finder *sorted.Cursor
}

// count adds change for each transition from some states into the hull, and returns
// the states whose count that makes 0.
func (p *peeling) count(ctx context.Context, from sorted.Run, change int) (sorted.Run, error) {
	e := p.engine
	merge := e.merge()
	merge.Repeats = true
	targets, err := e.gather(ctx, e.workers, from, merge, addTargets)
	if err != nil || len(targets) == 0 {
		return nil, err
	}
	defer targets.Drop(e.blobs)
	c, zero := sorted.NewCursor(e.blobs, targets), sorted.Writer{Blobs: e.blobs}
	p.finder.Seek(targets[0].First)
	for c.Seek(nil); c.State() != nil && p.err == nil; c.Next() {
		if p.finder.Has(c.State()) {
			count := p.at(p.finder.Position())
			if *count += uint32(change); *count == 0 {
				zero.Add(c.State())
			}
		}
	}
	run, err := zero.Close()
	return run, cmp.Or(p.err, c.Err(), p.finder.Err(), err)
}

// those returns the states that have a way in, or those that have none.
func (p *peeling) those(entered bool) (sorted.Run, error) {
	c, w := p.finder, sorted.Writer{Blobs: p.engine.blobs}
	for c.Seek(nil); c.State() != nil && p.err == nil; c.Next() {
		if (*p.at(c.Position()) > 0) == entered {
			w.Add(c.State())
		}
	}
	run, err := w.Close()
	return run, cmp.Or(p.err, c.Err(), err)
}
