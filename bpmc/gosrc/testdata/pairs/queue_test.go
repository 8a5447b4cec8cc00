package pairs

import (
	"sync"
	"testing"
)

// A queue holds one item, and has one condition for both room and items.
type queue struct {
	changed *sync.Cond
	items   []int
	wake    func()
}

func (q *queue) put(item int) {
	q.changed.L.Lock()
	defer q.changed.L.Unlock()
	for len(q.items) == 1 {
		q.changed.Wait()
	}
	q.items = append(q.items, item)
	q.wake()
}

func (q *queue) take() (item int) {
	q.changed.L.Lock()
	defer q.changed.L.Unlock()
	for len(q.items) == 0 {
		q.changed.Wait()
	}
	item, q.items = q.items[0], nil
	q.wake()
	return item
}

func passItems(_ *testing.T, repaired bool) {
	q := &queue{changed: sync.NewCond(new(sync.Mutex))}
	if q.wake = q.changed.Signal; repaired { // Signal may wake one's own kind
		q.wake = q.changed.Broadcast
	}
	var all sync.WaitGroup
	for range 2 {
		all.Go(func() { q.take() })
	}
	all.Go(func() {
		q.put(1)
		q.put(2)
	})
	all.Wait()
}

// want: deadlock
func TestCondQueueBuggy(t *testing.T) { passItems(t, false) }

// want: verified
func TestCondQueueRepaired(t *testing.T) { passItems(t, true) }
