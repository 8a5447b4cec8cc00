package semantics

import (
	"sync"
	"sync/atomic"
	"testing"
)

// want: verified
func TestAnotherGoroutineUnlocks(*testing.T) {
	var mu sync.Mutex
	mu.Lock()
	go mu.Unlock()
	mu.Lock()
}

// want: panic: unlock of unlocked mutex
func TestUnlockIsFatal(*testing.T) {
	defer func() { _ = recover() }()
	new(sync.Mutex).Unlock()
}

// want: deadlock: (*sync.RWMutex).Lock at sync_test.go:28, held by g1
func TestWaitingWriterBlocksReaders(*testing.T) {
	var mu sync.RWMutex
	mu.RLock()
	go func() {
		mu.Lock()
		mu.Unlock()
	}()
	mu.RLock()
	mu.RUnlock()
	mu.RUnlock()
}

// want: panic: negative WaitGroup counter
func TestNegativeCounter(*testing.T) { new(sync.WaitGroup).Done() }

// want: deadlock: (*sync.Cond).Wait
func TestSignalBeforeWaitIsLost(*testing.T) {
	c := sync.NewCond(new(sync.Mutex))
	go c.Signal()
	c.L.Lock()
	c.Wait()
}

// want: verified
func TestOnce(t *testing.T) {
	calls := 0
	get := sync.OnceValue(func() int { calls++; return calls })
	check := func() {
		if get() != 1 {
			t.Error("called twice")
		}
	}
	together(check, check)
}

// want: failure: reused
func TestPoolMayReuse(t *testing.T) {
	pool := sync.Pool{New: func() any { return new(int) }}
	item := pool.Get()
	if pool.Put(item); pool.Get() == item {
		t.Error("reused")
	}
}

// want: failure: dropped
func TestPoolMayDrop(t *testing.T) {
	var pool sync.Pool
	if pool.Put(1); pool.Get() == nil {
		t.Error("dropped")
	}
}

// want: verified
func TestSyncMap(t *testing.T) {
	var m sync.Map
	var winners atomic.Int32
	var last atomic.Value
	claim := func() {
		if _, loaded := m.LoadOrStore("key", 1); !loaded {
			winners.Add(1)
		}
		m.Range(func(key, _ any) bool { last.Store(key); return true })
	}
	if together(claim, claim); winners.Load() != 1 || last.Load() != "key" {
		t.Error(winners.Load(), last.Load())
	}
}
