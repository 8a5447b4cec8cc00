package events

import (
	"math/rand"
	"os"
	"sync"
)

// Unmodelled does what cannot be followed, between its two events.
func Unmodelled() {
	Door{}.Open()
	os.Getppid()
	Door{}.Close()
}

// Counted closes the door once two goroutines have counted under a lock.
func Counted() {
	var mu sync.Mutex
	var wg sync.WaitGroup
	n := 0
	for range 2 {
		wg.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			n++
		})
	}
	wg.Wait()
	Door{}.Close()
}

// PanicsOrGoesOn has a run that fails at once, and one that is longer.
func PanicsOrGoesOn() {
	if rand.Intn(2) == 0 {
		panic("at once")
	}
	for id := range 5 {
		enter(id)
	}
}
