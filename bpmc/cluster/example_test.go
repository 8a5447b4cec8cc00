package cluster_test

import (
	"context"
	"fmt"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/bpmc/cluster"
)

// lamps returns n lamps that each go on and off.
func lamps(n int) *bp.Program {
	p := bp.New()
	for i := range n {
		p.Add(fmt.Sprint("lamp ", i), func(t *bp.Thread) {
			for {
				t.Sync(bp.Request(fmt.Sprint("on ", i)))
				t.Sync(bp.Request(fmt.Sprint("off ", i)))
			}
		}, bp.Stateless())
	}
	return p
}

// This is the whole main function of the binary that every machine runs.
func ExampleMain() {
	cluster.Main(map[string]cluster.Check{
		"lamps": {Program: lamps(36), Options: bpmc.Options{MaxMemory: 8 << 30}},
	})
}

func ExampleCluster_Verify() {
	ctx, checks := context.Background(), map[string]cluster.Check{"lamps": {Program: lamps(36)}}

	c := &cluster.Cluster{Checks: checks, Dir: "/mnt/shared"} // each worker calls c.Work(ctx)
	res, err := c.Verify(ctx, "lamps", cluster.Search{Partitions: 16})
	fmt.Println(res, err)
}
