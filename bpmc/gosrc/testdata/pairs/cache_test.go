package pairs

import (
	"sync"
	"testing"
)

type cache struct {
	mu       sync.RWMutex
	entries  map[string]int
	repaired bool
}

func (c *cache) put(key string, value int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries[key] = value
}

func (c *cache) get(key string) int {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.entries[key]
}

func (c *cache) total(a, b string) int {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if c.repaired {
		return c.entries[a] + c.entries[b]
	}
	return c.get(a) + c.get(b) // behind a writer that waits for this very reader
}

func readAndWrite(t *testing.T, repaired bool) {
	c := &cache{entries: map[string]int{"a": 1}, repaired: repaired}
	var users sync.WaitGroup
	users.Go(func() { c.put("b", 2) })
	for range 2 {
		users.Go(func() {
			if total := c.total("a", "b"); total != 1 && total != 3 {
				t.Errorf("the total is %d", total)
			}
		})
	}
	users.Wait()
}

// want: deadlock
func TestRWMutexCacheBuggy(t *testing.T) { readAndWrite(t, false) }

// want: verified
func TestRWMutexCacheRepaired(t *testing.T) { readAndWrite(t, true) }
