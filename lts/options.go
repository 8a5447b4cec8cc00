package lts

import (
	"errors"

	"github.com/plait-go/plait/internal/search"
)

// Options bound the searches that an operation makes. The zero value has no bound
// but the machine's memory.
type Options struct {
	// MaxStates bounds the states of any one search; 0 means no bound.
	MaxStates int
	// MaxMemory is in bytes; 0 means three quarters of what is free.
	MaxMemory int64
	// Progress is called about once a second during a long search.
	Progress func(Stats)
}

// Stats say how far a search has got.
type Stats = search.Stats

// ErrIncomplete is wrapped by the error of an operation that a bound or its
// context cut short. Such an operation gives no verdict and no partial LTS.
var ErrIncomplete = errors.New("incomplete")
