package learn

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/plait-go/plait/internal/bprog/selection"
	"github.com/plait-go/plait/internal/engine/flat"
	"github.com/plait-go/plait/internal/engine/memory"
)

// storage is where the tables keep what there is much of.
type storage struct {
	arena flat.Arena
	// values has labels and rounds, and shown the shown values, squeezed. lists has the requests of each
	// shape, with its number in shapes plus 1.
	values *flat.Pool[roundRecord]
	shown  *flat.Pool[roundRecord] // which are few, and so stay in the cache; either pool can unpack them
	lists  *flat.Pool[int32]

	shapes  []*Shape
	details slab[detail]
	// bids and ownAnswers keep alive what shapes point at.
	bids       []*selection.Bid
	ownAnswers slab[answers]

	counted  int64  // the bytes of all this that Tables.bytes has been told of
	squeezed []byte // scratch memory
	// unpacked has the last few values that were asked for. Each state's are, once for each step.
	unpacked [4]struct {
		at    flat.Ref
		value []byte
	}
	oldest int
	// lastRound is the last that was packed. A new one is, several times over.
	lastRound struct {
		loop   *entry
		packed []byte
		at     flat.Ref
	}
}

// A roundRecord has two local states of a round, each by its ID plus 1, or 0 if it is not known.
type roundRecord struct {
	// first is the first named one that was met in the round.
	first int32
	// leadsTo is where a b-thread comes to stand once it has begun the round.
	leadsTo int32
}

var errFull = fmt.Errorf("%w: the local states take more than 15 GiB", memory.ErrExhausted)

func (m *storage) init() {
	m.values = flat.NewPool[roundRecord](&m.arena)
	m.shown = flat.NewPool[roundRecord](&m.arena)
	m.lists = flat.NewPool[int32](&m.arena)
}

// OffHeap keeps large tables outside Go's heap, which about halves what they cost. The
// caller must call free, after which no local state may be used.
func (t *Tables) OffHeap() (free func()) {
	t.arena.Mapped = true
	return func() {
		t.Close()
		t.values.Free()
		t.shown.Free()
		t.lists.Free()
		t.arena.Free()
	}
}

// account tells t.bytes of what the arena has taken.
func (t *Tables) account() {
	if now := t.arena.Bytes() + t.values.Bytes() + t.shown.Bytes() + t.lists.Bytes(); now != t.counted {
		t.bytes.Add(now - t.counted)
		t.counted = now
	}
}

// pack returns the one place at which some bytes are kept.
func (m *storage) pack(value []byte) flat.Ref { return m.packIn(m.values, value) }

func (m *storage) packIn(pool *flat.Pool[roundRecord], value []byte) flat.Ref {
	m.squeezed = flat.Squeeze(m.squeezed[:0], value)
	return pool.Intern(m.squeezed)
}

// unpack undoes pack, and gives nil for 0. The result must not be changed, and is valid
// until the next call.
func (m *storage) unpack(at flat.Ref) []byte {
	if at == 0 {
		return nil
	}
	for i := range m.unpacked {
		if m.unpacked[i].at == at {
			return m.unpacked[i].value
		}
	}
	u := &m.unpacked[m.oldest]
	m.oldest = (m.oldest + 1) % len(m.unpacked)
	u.at = at
	u.value = flat.Unsqueeze(u.value[:0], m.values.Key(at))
	return u.value
}

// A round is packed as its value, and then the number of its entry in four bytes.
func (t *Tables) packRound(loop *entry, encoded []byte) flat.Ref {
	last := &t.lastRound
	if last.loop != loop || !bytes.Equal(last.packed[:len(last.packed)-4], encoded) {
		last.loop = loop
		last.packed = binary.LittleEndian.AppendUint32(append(last.packed[:0], encoded...), uint32(loop.id))
		last.at = t.pack(last.packed)
	}
	return last.at
}

// round undoes packRound, as unpack does pack.
func (t *Tables) round(at flat.Ref) (loop *entry, encoded []byte) {
	if at == 0 {
		return nil, nil
	}
	packed := t.unpack(at)
	n := len(packed) - 4
	return t.entries[binary.LittleEndian.Uint32(packed[n:])], packed[:n]
}

func asBytes(cells []int32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(cells))), 4*len(cells))
}

func asCells(key []byte) []int32 {
	return unsafe.Slice((*int32)(unsafe.Pointer(unsafe.SliceData(key))), len(key)/4)
}

// A slab is a list whose elements never move.
type slab[T any] struct {
	blocks []*[slabBlock]T
	len    int
}

const slabBlock = 64

func (s *slab[T]) at(i int) *T { return &s.blocks[i/slabBlock][i%slabBlock] }

func (s *slab[T]) add(element T) *T {
	if s.len%slabBlock == 0 {
		s.blocks = append(s.blocks, new([slabBlock]T))
	}
	added := s.at(s.len)
	*added = element
	s.len++
	return added
}
