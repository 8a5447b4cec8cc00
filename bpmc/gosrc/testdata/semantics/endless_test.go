package semantics

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// want: livelock: can never return
func TestPollsForLostUpdate(*testing.T) {
	var n atomic.Int32
	for range 2 {
		go func() { n.Store(n.Load() + 1) }()
	}
	for n.Load() < 2 {
		time.Sleep(time.Millisecond)
	}
}

// want: livelock: can never return
func TestSpinsForEver(*testing.T) {
	var ready atomic.Bool
	for !ready.Load() {
		runtime.Gosched()
	}
}

// want: livelock: and then, for ever
func TestTickerKeepsItsLastReading(*testing.T) {
	var last time.Time
	for now := range time.Tick(time.Second) {
		if !last.IsZero() && now.Before(last) {
			return
		}
		last = time.Now()
	}
}

// want: livelock: has not returned after 10 minutes
func TestCountsItsPolls(*testing.T) {
	for polls := 0; polls >= 0; polls++ {
		time.Sleep(time.Second)
	}
}

// want: verified
func TestLongSleepIsNoLivelock(*testing.T) {
	for range 100 {
		time.Sleep(time.Hour)
	}
}

func janitor(stop <-chan bool, sweep func()) {
	ticker := time.NewTicker(time.Minute)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			sweep()
		case <-stop:
			return
		}
	}
}

// want: leak: runs for ever
func TestJanitorIsNeverStopped(*testing.T) { go janitor(nil, func() {}) }

// want: leak: still runs 10 minutes after
func TestJanitorCountsItsSweeps(*testing.T) {
	sweeps := 0
	go janitor(nil, func() { sweeps = max(0, sweeps+1) })
}

// want: leak: runs for ever
func TestTimerSetsItselfAgain(*testing.T) {
	var again func()
	again = func() { time.AfterFunc(time.Second, again) }
	again()
}

// want: verified
func TestJanitorIsStopped(*testing.T) {
	stop := make(chan bool)
	defer close(stop)
	go janitor(stop, func() {})
	time.Sleep(3 * time.Minute)
}

type cache struct{ stop chan bool }

// want: verified: finalizers run only
func TestFinalizerStopsJanitor(*testing.T) {
	c := &cache{make(chan bool)}
	go janitor(c.stop, func() {})
	runtime.SetFinalizer(c, func(c *cache) { c.stop <- true })
}

// want: leak: runs for ever
func TestJanitorKeepsItsCacheAlive(*testing.T) {
	c := &cache{make(chan bool)}
	go janitor(c.stop, func() { runtime.KeepAlive(c) })
	runtime.SetFinalizer(c, func(c *cache) { c.stop <- true })
}

// want: verified
func TestCollection(t *testing.T) {
	ran := make(chan string, 3)
	kept, dropped, cleared := new([4]int), new([4]int), new([4]int)
	runtime.SetFinalizer(kept, func(any) { ran <- "kept" })
	runtime.SetFinalizer(cleared, func(any) { ran <- "cleared" })
	runtime.SetFinalizer(cleared, nil)
	runtime.AddCleanup(dropped, func(name string) { ran <- name }, "dropped")
	runtime.GC()
	if name := <-ran; name != "dropped" {
		t.Error(name)
	}
	runtime.KeepAlive(kept)
}

// want: verified
func TestPollerLetsTimerFire(*testing.T) {
	var ready atomic.Bool
	time.AfterFunc(time.Hour, func() { ready.Store(true) })
	for !ready.Load() {
	}
}

// want: failure: after the spin
func TestSpinningIsNoStall(t *testing.T) {
	var mu sync.Mutex
	ready := false
	go func() {
		time.Sleep(time.Second)
		mu.Lock()
		defer mu.Unlock()
		ready = true
	}()
	for seen := false; !seen; {
		mu.Lock()
		seen = ready
		mu.Unlock()
	}
	t.Error("after the spin")
}

// want: failure: busy
func TestBusyWaitOnClock(t *testing.T) {
	for start := time.Now(); time.Since(start) < 5*time.Millisecond; {
	}
	t.Error("busy")
}

// want: verified
func TestGuardThatIsSetAnewNeverFires(t *testing.T) {
	work, end := make(chan int), time.After(30*time.Millisecond)
	defer close(work)
	go func() {
		for range work {
		}
	}()
	for {
		select {
		case work <- 1:
		case <-time.After(20 * time.Millisecond):
			t.Fatal("the worker hangs")
		case <-end:
			return
		}
	}
}

// A spinner with nothing to do with the others must not hide them from the search.
//
// want: panic: behind the spinner
func TestSpinnerHidesNobody(*testing.T) {
	go func() {
		own := make(chan int)
		go func() {
			for range own {
			}
		}()
		for {
			own <- 1
		}
	}()
	together(func() { first.Lock(); first.Unlock() }, func() { first.Lock(); first.Unlock() })
	panic("behind the spinner")
}

var first sync.Mutex

// want: failure: still there
func TestEndOfGoroutineShowsInCount(t *testing.T) {
	before := runtime.NumGoroutine()
	together(func() {})
	if runtime.NumGoroutine() > before {
		t.Error("still there")
	}
}
