package wrong

import (
	"maps"
	"slices"

	"github.com/plait-go/plait/bp"
)

type lease struct{ age int }

func expire(leases map[int]*lease) {
	for id, l := range leases {
		if l.age++; l.age > 2 {
			delete(leases, id)
		}
	}
}

func entries(p *bp.Program) {
	p.Add("right: each entry of a map ages", func(t *bp.Thread) {
		leases := map[int]*lease{}
		for {
			t.Label(leases)
			leases[key(t)] = &lease{}
			expire(leases)
		}
	})
	p.Add("right: each entry of a map has a queue", func(t *bp.Thread) {
		type peer struct{ inbox []int }
		peers := map[int]*peer{0: {}, 1: {}}
		for {
			t.Label(peers)
			n := key(t)
			for _, p := range peers {
				if p.inbox = append(p.inbox, n); len(p.inbox) > 2 {
					p.inbox = p.inbox[1:]
				}
			}
		}
	})
	p.Add("the queues of two entries have one array", func(t *bp.Thread) {
		type peer struct{ inbox []int }
		room := make([]int, 0, 1)
		peers := map[int]*peer{0: {room}, 1: {room}}
		for id, p := range peers {
			p.inbox = append(p.inbox, id)
		}
		bad(t, peers[key(t)%2].inbox[0] == 0)
	})
	p.Add("two entries are one object", func(t *bp.Thread) {
		leases := map[int]*lease{}
		for {
			t.Label(leases)
			l := &lease{}
			leases[key(t)], leases[7] = l, l
			expire(leases)
		}
	})
	p.Add("entries are given one object in a loop", func(t *bp.Thread) {
		leases := map[int]*lease{}
		for {
			t.Label(leases)
			n, l := key(t), &lease{}
			for i := range n {
				leases[i] = l
			}
			expire(leases)
		}
	})
	p.Add("an entry is copied to another key", func(t *bp.Thread) {
		leases := map[int]*lease{}
		for {
			t.Label(leases)
			leases[key(t)] = &lease{}
			if l := leases[0]; l != nil {
				leases[7] = l
			}
			expire(leases)
		}
	})
	p.Add("each entry looks at one of them", func(t *bp.Thread) {
		first := &lease{}
		leases := map[int]*lease{0: first, 1: {}}
		for {
			t.Label(leases, first)
			key(t)
			for _, l := range leases {
				l.age = (first.age + 1) % 3
			}
		}
	})
	p.Add("each entry looks at its neighbour", func(t *bp.Thread) {
		leases := map[int]*lease{0: {}, 1: {}}
		for {
			t.Label(leases)
			key(t)
			for id, l := range leases {
				l.age = (leases[1-id].age + 1) % 3
			}
		}
	})
	p.Add("entries are numbered in turn", func(t *bp.Thread) {
		leases, n := map[int]*lease{0: {}, 1: {}}, 0
		for _, l := range leases {
			n++
			l.age = n
		}
		bad(t, leases[key(t)%2].age == 1)
	})
	p.Add("new objects are numbered in turn", func(t *bp.Thread) {
		leases, n := map[int]*lease{}, 0
		for id := range map[int]bool{0: true, 1: true} {
			n++
			leases[id] = &lease{n}
		}
		bad(t, leases[key(t)%2].age == 1)
	})
	p.Add("right: a deep copy of slices", func(t *bp.Thread) {
		now := map[string][]int{"a": {1}}
		for {
			next := make(map[string][]int, len(now))
			for k, v := range now {
				next[k] = slices.Clone(v)
			}
			t.Label(next)
			next["a"][0] = key(t)
			now = next
		}
	})
	p.Add("right: a deep copy of maps", func(t *bp.Thread) {
		now := map[string]map[int]int{"a": {1: 1}}
		for {
			t.Label(now)
			n, next := key(t), map[string]map[int]int{}
			for k, inner := range now {
				next[k] = map[int]int{}
				for a, b := range inner {
					next[k][a] = b
				}
			}
			next["a"][0] = n
			now = next
		}
	})
	p.Add("a map is turned inside out", func(t *bp.Thread) {
		now := map[int]map[int]int{0: {1: 1}, 1: {1: 2}}
		for {
			t.Label(now)
			key(t)
			flat := map[int]int{}
			for _, inner := range now {
				for a, b := range inner {
					flat[a] = b
				}
			}
			now[2] = flat
		}
	})
	p.Add("right: whether the keys have one, and the least of them", func(t *bp.Thread) {
		held := map[int]bool{}
		for {
			t.Label(held)
			held[key(t)] = true
			if keys := slices.Collect(maps.Keys(held)); slices.Contains(keys, 2) {
				delete(held, slices.Min(keys))
			}
		}
	})
	p.Add("where among the keys one is", func(t *bp.Thread) {
		bad(t, slices.Index(slices.Collect(maps.Keys(map[int]bool{0: true, 1: true})), key(t)) > 0)
	})
	p.Add("the least of all keys but the second", func(t *bp.Thread) {
		keys := slices.Collect(maps.Keys(map[int]bool{5: true, 6: true, key(t): true}))
		least := keys[0]
		for i := 2; i < len(keys); i++ {
			least = min(least, keys[i])
		}
		bad(t, least == 5)
	})
	p.Add("right: an entry is found or made", func(t *bp.Thread) {
		leases := map[int]*lease{}
		for {
			t.Label(leases)
			id := key(t)
			l, found := leases[id]
			if !found {
				l = &lease{}
				leases[id] = l
			}
			t.Label(leases, id)
			l.age = key(t)
		}
	})
	p.Add("an entry is made, or another is found", func(t *bp.Thread) {
		leases := map[int]*lease{0: {}}
		for {
			t.Label(leases)
			id := key(t)
			l := leases[0]
			if leases[id] == nil {
				l = &lease{}
				leases[id] = l
			}
			t.Label(leases, id)
			l.age = key(t)
		}
	})
}
