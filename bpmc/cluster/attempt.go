package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"sync"
	"syscall"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/session"
	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/engine/memory"
)

// A machine is a worker. All that it keeps between activities is the tables.
type machine struct {
	*Cluster
	mu      sync.Mutex
	replica *replica
	// held has the activities since the tables were begun.
	held memory.Series
}

// An attempt is one try at an activity.
type attempt struct {
	*machine
	job    job
	check  Check
	folder *folder
	// kept is for what lasts as long as the search, and mail for one level.
	kept, mail *volume
}

// afterAttempt is a variable so that tests can hold an attempt up.
var afterAttempt = func(context.Context) {}

// serve makes an activity of work.
func serve[In, Out any](m *machine, work func(*attempt, context.Context, In) (Out, error)) func(context.Context, order[In]) (Out, error) {
	return func(task context.Context, o order[In]) (Out, error) {
		ctx, stop := beating(task, o.Job.Patience, func() { activity.RecordHeartbeat(task) })
		defer stop()
		defer afterAttempt(ctx)
		out, err := try(ctx, m, o.Job, work, o.Input)
		if err != nil && errors.Is(context.Cause(ctx), errStuck) {
			err = fmt.Errorf("%s: %w (%s)", thisWorker(), errStuck, err.Error())
		}
		return out, err
	}
}

// withinMemory holds the worker to MaxMemory during work that uses the search's volumes.
func withinMemory[In, Out any](work func(*attempt, context.Context, In) (Out, error)) func(*attempt, context.Context, In) (Out, error) {
	return func(a *attempt, ctx context.Context, input In) (Out, error) {
		if a.replica == nil || a.replica.token != a.job.Token {
			a.replica = nil
			a.held = memory.Series{}
		}
		ctx, release := a.held.Keep(ctx, max(a.check.Options.MaxMemory, session.LeastWhenStored))
		defer release()
		return work(a, ctx, input)
	}
}

// try makes one attempt.
func try[In, Out any](ctx context.Context, m *machine, j job, work func(*attempt, context.Context, In) (Out, error), input In) (out Out, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	a, err := m.newAttempt(ctx, j)
	if err == nil {
		out, err = work(a, ctx, input)
		err = a.kept.close(a.mail.close(err))
	}
	if err != nil {
		m.replica = nil
	}
	return out, classify(err)
}

func (m *machine) newAttempt(ctx context.Context, j job) (*attempt, error) {
	check, err := m.check(j.Check)
	if err == nil {
		err = checkID(j.ID)
	}
	if err != nil {
		return nil, refusal(err)
	}
	f := newFolder(m.Dir, j.ID, signOfProgress(ctx))
	if err := f.checkLaunch(j); err != nil {
		return nil, err
	}
	check.Options.Workers = cmp.Or(check.Options.Workers, runtime.GOMAXPROCS(0))
	check.Options.MaxMemory, check.Options.Progress = memory.NewBudget(check.Options.MaxMemory).Limit(), nil
	return &attempt{machine: m, job: j, check: check, folder: f, kept: f.newVolume(), mail: f.newVolume()}, nil
}

func thisWorker() string {
	host, _ := os.Hostname() // only for the message
	return fmt.Sprintf("worker %d on %s", os.Getpid(), host)
}

func refusal(cause error) error { return fmt.Errorf("%s is %w: %w", thisWorker(), ErrRefused, cause) }

// lasting are the errors that another attempt would meet again, by the type that
// they have in Temporal. The first that fits counts.
var lasting = []struct {
	name string
	err  error
}{
	{"Refused", ErrRefused}, {"Unfaithful", bpmc.ErrUnfaithful}, {"Unlabelled", bpmc.ErrUnlabelled},
	{"Recursion", bpmc.ErrRecursion}, {"Options", bpmc.ErrOptions}, {"Vacuous", bpmc.ErrVacuous},
	{"Misuse", bp.ErrMisuse}, {"Damaged", sorted.ErrDamaged}, {"Runaway", errRunaway}, {"Incomplete", errIncomplete},
}

// isTheProgramsFault reports whether a search could get past an error only with another program.
func isTheProgramsFault(err error) bool {
	faults := []error{bpmc.ErrUnfaithful, bpmc.ErrUnlabelled, bpmc.ErrRecursion, bpmc.ErrVacuous, bp.ErrMisuse, errRunaway}
	return global.IsRunaway(err) != nil || slices.ContainsFunc(faults, func(fault error) bool { return errors.Is(err, fault) })
}

// errIncomplete is wrapped by an error whose text is the reason for that verdict.
var errIncomplete = errors.New("incomplete")

var errRunaway = fmt.Errorf("%w: b-threads are spawned without bound", errIncomplete)

func classify(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		err = refusal(fmt.Errorf("it may not use the search's folder: %w\n"+
			"fix: run the workers as the starter's user, or give them all one group and the umask 002", err))
	case global.IsRunaway(err) != nil:
		err = remoteError{err.Error(), errRunaway}
	case errors.Is(err, memory.ErrExhausted):
		err = remoteError{"the b-threads' tables do not fit in a worker's memory; raise MaxMemory, or shrink the b-threads with the most local states", errIncomplete}
	}
	for _, kind := range lasting {
		if errors.Is(err, kind.err) {
			return temporal.NewNonRetryableApplicationError(err.Error(), kind.name, nil)
		}
	}
	return fmt.Errorf("%s: %w", thisWorker(), err)
}

// unclassify gives a workflow's error the kind that it had on the worker.
func unclassify(err error) error {
	if cause, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		for _, kind := range lasting {
			if cause.Type() == kind.name {
				return remoteError{cause.Message(), kind.err}
			}
		}
	}
	return err
}

type remoteError struct {
	text string
	kind error
}

func (e remoteError) Error() string { return e.text }
func (e remoteError) Unwrap() error { return e.kind }
