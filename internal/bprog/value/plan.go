package value

import (
	"reflect"
	"time"
	"unsafe"
)

// A plan says how the values of one type are laid out. It is compiled once, with
// structs and arrays flattened, so that encoding a value walks no type.
type plan struct {
	typ    reflect.Type
	size   uintptr
	number int // its index in Encoder.plans, plus 1
	parts  []part
	// inWord says that an interface holds such a value in its data word, not behind it.
	inWord bool
	// typeWord is the other word of such an empty interface.
	typeWord unsafe.Pointer
	named    bool // Encoder.TypeName has been asked for it
}

// A part is what lies at one offset of a value.
type part struct {
	kind   partKind
	offset uintptr
	size   uintptr // of memory
	count  int     // of an array's elements
	typ    reflect.Type
	// element is that of an array, slice, map or pointer.
	key, element *plan
}

type partKind uint8

const (
	// memoryPart is numbers and booleans with no padding between them. Their bytes are their value.
	memoryPart partKind = iota
	stringPart
	arrayPart
	slicePart
	mapPart
	pointerPart
	interfacePart
	// locationPart is a time.Location, which is large, and filled in on first use.
	locationPart
	functionPart
	handlePart
	// opaquePart is an unsafe.Pointer. Only nil can be encoded.
	opaquePart
)

var locationType = reflect.TypeFor[time.Location]()

// sliceHeader and interfaceHeader are how Go lays out a slice and an empty interface.
type (
	sliceHeader struct {
		data     unsafe.Pointer
		len, cap int
	}
	interfaceHeader struct{ typ, data unsafe.Pointer }
)

func dataWord(v *any) *unsafe.Pointer { return &(*interfaceHeader)(unsafe.Pointer(v)).data }

func (e *Encoder) planOf(t reflect.Type) *plan {
	if e.lastPlan != nil && e.lastPlan.typ == t {
		return e.lastPlan
	}
	if p := e.planByType[t]; p != nil {
		e.lastPlan = p
		return p
	}
	if e.planByType == nil {
		e.planByType = map[reflect.Type]*plan{}
	}
	p := &plan{typ: t, size: t.Size(), number: len(e.plans) + 1}
	e.planByType[t] = p // before its parts, which may lead back to it
	e.plans = append(e.plans, p)
	p.parts = e.appendParts(nil, t, 0)
	if t.Kind() != reflect.Interface {
		zero := reflect.Zero(t).Interface()
		p.inWord = *dataWord(&zero) == nil
		p.typeWord = (*interfaceHeader)(unsafe.Pointer(&zero)).typ
	}
	return p
}

// appendParts appends the parts of a t that lies at the given offset.
func (e *Encoder) appendParts(parts []part, t reflect.Type, offset uintptr) []part {
	next := part{offset: offset, typ: t}
	switch t.Kind() {
	case reflect.Struct:
		if t == locationType {
			next.kind = locationPart
			break
		}
		for field := range t.Fields() {
			parts = e.appendParts(parts, field.Type, offset+field.Offset)
		}
		return parts
	case reflect.Array:
		// The element's own plan may be half made, if it refers to this array.
		if t.Size() == 0 || isMemory(e.appendParts(nil, t.Elem(), 0), t.Elem().Size()) {
			return appendMemory(parts, offset, t.Size())
		}
		next.kind = arrayPart
		next.count = t.Len()
		next.element = e.planOf(t.Elem())
	case reflect.Slice:
		next.kind = slicePart
		next.element = e.planOf(t.Elem())
	case reflect.Map:
		next.kind = mapPart
		next.key = e.planOf(t.Key())
		next.element = e.planOf(t.Elem())
	case reflect.Pointer, reflect.Chan:
		if isHandle(t) {
			next.kind = handlePart
			break
		}
		next.kind = pointerPart
		next.element = e.planOf(t.Elem())
	case reflect.String:
		next.kind = stringPart
	case reflect.Interface:
		next.kind = interfacePart
	case reflect.Func:
		next.kind = functionPart
	case reflect.UnsafePointer:
		next.kind = opaquePart
	default:
		return appendMemory(parts, offset, t.Size())
	}
	return append(parts, next)
}

// appendMemory joins plain memory to what lies just before it. Padding is left out,
// for it may hold anything.
func appendMemory(parts []part, offset, size uintptr) []part {
	if size == 0 {
		return parts
	}
	if n := len(parts); n > 0 && parts[n-1].kind == memoryPart && parts[n-1].offset+parts[n-1].size == offset {
		parts[n-1].size += size
		return parts
	}
	return append(parts, part{kind: memoryPart, offset: offset, size: size})
}

// isMemory reports whether the parts of a value of the given size are all of its bytes.
func isMemory(parts []part, size uintptr) bool {
	return size == 0 || len(parts) == 1 && parts[0].kind == memoryPart && parts[0].size == size
}

// isBlock reports whether p's values are just their bytes.
func (p *plan) isBlock() bool { return isMemory(p.parts, p.size) }

// isPlain reports whether p's values are only memory and padding, and so hold no pointer.
func (p *plan) isPlain() bool {
	for i := range p.parts {
		if part := &p.parts[i]; part.kind != memoryPart && (part.kind != arrayPart || !part.element.isPlain()) {
			return false
		}
	}
	return true
}

func bytesAt(at unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(at), size) }

// newArray returns zeroed memory for n values of p's type.
func (p *plan) newArray(n int) unsafe.Pointer {
	return reflect.MakeSlice(reflect.SliceOf(p.typ), n, n).UnsafePointer()
}

// index returns the address of the i-th of some values of p's type.
func (p *plan) index(first unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(first, uintptr(i)*p.size)
}

func valueAt(t reflect.Type, at unsafe.Pointer) reflect.Value { return reflect.NewAt(t, at).Elem() }
