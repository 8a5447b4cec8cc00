// First is the program of the README.
package main

import (
	"context"
	"fmt"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

func main() {
	p := bp.New()
	for _, water := range []string{"hot", "cold"} {
		p.Add(water+" tap", func(t *bp.Thread) {
			for range 3 {
				t.Sync(bp.Request(water))
			}
		})
	}
	p.Add("cold after hot", func(t *bp.Thread) {
		for {
			t.Sync(bp.WaitFor("hot"))
			t.Sync(bp.WaitFor("cold"), bp.Block("hot"))
		}
	}, bp.Stateless())

	res, err := bpmc.Verify(context.Background(), p, bpmc.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(res)
}
