// Package selection is the rule that says which events may happen next. Running
// and verifying both call it, so the checker explores exactly the possible runs.
package selection

import (
	"math"
	"slices"
)

// A Bid is what one b-thread requests, with events as small numbers.
type Bid struct {
	Request   []int32
	Fallbacks [][]int32
	Priority  float64 // the lower wins
}

// Bits is a set of events. It must have a bit for every event in play.
type Bits []uint64

// Has reports whether e is in the set.
func (b Bits) Has(e int32) bool { return b[e>>6]>>(e&63)&1 != 0 }

// Put adds e to the set, or removes it.
func (b Bits) Put(e int32, in bool) {
	b[e>>6] &^= 1 << (e & 63)
	if in {
		b[e>>6] |= 1 << (e & 63)
	}
}

// Fit returns b with room for the events below n.
func (b Bits) Fit(n int) Bits {
	for len(b)*64 < n {
		b = append(b, 0)
	}
	return b
}

// A Selector applies the rule. It is for one goroutine.
type Selector struct {
	// Epsilon is how near to the best priority another must be to count as equal.
	Epsilon float64
	// Flat promises that all priorities are equal, which saves a pass.
	Flat bool
	// World, if not nil, returns the bids of the environment and what is blocked
	// for them. It is called only where the program has no candidate.
	World func() ([]*Bid, Bits)
	// Abrupt, if not nil, is World for the part of the environment that does not wait for the
	// program to be idle. It is called where the program has a candidate, and must leave
	// what is blocked for the program as it is.
	Abrupt func() ([]*Bid, Bits)
	// Owed is for World to set: the events of timers and effects that the program does not
	// block. They are candidates beside the environment's, whatever that blocks.
	Owed []int32
	// External reports whether the last candidates were all the environment's.
	External bool

	blocked Bits
	outside Bits // what is blocked for the environment
	base    float64
	offers  []int32
	call    uint64   // counts them
	seenIn  []uint64 // by event: the last call in which it was a candidate
}

// Candidates returns the distinct events that may happen next, in the order of
// the bids and then of their clauses. The result is valid until the next call.
func (s *Selector) Candidates(bids []*Bid, blocked Bits) []int32 {
	own := s.Own(bids, blocked)
	switch {
	case len(own) > 0 && s.Abrupt != nil:
		return s.withAbrupt(own)
	case len(own) > 0 || s.World == nil:
		return own
	}
	bids, s.blocked = s.World()
	s.outside = s.blocked
	s.External = true
	s.gather(bids)
	s.offers = append(s.offers, s.Owed...)
	return s.distinct(s.offers)
}

// withAbrupt adds to the program's candidates the offers that can come between any two of its events.
func (s *Selector) withAbrupt(own []int32) []int32 {
	var bids []*Bid
	bids, s.outside = s.Abrupt()
	s.offers = own
	for _, b := range bids {
		s.offers = b.offers(s.outside, s.offers)
	}
	return s.distinct(s.offers)
}

// Own is Candidates without the outside world.
func (s *Selector) Own(bids []*Bid, blocked Bits) []int32 {
	s.blocked, s.External = blocked, false
	if !s.Flat {
		s.base = math.Inf(1)
		for _, b := range bids {
			if b.Priority < s.base {
				if s.offers = b.offers(blocked, s.offers[:0]); len(s.offers) > 0 {
					s.base = b.Priority
				}
			}
		}
	}
	s.gather(bids)
	return s.distinct(s.offers)
}

// Plain is Own for bids of one priority and with no fallbacks, given the requests of theirs
// that are not blocked, in order. It works in their memory.
func (s *Selector) Plain(offers []int32, blocked Bits) []int32 {
	s.blocked = blocked
	s.External = false
	return s.distinct(offers)
}

// Offers appends the last candidates that b offered. b must be one of the last
// call's bids: the environment's if External, else the program's.
func (s *Selector) Offers(b *Bid, list []int32) []int32 {
	if s.Outranked(b) {
		return list
	}
	return b.offers(s.blocked, list)
}

// AbruptOffers is Offers for an abrupt b-thread, whose bid counts in every call of Candidates.
func (s *Selector) AbruptOffers(b *Bid, list []int32) []int32 { return b.offers(s.outside, list) }

// Outranked reports whether, in the last call, b's priority was too poor for its
// offers to be candidates. The outside world knows no priorities.
func (s *Selector) Outranked(b *Bid) bool {
	return !s.Flat && !s.External && Outranks(s.base, b.Priority, s.Epsilon)
}

// Outranks reports whether an offer with one priority keeps those with another from being candidates.
func Outranks(priority, other, epsilon float64) bool {
	return other > priority && !(other-priority < epsilon)
}

func (s *Selector) gather(bids []*Bid) {
	offers, blocked := s.offers[:0], s.blocked
	for _, b := range bids {
		switch {
		case s.Outranked(b):
		case len(b.Fallbacks) == 0:
			offers = Unblocked(b.Request, blocked, offers)
		default:
			offers = b.offers(blocked, offers)
		}
	}
	s.offers = offers
}

// offers appends the unblocked events of b's first clause that has any.
func (b *Bid) offers(blocked Bits, list []int32) []int32 {
	n := len(list)
	list = Unblocked(b.Request, blocked, list)
	for _, fallback := range b.Fallbacks {
		if len(list) == n {
			list = Unblocked(fallback, blocked, list)
		}
	}
	return list
}

// Unblocked appends the events that are not blocked. It does not branch on that, which the
// processor could not guess.
func Unblocked(events []int32, blocked Bits, list []int32) []int32 {
	n := len(list)
	if cap(list)-n < len(events) {
		list = slices.Grow(list, len(events))
	}
	list = list[:cap(list)]
	for _, e := range events {
		list[n] = e
		n += int(^blocked[e>>6] >> (e & 63) & 1)
	}
	return list[:n]
}

func (s *Selector) distinct(offers []int32) []int32 {
	if missing := 64*len(s.blocked) - len(s.seenIn); missing > 0 {
		s.seenIn = append(s.seenIn, make([]uint64, missing)...)
	}
	s.call++
	seenIn, call, n := s.seenIn, s.call, 0
	for _, e := range offers {
		if seenIn[e] != call {
			offers[n], seenIn[e] = e, call
			n++
		}
	}
	return offers[:n]
}
