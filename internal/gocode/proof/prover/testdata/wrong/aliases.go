package wrong

import (
	"bytes"
	"context"
	"encoding/json"
	"expvar"
	"flag"
	"fmt"
	"slices"
	"time"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

// In these a label shows what a reference refers to, but not which of several it is.

type account struct{ balance int }

func accounts() (all []*account) {
	for range 3 {
		all = append(all, new(account))
	}
	return all
}

func rows() [][]int {
	grid := make([][]int, 3)
	for i := range grid {
		grid[i] = make([]int, 1)
	}
	return grid
}

type (
	hero    struct{ account }
	monster struct{ account }
)

func ofType[T any]() bp.Set { return bp.Where(func(e any) bool { _, is := e.(T); return is }) }

func elements(p *bp.Program) {
	p.Add("which element it is", func(t *bp.Thread) {
		all := accounts()
		one := all[key(t)]
		t.Label(one)
		key(t)
		one.balance--
		bad(t, all[2].balance < 0)
	})
	p.Add("right: an element beside its list", func(t *bp.Thread) {
		all := accounts()
		one := all[key(t)]
		t.Label(all, one)
		key(t)
		one.balance--
		bad(t, all[2].balance < 0)
	})
	p.Add("right: a range over objects", func(t *bp.Thread) {
		for all := accounts(); ; bad(t, all[0].balance > all[1].balance) {
			for i, one := range all {
				t.Label(all, i)
				one.balance = key(t)
			}
		}
	})
	p.Add("right: stacks in an array", func(t *bp.Thread) {
		pegs := [2][]int{{2, 1}}
		for {
			t.Label(pegs)
			if from := key(t); len(pegs[from]) > 0 {
				top := len(pegs[from]) - 1
				disc := pegs[from][top]
				pegs[from] = pegs[from][:top]
				pegs[1-from] = append(pegs[1-from], disc)
			}
		}
	})
	common := append([]bp.Clause{bp.Interrupt("stop")}, bp.Block("x"))
	p.Add("right: common clauses", func(t *bp.Thread) {
		for {
			t.Sync(append(slices.Clip(common), bp.Request("a"))...)
		}
	}, bp.Stateless())
	p.Add("which row it is", func(t *bp.Thread) {
		grid := rows()
		row := grid[key(t)]
		t.Label(grid, row)
		key(t)
		row[0] = 1
		bad(t, grid[2][0] == 1)
	})
	p.Add("right: a row by its number", func(t *bp.Thread) {
		grid, i := rows(), key(t)
		row := grid[i]
		t.Label(grid, i)
		key(t)
		row[0] = 1
		bad(t, grid[2][0] == 1)
	})
	p.Add("the first field of one of two objects", func(t *bp.Thread) {
		h, m := new(hero), new(monster)
		target := &h.account
		if key(t) == 1 {
			target = &m.account
		}
		t.Label(target)
		key(t)
		target.balance--
		bad(t, h.balance < 0)
	})
	p.Add("which pointer is the key", func(t *bp.Thread) {
		a, b := new(account), new(account)
		open := map[*account]bool{a: true}
		if key(t) == 1 {
			open = map[*account]bool{b: true}
		}
		t.Label(open)
		key(t)
		bad(t, open[b])
	})
	p.Add("right: a set of pointers beside them", func(t *bp.Thread) {
		all, open := accounts(), map[*account]bool{}
		for {
			t.Label(all, open)
			one := all[key(t)]
			bad(t, open[one])
			open[one] = true
		}
	})
	tables := rows()
	p.Add("which of two tables it is", func(t *bp.Thread) {
		table := tables[key(t)]
		t.Label(table)
		key(t)
		bad(t, &table[0] == &tables[2][0])
	})
	p.Add("what a child is given twice", func(t *bp.Thread) {
		a, b := new(int), new(int)
		if key(t) == 1 {
			b = a
		}
		t.Label(*a, *b)
		key(t)
		t.Spawn("", func(t *bp.Thread) { *a = 1; bad(t, *b == 1) })
	})
	p.Add("the capacity of what a child is given", func(t *bp.Thread) {
		list := make([]int, 0, key(t))
		t.Label()
		key(t)
		t.Spawn("", func(t *bp.Thread) { bad(t, cap(list) == 2) })
	})
	p.Add("a key that a map lacks", func(t *bp.Thread) {
		names, k := map[int]string{0: "a", 1: "b"}, key(t)
		_ = [2]string{"a", "b"}
		t.Label(names[k+2])
		key(t)
		bad(t, k == 2)
	})
	p.Add("a set from two instances of one function", func(t *bp.Thread) {
		set := ofType[hero]()
		if key(t) == 1 {
			set = ofType[monster]()
		}
		t.Label()
		t.Sync(bp.WaitFor(set))
	})
}

type fetch struct{ into *int }

var fetched = new(int)

func services(p *bp.Program) {
	bp.Effect(p, func(fetch) []bp.Event { return nil }, func(_ context.Context, f fetch, _ string) bp.Event { *f.into = 1; return nil })
	p.Add("an effect writes through its event", func(t *bp.Thread) {
		t.Sync(bp.Request(fetch{fetched}))
		bad(t, *fetched == 1)
	})
	hits := expvar.NewInt("hits")
	p.Add("right: a metric", counting(func(int) { hits.Add(1) }))
	p.Add("a metric that is read", func(t *bp.Thread) { bad(t, fmt.Sprint(hits) == "7") })
	p.Add("a variable of the library's", func(*bp.Thread) { time.Local = time.UTC })
	limit := 0
	p.Add("written while it runs", below(&limit))
	p.Start(context.Background(), bp.RunOptions{})
	limit++
}

// twice returns a body that hides whether two pointers are one.
func twice(then func(t *bp.Thread, a, b *int)) func(*bp.Thread) {
	return func(t *bp.Thread) {
		a, b := new(int), new(int)
		if key(t) == 1 {
			b = a
		}
		t.Label(*a, *b)
		key(t)
		then(t, a, b)
	}
}

func hiddenAliases(p *bp.Program) {
	p.Add("the library writes through one of two", twice(func(t *bp.Thread, a, b *int) {
		json.Unmarshal([]byte("7"), a)
		bad(t, *b == 7)
	}))
	p.Add("the library compares two", twice(func(t *bp.Thread, a, b *int) { bad(t, len(slices.Compact([]*int{a, b})) == 1) }))
	p.Add("a predicate compares two", twice(func(t *bp.Thread, a, b *int) { t.Sync(bp.WaitFor(bp.Where(func(int) bool { return a == b }))) }))
	p.Add("right: two are only read", twice(func(t *bp.Thread, a, b *int) { bad(t, fmt.Sprint(*a) == fmt.Sprint(*b)) }))
	p.Add("a copy of a buffer", func(t *bp.Thread) {
		var a bytes.Buffer
		a.WriteString("x")
		b := a
		counting(func(n int) {
			a.Reset()
			fmt.Fprint(&a, n)
			bad(t, b.String() == "7")
		})(t)
	})
	p.Add("right: it makes what its children choose among", func(t *bp.Thread) {
		all := accounts()
		choosing := func(then func(*bp.Thread, *account)) func(*bp.Thread) {
			return func(t *bp.Thread) {
				one := all[key(t)]
				t.Label(one)
				key(t)
				then(t, one)
			}
		}
		t.Spawn("which of its parent's objects it is", choosing(func(t *bp.Thread, one *account) { bad(t, one == all[2]) }))
		admins := map[*account]bool{all[2]: true}
		t.Spawn("which of its parent's objects is the key", choosing(func(t *bp.Thread, one *account) { bad(t, admins[one]) }))
		t.Spawn("right: what is in one of its parent's objects", choosing(func(t *bp.Thread, one *account) { bad(t, one.balance > 0) }))
	})
	p.Add("a callback appends over it", func(t *bp.Thread) {
		base := append(make([]int, 0, 4), 1)
		mine := append(base, 2)
		counting(func(n int) {
			_ = slices.DeleteFunc([]int{1}, func(int) bool { return len(append(base, n)) > 2 })
			bad(t, mine[1] == 7)
		})(t)
	})
	p.Add("whether two slices begin together", func(t *bp.Thread) {
		a, b := []int{0}, []int{0}
		if key(t) == 1 {
			b = a
		}
		same := &a[0] == &b[0]
		t.Label(a, b)
		key(t)
		bad(t, same)
	})
	base := append(make([]int, 0, 4), 1)
	path := append(base, 2)
	p.Add("right: it appends into spare capacity", counting(func(n int) { fmt.Println(append(base, n)) }))
	p.Add("another appends over its table", func(t *bp.Thread) { bad(t, path[1] == 7) })

	shown := new(account)
	bpmc.Always("", func(s bpmc.State) bool {
		for _, a := range bpmc.Shown[*account](s) {
			a.balance++
		}
		return true
	})
	p.Add("an invariant writes what it shows", func(t *bp.Thread) {
		t.Show(shown)
		bad(t, shown.balance > 0)
	})
	verbose := flag.Bool("v", false, "")
	go func() { flag.Set("v", "true") }()
	p.Add("a goroutine sets a flag", func(t *bp.Thread) { bad(t, *verbose) })
}
