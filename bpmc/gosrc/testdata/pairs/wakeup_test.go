package pairs

import (
	"sync/atomic"
	"testing"
)

// nudge wakes a worker without ever blocking.
func nudge(_ *testing.T, repaired bool) {
	wake := make(chan struct{}) // a nudge is lost unless the worker has parked
	if repaired {
		wake = make(chan struct{}, 1)
	}
	var pending atomic.Int32
	finished := make(chan struct{})
	go func() {
		for done := int32(0); done < 2; done += pending.Swap(0) {
			<-wake
		}
		close(finished)
	}()
	for range 2 {
		pending.Add(1)
		select {
		case wake <- struct{}{}:
		default:
		}
	}
	<-finished
}

// want: deadlock
func TestLostWakeupBuggy(t *testing.T) { nudge(t, false) }

// want: verified
func TestLostWakeupRepaired(t *testing.T) { nudge(t, true) }
