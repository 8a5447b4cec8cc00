package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/plait-go/plait"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/verdict"
)

// A part is one check that was asked for, and what is known of it so far. The zero
// value is a check that has not run.
type part struct {
	findings []finding
	// seen says whether the check has come to its end, or what it has left unseen.
	seen verdict.Outcome
	// property is not nil for a check that also has a verdict of its own.
	property *PropertyResult
	// oneRun marks the claim that some run exists, which unseen runs cannot refute.
	oneRun bool
}

func (p *part) outcome() verdict.Outcome {
	outcome := p.seen
	outcome.Found = len(p.findings) > 0
	return outcome
}

// note records how a search for p's findings has ended, unless an earlier one saw everything.
func (p *part) note(seen verdict.Outcome) {
	if !p.seen.Finished {
		p.seen = seen
	}
}

// failed is a check that has found f.
func failed(f finding) *part { return &part{findings: []finding{f}} }

// conclude gives res its verdict and its violations, from all the checks that were
// asked for. Every verdict on a program's states comes from here.
func (c *checker) conclude(ctx context.Context, res Result, parts ...*part) (_ Result, err error) {
	if err := c.dropUnfounded(ctx, parts); err != nil {
		return Result{}, err
	}
	var outcomes []verdict.Outcome
	for _, p := range parts {
		outcomes = append(outcomes, p.outcome())
	}
	var premises verdict.Outcome
	if passes(outcomes...) || slices.ContainsFunc(parts, func(p *part) bool { return p.property != nil && passes(p.outcome()) }) {
		if premises, err = c.checkPremises(ctx, res.Stats, parts); err != nil {
			return Result{}, err
		}
	}
	res.Verdict, res.Reason = verdict.Decide(append(outcomes, premises)...)
	res.Assumed = c.assumed

	wanted := max(1, c.opts.MaxViolations)
	for _, p := range parts {
		violations, err := c.explainFirst(p, wanted-len(res.Violations))
		if err != nil {
			return Result{}, err
		}
		res.Violations = append(res.Violations, violations...)
		if p.property != nil {
			res.addProperty(p, premises, violations)
		}
	}
	res.Violations = res.Violations[:min(wanted, len(res.Violations))]
	if res.Verdict == plait.Violated && len(res.Violations) < wanted {
		res.Reason = firstUnseen(parts)
	}
	return res, nil
}

// dropUnfounded takes away the findings that no replay can confirm, if the labels are not proved.
// That a b-thread can never move again rests on every state that follows, and so does an abridged cycle.
func (c *checker) dropUnfounded(ctx context.Context, parts []*part) error {
	for _, p := range parts {
		if !slices.ContainsFunc(p.findings, func(f finding) bool { return f.stuck != nil || f.abridged }) {
			continue
		}
		labels, err := c.checkLabels(ctx, 0)
		if err != nil {
			return err
		}
		if !passes(labels) {
			p.findings = nil
			p.seen = labels
		}
	}
	return nil
}

// passes reports whether some checks lack nothing for Verified but their premises.
func passes(outcomes ...verdict.Outcome) bool {
	v, _ := verdict.Decide(outcomes...)
	return v == plait.Verified
}

// checkPremises is the check that what was explored is what Run can do.
func (c *checker) checkPremises(ctx context.Context, seen search.Stats, parts []*part) (none verdict.Outcome, err error) {
	backlog := verdict.Passed()
	bounds := verdict.Passed()
	if slices.ContainsFunc(parts, func(p *part) bool { return !p.oneRun }) {
		bounds = c.checkBounds()
		if backlog, err = c.checkBacklog(ctx, seen.States); err != nil {
			return none, err
		}
	}
	labels, err := c.checkLabels(ctx, seen.Transitions)
	return verdict.Of(verdict.Decide(labels, bounds, backlog)), err
}

// leastAuditedTransitions is the size up to which a program has the same audit on either engine.
const leastAuditedTransitions = 100_000_000

// checkLabels is the check that what was seen of the tables holds of the real b-threads.
func (c *checker) checkLabels(ctx context.Context, transitions int) (verdict.Outcome, error) {
	if c.symbolicWork > 0 { // the audit follows the time that was spent, not the size of the program
		transitions = int(min(int64(transitions), max(c.symbolicWork, leastAuditedTransitions)))
	}
	judgement, err := c.CheckLabels(ctx, transitions)
	c.assumed = judgement.Assumed
	if err == nil && judgement.Unproved != "" {
		return verdict.Cut(judgement.Unproved), nil
	}
	cut, err := search.AsCut(ctx, err)
	return c.outcome(ctx, cut == search.NotCut && err == nil, cut), err
}

// requireLabels is checkLabels for work that has no verdict.
func (c *checker) requireLabels(ctx context.Context, transitions int) error {
	labels, err := c.checkLabels(ctx, transitions)
	if v, reason := verdict.Decide(labels); err == nil && v != plait.Verified {
		return cutShort{errors.New(reason)}
	}
	return err
}

// explainFirst tells the stories of up to count of p's findings. That of a property is always told.
func (c *checker) explainFirst(p *part, count int) (violations []*Violation, err error) {
	if p.property != nil {
		count = 1
	}
	for _, f := range p.findings[:max(0, min(count, len(p.findings)))] {
		v, err := c.explain(f)
		if err != nil {
			return nil, err
		}
		violations = append(violations, v)
	}
	return violations, nil
}

func (res *Result) addProperty(p *part, premises verdict.Outcome, violations []*Violation) {
	property := *p.property
	property.Verdict, property.Reason = verdict.Decide(p.outcome(), premises)
	switch property.Verdict {
	case plait.Violated:
		property.Violation = violations[0]
	case plait.Incomplete:
		property.Vacuity = nil
		property.Vacuous = false
	}
	res.Properties = append(res.Properties, property)
	res.Vacuous = res.Vacuous || property.Vacuous
}

func firstUnseen(parts []*part) string {
	for _, p := range parts {
		if p.seen.Unseen != "" {
			return p.seen.Unseen
		}
	}
	return ""
}

const memoryAdvice = "raise MaxMemory, or shrink the b-threads with the most local states"

// outcome is that of a search which saw every state, or else was cut.
func (c *checker) outcome(ctx context.Context, whole bool, cut search.Cut) verdict.Outcome {
	if whole {
		return verdict.Passed()
	}
	return verdict.Cut(c.reason(ctx, cut))
}

// reason explains a cut, and says what to do about it.
func (c *checker) reason(ctx context.Context, cut search.Cut) string {
	switch {
	case cut == search.ByContext:
		return "the search was stopped: " + ctx.Err().Error()
	case c.Model.Runaway != nil:
		return c.Model.Runaway.Error()
	case cut == search.ByModel && c.boundReached() != "":
		return c.boundReached()
	case cut == search.ByDepth:
		return "there are states deeper than MaxDepth, " + value.Number(c.opts.Search.MaxDepth)
	case cut == search.ByStates:
		return "there are more states than MaxStates, " + value.Number(c.opts.Search.MaxStates)
	case cut == search.ByMemory:
		return cut.String() + "; " + memoryAdvice
	case cut == search.NotCut:
		return "the search stopped, as it had found a violation"
	}
	return cut.String()
}

// A cutError is a cut on its way up through functions that return errors.
type cutError search.Cut

func (c cutError) Error() string { return search.Cut(c).String() }

// asCut is search.AsCut for errors that may be a cutError.
func asCut(ctx context.Context, err error) (search.Cut, error) {
	if cut, ok := errors.AsType[cutError](err); ok {
		return search.Cut(cut), nil
	}
	return search.AsCut(ctx, err)
}

// checkNotVacuous refuses a whole search that has proved nothing.
func (c *checker) checkNotVacuous(transitions int, flags learn.Flags) error {
	switch {
	case transitions > 0:
		return c.checkFairnessSets()
	case flags&learn.Last == 0:
		return fmt.Errorf("%w: the initial state, or every step from it, is pruned", ErrVacuous)
	}
	return fmt.Errorf("%w: the program takes no step\nfix: if it waits for external events, add a b-thread with bp.Environment() that requests them", ErrVacuous)
}
