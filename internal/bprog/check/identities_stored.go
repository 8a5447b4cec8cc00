package check

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/engine/search"
)

// storedIDs are identities for a store, where another process must be able to read a state.
// So the IDs are written out in front of it, in the order of their holders, each as its
// place among those of its table. That is part of the stored format.
type storedIDs struct {
	*checker
	// first has the lowest ID of each table, and then the number of all.
	first       []int32
	bits, width int // of a place, and the words for all. They are 0 if no table needs two IDs.

	read       []uint64 // the state last read
	assignment []holder // its own
}

// newStoredIDs makes room for every set of spawned b-threads that the search has met.
func (c *checker) newStoredIDs() *storedIDs {
	needs := make([]int32, len(c.Tables.Threads))
	for i := range c.Tables.Own() {
		needs[i] = 1
	}
	var mostHolders int
	_, sets := c.Model.Packing()
	for _, set := range sets {
		counts := map[int]int32{}
		for i, l := range holders(set) {
			table := l.Table.Index
			counts[table]++
			needs[table] = max(needs[table], counts[table])
			mostHolders = max(mostHolders, i+1)
		}
	}
	m := &storedIDs{checker: c, first: []int32{0}, bits: bits.Len32(uint32(slices.Max(needs) - 1))}
	for i, n := range needs {
		m.first = append(m.first, m.first[i]+n)
	}
	if m.bits > 0 {
		m.width = (mostHolders-1)/(64/m.bits) + 1
	}
	return m
}

// holders numbers the local states that have an ID.
func holders(spawned global.State) iter.Seq2[int, *learn.Local] {
	return func(yield func(int, *learn.Local) bool) {
		n := 0
		for i, l := range spawned {
			if l.Point.Outcome != bthread.Synced || i > 0 && l == spawned[i-1] {
				continue
			}
			if !yield(n, l) {
				return
			}
			n++
		}
	}
}

func (m *storedIDs) count() int32 { return m.first[len(m.first)-1] }

// model returns the program, with the IDs in front of its states.
func (m *storedIDs) model() search.Model {
	if m.width == 0 {
		return m.Model
	}
	return newOverlay(m.Model, m.assign(nil, m.Model.Initial()), func(front []uint64, n *underlying) (search.Flags, error) {
		assignment := m.decode(front, n.State)
		for i, e := range n.Labels {
			staying, _ := move(assignment, int32(e), nil)
			n.add(e, n.targets.At(i), m.assign(staying, n.targets.At(i))...)
		}
		return n.Flags, nil
	})
}

// position returns where the i-th holder's place is written.
func (m *storedIDs) position(i int) (word, shift int) {
	if m.bits == 0 {
		return 0, 0
	}
	return i / (64 / m.bits), i % (64 / m.bits) * m.bits
}

// assign gives IDs to the newcomers in a state of the program, and returns its front.
func (m *storedIDs) assign(assignment []holder, state []uint64) []uint64 {
	front := make([]uint64, m.width)
	for i, l := range holders(m.Model.Spawned(state)) {
		id := idOf(assignment, l)
		if id < 0 {
			id = m.first[l.Table.Index]
			for slices.ContainsFunc(assignment, func(h holder) bool { return h.number == id }) {
				id++
			}
			assignment = append(assignment, holder{id, l})
		}
		word, shift := m.position(i)
		front[word] |= uint64(id-m.first[l.Table.Index]) << shift
	}
	return front
}

func (m *storedIDs) decode(front, state []uint64) (assignment []holder) {
	for i, l := range holders(m.Model.Spawned(state)) {
		id := m.first[l.Table.Index]
		if word, shift := m.position(i); word < len(front) {
			id += int32(front[word] >> shift & (1<<m.bits - 1))
		}
		assignment = append(assignment, holder{id, l})
	}
	slices.SortFunc(assignment, func(a, b holder) int { return int(a.number - b.number) })
	return assignment
}

func (m *storedIDs) assignmentIn(state []uint64) []holder {
	if m.read == nil || !slices.Equal(m.read, state) {
		m.read = append(m.read[:0], state...)
		m.assignment = m.decode(state[:min(len(state), m.width)], m.words(state))
	}
	return m.assignment
}

func (m *storedIDs) words(state []uint64) []uint64 { return behind(state, m.width) }

func (m *storedIDs) of(state []uint64, l *learn.Local) int32 { return idOf(m.assignmentIn(state), l) }

func (m *storedIDs) appendLeaving(state []uint64, e int32, list []int32) []int32 {
	_, list = move(m.assignmentIn(state), e, list)
	return list
}
