package search

import (
	"slices"
	"testing"
)

func TestTheDiveGoesOnAloneOnceBreadthFirstHasHadItsStates(t *testing.T) {
	const states = (177_147 - 1) / 2 // 3⁰ + … + 3¹⁰
	res, err := reach(t.Context(), stacks(10, []uint64{1, 2, 3}, nil), Options{InTurns: true, Workers: 1}, 10)
	if err != nil || !res.Whole || res.States != states {
		t.Errorf("got %+v, %v", res, err)
	}
}

func TestBreadthFirstGetsTheMemoryOfADiveThatHasRunOut(t *testing.T) {
	near := slices.Repeat([]uint64{2}, 9)
	m := stacks(30, []uint64{1, 2, 3}, func(stack []uint64) bool { return slices.Equal(stack, near) })
	res, err := Reach(t.Context(), m, Options{InTurns: true, Workers: 1, Stop: goal, MaxMemory: 4 << 20})
	if err != nil || res.Found == nil {
		t.Errorf("got %+v, %v", res, err)
	}
}
