package products

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/plait-go/plait/lts"
)

var (
	// ErrNoProduct reports a feature model that cannot be satisfied.
	ErrNoProduct = errors.New("the feature model is unsatisfiable: it allows no product")
	// ErrTooLarge reports that the limit on BDD nodes was reached.
	ErrTooLarge = fmt.Errorf("%w: the sets of products need more BDD nodes than the limit", lts.ErrIncomplete)
)

type stopped struct{ err error }

func stop(err error) { panic(stopped{err}) }

func stopIfDone(ctx context.Context) {
	if err := ctx.Err(); err != nil {
		stop(fmt.Errorf("%w: %w", lts.ErrIncomplete, err))
	}
}

// Try runs a computation on Spaces, and returns the reason if it was stopped.
// An operation that meets a limit does not return, so no verdict can be drawn from
// a set that was never finished.
func Try(compute func()) (err error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case stopped:
			err = r.err
		default:
			panic(r)
		}
	}()
	compute()
	return nil
}

// affordable is Try for work that may be left out if it is too large.
func affordable(compute func()) bool {
	err := Try(compute)
	if err != nil && !errors.Is(err, ErrTooLarge) {
		stop(err)
	}
	return err == nil
}

// DefaultMaxStates bounds an FTS that is built by exploring.
const DefaultMaxStates = 1_000_000

// LimitStates stops an exploration that has more states than the limit, which is
// the default if it is 0.
func LimitStates(states, limit int) {
	if limit = cmp.Or(limit, DefaultMaxStates); states > limit {
		stop(fmt.Errorf("%w: the family has more than %d states", lts.ErrIncomplete, limit))
	}
}
