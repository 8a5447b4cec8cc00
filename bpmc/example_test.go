package bpmc_test

import (
	"context"
	"fmt"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

// A monitor, added to a clone, finds that the taps can scald. One more b-thread
// repairs the program, and none of the others has to change.
func ExampleVerify() {
	p := bp.New()
	for _, water := range []string{"hot", "cold"} {
		p.Add("pour "+water, func(t *bp.Thread) {
			for range 3 {
				t.Sync(bp.Request(water))
			}
		})
	}
	q := p.Clone()
	q.Add("never scald", func(t *bp.Thread) {
		bp.Loop(t, 0, func(heat int) (int, bool) {
			if heat == 2 {
				t.MarkBad("too hot")
			}
			if t.Sync(bp.WaitFor(bp.All)) == "hot" {
				return heat + 1, true
			}
			return heat - 1, true
		})
	})
	res, _ := bpmc.Verify(context.Background(), q, bpmc.Options{})
	fmt.Println(res.Verdict, res.Violation.Kind, res.Violation.Path)

	q.Add("alternate", func(t *bp.Thread) {
		for {
			t.Sync(bp.WaitFor("hot"), bp.Block("cold"))
			t.Sync(bp.WaitFor("cold"), bp.Block("hot"))
		}
	}, bp.Stateless())
	res, _ = bpmc.Verify(context.Background(), q, bpmc.Options{})
	fmt.Println(res)
	// Output:
	// Violated bad state [hot hot]
	// Verified: 7 states, 6 transitions
	//   local states: pour hot (4), pour cold (4), never scald (2), alternate (2)
}

// A request may wait for ever while a clock ticks, unless that is ruled unfair.
func ExampleWeak() {
	p := bp.New()
	p.Add("clock", func(t *bp.Thread) {
		for {
			t.Sync(bp.Request("tick"))
		}
	}, bp.Stateless())
	p.Add("client", func(t *bp.Thread) {
		t.MarkHot()
		t.Sync(bp.Request("serve"))
	})
	res, _ := bpmc.Verify(context.Background(), p, bpmc.Options{})
	fmt.Println(res.Violation.Kind, res.Violation.Cycle)

	res, _ = bpmc.Verify(context.Background(), p, bpmc.Options{Fairness: []bpmc.Fair{bpmc.Weak("serve")}})
	fmt.Println(res.Verdict)
	// Output:
	// hot cycle [tick]
	// Verified
}
