// Package process measures a whole process.
package process

import (
	"bytes"
	"fmt"
	"os/exec"
	"time"
)

// A Cost is what a process took.
type Cost struct {
	Time time.Duration // by the clock
	CPU  time.Duration // of the processors, summed
	Peak int64         // resident bytes; 0 where the system does not say
}

// Run runs cmd, and returns its cost, also if it fails, and its output. That includes
// its standard error, unless cmd.Stderr is set.
func Run(cmd *exec.Cmd) ([]byte, Cost, error) {
	var output bytes.Buffer
	if cmd.Stdout = &output; cmd.Stderr == nil {
		cmd.Stderr = &output
	}
	start := time.Now()
	err := cmd.Run()
	cost := Cost{Time: time.Since(start)}
	if state := cmd.ProcessState; state != nil {
		cost.CPU, cost.Peak = state.UserTime()+state.SystemTime(), peak(state)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", cmd, err, &output)
	}
	return output.Bytes(), cost, err
}

// BuildPlait builds the plait command at path.
func BuildPlait(path string) error {
	_, _, err := Run(exec.Command("go", "build", "-o", path, "github.com/plait-go/plait/cmd/plait"))
	return err
}
