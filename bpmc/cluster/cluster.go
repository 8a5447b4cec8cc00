// Package cluster runs one search on many machines, with Temporal to schedule the
// work, notice failures and retry.
//
// Build one binary that names its programs, and start it on each machine:
//
//	func main() {
//		cluster.Main(map[string]cluster.Check{"table": {Program: philosophers(20)}})
//	}
//
// [Cluster.Verify] is an exhaustive search for bad states, broken invariants, deadlocks,
// panics and hot ends. [Cluster.Swarm] samples, for any kind of violation.
package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"slices"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/contrib/envconfig"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/session"
	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/storedir"
)

// A Check is a program and how to check it. Workers and MaxMemory are for each machine.
type Check struct {
	Program *bp.Program
	Options bpmc.Options
}

// open returns a session that keeps a log.
func (c Check) open() (*stored.Recorder, error) {
	if err := c.Options.Validate(); err != nil {
		return nil, err
	}
	s, err := session.Open(bthread.ProgramOf(c.Program), c.config())
	if err != nil {
		return nil, err
	}
	return stored.Record(s), nil
}

func (c Check) config() session.Config {
	return session.Config{
		Limits: session.Limits(c.Options.Limits), MaxMemory: c.Options.MaxMemory,
		Invariants: global.PredicatesOf(c.Options.Invariants), Unproved: c.Options.TrustLabels,
	}
}

// A Cluster is one machine's view of the cluster: a worker's, or that of the machine
// which starts a search.
type Cluster struct {
	// Checks must be the same on every machine.
	Checks map[string]Check
	// Dir is where this machine has mounted the directory that all share.
	Dir string
	// Queue is Temporal's task queue. The default is "plait".
	Queue string
	// Client, if nil, is dialled with the SDK's usual settings: TEMPORAL_ADDRESS,
	// TEMPORAL_NAMESPACE, TEMPORAL_API_KEY, TEMPORAL_TLS_* and temporal.toml.
	Client client.Client
	// Patience is how long a worker may make no progress before another is given its
	// work. The default is 30 seconds.
	Patience time.Duration
	// Warn is told within seconds what holds a search up, as that no worker answers.
	// The default is slog.Warn.
	Warn func(trouble string)
}

const (
	defaultPatience   = 30 * time.Second
	defaultPartitions = 4
	defaultSamples    = 100
	// These two are those of bpmc.Sampling.
	defaultRuns  = 100
	defaultSteps = 1000
)

var (
	// ErrRefused is wrapped by the error of a search that met a worker with another
	// program or other options, or one that lacks the shared directory or may not write there.
	ErrRefused = errors.New("refused")
	// ErrInUse is wrapped by the error about an ID whose starter is still running.
	ErrInUse = storedir.ErrInUse
	// ErrChanged is wrapped by the error about an ID whose search is of another program.
	ErrChanged = stored.ErrChanged
	// ErrOptions is wrapped by the error about an ID whose search has other options.
	ErrOptions = stored.ErrOptions
)

// Work serves searches until ctx is done. It does one activity at a time, on every core.
func (c *Cluster) Work(ctx context.Context) error {
	temporal, hangUp, err := c.dial(ctx)
	if err != nil {
		return err
	}
	defer hangUp()
	w := worker.New(temporal, c.queue(), worker.Options{
		MaxConcurrentActivityExecutionSize: 1, MaxConcurrentActivityTaskPollers: 1,
		MaxHeartbeatThrottleInterval: time.Second, // a heartbeat's answer is what cancels
		DisableEagerActivities:       true,
	})
	m := &machine{Cluster: c}
	w.RegisterWorkflowWithOptions(verifyWorkflow, workflow.RegisterOptions{Name: verifyName})
	w.RegisterWorkflowWithOptions(swarmWorkflow, workflow.RegisterOptions{Name: swarmName})
	w.RegisterActivityWithOptions(serve(m, withinMemory((*attempt).plan)), activity.RegisterOptions{Name: planName})
	w.RegisterActivityWithOptions(serve(m, withinMemory((*attempt).expand)), activity.RegisterOptions{Name: expandName})
	w.RegisterActivityWithOptions(serve(m, (*attempt).sample), activity.RegisterOptions{Name: sampleName})
	stop := make(chan any)
	defer context.AfterFunc(ctx, func() { close(stop) })()
	return w.Run(stop)
}

func (c *Cluster) queue() string { return cmp.Or(c.Queue, "plait") }

// dial checks c, and returns a client.
func (c *Cluster) dial(ctx context.Context) (_ client.Client, hangUp func(), err error) {
	if info, err := os.Stat(c.Dir); err != nil || !info.IsDir() {
		return nil, nil, fmt.Errorf("%w: the shared directory %q is not there", bpmc.ErrOptions, c.Dir)
	}
	if c.Client != nil {
		return c.Client, func() {}, nil
	}
	options, err := envconfig.LoadDefaultClientOptions()
	if err != nil {
		return nil, nil, err
	}
	options.Logger = log.NewStructuredLogger(slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})))
	temporal, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot reach Temporal at %s (set TEMPORAL_ADDRESS): %w", cmp.Or(options.HostPort, client.DefaultHostPort), err)
	}
	return temporal, temporal.Close, nil
}

func (c *Cluster) check(name string) (Check, error) {
	check, ok := c.Checks[name]
	switch {
	case !ok:
		return check, fmt.Errorf("%w: there is no program named %q, only %q", bpmc.ErrOptions, name, slices.Sorted(maps.Keys(c.Checks)))
	case check.Program == nil || check.Options.Store != nil:
		return check, fmt.Errorf("%w: the check %q must have a Program, and no Store", bpmc.ErrOptions, name)
	}
	return check, nil
}
