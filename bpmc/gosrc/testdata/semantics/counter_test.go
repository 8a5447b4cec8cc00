package semantics

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// want: livelock: can never return
func TestBusyLoopThatCounts(t *testing.T) {
	var ready atomic.Bool
	var polls atomic.Int64
	rounds := 0
	for !ready.Load() {
		polls.Add(1)
		rounds++
	}
	t.Log(rounds)
}

// want: failure: 300 300
func TestFarCountsAreExactIfUsed(t *testing.T) {
	var polls atomic.Int64
	rounds := 0
	for range 300 {
		polls.Add(1)
		rounds++
	}
	t.Error(rounds, polls.Load())
}

// want: livelock: can never return
func TestBubbleTicksForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		for range time.Tick(time.Second) {
		}
		t.Log(start)
	})
}

// want: verified
func TestBubbleKeepsTimeForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		ticks := time.Tick(time.Second)
		for range 299 {
			<-ticks
		}
		if passed := (<-ticks).Sub(start); passed != 5*time.Minute {
			t.Error(passed)
		}
	})
}
