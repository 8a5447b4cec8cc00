package bpmc_test

import (
	"context"
	"fmt"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

// No option is needed for a program with far too many states to visit.
func ExampleVerify_symbolic() {
	type On struct{ Lamp int }
	type Off struct{ Lamp int }

	p := bp.New()
	for lamp := range 100 {
		p.Add(fmt.Sprint("lamp ", lamp), func(t *bp.Thread) {
			for {
				t.Sync(bp.Request(On{lamp}))
				t.Sync(bp.Request(Off{lamp}))
			}
		})
	}
	res, _ := bpmc.Verify(context.Background(), p, bpmc.Options{})
	fmt.Println(res.Verdict, res.Engine, res.ExactStates)
	// Output: Verified symbolic 1267650600228229401496703205376
}
