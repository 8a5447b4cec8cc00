package packed

import (
	"iter"

	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/selection"
)

// Coverage records what a search has passed, as opposed to what walks have learned.
// It costs the fast path nothing: each move is first made on the slow one.
type Coverage struct {
	Woke   map[*learn.Table]bool
	Chosen map[int32]bool

	reached []reachedLocals // by table
}

type reachedLocals struct {
	table *learn.Table
	ids   selection.Bits
}

func (c *Coverage) reach(state global.State) {
	if c.Woke == nil {
		c.Woke = map[*learn.Table]bool{}
		c.Chosen = map[int32]bool{}
	}
	for _, l := range state {
		c.Reach(l)
	}
}

// Reach notes that a state has l.
func (c *Coverage) Reach(l *learn.Local) {
	for l.Table.Index >= len(c.reached) {
		c.reached = append(c.reached, reachedLocals{})
	}
	r := &c.reached[l.Table.Index]
	if int(l.ID) >= 64*len(r.ids) {
		r.table = l.Table
		r.ids = r.ids.Fit(int(l.ID) + 1)
	}
	r.ids.Put(l.ID, true)
}

// Has reports whether l has been reached.
func (c *Coverage) Has(l *learn.Local) bool { return c.has(l.Table.Index, l.ID) }

func (c *Coverage) has(table int, id int32) bool {
	if table >= len(c.reached) {
		return false
	}
	ids := c.reached[table].ids
	return int(id) < 64*len(ids) && ids.Has(id)
}

// Reached yields the local states that have been reached, in the order of the tables.
func (c *Coverage) Reached() iter.Seq[*learn.Local] {
	return func(yield func(*learn.Local) bool) {
		for _, r := range c.reached {
			for id := range int32(64 * len(r.ids)) {
				if r.ids.Has(id) && !yield(r.table.Locals[id]) {
					return
				}
			}
		}
	}
}
