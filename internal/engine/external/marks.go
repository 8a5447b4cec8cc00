package external

import (
	"cmp"
	"context"

	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/engine/stateset"
)

// Marks are 64 bits for each state of a search. They answer as many questions of the
// form "can this state lead to one of those?" at once.
//
// That takes going backward, which a model cannot do. So the transitions are written
// down as pairs of a target and a source, sorted by target, and the marks spread
// along those in waves, each of which reads only the pages that it touches.
type Marks struct {
	engine *Engine
	states sorted.Run
	width  int // of the widest state
	finder *sorted.Cursor
	marks  *column[uint64]
	pair   []uint64 // scratch memory
}

// AllMarks is what a state has that may lead anywhere.
const AllMarks = ^uint64(0)

// NewMarks returns marks that are all 0. Call Drop after use.
func (e *Engine) NewMarks(ctx context.Context, p *Position) (*Marks, error) {
	var parts sorted.Set
	err := e.regroup(&p.Levels, 0, p.Levels.Len(), func(run sorted.Run, borrowed bool) error {
		parts = append(parts, sorted.Layer{Run: run, Borrowed: borrowed})
		return nil
	})
	if err != nil {
		return nil, err
	}
	defer parts.Drop(e.blobs)
	states, err := e.merge().Join(ctx, parts.Runs()...)
	if err != nil {
		return nil, err
	}
	m := &Marks{engine: e, states: states, width: 1, finder: sorted.NewCursor(e.blobs, states), marks: newColumn[uint64](e, states, 1)}
	for m.finder.Seek(nil); m.finder.State() != nil; m.finder.Next() {
		m.width = max(m.width, len(m.finder.State()))
	}
	return m, m.err()
}

// Drop gives back the marks' pages.
func (m *Marks) Drop() {
	m.marks.drop()
	m.states.Drop(m.engine.blobs)
	m.engine.freeSorters() // they have grown as wide as a pair
}

func (m *Marks) err() error { return cmp.Or(m.marks.err, m.finder.Err()) }

// find returns the marks of a state that is not less than the last one sought, or nil
// if the search has not seen it.
func (m *Marks) find(state []uint64) *uint64 {
	if !m.finder.Has(state) {
		return nil
	}
	return m.marks.at(m.finder.Position())
}

// Of returns the marks of one state.
func (m *Marks) Of(state []uint64) (uint64, error) {
	m.finder.Seek(state)
	if marks := m.find(state); marks != nil {
		return *marks, m.err()
	}
	return AllMarks, m.err()
}

// scan is Engine.scan over all the states, with their marks.
func (m *Marks) scan(ctx context.Context, visit func(w *worker, i int, marks *uint64)) (sorted.Run, error) {
	page, index := 0, 0
	run, err := m.engine.scan(ctx, m.states, func(w *worker, i int) {
		visit(w, i, m.marks.at(page, index))
		if index++; index == m.states[page].Count {
			page, index = page+1, 0
		}
	})
	return run, cmp.Or(err, m.err())
}

// Select returns the states that lack some mark, and pass a test.
func (m *Marks) Select(ctx context.Context, test func(n Node, marks uint64) bool) (sorted.Run, error) {
	return m.scan(ctx, func(w *worker, i int, marks *uint64) {
		if *marks != AllMarks && test(w.node(i), *marks) {
			w.sorter.Add(w.batch.At(i))
		}
	})
}

// Spread has seed replace the marks of each state, and then adds to them those of every
// state that it leads to. A state that the search has not seen has them all. Spread
// reports whether any state is left that lacks a mark.
func (m *Marks) Spread(ctx context.Context, seed func(n Node, old uint64) uint64) (lacking bool, err error) {
	open := 0 // the states that lack a mark
	pairs, err := m.scan(ctx, func(w *worker, i int, marks *uint64) {
		if *marks = seed(w.node(i), *marks); *marks == AllMarks {
			return
		}
		for j, end := w.out.Span(i); j < end; j++ {
			target := stateset.Trim(w.out.Targets.At(j))
			if len(target) > m.width {
				*marks = AllMarks
				return
			}
			m.pair = m.appendState(m.appendState(m.pair[:0], target), w.batch.At(i))
			w.sorter.Add(m.pair)
		}
		open++
	})
	if err != nil {
		return false, err
	}
	defer pairs.Drop(m.engine.blobs)
	reader := sorted.NewCursor(m.engine.blobs, pairs)
	for err = m.sendAll(ctx, reader); err == nil; {
		wave, filled, waveErr := m.receive(ctx)
		if open -= filled; waveErr != nil || len(wave) == 0 {
			return open > 0, waveErr
		}
		err = m.send(ctx, wave, reader)
	}
	_, _ = m.engine.flush() // err is the first
	return false, err
}

// appendState appends exactly width words.
func (m *Marks) appendState(words, state []uint64) []uint64 {
	state = state[:min(len(state), m.width)]
	return append(append(words, state...), make([]uint64, m.width-len(state))...)
}

// split returns a vector's first state, and the words that follow it.
func (m *Marks) split(vector []uint64) (state, rest []uint64) {
	return vector[:min(len(vector), m.width)], vector[min(len(vector), m.width):]
}

// post sends marks to a state. A message is the state, and then the marks.
func (m *Marks) post(state []uint64, marks uint64) {
	m.pair = append(m.appendState(m.pair[:0], state), marks)
	m.engine.workers[0].sorter.Add(m.pair)
}

// sendAll sends the marks of every target to its source.
func (m *Marks) sendAll(ctx context.Context, pairs *sorted.Cursor) error {
	m.finder.Seek(nil)
	for pairs.Seek(nil); pairs.State() != nil; pairs.Next() {
		target, source := m.split(pairs.State())
		if marks := m.find(target); marks == nil {
			m.post(source, AllMarks)
		} else if *marks != 0 {
			m.post(source, *marks)
		}
		if _, index := pairs.Position(); index == 0 && ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(pairs.Err(), m.err(), ctx.Err())
}

// send takes over a wave, and passes each of its messages on to the sources of its state.
func (m *Marks) send(ctx context.Context, wave sorted.Run, pairs *sorted.Cursor) error {
	defer wave.Drop(m.engine.blobs)
	c := sorted.NewCursor(m.engine.blobs, wave)
	first, _ := m.split(wave[0].First)
	pairs.Seek(first)
	for c.Seek(nil); c.State() != nil; c.Next() {
		state, marks := m.split(c.State())
		for pairs.Has(state); pairs.State() != nil; pairs.Next() {
			target, source := m.split(pairs.State())
			if sorted.Compare(target, state) != 0 {
				break
			}
			m.post(source, marks[0])
		}
		if _, index := c.Position(); index == 0 && ctx.Err() != nil {
			break
		}
	}
	return cmp.Or(c.Err(), pairs.Err(), ctx.Err())
}

// receive delivers the messages. It returns the next wave, which has the marks that were
// new to each state, and how many states now have them all.
func (m *Marks) receive(ctx context.Context) (wave sorted.Run, filled int, err error) {
	e := m.engine
	runs, err := e.flush()
	if err != nil || len(runs) == 0 {
		return nil, 0, err
	}
	messages, err := e.consume(ctx, e.merge(), runs...)
	if err != nil {
		return nil, 0, err
	}
	defer messages.Drop(e.blobs)
	c, next := sorted.NewCursor(e.blobs, messages), sorted.Writer{Blobs: e.blobs}
	first, _ := m.split(messages[0].First)
	m.finder.Seek(first)
	for c.Seek(nil); c.State() != nil; {
		state, _ := m.split(c.State())
		m.pair = m.appendState(m.pair[:0], state)
		sent := m.gather(c, m.pair)
		marks := m.find(m.pair)
		if marks == nil {
			return nil, 0, cmp.Or(m.err(), errUnrepeatable)
		}
		if news := sent &^ *marks; news != 0 {
			next.Add(append(m.pair, news))
			if *marks |= news; *marks == AllMarks {
				filled++
			}
		}
	}
	wave, err = next.Close()
	return wave, filled, cmp.Or(err, c.Err(), m.err(), e.rest())
}

// gather moves past the messages to one state, and returns all their marks.
func (m *Marks) gather(messages *sorted.Cursor, state []uint64) (sent uint64) {
	for ; messages.State() != nil; messages.Next() {
		to, marks := m.split(messages.State())
		if sorted.Compare(to, state) != 0 {
			break
		}
		sent |= marks[0]
	}
	return sent
}
