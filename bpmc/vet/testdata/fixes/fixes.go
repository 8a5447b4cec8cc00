// Package fixes has the faults for which there is a suggested fix.
package fixes

import (
	"sync/atomic"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc/vet/testdata/library"
)

type lift struct {
	floor, top int
	open       bool
}

func (l *lift) rise() { l.floor = min(l.floor+1, l.top) }

func step(t *bp.Thread) {
	t.Label()
	t.Sync(bp.Request("step"))
}

func above(n int) bp.Set { return bp.Where(func(m int) bool { return m > n }) }

func program(p *bp.Program) {
	p.Add("counter", func(t *bp.Thread) {
		for n := 0; n < 1e6; n++ {
			t.Label() // want `^n `
			t.Sync(bp.Request("tick"))
		}
	})
	p.Add("fields", func(t *bp.Thread) {
		l := &lift{top: 3}
		for l.floor < l.top {
			t.Label(l.open) // want `^l.floor `
			t.Sync(bp.Request("up"))
			l.rise()
			l.open = !l.open
		}
	})
	p.Add("stateless", func(t *bp.Thread) {
		for range 3 {
			t.Sync(bp.Request("pour")) // want `^the position of the range loop`
		}
	}, bp.Stateless())
	p.Add("remembers events", func(t *bp.Thread) {
		first := t.Sync(bp.WaitFor("a", "b"))
		second := t.Sync(bp.WaitFor("a", "b"))
		t.Label() // want `^first .* and second `
		t.Sync(bp.WaitFor("go"))
		t.Sync(bp.Request(first, second))
	})
	p.Add("predicate", func(t *bp.Thread) {
		best := 0
		for {
			t.Label() // want `^best `
			best = t.Sync(bp.WaitFor(above(best))).(int)
		}
	})
	p.Add("helper labels", func(t *bp.Thread) {
		for i := range 3 {
			step(t) // want `^i `
			_ = i
		}
	})
	p.Add("helper of another package", func(t *bp.Thread) {
		for n := 0; n < 9; n++ {
			t.Label(n > 5) // want `^n `
			library.Await(t, "tick")
		}
	})
	p.Add("only the length", func(t *bp.Thread) {
		var stack []int
		for len(stack) < 3 {
			t.Label(len(stack)) // want `^stack `
			stack = append(stack, t.Sync(bp.WaitFor(1, 2)).(int))
		}
		t.Sync(bp.Request(stack[0]))
	})
	p.Add("endless", func(t *bp.Thread) {
		inside := map[int]bool{}
		for { // want `^this loop syncs for ever with no label, and inside `
			inside[t.Sync(bp.WaitFor(1, 2)).(int)] = true
			if len(inside) > 1 {
				t.MarkBad("both")
				return
			}
		}
	})
	p.Add("a loop that carries nothing", func(t *bp.Thread) {
		t.Label()
		for {
			library.Await(t, "tick")
		}
	})
	p.Add("entry of a Loop", func(t *bp.Thread) {
		limit := t.Sync(bp.WaitFor(1, 2)).(int)
		t.Label() // want `^limit .* across the bp.Loop`
		bp.Loop(t, 0, func(n int) (int, bool) {
			t.Sync(bp.Request("tick"))
			return n + 1, n < limit
		})
	})
}

type register struct {
	t                    *bp.Thread
	a, b, c, d, e, steps int
	turns                atomic.Int32
}

func (r *register) shift() {
	for { // want `^this loop syncs for ever with no label`
		r.t.Sync(bp.Request("shift"))
		r.a, r.b, r.c, r.d, r.e = 1-r.e, r.a, r.b, r.c, r.d
		r.steps++
		if r.e == 1 && r.turns.Add(1) == 7 {
			r.t.MarkHot()
		}
	}
}

func object(p *bp.Program) {
	p.Add("object", func(t *bp.Thread) { (&register{t: t}).shift() })
}

func unnamed(p *bp.Program) {
	p.Add("range over a string", func(t *bp.Thread) {
		for range "aaa" {
			t.Label() // want `^the position of the range loop`
			t.Sync(bp.Request("tick"))
		}
	})
	p.Add("variable of a type switch", func(t *bp.Thread) {
		switch e := t.Sync(bp.WaitFor(1, 2, "x")).(type) {
		case int:
			t.Label() // want `^e \(which changes`
			t.Sync(bp.Request("tick"))
			t.Sync(bp.Request(e))
		}
	})
}

func tallied(p *bp.Program) {
	p.Add("a counter among the state", func(t *bp.Thread) {
		lamps := make([]struct{ on, switched int }, 2)
		for {
			t.Label() // want `^lamps .*; move what is added to at fixes.go:\d+ out of lamps`
			i := t.Sync(bp.WaitFor(0, 1)).(int)
			lamps[i].switched++
			if lamps[i].on = 1 - lamps[i].on; lamps[0].on == 1 {
				t.MarkHot()
			}
		}
	})
}
