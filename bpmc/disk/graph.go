package disk

import (
	"context"
	"runtime/debug"
	"strings"
	"time"

	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/search"
)

// A graph is the states of the program, or of a model that is derived from it. It is a stored.Graph.
type graph struct {
	*run
	engine   *external.Engine
	position *external.Position
}

func (g *graph) Needed() bool { return g.memory <= g.TooLittle }

// spill comes before each pass. That one is made shows that the graph did not fit in
// memory, which a later run then need not try.
func (g *graph) spill() error {
	if g.Needed() {
		return nil
	}
	g.TooLittle = g.memory
	debug.FreeOSMemory() // what the attempt in memory has left is not counted any more
	return g.store.explain(g.save())
}

// rest reports progress, and makes a checkpoint if one is due. That also gives back the
// space of the pages that have been dropped.
func (r *run) rest(waiting int) error {
	r.report(waiting)
	if time.Now().After(r.due) {
		return r.save()
	}
	return nil
}

func (g *graph) Do(passes func(*external.Engine, *external.Position) error) error {
	if err := g.spill(); err != nil {
		return err
	}
	g.engine.Rest = func() error { return g.rest(0) }
	return g.store.explain(passes(g.engine, g.position))
}

func (g *graph) Exists(ctx context.Context, key string, q external.Query) (bool, error) {
	err := g.spill()
	if err != nil {
		return false, err
	}
	hull := g.Hulls[key]
	if hull == nil {
		if hull, err = g.engine.NewHull(ctx, g.position, q); err != nil {
			return false, g.store.explain(err)
		}
		g.Hulls[key] = hull
	}
	g.engine.Rest = func() error { return g.rest(hull.States.Len()) }
	for err == nil && !hull.Tight(q) {
		if err := g.engine.Rest(); err != nil {
			return false, g.store.explain(err)
		}
		err = g.engine.Narrow(ctx, hull, q)
	}
	if err == nil || search.CutOf(ctx, err) != search.NotCut {
		if err := g.save(); err != nil {
			return false, g.store.explain(err)
		}
	}
	return len(hull.States) > 0, g.store.explain(err)
}

func (g *graph) Lasso(ctx context.Context, key string, q external.Query) (*external.Lasso, error) {
	lasso, err := g.engine.Lasso(ctx, g.position, g.Hulls[key], q)
	return lasso, g.store.explain(err)
}

func (g *graph) Derive(ctx context.Context, key string, m search.Model, bounds external.Bounds) (_ stored.Graph, _ search.Result, err error) {
	if err := g.spill(); err != nil {
		return nil, search.Result{}, err
	}
	d := &graph{run: g.run, engine: g.engine.For(m), position: g.Derived[key]}
	if d.position == nil {
		if d.position, err = d.engine.Start(); err != nil {
			return nil, search.Result{}, g.store.explain(err)
		}
		g.Derived[key] = d.position
	}
	reached, err := d.search(ctx, bounds)
	return d, reached, g.store.explain(err)
}

func (g *graph) Recall(key string) (answer int, known bool) {
	answer, known = g.Answers[key]
	return answer, known
}

func (g *graph) Settle(key string, answer int) error {
	g.Answers[key] = answer
	for name, hull := range g.Hulls {
		if strings.HasPrefix(name, key) {
			hull.States.Drop(g.cache)
			delete(g.Hulls, name)
		}
	}
	if position := g.Derived[key]; position != nil {
		if err := position.Drop(g.cache); err != nil {
			return g.store.explain(err)
		}
		delete(g.Derived, key)
	}
	return g.store.explain(g.save())
}

// search goes on to the end, or until it is cut.
func (g *graph) search(ctx context.Context, bounds external.Bounds) (reached search.Result, err error) {
	err = g.advance(ctx, bounds)
	reached = g.position.Result()
	if err == nil && g.position.Found {
		reached.Found, err = g.engine.Path(ctx, &g.position.Levels, bounds.Stop)
	}
	return reached, err
}

func (g *graph) advance(ctx context.Context, bounds external.Bounds) (cut error) {
	s := g.engine.Resume(g.position, bounds)
	defer s.Close()
	for !s.Over && cut == nil {
		if cut = s.Step(ctx); cut != nil && search.CutOf(ctx, cut) == search.NotCut {
			return cut
		}
		g.peak = max(g.peak, s.Peak()+g.cache.Bytes())
		g.report(s.Result().Frontier)
		if s.Over || cut != nil || time.Now().After(g.due) {
			if err := s.Settle(); err != nil {
				return err
			}
			if err := g.save(); err != nil {
				return err
			}
		}
	}
	return cut
}
