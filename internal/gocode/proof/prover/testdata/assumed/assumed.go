// Package assumed has two bodies with one untrue label, and an assumption at an Add of each.
package assumed

import "github.com/plait-go/plait/bp"

func counting(t *bp.Thread) {
	for n := 0; n < 9; n++ {
		t.Label()
		t.Sync(bp.WaitFor("tick"))
	}
}

func program(p *bp.Program) {
	once := func(t *bp.Thread) { counting(t) }
	twice := func(t *bp.Thread) { counting(t) }
	p.Add("once", once)   //plait:assume nothing ticks
	p.Add("twice", twice) //plait:assume nothing ticks for this one
	p.Add("twice", twice)
}
