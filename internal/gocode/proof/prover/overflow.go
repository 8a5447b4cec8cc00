package prover

import (
	"go/token"
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
)

// An integer of 64 bits that starts within maxStart of 0, and moves by steps of at most maxStep,
// is modest: no run is long enough for it to overflow. Any other sum may.
const (
	maxStart = 1 << 40
	maxStep  = 1 << 20
)

// exactly is linear, for a sum that is sure not to overflow where some facts hold. Any other stays whole.
func (b *bounds) exactly(t *flow.Term, facts *fact) (base *flow.Term, offset int64) {
	base, offset = linear(t)
	if base == nil || offset == 0 || b.isModest(t) || b.hasRoom(base, offset, facts) || b.hasRoom(t, -offset, facts) {
		return b.asStored(base, offset, facts)
	}
	return t, 0
}

// asStored replaces the length of a record by that of the slice which has just been stored there.
func (b *bounds) asStored(base *flow.Term, offset int64, facts *fact) (*flow.Term, int64) {
	if base == nil || base.Op != flow.Len || !isSlice(base.Args[0]) || b.JustStored(base.Args[0]) == nil {
		return base, offset
	}
	base, more := b.exactly(b.Len(b.JustStored(base.Args[0])), facts)
	return base, offset + more
}

// hasRoom reports whether a fact keeps t so far from the end of its range that offset can be added.
func (b *bounds) hasRoom(t *flow.Term, offset int64, facts *fact) bool {
	for f := facts; f != nil; f = f.next {
		if len(f.cond.Args) != 2 {
			continue
		}
		low, high, strict := f.cond.Args[0], f.cond.Args[1], f.cond.Aux == token.LSS
		switch {
		case f.cond.Op == flow.Outside && !f.holds && low == t:
			return true
		case f.cond.Op != flow.Binary || f.cond.Aux != token.LSS && f.cond.Aux != token.LEQ:
			continue
		case !f.holds:
			low, high, strict = high, low, !strict
		}
		if offset < 0 {
			low, high = high, low
		}
		if low == t && (strict && max(offset, -offset) == 1 || b.isModest(high)) {
			return true
		}
	}
	return false
}

func (c *control) isModest(t *flow.Term) bool {
	seen := map[*flow.Term]bool{}
	var modest func(t *flow.Term) bool
	all := func(terms []*flow.Term) bool {
		return !slices.ContainsFunc(terms, func(t *flow.Term) bool { return !modest(t) })
	}
	modest = func(t *flow.Term) bool {
		c.Spend()
		if n, constant := t.Int(); constant {
			return -maxStart <= n && n <= maxStart
		}
		if seen[t] || isSize(t) {
			return true
		}
		seen[t] = true
		switch {
		case !isWide(t):
			return false
		case t.Incoming != nil, t.Op == flow.Min, t.Op == flow.Max:
			return all(t.Inputs())
		case t.Op == flow.Convert:
			return t.Args[0].IsInteger() && t.Args[0].Bits() <= 32
		case t.Op != flow.Binary:
			return false
		case t.Aux == token.ADD, t.Aux == token.SUB:
			return all(t.Args) && (slices.ContainsFunc(t.Args, isStep) || slices.ContainsFunc(t.Args, isSize) && !accumulates(t))
		}
		return (t.Aux == token.REM || t.Aux == token.QUO || t.Aux == token.SHR) && modest(t.Args[0])
	}
	return modest(t)
}

func isWide(t *flow.Term) bool { return t.IsInteger() && !t.IsUnsigned() && t.Bits() == 64 }

// accumulates reports whether a sum is one of its own terms, in a later round of some loop.
func accumulates(sum *flow.Term) bool {
	seen := map[*flow.Term]bool{}
	for waiting := slices.Clone(sum.Args); len(waiting) > 0 && !seen[sum]; waiting = waiting[1:] {
		if t := waiting[0]; !seen[t] && t.IsInteger() && !isSize(t) {
			seen[t] = true
			waiting = append(waiting, t.Inputs()...)
		}
	}
	return seen[sum]
}

// isStep reports whether t is about as small as maxStep, by its very term, and isSize whether it
// is that or about a length. Only elements that take no room can be more than memory holds.
func isStep(t *flow.Term) bool { return isSmall(t, false) }
func isSize(t *flow.Term) bool { return isSmall(t, true) }

func isSmall(t *flow.Term, orLength bool) bool {
	if n, constant := t.Int(); constant {
		return -maxStep <= n && n <= maxStep
	}
	switch {
	case !isWide(t):
		return false
	case t.Op == flow.Convert:
		return t.Args[0].IsInteger() && t.Args[0].Bits() <= 16
	case t.Op == flow.Binary && t.Aux == token.REM:
		return isSmall(t.Args[1], orLength)
	case t.Op == flow.Binary && (t.Aux == token.ADD || t.Aux == token.SUB):
		return t.Args[1].Op == flow.Const && isStep(t.Args[1]) && isSmall(t.Args[0], orLength)
	}
	return orLength && (t.Op == flow.Len || t.Op == flow.Cap) && !t.Args[0].HasEmptyElements()
}
