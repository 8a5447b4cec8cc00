// Package packed makes the learned tables of a b-program a model for the search
// engine. A state is each b-thread's local state as a small number, packed into
// words, and a transition is an exclusive or for each b-thread that it concerns.
// The label of a transition is the number of its event.
package packed

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/engine/gate"
	"github.com/plait-go/plait/internal/engine/search"
)

// A Model is a b-program as a search.Model. Its flags are package learn's.
//
// Expanders read the tables together. One that needs something learned waits until
// it is alone, so user code never runs on two goroutines at once. Other methods
// must not be called while an expander is at work, unless inside Alone.
type Model struct {
	*global.Program
	// Watch, if not nil, is shown the target of each step that had to be looked up in
	// the tables, unless it moves only a large b-thread with no Growth. That is nil if the step is pruned.
	Watch func(context.Context, global.State) error
	// Frozen keeps the layout as it is: a step to a new set of spawned b-threads gives
	// learn.ErrUnknown.
	Frozen bool
	// Runaway is the first step met that spawns past the limit. If Lenient, the
	// state that it leaves is search.Partial; otherwise it is the search's error.
	Runaway *global.Runaway
	Lenient bool
	// Coverage is what the searches so far have passed.
	Coverage Coverage

	gate       gate.Gate
	tables     []*learn.Table // of the own b-threads
	tableBytes func() int64
	layout     *layout
	initial    []uint64
	own        int        // how many b-threads the program has before it spawns any
	columns    [][]column // by event, in the order of its listeners
	deltas     int        // in all of them
	slowStates int        // how many have been expanded from the tables
	// The last field of a state is its set of spawned b-threads, by number.
	spawnedSets    []global.State
	spawnedNumbers map[string]int32
	bytes          atomic.Int64
}

// ErrPrunedStart is the error for a program whose initial state is pruned.
var ErrPrunedStart = errors.New("the initial state is pruned, so there is nothing to check")

// New lays out states for what is known so far. More may be learned later.
// tableBytes gives the size of the tables, at any time.
func New(program *global.Program, tableBytes func() int64) (*Model, error) {
	state, err := program.Initial()
	if err != nil {
		return nil, err
	}
	if state == nil {
		return nil, ErrPrunedStart
	}
	tables := program.Tables.Own()
	var sizes []int
	for _, table := range tables {
		sizes = append(sizes, len(table.Locals))
	}
	m := &Model{
		Program: program, tables: tables, tableBytes: tableBytes, own: len(sizes),
		layout:      bestLayout(append(sizes, 1), program.Tables),
		spawnedSets: []global.State{nil}, spawnedNumbers: map[string]int32{"": 0},
	}
	m.initial = m.Pack(state, nil)
	m.Coverage.reach(state)
	return m, nil
}

// Initial implements search.Model.
func (m *Model) Initial() []uint64 { return m.initial }

// Bytes implements search.Sized.
func (m *Model) Bytes() int64 { return m.bytes.Load() + m.tableBytes() }

// Alone calls f while no expander is at work.
func (m *Model) Alone(f func() error) error { return m.gate.Alone(f) }

// Pack returns state as words, in words' memory.
func (m *Model) Pack(state global.State, words []uint64) []uint64 {
	own := m.own
	spawned := m.internSpawned(state[own:])
	for i, l := range state[:own] {
		m.fit(i, l.ID)
	}
	m.fit(own, spawned)
	words = append(words[:0], make([]uint64, m.layout.width())...)
	for i, l := range state[:own] {
		m.layout.flip(words, i, uint64(l.ID))
	}
	m.layout.flip(words, own, uint64(spawned))
	return words
}

// Unpack returns the state that words stand for, in state's memory.
func (m *Model) Unpack(words []uint64, state global.State) global.State {
	state = state[:0]
	for i := range m.own {
		state = append(state, m.Local(words, i))
	}
	return append(state, m.Spawned(words)...)
}

// Local returns the local state of one of the program's own b-threads.
func (m *Model) Local(words []uint64, thread int) *learn.Local {
	return m.tables[thread].Locals[m.layout.get(words, thread)]
}

// Spawned returns the spawned b-threads of a state. Equal sets of them share their memory.
func (m *Model) Spawned(words []uint64) global.State { return m.spawnedSets[m.SpawnedSetNumber(words)] }

// SpawnedSetNumber tells sets of spawned b-threads apart. The empty one is 0.
func (m *Model) SpawnedSetNumber(words []uint64) int32 { return m.layout.get(words, m.own) }

func spawnedKey(spawned global.State) (key []byte) {
	for _, l := range spawned {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(l.Table.Index)), uint64(l.ID))
	}
	return key
}

func (m *Model) knowsSpawned(state global.State) bool {
	_, known := m.spawnedNumbers[string(spawnedKey(state[m.own:]))]
	return known
}

func (m *Model) internSpawned(spawned global.State) int32 {
	if len(spawned) == 0 {
		return 0
	}
	key := spawnedKey(spawned)
	id, known := m.spawnedNumbers[string(key)]
	if !known {
		id = int32(len(m.spawnedSets))
		m.spawnedNumbers[string(key)] = id
		m.spawnedSets = append(m.spawnedSets, slices.Clone(spawned))
		m.bytes.Add(int64(150 + len(key) + 8*len(spawned)))
	}
	return id
}

// NewExpander implements search.Model. The result is an *Expander.
func (m *Model) NewExpander() search.Expander {
	x := &Expander{model: m, pass: m.gate.NewPass(), version: -1}
	x.pass.Lock()
	defer x.pass.Unlock()
	x.view = m.NewView()
	return x
}
