// Package selection is the rule that says which events may happen next. Running
// and verifying both call it, so the checker explores exactly the possible runs.
package selection

import "math"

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
	// External reports whether the last candidates were the environment's.
	External bool

	blocked Bits
	base    float64
	offers  []int32
	seen    Bits
}

// Candidates returns the distinct events that may happen next, in the order of
// the bids and then of their clauses. The result is valid until the next call.
func (s *Selector) Candidates(bids []*Bid, blocked Bits) []int32 {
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
	if len(s.offers) == 0 && s.World != nil {
		bids, s.blocked = s.World()
		s.External = true
		s.gather(bids)
	}
	return s.distinct()
}

// Offers appends the last candidates that b offered. b must be one of the last
// call's bids: the environment's if External, else the program's.
func (s *Selector) Offers(b *Bid, list []int32) []int32 {
	if s.Outranked(b) {
		return list
	}
	return b.offers(s.blocked, list)
}

// Outranked reports whether, in the last call, b's priority was too poor for its
// offers to be candidates. The outside world knows no priorities.
func (s *Selector) Outranked(b *Bid) bool {
	return !s.Flat && !s.External && b.Priority > s.base && !(b.Priority-s.base < s.Epsilon)
}

func (s *Selector) gather(bids []*Bid) {
	offers, blocked := s.offers[:0], s.blocked
	for _, b := range bids {
		switch {
		case s.Outranked(b):
		case len(b.Fallbacks) == 0:
			offers = unblocked(b.Request, blocked, offers)
		default:
			offers = b.offers(blocked, offers)
		}
	}
	s.offers = offers
}

// offers appends the unblocked events of b's first clause that has any.
func (b *Bid) offers(blocked Bits, list []int32) []int32 {
	n := len(list)
	list = unblocked(b.Request, blocked, list)
	for _, fallback := range b.Fallbacks {
		if len(list) == n {
			list = unblocked(fallback, blocked, list)
		}
	}
	return list
}

// unblocked does not branch on what is blocked: the processor could not guess it.
func unblocked(events []int32, blocked Bits, list []int32) []int32 {
	for _, e := range events {
		list = append(list, e)
		list = list[:len(list)-int(blocked[e>>6]>>(e&63)&1)]
	}
	return list
}

func (s *Selector) distinct() []int32 {
	s.seen = s.seen.Fit(64 * len(s.blocked))
	offers, seen, n := s.offers, s.seen, 0
	for _, e := range offers {
		word := &seen[e>>6]
		offers[n] = e
		n += int(^*word >> (e & 63) & 1)
		*word |= 1 << (e & 63)
	}
	for _, e := range offers[:n] {
		seen[e>>6] = 0
	}
	return offers[:n]
}
