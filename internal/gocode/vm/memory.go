package vm

import (
	"fmt"
	"math"
	"reflect"

	"golang.org/x/tools/go/ssa"
)

// pointer returns an operand that must not be nil.
func (m *Machine) pointer(a operand) Value {
	p := m.get(a)
	if p.Ref == 0 {
		panic(nilDereference)
	}
	return p
}

// elements returns the cells of a slice whose elements have the given size.
func (m *Machine) elements(s Value, size int) []Value {
	return m.object(s.Ref).cells[s.offset():][:s.length()*size]
}

func (c *compiler) alloc(in *ssa.Alloc, to operand) code {
	at := c.newSite()
	size := c.element(c.typeOf(in.Type())).size
	return func(m *Machine) { m.registers[to] = Value{Ref: m.allocate(at, size)} }
}

func (c *compiler) load(to operand, from argument) code {
	size := c.element(from.Type).size
	return func(m *Machine) {
		p := m.pointer(from.at)
		switch {
		case !m.access(p.Ref, int(p.N), size, reads):
		case size == 1:
			m.registers[to] = m.object(p.Ref).cells[p.N]
		default:
			copy(m.registers[to:], m.object(p.Ref).cells[p.N:][:size])
		}
	}
}

func (c *compiler) store(in *ssa.Store) code {
	address := c.arg(in.Addr).at
	x := c.arg(in.Val)
	return func(m *Machine) {
		if p := m.pointer(address); m.access(p.Ref, int(p.N), x.size, writes) {
			m.write(p.Ref, int(p.N), m.cells(x.at, x.size))
		}
	}
}

func (c *compiler) fieldAddress(in *ssa.FieldAddr, to operand) code {
	x := c.arg(in.X)
	offset := uint64(c.element(x.Type).fields[in.Field].offset)
	return func(m *Machine) {
		p := m.pointer(x.at)
		m.registers[to] = Value{N: p.N + offset, Ref: p.Ref}
	}
}

func (c *compiler) indexAddress(in *ssa.IndexAddr, to operand) code {
	index := c.arg(in.Index)
	whole, size := c.asSlice(c.arg(in.X))
	return func(m *Machine) {
		s := whole(m)
		m.registers[to] = Value{N: uint64(s.offset() + size*m.checkedIndex(index, s.length())), Ref: s.Ref}
	}
}

// asSlice views a slice or a pointer to an array as a slice.
func (c *compiler) asSlice(x argument) (whole func(*Machine) Value, elementSize int) {
	if x.kind == reflect.Slice {
		return func(m *Machine) Value { return m.get(x.at) }, c.element(x.Type).size
	}
	array := c.element(x.Type)
	if array.length > maxCells {
		panic(unsupported("an array of more than 16 million elements"))
	}
	return func(m *Machine) Value {
		p := m.pointer(x.at)
		return slice(p.Ref, int(p.N), array.length, array.length)
	}, c.element(array).size
}

func (c *compiler) index(to operand, x, index argument) code {
	if x.kind == reflect.String {
		return func(m *Machine) {
			text := m.str(m.get(x.at))
			m.registers[to] = Value{N: uint64(text[m.checkedIndex(index, len(text))])}
		}
	}
	size := c.element(x.Type).size
	return func(m *Machine) {
		copy(m.registers[to:], m.cells(x.at, x.size)[size*m.checkedIndex(index, x.length):][:size])
	}
}

func (c *compiler) makeSlice(in *ssa.MakeSlice, to operand) code {
	at := c.newSite()
	element := c.element(c.typeOf(in.Type()))
	lengthAt := c.arg(in.Len).at
	capacityAt := c.arg(in.Cap).at
	most := math.MaxInt
	if bytes := c.bytes(element); bytes > 0 {
		most = maxAddressable / bytes
	}
	return func(m *Machine) {
		length := m.known(m.get(lengthAt))
		capacity := m.known(m.get(capacityAt))
		if length < 0 || length > most {
			panic(runtimeError("runtime error: makeslice: len out of range"))
		}
		if capacity < length || capacity > most {
			panic(runtimeError("runtime error: makeslice: cap out of range"))
		}
		m.registers[to] = m.newSlice(at, length, capacity, element.size)
	}
}

// maxAddressable is the size in bytes beyond which the runtime refuses to allocate.
const maxAddressable = 1 << 48

func (m *Machine) newSlice(at site, length, capacity, size int) Value {
	if capacity > maxCells {
		panic(unsupported("a slice of more than 16 million elements"))
	}
	return slice(m.allocate(at, capacity*size), 0, length, capacity)
}

func (c *compiler) arrayPointer(in *ssa.SliceToArrayPointer, to operand) code {
	x := c.arg(in.X).at
	length := c.element(c.typeOf(in.Type())).length
	return func(m *Machine) {
		s := m.get(x)
		if s.length() < length {
			panic(runtimeError(fmt.Sprintf(
				"runtime error: cannot convert slice with length %d to array or pointer to array with length %d", s.length(), length)))
		}
		m.registers[to] = Value{N: uint64(s.offset()), Ref: s.Ref}
	}
}
