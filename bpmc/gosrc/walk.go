package gosrc

import (
	"context"
	"math/rand/v2"
	"sort"
	"time"

	"github.com/plait-go/plait/internal/gocode/vm"
)

// A test that goes on this long, on the program's own clock and with no stall, is
// taken to go on for ever: `go test` would have killed it. That catches the loops
// that count their rounds, and so never close into a cycle. The number of wake-ups
// spares a test that merely sleeps for long.
const (
	horizon        = 10 * time.Minute
	horizonWakeUps = 1000
)

// A walker follows one random schedule, and stores no states.
type walker struct {
	c     *checker
	seed  uint64
	work  int // that it may spend
	setUp func(*walker)
	walk
}

// A walk is one attempt of a walker.
type walk struct {
	w         *worker
	ctx       context.Context
	random    *rand.Rand
	policy    policy
	stallOdds int // one step in so many is a stall, or none if it is 0

	route
	// awake has the slots that are worth a try, and some that no longer are; listed says which.
	awake  []int
	listed []bool
	rival  vm.Footprint

	// Since time last passed: the steps, and when to ask next whether they only spin.
	busy, nextSpinTest, busySince int
	paced                         bool
	// Since the walk began or the test returned.
	passed   time.Duration
	wakeUps  int
	returned bool
	stalled  bool

	ended, deferred bool
	outdated        bool   // it has stopped short, for want of a lesson
	report          func() // what it has found, for the leader to do
}

func (c *checker) newWalker(work int, setUp func(*walker)) *walker {
	c.result.Schedules++
	return &walker{c: c, seed: uint64(c.result.Schedules), work: work, setUp: setUp}
}

// walkAll returns how many were cut short.
func (c *checker) walkAll(ctx context.Context, walkers []*walker) (cutShort int) {
	c.team.do(len(walkers), 1, func(w *worker, i int) bool {
		return w.Attempt(func() { walkers[i].run(ctx, w) }) && !walkers[i].deferred
	})
	for _, w := range walkers {
		if !w.ended {
			cutShort++
		}
		if w.report != nil {
			w.report()
		}
	}
	c.cutShort += cutShort
	return cutShort
}

func (w *walker) run(ctx context.Context, m *worker) {
	w.walk = walk{w: m, ctx: ctx, random: rand.New(rand.NewPCG(w.c.Seed, w.seed))}
	w.setUp(w)
	if w.stallOdds != 0 {
		w.stalls = vm.AnyStalls
		w.stalled = true
	}
	w.start(m.Machine, w.c.booted)
	w.timePassed()
	limit := m.Work() + w.work
	nextLook := 64
	garbage := 1 << 20
	for m.Work() < limit && ctx.Err() == nil {
		if !w.step() {
			w.ended = !w.outdated
			return
		}
		if len(w.moves) >= nextLook || m.Work() >= limit {
			nextLook += min(nextLook/2, 1<<14)
			if w.c.wants(Leak) && len(m.Abandoned()) > 0 {
				w.report = w.reportAbandoned
				return
			}
		}
		if m.Allocated() > garbage {
			m.CollectGarbage()
			garbage = max(garbage, 2*m.Allocated())
		}
	}
}

// step makes a move, and reports whether the walk can go on.
func (w *walker) step() bool {
	m := w.w
	if move, ok := w.timeAmidSteps(); ok {
		return w.made(move, m.Step(move))
	}
	rival, watched := w.tryRival()
	for tried := 0; tried < len(w.awake); tried++ {
		w.policy.prefer(w.awake, tried, w.random)
		slot := w.awake[tried]
		move := vm.Move{Slot: slot, Way: w.anyWay(), OneChild: true}
		outcome := m.Step(move)
		if watched && rival.Slot != slot && w.c.isNewRace(m.Machine, &w.rival, &outcome.Footprint) {
			w.report = func() { w.c.reportRace(w.route, rival, move) }
			return false
		}
		if outcome.Ways > 0 {
			w.policy.ran(slot, outcome.Child, w.random)
			w.retire(tried+1, outcome)
			return w.made(move, outcome)
		}
	}
	if move, ok := m.IdleMove(vm.Idleness{}); ok {
		return w.made(move, m.Step(move))
	}
	if _, stuck := standstill(m.Machine); stuck {
		w.report = w.reportAbandoned
	}
	return false
}

// retire takes out of the first so many of awake those that have ended or sleep.
func (w *walker) retire(first int, outcome *vm.Outcome) {
	m := w.w
	if outcome.Fault != vm.NoFault {
		return
	}
	for i := first - 1; i >= 0; i-- {
		if slot := w.awake[i]; !m.Alive(slot) || m.Asleep(slot) {
			last := len(w.awake) - 1
			w.awake[i] = w.awake[last]
			w.awake = w.awake[:last]
			w.listed[slot] = false
		}
	}
	for _, slot := range m.Others() {
		w.wake(slot)
	}
	m.Charge(len(w.awake) / 4)
}

func (w *walker) wake(slot int) {
	for len(w.listed) <= slot {
		w.listed = append(w.listed, false)
	}
	if m := w.w; !w.listed[slot] && m.Alive(slot) && !m.Asleep(slot) {
		w.listed[slot] = true
		w.awake = append(w.awake, slot)
	}
}

// made notes a move, and reports whether the walk can go on.
func (w *walker) made(move vm.Move, outcome *vm.Outcome) bool {
	w.moves = append(w.moves, move)
	w.busy++
	w.paced = w.paced || outcome.Pace > 0
	w.deferred = w.deferred || outcome.Fault == vm.Deferred
	if fault := outcome.Fault; fault != vm.NoFault || w.deferred {
		kind := w.c.kindOf(fault, w.stalled, w.w.Machine)
		w.outdated = fault == vm.Outdated
		if !w.deferred && !w.outdated {
			w.report = func() { w.c.reportFault(w.route, fault, kind) }
		}
		return false
	}
	if move.Slot != vm.Clock {
		return true
	}
	w.timePassed()
	return !w.passesHorizon(move)
}

func (w *walker) timePassed() {
	const firstSpinTest = 32 // steps
	w.busy = 0
	w.busySince = w.w.Work()
	w.nextSpinTest = firstSpinTest
	w.paced = false
	for slot := range w.w.Slots() {
		w.wake(slot)
	}
	w.w.Charge(2 * w.w.Slots())
}

func (w *walker) passesHorizon(move vm.Move) bool {
	m := w.w
	if m.Returned() != w.returned {
		w.returned = true
		w.passed = 0
		w.wakeUps = 0
	}
	w.passed += min(move.By, horizon)
	w.wakeUps++
	if !m.IsTest() || w.stalled || w.passed < horizon || w.wakeUps < horizonWakeUps || !w.c.wants(endlessKind(m.Machine)) {
		return false
	}
	w.report = func() { w.c.reportEndless(w.route, nil, "10 minutes") }
	return true
}

// timeAmidSteps returns a move of the clock, if one is due although goroutines may be able to run.
func (w *walker) timeAmidSteps() (vm.Move, bool) {
	m := w.w
	if w.stallOdds != 0 && w.random.IntN(w.stallOdds) == 0 {
		if stalls := m.StallMoves(); len(stalls) > 0 {
			return stalls[0], true
		}
	}
	if w.busy < w.nextSpinTest {
		return vm.Move{}, false
	}
	w.nextSpinTest *= 2
	if _, due := m.IdleMove(vm.Idleness{Spinning: true}); !due && !w.paced {
		return vm.Move{}, false
	}
	if how := w.idleness(); how.Spinning {
		return m.IdleMove(how)
	}
	// Goroutines that keep busy, and never come back to a state, take time too.
	const perStep = time.Microsecond
	move, ok := m.IdleMove(vm.Idleness{Spinning: true})
	if spent := time.Duration(w.busy) * perStep; !ok || move.By > spent {
		move.By = spent
		ok = w.paced && spent > time.Millisecond
	}
	if ok && move.Tick == vm.Spins {
		move.Tick = vm.Stalls
		w.stalled = true
	}
	return move, ok && move.Tick == vm.Stalls && !w.c.PatientTimers
}

func (w *walker) idleness() (how vm.Idleness) {
	var state stateKey
	w.w.Save(state[:0])
	budget := w.w.Work() - w.busySince
	w.w.lookAhead(func(m *vm.Machine) {
		s := spinSearch{m: m, deadline: m.Work() + budget, interrupted: w.ctx.Err}
		how = s.run(state)[state]
		w.deferred = w.deferred || s.deferred
	})
	return how
}

func (w *walker) anyWay() int { return int(w.random.Int32()) }

// tryRival makes and undoes a step of some goroutine, to see if the real one races with it.
func (w *walker) tryRival() (rival vm.Move, watched bool) {
	m := w.w
	const thorough, laterOdds = 1000, 8 // steps, after which most are left unwatched
	if len(w.awake) < 2 || m.Audible || len(w.moves) > thorough && w.random.IntN(laterOdds) != 0 {
		return rival, false
	}
	rival = vm.Move{Slot: w.awake[w.random.IntN(len(w.awake))], Way: w.anyWay()}
	m.Mark()
	outcome := m.Step(rival)
	w.deferred = w.deferred || outcome.Fault == vm.Deferred
	w.rival.Set(&outcome.Footprint)
	m.Undo()
	m.Unmark()
	return rival, !w.rival.Empty()
}

// reportAbandoned reports goroutines that are blocked for ever. Of a long walk it
// shows only the part up to the first of them, and a little more.
func (w *walker) reportAbandoned() {
	const short, tooLong = 200, 1 << 14 // to replay again and again
	c := w.c
	m := c.machine
	r := w.route
	if !c.wants(Leak) && !c.wants(Deadlock) {
		return
	}
	m.Output = nil
	abandonedAfter := func(steps int) []int {
		r.start(m, c.booted)
		for _, move := range r.moves[:steps] {
			m.Step(move)
		}
		return m.Abandoned()
	}
	if short < len(r.moves) && len(r.moves) < tooLong && c.wants(Leak) {
		first := sort.Search(len(r.moves), func(steps int) bool { return len(abandonedAfter(steps)) > 0 })
		r.moves = r.moves[:min(len(r.moves), first+short)]
	}
	if slots := abandonedAfter(len(r.moves)); len(slots) > 0 {
		c.reportBlocked(r, slots)
	}
}
