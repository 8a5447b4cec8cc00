package gosrc

import (
	"math/rand/v2"
	"slices"
)

// A policy says which goroutine a random schedule would like to run.
type policy interface {
	// arrange puts slots in order of preference.
	arrange(slots []int, random *rand.Rand)
	// ran is told of each step.
	ran(slot, child int, random *rand.Rand)
}

func newPolicy(round int, random *rand.Rand) policy {
	var p policy = uniform{}
	switch round % 3 {
	case 0:
		p = &sticky{odds: 2 << random.IntN(7)}
	case 2:
		p = &ranked{odds: 4 << random.IntN(6), rank: map[int]uint64{}}
	}
	if random.IntN(2) == 0 {
		return deferring{p}
	}
	return p
}

// deferring runs the entry's goroutine only when no other can. An entry that
// starts the same job a thousand times then gets through one at a time.
type deferring struct{ policy }

func (p deferring) arrange(slots []int, random *rand.Rand) {
	p.policy.arrange(slots, random)
	if i := slices.Index(slots, 0); i >= 0 {
		slots[i+copy(slots[i:], slots[i+1:])] = 0
	}
}

// uniform gives every goroutine the same chance at every step.
type uniform struct{}

func (uniform) ran(int, int, *rand.Rand) {}

func (uniform) arrange(slots []int, random *rand.Rand) {
	random.Shuffle(len(slots), func(i, j int) { slots[i], slots[j] = slots[j], slots[i] })
}

// sticky preempts a goroutine once in so many steps.
type sticky struct{ odds, last int }

func (p *sticky) ran(slot, child int, random *rand.Rand) {
	if p.last = slot; child != 0 && random.IntN(2) == 0 {
		p.last = child
	}
}

func (p *sticky) arrange(slots []int, random *rand.Rand) {
	uniform{}.arrange(slots, random)
	if i := slices.Index(slots, p.last); i >= 0 && random.IntN(p.odds) != 0 {
		slots[0], slots[i] = slots[i], slots[0]
	}
}

// ranked runs goroutines by random priorities that seldom change, so that one can
// be left behind for long (Burckhardt and others, ASPLOS 2010).
type ranked struct {
	odds int
	rank map[int]uint64
}

func (p *ranked) ran(slot, child int, random *rand.Rand) {
	if child != 0 {
		delete(p.rank, child)
	}
	if child != 0 || random.IntN(p.odds) == 0 {
		delete(p.rank, slot)
	}
}

func (p *ranked) arrange(slots []int, random *rand.Rand) {
	const slotBits = 16
	for i, slot := range slots {
		if p.rank[slot] == 0 {
			p.rank[slot] = 1 + random.Uint64N(1<<14)
		}
		slots[i] = int(p.rank[slot])<<slotBits | slot
	}
	slices.Sort(slots)
	for i := range slots {
		slots[i] &= 1<<slotBits - 1
	}
}
