package check

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/lts"
)

// Network is bpmc.Network.
func Network(ctx context.Context, p *bthread.Program, opts Options) (*lts.Network, error) {
	return produce(ctx, p, opts, true, func(ctx context.Context, c *checker) (*lts.Network, error) {
		net, err := c.exportNetwork(ctx)
		if err == nil && len(net.Processes) > 0 {
			c.noteAssumptions(net.Processes[0].LTS)
		}
		return net, err
	})
}

// A role is what one b-thread ever does about one event.
type role struct {
	thread           int
	requests, blocks bool
}

// lawful returns the network without an arbiter, from the local states of each b-thread.
func (x *export) lawful(ctx context.Context, met [][]*learn.Local) (*lts.Network, error) {
	net := new(lts.Network)
	roles := map[int32][]role{}
	for i, locals := range met {
		process, err := x.process(ctx, locals, func(e int32, r role) { roles[e] = append(roles[e], r) })
		if err != nil {
			return nil, err
		}
		net.Processes = append(net.Processes, lts.Process{Name: x.Tables.Threads[i].Spec.Name, LTS: process})
	}
	bySpawned := map[int32]bool{}
	for l := range x.Model.Coverage.Reached() {
		for _, e := range slices.Concat(l.Requests, l.Owed) {
			bySpawned[e] = bySpawned[e] || l.Table.Origin != nil
		}
	}
	for _, e := range x.events {
		for _, r := range roles[e] {
			if r.requests {
				net.Laws = append(net.Laws, x.law(e, roles[e], r.thread))
			}
		}
		if bySpawned[e] {
			net.Laws = append(net.Laws, x.law(e, roles[e], -1))
		}
	}
	return net, nil
}

func (x *export) network(ctx context.Context) (*lts.Network, error) {
	net, err := x.lawful(ctx, x.localsMet())
	if err != nil {
		return nil, err
	}
	if exact, err := x.isExact(ctx, net); exact || err != nil {
		return net, err
	}
	arbiter, err := x.arbiter(ctx)
	for i := range net.Laws {
		law := &net.Laws[i]
		law.Parties = append(law.Parties, lts.Party{Process: len(net.Processes), Action: law.Result})
	}
	net.Processes = append(net.Processes, lts.Process{Name: "arbiter", LTS: arbiter})
	return net, err
}

// localsMet returns each b-thread's local states in the order of the graph.
func (x *export) localsMet() [][]*learn.Local {
	met := make([][]*learn.Local, len(x.Tables.Own()))
	for thread, table := range x.Tables.Own() {
		seen := make([]bool, len(table.Locals))
		for state := range x.graph.Flags {
			if l := x.Model.Local(x.graph.States.At(state), thread); !seen[l.ID] {
				seen[l.ID] = true
				met[thread] = append(met[thread], l)
			}
		}
	}
	return met
}

// process returns the LTS of a b-thread's local states, and reports its roles.
func (x *export) process(ctx context.Context, locals []*learn.Local, cast func(int32, role)) (*lts.LTS, error) {
	var b lts.Builder
	number := map[*learn.Local]int{}
	for i, l := range locals {
		b.AddState(i)
		if status := l.Status(); status.Label != "" || status.Marks != nil {
			b.SetNote(i, lts.Note{Label: status.Label, Marks: status.Marks})
		}
		number[l] = i
	}
	table, answers := locals[0].Table, make([]learn.Answer, len(locals))
	for _, e := range x.events {
		err := ctx.Err()
		for i := 0; i < len(locals) && err == nil; i++ {
			answers[i], err = x.Tables.Answer(locals[i], e)
		}
		if err != nil {
			return nil, err
		}
		r := role{thread: table.Index, blocks: slices.ContainsFunc(answers, learn.Answer.Blocks)}
		if !r.blocks && !slices.ContainsFunc(answers, learn.Answer.Moves) {
			continue
		}
		for from, l := range locals {
			to, met := from, true
			if answers[from].Moves() {
				step, _ := l.Known(e)
				to, met = number[step.Next]
			}
			if met && table.Spec.Environment && r.blocks {
				b.Add(from, x.action("observe", e), to)
			}
			if met && !answers[from].Blocks() {
				b.Add(from, x.action("allow", e), to)
				if slices.Contains(l.Requests, e) || slices.Contains(l.Owed, e) {
					b.Add(from, x.action("request", e), to)
					r.requests = true
				}
			}
		}
		cast(e, r)
	}
	return b.Build(), nil
}

func (x *export) action(verb string, e int32) string { return verb + "(" + x.actions[e] + ")" }

// law returns the law by which a b-thread, or for -1 a spawned one, has its request for e granted.
func (x *export) law(e int32, roles []role, requester int) lts.Law {
	external := func(thread int) bool { return thread >= 0 && x.Tables.Threads[thread].Spec.Environment }
	law := lts.Law{Result: x.actions[e]}
	for _, r := range roles {
		verb := "allow"
		if r.thread == requester {
			verb = "request"
		} else if r.blocks && external(r.thread) && !external(requester) {
			verb = "observe"
		}
		law.Parties = append(law.Parties, lts.Party{Process: r.thread, Action: x.action(verb, e)})
	}
	return law
}

// isExact reports whether net's product is the graph. It holds the graph in any
// case, so it is enough to count.
func (x *export) isExact(ctx context.Context, net *lts.Network) (bool, error) {
	states := len(x.graph.Flags)
	for state := range states {
		if x.Model.SpawnedSetNumber(x.graph.States.At(state)) != 0 {
			return false, nil
		}
	}
	product, err := net.Product(ctx, lts.Options{MaxStates: states, MaxMemory: x.opts.Search.MaxMemory})
	if cut, ok := errors.AsType[*lts.IncompleteError](err); ok && cut.Stats.States >= states {
		return false, nil
	}
	return err == nil && product.NumTransitions() == len(x.graph.To), err
}

// arbiter returns the graph modulo strong bisimulation, except that states with
// different spawned b-threads stay apart, since no other process tells them apart.
func (x *export) arbiter(ctx context.Context) (*lts.LTS, error) {
	const spawnedLoop = "\x00" // no action has a control character
	b, err := x.builder()
	if err != nil {
		return nil, err
	}
	g := x.graph
	for state := range g.Flags {
		if spawned := x.Model.SpawnedSetNumber(g.States.At(state)); spawned != 0 {
			b.Add(state, spawnedLoop+strconv.Itoa(int(spawned)), state)
		}
	}
	classes, err := lts.Classes(ctx, b.Build(), lts.Strong)
	if err != nil {
		return nil, err
	}
	number := map[uint32]int{}
	var representatives []int
	for state, class := range classes {
		if _, seen := number[class]; !seen {
			number[class] = len(number)
			representatives = append(representatives, state)
		}
	}
	for from, state := range representatives {
		for edge := g.First[state]; edge < g.First[state+1]; edge++ {
			b.Add(from, x.actions[g.Labels[edge]], number[classes[g.To[edge]]])
		}
		if note := noteOf(x.Model.Spawned(g.States.At(state))); note.Label != "" || note.Marks != nil {
			b.SetNote(from, note)
		}
	}
	return b.Build(), nil
}
