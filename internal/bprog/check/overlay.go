package check

import (
	"context"

	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/search"
)

// An overlay is a model whose states are some words of its own, in front of a state of
// another model. It is for one worker to search in a store.
type overlay struct {
	under search.Model
	first []uint64 // the front of the initial state
	// step adds the transitions of a state, and returns its flags.
	step func(front []uint64, n *underlying) (search.Flags, error)

	expander search.Expander
	batch    search.States
	moves    search.Expansion
	front    []uint64
	node     underlying
}

// An underlying is a state of the other model, expanded.
type underlying struct {
	external.Node
	targets search.States

	out    *search.Expansion
	target []uint64
}

// add gives the overlay's state a transition.
func (n *underlying) add(label uint32, target []uint64, front ...uint64) {
	n.target = append(append(n.target[:0], front...), target...)
	n.out.Add(label, n.target)
}

func newOverlay(under search.Model, first []uint64, step func([]uint64, *underlying) (search.Flags, error)) *overlay {
	return &overlay{under: under, first: first, step: step, front: make([]uint64, len(first))}
}

// behind returns a state without so many words in front.
func behind(state []uint64, front int) []uint64 { return state[min(front, len(state)):] }

func (o *overlay) Initial() []uint64 {
	return append(append([]uint64(nil), o.first...), o.under.Initial()...)
}

func (o *overlay) NewExpander() search.Expander {
	x := newOverlay(o.under, o.first, o.step)
	x.expander = o.under.NewExpander()
	return x
}

func (o *overlay) Bytes() int64 { return o.under.(search.Sized).Bytes() }

func (o *overlay) Expand(ctx context.Context, states *search.States, out *search.Expansion) error {
	o.batch.Truncate(0)
	for i := range states.Len() {
		o.batch.Append(behind(states.At(i), len(o.front)))
	}
	if err := o.moves.Fill(ctx, o.expander, &o.batch); err != nil {
		return err
	}
	n := &o.node
	n.out = out
	for i := range states.Len() {
		clear(o.front)
		copy(o.front, states.At(i))
		from, to := o.moves.Span(i)
		n.Node = external.Node{State: o.batch.At(i), Flags: o.moves.Flags[i], Labels: o.moves.Labels[from:to]}
		n.targets = o.moves.Targets.Slice(from, to)
		flags, err := o.step(o.front, n)
		if err != nil {
			return err
		}
		out.Close(flags)
	}
	return nil
}
