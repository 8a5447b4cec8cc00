package memory

import (
	"bytes"
	"context"
	"errors"
	"math"
	"runtime"
	"runtime/debug"
	"testing"
	"testing/synctest"
	"time"
)

const mb = 1 << 20

// A simulated is a process whose memory the test sets.
type simulated struct {
	live, garbage, mapped int64
	untouched             int64
	machine               int64 // all of its memory
	addresses             int64
	heapLimit             int64
	collections           int
}

func simulate(machine int64) (*simulated, *process) {
	s := &simulated{live: 10 * mb, machine: machine, addresses: unlimited, heapLimit: math.MaxInt64}
	return s, &process{system: s}
}

func (s *simulated) usage() usage {
	return usage{resident: s.live + s.garbage + s.mapped, outside: s.mapped, untouched: s.untouched, needed: s.live + s.mapped}
}

func (s *simulated) supply() supply {
	return supply{pages: s.machine - s.usage().resident, addresses: s.addresses}
}

func (s *simulated) collect() {
	s.garbage = 0
	s.collections++
}

func (s *simulated) setHeapLimit(bytes int64) int64 {
	old := s.heapLimit
	if bytes >= 0 {
		s.heapLimit = bytes
	}
	return old
}

// begin starts a call that p watches when the test says so.
func begin(p *process, limit int64) (*call, context.Context) {
	ctx, cancel := context.WithCancelCause(context.Background())
	c := &call{limit: limit, cancel: cancel, entry: p.start(limit), timer: time.NewTimer(time.Hour)}
	p.look(c)
	return c, kept{ctx, ctx}
}

// fill takes from a budget until it refuses. Each counted byte costs three, and leaves one of garbage.
func fill(s *simulated, p *process, limit int64) (peak int64) {
	for b := (&Budget{limit: limit, process: p}); b.Take(mb/4) == nil; {
		s.live += 3 * mb / 4
		s.garbage += mb / 4
		peak = max(peak, s.usage().resident)
	}
	return peak
}

func TestABudgetYieldsToWhatIsReallyHeld(t *testing.T) {
	s, p := simulate(8000 * mb)
	begin(p, 200*mb)
	if peak := fill(s, p, 200*mb); peak > 250*mb || s.live < 180*mb {
		t.Errorf("stopped with %d MB live, after a peak of %d MB", s.live/mb, peak/mb)
	}
	if s.collections > 5 {
		t.Errorf("collected %d times", s.collections)
	}
}

func TestASmallLimitLeavesRoomForTheOvershoot(t *testing.T) {
	for _, limit := range []int64{64 * mb, 100 * mb, 128 * mb, 1000 * mb} {
		s, p := simulate(8000 * mb)
		begin(p, limit)
		if stop := p.marks().stop - s.live; stop+overshoot > limit+limit/5 || stop < limit-limit/10 {
			t.Errorf("a limit of %d MB stops at %d", limit/mb, stop/mb)
		}
	}
}

func TestABudgetYieldsToTheSystem(t *testing.T) {
	s, p := simulate(1200 * mb)
	if peak := fill(s, p, 1000*mb); peak > 1150*mb || s.live < 1000*mb {
		t.Errorf("stopped with %d MB live, after a peak of %d MB", s.live/mb, peak/mb)
	}
}

func TestAnArrayNeedsAddresses(t *testing.T) {
	s, p := simulate(8000 * mb)
	s.addresses = 400 * mb
	if !p.admits(100*mb) || p.admits(300*mb) {
		t.Error("want room for 100 MB and not for 300, beside the runtime's reserve")
	}
}

func TestGrowthThatAsksNoBudgetIsCancelled(t *testing.T) {
	s, p := simulate(8000 * mb)
	c, ctx := begin(p, 100*mb)
	s.garbage = 500 * mb
	if p.look(c); ctx.Err() != nil || s.garbage > 0 {
		t.Fatalf("garbage must be collected, and no more: %v", ctx.Err())
	}
	s.live += 115 * mb
	if p.look(c); !errors.Is(ctx.Err(), ErrExhausted) || !errors.Is(ctx.Err(), context.Canceled) {
		t.Errorf("got %v", ctx.Err())
	}
}

func TestTheCollectorIsToldAndThenLeftAlone(t *testing.T) {
	s, p := simulate(8000 * mb)
	c, _ := begin(p, 200*mb)
	s.mapped = 60 * mb
	if p.look(c); s.heapLimit != 160*mb {
		t.Errorf("the heap may take %d MB, want 160", s.heapLimit/mb)
	}
	if p.leave(c); s.heapLimit != math.MaxInt64 {
		t.Errorf("the limit stays at %d", s.heapLimit)
	}
	s.heapLimit = 20 * mb
	if begin(p, 100*mb); s.heapLimit != 20*mb {
		t.Errorf("the user's limit was raised to %d", s.heapLimit)
	}
}

func TestACallIsNotBlamedForItsNeighbour(t *testing.T) {
	s, p := simulate(8000 * mb)
	small, ctx := begin(p, 100*mb)
	large, _ := begin(p, 1000*mb)
	s.live += 900 * mb
	p.look(small)
	p.leave(large)
	s.live += 50 * mb
	if p.look(small); ctx.Err() != nil {
		t.Fatal(ctx.Err())
	}
	s.live += 100 * mb
	if p.look(small); ctx.Err() == nil {
		t.Error("the call has lost its limit")
	}
}

func TestTheCollectorIsNotDrivenByMemoryThatWasNeverWritten(t *testing.T) {
	s, p := simulate(8000 * mb)
	s.untouched = 1000 * mb
	if begin(p, 200*mb); s.heapLimit != 1220*mb {
		t.Errorf("the heap may take %d MB, want 1220", s.heapLimit/mb)
	}
}

func TestGrowthBeforeTheFirstLookCounts(t *testing.T) {
	s, p := simulate(8000 * mb)
	ctx, cancel := context.WithCancelCause(t.Context())
	c := &call{limit: 100 * mb, cancel: cancel, entry: p.usage()}
	s.live += 120 * mb
	if p.look(c); ctx.Err() == nil {
		t.Error("the call goes on")
	}
}

func TestASmallContainerHasRoomForASmallJob(t *testing.T) {
	s, p := simulate(60 * mb)
	_, ctx := begin(p, 0)
	if peak := fill(s, p, 1000*mb); ctx.Err() != nil || peak >= 60*mb || s.live < 30*mb {
		t.Errorf("stopped with %d MB live, after a peak of %d MB: %v", s.live/mb, peak/mb, ctx.Err())
	}
}

func TestABubbleHasItsLimit(t *testing.T) {
	before := debug.SetMemoryLimit(-1)
	synctest.Test(t, func(t *testing.T) {
		_, release := Keep(t.Context(), 64*mb)
		defer release()
		if Room(1000*mb) == nil {
			t.Error("there is room for 1000 MB")
		}
	})
	if debug.SetMemoryLimit(-1) != before {
		t.Error("the runtime's limit was not put back")
	}
}

type counting struct {
	context.Context
	asked int
}

func (c *counting) Err() error {
	c.asked++
	return c.Context.Err()
}

func TestTheParentIsStillAsked(t *testing.T) {
	parent := &counting{Context: t.Context()}
	ctx, release := Keep(parent, 0)
	defer release()
	if ctx.Err() != nil || parent.asked == 0 {
		t.Errorf("got %v, and the parent was asked %d times", ctx.Err(), parent.asked)
	}
}

func TestCallsInARowDoNotStandOnEachOthersGarbage(t *testing.T) {
	s, p := simulate(8000 * mb)
	for range 4 {
		c, _ := begin(p, 100*mb)
		if peak := fill(s, p, 100*mb); peak > 130*mb {
			t.Fatalf("a peak of %d MB", peak/mb)
		}
		s.garbage += s.live - 10*mb
		s.live = 10 * mb
		p.leave(c)
	}
}

func TestKeepEndsRealGrowth(t *testing.T) {
	before := debug.SetMemoryLimit(-1)
	ctx, release := Keep(t.Context(), 1)
	if inner, _ := Keep(ctx, 1<<40); inner != ctx {
		t.Error("a call within another has its own limit")
	}
	var held [][]byte
	for ctx.Err() == nil && len(held) < 1000 {
		block := make([]byte, mb)
		for i := 0; i < mb; i += 4096 {
			block[i] = 1
		}
		held = append(held, block)
		time.Sleep(100 * time.Microsecond)
	}
	if !errors.Is(ctx.Err(), ErrExhausted) || len(held) < leastLimit/mb/2 {
		t.Errorf("got %v after %d MB", ctx.Err(), len(held))
	}
	if release(); debug.SetMemoryLimit(-1) != before {
		t.Error("the runtime's limit was not put back")
	}
}

func TestASeriesAnswersForWhatItHasLeft(t *testing.T) {
	debug.FreeOSMemory()
	var series Series
	var held []byte
	for _, hasRoom := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			_, release := series.Keep(t.Context(), 80*mb)
			defer release()
			if err := Room(50 * mb); (err == nil) != hasRoom {
				t.Fatalf("with %d MB held: %v", len(held)/mb, err)
			} else if hasRoom {
				held = bytes.Repeat([]byte{1}, 50*mb)
			}
		})
	}
	runtime.KeepAlive(held)
}
