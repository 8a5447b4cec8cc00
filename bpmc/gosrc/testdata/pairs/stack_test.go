package pairs

import (
	"sync"
	"sync/atomic"
	"testing"
)

// A stack is Treiber's.
type stack struct{ top atomic.Pointer[node] }

type node struct {
	value int
	next  atomic.Pointer[node]
}

func (s *stack) push(n *node) {
	for {
		top := s.top.Load()
		n.next.Store(top)
		if s.top.CompareAndSwap(top, n) {
			return
		}
	}
}

func (s *stack) pop() *node {
	for {
		top := s.top.Load()
		if top == nil || s.top.CompareAndSwap(top, top.next.Load()) {
			return top
		}
	}
}

func popAndPush(t *testing.T, repaired bool) {
	var s stack
	for _, value := range []int{100, 10, 1} {
		s.push(&node{value: value})
	}
	var sum atomic.Int64
	var users sync.WaitGroup
	users.Go(func() { sum.Add(int64(s.pop().value)) })
	users.Go(func() {
		first, second := s.pop(), s.pop()
		sum.Add(int64(second.value))
		if repaired { // to push the same node again is the ABA problem
			first = &node{value: first.value}
		}
		s.push(first)
	})
	users.Wait()
	for n := s.pop(); n != nil; n = s.pop() {
		sum.Add(int64(n.value))
	}
	if sum.Load() != 111 {
		t.Errorf("the sum is %d", sum.Load())
	}
}

// want: failure
func TestLockFreeStackBuggy(t *testing.T) { popAndPush(t, false) }

// want: verified
func TestLockFreeStackRepaired(t *testing.T) { popAndPush(t, true) }
