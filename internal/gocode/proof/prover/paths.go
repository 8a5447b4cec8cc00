package prover

import (
	"go/token"
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
)

// A mutex that is locked on a condition, and unlocked on the same one, is held on no path that
// can be taken. Showing that takes a search back along the paths, for one that fits all the facts.

// maxPathSteps bounds one such search.
const maxPathSteps = 2_000

type pathSearch struct {
	*control
	steps int
	// supposed has the claims about the variables of loops that are being refuted by induction.
	supposed []claim
}

// A claim is that a condition has a value, as it was last worked out.
type claim struct {
	cond  *flow.Term
	holds bool
}

// impossible reports whether some facts cannot all hold.
func (c *control) impossible(facts *fact) bool {
	return c.Irreducible == nil && (&pathSearch{control: c}).refutes(withClaims(nil, facts))
}

func withClaims(claims []claim, facts *fact) []claim {
	claims = slices.Clip(claims)
	for f := facts; f != nil; f = f.next {
		if c := (claim{f.cond, f.holds}); !slices.Contains(claims, c) {
			claims = append(claims, c)
		}
	}
	return claims
}

func (s *pathSearch) refutes(claims []claim) bool {
	s.Spend()
	s.steps++
	var join *flow.Block
	for i, c := range claims {
		if value, constant := c.cond.Bool(); constant && value != c.holds || slices.Contains(claims, claim{c.cond, !c.holds}) || slices.Contains(s.supposed, c) {
			return true
		}
		if c.cond.Aux == token.LOR && c.holds {
			others := slices.Delete(slices.Clone(claims), i, i+1)
			return !slices.ContainsFunc(c.cond.Args, func(either *flow.Term) bool { return !s.refutes(withClaims(others, withFact(nil, either, true, nil))) })
		}
		if home := c.cond.Home.Block; c.cond.Incoming != nil && (join == nil || home.Order > join.Order) {
			join = home
		}
	}
	if join == nil || s.steps > maxPathSteps {
		return false
	}
	var chosen, earlier []claim
	for _, c := range claims {
		if home := c.cond.Home.Block; home == join && c.cond.Incoming != nil {
			chosen = append(chosen, c)
		} else if home != join && home.Dominates(join) {
			earlier = append(earlier, c)
		}
	}
	if !join.IsHeader() {
		return s.refutesEachWay(join, chosen, earlier)
	}
	return slices.ContainsFunc(chosen, func(c claim) bool {
		s.supposed = append(s.supposed, c)
		defer func() { s.supposed = s.supposed[:len(s.supposed)-1] }()
		return s.refutesEachWay(join, []claim{c}, nil)
	}) || s.refutes(earlier)
}

func (s *pathSearch) refutesEachWay(join *flow.Block, chosen, earlier []claim) bool {
	for way, pred := range join.Preds {
		claims := withClaims(earlier, s.factsAt(pred))
		for _, c := range chosen {
			claims = withClaims(claims, withFact(nil, c.cond.Incoming[way], c.holds, nil))
		}
		if !s.refutes(claims) {
			return false
		}
	}
	return true
}

// mayHold reports whether a condition can be true in a block.
func (c *control) mayHold(cond *flow.Term, at *flow.Block) bool {
	cond = c.Settle(cond)
	if value, known := cond.Bool(); known {
		return value
	}
	return !c.impossible(withFact(c.factsAt(at), cond, true, at))
}
