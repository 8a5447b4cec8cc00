//plait:trusted

package machine

// A Latch guards what the operating system would keep, such as files. Unlike a mutex
// it orders no memory, so its holder is Unwatched, and must leave the program's own
// memory alone. A model adds those edges that Go's race detector knows.
type Latch struct{ locked int32 }

func (l *Latch) Lock() {
	Acquire(&l.locked, true)
	l.locked = 1
	Glimpse()
	Set(Unwatched, true)
}

func (l *Latch) Unlock() {
	Set(Unwatched, false)
	Release(&l.locked)
	l.locked = 0
}
