package runtime

import "machine"

// Others may run before every operation that they could notice, so these do nothing.
func Gosched()        {}
func KeepAlive(any)   {}
func LockOSThread()   {}
func UnlockOSThread() {}

func Goexit()           { machine.Goexit() }
func NumGoroutine() int { return machine.Goroutines() }

func NumCPU() int {
	machine.Assume("runtime.NumCPU and runtime.GOMAXPROCS are 2")
	return 2
}

func Stack(buffer []byte, all bool) int {
	if all {
		machine.Assume("runtime.Stack sees the other goroutines when they have come to rest")
		machine.AwaitRest()
	}
	return copy(buffer, machine.Stacks(all))
}

func Caller(skip int) (pc uintptr, file string, line int, ok bool) {
	pc = machine.Caller(skip + 1)
	_, file, line, _ = machine.Frame(pc)
	return pc, file, line, pc != 0
}

func Callers(skip int, pcs []uintptr) int {
	for i := range pcs {
		pc := machine.Caller(skip + i)
		if pc == 0 {
			return i
		}
		pcs[i] = pc
	}
	return len(pcs)
}

type Frames struct{ callers []uintptr }

func CallersFrames(callers []uintptr) *Frames { return &Frames{callers} }

func (f *Frames) Next() (frame Frame, more bool) {
	if len(f.callers) == 0 {
		return frame, false
	}
	frame.PC = f.callers[0]
	frame.Func = FuncForPC(frame.PC)
	frame.Function, frame.File, frame.Line, frame.Entry = machine.Frame(frame.PC)
	f.callers = f.callers[1:]
	return frame, len(f.callers) > 0
}

type Func struct {
	name  string
	entry uintptr
}

func FuncForPC(pc uintptr) *Func {
	name, _, _, entry := machine.Frame(pc)
	if name == "" {
		return nil
	}
	return &Func{name, entry}
}

func (f *Func) Entry() uintptr { return f.entry }

func (f *Func) Name() string {
	if f == nil {
		return ""
	}
	return f.name
}

func (f *Func) FileLine(pc uintptr) (file string, line int) {
	_, file, line, _ = machine.Frame(pc)
	return file, line
}
