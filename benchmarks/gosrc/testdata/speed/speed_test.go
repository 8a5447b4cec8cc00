// Package speed has correct programs with many states.
package speed

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
)

func TestPhilosophers(t *testing.T) {
	const seats = 6
	var forks [seats]sync.Mutex
	var diners sync.WaitGroup
	for seat := range seats {
		first, second := &forks[min(seat, (seat+1)%seats)], &forks[max(seat, (seat+1)%seats)]
		diners.Go(func() {
			for range 3 {
				first.Lock()
				second.Lock()
				second.Unlock()
				first.Unlock()
			}
		})
	}
	diners.Wait()
}

func TestWorkerPool(t *testing.T) {
	const jobCount = 11
	jobs, results := make(chan int, 2), make(chan int, 2)
	for range 4 {
		go func() {
			for job := range jobs {
				results <- job
			}
		}()
	}
	go func() {
		for job := range jobCount {
			jobs <- job
		}
		close(jobs)
	}()
	sum := 0
	for range jobCount {
		sum += <-results
	}
	if sum != jobCount*(jobCount-1)/2 {
		t.Errorf("the sum is %d", sum)
	}
}

type node struct{ next *node }

func TestLockFreeStack(t *testing.T) {
	var top atomic.Pointer[node]
	var users sync.WaitGroup
	for range 3 {
		users.Go(func() {
			for range 2 {
				n := &node{top.Load()}
				for !top.CompareAndSwap(n.next, n) {
					n.next = top.Load()
				}
				for n = top.Load(); !top.CompareAndSwap(n, n.next); {
					n = top.Load()
				}
			}
		})
	}
	if users.Wait(); top.Load() != nil {
		t.Error("the stack is not empty")
	}
}

func TestErrgroup(t *testing.T) {
	group, ctx := errgroup.WithContext(context.Background())
	for i := range 5 {
		group.Go(func() error {
			if i == 0 {
				return context.Canceled
			}
			<-ctx.Done()
			return ctx.Err()
		})
	}
	if group.Wait() == nil {
		t.Error("there is no error")
	}
}
