package wrong

import (
	"cmp"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/plait-go/plait/bp"
)

type seat struct {
	row  int
	name string
}

func sorts(p *bp.Program) {
	price := map[seat]int{{1, "a"}: 2, {2, "b"}: 2}
	seats := func() []seat { return slices.Collect(maps.Keys(price)) }
	first := func(order func(a, b seat) int) func(*bp.Thread) {
		return func(t *bp.Thread) { t.Sync(bp.Request(slices.SortedFunc(maps.Keys(price), order)[0])) }
	}
	p.Add("right: sorted field by field", first(func(a, b seat) int {
		if a.row != b.row {
			return cmp.Compare(b.row, a.row)
		}
		return strings.Compare(a.name, b.name)
	}))
	p.Add("sorted by a difference that may overflow", first(func(a, b seat) int { return cmp.Or(a.row-b.row, strings.Compare(a.name, b.name)) }))
	p.Add("right: sorted by a difference of lengths", first(func(a, b seat) int {
		return cmp.Or(len(a.name)-len(b.name), cmp.Compare(a.row, b.row), strings.Compare(a.name, b.name))
	}))
	names := map[string]int{"a": 1, "b": 2}
	inTurn := func() []string {
		list, i := make([]string, len(names)), 0
		for name := range names {
			list[i] = name
			i++
		}
		return list
	}
	p.Add("right: keys that are stored in turn, and sorted", func(t *bp.Thread) {
		list := inTurn()
		sort.Strings(list)
		t.Sync(bp.Request(list[0]))
	})
	p.Add("keys that are stored in turn", func(t *bp.Thread) { t.Sync(bp.Request(inTurn()[0])) })
	p.Add("keys that are stored in turn, and sorted in part", func(t *bp.Thread) {
		list := inTurn()
		sort.Strings(list[:1])
		t.Sync(bp.Request(list[0]))
	})
	each := func(list func() []string) func(*bp.Thread) {
		return func(t *bp.Thread) {
			for _, name := range list() {
				t.Label(name)
				key(t)
			}
		}
	}
	p.Add("right: a sorted key tells its place", each(func() []string { return slices.Sorted(maps.Keys(names)) }))
	p.Add("a sorted value does not tell its place", each(func() []string { return slices.Sorted(maps.Values(map[int]string{1: "a", 2: "a"})) }))
	p.Add("a key that is there already does not", each(func() []string {
		list := slices.AppendSeq([]string{"a"}, maps.Keys(names))
		slices.Sort(list)
		return list
	}))
	p.Add("right: sorted by value and then by key", first(func(a, b seat) int {
		return cmp.Or(-cmp.Compare(price[a], price[b]), cmp.Compare(a.name, b.name), cmp.Compare(a.row, b.row))
	}))
	p.Add("sorted by value and half of the key", first(func(a, b seat) int {
		return cmp.Or(cmp.Compare(price[a], price[b]), cmp.Compare(a.name, b.name))
	}))
	p.Add("sorted by a sum of comparisons", first(func(a, b seat) int { return cmp.Compare(a.row, b.row) + cmp.Compare(a.name, b.name) }))
	p.Add("sorted with no answer for less", first(func(a, b seat) int {
		if a.row > b.row || a.row == b.row && a.name > b.name {
			return 1
		}
		return 0
	}))
	p.Add("right: sorted by index", func(t *bp.Thread) {
		s := seats()
		sort.Slice(s, func(i, j int) bool { return s[i].row < s[j].row || s[i].row == s[j].row && s[i].name < s[j].name })
		t.Sync(bp.Request(s[0]))
	})
	p.Add("sorted by either field", func(t *bp.Thread) {
		s := seats()
		sort.Slice(s, func(i, j int) bool { return s[i].row < s[j].row || s[i].name < s[j].name })
		t.Sync(bp.Request(s[0]))
	})
	p.Add("sorted by another slice", func(t *bp.Thread) {
		s, rows := slices.Collect(maps.Values(price)), []int{2, 1}
		sort.Slice(s, func(i, j int) bool { return rows[i] < rows[j] })
		t.Sync(bp.Request(s[0]))
	})
	p.Add("sorted by a function of the library that is no order", func(t *bp.Thread) {
		t.Sync(bp.Request(slices.SortedFunc(maps.Keys(map[string]int{"a": 1, "b": 2}), strings.Count)[0]))
	})
}
