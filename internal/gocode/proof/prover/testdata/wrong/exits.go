package wrong

import (
	"slices"

	"github.com/plait-go/plait/bp"
)

func exits(p *bp.Program) {
	stock := map[int]int{1: 5, 2: 7}
	p.Add("a part of a sum is offered before a panic", func(t *bp.Thread) {
		sum := 0
		for _, v := range stock {
			if v == 5 {
				t.Sync(bp.Request(sum))
				panic("five")
			}
			sum += v
		}
	})
	p.Add("one of two panics comes after a Sync", func(t *bp.Thread) {
		for _, v := range stock {
			if v == 5 {
				t.Sync(bp.WaitFor("never"))
				panic("five")
			}
			if v == 7 {
				panic("seven")
			}
		}
	})
	p.Add("a counter is offered before a panic", func(t *bp.Thread) {
		n := key(t)
		for i := 0; i < 3; i++ {
			if i == n {
				t.Label()
				key(t)
				t.Sync(bp.Request(i))
				panic("found")
			}
		}
	})
	p.Add("a part of a sum is recovered from a callback", func(t *bp.Thread) {
		defer func() { bad(t, recover() == 7) }()
		_ = slices.DeleteFunc([]int{key(t)}, func(int) bool {
			sum := 0
			for _, v := range stock {
				if v == 5 {
					panic(sum)
				}
				sum += v
			}
			return false
		})
	})
	p.Add("right: a sum with a panic on the way", func(t *bp.Thread) {
		sum := 0
		for _, v := range stock {
			if v < 0 {
				panic("negative")
			}
			sum += v
		}
		t.Sync(bp.Request(sum))
	})
}
