package tracefile_test

import (
	"context"
	"log"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/lts/trace/tracefile"
)

func ExampleSave() {
	p := bp.New()
	p.Add("torn", func(t *bp.Thread) { t.Sync(bp.Request("go"), bp.Block("go")) })
	res, err := bpmc.Verify(context.Background(), p, bpmc.Options{})
	if res.Verdict == bpmc.Violated {
		err = tracefile.Save("counterexample.html", res.Violation.Trace)
	}
	if err != nil {
		log.Fatal(err)
	}
}
