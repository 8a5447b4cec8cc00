package bisim

import (
	"context"
	"math"
	"math/rand/v2"
)

// A challenger refines a partition to branching or weak bisimulation, at a cost for
// each split that follows the smaller of its two halves. That is the method of Groote,
// Jansen, Keiren and Wijs. It takes over where long paths of internal steps make the
// other refiners pass over a whole block for each state that leaves it.
//
// A challenge is all the transitions with one action from one block to one block. A
// state of the first block answers it if it can take such a step after inert ones or,
// under weak bisimulation, if it has such a weak step. The invariant is that every state
// answers each challenge of its block that is not pending. So when none is pending, the
// partition is a bisimulation.
//
// Internal steps must lead to lower states.
type challenger struct {
	Graph
	*partition
	weak   *weakSteps   // nil under branching bisimulation
	source []uint32     // by transition
	into   predecessors // tagged with their numbers

	// inertSteps counts each state's internal steps within its block. A state with
	// none is a bottom state, and every state has inert steps to one.
	inertSteps []uint32
	bottoms    bottomStates

	challenges *partition // of the transitions
	pending    []bool     // by challenge
	// wasted is the work spent on a challenge since it last split a block. The least
	// goes first, so one that is costly and idle waits for a run of small splits to end.
	wasted []uint32
	queue  worklist
	// dice picks among equals. In the order of the input, the challenges of a chain
	// might each take one state off its end, where at random they halve it.
	dice *rand.Rand
	// watchers lists, by block, the answered challenges that a split of it puts in doubt.
	watchers [][]uint32

	work, deadline int // the search in hand gives up when work passes deadline

	// Scratch space.
	direct, found, counted stateSet
	unanswered             []uint32 // of a counted state, the inert steps that may yet answer
	touched, moved         []uint32
}

// A challenge is as its transitions have it.
type challenge struct {
	block, action, target uint32
	transitions           []uint32
}

// refineByChallenges refines p, whose blocks must be unions of classes. It reports
// whether it came to the end within a limit on its work.
func refineByChallenges(ctx context.Context, g Graph, weak bool, p *partition, limit int) (done bool, err error) {
	const transitionBytes, stateBytes = 36, 80 // what a challenger takes before its first step
	if err := g.room(transitionBytes, stateBytes); err != nil {
		return false, err
	}
	return newChallenger(g, weak, p).refine(ctx, limit)
}

func (r *challenger) refine(ctx context.Context, limit int) (done bool, err error) {
	for !r.queue.empty() && !r.finished() {
		if err := ctx.Err(); err != nil || r.work > limit {
			return false, err
		}
		r.settle(r.queue.popAny(r.dice))
	}
	return true, nil
}

func newChallenger(g Graph, weak bool, p *partition) *challenger {
	r := &challenger{
		Graph:      g,
		partition:  p,
		source:     make([]uint32, len(g.To)),
		into:       g.predecessors(identity(len(g.To))),
		inertSteps: make([]uint32, g.states()),
		bottoms:    bottomStates{make([][]uint32, len(p.blocks)), make([]uint32, g.states())},
		challenges: newPartition(len(g.To)),
		dice:       rand.New(rand.NewPCG(1, 1)), //nolint:gosec // results must repeat
		watchers:   make([][]uint32, len(p.blocks)),
		direct:     newStateSet(g.states()),
		found:      newStateSet(g.states()),
		counted:    newStateSet(g.states()),
		unanswered: make([]uint32, g.states()),
	}
	if weak {
		r.weak = newWeakSteps(r)
	}
	byAction := map[uint32][]uint32{}
	var actions []uint32
	for s := range uint32(g.states()) {
		for t, end := g.span(s); t < end; t++ {
			r.source[t] = s
			if byAction[g.Action[t]] == nil {
				actions = append(actions, g.Action[t])
			}
			byAction[g.Action[t]] = append(byAction[g.Action[t]], t)
		}
	}
	for _, action := range actions {
		r.separate(byAction[action])
	}
	for b := range uint32(len(p.blocks)) {
		r.open(b)
	}
	return r
}

// open counts the inert steps of a new block, and gives it challenges of its own.
func (r *challenger) open(b uint32) {
	r.moved = r.moved[:0]
	for _, s := range r.members(b) {
		r.inertSteps[s] = 0
		for t, end := r.span(s); t < end; t++ {
			r.moved = append(r.moved, t)
			if r.Action[t] == tau && r.blockOf[r.To[t]] == b {
				r.inertSteps[s]++
			}
		}
		if r.inertSteps[s] == 0 {
			r.bottoms.add(b, s)
		}
	}
	r.separate(r.moved)
	r.moved = r.moved[:0]
	for _, s := range r.members(b) {
		r.moved = append(r.moved, r.into.allTags(s)...)
	}
	r.separate(r.moved)
}

// separate parts some transitions from the others of their challenges. Both parts
// are then pending.
func (r *challenger) separate(transitions []uint32) {
	r.touched = r.touched[:0]
	for _, t := range transitions {
		id := r.challenges.blockOf[t]
		if len(r.challenges.marked(id)) == 0 {
			r.touched = append(r.touched, id)
		}
		r.challenges.mark(t)
	}
	for _, id := range r.touched {
		r.wake(id)
		if fresh, parted := r.challenges.splitMarked(id); parted {
			r.wake(fresh)
		}
	}
}

// wake makes a challenge pending.
func (r *challenger) wake(id uint32) {
	if int(id) == len(r.pending) {
		r.pending = append(r.pending, false)
		r.wasted = append(r.wasted, 0)
	}
	if !r.pending[id] {
		r.pending[id] = true
		r.queue.push(id, levelOf(r.wasted[id]))
	}
}

// settle splits a challenge's block into the states that answer it and the others.
func (r *challenger) settle(id uint32) {
	r.pending[id] = false
	transitions := r.challenges.members(id)
	t := transitions[0]
	c := challenge{r.blockOf[r.source[t]], r.Action[t], r.blockOf[r.To[t]], transitions}
	if len(r.members(c.block)) == 1 || c.action == tau && c.target == c.block {
		return
	}
	before := r.work
	limit := math.MaxInt
	if r.wasted[id] == 0 { // a new challenge that proves costly lets the other new ones go first
		limit = firstAllowance
	}
	if !r.findEitherHalf(c, limit) {
		r.wasted[id] = uint32(r.work - before)
		r.wake(id)
		return
	}
	// An inert path is lost when its own block splits, and a weak step when its target does.
	watched := c.block
	if r.weak != nil {
		watched = c.target
	}
	r.watchers[watched] = append(r.watchers[watched], id)

	for _, s := range r.found.list {
		if r.blockOf[s] == c.block {
			r.mark(s)
		}
	}
	fresh, parted := r.splitMarked(c.block)
	if parted {
		r.wasted[id] = 0
	}
	r.wasted[id] = uint32(min(int(r.wasted[id])+r.work-before, math.MaxInt32))
	if parted {
		r.detach(fresh, c.block)
	}
}

// detach restores the invariant after a block has left another.
func (r *challenger) detach(fresh, old uint32) {
	for _, id := range r.watchers[old] {
		r.wake(id)
	}
	r.watchers[old] = r.watchers[old][:0]
	r.watchers = append(r.watchers, nil)
	r.bottoms.lists = append(r.bottoms.lists, nil)
	for _, s := range r.members(fresh) {
		if r.inertSteps[s] == 0 {
			r.bottoms.remove(old, s)
		}
		for _, from := range r.into.internal(s) {
			if r.blockOf[from] != old {
				continue
			}
			r.inertSteps[from]--
			if r.inertSteps[from] == 0 {
				r.bottoms.add(old, from)
			}
		}
	}
	r.open(fresh)
}
