package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/bprog/check"
	"github.com/plait-go/plait/internal/bprog/session"
	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/storedir"
)

// A state is all that a workflow knows of its search.
type state interface {
	brief(*folder) (sorted.Ref, error)
	progress() bpmc.Progress
}

// A course is the way of a search from its first state to its last. It is begun, taken
// over from a starter that has died, or resumed from its folder.
type course[State state] struct {
	*launch
	workflow string
	// asked is what, besides the check, must be the same for a search to be this one.
	asked stored.Settings
	first func() (State, error)
}

// launchMemo is the key under which a workflow's memo has its job's Launch.
const launchMemo = "plait-launch"

// follow returns the last state.
func (c course[State]) follow(ctx context.Context) (last State, err error) {
	c.asked["Kind"] = c.workflow
	c.asked["Program"] = c.job.Check
	run, err := c.inherit(ctx)
	if err != nil {
		return last, err
	}
	c.foreign = false
	if run == nil {
		var from State
		if from, err = c.takeFolder(); err != nil {
			return last, err
		}
		run, err = c.start(ctx, from)
	}
	if err == nil {
		c.live = true
		stop := c.watch(ctx)
		last, err = wait[State](ctx, run)
		stop()
	}
	if ctx.Err() != nil {
		return last, c.cancel(ctx)
	}
	if _, ended := errors.AsType[*temporal.WorkflowExecutionError](err); ended {
		c.live = false
	}
	return last, unclassify(err)
}

// inherit refuses a folder that holds another search. It returns this one's workflow if
// that is running, or has a result that nobody has fetched.
func (c course[State]) inherit(ctx context.Context) (client.WorkflowRun, error) {
	if c.header.Launch == "" {
		return nil, nil
	}
	run, err := c.ownWorkflow(ctx)
	if err != nil {
		return nil, check.Classify(ctx, err)
	}
	if begun, err := c.folder.hasProgress(c.job.Token); err != nil {
		return nil, err
	} else if run == nil && !begun {
		c.job.Token = rand.Text()
		return nil, nil
	}
	if err = c.header.Asked.Compare(c.asked); err == nil {
		err = c.compareProgram(ctx)
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%w: %w", sorted.ErrDamaged, err)
	}
	if errors.Is(err, ErrChanged) || errors.Is(err, ErrOptions) || errors.Is(err, sorted.ErrDamaged) {
		fix := "delete that folder"
		if run != nil {
			fix = "terminate its workflow and delete that folder"
		}
		err = fmt.Errorf("the search in %s: %w\nfix: to start anew, choose another ID, or %s", c.folder.path, err, fix)
	}
	return run, err
}

// compareProgram puts to this machine's b-threads every question that the search has asked.
func (c course[State]) compareProgram(ctx context.Context) error {
	ref := c.header.Brief
	last, err := lastState[State](c.folder, c.job.Token)
	if err == nil && last != nil {
		c.progress = (*last).progress()
		ref, err = (*last).brief(c.folder)
	}
	if err != nil {
		return err
	}
	b, err := get[brief](c.folder, ref)
	if err != nil {
		return err
	}
	s, err := c.check.open()
	if err != nil {
		return err
	}
	_, err = session.Do(ctx, s.Session, func() (done struct{}, err error) { return done, b.replay(ctx, s, c.check) })
	return check.Classify(ctx, err)
}

// takeFolder gives the folder to a new workflow, and returns the state to go on from.
func (c course[State]) takeFolder() (from State, err error) {
	h := header{Token: c.job.Token, Launch: rand.Text(), Asked: c.asked, Brief: c.header.Brief}
	last, err := lastState[State](c.folder, h.Token)
	if err == nil && last == nil {
		if from, err = c.first(); err == nil {
			h.Brief, err = from.brief(c.folder)
		}
	}
	if err == nil {
		err = storedir.Write(format, c.folder.path, headerFile, &h)
	}
	if err != nil {
		return from, err
	}
	c.job.Launch = h.Launch
	if last, err = lastState[State](c.folder, h.Token); last != nil { // again: see saveState
		from = *last
	}
	return from, err
}

func (c course[State]) start(ctx context.Context, from State) (client.WorkflowRun, error) {
	run, err := c.temporal.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: c.job.ID, TaskQueue: c.queue, Memo: map[string]any{launchMemo: c.job.Launch}, WorkflowExecutionErrorWhenAlreadyStarted: true,
	}, c.workflow, c.job, from)
	if _, taken := errors.AsType[*serviceerror.WorkflowExecutionAlreadyStarted](err); taken {
		return nil, fmt.Errorf("%w: a workflow with the ID %q is running, and %s is not its folder\nfix: choose another ID, or terminate that workflow",
			bpmc.ErrOptions, c.job.ID, c.folder.path)
	}
	c.live = true // even after an error, the server may have started it
	return run, err
}

// ownWorkflow returns the job's workflow, unless that has never begun, has failed or was
// stopped. Temporal may know an earlier one by the same ID.
func (l *launch) ownWorkflow(ctx context.Context) (client.WorkflowRun, error) {
	found, err := l.temporal.DescribeWorkflow(ctx, l.job.ID, "")
	if _, none := errors.AsType[*serviceerror.NotFound](err); none {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var launch string
	_ = found.GetMemoValue(launchMemo, &launch) // one with no such memo is not Plait's
	switch found.Status {
	case enums.WORKFLOW_EXECUTION_STATUS_RUNNING, enums.WORKFLOW_EXECUTION_STATUS_CONTINUED_AS_NEW, enums.WORKFLOW_EXECUTION_STATUS_COMPLETED:
		if launch == l.job.Launch {
			return l.temporal.GetWorkflow(ctx, l.job.ID, found.WorkflowExecution.RunID), nil
		}
	default:
	}
	return nil, nil
}

// wait outlasts a server that is away for longer than the SDK's own retries.
func wait[State any](ctx context.Context, run client.WorkflowRun) (last State, err error) {
	for {
		err := run.Get(ctx, &last)
		_, unavailable := errors.AsType[*serviceerror.Unavailable](err)
		_, slow := errors.AsType[*serviceerror.DeadlineExceeded](err)
		if ctx.Err() != nil || !unavailable && !slow {
			return last, err
		}
	}
}

// cancel stops the workflow of a search whose context is done.
func (l *launch) cancel(ctx context.Context) error {
	reason := "the search was stopped: " + ctx.Err().Error()
	if l.trouble != "" {
		reason += "; " + l.trouble
	}
	ctx, done := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
	defer done()
	run, err := l.ownWorkflow(ctx)
	if run != nil { // Terminating needs no worker. The activities hear of it at their next heartbeat.
		err = l.temporal.TerminateWorkflow(ctx, l.job.ID, "", reason)
	}
	if _, gone := errors.AsType[*serviceerror.NotFound](err); err == nil || gone {
		l.live = false
	} else {
		reason += fmt.Sprintf("; its workflow %s may still be running: %v", l.job.ID, err)
	}
	return remoteError{reason, errIncomplete}
}
