// Command fts times "plait fts" as a whole process, on published models and on
// large generated feature models, and then the family of a b-program against
// checking its products one by one. Run it from the module's root:
//
//	PLAIT_CORPUS=... go run ./benchmarks/fts
package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/plait-go/plait/benchmarks/internal/process"
)

func main() {
	plait := flag.String("plait", "", "time this `program`, and do not build one")
	runs := flag.Int("runs", 5, "take the median of `n` runs")
	flag.Parse()
	if err := run(*plait, max(1, *runs)); err != nil {
		log.Fatal(err)
	}
}

type suite struct {
	plait, folder string
	runs          int
	table         *tabwriter.Writer
}

func run(plait string, runs int) error {
	folder, err := os.MkdirTemp("", "plait-fts")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if plait == "" {
		plait = filepath.Join(folder, "plait")
		if err := process.BuildPlait(plait); err != nil {
			return err
		}
	}
	s := suite{plait, folder, runs, tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
	for _, part := range []func() error{s.published, s.generated, s.programs} {
		if err := part(); err != nil {
			return err
		}
		fmt.Fprintln(s.table)
		s.table.Flush()
	}
	return nil
}

// time returns the median time of a command, and what it printed.
func (s suite) time(args ...string) (median time.Duration, output []byte, err error) {
	times := make([]time.Duration, s.runs)
	for i := range times {
		cmd := exec.Command(s.plait, args...)
		cmd.Stderr = io.Discard
		var cost process.Cost
		output, cost, err = process.Run(cmd)
		times[i] = cost.Time
		if exit, ok := errors.AsType[*exec.ExitError](err); err != nil && (!ok || exit.ExitCode() != 1) {
			return 0, nil, err
		}
	}
	slices.Sort(times)
	return times[len(times)/2].Round(100 * time.Microsecond), output, nil
}

// row times the analysis and a check of one model.
func (s suite) row(name string, target time.Duration, model ...string) error {
	analyzed, output, err := s.time(slices.Concat([]string{"fts", "analyze", "--json"}, model)...)
	if err != nil {
		return err
	}
	var analysis struct {
		Transitions, Features int
		Products              string
		Dead                  []json.RawMessage
		FalseOptional         []json.RawMessage `json:"false_optional"`
		HiddenDeadlocks       []json.RawMessage `json:"hidden_deadlocks"`
	}
	if err := json.Unmarshal(output, &analysis); err != nil {
		return err
	}
	checked, _, err := s.time(slices.Concat([]string{"fts", "check"}, model, []string{"AG EF not FINAL"})...)
	if err != nil {
		return err
	}
	share := ""
	if target > 0 {
		share = fmt.Sprintf("%.2f of %v", analyzed.Seconds()/target.Seconds(), target)
	}
	fmt.Fprintf(s.table, "%s\t%d\t%d\t%.12s\t%d\t%v\t%s\t%v\n", name, analysis.Transitions, analysis.Features, cmp.Or(analysis.Products, "left out"),
		len(analysis.Dead)+len(analysis.FalseOptional)+len(analysis.HiddenDeadlocks), analyzed, share, checked)
	return nil
}

const heading = "\ttransitions\tfeatures\tproducts\tfindings\tanalyze\tshare of target\tcheck"

func (s suite) published() error {
	corpus := os.Getenv("PLAIT_CORPUS")
	if corpus == "" {
		fmt.Fprintln(s.table, "Set PLAIT_CORPUS to time the models of FTS4VMC, from its folder fts/fts4vmc.")
		return nil
	}
	fmt.Fprintln(s.table, "published"+heading)
	path := func(file string) string { return filepath.Join(corpus, "fts", "fts4vmc", file) }
	return errors.Join(
		s.row("coffee/soup", 40*time.Millisecond, path("coffeesoupnew.dot")),
		s.row("complete mine pump", 40*time.Millisecond, path("mine_pump_complete_new.dot")),
		s.row("Claroline", 200*time.Millisecond, path("claroline.dot")))
}

func (s suite) generated() error {
	fmt.Fprintln(s.table, "generated"+heading)
	s.runs = 1
	for _, features := range []int{600, 2500} {
		model, family := filepath.Join(s.folder, "model.dimacs"), filepath.Join(s.folder, "menus.dot")
		err := errors.Join(os.WriteFile(model, []byte(featureModel(features)), 0o666), os.WriteFile(family, []byte(menus(features)), 0o666))
		if err != nil {
			return err
		}
		if err := s.row("menus", 0, family, "--fm", model); err != nil {
			return err
		}
	}
	return nil
}
