package semantics

import (
	"context"
	"log"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// want: verified: no stall is so long that the test fails
func TestGuardNeedsStall(t *testing.T) {
	done := make(chan bool, 1)
	go func() { done <- true }()
	select {
	case <-done:
	case <-time.After(time.Hour):
		t.Error("early")
	}
}

// want: race
func TestSleepOrdersNothing(*testing.T) {
	go func() { n = 1 }()
	time.Sleep(time.Hour)
	n = 2
}

// want: deadlock
func TestStoppedTimerNeverFires(*testing.T) {
	if timer := time.NewTimer(0); !timer.Stop() {
		panic("since Go 1.23 a timer that nobody has read can be stopped")
	} else {
		<-timer.C
	}
}

// want: verified
func TestAfterFunc(*testing.T) {
	fired := make(chan bool)
	timer := time.AfterFunc(time.Second, func() { fired <- true })
	for range 2 {
		if !timer.Stop() {
			<-fired
		}
		timer.Reset(time.Second)
	}
	<-fired
}

// want: verified
func TestTickerUntilDeadline(t *testing.T) {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Second)
	defer cancel()
	ticker := time.NewTicker(time.Second)
	var total time.Duration
	for last := time.Now(); ; {
		select {
		case now := <-ticker.C:
			total, last = total+now.Sub(last), now
			if log.Println(total, now); now.IsZero() || now.Before(time.Time{}) {
				t.Error("zero")
			}
		case <-ctx.Done():
			return
		}
	}
}

// want: verified
func TestNoTimePassesByItself(t *testing.T) {
	if start := time.Now(); time.Since(start) > time.Second {
		t.Error("slow")
	}
}

// want: verified
func TestDatesAreExact(t *testing.T) {
	day := time.Date(2024, 2, 28, 0, 0, 0, 0, time.UTC).Add(36 * time.Hour)
	if got := day.Format(time.DateTime) + " " + (90 * time.Second).String(); got != "2024-02-29 12:00:00 1m30s" {
		t.Error(got)
	}
}

// want: verified
func TestClockIsConcrete(t *testing.T) {
	now := time.Now()
	later := now.Add(time.Second)
	if !now.Equal(now) || later.Sub(now) != time.Second || !later.After(now) || now.UnixNano() <= 0 {
		t.Error(now, later)
	}
	if time.Sleep(time.Second); !time.Now().After(later) {
		t.Error("a sleep lasts a little longer than it asks")
	}
	if !time.Unix(0, later.UnixNano()).Equal(later) || now.Year() < 2026 || later.Round(0).Sub(now.UTC()) != time.Second {
		t.Error(now, later)
	}
}

// want: verified
func TestReadingsThatMustDiffer(t *testing.T) {
	if start := time.Now(); time.Since(start) <= 0 {
		t.Error("no time has passed")
	}
}

// want: verified: no stall is so long
func TestTimersFireInOrder(t *testing.T) {
	order := make(chan int, 3)
	for _, n := range []int{3, 1, 2} {
		time.AfterFunc(time.Duration(n)*time.Hour, func() { order <- n })
	}
	if <-order != 1 || <-order != 2 || <-order != 3 {
		t.Error("out of order")
	}
}

// want: verified
func TestTickerDropsTicks(t *testing.T) {
	start := time.Now()
	ticker := time.NewTicker(10 * time.Millisecond)
	time.Sleep(35 * time.Millisecond)
	first, second := (<-ticker.C).Sub(start), (<-ticker.C).Sub(start)
	if first.Round(time.Millisecond) != 10*time.Millisecond || second.Round(time.Millisecond) != 40*time.Millisecond {
		t.Error(first, second)
	}
	if len(ticker.C) != 0 || cap(ticker.C) != 0 {
		t.Error("a timer's channel seems to have a buffer")
	}
}

// want: panic: non-positive interval for NewTicker
func TestTickerAfterDeadline(*testing.T) {
	deadline := time.Now().Add(time.Second)
	time.Sleep(time.Second)
	time.NewTicker(time.Until(deadline))
}

// want: leak: a stall of
func TestTimeoutLeaksAfterStall(*testing.T) {
	answer := make(chan int)
	go func() { time.Sleep(time.Millisecond); answer <- 1 }()
	select {
	case <-answer:
	case <-time.After(time.Minute):
	}
}

// want: leak: a stall of
func TestRetriesRunOutAfterManyStalls(*testing.T) {
	answer := make(chan int)
	go func() { answer <- 1 }()
	for range 6 {
		select {
		case <-answer:
			return
		case <-time.After(time.Second):
		}
	}
}

// want: verified: no stall is so long
func TestNothingCountsAfterExcusedFailure(t *testing.T) {
	done := make(chan bool)
	go func() { done <- true }()
	select {
	case <-done:
	case <-time.After(time.Second):
		t.Fatal("and the goroutine leaks")
	}
}

// want: panic: Fail in goroutine after
func TestLateFailureIsPanic(t *testing.T) { time.AfterFunc(time.Second, t.Fail) }

// want: verified: no run has more than
func TestTicksAreCounted(t *testing.T) {
	var ticks atomic.Int32
	stop := make(chan bool)
	defer close(stop)
	go janitor(stop, func() { ticks.Add(1) })
	if time.Sleep(90 * time.Second); ticks.Load() != 1 {
		t.Error(ticks.Load())
	}
}

// want: verified
func TestParkedPartnerBeatsDefault(t *testing.T) {
	c := make(chan int)
	go func() { <-c }()
	go func() { time.Sleep(2 * time.Second); c <- 2 }()
	time.Sleep(time.Second)
	select {
	case c <- 1:
	default:
		t.Fatal("no receiver")
	}
	time.Sleep(2 * time.Second)
	select {
	case <-c:
	default:
		t.Fatal("no sender")
	}
}

// want: verified
func TestParkedSelectTakesFirstCase(t *testing.T) {
	a, b := make(chan int, 1), make(chan int)
	var wg sync.WaitGroup
	wg.Go(func() {
		select {
		case <-a:
		case <-b:
			t.Error("the later case")
		}
	})
	time.Sleep(time.Second)
	if a <- 1; len(a) != 0 {
		t.Error("the value was not handed over")
	}
	close(b)
	wg.Wait()
}

// want: verified
func TestParkedAreServedInTurn(t *testing.T) {
	for _, c := range []chan int{make(chan int), make(chan int, 1)} {
		for range cap(c) {
			c <- -1
		}
		for n := range 2 {
			go func() { c <- n }()
			time.Sleep(time.Second)
		}
		for want := -cap(c); want < 2; want++ {
			if got := <-c; got != want {
				t.Fatal(got, want)
			}
		}
	}
}

// want: verified
func TestTimeZones(t *testing.T) {
	zone, err := time.LoadLocation("Asia/Kolkata")
	if _, missing := time.LoadLocation("Middle/Earth"); err != nil || missing == nil {
		t.Fatal(err, missing)
	}
	if got := time.Unix(0, 0).In(zone).Format(time.Kitchen); got != "5:30AM" {
		t.Error(got)
	}
}

// want: failure
func TestNoTwoReadingsAreEqual(t *testing.T) {
	if time.Since(time.Now()) != 0 {
		t.Fatal("time has passed")
	}
}

// want: failure
func TestNanosecondIsOverAtOnce(t *testing.T) {
	if end := time.Now().Add(time.Nanosecond); time.Now().After(end) {
		t.Fatal("expired")
	}
}

// want: verified: assumed: the clock starts at
func TestDateIsAssumed(t *testing.T) {
	if time.Now().Weekday() == time.Sunday {
		t.Fatal("closed")
	}
}

// want: verified
func TestParkedReaderBeatsNextWriter(t *testing.T) {
	var mu sync.RWMutex
	var read atomic.Bool
	mu.Lock()
	go func() {
		mu.RLock()
		defer mu.RUnlock()
		read.Store(true)
	}()
	time.Sleep(time.Millisecond)
	mu.Unlock()
	mu.Lock()
	if !read.Load() {
		t.Error("the reader was overtaken")
	}
	mu.Unlock()
}

// want: leak
func TestStallBeforeReadingOfClock(*testing.T) {
	deadline := time.Now().Add(time.Second)
	result := make(chan int)
	go func() { result <- 1 }()
	if time.Now().Before(deadline) {
		<-result
	}
}

// want: verified: no stall lasts more than 30 days
func TestNoStallLastsForYear(*testing.T) {
	time.AfterFunc(365*24*time.Hour, func() { panic("next year") }).Stop()
}

// want: race
func TestYearOfSleepOrdersNothing(*testing.T) {
	shared := 0
	go func() { shared = 1 }()
	time.Sleep(365 * 24 * time.Hour)
	shared++
}

// want: race
func TestTimerIsOverwritten(*testing.T) {
	timer := time.NewTicker(time.Hour)
	go timer.Stop()
	*timer = time.Ticker{}
}
