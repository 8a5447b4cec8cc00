package global

import (
	"slices"

	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/selection"
	"github.com/plait-go/plait/internal/engine/search"
)

// A View judges states: it finds their flags and their candidates. Each goroutine
// needs its own. The candidates are valid until the next call.
type View struct {
	*Program
	own      int
	selector selection.Selector
	digests  map[*learn.Shape]*Digest // of the local states that name no set

	// The state being judged, and what has been gathered of it.
	state     State
	events    int32 // how many are known
	bids      []*selection.Bid
	blocked   selection.Bits
	spare     selection.Bits
	spareBids []selection.Bid // by local state
	debtors   bool
	busy      bool // the program has a candidate, so that of the environment only the abrupt bid
	byRequest bool // some b-thread's masks do not tell all that it blocks

	// What judging has run into: a panicking predicate, or a gap in the tables.
	panicked bool
	gap      *learn.Local
	gapEvent int32 // or -1 if gap is not settled
}

// NewView returns a view on p.
func (p *Program) NewView() *View {
	own := p.Tables.Own()
	v := &View{Program: p, own: len(own), digests: map[*learn.Shape]*Digest{}}
	v.selector.Epsilon = p.Epsilon
	if slices.ContainsFunc(own, func(t *learn.Table) bool { return t.Spec.Environment }) {
		v.selector.World = v.world
	}
	if slices.ContainsFunc(own, func(t *learn.Table) bool { return t.Spec.Abrupt }) {
		v.selector.Abrupt = v.abrupt
	}
	v.selector.Flat = !slices.ContainsFunc(own, func(t *learn.Table) bool { return t.Spec.Priority != own[0].Spec.Priority })
	return v
}

// Judge returns a state's flags and candidates, learning what that takes.
func (v *View) Judge(state State) (learn.Flags, []int32, error) {
	if len(state) > v.own { // a spawned b-thread may have any options
		v.selector.Flat = false
		v.selector.World = v.world
	}
	for {
		flags, candidates, ok := v.JudgeKnown(state)
		if ok {
			return flags, candidates, nil
		}
		var err error
		if v.gapEvent >= 0 {
			_, err = v.Tables.Answer(v.gap, v.gapEvent)
		}
		for i := 0; i < len(state) && err == nil; i++ {
			err = v.Tables.Settle(state[i])
		}
		if err != nil {
			return 0, nil, err
		}
	}
}

// JudgeKnown is Judge without learning, so many views may do it at once. It is not ok
// if something has to be learned first. The state must have no spawned b-threads.
func (v *View) JudgeKnown(state State) (flags learn.Flags, candidates []int32, ok bool) {
	v.begin(state)
	flags = v.gather(0)
	v.debtors = flags&learn.Debtor != 0
	if v.debtors && v.selector.World == nil {
		v.selector.World = v.world
	}
	hot := flags & learn.Hot
	switch {
	case flags&learn.Panic != 0:
		return hot | learn.Panic, nil, true
	case flags&learn.Bad != 0 && (!v.PastBad || flags&learn.PrunedNext != 0):
		return hot | learn.Bad, nil, true
	case flags&learn.PrunedNext != 0:
		return hot | learn.PrunedNext | flags&search.Partial, nil, true
	}
	flags &= learn.Hot | learn.Bad
	requests := len(v.bids) > 0
	if v.gap == nil {
		v.lookUpRequests(0)
		candidates = v.selector.Candidates(v.bids, v.blocked)
	}
	switch {
	case v.gap != nil:
		return 0, nil, false
	case v.panicked:
		return hot | learn.Panic, nil, true
	case len(candidates) > 0 && v.External():
		return flags | v.idle(flags, requests), candidates, true
	case len(candidates) > 0:
		return flags, candidates, true
	case flags&learn.Bad != 0:
	case v.hasClaim():
		flags |= learn.Deadlock
	case hot != 0:
		flags |= learn.HotEnd
	}
	return flags | learn.Last, nil, true
}

// idle returns the further flags of a state in which all candidates come from outside.
func (v *View) idle(marks learn.Flags, requests bool) learn.Flags {
	flags := learn.Idle
	for i := 0; v.debtors && i < len(v.state); i++ {
		for _, debt := range v.state[i].Debts {
			if v.Payable(debt) {
				flags |= learn.Owing
			} else if slices.ContainsFunc(debt, v.isOwed) {
				flags |= learn.HalfOwed
			}
		}
	}
	if marks&learn.Hot != 0 && flags&learn.Owing == 0 {
		flags |= learn.HotIdle
	}
	if !requests || !v.hasClaim() {
		return flags
	}
	// If each call has returned an outcome that is blocked, and the environment has nothing, a run is stuck.
	if marks&learn.Bad == 0 && flags&(learn.Owing|learn.HalfOwed) == learn.HalfOwed && !slices.ContainsFunc(v.bids, v.offers) {
		return flags | learn.Deadlock
	}
	return flags | learn.Stalled
}

func (v *View) offers(bid *selection.Bid) bool { return len(v.selector.Offers(bid, nil)) > 0 }

func (v *View) isOwed(e int32) bool { return slices.Contains(v.selector.Owed, e) }

// Payable reports whether, in the last state that was judged, a run would take the event of
// one of its debts, whichever of them that is. The state must have had candidates.
func (v *View) Payable(debt []int32) bool {
	return v.External() && !slices.ContainsFunc(debt, func(e int32) bool { return !v.isOwed(e) })
}

func (v *View) begin(state State) {
	v.state = state
	v.events = int32(len(v.Tables.Listeners()))
	v.panicked = false
	v.busy = false
	if len(v.spareBids) < len(state) {
		v.spareBids = make([]selection.Bid, 2*len(state))
	}
	v.gap = nil
	v.byRequest = false
	v.blocked = v.blocked.Fit(int(v.events))
	clear(v.blocked)
}

// gather collects the bids and blocks of one side: 0 for the program, or
// learn.Environment. It returns the flags of both.
func (v *View) gather(side learn.Flags) (flags learn.Flags) {
	bids, blocked := v.bids[:0], v.blocked
	for i, l := range v.state {
		flags |= l.Flags
		b := &l.Blocking
		if b.Settled < v.events {
			v.gap = l
			v.gapEvent = -1
		}
		if l.Flags&learn.Environment != side {
			continue
		}
		if b.ByRequest {
			v.byRequest = true
		}
		for _, m := range b.Masks {
			blocked[m.Word] |= m.Bits
		}
		if len(l.Requests) > 0 && v.hasTurn(l) {
			bids = append(bids, l.BiddingIn(&v.spareBids[i]))
		}
	}
	v.bids = bids
	return flags
}

// world adds the environment's blocks to the program's, and returns its bids.
func (v *View) world() ([]*selection.Bid, selection.Bits) {
	v.selector.Owed = v.selector.Owed[:0]
	if v.debtors {
		v.gatherOwed()
	}
	v.gather(learn.Environment)
	v.lookUpRequests(learn.Environment)
	return v.bids, v.blocked
}

// abrupt is world for a state in which the program has a candidate.
func (v *View) abrupt() ([]*selection.Bid, selection.Bits) {
	own := v.blocked
	v.blocked = append(v.spare[:0], own...)
	v.spare = own
	v.busy = true
	v.gather(learn.Environment)
	v.lookUpRequests(learn.Environment)
	return v.bids, v.blocked
}

// hasTurn reports whether the requests of l count, given that it is on the side being gathered.
func (v *View) hasTurn(l *learn.Local) bool { return !v.busy || l.Table.Spec.Abrupt }

// gatherOwed lists the events of the debts that the program does not block.
func (v *View) gatherOwed() {
	for _, l := range v.state {
		for i := 0; v.byRequest && l.Owed != nil && i < len(v.state); i++ {
			if blocker := v.state[i]; blocker.ByRequest && !blocker.InEnvironment() {
				v.lookUp(blocker, l.Owed)
			}
		}
		for _, e := range l.Owed {
			if !v.blocked.Has(e) {
				v.selector.Owed = append(v.selector.Owed, e)
			}
		}
	}
}

// lookUpRequests puts each request of one side to the b-threads that bind it, and
// whose masks do not tell all.
func (v *View) lookUpRequests(side learn.Flags) {
	if !v.byRequest {
		return
	}
	for _, blocker := range v.state {
		if !blocker.ByRequest || blocker.Flags&learn.Environment > side {
			continue
		}
		for _, l := range v.state {
			if l.Flags&learn.Environment == side && v.hasTurn(l) {
				v.lookUp(blocker, l.Requests)
			}
		}
	}
}

func (v *View) lookUp(blocker *learn.Local, requests []int32) {
	for _, e := range requests {
		switch answer := blocker.Lookup(e); {
		case answer == 0:
			v.gap = blocker
			v.gapEvent = e
		case answer&learn.BlockPanics != 0:
			v.panicked = true
		case answer.Blocks():
			v.blocked.Put(e, true)
		}
	}
}

func (v *View) hasClaim() bool {
	for range v.state.Claims() {
		return true
	}
	return false
}

// External reports whether the last candidates were all the environment's.
func (v *View) External() bool { return v.selector.External }

// Offers appends those of the last candidates that l offered. The last state that was
// judged must have had candidates, and hold l.
func (v *View) Offers(l *learn.Local, list []int32) []int32 {
	for _, e := range l.Owed {
		if v.External() && v.isOwed(e) {
			list = append(list, e)
		}
	}
	switch {
	case len(l.Requests) == 0:
		return list
	case l.Table.Spec.Abrupt:
		return v.selector.AbruptOffers(l.Bidding(), list)
	case l.InEnvironment() != v.selector.External:
		return list
	}
	return v.selector.Offers(l.Bidding(), list)
}
