package wrong

import (
	"fmt"
	"strconv"

	"github.com/plait-go/plait/bp"
)

// In these the label or the events tell a part of a variable, and perhaps not all of it.

func partlyTold(p *bp.Program) {
	p.Add("an event is the low byte of a counter", func(t *bp.Thread) {
		for n := 0; ; n++ {
			t.Sync(bp.Request(uint8(n)))
			bad(t, n == 1000)
		}
	}, bp.Stateless())
	p.Add("right: an event is a counter, widened", func(t *bp.Thread) {
		for n := uint8(0); ; n++ {
			t.Sync(bp.Request(int(n)))
			bad(t, n == 100)
		}
	}, bp.Stateless())
	p.Add("an event is from a table with a repeat", func(t *bp.Thread) {
		for n := 0; ; n = (n + 1) % 3 {
			t.Sync(bp.Request([...]int{7, 7, 8}[n]))
			bad(t, n == 1)
		}
	}, bp.Stateless())
	p.Add("an event is from a table with a zero and a gap", func(t *bp.Thread) {
		for n := 0; ; n = (n + 1) % 3 {
			t.Sync(bp.Request([3]int{0: 0, 2: 8}[n]))
			bad(t, n == 1)
		}
	}, bp.Stateless())
	p.Add("right: an event is from a table with no repeat", func(t *bp.Thread) {
		for n := 0; ; n = (n + 1) % 3 {
			t.Sync(bp.Request([...]int{6, 7, 8}[n]))
			bad(t, n == 1)
		}
	}, bp.Stateless())
	p.Add("right: an event spells a counter", func(t *bp.Thread) {
		for n := 0; ; n = (n + 1) % 3 {
			t.Sync(bp.Request(strconv.Itoa(n)))
			bad(t, n == 1)
		}
	}, bp.Stateless())
	p.Add("right: an event formats a counter", func(t *bp.Thread) {
		for n := 0; ; n = (n + 1) % 3 {
			t.Sync(bp.Request(fmt.Sprintf("step %d", n)))
			bad(t, n == 1)
		}
	}, bp.Stateless())
	p.Add("a label on one of two ways is of another variable", func(t *bp.Thread) {
		a, b := 0, 0
		for {
			if key(t) == 1 {
				a++
				t.Label(0)
			} else {
				b++
				t.Label(b)
			}
			bad(t, a == 9 || b == 9)
		}
	})
	p.Add("the labels on two ways are of the other's variable", func(t *bp.Thread) {
		a, b := 0, 0
		for k := 0; ; {
			used := a
			if k == 1 {
				t.Label(a)
				used = b
			} else {
				t.Label(b)
			}
			k = key(t)
			bad(t, used == 9)
			a, b = used+k, k
		}
	})
	p.Add("the first Loop hands on a variable", func(t *bp.Thread) {
		n := 0
		bp.Loop(t, 0, func(int) (int, bool) {
			key(t)
			n++
			t.Label(n)
			key(t)
			bad(t, n == 9)
			return 0, true
		})
	})
	p.Add("a Loop's only Sync shows the variable that it hands on", func(t *bp.Thread) {
		n := 0
		bp.Loop(t, 0, func(int) (int, bool) {
			n++
			t.Sync(bp.Request(n))
			return 0, true
		})
	})
}

// In these the label has what a slice or a pointer holds, and that is not all that matters.

func partlyHeld(p *bp.Program) {
	p.Add("a capacity decides", func(t *bp.Thread) {
		s := make([]int, 0, 9)
		for {
			t.Label(s)
			key(t)
			bad(t, cap(s) == 2)
			s = make([]int, 0, cap(s)-1)
		}
	})
	p.Add("a length decides, and only the first element is in the label", func(t *bp.Thread) {
		s := []int{0}
		for {
			t.Label(s[0])
			key(t)
			bad(t, len(s) == 9)
			s = make([]int, len(s)+1)
		}
	})
	p.Add("a new cell on each round holds a counter", func(t *bp.Thread) {
		cell := new(int)
		for {
			t.Label(cell != nil)
			key(t)
			next := *cell + 1
			bad(t, next == 9)
			cell = &next
		}
	})
	p.Add("what is past the length decides", func(t *bp.Thread) {
		s := make([]int, 1, 2)
		for {
			t.Label(s)
			key(t)
			s = s[:2]
			s[1]++
			bad(t, s[1] == 9)
			s = s[:1]
		}
	})
	p.Add("an append writes into the slice that its own was cut from", func(t *bp.Thread) {
		whole := []int{0, 0}
		head := []int{0}
		for {
			t.Label(whole[1], len(head), head[0])
			switch key(t) {
			case 0:
				head = whole[:1]
			case 1:
				_ = append(head, 1)
				bad(t, whole[1] == 1)
			}
		}
	})
	p.Add("p", func(t *bp.Thread) {
		n := 0
		count := func(t *bp.Thread) {
			key(t)
			n++
			bad(t, n == 2)
		}
		t.Spawn("two children write one variable", count)
		t.Spawn("two children write one variable", count)
	})
	p.Add("the events of a later Sync are in a slice of which only the length is known", func(t *bp.Thread) {
		for events := []bp.Event{0}; ; {
			t.Label(len(events), events == nil)
			k := key(t)
			t.Label(events, k)
			t.Sync(bp.Request(events...))
			events = []bp.Event{k}
		}
	})
	p.Add("a slice of empty structs is shown later", func(t *bp.Thread) {
		for marks := make([]struct{}, 1); ; {
			t.Label(marks == nil)
			k := key(t)
			t.Label(marks, k)
			t.Show(marks)
			key(t)
			marks = make([]struct{}, k)
		}
	})
	p.Add("a counter decides whether a loop is ever left", func(t *bp.Thread) {
		for n := 0; ; n++ {
			k := key(t)
			for i := 0; ; i++ {
				if n != 7 {
					if i > k {
						break
					}
				}
			}
		}
	}, bp.Stateless())
}
