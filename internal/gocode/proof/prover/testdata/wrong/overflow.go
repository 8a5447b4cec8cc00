package wrong

import (
	"math"

	"github.com/plait-go/plait/bp"
)

// In these a number is only an index, which is in range until the number overflows.

func overflows(p *bp.Program) {
	var slots [3]int
	p.Add("a counter starts high", func(t *bp.Thread) {
		for n := math.MaxInt - 1000; ; n++ {
			key(t)
			_ = slots[n%3]
		}
	}, bp.Stateless())
	p.Add("a counter starts at an event", func(t *bp.Thread) {
		for n := max(0, bp.Await[int](t)); ; n++ {
			key(t)
			_ = slots[n%3]
		}
	}, bp.Stateless())
	huge := make([]struct{}, math.MaxInt/1000)
	p.Add("a counter moves by a length", func(t *bp.Thread) {
		for n := 0; ; n += len(huge) {
			key(t)
			_ = slots[n%3]
		}
	}, bp.Stateless())
	p.Add("right: a counter starts low", func(t *bp.Thread) {
		for n := 5; ; n += 2 {
			key(t)
			_ = slots[n%3]
		}
	}, bp.Stateless())
}
