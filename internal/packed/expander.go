package packed

import (
	"context"
	"slices"

	"github.com/plait-go/plait/internal/gate"
	"github.com/plait-go/plait/internal/learn"
	"github.com/plait-go/plait/internal/search"
)

// An Expander expands a state from the rows if they have all that it takes, and
// otherwise from the tables, filling in the rows as it goes.
type Expander struct {
	model  *Model
	pass   *gate.Pass
	view   *learn.View
	pruned int

	words []uint64    // the state being expanded, at the layout's width
	ids   []int32     // its fields
	state learn.State // its own b-threads

	whole, next learn.State // for the slow path
	target      []uint64
	_           [64]byte
}

// Expand implements search.Expander.
func (x *Expander) Expand(ctx context.Context, states *search.States, out *search.Expansion) error {
	for i, n := 0, states.Len(); i < n; {
		x.pass.Lock()
		for i < n && x.fast(states.At(i), out) {
			i++
		}
		x.pass.Unlock()
		if i == n {
			break
		}
		// Misses come in runs, so finish the batch while the others wait anyway.
		err := x.model.gate.Alone(func() error {
			for ; i < n; i++ {
				if x.fast(states.At(i), out) {
					continue
				}
				if err := x.slow(ctx, states.At(i), out); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fast expands a state and returns true, or leaves out as it was.
func (x *Expander) fast(words []uint64, out *search.Expansion) bool {
	m := x.model
	width := m.layout.width()
	if len(words) < width {
		x.words = append(append(x.words[:0], words...), make([]uint64, width-len(words))...)
		words = x.words
	}
	if !x.decode(words) {
		return false
	}
	flags, candidates, ok := x.view.Peek(x.state)
	if !ok {
		return false
	}
	out.Targets.Widen(width)
	width = out.Targets.Width
	labels, targets := out.Labels, slices.Grow(out.Targets.Words, width*len(candidates))
	for _, e := range candidates {
		target := targets[len(targets) : len(targets)+width]
		if width == 1 {
			target[0] = words[0]
		} else {
			clear(target[copy(target, words):])
		}
		switch x.apply(e, target) {
		case unknown:
			return false
		case 0:
			labels, targets = append(labels, uint32(e)), targets[:len(targets)+width]
		}
	}
	x.count(flags, len(candidates)-(len(labels)-len(out.Labels)))
	out.Labels, out.Targets.Words = labels, targets
	out.Close(flags)
	return true
}

// decode fills in ids and state, and reports whether the crowd is empty.
func (x *Expander) decode(words []uint64) bool {
	m, ids := x.model, x.ids
	for i, segments := range m.layout.fields {
		ids[i] = segments[0].of(words)
	}
	for i := range m.layout.extra {
		s := &m.layout.extra[i]
		ids[s.field] |= s.of(words)
	}
	for i := range x.state {
		x.state[i] = m.Tables.Threads[i].Locals[ids[i]]
	}
	return ids[len(x.state)] == 0
}

// apply makes e's moves in target, and returns 0, pruned or unknown.
func (x *Expander) apply(e int32, target []uint64) (outcome int32) {
	m := x.model
	for _, thread := range m.Tables.Listeners[e] {
		switch mv := m.rows[thread][x.ids[thread]].find(e); {
		case mv.word >= 0:
			target[mv.word] ^= mv.delta
		case mv.word == spread:
			m.layout.flip(target, int(thread), mv.delta)
		case mv.word == pruned:
			return pruned
		default:
			outcome = unknown // unless a later b-thread prunes the step
		}
	}
	return outcome
}

func (x *Expander) count(flags search.Flags, dropped int) {
	if x.pruned += dropped; flags&learn.PrunedNext != 0 {
		x.pruned++
	}
}

// slow expands any state, learning what that takes.
func (x *Expander) slow(ctx context.Context, words []uint64, out *search.Expansion) error {
	m := x.model
	x.whole = m.Unpack(words, x.whole)
	flags, candidates, err := x.view.Look(x.whole)
	if err != nil {
		return err
	}
	dropped := 0
	for _, e := range candidates {
		if err := ctx.Err(); err != nil {
			return err
		}
		next, err := m.Tables.After(x.whole, e, x.next)
		if runaway := learn.IsRunaway(err); runaway != nil {
			if m.Runaway == nil {
				m.Runaway = runaway
			}
			if m.Lenient {
				flags |= search.Partial
				continue
			}
		}
		if err != nil {
			return err
		}
		if next == nil {
			dropped++
		} else {
			x.next, x.target = next, m.Pack(next, x.target)
			out.Add(uint32(e), x.target)
		}
		m.record(x.whole, e, next)
	}
	x.count(flags, dropped)
	out.Close(flags)
	return nil
}

// record enters a learned step in the coverage and the rows. Of a pruned step, for
// which next is nil, only the prune is entered: the other moves did not happen.
func (m *Model) record(state learn.State, e int32, next learn.State) {
	if next != nil {
		m.Coverage.Chosen[e] = true
		m.Coverage.reach(next[len(m.rows):])
		for _, l := range state[len(m.rows):] {
			if _, woke := l.Known(e); woke {
				m.Coverage.Woke[l.Table] = true
			}
		}
	}
	for _, thread := range m.Tables.Listeners[e] {
		l := state[thread]
		r := &m.rows[thread][l.ID]
		if r.find(e).word != unknown {
			continue
		}
		mv := move{key: e + 1}
		step, woke := l.Known(e)
		switch {
		case woke && step.Next.Flags&learn.PrunedNow != 0:
			mv.word = pruned
		case next == nil:
			continue
		case woke:
			m.Coverage.Woke[l.Table], m.Coverage.Reached[step.Next] = true, true
			if len(step.Spawned) > 0 {
				continue // the crowd changes, which is the slow path's job
			}
			var ok bool
			bits := uint64(l.ID ^ step.Next.ID)
			if mv.word, mv.delta, ok = m.layout.oneWord(int(thread), bits); !ok {
				mv.word, mv.delta = spread, bits
			}
		}
		// A small table can afford rows in which events seldom collide.
		slots := 4
		if len(l.Table.Locals) <= 64 {
			slots = 64
		}
		m.bytes.Add(int64(r.add(mv, slots)) * 16)
	}
}
