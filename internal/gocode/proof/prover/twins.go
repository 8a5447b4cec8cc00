package prover

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

// The checker knows a stop by its real call stack, and the proof takes the branches that lead
// there to be known. But a real stack leaves out the wrappers that the compiler makes: it does not
// show which type has embedded a method, which instance of a generic function runs, or which
// deferred call. Stops that differ only so are twins, and something else must tell them apart.

// findTwins gives each stop those that may have its real stack.
func findTwins(stops []*stopProof) {
	byStack := map[string][]*stopProof{}
	for _, s := range stops {
		key := realStack(s.Occurrence)
		for _, other := range byStack[key] {
			if !s.unit.clausesDiffer(s.Stop, other.Stop) {
				s.twins = append(s.twins, other)
				other.twins = append(other.twins, s)
			}
		}
		byStack[key] = append(byStack[key], s)
	}
}

func realStack(o flow.Occurrence) string {
	var key strings.Builder
	for in, site := o.In, o.Site; in != nil; in, site = in.Parent, in.Site {
		switch _, deferred := site.(*ssa.Defer); {
		case in.Frame.Fn.Syntax() == nil:
		case deferred:
			fmt.Fprint(&key, in.Frame.Fn.Syntax().Pos(), " defers ")
		default:
			fmt.Fprint(&key, positionOf(in.Frame.Fn, site), " calls ")
		}
		if in.AfterPanic { // the rest is that of the panic, whichever function has deferred the call
			return key.String() + "after a panic"
		}
	}
	return key.String()
}

func (u *unit) clausesDiffer(a, b *flow.Stop) bool {
	if a.Clauses == nil || b.Clauses == nil {
		return false
	}
	var x, y appearance
	_, x.clauses = u.clausesOf(a, flow.Same)
	_, y.clauses = u.clausesOf(b, flow.Same)
	return x.differs(y) || y.differs(x)
}

// fork returns the condition of the branch at which the ways to two stops part, or nil if there is none.
func (u *unit) fork(a, b *flow.Stop) *flow.Term {
	for f := u.factsAt(a.Block); f != nil; f = f.next {
		for g := u.factsAt(b.Block); g != nil; g = g.next {
			if f.cond == g.cond && f.holds != g.holds && f.block.Idom == g.block.Idom {
				return f.cond
			}
		}
	}
	return nil
}

// proveApart shows that a label tells a stop from its twins. If not, explain returns the finding.
func (t *threadProof) proveApart(s *stopProof, l label) (explain func(one, many string) *report.Finding) {
	var forks []*flow.Term
	for _, twin := range s.twins {
		forks = append(forks, s.unit.fork(s.Stop, twin.Stop))
		l = commonLabel(l, twin.label(false))
	}
	if slices.Contains(forks, nil) {
		return func(string, string) *report.Finding {
			message := "a call stack does not show which of several deferred calls has led to " + t.stopName(s.Stop) + "; defer one function that makes them all"
			return t.finding(report.Label, t.callAt(t.where(s.Place())), message, nil, []flow.Place{s.Place()})
		}
	}
	// The clauses are left out, as a twin has others.
	o := obligation{s.unit, nil, forks, func() *knowledge {
		k := s.unit.newKnowledge(s.Point, s.Round)
		k.read(l)
		return k
	}}
	if forks == nil || o.gaps(nil) == nil {
		return nil
	}
	return func(one, many string) *report.Finding { return t.untrue(s, o, one, many) }
}

// commonLabel returns what two labels say in the same terms. The rest does not tell twins apart:
// each may work out the same value in a way of its own.
func commonLabel(a, b label) label {
	taken := slices.DeleteFunc(slices.Clone(a.taken), func(w way) bool { return !slices.Contains(b.taken, w) })
	return label{first: commonItems(a.first, b.first), last: commonItems(a.last, b.last), taken: taken}
}

func commonItems(a, b []item) (items []item) {
	for i := range min(len(a), len(b)) {
		x, y := a[i], b[i]
		components := slices.DeleteFunc(slices.Clone(x.components), func(c component) bool { return !slices.Contains(y.components, c) })
		memory := func(class *flow.Variable) *flow.Term {
			if version := x.memory(class); version == y.memory(class) {
				return version
			}
			return nil
		}
		items = append(items, item{components, memory, x.source + " and " + y.source})
	}
	return items
}

// withoutUnseenTwins drops the stops that a Sync under a call which is not inlined could be taken
// for, as in walk(left) + walk(right): stacks are matched by their lines. Both are then unproved.
func (t *threadProof) withoutUnseenTwins(stops []report.Stop) []report.Stop {
	overlap := func(a, b report.Lines) bool { return a.File == b.File && a.From <= b.To && b.From <= a.To }
	for _, call := range t.unit.Events.Unseen {
		outer := t.stackOf(*call)
		stops = slices.DeleteFunc(stops, func(s report.Stop) bool {
			inner := len(s.Stack) - len(outer)
			return inner > 0 && slices.EqualFunc(s.Stack[inner:], outer, overlap)
		})
	}
	return stops
}
