package bpmc_test

import (
	"strings"
	"testing"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/bpmc/disk"
)

// closedTo is a program that blocks some events until the world has sent "open" and it has said "opened".
func closedTo(events ...bp.Event) *bp.Program {
	return inWorld(program(func(t *bp.Thread) {
		t.Sync(bp.WaitFor("open"), bp.Block(events...))
		t.Sync(bp.Request("opened"), bp.Block(events...))
	}), bp.Environment(), requests("open"))
}

// attentive sends the events in turn. It listens to the program too, so each of its backlogs is followed.
func attentive(events ...bp.Event) body {
	return func(t *bp.Thread) {
		for _, e := range events {
			t.Sync(bp.Request(e), bp.WaitFor("never"))
		}
	}
}

// beside returns p with one more b-thread.
func beside(p *bp.Program, b body) *bp.Program {
	p.Add("beside", b)
	return p
}

func TestBacklogsThatKeepRunWithinTheModel(t *testing.T) {
	button := always(bp.Request("press"), bp.WaitFor("place"))
	for name, c := range map[string]struct {
		p       *bp.Program
		senders []body
	}{
		"the oldest event goes first": {closedTo("place", "cancel"), []body{attentive("place", "cancel")}},
		"repeats are counted":         {closedTo("place"), []body{attentive("place", "place", "place")}},
		"presses of a button are not": {closedTo("place", "press"), []body{attentive("place", "place"), button}},
		"nor if it is always blocked": {beside(closedTo("place"), always(bp.Block("press"))), []body{attentive("place", "place"), button}},
		"a child sends after its parent": {closedTo("place", "cancel"), []body{func(t *bp.Thread) {
			attentive("place")(t)
			t.Spawn("child", attentive("cancel"))
		}}},
		"sending early is pruned": {closedTo("place"), []body{func(t *bp.Thread) {
			if t.Sync(bp.Request("place"), bp.WaitFor("opened")) == "place" {
				t.PruneNow()
			}
		}}},
	} {
		t.Run(name, func(t *testing.T) {
			if res := verify(t, inWorld(c.p, bp.Environment(), c.senders...), brief); res.Verdict != bpmc.Verified {
				t.Errorf("got %v", res)
			}
		})
	}
}

func TestBacklogsThatTakeRunOutOfTheModel(t *testing.T) {
	twiceIfEarly := func(t *bp.Thread) {
		if t.Sync(bp.Request("place"), bp.WaitFor("opened")) == "place" {
			t.Sync(bp.Request("place"), bp.WaitFor("opened"))
		} else {
			t.Sync(bp.Request("place"))
		}
	}
	paysUntilItPlaces := func(t *bp.Thread) {
		for again := true; again; {
			t.Label()
			again = t.Sync(bp.Request("place", "pay")) == "pay"
		}
		requests("pay", "cancel")(t)
	}
	timer := func(t *bp.Thread) { t.Sync(after("place")) }
	for name, c := range map[string]struct {
		p       *bp.Program
		senders []body
		late    string
	}{
		"after an event that the model has":  {closedTo("place"), []body{requests("place", "ping", "cancel"), always(bp.Request("ping"))}, "cancel"},
		"after what is a button no longer":   {beside(closedTo(), always(bp.Block("place", "pay"))), []body{paysUntilItPlaces}, "cancel"},
		"an event waits twice":               {closedTo("place"), []body{twiceIfEarly}, "place"},
		"the program requests the event too": {beside(closedTo("place"), requests("place")), []body{requests("place")}, "place"},
		"a timer brings the event too":       {beside(closedTo("place"), timer), []body{requests("place")}, "place"},
	} {
		t.Run(name, func(t *testing.T) {
			res := verify(t, inWorld(c.p, bp.Environment(), c.senders...), brief)
			if res.Verdict != bpmc.Incomplete || !strings.Contains(res.Reason, "so "+c.late+" could happen") {
				t.Errorf("got %v", res)
			}
		})
	}
}

func TestBacklogsAreFollowedInAStoreWhenTheGraphDoesNotFit(t *testing.T) {
	p := atTheFarCorner(func(t *bp.Thread) { t.Sync(bp.WaitFor("open"), bp.Block("place")) })
	store, err := disk.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	p = inWorld(p, bp.Environment(), requests("open"), attentive("place"))
	if res := verify(t, p, bpmc.Options{Store: store, MaxMemory: 300 << 10, Workers: 1}); res.Verdict != bpmc.Verified {
		t.Errorf("got %v", res)
	}
}

func TestASpentChoiceThatHidesNoRunCastsNoDoubt(t *testing.T) {
	gateway := automaton(edge{"open", "yes", "open"}, edge{"open", "no", "closed"})

	// No fairness condition speaks of what is given up.
	deaf := program(requests("ask"), always(bp.Block("no")))
	opts := bpmc.Options{LTL: formulas("<>ask"), Fairness: []bpmc.Fair{bpmc.Weak("ask")}}
	if res := verify(t, inWorld(deaf, bp.HeldBack(), gateway), opts); res.Verdict != bpmc.Verified {
		t.Errorf("with no fairness to it: got %v", res)
	}

	// Only "yes" can put off the timer that lifts the block, and that has been given up.
	slow := program(func(t *bp.Thread) {
		for again := true; again; {
			t.Label()
			again = t.Sync(bp.WaitFor("yes"), bp.Block("no"), after("late")) == "yes"
		}
	})
	opts = bpmc.Options{LTL: formulas("<>(yes || late)"), Fairness: []bpmc.Fair{bpmc.Weak("yes")}}
	if res := verify(t, inWorld(slow, bp.HeldBack(), gateway), opts); res.Verdict != bpmc.Verified {
		t.Errorf("with a timer: got %v", res)
	}
}
