package wrong

import (
	"slices"
	"strings"

	"github.com/plait-go/plait/bp"
)

func overruns(n int) (over bool) {
	defer func() { over = recover() != nil }()
	var a [3]int
	a[n] = 1
	return false
}

func leftovers(p *bp.Program) {
	p.Add("right: a scratch list of offers", func(t *bp.Thread) {
		var offers []bp.Event
		for n := 0; ; n = (n + 1) % 3 {
			offers = offers[:0]
			for i := range n + 1 {
				offers = append(offers, i)
			}
			t.Label(n)
			t.Sync(bp.Request(offers...))
		}
	})
	p.Add("right: a scratch list of words", func(t *bp.Thread) {
		var words []string
		for {
			t.Label()
			n := key(t)
			words = words[:0]
			for range n {
				words = append(words, "w")
			}
			slices.Sort(words)
			bad(t, strings.Join(words, "") == "www")
		}
	})
	p.Add("a scratch list is nil at first", func(t *bp.Thread) {
		var list []int
		for {
			t.Label()
			n := key(t)
			list = list[:0]
			for range n {
				list = append(list, n)
			}
			bad(t, n == 0 && list != nil)
		}
	})
	p.Add("a scratch list is stretched again", func(t *bp.Thread) {
		list := make([]int, 1)
		for {
			t.Label()
			n := key(t)
			list = list[:0]
			bad(t, list[:1][0] == 2)
			list = append(list, n)
		}
	})
	p.Add("right: a counter beside a range", func(t *bp.Thread) {
		left := 3
		for range "abc" {
			t.Label(left)
			key(t)
			left--
		}
	})
	p.Add("a counter that skips rounds", func(t *bp.Thread) {
		n := 0
		for range 3 {
			t.Label(n)
			if key(t) == 0 {
				n++
			}
		}
	})
	p.Add("a counter that starts anywhere", func(t *bp.Thread) {
		n := key(t)
		for range 3 {
			t.Label(n)
			key(t)
			n++
		}
	})
	p.Add("a counter that wraps", func(t *bp.Thread) {
		var n uint8
		for range 300 {
			t.Label(n)
			key(t)
			n++
		}
	})
	p.Add("right: a helper that recovers", func(t *bp.Thread) {
		for n := 0; ; n = min(n+1, 3) {
			t.Label(n)
			key(t)
			bad(t, overruns(n))
		}
	})
	p.Add("a helper recovers from what is not in the label", func(t *bp.Thread) {
		for n := 0; ; n = min(n+1, 3) {
			t.Label()
			key(t)
			bad(t, overruns(n))
		}
	})
}

type link struct {
	value int
	next  *link
}

type step func() step

func newcomers(p *bp.Program) {
	p.Add("right: a link is made before its Sync", func(t *bp.Thread) {
		var head *link
		for {
			t.Label(head)
			head = &link{key(t), head}
			for l, n := head, 1; l != nil; l, n = l.next, n+1 {
				if n == 2 {
					l.next = nil
				}
			}
		}
	})
	p.Add("right: a row is made before its Sync", func(t *bp.Thread) {
		var rows [][]int
		for {
			t.Label(rows)
			if rows = append(rows, []int{key(t)}); len(rows) > 1 {
				bad(t, len(rows[0]) == 0 || rows[0][0] == 9)
				rows = rows[1:]
			}
		}
	})
	p.Add("a new link has what the label leaves out", func(t *bp.Thread) {
		var links []*link
		for {
			t.Label(links)
			n := key(t)
			t.Label(links)
			l := &link{value: n}
			key(t)
			links = append(links, l)
		}
	})
	p.Add("a new link may be put in after the label", func(t *bp.Thread) {
		links := []*link{{}}
		for {
			t.Label(links)
			n := key(t)
			t.Label(links)
			l := &link{}
			if n == 1 {
				links[0].next = l
			}
			key(t)
			l.value = 1
			links = append(links[:0:0], &link{next: links[0].next})
		}
	})
	p.Add("an old link is written after the label", func(t *bp.Thread) {
		var links []*link
		for {
			t.Label(links)
			n, l := key(t), &link{}
			links = append(links, l)
			t.Label(links)
			l.value = n
			key(t)
		}
	})
	p.Add("right: a map of objects that a loop has made", func(t *bp.Thread) {
		links := map[int]*link{}
		for i := range 3 {
			links[i] = &link{}
		}
		for {
			t.Label(links)
			n := key(t)
			for i, l := range links {
				l.value = i ^ n
			}
		}
	})
	p.Add("right: closures that return one another", func(t *bp.Thread) {
		n := 0
		var even, odd step
		even = func() step { return odd }
		odd = func() step { n = (n + 1) % 3; return even }
		for s := even; ; s = s() {
			t.Label(s, n)
			key(t)
			bad(t, n == 5)
		}
	})
	p.Add("closures that each have their own variable", func(t *bp.Thread) {
		var steps []func() int
		for i := range 3 {
			steps = append(steps, func() int { return i })
		}
		s := steps[key(t)]
		t.Label(s)
		key(t)
		bad(t, s() == 2)
	})
}
