package global

import (
	"math"
	"slices"

	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/selection"
)

// A Digest is what a few local states say together, in the form that is quickest to
// take in: their blocks as one set and, where the rule of selection cannot tell the
// difference, their bids as one bid.
type Digest struct {
	flags    learn.Flags
	blocking learn.Blocking
	bids     []*selection.Bid // without the requests that they block themselves
	enrolled bool             // the view's Board has noted its requests
}

// A digest has two flags beside those of its local states.
const (
	// unusual marks one that must be left to JudgeKnown.
	unusual = learn.Flags(1) << 30
	// claiming marks one with a request that is a deadlock, unless something excuses it.
	claiming = learn.Flags(1) << 29

	// special are the flags that keep a state from being judged by digests, and restless
	// those that do so if the program has no candidate.
	special  = learn.Panic | learn.Bad | learn.PrunedNext | unusual
	restless = learn.Environment | learn.Debtor | claiming
)

// Digest sums up some local states of the program's own b-threads, in their order.
// It learns nothing.
func (v *View) Digest(locals []*learn.Local) *Digest {
	if len(locals) > 1 || locals[0].Point.Open() {
		return digestOf(locals)
	}
	// A counter has very many local states, and one shape.
	shape := locals[0].Shape
	if v.digests[shape] == nil {
		v.digests[shape] = digestOf(locals)
	}
	return v.digests[shape]
}

func digestOf(locals []*learn.Local) *Digest {
	d := &Digest{blocking: learn.Blocking{Settled: math.MaxInt32}}
	for _, l := range locals {
		d.flags |= l.Flags
		d.blocking.Settled = min(d.blocking.Settled, l.Settled)
		if l.ByRequest || l.Table.Spec.Abrupt && len(l.Requests) > 0 {
			d.flags |= unusual
		}
		if len(l.Requests) > 0 && !l.MarkedEnd() {
			d.flags |= claiming
		}
		for i := 0; i < len(l.Masks) && !l.InEnvironment(); i++ {
			d.blocking.Add(l.Masks[i])
		}
	}
	for _, l := range locals {
		if bid := d.unblocked(l.Bidding()); bid != nil && !l.InEnvironment() {
			d.addBid(bid)
		}
	}
	return d
}

// unblocked returns a bid without what d blocks, or nil if nothing is left.
func (d *Digest) unblocked(bid *selection.Bid) *selection.Bid {
	if bid == nil || len(d.blocking.Masks) == 0 {
		return bid
	}
	blocked := map[int]uint64{}
	for _, m := range d.blocking.Masks {
		blocked[m.Word] = m.Bits
	}
	var tiers [][]int32
	for _, tier := range slices.Concat([][]int32{bid.Request}, bid.Fallbacks) {
		tier = slices.DeleteFunc(slices.Clone(tier), func(e int32) bool { return blocked[int(e>>6)]>>(e&63)&1 != 0 })
		if len(tier) > 0 {
			tiers = append(tiers, tier)
		}
	}
	if tiers == nil {
		return nil
	}
	return &selection.Bid{Request: tiers[0], Fallbacks: tiers[1:], Priority: bid.Priority}
}

func (d *Digest) addBid(bid *selection.Bid) {
	if n := len(d.bids); n > 0 {
		last := d.bids[n-1]
		if last.Priority == bid.Priority && len(last.Fallbacks)+len(bid.Fallbacks) == 0 {
			d.bids[n-1] = &selection.Bid{Request: slices.Concat(last.Request, bid.Request), Priority: bid.Priority}
			return
		}
	}
	d.bids = append(d.bids, bid)
}

// Stale reports whether d was made before its local states were settled for an
// alphabet of the given size.
func (d *Digest) Stale(events int) bool { return int(d.blocking.Settled) < events }

// JudgeDigests is JudgeKnown for the usual case, in which no mark ends the run and the
// program has a candidate of its own, or wants none. For any other it is not ok. The digests
// must cover the program's own b-threads in order, and there must be no spawned ones.
func (v *View) JudgeDigests(digests []*Digest, events int) (flags learn.Flags, candidates []int32, ok bool) {
	bids, blocked := v.bids[:0], v.blocked.Fit(events)
	clear(blocked)
	for _, d := range digests {
		if d.Stale(events) {
			return 0, nil, false
		}
		flags |= d.flags
		for _, m := range d.blocking.Masks {
			blocked[m.Word] |= m.Bits
		}
		for _, b := range d.bids { //nolint:staticcheck // too few to be worth a call of memmove
			bids = append(bids, b)
		}
	}
	v.bids = bids
	v.blocked = blocked
	if flags&special != 0 {
		return 0, nil, false
	}
	return usual(flags, v.selector.Own(bids, blocked))
}

// usual judges a state from its digests' flags and the program's own candidates, if that is enough.
func usual(flags learn.Flags, candidates []int32) (_ learn.Flags, _ []int32, ok bool) {
	switch {
	case len(candidates) > 0:
		return flags & learn.Hot, candidates, true
	case flags&restless != 0:
		return 0, nil, false
	case flags&learn.Hot != 0:
		return learn.Hot | learn.HotEnd | learn.Last, nil, true
	}
	return learn.Last, nil, true
}
