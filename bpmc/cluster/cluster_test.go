package cluster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/history/v1"

	"github.com/plait-go/plait/bpmc"
)

// lastRun returns the history of a workflow's last run.
func lastRun(t *testing.T, c *Cluster, id string) (events []*history.HistoryEvent) {
	for it := c.Client.GetWorkflowHistory(t.Context(), id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); it.HasNext(); {
		event, err := it.Next()
		must(t, err)
		events = append(events, event)
	}
	return events
}

func activities(events []*history.HistoryEvent) (n int) {
	for _, event := range events {
		if event.EventType == enums.EVENT_TYPE_ACTIVITY_TASK_SCHEDULED {
			n++
		}
	}
	return n
}

func TestOnThreeWorkers(t *testing.T) {
	c := newCluster(t)
	for range 3 {
		start(t, c, "", "worker")
	}
	t.Run("the result is the local one", func(t *testing.T) {
		var finishes []func()
		for i, name := range []string{"learning", "bad", "deadlock", "panic", "depth", "deep", "holds", "broken", "bounded", "free", "free late"} {
			finishes = append(finishes, begin(t, c, name, Search{ID: c.Queue + name, Partitions: 2 + i%2}))
		}
		for _, finish := range finishes {
			finish()
		}
		if first := lastRun(t, c, c.Queue+"learning")[0]; first.GetWorkflowExecutionStartedEventAttributes().ContinuedExecutionRunId == "" {
			t.Error("a long history did not continue as new")
		}
		if n := activities(lastRun(t, c, c.Queue+"deep")); n > 5 {
			t.Errorf("20,000 narrow levels took %d activities", n)
		}
	})
	t.Run("what is not checked is said", func(t *testing.T) {
		for name, says := range map[string]string{
			"liar": "the labels are not proved", "hot": "could not check for hot cycles", "ltl": "could not check Options.LTL", "states": "than MaxStates, 300\n  seen so far: 300 states",
		} {
			if res, err := c.Verify(t.Context(), name, Search{}); err != nil || res.Verdict != bpmc.Incomplete || !strings.Contains(res.String(), says) {
				t.Errorf("%s: got %v, %v", name, res, err)
			}
		}
	})
	t.Run("a worker's error keeps its kind", func(t *testing.T) {
		if res, err := c.Verify(t.Context(), "endless", Search{Partitions: 1}); !errors.Is(err, bpmc.ErrUnlabelled) {
			t.Errorf("got %v, %v", res, err)
		}
	})
	t.Run("a swarm finds any kind, and stops there", func(t *testing.T) {
		for name, kind := range map[string]bpmc.Kind{"hot": bpmc.HotCycle, "ltl": bpmc.Property} {
			res, err := c.Swarm(t.Context(), name, Swarm{Samples: 1_000_000})
			if err != nil || res.Violation == nil || res.Violation.Kind != kind {
				t.Errorf("%s: got %v, %v", name, res, err)
			}
		}
	})
	t.Run("a swarm never verifies", func(t *testing.T) {
		res, err := c.Swarm(t.Context(), "plain", Swarm{Samples: 5, Sampling: bpmc.Sampling{Runs: 2, Steps: 10}})
		if err != nil || res.Verdict != bpmc.Incomplete || res.Transitions != 100 || !strings.Contains(res.Reason, "5 samples") {
			t.Errorf("got %v, %v", res, err)
		}
	})
	if left, _ := os.ReadDir(c.Dir); len(left) > 0 {
		t.Errorf("the shared directory still has %v", left)
	}
	t.Run("the command", func(t *testing.T) {
		p := start(t, c, "", "verify", "bad", "--json", "--partitions", "1")
		output, _ := io.ReadAll(p.output)
		if _ = p.Wait(); p.ProcessState.ExitCode() != 1 || !strings.Contains(string(output), `"kind":"bad state"`) {
			t.Errorf("status %d: %s%s", p.ProcessState.ExitCode(), output, &p.errors)
		}
	})
	t.Run("of several starters at once, one has the ID", func(t *testing.T) {
		const starters = 4
		results := make(chan error, starters)
		for range starters {
			go func() {
				res, err := c.Verify(t.Context(), "plain", Search{ID: c.Queue + "shared"})
				if err == nil && (res.Verdict != bpmc.Verified || res.Bytes == 0) {
					err = fmt.Errorf("%v, in %d bytes", res, res.Bytes)
				}
				results <- err
			}()
		}
		for i := range starters {
			if err := <-results; err != nil && (i == starters-1 || !errors.Is(err, ErrInUse)) {
				t.Errorf("starter %d: %v", i, err)
			}
		}
	})
	t.Run("cancelling ends the workflow", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		huge := c.Checks["huge"]
		huge.Options.Progress = func(p bpmc.Progress) {
			if p.States > 1 {
				cancel()
			}
		}
		c.Checks["huge"] = huge
		if res, err := c.Verify(ctx, "huge", Search{ID: c.Queue}); err != nil || res.States <= 1 || res.Bytes == 0 || !strings.Contains(res.Reason, "stopped") {
			t.Errorf("got %v, %v", res, err)
		}
		if events := lastRun(t, c, c.Queue); events[len(events)-1].EventType != enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED {
			t.Error("the workflow goes on")
		}
	})
}

func TestAWorkerAndTheStarterKilledInMidLevel(t *testing.T) {
	c := newCluster(t)
	victim := start(t, c, "stalls", "worker")
	starter := start(t, c, "", "verify", "plain", "--id", c.Queue, "--partitions", "2", "--patience", "2s")
	victim.awaitStall(t)
	if res, err := c.Verify(t.Context(), "plain", Search{ID: c.Queue}); !errors.Is(err, ErrInUse) {
		t.Errorf("a search was taken from a starter that lives: %v, %v", res, err)
	}
	must(t, errors.Join(victim.Process.Kill(), starter.Process.Kill()))
	_, _ = starter.Process.Wait()
	other := *c
	other.Checks = checks(true)
	if res, err := other.Verify(t.Context(), "plain", Search{ID: c.Queue}); !errors.Is(err, ErrChanged) {
		t.Errorf("another program took the search over: %v, %v", res, err)
	}
	start(t, c, "", "worker")
	start(t, c, "", "worker")
	begin(t, c, "plain", Search{ID: c.Queue})()
}

func TestARestartedServer(t *testing.T) {
	c := newCluster(t)
	worker := start(t, c, "stalls", "worker")
	finish := begin(t, c, "plain", Search{Partitions: 2})
	worker.awaitStall(t)
	server.Kill()
	must(t, errors.Join(worker.input.Close(), server.Start()))
	finish()
}

// Every activity is done twice here, by machines of their own and with no server. The
// attempt that is thrown away finishes last.
func TestALateAttemptChangesNothing(t *testing.T) {
	c := &Cluster{Checks: checks(false), Dir: t.TempDir()}
	l := &launch{job: job{ID: "search", Check: "learning"}, check: c.Checks["learning"]}
	must(t, l.makeFolder(c.Dir))
	now, err := l.firstTurn(t.Context(), 3)
	if err != nil {
		t.Fatal(err)
	}
	machines, unknown := []*machine{{Cluster: c}, {Cluster: c}, {Cluster: c}}, 0
	for late := func() {}; !now.Over; machines = append(machines[1:], machines[0]) {
		before := now
		now, err = try(t.Context(), machines[0], l.job, (*attempt).plan, before)
		must(t, err)
		late()
		_, _ = try(t.Context(), machines[1], l.job, (*attempt).plan, before)
		for i, task := range now.Tasks {
			ref, err := try(t.Context(), machines[i], l.job, (*attempt).expand, task)
			must(t, err)
			r, err := get[report](l.folder, ref)
			must(t, err)
			now.Reports, unknown = append(now.Reports, ref), unknown+len(r.Unknown)
			late = func() { _, _ = try(t.Context(), machines[2], l.job, (*attempt).expand, task) }
		}
	}
	last, err := get[ledger](l.folder, now.Ledger)
	must(t, err)
	got, err := l.conclude(t.Context(), last)
	must(t, err)
	if want, _ := bpmc.Verify(t.Context(), l.check.Program, bpmc.Options{}); essence(got) != essence(want) || got.Pruned == 0 || unknown < 3 {
		t.Errorf("got %v, after %d reports of unknown pairs\nwant %v", got, unknown, want)
	}
}

func TestOtherWorkersAreRefused(t *testing.T) {
	c := newCluster(t)
	start(t, c, "odd", "worker")
	c.Checks["new"] = c.Checks["plain"]
	for name, says := range map[string]string{
		"plain": `the program has changed: b-thread "counter`, "depth": "MaxDepth was 7, and is 8", "new": `no program named "new"`,
		"bad": "this search is of the workers' program", // they differ only beyond what the starter has asked
	} {
		if res, err := c.Verify(t.Context(), name, Search{}); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), says) {
			t.Errorf("%s: got %v, %v", name, res, err)
		}
	}
	if res, err := c.Swarm(t.Context(), "plain", Swarm{Samples: 2}); !errors.Is(err, ErrRefused) {
		t.Errorf("got %v, %v", res, err)
	}
	c.Dir = t.TempDir()
	if res, err := c.Verify(t.Context(), "hot", Search{}); !errors.Is(err, ErrRefused) || !strings.Contains(err.Error(), "does not share the directory") {
		t.Errorf("got %v, %v", res, err)
	}
}

func TestBadArguments(t *testing.T) {
	c := newCluster(t)
	must(t, os.Mkdir(filepath.Join(c.Dir, "thesis"), 0o777))
	for says, s := range map[string]Search{
		"cannot name a folder": {ID: "../up"}, "is not a search": {ID: "thesis"}, "from 1 to 1000": {Partitions: 1001},
	} {
		if _, err := c.Verify(t.Context(), "plain", s); !errors.Is(err, bpmc.ErrOptions) || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v; want %q", err, says)
		}
	}
	var output strings.Builder
	if status := execute(t.Context(), c.Checks, []string{"verify", "plane", "--dir", c.Dir}, &output, &output); status != 2 || !strings.Contains(output.String(), `"plain"`) {
		t.Errorf("status %d: %s", status, &output)
	}
}
