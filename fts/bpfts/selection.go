package bpfts

import (
	"cmp"
	"slices"

	"github.com/plait-go/plait/fts/internal/products"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/selection"
)

// A member is a b-thread of a state, with the products that have it.
type member struct {
	*learn.Local
	guard products.Set
}

// A candidate is an event, with the products in which it can be selected.
type candidate struct {
	event int32
	when  products.Set
}

// A judgement is global.View's look at a state, for all products at once.
type judgement struct {
	candidates    []candidate
	bad, deadlock products.Set
}

// A judge applies the selection rule of package bp with "the products in which" in
// place of "if". The tests hold it to that rule, product by product.
type judge struct {
	*algebra
	tables  *learn.Tables
	members []member
}

func (j judge) look() (v judgement) {
	marked := func(flags learn.Flags) products.Set {
		return j.some(func(m member) bool { return m.Flags&flags != 0 })
	}
	halted := marked(learn.Panic | learn.PrunedNext) // runs go on past bad states, as in bpmc.Graph

	program := j.side(false)
	panicked := j.minus(program.panics, halted)
	// The world has its turn where the program has no offer.
	world := j.side(true)
	j.addDebts(&world)
	panicked = j.or(panicked, j.minus(j.minus(world.panics, program.offering), halted))
	panicked = j.or(panicked, j.minus(world.abruptPanics, halted))
	halted = j.or(halted, panicked)
	for i := range world.candidates {
		world.candidates[i].when = j.minus(world.candidates[i].when, program.offering)
	}

	index := map[int32]int{}
	for _, c := range slices.Concat(program.candidates, world.candidates, world.abrupt) {
		if i, ok := index[c.event]; ok {
			v.candidates[i].when = j.or(v.candidates[i].when, c.when)
		} else {
			index[c.event], v.candidates = len(v.candidates), append(v.candidates, c)
		}
	}
	for i := range v.candidates {
		v.candidates[i].when = j.minus(v.candidates[i].when, halted)
	}
	v.bad = j.space.Or(marked(learn.Panic|learn.Bad), panicked)
	if idle := j.space.Not(j.space.Or(j.space.Or(halted, v.bad), j.space.Or(program.offering, world.offering))); idle != products.None {
		v.deadlock = j.space.And(idle, j.unexcused())
	}
	return v
}

// some returns the products that have a b-thread for which is holds.
func (j judge) some(is func(member) bool) products.Set {
	set := products.None
	for _, m := range j.members {
		if set != products.Any && is(m) {
			set = j.or(set, m.guard)
		}
	}
	return set
}

func (j judge) answer(m member, e int32) learn.Answer {
	answer, err := j.tables.Answer(m.Local, e)
	products.Must(err)
	return answer
}

// A turn is what one side, the program or its environment, would do.
type turn struct {
	candidates []candidate
	offering   products.Set // in which it offers anything
	panics     products.Set // in which a predicate of Block panics on one of its requests
	// abrupt and abruptPanics are those of the b-threads that do not wait for their side's turn.
	abrupt       []candidate
	abruptPanics products.Set
}

// side works down the priorities. What the environment blocks binds only itself, and
// it knows no priorities.
func (j judge) side(environment bool) (t turn) {
	bidders := slices.DeleteFunc(slices.Clone(j.members), func(m member) bool { return len(m.Requests) == 0 || m.InEnvironment() != environment })
	slices.SortStableFunc(bidders, func(a, b member) int { return cmp.Compare(a.Table.Spec.Priority, b.Table.Spec.Priority) })
	objections := map[int32]objection{}
	blocked := func(e int32) objection {
		if _, ok := objections[e]; !ok {
			objections[e] = j.objection(e, environment)
		}
		return objections[e]
	}
	offering := make([]products.Set, len(bidders))
	outranked, better := products.None, 0
	for i, m := range bidders {
		for ; !environment && j.outranks(bidders[better], m); better++ {
			outranked = j.or(outranked, offering[better])
		}
		for tier := range m.Point.Tiers {
			resorting := j.minus(m.guard, offering[i])
			for _, e := range m.Tier(tier) {
				offer := j.minus(resorting, blocked(e).blocks)
				t.candidates, offering[i] = append(t.candidates, candidate{e, j.minus(offer, outranked)}), j.or(offering[i], offer)
				panics := j.minus(m.guard, j.minus(products.Any, blocked(e).panics))
				t.panics = j.or(t.panics, panics)
				if m.Table.Spec.Abrupt {
					t.abrupt = append(t.abrupt, candidate{e, offer})
					t.abruptPanics = j.or(t.abruptPanics, panics)
				}
			}
		}
		t.offering = j.or(t.offering, offering[i])
	}
	return t
}

// addDebts adds the events of timers and effects to the world's turn. A call counts as
// offering only where none of its outcomes is blocked, since it may have returned that one.
func (j judge) addDebts(world *turn) {
	for _, m := range j.members {
		for _, debt := range m.Debts {
			payable := m.guard
			for _, e := range debt {
				o := j.objection(e, false)
				payable = j.minus(payable, o.blocks)
				world.candidates = append(world.candidates, candidate{e, j.minus(m.guard, o.blocks)})
				world.panics = j.or(world.panics, j.minus(m.guard, j.minus(products.Any, o.panics)))
			}
			world.offering = j.or(world.offering, payable)
		}
	}
}

func (j judge) outranks(a, b member) bool {
	gap := b.Table.Spec.Priority - a.Table.Spec.Priority
	return gap > 0 && gap >= j.tables.Definition.Epsilon
}

type objection struct{ blocks, panics products.Set }

func (j judge) objection(e int32, environment bool) (o objection) {
	for _, m := range j.members {
		if m.InEnvironment() && !environment {
			continue
		}
		if answer := j.answer(m, e); answer&learn.BlockPanics != 0 {
			o.panics = j.or(o.panics, m.guard)
		} else if answer.Blocks() {
			o.blocks = j.or(o.blocks, m.guard)
		}
	}
	return o
}

// unexcused returns the products with a request that is neither made nor blocked by
// a b-thread that marked an end.
func (j judge) unexcused() (set products.Set) {
	requests := func(m member) []int32 { return m.Requests }
	blocks := func(m member, e int32) bool { return j.answer(m, e).Blocks() }
	for claim := range selection.Claims(j.members, requests, blocks) {
		excused := products.None
		for _, m := range claim.Excusers {
			excused = j.or(excused, m.guard)
		}
		set = j.space.Or(set, j.space.Minus(claim.By.guard, excused))
	}
	return set
}
