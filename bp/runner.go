package bp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/history"
	"github.com/plait-go/plait/internal/bprog/value"
)

// A runner is one run. All of it but the inbox and the undelivered events belongs to
// one goroutine, the scheduler.
type runner struct {
	RunOptions
	definition bthread.Definition
	host       bthread.Host
	execution  *bthread.Execution
	random     *rand.Rand
	steps      int
	// plain means that an event is only passed to OnEvent and fired, as long as no b-thread
	// has had a timer or has failed.
	plain bool
	// consistent means that the run is between two events, and that none has failed.
	consistent bool

	inbox       inbox
	undelivered undelivered
	outside     outside
	timers      timers
	effects     effects
	keeper      *keeper // nil without a journal
}

func (p *Program) newRunner(opts RunOptions) (*runner, error) {
	definition, err := p.inner().Definition()
	if err = cmp.Or(err, opts.check()); err != nil {
		return nil, err
	}
	r := &runner{RunOptions: opts, definition: definition, random: rand.New(rand.NewPCG(opts.Seed, 0x706c616974))}
	r.MaxBacklog = cmp.Or(opts.MaxBacklog, defaultBacklog)
	r.inbox.signal = make(chan struct{}, 1)
	r.timers.withdraw = r.unhold
	if opts.Replay == nil {
		r.effects.declare(definition.Specs)
	}
	r.plain = opts.Journal == nil && opts.OnStart == nil && opts.OnEnd == nil && opts.Logger == nil && r.effects.byType == nil
	return r, nil
}

// runToEnd is the whole run. It calls started once the b-threads stand ready.
func (r *runner) runToEnd(ctx context.Context, started func()) error {
	err := r.host.Do(ctx, func() (err error) {
		r.execution = r.host.EmptyExecution(r.definition.Epsilon)
		r.outside.backlog = r.execution.NewWaitlist()
		defer func() { err = join(err, r.release()) }()
		if err := r.begin(ctx); err != nil {
			return err
		}
		started()
		return join(r.run(ctx), r.saveAtEnd())
	})
	if waiting := r.undelivered.events(); len(waiting) > 0 {
		return &UndeliveredError{waiting, err}
	}
	return err
}

// join is errors.Join, except that one error stays itself.
func join(first, second error) error {
	if first == nil || second == nil {
		return cmp.Or(first, second)
	}
	return errors.Join(first, second)
}

// release stops all that the run has started.
func (r *runner) release() error {
	r.timers.stop()
	err := r.effects.stop()
	r.execution.Close()
	if r.keeper != nil {
		err = join(err, r.Journal.Release())
	}
	return err
}

// begin starts the b-threads, or restores them.
func (r *runner) begin(ctx context.Context) error {
	r.effects.begin(ctx)
	if r.Journal != nil {
		return r.restore(ctx)
	}
	return r.launch(r.definition.Specs)
}

func (r *runner) launch(specs []*bthread.Spec) error {
	r.execution.Launch(specs)
	if err := r.failure(); err != nil {
		return err
	}
	now := r.now()
	failures := r.removeFailed()
	if r.keeper != nil {
		r.keeper.RecordLaunch(now, members(failures))
	}
	r.noteMoves(0, now, failures)
	return nil
}

func (r *runner) run(ctx context.Context) error {
	x := r.execution
	r.consistent = true
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		if r.inbox.asked.Load() {
			if err := r.answer(); err != nil {
				return err
			}
		}
		event, from, err := r.next(ctx)
		switch {
		case err != nil:
			return err
		case event == nil && len(x.Failures) > 0: // in a predicate
			r.endFailed()
			continue
		case event == nil:
			return nil
		}
		r.steps++
		r.outside.rested = false
		if r.plain && from == nil {
			err = r.happenPlainly(event)
		} else {
			err = r.happen(event, from)
		}
		if err != nil {
			return err
		}
	}
}

// failure returns the error of a b-thread that has failed, unless it is isolated.
func (r *runner) failure() error {
	x := r.execution
	if x.Failed == nil && x.Bad == nil && r.host.Fault() == nil {
		return nil
	}
	r.consistent = false
	return cmp.Or(r.host.Fault(), failure(x))
}

// predicateFailed reports whether the last answer of the execution is void.
func (r *runner) predicateFailed() bool {
	x := r.execution
	return x.Failed != nil || len(x.Failures) > 0 || r.host.Fault() != nil
}

// next returns the event that happens now and, if someone waits for that, its arrival. It
// returns no event if the run is over, or if an isolated b-thread must be ended first.
func (r *runner) next(ctx context.Context) (Event, *arrival, error) {
	x := r.execution
	if x.Samples() && r.Choose == nil && r.Replay == nil {
		event := x.Sample(r.random)
		if r.predicateFailed() {
			return nil, nil, r.failure()
		}
		if event != nil {
			return event, nil, nil
		}
		return r.external(ctx)
	}
	candidates := x.Candidates()
	switch {
	case r.predicateFailed():
		return nil, nil, r.failure()
	case r.steps < len(r.Replay):
		event, err := r.replayed(candidates)
		return event, nil, err
	case len(candidates) == 0:
		return r.external(ctx)
	case r.Replay != nil:
		return nil, nil, nil
	case r.Choose != nil:
		event, err := r.chosen(candidates)
		return event, nil, err
	case len(candidates) == 1:
		return candidates[0], nil, nil
	}
	return candidates[r.random.IntN(len(candidates))], nil, nil
}

func (r *runner) chosen(candidates []Event) (Event, error) {
	event := r.Choose(slices.Clone(candidates))
	if bthread.EventFault(event) != "" || !slices.Contains(candidates, event) {
		return nil, fmt.Errorf("%w: RunOptions.Choose returned %s, but the candidates are %s", ErrMisuse, value.Describe(event), list(candidates))
	}
	return event, nil
}

func (r *runner) replayed(candidates []Event) (Event, error) {
	event := r.Replay[r.steps]
	if fault := bthread.EventFault(event); fault != "" {
		return nil, fmt.Errorf("%w: RunOptions.Replay[%d] is %s", ErrMisuse, r.steps, fault)
	}
	mayCome := len(candidates) == 0 || r.execution.HasAbrupt()
	allowed := slices.Contains(candidates, event) || mayCome && !r.execution.Blocked(event)
	if r.predicateFailed() {
		return nil, r.failure()
	}
	if allowed {
		return event, nil
	}
	why := "the candidates are " + list(candidates)
	if blockers := r.execution.Blockers(event, false); len(blockers) > 0 {
		why = fmt.Sprintf("%v blocks it", blockers[0])
	}
	return nil, fmt.Errorf("%w: event %d is %s, but %s", ErrReplay, r.steps+1, value.Describe(event), why)
}

// happenPlainly is happen for a plain run, and an event that nobody waits for.
func (r *runner) happenPlainly(event Event) error {
	x := r.execution
	if r.OnEvent != nil {
		r.OnEvent(event)
	}
	started := x.Started()
	x.Fire(event)
	if err := r.failure(); err != nil {
		return err
	}
	if x.Timed || len(x.Failures) > 0 {
		r.noteMoves(started, r.now(), r.removeFailed())
	}
	return nil
}

// happen makes an event happen, with all that goes with it. from is nil for one of the program's own.
func (r *runner) happen(event Event, from *arrival) error {
	x := r.execution
	call, err := r.effects.callFor(event)
	if err == nil && r.keeper != nil {
		err = r.keeper.begin(event)
	}
	if err != nil {
		r.consistent = false
		return err
	}
	r.reportEvent(event)
	started := x.Started()
	x.Fire(event)
	if err := r.failure(); err != nil {
		return err
	}

	now := r.now()
	failures := r.removeFailed()
	number := uint64(r.steps)
	if r.keeper != nil {
		cause := history.Cause{Own: from == nil, Starts: call != nil, Settles: from.settles()}
		r.keeper.record(cause, now, members(failures))
		number = r.keeper.Events()
	}
	r.noteMoves(started, now, failures)
	if call != nil {
		r.startCall(call, number)
	}
	if from != nil && from.done != nil {
		r.once(func() { from.done <- nil })
	}
	if r.keeper != nil && r.keeper.full(now) {
		return r.save()
	}
	return nil
}

// removeFailed ends the isolated b-threads that have failed, and returns them.
func (r *runner) removeFailed() []bthread.Failure {
	failures := r.execution.Failures
	r.execution.Failures = nil
	for _, f := range failures {
		r.execution.Remove(f.Member)
		r.timers.cancel(f.Member)
	}
	return failures
}

// endFailed deals with isolated b-threads whose predicates have failed between two events.
func (r *runner) endFailed() {
	failures := r.removeFailed()
	if r.keeper != nil {
		r.keeper.recordBetween(0, members(failures))
	}
	r.reportFailures(failures)
}

func members(failures []bthread.Failure) (list []*bthread.Member) {
	for _, f := range failures {
		list = append(list, f.Member)
	}
	return list
}
