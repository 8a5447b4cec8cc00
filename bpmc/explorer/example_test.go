package explorer_test

import (
	"context"
	"fmt"
	"log"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc/explorer"
)

type Take struct{ Phil, Fork int }
type Drop struct{ Phil, Fork int }

func philosophers(n int) *bp.Program {
	p := bp.New()
	for i := range n {
		left, right := i, (i+1)%n
		p.Add(fmt.Sprint("philosopher ", i), func(t *bp.Thread) {
			for {
				t.Sync(bp.Request(Take{i, left}))
				t.Sync(bp.Request(Take{i, right}))
				t.Sync(bp.Request(Drop{i, left}))
				t.Sync(bp.Request(Drop{i, right}))
			}
		}, bp.Stateless())
	}
	for i := range n {
		before := (i + n - 1) % n
		taken, dropped := bp.AnyOf(Take{i, i}, Take{before, i}), bp.AnyOf(Drop{i, i}, Drop{before, i})
		p.Add(fmt.Sprint("fork ", i), func(t *bp.Thread) {
			for {
				t.Sync(bp.WaitFor(taken))
				t.Sync(bp.WaitFor(dropped), bp.Block(taken))
			}
		}, bp.Stateless())
	}
	return p
}

func ExampleServe() {
	ctx, p := context.Background(), philosophers(3)
	if err := explorer.Serve(ctx, p, explorer.Options{Address: "8080"}); err != nil {
		log.Fatal(err)
	}
}
