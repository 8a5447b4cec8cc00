//plait:trusted

package debug

import "machine"

// The collector's settings are kept, and have no effect.
var (
	gcPercent         = 100
	memoryLimit int64 = 1<<63 - 1
)

func SetGCPercent(percent int) (before int) {
	machine.Step(&gcPercent)
	machine.Glimpse()
	before, gcPercent = gcPercent, max(-1, percent)
	return before
}

func SetMemoryLimit(limit int64) (before int64) {
	machine.Step(&memoryLimit)
	machine.Glimpse()
	before = memoryLimit
	if limit >= 0 {
		memoryLimit = limit
	}
	return before
}
