package wrong

import (
	"fmt"
	"maps"
	"slices"
	"sort"

	"github.com/plait-go/plait/bp"
)

// In these the order of a map gets out of a loop or a sort that looks as if it had none.

func leakedOrders(p *bp.Program) {
	stock := map[int]int{1: 5, 2: 7}
	p.Add("whether the values of a map come in rising order", func(t *bp.Thread) {
		greatest, rising := 0, true
		for _, v := range stock {
			if v <= greatest {
				rising = false
				break
			}
			greatest = v
		}
		t.Sync(bp.Request(rising))
	})
	p.Add("the last key of a map is left in a cell that is chosen later", func(t *bp.Thread) {
		cells := []*int{new(int), new(int), new(int)}
		for k := range stock {
			*cells[k/3] = k
		}
		t.Sync(bp.Request(*cells[key(t)]))
	})
	p.Add("the first key of a map is requested before a panic", func(t *bp.Thread) {
		for k, v := range stock {
			if v > 0 {
				t.Sync(bp.Request(k))
				panic("in stock")
			}
		}
	})
	p.Add("one of two ways out of a range over a map may panic", func(t *bp.Thread) {
		n := key(t)
		for _, v := range stock {
			if v == 5 {
				_ = 1 / n
				break
			}
			if v == 7 {
				break
			}
		}
	})
	p.Add("a loop over the keys of a map changes lists after the first", func(t *bp.Thread) {
		var list []int
		for k := range stock {
			list = append(list, k)
		}
		zeros, sum := make([]int, 2), 0
		for i := 0; i < len(list); i++ {
			sum += list[i]
			list = zeros
		}
		t.Sync(bp.Request(sum))
	})
	p.Add("sorted by another slice, with an index that is logged", func(t *bp.Thread) {
		values, ranks := slices.Collect(maps.Values(stock)), []int{2, 1}
		sort.Slice(values, func(i, j int) bool {
			less := ranks[i] < ranks[j]
			fmt.Println(j, less)
			return less
		})
		t.Sync(bp.Request(values[0]))
	})
}
