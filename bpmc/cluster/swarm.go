package cluster

import (
	"cmp"
	"context"
	"fmt"

	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/internal/storedir"
)

// A Swarm configures [Cluster.Swarm].
type Swarm struct {
	// ID is as in [Search].
	ID string
	// Samples is how many searches to make. The default is 100.
	Samples int
	// Sampling bounds each of them. The first has its Seed, and each other one more.
	Sampling bpmc.Sampling
}

// Swarm has the workers call bpmc.Simulate with many seeds, for any kind of violation.
// The first that is found cancels the rest. The verdict is never Verified.
func (c *Cluster) Swarm(ctx context.Context, name string, s Swarm) (bpmc.Result, error) {
	if min(s.Samples, s.Sampling.Runs, s.Sampling.Steps) < 0 {
		return bpmc.Result{}, fmt.Errorf("%w: Samples, Runs or Steps is negative", bpmc.ErrOptions)
	}
	samples := cmp.Or(s.Samples, defaultSamples)
	return c.launch(ctx, name, s.ID, func(l *launch) (bpmc.Result, error) {
		first := func() (swarming, error) {
			_, brief, err := l.prepare(ctx)
			return swarming{Brief: brief, Sampling: s.Sampling, Left: samples}, err
		}
		state, err := course[swarming]{l, swarmName, s.asked(), first}.follow(ctx)
		if err != nil {
			return bpmc.Result{}, err
		}
		l.progress = state.Progress
		l.live = false
		if !state.Found {
			return l.incomplete("a swarm proves nothing: its " + value.Count(state.Done, "sample") + " found no violation"), nil
		}
		// Events cannot be sent, but a seed can.
		res, err := bpmc.Simulate(ctx, l.check.Program, state.Sampling, l.check.Options)
		if err == nil && ctx.Err() == nil && res.Verdict != bpmc.Violated {
			return bpmc.Result{}, fmt.Errorf("a worker is %w: with the seed %d it finds a violation that this program does not have", ErrRefused, state.Sampling.Seed)
		}
		return res, err
	})
}

func (s Swarm) asked() stored.Settings {
	return stored.Settings{
		"Samples": fmt.Sprint(cmp.Or(s.Samples, defaultSamples)), "Seed": fmt.Sprint(s.Sampling.Seed),
		"Runs": fmt.Sprint(cmp.Or(s.Sampling.Runs, defaultRuns)), "Steps": fmt.Sprint(cmp.Or(s.Sampling.Steps, defaultSteps)),
	}
}

// sample is the activity that makes one of a swarm's searches, unless that was done
// before the swarm was resumed. A worker that cannot write the records still samples.
func (a *attempt) sample(ctx context.Context, t trial) (s swarming, err error) {
	if t.Number == t.Wave.Done {
		_ = saveState(a, t.Number, &t.Wave)
	}
	record := recordName(a.job.Token, sampleKind, t.Number)
	if storedir.Read(format, a.folder.path, record, &s) == nil {
		return s, nil
	}
	if err := a.withModel(ctx, t.Wave.Brief, func(*stored.Recorder) error { return nil }); err != nil {
		return s, err
	}
	program := a.check.Program.Clone()
	if free := a.replica.brief.Free; free != nil { // this machine may not have the source
		bthread.ProgramOf(program).SetMerges(free.Rule())
	}
	s = swarming{Sampling: t.Wave.Sampling, Done: 1}
	s.Sampling.Seed += uint64(t.Number)
	a.check.Options.Progress = func(bpmc.Progress) { a.folder.progress() } // it may watch a context of its own
	res, err := bpmc.Simulate(ctx, program, s.Sampling, a.check.Options)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return s, err
	}
	s.Found = res.Verdict == bpmc.Violated
	s.Progress = bpmc.Progress{States: res.States, Transitions: res.Transitions, Depth: res.Depth, Bytes: res.Bytes}
	if !s.Found {
		_ = storedir.Write(format, a.folder.path, record, &s)
	}
	return s, nil
}
