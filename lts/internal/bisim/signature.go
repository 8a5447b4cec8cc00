package bisim

import (
	"context"
	"math"
	"slices"

	"github.com/plait-go/plait/internal/engine/memory"
)

// A refiner is signature refinement with inductive signatures and a worklist of
// dirty blocks, after Martens and Laveaux.
//
// A step is inert if it is internal and stays in its block; under strong
// bisimulation none is. A state's signature is the set of (action, block) pairs of
// its other steps, plus (inert, key) for each inert one, where key numbers the
// target's signature. But a state that adds nothing to the signature of an inert
// successor takes that one's. So no signature is longer than a state's degree.
//
// A state is dirty if it has a step into a block that is newer than its own
// block's last refinement, or can get to such a state by inert steps. The
// invariant is that the clean states of a block have one signature, which no dirty
// one has. So only dirty states need to be looked at.
type refiner struct {
	Graph
	*partition
	branching bool
	into      predecessors
	work      worklist
	dirt      []dirt // by block
	// credit is the work in which blocks are refined in order of arrival,
	// which keeps distinguishing formulas shallow. After it the cheapest go first,
	// so that a costly block waits for a long run of small splits to end, and is
	// not refined again after each.
	credit     int
	spent      int // in transitions looked at
	signatures signatureTable
	keys       []uint32 // of the marked states of the block in hand
}

// dirt describes the marked states of a block.
type dirt struct {
	cost   uint32 // about the number of their transitions
	spread uint32 // how many of them have had their inert predecessors marked
}

// inert sorts after every action.
const inert = math.MaxUint32

func pair(action, target uint32) uint64 { return uint64(action)<<32 | uint64(target) }

// refineBySignature refines the trivial partition p until it is a bisimulation.
// If branching, internal steps must lead to lower states. It reports whether it came
// to the end within a limit on its work. If not, p is left without marks.
func refineBySignature(ctx context.Context, g Graph, branching bool, p *partition, limit int) (done bool, err error) {
	if err := g.room(4, 48); err != nil {
		return false, err
	}
	r := refiner{Graph: g, partition: p, branching: branching, into: g.predecessors(nil)}
	if p.history != nil {
		r.credit = 32*(len(g.To)+g.states()) + 1<<20
	}
	p.blocks[0].marked = p.blocks[0].end
	r.dirt = []dirt{{spread: p.blocks[0].end}}
	r.work.push(0, 0)
	for !r.work.empty() && !p.finished() {
		if err := ctx.Err(); err != nil || r.spent > limit {
			p.unmark()
			return false, err
		}
		b, level := r.work.pop()
		if r.spent < r.credit {
			level = levelOf(math.MaxUint32)
		}
		if !r.spread(b, level) {
			r.work.push(b, levelOf(r.dirt[b].cost))
		} else if err := r.refine(b); err != nil {
			p.unmark()
			return false, err
		}
	}
	return true, nil
}

// soil marks a state as dirty.
func (r *refiner) soil(s uint32) {
	if !r.mark(s) {
		return
	}
	b := r.blockOf[s]
	d := &r.dirt[b]
	if d.cost == 0 {
		r.work.push(b, 0)
	}
	d.cost += r.First[s+1] - r.First[s]
}

// spread marks the states that have inert steps to dirty ones. It gives up, to go
// on later, if the block turns out to cost more than the level allows.
func (r *refiner) spread(b uint32, level int) bool {
	d := &r.dirt[b]
	for ; levelOf(d.cost) <= level; d.spread++ {
		marked := r.marked(b)
		if !r.branching || int(d.spread) == len(marked) {
			return true
		}
		for _, from := range r.into.internal(marked[d.spread]) {
			if r.blockOf[from] == b {
				r.soil(from)
			}
		}
	}
	return false
}

// refine splits a block by the signatures of its dirty states.
func (r *refiner) refine(b uint32) error {
	if r.branching {
		r.sortMarked(b) // so that inert successors come first
	}
	marked := r.marked(b)
	r.signatures.reset()
	r.keys = r.keys[:0]
	for _, s := range marked {
		if err := memory.Double(&r.signatures.pairs, int(r.First[s+1]-r.First[s])); err != nil {
			return err
		}
		r.keys = append(r.keys, r.key(s, b))
	}
	r.spent += int(r.dirt[b].cost)
	r.dirt[b] = dirt{}

	firstNew := uint32(len(r.blocks))
	r.split(b, r.keys, r.signatures.highest())
	r.dirt = append(r.dirt, make([]dirt, len(r.blocks)-len(r.dirt))...)
	r.soilPredecessors(b, firstNew)
	return nil
}

// key returns the number of a dirty state's signature. Clean states have key 0.
func (r *refiner) key(s, b uint32) uint32 {
	signature := r.signatures.scratch[:0]
	own := r.blocks[b]
	for t, end := r.span(s); t < end; t++ {
		action, to := r.Action[t], r.To[t]
		target := r.blockOf[to]
		if action == tau && target == b && r.branching {
			action, target = inert, 0
			if at := r.place[to]; at < own.marked {
				target = r.keys[at-own.begin]
			}
		}
		signature = append(signature, pair(action, target))
	}
	slices.Sort(signature)
	signature = slices.Compact(signature)
	r.signatures.scratch = signature
	// Only the successor with the highest key can have the others in its signature.
	if n := len(signature) - 1; n >= 0 && signature[n] > pair(inert, 0) {
		if key := uint32(signature[n]); r.signatures.includes(key, signature[:n]) {
			return key
		}
	}
	return r.signatures.intern(signature)
}

// soilPredecessors marks the states with a step into a block that has just left b.
// The steps that were inert in b are in the signatures already.
func (r *refiner) soilPredecessors(b, firstNew uint32) {
	moved := r.keys[:0] // a copy, as marking reorders a block
	for c := firstNew; int(c) < len(r.blocks); c++ {
		moved = append(moved, r.members(c)...)
	}
	for _, s := range moved {
		for _, from := range r.into.internal(s) {
			if c := r.blockOf[from]; !r.branching || c != b && c < firstNew {
				r.soil(from)
			}
		}
		first, end := r.into.visible(s)
		for _, from := range r.into.from[first:end] {
			r.soil(from)
		}
	}
	r.keys = moved
}

// A signatureTable numbers sorted signatures from 1.
type signatureTable struct {
	pairs   []uint64
	ends    []uint32 // signature k is pairs[ends[k-1]:ends[k]]
	slots   []uint32 // open addressing, at most half full
	scratch []uint64
}

func (t *signatureTable) reset() {
	t.pairs, t.ends, t.slots = t.pairs[:0], append(t.ends[:0], 0), zeroed(t.slots, 8)
}

func (t *signatureTable) highest() uint32 { return uint32(len(t.ends) - 1) }

func (t *signatureTable) at(key uint32) []uint64 { return t.pairs[t.ends[key-1]:t.ends[key]] }

func (t *signatureTable) includes(key uint32, pairs []uint64) bool {
	signature := t.at(key)
	for _, p := range pairs {
		i, found := slices.BinarySearch(signature, p)
		if !found {
			return false
		}
		signature = signature[i+1:]
	}
	return true
}

func (t *signatureTable) intern(signature []uint64) uint32 {
	slot := t.slot(signature)
	if *slot != 0 {
		return *slot
	}
	t.pairs = append(t.pairs, signature...)
	t.ends = append(t.ends, uint32(len(t.pairs)))
	*slot = t.highest()
	if 2*len(t.ends) > len(t.slots) {
		t.slots = zeroed(t.slots, 4*len(t.slots))
		for key := uint32(1); key <= t.highest(); key++ {
			*t.slot(t.at(key)) = key
		}
	}
	return t.highest()
}

// slot returns where a signature's key is, or belongs.
func (t *signatureTable) slot(signature []uint64) *uint32 {
	hash := uint64(0)
	for _, p := range signature {
		hash = (hash ^ p + 1) * 0x9e3779b97f4a7c15
		hash ^= hash >> 32
	}
	for mask := uint64(len(t.slots) - 1); ; hash++ {
		if slot := &t.slots[hash&mask]; *slot == 0 || slices.Equal(t.at(*slot), signature) {
			return slot
		}
	}
}
