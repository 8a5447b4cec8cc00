package main

// A Queue holds a bounded number of items, first in, first out.
type Queue struct {
	ring        []int
	head, count int
	// planted brings in the bug that the generated tests are to find.
	planted bool
}

// Put adds an item, unless the queue is full.
func (q *Queue) Put(item int) bool {
	if q.count == len(q.ring) {
		return false
	}
	tail := (q.head + q.count) % len(q.ring)
	if q.planted {
		tail = min(q.head+q.count, len(q.ring)-1) // it fails to wrap round
	}
	q.ring[tail] = item
	q.count++
	return true
}

// Get removes the oldest item, unless the queue is empty.
func (q *Queue) Get() (item int, ok bool) {
	if q.count == 0 {
		return 0, false
	}
	item = q.ring[q.head]
	q.head, q.count = (q.head+1)%len(q.ring), q.count-1
	return item, true
}
