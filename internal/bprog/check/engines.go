package check

import (
	"context"
	"math/big"

	"github.com/plait-go/plait/internal/bprog/factored"
	"github.com/plait-go/plait/internal/engine/contest"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/symbolic"
	"github.com/plait-go/plait/internal/engine/verdict"
)

// Engines says which engines may answer.
type Engines int

// The choices. Whatever the choice, some checks and some programs are only for the explicit engine.
const (
	ExplicitOnly Engines = iota
	InTurns
	SymbolicFirst
	// SymbolicAlone never takes a counterexample from the explicit engine. Tests use it to
	// see, on small programs, those that the symbolic engine gives for large ones.
	SymbolicAlone
)

// maySearchSymbolically reports whether the options and the program allow it.
func (c *checker) maySearchSymbolically() bool {
	bounded := c.opts.Search.MaxStates > 0 || c.opts.Search.MaxDepth > 0
	// The diagrams of a single b-thread would only list its states.
	useless := c.opts.Engines == InTurns && len(c.Tables.Own()) == 1
	return c.opts.Engines != ExplicitOnly && !useless && c.store == nil && !bounded && !c.spawns()
}

// A symbolicCheck examines the states that have been found. It is called again with more
// if they are not whole, unless it has seen enough.
type symbolicCheck func(*factored.States) (enough bool, err error)

// compete runs one check on both engines. wantsExplicit says, once the symbolic one has
// ended, whether the other's answer is worth waiting for.
func (c *checker) compete(ctx context.Context, explicit func() (settled bool, err error), check symbolicCheck, wantsExplicit func() bool) (contest.Outcome, error) {
	match := &contest.Contest{
		SymbolicFirst: c.opts.Engines >= SymbolicFirst, MaxMemory: c.opts.Search.MaxMemory,
		Shared: c.Tables.Bytes, Progress: c.report,
	}
	match.Explicit = func(pause search.Pause) (bool, error) {
		c.pause = pause
		c.exhausted = false
		defer func() { c.pause = nil }()
		return explicit()
	}
	match.Symbolic = func(m *symbolic.Meter) (patience int, err error) {
		defer func() { c.symbolicWork = m.Spent() }()
		return c.searchSymbolically(m, check, wantsExplicit)
	}
	c.contest = match
	defer func() { c.contest = nil }()
	return match.Run(ctx)
}

func (c *checker) searchSymbolically(m *symbolic.Meter, check symbolicCheck, wantsExplicit func() bool) (patience int, err error) {
	model, err := factored.New(c.Program, c.Tables.Bytes)
	if err != nil {
		return 0, err
	}
	s := symbolic.NewSearch(m, &model.System)
	defer s.Close()
	for {
		states := model.Examine(s.Explore())
		c.cover(states)
		enough, err := check(states)
		switch {
		case err != nil:
			return 0, err
		case !enough && !states.Whole():
			continue
		case c.opts.Engines == SymbolicAlone || !wantsExplicit():
			return 0, nil
		}
		return contest.Patience(states.All().Count(), states.Transitions.Total), nil
	}
}

func (c *checker) noteCut(cut search.Cut) { c.exhausted = c.exhausted || exhausted(cut) }

// leftBySymbolic is the outcome of a check that the symbolic engine has chosen not to finish.
func (c *checker) leftBySymbolic(ctx context.Context) verdict.Outcome {
	if c.boundReached() != "" {
		return c.outcome(ctx, false, search.ByModel)
	}
	return c.outcome(ctx, false, search.NotCut)
}

// cover adds some states to the coverage.
func (c *checker) cover(states *factored.States) {
	coverage := &c.Model.Coverage
	for i, locals := range states.Reached {
		for _, l := range locals {
			coverage.Reach(l)
		}
		if states.Woke(i) {
			coverage.Woke[locals[0].Table] = true
		}
	}
	for _, e := range states.Events() {
		coverage.Chosen[e] = true
	}
}

// coveredSymbolically is covered for the symbolic engine.
func (c *checker) coveredSymbolically(states *factored.States) Result {
	return c.coveredExactly(states.All().Count(), states.Transitions.Total, states.Pruned())
}

func (c *checker) coveredExactly(states, transitions, pruned *big.Int) Result {
	res := c.covered(search.Stats{States: contest.Saturated(states), Transitions: contest.Saturated(transitions)}, contest.Saturated(pruned))
	res.Symbolic = true
	res.ExactStates = states
	res.ExactTransitions = transitions
	return res
}

// symbolicCut gives res what the symbolic engine had found when it was cut short, and
// returns the outcome of a check that it did not finish.
func (c *checker) symbolicCut(ctx context.Context, outcome contest.Outcome, res *Result) verdict.Outcome {
	if !res.Symbolic {
		*res = c.coveredExactly(outcome.States, new(big.Int), new(big.Int))
	}
	res.Bytes = outcome.Bytes
	switch {
	case ctx.Err() != nil:
		return c.outcome(ctx, false, search.Interruption(ctx))
	case outcome.Unable != "":
		return verdict.Cut(outcome.Unable)
	}
	return c.outcome(ctx, false, search.ByMemory)
}

// eventsOf returns the labels of some steps, and takes a state along them if it is not nil.
func eventsOf(steps []symbolic.Step, state []int32) []uint32 {
	labels := []uint32{}
	for _, step := range steps {
		labels = append(labels, uint32(step.Rule.Event))
		if state != nil {
			step.Take(state)
		}
	}
	return labels
}
