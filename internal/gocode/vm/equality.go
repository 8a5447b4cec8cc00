package vm

import (
	"go/types"
	"reflect"
)

func (c *compiler) equality(wanted bool, to operand, x, y argument) code {
	if x.kind == reflect.Slice || x.kind == reflect.Func || x.kind == reflect.Map { // one of them is nil
		return func(m *Machine) { m.registers[to] = boolean((m.get(x.at) == m.get(y.at)) == wanted) }
	}
	if _, pointer := x.source.Underlying().(*types.Pointer); pointer && c.element(x.Type).size == 0 {
		return func(m *Machine) {
			a, b := m.get(x.at), m.get(y.at)
			if a != b && m.areEmpty(a, b) { // the compiler may or may not work it out beforehand
				panic(unsupported("whether two variables of size zero have the same address"))
			}
			m.registers[to] = boolean((a == b) == wanted)
		}
	}
	isReference := x.kind == reflect.Pointer || x.kind == reflect.Chan
	simple := isReference || x.isInteger() || x.kind == reflect.String || x.kind == reflect.Bool
	return func(m *Machine) {
		if simple {
			if a, b := m.get(x.at), m.get(y.at); isReference || a.Ref|b.Ref == 0 {
				m.registers[to] = boolean((a == b) == wanted)
				return
			}
		}
		m.registers[to] = boolean(m.equal(x.Type, m.cells(x.at, x.size), m.cells(y.at, x.size)) == wanted)
	}
}

func (m *Machine) equal(t *Type, a, b []Value) bool {
	switch t.kind {
	case reflect.Struct:
		for _, f := range t.fields {
			if !f.blank && !m.equal(f.Type, a[f.offset:], b[f.offset:]) {
				return false
			}
		}
		return true
	case reflect.Array:
		element := m.element(t)
		for at := 0; at < t.size; at += element.size {
			if !m.equal(element, a[at:], b[at:]) {
				return false
			}
		}
		return true
	case reflect.Interface:
		return m.equalInterfaces(a[0], b[0])
	case reflect.Complex64, reflect.Complex128:
		return m.complexOf(a) == m.complexOf(b)
	case reflect.Pointer:
		return a[0].N == b[0].N && a[0].Ref == b[0].Ref || m.areEmpty(a[0], b[0])
	case reflect.UnsafePointer:
		return samePlace(a[0], b[0])
	}
	switch {
	case t.isBasic() && a[0].Ref|b[0].Ref != 0:
		return m.inexactEqual(t, a[0], b[0])
	case t.isFloat():
		return a[0].float() == b[0].float()
	}
	return a[0].N == b[0].N && a[0].Ref == b[0].Ref
}

// areEmpty reports whether two pointers are to variables of size zero, which the runtime puts at one address.
func (m *Machine) areEmpty(a, b Value) bool {
	return a.Ref != 0 && b.Ref != 0 && len(m.object(a.Ref).cells)+len(m.object(b.Ref).cells) == 0
}

func (m *Machine) equalInterfaces(a, b Value) bool {
	if a.Aux != b.Aux || a.Aux == 0 {
		return a.Aux == b.Aux
	}
	t := m.types[a.Aux]
	if !t.boxed() && t.kind != reflect.Map {
		return m.equal(t, []Value{a}, []Value{b})
	}
	if !types.Comparable(t.source) {
		panic(runtimeError("runtime error: comparing uncomparable type " + t.String()))
	}
	return m.equal(t, m.object(a.Ref).cells, m.object(b.Ref).cells)
}

// digest is a hash of a map's key that ignores which objects it refers to, so it
// does not change when they are numbered anew. That of an integer is itself.
func (m *Machine) digest(t *Type, key []Value) (sum uint64) {
	const multiplier = 0x9e3779b97f4a7c15
	switch t.kind {
	case reflect.Struct:
		for _, f := range t.fields {
			if !f.blank {
				sum = sum*multiplier + m.digest(f.Type, key[f.offset:])
			}
		}
		return sum
	case reflect.Array:
		for at, element := 0, m.element(t); at < t.size; at += element.size {
			sum = sum*multiplier + m.digest(element, key[at:])
		}
		return sum
	case reflect.Interface:
		return m.digestInterface(key[0])
	}
	cell := key[0]
	if t.isBasic() && cell.Ref != 0 && !m.isAddress(cell) {
		cell = m.exact(cell)
	}
	if (t.isFloat() || t.isComplex()) && cell.float() == 0 {
		return 0
	}
	return cell.N
}

func (m *Machine) digestInterface(key Value) uint64 {
	t := m.types[key.Aux]
	switch {
	case key.Aux == 0:
		return 0
	case !t.boxed() && t.kind != reflect.Map:
		return m.digest(t, []Value{key})
	case !types.Comparable(t.source):
		panic(runtimeError("runtime error: hash of unhashable type " + t.String()))
	}
	return m.digest(t, m.object(key.Ref).cells)
}
