package learn

import (
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/selection"
	"github.com/plait-go/plait/internal/engine/flat"
)

// A Form is a place in a b-thread's code with the marks and clauses stated there, but for
// the events that it requests. A b-thread has few, however many local states it has.
type Form struct {
	// Point has the outcome, clauses, marks and stack. It has no Requests and no label, and its
	// predicates must not be called.
	Point *bthread.Point
	Table *Table
	Flags Flags
	// Debts are the Point's, and Owed has all their events.
	Debts [][]int32
	Owed  []int32

	snapshot *bthread.Thread
	id       int32
	// class is the first form that was met with the same clauses as sets.
	class  *Form
	common *answers // of all its local states, unless it has a predicate
	site   *Site
}

// A Shape is a form with the events that it requests. Local states that state the same
// share one, unless they have a predicate: a counter has a single shape. Like a Local, it
// lies in the arena and keeps nothing alive.
type Shape struct {
	*Form
	*answers
	// Requests holds the events of the Request clauses, then those of each Fallback.
	Requests []int32

	bid *selection.Bid // only if the table was still small
}

// smallTable is the number of local states up to which speed counts for more than room.
const smallTable = 1 << 10

// Tier returns the events of the Request clauses for 0, else of the i-th Fallback.
// There are len(s.Point.Tiers).
func (s *Shape) Tier(i int) []int32 { return tierOf(s.Requests, s.Point.Tiers, i) }

// tierOf does not read the last of ends, which varies among the shapes of a form.
func tierOf(requests []int32, ends []int, i int) []int32 {
	if i+1 < len(ends) {
		requests = requests[:ends[i]]
	}
	if i > 0 {
		requests = requests[ends[i-1]:]
	}
	return requests
}

// Bidding returns the requests as the rule of selection takes them, or nil if there are
// none. The result must not be changed.
func (s *Shape) Bidding() *selection.Bid {
	if s.bid != nil || len(s.Requests) == 0 {
		return s.bid
	}
	return s.BiddingIn(new(selection.Bid))
}

// BiddingIn is Bidding for a shape with requests. Its result may be the given bid, overwritten.
func (s *Shape) BiddingIn(bid *selection.Bid) *selection.Bid {
	if s.bid != nil {
		return s.bid
	}
	bid.Request = s.Tier(0)
	bid.Fallbacks = bid.Fallbacks[:0]
	bid.Priority = s.Table.Spec.Priority
	for i := 1; i < len(s.Point.Tiers); i++ {
		bid.Fallbacks = append(bid.Fallbacks, s.Tier(i))
	}
	return bid
}

// shapeOf returns the shape of the point at which a real b-thread stands.
func (t *Tables) shapeOf(table *Table, thread *bthread.Thread) *Shape {
	requests := t.numberRequests(thread.Point())
	form := t.formOf(table, thread)
	at := t.lists.Intern(asBytes(append(requests, form.id)))
	number := t.lists.Record(at)
	if *number > 0 {
		return t.shapes[*number-1]
	}
	s := flat.New[Shape](&t.arena, 0)
	*s = Shape{Form: form, answers: form.common, Requests: asCells(t.lists.Key(at))[:len(requests):len(requests)]}
	t.shapes = flat.Append(t.shapes, s)
	*number = int32(len(t.shapes))
	t.bytes.Add(shapeBytes)
	if len(table.Locals) < smallTable {
		s.bid = s.Bidding()
		t.bids = append(t.bids, s.bid)
	}
	for _, e := range requests {
		t.listen(table, e)
	}
	return s
}

// numberRequests returns p's requests as numbers, with room for one more, until the next call.
func (t *Tables) numberRequests(p *bthread.Point) []int32 {
	t.requests = slices.Grow(t.requests[:0], len(p.Requests)+1)
	var last int32
	for _, event := range p.Requests {
		last = t.internAfter(last, event)
		t.requests = append(t.requests, last)
	}
	return t.requests
}

// internAfter is Intern for a request that follows another. Mostly the same did the time before,
// and to compare with that costs a fraction of a hash.
func (t *Tables) internAfter(last int32, event any) int32 {
	if len(t.followers) > 0 && t.Events[t.followers[last]] == event {
		return t.followers[last]
	}
	e := t.Intern(event)
	t.followers[last] = e
	return e
}

// recentForms is how many forms of a table are tried before a key is made, which costs more.
const recentForms = 8

func (t *Tables) formOf(table *Table, thread *bthread.Thread) *Form {
	p := thread.Point()
	for _, form := range table.recent {
		if p.Alike(form.Point) {
			return form
		}
	}
	t.key = t.appendForm(append(t.key[:0], 'o'), p, false)
	form := table.forms[string(t.key)]
	if form == nil {
		form = t.newForm(table, thread)
	}
	table.recent = slices.Insert(table.recent[:min(len(table.recent), recentForms-1)], 0, form)
	return form
}

// newForm returns the form whose key is t.key.
func (t *Tables) newForm(table *Table, thread *bthread.Thread) *Form {
	p := thread.Point()
	snapshot := thread.Snapshot()
	form := &Form{
		Point: snapshot.Point(), Table: table, Flags: flagsOf(table.Spec, p),
		snapshot: snapshot, id: int32(t.forms), site: table.siteOf(p.Stack),
	}
	for _, debt := range p.Debts() {
		start := len(form.Owed)
		for _, event := range debt {
			form.Owed = append(form.Owed, t.Intern(event))
		}
		form.Debts = append(form.Debts, slices.Clone(form.Owed[start:]))
		table.Owes = true
	}
	t.forms++
	t.bytes.Add(formBytes + 20*int64(len(t.key)))
	table.forms[string(t.key)] = form

	t.key = t.appendForm(append(t.key[:0], 's'), p, true)
	if table.forms[string(t.key)] == nil {
		table.forms[string(t.key)] = form
	}
	form.class = table.forms[string(t.key)]
	if !p.Open() {
		form.common = t.closedAnswers(table, p)
	} else if !p.HasPredicate() {
		form.common = new(answers)
	}
	return form
}

// sameClass reports whether two shapes have the same marks, and the same clauses as sets.
func sameClass(a, b *Shape) bool {
	if a.Form == b.Form && slices.Equal(a.Requests, b.Requests) {
		return true
	}
	return a.class == b.class && slices.Equal(requestSets(a.Requests, a.Point.Tiers), requestSets(b.Requests, b.Point.Tiers))
}

// requestSets returns each tier's events, sorted and without repeats, and followed by -1.
func requestSets(requests []int32, ends []int) []int32 {
	sets := make([]int32, 0, len(requests)+len(ends))
	for i := range ends {
		start := len(sets)
		sets = append(sets, tierOf(requests, ends, i)...)
		slices.Sort(sets[start:])
		sets = append(sets[:start+len(slices.Compact(sets[start:]))], -1)
	}
	return sets
}

// appendForm appends a key for p's form or, if asSets, for its class.
func (t *Tables) appendForm(key []byte, p *bthread.Point, asSets bool) []byte {
	key = appendMarks(append(key, byte(p.Outcome)), &p.Marks)
	key = appendStack(key, p.Stack)
	key = binary.AppendUvarint(key, uint64(len(p.Tiers)))
	for i := 0; i+1 < len(p.Tiers) && !asSets; i++ {
		key = binary.AppendUvarint(key, uint64(p.Tiers[i]))
	}
	for _, m := range [...]*bthread.Matcher{&p.WaitFor, &p.Block, &p.Interrupt} {
		key = t.appendSets(t.appendEvents(key, m.Events, asSets), m.Sets, asSets)
	}
	for _, debt := range p.Debts() {
		key = t.appendEvents(key, debt, asSets)
	}
	return key
}

func appendMarks(key []byte, m *bthread.Marks) []byte {
	key = append(key, bit(m.Bad), bit(m.Hot), bit(m.End), bit(m.PruneNext))
	key = appendText(appendText(key, m.Why), m.Incomplete)
	key = binary.AppendUvarint(key, uint64(len(m.Holds)))
	for _, name := range m.Holds {
		key = appendText(key, name)
	}
	return key
}

func (t *Tables) appendEvents(key []byte, events []any, asSet bool) []byte {
	ids := make([]int32, 0, 16)
	for _, event := range events {
		ids = append(ids, t.Intern(event))
	}
	if asSet {
		slices.Sort(ids)
		ids = slices.Compact(ids)
	}
	key = binary.AppendUvarint(key, uint64(len(ids)))
	for _, id := range ids {
		key = binary.AppendUvarint(key, uint64(id))
	}
	return key
}

func (t *Tables) appendSets(key []byte, sets []bthread.Set, asSet bool) []byte {
	var identities []string
	for _, s := range sets {
		identities = append(identities, bthread.Identity(s, bthread.Names{
			Event: func(e any) string { return strconv.Itoa(int(t.Intern(e))) },
			Type:  t.Host.Encoder.TypeName,
			Key:   t.keyName,
			Code:  func(pc uintptr) string { return strconv.FormatUint(uint64(pc), 36) },
		}))
	}
	if asSet {
		slices.Sort(identities)
		identities = slices.Compact(identities)
	}
	key = binary.AppendUvarint(key, uint64(len(identities)))
	for _, identity := range identities {
		key = appendText(key, identity)
	}
	return key
}

// keyName numbers the keys of Keyed sets.
func (t *Tables) keyName(key any) string {
	if t.setKeys[key] == 0 {
		if t.setKeys == nil {
			t.setKeys = map[any]int{}
		}
		t.setKeys[key] = len(t.setKeys) + 1
	}
	return strconv.Itoa(t.setKeys[key])
}

func appendStack(key []byte, stack bthread.Stack) []byte {
	key = binary.AppendUvarint(key, uint64(len(stack)))
	for _, pc := range stack {
		key = binary.AppendUvarint(key, uint64(pc))
	}
	return key
}

func appendText[T string | []byte](key []byte, text T) []byte {
	return append(binary.AppendUvarint(key, uint64(len(text))), text...)
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}
