package gosrc

import (
	"context"
	"math"

	"github.com/plait-go/plait/internal/gocode/vm"
)

// A sampler looks for faults that lie too deep for the exhaustive search. The two
// take turns, by the machine's count of work and not by the clock, so that results
// can be repeated.
type sampler struct {
	// All in units of work.
	sampled   int // spent on samples
	matched   int // spent on the exhaustive search, up to the last sample
	overdrawn int // by the last sample, and so taken from the next
	cutOff    int // spent on short schedules that did not end, since the last long one

	bounded   []boundedSearch
	longWalks int
	cutShort  int // how many random schedules did not end
}

// A boundedSearch has a bound that rises each time it finishes.
type boundedSearch struct {
	pass
	saved int // work for its next turn
	last  int // what it had for the last
	// partial says that some run within the bound could not be followed.
	partial bool
}

// Amounts of work, of which about 100 million go into a second.
const (
	headStart = 4_000_000 // of the exhaustive search, whose traces are shortest
	longest   = 300_000_000
	unlimited = math.MaxInt / 2
)

func (c *checker) forgetCoverage() {
	if c.bounded == nil {
		c.bounded = []boundedSearch{
			{pass: pass{bound: bound{kind: preemptions}}},
			{pass: pass{bound: bound{kind: departures}}},
			{pass: pass{bound: bound{kind: departures}, stalls: vm.AnyStalls}},
		}
	}
	c.bounded[0].bound.most = 0
	c.bounded[0].partial = false
}

// coverage is for a search that is too large. It may have got past the runs with no stall.
func (c *checker) coverage(allWithoutStalls bool) *Coverage {
	covered := &Coverage{
		AllWithoutStalls: allWithoutStalls, Preemptions: c.bounded[0].bound.most - 1,
		Random: c.result.Schedules - c.cutShort, CutShort: c.cutShort,
	}
	if c.machine.Surprised() || c.bounded[0].partial {
		covered.Preemptions = -1
	}
	return covered
}

func (c *checker) mayStall() bool {
	return (c.machine.Timed() || c.machine.ReadClock()) && !c.PatientTimers
}

// sampleIfDue gives samples two thirds of the work until there have been a
// thousand schedules, and then a tenth. A program whose schedules are long
// keeps the large share, and it is the one that cannot be exhausted. Once the runs
// with no stall have been, the rest is likely to be, and the large share is a quarter.
func (c *checker) sampleIfDue(ctx context.Context, stalls bool) error {
	searched := c.machine.Work() - c.sampled
	if c.NoSampling || searched < c.matched+headStart {
		return nil
	}
	work := 2 * (searched - c.matched)
	if c.result.Schedules > 1000 {
		work /= 18
	} else if stalls {
		work /= 6
	}
	c.matched = searched
	return c.sample(ctx, work)
}

// sampleOn is for when the exhaustive search can go no further.
func (c *checker) sampleOn(ctx context.Context) error {
	goal := c.sampled + min(longest, max(4*headStart, c.machine.Work()))
	for !c.NoSampling && c.sampled < goal && !c.satisfied() && ctx.Err() == nil && !c.isOverdue(0) {
		c.learn()
		if err := c.sample(ctx, goal-c.sampled); err != nil {
			return err
		}
	}
	return nil
}

// sample spends an eighth of its work on each bounded search, and the rest on random schedules.
func (c *checker) sample(ctx context.Context, work int) error {
	m := c.machine
	start := m.Work()
	work -= c.overdrawn
	defer func() {
		c.sampled += m.Work() - start
		c.overdrawn = max(0, m.Work()-start-work)
	}()
	for i := range c.bounded {
		b := &c.bounded[i]
		if b.stalls != 0 && !c.mayStall() {
			continue
		}
		// It starts afresh, so it waits until it can do more.
		b.saved += max(0, work/8)
		if b.saved <= 2*b.last {
			continue
		}
		if err := c.raiseBound(ctx, b, m.Work()+b.saved); err != nil {
			return err
		}
		b.last = b.saved
		b.saved = 0
	}
	for c.goesOn(ctx, start+work) {
		c.walkRound(ctx)
	}
	return nil
}

func (c *checker) goesOn(ctx context.Context, until int) bool {
	return !c.isOverdue(max(1, until)) && !c.machine.Surprised() && !c.satisfied() && ctx.Err() == nil
}

func (c *checker) raiseBound(ctx context.Context, b *boundedSearch, until int) error {
	b.deadline = until
	for ; c.goesOn(ctx, until); b.bound.most++ {
		g, err := c.newExploration(b.pass).run(ctx)
		if err != nil || len(g.Flags) < g.States.Len() || c.machine.Surprised() {
			return err
		}
		b.partial = b.partial || !g.Whole()
	}
	return nil
}

// walkRound follows some short schedules or, when enough of those have been cut off,
// a long one with hardly any preemption. Each long one is four times the last.
func (c *checker) walkRound(ctx context.Context) {
	const short, hardlyEver = headStart / 4, 1 << 16
	if long := 2 * headStart << (2 * c.longWalks); c.cutOff >= long/8 {
		c.longWalks++
		c.cutOff = 0
		c.walkAll(ctx, []*walker{c.newWalker(long, func(w *walker) { w.policy = deferring{&sticky{odds: hardlyEver}} })})
		return
	}
	// Rounds grow while their schedules end, and give the team enough to share.
	round := make([]*walker, min(2+(c.result.Schedules-c.cutShort)/4, 64))
	for i := range round {
		number := c.result.Schedules
		stalls := number%2 == 1 && c.mayStall()
		round[i] = c.newWalker(short, func(w *walker) {
			w.policy = newPolicy(number, w.random)
			if stalls {
				w.stallOdds = 2 << w.random.IntN(7)
			}
		})
	}
	c.cutOff += short * c.walkAll(ctx, round)
}
