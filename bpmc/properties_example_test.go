package bpmc_test

import (
	"context"
	"fmt"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/ltl"
	"github.com/plait-go/plait/lts/mucalc"
)

type (
	Enter struct{ Who string }
	Leave struct{ Who string }
)

// room lets Ann and Bob in, one at a time.
func room() *bp.Program {
	p := bp.New()
	for _, who := range []string{"ann", "bob"} {
		p.Add(who, func(t *bp.Thread) {
			for {
				t.Sync(bp.Request(Enter{who}))
				t.Holds(who + "In")
				t.Sync(bp.Request(Leave{who}), bp.Block(bp.Is[Enter]()))
			}
		}, bp.Stateless())
	}
	return p
}

// Weak fairness does not get Ann in: while Bob is inside, she is not enabled.
func ExampleVerify_ltl() {
	ctx := context.Background()
	opts := bpmc.Options{
		LTL: []*ltl.Formula{
			ltl.MustParse("[]!(annIn && bobIn)"),
			ltl.LeadsTo(bpmc.Happens(bp.Is[Leave]()), bpmc.Holds("annIn")),
		},
		Fairness: []bpmc.Fair{bpmc.WeakThreads()},
	}
	res, _ := bpmc.Verify(ctx, room(), opts)
	fmt.Println(res)

	opts.Fairness = []bpmc.Fair{bpmc.StrongThreads()}
	res, _ = bpmc.Verify(ctx, room(), opts)
	fmt.Println(res.Verdict)
	// Output:
	// Violated: [](Is[Leave] -> <>annIn) does not hold
	// and then, for ever:
	//   1  Enter{Who:bob}  by bob  bob: (holds: bobIn)
	//   2  Leave{Who:bob}  by bob
	// Verified: []!(annIn && bobIn)
	// Violated: [](Is[Leave] -> <>annIn)
	// Verified
}

// A name in a parsed formula can stand for any set.
func ExampleHappens() {
	f, _ := ltl.ParseWith("[]<>move", func(name string) (*ltl.Formula, error) {
		if name == "move" {
			return bpmc.Happens(bp.AnyOf(bp.Is[Enter](), bp.Is[Leave]())), nil
		}
		return ltl.Prop(name), nil
	})
	res, _ := bpmc.Verify(context.Background(), room(), bpmc.Options{LTL: []*ltl.Formula{f}})
	fmt.Println(res.Verdict)
	// Output: Verified
}

func ExampleReaches() {
	res, _ := bpmc.Reaches(context.Background(), room(), bpmc.Happens(Leave{"bob"}), bpmc.Options{})
	fmt.Println(res.Verdict, res.Witness.Path)
	// Output: Verified [{bob} {bob}]
}

// With leaving hidden, the room still lets either in at any time.
func ExampleRefines() {
	ctx := context.Background()
	spec := bp.New()
	spec.Add("anyone may enter", func(t *bp.Thread) {
		for {
			t.Sync(bp.Request(Enter{"ann"}, Enter{"bob"}))
		}
	}, bp.Stateless())
	res, _ := bpmc.Refines(ctx, room(), spec, lts.FailuresDivergences, bp.Is[Leave](), bpmc.Options{})
	fmt.Println(res.Verdict)
	// Output: Verified
}

// Whatever has happened, Ann can still get in.
func ExampleSatisfies() {
	f := mucalc.MustParse("[true*]<true*.Enter{Who:ann}>true")
	res, _ := bpmc.Satisfies(context.Background(), room(), f, nil, bpmc.Options{})
	fmt.Println(res.Verdict)
	// Output: Verified
}

func ExampleSimulate() {
	ctx := context.Background()
	res, _ := bpmc.Simulate(ctx, room(), bpmc.Sampling{Seed: 7, Runs: 10}, bpmc.Options{})
	fmt.Println(res.Verdict, "-", res.Reason)
	// Output: Incomplete - a simulation proves nothing: it made 10 random runs from seed 7
}

func ExampleSample() {
	ctx := context.Background()
	runs, _ := bpmc.Sample(ctx, room(), bpmc.Sampling{Seed: 1, Runs: 2, Steps: 50}, bpmc.Options{})
	fmt.Println(len(runs), len(runs[0]))
	// Output: 2 50
}

// Ann comes only once, so she cannot leave and then enter.
func ExampleCover() {
	ctx, p := context.Background(), room()
	p.Add("once", func(t *bp.Thread) {
		t.Sync(bp.WaitFor(Enter{"ann"}))
		t.Sync(bp.Block(Enter{"ann"}))
	})
	suite, _ := bpmc.Cover(ctx, p, bpmc.EachPair(bp.All), bpmc.Options{})
	fmt.Println(suite)
	// Output:
	// 11 of 12 goals covered by 2 runs, 9 events in all
	//   unreachable: Leave{Who:ann} then Enter{Who:ann}
}

func ExampleConforms() {
	ctx := context.Background()
	log := []bp.Event{Enter{"ann"}, Leave{"ann"}, Enter{"bob"}, Enter{"ann"}}
	res, _ := bpmc.Conforms(ctx, room(), log, nil)
	v := res.Violation
	fmt.Printf("%s: %s forbids it\n", v.Trace.Title, v.Thread)
	// Output: the log departs at event 4, Enter{Who:ann}: bob forbids it
}
