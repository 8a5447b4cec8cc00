package lts

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/plait-go/plait/lts/internal/bisim"
)

// Compare decides whether two LTSs are equivalent.
//
// A no comes with a formula that tells them apart and, where a brief search finds
// one, with a trace that only one of them has. For a bisimulation the verdict
// comes first: if explaining it is cut short, the no stands, as Unexplained.
func Compare(ctx context.Context, first, second *LTS, eq Equivalence, opts Options) (Result, error) {
	if err := eq.validate(); err != nil {
		return Result{}, err
	}
	c, err := newComparison(ctx, first, second, eq.bisimulation())
	switch {
	case err != nil:
		return Result{}, err
	case c.initial(0) == c.initial(1):
		return Result{Holds: true}, nil
	case eq.byTraces():
		return c.compareTraces(ctx, opts)
	case opts.VerdictOnly:
		return Result{Kind: Unexplained}, nil
	}
	if r := c.seekTrace(ctx, opts); r.Kind == ExtraTrace {
		return r, nil
	}
	spell := speller(c.quotient.Actions)
	spelled := func(action uint32) string { return spell(c.quotient.Actions[action]) }
	formula, err := bisim.Distinguish(ctx, c.quotient.numbered(), c.kind, c.initial(0), c.initial(1), spelled)
	if err != nil {
		return Result{Kind: Unexplained, Reason: "no explanation: " + err.Error()}, nil //nolint:nilerr // the verdict is known
	}
	return Result{Kind: Formula, Reason: "a formula holds in the first LTS and not in the second", Formula: formula}, nil
}

// Refines decides whether an implementation refines a specification. A no comes
// with a run of the implementation.
func Refines(ctx context.Context, impl, spec *LTS, model Refinement, opts Options) (Result, error) {
	if _, err := ParseRefinement(model.String()); err != nil {
		return Result{}, err
	}
	kind := bisim.DPBranching
	if model == Traces {
		kind = bisim.Branching
	}
	c, err := newComparison(ctx, impl, spec, kind)
	if err != nil {
		return Result{}, err
	}
	found, err := c.findExcess(ctx, 0, model, opts)
	if found == nil {
		return Result{Holds: err == nil}, err
	}
	r := c.lift(found, 0)
	switch {
	case r.Kind == ExtraTrace:
		r.Reason = "the specification cannot follow the last step, " + impl.lastAction(r.Path)
	case r.Kind == Divergence:
		r.Reason = "the implementation can take internal steps for ever here, and the specification cannot"
	case len(r.Refusal) == 0:
		r.Reason = "the implementation is stable here, and the specification only diverges"
	default:
		r.Reason = fmt.Sprintf("the implementation refuses {%s} here, and the specification cannot", strings.Join(r.Refusal, ", "))
	}
	return r.withRun(impl, false), nil
}

func (l *LTS) lastAction(path []uint32) string { return l.Actions[l.Action[path[len(path)-1]]] }

// A comparison is two LTSs reduced together, so that what they have in common is
// one part of the quotient. Side 0 is the first LTS.
type comparison struct {
	sides    [2]*LTS
	classes  [2][]uint32
	kind     bisim.Kind
	quotient *LTS
}

func newComparison(ctx context.Context, first, second *LTS, kind bisim.Kind) (*comparison, error) {
	if err := roomForCopies(ctx, first, second); err != nil {
		return nil, err
	}
	quotient, class, err := minimize(ctx, sideBySide(first, second), kind)
	if err != nil {
		return nil, err
	}
	classes := [2][]uint32{class[:first.NumStates()], class[first.NumStates():]}
	return &comparison{[2]*LTS{first, second}, classes, kind, quotient}, nil
}

func (c *comparison) initial(side int) uint32 { return c.classes[side][0] }

// lift turns a finding in the quotient into a run of one side.
func (c *comparison) lift(found *finding, side int) Result {
	l := c.sides[side]
	r := Result{Kind: found.kind, Second: side == 1, Refusal: c.quotient.names(found.refusal)}
	w := newWalk(l, c.classes[side])
	w.follow(c.quotient, found.path)
	switch found.kind {
	case Refusal:
		w.drift(l.stable)
	case Divergence:
		r.Cycle = w.diverge(l.internalCycles())
	}
	r.Path = w.path
	return r
}

// compareTraces checks inclusion both ways. A difference found one way stands even
// if the other way was cut.
func (c *comparison) compareTraces(ctx context.Context, opts Options) (Result, error) {
	strong := c.kind == bisim.Strong
	var cut error
	for side, other := range []string{"second", "first"} {
		found, err := c.findExcess(ctx, side, Traces, opts)
		if found != nil {
			r := c.lift(found, side)
			r.Reason = fmt.Sprintf("the %s LTS cannot follow the last step, %s", other, c.sides[side].lastAction(r.Path))
			r = r.withRun(c.sides[side], strong)
			r.Formula = traceFormula(r.Actions, speller(c.quotient.Actions), strong, side == 0)
			return r, nil
		}
		if err != nil && !errors.Is(err, ErrIncomplete) {
			return Result{}, err
		}
		if err != nil {
			cut = err
		}
	}
	return Result{Holds: cut == nil}, cut
}

// seekTrace looks for a trace that explains why two LTSs are not bisimilar, at a
// cost that stays in proportion to their size.
func (c *comparison) seekTrace(ctx context.Context, opts Options) Result {
	if c.kind == bisim.Weak { // a run of its quotient cannot be lifted step by step
		finer, err := newComparison(ctx, c.sides[0], c.sides[1], bisim.Branching)
		if err != nil {
			return Result{}
		}
		c = finer
	}
	size := c.quotient.NumStates() + c.quotient.NumTransitions()
	brief := Options{MaxStates: 2*size + 10_000, MaxMemory: min(opts.withMemoryLimit().MaxMemory, 256*int64(size)+16<<20), Progress: opts.Progress}
	r, _ := c.compareTraces(ctx, brief) // if it is cut, a formula will do
	return r
}

// traceFormula says that a trace is possible, or that it is not.
func traceFormula(actions []string, spell func(string) string, strong, possible bool) string {
	var steps []string
	for _, action := range actions {
		if !strong {
			steps = append(steps, "tau*")
		}
		steps = append(steps, spell(action))
	}
	if possible {
		return "<" + strings.Join(steps, " . ") + ">true"
	}
	return "[" + strings.Join(steps, " . ") + "]false"
}
