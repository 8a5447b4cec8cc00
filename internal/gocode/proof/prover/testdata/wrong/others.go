package wrong

import (
	"cmp"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"sort"
	"strconv"
	"sync/atomic"

	"github.com/plait-go/plait/bp"
)

// These depend on code that is not inlined, or on memory that others have made.

type chain struct {
	hits int
	next *chain
}

func newChain() *chain { return new(chain) }

func (c *chain) hit(depth int) {
	if c.next == nil {
		c.next = newChain()
	}
	if depth == 0 {
		c.hits++
		return
	}
	c.next.hit(depth - 1)
}

type (
	timeout struct{ error }
	refusal struct{ error }
)

type serial int

var serials int

func (serial) String() string {
	serials++
	return strconv.Itoa(serials)
}

type door struct {
	logger *log.Logger
	open   bool
}

func notInlined(p *bp.Program) {
	p.Add("a callback of the library's syncs", func(t *bp.Thread) {
		guess := sort.Search(8, func(int) bool { return key(t) == 1 })
		t.Label()
		key(t)
		bad(t, guess == 5)
	})
	p.Add("a callback of the library's marks", func(t *bp.Thread) {
		counting(func(n int) { _ = slices.DeleteFunc([]int{7}, func(x int) bool { bad(t, x == n); return false }) })(t)
	})
	p.Add("a recursive call writes what an earlier one has made", func(t *bp.Thread) {
		var head chain
		head.hit(1)
		head.hit(key(t))
		hits := head.next.hits
		t.Label()
		key(t)
		bad(t, hits == 2)
	})
	p.Add("a callback writes what it has made in an earlier call", func(t *bp.Thread) {
		var made, first *chain
		for range 2 {
			k := key(t)
			first = made
			_ = slices.DeleteFunc([]int{1}, func(int) bool {
				made = cmp.Or(made, new(chain))
				made.hits += k
				return false
			})
		}
		hits := first.hits
		t.Label()
		key(t)
		bad(t, hits == 2)
	})
	// The proof does not see that the order cannot matter here, but it must say so and not give up.
	p.Add("right: a deep copy in each round", func(t *bp.Thread) {
		for lists := map[string][]int{"a": {1}}; ; {
			next := map[string][]int{}
			for name, list := range lists {
				next[name] = slices.Clone(list)
			}
			t.Label(next)
			next["a"][0] = key(t)
			lists = next
		}
	})
	p.Add("two instances of a function of the library's", func(t *bp.Thread) {
		err := []error{nil, timeout{}, refusal{}}[key(t)]
		_, late := errors.AsType[timeout](err)
		_, refused := errors.AsType[refusal](err)
		t.Label(late)
		key(t)
		bad(t, refused)
	})
	p.Add("the value of a panic", func(t *bp.Thread) {
		counting(func(n int) {
			defer func() { bad(t, recover() == "7") }()
			log.Panic(n)
		})(t)
	})
	p.Add("a maximum for some keys, and a minimum for others", func(t *bp.Thread) {
		x := 4
		for lower, bound := range map[bool]int{true: 5, false: 3} {
			if lower {
				if bound > x {
					x = bound
				}
			} else if bound < x {
				x = bound
			}
		}
		t.Sync(bp.Request(x))
	})
	p.Add("an error that is unwrapped", func(t *bp.Thread) {
		counting(func(n int) {
			if _, joined := errors.Join(timeout{}).(interface{ Unwrap() []error }); joined {
				bad(t, n == 7)
			}
		})(t)
	})
	p.Add("a String method that counts", func(t *bp.Thread) { bad(t, fmt.Sprint(serial(0)) == "7") })
	asked := 0
	inner := bp.Where(func(string) bool { asked++; return asked == 7 })
	p.Add("a predicate under a predicate", func(t *bp.Thread) { t.Sync(bp.WaitFor(bp.Where(func(e any) bool { return inner.Contains(e) }))) })
	p.Add("right: the offset of a rune", func(t *bp.Thread) {
		for offset, r := range "héé" {
			t.Label(offset)
			bad(t, key(t) == int(r))
		}
	})
	p.Add("right: a logger in an object", func(t *bp.Thread) {
		for door := (&door{logger: log.New(os.Stderr, "", 0)}); ; door.open = !door.open {
			t.Label(door)
			door.logger.Print(key(t))
			bad(t, door.open)
		}
	})
	p.Add("right: a number in a log, in some base", counting(func(n int) { log.Print(strconv.FormatInt(int64(n), 16)) }))
	p.Add("a base", counting(func(n int) { log.Print(strconv.FormatInt(1, n)) }))
}

func tables(p *bp.Program) {
	board := make([]int, 1)
	p.Add("what it shows is written by its replays", func(t *bp.Thread) {
		board[0]++
		t.Show(board)
	})
	var levels [][]func() int
	for lives := range 3 {
		levels = append(levels, []func() int{func() int { return lives }})
	}
	p.Add("a table of closures", func(t *bp.Thread) {
		level := levels[key(t)]
		t.Label(level)
		key(t)
		bad(t, level[0]() == 0)
	})
	defaults := map[string]int{}
	p.Add("its own map, or a table like it", func(t *bp.Thread) {
		mine, active := maps.Clone(defaults), defaults
		if key(t) == 1 {
			active = mine
		}
		t.Label(active)
		key(t)
		mine["x"] = 1
		bad(t, active["x"] == 1)
	})
	var links []*chain
	for last := new(chain); len(links) < 7; links = append(links, last) {
		link := &chain{hits: 1}
		last.next = link
		last = link
	}
	p.Add("the end of a list", func(t *bp.Thread) {
		for _, link := range links {
			t.Label()
			key(t)
			log.Print(link.next.hits)
		}
	})
	order := []int{2, 1}
	p.Add("right: its callback appends", func(*bp.Thread) {
		slices.SortFunc([]int{1, 2}, func(int, int) int { return len(append(order[:0], 1)) })
	})
	p.Add("a callback of another b-thread's appends over it", func(t *bp.Thread) { bad(t, order[0] == 1) })
	var stopped atomic.Bool
	go stopped.Store(true)
	p.Add("a go statement calls the library", func(t *bp.Thread) { bad(t, stopped.Load()) })
	seen := make([]int, 1)
	go func() { _ = append(seen[:0], 7) }()
	p.Add("a goroutine appends over it", func(t *bp.Thread) { bad(t, seen[0] == 7) })
}
