package check

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/verdict"
)

// The model holds a sender back while the program blocks its event. Run does not: the
// event waits in the backlog, the sender goes on, and its later events may overtake it.
//
// checkBacklog is the check that this gives Run no sequence of events that the model
// lacks. It runs each sender for real beside the graph, with a backlog, while the other
// senders do as in the model. Were there a run of Run outside the graph, its first step
// outside would be some sender's, and all before it a path that this search follows.
// It also checks that fairness has not ruled out a run with a spentChoice.
func (c *checker) checkBacklog(ctx context.Context, states int) (verdict.Outcome, error) {
	outcome, err := c.searchBacklogs(ctx, states)
	if errors.Is(err, learn.ErrEndless) || global.IsRunaway(err) != nil {
		err = errTooManyBacklogs // only a sender that runs ahead of the model goes that far
	}
	if errors.Is(err, errTooManyBacklogs) {
		return cannotCheckBacklog(err.Error()), nil
	}
	cut, err := asCut(ctx, err)
	if cut != search.NotCut {
		return cannotCheckBacklog(c.reason(ctx, cut)), nil
	}
	return outcome, err
}

const heldBackAdvice = "\nfix: if the sender waits until its event has happened, as one does that calls Send, add it with bp.HeldBack() in place of bp.Environment()"

func cannotCheckBacklog(why string) verdict.Outcome {
	return verdict.Cut("the program blocks events from outside, and it could not be checked that none is overtaken: " + why + heldBackAdvice)
}

var errTooManyBacklogs = errors.New("too many can be waiting at once")

const (
	// maxBacklog is the longest backlog that is followed. A sender that reacts to the program
	// and gets that far ahead of it has no bound.
	maxBacklog = 128
	// backlogWork, and as much again for each few states, bounds the search of one sender.
	backlogWork = 200_000
	// maxLookAhead is how many states of a sender are passed to see what it could send next.
	maxLookAhead = 4096
)

func (c *checker) searchBacklogs(ctx context.Context, states int) (none verdict.Outcome, err error) {
	census := c.newCensus()
	senders, err := census.earlySenders()
	if err != nil {
		return none, err
	}
	senders = slices.DeleteFunc(senders, c.keepsInStep)
	choices, err := census.spentChoices()
	if err != nil || len(senders)+len(choices) == 0 {
		return verdict.Passed(), err
	}
	storeWillDo := c.storedGraph != nil
	g, cut := c.wholeGraph, search.ByMemory
	if g == nil && states < math.MaxInt32 && (!storeWillDo || !c.storedGraph.Needed()) {
		if g, cut, err = c.explore(ctx, cmp.Or(c.storedMemory, c.opts.Search.MaxMemory), func(*search.Graph, bool) (bool, error) { return false, nil }); err != nil {
			return none, err
		}
		if !g.Whole() {
			g = nil
		}
	}
	if g == nil && (!storeWillDo || cut != search.ByMemory) {
		return none, cutError(cut)
	}
	for _, from := range senders {
		departure, err := census.departureOf(ctx, from, g)
		if err != nil || departure != "" {
			return verdict.Cut(departure), err
		}
	}
	if len(choices) > 0 {
		if hidden, err := census.hiddenByFairness(ctx, choices, g); err != nil || hidden != "" {
			return verdict.Cut(hidden), err
		}
	}
	return verdict.Passed(), nil
}

// keepsInStep reports whether a sender is known never to send an event while that is blocked.
func (c *checker) keepsInStep(from *sender) bool {
	for e := range from.events {
		if c.sentEarly == nil || c.sentEarly[e] {
			return false
		}
	}
	return true
}

// departureOf says how a sender can take Run out of the graph, or returns "".
//
// Backlogs are endless where a sender repeats itself. So the first search lets a repeated
// event happen at any time, and any number of times. Only if that seems to lead out of
// the graph does a second follow each backlog exactly.
func (s *census) departureOf(ctx context.Context, from *sender, g *search.Graph) (string, error) {
	loose := s.newBacklogs(from, g, false)
	if err := loose.search(ctx); err != nil || loose.departure == "" || loose.certain {
		return loose.departure, err
	}
	exact := s.newBacklogs(from, g, true)
	err := exact.search(ctx)
	if errors.Is(err, errTooManyBacklogs) {
		return loose.departure, nil
	}
	return exact.departure, err
}

func (s *census) newBacklogs(from *sender, g *search.Graph, exact bool) *backlogs {
	part := s.Program.Part()
	return &backlogs{
		census: s, from: from, graph: g, exact: exact,
		part: part, partView: part.NewView(), modelView: s.Program.NewView(), seen: map[string]bool{},
	}
}
