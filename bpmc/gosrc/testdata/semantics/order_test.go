package semantics

import (
	"math/rand"
	randv2 "math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// In the tests that race, the second access can only come after the first.

// want: race: nothing that orders memory
func TestLengthOrdersNothing(*testing.T) {
	x, c := 0, make(chan int, 1)
	go func() { x = 1; c <- 1 }()
	for len(c) == 0 {
		runtime.Gosched()
	}
	x++
}

// want: verified
func TestReceiveAfterLengthOrders(*testing.T) {
	x, c := 0, make(chan int, 1)
	go func() { x = 1; c <- 1 }()
	for len(c) == 0 {
	}
	<-c
	x++
}

// want: race
func TestFailedTryRLockOrdersNothing(*testing.T) {
	var mu sync.RWMutex
	x := 0
	go func() { x = 1; mu.Lock() }()
	for mu.TryRLock() {
		mu.RUnlock()
	}
	x++
}

// want: race
func TestDefaultOnFullChannelOrdersNothing(*testing.T) {
	x, c := 0, make(chan int, 1)
	go func() {
		x = 1
		select {
		case c <- 1:
		default:
		}
	}()
	select {
	case c <- 2:
	default:
		x++
	}
}

// want: race
func TestDefaultOnDrainedChannelOrdersNothing(*testing.T) {
	x, c := 0, make(chan struct{}, 1)
	c <- struct{}{}
	go func() {
		x = 1
		select {
		case <-c:
		default:
		}
	}()
	select {
	case <-c:
	default:
		x++
	}
}

// want: race
func TestEarlierReceiveOrdersNothing(*testing.T) {
	x, c := 0, make(chan int, 2)
	c <- 1
	c <- 2
	go func() { x = 1; <-c }()
	if <-c == 2 {
		x++
	}
}

// want: race
func TestDrainingBeforeCloseOrdersNothing(*testing.T) {
	x, c := 0, make(chan int, 1)
	c <- 1
	close(c)
	go func() { x = 1; <-c }()
	if _, ok := <-c; !ok {
		x++
	}
}

// want: race
func TestFailedStopOrdersNothing(*testing.T) {
	x, timer := 0, time.NewTimer(0)
	go func() {
		x = 1
		select {
		case <-timer.C:
		default:
		}
	}()
	if !timer.Stop() {
		x++
	}
}

// want: race: close at order_test.go
func TestSendRacesWithClose(*testing.T) {
	c := make(chan int, 1)
	together(func() { close(c) }, func() {
		defer func() { _ = recover() }()
		c <- 1
	})
}

// want: race
func TestAddBesideWait(*testing.T) {
	var wg sync.WaitGroup
	go func() { wg.Add(1); wg.Done() }()
	wg.Wait()
}

// want: panic: WaitGroup is reused before previous Wait has returned
func TestWaitGroupReusedTooSoon(*testing.T) {
	var wg sync.WaitGroup
	wg.Add(1)
	go wg.Wait()
	wg.Done()
	wg.Add(1)
	wg.Done()
}

// want: panic: sync.Cond is copied
func TestCopiedCond(*testing.T) {
	conds := []sync.Cond{{L: new(sync.Mutex)}}
	conds[0].Broadcast()
	append([]sync.Cond{}, conds...)[0].Signal()
}

// want: race
func TestArbitraryGeneratorHasState(*testing.T) {
	r := rand.New(rand.NewSource(time.Now().UnixNano()))
	together(func() { r.Intn(2) }, func() { r.Float64() })
}

// want: race
func TestSeededGeneratorHasState(*testing.T) {
	r := randv2.New(randv2.NewPCG(1, 2))
	together(func() { r.IntN(2) }, func() { r.IntN(2) })
}

// tracked runs two jobs that hand x over, beside a glimpse that makes the search track races.
func tracked(before, after func(x *int)) {
	x, c := 0, make(chan int, 1)
	together(func() { c <- 1; before(&x) }, func() { _ = len(c); after(&x) })
}

// Each edge of the memory model must hold where races are tracked.
//
// want: verified
func TestEdgesOfMemoryModel(t *testing.T) {
	var (
		mu         sync.Mutex
		rw         sync.RWMutex
		once       sync.Once
		wg         sync.WaitGroup
		flag       atomic.Bool
		counter    atomic.Int32
		value      atomic.Value
		table      sync.Map
		pool       sync.Pool
		direct     = make(chan int)
		one, three = make(chan int, 1), make(chan int, 3)
	)
	locked := func(l sync.Locker) func(*int) { return func(x *int) { l.Lock(); *x++; l.Unlock() } }
	when := func(seen func() bool) func(*int) {
		return func(x *int) {
			if seen() {
				*x++
			}
		}
	}
	tried := func(x *int) {
		if mu.TryLock() {
			*x++
			mu.Unlock()
		}
	}
	first := func(x *int) { once.Do(func() { *x++ }); _ = *x + 1 }
	edges := [][2]func(*int){
		{locked(&mu), locked(&mu)},
		{locked(&rw), func(x *int) { rw.RLock(); _ = *x + 1; rw.RUnlock() }},
		{locked(&rw), locked(&rw)},
		{locked(&mu), tried},
		{first, first},
		{func(x *int) { *x++; wg.Done() }, when(func() bool { wg.Wait(); return true })},
		{func(x *int) { *x++; flag.Store(true) }, when(flag.Load)},
		{func(x *int) { *x++; counter.Add(1) }, when(func() bool { return counter.CompareAndSwap(1, 2) })},
		{func(x *int) { *x++; value.Store(1) }, when(func() bool { return value.Load() != nil })},
		{func(x *int) { *x++; table.Store(1, 1) }, when(func() bool { _, ok := table.Load(1); return ok })},
		{func(x *int) { *x++; pool.Put(1) }, when(func() bool { return pool.Get() != nil })},
		{func(x *int) { *x++; direct <- 1 }, func(x *int) { <-direct; *x++ }},
		{func(x *int) { *x++; <-direct }, func(x *int) { direct <- 1; *x++ }},
		{func(x *int) { *x++; close(direct) }, func(x *int) { <-direct; *x++ }},
		{func(x *int) { three <- 1; *x++; three <- 2 }, func(x *int) { <-three; <-three; *x++ }},
		{func(x *int) { *x++; <-one }, func(x *int) { one <- 1; one <- 2; *x++ }},
		{func(x *int) { *x++; time.AfterFunc(1, func() { *x++ }) }, func(*int) {}},
	}
	wg.Add(1)
	edge := edges[rand.Intn(len(edges))]
	tracked(edge[0], edge[1])
}

// want: race
func TestReadersDoNotOrderEachOther(*testing.T) {
	var rw sync.RWMutex
	x, c := 0, make(chan int, 1)
	go func() { rw.RLock(); x = 1; rw.RUnlock(); c <- 1 }()
	for len(c) == 0 {
	}
	rw.RLock()
	x++
	rw.RUnlock()
}

// want: race
func TestLaterPlaceInBufferOrdersNothing(*testing.T) {
	x, c := 0, make(chan int, 2)
	go func() { c <- 1; x = 1; c <- 2 }()
	for len(c) < 2 {
	}
	<-c
	x++
}

// want: race
func TestOneReceiveIsNotBeforeNext(*testing.T) {
	c := make(chan int, 1)
	shared := 0
	go func() { c <- 1; c <- 2 }()
	go func() { shared = 1; <-c }()
	if <-c == 2 {
		shared++
	}
}
