// Package memory keeps a search within its memory limit, and gives its big
// tables pages that the garbage collector does not manage.
package memory

import (
	"errors"
	"sync/atomic"
)

// ErrExhausted reports that a Budget has no room for an allocation.
var ErrExhausted = errors.New("the memory limit was reached")

// A Budget counts bytes against a limit. It is safe for concurrent use.
type Budget struct {
	limit int64
	used  atomic.Int64
}

// NewBudget returns a budget of limit bytes or, if limit is 0, of DefaultLimit.
func NewBudget(limit int64) *Budget {
	if limit == 0 {
		limit = DefaultLimit()
	}
	return &Budget{limit: limit}
}

// DefaultLimit is three quarters of what the machine and the process's cgroup
// can still give. The rest is for the collector's slack and for neighbours.
func DefaultLimit() int64 { return available() / 4 * 3 }

// Take claims n bytes, or returns ErrExhausted and claims nothing.
// A negative n gives bytes back.
func (b *Budget) Take(n int64) error {
	if b.used.Add(n) > b.limit && n > 0 {
		b.used.Add(-n)
		return ErrExhausted
	}
	return nil
}

// Give returns n bytes.
func (b *Budget) Give(n int64) { b.used.Add(-n) }

// Used returns the bytes now claimed.
func (b *Budget) Used() int64 { return b.used.Load() }

// Limit returns the most that can be claimed.
func (b *Budget) Limit() int64 { return b.limit }

// assumedAvailable stands in where the system does not say how much is free.
const assumedAvailable = 8 << 30
