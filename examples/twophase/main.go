// Twophase verifies two-phase commit: no participant commits while another aborts,
// and all of them decide. A coordinator that trusts a majority breaks it.
package main

import (
	"fmt"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/examples/internal/demo"
)

// A Vote is a participant's answer to the coordinator.
type Vote struct {
	From int
	Yes  bool
}

// An Outcome is what a participant finally does.
type Outcome struct {
	At     int
	Commit bool
}

// The coordinator's decisions.
const commit, abort = "commit", "abort"

// protocol has n participants, and a coordinator that commits on a quorum of yeses.
func protocol(n, quorum int) *bp.Program {
	p := bp.New()
	p.Add("coordinator", func(t *bp.Thread) {
		yes := bp.Where(func(v Vote) bool { return v.Yes })
		for yeses := range quorum {
			t.Label(yeses)
			if t.Sync(bp.WaitFor(yes), bp.Request(abort)) == abort { // it may time out at any moment
				return
			}
		}
		t.Sync(bp.Request(commit))
	})
	for i := range n {
		p.Add(fmt.Sprint("participant ", i), func(t *bp.Thread) {
			t.MarkHot()
			heard := t.Sync(bp.Request(Vote{i, true}, Vote{i, false}), bp.WaitFor(commit, abort))
			if heard == (Vote{i, true}) {
				t.MarkHot()
				heard = t.Sync(bp.WaitFor(commit, abort))
			}
			t.MarkHot()
			t.Label()
			t.Sync(bp.Request(Outcome{i, heard == commit}))
		})
	}
	p.Add("agreement", func(t *bp.Thread) {
		first := t.Sync(bp.WaitFor(bp.Is[Outcome]())).(Outcome).Commit
		t.Label(first)
		t.Sync(bp.WaitFor(bp.Where(func(o Outcome) bool { return o.Commit != first })))
		t.MarkBad("one participant has committed and another has aborted")
	})
	return p
}

func main() {
	demo.Verify("commit when all 4 say yes", protocol(4, 4), bpmc.Options{})
	demo.Verify("commit when 3 of 4 say yes", protocol(4, 3), bpmc.Options{})
}
