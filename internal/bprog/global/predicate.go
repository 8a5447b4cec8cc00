package global

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/internal/engine/flat"
)

// A Predicate is a user's test of what the b-threads of a state show.
type Predicate struct {
	Name string
	Test func(Shown) bool
	// Observer is the user's function, which Test calls.
	Observer bthread.Observer
}

// A PredicateHandle makes the public type that embeds it a Predicate, and adds no
// exported name to it.
type PredicateHandle struct{ held Predicate }

// HandleOf returns a handle on a predicate.
func HandleOf(p Predicate) PredicateHandle { return PredicateHandle{p} }

func (h PredicateHandle) predicate() Predicate { return h.held }

// PredicatesOf returns the predicates behind some handles.
func PredicatesOf[H interface{ predicate() Predicate }](handles []H) (predicates []Predicate) {
	for _, h := range handles {
		predicates = append(predicates, h.predicate())
	}
	return predicates
}

// Shown is what the b-threads of one state show, in their order. The zero value is nothing.
type Shown struct {
	encoder  *value.Encoder
	encoding []byte
	reading  *reading
}

// A reading is what a predicate has asked for: some types, and whether it has ever been
// given a value of each.
type reading struct {
	types []reflect.Type
	given []bool
}

// ValuesOf returns copies of the shown values that are a T.
func ValuesOf[T any](s Shown) (values []T) {
	if s.encoder == nil {
		return nil
	}
	for _, v := range s.encoder.Values(s.encoding) {
		if typed, ok := v.(T); ok {
			values = append(values, typed)
		}
	}
	r := s.reading
	i := slices.Index(r.types, reflect.TypeFor[T]())
	if i < 0 {
		i = len(r.types)
		r.types = append(r.types, reflect.TypeFor[T]())
		r.given = append(r.given, false)
	}
	r.given[i] = r.given[i] || len(values) > 0
	return values
}

// Predicates asks some predicates about states, and about each tuple of shown values only once.
// It is for one goroutine at a time, but Known may be called concurrently with itself.
type Predicates struct {
	List []Predicate
	// Frozen makes a tuple that is new give learn.ErrUnknown.
	Frozen bool
	// Observer, if not nil, is told of each new tuple: by the local states that show it.
	Observer func(showing []*learn.Local, answer Answer)

	encoder  *value.Encoder
	readings []reading
	arena    flat.Arena
	// answers has, for each tuple, 1 plus the index of the first predicate that is not true of it.
	answers *flat.Pool[int32]
	panics  map[string]*bthread.Panic // by tuple
	tuple   []byte
}

// An Answer says which is the first predicate that is not true of a state.
type Answer struct {
	// False is its index, or -1 if all are true.
	False int
	// Panic is not nil if it gave no answer.
	Panic *bthread.Panic
}

// NewPredicates returns the predicates for b-threads whose host has the given encoder.
func NewPredicates(list []Predicate, encoder *value.Encoder) *Predicates {
	p := &Predicates{List: list, encoder: encoder, readings: make([]reading, len(list)), panics: map[string]*bthread.Panic{}}
	p.answers = flat.NewPool[int32](&p.arena)
	return p
}

// AppendTuple adds what a local state shows to a tuple.
func AppendTuple(tuple []byte, l *learn.Local) []byte {
	if l.Shown() == 0 {
		return tuple
	}
	return binary.AppendUvarint(tuple, uint64(l.Shown()))
}

// Known reports whether all the predicates are true of a tuple, if they have been asked.
func (p *Predicates) Known(tuple []byte) (allTrue, known bool) {
	at := p.answers.Find(tuple)
	if at == 0 {
		return false, false
	}
	return int(*p.answers.Record(at)) == len(p.List)+1, *p.answers.Record(at) > 0
}

// Ask returns what the predicates say of some local states.
func (p *Predicates) Ask(state []*learn.Local) (Answer, error) {
	p.tuple = p.tuple[:0]
	for _, l := range state {
		p.tuple = AppendTuple(p.tuple, l)
	}
	record := p.answers.Record(p.answers.Intern(p.tuple))
	switch {
	case int(*record) > len(p.List):
		return Answer{False: -1}, nil
	case *record > 0:
		return Answer{int(*record) - 1, p.panics[string(p.tuple)]}, nil
	case p.Frozen:
		return Answer{}, learn.ErrUnknown
	}
	answer := p.test(state)
	*record = int32(answer.False + 1)
	if answer.False < 0 {
		*record = int32(len(p.List) + 1)
	}
	if answer.Panic != nil {
		p.panics[string(p.tuple)] = answer.Panic
	}
	if p.Observer != nil {
		p.Observer(slices.DeleteFunc(slices.Clone(state), func(l *learn.Local) bool { return l.Shown() == 0 }), answer)
	}
	return answer, nil
}

func (p *Predicates) test(state []*learn.Local) Answer {
	shown := Shown{encoder: p.encoder}
	for _, l := range state {
		shown.encoding = l.AppendShown(shown.encoding)
	}
	passed := 0
	panicked := bthread.Try(func() {
		for ; passed < len(p.List); passed++ {
			shown.reading = &p.readings[passed]
			if !p.List[passed].Test(shown) {
				break
			}
		}
	})
	if passed == len(p.List) {
		return Answer{False: -1}
	}
	return Answer{passed, panicked}
}

// Bytes estimates the memory that the answers take.
func (p *Predicates) Bytes() int64 { return p.arena.Bytes() + p.answers.Bytes() }

// Unread says, for each type that the i-th predicate has asked for and never been given,
// that no b-thread shows one. blind reports that it has asked, and was never given anything.
func (p *Predicates) Unread(i int) (notes []string, blind bool) {
	r := &p.readings[i]
	for j, t := range r.types {
		if !r.given[j] {
			notes = append(notes, fmt.Sprintf("%q looks for a value of type %s, and no b-thread ever shows one", p.List[i].Name, value.ShortName(t)))
		}
	}
	return notes, len(notes) > 0 && len(notes) == len(r.types)
}
