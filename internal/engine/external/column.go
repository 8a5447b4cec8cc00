package external

import (
	"encoding/binary"

	"github.com/plait-go/plait/internal/engine/external/sorted"
)

// A column has a number for each state of a run, at first 0. The numbers are in pages
// like the states, and go to the blobs when there are too many.
type column[T uint32 | uint64] struct {
	engine  *Engine
	states  sorted.Run
	stored  []sorted.Ref
	loaded  map[int][]T
	bytes   int64 // of those
	limit   int64 // on bytes
	page    int   // the one last used
	numbers []T   // of that page
	err     error
}

// newColumn returns one of so many columns, which share a quarter of the engine's memory.
func newColumn[T uint32 | uint64](e *Engine, states sorted.Run, columns int64) *column[T] {
	return &column[T]{engine: e, states: states, stored: make([]sorted.Ref, len(states)), loaded: map[int][]T{}, limit: e.limit / 4 / columns, page: -1}
}

// at returns the number of a page's index-th state, which is valid until the next call.
func (c *column[T]) at(page, index int) *T {
	if page != c.page {
		c.page = page
		if c.numbers = c.loaded[page]; c.numbers == nil {
			c.load(page)
		}
	}
	return &c.numbers[index]
}

func (c *column[T]) load(page int) {
	blobs := c.engine.blobs
	for other := range c.loaded {
		if c.bytes <= c.limit {
			break
		}
		c.store(other)
	}
	c.numbers = make([]T, c.states[page].Count)
	c.loaded[page] = c.numbers
	c.bytes += int64(binary.Size(c.numbers))
	if ref := c.stored[page]; ref.Size > 0 && c.err == nil {
		var data []byte
		data, c.err = blobs.Get(ref)
		for i := 0; i < len(c.numbers) && c.err == nil; i++ {
			number, n := binary.Uvarint(data)
			c.numbers[i] = T(number)
			data = data[n:]
		}
		blobs.Drop(ref)
		c.stored[page] = sorted.Ref{}
	}
}

func (c *column[T]) store(page int) {
	data := make([]byte, 0, len(c.loaded[page]))
	for _, number := range c.loaded[page] {
		data = binary.AppendUvarint(data, uint64(number))
	}
	c.bytes -= int64(binary.Size(c.loaded[page]))
	delete(c.loaded, page)
	if c.err == nil {
		c.stored[page], c.err = sorted.Put(c.engine.blobs, data)
	}
}

func (c *column[T]) drop() {
	for _, ref := range c.stored {
		if ref.Size > 0 {
			c.engine.blobs.Drop(ref)
		}
	}
}
