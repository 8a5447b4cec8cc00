package vm

import (
	"go/token"
	"slices"
)

type goroutine struct {
	slot   int
	frames []frame
	stack  []Value // the registers of all frames
	standing
	epoch uint64

	// shape is the number of its encoding (save.go), or 0 if it has changed since.
	// While that is set, links has the cells that the encoding leaves open.
	shape uint32
	links []Value
	// twin says that, as loaded, it can change places with the one before it.
	twin bool
}

// standing is what a goroutine has beside its stack.
type standing struct {
	atomic int // how many frames are of atomic functions
	flags  flags
	parked uint32 // its rank among those that are parked, or 0
	id     uint32 // 0 until the program wants to see one
	bubble Ref
	actor  int // serves a Witness, and is no part of a state
}

// flags begin with the machine.Flags.
type flags uint8

const (
	background flags = 1 << iota
	muted
	_ // Runner
	ordered
	unwatched
	informed // the tracked accesses happen before what it does next
)

func (s *standing) set(f flags, on bool) {
	s.flags &^= f
	if on {
		s.flags |= f
	}
}

type frame struct {
	fn *function
	// pc is the instruction before which the top frame rests, or the call that
	// any other is making.
	pc, base  int
	deferred  Ref // the last deferred call, which refers to the one before
	unwinding unwinding
	panic     Value
	// unwound is a string of the program counters of the frames that a panic has left, and of this one.
	unwound Value
	// deferredAt is the defer statement whose call is running. It serves traces,
	// and is no part of a state.
	deferredAt token.Pos
}

func (g *goroutine) top() *frame { return &g.frames[len(g.frames)-1] }

// resting returns the next instruction of a goroutine that is not running.
func (g *goroutine) resting() (*instruction, []Value) {
	f := g.top()
	return &f.fn.code[f.pc], g.stack[f.base:]
}

func (g *goroutine) push(fn *function) *frame {
	base := len(g.stack)
	g.stack = slices.Grow(g.stack, fn.size)[:base+fn.size]
	if fn.defers || fn.source == nil { // its results count as live before they are set
		clear(g.stack[base:])
	}
	if fn.atomic {
		g.atomic++
	}
	g.frames = append(g.frames, frame{fn: fn, base: base})
	return g.top()
}

// spawn starts a goroutine, unless the present one must first be suspended.
func (m *Machine) spawn(fn *function, args []Value, variables Ref) {
	// Past this many goroutines a step starts only one, or a loop that starts
	// thousands would leave no state small enough to search.
	const many = 8
	const most = 1000 // in one step, for goroutines may start each other without end
	one := m.Unreduced || m.knows(goroutinesAreCounted) || m.released && (m.alive > many || m.move.OneChild)
	if m.booting || !m.first && (one && !m.atomically() || len(m.queue) > most) {
		m.holdIfAtomic()
		m.suspend()
		return
	}
	if m.alive == maxGoroutines {
		panic(unsupported("more than 20,000 goroutines at once"))
	}
	if fn.code == nil {
		m.compile(fn) // which may fail, and so comes before any change
	}
	slot := 1
	for m.Alive(slot) {
		slot++
	}
	for len(m.goroutines) <= slot {
		m.goroutines = append(m.goroutines, nil)
	}
	m.share(args)
	m.share([]Value{{Ref: variables}, {Ref: m.g.bubble}})
	child := m.newGoroutine(slot)
	child.flags = m.g.flags & (background | informed)
	if m.g.flags&unwatched != 0 {
		child.flags &^= informed
	}
	child.bubble = m.g.bubble
	m.enter(child, fn, args, variables)
	if child.flags&background != 0 && m.phase == beforeTests && !m.fn.trusted {
		m.Assume("the goroutines that are started before the test may outlive it")
	}
	m.alive++
	m.spawned = true
	m.released = true
	m.queue = append(m.queue, slot)
	m.outcome.Child = slot
	m.witnessSpawn(child)
}

// mayExit reports whether the goroutine can end within this step, or suspends it.
func (m *Machine) mayExit() bool {
	if m.knows(goroutinesAreCounted) && !m.first && m.alive > 1 {
		m.suspend()
		return false
	}
	return true
}

// exit ends the goroutine.
func (m *Machine) exit() {
	m.witnessExit()
	if m.g.bubble != 0 {
		m.publish(m.g, m.g.bubble, 0)
	}
	m.remove(m.g)
	m.running = false
}

func (m *Machine) remove(g *goroutine) {
	if !m.undo.marked {
		m.undo.spare = append(m.undo.spare, g)
	}
	m.goroutines[g.slot] = nil
	m.alive--
}

func (m *Machine) halt() {
	if m.involveAll() {
		m.witnessOperation("", 0)
		clear(m.goroutines)
		m.alive = 0
		m.parked = 0
		m.urgent = urgency{}
		m.running = false
	}
}

// count returns the number of goroutines, or suspends this one.
func (m *Machine) count() (n int) {
	m.lessons.facts |= goroutinesAreCounted
	m.lessons.glimpsed = true
	if !m.involveAll() {
		return 0
	}
	m.witnessOperation("", 0)
	for _, g := range m.goroutines {
		if g != nil && (g == m.g || !m.dormant(g)) {
			n++
		}
	}
	return n
}

// dormant reports whether a resting goroutine stands for one that is yet to be
// started, by a timer or by the collector.
func (m *Machine) dormant(g *goroutine) bool {
	in, registers := g.resting()
	return in.wait == forGarbage || in.wait == forTimer && m.armed(m.operand(registers, in.subject).Ref)
}
