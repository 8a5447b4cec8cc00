package family

import (
	"fmt"

	"github.com/plait-go/plait/bp"
)

type (
	start  struct{ Task int }
	finish struct{ Task int }
	hand   struct{ To int }
)

// Scheduler returns Milner's scheduler: n tasks start in turn, by a token that goes
// round, and finish in any order.
func Scheduler(n int) Twin {
	p, m := bp.New(), promela{variables: fmt.Sprintf("byte token;\nbit started;\nbit busy[%d];", n)}
	for i := range n {
		next := (i + 1) % n
		p.Add(fmt.Sprint("task ", i), func(t *bp.Thread) {
			for {
				t.Sync(bp.WaitFor(start{i}))
				t.Sync(bp.Request(finish{i}), bp.Block(start{i}))
			}
		}, bp.Stateless())
		p.Add(fmt.Sprint("cycler ", i), func(t *bp.Thread) {
			for hasToken := i == 0; ; hasToken = false {
				if !hasToken {
					t.Sync(bp.WaitFor(hand{i}))
				}
				t.Sync(bp.Request(start{i}))
				t.Sync(bp.Request(hand{next}))
			}
		}, bp.Stateless())
		m.step("token == %[1]d && !started && !busy[%[1]d] -> started = 1; busy[%[1]d] = 1", i)
		m.step("token == %d && started -> started = 0; token = %d", i, next)
		m.step("busy[%[1]d] -> busy[%[1]d] = 0", i)
	}
	return Twin{fmt.Sprint("scheduler ", n), p, m.String()}
}
