package check

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/engine/search"
)

// An identifier reads states in which spawned b-threads have IDs.
type identifier interface {
	// words returns the packed state that one stands for.
	words(state []uint64) []uint64
	// of returns the ID of a spawned b-thread.
	of(state []uint64, l *learn.Local) int32
	// appendLeaving appends the complement of each ID that is given up on an event.
	appendLeaving(state []uint64, e int32, list []int32) []int32
}

// identities tells spawned b-threads apart, which a state does not, so that each can
// have a fairness condition. It is a search.Model whose states pair a state of a graph
// with an assignment of IDs to its spawned b-threads.
//
// A b-thread takes the first free ID of its table, and keeps it until it ends or meets a
// copy with a lower ID in one local state, after which the two move as one. An ID that
// is given up again and again owes nothing, and any other stays with one b-thread for
// good. Only copies that are in different local states at once multiply the graph.
type identities struct {
	*checker
	graph       *search.Graph
	numbers     map[*learn.Table][]int32 // of each table's IDs
	count       int32                    // of IDs and the program's own b-threads
	assignments [][]holder               // each sorted by number
	index       map[string]uint32
	after       map[reassignment]uint32
}

type holder struct {
	number int32
	local  *learn.Local
}

type reassignment struct {
	assignment     uint32
	event, spawned int32
}

// identified unfolds g, which may be unfinished.
func (c *checker) identified(ctx context.Context, g *search.Graph, maxMemory int64) (*search.Graph, *identities, error) {
	m := &identities{
		checker: c, graph: g, count: int32(len(c.Tables.Own())),
		numbers: map[*learn.Table][]int32{}, index: map[string]uint32{}, after: map[reassignment]uint32{},
	}
	unfolded, err := search.Explore(ctx, m, search.Options{MaxMemory: maxMemory}, nil)
	if err != nil {
		return nil, nil, err
	}
	if exhausted(unfolded.Cut) {
		return nil, nil, cutError(unfolded.Cut)
	}
	unfolded.Cut = cmp.Or(g.Cut, unfolded.Cut)
	return unfolded, m, nil
}

func (m *identities) Initial() []uint64 {
	return []uint64{uint64(m.assign(nil, m.Model.Spawned(m.graph.States.At(0)))) << 32}
}

func (m *identities) NewExpander() search.Expander { return m }

func (m *identities) Bytes() int64 { return 64*int64(len(m.after)) + 256*int64(len(m.assignments)) }

func (m *identities) Expand(_ context.Context, states *search.States, out *search.Expansion) error {
	g := m.graph
	for i := range states.Len() {
		state, assignment := halves(states.At(i))
		if int(state) >= len(g.Flags) {
			out.Close(search.Partial)
			continue
		}
		for edge := g.First[state]; edge < g.First[state+1]; edge++ {
			target := g.States.At(int(g.To[edge]))
			key := reassignment{assignment, int32(g.Labels[edge]), m.Model.SpawnedSetNumber(target)}
			next, known := m.after[key]
			if !known {
				staying, _ := move(m.assignments[assignment], key.event, nil)
				next = m.assign(staying, m.Model.Spawned(target))
				m.after[key] = next
			}
			out.Add(g.Labels[edge], []uint64{uint64(next)<<32 | uint64(g.To[edge])})
		}
		out.Close(g.Flags[state])
	}
	return nil
}

func halves(words []uint64) (state, assignment uint32) {
	if len(words) == 0 {
		return 0, 0
	}
	return uint32(words[0]), uint32(words[0] >> 32)
}

// move returns who keeps an ID after an event, and appends ^number for each that is given up.
func move(assignment []holder, e int32, left []int32) (staying []holder, _ []int32) {
	for _, s := range assignment {
		if step, woke := s.local.Known(e); woke {
			s.local = step.Next
		}
		if s.local.Point.Outcome != bthread.Synced || idOf(staying, s.local) >= 0 {
			left = append(left, ^s.number)
		} else {
			staying = append(staying, s)
		}
	}
	return staying, left
}

// assign gives IDs to the newcomers among the spawned b-threads, and returns the assignment's number.
func (m *identities) assign(assignment []holder, spawned global.State) uint32 {
	for _, l := range spawned {
		if l.Point.Outcome == bthread.Synced && idOf(assignment, l) < 0 {
			assignment = append(assignment, holder{m.freeID(assignment, l.Table), l})
		}
	}
	slices.SortFunc(assignment, func(a, b holder) int { return int(a.number - b.number) })
	var key []byte
	for _, s := range assignment {
		key = binary.AppendUvarint(binary.AppendUvarint(key, uint64(s.number)), uint64(s.local.ID))
	}
	number, known := m.index[string(key)]
	if !known {
		number = uint32(len(m.assignments))
		m.index[string(key)] = number
		m.assignments = append(m.assignments, assignment)
	}
	return number
}

func (m *identities) freeID(assignment []holder, table *learn.Table) int32 {
	for _, number := range m.numbers[table] {
		if !slices.ContainsFunc(assignment, func(s holder) bool { return s.number == number }) {
			return number
		}
	}
	m.numbers[table] = append(m.numbers[table], m.count)
	m.count++
	return m.count - 1
}

func idOf(assignment []holder, l *learn.Local) int32 {
	for _, s := range assignment {
		if s.local == l {
			return s.number
		}
	}
	return -1
}

func (m *identities) words(state []uint64) []uint64 {
	number, _ := halves(state)
	return m.graph.States.At(int(number))
}

func (m *identities) of(state []uint64, l *learn.Local) int32 {
	_, assignment := halves(state)
	return idOf(m.assignments[assignment], l)
}

func (m *identities) appendLeaving(state []uint64, e int32, list []int32) []int32 {
	_, assignment := halves(state)
	_, list = move(m.assignments[assignment], e, list)
	return list
}
