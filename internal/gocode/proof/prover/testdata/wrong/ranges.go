package wrong

import (
	"maps"
	"slices"
	"sort"

	"github.com/plait-go/plait/bp"
)

// In these a b-thread ranges over a map, whose order must decide nothing.

func rangesOverMaps(p *bp.Program) {
	stock := map[int]int{1: 5, 2: 7, 3: 7}
	p.Add("the first key of a map", func(t *bp.Thread) {
		for k := range stock {
			t.Sync(bp.Request(k))
			break
		}
	})
	p.Add("right: the least and the greatest value of a map", func(t *bp.Thread) {
		least, greatest := 100, 0
		for _, v := range stock {
			if v < least {
				least = v
			}
			if v > greatest {
				greatest = v
			}
		}
		t.Sync(bp.Request(least, greatest))
	})
	p.Add("right: the greatest value of a map, among odd keys", func(t *bp.Thread) {
		greatest := 0
		for k, v := range stock {
			if v > greatest {
				if k%2 == 1 {
					greatest = v
				}
			}
		}
		t.Sync(bp.Request(greatest))
	})
	p.Add("running sums of a map, as a set of events", func(t *bp.Thread) {
		var events []bp.Event
		sum := 0
		for _, v := range stock {
			sum += v
			events = append(events, sum)
		}
		t.Sync(bp.WaitFor(events...))
	})
	p.Add("a range over a map ends at the first value that is no greater", func(t *bp.Thread) {
		greatest := 0
		for _, v := range stock {
			if v <= greatest {
				break
			}
			greatest = v
		}
		t.Sync(bp.Request(greatest))
	})
	p.Add("the last key of a map is stored through a pointer", func(t *bp.Thread) {
		cells := []*int{new(int), new(int)}
		for k := range stock {
			*cells[k%2] = k
		}
		t.Sync(bp.Request(*cells[1]))
	})
	p.Add("keys of a map point to one cell", func(t *bp.Thread) {
		cell := new(int)
		for k, v := range map[*int]int{cell: 1, new(int): 2} {
			*k = v
			*cell = v
		}
		t.Sync(bp.Request(*cell))
	})
	p.Add("a key is carried out of a range over a map", func(t *bp.Thread) {
		found := func() int {
			for k, v := range stock {
				if v == 7 {
					return k
				}
			}
			return 0
		}
		t.Sync(bp.Request(found()))
	})
	p.Add("two ways out of a range over a map say different things", func(t *bp.Thread) {
		for _, v := range stock {
			if v == 5 {
				t.MarkHot()
				break
			}
			if v == 7 {
				break
			}
		}
		key(t)
	})
	p.Add("two ways out of a range over a map lead apart", func(t *bp.Thread) {
		for _, v := range stock {
			if v == 5 {
				return
			}
			if v == 7 {
				break
			}
		}
		key(t)
	})
	p.Add("the keys of a map are joined to a list that is indexed", func(t *bp.Thread) {
		all := append([]int{0}, slices.Collect(maps.Keys(stock))...)
		t.Sync(bp.Request(all[1]))
	})
	p.Add("the keys of a map are sorted by a less that looks at neither", func(t *bp.Thread) {
		keys := slices.Collect(maps.Keys(stock))
		sort.Slice(keys, func(i, j int) bool { return i < j })
		t.Sync(bp.Request(keys[0]))
	})
	p.Add("the keys of a map are sorted by what cannot be told", func(t *bp.Thread) {
		keys := slices.SortedFunc(maps.Keys(stock), func(a, b int) int {
			if a == b {
				return 0
			}
			if a*b > 2 {
				return 0
			}
			if a < b {
				return -1
			}
			return 1
		})
		t.Sync(bp.Request(keys[0]))
	})
	p.Add("two keys of a map are stored in one cell", func(t *bp.Thread) {
		a, b := new(int), new(int)
		for k, cell := range map[int]*int{1: a, 2: a, 3: b} {
			*cell = k
		}
		t.Sync(bp.Request(*a))
	})
	p.Add("the keys of a map are shown in the order that they came", func(t *bp.Thread) {
		var keys []int
		for k := range stock {
			keys = append(keys, k)
		}
		t.Show(keys)
		key(t)
	})
}
