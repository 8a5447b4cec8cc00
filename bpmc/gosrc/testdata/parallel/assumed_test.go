package parallel

import (
	"runtime"
	"sync/atomic"
	"testing"
)

var visits atomic.Int32

// want: verified
func TestAssumedOne(t *testing.T) { t.Parallel(); visits.Add(1) }

// want: verified: finalizers run only
func TestAssumedTwo(t *testing.T) {
	t.Parallel()
	visits.Add(1)
	runtime.SetFinalizer(new([4]int), func(any) {})
}
