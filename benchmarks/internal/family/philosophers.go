package family

import (
	"fmt"

	"github.com/plait-go/plait/bp"
)

// Pick and Put are a philosopher's moves.
type (
	Pick struct{ Phil, Fork int }
	// Put returns a fork.
	Put struct{ Phil, Fork int }
)

// Philosophers returns n philosophers, of whom the last takes the right fork first,
// with a b-thread for each fork.
func Philosophers(n int) Twin {
	p, m := bp.New(), promela{variables: fmt.Sprintf("byte at[%d];\nbit held[%d];", n, n)}
	for i := range n {
		first, second := i, (i+1)%n
		if i == n-1 {
			first, second = second, first
		}
		p.Add(fmt.Sprint("philosopher ", i), func(t *bp.Thread) {
			for {
				t.Sync(bp.Request(Pick{i, first}))
				t.Sync(bp.Request(Pick{i, second}))
				t.Sync(bp.Request(Put{i, second}))
				t.Sync(bp.Request(Put{i, first}))
			}
		}, bp.Stateless())
		m.step("at[%[1]d] == 0 && !held[%[2]d] -> at[%[1]d] = 1; held[%[2]d] = 1", i, first)
		m.step("at[%[1]d] == 1 && !held[%[2]d] -> at[%[1]d] = 2; held[%[2]d] = 1", i, second)
		m.step("at[%[1]d] == 2 -> at[%[1]d] = 3; held[%[2]d] = 0", i, second)
		m.step("at[%[1]d] == 3 -> at[%[1]d] = 0; held[%[2]d] = 0", i, first)
	}
	for fork := range n {
		left := (fork + n - 1) % n
		picks, puts := bp.AnyOf(Pick{fork, fork}, Pick{left, fork}), bp.AnyOf(Put{fork, fork}, Put{left, fork})
		p.Add(fmt.Sprint("fork ", fork), func(t *bp.Thread) {
			for {
				t.Sync(bp.WaitFor(picks), bp.Block(puts))
				t.Sync(bp.WaitFor(puts), bp.Block(picks))
			}
		}, bp.Stateless())
	}
	return Twin{fmt.Sprint("philosophers ", n), p, m.String()}
}
