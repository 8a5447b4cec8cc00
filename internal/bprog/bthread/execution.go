package bthread

import (
	"cmp"
	"slices"

	"github.com/plait-go/plait/internal/bprog/selection"
)

// An Execution is a whole program running for real, one event at a time. It is
// what bp.Run drives, and what the checker holds its tables against.
// Under a Host that is not Checking, the environment is left out.
type Execution struct {
	// Moved lists the b-threads that the last event woke, ended or started, in order.
	Moved []*Member
	// Failed is the first b-thread that panicked, and Panic its panic, which may be
	// a predicate's. Once they are set, the execution can only be closed.
	Failed *Member
	Panic  *Panic
	// Bad is the first b-thread that marked a state bad, and was not isolated.
	Bad *Member
	// Failures lists the isolated b-threads that have failed. The caller must Remove
	// each, and empty the list, before it trusts any answer or makes an event happen.
	Failures []Failure
	// Timed reports whether any b-thread has had a timer.
	Timed bool
	// Moving, if not nil, is called just before an event wakes or ends a b-thread.
	Moving func(*Member)

	host     *Host
	members  []*Member // in order; those that ended without marks are dropped in time
	dropped  int
	started  int
	spawning bool // some b-thread has spawned
	index    index
	selector selection.Selector
	sides    [2]side // the program and the environment
	abrupt   side    // some of the environment's
	events   []any   // the last candidates
	ids      []int32 // their numbers in the index
	scratch  []*Member
	asked    []*Member

	requests *requestList // nil while requests are looked at one by one
	wasted   int          // those looks, less the worth of the filings that they have saved
}

// A side is the b-threads with requests, of the program or of the environment.
type side struct {
	members []*Member
	bids    []*selection.Bid
	blocked selection.Bits
}

// A Member is a b-thread in an Execution.
type Member struct {
	*Thread
	// Index is its place among all b-threads that have started. The program's own
	// come first, in the order of adding.
	Index int
	// Parent spawned it, as number Birth in its Point's Spawned. Unless the Host is
	// checking, it is kept only for a caller that has set Moving, who must clear it.
	Parent *Member
	Birth  int
	// Alarms is for the caller, who keeps there what it has made of the Point's Timers.
	Alarms any

	links      []link
	recent     [2]memory
	requests   []int32
	bid        selection.Bid
	requesting bool
	failed     bool
	blocksIn   []*scope    // of the sets that it blocks
	keys       []*keyEntry // of its Keyed sets
	offers     []*Offer    // of its requests, if those are in a Waitlist
	parking    *parking
}

// NewExecution starts the program's b-threads. The caller must Close the result.
// After NewExecution and Fire, look at h.Fault.
func (h *Host) NewExecution(d Definition) *Execution {
	x := h.EmptyExecution(d.Epsilon)
	x.Launch(d.Specs)
	return x
}

// EmptyExecution returns an execution with no b-threads. The caller must Close it.
func (h *Host) EmptyExecution(epsilon float64) *Execution {
	x := &Execution{host: h, index: newIndex(!h.Checking)}
	x.selector.Epsilon = epsilon
	x.selector.Flat = true
	x.selector.World = x.world
	return x
}

// Launch starts more of the program's b-threads, and makes them and their children Moved.
func (x *Execution) Launch(specs []*Spec) {
	x.Moved = x.Moved[:0]
	for _, spec := range specs {
		x.start(spec, nil, 0)
	}
	x.startChildren()
}

// Adopt takes over a b-thread of the same Host that was brought to its Point elsewhere,
// and starts none of its children. Its index must be above all so far.
func (x *Execution) Adopt(t *Thread, index int) *Member {
	x.started = index
	return x.admit(t)
}

// SkipTo makes index that of the next b-thread to start.
func (x *Execution) SkipTo(index int) { x.started = index }

// Started returns the index of the next b-thread to start.
func (x *Execution) Started() int { return x.started }

// Close stops every b-thread.
func (x *Execution) Close() {
	threads := make([]*Thread, len(x.members))
	for i, m := range x.members {
		threads[i] = m.Thread
	}
	StopAll(threads)
}

// Members returns the b-threads that are alive or have left marks, in order.
func (x *Execution) Members() []*Member {
	if x.dropped > 0 {
		x.members, x.dropped = slices.DeleteFunc(x.members, x.gone), 0
	}
	return x.members
}

func (x *Execution) gone(m *Member) bool {
	p := m.Point()
	return p.Outcome == Ended && !p.Bad && (!x.host.Checking || len(p.Words())+len(p.Shown) == 0)
}

func (x *Execution) start(spec *Spec, parent *Member, birth int) {
	if spec.Abrupt {
		x.selector.Abrupt = x.abruptBids
	}
	if !spec.InRun() && !x.host.Checking || x.host.Fault() != nil {
		return
	}
	m := x.admit(x.host.Start(spec, nil))
	m.Birth = birth
	if x.host.Checking || x.Moving != nil {
		m.Parent = parent
	}
	x.Moved = append(x.Moved, m)
}

func (x *Execution) admit(t *Thread) *Member {
	m := &Member{Thread: t, Index: x.started}
	m.bid.Priority = t.spec.Priority
	x.selector.Flat = x.selector.Flat && t.spec.Priority == 0
	x.started++
	x.members = append(x.members, m)
	x.arrive(m)
	return m
}

// MaxBirths is how many b-threads may start in one step. It stops a b-thread that
// spawns a copy of itself before its first Sync.
const MaxBirths = 1 << 17

func (x *Execution) startChildren() {
	for i, births := 0, 0; i < len(x.Moved); i++ {
		parent := x.Moved[i]
		for birth, spec := range parent.point.Spawned {
			if births++; births > MaxBirths {
				x.host.fail(misuse(parent.spec.Name, spec.Added, "b-threads spawn one another without end, before any event can happen"))
				return
			}
			x.start(spec, parent, birth)
		}
	}
}

// arrive takes note of m's new Point.
func (x *Execution) arrive(m *Member) {
	p := m.Point()
	if p.Bad {
		x.noteBad(m)
	}
	if len(p.Spawned)|len(p.Timers) != 0 {
		x.spawning = x.spawning || len(p.Spawned) > 0
		x.Timed = x.Timed || len(p.Timers) > 0
	}
	if p.Outcome == Synced {
		x.index.file(m)
	} else {
		x.depart(m)
	}
	if m.parking != nil {
		m.parking.release()
	}
	x.wasted -= looksPerFiling * len(m.requests)
	if x.requests != nil {
		x.requests.update(m)
	} else if m.requesting != (len(m.requests) > 0) {
		x.changeSide(m)
	}
}

// depart takes note that m has ended, in whatever way.
func (x *Execution) depart(m *Member) {
	x.index.unfile(m)
	switch p := m.Point(); {
	case p.Outcome == Panicked:
		x.fail(m, p.Panic)
	case x.gone(m):
		x.dropped++
		if x.dropped > len(x.members)/2 {
			x.Members()
		}
	}
}

// changeSide puts m on its side if it has begun to request, or takes it off.
func (x *Execution) changeSide(m *Member) {
	s := x.sideOf(m)
	at, _ := slices.BinarySearchFunc(s.members, m, byIndex)
	m.requesting = !m.requesting
	if !m.requesting {
		s.members = slices.Delete(s.members, at, at+1)
		s.bids = slices.Delete(s.bids, at, at+1)
		return
	}
	s.members = slices.Insert(s.members, at, m)
	s.bids = slices.Insert(s.bids, at, &m.bid)
	if len(s.members) > manyRequesters {
		x.IndexRequests()
	}
}

func byIndex(a, b *Member) int { return cmp.Compare(a.Index, b.Index) }

func (x *Execution) sideOf(m *Member) *side {
	if m.spec.Environment {
		return &x.sides[1]
	}
	return &x.sides[0]
}

// Candidates returns the events that may happen next. The result is valid until
// the next call. A predicate may panic here.
func (x *Execution) Candidates() []any {
	if x.requests != nil {
		x.requests.gather(&x.sides[0])
	}
	x.events = x.events[:0]
	x.ids = x.selector.Candidates(x.bids(&x.sides[0]))
	for _, id := range x.ids {
		x.events = append(x.events, x.index.byID[id].event)
	}
	return x.events
}

// world returns what can come from outside, as far as the execution knows: under a Host
// that is not checking, nothing.
func (x *Execution) world() ([]*selection.Bid, selection.Bits) {
	owed := x.selector.Owed[:0]
	for i := 0; x.host.Checking && i < len(x.members); i++ {
		for _, event := range slices.Concat(x.members[i].point.Debts()...) {
			if b := x.index.events[event]; !x.blocked(b) {
				owed = append(owed, b.id)
			}
		}
	}
	x.selector.Owed = owed
	return x.bids(&x.sides[1])
}

func (x *Execution) abruptBids() ([]*selection.Bid, selection.Bits) {
	s := &x.abrupt
	s.members = s.members[:0]
	s.bids = s.bids[:0]
	for _, m := range x.sides[1].members {
		if m.spec.Abrupt {
			s.members = append(s.members, m)
			s.bids = append(s.bids, &m.bid)
		}
	}
	return x.bids(s)
}

// HasAbrupt reports whether the program has an Abrupt b-thread, even if a run leaves that out.
func (x *Execution) HasAbrupt() bool { return x.selector.Abrupt != nil }

// External reports whether the last Candidates were all the environment's to give.
func (x *Execution) External() bool { return x.selector.External }

// Offerers returns the b-threads that made event one of the last Candidates.
func (x *Execution) Offerers(event any) (offerers []*Member) {
	s, b := &x.sides[0], x.index.events[event]
	if x.External() {
		s = &x.sides[1]
	}
	for _, m := range s.members {
		if b != nil && slices.Contains(x.selector.Offers(&m.bid, nil), b.id) {
			offerers = append(offerers, m)
		}
	}
	for _, m := range x.abrupt.members {
		if b != nil && !x.External() && slices.Contains(x.selector.AbruptOffers(&m.bid, nil), b.id) {
			offerers = append(offerers, m)
		}
	}
	if b != nil && x.External() && slices.Contains(x.selector.Owed, b.id) {
		for _, m := range x.Members() {
			if slices.Contains(slices.Concat(m.point.Debts()...), event) {
				offerers = append(offerers, m)
			}
		}
	}
	return offerers
}

// bids returns a side's bids, and which of the events in them are blocked.
func (x *Execution) bids(s *side) ([]*selection.Bid, selection.Bits) {
	s.blocked = s.blocked.Fit(len(x.index.byID))
	looks := 0
	for _, m := range s.members {
		looks += len(m.requests)
		for _, id := range m.requests {
			b := x.index.byID[id]
			byWorld := m.spec.Environment && x.blockedByWorld(b)
			s.blocked.Put(id, x.blocked(b) || byWorld)
		}
	}
	if looks > fewRequests {
		x.noteLooks(looks)
	}
	return s.bids, s.blocked
}

// Fire makes an event happen.
func (x *Execution) Fire(event any) {
	b := x.bucketOf(event)
	concerned := x.scratch[:0]
	if len(x.index.scopeList) > 0 {
		concerned = x.index.classOf(event, b).appendAsked(concerned, listeners, event)
	}
	named := len(concerned) == 0 // all who are concerned name the event itself
	if b != nil {
		concerned = b.rings[listeners].appendMembers(concerned)
	}
	if len(concerned) != 2 {
		slices.SortFunc(concerned, byIndex)
	} else if a, b := concerned[0], concerned[1]; a.Index > b.Index { // the usual case
		concerned[0], concerned[1] = b, a
	}
	x.scratch, x.Moved = slices.Compact(concerned), x.Moved[:0]
	for _, m := range x.scratch {
		reaction, panicked := Wakes, (*Panic)(nil)
		if !named || m.point.Interrupt.size() > 0 {
			reaction, panicked = m.React(event)
		}
		if reaction == Sleeps || x.host.Fault() != nil {
			continue
		}
		if x.Moving != nil {
			x.Moving(m)
		}
		switch {
		case panicked != nil:
			m.End()
			m.point.Outcome, m.point.Panic = Panicked, panicked
		case reaction == Ends:
			m.End()
		default:
			m.Resume(event, nil)
		}
		x.Moved = append(x.Moved, m)
		x.arrive(m)
	}
	if x.spawning {
		x.startChildren()
	}
	x.events = x.events[:0]
	x.index.sweep()
}

// bucketOf spares the hash of an event that is the first of the last candidates,
// as it is whenever there is no choice.
func (x *Execution) bucketOf(event any) *bucket {
	if len(x.events) > 0 && identical(x.events[0], event) {
		return x.index.byID[x.ids[0]]
	}
	return x.index.events[event]
}
