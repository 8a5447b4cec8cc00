package os

import (
	"machine"
	"syscall"
)

var Args = []string{programName()}

func programName() string {
	if machine.CurrentPhase() == machine.NoTests {
		return "program"
	}
	return "program.test"
}

func init() {}

// Exit at the end of a TestMain is taken as a return, so that what the test left
// behind is still found.
func Exit(status int) {
	switch phase := machine.CurrentPhase(); {
	case status != 0:
		machine.Fail("exit status " + machine.Show(status))
	case phase == machine.DuringTests:
		panic("unexpected call to os.Exit(0) during test")
	case phase == machine.AfterTests:
		machine.Vanish()
	case phase == machine.BeforeTests:
		machine.Assume("the program exits before the test is run")
	}
	machine.Halt()
}

func Getpid() int {
	machine.Assume("the process has the number " + machine.Show(machine.Pid))
	return machine.Pid
}

// The only process is the program itself.
type Process struct{ Pid int }

func FindProcess(pid int) (*Process, error) {
	if pid != machine.Pid {
		machine.Unsupported("another process")
	}
	return &Process{pid}, nil
}

func (p *Process) Release() error { return nil }
func (p *Process) Kill() error    { return p.Signal(Kill) }

func (p *Process) Signal(signal Signal) error {
	number, ok := signal.(syscall.Signal)
	if !ok || p.Pid != machine.Pid {
		machine.Unsupported("a signal of another type, or to another process")
	}
	machine.Raise(int(number), number.String())
	return nil
}
