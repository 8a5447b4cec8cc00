// Benchmark measures a search on one and two worker processes of one core each,
// beside the local search on as many cores. It needs temporal on PATH.
//
//	go -C bpmc/cluster run ./benchmark [-philosophers 14] [-dir DIR]
//
// With -limit MB it measures instead the peak of a worker that has that MaxMemory.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"time"

	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/bpmc/cluster"
	"github.com/plait-go/plait/bpmc/cluster/internal/devserver"
	"github.com/plait-go/plait/internal/testkit/philosophers"
)

// workerVariable makes the process a worker. It holds the size and the limit.
const workerVariable = "PLAIT_BENCHMARK_WORKER"

func checks(size, limit int) map[string]cluster.Check {
	opts := bpmc.Options{MaxMemory: int64(limit) << 20}
	return map[string]cluster.Check{
		"table":        {Program: philosophers.Program(size), Options: opts},
		"large events": {Program: writer(), Options: opts},
		"warm-up":      {Program: philosophers.Program(2)},
	}
}

func main() {
	var size, limit int
	if _, err := fmt.Sscan(os.Getenv(workerVariable), &size, &limit); err == nil {
		cluster.Main(checks(size, limit))
	}
	log.SetFlags(0)
	flag.IntVar(&size, "philosophers", 14, "how many")
	flag.IntVar(&limit, "limit", 0, "a worker's MaxMemory, in MB")
	parent := flag.String("dir", "", "where to put the shared directory")
	flag.Parse()
	if err := compare(size, limit, *parent); err != nil {
		log.Fatal(err)
	}
}

func compare(size, limit int, parent string) error {
	dir, err := os.MkdirTemp(parent, "plait-cluster")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the figures stand either way
	var server devserver.Server
	if err := server.Start(); err != nil {
		return err
	}
	defer server.Kill()
	temporal, err := server.Dial()
	if err != nil {
		return err
	}
	defer temporal.Close()
	c := &cluster.Cluster{Checks: checks(size, limit), Dir: dir, Client: temporal}
	newWorker := func(environment ...string) *exec.Cmd {
		worker := exec.Command(os.Args[0], "worker", "--dir", dir)
		worker.Env = append(server.Environment(fmt.Sprint(workerVariable, "=", size, limit)), environment...)
		worker.Stderr = os.Stderr
		return worker
	}
	if limit > 0 {
		return measurePeaks(c, limit, newWorker)
	}
	fmt.Println("workers  partitions  local    cluster  ratio  bytes a state")
	for workers := 1; workers <= 2; workers++ {
		worker := newWorker("GOMAXPROCS=1")
		if err := worker.Start(); err != nil {
			return err
		}
		defer func() { _, _ = worker.Process.Kill(), worker.Wait() }()
		if err := measure(c, workers); err != nil {
			return err
		}
	}
	return nil
}

// measure gives each worker a partition. Two also get 32, to show what many would move.
func measure(c *cluster.Cluster, workers int) error {
	ctx := context.Background()
	local, err := bpmc.Verify(ctx, c.Checks["table"].Program, bpmc.Options{Strategy: bpmc.DFS, Workers: workers})
	if err != nil {
		return err
	}
	runtime.GC()
	if _, err := c.Verify(ctx, "warm-up", cluster.Search{}); err != nil {
		return err
	}
	for _, partitions := range []int{workers, 32}[:workers] {
		var moved int64
		start := time.Now()
		res, err := c.Verify(ctx, "table", cluster.Search{Partitions: partitions, Moved: &moved})
		if err != nil {
			return err
		} else if res.String() != local.String() {
			return fmt.Errorf("the cluster says %v, and the local search %v", res, local)
		}
		took := time.Since(start).Seconds()
		fmt.Printf("%7d  %10d  %5.1f s  %5.1f s  %5.2f  %13.1f\n",
			workers, partitions, local.Elapsed.Seconds(), took, took/local.Elapsed.Seconds(), float64(moved)/float64(res.States))
	}
	return nil
}
