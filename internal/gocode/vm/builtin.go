package vm

import (
	"fmt"
	"io"
	"math"
	"reflect"
	"strings"
)

func (c *compiler) builtin(name string, result argument, args []argument) code {
	to := result.at
	switch name {
	case "len", "cap":
		return c.measure(name == "cap", to, args[0])
	case "append":
		return c.appendCall(to, args)
	case "copy":
		return c.copyCall(to, args)
	case "clear":
		return c.clearCall(args[0])
	case "delete":
		return c.deleteCall(args)
	case "close":
		return c.closeCall(args[0])
	case "min", "max":
		return c.extreme(name == "max", to, args)
	case "complex":
		return func(m *Machine) { m.gather(m.registers[to:to], args) }
	case "real":
		return func(m *Machine) { m.registers[to] = m.cells(args[0].at, 2)[0] }
	case "imag":
		return func(m *Machine) { m.registers[to] = m.cells(args[0].at, 2)[1] }
	case "print", "println":
		return func(m *Machine) { m.print(args, name == "println") }
	case "panic":
		return c.panicCall(args[0])
	case "recover":
		return func(m *Machine) { m.registers[to] = m.recoverPanic() }
	case "ssa:deferstack":
		return func(m *Machine) { m.registers[to] = m.deferStack() }
	case "ssa:wrapnilchk":
		return c.receiverCheck(to, args)
	}
	return c.unsafeCall(name, to, args)
}

// receiverCheck is given a pointer, and the names of its type and of a method of the value.
func (c *compiler) receiverCheck(to operand, args []argument) code {
	receiver := c.element(args[0].Type)
	return func(m *Machine) {
		m.registers[to] = m.get(args[0].at)
		if m.registers[to].Ref == 0 {
			_, name, _ := strings.Cut(receiver.String(), ".")
			panic(runtimeError(fmt.Sprintf("value method %v.%s called using nil *%s pointer", receiver, m.str(m.get(args[2].at)), name)))
		}
	}
}

func (c *compiler) measure(capacity bool, to operand, x argument) code {
	return func(m *Machine) {
		switch {
		case x.kind == reflect.Array:
			m.registers[to] = integer(x.length)
		case x.kind == reflect.Pointer:
			m.registers[to] = integer(m.element(x.Type).length)
		case x.kind == reflect.Slice && capacity:
			m.registers[to] = integer(m.get(x.at).capacity())
		case x.kind == reflect.Chan && capacity:
			m.registers[to] = m.measureChannel(m.get(x.at).Ref, channelCapacity)
		default:
			m.registers[to] = m.length(x.kind, m.get(x.at))
		}
	}
}

// length returns nonsense if it has to suspend the goroutine.
func (m *Machine) length(kind reflect.Kind, v Value) Value {
	switch {
	case kind == reflect.Slice:
		return integer(v.length())
	case kind == reflect.String:
		return integer(len(m.str(v)))
	case kind == reflect.Map && m.accessMap(v.Ref, reads):
		return integer(m.mapLength(v.Ref))
	case kind == reflect.Chan:
		return m.measureChannel(v.Ref, channelLength)
	}
	return Value{}
}

// sourceOf returns up to limit elements of a slice or string that is to be copied.
func (m *Machine) sourceOf(x argument, size, limit int) (cells []Value, n int, ok bool) {
	s := m.get(x.at)
	if x.kind == reflect.String {
		text := m.str(s)
		m.scratch = appendBytes(m.scratch[:0], text[:min(len(text), limit)])
		return m.scratch, len(m.scratch), true
	}
	n = min(s.length(), limit)
	return m.elements(s, size)[:n*size], n, m.access(s.Ref, s.offset(), n*size, reads)
}

func (c *compiler) copyCall(to operand, args []argument) code {
	size := c.element(args[0].Type).size
	return func(m *Machine) {
		s := m.get(args[0].at)
		cells, n, ok := m.sourceOf(args[1], size, s.length())
		if ok && len(cells) > 0 && m.access(s.Ref, s.offset(), len(cells), writes) {
			m.write(s.Ref, s.offset(), cells)
		}
		m.registers[to] = integer(n)
	}
}

func (c *compiler) appendCall(to operand, args []argument) code {
	at := c.newSite()
	element := c.element(args[0].Type)
	size := element.size
	bytes := c.bytes(element)
	pointers := hasPointers(element.source)
	onStack := capacityOnStack(c.in.block.Instrs[c.in.index], bytes)
	return func(m *Machine) {
		s := m.get(args[0].at)
		cells, n, ok := m.sourceOf(args[1], size, math.MaxInt)
		length := s.length() + n
		switch {
		case !ok:
			return
		case length <= s.capacity():
			ok = m.access(s.Ref, s.offset()+s.length()*size, len(cells), writes)
		case m.access(s.Ref, s.offset(), s.length()*size, reads):
			old := s
			capacity := grownCapacity(s.capacity(), length, bytes, pointers)
			if s.length() == 0 && length <= onStack {
				capacity = onStack
			}
			s = m.newSlice(at, s.length(), capacity, size)
			m.write(s.Ref, 0, m.elements(old, size))
		default:
			return
		}
		if ok && len(cells) > 0 {
			m.write(s.Ref, s.offset()+s.length()*size, cells)
		}
		m.registers[to] = slice(s.Ref, s.offset(), length, s.capacity())
	}
}

func (c *compiler) clearCall(x argument) code {
	size := c.element(x.Type).size
	if x.kind == reflect.Map {
		return func(m *Machine) { m.clearMap(m.get(x.at).Ref) }
	}
	return func(m *Machine) {
		if s := m.get(x.at); s.length() > 0 && m.access(s.Ref, s.offset(), s.length()*size, writes) {
			clear(m.writable(s.Ref).cells[s.offset():][:s.length()*size])
		}
	}
}

func (c *compiler) extreme(greatest bool, to operand, args []argument) code {
	t := args[0].Type
	less := lessIn(t, false)
	return func(m *Machine) {
		best := m.get(args[0].at)
		for _, a := range args[1:] {
			switch v := m.get(a.at); {
			case best.Ref|v.Ref != 0:
				if m.inexactLess(t, best, v, false) == greatest {
					best = v
				}
			case t.isFloat() && greatest:
				best = float(max(best.float(), v.float()))
			case t.isFloat():
				best = float(min(best.float(), v.float()))
			case less(m, best, v) == greatest:
				best = v
			}
		}
		m.registers[to] = best
	}
}

func (m *Machine) print(args []argument, line bool) {
	if m.Output == nil {
		return
	}
	words := make([]string, len(args))
	for i, a := range args {
		words[i] = "(address)"
		if host, ok := m.hostValue(a.Type, m.cells(a.at, a.size)); ok {
			words[i] = fmt.Sprint(host)
		}
	}
	if line {
		m.output(strings.Join(words, " ") + "\n")
	} else {
		m.output(strings.Join(words, ""))
	}
}

func (m *Machine) output(text string) {
	if m.Output != nil {
		_, _ = io.WriteString(m.Output, text) // the program's own writes never fail
	}
}
