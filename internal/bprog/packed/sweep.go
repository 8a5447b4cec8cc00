package packed

import (
	"slices"

	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/engine/search"
)

// sweep learns together the steps that the candidates of x.state make in its large b-threads.
func (x *Expander) sweep(candidates []int32) error {
	for _, l := range x.state {
		if l.Large() {
			if err := x.model.Tables.Sweep(l, candidates, x); err != nil {
				return err
			}
		}
	}
	return nil
}

// Finisher implements learn.Guide for x.state. The state after e is judged ahead of its turn, if
// that takes no learning.
func (x *Expander) Finisher(e int32, next *learn.Local) int32 {
	if len(x.state) != x.model.own {
		return -1
	}
	x.next = append(x.next[:0], x.state...)
	for i, l := range x.state {
		if i == next.Table.Index {
			x.next[i] = next
		} else if step, woke := l.Known(e); woke && step.Spawned == nil && step.Next.Flags&learn.PrunedNow == 0 {
			x.next[i] = step.Next
		} else if answer := l.Lookup(e); answer == 0 || answer.Moves() {
			return -1
		}
	}
	_, candidates, _ := x.viewAhead().JudgeKnown(x.next)
	return x.finisher.choose(next, candidates)
}

func (x *Expander) viewAhead() *global.View {
	if x.ahead == nil {
		x.ahead = x.model.NewView()
	}
	return x.ahead
}

// recycle frees the actors that have stayed at new local states of a large b-thread.
func (x *Expander) recycle(state global.State) error {
	for _, l := range state {
		if !l.Recyclable() || x.model.Coverage.Has(l) {
			continue
		}
		_, candidates, err := x.viewAhead().Judge(state)
		if err != nil {
			return err
		}
		if e := x.finisher.choose(l, candidates); e >= 0 {
			err = x.model.Tables.Recycle(l, e)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A finisher chooses the events with which actors finish their rounds. Such a step is learned for
// nothing if it leads to a known round, and wasted if not. In a protocol some events, such as to send
// a message again, nearly always do. So it stays with one for as long as that works, and then tries others in turn.
type finisher struct {
	last   *learn.Local // or nil
	event  int32        // that was chosen there
	misses int
}

// choose returns one of the candidates that wakes l, or -1.
func (f *finisher) choose(l *learn.Local, candidates []int32) int32 {
	first := -1
	if f.last != nil && f.last.Knows(f.event) {
		first = slices.Index(candidates, f.event)
	}
	if first < 0 {
		first = f.misses
		f.misses++
	}
	for i := range candidates {
		e := candidates[(first+i)%len(candidates)]
		if l.Lookup(e)&(learn.Wakes|learn.Ends|learn.ReactionPanics) == learn.Wakes {
			f.last = l
			f.event = e
			return e
		}
	}
	return -1
}

// retrace makes x.target the state to which e leads from words, whose local states are x.state.
// It reports false unless that has nothing to add to the tables or the coverage, as with most
// steps of a large b-thread. x.state must have been judged, and have no spawned b-threads.
func (x *Expander) retrace(words []uint64, e int32) (ok bool) {
	m := x.model
	x.target = append(x.target[:0], words...)
	columns := m.columnsOf(e)
	for i := range columns {
		c := &columns[i]
		l := x.state[c.field]
		var mv move
		if step, woke := l.Known(e); woke {
			if !c.woke || step.Spawned != nil || !m.Coverage.Has(step.Next) {
				return false
			}
			ok = true
			m.fit(int(c.field), step.Next.ID)
			mv = move(l.ID ^ step.Next.ID)
		} else if answer := l.Lookup(e); answer == 0 || answer.Moves() {
			return false
		}
		for len(x.target) < m.layout.width() {
			x.target = append(x.target, 0)
		}
		m.layout.flip(x.target, int(c.field), uint64(mv))
		if m.caches(l) && !c.has(l.ID) {
			m.enter(c, l, mv)
		}
	}
	return ok
}

// retraceAlone adds the transitions of x.state to out, for as long as each only moves one large b-thread,
// which requests just the candidates. It returns how many those are. It is retrace with less to
// look up, and reads no local state that has been reached before, for that would miss the cache.
func (x *Expander) retraceAlone(words []uint64, candidates []int32, out *search.Expansion) (n int) {
	m := x.model
	field := slices.IndexFunc(x.state, func(l *learn.Local) bool { return l.Large() && l.OnlyRequests(candidates) })
	if field < 0 || m.Frozen || m.caches(x.state[field]) || x.state[field].Targets() == nil {
		return 0
	}
	l, table, listeners := x.state[field], m.tables[field], m.Tables.Listeners()
	targets := l.Targets()
	m.fit(field, max(0, slices.Max(targets)-1))
	x.target = append(x.target[:0], words...)
	for len(x.target) < m.layout.width() {
		x.target = append(x.target, 0)
	}
	at := l.ID
	for ; n < len(targets); n++ {
		e, to := candidates[n], targets[n]-1
		if to < 0 || len(listeners[e]) != 1 || int(e) >= len(m.columns) || len(m.columns[e]) == 0 || !m.columns[e][0].woke {
			break
		}
		if !m.Coverage.has(field, to) {
			next := table.Locals[to]
			if next.Flags&learn.PrunedNow != 0 || next.Recyclable() || table.Growth() > 0 {
				break
			}
			m.Coverage.Reach(next)
		}
		m.layout.flip(x.target, field, uint64(at^to))
		at = to
		out.Add(uint32(e), x.target)
	}
	return n
}
