package packed

// A row holds the moves that the search has needed from one local state, in a hash
// table by event. There is always a free slot.
type row struct {
	slots []move
	count int
}

// A move is the effect of an event on one b-thread's field: state[word] ^= delta.
// A sleeping b-thread has delta 0. A negative word names an exception.
type move struct {
	key   int32 // the event plus 1; 0 in a free slot
	word  int32
	delta uint64
}

const (
	spread  = -1 - iota // delta is the bits to flip in a field that spans words
	pruned              // the step is dropped
	unknown             // nothing is recorded
)

var noMoves = []move{{}}

func (r *row) find(e int32) move {
	slots := r.slots
	for i := int(e); ; i++ {
		switch m := slots[i&(len(slots)-1)]; m.key {
		case e + 1:
			return m
		case 0:
			return move{word: unknown}
		}
	}
}

// add records a move that is not there yet, in at least the given number of slots,
// and returns how many slots that added.
func (r *row) add(m move, atLeast int) (grown int) {
	if r.count++; 2*r.count > len(r.slots) {
		old := r.slots
		r.slots = make([]move, max(atLeast, 2*len(old)))
		for _, m := range old {
			if m.key != 0 {
				r.put(m)
			}
		}
		grown = len(r.slots) - len(old)
	}
	r.put(m)
	return grown
}

func (r *row) put(m move) {
	i := int(m.key - 1)
	for r.slots[i&(len(r.slots)-1)].key != 0 {
		i++
	}
	r.slots[i&(len(r.slots)-1)] = m
}
