package vm

import (
	"maps"
	"slices"
)

// knowledge is what has been found out about the program, and on which the length
// of steps and the content of states depend. It starts out hopeful: no cell is
// written once it is shared, no access races, none of the facts below holds. Steps
// that show otherwise leave lessons, and a search is only sound if it ends with none.
type knowledge struct {
	sites []siteFacts
	facts fact
	// tracking is set for the search that follows accesses; see track.go.
	tracking bool
	// spoilings counts the initialisers that have failed.
	spoilings int
}

// siteFacts has a bit i in a mask if it holds, in some shared object from the site,
// of a cell at an offset of i modulo 64.
type siteFacts struct {
	mutable uint64 // it is written
	plain   uint64 // it is mutable, and not only used atomically
	gates   uint64 // it is that of a lock, a WaitGroup or a Once
}

// A fact makes the machine slower and more exact.
type fact uint16

const (
	locksAreProbed       fact = 1 << iota // by TryLock
	waitersEnlist                         // a WaitGroup's counter can leave 0 beside a Wait
	goroutinesAreCounted                  // so it shows when one ends
	clockIsAbsolute                       // a reading is taken apart, as for a date
	clockCreeps                           // two readings must differ
	finalizersAreSet                      // so runtime.GC does something
	ticksAreRead                          // the time that a timer sends is used
	gatesAreAccessed                      // a lock or the like is copied or overwritten, which can race with any use
	countsAreExact                        // a counter is looked at when it has got far
	durationsAreUsed                      // a random number matters after it has been the duration of a timer
	durationsVary                         // a random duration is not only its least or its greatest
	bytesAreLent                          // to a string, by unsafe.String
)

// lessons are what one machine's steps have shown.
type lessons struct {
	// These change what steps do, once they are learnt.
	mutable, gates map[site]uint64
	racy, polling  []*instruction
	facts          fact
	restart        bool // for example, a first value has changed or is no longer known

	// These only add to a record.
	plain       map[site]uint64
	assumptions map[string]bool
	uses        map[Ref]use
	glimpsed    bool
	timed       bool
	readClock   bool
	cutDuration bool
}

func (im *image) newSite() site {
	im.grow()
	im.sites = append(im.sites, siteFacts{})
	return site(len(im.sites) - 1)
}

func (k *knowledge) knows(f fact) bool { return k.facts&f != 0 }

// outdated is the host's panic by which a step gives up, for want of a lesson.
type outdated struct{}

// require ends the step unless a fact is known.
func (m *Machine) require(f fact) {
	if !m.knows(f) {
		m.lessons.facts |= f
		panic(outdated{})
	}
}

// Surprised reports whether there are lessons to Learn.
func (m *Machine) Surprised() bool {
	l := &m.lessons
	return len(l.mutable)+len(l.gates)+len(l.racy)+len(l.polling) > 0 || l.facts&^m.facts != 0 || l.restart
}

// StartAgain makes the machine Surprised until the next Learn, for a reason of the caller's own.
func (m *Machine) StartAgain() { m.lessons.restart = true }

// Learn makes later steps heed the lessons. Moves recorded before it mean nothing
// after it, and of the states only the one that Boot left.
func (m *Machine) Learn() {
	l := &m.lessons
	for at, mask := range l.mutable {
		m.sites[at].mutable |= mask
	}
	for at, mask := range l.gates {
		m.sites[at].gates |= mask
	}
	for at, mask := range l.plain {
		m.sites[at].plain |= mask
	}
	for _, in := range l.racy {
		in.racy = true
	}
	for _, in := range l.polling {
		in.polling = true
	}
	m.facts |= l.facts
	l.mutable = nil
	l.gates = nil
	l.plain = nil
	l.racy = nil
	l.polling = nil
	l.restart = false
}

// Gather takes over the lessons of another machine of the image.
func (m *Machine) Gather(other *Machine) {
	mine := &m.lessons
	theirs := &other.lessons
	for at, mask := range theirs.mutable {
		include(&mine.mutable, at, mask)
	}
	for at, mask := range theirs.gates {
		include(&mine.gates, at, mask)
	}
	for at, mask := range theirs.plain {
		include(&mine.plain, at, mask)
	}
	for ref, how := range theirs.uses {
		include(&mine.uses, ref, how)
	}
	for assumption := range theirs.assumptions {
		m.Assume(assumption)
	}
	for _, in := range theirs.racy {
		m.suspect(in)
	}
	mine.facts |= theirs.facts
	mine.restart = mine.restart || theirs.restart
	mine.glimpsed = mine.glimpsed || theirs.glimpsed
	mine.readClock = mine.readClock || theirs.readClock
	mine.cutDuration = mine.cutDuration || theirs.cutDuration
	mine.timed = mine.timed || theirs.timed
	*theirs = lessons{}
}

func include[K comparable, V ~uint8 | ~uint64](masks *map[K]V, key K, bits V) {
	if *masks == nil {
		*masks = map[K]V{}
	}
	(*masks)[key] |= bits
}

// Assume adds to the Assumptions.
func (m *Machine) Assume(what string) {
	if m.lessons.assumptions == nil {
		m.lessons.assumptions = map[string]bool{}
	}
	m.lessons.assumptions[what] = true
}

// Assumptions lists the directives and guesses about the environment on which the
// steps so far have relied.
func (m *Machine) Assumptions() []string { return slices.Sorted(maps.Keys(m.lessons.assumptions)) }

// Glimpsed reports whether a goroutine could learn of another's progress by a way
// that orders nothing. Two accesses can then race and never be next to each other.
func (m *Machine) Glimpsed() bool { return m.lessons.glimpsed }

// Timed reports whether a timer has been armed outside a bubble.
func (m *Machine) Timed() bool { return m.lessons.timed }

// ReadClock reports whether the program has looked at the time outside a bubble.
func (m *Machine) ReadClock() bool { return m.lessons.readClock }

// Polls reports whether a goroutine rests where one has been seen to go round and round.
func (m *Machine) Polls(slot int) bool {
	in, _ := m.goroutines[slot].resting()
	return in.polling
}

// SeenPolling leaves the lesson that Polls is true of a goroutine.
func (m *Machine) SeenPolling(slot int) {
	if in, _ := m.goroutines[slot].resting(); !in.polling && !slices.Contains(m.lessons.polling, in) {
		m.lessons.polling = append(m.lessons.polling, in)
	}
}
