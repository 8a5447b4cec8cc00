package cluster

import (
	"context"
	"os"
	"reflect"
	"slices"
	"time"

	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/engine/search"
)

// A ledger is an exhaustive search as the planner left it.
type ledger struct {
	Brief   sorted.Ref
	Covered stored.Covered
	// Position has every level. One that the partitions made is their runs end to
	// end, and counts as folded, into Visited.
	Position external.Position
	Visited  []sorted.Set // by partition
	// Narrow is the number of successors below which the planner does a level itself.
	Narrow int
	// Mail are the volumes that nobody needs once the next turn is the planner's.
	Mail  []uint64
	Moved int64
	// Bytes is the most memory that one worker has held.
	Bytes int64

	// Path is the digests of the events that lead to a violation, and Flags its flags.
	Path  []uint64
	Flags search.Flags
}

// narrowTurn is how long the planner goes on alone before it saves its work.
const narrowTurn = 10 * time.Second

// A planner is the one activity between two levels. It alone learns, so all
// partitions number local states alike.
type planner struct {
	*attempt
	*ledger
	session *stored.Recorder
	inboxes [][]sorted.Run // by partition; nil while the successors are in Position
}

// plan is the activity that takes in a level's reports, and hands out the next tasks.
func (a *attempt) plan(ctx context.Context, t turn) (next turn, err error) {
	l, err := get[ledger](a.folder, t.Ledger)
	if err != nil {
		return next, err
	}
	if err := saveState(a, t.Number, &t); err != nil {
		return next, err
	}
	for _, name := range l.Mail {
		_ = os.Remove(a.folder.file(name)) // an earlier attempt may have done it
	}
	l.Mail = []uint64{a.mail.name}
	err = a.withModel(ctx, l.Brief, func(session *stored.Recorder) (err error) {
		p := &planner{attempt: a, ledger: l, session: session}
		session.Cover(&l.Covered)
		if err = p.takeIn(ctx, t.Reports); err == nil {
			err = p.goOnAlone(ctx)
		}
		if err == nil {
			err = p.trace(ctx)
		}
		if err == nil {
			next, err = p.handOut()
		}
		return err
	})
	return next, err
}

// takeIn adds the level that the partitions have made.
func (p *planner) takeIn(ctx context.Context, reports []sorted.Ref) error {
	if len(reports) == 0 {
		return nil
	}
	at := &p.Position
	at.Behind, at.Ahead, p.inboxes = at.Behind.Plus(at.Ahead), external.Tally{}, make([][]sorted.Run, len(reports))
	var level, unknown sorted.Run
	for i, ref := range reports {
		r, err := get[report](p.folder, ref)
		if err != nil {
			return err
		}
		level, unknown = append(level, r.Level...), append(unknown, slices.Concat(r.Unknown...)...)
		p.Visited[i], p.Mail, p.Moved = r.Visited, append(p.Mail, r.Mail), p.Moved+r.Moved
		p.session.Cover(&r.Covered)
		p.deliver(r.expansion)
	}
	if len(unknown) > 0 && !at.Found {
		x, err := p.scatter(ctx, p.session.Model, unknown, len(reports))
		if err != nil {
			return err
		}
		p.deliver(x)
	}
	if at.Over = at.Found || len(level) == 0; at.Found {
		at.Ahead = external.Tally{} // how much of the level was seen is chance
	}
	if len(level) == 0 {
		return nil
	}
	at.States, at.Expanded, at.Folded = at.States+level.Len(), len(level), at.Folded+1
	return at.Levels.Append(p.kept, level)
}

func (p *planner) deliver(x expansion) {
	p.Position.Ahead, p.Position.Found = p.Position.Ahead.Plus(x.Tally), p.Position.Found || x.Found
	p.Bytes = max(p.Bytes, x.Bytes)
	for i, box := range x.Outboxes {
		p.inboxes[i] = append(p.inboxes[i], box...)
	}
}

// isWide reports whether the next level is for the partitions. One that a bound may
// cut is not, as only the whole of it shows where.
func (p *planner) isWide(successors []sorted.Run) bool {
	n, opts := slices.Concat(successors...).Len(), &p.check.Options
	return n >= p.Narrow && (opts.MaxStates == 0 || p.Position.States+n <= opts.MaxStates) &&
		(opts.MaxDepth == 0 || p.Position.Levels.Len() <= opts.MaxDepth)
}

// goOnAlone searches for as long as the levels are not worth a round of activities.
func (p *planner) goOnAlone(ctx context.Context) error {
	if p.Position.Over || p.inboxes != nil && p.isWide(slices.Concat(p.inboxes...)) {
		return nil
	}
	p.Position.Successors, p.inboxes = append(p.Position.Successors, slices.Concat(p.inboxes...)...), nil
	opts := &p.check.Options
	s := p.engine().Resume(&p.Position, external.Bounds{
		Stop: learn.Violations, MaxStates: opts.MaxStates, MaxDepth: opts.MaxDepth, Without: slices.Concat(p.Visited...).Runs(),
	})
	defer s.Close()
	for end := time.Now().Add(narrowTurn); ; {
		err := s.Step(ctx)
		p.Bytes = max(p.Bytes, s.Peak())
		if err != nil || s.Over {
			return err
		}
		if s.Expanded < len(s.Levels.Last()) {
			continue
		}
		if err := s.Settle(); err != nil {
			return err
		}
		if p.isWide(s.Successors) {
			return p.widen(ctx, s)
		} else if time.Now().After(end) {
			return nil
		}
	}
}

func (p *planner) engine() *external.Engine {
	return external.New(p.session.Model, p.kept, p.check.Options.Workers, p.check.Options.MaxMemory)
}

// widen hands to the partitions what the planner has found alone.
func (p *planner) widen(ctx context.Context, s *external.Search) error {
	if err := s.Fold(ctx, s.Levels.Len()); err != nil {
		return err
	}
	shares, err := p.split(ctx, p.kept, p.kept, s.Visited.Runs(), len(p.Visited))
	for i := 0; i < len(shares) && err == nil; i++ {
		var layers []sorted.Layer
		for _, run := range shares[i] {
			layers = append(layers, sorted.Layer{Run: run})
		}
		p.Visited[i], err = p.Visited[i].With(ctx, p.kept, p.check.Options.Workers, layers...)
	}
	if err != nil {
		return err
	}
	p.inboxes, err = p.split(ctx, p.kept, p.mail, s.Successors, len(p.Visited))
	s.Visited, s.Successors = nil, nil
	return err
}

// trace finds the path to a violation, if there is one.
func (p *planner) trace(ctx context.Context) error {
	if !p.Position.Found {
		return nil
	}
	path, err := p.engine().Path(ctx, &p.Position.Levels, learn.Violations)
	if err != nil {
		return err
	}
	for _, e := range path.Labels {
		p.Path = append(p.Path, p.session.EventDigest(int32(e)))
	}
	p.Flags = path.Flags
	return nil
}

// handOut writes the brief, if more has been learned, the tasks and the ledger.
func (p *planner) handOut() (t turn, err error) {
	if now, r := (&brief{p.replica.brief.Settings, p.session.Legend(), p.replica.brief.Free}), p.replica; !reflect.DeepEqual(now, r.brief) {
		if p.Brief, err = put(p.kept, now); err != nil {
			return t, err
		}
		r.standFor(p.Brief, now)
	}
	t = turn{Over: p.Position.Over, Progress: p.Position.Result().Stats}
	t.Progress.Bytes = p.Bytes
	for i := 0; i < len(p.inboxes) && !t.Over; i++ {
		ref, err := put(p.kept, &task{p.Brief, len(p.inboxes), p.inboxes[i], p.Visited[i]})
		if err != nil {
			return t, err
		}
		t.Tasks, t.Progress.Frontier = append(t.Tasks, ref), t.Progress.Frontier+slices.Concat(p.inboxes[i]...).Len()
	}
	p.Covered, p.Moved = p.session.Covered(), p.Moved+p.folder.moved.Load()
	t.Ledger, err = put(p.kept, p.ledger)
	return t, err
}
