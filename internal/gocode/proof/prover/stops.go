package prover

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

// A stopProof is the work on one stop.
type stopProof struct {
	*flow.Stop
	unit *unit
	live []*flow.Term
	// given is its label on the paths that have one.
	given label
	// fresh says that it is always the first of a round, and so is known by the loop's value.
	fresh, mayBeFresh bool
	twins             []*stopProof
	result            report.Stop
}

// proveStops returns the results for all of a b-thread's stops.
func (t *threadProof) proveStops() (results []report.Stop) {
	u := t.unit
	var points []flow.Point
	for _, stop := range u.Events.Stops {
		points = append(points, stop.Point)
	}
	for _, round := range u.Events.Rounds {
		points = append(points, round.Start)
	}
	live := u.relevant.liveAt(points)
	byRound := map[*flow.Round][]*stopProof{}
	var stops []*stopProof
	for i, stop := range u.Events.Stops {
		s := &stopProof{Stop: stop, unit: u, live: live[i], given: u.labelOf(stop.Label, true, u.factsAt(stop.Block))}
		fresh, known := u.Settle(stop.Fresh).Bool()
		s.fresh = fresh
		s.mayBeFresh = fresh || !known
		s.result = report.Stop{Stack: t.stackOf(stop.Occurrence), Loop: stop.Enters != nil, AfterPanic: stop.In.FollowsPanic()}
		if i := slices.Index(u.Events.Rounds, stop.Enters); i >= 0 {
			s.result.Restart = t.proveRestart(stop.Enters, live[len(u.Events.Stops)+i])
		}
		byRound[stop.Round] = append(byRound[stop.Round], s)
		stops = append(stops, s)
	}
	findTwins(stops)
	for round, stops := range byRound {
		t.proveRound(round, stops)
	}
	for _, s := range stops {
		results = append(results, s.result)
	}
	return t.withoutUnseenTwins(results)
}

// proveRound proves the stops that lie directly in one round or, if it is nil, outside every
// Loop. A label inside a Loop does not make the checker forget how that was entered.
func (t *threadProof) proveRound(round *flow.Round, stops []*stopProof) {
	u := t.unit
	labelled := map[*flow.Block]bool{}
	if round != nil {
		labelled[round.Start.Block] = true
	}
	for _, call := range u.Events.Labels {
		labelled[call.Block] = call.Round == round
	}
	cycles := onCycles(u.Graph, labelled)
	for _, s := range stops {
		t.proveStop(s, cycles[s.Block.Order])
		labelled[s.Block] = s.result.Free
	}
	reported := map[*flow.Loop]bool{nil: true}
	for _, s := range stops {
		if !cycles[s.Block.Order] {
			continue
		}
		if loop := u.endlessLoop(s.Block, labelled); !reported[loop] {
			reported[loop] = true
			s.result.Endless = t.endless(s)
		}
	}
}

// label returns that of the paths with one or, if onlyGiven is false, of all paths.
func (s *stopProof) label(onlyGiven bool) label {
	if !onlyGiven && s.given.bare {
		return s.unit.labelOf(s.Label, false, s.unit.factsAt(s.Block))
	}
	return s.given
}

func (s *stopProof) obligation(l label) obligation {
	u := s.unit
	return obligation{u, s.Stop, s.live, func() *knowledge {
		k := u.newKnowledge(s.Point, s.Round)
		k.assume(u.passedAt(s.Point))
		k.read(l)
		if s.Clauses != nil {
			k.read(u.labelOf(s.Shown, false, nil))
			k.readClauses(s.Stop)
			for _, mark := range s.Marks[:len(s.Marks)-1] {
				k.seed(u.Settle(mark), fully)
			}
		}
		return k
	}}
}

func (t *threadProof) proveStop(s *stopProof, onCycle bool) {
	if s.fresh {
		return
	}
	if s.given.given {
		// The first Sync of a round has a label with no values, which another may have too.
		if explain := t.proveLabel(s, s.label(!s.mayBeFresh || !s.given.empty)); explain != nil {
			s.result.Labelled = explain("is missing from its label", "are missing from its label")
		}
	}
	if !s.given.bare {
		s.result.Stateless = s.result.Labelled
		return
	}
	if !onCycle && !t.MayBeStateless() {
		s.result.NotStateless = true
		return
	}
	switch explain := t.proveLabel(s, s.label(false)); {
	case explain == nil:
		s.result.Free = onCycle
	case t.MayBeStateless():
		s.result.Stateless = explain("the b-thread is Stateless", "the b-thread is Stateless")
	default:
		s.result.NotStateless = true
	}
}

// proveLabel returns nil if states that agree in a label can be merged. Explaining why not is more work.
func (t *threadProof) proveLabel(s *stopProof, l label) (explain func(one, many string) *report.Finding) {
	if o := s.obligation(l); o.gaps(nil) != nil {
		return func(one, many string) *report.Finding { return t.untrue(s, o, one, many) }
	}
	return t.proveApart(s, l)
}

// missing explains an obligation that fails, with a fix if there is one.
func (t *threadProof) missing(s *stopProof, o obligation) (e explanation, fix *report.Fix, at token.Pos) {
	if names, enough := t.fewest(o, t.editableSpots(s.unit, s.Stop, s.given.calls)); enough && len(names) > 0 {
		fix, at = t.fix(names)
		if e = t.explain(o, names, true); e.advice != "" { // it takes more than a label
			fix = nil
		}
		return e, fix, at
	}
	spots := t.spotsAt(s.Occurrence, s.Point)
	slices.Reverse(spots)
	names, enough := t.fewest(o, spots)
	e = t.explain(o, names, enough && len(names) > 0)
	at = t.where(s.Place())
	if e.advice == "" {
		e.advice = t.adviceOn(names)
		if t.statementAt(names[0].pos) == nil {
			at = names[0].pos
		}
	}
	if len(s.given.calls) > 0 {
		at = t.where(s.given.calls[len(s.given.calls)-1].Place())
	}
	return e, nil, t.callAt(at)
}

// adviceOn says where to label some names by hand.
func (p *prover) adviceOn(names []*name) string {
	var texts []string
	for _, n := range names {
		texts = append(texts, n.text)
	}
	at := names[0].pos
	call := cmp.Or(p.threadAt(at), "t") + ".Label(" + strings.Join(texts, ", ") + ")"
	oneSpot := !slices.ContainsFunc(names, func(n *name) bool { return n.spot != names[0].spot })
	if oneSpot && p.statementAt(at) == nil {
		return "give the call at " + p.short(at) + " a statement of its own, and write " + call + " before it"
	}
	return "write " + call + " just before that Sync, passing " + pronoun(len(names) > 1) + " to the helper if need be"
}

func pronoun(plural bool) string {
	if plural {
		return "them"
	}
	return "it"
}

func verb(plural bool, one, many string) string {
	if plural {
		return many
	}
	return one
}

// callAt returns the start of the call whose parenthesis is at pos.
func (p *prover) callAt(pos token.Pos) token.Pos {
	for _, node := range p.path(pos) {
		if call, ok := node.(*ast.CallExpr); ok && call.Lparen == pos {
			return call.Pos()
		}
	}
	return pos
}

func (t *threadProof) stopName(s *flow.Stop) string {
	if s.Enters != nil {
		return "the bp.Loop at " + t.short(t.where(s.Place()))
	}
	return "the Sync at " + t.short(t.where(s.Place()))
}

func (t *threadProof) untrue(s *stopProof, o obligation, one, many string) *report.Finding {
	e, fix, at := t.missing(s, o)
	message := fmt.Sprintf("%s %s live across %s, but %s", e.subject, verb(e.plural, "is", "are"), t.stopName(s.Stop), verb(e.plural, one, many))
	places := []flow.Place{s.Place()}
	for _, call := range s.given.calls {
		places = append(places, call.Place())
	}
	return t.finding(report.Label, at, withAdvice(message, e.advice), fix, places, e.origins...)
}

func withAdvice(message, advice string) string {
	if advice == "" {
		return message
	}
	return message + "; " + advice
}

// proveRestart shows that one round of a Loop hands the next nothing but the loop's value.
func (t *threadProof) proveRestart(round *flow.Round, live []*flow.Term) *report.Finding {
	u := t.unit
	o := obligation{u, nil, live, func() *knowledge {
		return u.newKnowledge(round.Start, round)
	}}
	k := o.knowledge()
	if k.gaps(live) == nil { // nothing is inferred: a restart sets the value, and no copy of it
		return nil
	}
	names, enough := t.fewest(o, t.spotsAt(round.Entry.Occurrence, round.Start))
	e := t.explain(o, names, enough && len(names) > 0)
	message := fmt.Sprintf("%s %s handed from one round of %s to the next, beside the loop's value; make %s a field of that value",
		e.subject, verb(e.plural, "is", "are"), t.stopName(round.Entry), pronoun(e.plural))
	at := t.callAt(t.where(round.Entry.Place()))
	if changed := e.origins[0][0]; changed.IsValid() {
		at = changed
	}
	return t.finding(report.Label, at, message, nil, []flow.Place{round.Entry.Place()}, e.origins...)
}

func (t *threadProof) endless(s *stopProof) *report.Finding {
	o := s.obligation(s.label(false))
	if o.gaps(nil) == nil { // only a twin stands in the way
		if explain := t.proveApart(s, s.label(false)); explain != nil {
			return explain("it has no label", "it has no label")
		}
		return nil
	}
	e, fix, at := t.missing(s, o)
	for _, pos := range slices.Backward(t.chain(s.Place())) {
		for _, node := range t.path(pos) {
			if loop, ok := node.(*ast.ForStmt); ok && loop.Cond == nil {
				at = loop.Pos()
			} else if _, ok := node.(*ast.FuncLit); ok {
				break
			}
		}
	}
	message := fmt.Sprintf("this loop syncs for ever with no label, and %s %s live across %s, so its states never repeat",
		e.subject, verb(e.plural, "is", "are"), t.stopName(s.Stop))
	return t.finding(report.Endless, at, withAdvice(message, e.advice), fix, []flow.Place{s.Place()})
}

// onCycles returns, by Order, whether each block lies on a cycle that avoids some others.
// It finds the strongly connected components by Kosaraju's method.
func onCycles(g *flow.Graph, avoided map[*flow.Block]bool) []bool {
	var finished []*flow.Block
	seen := make([]bool, len(g.Blocks))
	var forward func(b *flow.Block)
	forward = func(b *flow.Block) {
		if !seen[b.Order] && !avoided[b] {
			seen[b.Order] = true
			for _, next := range b.Succs {
				forward(next)
			}
			finished = append(finished, b)
		}
	}
	for _, b := range g.Blocks {
		forward(b)
	}
	onCycle := make([]bool, len(g.Blocks))
	for _, root := range slices.Backward(finished) {
		var component []*flow.Block
		for waiting := []*flow.Block{root}; len(waiting) > 0; waiting = waiting[1:] {
			if b := waiting[0]; seen[b.Order] {
				seen[b.Order] = false
				component = append(component, b)
				waiting = append(waiting, b.Preds...)
			}
		}
		for _, b := range component {
			onCycle[b.Order] = len(component) > 1
		}
	}
	return onCycle
}

// endlessLoop returns a loop around b that has no way out but a panic or a bad state, and that
// can go round without passing a label. It is nil if there is none.
func (u *unit) endlessLoop(b *flow.Block, labelled map[*flow.Block]bool) *flow.Loop {
	for l := b.Loop; l != nil; l = l.Parent {
		ends := slices.ContainsFunc(l.Blocks, func(b *flow.Block) bool {
			return slices.ContainsFunc(b.Succs, func(next *flow.Block) bool { return !l.Contains(next) && !crashes(next) && !endsBadly(next) })
		})
		if !ends && u.counter(l) == nil && leadsTo(l, l.Header, b, labelled) && leadsTo(l, b, l.Header, labelled) {
			return l
		}
	}
	return nil
}

// endsBadly reports whether a block leads straight to the end of the b-thread, in a bad state.
func endsBadly(b *flow.Block) bool {
	for len(b.Succs) == 1 && b.Succs[0].Order > b.Order {
		b = b.Succs[0]
	}
	if len(b.Succs) > 0 || len(b.Sinks) == 0 || len(b.Sinks[len(b.Sinks)-1].Args) == 0 {
		return false
	}
	bad, _ := b.Sinks[len(b.Sinks)-1].Args[0].Bool() // the first of the marks
	return bad
}

func leadsTo(within *flow.Loop, from, to *flow.Block, avoided map[*flow.Block]bool) bool {
	seen := map[*flow.Block]bool{}
	for waiting := slices.Clone(from.Succs); len(waiting) > 0 && !seen[to]; waiting = waiting[1:] {
		if b := waiting[0]; !seen[b] && !avoided[b] && within.Contains(b) {
			seen[b] = true
			waiting = append(waiting, b.Succs...)
		}
	}
	return seen[to]
}
