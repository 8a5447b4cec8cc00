package mucalc_test

import (
	"context"
	"fmt"

	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/mucalc"
)

func ExampleCheck() {
	var b lts.Builder
	b.Add(0, "send", 1)
	b.Add(1, "lose", 1)
	b.Add(1, "deliver", 0)
	channel, ctx := b.Build(), context.Background()

	inevitable := mucalc.MustParse("[true*.send] mu X. [!deliver]X && <true>true")
	result, err := mucalc.Check(ctx, channel, inevitable, lts.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(result.Holds)
	fmt.Print(result.Trace)
	// Output:
	// false
	// counterexample
	//   1  send
	// and then, for ever:
	//   2  lose
}

func ExampleFormula_RespectsBranching() {
	fmt.Println(mucalc.MustParse("[true*.a]<true*.b>true").RespectsBranching())
	fmt.Println(mucalc.MustParse("[true*.a]<b>true").RespectsBranching())
	// Output:
	// <nil>
	// formula:1:10: <b>true may tell apart systems that differ only in internal steps: the step b must follow a repetition that allows internal ones, as in true*.a or (!b)*.a
}
