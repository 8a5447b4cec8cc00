// Memory runs every engine, and every command that searches, on a job that is too large
// for its limit, each in a process of its own. It reports the peak of resident memory,
// less that of the same job stopped at its start, as a share of the limit.
//
//	go run ./benchmarks/memory [-limit 256] [-run REGEXP]
//
// With -ulimit MB, the jobs have the default limit and that much address space.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/plait-go/plait/benchmarks/internal/process"
)

var (
	limit  = flag.Int64("limit", 256, "the limit, in MB")
	ulimit = flag.Int64("ulimit", 0, "the address space of each process, in MB, in place of -limit")
	only   = flag.String("run", "", "run only the jobs that match")
	child  = flag.String("child", "", "do this one search of bpmc")
	bound  = flag.Int64("max-memory", 0, "the child's limit, in bytes")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	run := measureAll
	if *child != "" {
		run = searchAsChild
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

// A job is a command line that takes --max-memory.
type job struct {
	name string
	args []string
}

func measureAll() error {
	matches, err := regexp.Compile(*only)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "memory")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	jobs, err := allJobs(dir)
	if err != nil {
		return err
	}
	const row = "%-28s %8s %8s %9s %8s  %s\n"
	fmt.Printf(row, "job", "start", "peak", "of limit", "CPU", "")
	jobs[0].run(dir, 1) // the first run of a build pays for the proof of its labels
	for _, j := range jobs {
		if !matches.MatchString(j.name) {
			continue
		}
		_, start := j.run(dir, 1)
		bytes := *limit << 20
		if *ulimit > 0 {
			bytes = 0
		}
		outcome, cost := j.run(dir, bytes)
		share := "-"
		if bytes > 0 {
			share = fmt.Sprintf("%.2f", float64(cost.Peak-start.Peak)/float64(bytes))
		}
		fmt.Printf(row, j.name, megabytes(start.Peak), megabytes(cost.Peak), share, fmt.Sprintf("%.1f s", cost.CPU.Seconds()), outcome)
	}
	return nil
}

func allJobs(dir string) (jobs []job, err error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	for _, s := range searches {
		jobs = append(jobs, job{s.name, []string{self, "-child", s.name}})
	}
	plait := filepath.Join(dir, "plait")
	for _, c := range commands {
		jobs = append(jobs, job{c.name, append([]string{plait}, c.args...)})
	}
	return jobs, errors.Join(process.BuildPlait(plait), writeInputs(dir))
}

// run returns the exit status with the first line that was printed, and the cost.
func (j job) run(dir string, maxMemory int64) (string, process.Cost) {
	script := `exec "$@"`
	if *ulimit > 0 {
		script = fmt.Sprintf("ulimit -v %d && %s", *ulimit<<10, script)
	}
	cmd := exec.Command("sh", "-c", script, "sh")
	cmd.Args = append(append(cmd.Args, j.args...), "--max-memory", strconv.FormatInt(maxMemory, 10))
	cmd.Dir = dir
	output, cost, _ := process.Run(cmd) // the status is part of the outcome
	line, _, _ := bytes.Cut(output, []byte("\n"))
	return fmt.Sprintf("status %d: %.70s", cmd.ProcessState.ExitCode(), line), cost
}

func megabytes(bytes int64) string { return fmt.Sprint(bytes>>20, " MB") }
