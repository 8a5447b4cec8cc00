package wrong

import (
	"math"

	"github.com/plait-go/plait/bp"
)

// In these a branch seems to tell more than it does.

func branches(p *bp.Program) {
	p.Add("the outer of two tests decides when a loop ends", func(t *bp.Thread) {
		least, even := key(t), 0
		for ; ; even++ {
			if even >= least {
				if even%2 == 0 {
					break
				}
			}
		}
		t.Label()
		key(t)
		bad(t, even == 2)
	})
	p.Add("either state may request either event", func(t *bp.Thread) {
		for mirrored := false; ; mirrored = !mirrored {
			t.Label(mirrored)
			k := key(t)
			var turn string
			switch {
			case mirrored:
				if k == 1 {
					turn = "left"
				} else {
					turn = "right"
				}
			case k == 1:
				turn = "right"
			default:
				turn = "left"
			}
			t.Label()
			t.Sync(bp.Request(turn))
			bad(t, mirrored)
		}
	})
	p.Add("a flag says nothing of which label was given", func(t *bp.Thread) {
		n, brief, k := key(t), key(t) == 1, key(t)
		var waits bool
		if k == 0 {
			waits = false
		} else {
			waits = n < 9
		}
		if brief {
			t.Label(0)
		} else {
			t.Label(n)
		}
		if waits {
			key(t)
			bad(t, n == 2)
		}
	})
	p.Add("an index was in range of the row before", func(t *bp.Thread) {
		row := make([]int, 3)
		for n := 0; ; n++ {
			key(t)
			i := 0
			if n == 7 {
				i = 2
			}
			_ = row[i]
			row = make([]int, i+1)
		}
	}, bp.Stateless())
	p.Add("a counter that is not negative overflows in an index", func(t *bp.Thread) {
		var slots [3]int
		for n := math.MaxInt - 1000; ; n++ {
			key(t)
			if n < 0 {
				continue
			}
			_ = slots[(n+1)%3]
		}
	}, bp.Stateless())
}
