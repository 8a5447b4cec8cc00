package pairs

import (
	"sync"
	"testing"
)

type connection struct {
	closed chan struct{}
	once   sync.Once
}

func (c *connection) close(repaired bool) {
	if repaired {
		c.once.Do(func() { close(c.closed) })
		return
	}
	select {
	case <-c.closed:
	default:
		close(c.closed)
	}
}

func closeTogether(_ *testing.T, repaired bool) {
	c := &connection{closed: make(chan struct{})}
	go c.close(repaired)
	go c.close(repaired)
	<-c.closed
}

// want: panic
func TestDoubleCloseBuggy(t *testing.T) { closeTogether(t, false) }

// want: verified
func TestDoubleCloseRepaired(t *testing.T) { closeTogether(t, true) }
