package wrong

import (
	"fmt"
	"log/slog"
	"strings"

	"github.com/plait-go/plait/bp"
)

// These depend on just what the checker is shown of a value.

type dial int

func (d dial) High() bool { return d > 1 }
func (d dial) Low() bool  { return d < 1 }

func isLate[T any]() func() bool {
	return func() bool {
		_, is := any(*new(T)).(*late)
		return is
	}
}

func isZero[T comparable](x T) bool { return x == *new(T) }

func shown(p *bp.Program) {
	p.Add("one method of two receivers", func(t *bp.Thread) {
		for test := dial(1).High; ; test = dial(2).High {
			t.Label(test)
			key(t)
			bad(t, test())
		}
	})
	p.Add("right: two methods of one receiver", func(t *bp.Thread) {
		d := dial(2)
		for test := d.Low; ; {
			t.Label(test)
			k := key(t)
			bad(t, test())
			if test = d.Low; k == 1 {
				test = d.High
			}
		}
	})
	p.Add("two instances of one function", func(t *bp.Thread) {
		for test := isLate[*early](); ; test = isLate[*late]() {
			t.Label(test)
			key(t)
			bad(t, test())
		}
	})
	p.Add("right: one instance of a generic function", func(t *bp.Thread) {
		for test := isZero[int]; ; test = func(int) bool { return false } {
			t.Label(test)
			bad(t, test(key(t)))
		}
	})
	p.Add("pointers to arrays that overlap", func(t *bp.Thread) {
		all := make([]int, 4)
		for first, second := (*[2]int)(all), (*[2]int)(all[2:]); ; second = (*[2]int)(all[1:]) {
			t.Label(first, second)
			key(t)
			first[1] = 1
			bad(t, second[0] == 1)
			first[1] = 0
		}
	})
	p.Add("right: a slice in a list of any values", func(t *bp.Thread) {
		for keys, n := []int{}, 0; ; n = 1 - n {
			state := []any{keys, n}
			t.Label(state...)
			if keys = append(keys, key(t)); len(keys) > 2 {
				keys = keys[1:]
			}
			bad(t, keys[0] == n)
		}
	})
	p.Add("right: slices that are appended to a list of any values", func(t *bp.Thread) {
		for queues := [2][]int{}; ; {
			var state []any
			state = append(state, queues[0], queues[1])
			t.Label(state...)
			if k := key(t) % 2; len(queues[k]) < 2 {
				queues[k] = append(queues[k], k)
			}
		}
	})
	p.Add("right: a stack of any values", func(t *bp.Thread) {
		for stack := []any{}; ; {
			t.Label(stack)
			if k := key(t); len(stack) < 2 {
				stack = append(stack, []int{k})
			} else {
				bad(t, stack[1].([]int)[0] == k)
				stack = stack[:1]
			}
		}
	})
	p.Add("an address, by a format that is no constant", func(t *bp.Thread) {
		format := []string{"%v", "%8p"}[key(t)%2]
		bad(t, strings.HasSuffix(fmt.Sprintf(format, &layer{}), "80"))
	})
	left, right := map[int]int{}, map[int]int{}
	p.Add("the address of a table", func(t *bp.Thread) {
		for table := left; ; table = right {
			t.Label(table)
			key(t)
			bad(t, fmt.Sprintf("%#p", table) == fmt.Sprintf("%#p", right))
		}
	})
	p.Add("the content of a handle", func(t *bp.Thread) {
		for logger := new(slog.Logger); ; *logger = *slog.New(slog.DiscardHandler) {
			t.Label(logger)
			key(t)
			bad(t, *logger != slog.Logger{})
		}
	})
	p.Add("Show does not tell what two values share", func(t *bp.Thread) {
		first, second := new(int), new(int)
		for current := first; ; current = second {
			t.Label()
			t.Show(first, second, current)
			key(t)
			bad(t, current == second)
		}
	})
	p.Add("right: Label tells what two values share", func(t *bp.Thread) {
		pair := new([2]int)
		for current := &pair[0]; ; current = &pair[1] {
			t.Label(pair, current)
			key(t)
			bad(t, current == &pair[1])
		}
	})
}
