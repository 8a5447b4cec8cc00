package factored

import (
	"slices"

	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/selection"
	"github.com/plait-go/plait/internal/engine/symbolic"
)

// An event has the b-threads that answer to it, and the rules that need their consent.
type event struct {
	number    int32
	requested bool // or owed
	parties   []*party
	partyOf   map[*thread]*party
	rules     []*symbolic.Rule
}

// A party is a b-thread that, in some local state, an event moves or is blocked by.
type party struct {
	*thread
	event *event
	// parts has its part in an offer by each side. The environment cannot block the program's.
	parts  [2]*symbolic.Part
	tiers  []int // of its offers
	panics bool  // a predicate in its Block does, in some local state
}

// An offer is a b-thread's request for an event, in its Request clauses or in one Fallback,
// or else its debt: the event of one of its timers, or an outcome of an effect's call.
type offer struct {
	*party
	tier int
}

// owedTier is the tier of a debt.
const owedTier = -1

// turn returns the side in whose turn an offer counts. A debt is paid from outside, and an
// abrupt b-thread need not wait for the world's turn.
func (o offer) turn() side {
	switch {
	case o.tier == owedTier:
		return worldSide
	case o.Spec.Abrupt:
		return programSide
	}
	return o.side
}

// isMadeAt reports whether a local state makes the offer. A request belongs to the first
// clause that has it.
func (o offer) isMadeAt(l *learn.Local) bool {
	if o.tier == owedTier {
		return slices.Contains(l.Owed, o.event.number)
	}
	for tier := range l.Point.Tiers {
		if slices.Contains(l.Tier(tier), o.event.number) {
			return tier == o.tier
		}
	}
	return false
}

func (m *Model) event(number int32) *event {
	e := m.events[number]
	if e == nil {
		const eventBytes = 500
		m.bytes += eventBytes
		e = &event{number: number, partyOf: map[*thread]*party{}}
		m.events[number] = e
	}
	return e
}

// join makes a b-thread a party to an event, unless it is one.
func (m *Model) join(t *thread, e *event) *party {
	m.work++
	if p := e.partyOf[t]; p != nil {
		return p
	}
	const partyWork, partyBytes = 30, 600
	m.work += partyWork
	m.bytes += partyBytes
	p := &party{thread: t, event: e}
	p.parts[worldSide] = m.newPart(p, learn.Blocks)
	p.parts[programSide] = p.parts[worldSide]
	if t.side == worldSide {
		p.parts[programSide] = m.newPart(p, 0)
	}
	e.partyOf[t] = p
	e.parties = append(e.parties, p)
	t.parties = append(t.parties, p)
	for _, r := range e.rules {
		m.extend(r, p.parts[m.offers[r].side])
	}
	return p
}

// newPart returns a part that refuses where an answer has the given bits.
func (m *Model) newPart(p *party, refusal learn.Answer) *symbolic.Part {
	t, e := p.thread, p.event.number
	return &symbolic.Part{
		Component: t.Index,
		Next:      func(local int32) ([]int32, error) { return m.next(t, local, e) },
		Says: func(local int32) symbolic.Answer {
			l := t.locals[local]
			switch answer := l.Lookup(e); {
			case m.halts(l): // it has not been asked, and does not matter
			case answer&refusal != 0:
				return symbolic.Refuses
			case answer.Moves():
				return symbolic.Moves
			}
			return symbolic.Stays
		},
	}
}

func (m *Model) extend(r *symbolic.Rule, part *symbolic.Part) {
	const extensionBytes = 80 // in the rule, the walker and the chains
	m.work++
	m.bytes += extensionBytes
	r.Extend(part)
}

func (t *thread) test(passes func(*learn.Local) bool) *symbolic.Part {
	return symbolic.Test(t.Index, func(local int32) bool { return passes(t.locals[local]) })
}

// offer adds the rule for an offer, unless there is one.
func (m *Model) offer(o offer) {
	p, e, tier := o.party, o.event, o.tier
	if slices.Contains(p.tiers, tier) {
		return
	}
	for _, blocker := range e.parties {
		if blocker.panics {
			m.addPanic(blocker, o)
		}
	}
	r := symbolic.NewRule(e.number, p.test(o.isMadeAt))
	for _, other := range e.parties {
		m.extend(r, other.parts[p.side])
	}
	if tier > 0 {
		r.Unless(m.clausesBefore(p.thread, tier))
	}
	m.offers[r] = o
	e.rules = append(e.rules, r)
	p.tiers = append(p.tiers, tier)
	for later := tier + 1; tier != owedTier && later < len(p.earlier); later++ {
		p.earlier[later].Add(r)
	}
	if o.turn() == worldSide {
		r.Unless(&m.own)
	} else if o.side == programSide {
		m.own.Add(r)
		m.rank(r, p.Spec.Priority)
	}
	for by := range o.turn() + 1 {
		if len(m.panics[by].All()) > 0 {
			r.Unless(&m.panics[by])
		}
	}
	m.System.Rules.Add(r)
}

// clausesBefore returns the group of a b-thread's rules for the clauses before a fallback.
func (m *Model) clausesBefore(t *thread, tier int) *symbolic.Group {
	for len(t.earlier) <= tier {
		g := new(symbolic.Group)
		for _, p := range t.parties {
			for _, r := range p.event.rules {
				if o := m.offers[r]; o.party == p && o.tier != owedTier && o.tier < len(t.earlier) {
					g.Add(r)
				}
			}
		}
		t.earlier = append(t.earlier, g)
	}
	return t.earlier[tier]
}

func (m *Model) rankPriorities() {
	var all []float64
	for _, t := range m.threads {
		if t.side == programSide {
			all = append(all, t.Spec.Priority)
		}
	}
	slices.Sort(all)
	m.outranking = map[float64]*symbolic.Group{}
	for _, priority := range slices.Compact(all) {
		if selection.Outranks(all[0], priority, m.program.Epsilon) {
			m.outranking[priority] = new(symbolic.Group)
			m.priorities = append(m.priorities, priority)
		}
	}
}

// rank puts a rule below those that outrank it, and above those that it outranks.
func (m *Model) rank(r *symbolic.Rule, priority float64) {
	if g := m.outranking[priority]; g != nil {
		r.Unless(g)
	}
	for _, other := range m.priorities {
		if selection.Outranks(priority, other, m.program.Epsilon) {
			const memberWork, memberBytes = 10, 200
			m.work += memberWork
			m.bytes += memberBytes
			m.outranking[other].Add(r)
		}
	}
}

// notePanic notes that a predicate in a party's Block can panic on the event.
func (m *Model) notePanic(blocker *party) {
	if blocker.panics {
		return
	}
	blocker.panics = true
	for _, r := range blocker.event.rules {
		m.addPanic(blocker, m.offers[r])
	}
}

// addPanic keeps everything from happening where an offer meets a predicate that panics
// on it. Those from outside are looked at only where the program has no candidate.
func (m *Model) addPanic(blocker *party, o offer) {
	if blocker.side > o.side {
		return
	}
	e := blocker.event.number
	g := &m.panics[o.turn()]
	g.Add(symbolic.NewRule(e, blocker.test(func(l *learn.Local) bool { return l.Lookup(e)&learn.BlockPanics != 0 }), o.test(o.isMadeAt)))
	if len(g.All()) > 1 {
		return
	}
	for _, r := range m.System.Rules.All() {
		if m.offers[r].turn() >= o.turn() {
			r.Unless(g)
		}
	}
}
