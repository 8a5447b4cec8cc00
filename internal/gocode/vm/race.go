package vm

import (
	"math/bits"
	"slices"
)

// Where every way of learning of another goroutine's progress orders memory, a
// program has a data race just if, in some state, the next steps of two goroutines
// conflict. That needs no clocks. For the other ways there is track.go.

// A mode is a kind of access.
type mode uint8

const (
	reads   mode = 0
	writes  mode = 1
	atomics mode = 2 // added to either
)

func (a mode) conflicts(b mode) bool { return (a|b)&writes != 0 && a&b&atomics == 0 }

// An Access is a read or write of some cells of a shared object.
type Access struct {
	ref      Ref
	from, to int32
	mode     mode
	by       *instruction
}

func (a Access) conflicts(b Access) bool {
	return a.ref == b.ref && a.from < b.to && b.from < a.to && a.mode.conflicts(b.mode)
}

// OfChannel reports whether the access is a send or a close.
func (a Access) OfChannel() bool { return a.by.comm != nil || a.by.closes }

// Code identifies the instruction that made an access.
func (a Access) Code() int { return int(a.by.pos) }

// A Footprint is what a step did that another could race or interfere with.
type Footprint struct {
	accesses []Access
	locks    []lock
	// Summaries of the accesses, by which most pairs of footprints are told apart.
	touched, written uint64

	subjects []Ref // of operations other than releases
	everyone bool  // the step concerns every goroutine, and the clock
}

// A lock was taken before some of the accesses.
type lock struct {
	gate      Value
	exclusive bool
}

func (f *Footprint) empty() {
	*f = Footprint{accesses: f.accesses[:0], locks: f.locks[:0], subjects: f.subjects[:0]}
}

// Empty reports whether the step cannot race.
func (f *Footprint) Empty() bool { return len(f.accesses) == 0 }

// Set makes f a copy of other, as far as races go.
func (f *Footprint) Set(other *Footprint) {
	f.accesses = append(f.accesses[:0], other.accesses...)
	f.locks = append(f.locks[:0], other.locks...)
	f.touched = other.touched
	f.written = other.written
}

// access is called before an instruction reads or writes n cells. It reports
// false if it has suspended the goroutine.
func (m *Machine) access(ref Ref, from, n int, how mode) bool {
	if ref&static != 0 {
		m.touch(ref, how)
	}
	if m.knows(bytesAreLent) && how == writes && n > 0 && from < m.lentUpTo(ref) {
		panic(unsupported("a change of bytes that unsafe.String has made a string of"))
	}
	if !m.spawned || m.fn.trusted || m.g.flags&unwatched != 0 || !m.isMutable(ref, from, n, how) {
		return true
	}
	in := m.current()
	switch {
	case m.atomically():
		how |= atomics
	case m.alive > 1 && !m.first && (m.released || in.racy || m.Unreduced):
		m.suspend()
		return false
	}
	m.released = m.released || in.racy && m.alive > 1
	m.record(Access{ref, int32(from), int32(from + n), how, in})
	return true
}

// accessAmid is access for an instruction that has had its turn, and so goes on.
func (m *Machine) accessAmid(ref Ref, from, n int, how mode) {
	if m.spawned && m.isMutable(ref, from, n, how) {
		m.record(Access{ref, int32(from), int32(from + n), how, m.current()})
	}
}

func cellMask(from, n int) uint64 { return bits.RotateLeft64(1<<min(n, 64)-1, from) }

// isMutable reports whether others may reach these cells and anyone may write
// them. Writes count even when no other goroutine is left, for the one that has
// ended might have been slower.
func (m *Machine) isMutable(ref Ref, from, n int, how mode) bool {
	o := m.object(ref)
	if n == 0 || !o.shared {
		return false
	}
	mask := cellMask(from, n)
	known := m.sites[o.site]
	if how&writes != 0 && mask&^known.mutable != 0 && !m.Unreduced {
		include(&m.lessons.mutable, o.site, mask)
	}
	if mask&known.mutable == 0 && !m.Unreduced {
		return false
	}
	if how&atomics == 0 && mask&known.gates != 0 {
		m.lessons.facts |= gatesAreAccessed | locksAreProbed
	}
	if how&atomics == 0 && mask&^known.plain != 0 {
		include(&m.lessons.plain, o.site, mask)
	}
	return true
}

func (m *Machine) record(a Access) {
	m.witnessAccess(a)
	if m.tracking {
		m.track(a)
	}
	if m.alive == 1 || a.ref.dynamic() && a.ref >= m.older {
		return
	}
	f := &m.outcome.Footprint
	// A loop comes back to the same cells or to the next ones.
	for i := len(f.accesses) - 1; i >= max(0, len(f.accesses)-8); i-- {
		if b := &f.accesses[i]; b.ref == a.ref && b.by == a.by && b.mode == a.mode && a.from <= b.to && b.from <= a.to {
			b.from = min(a.from, b.from)
			b.to = max(a.to, b.to)
			return
		}
	}
	f.accesses = append(f.accesses, a)
	f.touched |= 1 << (a.ref % 64)
	f.written |= uint64(a.mode&writes) << (a.ref % 64)
}

// Conflict looks for a data race between the steps that two goroutines can take
// from one state. Its accesses become scheduling points at the next Learn.
func (m *Machine) Conflict(f, g *Footprint) (a, b Access, found bool) {
	if f.written&g.touched == 0 && g.written&f.touched == 0 || f.excludes(g) {
		return a, b, false
	}
	for _, x := range f.accesses {
		for _, y := range g.accesses {
			if !x.conflicts(y) {
				continue
			}
			m.suspect(x.by)
			m.suspect(y.by)
			if !found {
				a = x
				b = y
				found = true
			}
		}
	}
	return a, b, found
}

func (m *Machine) suspect(in *instruction) {
	if !in.racy && !slices.Contains(m.lessons.racy, in) {
		m.lessons.racy = append(m.lessons.racy, in)
	}
}

// excludes reports whether the two steps need a lock that only one can have.
func (f *Footprint) excludes(g *Footprint) bool {
	for _, a := range f.locks {
		for _, b := range g.locks {
			if a.gate == b.gate && (a.exclusive || b.exclusive) {
				return true
			}
		}
	}
	return false
}
