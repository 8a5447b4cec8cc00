// Disk measures a search with a store beside the same search in memory, each in a
// process of its own. Two more philosophers make about ten times the files.
//
//	go run ./benchmarks/disk [-philosophers 16] [-limit 512] [-workers N] [-dir DIR]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"text/tabwriter"

	"github.com/plait-go/plait/benchmarks/internal/family"
	"github.com/plait-go/plait/benchmarks/internal/process"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/bpmc/disk"
	"github.com/plait-go/plait/internal/bprog/value"
)

var (
	philosophers = flag.Int("philosophers", 16, "how many")
	limit        = flag.Int64("limit", 512, "MaxMemory of the search that spills, in MB")
	workers      = flag.Int("workers", 0, "Options.Workers")
	parent       = flag.String("dir", "", "where to put the stores (default: the temporary directory)")
	child        = flag.Bool("child", false, "do one search, with the store in -dir if that is set")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	run := compare
	if *child {
		run = search
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func search() (err error) {
	opts := bpmc.Options{Strategy: bpmc.DFS, Workers: *workers, MaxMemory: *limit << 20}
	if *parent != "" {
		store, openErr := disk.Open(*parent)
		if openErr != nil {
			return openErr
		}
		defer func() { err = errors.Join(err, store.Close()) }()
		opts.Store = store
	}
	res, err := bpmc.Verify(context.Background(), family.Philosophers(*philosophers).Program, opts)
	if err == nil && res.Verdict != bpmc.Verified {
		return errors.New(res.String())
	}
	fmt.Printf("%s, %s", value.Count(res.States, "state"), value.Count(res.Transitions, "transition"))
	return err
}

func compare() error {
	dir, err := os.MkdirTemp(*parent, "plait-disk")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir) //nolint:errcheck // the figures stand either way
	counts, base, err := measure("", 0)
	if err != nil {
		return err
	}
	fmt.Printf("%d philosophers: %s\n", *philosophers, counts)
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "search\ttime\tCPU\tspeed\tpeak resident\ton disk\tfiles\nin memory\t%.1f s\t%.1f s\t1.00\t%d MB\t\t\n",
		base.Time.Seconds(), base.CPU.Seconds(), base.Peak>>20)
	for _, limit := range []int64{0, *limit} {
		name := fmt.Sprintf("store, %d MB", limit)
		if limit == 0 {
			name = "store, no limit"
		}
		store := filepath.Join(dir, fmt.Sprint(limit))
		again, cost, err := measure(store, limit)
		if err != nil {
			return err
		} else if again != counts {
			return fmt.Errorf("%s: %s", name, again)
		}
		size, files, err := sizeOf(store)
		if err != nil {
			return err
		}
		_, _ = fmt.Fprintf(table, "%s\t%.1f s\t%.1f s\t%.2f\t%d MB\t%d MB\t%d\n",
			name, cost.Time.Seconds(), cost.CPU.Seconds(), base.Time.Seconds()/cost.Time.Seconds(), cost.Peak>>20, size>>20, files)
	}
	return table.Flush()
}

func measure(store string, limit int64) (counts string, cost process.Cost, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", cost, err
	}
	output, cost, err := process.Run(exec.Command(self, "-child", "-dir", store,
		fmt.Sprint("-limit=", limit), fmt.Sprint("-philosophers=", *philosophers), fmt.Sprint("-workers=", *workers)))
	return string(output), cost, err
}

func sizeOf(dir string) (size int64, files int, err error) {
	err = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			size += info.Size()
			files++
		}
		return err
	})
	return size, files, err
}
