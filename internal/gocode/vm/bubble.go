package vm

import (
	"slices"
	"time"
)

// A bubble is the world of a synctest.Test: some goroutines, their channels, and a
// clock that moves only when all of them are durably blocked, which is to say on
// something that only the bubble could end. It is an object with these cells.
const (
	bubbleNow   = iota
	bubbleJumps // how often its clock has moved, until it is countless
)

// members returns the goroutines of a bubble, other than the one that is running.
func (m *Machine) members(bubble Ref) (list []*goroutine) {
	m.work += len(m.goroutines)
	for _, g := range m.goroutines {
		if g != nil && g != m.g && g.bubble == bubble {
			list = append(list, g)
		}
	}
	return list
}

// awaitQuiet also orders all that the bubble has done before what follows.
func (m *Machine) awaitQuiet(bubble Ref) {
	if !m.first { // goroutines that this step has started have not come to rest
		m.suspend()
		return
	}
	members := m.members(bubble)
	quiet := !slices.ContainsFunc(members, func(g *goroutine) bool { return !m.isDurablyBlocked(g) })
	if _, ok := m.turn(int(boolean(quiet).N), public); !ok {
		return
	}
	m.released = true
	m.outcome.everyone = true
	m.witnessOperation("", bubble)
	m.inherit(m.g, bubble, 0)
	for _, g := range members {
		if !m.dormant(g) {
			m.g.flags |= g.flags & informed
		}
	}
	m.park(func(g *goroutine) bool { return g.bubble == bubble })
}

func (m *Machine) isDurablyBlocked(g *goroutine) bool {
	in, registers := g.resting()
	switch in.wait {
	case forGate:
		return in.durable && m.shut(m.operand(registers, in.subject))
	case forTimer, forGarbage:
		return m.dormant(g)
	}
	outside := func(channel Ref) bool { return m.object(channel).cells[channelBubble].Ref != g.bubble }
	return m.isStuck(g) && !slices.ContainsFunc(m.awaitedChannels(g), outside)
}

func (m *Machine) advanceBubble(bubble Ref) bool {
	by := m.nextAwaited(bubble)
	if by == never {
		return false
	}
	m.lessons.glimpsed = true // time orders nothing, and there are no stalls to show that
	m.witnessTick(Move{By: by})
	cells := m.writable(bubble).cells
	if cells[bubbleJumps] != countless && !m.knows(countsAreExact) {
		cells[bubbleJumps] = m.tally(Value{N: cells[bubbleJumps].N + 1})
	}
	cells[bubbleNow].N += uint64(by)
	if cells[bubbleJumps] == countless { // so that a loop with a ticker closes into a cycle
		cells[bubbleNow] = countless
	}
	m.runTimers(bubble, by)
	return true
}

// timeInBubble returns the cells of a time.Time.
func timeInBubble(now Value, ago time.Duration, zone Value) [3]Value {
	const unixToInternal = 62135596800
	if now == countless {
		return [3]Value{countless, countless, zone}
	}
	when := now.N - uint64(ago)
	return [3]Value{{N: when % 1e9}, {N: when/1e9 + unixToInternal}, zone}
}

func (m *Machine) dissolve(bubble Ref) (left int) {
	for _, g := range m.members(bubble) {
		switch {
		case waitsFor(g, forGarbage):
		case m.dormant(g):
			m.remove(g)
		default:
			left++
		}
	}
	return left
}
