package gosrc

import (
	"context"
	"time"

	"github.com/plait-go/plait/internal/engine/memory"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/gocode/vm"
)

// The flags of a state.
const (
	// faulty says that a step from it ends in a fault, and so has no edge.
	faulty search.Flags = 1 << iota
	// dropped says that a step from it has no edge, for nothing tracked could race after it.
	dropped
	// reduced says that some steps were put off; see reduce.go.
	reduced
	// paced says that a step from it reads the clock or arms a timer.
	paced
)

// A pass says which runs a search is to follow, and what it looks for.
type pass struct {
	stalls int // how many a run may have, or vm.AnyStalls
	// tracking looks only for races whose accesses are never next to each other.
	tracking bool
	bound    bound
	// deadline is the machine's Work at which the search gives up, or 0 if it must be finished.
	deadline int
}

// An exploration is one search of the machine's states, as a search.Model.
type exploration struct {
	*checker
	pass
	ctx  context.Context
	stop context.CancelFunc

	batch     []expansion
	expanded  int // so far, which is also the number of the next state
	suspects  []suspect
	suspected map[Kind]bool
	alarmed   bool // one of them is reason to stop
	spins     map[stateKey]vm.Idleness
	// limited says that the limit on stalls has kept one from happening.
	limited bool
}

// A suspect is a state in which something is wrong. It becomes a finding when the
// search has stopped, and its route is known.
type suspect struct {
	kind   Kind
	state  uint32
	report func(route)
}

func (c *checker) newExploration(p pass) *exploration {
	return &exploration{checker: c, pass: p, suspected: map[Kind]bool{}, spins: map[stateKey]vm.Idleness{}}
}

func (x *exploration) Initial() []uint64 {
	route{stalls: x.stalls}.start(x.machine, x.booted)
	return x.machine.Save(nil)
}

func (x *exploration) NewExpander() search.Expander { return x }
func (x *exploration) Bytes() int64                 { return x.machine.Bytes() }

func (x *exploration) graphOf(g *search.Graph) graph { return graph{g, &x.labels, x.stalls} }

func (x *exploration) run(ctx context.Context) (graph, error) {
	stoppable, stop := context.WithCancel(ctx)
	defer stop()
	x.ctx = ctx
	x.stop = stop
	opts := search.Options{MaxStates: x.MaxStates, MaxMemory: x.MaxMemory}
	var failure error
	var enough func(*search.Graph) bool
	if x.bound.kind == unbounded {
		opts.Progress = x.progress()
		enough = func(g *search.Graph) bool {
			failure = x.judge(ctx, x.graphOf(g), false)
			return failure != nil || x.satisfied() || x.machine.Surprised()
		}
	}
	found, err := search.Explore(stoppable, x, opts, enough)
	if err != nil {
		return graph{}, err
	}
	g := x.graphOf(found)
	for _, s := range x.suspects {
		if int(s.state) < len(g.Flags) {
			s.report(g.routeTo(s.state))
		}
	}
	return g, failure
}

func (c *checker) progress() func(Stats) {
	if c.Progress == nil {
		return nil
	}
	return func(s Stats) {
		s.Elapsed = time.Since(c.start)
		c.Progress(s)
	}
}

// interrupted is asked amid a batch, which takes long if states are large.
func (x *exploration) interrupted() error {
	if x.machine.Bytes() > x.MaxMemory {
		return memory.ErrExhausted
	}
	return x.ctx.Err()
}

func (x *exploration) Expand(ctx context.Context, states *search.States, out *search.Expansion) error {
	if x.bound.kind == unbounded && x.deadline == 0 && !x.tracking {
		if err := x.sampleIfDue(ctx, x.stalls != 0); err != nil {
			return err
		}
	}
	for len(x.batch) < states.Len() {
		x.batch = append(x.batch, expansion{})
	}
	const worthSharing = 8 // states
	x.team.do(states.Len(), worthSharing, func(w *worker, i int) bool {
		return x.interrupted() != nil || x.batch[i].fill(x, w, states.At(i))
	})
	if err := x.interrupted(); err != nil {
		return err
	}
	for i := range states.Len() {
		x.record(&x.batch[i], out)
	}
	if x.alarmed || x.machine.Surprised() || x.satisfied() || x.isOverdue(x.deadline) {
		x.stop()
	}
	return nil
}

func (x *exploration) record(e *expansion, out *search.Expansion) {
	for i := range e.edges {
		if edge := &e.edges[i]; e.chosen == vm.Everyone || edge.move.Slot != vm.Clock && e.chosen>>edge.move.Slot&1 != 0 {
			out.Add(x.number(&edge.label), edge.target[:])
		}
	}
	out.Close(e.flags)
	x.limited = x.limited || e.limited
	for _, s := range e.suspects {
		if x.suspected[s.kind] || !x.wants(s.kind) {
			continue
		}
		x.suspected[s.kind] = true
		s.state = uint32(x.expanded)
		x.suspects = append(x.suspects, s)
		x.alarmed = x.alarmed || s.kind.isFinding() && (s.kind != Race || x.tracking) && !x.KeepLTS
	}
	x.expanded++
}
