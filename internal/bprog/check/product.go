package check

import (
	"context"
	"math/bits"
	"slices"

	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/engine/cycle"
	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/lts/ltl"
)

// A product is the program beside an automaton, as a model for one worker to search in a
// store. It has the runs that package liveness judges in memory.
//
// Its state is a phase, and then a state of the runs' model. The phase is the automaton's state,
// raised by the number of those once the run has ended and only stutters. A transition
// that the automaton cannot follow leads to a sink: fairness must still see it enabled.
//
// Its label is the program's event plus one, or 0 for a stutter, times stride, plus the
// index of the automaton's edge. What is stored of it is part of the stored format.
type product struct {
	*storedRuns
	automaton      *ltl.Automaton
	atoms          []*meaning
	ofEvent        []uint64 // the letter of each event
	onEvents       uint64   // the atoms that speak of events
	phases, stride uint32
	recurrent      []bool // by state of the automaton: it has a Recurrent edge
	acceptsAll     []bool

	expander search.Expander
	batch    search.States
	moves    search.Expansion
	target   []uint64
}

// The flags of a product's states.
const (
	// mayRecur marks a state that can be on an accepted cycle which is known to be fair.
	mayRecur search.Flags = 1 << iota
	// doomed marks one after which the automaton accepts whatever happens.
	doomed
)

func (r *storedRuns) newProduct(a *ltl.Automaton, atoms []*meaning) *product {
	x := &product{
		storedRuns: r, automaton: a, atoms: atoms, ofEvent: make([]uint64, len(r.Tables.Events)),
		phases: uint32(len(a.States)), expander: r.model.NewExpander(),
	}
	for phase, edges := range a.States {
		x.stride = max(x.stride, uint32(len(edges))+1)
		x.recurrent = append(x.recurrent, slices.ContainsFunc(edges, func(e ltl.Edge) bool { return e.Recurrent }))
		x.acceptsAll = append(x.acceptsAll, a.AcceptsAll(phase))
	}
	for i, m := range atoms {
		if !m.onStates() {
			x.onEvents |= 1 << i
		}
		for e, in := range m.events {
			if in {
				x.ofEvent[e] |= 1 << i
			}
		}
	}
	return x
}

func (x *product) Initial() []uint64            { return append([]uint64{0}, x.model.Initial()...) }
func (x *product) NewExpander() search.Expander { return x }
func (x *product) Bytes() int64                 { return x.Model.Bytes() }

func (x *product) sink() uint32 { return 2 * x.phases }

func (x *product) Expand(ctx context.Context, states *search.States, out *search.Expansion) error {
	x.batch.Truncate(0)
	for i := range states.Len() {
		x.batch.Append(states.At(i)[1:])
	}
	if err := x.moves.Fill(ctx, x.expander, &x.batch); err != nil {
		return err
	}
	for i := range states.Len() {
		if phase := uint32(states.At(i)[0]); phase == x.sink() {
			out.Close(0)
		} else {
			out.Close(x.expand(phase, i, out))
		}
	}
	return x.fault()
}

// expand adds the transitions of the i-th state of the batch in a phase, and returns its flags.
func (x *product) expand(phase uint32, i int, out *search.Expansion) (flags search.Flags) {
	from, to := x.moves.Span(i)
	n := external.Node{State: x.batch.At(i), Flags: x.moves.Flags[i], Labels: x.moves.Labels[from:to]}
	edges, letter := x.automaton.States[phase%x.phases], x.letterOf(x.program(n.State))
	if x.recurrent[phase%x.phases] && x.isKnown(n.Flags) {
		flags |= mayRecur
	}
	if phase >= x.phases || endsRun(n) || x.silent(external.Node{State: x.program(n.State), Flags: n.Flags, Labels: n.Labels}) {
		x.step(edges, letter, 0, x.phases, n.State, out)
	}
	if phase >= x.phases {
		return flags
	}
	for j, e := range n.Labels {
		if !x.step(edges, letter|x.ofEvent[e], e+1, 0, x.moves.Targets.At(from+j), out) && (len(x.kinds) > 0 || x.global) {
			x.add((e+2)*x.stride-1, x.sink(), x.model.Initial(), out)
		}
	}
	if x.acceptsAll[phase] || slices.ContainsFunc(edges, func(e ltl.Edge) bool {
		return x.acceptsAll[e.To] && (e.True|e.False)&x.onEvents == 0 && e.Admits(letter)
	}) {
		flags |= doomed
	}
	return flags
}

// endsRun reports whether a run that comes to a state must stutter there.
func endsRun(n external.Node) bool {
	return len(n.Labels) == 0 && n.Flags&(learn.Last|broken) != 0 && n.Flags&(learn.PrunedNext|search.Partial) == 0
}

// isPruned is true of the states that have learn.PrunedNext after markDeadEnds.
func isPruned(n external.Node) bool {
	return n.Flags&learn.PrunedNext != 0 || len(n.Labels) == 0 && n.Flags&(learn.Last|broken|search.Partial) == 0
}

func (x *product) letterOf(state []uint64) (letter uint64) {
	for i, m := range x.atoms {
		if m.onStates() && m.ofState(state) {
			letter |= 1 << i
		}
	}
	return letter
}

// step pairs one move of the program with those of the automaton, and reports whether there are any.
func (x *product) step(edges []ltl.Edge, letter uint64, move, raise uint32, state []uint64, out *search.Expansion) (followed bool) {
	for i := range edges {
		if edges[i].Admits(letter) {
			x.add(move*x.stride+uint32(i), uint32(edges[i].To)+raise, state, out)
			followed = true
		}
	}
	return followed
}

func (x *product) add(label, phase uint32, state []uint64, out *search.Expansion) {
	x.target = append(append(x.target[:0], uint64(phase)), state...)
	out.Add(label, x.target)
}

// events returns those of some labels.
func (x *product) events(labels []uint32) (events []uint32) {
	for _, label := range labels {
		if label >= x.stride {
			events = append(events, label/x.stride-1)
		}
	}
	return events
}

// query describes the cycles that are fair and accepted. The program's conditions come
// first, and then the automaton's sets.
func (x *product) query() external.Query {
	q := external.Query{
		Within: func(_ []uint64, flags search.Flags) bool { return flags&mayRecur != 0 },
		Kinds:  slices.Concat(x.kinds, slices.Repeat([]cycle.Kind{cycle.Unconditional}, x.automaton.Sets)),
		Taken: func(state []uint64, label uint32, list []int32) []int32 {
			if edges, i := x.automaton.States[uint32(state[0])%x.phases], int(label%x.stride); i < len(edges) {
				for marks := edges[i].Marks; marks != 0; marks &= marks - 1 {
					list = append(list, int32(len(x.kinds)+bits.TrailingZeros64(marks)))
				}
			}
			if label < x.stride { // a run that has ended is fair
				return append(list, x.unconditional...)
			}
			return x.taken(state[1:], label/x.stride-1, list)
		},
	}
	if x.global {
		q.Global = func(state []uint64, label uint32) ([]uint64, uint32, bool) {
			return state[1:], label / x.stride, label >= x.stride
		}
	}
	return q
}
