package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// A system measures and collects a process's memory. Tests have a simulated one.
type system interface {
	usage() usage
	supply() supply
	// collect frees all garbage, and returns its pages.
	collect()
	// setHeapLimit is debug.SetMemoryLimit.
	setHeapLimit(bytes int64) (old int64)
}

// A usage is what the process holds.
type usage struct {
	// resident is all of it, except mapped files, which the system can take back.
	resident int64
	// outside is the part that Go's runtime does not manage.
	outside int64
	// untouched is what the runtime manages and is not resident: large arrays not yet written, and swap.
	untouched int64
	// needed is resident without free pages and garbage, as of the last collection.
	needed int64
}

// host is the real system.
type host struct{}

// lacksThreads says that there may be no addresses for the threads that the runtime would start
// for a collection or a search. It is set before main begins.
var lacksThreads bool

func (host) collect() {
	if !lacksThreads {
		debug.FreeOSMemory()
	}
}

func (host) setHeapLimit(bytes int64) int64 { return debug.SetMemoryLimit(bytes) }

func (host) supply() supply {
	s := supplyIn(os.DirFS("/"))
	if s.addresses == unlimited {
		return s
	}
	if lacksThreads {
		return supply{pages: s.pages}
	}
	if s.addresses > 3*arena/2 && s.addresses < 8*arena && !claimed.Swap(true) {
		claimArena()
		s = supplyIn(os.DirFS("/"))
	}
	heap := readHeap()
	s.idle = heap.free + heap.released
	return s
}

// arena is how much address space the runtime reserves at a time.
const arena = 64 << 20

var claimed atomic.Bool

// claimArena has the heap take address space, so that a small job has room that is sure.
// How much is left of the heap's first arena, the runtime does not tell.
func claimArena() {
	runtime.KeepAlive(make([]byte, arena-arena/16))
	debug.FreeOSMemory()
}

func (host) usage() usage {
	heap := readHeap()
	managed := heap.total - heap.released
	u := usage{resident: managed}
	if bytes, ok := anonymousBytes(); ok {
		u.resident = bytes
		u.outside = max(0, bytes-managed)
		u.untouched = max(0, managed-bytes)
	}
	garbage := max(0, heap.objects-heap.live)
	u.needed = min(u.resident, u.outside+managed-heap.free-garbage)
	return u
}

type heapStats struct{ total, released, free, objects, live int64 }

func readHeap() heapStats {
	samples := [...]metrics.Sample{
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/gc/heap/live:bytes"},
	}
	metrics.Read(samples[:])
	at := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return heapStats{total: at(0), released: at(1), free: at(2), objects: at(3), live: at(4)}
}

// anonymousBytes returns the resident memory that no file backs, where Linux tells it.
func anonymousBytes() (int64, bool) {
	kb, ok := number(read(os.DirFS("/"), "proc/self/status"), "RssAnon:")
	return kb << 10, ok
}
