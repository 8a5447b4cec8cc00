// Package process measures a whole process.
package process

import (
	"fmt"
	"os/exec"
	"time"
)

// A Cost is what a process took.
type Cost struct {
	Time time.Duration // by the clock
	Peak int64         // resident bytes; 0 where the system does not say
}

// Run runs cmd, and returns its output and cost.
func Run(cmd *exec.Cmd) ([]byte, Cost, error) {
	start := time.Now()
	output, err := cmd.CombinedOutput()
	if err != nil {
		return output, Cost{}, fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	return output, Cost{time.Since(start), peak(cmd.ProcessState)}, nil
}
