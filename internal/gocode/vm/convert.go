package vm

import (
	"fmt"
	"go/types"
	"reflect"
	"unicode/utf8"

	"golang.org/x/tools/go/ssa"
)

func (c *compiler) convert(in *ssa.Convert, result operand) code {
	to := argument{result, c.typeOf(in.Type())}
	from := c.arg(in.X)
	switch {
	case to.kind == reflect.UnsafePointer || from.kind == reflect.UnsafePointer:
		return c.convertUnsafe(to, from)
	case to.kind == reflect.String && from.kind == reflect.Slice:
		return c.sliceToString(to, from)
	case to.kind == reflect.Slice && from.kind == reflect.String:
		return c.stringToSlice(in, to, from)
	case to.kind == from.kind:
		return c.move(to.at, from)
	case to.isComplex():
		return func(m *Machine) { m.setComplex(to.at, to.Type, m.complexOf(m.cells(from.at, 2))) }
	}
	return func(m *Machine) { m.registers[to.at] = m.convertNumber(to.Type, from.Type, m.get(from.at)) }
}

func (m *Machine) convertNumber(to, from *Type, v Value) Value {
	switch {
	case v.Ref != 0:
		return m.inexactConversion(to, from, v)
	case to.kind == reflect.String:
		return m.text(string(rune(min(v.N, utf8.MaxRune+1))))
	case from.isFloat() && to.isFloat():
		return to.round(v.float())
	case from.isFloat() && (to.signed || to.bits < 64):
		return to.wrap(uint64(int64(v.float())))
	case from.isFloat():
		return Value{N: uint64(v.float())}
	case to.isFloat() && from.signed:
		return floatOf(int64(v.N), to)
	case to.isFloat():
		return floatOf(v.N, to)
	}
	return to.wrap(v.N)
}

func floatOf[N int64 | uint64](n N, t *Type) Value {
	if t.bits == 32 {
		return float(float64(float32(n)))
	}
	return float(float64(n))
}

func (c *compiler) sliceToString(to, from argument) code {
	runes := c.element(from.Type).kind == reflect.Int32
	return func(m *Machine) {
		if s := m.get(from.at); m.access(s.Ref, s.offset(), s.length(), reads) {
			m.registers[to.at] = m.stringOf(m.elements(s, 1), runes)
		}
	}
}

func (m *Machine) stringOf(cells []Value, runes bool) Value {
	text := make([]byte, 0, len(cells))
	for _, v := range cells {
		if runes {
			text = utf8.AppendRune(text, rune(m.known(v)))
		} else {
			text = append(text, byte(m.known(v)))
		}
	}
	return m.text(string(text))
}

func (c *compiler) stringToSlice(in *ssa.Convert, to, from argument) code {
	capacity := capacityOfConversion(in, c.bytes(c.element(to.Type)))
	at := c.newSite()
	runes := c.element(to.Type).kind == reflect.Int32
	return func(m *Machine) {
		m.scratch = m.scratch[:0]
		if text := m.str(m.get(from.at)); runes {
			for _, r := range text {
				m.scratch = append(m.scratch, integer(int(r)))
			}
		} else {
			m.scratch = appendBytes(m.scratch, text)
		}
		s := m.newSlice(at, len(m.scratch), capacity(len(m.scratch)), 1)
		copy(m.object(s.Ref).cells, m.scratch)
		m.registers[to.at] = s
	}
}

func appendBytes(cells []Value, text string) []Value {
	for i := range len(text) {
		cells = append(cells, Value{N: uint64(text[i])})
	}
	return cells
}

// toInterface wraps a value, unless it is an interface already.
func (m *Machine) toInterface(at site, t *Type, cells []Value) Value {
	switch {
	case t.kind == reflect.Interface:
		return cells[0]
	case t.boxed():
		return Value{Ref: m.box(at, cells[:t.size]), Aux: t.number}
	}
	return Value{N: cells[0].N, Ref: cells[0].Ref, Aux: t.number}
}

// unbox appends the value in an interface that is not nil.
func (m *Machine) unbox(list []Value, v Value) []Value {
	if m.types[v.Aux].boxed() {
		return append(list, m.object(v.Ref).cells...)
	}
	return append(list, Value{N: v.N, Ref: v.Ref})
}

func (c *compiler) makeInterface(in *ssa.MakeInterface, to operand) code {
	at := c.newSite()
	x := c.arg(in.X)
	return func(m *Machine) { m.registers[to] = m.toInterface(at, x.Type, m.cells(x.at, x.size)) }
}

func (c *compiler) typeAssert(in *ssa.TypeAssert, to operand) code {
	x := c.arg(in.X)
	wanted := c.typeOf(in.AssertedType)
	name := wanted.String()
	asksForError := name == "*runtime.TypeAssertionError" || name == "*runtime.PanicNilError"
	return func(m *Machine) {
		v := m.get(x.at)
		if asksForError && v.Aux == m.runtimeErrorType().number {
			panic(unsupported("whether a run-time error is a " + name))
		}
		ok := v.Aux == wanted.number || wanted.kind == reflect.Interface && m.satisfies(m.types[v.Aux], wanted)
		switch {
		case ok && wanted.kind == reflect.Interface:
			m.registers[to] = v
		case ok:
			m.unbox(m.registers[to:to], v)
		case in.CommaOk:
			clear(m.registers[to:][:wanted.size])
		default:
			panic(failedAssertion(x.Type, m.types[v.Aux], wanted))
		}
		if in.CommaOk {
			m.registers[int(to)+wanted.size] = boolean(ok)
		}
	}
}

func (im *image) satisfies(t, wanted *Type) bool {
	ok, known := wanted.implements[t]
	if !known {
		im.grow()
		if wanted.implements == nil {
			wanted.implements = map[*Type]bool{}
		}
		ok = t.source != nil && types.Implements(t.source, wanted.source.Underlying().(*types.Interface))
		wanted.implements[t] = ok
	}
	return ok
}

func failedAssertion(declared, actual, wanted *Type) runtimeError {
	const prefix = "interface conversion: "
	methods, isInterface := wanted.source.Underlying().(*types.Interface)
	switch {
	case actual.source == nil && isInterface:
		return runtimeError(fmt.Sprintf(prefix+"interface is nil, not %v", wanted))
	case actual.source == nil:
		return runtimeError(fmt.Sprintf(prefix+"%v is nil, not %v", declared, wanted))
	case isInterface:
		missing, _ := types.MissingMethod(actual.source, methods, true)
		return runtimeError(fmt.Sprintf(prefix+"%v is not %v: missing method %s", actual, wanted, missing.Name()))
	case actual.String() == wanted.String():
		return runtimeError(fmt.Sprintf(prefix+"%v is %v, not %v (types from different %s)", declared, actual, wanted, apart(actual, wanted)))
	}
	return runtimeError(fmt.Sprintf(prefix+"%v is %v, not %v", declared, actual, wanted))
}

// apart says what tells two types of one name apart.
func apart(a, b *Type) string {
	x, named := a.source.(*types.Named)
	if y, ok := b.source.(*types.Named); ok && named && x.Obj().Pkg() != y.Obj().Pkg() {
		return "packages"
	}
	return "scopes"
}
