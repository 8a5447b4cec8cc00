package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// What a b-thread logs or sends decides nothing, provided that the log or the send returns.
// If it might not, that would depend on all that was written before, which no label names.

// output builds a call that passes text to whatever is behind an outlet.
func (b *builder) output(t *pointsto.Target, in invocation) {
	out, what := b.Sets.Output(t), "what "+library.Name(t.Object)+" writes to"
	b.Events.Wanted = append(b.Events.Wanted, out.Wanted...)
	for _, unknown := range out.Unknown {
		b.mishap(Writer, what+" ("+unknown+")")
	}
	if out.Outside {
		b.fault(Fault{Kind: Writer, What: what + ", which comes from code with no source,", Outside: true})
		b.Events.Wanted = append(b.Events.Wanted, b.Sets.Suppliers(in.types[0])...)
	}
	for _, f := range out.Frames {
		s := b.Summarise(f, true)
		b.adopt(&Summary{Wanted: s.Wanted, Locks: s.Locks})
		inner := slices.ContainsFunc(s.Faults, func(f Fault) bool { return !f.Outside })
		if s.Panics || s.Stalls || s.Faults != nil || b.speaks(f) {
			b.fault(Fault{Kind: Writer, What: what, Cause: f.Fn, Outside: !s.Panics && !s.Stalls && !inner})
		}
	}
	if out.Formatted {
		for _, input := range slices.Concat(in.args...) {
			b.sink(Outcome, b.inspect(input, true))
		}
	}
}

// Receive is what the fault of a receive from a channel says.
const Receive = "a receive from a channel"

// send is output, if a goroutine takes all that is sent.
func (b *builder) send(channel *Term) {
	b.check(b.nilness(channel))
	for _, c := range channel.Cells {
		if b.Owns(c) || !b.Drained(c.Object) {
			b.fault(Fault{Kind: Send, What: "a send on a channel", Outside: c.Object.Vague()})
		}
	}
	b.checkOpen(channel)
}

// checkOpen allows for a channel that has been closed before the check.
func (b *builder) checkOpen(channel *Term) {
	for _, c := range channel.Cells {
		switch ever, meanwhile := b.Sets.Schedule().Closes(c.Object); {
		case meanwhile:
			b.mishap(World, "whether a channel is closed already")
		case ever:
			b.check(b.raw(Apply, boolean, "closed", channel))
		}
	}
}

func (b *builder) selection(in *ssa.Select) []*Term {
	const what = "a select on channels"
	if in.Blocking {
		b.mishap(World, what)
	}
	for _, state := range in.States {
		if state.Dir != types.SendOnly {
			continue
		}
		if b.OwnsAny(b.one(state.Chan).Cells) {
			b.mishap(World, what)
		}
		b.checkOpen(b.one(state.Chan))
	}
	return b.chance(World, what, in.Type(), b.in.Frame.Value(in))
}
