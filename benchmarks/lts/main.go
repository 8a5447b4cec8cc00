// Command lts times "plait lts" as a whole process: branching reduction beside
// mCRL2's ltsconvert or, without that on PATH, beside plain signature refinement;
// and inputs that make simple algorithms quadratic, at two sizes.
//
//	go run ./benchmarks/lts [reduce|cliffs]
//
// With PLAIT_CORPUS set, it also reduces interleavings of the corpus's files.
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
	"strings"
	"text/tabwriter"
	"time"

	"github.com/plait-go/plait/internal/textfile"
	"github.com/plait-go/plait/lts"
)

var runs = flag.Int("runs", 3, "take the best of this many runs")

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(flag.Args()); err != nil {
		log.Fatal(err)
	}
}

func run(args []string) error {
	if len(args) == 3 && args[0] == "plain" {
		return reducePlainly(args[1], args[2])
	}
	folder, err := os.MkdirTemp("", "plait-lts")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	b := bench{folder, tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	if _, err := execute("go", "build", "-o", b.path("plait"), "github.com/plait-go/plait/cmd/plait"); err != nil {
		return err
	}
	switch strings.Join(args, " ") {
	case "":
		return errors.Join(b.reductions(), b.cliffs())
	case "reduce":
		return b.reductions()
	case "cliffs":
		return b.cliffs()
	}
	return errors.New("usage: lts [-runs N] [reduce|cliffs]")
}

type bench struct {
	folder string
	table  *tabwriter.Writer
}

func (b bench) path(name string) string { return filepath.Join(b.folder, name) }

func (b bench) reductions() error {
	in, ours, theirs := b.path("in.aut"), b.path("ours.aut"), b.path("theirs.aut")
	peerName, peer := "plain signatures", []string{os.Args[0], "plain", in, theirs}
	if _, err := exec.LookPath("ltsconvert"); err == nil {
		peerName, peer = "ltsconvert", []string{"ltsconvert", "--equivalence=branching-bisim", in, theirs}
	}
	fmt.Fprintf(b.table, "branching\tstates\ttransitions\tclasses\tplait\t%s\tratio\n", peerName)
	for _, input := range reductionInputs() {
		l, err := input.build()
		if err != nil {
			return err
		}
		if err := textfile.Write(in, l.WriteAUT); err != nil {
			return err
		}
		ourTime, err := best(b.path("plait"), "lts", "reduce", "--eq", "branching", in, ours)
		if err != nil {
			return err
		}
		theirTime, err := best(peer...)
		if err != nil {
			return err
		}
		classes, err := agree(ours, theirs)
		if err != nil {
			return fmt.Errorf("%s: %w", input.name, err)
		}
		fmt.Fprintf(b.table, "%s\t%d\t%d\t%d\t%.2f s\t%.2f s\t%.1f\n", input.name, l.NumStates(), l.NumTransitions(), classes, ourTime, theirTime, theirTime/ourTime)
	}
	fmt.Fprintln(b.table)
	return b.table.Flush()
}

// agree returns the number of states in two quotients, which must be of one size.
func agree(ours, theirs string) (int, error) {
	a, errA := readAUT(ours)
	b, errB := readAUT(theirs)
	if err := errors.Join(errA, errB); err != nil {
		return 0, err
	}
	if a.NumStates() != b.NumStates() || a.NumTransitions() != b.NumTransitions() {
		return 0, errors.New("the quotients differ")
	}
	return a.NumStates(), nil
}

func (b bench) cliffs() error {
	fmt.Fprintln(b.table, "shape\tn\tequivalence\ttime\tratio to n/4 (linear: 4, quadratic: 16)")
	small, large := b.path("small.aut"), b.path("large.aut")
	for _, c := range cliffs {
		if err := errors.Join(textfile.Write(small, c.build(c.size/4).WriteAUT), textfile.Write(large, c.build(c.size).WriteAUT)); err != nil {
			return err
		}
		for _, eq := range c.equivalences {
			timed := func(in string) (float64, error) {
				return best(b.path("plait"), "lts", "reduce", "--eq", eq.String(), in, b.path("out.aut"))
			}
			short, errShort := timed(small)
			long, errLong := timed(large)
			if err := errors.Join(errShort, errLong); err != nil {
				return err
			}
			fmt.Fprintf(b.table, "%s\t%d\t%v\t%.2f s\t%.1f\n", c.name, c.size, eq, long, long/short)
		}
	}
	return b.table.Flush()
}

// best returns the least time that a command takes, in seconds.
func best(command ...string) (float64, error) {
	least, err := execute(command...)
	for i := 1; i < *runs && err == nil; i++ {
		var again time.Duration
		again, err = execute(command...)
		least = min(least, again)
	}
	return least.Seconds(), err
}

func execute(command ...string) (time.Duration, error) {
	start := time.Now()
	if output, err := exec.Command(command[0], command[1:]...).CombinedOutput(); err != nil {
		return 0, fmt.Errorf("%s: %w: %s", strings.Join(command, " "), err, bytes.TrimSpace(output))
	}
	return time.Since(start), nil
}

func readAUT(path string) (*lts.LTS, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return lts.ReadAUT(file, path)
}
