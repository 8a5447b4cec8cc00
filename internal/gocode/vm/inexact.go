package vm

import (
	"fmt"
	"go/token"
	"reflect"
)

// Four kinds of number are not plain: readings of the clock, random numbers, countless ones
// and addresses. Each keeps its form through the operations that make sense of it. Any
// other asks for its exact value, which may cost a lesson, a choice or an assumption.

// known returns an integer whose very value is needed.
func (m *Machine) known(v Value) int {
	if v.Ref == 0 {
		return int(v.N)
	}
	return int(m.exact(v).N)
}

// exact returns a number as a plain one. It may give up the instruction, which must
// not have changed anything yet.
func (m *Machine) exact(v Value) Value {
	switch {
	case v.Ref == 0:
		return v
	case v.Ref == instant:
		return m.absolute(v)
	case v.Ref == countless.Ref:
		m.require(countsAreExact)
	case m.isRandom(v):
		return m.exactRandom(v)
	}
	return m.addressOf(v)
}

func (m *Machine) isAddress(v Value) bool {
	return v.Ref != 0 && v.Ref != instant && v.Ref != countless.Ref && !m.isRandom(v)
}

func (m *Machine) inexactArithmetic(op token.Token, t, right *Type, a, b Value) Value {
	a = m.settled(a)
	b = m.settled(b)
	shifts := op == token.ADD || op == token.SUB
	switch {
	case m.isRandom(a) || m.isRandom(b):
		return m.combine(op, t, right, m.plainOrRandom(a), m.plainOrRandom(b))
	case op == token.ADD && a.Ref == 0 && b.Ref != 0:
		return m.inexactArithmetic(op, t, right, b, a)
	case shifts && a.Ref == countless.Ref && b.Ref == 0:
		return countless
	case shifts && a.Ref == instant && b.Ref == 0:
		// Less a date, it is no reading any more, but a duration that depends on the present.
		if shifted := arithmetic(op, t, right)(m, a, b); !isRemote(shifted) {
			return Value{N: shifted.N, Ref: instant}
		}
	case op == token.SUB && a.Ref == instant && b.Ref == instant:
		return t.wrap(a.N - b.N)
	case shifts && m.isAddress(a) && a.Aux != 0 && b.Ref == 0:
		return moved(a, int64(arithmetic(op, t, right)(m, Value{}, b).N))
	case op == token.SUB && m.isAddress(a) && m.isAddress(b):
		panic(unsupported("the distance between two addresses"))
	}
	return arithmetic(op, t, right)(m, m.exact(a), m.exact(b))
}

func (m *Machine) plainOrRandom(v Value) Value {
	if m.isRandom(v) {
		return v
	}
	return m.exact(v)
}

// comparable returns two numbers as plain ones that compare as they do, unless one is random.
func (m *Machine) comparable(a, b Value) (Value, Value) {
	a = m.settled(a)
	b = m.settled(b)
	floats := func(v, other Value) bool {
		return v.Ref == instant && (other.Ref == instant || other.Ref == 0 && isRemote(other))
	}
	if floats(a, b) || floats(b, a) {
		return Value{N: a.N}, Value{N: b.N}
	}
	return m.plainOrRandom(a), m.plainOrRandom(b)
}

func (m *Machine) inexactLess(t *Type, a, b Value, orEqual bool) bool {
	a, b = m.comparable(a, b)
	less := lessIn(t, orEqual)
	if a.Ref|b.Ref == 0 {
		return less(m, a, b)
	}
	if a.Ref == b.Ref {
		return orEqual
	}
	return m.decide(a, b, func(x, y span) (holds, decided bool) {
		holds = less(m, x.high, y.low)
		return holds, holds || !less(m, x.low, y.high)
	})
}

func (m *Machine) inexactEqual(t *Type, a, b Value) bool {
	if m.isAddress(a) && (m.isAddress(b) || b.Ref == 0 && b.N == 0) || m.isAddress(b) && a.Ref == 0 && a.N == 0 {
		return samePlace(a, b)
	}
	a, b = m.comparable(a, b)
	less := lessIn(t, false)
	if a.Ref|b.Ref == 0 {
		return a.N == b.N && !t.isFloat() || t.isFloat() && a.float() == b.float()
	}
	return a.Ref == b.Ref || m.decide(a, b, func(x, y span) (holds, decided bool) {
		apart := less(m, x.high, y.low) || less(m, y.high, x.low)
		return !apart, apart || x.low == x.high && y.low == y.high
	})
}

func (m *Machine) inexactConversion(to, from *Type, v Value) Value {
	v = m.settled(v)
	switch {
	case m.isRandom(v) && to.kind != reflect.String:
		return m.convertRandom(to, from, v)
	case v.Ref != 0 && to.isInteger() && to.bits == from.bits:
		return v
	}
	return m.convertNumber(to, from, m.exact(v))
}

// hostValue returns a value of a basic type as the host's own. It is for display,
// and settles nothing.
func (m *Machine) hostValue(t *Type, cells []Value) (any, bool) {
	if !t.isBasic() {
		return nil, false
	}
	v := cells[0]
	if m.isRandom(v) {
		v = m.example(v)
	}
	switch {
	case t.kind == reflect.String:
		return m.str(v), true
	case t.kind == reflect.Bool:
		return v.N != 0, true
	case t.kind == reflect.Float32:
		return float32(v.float()), true
	case t.kind == reflect.Float64:
		return v.float(), true
	case t.isComplex():
		return complex(v.float(), cells[1].float()), true
	case t.signed:
		return int64(v.N), true
	}
	return v.N, true
}

// describe shows a value in a trace or a message.
func (m *Machine) describe(t *Type, cells []Value) string {
	if t.kind == reflect.Interface && cells[0].Aux != 0 {
		t = m.types[cells[0].Aux]
		cells = m.unbox(nil, cells[0])
	}
	if host, ok := m.hostValue(t, cells); ok {
		return fmt.Sprint(host)
	}
	return "of type " + t.String()
}
