// Package canon gives a multiset of facts a key that does not depend on their
// order or on the names of their variables, so that equal nodes are found by one
// look-up.
//
// This is graph canonisation. A fact that looks unlike all others names its
// variables, which sets its neighbours apart in turn; that alone finishes nearly
// every node. What remains falls into independent parts, which are sorted, or has
// a tie, which is broken in every way and the least result kept.
package canon

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/plait-go/plait/tccp/internal/constraint"
)

// maxTrials bounds the ways in which ties are broken. Past it the first way is
// taken: right if the tied facts are symmetric, which is what makes so many, and
// otherwise a node may be kept twice. Unequal nodes never share a key.
const maxTrials = 2000

// A Form is the canonical form of some facts.
type Form struct {
	Key string
	// Order lists the variables. Between facts with one key, the renaming takes
	// each variable to the one in the same place.
	Order []constraint.Var
}

// A Table makes forms. Only keys from one table can be compared. The zero value
// is ready for use, by one goroutine.
type Table struct {
	shapes map[string]uint32
	bytes  int64

	labelling labelling
	facts     []fact
}

// Bytes estimates the memory that the table holds.
func (t *Table) Bytes() int64 { return t.bytes }

func (t *Table) number(shape string) uint32 {
	n, ok := t.shapes[shape]
	if !ok {
		if t.shapes == nil {
			t.shapes = map[string]uint32{}
		}
		n = uint32(len(t.shapes))
		t.shapes[shape] = n
		t.bytes += int64(len(shape)) + 64
	}
	return n
}

// Form returns the canonical form of facts.
func (t *Table) Form(facts []constraint.Fact) Form {
	l, all := &t.labelling, t.load(facts)
	l.nameAll(all)
	form := Form{Key: string(l.encode(all)), Order: make([]constraint.Var, len(l.named))}
	for i, v := range l.named {
		form.Order[i] = l.vars[v].original
	}
	return form
}

// load sets up the labelling for some facts, in the memory of the last.
func (t *Table) load(facts []constraint.Fact) []*fact {
	l := &t.labelling
	l.vars, l.named, l.trials = l.vars[:0], l.named[:0], 0
	t.facts = slices.Grow(t.facts[:0], len(facts))[:len(facts)]
	index := map[constraint.Var]int{}
	all := make([]*fact, len(facts))
	for i, f := range facts {
		all[i] = &t.facts[i]
		*all[i] = fact{t.number(f.Shape), all[i].vars[:0]}
		for place, v := range f.Vars {
			n, ok := index[v]
			if !ok {
				n, index[v] = len(l.vars), len(l.vars)
				l.vars = slices.Grow(l.vars, 1)[:n+1]
				l.vars[n] = variable{original: v, facts: l.vars[n].facts[:0]}
			}
			all[i].vars = append(all[i].vars, n)
			l.vars[n].occursIn(all[i], place)
		}
	}
	return all
}

type fact struct {
	shape uint32
	vars  []int
}

type variable struct {
	original constraint.Var
	facts    []*fact
	colour   uint64 // a digest of where it occurs; it only spares trials
	name     int    // from 1; 0 until it has one
}

func (v *variable) occursIn(f *fact, place int) {
	if len(v.facts) == 0 || v.facts[len(v.facts)-1] != f {
		v.facts = append(v.facts, f)
	}
	var where [8]byte
	binary.LittleEndian.PutUint64(where[:], uint64(f.shape)<<32|uint64(place))
	v.colour += xxhash.Sum64(where[:])
}

type labelling struct {
	vars   []variable
	named  []int // the variables that have names, in order
	trials int
}

// compare orders facts by all that is known of them so far.
func (l *labelling) compare(a, b *fact) int {
	if a.shape != b.shape {
		return cmp.Compare(a.shape, b.shape)
	}
	for i := range a.vars {
		v, w := &l.vars[a.vars[i]], &l.vars[b.vars[i]]
		if order := cmp.Or(cmp.Compare(v.name, w.name), cmp.Compare(v.colour, w.colour)); order != 0 {
			return order
		}
	}
	return 0
}

// open returns, sorted, the facts that have a variable without a name.
func (l *labelling) open(facts []*fact) []*fact {
	open := make([]*fact, 0, len(facts))
	for _, f := range facts {
		if slices.ContainsFunc(f.vars, func(v int) bool { return l.vars[v].name == 0 }) {
			open = append(open, f)
		}
	}
	slices.SortFunc(open, l.compare)
	return open
}

// classes splits sorted facts into runs that look alike.
func (l *labelling) classes(facts []*fact) [][]*fact {
	classes := make([][]*fact, 0, len(facts))
	for len(facts) > 0 {
		n := 1
		for n < len(facts) && l.compare(facts[0], facts[n]) == 0 {
			n++
		}
		classes, facts = append(classes, facts[:n]), facts[n:]
	}
	return classes
}

func (l *labelling) name(vars []int) {
	for _, v := range vars {
		if l.vars[v].name == 0 {
			l.named = append(l.named, v)
			l.vars[v].name = len(l.named)
		}
	}
}

// retract takes back all names but the first n, and returns their variables.
func (l *labelling) retract(n int) []int {
	taken := slices.Clone(l.named[n:])
	for _, v := range taken {
		l.vars[v].name = 0
	}
	l.named = l.named[:n]
	return taken
}

// nameDistinct names the variables of each fact that is like no other of these,
// or only like its own copies.
func (l *labelling) nameDistinct(facts []*fact) {
	for _, class := range l.classes(l.open(facts)) {
		if !slices.ContainsFunc(class, func(f *fact) bool { return !slices.Equal(f.vars, class[0].vars) }) {
			l.name(class[0].vars)
		}
	}
}

// nameAll names every variable of facts, which share no unnamed one with others.
func (l *labelling) nameAll(facts []*fact) {
	for next := -1; next != len(l.named) && len(l.named) < len(l.vars); {
		next = len(l.named)
		l.nameDistinct(facts)
		for i := next; i < len(l.named) && len(l.named) < len(l.vars); i++ {
			l.nameDistinct(l.vars[l.named[i]].facts)
		}
	}
	if len(l.named) == len(l.vars) {
		return
	}
	switch parts := l.parts(l.open(facts)); len(parts) {
	case 0:
	case 1:
		l.breakTie(parts[0])
	default:
		l.nameParts(parts)
	}
}

// parts groups facts that are connected through unnamed variables.
func (l *labelling) parts(facts []*fact) [][]*fact {
	var parts [][]*fact
	seenFact, seenVar := map[*fact]bool{}, map[int]bool{}
	for _, first := range facts {
		var part []*fact
		for queue := []*fact{first}; len(queue) > 0; queue = queue[1:] {
			f := queue[0]
			if seenFact[f] {
				continue
			}
			part, seenFact[f] = append(part, f), true
			for _, v := range f.vars {
				if l.vars[v].name == 0 && !seenVar[v] {
					queue, seenVar[v] = append(queue, l.vars[v].facts...), true
				}
			}
		}
		if part != nil {
			parts = append(parts, part)
		}
	}
	return parts
}

// A trial is one way to name the variables of some facts.
type trial struct {
	code  []byte
	order []int
}

func compareTrials(a, b trial) int { return bytes.Compare(a.code, b.code) }

func (l *labelling) try(facts []*fact, first []int) trial {
	before := len(l.named)
	l.name(first)
	l.nameAll(facts)
	code := l.encode(facts)
	return trial{code, l.retract(before)}
}

func (l *labelling) nameParts(parts [][]*fact) {
	trials := make([]trial, len(parts))
	for i, part := range parts {
		trials[i] = l.try(part, nil)
	}
	slices.SortFunc(trials, compareTrials)
	for _, t := range trials {
		l.name(t.order)
	}
}

func (l *labelling) breakTie(facts []*fact) {
	smallest := slices.MinFunc(l.classes(l.open(facts)), func(a, b []*fact) int { return len(a) - len(b) })
	best := l.try(facts, smallest[0].vars)
	for _, f := range smallest[1:] {
		if l.trials++; l.trials > maxTrials {
			break
		}
		if t := l.try(facts, f.vars); compareTrials(t, best) < 0 {
			best = t
		}
	}
	l.name(best.order)
}

// encode writes out facts whose variables all have names. A shape fixes the
// number of its variables, so the code can be read in only one way.
func (l *labelling) encode(facts []*fact) []byte {
	facts = slices.Clone(facts)
	slices.SortFunc(facts, l.compare)
	code := make([]byte, 0, 8*len(facts))
	for _, f := range facts {
		code = binary.AppendUvarint(code, uint64(f.shape))
		for _, v := range f.vars {
			code = binary.AppendUvarint(code, uint64(l.vars[v].name))
		}
	}
	return code
}
