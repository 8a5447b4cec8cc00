package main

import (
	"context"
	"errors"
	"fmt"
	"math/bits"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/bpmc/disk"
	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/ltl"
)

type (
	// On and Off are the events of a switch.
	On  struct{ N int }
	Off struct{ N int }
	// Page is a large event.
	Page struct{ Text string }
	// Push shifts a bit into every register.
	Push struct{ Bit int }
)

// A search is a call of bpmc that needs far more memory than it gets.
type search struct {
	name    string
	program func() *bp.Program
	opts    bpmc.Options
	call    func(*bp.Program, bpmc.Options) (string, error)
}

var searches = []search{
	{"depth first", switches(40, false), bpmc.Options{Strategy: bpmc.DFS}, verify},
	{"breadth first", switches(40, false), bpmc.Options{Strategy: bpmc.BFS}, verify},
	{"symbolic", registers, bpmc.Options{Strategy: bpmc.Symbolic}, verify},
	{"both engines", registers, bpmc.Options{}, verify},
	{"hot cycles", switches(40, true), bpmc.Options{Strategy: bpmc.DFS, Fairness: []bpmc.Fair{bpmc.WeakThreads()}}, verify},
	{"LTL", switches(20, false), bpmc.Options{
		Strategy: bpmc.DFS, LTL: []*ltl.Formula{ltl.MustParse("[]<>Off{N:0}")}, Fairness: []bpmc.Fair{bpmc.WeakThreads()},
	}, verify},
	{"partial deadlock", switches(40, false), bpmc.Options{Strategy: bpmc.DFS, PartialDeadlock: true}, verify},
	{"a Loop with data", ledger, bpmc.Options{}, verify},
	{"large events", writer, bpmc.Options{}, verify},
	{"spawned b-threads", spawner, bpmc.Options{}, verify},
	{"with a store", registers, bpmc.Options{}, verifyOnDisk},
	{"large events with a store", writer, bpmc.Options{}, verifyOnDisk},
	{"StrongGlobal with a store", switches(18, true), bpmc.Options{Fairness: []bpmc.Fair{bpmc.StrongGlobal()}}, verifyOnDisk},
	{"Graph", switches(40, false), bpmc.Options{}, export},
	{"Sample", writer, bpmc.Options{}, sample},
	{"Simulate", ledger, bpmc.Options{}, simulate},
	{"Deterministic", switches(40, false), bpmc.Options{}, deterministic},
	{"Deterministic, late", nearlyTooMany, bpmc.Options{}, deterministic},
	{"Refines, late", nearlyTooMany, bpmc.Options{}, refines},
	{"Deterministic, large events", writer, bpmc.Options{}, deterministic},
}

func searchAsChild() error {
	i := slices.IndexFunc(searches, func(s search) bool { return s.name == *child })
	if i < 0 {
		return fmt.Errorf("no search is called %q", *child)
	}
	s := searches[i]
	s.opts.MaxMemory = *bound
	outcome, err := s.call(s.program(), s.opts)
	if err == nil {
		fmt.Println(outcome)
	}
	return err
}

func verify(p *bp.Program, opts bpmc.Options) (string, error) {
	return summary(bpmc.Verify(context.Background(), p, opts))
}

func summary(res bpmc.Result, err error) (string, error) {
	return fmt.Sprint(res.Verdict, " after ", res.States, " states: ", res.Reason), err
}

func verifyOnDisk(p *bp.Program, opts bpmc.Options) (outcome string, err error) {
	dir, err := os.MkdirTemp(".", "store")
	if err != nil {
		return "", err
	}
	store, err := disk.Open(dir)
	if err != nil {
		return "", err
	}
	opts.Store = store
	opts.MaxStates = int(opts.MaxMemory/8 + 1) // twice as many as fit
	outcome, err = verify(p, opts)
	return outcome, errors.Join(err, store.Close(), os.RemoveAll(dir))
}

func export(p *bp.Program, opts bpmc.Options) (string, error) {
	_, err := bpmc.Graph(context.Background(), p, opts)
	return fmt.Sprint(err), nil
}

func sample(p *bp.Program, opts bpmc.Options) (string, error) {
	_, err := bpmc.Sample(context.Background(), p, bpmc.Sampling{Runs: 1_000_000}, opts)
	return fmt.Sprint(err), nil
}

func simulate(p *bp.Program, opts bpmc.Options) (string, error) {
	return summary(bpmc.Simulate(context.Background(), p, bpmc.Sampling{Runs: 1_000_000}, opts))
}

func deterministic(p *bp.Program, opts bpmc.Options) (string, error) {
	return summary(bpmc.Deterministic(context.Background(), p, On{1}, opts))
}

func refines(p *bp.Program, opts bpmc.Options) (string, error) {
	return summary(bpmc.Refines(context.Background(), p, p, lts.Failures, On{1}, opts))
}

// nearlyTooMany switches have a graph that fits in the limit, and leaves too little to decide a claim.
func nearlyTooMany() *bp.Program { return switches(max(2, bits.Len64(uint64(*bound))-11), false)() }

// switches are independent of each other.
func switches(n int, hot bool) func() *bp.Program {
	return func() *bp.Program {
		p := bp.New()
		for i := range n {
			p.Add("switch", func(t *bp.Thread) {
				for {
					t.Sync(bp.Request(On{i}))
					if hot && i == 0 {
						t.MarkHot()
					}
					t.Sync(bp.Request(Off{i}))
				}
			}, bp.Stateless())
		}
		return p
	}
}

// registers each keep a different hash of all the bits so far. Such a set of states has
// no structure, so its diagram is as large as it is.
func registers() *bp.Program {
	p := bp.New()
	for _, prime := range []int{251, 241, 239, 233, 229, 227} {
		p.Add("register", func(t *bp.Thread) {
			bp.Loop(t, 0, func(n int) (int, bool) {
				push := t.Sync(bp.Request(Push{0}, Push{1})).(Push)
				return (3*n + push.Bit) % prime, true
			})
		})
	}
	return p
}

// ledger is one b-thread whose value holds its whole past.
func ledger() *bp.Program {
	p := bp.New()
	p.Add("ledger", func(t *bp.Thread) {
		bp.Loop(t, []int{}, func(entries []int) ([]int, bool) {
			push := t.Sync(bp.Request(Push{0}, Push{1})).(Push)
			return append(slices.Clone(entries), push.Bit), len(entries) < 40
		})
	})
	return p
}

func writer() *bp.Program {
	p := bp.New()
	p.Add("writer", func(t *bp.Thread) {
		bp.Loop(t, 0, func(n int) (int, bool) {
			t.Sync(bp.Request(Page{strings.Repeat("x", 10_000) + strconv.Itoa(n)}))
			return n + 1, true
		})
	})
	return p
}

func spawner() *bp.Program {
	p := bp.New()
	p.Add("spawner", func(t *bp.Thread) {
		for i := range 40 {
			t.Spawn("switch", func(t *bp.Thread) {
				t.Sync(bp.Request(On{i}))
			})
		}
	})
	return p
}
