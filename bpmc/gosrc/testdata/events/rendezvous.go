package events

// Senders has two goroutines that can get on only by meeting a third.
func Senders() {
	requests := make(chan int)
	for id := range 2 {
		go func() {
			for {
				requests <- id
			}
		}()
	}
	for {
		enter(<-requests)
	}
}

// Receivers is the same, the other way round.
func Receivers() {
	jobs, done := make(chan int), make(chan int)
	for id := range 2 {
		go func() {
			for {
				<-jobs
				enter(id)
				done <- id
			}
		}()
	}
	for {
		jobs <- 0
		<-done
	}
}
