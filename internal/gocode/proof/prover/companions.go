package prover

import (
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
)

// This file has the terms that follow from a known one because they are chosen at the same join.

// seedCompanions seeds those of a known term, and reports whether that is news.
func (k *knowledge) seedCompanions(t *flow.Term) bool {
	switch join := t.Home.Block; {
	case t.Incoming == nil || k.Irreducible != nil || !t.Home.Before(k.at):
		return false
	case join.IsHeader():
		return join.Loop.Contains(k.at.Block) && k.seedInStep(t)
	}
	return t.Many && k.seedElements(t)
}

// seedInStep is for a counter, which says how often its loop has gone round. Any other counter of that loop follows.
func (k *knowledge) seedInStep(counter *flow.Term) (news bool) {
	if !k.countsRounds(counter) {
		return false
	}
	for _, other := range k.joinsAt(counter.Home.Block) {
		news = k.countsRounds(other) && k.seed(other, fully) || news
	}
	return news
}

// countsRounds reports whether a loop's variable has a known start, and moves by the same step in every round.
func (k *knowledge) countsRounds(t *flow.Term) bool {
	header := t.Home.Block
	var start, next *flow.Term
	for way, value := range t.Incoming {
		only := &start
		if header.Loop.Contains(header.Preds[way]) {
			only = &next
		}
		if *only != nil && *only != value {
			return false
		}
		*only = value
	}
	base, step := linear(next)
	return isWide(t) && base == t && step != 0 && k.of(start) != 0
}

// seedElements is for a column that is given an element on some ways. What is that element on every way follows.
func (k *knowledge) seedElements(column *flow.Term) (news bool) {
	join := column.Home.Block
	for _, update := range column.Incoming {
		if update.Op != flow.Update || !update.Args[1].Home.Before(column.Home) {
			continue
		}
		element := k.Make(flow.Select, update.Args[2].Shape, nil, column, update.Args[1])
		for _, other := range k.joinsAt(join) {
			differs := func(way int) bool { return other.Incoming[way] != k.Translate(element, join, way) }
			if !slices.ContainsFunc(indices(join.Preds), differs) {
				news = k.seed(other, k.of(element)) || news
			}
		}
	}
	return news
}
