package pairs

import (
	"sync"
	"sync/atomic"
	"testing"
)

type limiter struct{ used atomic.Int32 }

const limit = 2

func (l *limiter) tryEnter(repaired bool) bool {
	for {
		used := l.used.Load()
		switch {
		case used >= limit:
			return false
		case !repaired:
			l.used.Add(1) // others may have entered since the check
			return true
		case l.used.CompareAndSwap(used, used+1):
			return true
		}
	}
}

func enterTogether(t *testing.T, repaired bool) {
	var l limiter
	var users sync.WaitGroup
	for range 3 {
		users.Go(func() { l.tryEnter(repaired) })
	}
	if users.Wait(); l.used.Load() != limit {
		t.Errorf("%d entered", l.used.Load())
	}
}

// want: failure
func TestCheckThenActBuggy(t *testing.T) { enterTogether(t, false) }

// want: verified
func TestCheckThenActRepaired(t *testing.T) { enterTogether(t, true) }
