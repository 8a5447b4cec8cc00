package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc/cluster"
)

// A Page is a large event.
type Page struct{ Text string }

// writer has tables that outgrow any limit.
func writer() *bp.Program {
	p := bp.New()
	p.Add("writer", func(t *bp.Thread) {
		bp.Loop(t, 0, func(n int) (int, bool) {
			t.Sync(bp.Request(Page{strings.Repeat("x", 10_000) + strconv.Itoa(n)}))
			return n + 1, true
		})
	})
	return p
}

// measurePeaks gives each search to a new worker, which is planner and partitions at once.
// It reports that one's peak, less what it was after a tiny search, as a share of the limit.
func measurePeaks(c *cluster.Cluster, limit int, newWorker func(...string) *exec.Cmd) error {
	fmt.Println("search        partitions   start    peak  of limit")
	for _, job := range []struct {
		name       string
		partitions int
	}{{"large events", 2}, {"table", 2}, {"table", 16}} {
		if err := measurePeak(c, limit, newWorker(), job.name, job.partitions); err != nil {
			return err
		}
	}
	return nil
}

func measurePeak(c *cluster.Cluster, limit int, worker *exec.Cmd, name string, partitions int) error {
	if err := worker.Start(); err != nil {
		return err
	}
	defer func() { _, _ = worker.Process.Kill(), worker.Wait() }()
	if _, err := c.Verify(context.Background(), "warm-up", cluster.Search{}); err != nil {
		return err
	}
	start, err := peakOf(worker.Process)
	if err != nil {
		return err
	}
	res, err := c.Verify(context.Background(), name, cluster.Search{Partitions: partitions})
	if err != nil {
		return err
	}
	peak, err := peakOf(worker.Process)
	fmt.Printf("%-12s  %10d  %3d MB  %3d MB  %8.2f  %v after %d states\n",
		name, partitions, start>>10, peak>>10, float64(peak-start)/float64(limit<<10), res.Verdict, res.States)
	return err
}

// peakOf returns the most that a process has had resident, as Linux tells it.
func peakOf(p *os.Process) (kilobytes int64, err error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Pid))
	if err != nil {
		return 0, err
	}
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(line, &kilobytes)
	return kilobytes, err
}
