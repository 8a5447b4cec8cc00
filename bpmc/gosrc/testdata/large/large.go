// Package large has programs with too many states to exhaust.
package large

import (
	"sync"
	"sync/atomic"
)

// Counts never repeats a state.
func Counts() {
	var n atomic.Int64
	for range 2 {
		go func() {
			for n.Add(1) != 0 {
			}
		}()
	}
}

// DeepLeak starts many jobs, of which one leaks.
func DeepLeak() {
	for job := range 300 {
		go func() {
			answer := make(chan int)
			go func() { answer <- job }()
			if job != 100 {
				<-answer
			}
		}()
	}
}

func crowd(last func()) {
	var n atomic.Int64
	var wg sync.WaitGroup
	for range 5 {
		wg.Go(func() {
			for range 20 {
				n.Add(1)
			}
			last()
		})
	}
	wg.Wait()
}

// Crowd is correct, and has few schedules with no preemption.
func Crowd() { crowd(func() {}) }

// DeepFailure needs a preemption at the very end.
func DeepFailure() {
	var done atomic.Int64
	if crowd(func() { done.Store(done.Load() + 1) }); done.Load() != 5 {
		panic("lost an update")
	}
}

// DeepRace races at the very end.
func DeepRace() {
	done := false
	crowd(func() { done = true })
	_ = done
}

var global sync.Mutex

// DeepDeadlock ends with everybody waiting for a package-level variable.
func DeepDeadlock() { crowd(global.Lock) }

// LongRun has 6,000 steps between its go statement and its panic.
func LongRun() {
	ball := make(chan int)
	go func() {
		for range ball {
		}
	}()
	for range 6000 {
		ball <- 1
	}
	panic("at last")
}

// Busy is correct, and has goroutines blocked in every way for long stretches.
func Busy() {
	var wg sync.WaitGroup
	tokens, start := make(chan int), make(chan int)
	for range 200 {
		go func() {}()
		wg.Go(func() {
			<-start
			global.Lock()
			defer global.Unlock()
			tokens <- 1
		})
	}
	close(start)
	for range 200 {
		<-tokens
	}
	wg.Wait()
}
