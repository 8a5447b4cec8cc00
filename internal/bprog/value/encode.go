package value

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unsafe"
)

// The encoding of a value is its overlaps, the number of its type, and its parts:
//
//	memory     its bytes
//	string     its length and its bytes
//	slice      0 if it is nil; else its length plus 1, and its elements
//	pointer    a reference, and then what it points at unless that is written already
//	map        a reference, and likewise its length and its entries, sorted
//	interface  0 if it is nil; else the number of its type, and its parts
//
// Numbers are varints. The encodings of several values can be joined, and still be told apart.

// maxNesting stops a slice that contains itself. A linked list takes one level for
// each element.
const maxNesting = 10_000

// An Encoder gives two values the same encoding only if they have the same type and
// content, and the same pointers as far as Go can tell. An encoding holds no address.
// The zero value is ready to use, by one goroutine at a time.
type Encoder struct {
	plans      []*plan
	planByType map[reflect.Type]*plan
	lastPlan   *plan // that was looked up, which the next one often is too
	names      map[reflect.Type]string
	uses       map[string]int // of each type's plain name
	// foreign lists the pointers that no b-thread made, and foreignNumbers inverts it.
	foreign        []Pointer
	foreignNumbers map[Pointer]int
	locations      []*time.Location // no two alike
	// samples are numbered by their index, and sampleWords has the word of each.
	samples     []sample
	sampleWords []unsafe.Pointer
}

// TypeName returns a name for t that no other type has.
func (e *Encoder) TypeName(t reflect.Type) string {
	name, ok := e.names[t]
	if !ok {
		if e.names == nil {
			e.names = map[reflect.Type]string{}
			e.uses = map[string]int{}
		}
		name = t.String() + strings.Repeat("'", e.uses[t.String()])
		e.names[t] = name
		e.uses[t.String()]++
	}
	return name
}

// Append appends the values' encodings. It refuses functions and channels.
func (e *Encoder) Append(encoding []byte, sharing *Sharing, values ...any) ([]byte, error) {
	w := writer{Encoder: e, sharing: sharing, out: encoding}
	return w.all(values)
}

// AppendLabel is Append for values that are only compared, and never handed to the program.
// It takes functions and channels too. What a foreign pointer points at is left out, since
// the b-threads may depend on it only if it never changes.
func (e *Encoder) AppendLabel(encoding []byte, sharing *Sharing, values ...any) ([]byte, error) {
	w := writer{Encoder: e, sharing: sharing, out: encoding, forLabel: true}
	return w.all(values)
}

func (w *writer) all(values []any) ([]byte, error) {
	for i := range values {
		start := w.begin()
		w.dynamic(&values[i])
		w.end(start)
		if w.forLabel && i < len(values)-1 {
			w.sharing.before = append(w.sharing.before, w.sharing.regions...)
		}
	}
	w.sharing.before = w.sharing.before[:0]
	return w.out, w.err
}

// A Codec is an Encoder for the variables of one type, which it need not put in an interface.
type Codec[T any] struct {
	encoder *Encoder
	plan    *plan
}

// CodecFor returns e's codec for T.
func CodecFor[T any](e *Encoder) Codec[T] { return Codec[T]{e, e.planOf(reflect.TypeFor[T]())} }

// Append is Encoder.Append for *v.
func (c Codec[T]) Append(encoding []byte, sharing *Sharing, v *T) ([]byte, error) {
	if c.plan.isBlock() && c.plan.named {
		return c.plan.appendBlock(encoding, unsafe.Pointer(v)), nil
	}
	w := writer{Encoder: c.encoder, sharing: sharing, out: encoding}
	start := w.begin()
	if c.plan.typ.Kind() != reflect.Interface {
		w.typeNumber(c.plan)
	}
	w.value(c.plan, unsafe.Pointer(v))
	w.end(start)
	return w.out, w.err
}

// IsBlock reports whether *v is nothing but its bytes, and has the given encoding. Then Decode would change nothing.
func (c Codec[T]) IsBlock(encoding []byte, v *T) bool {
	return c.plan.isBlock() && bytes.Equal(encoding[len(encoding)-int(c.plan.size):], bytesAt(unsafe.Pointer(v), c.plan.size))
}

// appendBlock appends the encoding of a value that is just its bytes, and whose type is named.
func (p *plan) appendBlock(encoding []byte, at unsafe.Pointer) []byte {
	encoding = binary.AppendUvarint(append(encoding, 0), uint64(p.number))
	return append(encoding, bytesAt(at, p.size)...)
}

// A writer encodes the values of one call. Once it has an error, it goes no deeper.
type writer struct {
	*Encoder
	sharing  *Sharing
	out      []byte
	depth    int
	err      error
	forLabel bool
}

func (w *writer) number(n int) { w.out = binary.AppendUvarint(w.out, uint64(n)) }

// begin starts a value, as one with no overlaps, and returns where.
func (w *writer) begin() (start int) {
	w.sharing.beginValue()
	w.out = append(w.out, 0)
	return len(w.out) - 1
}

func (w *writer) end(start int) {
	s := w.sharing
	if len(s.met)+len(s.earlier) == 0 {
		return
	}
	if overlaps := appendOverlaps(nil, s.before, s.regions); overlaps != nil {
		w.out = slices.Replace(w.out, start, start+1, overlaps...)
	}
}

func (w *writer) typeNumber(p *plan) {
	if !p.named {
		w.TypeName(p.typ) // text is made later, and its names go by the order of meeting
		p.named = true
	}
	w.number(p.number)
}

func (w *writer) dynamic(v *any) {
	if *v == nil {
		w.number(0)
		return
	}
	p := w.planOf(reflect.TypeOf(*v))
	w.typeNumber(p)
	if p.inWord {
		w.elements(p, unsafe.Pointer(dataWord(v)), 1)
	} else {
		w.elements(p, *dataWord(v), 1)
	}
}

// elements writes n values that lie side by side, one level further down.
func (w *writer) elements(p *plan, first unsafe.Pointer, n int) {
	if p.isBlock() {
		w.out = append(w.out, bytesAt(first, uintptr(n)*p.size)...)
		return
	}
	w.depth++
	if w.depth > maxNesting && w.err == nil {
		w.err = fmt.Errorf("a %s nested more than %s deep", p.typ, Number(maxNesting))
	}
	for i := 0; i < n && w.err == nil; i++ {
		w.value(p, p.index(first, i))
	}
	w.depth--
}

func (w *writer) value(p *plan, base unsafe.Pointer) {
	for i := range p.parts {
		part := &p.parts[i]
		switch at := unsafe.Add(base, part.offset); part.kind {
		case memoryPart:
			w.out = append(w.out, bytesAt(at, part.size)...)
		case stringPart:
			w.number(len(*(*string)(at)))
			w.out = append(w.out, *(*string)(at)...)
		case arrayPart:
			w.elements(part.element, at, part.count)
		case slicePart:
			w.slice(part.element, (*sliceHeader)(at))
		case mapPart:
			if w.reference(part, *(*unsafe.Pointer)(at)) {
				w.entries(part, valueAt(part.typ, at))
			}
		case pointerPart:
			if target := *(*unsafe.Pointer)(at); w.reference(part, target) {
				w.elements(part.element, target, 1)
			}
		case interfacePart:
			w.boxed(part.typ, at)
		case locationPart:
			w.number(w.locationNumber((*time.Location)(at)))
		case functionPart:
			w.function(part.typ, *(*unsafe.Pointer)(at))
		case handlePart:
			w.handle(part.typ, *(*unsafe.Pointer)(at))
		case opaquePart:
			if *(*unsafe.Pointer)(at) != nil && w.err == nil {
				w.err = errNoContent(part.typ)
			}
		}
	}
}

func errNoContent(t reflect.Type) error {
	return fmt.Errorf("a %s, which has an address but no content to compare", t)
}

func (w *writer) slice(element *plan, s *sliceHeader) {
	if s.data == nil {
		w.number(0)
		return
	}
	w.number(s.len + 1)
	w.sharing.regions = append(w.sharing.regions, region{start: s.data, element: element, count: s.len})
	w.elements(element, s.data, s.len)
}

func (w *writer) boxed(t reflect.Type, at unsafe.Pointer) {
	if t.NumMethod() == 0 {
		w.dynamic((*any)(at))
		return
	}
	v := valueAt(t, at).Interface()
	w.dynamic(&v)
}

func (e *Encoder) locationNumber(l *time.Location) int {
	name := l.String() // fills in time.Local
	for i, known := range e.locations {
		if known.String() == name && reflect.DeepEqual(known, l) {
			return i
		}
	}
	e.locations = append(e.locations, new(*l))
	return len(e.locations) - 1
}

// entries writes a map in the order of its keys' encodings. Pointers are numbered as
// they are met, so the order is found first, from encodings that number nothing for good.
func (w *writer) entries(part *part, m reflect.Value) {
	n := m.Len()
	w.number(n)
	if n == 0 {
		return
	}
	keys := part.key.newArray(n)
	elements := part.element.newArray(n)
	type entry struct{ index, from, to int } // w.out[from:to] is its key alone
	entries := make([]entry, 0, n)
	start := len(w.out)
	for i, each := 0, m.MapRange(); each.Next(); i++ {
		valueAt(part.key.typ, part.key.index(keys, i)).SetIterKey(each)
		valueAt(part.element.typ, part.element.index(elements, i)).SetIterValue(each)
		from := len(w.out)
		w.alone(part.key, part.key.index(keys, i))
		entries = append(entries, entry{i, from, len(w.out)})
	}
	slices.SortFunc(entries, func(a, b entry) int {
		if order := bytes.Compare(w.out[a.from:a.to], w.out[b.from:b.to]); order != 0 {
			return order
		}
		// Keys that differ can be alike: pointers, and NaNs.
		from := len(w.out)
		w.alone(part.element, part.element.index(elements, a.index))
		middle := len(w.out)
		w.alone(part.element, part.element.index(elements, b.index))
		order := bytes.Compare(w.out[from:middle], w.out[middle:])
		w.out = w.out[:from]
		return order
	})
	w.out = w.out[:start]
	for _, e := range entries {
		w.elements(part.key, part.key.index(keys, e.index), 1)
		w.elements(part.element, part.element.index(elements, e.index), 1)
	}
}

// alone writes a value, and forgets the pointers that it has met there.
func (w *writer) alone(p *plan, at unsafe.Pointer) {
	met, regions := len(w.sharing.met), len(w.sharing.regions)
	handles := len(w.sharing.handles)
	w.elements(p, at, 1)
	w.sharing.truncate(met, regions)
	w.sharing.handles = w.sharing.handles[:handles]
}
