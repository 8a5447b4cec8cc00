package bisim

// A history records how a partition came about, until two given states part.
// Time counts splits: at time t the first t have been made. A nil history records
// nothing.
type history struct {
	left, right uint32
	origins     []origin // by block
	keptKey     []uint32 // by time: the key of the part that kept the block's number
}

// An origin says that a block left its parent at some time, with some key.
type origin struct{ parent, time, key uint32 }

func newHistory(left, right uint32) *history {
	return &history{left: left, right: right, origins: []origin{{}}, keptKey: []uint32{0}}
}

func (h *history) addSplit(keptKey uint32) {
	if h != nil {
		h.keptKey = append(h.keptKey, keptKey)
	}
}

func (h *history) addBlock(parent, key uint32) {
	if h != nil {
		h.origins = append(h.origins, origin{parent, uint32(len(h.keptKey) - 1), key})
	}
}

// blockAt returns the block that a state was in at some time.
func (p *partition) blockAt(s, time uint32) uint32 {
	b := p.blockOf[s]
	for p.history.origins[b].time > time {
		b = p.history.origins[b].parent
	}
	return b
}

// keyAt returns the key that a state had when its block was split at some time.
func (p *partition) keyAt(s, time uint32) uint32 {
	if o := p.history.origins[p.blockAt(s, time)]; o.time == time {
		return o.key
	}
	return p.history.keptKey[time]
}

// parting returns the time at which two states of different blocks parted.
func (p *partition) parting(s, t uint32) (time uint32) {
	origins := p.history.origins
	for a, b := p.blockOf[s], p.blockOf[t]; a != b; a = origins[a].parent {
		if a < b { // a is to be the younger
			a, b = b, a
		}
		time = origins[a].time
	}
	return time
}
