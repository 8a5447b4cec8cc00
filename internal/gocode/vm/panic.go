package vm

import (
	"go/token"

	"golang.org/x/tools/go/ssa"
)

// unwinding says why a frame is running its deferred calls. A frame may do both:
// a panic in a call that Goexit runs can be recovered, but the Goexit goes on.
type unwinding uint8

const (
	panicking unwinding = 1 << iota
	exiting
)

const nilDereference = runtimeError("runtime error: invalid memory address or nil pointer dereference")

// The cells of a deferred call. Its arguments follow them.
const (
	deferredEarlier = iota // its N is the position of the defer statement
	deferredFunction
	deferredArguments
)

func (c *compiler) deferStatement(in *ssa.Defer) code {
	at := c.newSite()
	find := c.callee(&in.Call)
	stack := nowhere // the body of a range over a function defers to the frame around it
	if in.DeferStack != nil {
		stack = c.arg(in.DeferStack).at
	}
	return func(m *Machine) {
		fn, variables := find(m)
		f := m.g.top()
		if stack != nowhere {
			f = m.frameOf(m.get(stack))
		}
		call := m.allocate(at, deferredArguments+len(m.scratch))
		cells := m.object(call).cells
		cells[deferredEarlier] = Value{N: uint64(in.Pos()), Ref: f.deferred}
		if fn != nil {
			cells[deferredFunction] = Value{Ref: variables, Aux: fn.number}
		}
		copy(cells[deferredArguments:], m.scratch)
		f.deferred = call
	}
}

// deferStack names the top frame for frameOf.
func (m *Machine) deferStack() Value { return Value{N: uint64(len(m.g.frames) - 1), Aux: m.fn.number} }

func (m *Machine) frameOf(stack Value) *frame {
	if int(stack.N) >= len(m.g.frames) || m.g.frames[stack.N].fn.number != stack.Aux {
		panic(unsupported("a defer in the body of a range loop that runs on another goroutine"))
	}
	return &m.g.frames[stack.N]
}

// callDeferred makes the top frame's last deferred call, if it has one.
func (m *Machine) callDeferred() bool {
	f := m.g.top()
	if f.deferred == 0 {
		f.deferredAt = token.NoPos
		return false
	}
	cells := m.object(f.deferred).cells
	f.deferred = cells[deferredEarlier].Ref
	f.deferredAt = token.Pos(cells[deferredEarlier].N)
	m.call(m.functions[cells[deferredFunction].Aux], cells[deferredArguments:], cells[deferredFunction].Ref)
	return true
}

func (c *compiler) runDefers() code {
	c.in.repeats = true
	return func(m *Machine) { m.callDeferred() }
}

// emitUnwind adds the last instruction of every function, where a frame stays
// while a panic or Goexit runs its deferred calls.
func (fn *function) emitUnwind() {
	fn.add(instruction{run: (*Machine).unwind, result: nowhere, repeats: true})
}

// isUnwinding reports whether a frame that is not running is at that instruction.
func (f *frame) isUnwinding() bool { return f.pc == len(f.fn.code)-1 }

func (m *Machine) startUnwinding(why unwinding, value Value) { m.goOnUnwinding(why, value, Value{}) }

// goOnUnwinding is given what the frames that are gone have left as unwound.
func (m *Machine) goOnUnwinding(why unwinding, value, below Value) {
	f := m.g.top()
	if why&panicking != 0 {
		m.noteUnwound(f, below)
	}
	f.unwinding = f.unwinding&exiting | why
	f.panic = value
	m.pc = len(m.fn.code) - 1
}

func (m *Machine) unwind() {
	if m.callDeferred() {
		return
	}
	f := *m.g.top()
	switch {
	case f.unwinding == 0:
		m.g.top().unwound = Value{}
		m.pc = m.fn.recovered
	case m.pop():
		m.pc++ // as for a running frame, past its call
		m.goOnUnwinding(f.unwinding, f.panic, f.unwound)
	case f.unwinding&panicking != 0:
		m.call(m.function(m.program.Machine.Func("die")), []Value{f.panic}, 0)
	case m.g.slot == 0 && m.Entry.Name() == "main":
		panic(unsupported("runtime.Goexit on the main goroutine"))
	default:
		m.exit()
	}
}

func (im *image) runtimeErrorType() *Type {
	return im.typeOf(im.program.Machine.Type("RuntimeError").Type())
}

// throw panics with a run-time error.
func (m *Machine) throw(message string) {
	value := m.text(message)
	value.Aux = m.runtimeErrorType().number
	m.witnessPanic()
	m.startUnwinding(panicking, value)
}

func (c *compiler) panicCall(x argument) code {
	return func(m *Machine) {
		value := m.get(x.at)
		if value.Aux == 0 && m.Settings["panicnil"] != "1" {
			panic(runtimeError("panic called with nil argument"))
		}
		m.witnessPanic()
		m.startUnwinding(panicking, value)
	}
}

// recoverPanic stops the panic of the frame that deferred the present call.
func (m *Machine) recoverPanic() (value Value) {
	i := len(m.g.frames) - 2
	for i > 0 && m.g.frames[i].fn.wrapper && m.g.frames[i].unwinding == 0 {
		i--
	}
	if i >= 0 && m.g.frames[i].unwinding&panicking != 0 {
		f := &m.g.frames[i]
		value = f.panic
		f.panic = Value{}
		f.unwinding = f.unwinding &^ panicking
	}
	return value
}
