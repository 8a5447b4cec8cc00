package main

import (
	"context"
	"log"
	"time"

	"github.com/plait-go/plait/benchmarks/internal/process"
	"github.com/plait-go/plait/benchmarks/internal/spin"
	"github.com/plait-go/plait/benchmarks/internal/suite"
	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/bprog/value"
)

// learning measures programs that are all learning and no search.
func learning(t *suite.Table) {
	const top = 100_000
	t.Row("learning\tstates\ttime")
	for _, c := range []struct {
		name string
		body func(*bp.Thread)
	}{
		{"a counter with a reset, in a bp.Loop", func(t *bp.Thread) {
			bp.Loop(t, 0, func(n int) (int, bool) {
				if t.Sync(bp.Request("up", "reset")) == "reset" {
					return 0, true
				}
				return n + 1, n+1 < top
			})
		}},
		{"a labelled counter", func(t *bp.Thread) {
			for n := range top {
				t.Label(n)
				t.Sync(bp.Request("up"))
			}
		}},
		{"one endless state: the audit alone", func(t *bp.Thread) {
			for {
				t.Label()
				t.Sync(bp.Request("tick"))
			}
		}},
	} {
		p := bp.New()
		p.Add("counter", c.body)
		best := fastest(shortRuns, func() spin.Report {
			res, err := bpmc.Verify(context.Background(), p, bpmc.Options{})
			if check(err); res.Verdict != bpmc.Verified {
				log.Fatal(res)
			}
			return spin.Report{States: res.States, Cost: process.Cost{Time: res.Elapsed}}
		})
		t.Row("%s\t%s\t%.3f s", c.name, value.Number(best.States), best.Time.Seconds())
	}
}

func running(t *suite.Table) {
	var alone, crowded float64
	for range shortRuns {
		alone, crowded = max(alone, eventsPerSecond(0)), max(crowded, eventsPerSecond(1000))
	}
	t.Row("Run on hot and cold\tevents a second\t/ alone")
	t.Row("alone\t%s\t1.00", value.Number(int(alone)))
	t.Row("with 1,000 b-threads asleep\t%s\t%.2f", value.Number(int(crowded)), crowded/alone)
}

func eventsPerSecond(sleepers int) float64 {
	const pours = 1_000_000
	type alarm struct{ For int }
	p := bp.New()
	for _, water := range []bp.Event{"hot", "cold"} {
		p.Add("pour", func(t *bp.Thread) {
			for range pours {
				t.Sync(bp.Request(water))
			}
		})
	}
	p.Add("alternate", func(t *bp.Thread) {
		for {
			t.Sync(bp.WaitFor("hot"), bp.Block("cold"))
			t.Sync(bp.WaitFor("cold"), bp.Block("hot"))
		}
	})
	for i := range sleepers {
		wake := []bp.Event{alarm{i}, bp.Where(func(a alarm) bool { return a.For == i })}[i%2]
		p.Add("sleeper", func(t *bp.Thread) { t.Sync(bp.WaitFor(wake)) })
	}
	events, start := 0, time.Now()
	check(p.Run(context.Background(), bp.RunOptions{OnEvent: func(bp.Event) { events++ }}))
	return float64(events) / time.Since(start).Seconds()
}
