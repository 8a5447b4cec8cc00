package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/engine/search"
)

// A Search configures [Cluster.Verify].
type Search struct {
	// ID names the workflow and its folder in the shared directory. A call with the
	// ID of a search whose starter has died takes that search over, and one with the ID
	// of a search that was stopped or has failed resumes it. The default is new.
	ID string
	// Partitions is how many parts each level has, at most 1,000. Give each worker
	// one or two. The default is 4. A search that goes on keeps those that it had.
	Partitions int
	// Moved, if not nil, is set to the bytes that the workers read and wrote.
	Moved *int64
}

// narrowStates, divided by the partitions, is how many successors make a level worth
// a round of activities. The planner looks each up in every partition.
var narrowStates = 1 << 19

// Verify is bpmc.Verify for the named check, on the workers. It waits for them if
// there are none, and says so to [Cluster.Warn]. The counts and the counterexample
// are those of a local search.
//
// It does not check for hot cycles, LTL or partial deadlocks. If there is any of
// those to check, and no other violation, the verdict is Incomplete and says so.
func (c *Cluster) Verify(ctx context.Context, name string, s Search) (bpmc.Result, error) {
	partitions := cmp.Or(s.Partitions, defaultPartitions)
	if partitions < 0 || partitions > maxAtOnce {
		return bpmc.Result{}, fmt.Errorf("%w: Partitions is %d, and must be from 1 to %d", bpmc.ErrOptions, partitions, maxAtOnce)
	}
	return c.launch(ctx, name, s.ID, func(l *launch) (bpmc.Result, error) {
		first := func() (turn, error) { return l.firstTurn(ctx, partitions) }
		t, err := course[turn]{l, verifyName, stored.Settings{}, first}.follow(ctx)
		if err != nil {
			return bpmc.Result{}, err
		}
		last, err := get[ledger](l.folder, t.Ledger)
		if err != nil {
			return bpmc.Result{}, err
		}
		if s.Moved != nil {
			*s.Moved = last.Moved
		}
		res, err := l.conclude(ctx, last)
		l.live = err != nil && !isTheProgramsFault(err) || ctx.Err() != nil // another launch can still fetch the result
		return res, err
	})
}

// firstTurn writes the ledger of a search that has seen nothing yet.
func (l *launch) firstTurn(ctx context.Context, partitions int) (t turn, err error) {
	model, brief, err := l.prepare(ctx)
	if err != nil {
		return t, err
	}
	v := l.folder.newVolume()
	position, err := external.New(model, v, 1, 1).Start()
	if err == nil {
		t.Ledger, err = put(v, &ledger{
			Brief: brief, Position: *position, Visited: make([]sorted.Set, partitions), Narrow: max(1, narrowStates/partitions),
		})
	}
	return t, v.close(err)
}

// conclude has bpmc resume the finished search: it learns what the workers did, audits
// that, and gives the verdict.
func (l *launch) conclude(ctx context.Context, last *ledger) (bpmc.Result, error) {
	b, err := get[brief](l.folder, last.Brief)
	if err != nil {
		return bpmc.Result{}, err
	}
	opts := l.check.Options
	opts.Store = stored.HandleOf(&finishedSearch{brief: b, ledger: last})
	res, err := bpmc.Verify(ctx, l.check.Program, opts)
	if errors.Is(err, ErrChanged) { // a worker was the first to ask that question, so nothing had compared its answer
		err = fmt.Errorf("a worker is %w: %w\n"+
			"fix: run one binary on every machine; this search is of the workers' program, and only that can go on with it", ErrRefused, err)
	}
	return res, err
}

// A finishedSearch is the folder of a workflow that has ended, as a store.
type finishedSearch struct {
	brief   *brief
	ledger  *ledger
	session *stored.Recorder
}

func (f *finishedSearch) Resume(ctx context.Context, session *stored.Recorder, settings stored.Settings) (stored.Search, error) {
	if err := f.brief.Settings.Compare(settings); err != nil {
		return nil, err
	}
	f.session = session
	return f, session.Replay(ctx, f.brief.Legend.Log)
}

func (f *finishedSearch) Reach(context.Context, search.Options) (stored.Outcome, error) {
	f.session.Cover(&f.ledger.Covered)
	out := stored.Outcome{
		Result:    f.ledger.Position.Result(),
		Unchecked: "a search on a cluster looks only for bad states, broken invariants, deadlocks, panics and hot ends; use a swarm, or bpmc.Verify",
	}
	out.Bytes = f.ledger.Bytes
	out.Flags |= f.session.UnrecordedFlags(&f.brief.Legend.Log)
	if f.ledger.Position.Found {
		out.Found = &search.Path{Flags: f.ledger.Flags, Shortest: true}
		for _, digest := range f.ledger.Path {
			e, _ := f.session.EventByDigest(digest) // the log has been replayed
			out.Found.Labels = append(out.Found.Labels, uint32(e))
		}
	}
	return out, nil
}

func (f *finishedSearch) End() error { return nil }
