package bpmc_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/testkit/seeded"
)

// A maze is a b-thread with more states than are learned step by step. It is at a number,
// and requests some events that lead to others. Unless it is alone, a second b-thread blocks
// one event at every other step.
type maze struct {
	Seed, Size int
	Alone      bool
	// Each is how rare something is among the numbers; 0 is never.
	Ends, Prunes, Marks, Twice, Passes int
}

const mazeEvents = 4

func (m maze) mix(at, salt int) int {
	return int(uint32(uint64(at*31+salt*7919+m.Seed+1)*0x9e3779b97f4a7c15>>33) >> 1)
}

func (m maze) is(rarity, salt, at int) bool {
	return at > 0 && rarity > 0 && m.mix(at, salt)%rarity == 0
}

func (m maze) offers(at int) (events []bp.Event) {
	for e := range mazeEvents {
		if e < 3 || m.mix(at, 20)%2 == 0 {
			events = append(events, (e+at)%mazeEvents)
		}
	}
	return events
}

func (m maze) next(at, e int) int {
	if at > 0 && m.mix(at, 10+e)%8 == 0 {
		return at
	}
	return m.mix(at, 30+e) % m.Size
}

// round is one round at a number. Some pass with no Sync, some have two, and some leave a mark.
func (m maze) round(t *bp.Thread, at int, took func(at, e int)) (next int, again bool) {
	switch {
	case m.is(m.Ends, 1, at):
		return at, false
	case m.is(m.Prunes, 2, at):
		t.PruneNow()
	case m.is(m.Passes, 3, at):
		return at - 1, true
	}
	t.Show(at / 3)
	e := t.Sync(bp.Request(m.offers(at)...)).(int)
	took(at, e)
	if m.is(m.Twice, 4, at) {
		t.Label(e)
		t.Sync(bp.Request("again"))
	}
	if m.is(m.Marks, 5, at+e) {
		t.Holds("marked")
		t.Show(-1)
	}
	return m.next(at, e), true
}

// A spot is a state of the whole program, for the plain search.
type spot struct {
	at, halfway          int // halfway is the event plus 1, between the two Syncs of a round
	marked, ended, fussy bool
}

// shown returns what the maze shows at s.
func (s spot) shown() (values []int) {
	if s.marked {
		values = append(values, -1)
	}
	if !s.ended && s.halfway == 0 {
		values = append(values, s.at/3)
	}
	return values
}

// search counts the states and transitions, lists the steps that can happen, and has a 1 for each tuple that is shown.
func (m maze) search() (want string, possible map[[2]int]bool, tuples map[string]int) {
	tuples = map[string]int{}
	possible = map[[2]int]bool{}
	seen := map[spot]bool{{}: true}
	transitions := 0
	queue := []spot{{}}
	add := func(s spot) {
		transitions++
		s.fussy = s.fussy && !m.Alone
		if !seen[s] {
			seen[s] = true
			queue = append(queue, s)
		}
	}
	arrive := func(from spot, e int) {
		s := spot{at: m.next(from.at, e), marked: m.is(m.Marks, 5, from.at+e), fussy: !from.fussy}
		for !m.is(m.Ends, 1, s.at) && !m.is(m.Prunes, 2, s.at) && m.is(m.Passes, 3, s.at) {
			s.at--
		}
		if m.is(m.Ends, 1, s.at) {
			add(spot{marked: s.marked, ended: true, fussy: s.fussy})
		} else if !m.is(m.Prunes, 2, s.at) {
			add(s)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		tuples[fmt.Sprint(s.shown())] = 1
		if s.halfway > 0 {
			arrive(s, s.halfway-1)
		}
		for _, event := range m.offers(s.at) {
			e := event.(int)
			if s.ended || s.halfway > 0 || s.fussy && e == 0 {
				continue
			}
			possible[[2]int{s.at, e}] = true
			if m.is(m.Twice, 4, s.at) {
				add(spot{at: s.at, halfway: e + 1, fussy: !s.fussy})
			} else {
				arrive(s, e)
			}
		}
	}
	return fmt.Sprintf("verified %d/%d", len(seen), transitions), possible, tuples
}

// digits and tally keep a number in a value that is changed in place.
type (
	digits []int
	tally  struct {
		Counts map[string]int
		Cells  []int
		Last   *int
	}
)

var mazeLoops = map[string]func(t *bp.Thread, round func(int) (int, bool)){
	"a number": func(t *bp.Thread, round func(int) (int, bool)) { bp.Loop(t, 0, round) },
	"a slice": func(t *bp.Thread, round func(int) (int, bool)) {
		bp.Loop(t, digits{}, func(s digits) (digits, bool) {
			at := 0
			for _, digit := range slices.Backward(s) {
				at = 10*at + digit
			}
			at, again := round(at)
			for s = s[:0]; at > 0; at /= 10 {
				s = append(s, at%10)
			}
			return s, again
		})
	},
	"a map and a pointer": func(t *bp.Thread, round func(int) (int, bool)) {
		cells := make([]int, 2)
		bp.Loop(t, &tally{map[string]int{"tens": 0}, cells, &cells[1]}, func(s *tally) (*tally, bool) {
			at, again := round(10*s.Counts["tens"] + s.Cells[1])
			s.Counts["tens"] = at / 10
			*s.Last = at % 10
			return s, again
		})
	},
	"new pointers and sentinels": func(t *bp.Thread, round func(int) (int, bool)) {
		type state struct {
			half *int
			odd  error
		}
		bp.Loop(t, state{new(0), errRead}, func(s state) (state, bool) {
			at, again := round(2**s.half + slices.Index([]error{errRead, errWrite}, s.odd))
			return state{new(at / 2), []error{errRead, errWrite}[at%2]}, again
		})
	},
}

func TestLargeLoopsAgreeWithAPlainSearch(t *testing.T) {
	seeded.Check(t, 16, func(t *rapid.T) {
		rarity := rapid.SampledFrom([]int{0, 7, 50})
		m := maze{
			Seed: rapid.IntRange(0, 1000).Draw(t, "seed"), Size: 2500, Ends: 10 * rarity.Draw(t, "ends"), Prunes: 3 * rarity.Draw(t, "prunes"),
			Marks: rarity.Draw(t, "marks"), Twice: rarity.Draw(t, "twice"), Passes: rarity.Draw(t, "passes"), Alone: rapid.Bool().Draw(t, "alone"),
		}
		loop := mazeLoops[rapid.SampledFrom(slices.Sorted(maps.Keys(mazeLoops))).Draw(t, "value")]
		want, possible, tuples := m.search()
		var impossible [][2]int
		took := func(at, e int) {
			if !possible[[2]int{at, e}] {
				impossible = append(impossible, [2]int{at, e})
			}
		}
		p := program(func(t *bp.Thread) {
			loop(t, func(at int) (int, bool) { return m.round(t, at, took) })
		}, func(t *bp.Thread) {
			for !m.Alone {
				t.Label()
				t.Sync(bp.WaitFor(bp.All))
				t.Label()
				t.Sync(bp.WaitFor(bp.All), bp.Block(0))
			}
		})
		order := rapid.SampledFrom(orders).Draw(t, "order")
		asked := map[string]int{}
		opts := never("counted", func(s bpmc.State) bool {
			asked[fmt.Sprint(bpmc.Shown[int](s))]++
			return false
		})
		opts.Strategy = order.strategy
		opts.Workers = order.workers
		res, err := bpmc.Verify(context.Background(), p, opts)
		if err != nil || summary(res) != want || impossible != nil {
			t.Fatalf("got %s, %v, with the steps %v; want %s", summary(res), err, impossible, want)
		}
		if !maps.Equal(asked, tuples) {
			t.Fatalf("the invariant was asked about %d tuples; want each of %d once", len(asked), len(tuples))
		}
	})
}

// grid is a Loop of 200 by 200 states, which calls visit in each round.
func grid(visit func(t *bp.Thread, at [2]int)) *bp.Program {
	return program(func(t *bp.Thread) {
		bp.Loop(t, [2]int{}, func(at [2]int) ([2]int, bool) {
			visit(t, at)
			axis := t.Sync(bp.Request(0, 1)).(int)
			at[axis] = (at[axis] + 1) % 200
			return at, true
		})
	})
}

func TestALargeLoopTakesLittleRoom(t *testing.T) {
	before, most := runtime.NumGoroutine(), 0
	p := grid(func(*bp.Thread, [2]int) { most = max(most, runtime.NumGoroutine()-before) })
	res, err := bpmc.Verify(t.Context(), p, briefly(bpmc.Options{Strategy: bpmc.BFS, Workers: 1}))
	if err != nil || summary(res) != "verified 40000/80000" || res.Bytes > 200*40_000 || most > 100 {
		t.Errorf("got %s, %v, in %d bytes and %d goroutines", summary(res), err, res.Bytes, most)
	}
}

func TestALargeLoopIsStillHeldToItsValue(t *testing.T) {
	p := program(func(t *bp.Thread) {
		hidden := false
		bp.Loop(t, [2]int{}, func(at [2]int) ([2]int, bool) {
			if hidden {
				t.MarkEnd()
			}
			axis := t.Sync(bp.Request(0, 1)).(int)
			hidden = hidden || at == [2]int{150, 150}
			at[axis] = (at[axis] + 1) % 200
			return at, true
		})
	})
	refuse(t, p, brief, bpmc.ErrUnfaithful, "not its whole state")
}

func TestWhatHasNoContentIsRefusedInALoop(t *testing.T) {
	refuse(t, program(func(t *bp.Thread) {
		bp.Loop(t, []func(){nil}, func(s []func()) ([]func(), bool) {
			t.Sync(bp.Request("A"))
			return append(s, func() {}), true
		})
	}), brief, bp.ErrMisuse, "Loop was given a func()", "large_test.go:")
}

func TestAnEventWithAFreshErrorIsRefusedWithAdvice(t *testing.T) {
	type failed struct{ Err error }
	advice := []string{"failed{Err:full}", "an error that is made anew", "declare the error once", "large_test.go:"}
	refuse(t, program(func(t *bp.Thread) { t.Sync(bp.Request(failed{errors.New("full")})) }), brief, bpmc.ErrUnfaithful, advice...)
	// In a large Loop, few restarts are compared with the table.
	refuse(t, program(func(t *bp.Thread) {
		bp.Loop(t, 0, func(n int) (int, bool) {
			offers := []bp.Event{"on"}
			if n == 2001 {
				offers = append(offers, failed{errors.New("full")})
			}
			if e := t.Sync(bp.Request(offers...)); n == 2001 && e == offers[1] {
				t.MarkBad("failed")
			}
			return n + 1, n < 2100
		})
	}), brief, bpmc.ErrUnfaithful, advice...)
}
