package wrong

import "github.com/plait-go/plait/bp"

// In these a hidden counter is only an index. That is harmless just if it is always in range.

func indexesInRange(p *bp.Program) {
	p.Add("an index is the larger of a safe one and a counter", func(t *bp.Thread) {
		var slots [3]int
		for n := 0; ; n++ {
			key(t)
			_ = slots[max(n%3, n)]
		}
	}, bp.Stateless())
	p.Add("an index is the larger of a counter and a safe one", func(t *bp.Thread) {
		var slots [3]int
		for n := 0; ; n++ {
			key(t)
			_ = slots[max(n, n%3)]
		}
	}, bp.Stateless())
	p.Add("right: an index is the larger of two safe ones", func(t *bp.Thread) {
		var slots [3]int
		for n := 0; ; n++ {
			key(t)
			_ = slots[max(n%3, n%2)]
		}
	}, bp.Stateless())
	p.Add("an index is a converted counter", func(t *bp.Thread) {
		var slots [3]int
		for n := uint8(0); ; n++ {
			key(t)
			_ = slots[uint(n)]
		}
	}, bp.Stateless())
	p.Add("an index is tested against too large a bound", func(t *bp.Thread) {
		var slots [3]int
		for n := 0; ; n++ {
			key(t)
			if n < 9 {
				_ = slots[n]
			}
		}
	}, bp.Stateless())
	p.Add("right: an index is tested against its bound", func(t *bp.Thread) {
		var slots [3]int
		for n := 0; ; n++ {
			key(t)
			if n < 3 {
				_ = slots[n]
			}
		}
	}, bp.Stateless())
	p.Add("an index is a counter of 32 bits", func(t *bp.Thread) {
		var slots [3]int
		for n := int32(0); ; n++ {
			key(t)
			_ = slots[n%3]
		}
	}, bp.Stateless())
	p.Add("a counter overflows while it is above a bound", func(t *bp.Thread) {
		var slots [3]int
		for n := int8(0); ; n++ {
			key(t)
			if n >= 0 {
				_ = slots[(n+1)%3]
			}
		}
	}, bp.Stateless())
	p.Add("an index is the length of a string that grows", func(t *bp.Thread) {
		var slots [3]int
		for text := ""; ; text += "x" {
			key(t)
			_ = slots[len(text)]
		}
	}, bp.Stateless())
}
