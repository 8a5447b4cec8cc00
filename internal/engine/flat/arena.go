// Package flat keeps very many small records in a few large blocks. A record
// costs its own bytes, and the garbage collector nothing.
//
// Of Plait it may import only package memory.
package flat

import (
	"unsafe"

	"github.com/plait-go/plait/internal/engine/memory"
)

// An Arena hands out cells, which never move and are given back all at once. The zero
// value is empty. It may be read concurrently while nothing is added.
type Arena struct {
	// Mapped takes large blocks from the system and not from Go's heap, where the
	// collector would let as much again lie unused. Such an arena must be freed.
	Mapped bool

	// pages[i] is the cells from i*pageCells to the end of their block.
	pages  [][]int32
	blocks []memory.Pages
	next   int // the first cell that is free
}

// A Ref is the number of a cell. No record is at 0.
type Ref uint32

const (
	pageCells = 1 << 10
	// Blocks double in size up to smallCells, and then have largeCells.
	smallCells = 1 << 16
	largeCells = 2 * memory.Stride
	// heapCells lie on Go's heap in any case. With next to nothing there, the collector would run
	// each time that the b-threads have allocated 2 MB, which takes a tenth of their time.
	heapCells = 2 << 20
	// maxCells leaves room below 1<<32 for what one step of a caller may add.
	maxCells = 15 << 28
)

// take returns n zeroed cells.
func (a *Arena) take(n int) Ref {
	if a.next+n > len(a.pages)*pageCells || a.next == 0 {
		a.grow(n + 2)
	}
	a.next += n
	return Ref(a.next - n)
}

func (a *Arena) grow(n int) {
	size := max(1, len(a.pages)) * pageCells
	if size > smallCells {
		size = largeCells
	}
	size = max(size, (n+pageCells-1)/pageCells*pageCells)
	block := a.words(size / 2)
	cells := unsafe.Slice((*int32)(unsafe.Pointer(&block.Words[0])), size)
	a.blocks = append(a.blocks, block)
	a.next = max(2, len(a.pages)*pageCells)
	for from := 0; from < size; from += pageCells {
		a.pages = append(a.pages, cells[from:])
	}
}

func (a *Arena) words(n int) memory.Pages {
	if a.Mapped && a.next >= heapCells {
		if pages, err := memory.Map(n); err == nil {
			return pages
		}
	}
	return memory.Pages{Words: make([]uint64, n)}
}

// New returns a zeroed record that is followed by the given number of cells. The garbage
// collector does not see the pointers in it: something else must keep their targets alive.
func New[T any](a *Arena, cells int) *T {
	var record T
	a.next += a.next % 2
	return recordAt[T](a, a.take((int(unsafe.Sizeof(record)+7)/8)*2+(cells+1)/2*2))
}

// Append is append for a list of an arena's records, which the garbage collector then need not
// read through at each collection.
func Append[T any](list []*T, record *T) []*T {
	if len(list) == cap(list) {
		words := make([]uintptr, len(list)+len(list)/2+4)
		list = append(unsafe.Slice((**T)(unsafe.Pointer(&words[0])), len(words))[:0], list...)
	}
	return append(list, record)
}

func recordAt[T any](a *Arena, at Ref) *T {
	return (*T)(unsafe.Pointer(&a.pages[at/pageCells][at%pageCells]))
}

// Bytes returns how much has been handed out.
func (a *Arena) Bytes() int64 { return 4 * int64(a.next) }

// Full reports that there will soon be no more Refs. That is at 15 GiB.
func (a *Arena) Full() bool { return int64(a.next) > maxCells }

// Free gives back the memory. Nothing that the arena has handed out may be used again.
func (a *Arena) Free() {
	for _, block := range a.blocks {
		block.Free()
	}
	a.pages = nil
	a.blocks = nil
}
