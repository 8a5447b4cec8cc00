package pairs

import (
	"fmt"
	"log"
	"sync"
	"testing"
)

type session struct {
	mu    sync.Mutex
	state string
}

func (s *session) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return fmt.Sprintf("session(%s)", s.state)
}

func (s *session) enter(state string, repaired bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.state != "closed":
		s.state = state
	case repaired:
		log.Printf("session(%s) cannot become %s", s.state, state)
	default:
		log.Printf("%v cannot become %s", s, state) // String wants the lock
	}
}

func logState(_ *testing.T, repaired bool) {
	s := new(session)
	go s.enter("closed", repaired)
	s.enter("open", repaired)
}

// want: deadlock
func TestStringerUnderLockBuggy(t *testing.T) { logState(t, false) }

// want: verified
func TestStringerUnderLockRepaired(t *testing.T) { logState(t, true) }
