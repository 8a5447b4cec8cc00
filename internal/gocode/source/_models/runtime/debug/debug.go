package debug

import (
	"machine"
	"runtime"
)

func Stack() []byte { return []byte(machine.Stacks(false)) }
func PrintStack()   {}
func FreeOSMemory() { runtime.GC() }

func SetTraceback(string)               {}
func ReadBuildInfo() (*BuildInfo, bool) { return nil, false }
