package cluster

import (
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/engine/external/sorted"
)

// The names by which Temporal knows things.
const (
	verifyName    = "PlaitVerify"
	swarmName     = "PlaitSwarm"
	planName      = "PlaitPlan"
	expandName    = "PlaitExpand"
	sampleName    = "PlaitSample"
	progressQuery = "progress"
)

// maxAtOnce bounds the partitions, and the samples of a swarm that are pending. It
// keeps within Temporal's limits: 2,000 pending activities; 2 MB a payload, at 100
// bytes a reference; and 51,200 events in a history, at six for an activity.
const maxAtOnce = 1000

// A job is what every activity of a search is told.
type job struct {
	ID string
	// Token tells this search from any other that has had the ID, and Launch this
	// workflow from those that the search had before it was resumed.
	Token, Launch string
	Check         string
	Patience      time.Duration
	// History is the number of events after which the workflow continues as new.
	History int
}

// An order is an activity's input.
type order[T any] struct {
	Job   job
	Input T
}

func (j job) options(ctx workflow.Context) workflow.Context {
	return workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: 30 * 24 * time.Hour, // it is the heartbeat that shows life
		HeartbeatTimeout:    j.Patience,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: time.Second / 4, MaximumInterval: time.Minute, MaximumAttempts: 25},
	})
}

func (j job) historyIsLong(ctx workflow.Context) bool {
	info := workflow.GetInfo(ctx)
	return info.GetContinueAsNewSuggested() || info.GetCurrentHistoryLength() > j.History
}

// A turn is all that the workflow knows of an exhaustive search.
type turn struct {
	Number int
	Ledger sorted.Ref
	// Tasks are for the partitions to do next, and Reports what they made of them.
	Tasks, Reports []sorted.Ref
	Progress       bpmc.Progress
	Over           bool
}

func (t turn) progress() bpmc.Progress { return t.Progress }

func (t turn) brief(f *folder) (sorted.Ref, error) {
	l, err := get[ledger](f, t.Ledger)
	if err != nil {
		return sorted.Ref{}, err
	}
	return l.Brief, nil
}

// verifyWorkflow lets the planner and the partitions take turns.
func verifyWorkflow(ctx workflow.Context, j job, t turn) (turn, error) {
	if err := workflow.SetQueryHandler(ctx, progressQuery, func() (bpmc.Progress, error) { return t.Progress, nil }); err != nil {
		return t, err
	}
	ctx = j.options(ctx)
	for {
		var next turn
		if err := workflow.ExecuteActivity(ctx, planName, order[turn]{j, t}).Get(ctx, &next); err != nil || next.Over {
			return next, err
		}
		var pending []workflow.Future
		for _, task := range next.Tasks {
			pending = append(pending, workflow.ExecuteActivity(ctx, expandName, order[sorted.Ref]{j, task}))
		}
		t = turn{Number: t.Number + 1, Ledger: next.Ledger, Progress: next.Progress, Reports: make([]sorted.Ref, len(pending))}
		for i, report := range pending {
			if err := report.Get(ctx, &t.Reports[i]); err != nil {
				return t, err
			}
		}
		if j.historyIsLong(ctx) {
			return t, workflow.NewContinueAsNewError(ctx, verifyName, j, t)
		}
	}
}

// A swarming is all that the workflow knows of a swarm.
type swarming struct {
	Brief sorted.Ref
	// Sampling is that of the first sample or, once Found, of the one that has a violation.
	Sampling   bpmc.Sampling
	Done, Left int // samples
	Found      bool
	Progress   bpmc.Progress
}

func (s swarming) progress() bpmc.Progress           { return s.Progress }
func (s swarming) brief(*folder) (sorted.Ref, error) { return s.Brief, nil }

// A trial is one sample of the wave that begins in a state.
type trial struct {
	Wave   swarming
	Number int
}

// swarmWorkflow runs the samples in waves, until one finds a violation.
func swarmWorkflow(ctx workflow.Context, j job, s swarming) (swarming, error) {
	if err := workflow.SetQueryHandler(ctx, progressQuery, func() (bpmc.Progress, error) { return s.Progress, nil }); err != nil {
		return s, err
	}
	samples, cancel := workflow.WithCancel(j.options(ctx))
	defer cancel()
	for s.Left > 0 {
		var err error
		wave, selector := min(s.Left, maxAtOnce, j.History), workflow.NewSelector(ctx)
		for i := range wave {
			selector.AddFuture(workflow.ExecuteActivity(samples, sampleName, order[trial]{j, trial{s, s.Done + i}}), func(f workflow.Future) {
				var one swarming
				err = f.Get(ctx, &one)
				s.add(one)
			})
		}
		for s.Left -= wave; wave > 0; wave-- {
			if selector.Select(ctx); err != nil || s.Found {
				return s, err
			}
		}
		if s.Left > 0 && j.historyIsLong(ctx) {
			return s, workflow.NewContinueAsNewError(ctx, swarmName, j, s)
		}
	}
	return s, nil
}

func (s *swarming) add(one swarming) {
	s.Done += one.Done
	all := &s.Progress
	all.States, all.Transitions = all.States+one.Progress.States, all.Transitions+one.Progress.Transitions
	all.Depth = max(all.Depth, one.Progress.Depth)
	all.Bytes = max(all.Bytes, one.Progress.Bytes)
	if one.Found {
		s.Found, s.Sampling = true, one.Sampling
	}
}
