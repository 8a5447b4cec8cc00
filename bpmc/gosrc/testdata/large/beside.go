package large

import "time"

// LeakBesideCounts abandons a goroutine, while others never come to rest.
func LeakBesideCounts() {
	go func() { <-make(chan int) }()
	Counts()
}

// LateChain is correct. For long it has a goroutine that only another blocked one can wake.
func LateChain() {
	first := make(chan int)
	go func() {
		second := make(chan int)
		go func() { <-second }()
		second <- <-first
	}()
	ball := make(chan int)
	go func() {
		for range ball {
		}
	}()
	for range 200 {
		ball <- 1
	}
	close(ball)
	first <- 1
}

// LongRunWithGuard is LongRun with a timer that is armed throughout.
func LongRunWithGuard() {
	defer time.AfterFunc(time.Hour, func() {}).Stop()
	LongRun()
}

// StarvedRelay has three goroutines of one kind, and a ball that passes between two.
func StarvedRelay() {
	relay := func(in, out chan int) {
		for round := 0; round >= 0; round = (round + 1) % 16 {
			out <- <-in
		}
	}
	left := make(chan int)
	right := make(chan int)
	go relay(left, right)
	go relay(right, left)
	go relay(make(chan int), left)
	left <- 0
}
