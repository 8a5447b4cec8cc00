package bp_test

import (
	"context"
	"fmt"

	"github.com/plait-go/plait/bp"
)

func show(e bp.Event) { fmt.Println(e) }

// Two b-threads pour water, and a third, added later, makes them take turns.
func Example() {
	p := bp.New()
	for _, water := range []string{"hot", "cold"} {
		p.Add("pour "+water, func(t *bp.Thread) {
			for range 2 {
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
	fmt.Println(p.Run(context.Background(), bp.RunOptions{OnEvent: show}))
	// Output:
	// hot
	// cold
	// hot
	// cold
	// <nil>
}

func ExampleFallback() {
	p := bp.New()
	p.Add("guest", func(t *bp.Thread) { t.Sync(bp.Request("coffee"), bp.Fallback("tea"), bp.Fallback("water")) })
	p.Add("out of coffee", func(t *bp.Thread) { t.Sync(bp.Block("coffee")) })
	fmt.Println(p.Run(context.Background(), bp.RunOptions{OnEvent: show}))
	// Output:
	// tea
	// <nil>
}

func ExampleWhere() {
	type Withdraw struct{ Amount int }
	p := bp.New()
	p.Add("customer", func(t *bp.Thread) {
		for range 2 {
			t.Sync(bp.Request(Withdraw{70}), bp.Fallback(Withdraw{20}))
		}
	})
	p.Add("no overdraft", func(t *bp.Thread) {
		bp.Loop(t, 100, func(balance int) (int, bool) {
			tooMuch := bp.Where(func(w Withdraw) bool { return w.Amount > balance })
			w := t.Sync(bp.WaitFor(bp.Is[Withdraw]()), bp.Block(tooMuch)).(Withdraw)
			return balance - w.Amount, true
		})
	})
	fmt.Println(p.Run(context.Background(), bp.RunOptions{OnEvent: show}))
	// Output:
	// {70}
	// {20}
	// <nil>
}

// The door cannot open while the lift moves, so that request waits.
func ExampleProgram_Run_external() {
	p := bp.New()
	p.Add("door stays shut", func(t *bp.Thread) {
		for {
			t.Sync(bp.WaitFor("move"))
			t.Sync(bp.WaitFor("stop"), bp.Block("open"))
		}
	})
	buttons := make(chan bp.Event, 3)
	buttons <- "move"
	buttons <- "open"
	buttons <- "stop"
	close(buttons)
	fmt.Println(p.Run(context.Background(), bp.RunOptions{External: buttons, OnEvent: show}))
	// Output:
	// move
	// stop
	// open
	// <nil>
}

func ExampleThread_Spawn() {
	p := bp.New()
	p.Add("server", func(t *bp.Thread) {
		for id := range 2 {
			t.Spawn("worker", func(t *bp.Thread) { t.Sync(bp.Request(id)) })
			t.Sync(bp.WaitFor(id))
		}
	})
	fmt.Println(p.Run(context.Background(), bp.RunOptions{OnEvent: show}))
	// Output:
	// 0
	// 1
	// <nil>
}
