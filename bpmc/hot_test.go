package bpmc_test

import (
	"testing"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

func TestHot(t *testing.T) {
	a, c := edge{"hot0", "a", "cold1"}, edge{"hot0", "c", "hot2"}
	b, d := edge{"cold1", "b", "hot2"}, edge{"hot2", "d", "hot0"}
	loops := program(automaton(edge{"hot", "A", "hot"}, edge{"hot", "B", "hot"}))
	waits := program(automaton(edge{"hot", "idle", "hot"}, edge{"hot", "go", "done"}))
	blinks := program(automaton(edge{"hot0", "tick", "hot1"}, edge{"hot1", "tock", "hot0"}, edge{"hot1", "go", "done"}))
	for name, c := range map[string]struct {
		p        *bp.Program
		fairness []bpmc.Fair
		want     string
	}{
		"the cold way tried first": {program(automaton(a, c, b, d)), nil, "hot cycle [] [c d]"},
		"the hot way tried first":  {program(automaton(c, a, b, d)), nil, "hot cycle [] [c d]"},
		"every cycle cools":        {program(automaton(a, b, d)), nil, "verified 3/3"},
		"B unconditionally fair":   {loops, []bpmc.Fair{bpmc.Unconditional("B")}, "hot cycle [] [B]"},
		"a set is one condition":   {loops, []bpmc.Fair{bpmc.Weak(bp.All)}, "hot cycle [] [A]"},
		"one for each event":       {loops, []bpmc.Fair{bpmc.WeakEach(bp.All)}, "hot cycle [] [A B]"},
		"no fairness":              {waits, nil, "hot cycle [] [idle]"},
		"weak, always enabled":     {waits, []bpmc.Fair{bpmc.Weak("go")}, "verified 2/2"},
		"weak, enabled at times":   {blinks, []bpmc.Fair{bpmc.Weak("go")}, "hot cycle [] [tick tock]"},
		"strong, enabled at times": {blinks, []bpmc.Fair{bpmc.StrongEach(bp.Is[string]())}, "verified 3/3"},
		"a pruned event is not enabled": {program(automaton(edge{"hot", "idle", "hot"}, edge{"hot", "go", "dropped"})),
			[]bpmc.Fair{bpmc.Strong("go")}, "hot cycle [] [idle]"},
		"a hot end":                {program(automaton(edge{"0", "a", "hot"})), nil, "hot end [a]"},
		"a hot mark before return": {program(always(bp.Request("a")), (*bp.Thread).MarkHot), nil, "hot cycle [] [a]"},
		"a deadlock is no hot end": {program(func(t *bp.Thread) { t.MarkHot(); t.Sync(bp.Request("a"), bp.Block("a")) }), nil, "deadlock []"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, c.p, bpmc.Options{Fairness: c.fairness}, c.want) })
	}
}

func TestThreadsThatTakeTurnsAtBeingHot(t *testing.T) {
	one := automaton(edge{"hot", "a", "cold"}, edge{"cold", "b", "hot"})
	two := automaton(edge{"cold", "a", "hot"}, edge{"hot", "b", "cold"})
	res := expect(t, program(one, two), bpmc.Options{}, "hot cycle [] [a b]")
	mentions(t, res.String(), "take turns", "HotPerThread")
	expect(t, program(one, two), bpmc.Options{HotPerThread: true}, "verified 2/2")

	res = expect(t, program(one, two, automaton(edge{"0", "c", "hot"}, edge{"hot", "d", "hot"})), bpmc.Options{}, "hot cycle [c] [d]")
	if res.Violation.Thread != "t0" && res.Violation.Thread != "t2" {
		t.Errorf("blamed %q", res.Violation.Thread)
	}
	mentions(t, res.String(), "stays hot all the way round")
}

func TestHotCycleAmongEndlessStates(t *testing.T) {
	p := program(automaton(edge{"hot", "idle", "hot"}), func(t *bp.Thread) {
		bp.Loop(t, 0, func(n int) (int, bool) { t.Sync(bp.Request("count")); return n + 1, true })
	})
	expect(t, p, bpmc.Options{MaxStates: 100}, "hot cycle [] [idle]")
	expect(t, p, bpmc.Options{MaxStates: 100, Fairness: []bpmc.Fair{bpmc.Weak("count")}}, "incomplete")
}
