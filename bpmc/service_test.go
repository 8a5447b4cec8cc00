package bpmc_test

import (
	"context"
	"testing"
	"time"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/lts"
)

func after(event bp.Event) bp.Clause { return bp.After(time.Minute, event) }

// hotUntil is hot until a Sync returns something other than "noise".
func hotUntil(clauses ...bp.Clause) body {
	return func(t *bp.Thread) {
		for again := true; again; {
			t.Label()
			t.MarkHot()
			again = t.Sync(clauses...) == "noise"
		}
	}
}

func noisy(p *bp.Program) *bp.Program {
	return inWorld(p, bp.Environment(), always(bp.Request("noise")))
}

func TestTimers(t *testing.T) {
	waiter := hotUntil(after("late"))
	echo := func(t *bp.Thread) {
		for {
			t.Label()
			t.Sync(bp.WaitFor("noise"))
			t.Sync(bp.Request("echo"))
		}
	}
	flicker := func(t *bp.Thread) {
		for {
			t.Label()
			t.Sync(bp.WaitFor("noise"), bp.Block("late"))
			t.Sync(bp.WaitFor("noise"))
		}
	}
	for name, c := range map[string]struct {
		p    *bp.Program
		want string
	}{
		"fires with no fairness declared":   {program(waiter), "verified 2/1"},
		"whatever the world does":           {noisy(program(waiter)), "verified 2/3"},
		"and the program answers":           {noisy(program(waiter, echo)), "verified 4/5"},
		"even if the environment blocks it": {inWorld(program(waiter), bp.Environment(), always(bp.Block("late"))), "verified 2/1"},
		"in a spawned b-thread":             {noisy(program(func(t *bp.Thread) { t.Spawn("child", waiter) })), "verified 2/3"},
		"but not if it stays blocked":       {program(waiter, always(bp.Block(bp.Where(func(string) bool { return true })))), "hot end []"},
		"nor if it is set anew":             {noisy(program(hotUntil(after("late"), bp.WaitFor("noise")))), "hot cycle [] [noise]"},
		"nor while the program is busy":     {program(waiter, always(bp.Request("own"))), "hot cycle [] [own]"},
		"ends a blocked request":            {program(requests("go"), func(t *bp.Thread) { t.Sync(after("late"), bp.Block("go")) }), "verified 3/2"},
		"can come before what is due first": {program(func(t *bp.Thread) {
			if t.Sync(bp.After(time.Second, "soon"), bp.After(time.Hour, "late")) == "late" {
				t.MarkBad("")
			}
		}), "bad state [late]"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, c.p, brief, c.want) })
	}

	// It is enough to be unblocked now and then, but the world may fall silent while it is not.
	expect(t, noisy(program(waiter, flicker)), briefly(bpmc.Options{Fairness: []bpmc.Fair{bpmc.Weak("noise")}}), "verified 4/5")
	expect(t, noisy(program(waiter, flicker)), brief, "hot end []")

	p := noisy(program(func(t *bp.Thread) { t.Sync(after("late")) }))
	if res := verify(t, p, bpmc.Options{LTL: formulas("<>late")}); res.Verdict != bpmc.Verified {
		t.Errorf("LTL knows no timer: %v", res)
	}
	res := expect(t, noisy(program(hotUntil(after("late"), bp.WaitFor("noise")), func(t *bp.Thread) { t.Sync(bp.WaitFor("late")); t.MarkBad("") })), brief, "bad state [late]")
	mentions(t, res.String(), "late  by t0")
	refuse(t, inWorld(program(), bp.Environment(), waiter), brief, bp.ErrMisuse, "the environment has no timers")
}

type charge struct{ ID int }

// withEffect gives each charge the outcomes that a function lists. Its call must never be made.
func withEffect(t *testing.T, p *bp.Program, outcomes func(charge) []bp.Event) *bp.Program {
	bp.Effect(p, outcomes, func(context.Context, charge, string) bp.Event { t.Error("the effect was called"); return nil })
	return p
}

func yesOrNo(charge) []bp.Event { return []bp.Event{"yes", "no"} }

func TestEffects(t *testing.T) {
	payer := func(t *bp.Thread) { t.Sync(bp.Request(charge{1})); hotUntil(bp.WaitFor("yes", "no"))(t) }
	optimist := func(t *bp.Thread) { t.Sync(bp.Request(charge{1})); hotUntil(bp.WaitFor("yes"))(t) }
	twice := func(t *bp.Thread) {
		requests(charge{1}, charge{2})(t)
		hotUntil(bp.WaitFor("yes", "no"))(t)
		hotUntil(bp.WaitFor("yes", "no"))(t)
	}
	deaf := func(t *bp.Thread) { t.Sync(bp.WaitFor("yes"), bp.Block("no", "go")) }
	for name, c := range map[string]struct {
		p     *bp.Program
		want  string
		words string
	}{
		"an outcome comes":                  {program(payer), "verified 3/3", ""},
		"whatever the world does":           {noisy(program(payer)), "verified 3/5", ""},
		"each is tried":                     {program(optimist), "hot end [{1} no]", "by effect charge"},
		"each call has its own":             {program(twice), "verified 5/6", ""},
		"it may be the one that is blocked": {program(payer, deaf), "hot end [{1}]", "effect charge may have returned no, which t1 (service_test.go:"},
		"which can be a deadlock":           {program(requests(charge{1}, "go"), deaf), "deadlock [{1}]", "may have returned no"},
	} {
		t.Run(name, func(t *testing.T) {
			mentions(t, expect(t, withEffect(t, c.p, yesOrNo), brief, c.want).String(), c.words)
		})
	}
	expect(t, withEffect(t, program(requests(charge{1})), nil), brief, "verified 2/1")
}

func TestFairnessDoesNotBringWhatWasGivenUpForABlockedEvent(t *testing.T) {
	ask := func(then body) body { return func(t *bp.Thread) { t.Sync(bp.Request(charge{1})); then(t) } }
	deaf := ask(hotUntil(bp.WaitFor("yes"), bp.Block("no")))
	slow := ask(func(t *bp.Thread) {
		hotUntil(bp.WaitFor("yes"), bp.Block("no"), after("late"))(t)
	})
	called := func(p *bp.Program) *bp.Program { return withEffect(t, p, yesOrNo) }
	gateway := func(t *bp.Thread) { t.Sync(bp.Request("yes", "no")) }
	ticking := always(after("tick"))
	for name, c := range map[string]struct {
		p     *bp.Program
		doubt string
	}{
		"an outcome":                   {called(program(deaf)), "may return no in place of yes"},
		"while others go on":           {called(noisy(program(deaf, ticking))), "may return no in place of yes"},
		"a sender's choice":            {inWorld(program(deaf), bp.Environment(), gateway), "may send no in place of yes"},
		"even if it is held back":      {inWorld(program(deaf), bp.HeldBack(), gateway), "may send no in place of yes"},
		"and so never sends again":     {inWorld(program(deaf), bp.HeldBack(), always(bp.Request("yes", "no"))), "may send no in place of yes"},
		"blocked only for a while":     {called(noisy(program(slow, ticking))), ""},
		"a sender that can send again": {inWorld(program(deaf), bp.Environment(), always(bp.Request("yes", "no"))), ""},
		"one that would not send it":   {inWorld(program(deaf), bp.Environment(), gateway, always(bp.Block("no"))), ""},
	} {
		t.Run(name, func(t *testing.T) {
			for _, fair := range []bpmc.Fair{bpmc.Weak("yes"), bpmc.StrongThreads(), bpmc.StrongGlobal()} {
				res := verify(t, c.p, briefly(bpmc.Options{Fairness: []bpmc.Fair{fair}}))
				if res.Verdict == bpmc.Violated || (res.Verdict == bpmc.Verified) != (c.doubt == "") {
					t.Fatalf("under %v got %v", fair, res)
				}
				mentions(t, res.Reason, c.doubt)
			}
		})
	}

	cold := called(program(ask(always(bp.Block("no")))))
	res := verify(t, cold, bpmc.Options{LTL: formulas("<>yes"), Fairness: []bpmc.Fair{bpmc.Weak("yes")}})
	if res.Verdict != bpmc.Incomplete {
		t.Errorf("a formula: got %v", res)
	}
}

func TestEffectsThatCannotBeModelledAreRefused(t *testing.T) {
	one := program(requests(charge{1}))
	refuse(t, withEffect(t, inWorld(one, bp.Environment(), requests("yes")), yesOrNo), brief, bp.ErrMisuse, "yes is an outcome of effect charge", `"world 0"`)
	refuse(t, withEffect(t, program(requests(charge{1}), always(after("no"))), yesOrNo), brief, bp.ErrMisuse, "no is an outcome", `"t1"`)
	overlapping := func(c charge) []bp.Event { return []bp.Event{c.ID, "failed"} }
	refuse(t, withEffect(t, program(requests(charge{1}, charge{2})), overlapping), brief, bp.ErrMisuse, "the outcome failed in common")
	refuse(t, withEffect(t, program(always(bp.Request(charge{1}))), yesOrNo), brief, bp.ErrMisuse, "more than 1,000 of its calls")
	refuse(t, withEffect(t, one.Clone(), func(charge) []bp.Event { panic("planted") }), brief, bp.ErrMisuse, "planted")
}

func TestExportsHaveTimersAndOutcomes(t *testing.T) {
	p := withEffect(t, program(func(t *bp.Thread) { t.Sync(bp.Request(charge{1})); t.Sync(bp.WaitFor("yes", "no"), after("late")) }), yesOrNo)
	graph, err := bpmc.Graph(t.Context(), p, brief)
	if err != nil || graph.NumTransitions() != 6 {
		t.Fatalf("got %v, %v", graph, err)
	}
	network, err := bpmc.Network(t.Context(), p, brief)
	if err != nil {
		t.Fatal(err)
	}
	if product, err := network.Product(t.Context(), lts.Options{}); err != nil || product.NumTransitions() != 6 {
		t.Errorf("got %v, %v", product, err)
	}
}

func TestAnIsolatedFailureIsStillAViolation(t *testing.T) {
	for want, failing := range map[string]body{
		"panic [a]":     func(t *bp.Thread) { t.Sync(bp.WaitFor("a")); panic("planted") },
		"bad state [a]": func(t *bp.Thread) { t.Sync(bp.WaitFor("a")); t.MarkBad("") },
	} {
		expect(t, program(requests("a", "b"), func(t *bp.Thread) { t.Spawn("order", failing, bp.Isolated()) }), brief, want)
	}
}

func TestTheKeyOfAKeyedIsPartOfAState(t *testing.T) {
	p := program(requests(charge{1}, charge{2}, charge{3}), func(t *bp.Thread) {
		for id := 1; ; id++ {
			t.Label()
			bp.Await[charge](t, bp.WaitFor(bp.Keyed(func(c charge) int { return c.ID }, id)))
			if id == 3 {
				t.MarkBad("")
			}
		}
	})
	expect(t, p, brief, "bad state [{1} {2} {3}]")
}
