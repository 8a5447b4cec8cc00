package pairs

import (
	"sync"
	"sync/atomic"
	"testing"
)

// A lazy is made on first use, by double-checked locking.
type lazy struct {
	mu    sync.Mutex
	ready atomic.Bool
	table *[2]int
}

func (l *lazy) get(repaired bool) *[2]int {
	if repaired && l.ready.Load() || !repaired && l.table != nil {
		return l.table
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.table == nil {
		l.table = &[2]int{1, 2}
		l.ready.Store(true)
	}
	return l.table
}

func getTogether(t *testing.T, repaired bool) {
	var l lazy
	var users sync.WaitGroup
	for range 3 {
		users.Go(func() {
			if l.get(repaired)[1] != 2 {
				t.Error("the table is not ready")
			}
		})
	}
	users.Wait()
}

// want: race
func TestDoubleCheckedLockingBuggy(t *testing.T) { getTogether(t, false) }

// want: verified
func TestDoubleCheckedLockingRepaired(t *testing.T) { getTogether(t, true) }
