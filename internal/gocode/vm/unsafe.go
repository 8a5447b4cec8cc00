package vm

import (
	"fmt"
	"go/types"
	"reflect"
	"slices"

	"github.com/plait-go/plait/internal/gocode/source"
)

// Cells are not bytes, so a pointer that has been through unsafe.Pointer can come
// back only as what it was, as a part of that, or as a type with the same cells. For
// that, it carries the type that it pointed to in Aux, and in the upper half of N the
// bytes that have been added to it. An address, which is a uintptr made of one, is
// the same but for its type.

func unsafePointer(ref Ref, offset int, to *Type) Value {
	if ref == 0 {
		return Value{}
	}
	return Value{N: uint64(offset), Ref: ref, Aux: to.number}
}

func moved(p Value, bytes int64) Value {
	bytes += int64(int32(p.N >> 32))
	if bytes != int64(int32(bytes)) {
		panic(unsupported("adding more than 2 GB to an address"))
	}
	p.N = uint64(p.offset()) | uint64(bytes)<<32
	return p
}

// addressOf gives an object a place in memory, when the program first wants to see it.
func (m *Machine) addressOf(p Value) Value {
	const staticBase, heapBase, spacing = 0x1000_0000_0000, 0xc000_0000_0000, 1 << 28
	within := 8*uint64(p.offset()) + uint64(int32(p.N>>32))
	if m.g.flags&muted != 0 {
		return Value{N: heapBase + within}
	}
	m.Assume("nothing depends on which addresses objects get")
	if p.Ref&static != 0 {
		return Value{N: staticBase + spacing*uint64(p.Ref&^static) + within}
	}
	if m.object(p.Ref).address == 0 {
		m.writable(p.Ref).address = m.fresh()
	}
	return Value{N: heapBase + spacing*uint64(m.object(p.Ref).address) + within}
}

func (c *compiler) convertUnsafe(to, from argument) code {
	switch {
	case from.kind == reflect.Pointer:
		element := c.element(from.Type)
		return func(m *Machine) {
			p := m.get(from.at)
			m.registers[to.at] = unsafePointer(p.Ref, p.offset(), element)
		}
	case to.kind == reflect.Pointer:
		element := c.element(to.Type)
		return func(m *Machine) { m.registers[to.at] = m.typed(m.get(from.at), element) }
	}
	return func(m *Machine) {
		v := m.get(from.at)
		if from.isInteger() && v.Ref != 0 && !m.isAddress(v) {
			v = m.exact(v)
		}
		m.registers[to.at] = v
	}
}

// typed turns an unsafe.Pointer into a pointer to a wanted type.
func (m *Machine) typed(p Value, wanted *Type) Value {
	if p.Aux == wanted.number && p.N>>32 == 0 || p.Ref == 0 && p.N == 0 {
		return Value{N: p.N, Ref: p.Ref}
	}
	offset := p.offset()
	bytes := int(int32(p.N >> 32))
	for t := m.types[p.Aux]; p.Aux != 0 && t != nil && bytes >= 0; {
		if bytes == 0 && m.fits(t, wanted, len(m.object(p.Ref).cells)-offset) {
			return Value{N: uint64(offset), Ref: p.Ref}
		}
		var cells, skipped int
		t, cells, skipped = m.partAt(t, bytes, wanted)
		offset += cells
		bytes -= skipped
	}
	panic(gap{what: fmt.Sprintf("an unsafe conversion from *%v to *%v", m.types[p.Aux], wanted), inner: true})
}

// partAt returns the field or element that holds a byte, and how many cells and bytes precede it.
func (m *Machine) partAt(t *Type, at int, wanted *Type) (part *Type, cells, bytes int) {
	switch t.kind {
	case reflect.Array:
		element := m.element(t)
		if size := m.bytes(element); size > 0 && at/size < t.length {
			return element, at / size * element.size, at / size * size
		}
	case reflect.Struct:
		for i, f := range m.describeType(t).fields {
			start := int(f.offset)
			if start <= at && at < start+m.bytes(t.fields[i].Type) || start == at && wanted.size == 0 {
				return t.fields[i].Type, t.fields[i].offset, start
			}
		}
	}
	return nil, 0, 0
}

// fits reports whether a variable, with so many cells from its start to the end of
// its object, can be taken for one of another type.
func (m *Machine) fits(t, wanted *Type, room int) bool {
	switch {
	case wanted.size == 0 || t == wanted || types.IdenticalIgnoreTags(t.source.Underlying(), wanted.source.Underlying()):
		return true
	case t.kind == wanted.kind && t.kind == reflect.Interface:
		return true
	case t.kind == wanted.kind && (t.kind == reflect.Slice || t.kind == reflect.Chan || t.kind == reflect.Pointer):
		return types.IdenticalIgnoreTags(m.element(t).source.Underlying(), m.element(wanted).source.Underlying())
	case wanted.kind == reflect.Struct && len(wanted.fields) == 1:
		return m.fits(t, wanted.fields[0].Type, room)
	case wanted.kind == reflect.Array:
		return wanted.size <= room && m.element(wanted).size == t.size && m.fits(t, m.element(wanted), room)
	}
	return false
}

// A string does not share its bytes, which is invisible unless they are changed. So those
// that unsafe.String has been given get a mark (track.go), on lentMark less their end.
const lentMark = closeMark - 1

func (m *Machine) lend(s Value) {
	m.lessons.facts |= bytesAreLent
	if end := s.offset() + s.length(); end > m.lentUpTo(s.Ref) {
		marks := slices.DeleteFunc(m.marksOf(s.Ref), func(mark int) bool { return mark < lentMark })
		m.setMarks(s.Ref, slices.Insert(marks, 0, lentMark-end))
	}
}

func (m *Machine) lentUpTo(ref Ref) int {
	if m.object(ref).marks == 0 {
		return 0
	}
	return max(0, lentMark-m.marksOf(ref)[0])
}

// samePlace compares two unsafe pointers or addresses.
func samePlace(a, b Value) bool {
	if a.Ref == b.Ref && a.Ref != 0 && (a.N|b.N)>>32 != 0 && a.offset() != b.offset() {
		panic(unsupported("comparing an address to which bytes have been added"))
	}
	return a.Ref == b.Ref && a.N == b.N
}

// unsafeCall compiles the functions of package unsafe.
func (c *compiler) unsafeCall(name string, to operand, args []argument) code {
	x := args[0]
	switch name {
	case "Sizeof":
		size := integer(c.bytes(x.Type))
		return func(m *Machine) { m.registers[to] = size }
	case "Alignof":
		alignment := Value{N: uint64(c.program.Sizes.Alignof(x.source))}
		return func(m *Machine) { m.registers[to] = alignment }
	case "Add":
		return func(m *Machine) { m.registers[to] = moved(m.get(x.at), int64(m.known(m.get(args[1].at)))) }
	case "SliceData":
		return func(m *Machine) { m.registers[to] = Value{N: uint64(m.get(x.at).offset()), Ref: m.get(x.at).Ref} }
	case "StringData":
		at := c.newSite()
		return func(m *Machine) {
			m.registers[to] = Value{}
			if text := m.str(m.get(x.at)); text != "" {
				m.registers[to].Ref = m.box(at, appendBytes(nil, text))
			}
		}
	case "Slice":
		size := c.element(x.Type).size
		return func(m *Machine) { m.registers[to] = m.sliceFrom(m.get(x.at), m.get(args[1].at), size) }
	case "String":
		return func(m *Machine) {
			if s := m.sliceFrom(m.get(x.at), m.get(args[1].at), 1); m.access(s.Ref, s.offset(), s.length(), reads) {
				m.registers[to] = m.stringOf(m.elements(s, 1), false)
				if m.fn.origin != source.Standard && s.length() > 0 {
					m.lend(s)
				}
			}
		}
	}
	panic(unsupported("unsafe." + name))
}

func (m *Machine) sliceFrom(p, length Value, size int) Value {
	n := m.known(length)
	if n < 0 || n > maxCells || p.offset()+n*size > len(m.object(p.Ref).cells) {
		panic(unsupported("unsafe.Slice or unsafe.String beyond the end of an object"))
	}
	return slice(p.Ref, p.offset(), n, n)
}
