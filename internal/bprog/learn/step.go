package learn

import (
	"slices"
	"unsafe"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/engine/flat"
)

// Known returns the step from l on e, if e wakes or ends l and the step is learned.
func (l *Local) Known(e int32) (step Step, ok bool) {
	target := l.target(e)
	if target == 0 {
		return Step{}, false
	}
	table := l.Table
	step.Next = table.Locals[target-1]
	if table.spawned != nil {
		step.Spawned = table.spawned[pair{l.ID, e}]
	}
	return step, true
}

// Knows reports whether the step from l on e is learned.
func (l *Local) Knows(e int32) bool { return l.target(e) != 0 }

// target returns the ID plus 1 of the local state that e leads to, or 0 if none is known.
func (l *Local) target(e int32) int32 {
	if cell := l.cellFor(e); cell != nil {
		return *cell
	}
	return l.Table.steps[pair{l.ID, e}]
}

func (t *Tables) setTarget(l *Local, e, target int32) {
	if cell := l.cellFor(e); cell != nil {
		*cell = target
		return
	}
	l.Table.steps[pair{l.ID, e}] = target
	t.bytes.Add(mapEntryBytes / 2)
}

// cellFor returns the cell behind l for the target of e, if there is one.
func (l *Local) cellFor(e int32) *int32 {
	if len(l.Requests) > maxAdjacent {
		return nil
	}
	i := slices.Index(l.Requests, e)
	if i < 0 {
		return nil
	}
	return &l.cells()[i]
}

// cells returns those behind l, which must have some.
func (l *Local) cells() []int32 {
	return unsafe.Slice((*int32)(unsafe.Add(unsafe.Pointer(l), unsafe.Sizeof(*l))), len(l.Requests))
}

// OnlyRequests reports whether some distinct events are just l's requests, in their order, and
// each wakes it. That is the rule where one b-thread holds a whole protocol.
func (l *Local) OnlyRequests(events []int32) bool {
	interrupt := &l.Point.Interrupt
	return len(events) > 0 && len(events) <= maxAdjacent && slices.Equal(events, l.Requests) && len(interrupt.Events)+len(interrupt.Sets) == 0
}

// Targets returns, for each of the events of which OnlyRequests is true, the ID plus 1 of the local
// state that it leads to, or 0 if that is not known. It is nil if the b-thread may spawn.
func (l *Local) Targets() []int32 {
	if l.Table.spawned != nil {
		return nil
	}
	return l.cells()
}

// remember enters a step, which was learned by the given history.
func (t *Tables) remember(l *Local, e int32, step Step, past history) {
	table := l.Table
	t.setTarget(l, e, step.Next.ID+1)
	if len(step.Spawned) > 0 {
		if table.spawned == nil {
			table.spawned = map[pair][]*Table{}
		}
		table.spawned[pair{l.ID, e}] = step.Spawned
	}
	if !past.isStep(l, e) {
		if table.pasts == nil {
			table.pasts = map[pair]history{}
		}
		table.pasts[pair{l.ID, e}] = past
		t.bytes.Add(mapEntryBytes)
	}
	t.account()
}

// Next implements Reader.
func (t *Tables) Next(l *Local, e int32) (step Step, woke bool, err error) {
	if step, ok := l.Known(e); ok {
		return step, true, nil
	}
	answer, err := t.Answer(l, e)
	if err != nil || !answer.Moves() {
		return Step{Next: l}, false, err
	}
	if err := t.pose(Question{AskStep, l.Table, l, e, 1}); err != nil {
		return Step{}, true, err
	}
	var past history
	if answer&(ReactionPanics|Ends) != 0 {
		outcome := bthread.Ended
		if answer&ReactionPanics != 0 {
			outcome = bthread.Panicked
		}
		past = history{base: l}.then(e)
		step.Next, err = t.place(l.Table, t.Host.Remains(l.Table.Spec, outcome), l, e, past)
	} else {
		step, past, err = t.learn(l.Table, l, e)
	}
	if err == nil {
		t.remember(l, e, step, past)
	}
	return step, true, err
}

// Begin implements Reader.
func (t *Tables) Begin(table *Table) (Step, error) {
	if table.First.Next != nil {
		return table.First, nil
	}
	err := t.pose(Question{Kind: AskStart, Table: table})
	if err == nil {
		table.First, _, err = t.learn(table, nil, 0)
	}
	return table.First, err
}

// learn runs the real b-thread from local state from on event e or, if from is
// nil, from its start. It also returns the history of the life that made the step.
func (t *Tables) learn(table *Table, from *Local, e int32) (Step, history, error) {
	a, err := t.perform(table, from, e, true)
	if err != nil {
		return Step{}, history{}, err
	}
	return t.finish(a, table, from, e)
}

// finish is the rest of learn, once an actor has performed the step.
func (t *Tables) finish(a *actor, table *Table, from *Local, e int32) (Step, history, error) {
	a, err := t.sortPointers(a, table, from, e)
	if err != nil {
		return Step{}, history{}, err
	}
	if !a.Paused() {
		return t.settleStep(a, table, from, e)
	}

	loop := from.loop().at(len(a.Point().Rounds) - 1)
	round := t.values.Record(t.packBeginning(loop, &a.Point().Rounds[loop.depth]))
	if round.leadsTo > 0 {
		next := table.Locals[round.leadsTo-1]
		t.live.keepPaused(a, loop)
		return Step{Next: next}, a.past, nil
	}
	a.Unpause(nil)
	if err := t.faultOf(a); err != nil {
		return Step{}, history{}, err
	}
	return t.settleRound(a, from, e, round)
}

// settleRound is settleStep for an actor that has come to its Point from the start of a round.
func (t *Tables) settleRound(a *actor, from *Local, e int32, round *roundRecord) (Step, history, error) {
	a, err := t.sortPointers(a, from.Table, from, e)
	if err != nil {
		return Step{}, history{}, err
	}
	repeats := followsFromRound(a.Point())
	step, past, err := t.settleStep(a, from.Table, from, e)
	if err == nil && repeats {
		round.leadsTo = step.Next.ID + 1
	}
	return step, past, err
}

// packBeginning is packRound with what the round before has left said.
func (t *Tables) packBeginning(loop *entry, r *bthread.Round) flat.Ref {
	if r.Pending.Empty() {
		return t.packRound(loop, r.Encoded)
	}
	// An encoding shows where it ends, so this is no round's own.
	key := appendMarks(append(t.key[:0], r.Encoded...), &r.Pending.Marks)
	key = appendText(append(key, bit(r.Pending.Labelled)), r.Pending.Label)
	t.key = appendText(key, r.Pending.Shown)
	return t.packRound(loop, t.key)
}

// followsFromRound reports whether a b-thread that has come to p from the start of a round
// would come to the same local state from there by any other step. What is spawned, and
// what is not labelled, is known by the step.
func followsFromRound(p *bthread.Point) bool {
	if p.Outcome != bthread.Synced {
		return len(p.Spawned) == 0
	}
	for i := range p.Rounds {
		if r := &p.Rounds[i]; r.Entered && !r.EntryLabelled {
			return false
		}
	}
	return p.Labelled && len(p.Spawned) == 0
}

// settleStep ends learn, for an actor that has come to its next Point.
func (t *Tables) settleStep(a *actor, table *Table, from *Local, e int32) (step Step, past history, err error) {
	past = a.past
	if step.Next, err = t.place(table, a.Thread, from, e, past); err != nil {
		a.Stop()
		return Step{}, past, err
	}
	for _, spec := range a.Point().Spawned {
		origin := &Origin{Parent: table, Generation: table.Generation() + 1, from: from, event: e}
		step.Spawned = append(step.Spawned, t.newTable(spec, origin))
	}
	if a.Point().Outcome == bthread.Ended {
		handOutBodies(a, step.Spawned)
	}
	t.park(a, from, step.Next)
	return step, past, t.Host.Fault()
}

// park keeps an actor that has just come to a local state.
func (t *Tables) park(a *actor, from, at *Local) {
	if at.firstMetBy(a.past) {
		a.past = history{base: at}
	}
	t.live.keep(a, from, at)
}
