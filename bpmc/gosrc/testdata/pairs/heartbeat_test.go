package pairs

import (
	"testing"
	"time"
)

// A monitor ticks for as long as the program lives, and answers questions.
func monitor(questions <-chan chan int, repaired bool) {
	ticker := time.NewTicker(time.Second)
	beats := 0
	for {
		select {
		case <-ticker.C:
			beats = (beats + 1) % 3
		case answer := <-questions:
			if beats > 0 || repaired {
				answer <- beats
			}
		}
	}
}

var questions = make(chan chan int)

func askMonitor(_ *testing.T, repaired bool) {
	go monitor(questions, repaired)
	answer := make(chan int)
	questions <- answer
	<-answer
}

// want: leak
func TestHeartbeatBuggy(t *testing.T) { askMonitor(t, false) }

// want: verified
func TestHeartbeatRepaired(t *testing.T) { askMonitor(t, true) }
