package value

import (
	"reflect"
	"slices"
	"unsafe"
)

// Go can tell two pointers apart whatever they point at, but an address is new in
// each life of a b-thread. So a pointer that the b-thread made counts by its content,
// and by which other pointers in the label equal it. One that it did not make, such
// as a sentinel error, is foreign: it is the same in every life, and has a number of its own.

// A Pointer is a pointer or a map that was met in a value.
type Pointer struct {
	address unsafe.Pointer
	typ     reflect.Type
}

// A reference begins with one of these. All but the first two go on with a number.
const (
	nilReference      = iota
	ownReference      // met for the first time
	foreignReference  // by the Encoder's numbering
	identityReference // likewise, and its content is not written
	earlierReference  // met in an earlier value of the label, whose content may have changed since
	backReference     // met in this value, and so not written again
)

// A Sharing is what one life of a b-thread has shown of its pointers and maps.
// The zero value has met none.
type Sharing struct {
	// Of the value being written: met is in order, and numbers inverts it.
	met     []Pointer
	numbers map[Pointer]int
	regions []region
	// before has the regions of the earlier values of one call of AppendLabel.
	before []region
	// earlier numbers those of the label's other values.
	earlier map[Pointer]int
	// handles are those of the whole label that are not foreign, in order.
	handles []unsafe.Pointer
	// shown are the pointers met in this step that are not known to be foreign, and own
	// some that are known not to be.
	shown []Pointer
	own   map[Pointer]bool
}

// NextStep begins another step of the b-thread. The foreign pointers of the last one
// must be known to the Encoder by now.
func (s *Sharing) NextStep() {
	s.Forget()
	if len(s.own)+len(s.shown) == 0 {
		return
	}
	clear(s.own)
	for _, p := range s.shown {
		s.claim(p)
	}
	s.shown = s.shown[:0]
}

func (s *Sharing) claim(p Pointer) {
	if s.own == nil {
		s.own = map[Pointer]bool{}
	}
	s.own[p] = true
}

// New lists the pointers met in this step whose maker is not known.
func (s *Sharing) New() []Pointer {
	if len(s.shown) == 0 {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.shown), func(p Pointer) bool { return s.own[p] })
}

// Met lists all the pointers met in this step. The result must not be changed.
func (s *Sharing) Met() []Pointer { return s.shown }

// Forget begins another label.
func (s *Sharing) Forget() {
	s.truncate(0, 0)
	s.handles = s.handles[:0]
	if len(s.earlier) > 0 {
		clear(s.earlier)
	}
}

func (s *Sharing) beginValue() {
	for _, p := range s.met {
		if s.earlier == nil {
			s.earlier = map[Pointer]int{}
		}
		if _, known := s.earlier[p]; !known {
			s.earlier[p] = len(s.earlier)
		}
	}
	s.truncate(0, 0)
}

// AppendApart is Append for a value whose readers get a copy of it. So the encoding does not say
// what it shares with another such value or with the label, nor the label's what it shares with it.
func (e *Encoder) AppendApart(encoding []byte, sharing *Sharing, v any) ([]byte, error) {
	if v != nil {
		if p := e.planOf(reflect.TypeOf(v)); p.isBlock() && p.named {
			return p.appendBlock(encoding, *dataWord(&v)), nil
		}
	}
	sharing.beginValue()
	label := sharing.earlier
	handles := sharing.handles
	sharing.earlier = nil
	sharing.handles = nil
	encoding, err := e.Append(encoding, sharing, v)
	sharing.truncate(0, 0)
	sharing.earlier = label
	sharing.handles = handles
	return encoding, err
}

// truncate forgets all but the first pointers and regions of the value being written.
func (s *Sharing) truncate(met, regions int) {
	for _, p := range s.met[met:] {
		delete(s.numbers, p)
	}
	s.met = s.met[:met]
	s.regions = s.regions[:regions]
}

// reference writes what tells a pointer or map from others with its content, and
// reports whether that content must follow.
func (w *writer) reference(part *part, address unsafe.Pointer) (follow bool) {
	if address == nil {
		w.number(nilReference)
		return false
	}
	s := w.sharing
	p := Pointer{address, part.element.typ} // a conversion makes no other pointer
	if number, again := s.numbers[p]; again {
		w.number(backReference)
		w.number(number)
		return false
	}
	if s.numbers == nil {
		s.numbers = map[Pointer]int{}
	}
	s.numbers[p] = len(s.met)
	s.met = append(s.met, p)
	if number, foreign := w.foreignNumbers[p]; foreign {
		if w.forLabel && !part.typ.Implements(errorType) && part.element.typ != locationType { // whose text a story shows
			w.number(identityReference)
			w.number(number)
			return false
		}
		w.number(foreignReference)
		w.number(number)
		return true
	}
	if number, again := s.earlier[p]; again {
		w.number(earlierReference)
		w.number(number)
	} else {
		w.number(ownReference)
	}
	if part.kind == pointerPart { // Go cannot compare two maps, so it is no matter who made one
		s.shown = append(s.shown, p)
		s.regions = append(s.regions, region{start: address, element: part.element, count: 1, pointer: true})
	}
	return true
}

// Sort takes the new pointers that two lives of a b-thread have shown in one step.
// Those that both have shown were made by neither. It reports whether there are any,
// for then the step's label reads otherwise from now on.
func (e *Encoder) Sort(first, second []Pointer) (foreign bool) {
	inFirst := make(map[Pointer]bool, len(first))
	for _, p := range first {
		inFirst[p] = true
	}
	for _, p := range second {
		if _, known := e.foreignNumbers[p]; known || !inFirst[p] {
			continue
		}
		if e.foreignNumbers == nil {
			e.foreignNumbers = map[Pointer]int{}
		}
		e.foreignNumbers[p] = len(e.foreign)
		e.foreign = append(e.foreign, p)
		foreign = true
	}
	return foreign
}
