package stored

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/value"
)

// fingerprints gives events and answers digests that are the same in every process.
// What goes into a digest is part of the stored format.
type fingerprints struct {
	tables  *learn.Tables
	encoder value.Encoder
	events  []uint64         // their digests
	numbers map[uint64]int32 // of events, by digest
	alike   map[uint64]int   // how many events have each name, by its hash: a name may be large
	shapes  map[*learn.Shape]uint64
	// arrivals has the digests of the steps that spawn nothing, by their targets.
	arrivals map[*learn.Local]uint64
	text     []byte
}

func newFingerprints(tables *learn.Tables) fingerprints {
	return fingerprints{
		tables: tables, numbers: map[uint64]int32{}, alike: map[uint64]int{},
		shapes: map[*learn.Shape]uint64{}, arrivals: map[*learn.Local]uint64{},
	}
}

// nameEvents gives the new events their digests. An event is named by its type and
// content or, if it holds an address, by its type. Events with one name are told
// apart by the order of discovery; should that mix two up, their answers will differ.
func (f *fingerprints) nameEvents() {
	for _, event := range f.tables.Events[len(f.events):] {
		name, err := f.encoder.AppendEvent(nil, event)
		if err != nil {
			name = []byte(reflect.TypeOf(event).String())
		}
		hash := xxhash.Sum64(name)
		f.alike[hash]++
		digest := xxhash.Sum64(binary.AppendUvarint(appendText(nil, name), uint64(f.alike[hash])))
		f.numbers[digest] = int32(len(f.events))
		f.events = append(f.events, digest)
	}
}

// EventDigest returns a number for an event that is the same in every process.
func (f *fingerprints) EventDigest(e int32) uint64 {
	f.nameEvents()
	return f.events[e]
}

// EventByDigest undoes EventDigest.
func (f *fingerprints) EventByDigest(digest uint64) (e int32, ok bool) {
	f.nameEvents()
	e, ok = f.numbers[digest]
	return e, ok
}

// digest returns the digest of the answer to q about one event.
func (f *fingerprints) digest(q learn.Question, e int32) uint64 {
	step := q.Table.First
	switch q.Kind {
	case learn.AskSets:
		return f.answerDigest(e, q.From.Lookup(e))
	case learn.AskStep:
		step, _ = q.From.Known(e)
	}
	if step.Next == nil {
		return 0
	}
	if len(step.Spawned) > 0 {
		return f.stepDigest(step, step.Next.ID)
	}
	digest, known := f.arrivals[step.Next]
	if !known {
		digest = f.stepDigest(step, step.Next.ID)
		f.arrivals[step.Next] = digest
	}
	return digest
}

func (f *fingerprints) answerDigest(e int32, answer learn.Answer) uint64 {
	f.text = binary.AppendUvarint(f.text[:0], f.events[e])
	for _, bit := range [...]learn.Answer{learn.Wakes, learn.Ends, learn.Blocks, learn.ReactionPanics, learn.BlockPanics} {
		f.text = append(f.text, byte(min(answer&bit, 1)))
	}
	return xxhash.Sum64(f.text)
}

// stepDigest leaves out call stacks, and what the content of a label does not tell. All that those
// decide is the number of the local state.
func (f *fingerprints) stepDigest(step learn.Step, number int32) uint64 {
	f.text = binary.AppendUvarint(f.text[:0], uint64(number))
	f.text = binary.AppendUvarint(f.text, f.shapeDigest(step.Next.Shape))
	f.text = appendText(f.text, step.Next.Content())
	for _, child := range step.Spawned {
		f.text = binary.AppendUvarint(f.text, uint64(child.Index))
		f.text = appendText(f.text, []byte(describeSpec(child.Spec)))
	}
	return xxhash.Sum64(f.text)
}

// shapeDigest covers the marks and, as sets, the clauses. What a predicate says is
// another question.
func (f *fingerprints) shapeDigest(s *learn.Shape) uint64 {
	if digest, ok := f.shapes[s]; ok {
		return digest
	}
	p := s.Point
	text := fmt.Appendf(nil, "%d %t %t %t %t %q %q", p.Outcome, p.Bad, p.Hot, p.End, p.PruneNext, p.Why, p.Holds)
	if p.Incomplete != "" {
		text = append(text, " incomplete"...)
	}
	for i := range p.Tiers {
		var tier bthread.Matcher
		for _, e := range s.Tier(i) {
			tier.Events = append(tier.Events, f.tables.Events[e])
		}
		text = fmt.Appendf(text, " request %q", f.members(tier))
	}
	text = fmt.Appendf(text, " wait %q block %q interrupt %q", f.members(p.WaitFor), f.members(p.Block), f.members(p.Interrupt))
	for _, debt := range p.Debts() {
		text = fmt.Appendf(text, " owe %q", f.members(bthread.Matcher{Events: debt}))
	}
	f.shapes[s] = xxhash.Sum64(text)
	return f.shapes[s]
}

func (f *fingerprints) members(m bthread.Matcher) (members []string) {
	names := bthread.Names{
		Event: func(event any) string { return strconv.FormatUint(f.events[f.tables.Intern(event)], 36) },
		Type:  reflect.Type.String,
		Key:   func(key any) string { return fmt.Sprintf("%#v", key) },
		Code:  func(uintptr) string { return "" },
	}
	for _, event := range m.Events {
		members = append(members, names.Event(event))
	}
	for _, set := range m.Sets {
		members = append(members, bthread.Identity(set, names))
	}
	slices.Sort(members)
	return slices.Compact(members)
}

func describeSpec(s *bthread.Spec) string {
	text := strconv.QuoteToASCII(s.Name)
	if s.Priority != 0 {
		text += " of priority " + strconv.FormatFloat(s.Priority, 'g', -1, 64)
	}
	if s.Stateless {
		text += " (stateless)"
	}
	if s.Environment {
		text += " (environment)"
	}
	if s.Abrupt {
		text += " (abrupt)"
	}
	return text
}

func appendText(key, text []byte) []byte {
	return append(binary.AppendUvarint(key, uint64(len(text))), text...)
}
