package vm

import (
	"math"
	"slices"
	"time"
)

// The clock is virtual. It stands still while goroutines run, and jumps to the next
// deadline when none can do anything new. In a stall it jumps although some could.
//
// A timer holds the time that remains, and a reading of the clock is stored as its
// distance from the present. So a state says nothing of when it is, and a loop with a
// ticker closes into a cycle, until the program takes a reading apart.

// clockEpoch is the first reading: 15 June 2026, 12:30:20.123456789 UTC. It is not
// round, and far from the turn of a day, for no test can count on either.
const clockEpoch = 1781526620_123456789

const epochAssumption = "the clock starts at 12:30:20 UTC on 15 June 2026"

const (
	year = 365 * 24 * time.Hour
	// never is a wait that is not meant to end. The clock could not show its end, either.
	never = 100 * year
	// longestStall is more than any machine holds a program up. A timer that is set for
	// next year does not fire between two statements.
	longestStall = 30 * 24 * time.Hour
	// readersStall is the length of a stall that is for a goroutine about to read the clock,
	// and not for a timer. A machine that is short of memory has such stalls.
	readersStall = 10 * time.Second
	// spinQuantum is how far the clock moves for a loop that only looks at it.
	spinQuantum = time.Millisecond
	// creep is about the least time that a real reading of the clock takes.
	creep = 15 * time.Nanosecond
)

// AnyStalls is a limit on stalls that is none.
const AnyStalls = -1

// The cells of a timer, to which its channel refers.
const (
	timerChannel   = iota
	timerRemaining // 0 unless it is armed
	timerPeriod
	timerZone
	timerCells
)

// A Tick is a kind of move of the Clock.
type Tick uint8

// The ticks.
const (
	Passes   Tick = iota // time, while every goroutine is blocked
	Spins                // time, while those that are not blocked only go round and round
	Stalls               // time, while goroutines could run
	Rests                // those go on that wait for the others to rest
	Collects             // finalizers are started
)

// LimitStalls says how many stalls there may be from here on.
func (m *Machine) LimitStalls(n int) { m.stalls = n }

// StallsLeft returns what remains of that limit.
func (m *Machine) StallsLeft() int { return m.stalls }

// canStall reports whether the clock of a bubble, or of none, can move at any moment.
func (m *Machine) canStall(bubble Ref) bool { return m.stalls != 0 && bubble == 0 }

func (m *Machine) mayStall() {
	switch {
	case !m.canStall(m.g.bubble) || m.g.flags&muted != 0:
	case m.current().readsClock && !m.first: // it must rest here even if it is alone
		m.holdIfAtomic()
		m.suspend()
	default:
		m.turn(1, timed)
	}
}

func (im *image) bufferedTimers() bool { return im.Settings["asynctimerchan"] == "1" }

// readClock returns the time in the goroutine's bubble, or outside.
func (m *Machine) readClock() Value {
	if m.g.bubble != 0 {
		return m.object(m.g.bubble).cells[bubbleNow]
	}
	// A first value cannot be relative to anything. If it ever meets a later reading,
	// that is taken apart.
	if m.booting {
		if m.g.flags&(ordered|muted) == 0 {
			m.Assume(epochAssumption)
		}
		return Value{N: clockEpoch}
	}
	if m.g.flags&muted == 0 {
		m.outcome.ReadClock = true
		m.pace(spinQuantum)
		m.lessons.readClock = true
		if m.knows(clockCreeps) {
			m.now += int64(creep)
		}
		if m.knows(clockIsAbsolute) {
			m.Assume(epochAssumption)
		}
	}
	return m.reading(m.now)
}

func (m *Machine) reading(when int64) Value {
	if m.knows(clockIsAbsolute) {
		return Value{N: uint64(when)}
	}
	return Value{N: uint64(when), Ref: instant}
}

// absolute returns a reading as a plain number.
func (m *Machine) absolute(v Value) Value {
	if m.g.flags&muted == 0 {
		m.require(clockIsAbsolute)
	}
	return Value{N: v.N - uint64(m.now) + clockEpoch}
}

// isRemote reports whether a number compares the same with every reading of the clock.
func isRemote(v Value) bool {
	return int64(v.N) < clockEpoch-int64(40*year) || int64(v.N) > clockEpoch+int64(2*never)
}

// WithCreepingClock calls try while each reading of the clock is a little later
// than the last, unless that is so already. If try returns true, it leaves the lesson
// that it must always be so, and reports that.
func (m *Machine) WithCreepingClock(try func() bool) bool {
	if m.knows(clockCreeps) {
		return false
	}
	m.facts |= clockCreeps
	matters := try()
	m.facts &^= clockCreeps
	if matters {
		m.lessons.facts |= clockCreeps
	}
	return matters
}

func (m *Machine) timerOf(channel Ref) Ref { return m.object(channel).cells[channelTimer].Ref }

func (m *Machine) remaining(timer Ref) time.Duration {
	return time.Duration(m.object(timer).cells[timerRemaining].N)
}

func (m *Machine) armed(channel Ref) bool {
	timer := m.timerOf(channel)
	return timer != 0 && m.remaining(timer) > 0
}

func (m *Machine) newTimer(at site, zone Value) Ref {
	channel := m.newChannel(at, 1)
	timer := m.box(timerSite, []Value{timerChannel: {Ref: channel}, timerZone: zone})
	m.object(channel).cells[channelTimer].Ref = timer
	m.timers = append(m.timers, timer)
	return channel
}

func (m *Machine) arm(channel Ref, wait, period time.Duration) {
	timer := m.timerOf(channel)
	m.lessons.timed = m.lessons.timed || m.g.bubble == 0
	m.publish(m.g, channel, 0)
	m.write(timer, timerRemaining, []Value{integer(int(max(0, wait))), integer(int(period))})
	if wait <= 0 {
		m.fire(timer, 0)
	} else {
		m.pace(wait/2 + 1) // a timer that is set anew in every round never fires
	}
}

// disarm also lets the dormant goroutine of an AfterFunc end, within the same step.
func (m *Machine) disarm(channel Ref, keep bool) bool {
	s := m.scopeOf(channel)
	if m.canStall(m.g.bubble) {
		s = timed
	}
	if !m.operateIn(s, channel, true) || !m.mayUse(channel, "stop or reset of a timer with a", writes) {
		return false
	}
	m.witnessOperation("", channel)
	active := m.armed(channel)
	m.write(m.timerOf(channel), timerRemaining, []Value{{}, {}})
	if !active && m.object(channel).shared { // somebody may have stopped it, or received the time
		m.lessons.glimpsed = true
	}
	if keep {
		for slot, g := range m.goroutines {
			if active && g != nil && g != m.g && slices.Contains(m.awaited(g), channel) {
				m.queue = append(m.queue, slot)
			}
		}
		return active
	}
	if cells := m.object(channel).cells; cells[channelLength].N > 0 && !m.bufferedTimers() {
		m.dropValue(channel, len(cells)-channelHeader)
		return true
	}
	return active
}

// fire sends the time at which a timer was due, unless the channel is full.
func (m *Machine) fire(timer Ref, ago time.Duration) {
	cells := m.object(timer).cells
	channel := cells[timerChannel].Ref
	if m.object(channel).cells[channelLength].N > 0 {
		return
	}
	var t [3]Value // a time.Time, as its model has it
	if bubble := m.object(channel).cells[channelBubble].Ref; bubble != 0 {
		t = timeInBubble(m.object(bubble).cells[bubbleNow], ago, cells[timerZone])
	} else if m.knows(ticksAreRead) { // otherwise a time that nobody takes would grow older for ever
		t = [3]Value{{N: 1 << 63}, m.reading(m.now - int64(ago)), cells[timerZone]}
	}
	m.pushValue(channel, t[:])
}

// runTimers counts down the timers of a bubble, or of none.
func (m *Machine) runTimers(bubble Ref, by time.Duration) {
	m.work += 2 * len(m.timers)
	for _, timer := range m.timers {
		left := m.remaining(timer)
		if left == 0 || left >= never || m.bubbleOfTimer(timer) != bubble {
			continue
		}
		left -= by
		if left <= 0 {
			m.fire(timer, -left)
			if period := time.Duration(m.object(timer).cells[timerPeriod].N); period > 0 {
				left = period + left%period
			}
		}
		m.writable(timer).cells[timerRemaining] = integer(int(max(0, left)))
	}
	m.unparkReady()
}

func (m *Machine) bubbleOfTimer(timer Ref) Ref {
	return m.object(m.object(timer).cells[timerChannel].Ref).cells[channelBubble].Ref
}

// nextAwaited returns the time until a timer wakes a goroutine, or never.
func (m *Machine) nextAwaited(bubble Ref) time.Duration {
	next := never
	m.work += 2 * len(m.goroutines)
	for _, g := range m.goroutines {
		if g == nil || g == m.g && m.running {
			continue
		}
		for _, channel := range m.awaitedChannels(g) {
			if m.armed(channel) && m.bubbleOfTimer(m.timerOf(channel)) == bubble {
				next = min(next, m.remaining(m.timerOf(channel)))
			}
		}
	}
	return next
}

// deadlines returns, in order, the times until the timers outside bubbles change their channels.
func (m *Machine) deadlines() (list []time.Duration) {
	m.work += len(m.timers)
	for _, timer := range m.timers {
		channel := m.object(timer).cells[timerChannel].Ref
		left := m.remaining(timer)
		if left > 0 && left < never && m.object(channel).cells[channelLength].N == 0 && m.bubbleOfTimer(timer) == 0 {
			list = append(list, left)
		}
	}
	slices.Sort(list)
	return slices.Compact(list)
}

// isOver reports whether only the background is left, so that the process would end.
func (m *Machine) isOver() bool {
	return !slices.ContainsFunc(m.goroutines, func(g *goroutine) bool {
		return g != nil && (g.slot == 0 || g.flags&background == 0)
	})
}

// Idleness says how it is that no goroutine can do anything new.
type Idleness struct {
	// Spinning says that some go round and round.
	Spinning bool
	// Pace is the least of their steps' Paces, or 0.
	Pace time.Duration
}

// pace notes how much time could pass in one round, if the step is part of a loop
// that never blocks.
func (m *Machine) pace(most time.Duration) {
	if m.g.bubble == 0 {
		m.outcome.Pace = Slowest(m.outcome.Pace, most)
	}
}

// Slowest returns the lesser of two Paces, of which 0 is none.
func Slowest(a, b time.Duration) time.Duration {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}

// IdleMove returns what the Clock does when no goroutine can do anything new.
func (m *Machine) IdleMove(how Idleness) (Move, bool) {
	move := Move{Slot: Clock}
	if m.isOver() {
		return move, false
	}
	if slices.ContainsFunc(m.goroutines, func(g *goroutine) bool { return waitsFor(g, forRest) }) {
		move.Tick = Rests
		return move, true
	}
	move.By = m.nextAwaited(0)
	if how.Spinning {
		move.Tick = Spins
		move.By = slices.Min(append(m.deadlines(), never))
	}
	move.By = Slowest(move.By, how.Pace)
	if (m.Returned() || move.By == never) && len(m.garbage()) > 0 {
		return Move{Slot: Clock, Tick: Collects}, true
	}
	return move, move.By < never
}

// StallMoves returns the stalls that the state has, whatever the limit. With no
// limit, one to the first deadline is enough, for more can follow; and there is none for
// those who only read the clock, for a reading would grow older without end.
func (m *Machine) StallMoves() (moves []Move) {
	if m.isOver() || m.exclusive != 0 || m.urgent.rank != 0 {
		return nil
	}
	for _, by := range m.deadlines() {
		if m.knows(clockIsAbsolute) && time.Duration(m.now-clockEpoch)+by > never {
			break
		}
		if by > longestStall {
			m.Assume("no stall lasts more than 30 days")
			break
		}
		moves = append(moves, Move{Slot: Clock, Tick: Stalls, By: by})
		if m.stalls == AnyStalls {
			break
		}
	}
	if m.stalls != AnyStalls && slices.ContainsFunc(m.goroutines, isAboutToReadClock) {
		m.Assume("a stall that ends at no timer lasts at most 10 seconds")
		moves = append(moves, Move{Slot: Clock, Tick: Stalls, By: readersStall})
	}
	return moves
}

func isAboutToReadClock(g *goroutine) bool {
	if g == nil {
		return false
	}
	in, _ := g.resting()
	return in.readsClock
}

func (m *Machine) tick(move Move) {
	m.witnessTick(move)
	switch move.Tick {
	case Rests:
		for slot, g := range m.goroutines {
			if waitsFor(g, forRest) {
				m.own(slot).top().pc++
			}
		}
		return
	case Collects:
		m.collect()
		return
	case Stalls:
		m.stalls -= int(boolean(m.stalls > 0).N)
	default:
		if m.stalls != AnyStalls { // where anybody may be held up, nobody has surely arrived
			m.park(func(g *goroutine) bool { return move.Tick == Passes || m.isStuck(g) })
		}
	}
	if m.knows(clockIsAbsolute) && m.now >= math.MaxInt64-int64(move.By) {
		m.outcome.Fault = OutOfTime
		return
	}
	m.lessons.glimpsed = m.lessons.glimpsed || move.By > longestStall // no stall shows that this orders nothing
	// No timer is ever quite on time, and so a sleep lasts a little longer than it asks.
	m.now += int64(move.By) + 1
	m.runTimers(0, move.By)
}
