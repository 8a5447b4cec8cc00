package bthread

// A Sweeper directs a b-thread that plays one round of a Loop again and again, each time
// with another event. It is called on that b-thread's coroutine, which saves two switches
// for each step. Its events must hold no -0.
type Sweeper interface {
	// Stayed is told that a step has changed nothing. It returns the event of the next step,
	// or nil for the b-thread to pause.
	Stayed() (event any)
	// Swept is told of the round that any other step has led to. It answers as Stayed does, or
	// else has the b-thread enter that round.
	Swept(r *Round) (event any, enter bool)
	// Arrived is told that the b-thread has entered a round and come to a Sync. It returns an
	// event with which to finish the round, for Swept to be told of, or nil to stay there.
	Arrived() (event any)
}

// A sweep is a call of Sweep under way.
type sweep struct {
	sweeper Sweeper
	depth   int    // of the loop
	encoded []byte // the value that each step begins with
	// event is what the next Sync returns at once, or nil if it has. Until then the b-thread
	// only repeats what is known, and nothing that it says is taken down.
	event any
	// entered says that Arrived is to be called, and finishing that it has returned an event.
	entered, finishing bool
}

// Sweep restarts a paused b-thread with the encoded value, and gives its next Sync the event.
// It goes on as after ResumeToRound, except that where it would pause in the same loop,
// the sweeper is asked first.
func (t *Thread) Sweep(encoded []byte, event any, sweeper Sweeper) {
	t.sweep = sweep{sweeper: sweeper, depth: len(t.point.Rounds) - 1, encoded: encoded, event: event}
	t.Unpause(nil)
	t.sweep = sweep{}
	t.pausing = false
}

// skim is the Sync of a sweep.
func (t *Thread) skim() (event any) {
	event = t.sweep.event
	t.sweep.event = nil
	t.pausing = true
	t.beginStep()
	return event
}

// arrive reports whether the first Sync of a round that a sweep has entered is to return at once.
func (t *Thread) arrive() bool {
	t.sweep.entered = false
	t.sweep.event = t.sweep.sweeper.Arrived()
	t.sweep.finishing = t.sweep.event != nil
	return t.sweep.finishing
}

// sweeping reports whether the innermost loop is being swept.
func (t *Thread) sweeping() bool {
	return t.sweep.sweeper != nil && t.sweep.depth == len(t.point.Rounds)-1
}

// stays ends a step of a sweep that has changed nothing, and reports whether this is one. Most
// steps of a protocol are, such as each that sends a message again.
func (l *checkedLoop[S]) stays(r *Round) bool {
	t := l.thread
	if !t.sweeping() || t.sweep.finishing || !t.mayPause(r) || !t.point.Empty() || !r.Pending.Empty() {
		return false
	}
	if !l.codec.IsBlock(t.sweep.encoded, &l.value) {
		return false
	}
	t.pausing = false
	t.sweep.event = t.sweep.sweeper.Stayed()
	if t.sweep.event == nil {
		l.pause(r)
	}
	return true
}

// sweepOn ends any other step of a sweep.
func (l *checkedLoop[S]) sweepOn(r *Round) {
	t := l.thread
	t.host.turns.Add(1)
	t.sweep.finishing = false
	event, enter := t.sweep.sweeper.Swept(r)
	switch {
	case enter:
		t.sweep.entered = true
		t.sharing.NextStep()
	case event == nil:
		l.pause(r)
	default:
		t.sweep.event = event
		l.restore(r, t.sweep.encoded)
	}
}
