package external

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/engine/memory"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/stateset"
)

// Bounds say where a search ends. The zero value searches everything.
type Bounds struct {
	Stop                search.Flags
	MaxStates, MaxDepth int
	// No state is entered that is in a run of Without, or not in each of Within.
	Without, Within []sorted.Run
}

// A Search is a breadth-first search under way.
//
// Every state met is in Visited or in recent, a hash set that stops most repeats
// before they are sorted. For as long as all states fit there, Visited stays small
// and merging has nothing to look up. When recent is full it is emptied, and the
// levels that it stood for are folded into Visited.
type Search struct {
	*Position
	Bounds
	// Pause is the longest that a Step should take over expanding; 0 is a quarter second.
	Pause time.Duration

	engine  *Engine
	budget  *memory.Budget
	charged int64 // for the model
	peak    int64
	recent  *stateset.Set
	writers []*stateset.Writer
	full    atomic.Bool
	foldTo  int // how many levels recent does not stand for
	sieve   *sorted.Merge
}

// Start returns the position of a search from the model's initial state.
func (e *Engine) Start() (*Position, error) {
	seeds, err := e.only(e.model.Initial())
	return StartAt(seeds), err
}

// StartAt returns the position of a search from some states. It takes the run over.
func StartAt(seeds sorted.Run) *Position {
	return &Position{Levels: Levels{Loose: []sorted.Run{seeds}}, States: seeds.Len()}
}

// Resume returns a search that goes on from p, and keeps it up to date. Call Close after use.
func (e *Engine) Resume(p *Position, b Bounds) *Search {
	s := &Search{Position: p, Bounds: b, engine: e, budget: memory.NewBudget(max(1, e.limit-2*e.sortBytes()))}
	for _, w := range e.workers {
		w.sorter.Repeats = false
	}
	if s.forget(); len(p.Successors) == 0 {
		s.foldTo--
	}
	return s
}

// Close gives back the search's memory.
func (s *Search) Close() { s.recent.Free() }

// Peak returns the most memory that the search has held.
func (s *Search) Peak() int64 { return max(s.peak, s.budget.Used()) }

func (s *Search) forget() {
	if s.recent != nil {
		s.recent.Free()
	}
	s.recent, s.writers = stateset.New(s.budget), s.writers[:0]
	for range s.engine.workers {
		s.writers = append(s.writers, s.recent.NewWriter())
	}
	s.full.Store(false)
	s.foldTo = s.Levels.Len() + 1 // the next level has been begun
}

// Settle makes the Position whole. It can be saved after a Step that gave no error,
// ctx's error, or memory.ErrExhausted, which means that the model alone is too large.
func (s *Search) Settle() error {
	runs, err := s.engine.flush()
	s.Successors = append(s.Successors, runs...)
	return err
}

// Step expands some of the frontier or, if that is done, makes the next level.
func (s *Search) Step(ctx context.Context) error {
	if err := s.makeRoom(); err != nil {
		return err
	}
	if s.Expanded < len(s.Levels.Last()) {
		return s.expand(ctx)
	}
	if err := s.Settle(); err != nil {
		return err
	}
	return s.descend(ctx)
}

func (s *Search) makeRoom() error {
	s.peak = max(s.peak, s.budget.Used())
	size := s.engine.modelBytes()
	if size > s.engine.limit {
		return memory.ErrExhausted
	}
	if size = min(size, s.budget.Limit()); s.budget.Take(size-s.charged) != nil {
		s.forget()
		s.budget.Hold(size - s.charged)
	}
	if s.charged = size; s.full.Load() {
		s.forget()
	}
	return nil
}

// expand goes on until it is time for a pause. A page that is left half done is not
// counted; its successors do no harm, as they would be met anyway.
func (s *Search) expand(ctx context.Context) error {
	e, pages := s.engine, s.Levels.Last()[s.Expanded:]
	tallies := make([]*Tally, len(pages))
	pause := time.Now().Add(cmp.Or(s.Pause, time.Second/4))
	err := share(e.workers, len(pages), func(w *worker, i int) (bool, error) {
		t := Tally{Pruned: -search.PrunedBy(w.expander)}
		if err := e.expand(ctx, w, &pages[i], func(w *worker) { s.visit(w, &t) }); err != nil {
			return true, err
		}
		t.Pruned += search.PrunedBy(w.expander)
		tallies[i] = &t
		return t.Flags&s.Stop != 0 || s.full.Load() || e.modelBytes() > s.charged+e.limit/16 || time.Now().After(pause), nil
	})
	for i := 0; i < len(tallies) && tallies[i] != nil; i++ {
		s.Ahead, s.Expanded = s.Ahead.Plus(*tallies[i]), s.Expanded+1
	}
	if s.Ahead.Flags&s.Stop != 0 {
		s.Over, s.Found, s.Ahead = true, true, Tally{} // how much of the level was seen is chance
	}
	return err
}

func (s *Search) visit(w *worker, t *Tally) {
	t.Transitions += len(w.out.Labels)
	for _, flags := range w.out.Flags {
		t.Flags |= flags
	}
	if !s.full.Load() {
		if fresh, err := s.writers[w.index].Add(&w.out.Targets); err == nil {
			for _, i := range fresh {
				w.sorter.Add(w.out.Targets.At(int(i)))
			}
			return
		}
		s.full.Store(true)
	}
	addTargets(w)
}

func addTargets(w *worker) {
	for i := range w.out.Labels {
		w.sorter.Add(w.out.Targets.At(i))
	}
}

// descend makes the new states among the successors the frontier.
func (s *Search) descend(ctx context.Context) error {
	e := s.engine
	if err := s.Fold(ctx, min(s.foldTo, s.Levels.Len())); err != nil {
		return err
	}
	if s.sieve == nil {
		s.sieve = e.merge()
		s.sieve.Without, s.sieve.Within = slices.Concat(s.Without, s.Visited.Runs()), s.Within
	}
	next, err := e.consume(ctx, s.sieve, s.Successors...)
	if err == nil {
		next, err = s.Bound(e.blobs, s.Position, next)
	}
	if err != nil {
		return err
	}
	s.Successors, s.Behind, s.Ahead = nil, s.Behind.Plus(s.Ahead), Tally{}
	if s.Over = len(next) == 0; s.Over {
		return nil
	}
	s.States, s.Expanded = s.States+next.Len(), 0
	return s.Levels.Append(e.blobs, next)
}

// Bound returns as much of p's next level as the bounds allow, and notes a cut in p.
func (b *Bounds) Bound(blobs sorted.Blobs, p *Position, next sorted.Run) (sorted.Run, error) {
	room := next.Len()
	switch {
	case room > 0 && b.MaxDepth > 0 && p.Levels.Len() > b.MaxDepth:
		room, p.TooDeep = 0, true
	case b.MaxStates > 0 && p.States+room > b.MaxStates:
		room, p.Bounded = b.MaxStates-p.States, true
	default:
		return next, nil
	}
	defer next.Drop(blobs)
	c, w := sorted.NewCursor(blobs, next), sorted.Writer{Blobs: blobs}
	for c.Seek(nil); room > 0 && c.State() != nil; c.Next() {
		w.Add(c.State())
		room--
	}
	kept, err := w.Close()
	return kept, cmp.Or(c.Err(), err)
}

// Fold adds to Visited the levels before the given depth.
func (s *Search) Fold(ctx context.Context, depth int) error {
	if depth <= s.Folded {
		return nil
	}
	e := s.engine
	var layers []sorted.Layer
	err := e.regroup(&s.Levels, s.Folded, depth, func(run sorted.Run, borrowed bool) error {
		layers = append(layers, sorted.Layer{Run: run, Borrowed: borrowed})
		return nil
	})
	if err != nil {
		return err
	}
	visited, err := s.Visited.With(ctx, e.blobs, len(e.workers), layers...)
	if err == nil {
		s.Visited, s.Folded, s.sieve = visited, depth, nil
	}
	return err
}

// regroup yields the states of some levels in few runs: each long level, borrowed,
// and new runs for the short ones together.
func (e *Engine) regroup(levels *Levels, from, to int, yield func(run sorted.Run, borrowed bool) error) error {
	short := sorted.Sorter{Blobs: e.blobs, Bytes: e.workers[0].sorter.Bytes}
	var states search.States
	err := levels.Each(e.blobs, from, to, func(run sorted.Run) error {
		if len(run) != 1 {
			return yield(run, true)
		}
		err := run[0].Read(e.blobs, &states)
		for i := 0; i < states.Len() && err == nil; i++ {
			short.Add(states.At(i))
		}
		return err
	})
	runs, flushErr := short.Flush()
	err = cmp.Or(err, flushErr)
	for i := 0; i < len(runs) && err == nil; i++ {
		err = yield(runs[i], false)
	}
	return err
}
