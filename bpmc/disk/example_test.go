package disk_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/bpmc/disk"
)

func Example() {
	dir, err := os.MkdirTemp("", "search")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(dir) //nolint:errcheck // a real search keeps it, to resume from
	ctx, p := context.Background(), counters(4, 9, true, nil)

	store, err := disk.Open(dir)
	if err != nil {
		log.Panic(err)
	}
	res, err := bpmc.Verify(ctx, p, bpmc.Options{Store: store, MaxMemory: 512 << 20})
	fmt.Println(res.Verdict, res.States, err, store.Close())
	// Output: Verified 10000 <nil> <nil>
}
