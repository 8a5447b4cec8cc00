package memory

import (
	"os"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Where the C library is linked, as it is by package net, each thread that the runtime starts
// takes a stack and, if there are that many left, 64 MB of addresses for an arena of malloc's
// which Go never uses. Under "ulimit -v" that can happen at any moment, and leave no room for
// the heap or for the next stack, and then the runtime dies.
//
// The runtime keeps its threads, and a thread that finds no room for an arena does without.
// So those that a search will want are started here, with all but a few addresses fenced off.
// It must be now, before other goroutines can need any.
func init() {
	if runtime.NumCgoCall() > 0 && addressesAreLimited() {
		lacksThreads = startThreads(runtime.GOMAXPROCS(0)+spareThreads) > 0
	}
}

func addressesAreLimited() bool {
	var limit unix.Rlimit
	return unix.Getrlimit(unix.RLIMIT_AS, &limit) == nil && limit.Cur < unlimited
}

const (
	// spareThreads are for the goroutines that wait in the system, for files, signals and the go command.
	spareThreads = 6
	// gap is what the fence leaves: room for some stacks, and not for an arena.
	gap = 48 << 20
)

// startThreads leaves the runtime with n idle threads, or returns how many had no room.
func startThreads(n int) (missing int) {
	left := func() int64 { return supplyIn(os.DirFS("/")).addresses }
	size := (left() - gap) &^ (hugePage - 1)
	if size <= 0 {
		return n
	}
	fence, err := unix.MmapPtr(-1, 0, nil, uintptr(size), unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_NORESERVE)
	if err != nil {
		return n
	}
	shorten := func(by int64) {
		if by = min(by&^(hugePage-1), size); by > 0 {
			size -= by
			_ = unix.MunmapPtr(unsafe.Add(fence, size), uintptr(by)) // cannot fail on a mapping of our own
		}
	}
	started, done := make(chan struct{}), make(chan struct{})
	var holders sync.WaitGroup
	for ; n > 0 && size > 0; n-- {
		holders.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			started <- struct{}{}
			<-done
		})
		<-started
		shorten(gap - left())
	}
	close(done)
	holders.Wait()
	shorten(size)
	return n
}
