package wrong

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"slices"
	"strings"
	"sync"

	"github.com/plait-go/plait/bp"
)

type recorder struct {
	mu     sync.Mutex
	byKey  map[int]int
	leases map[int]*lease
	last   []int
}

func (r *recorder) add(k int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byKey == nil {
		r.byKey = map[int]int{}
	}
	r.byKey[k]++
	r.lease(k).age++
	if r.last = append(r.last, k); len(r.last) > 5 {
		r.byKey[-1]++
		r.last = r.last[1:]
	}
}

func (r *recorder) lease(k int) *lease {
	l, found := r.leases[k]
	if !found {
		l = &lease{}
		r.leases[k] = l
	}
	return l
}

func records(p *bp.Program) {
	r := &recorder{leases: map[int]*lease{}}
	p.Add("right: a record that is made as it is needed", func(t *bp.Thread) {
		for {
			r.add(key(t))
		}
	})
	edges := map[int]map[int]bool{}
	p.Add("right: a record of records", func(t *bp.Thread) {
		for {
			k := key(t)
			if edges[k] == nil {
				edges[k] = map[int]bool{}
			}
			edges[k][k] = true
		}
	})
	others := map[int]*lease{}
	p.Add("a record is made under another key", func(t *bp.Thread) {
		for {
			k := key(t)
			if others[k] == nil {
				others[k+1] = &lease{}
			}
			others[k].age++
		}
	})
	withNil := map[int]*lease{}
	p.Add("a record has a key with nil", func(t *bp.Thread) {
		for {
			k := key(t)
			if _, found := withNil[k]; !found {
				withNil[k] = &lease{}
			}
			withNil[k].age++
			withNil[k+1] = nil
		}
	})
	var early map[int]int
	tested := &lease{}
	p.Add("a record is made before a Sync, and dropped meanwhile", func(t *bp.Thread) {
		for {
			if early == nil {
				early = map[int]int{}
			}
			k := key(t)
			early[k]++
		}
	})
	p.Add("a record is tested before a Sync, and dropped meanwhile", func(t *bp.Thread) {
		there := tested != nil
		key(t)
		if there {
			tested.age++
		}
	})
	p.Add("right: drops them", func(t *bp.Thread) {
		key(t)
		early, tested = nil, nil
	})
	var lines []int
	p.Add("a record is cut between the test and the use", func(t *bp.Thread) {
		for {
			if lines = append(lines, key(t)); len(lines) > 10 {
				lines = lines[:0]
				lines[3] = 0
			}
		}
	})
	var seen []int
	p.Add("right: the last of a record is logged", func(t *bp.Thread) {
		for n := 0; ; n++ {
			t.Label()
			seen = append(seen, key(t))
			log.Println(strings.Repeat(" ", n%4), seen[len(seen)-1])
		}
	})
	p.Add("a log is indented by what may be negative", func(t *bp.Thread) {
		for n := 9; ; n-- {
			t.Label()
			key(t)
			log.Println(strings.Repeat(" ", n%4))
		}
	})
	var racing map[int]int
	go func() { racing = nil }()
	p.Add("a goroutine drops a record", func(t *bp.Thread) {
		k := key(t)
		if racing != nil {
			racing[k]++
		}
	})
}

// inRounds makes a b-thread that counts its rounds, and has an empty label.
func inRounds(do func(t *bp.Thread, n int)) func(*bp.Thread) {
	return func(t *bp.Thread) {
		for n := 0; ; n++ {
			t.Label()
			key(t)
			do(t, n)
		}
	}
}

func hiddenPanics(p *bp.Program) {
	missing, verbose := flag.Lookup("no such flag"), flag.Bool("verbose", false, "")
	p.Add("the library has returned nil", inRounds(func(_ *bp.Thread, n int) {
		if n == 9 {
			log.Println(missing.Name)
		}
	}))
	p.Add("right: the library has made a flag", func(t *bp.Thread) {
		for n := 0; ; n++ {
			t.Label()
			if key(t); n == 9 {
				log.Println(*verbose)
			}
		}
	})
	config := &struct{ Lease *lease }{&lease{}}
	_ = json.NewDecoder(strings.NewReader(`{"Lease": null}`)).Decode(config)
	p.Add("a decoder has cleared a pointer", inRounds(func(_ *bp.Thread, n int) {
		if n == 9 {
			log.Println(config.Lease.age)
		}
	}))
	p.Add("a predicate marks", inRounds(func(t *bp.Thread, n int) {
		log.Println(bp.Where(func(string) bool { bad(t, n == 9); return false }).Contains("x"))
	}))
	p.Add("a comparator panics with a counter", inRounds(func(t *bp.Thread, n int) {
		defer func() { bad(t, recover() == 9) }()
		slices.SortFunc([]int{1, 2}, func(_, _ int) int { panic(n) })
	}))
}

func runByAnEffect(p *bp.Program) {
	type start struct{}
	done, inner := false, bp.New()
	inner.Add("right: says that it is done", func(*bp.Thread) { done = true })
	bp.Effect(p, func(start) []bp.Event { return []bp.Event{0} }, func(ctx context.Context, _ start, _ string) bp.Event {
		_ = inner.Run(ctx, bp.RunOptions{})
		return 0
	})
	p.Add("in any program: an effect runs another program, which writes", func(t *bp.Thread) {
		t.Sync(bp.Request(start{}))
		key(t)
		bad(t, done)
	})
}
