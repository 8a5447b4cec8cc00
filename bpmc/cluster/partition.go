package cluster

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math/bits"
	"sync"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/packed"
	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/stateset"
)

// A task is one partition's part of one level.
type task struct {
	Brief      sorted.Ref
	Partitions int
	Inbox      []sorted.Run // the successors of the level before
	Visited    sorted.Set
}

// A report is what came of a task.
type report struct {
	Level   sorted.Run // the new states of the inbox
	Visited sorted.Set
	expansion
	// Unknown are the states of Level that need a pair of a local state and an event
	// which is not in the tables. They are left to the planner, who alone learns.
	Unknown []sorted.Run
	Covered stored.Covered
	Mail    uint64 // the volume of Outboxes and Unknown
	Moved   int64
}

// An expansion is what expanding some states gave.
type expansion struct {
	Tally    external.Tally
	Found    bool
	Outboxes [][]sorted.Run // by partition
	Bytes    int64          // the most memory that it took
}

// expand is the activity that does a task.
func (a *attempt) expand(ctx context.Context, ref sorted.Ref) (sorted.Ref, error) {
	t, err := get[task](a.folder, ref)
	if err != nil {
		return sorted.Ref{}, err
	}
	r, workers := &report{Mail: a.mail.name}, a.check.Options.Workers
	err = a.withModel(ctx, t.Brief, func(session *stored.Recorder) (err error) {
		fresh := sorted.Merge{Blobs: a.kept, Workers: workers, Without: t.Visited.Runs()}
		if r.Level, err = fresh.Join(ctx, t.Inbox...); err != nil {
			return err
		}
		if r.Visited, err = t.Visited.With(ctx, a.kept, workers, sorted.Layer{Run: r.Level}); err != nil {
			return err
		}
		thaw := session.Freeze()
		defer thaw()
		known := &frozen{Model: session.Model, unknown: sorted.Sorter{Blobs: a.mail, Bytes: max(a.check.Options.MaxMemory/64, 4096)}}
		if r.expansion, err = a.scatter(ctx, known, r.Level, t.Partitions); err != nil {
			return err
		}
		r.Covered = session.Covered()
		r.Unknown, err = known.unknown.Flush()
		return err
	})
	if err != nil {
		return sorted.Ref{}, err
	}
	r.Moved = a.folder.moved.Load()
	return put(a.kept, r)
}

// scatter expands some states, and sends each successor to its partition.
func (a *attempt) scatter(ctx context.Context, model search.Model, states sorted.Run, partitions int) (x expansion, err error) {
	opts, blobs := a.check.Options, &scratch{volume: a.mail}
	blobs.room.Store(opts.MaxMemory / 8)
	s := external.New(model, blobs, opts.Workers, max(opts.MaxMemory/4*3, 1)).Resume(external.StartAt(states), external.Bounds{Stop: learn.Violations})
	defer s.Close()
	for err == nil && !s.Over && s.Expanded < len(states) {
		err = s.Step(ctx)
	}
	if err = cmp.Or(err, s.Settle()); err != nil || s.Found {
		return expansion{Found: s.Found, Bytes: s.Peak()}, err
	}
	x.Tally = s.Ahead
	x.Bytes = s.Peak()
	x.Outboxes, err = a.split(ctx, blobs, a.mail, s.Successors, partitions)
	return x, err
}

// split returns, by partition, runs with the states of the given ones.
func (a *attempt) split(ctx context.Context, from, to sorted.Blobs, runs []sorted.Run, partitions int) ([][]sorted.Run, error) {
	const maxPieces = 256
	if len(runs) > 1 && len(runs)*partitions > maxPieces {
		merge := sorted.Merge{Blobs: from, Workers: a.check.Options.Workers}
		one, err := merge.Join(ctx, runs...)
		if err != nil {
			return nil, err
		}
		runs = []sorted.Run{one}
	}
	pieces := make([][]sorted.Run, len(runs))
	var group errgroup.Group
	group.SetLimit(a.check.Options.Workers)
	for i, run := range runs {
		group.Go(func() (err error) {
			pieces[i], err = splitRun(ctx, from, to, run, partitions)
			return err
		})
	}
	err := group.Wait()
	boxes := make([][]sorted.Run, partitions)
	for _, byPartition := range pieces {
		for p, piece := range byPartition {
			if len(piece) > 0 {
				boxes[p] = append(boxes[p], piece)
			}
		}
	}
	return boxes, err
}

func splitRun(ctx context.Context, from, to sorted.Blobs, run sorted.Run, partitions int) (pieces []sorted.Run, err error) {
	writers := make([]sorted.Writer, partitions)
	for p := range writers {
		writers[p].Blobs = to
	}
	var page sorted.States
	var text []byte
	for i := range run {
		if err := cmp.Or(ctx.Err(), run[i].Read(from, &page)); err != nil {
			return nil, err
		}
		for j := range page.Len() {
			state := page.At(j)
			text = text[:0]
			for _, word := range stateset.Trim(state) { // a state keeps its partition when it is widened
				text = binary.LittleEndian.AppendUint64(text, word)
			}
			p, _ := bits.Mul64(xxhash.Sum64(text), uint64(partitions))
			writers[p].Add(state)
		}
	}
	pieces = make([]sorted.Run, partitions)
	for p := 0; p < partitions && err == nil; p++ {
		pieces[p], err = writers[p].Close()
	}
	return pieces, err
}

// frozen is a model whose tables learn nothing. It sets aside each state that they
// cannot expand, and gives it no flag and no transition.
type frozen struct {
	*packed.Model
	mu      sync.Mutex
	unknown sorted.Sorter
}

func (f *frozen) NewExpander() search.Expander {
	return &frozenExpander{model: f, inner: f.Model.NewExpander().(*packed.Expander)}
}

type frozenExpander struct {
	model *frozen
	inner *packed.Expander
}

func (x *frozenExpander) Pruned() int { return x.inner.Pruned() }

func (x *frozenExpander) Expand(ctx context.Context, states *search.States, out *search.Expansion) error {
	for {
		rest := states.Slice(len(out.Ends), states.Len())
		if err := x.inner.Expand(ctx, &rest, out); !errors.Is(err, learn.ErrUnknown) {
			return err
		}
		state, transitions := len(out.Ends), 0
		if state > 0 {
			_, transitions = out.Span(state - 1)
		}
		out.Labels = out.Labels[:transitions]
		out.Targets.Truncate(transitions)
		out.Close(0)
		x.model.mu.Lock()
		x.model.unknown.Add(states.At(state))
		x.model.mu.Unlock()
	}
}
