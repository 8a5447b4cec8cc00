package flag

import (
	"machine"
	"strings"
)

// The model of testing has no flags, and does not parse the program's own.

func Lookup(name string) *Flag {
	if strings.HasPrefix(name, "test.") && machine.CurrentPhase() != machine.NoTests && !machine.Booting() {
		machine.Unsupported("the flag -" + name)
	}
	return CommandLine.Lookup(name)
}

func Parsed() bool { return machine.CurrentPhase() >= machine.DuringTests || CommandLine.Parsed() }
