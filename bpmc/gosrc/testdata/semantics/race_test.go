package semantics

import (
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
)

// n is written and never read.
var n int

func together(jobs ...func()) {
	var wg sync.WaitGroup
	for _, job := range jobs {
		wg.Go(job)
	}
	wg.Wait()
}

// want: failure race: lost an update
func TestRacyAccessesBecomeSchedulingPoints(t *testing.T) {
	n := 0
	if together(func() { n++ }, func() { n++ }); n != 2 {
		t.Error("lost an update")
	}
}

// want: race: nothing orders
func TestRaceWithGoroutineThatHasEnded(*testing.T) {
	n := 0
	go func() { _ = fmt.Sprint(n) }()
	n = 1
}

// want: race
func TestRaceAfterRelay(*testing.T) {
	a, b := make(chan int), make(chan int)
	together(func() { close(a); n = 1 }, func() { <-a; close(b) }, func() { <-b; n = 2 })
}

// want: race
func TestWriteUnderReadLock(*testing.T) {
	var mu sync.RWMutex
	m := map[int]int{}
	write := func() {
		mu.RLock()
		defer mu.RUnlock()
		m[0] = 1
	}
	together(write, write)
}

// want: race
func TestDifferentLocks(*testing.T) {
	var a, b sync.Mutex
	together(func() { a.Lock(); n = 1; a.Unlock() }, func() { b.Lock(); n = 2; b.Unlock() })
}

// want: race
func TestFailedTryLockOrdersNothing(*testing.T) {
	var mu sync.Mutex
	together(func() { mu.Lock(); n = 1; mu.Unlock() }, func() {
		if mu.TryLock() {
			mu.Unlock()
		} else {
			n = 2
		}
	})
}

// want: race: atomic write
func TestAtomicAgainstPlain(*testing.T) {
	var n int32
	together(func() { atomic.StoreInt32(&n, 1) }, func() { _ = fmt.Sprint(n) })
}

// want: race
func TestPrintingReads(*testing.T) {
	s := []int{1, 2}
	together(func() { fmt.Println(s) }, func() { s[1] = 3 })
}

// want: verified
func TestNeighboursDoNotRace(t *testing.T) {
	var s struct{ a, b int }
	list := make([]int, 130)
	together(func() { s.a, list[1] = 1, 1 }, func() { s.b, list[65] = 2, 2 })
	if s.a+s.b+list[1]+list[65] != 6 {
		t.Error(s, list)
	}
}

// want: verified
func TestPublishingByAtomic(t *testing.T) {
	var ready atomic.Bool
	n := 0
	go func() { n = 1; ready.Store(true) }()
	for !ready.Load() {
	}
	if n != 1 {
		t.Error(n)
	}
}
