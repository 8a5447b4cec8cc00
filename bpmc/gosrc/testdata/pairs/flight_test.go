package pairs

import (
	"sync"
	"testing"
)

// A flight lets callers that overlap share one call.
type flight struct {
	mu       sync.Mutex
	current  *call
	repaired bool
}

type call struct {
	done  chan struct{}
	value int
}

func (f *flight) do(fetch func() int) int {
	f.mu.Lock()
	if c := f.current; c != nil {
		f.mu.Unlock()
		<-c.done
		return c.value
	}
	c := &call{done: make(chan struct{})}
	f.current = c
	f.mu.Unlock()

	if f.repaired {
		c.value = fetch()
		close(c.done)
	} else {
		close(c.done)
		c.value = fetch()
	}
	f.mu.Lock()
	f.current = nil
	f.mu.Unlock()
	return c.value
}

func shareFlight(t *testing.T, repaired bool) {
	f := &flight{repaired: repaired}
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			if got := f.do(func() int { return 7 }); got != 7 {
				t.Errorf("got %d", got)
			}
		})
	}
	callers.Wait()
}

// want: failure race
func TestSingleflightBuggy(t *testing.T) { shareFlight(t, false) }

// want: verified
func TestSingleflightRepaired(t *testing.T) { shareFlight(t, true) }
