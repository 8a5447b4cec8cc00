package external

import (
	"cmp"
	"context"
	"math"

	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/engine/stateset"
)

// A decomposition finds the strongly connected components of a hull, by sorting and passes.
//
// Each state has a random rank, and in each round those of the highest ranks are pivots.
// A state takes the highest rank of the pivots that lead to it, and that of those which it
// leads to. If the two are one, it is in that pivot's component. A transition between states
// that differ in either is in no component, and is dropped. So the graph falls apart as a list
// does in quicksort, in a logarithmic number of rounds (Blelloch, Gu, Shun and Sun, SPAA 2016).
type decomposition struct {
	engine *Engine
	states sorted.Run
	width  int // of the widest state
	// forward has the transitions that are left, as the numbers of a source and a target,
	// and backward has them the other way round.
	forward, backward sorted.Run
	// Between two rounds these are equal: a state's component, or 0 if none is known.
	above, below *column[uint64]
	record       []uint64 // scratch memory
}

// A state's number is its page and its index there, so numbers are in the order of the states.
const indexBits = 24

func number(page, index int) uint64 { return uint64(page)<<indexBits | uint64(index) }

func of(c *column[uint64], number uint64) *uint64 {
	return c.at(int(number>>indexBits), int(number%(1<<indexBits)))
}

// rank is one to one, and never 0. It is the last step of SplitMix64.
func rank(number uint64) uint64 {
	x := number + 1
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// decompose leaves the component 0 only to states that are on no cycle. Call drop after use.
func (e *Engine) decompose(ctx context.Context, hull sorted.Run) (*decomposition, error) {
	const growth = 16 // of the pivots, from round to round
	d := &decomposition{engine: e, states: hull, width: 1, above: newColumn[uint64](e, hull, 2), below: newColumn[uint64](e, hull, 2)}
	err := d.each(ctx, hull, func(state []uint64) { d.width = max(d.width, len(state)) })
	if err == nil {
		err = d.listTransitions(ctx)
	}
	for statesToAPivot := uint64(hull.Len()) / 2; err == nil && len(d.forward) > 0; statesToAPivot /= growth {
		err = d.round(ctx, math.MaxUint64-math.MaxUint64/max(1, statesToAPivot))
	}
	return d, cmp.Or(err, d.above.err, d.below.err)
}

func (d *decomposition) drop() {
	d.above.drop()
	d.below.drop()
	d.forward.Drop(d.engine.blobs)
	d.backward.Drop(d.engine.blobs)
	d.engine.freeSorters()
}

// put adds a record to those that take will return.
func (d *decomposition) put(record ...uint64) { d.engine.workers[0].sorter.Add(record) }

// take returns the records in order, without repeats.
func (d *decomposition) take(ctx context.Context, failure error) (sorted.Run, error) {
	runs, err := d.engine.flush()
	if err = cmp.Or(failure, err); err != nil || len(runs) == 0 {
		return nil, err
	}
	return d.engine.consume(ctx, d.engine.merge(), runs...)
}

// each visits the records of a run.
func (d *decomposition) each(ctx context.Context, run sorted.Run, visit func([]uint64)) error {
	var page sorted.States
	for i := range run {
		if err := cmp.Or(ctx.Err(), run[i].Read(d.engine.blobs, &page), d.engine.rest()); err != nil {
			return err
		}
		for j := range page.Len() {
			visit(page.At(j))
		}
	}
	return nil
}

// pad appends a state to the record, as exactly width words.
func (d *decomposition) pad(state []uint64) {
	state = state[:min(len(state), d.width)]
	d.record = append(append(d.record, state...), make([]uint64, d.width-len(state))...)
}

// follow takes some words along the transitions. send appends them to the record for the
// i-th state of the worker's batch and its j-th transition, or declines. arrive is given them
// in the order of the targets, with the target's number if that is in the hull.
func (d *decomposition) follow(ctx context.Context, send func(w *worker, i, j int, source uint64) bool, arrive func(words []uint64, target uint64, inside bool)) error {
	e := d.engine
	e.freeSorters()
	page, index := 0, 0
	sent, err := e.scan(ctx, d.states, func(w *worker, i int) {
		for j, end := w.out.Span(i); j < end; j++ {
			target := stateset.Trim(w.out.Targets.At(j))
			d.record = append(d.record[:0], uint64(max(0, len(target)-d.width))) // no state of the hull is wider
			d.pad(target)
			if send(w, i, j, number(page, index)) {
				w.sorter.Add(d.record)
			}
		}
		if index++; index == d.states[page].Count {
			page, index = page+1, 0
		}
	})
	if err != nil {
		return err
	}
	defer sent.Drop(e.blobs)
	e.freeSorters()
	finder := sorted.NewCursor(e.blobs, d.states)
	finder.Seek(nil)
	err = d.each(ctx, sent, func(record []uint64) {
		if words := record[1+d.width:]; record[0] == 0 && finder.Has(record[1:1+d.width]) {
			arrive(words, number(finder.Position()), true)
		} else {
			arrive(words, 0, false)
		}
	})
	return cmp.Or(err, finder.Err())
}

func (d *decomposition) listTransitions(ctx context.Context) error {
	backward := sorted.Writer{Blobs: d.engine.blobs}
	err := d.follow(ctx, func(_ *worker, _, _ int, source uint64) bool {
		d.record = append(d.record, source)
		return true
	}, func(source []uint64, target uint64, inside bool) {
		if inside {
			d.put(source[0], target)
			backward.Add([]uint64{target, source[0]})
		}
	})
	return d.keep(ctx, &backward, err)
}

// keep replaces the transitions by those that have been put, and written backward.
func (d *decomposition) keep(ctx context.Context, backward *sorted.Writer, failure error) (err error) {
	d.forward.Drop(d.engine.blobs)
	d.backward.Drop(d.engine.blobs)
	d.backward, err = backward.Close()
	d.forward, err = d.take(ctx, cmp.Or(failure, err))
	return err
}

// round finds the components of the states whose ranks are at least leastPivot.
func (d *decomposition) round(ctx context.Context, leastPivot uint64) error {
	if err := d.spread(ctx, d.forward, d.above, leastPivot); err != nil {
		return err
	}
	if err := d.spread(ctx, d.backward, d.below, leastPivot); err != nil {
		return err
	}
	if err := d.dropTransitions(ctx); err != nil {
		return err
	}
	for page := range d.states {
		for index := range d.states[page].Count {
			if above, below := d.above.at(page, index), d.below.at(page, index); *above != *below {
				*above, *below = 0, 0
			}
		}
	}
	return cmp.Or(d.above.err, d.below.err)
}

// spread gives each state the highest rank of the pivots that lead to it. A message is a
// state's number and the complement of a rank, so that the highest comes first.
func (d *decomposition) spread(ctx context.Context, transitions sorted.Run, ranks *column[uint64], leastPivot uint64) error {
	wave, err := d.take(ctx, d.each(ctx, transitions, func(t []uint64) {
		for _, state := range t[:2] {
			if r := rank(state); r >= leastPivot {
				d.put(state, ^r)
			}
		}
	}))
	onward := sorted.NewCursor(d.engine.blobs, transitions)
	for err == nil && len(wave) > 0 {
		onward.Seek(wave[0].First[:min(1, len(wave[0].First))])
		err = d.each(ctx, wave, func(message []uint64) {
			highest := of(ranks, message[0])
			if ^message[1] <= *highest {
				return
			}
			*highest = ^message[1]
			for onward.Has(message[:1]); onward.State() != nil && onward.State()[0] == message[0]; onward.Next() {
				d.put(onward.State()[1], message[1])
			}
		})
		wave.Drop(d.engine.blobs)
		wave, err = d.take(ctx, cmp.Or(err, onward.Err(), ranks.err))
	}
	return err
}

// dropTransitions keeps those that may be in a component which is not yet known. One word
// stands for both of a state's ranks: to keep a transition in vain does no harm.
func (d *decomposition) dropTransitions(ctx context.Context) error {
	class := func(state uint64) (_ uint64, open bool) {
		above, below := *of(d.above, state), *of(d.below, state)
		return above - below, above != below || above == 0
	}
	sent, err := d.take(ctx, d.each(ctx, d.forward, func(t []uint64) {
		if ours, open := class(t[0]); open {
			d.put(t[1], t[0], ours)
		}
	}))
	if err != nil {
		return err
	}
	defer sent.Drop(d.engine.blobs)
	d.engine.freeSorters()
	backward := sorted.Writer{Blobs: d.engine.blobs}
	return d.keep(ctx, &backward, d.each(ctx, sent, func(t []uint64) {
		if theirs, open := class(t[0]); open && theirs == t[2] {
			d.put(t[1], t[0])
			backward.Add(t[:2])
		}
	}))
}
