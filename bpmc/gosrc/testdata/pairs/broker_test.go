package pairs

import (
	"sync"
	"testing"
)

type broker struct {
	mu          sync.Mutex
	subscribers map[chan string]bool
}

func (b *broker) subscribe() chan string {
	b.mu.Lock()
	defer b.mu.Unlock()
	inbox := make(chan string, 1)
	b.subscribers[inbox] = true
	return inbox
}

func (b *broker) unsubscribe(inbox chan string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.subscribers, inbox)
	close(inbox)
}

func (b *broker) publish(message string, repaired bool) {
	b.mu.Lock()
	var inboxes []chan string
	for inbox := range b.subscribers {
		inboxes = append(inboxes, inbox)
	}
	if repaired {
		defer b.mu.Unlock()
	} else {
		b.mu.Unlock() // an inbox may be closed from here on
	}
	for _, inbox := range inboxes {
		inbox <- message
	}
}

func publishAndLeave(_ *testing.T, repaired bool) {
	b := &broker{subscribers: map[chan string]bool{}}
	for range 2 {
		go b.unsubscribe(b.subscribe())
	}
	b.publish("news", repaired)
}

// want: panic
func TestPubSubBuggy(t *testing.T) { publishAndLeave(t, false) }

// want: verified
func TestPubSubRepaired(t *testing.T) { publishAndLeave(t, true) }
