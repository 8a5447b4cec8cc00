// Bridge solves a puzzle twice: by asking for a counterexample, and for the cheapest
// run. Four people must cross a bridge by night, at most two at a time and with their
// one torch. They take 1, 2, 5 and 10 minutes, and a pair goes at the slower one's pace.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/examples/internal/demo"
	"github.com/plait-go/plait/lts/ltl"
)

// People are known by the minutes that they take.
var people = []int{1, 2, 5, 10}

// A Cross is one trip. Fast and Slow are equal for someone who goes alone.
type Cross struct {
	Fast, Slow int
	Back       bool
}

func (c Cross) takes(person int) bool { return c.Fast == person || c.Slow == person }

// puzzle returns the rules.
func puzzle() *bp.Program {
	p := bp.New()
	p.Add("torch", func(t *bp.Thread) {
		bp.Loop(t, false, func(back bool) (bool, bool) {
			var trips []bp.Event
			for i, fast := range people {
				for _, slow := range people[i:] {
					trips = append(trips, Cross{fast, slow, back})
				}
			}
			t.MarkEnd() // time may run out
			t.Sync(bp.Request(trips...))
			return !back, true
		})
	})
	for _, person := range people {
		p.Add(fmt.Sprint("person ", person), func(t *bp.Thread) {
			bp.Loop(t, false, func(over bool) (bool, bool) {
				if !over {
					t.Holds("waiting")
				}
				t.Sync(
					bp.WaitFor(bp.Where(func(c Cross) bool { return c.takes(person) })),
					bp.Block(bp.Where(func(c Cross) bool { return c.takes(person) && c.Back != over })))
				return !over, true
			})
		})
	}
	return p
}

// impossibleIn adds the claim that the four cannot be over within the given minutes.
func impossibleIn(minutes int) *bp.Program {
	p := puzzle()
	p.Add("minutes", func(t *bp.Thread) {
		bp.Loop(t, 0, func(spent int) (int, bool) {
			trip := t.Sync(bp.WaitFor(bp.Is[Cross]()), bp.Block(bp.Where(func(c Cross) bool { return spent+c.Slow > minutes })))
			return spent + trip.(Cross).Slow, true
		})
	})
	p.Add("people over", func(t *bp.Thread) {
		bp.Loop(t, 0, func(over int) (int, bool) {
			if over == len(people) {
				t.MarkBad("all four are over")
			}
			trip, party := t.Sync(bp.WaitFor(bp.Is[Cross]())).(Cross), 2
			if trip.Fast == trip.Slow {
				party = 1
			}
			if trip.Back {
				return over - party, true
			}
			return over + party, true
		})
	})
	return p
}

// quickest needs no clock in the program, and no guess at the answer.
func quickest(ctx context.Context) (bpmc.Result, error) {
	minutes := func(e bp.Event) float64 { return float64(e.(Cross).Slow) }
	return bpmc.Cheapest(ctx, puzzle(), ltl.MustParse("!waiting"), minutes, bpmc.Options{})
}

func main() {
	demo.Verify("it cannot be done in 16 minutes", impossibleIn(16), bpmc.Options{})
	demo.Verify("it cannot be done in 17", impossibleIn(17), bpmc.Options{})
	res, err := quickest(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("== the quickest crossing\n%v\n", res)
}
