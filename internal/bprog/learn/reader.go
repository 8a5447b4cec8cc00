package learn

// A Reader is all that a search engine sees of a program: local states, what each
// says to an event, and the next one. An event is a number, given in the order of
// discovery. A method that returns an error may run user code.
type Reader interface {
	// Own returns the tables of the program's own b-threads.
	Own() []*Table
	// Begin returns a b-thread's first step.
	Begin(*Table) (Step, error)
	// Answer returns what a local state says to an event.
	Answer(l *Local, e int32) (Answer, error)
	// Settle makes a local state's Blocking, and Listeners, account for every known event.
	Settle(*Local) error
	// Next returns the step from a local state on an event that can really happen there.
	// If the event leaves the b-thread asleep, woke is false and the step leads back to l.
	Next(l *Local, e int32) (step Step, woke bool, err error)
	// Sweep learns steps from a Large local state on events that can really happen there, more
	// quickly than Next. It may leave some to Next.
	Sweep(l *Local, events []int32, guide Guide) error
	// Recycle makes the real b-thread at a Recyclable local state ready for a restart, which is
	// cheaper than a new one, by finishing its round. The event must wake it, and be one that
	// can really happen there.
	Recycle(l *Local, e int32) error
	// Listeners has, for each known event, the own b-threads that it may wake in some
	// settled local state.
	Listeners() [][]int32
}

// A Guide knows the state of the whole program in which a local state is swept.
type Guide interface {
	// Finisher returns an event for Recycle that can really happen once e has taken the b-thread
	// to a new local state, or -1. It must learn nothing.
	Finisher(e int32, next *Local) int32
}
