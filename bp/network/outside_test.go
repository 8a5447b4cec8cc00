package network_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bp/network"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/testkit/matrix"
	"github.com/plait-go/plait/internal/testkit/seeded"
)

// hasty is a server that grants its one vote first, and only then writes that to disk.
func hasty(options ...bp.Option) *bp.Program {
	p := over(network.Network{Nodes: ab, Crashes: 1, Outside: true}, send("b", "a", "ask"), send("b", "a", "ask"))
	p.Add("a", func(t *bp.Thread) {
		bp.Loop(t, false, func(onDisk bool) (bool, bool) {
			if _, up := network.Receive(t, "a"); !up || onDisk || !network.Post(t, "a", "b", "vote") {
				return onDisk, true
			}
			return t.Sync(bp.Request("write"), bp.WaitFor(network.Crash{Node: "a"}), bp.Block(network.Inbox("a"))) == "write", true
		})
	}, options...)
	p.Add("one vote", func(t *bp.Thread) {
		t.Sync(bp.WaitFor(send("a", "b", "vote")))
		t.Sync(bp.WaitFor(send("a", "b", "vote")))
		t.MarkBad("two votes")
	})
	return p
}

func TestACrashFromOutsideFallsBetweenANodesEvents(t *testing.T) {
	for _, p := range []*bp.Program{hasty(), hasty(bp.Priority(-1))} {
		path := matrix.Check(t, p, brief, "bad state in 8").Violation.Path
		if err := p.Run(t.Context(), bp.RunOptions{Replay: path}); !errors.Is(err, bp.ErrBadState) {
			t.Errorf("the replay of %v gives %v", path, err)
		}
	}
}

// The holder of a lease may be slow, so that the next one begins before it is done.
func TestAMessageFromOutsideArrivesWhileAnotherNodeIsBusy(t *testing.T) {
	p := over(network.Network{Nodes: abc, Outside: true})
	p.Add("a", func(t *bp.Thread) {
		network.Post(t, "a", "b", "lease")
		t.Sync(bp.After(time.Second, "expired"))
		network.Post(t, "a", "c", "lease")
	})
	for _, name := range abc[1:] {
		p.Add(name, func(t *bp.Thread) {
			network.Receive(t, name)
			t.Sync(bp.Request("enter " + name))
			t.Show(true)
			t.Sync(bp.Request("leave " + name))
		})
	}
	opts := brief
	opts.Invariants = []bpmc.Invariant{bpmc.Always("one at a time", func(s bpmc.State) bool { return len(bpmc.Shown[bool](s)) <= 1 })}
	matrix.Check(t, p, opts, "broken invariant in 7")
}

// A task is what a node does next: it sends a message, makes an event of its own, or waits for a message.
type task struct {
	To   string
	Msg  int
	Idle bool
}

// script returns the b-thread of a node that does its tasks in turn, and skips one at a crash.
func script(name string, tasks []task) func(*bp.Thread) {
	return func(t *bp.Thread) {
		for i, task := range tasks {
			t.Label(i)
			switch {
			case task.Idle:
				network.Receive(t, name)
			case task.To == name:
				t.Sync(bp.Request(name), bp.WaitFor(network.Crash{Node: name}), bp.Block(network.Inbox(name)))
			default:
				network.Post(t, name, task.To, task.Msg)
			}
		}
	}
}

func TestWithNoTimersANetworkOutsideHasTheRunsOfOneInside(t *testing.T) {
	seeded.Check(t, 25, func(t *rapid.T) {
		net := network.Network{Nodes: ab, Crashes: rapid.IntRange(0, 1).Draw(t, "crashes"), Partitions: rapid.IntRange(0, 1).Draw(t, "partitions")}
		net.Channel.Ordered = rapid.Bool().Draw(t, "ordered")
		net.Channel.Lossy = rapid.Bool().Draw(t, "lossy")
		net.Channel.Duplicating = rapid.Bool().Draw(t, "duplicating")
		nodes := bp.New()
		for _, name := range ab {
			nodes.Add(name, script(name, rapid.SliceOfN(rapid.Custom(func(t *rapid.T) task {
				return task{rapid.SampledFrom(ab).Draw(t, "to"), rapid.IntRange(0, 1).Draw(t, "msg"), rapid.IntRange(0, 3).Draw(t, "idle") == 3}
			}), 1, 3).Draw(t, name)))
		}
		nodes.Add("start", func(t *bp.Thread) { t.Sync(bp.Request("start")) })
		var got []string
		for _, net.Outside = range []bool{false, true} {
			p := nodes.Clone()
			if err := net.AddTo(p); err != nil {
				t.Fatal(err)
			}
			opts := brief
			for _, opts.Strategy = range []bpmc.Strategy{bpmc.DFS, bpmc.Symbolic} {
				res, err := bpmc.Verify(t.Context(), p, opts)
				got = append(got, fmt.Sprint(matrix.Summary(res), err))
			}
		}
		if len(slices.Compact(slices.Clone(got))) != 1 {
			t.Fatalf("got %q", got)
		}
	})
}
