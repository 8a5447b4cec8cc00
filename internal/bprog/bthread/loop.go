package bthread

import (
	"runtime"
	"slices"

	"github.com/plait-go/plait/internal/bprog/value"
)

// A Round is the current round of a Loop.
type Round struct {
	// Site is the call of Loop, unless a jump entered it. If EntryLabelled, Entry is the label given just
	// before it; if not, the history tells one entry from another.
	Site          Stack
	EntryLabelled bool
	Entry         []byte
	// Encoded is the loop's value, as value.Encoder writes it.
	Encoded []byte
	// Pending is what the round before left said.
	Pending Notes
	// Entered and Fresh say whether the loop and this round began since the last Sync.
	Entered, Fresh bool
	// Ordinal is that of a Jump into the loop. It counts only if Entered.
	Ordinal int
	// Text is what Host.Spell has made of the value. Begun and Births count the rounds that the
	// b-thread had begun, and the b-threads that it had spawned, between its last Sync and this
	// round. All three are set only under Spell, and count only if Fresh.
	Text          string
	Begun, Births int

	given bool // Label was called just before the loop
	calls int  // Loops entered directly in this round since it began, or since the last Sync
}

// A Jump starts a Loop at a later round, and so spares a replay those before it.
// It applies to the Loop that is entered inside Depth others, after Ordinal such
// entries. Jumps are made in order, outermost first.
type Jump struct {
	Depth, Ordinal int
	// Encoded and Pending are the Round's.
	Encoded []byte
	Pending Notes
}

// JumpTo returns the jump to the current round of the loop that is inside depth others.
func (p *Point) JumpTo(depth int) Jump {
	r := &p.Rounds[depth]
	return Jump{Depth: depth, Ordinal: r.Ordinal, Encoded: slices.Clone(r.Encoded), Pending: r.Pending}
}

// ResumeToRound is Resume, except that the b-thread pauses if it begins another round
// of a Loop that it is in. All that it would go on to do follows from that loop's entry
// and the last of its Point's Rounds, so the caller may know it already.
func (t *Thread) ResumeToRound(event any) {
	t.pausing = true
	t.Resume(event, nil)
	t.pausing = false
}

// Paused reports whether the b-thread stands at the start of a round, and not at a Sync.
func (t *Thread) Paused() bool { return t.paused }

// Unpause runs a paused b-thread to its next Point. The first of the jumps, if there are
// any, takes the place of the round that it was about to begin.
func (t *Thread) Unpause(jumps []Jump) {
	t.sharing.NextStep()
	t.jumps = jumps
	t.wake()
	_, more := t.next()
	t.rest(more)
}

// A Skip gives one round of a Loop another value, and so leaves out the rounds between.
// Unlike a Jump it works under any Host, and in a loop that is under way.
type Skip struct {
	// Begun is how many rounds the b-thread begins before that one, in the same step.
	Begun int
	// Set stores the value through a pointer.
	Set func(pointer any)
}

// skipped returns the value of a round that would begin with s.
func skipped[S any](h *Host, s S) S {
	if h.Skip.Begun == 0 {
		h.Skip.Set(&s)
		h.Skip = nil
	} else {
		h.Skip.Begun--
	}
	return s
}

// Loop calls round until it says to stop, and returns the last value.
func Loop[S any](t *Thread, s S, round func(S) (S, bool)) S {
	current := &s
	var checked *checkedLoop[S]
	if t.heard("Loop") && t.host.Checking {
		checked = &checkedLoop[S]{thread: t, codec: value.CodecFor[S](&t.host.Encoder), value: s, jumping: t.enterLoop()}
		defer t.leaveLoop()
		current = &checked.value
	}
	for again := true; again; {
		if t.host.Skip != nil {
			*current = skipped(t.host, *current)
		}
		if checked != nil && t.heard("Loop") {
			checked.beginRound()
		}
		again = play(current, round)
	}
	return *current
}

// play is one round. In a function of its own, the compiler copies the value four times and not six.
//
//go:noinline
func play[S any](s *S, round func(S) (S, bool)) (again bool) {
	*s, again = round(*s)
	return again
}

// A checkedLoop is a call of Loop under a checking host.
type checkedLoop[S any] struct {
	thread  *Thread
	codec   value.Codec[S]
	value   S
	jumping bool // the thread's next jump is for the next round
}

// enterLoop takes the pending label as the loop's entry, and reports whether there is a jump to make.
func (t *Thread) enterLoop() (jumping bool) {
	p := &t.point
	depth, calls := len(p.Rounds), &t.calls
	if depth > 0 {
		calls = &p.Rounds[depth-1].calls
	}
	ordinal := *calls
	*calls++
	labelled := t.labelled() || t.host.Merges != nil && t.host.Merges(t.spec, t.host.stack(), true)
	p.Rounds = append(p.Rounds, Round{EntryLabelled: labelled, Entry: p.Label, Entered: true, Ordinal: ordinal, given: p.Labelled})
	p.Labelled = false
	p.Label = nil
	if len(t.jumps) > 0 && t.jumps[0].Depth == depth && t.jumps[0].Ordinal == ordinal {
		return true
	}
	p.Rounds[depth].Site = t.host.stack()
	return false
}

func (l *checkedLoop[S]) beginRound() {
	t := l.thread
	p := &t.point
	r := &p.Rounds[len(p.Rounds)-1]
	r.Fresh = true
	r.calls = 0
	if l.jumping {
		l.jumping = false
		l.jump(r)
		return
	}
	if t.host.Spell != nil {
		r.Begun = t.rounds
		r.Births = len(p.Spawned)
		t.rounds++
		if t.host.Skimming {
			r.Text = ""
			r.Encoded, _ = t.host.Encoder.Append(r.Encoded[:0], &t.sharing, t.host.read(nil)...) // a number is never refused
			return
		}
		r.Text = t.host.Spell(&l.value)
	}
	if l.stays(r) {
		return
	}
	l.encode(r)
	if !p.Empty() || !r.Pending.Empty() {
		r.Pending = p.clone()
	}
	if !t.mayPause(r) {
		return
	}
	t.pausing = false
	if t.sweeping() {
		l.sweepOn(r)
	} else {
		l.pause(r)
	}
}

// mayPause reports whether the b-thread was asked to pause at a round, and all that follows
// depends on r alone. What was spawned, and where a state was marked bad, belong to the step.
func (t *Thread) mayPause(r *Round) bool {
	return t.pausing && !r.Entered && len(t.point.Spawned) == 0 && !t.point.Bad
}

// encode records the round's value. A restart knows nothing of what came before the
// round, so the value shares with nothing.
func (l *checkedLoop[S]) encode(r *Round) {
	t := l.thread
	t.sharing.Forget()
	encoding, err := l.codec.Append(r.Encoded[:0], &t.sharing, &l.value)
	t.refuseValue("Loop", err)
	r.Encoded = encoding
	t.sharing.Forget()
}

// restore makes an encoded value the round's.
func (l *checkedLoop[S]) restore(r *Round, encoded []byte) {
	if foreign := l.codec.Decode(encoded, &l.thread.sharing, &l.value); foreign {
		l.encode(r) // so that it shows if what they point at has changed
	} else {
		r.Encoded = append(r.Encoded[:0], encoded...)
	}
}

func (l *checkedLoop[S]) jump(r *Round) {
	t := l.thread
	jump := &t.jumps[0]
	t.jumps = t.jumps[1:]
	l.restore(r, jump.Encoded)
	r.Pending = jump.Pending
	p := &t.point
	p.Marks = jump.Pending.Marks
	p.Labelled = jump.Pending.Labelled
	p.Label = append(p.Label[:0], jump.Pending.Label...)
	p.Shown = append(p.Shown[:0], jump.Pending.Shown...)
}

// pause returns with the value that the round is to have.
func (l *checkedLoop[S]) pause(r *Round) {
	t := l.thread
	t.paused = true
	if !t.yield(struct{}{}) {
		runtime.Goexit()
	}
	t.paused = false
	if t.sweep.event != nil {
		l.restore(r, t.sweep.encoded)
	} else if len(t.jumps) > 0 {
		l.jump(r)
	}
}

// leaveLoop gives back the entry's label if the loop never reached a Sync.
func (t *Thread) leaveLoop() {
	if t.state.Load() != running {
		return
	}
	p := &t.point
	r := &p.Rounds[len(p.Rounds)-1]
	p.Rounds = p.Rounds[:len(p.Rounds)-1]
	if r.Entered && r.given {
		p.Labelled = true
		p.Label = append(r.Entry, p.Label...)
	}
}
