package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/plait-go/plait"
	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/verdict"
	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/mucalc"
)

// Nonterminating is bpmc.Nonterminating.
func Nonterminating(ctx context.Context, p *bthread.Program, opts Options) (Result, error) {
	return answer(ctx, p, opts, func(ctx context.Context, c *checker) (Result, error) {
		reached, err := c.reachInMemory(ctx, broken|learn.Last)
		if err == nil && reached.Whole {
			err = c.checkNotVacuous(reached.Transitions, reached.Flags)
		}
		if err != nil {
			return Result{}, err
		}
		claim := &part{seen: c.outcome(ctx, reached.Whole, reached.Cut)}
		if path := reached.Found; path != nil {
			f := findingAt(path)
			if path.Flags&(broken|learn.Deadlock) == 0 {
				f.kind = Property
				f.title = "a run ends after " + value.Count(len(f.path), "event")
				f.message = "nothing more can happen"
			}
			claim = failed(f)
		}
		return c.conclude(ctx, c.covered(reached.Stats, reached.Pruned), claim)
	})
}

// DivergenceFree is bpmc.DivergenceFree.
func DivergenceFree(ctx context.Context, p *bthread.Program, hidden any, opts Options) (Result, error) {
	return assertion{claim: "divergence freedom", hidden: hidden, needsHiding: true, decide: func(l *lts.LTS) (ruling, error) {
		return rulingOf(l.DivergenceFree(), nil)
	}}.check(ctx, p, opts)
}

// Deterministic is bpmc.Deterministic.
func Deterministic(ctx context.Context, p *bthread.Program, hidden any, opts Options) (Result, error) {
	return assertion{claim: "determinism", hidden: hidden, needsHiding: true, seesRefusals: true, decide: func(l *lts.LTS) (ruling, error) {
		return rulingOf(l.Deterministic(ctx, opts.forLTS()))
	}}.check(ctx, p, opts)
}

// Satisfies is bpmc.Satisfies.
func Satisfies(ctx context.Context, p *bthread.Program, f *mucalc.Formula, hidden any, opts Options) (Result, error) {
	if f == nil {
		return Result{}, fmt.Errorf("%w: the formula is nil", ErrOptions)
	}
	return assertion{claim: "the formula", hidden: hidden, namesEvents: true, seesRefusals: true, decide: func(l *lts.LTS) (ruling, error) {
		found, err := mucalc.Check(ctx, l, f, opts.forLTS())
		r := ruling{holds: found.Holds, hasRun: found.Trace != nil, stem: found.Stem, cycle: found.Cycle}
		if r.hasRun {
			r.reason = strings.Join(found.Trace.Ending, "\n")
		}
		for _, action := range found.Unmatched {
			r.vacuity = append(r.vacuity, action.Message)
		}
		return r, err
	}}.check(ctx, p, opts)
}

// Refines is bpmc.Refines.
func Refines(ctx context.Context, impl, spec *bthread.Program, model lts.Refinement, hidden any, opts Options) (Result, error) {
	if _, err := lts.ParseRefinement(model.String()); err != nil {
		return Result{}, fmt.Errorf("%w: %w", ErrOptions, err)
	}
	start := time.Now()
	a := assertion{claim: "refinement", hidden: hidden, namer: new(value.Namer), seesRefusals: true, isSpec: true}
	var allowed *lts.LTS
	a.decide = func(l *lts.LTS) (ruling, error) {
		allowed = l
		return ruling{holds: true}, nil
	}
	res, err := a.check(ctx, spec, opts)
	switch {
	case err != nil:
		return Result{}, fmt.Errorf("the specification: %w", err)
	case res.Verdict == plait.Violated:
		return Result{}, fmt.Errorf("%w: the specification has a %v", ErrBroken, res.Violations[0].Trace)
	case res.Verdict != plait.Verified:
		return Unfinished("in the specification, "+res.Reason, search.Stats{Elapsed: res.Elapsed}, nil), nil
	}
	a.isSpec = false
	a.spec = spec
	a.seesRefusals = model != lts.Traces
	a.hiddenElsewhere = slices.Contains(allowed.Action, lts.Internal)
	a.decide = func(l *lts.LTS) (ruling, error) {
		r, err := rulingOf(lts.Refines(ctx, l, allowed, model, opts.forLTS()))
		if r.holds && model == lts.FailuresDivergences && !allowed.DivergenceFree().Holds {
			r.vacuity = append(r.vacuity, "the specification can diverge, and allows anything from there on")
		}
		return r, err
	}
	assumed := res.Assumed
	res, err = a.check(ctx, impl, opts)
	res.Assumed = slices.Compact(slices.Sorted(slices.Values(append(assumed, res.Assumed...))))
	res.Elapsed = time.Since(start)
	return res, err
}

// An assertion is a claim about a program that is decided on its LTS.
type assertion struct {
	claim  string
	decide func(*lts.LTS) (ruling, error)
	hidden any
	namer  *value.Namer
	spec   *bthread.Program // that the program is compared with, or nil

	needsHiding     bool // it holds of every program in which nothing is hidden
	hiddenElsewhere bool // hidden has events of another program's
	seesRefusals    bool // a missing transition can change the answer either way
	namesEvents     bool // it tells events by their text
	isSpec          bool // a program that takes no step is fine
}

// A ruling is what was decided on the LTS.
type ruling struct {
	holds, hasRun bool
	// standing means that the run is a counterexample whatever transitions are missing.
	standing    bool
	stem, cycle []uint32
	reason      string
	vacuity     []string
}

func rulingOf(r lts.Result, err error) (ruling, error) {
	return ruling{
		holds: r.Holds, hasRun: !r.Holds, standing: r.Kind == lts.ExtraTrace || r.Kind == lts.Divergence,
		stem: r.Path, cycle: r.Cycle, reason: r.Reason,
	}, err
}

func (a assertion) check(ctx context.Context, p *bthread.Program, opts Options) (Result, error) {
	if fault := bthread.SetFault(anyOf(a.hidden)); fault != "" && (a.hidden != nil || a.needsHiding) {
		return Result{}, fmt.Errorf("%w: hidden is %s", ErrOptions, fault)
	}
	a.namer = cmp.Or(a.namer, new(value.Namer))
	return answer(ctx, p, opts, func(ctx context.Context, c *checker) (Result, error) {
		if a.spec != nil {
			c.Proof.Beside(a.spec)
		}
		if a.namesEvents {
			c.Proof.ObserveNames()
		}
		g, cut, err := c.explore(ctx, opts.Search.MaxMemory, untilBroken)
		if err != nil {
			return Result{}, err
		}
		res := c.covered(g.Stats, g.Pruned)
		if found := faults(g, broken, 1); found != nil || exhausted(cut) {
			return c.conclude(ctx, res, &part{findings: found, seen: c.outcome(ctx, false, cut)})
		}
		if err := c.checkGraphNotVacuous(g); err != nil && !a.isSpec {
			return Result{}, err
		}
		x, err := a.hide(c, g, &res)
		if err != nil {
			return Result{}, err
		}
		return a.rule(ctx, x, res)
	})
}

// setOf returns an event or a set as a set. nil is the empty one.
func setOf(eventOrSet any) bthread.Set {
	if eventOrSet == nil {
		return bthread.Set{}
	}
	return anyOf(eventOrSet)
}

func untilBroken(g *search.Graph, _ bool) (bool, error) { return allFlags(g)&broken != 0, nil }

// hide names the actions of g, and notes in res if that hides none.
func (a assertion) hide(c *checker, g *search.Graph, res *Result) (*export, error) {
	hidden, err := c.members(setOf(a.hidden), "hidden events")
	if err != nil {
		return nil, err
	}
	x, hides := newExport(c, g, a.namer), a.hiddenElsewhere
	for _, e := range x.events {
		if hidden[e] {
			x.actions[e] = lts.Tau
			hides = true
		}
	}
	if note := "no event that happens is in the hidden set " + bthread.Describe(a.hidden); !hides && g.Whole() {
		if a.needsHiding {
			return nil, fmt.Errorf("%w: %s", ErrVacuous, note)
		} else if a.hidden != nil {
			res.Vacuity = append(res.Vacuity, note)
		}
	}
	return x, nil
}

// rule decides the claim. In the LTS a state that was cut or pruned seems to refuse
// what is missing, so then only some answers count.
func (a assertion) rule(ctx context.Context, x *export, res Result) (_ Result, err error) {
	b, err := x.builder()
	if err != nil {
		return x.conclude(ctx, res, &part{seen: x.outcome(ctx, false, search.ByMemory)})
	}
	l := b.Build()
	r, err := a.decide(l)
	if errors.Is(err, lts.ErrIncomplete) {
		return x.conclude(ctx, res, &part{seen: verdict.Cut("the states were explored, but deciding " + a.claim + " was cut short: " + err.Error())})
	}
	if err != nil {
		return Result{}, err
	}
	run := finding{kind: Property, title: a.claim + " does not hold", message: r.reason, path: x.eventsOf(l, r.stem), cycle: x.eventsOf(l, r.cycle)}
	if r.standing {
		return x.conclude(ctx, res, failed(run))
	}
	explored := &part{seen: x.outcome(ctx, x.graph.Whole(), x.graph.Cut)}
	if a.seesRefusals && res.Pruned > 0 {
		explored.seen = verdict.Cut("the program prunes runs, so what it can do or refuse there is not known\nfix: block those events instead")
	}
	// Either answer now rests on every transition, and so on the labels.
	res, err = x.conclude(ctx, res, explored)
	if res.Verdict != plait.Verified {
		return res, err
	}
	res.Vacuity = append(res.Vacuity, r.vacuity...)
	if !r.holds {
		if !r.hasRun {
			run = finding{kind: Property, title: run.title + ", and no one run shows why", runless: true}
		}
		return x.conclude(ctx, res, failed(run))
	}
	res.Vacuous = r.vacuity != nil
	if r.hasRun {
		run.title = a.claim + " holds"
		if res.Witness, err = x.witness(run); err != nil {
			return Result{}, err
		}
	}
	return res, nil
}

// eventsOf returns events that take the given transitions of the export's LTS.
func (x *export) eventsOf(l *lts.LTS, transitions []uint32) (events []uint32) {
	g := x.graph
	for _, t := range transitions {
		edge := g.First[l.Source(t)]
		for g.To[edge] != l.To[t] || x.actions[g.Labels[edge]] != l.Actions[l.Action[t]] {
			edge++
		}
		events = append(events, g.Labels[edge])
	}
	return events
}
