package pairs

import (
	"context"
	"errors"
	"testing"
	"time"
)

func ask(ctx context.Context, room int) (int, error) {
	answer := make(chan int, room)
	go func() { answer <- 42 }()
	select {
	case n := <-answer:
		return n, nil
	case <-ctx.Done():
		return 0, ctx.Err()
	}
}

func askInTime(t *testing.T, repaired bool) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	room := 0 // for an answer that comes too late
	if repaired {
		room = 1
	}
	if n, err := ask(ctx, room); n != 42 && !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %d, %v", n, err)
	}
}

// want: leak
func TestTimeoutBuggy(t *testing.T) { askInTime(t, false) }

// want: verified
func TestTimeoutRepaired(t *testing.T) { askInTime(t, true) }
