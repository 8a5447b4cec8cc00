// Package stored is what a search that keeps its states elsewhere has of a session:
// the log of what was learned, and the interface through which a check uses it.
// Packages disk and cluster implement that, so bpmc links neither Badger nor Temporal.
package stored

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/search"
)

// A Store holds at most one search.
type Store interface {
	// Resume is given a session that has learned nothing. If the store holds a search,
	// the session replays its log.
	Resume(ctx context.Context, session *Recorder, settings Settings) (Search, error)
}

// A Handle makes the public type that embeds it a bpmc.Store, and adds no exported
// name to it.
type Handle struct{ held Store }

// HandleOf returns a handle on a store.
func HandleOf(store Store) Handle { return Handle{store} }

// A Holder is a type that embeds a Handle.
type Holder interface{ store() Store }

func (h Handle) store() Store { return h.held }

// StoreOf returns the store behind a holder, or nil if it is a nil pointer or a zero value.
func StoreOf(h Holder) Store {
	if v := reflect.ValueOf(h); v.Kind() == reflect.Pointer && v.IsNil() {
		return nil
	}
	return h.store()
}

// Settings are the options that decide a verdict, each as text, by name.
type Settings map[string]string

// ErrOptions is wrapped by the error of Compare.
var ErrOptions = errors.New("the options have changed")

// Compare names the first setting that is otherwise now.
func (s Settings) Compare(now Settings) error {
	names := slices.AppendSeq(slices.Collect(maps.Keys(s)), maps.Keys(now))
	for _, name := range slices.Sorted(slices.Values(names)) {
		if s[name] != now[name] {
			return fmt.Errorf("%w: %s was %s, and is %s", ErrOptions, name, orUnset(s[name]), orUnset(now[name]))
		}
	}
	return nil
}

func orUnset(setting string) string {
	if setting == "" {
		return "not set"
	}
	return setting
}

// A Search is one call of Verify's use of a store.
type Search interface {
	// Reach is search.Reach, breadth first, for the session's model, which nothing has
	// expanded yet.
	Reach(ctx context.Context, opts search.Options) (Outcome, error)
	// End comes last.
	End() error
}

// An Outcome is what Reach found.
type Outcome struct {
	search.Result
	// Memory is what the store leaves of the limit, for checks in memory.
	Memory int64
	// Graph, if not nil, is the states that were reached. If it is nil, no check is
	// made but Reach's, and Unchecked says why.
	Graph     Graph
	Unchecked string
}

// A Graph is states in a store, for the checks that need more than a visit to each.
//
// Work has a key, and goes on from the last checkpoint. So two jobs with one key must be the same job.
type Graph interface {
	// Needed reports whether an earlier run, with no less memory, has had to ask.
	Needed() bool
	// Exists reports whether there is a fair cycle, and Lasso then returns one.
	Exists(ctx context.Context, key string, q external.Query) (bool, error)
	Lasso(ctx context.Context, key string, q external.Query) (*external.Lasso, error)
	// Derive searches another model with one worker.
	Derive(ctx context.Context, key string, m search.Model, bounds external.Bounds) (Graph, search.Result, error)
	// Do makes passes that begin again if they are interrupted.
	Do(passes func(*external.Engine, *external.Position) error) error
	// Settle keeps an answer for Recall, in place of the work whose keys begin with this one.
	Settle(key string, answer int) error
	Recall(key string) (answer int, known bool)
}
