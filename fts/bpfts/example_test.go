package bpfts_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/fts/bpfts"
	"github.com/plait-go/plait/fts/feature"
)

func Example() {
	ctx := context.Background()
	base := bp.New()
	base.Add("door", func(t *bp.Thread) { t.Sync(bp.Request("open")) })

	p := bpfts.New(base, feature.Model{Constraint: feature.MustParse("key => lock")})
	p.Add(feature.Name("lock"), "lock", func(t *bp.Thread) { t.Sync(bp.WaitFor("unlock"), bp.Block("open")) })
	p.Add(feature.Name("key"), "key", func(t *bp.Thread) { t.Sync(bp.Request("unlock")) })

	family, err := p.Build(ctx, bpfts.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("deadlock in", family.Deadlock.Products)
	for _, t := range family.FTS.Transitions {
		fmt.Println(t)
	}
	// Output:
	// deadlock in 1 product: lock and not key
	// s0 -> s1 [open | not lock]
	// s0 -> s2 [unlock | key]
	// s2 -> s1 [open | True]
}
