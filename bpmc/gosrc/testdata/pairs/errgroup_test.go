package pairs

import (
	"context"
	"errors"
	"testing"

	"golang.org/x/sync/errgroup"
)

var errRejected = errors.New("rejected")

// produceAndCheck's consumer gives up at the first bad item.
func produceAndCheck(t *testing.T, repaired bool) {
	group, ctx := errgroup.WithContext(context.Background())
	items := make(chan int)
	group.Go(func() error {
		defer close(items)
		for item := range 3 {
			if !repaired {
				items <- item // nobody may be listening
				continue
			}
			select {
			case items <- item:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	group.Go(func() error {
		for item := range items {
			if item == 1 {
				return errRejected
			}
		}
		return nil
	})
	if err := group.Wait(); !errors.Is(err, errRejected) {
		t.Errorf("got %v", err)
	}
}

// want: deadlock
func TestErrgroupBuggy(t *testing.T) { produceAndCheck(t, false) }

// want: verified
func TestErrgroupRepaired(t *testing.T) { produceAndCheck(t, true) }
