package pairs

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"
)

// want: verified
func TestXSyncErrgroup(t *testing.T) {
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(2)
	var running atomic.Int32
	for i := range 3 {
		group.Go(func() error {
			if running.Add(1) > 2 {
				t.Error("the limit is exceeded")
			}
			defer running.Add(-1)
			if i == 1 {
				return errRejected
			}
			<-ctx.Done()
			return ctx.Err()
		})
	}
	if err := group.Wait(); !errors.Is(err, errRejected) || context.Cause(ctx) != errRejected {
		t.Errorf("got %v", err)
	}
}

// want: verified
func TestXSyncSemaphore(t *testing.T) {
	s := semaphore.NewWeighted(2)
	impatient, cancel := context.WithCancel(context.Background())
	var held atomic.Int64
	use := func(ctx context.Context, n int64) {
		if s.Acquire(ctx, n) == nil {
			if held.Add(n) > 2 {
				t.Error("too much is held")
			}
			held.Add(-n)
			s.Release(n)
		}
	}
	var users sync.WaitGroup
	users.Go(func() { use(context.Background(), 1) })
	users.Go(func() { use(impatient, 2) })
	users.Go(func() { use(context.Background(), 1) })
	cancel()
	if users.Wait(); !s.TryAcquire(2) {
		t.Error("something is still held")
	}
}

// want: verified
func TestXSyncSingleflight(t *testing.T) {
	var group singleflight.Group
	running := false // two calls at once would race
	fetch := func() (any, error) {
		running = !running
		return 7, nil
	}
	var callers sync.WaitGroup
	for range 2 {
		callers.Go(func() {
			if value, err, _ := group.Do("key", fetch); value != 7 || err != nil {
				t.Errorf("got %v, %v", value, err)
			}
		})
	}
	if result := <-group.DoChan("key", fetch); result.Val != 7 {
		t.Errorf("got %v", result)
	}
	callers.Wait()
}
