package flow

import (
	"fmt"
	"go/token"
	"maps"
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/library"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// Each mutex has a variable that says whether it is held. Where each Lock has its Unlock, that
// folds to a constant, and so a mutex around a log makes nothing relevant.

// A mutex stands for those that are in the same cells, and are locked in the same mode.
type mutex struct {
	// Unlock puts back what Lock has found, in wasHeld, so that a branch with both changes nothing.
	held, wasHeld *Variable
	which         *Variable // its address
}

func (b *builder) mutexFor(t *pointsto.Target, address *Term) *mutex {
	var ids []int
	for _, c := range address.Cells {
		ids = append(ids, c.ID)
	}
	slices.Sort(ids)
	key := fmt.Sprint(t.Object.Name()[0] == 'R', ids) // as in RLock and RUnlock
	if b.mutexes[key] == nil {
		b.mutexes[key] = &mutex{held: b.newVariable(boolean, nil), wasHeld: b.newVariable(boolean, nil), which: b.newVariable(address.Shape, address.Cells)}
	}
	return b.mutexes[key]
}

func (b *builder) allMutexes() []*mutex {
	return slices.SortedFunc(maps.Values(b.mutexes), func(x, y *mutex) int { return x.held.id - y.held.id })
}

// holdsLock returns whether any mutex is held here. The term is completed by finishLocks, when all are known.
func (b *builder) holdsLock() *Term {
	t := b.raw(Binary, boolean, token.LOR, b.Bool(false), b.Bool(false))
	b.anyHeld = append(b.anyHeld, question{t, b.here()})
	return t
}

type question struct {
	answer *Term
	at     Point
}

func (b *builder) finishLocks() {
	mutexes := b.allMutexes()
	for _, q := range b.anyHeld {
		for _, m := range mutexes {
			q.answer.Args[0] = b.raw(Binary, boolean, token.LOR, q.answer.Args[0], b.readAt(m.held, q.at))
		}
	}
}

// checkFree is for something that locks one of some mutexes.
func (b *builder) checkFree(cells []*pointsto.Cell, what string) {
	b.Events.Locks = union(b.Events.Locks, cells)
	for _, m := range b.allMutexes() {
		if Intersect(m.which.refers, cells) {
			b.only(b.read(m.held), func() { b.mishap(Relock, what+" on a mutex that may be locked already") })
		}
	}
}

func (b *builder) lock(t *pointsto.Target, address *Term) {
	m := b.mutexFor(t, address)
	b.checkFree(address.Cells, library.Name(t.Object))
	b.write(m.wasHeld, b.read(m.held))
	b.write(m.held, b.Bool(true))
	b.write(m.which, address)
}

func (b *builder) unlock(t *pointsto.Target, address *Term) {
	m := b.mutexFor(t, address)
	b.mayFail(b.not(b.read(m.held)))
	if len(address.Cells) > 1 || slices.ContainsFunc(address.Cells, func(c *pointsto.Cell) bool { return c.Many }) {
		b.check(b.raw(Apply, boolean, "another mutex", b.read(m.which), address))
	}
	b.write(m.held, b.read(m.wasHeld))
}

// mayFail is check for a condition on which the b-thread may, and need not, panic or hang.
func (b *builder) mayFail(cond *Term) {
	b.check(b.raw(Binary, boolean, token.LAND, cond, b.raw(Apply, boolean, "fails")))
}
