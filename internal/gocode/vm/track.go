package vm

import (
	"encoding/binary"
	"slices"
)

// A goroutine can learn that another has got past an access by a way that orders
// nothing: the length of a channel, a TryLock that fails, the passing of time. Its
// own access then races with that one, though the two are never next to each other.
//
// To find such a race, a search may pick any one step and track its accesses from
// there on. One bit then says of each goroutine whether it is informed: whether
// those accesses happen before what it does next. Another marks each cell through
// which an informed goroutine has synchronised. This is a vector clock cut down to
// one event, so the states are finite and keep their symmetry, and their number
// grows with that of the steps that could be tracked, not with its power.
//
// control.tracked names an object with these cells for each access.
const (
	trackedPlace = iota // a pointer to the first cell
	trackedSpan         // its N is the number of cells, and its Aux the mode
	trackedCode         // the instruction's id
	trackedCells
)

// A race is the host's panic by which an access ends its step.
type race [2]Access

// SetTracking says whether steps heed Move.Track, and tell whether they are Trackable.
func (m *Machine) SetTracking(on bool) {
	m.Learn()
	m.tracking = on
}

// Tracks reports whether the state has tracked accesses, or has had them.
func (m *Machine) Tracks() bool { return m.tracked != 0 }

// MayYetRace reports whether a goroutine that is not informed can still reach what is
// tracked. If none can now, none will, except by a race that is found on its own.
func (m *Machine) MayYetRace() bool {
	r := m.newReach()
	anyone := false
	for _, g := range m.goroutines {
		if g != nil && g.flags&informed == 0 {
			anyone = true
			r.addGoroutine(g)
		}
	}
	r.addStatics()
	for cells := range slices.Chunk(m.object(m.tracked).cells, trackedCells) {
		if anyone && r.has(cells[trackedPlace].Ref) {
			return true
		}
	}
	return false
}

func (m *Machine) trackedAccess(cells []Value) Access {
	from := int32(cells[trackedPlace].N)
	span := cells[trackedSpan]
	return Access{cells[trackedPlace].Ref, from, from + int32(span.N), mode(span.Aux), m.instruction(cells[trackedCode].N)}
}

// track is told of every access that could race.
func (m *Machine) track(a Access) {
	if m.tracked != 0 && !m.move.Track {
		m.compareWithTracked(a)
		return
	}
	plain := m.sites[m.object(a.ref).site].plain
	if m.alive == 1 || a.mode&atomics != 0 && plain&cellMask(int(a.from), int(a.to-a.from)) == 0 {
		return
	}
	m.outcome.Trackable = true
	if !m.move.Track {
		return
	}
	if m.tracked == 0 {
		m.tracked = m.allocate(boxSite, 0)
	}
	m.g.flags |= informed
	m.witnessTracked(a)
	cells := m.object(m.tracked).cells
	for at := max(0, len(cells)-8*trackedCells); at < len(cells); at += trackedCells {
		if a.coveredBy(m.trackedAccess(cells[at:])) {
			return
		}
	}
	m.splice(m.tracked, len(cells), len(cells), []Value{
		{N: uint64(a.from), Ref: a.ref}, {N: uint64(a.to - a.from), Aux: uint32(a.mode)}, {N: a.by.id},
	})
}

// compareWithTracked drops a tracked access that a later one covers: whatever races
// with the first races with the second, and that is tracked on another path.
func (m *Machine) compareWithTracked(a Access) {
	for at := len(m.object(m.tracked).cells) - trackedCells; at >= 0; at -= trackedCells {
		cells := m.object(m.tracked).cells[at:]
		if cells[trackedPlace].Ref != a.ref {
			continue
		}
		switch earlier := m.trackedAccess(cells); {
		case m.g.flags&informed == 0 && earlier.conflicts(a):
			panic(race{earlier, a})
		case m.g.flags&informed != 0 && earlier.coveredBy(a):
			m.splice(m.tracked, at, at+trackedCells, nil)
		}
	}
}

// coveredBy reports whether every access that conflicts with a conflicts with b.
func (a Access) coveredBy(b Access) bool {
	return a.ref == b.ref && b.from <= a.from && a.to <= b.to &&
		a.mode&writes <= b.mode&writes && a.mode&atomics >= b.mode&atomics
}

// publish marks a cell if g is informed.
func (m *Machine) publish(g *goroutine, ref Ref, cell int) {
	if g.flags&informed == 0 {
		return
	}
	marks := m.marksOf(ref)
	if i, found := slices.BinarySearch(marks, cell); !found {
		m.setMarks(ref, slices.Insert(marks, i, cell))
	}
}

// overwrite is publish, and takes the mark away if the goroutine is not informed.
func (m *Machine) overwrite(ref Ref, cell int) {
	m.publish(m.g, ref, cell)
	if m.tracked == 0 || m.g.flags&informed != 0 {
		return
	}
	marks := m.marksOf(ref)
	if i, found := slices.BinarySearch(marks, cell); found {
		m.setMarks(ref, slices.Delete(marks, i, i+1))
	}
}

// inherit informs g if a cell is marked.
func (m *Machine) inherit(g *goroutine, ref Ref, cell int) {
	if m.tracked != 0 && slices.Contains(m.marksOf(ref), cell) {
		g.flags |= informed
	}
}

// marksOf returns the marked cells of an object, in order.
func (m *Machine) marksOf(ref Ref) (marks []int) {
	for encoded := range slices.Chunk([]byte(m.str(Value{N: m.object(ref).marks})), 4) {
		marks = append(marks, int(int32(binary.LittleEndian.Uint32(encoded))))
	}
	return marks
}

func (m *Machine) setMarks(ref Ref, marks []int) {
	var encoded []byte
	for _, cell := range marks {
		encoded = binary.LittleEndian.AppendUint32(encoded, uint32(cell))
	}
	m.writable(ref).marks = m.text(string(encoded)).N
}

// The marks of a channel are on the places of its buffer, counted from the one that
// is received next, and on closeMark. So a send is ordered before its receive, and
// the kth receive before send k+C, where C is the capacity. As for the race detector,
// a buffer of values with no size is one place.
const closeMark = -1

// passPlace is the synchronisation of a send or receive with a place in the buffer. It
// leaves there what the goroutine knew before, so one receive is not ordered before the
// next. All that a timer's channel passes on is the arming.
func (m *Machine) passPlace(channel Ref, place, size int) {
	if m.tracked == 0 {
		return
	}
	marked := slices.Contains(m.marksOf(channel), place)
	switch {
	case m.timerOf(channel) != 0:
	case size == 0:
		m.publish(m.g, channel, place)
	default:
		m.overwrite(channel, place)
	}
	if marked {
		m.g.flags |= informed
	}
}

// turnBuffer follows a receive, after which the first place is the last.
func (m *Machine) turnBuffer(channel Ref, capacity int) {
	if m.object(channel).marks == 0 {
		return
	}
	marks := m.marksOf(channel)
	for i, place := range marks {
		if place != closeMark {
			marks[i] = (place + capacity - 1) % capacity
		}
	}
	slices.Sort(marks)
	m.setMarks(channel, marks)
}
