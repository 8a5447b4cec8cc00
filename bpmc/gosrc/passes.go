package gosrc

import (
	"context"
	"fmt"
	"maps"

	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/verdict"
	"github.com/plait-go/plait/internal/gocode/vm"
)

// check searches the entry's schedules. The verdict needs up to three passes:
//
//  1. the runs with no stall, where every failure counts;
//  2. if there are timers or readings of the clock, the runs with one stall;
//  3. if goroutines can learn of each other by ways that order nothing, time among
//     them, a search for the races that those hide.
//
// With more stalls, or a clock that creeps, there is often no last state, for a
// ticker's ticks are counted or a reading of the clock grows older. So wider passes
// only get a share of work, and the result says how many stalls they got to. They come
// last, after the tests that run in parallel, so that it is they that run out of time.
func (c *checker) check(ctx context.Context) error {
	if !c.boot() {
		return nil
	}
	widest, err := c.require(ctx, pass{}, "")
	work := c.machine.Work() - c.sampled
	timeOrders := c.machine.Timed() || c.machine.ReadClock()
	if err == nil && widest.finished && c.mayStall() {
		widest, err = c.require(ctx, pass{stalls: 1}, ", among the schedules with a stall")
		timeOrders = widest.limited
	}
	if err != nil || !widest.finished {
		return err
	}
	if c.tracks(c.machine.Glimpsed() || timeOrders) {
		s, err := c.require(ctx, pass{tracking: true}, ", in the search for races that are far apart")
		if err != nil || !s.finished {
			return err
		}
	}
	uses := c.machine.Uses()
	if err := c.checkBesidePeers(ctx); err != nil || c.satisfied() {
		return err
	}
	if err := c.searchWider(ctx, widest, work); err != nil || maps.Equal(uses, c.machine.Uses()) {
		return err
	}
	return c.checkBesidePeers(ctx)
}

func (c *checker) searchWider(ctx context.Context, widest searched, work int) (err error) {
	if err := c.letClockCreep(ctx, work); err != nil || c.satisfied() {
		return err
	}
	if err := c.varyDurations(ctx, work); err != nil || c.satisfied() {
		return err
	}
	if widest.stalls != 0 {
		widest, err = c.widen(ctx, widest, work)
	}
	if err == nil && widest.finished {
		c.concludeProperties(widest.graph)
	}
	return err
}

// letClockCreep looks for the faults that come of two readings of the clock being
// different, as real ones are. A loop that reads the clock then has no last state, so
// this pass too only gets a share of work.
func (c *checker) letClockCreep(ctx context.Context, workWithNone int) (err error) {
	if !c.machine.ReadClock() || c.KeepLTS {
		return nil
	}
	c.machine.WithCreepingClock(func() bool {
		err = c.searchAside(ctx, workWithNone)
		return false
	})
	return err
}

// varyDurations looks for the failures that need a random duration in the middle of its
// range. After a stall, which otherwise stands for that, they would be excused.
func (c *checker) varyDurations(ctx context.Context, workWithNone int) (err error) {
	if !c.KeepLTS {
		c.machine.WithVariedDurations(func() { err = c.searchAside(ctx, workWithNone) })
	}
	return err
}

// searchAside spends a share of work on the runs with no stall. Only a finding counts.
func (c *checker) searchAside(ctx context.Context, workWithNone int) error {
	states := c.result.States
	transitions := c.result.Transitions
	_, err := c.exhaust(ctx, pass{deadline: c.machine.Work() + max(headStart, workWithNone)})
	if !c.satisfied() {
		c.result.States = states
		c.result.Transitions = transitions
	}
	return err
}

func (c *checker) tracks(needed bool) bool {
	return (needed || c.NoReduction) && c.wants(Race) && len(c.races) == 0
}

// A searched is a pass that has been made.
type searched struct {
	graph
	// finished says that every state was expanded, and that there is reason to go on.
	finished bool
	limited  bool // see exploration
}

// widen tries passes with more stalls, and returns the widest that it finishes.
func (c *checker) widen(ctx context.Context, widest searched, workWithNone int) (searched, error) {
	try := func(p pass, share int) (searched, error) {
		p.deadline = c.machine.Work() + share*max(3*headStart, workWithNone)
		return c.exhaust(ctx, p)
	}
	for _, stalls := range []int{vm.AnyStalls, 2, 3} {
		if !widest.limited {
			break
		}
		share := 1
		if stalls == vm.AnyStalls {
			share = 4
		}
		wider, err := try(pass{stalls: stalls}, share)
		if err != nil || c.satisfied() {
			return wider, err
		}
		if wider.finished {
			widest = wider
		} else if stalls != vm.AnyStalls {
			break
		}
	}
	if widest.limited {
		c.machine.Assume(fmt.Sprintf("no run has more than %s", count(widest.stalls, "stall")))
	}
	if !c.tracks(c.machine.Glimpsed()) {
		return widest, nil
	}
	tracked, err := try(pass{stalls: widest.stalls, tracking: true}, 4)
	if !tracked.finished && !c.satisfied() {
		c.machine.Assume("no race needs both a stall and a way of waiting that orders nothing")
	}
	return widest, err
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// require makes a pass that the verdict needs.
func (c *checker) require(ctx context.Context, p pass, where string) (searched, error) {
	s, err := c.exhaust(ctx, p)
	if err != nil {
		return s, err
	}
	c.outcomes = append(c.outcomes, verdict.Outcome{Finished: s.finished && s.Whole()})
	if s.finished || c.satisfied() {
		return s, nil
	}
	c.leaveUnseen(cutReason(ctx, s.Cut) + where)
	if p.tracking {
		return s, nil
	}
	if s.Cut == search.ByMemory || s.Cut == search.ByStates {
		err = c.sampleOn(ctx)
	}
	c.result.Covered = c.coverage(p.stalls != 0)
	return s, err
}

// exhaust repeats a pass until it teaches the machine nothing new about the program.
// Every run of an earlier round is a real one, so its findings stand; but it may
// have missed some.
func (c *checker) exhaust(ctx context.Context, p pass) (searched, error) {
	c.machine.SetTracking(p.tracking)
	for {
		x := c.newExploration(p)
		g, err := x.run(ctx)
		if err != nil {
			return searched{}, err
		}
		expanded := len(g.Flags) == g.States.Len()
		if !c.satisfied() && (!c.machine.Surprised() || ctx.Err() != nil) {
			err = x.judge(ctx, g, expanded && !c.machine.Surprised())
		}
		surprised := c.machine.Surprised()
		if err == nil && surprised && !c.satisfied() && ctx.Err() == nil && !c.isOverdue(p.deadline) {
			c.learn()
			continue
		}
		s := searched{graph: g, finished: expanded && !surprised && !c.satisfied(), limited: x.limited}
		if !p.tracking && (s.finished || p.deadline == 0 || c.satisfied()) {
			c.result.States = g.Stats.States
			c.result.Transitions = g.Stats.Transitions
		}
		return s, err
	}
}

// learn heeds the machine's lessons, after which no earlier search counts as coverage.
func (c *checker) learn() {
	if c.machine.Surprised() {
		c.forgetCoverage()
	}
	c.machine.Learn()
}

// judge makes the checks that need a graph. One that is not expanded in full can show
// that a property fails, but not that it holds.
func (x *exploration) judge(ctx context.Context, g graph, expanded bool) error {
	if len(g.Flags) == 0 {
		return nil
	}
	x.judgeEndless(g)
	if x.tracking || x.machine.Surprised() {
		return nil
	}
	whole := expanded && g.Whole()
	x.judgeReach(g)
	if err := x.judgeFormulas(ctx, g, whole); err != nil {
		return err
	}
	return x.judgeDesign(ctx, g, whole)
}
