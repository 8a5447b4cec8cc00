// Package spin builds and runs Spin's verifiers. It needs spin and gcc on PATH.
package spin

import (
	"fmt"
	"math/bits"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"

	"github.com/plait-go/plait/benchmarks/internal/process"
)

// A Pan is a compiled verifier.
type Pan struct{ dir string }

// Build compiles a model in an empty directory, with the given flags for gcc.
func Build(dir, promela string, flags ...string) (Pan, error) {
	if err := os.WriteFile(filepath.Join(dir, "model.pml"), []byte(promela), 0o666); err != nil {
		return Pan{}, err
	}
	for _, cmd := range []*exec.Cmd{
		exec.Command("spin", "-a", "model.pml"),
		exec.Command("gcc", append([]string{"-w", "-DMEMLIM=20000", "-o", "pan", "pan.c"}, flags...)...),
	} {
		cmd.Dir = dir
		if _, _, err := process.Run(cmd); err != nil {
			return Pan{}, err
		}
	}
	return Pan{dir}, nil
}

// A Report is what a verifier found, and what that cost.
type Report struct {
	States, Transitions, Errors int
	process.Cost
}

var (
	stored      = regexp.MustCompile(`(\S+) states, stored`)
	transitions = regexp.MustCompile(`(\S+) transitions \(=`)
	errorCount  = regexp.MustCompile(`errors: (\d+)`)
	cutShort    = regexp.MustCompile(`max search depth too small|out of memory|reached -DMEMLIM|hash ?table is full`)
)

// Run searches with a hash table and a stack sized for the expected number of
// states, and any further flags. Spin prints counts to eight digits.
func (p Pan) Run(states int, flags ...string) (Report, error) {
	sizes := []string{"-n", fmt.Sprint("-w", max(10, bits.Len(uint(states)))), fmt.Sprint("-m", states+10)}
	cmd := exec.Command(filepath.Join(p.dir, "pan"), append(sizes, flags...)...)
	cmd.Dir = p.dir
	output, cost, err := process.Run(cmd)
	if err != nil {
		return Report{}, err
	} else if cutShort.Match(output) {
		return Report{}, fmt.Errorf("the search by Spin was cut short:\n%s", output)
	}
	r := Report{Cost: cost}
	for pattern, field := range map[*regexp.Regexp]*int{stored: &r.States, transitions: &r.Transitions, errorCount: &r.Errors} {
		match := pattern.FindSubmatch(output)
		if match == nil {
			return Report{}, fmt.Errorf("no %q in Spin's report:\n%s", pattern, output)
		}
		number, err := strconv.ParseFloat(string(match[1]), 64)
		if err != nil {
			return Report{}, err
		}
		*field = int(number)
	}
	r.Transitions-- // Spin counts one into the initial state
	return r, nil
}
