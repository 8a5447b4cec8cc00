// Package family holds the benchmark programs, each with a twin in Promela that has
// one d_step for each event and the same states and transitions.
package family

import (
	"fmt"
	"strings"

	"github.com/plait-go/plait/bp"
)

// A Twin is one system written twice.
type Twin struct {
	Name    string
	Program *bp.Program
	Promela string
}

// Families makes a family's member of a given size, by the family's name.
var Families = map[string]func(size int) Twin{
	"philosophers": Philosophers, "scheduler": Scheduler, "conveyor": Conveyor, "warehouse": Warehouse,
}

// A promela is a model of one process that takes any enabled step, for ever.
type promela struct {
	variables string
	steps     strings.Builder
}

// step adds an event, as "guard -> effect".
func (m *promela) step(format string, args ...any) {
	fmt.Fprintf(&m.steps, "  :: d_step { "+format+" }\n", args...)
}

func (m *promela) String() string {
	return m.variables + "\nactive proctype system() {\nend:\n  do\n" + m.steps.String() + "  od\n}\n"
}
