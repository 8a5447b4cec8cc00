package audit_test

import (
	"testing"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/session"
	"github.com/plait-go/plait/internal/testkit/philosophers"
)

// Random walks alone leave some philosophers waiting for a fork all the way.
func TestEveryPhilosopherIsLearnedBeforeStatesAreLaidOut(t *testing.T) {
	const places = 4 // of a philosopher
	for _, n := range []int{12, 14, 16} {
		s, err := session.Open(bthread.ProgramOf(philosophers.Program(n)), session.Config{})
		if err != nil {
			t.Fatal(err)
		}
		_, err = session.Do(t.Context(), s, func() (bool, error) { return true, s.Prepare(t.Context()) })
		if err != nil {
			t.Fatal(err)
		}
		for _, table := range s.Tables.Own()[:n] {
			if len(table.Locals) != places {
				t.Errorf("of %d, %s has %d local states; want %d", n, table.Spec.Name, len(table.Locals), places)
			}
		}
	}
}
