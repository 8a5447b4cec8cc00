package semantics

import (
	"sync/atomic"
	"testing"
)

type (
	mailbox struct{ letters chan int }
	address struct{ box *mailbox }
)

var postRounds atomic.Int32

// The postman holds the channel only by way of an object that the test has too.
//
// want: failure: early post
func TestChannelReachedByAnOlderObject(t *testing.T) {
	box := &mailbox{make(chan int, 1)}
	go func(to *address) {
		postRounds.Add(1)
		postRounds.Add(1)
		to.box.letters <- 1
	}(&address{box})
	select {
	case <-box.letters:
		t.Error("early post")
	default:
		<-box.letters
	}
}
