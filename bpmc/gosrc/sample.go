package gosrc

import (
	"context"
	"math"
	"math/rand/v2"
)

// A sampler looks for faults that lie too deep for the exhaustive search. The two
// take turns, by the machine's count of work and not by the clock, so that results
// can be repeated.
type sampler struct {
	random *rand.Rand

	// All in units of work.
	sampled   int // spent on samples
	matched   int // spent on the exhaustive search, up to the last sample
	overdrawn int // by the last sample, and so taken from the next
	saved     int // for the next search with few preemptions
	lastFew   int // given to the last such search
	cutOff    int // spent on short schedules that did not end, since the last long one

	preemptions int // the bound of the next search with few preemptions
	longWalks   int
}

// Amounts of work, of which about 100 million go into a second.
const (
	headStart = 4_000_000 // of the exhaustive search, whose traces are shortest
	longest   = 300_000_000
	unlimited = math.MaxInt
)

// sampleIfDue gives samples two thirds of the work until there have been a
// thousand schedules, and then a twentieth. A program whose schedules are long
// keeps the large share, and it is the one that cannot be exhausted.
func (c *checker) sampleIfDue(ctx context.Context) error {
	searched := c.machine.Work() - c.sampled
	if c.NoSampling || searched < c.matched+headStart {
		return nil
	}
	work := 2 * (searched - c.matched)
	if c.result.Schedules > 1000 {
		work /= 40
	}
	c.matched = searched
	return c.sample(ctx, work)
}

// sampleOn is for when the exhaustive search can go no further.
func (c *checker) sampleOn(ctx context.Context) error {
	goal := c.sampled + min(longest, max(4*headStart, c.machine.Work()))
	for !c.NoSampling && c.sampled < goal && !c.satisfied() && ctx.Err() == nil {
		c.machine.Learn()
		if err := c.sample(ctx, goal-c.sampled); err != nil {
			return err
		}
	}
	return nil
}

// sample spends a quarter of its work on schedules with few preemptions (Musuvathi
// and Qadeer, PLDI 2007), and the rest on random ones.
func (c *checker) sample(ctx context.Context, work int) error {
	m := c.machine
	start := m.Work()
	work -= c.overdrawn
	defer func() {
		c.sampled += m.Work() - start
		c.overdrawn = max(0, m.Work()-start-work)
	}()
	// The search with few preemptions starts afresh, so it waits until it can do more.
	if c.saved += max(0, work/4); c.saved > 2*c.lastFew {
		if err := c.preemptFew(ctx, start+c.saved); err != nil {
			return err
		}
		c.saved, c.lastFew = 0, c.saved
	}
	for c.goesOn(ctx, start+work) {
		c.walkOnce(ctx)
	}
	return nil
}

// walkOnce follows a short schedule or, when enough of those have been cut off, a
// long one with hardly any preemption. Each long one is four times the last.
func (c *checker) walkOnce(ctx context.Context) {
	const short, hardlyEver = headStart / 4, 1 << 16
	start := c.machine.Work()
	if long := 2 * headStart << (2 * c.longWalks); c.cutOff >= long/8 {
		c.longWalks, c.cutOff = c.longWalks+1, 0
		c.walk(ctx, deferring{&sticky{odds: hardlyEver}}, start+long)
		return
	}
	c.walk(ctx, newPolicy(c.result.Schedules, c.random), start+short)
	if spent := c.machine.Work() - start; spent >= short {
		c.cutOff += spent
	}
}

func (c *checker) goesOn(ctx context.Context, until int) bool {
	return c.machine.Work() < until && !c.machine.Surprised() && !c.satisfied() && ctx.Err() == nil
}

// preemptFew searches with a rising bound on preemptions.
func (c *checker) preemptFew(ctx context.Context, until int) error {
	for ; c.goesOn(ctx, until); c.preemptions++ {
		few := c.newExploration(c.preemptions)
		few.deadline = until
		graph, err := few.run(ctx)
		if err != nil || len(graph.Flags) < graph.States.Len() {
			return err
		}
	}
	return nil
}
