package semantics

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// want: race
func TestFinalizerRacesWithWhatFollowsTheCollection(*testing.T) {
	n := 0
	done := make(chan int, 1)
	runtime.SetFinalizer(new([4]int), func(any) { done <- n })
	runtime.GC()
	n = 1
	<-done
}

// want: race
func TestAtomicStoreRacesWithAFarPlainRead(*testing.T) {
	var n int32
	c := make(chan int, 1)
	go func() {
		atomic.StoreInt32(&n, 1)
		c <- 1
	}()
	if len(c) == 1 && n != 1 {
		panic("not stored")
	}
}

// want: panic: timed out
func TestTimerCanFireBeforeASelectThatIsReady(*testing.T) {
	ready := make(chan int, 1)
	ready <- 1
	select {
	case <-ready:
	case <-time.After(time.Second):
		panic("timed out")
	}
}

// want: panic: timed out
func TestTimerCanFireBeforeASelectAndPrivateWork(*testing.T) {
	ready := make(chan int, 1)
	ready <- 1
	select {
	case <-ready:
		ready <- 2
	case <-time.After(time.Second):
		panic("timed out")
	}
}

//plait:atomic
func replaceLock(latest **sync.Mutex) {
	*latest = new(sync.Mutex)
	(*latest).Lock()
}

// want: verified
func TestLockIsSharedAndTakenInTheStepThatMakesIt(*testing.T) {
	var latest *sync.Mutex
	replace := func() { replaceLock(&latest) }
	together(replace, replace)
}

// want: verified
func TestLateReceiverQueuesBehindThoseThatAreLeft(t *testing.T) {
	c := make(chan int)
	var wg sync.WaitGroup
	defer wg.Wait()
	receive := func(want int) {
		wg.Go(func() {
			if got := <-c; got != want {
				t.Errorf("receiver %d got %d", want, got)
			}
		})
		time.Sleep(time.Second)
	}
	receive(1)
	receive(2)
	c <- 1
	receive(3)
	c <- 2
	c <- 3
}

// want: verified
func TestNilChannelJoinsNobodyInABubble(t *testing.T) {
	synctest.Test(t, func(*testing.T) {
		var none chan int
		stop := make(chan int)
		defer close(stop)
		go func() {
			select {
			case none <- 1:
			case <-stop:
			}
		}()
		go func() {
			select {
			case <-none:
			case <-stop:
			}
		}()
		synctest.Wait()
	})
}

// Until the flash is known to race it is within one step, and nobody seems to get anywhere.
//
// want: race
func TestSpinsUntilItSeesAFlash(*testing.T) {
	var mu sync.Mutex
	var lit, seen bool
	go func() {
		for {
			mu.Lock()
			if seen {
				return
			}
			lit = true
			lit = false
			mu.Unlock()
		}
	}()
	for !lit {
	}
	seen = true
}
