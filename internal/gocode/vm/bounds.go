package vm

import (
	"fmt"
	"reflect"

	"golang.org/x/tools/go/ssa"
)

// outOfRange words an error as the runtime does. The format has places for an index and for
// what it exceeds; that for a negative index has only the first.
func outOfRange(index int, t *Type, bound int, format, ifNegative string) runtimeError {
	const prefix = "runtime error: "
	if index < 0 && t.signed {
		return runtimeError(prefix + fmt.Sprintf(ifNegative, index))
	}
	return runtimeError(prefix + fmt.Sprintf(format, uint64(index), bound))
}

func (m *Machine) checkedIndex(index argument, length int) int {
	i := m.known(m.get(index.at))
	if i < 0 || i >= length {
		panic(outOfRange(i, index.Type, length, "index out of range [%d] with length %d", "index out of range [%d]"))
	}
	return i
}

// A bound gives one of the indices of a slice expression, which must not exceed the next.
// If it is missing, it is what is given as otherwise.
type bound func(m *Machine, otherwise, next int) int

func (c *compiler) bound(v ssa.Value, format, ifNegative string) bound {
	if v == nil {
		return func(_ *Machine, otherwise, _ int) int { return otherwise }
	}
	const what = "slice bounds out of range "
	index := c.arg(v)
	return func(m *Machine, _, next int) int {
		i := m.known(m.get(index.at))
		if i < 0 || i > next {
			panic(outOfRange(i, index.Type, next, what+format, what+ifNegative))
		}
		return i
	}
}

func (c *compiler) bounds(in *ssa.Slice, of *Type) (low, high, limit bound) {
	with := " with length %d"
	if of.kind == reflect.Slice {
		with = " with capacity %d"
	}
	limit = c.bound(in.Max, "[::%d]"+with, "[::%d]")
	if in.Max != nil {
		return c.bound(in.Low, "[%d:%d:]", "[%d::]"), c.bound(in.High, "[:%d:%d]", "[:%d:]"), limit
	}
	low = c.bound(in.Low, "[%d:%d]", "[%d:]")
	if array, ok := in.X.(*ssa.Alloc); ok && array.Comment == "makeslice" { // with a constant capacity
		length := c.arg(in.High).at
		return low, func(m *Machine, _, capacity int) int { return checkedLength(m.known(m.get(length)), capacity) }, limit
	}
	return low, c.bound(in.High, "[:%d]"+with, "[:%d]"), limit
}

func checkedLength(length, capacity int) int {
	if length < 0 {
		panic(runtimeError("runtime error: makeslice: len out of range"))
	}
	if length > capacity {
		panic(runtimeError("runtime error: makeslice: cap out of range"))
	}
	return length
}

func (c *compiler) slice(in *ssa.Slice, to operand) code {
	x := c.arg(in.X)
	lowOr, highOr, limitOr := c.bounds(in, x.Type)
	if x.kind == reflect.String {
		return func(m *Machine) {
			text := m.str(m.get(x.at))
			high := highOr(m, len(text), len(text))
			m.registers[to] = m.text(text[lowOr(m, 0, high):high])
		}
	}
	whole, size := c.asSlice(x)
	return func(m *Machine) {
		s := whole(m)
		limit := limitOr(m, s.capacity(), s.capacity())
		high := highOr(m, s.length(), limit)
		low := lowOr(m, 0, high)
		offset := s.offset()
		if low < limit { // Go makes no pointer past the end
			offset += low * size
		}
		m.registers[to] = slice(s.Ref, offset, high-low, limit-low)
	}
}
