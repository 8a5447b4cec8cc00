//plait:trusted

package runtime

import "machine"

// processors is what the program has set, or 0. Goroutines interleave freely even if it is 1.
var processors int

func GOMAXPROCS(n int) int {
	if n > 0 {
		machine.Step(&processors)
	} else {
		machine.Observe(&processors)
	}
	machine.Inherit(&processors)
	before := processors
	if n > 0 {
		machine.Publish(&processors)
		processors = n
	}
	if before == 0 {
		return NumCPU()
	}
	return before
}
