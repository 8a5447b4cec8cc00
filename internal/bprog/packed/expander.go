package packed

import (
	"context"
	"slices"

	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/engine/gate"
	"github.com/plait-go/plait/internal/engine/search"
)

// An Expander expands a state from the columns if they have all that it takes, and
// otherwise from the tables, filling in the columns as it goes.
type Expander struct {
	model    *Model
	pass     *gate.Pass
	view     *global.View
	ahead    *global.View // for the targets of the state that view has judged
	pruned   int
	finisher finisher

	groups    []group
	tracker   *tracker   // nil while the groups are few
	shortcuts []shortcut // by event
	version   int        // of the layout that all those were made for

	// Scratch memory.
	words, target []uint64
	digests       []*global.Digest
	ids           []int32 // by b-thread: its local state, at least if its field is split
	tuple         []byte
	broken        []bool // by state of the batch: whether an invariant is false of it
	state, next   global.State
	_             [64]byte
}

// Pruned implements search.Pruner: it counts the steps that PruneNow dropped, and the
// states at which PruneNext stopped.
func (x *Expander) Pruned() int { return x.pruned }

// expand is Expand without the invariants.
func (x *Expander) expand(ctx context.Context, states *search.States, out *search.Expansion) error {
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
	width := max(m.layout.width(), out.Targets.Width)
	if len(words) < width {
		x.words = append(append(x.words[:0], words...), make([]uint64, width-len(words))...)
		words = x.words
	}
	listeners := m.Tables.Listeners()
	flags, candidates, ok := x.judge(words, len(listeners))
	if !ok {
		return false
	}
	out.Targets.Widen(width)
	first := len(out.Labels)
	labels := slices.Grow(out.Labels, len(candidates))[:first+len(candidates)]
	var source window
	copy(source[:], words)
	shortcuts := x.shortcutsFor(width, len(listeners))
	targets := slices.Grow(out.Targets.Words, width*len(candidates)+len(source))[:width*len(labels)+len(source)]
	n := first
	if width == 1 {
		n += m.stepOneWord(words[0], candidates, labels[first:], targets[first:])
	}
	for _, e := range candidates[n-first:] {
		labels[n] = uint32(e)
		var short *shortcut
		if int(e) < len(shortcuts) {
			if short = &shortcuts[e]; short.fits(&source, len(listeners[e])) {
				short.take(&source, (*window)(targets[n*width:]))
				n++
				continue
			}
		}
		if int(e) >= len(m.columns) || len(m.columns[e]) != len(listeners[e]) {
			return false
		}
		target := targets[n*width : (n+1)*width]
		if width == 1 {
			target[0] = words[0]
		} else {
			copy(target, words)
		}
		n++
		columns := m.columns[e]
		for i := range columns {
			c := &columns[i]
			id := c.of(words)
			if c.split {
				id = x.ids[c.field]
			}
			if int(id) < len(c.deltas) && c.deltas[id] != elsewhere {
				target[c.word] ^= c.deltas[id]
				continue
			}
			switch m.apply(columns[i:], words, target) {
			case unknown:
				return false
			case pruned:
				n--
				short = nil
			}
			break
		}
		if short != nil {
			short.remember(m.layout, listeners[e], &source, target)
		}
	}
	x.count(flags, len(labels)-n)
	out.Labels, out.Targets.Words = labels[:n], targets[:n*width]
	out.Close(flags)
	return true
}

// stepOneWord is fast's loop for a state of one word, which stays in a register. It stops at
// the first event that is more than a delta for each listener, and returns how many it has taken.
func (m *Model) stepOneWord(source uint64, events []int32, labels []uint32, targets []uint64) int {
	byEvent, listeners := m.columns, m.Tables.Listeners()
	for n, e := range events {
		if int(e) >= len(byEvent) || len(byEvent[e]) != len(listeners[e]) {
			return n
		}
		target := source
		columns := byEvent[e]
		for i := range columns {
			c := &columns[i]
			id := source >> (c.shift % 64) & c.mask
			if c.split || id >= uint64(len(c.deltas)) || c.deltas[id] == elsewhere {
				return n
			}
			target ^= c.deltas[id]
		}
		labels[n] = uint32(e)
		targets[n] = target
	}
	return len(events)
}

// judge is global.View.JudgeKnown for a packed state.
func (x *Expander) judge(words []uint64, events int) (flags search.Flags, candidates []int32, ok bool) {
	m := x.model
	if len(m.spawnedSets) > 1 && m.SpawnedSetNumber(words) != 0 {
		return 0, nil, false
	}
	if x.version != m.layout.version {
		x.adaptToLayout()
	}
	if x.tracker != nil && x.tracker.credit > 0 {
		return x.judgeByTracker(words, events)
	}
	for i := range x.groups {
		g := &x.groups[i]
		index := g.of(words)
		if g.split {
			index = m.layout.get(words, int(g.field))
			x.ids[g.field] = index
		}
		var d *global.Digest
		if int(index) < len(g.digests) {
			d = g.digests[index]
		}
		if d == nil || d.Stale(events) {
			d = x.digest(g, index, words, events)
		}
		if d == nil {
			return 0, nil, false
		}
		x.digests[i] = d
	}
	if flags, candidates, ok = x.view.JudgeDigests(x.digests, events); ok {
		return flags, candidates, true
	}
	x.state = m.Unpack(words, x.state)
	return x.view.JudgeKnown(x.state)
}

func (x *Expander) adaptToLayout() {
	m := x.model
	x.version = m.layout.version
	x.groups = m.layout.groups(m.own)
	x.digests = make([]*global.Digest, len(x.groups))
	x.ids = make([]int32, m.own)
	x.shortcuts = nil
	if x.tracker == nil && len(x.groups) > fewGroups {
		x.tracker = &tracker{board: x.view.NewBoard(), credit: maxCredit}
	}
	if x.tracker != nil {
		x.tracker.relayOut(m.layout, m.own)
	}
}

// apply makes the columns' moves from words in target, whatever form they have.
// It returns 0, pruned or unknown.
func (m *Model) apply(columns []column, words, target []uint64) (outcome move) {
	for i := range columns {
		c := &columns[i]
		id := m.layout.get(words, int(c.field))
		if int(id) < len(c.deltas) && c.deltas[id] != elsewhere {
			target[c.word] ^= c.deltas[id]
			continue
		}
		switch mv := c.find(id); mv {
		case pruned:
			return pruned
		case unknown:
			outcome = unknown // unless a later b-thread prunes the step
		default:
			m.layout.flip(target, int(c.field), uint64(mv))
		}
	}
	return outcome
}

func (x *Expander) count(flags search.Flags, dropped int) {
	x.pruned += dropped
	if flags&learn.PrunedNext != 0 {
		x.pruned++
	}
}

// slow expands any state, learning what that takes.
func (x *Expander) slow(ctx context.Context, words []uint64, out *search.Expansion) error {
	m := x.model
	m.slowStates++
	x.state = m.Unpack(words, x.state)
	flags, candidates, err := x.view.Judge(x.state)
	if err != nil {
		return err
	}
	if err := x.sweep(candidates); err != nil {
		return err
	}
	dropped := 0
	large := len(x.state) == m.own && slices.ContainsFunc(x.state, (*learn.Local).Large)
	if large {
		candidates = candidates[x.retraceAlone(words, candidates, out):]
	}
	for _, e := range candidates {
		if large && x.retrace(words, e) {
			out.Add(uint32(e), x.target)
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		next, err := m.After(x.state, e, x.next)
		if runaway := global.IsRunaway(err); runaway != nil {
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
		if m.Frozen && next != nil && !m.knowsSpawned(next) {
			return learn.ErrUnknown
		}
		if next == nil {
			dropped++
		} else {
			x.next = next
			x.target = m.Pack(next, x.target)
			out.Add(uint32(e), x.target)
		}
		if err := x.recycle(next); err != nil {
			return err
		}
		m.record(x.state, e, next)
		if m.Watch != nil && !m.Frozen {
			if err := m.Watch(ctx, next); err != nil {
				return err
			}
		}
	}
	x.count(flags, dropped)
	out.Close(flags)
	return nil
}

// record enters a learned step in the coverage and the columns. Of a pruned step, for
// which next is nil, only the prune is entered: the other moves did not happen.
func (m *Model) record(state global.State, e int32, next global.State) {
	columns := m.columnsOf(e)
	if next != nil {
		if len(columns) == 0 || !columns[0].woke {
			m.Coverage.Chosen[e] = true
		}
		m.Coverage.reach(next[m.own:])
		for _, l := range state[m.own:] {
			if _, woke := l.Known(e); woke {
				m.Coverage.Woke[l.Table] = true
			}
		}
	}
	for i := range columns {
		c := &columns[i]
		l := state[c.field]
		switch step, woke := l.Known(e); {
		case c.has(l.ID):
		case woke && step.Next.Flags&learn.PrunedNow != 0:
			m.enter(c, l, pruned)
		case next == nil:
		case !woke:
			m.enter(c, l, 0)
		default:
			if !c.woke {
				c.woke = true
				m.Coverage.Woke[l.Table] = true
			}
			m.Coverage.Reach(step.Next)
			if len(step.Spawned) == 0 { // spawning stays the slow path's job
				m.enter(c, l, move(l.ID^step.Next.ID))
			}
		}
	}
}
