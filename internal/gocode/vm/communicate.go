package vm

import "slices"

func (m *Machine) communicate(op *communication) {
	for _, c := range op.cases {
		if ref := m.get(c.channel).Ref; ref != 0 && !m.mayUse(ref, c.operation(), m.effectOn(ref)) {
			return
		}
	}
	s := m.findWays(op)
	if m.first { // a send races with a close even if it blocks
		m.readForSends(op)
	}
	i, ok := m.turn(len(m.ways), s)
	if !ok {
		return
	}
	w := m.ways[i]
	if m.first {
		m.outcome.Case = op.caseNumber(w.index)
	} else {
		m.readForSends(op)
	}
	for _, c := range op.cases {
		if ref := m.get(c.channel).Ref; ref != 0 && !m.isSpent(ref) {
			m.operatedOn(ref)
		}
	}
	m.witnessCommunication(op, w)
	m.unpark(m.g)
	op.finish(m.registers, w.index)
	switch {
	case w.index < 0:
	case w.partner >= 0:
		m.rendezvous(op.cases[w.index], w)
	case op.cases[w.index].send:
		m.enqueue(op.cases[w.index])
	case !m.dequeue(op.cases[w.index]) && op.received != nowhere:
		m.registers[op.received] = boolean(false)
	}
}

func (c commCase) operation() string {
	if c.send {
		return "send on"
	}
	return "receive on"
}

func (m *Machine) effectOn(channel Ref) mode {
	if m.isSpent(channel) {
		return reads
	}
	return writes
}

func (m *Machine) readForSends(op *communication) {
	for _, c := range op.cases {
		if ref := m.get(c.channel).Ref; c.send && ref != 0 {
			m.accessAmid(ref, channelClosed, 1, reads)
		}
	}
}

// isSpent reports whether a channel is closed and empty, and so will never change.
func (m *Machine) isSpent(channel Ref) bool {
	cells := m.object(channel).cells
	return cells[channelClosed].N != 0 && cells[channelLength].N == 0
}

func (m *Machine) scopeOfChannel(channel Ref) scope {
	switch {
	case m.armed(channel) && m.canStall(m.object(channel).cells[channelBubble].Ref):
		return timed
	case m.isSpent(channel):
		return private
	}
	return m.scopeOf(channel)
}

// isReady reports whether a case can go on with no partner.
func (m *Machine) isReady(c commCase, channel Ref) bool {
	cells := m.object(channel).cells
	length := cells[channelLength].N
	return cells[channelClosed].N != 0 || c.send && length < cells[channelCapacity].N || !c.send && length > 0
}

func (m *Machine) canProceedAlone(op *communication, registers []Value) bool {
	for _, c := range op.cases {
		if ref := m.operand(registers, c.channel).Ref; ref != 0 && m.isReady(c, ref) {
			return true
		}
	}
	return false
}

// findWays lists the ways, and returns the widest scope of the channels. A
// rendezvous is a step of the sender. The default is possible unless a case is
// sure to be ready, which a partner is only if it is parked.
func (m *Machine) findWays(op *communication) (s scope) {
	m.ways = m.ways[:0]
	sure := false
	for i, c := range op.cases {
		ref := m.get(c.channel).Ref
		if ref == 0 {
			continue
		}
		s = max(s, m.scopeOfChannel(ref))
		o := m.object(ref)
		switch {
		case m.isReady(c, ref):
			m.ways = append(m.ways, way{i, -1, 0})
			sure = true
			if o.shared && c.send {
				s = max(s, public) // the panic on a spent channel is worth a step
			}
			if o.shared && !m.lessons.glimpsed && !m.isSpent(ref) {
				m.noteRivals(op, c, ref)
			}
		case o.cells[channelCapacity].N == 0 && o.shared:
			firstPartner := m.firstParked(ref, !c.send)
			sure = sure || firstPartner != 0
			if (c.send || m.atomically()) && m.isNextInLine(m.g, ref, c.send) {
				m.findPartners(op, i, ref, firstPartner)
			}
		}
	}
	if !op.blocking && !sure {
		m.ways = append(m.ways, way{-1, -1, 0})
	}
	return s
}

// findPartners adds the goroutines of a rank, or any if that is 0.
func (m *Machine) findPartners(op *communication, index int, channel Ref, rank uint32) {
	m.work += len(m.goroutines)
	for slot, g := range m.goroutines {
		if g == nil || g == m.g || rank != 0 && g.parked != rank {
			continue
		}
		in, registers := g.resting()
		if in.comm == nil || !in.comm.blocking && !op.blocking {
			continue
		}
		for j, c := range in.comm.cases {
			if c.send != op.cases[index].send && m.operand(registers, c.channel).Ref == channel {
				m.ways = append(m.ways, way{index, slot, j})
			}
		}
	}
}

// restsAt reports whether a resting goroutine is about to send on a channel, or to receive.
func (m *Machine) restsAt(g *goroutine, channel Ref, send bool) bool {
	in, registers := g.resting()
	return in.comm != nil && slices.ContainsFunc(in.comm.cases, func(c commCase) bool {
		return c.send == send && m.operand(registers, c.channel).Ref == channel
	})
}

// noteRivals looks for a second goroutine at the same end of a buffer. The memory
// model does not order the two, but the later one can tell that it is later. Not so
// with values of no size (see closeMark), where each send or receive is ordered after
// the one before, unless a default or a close cuts the wait short.
func (m *Machine) noteRivals(op *communication, c commCase, channel Ref) {
	o := m.object(channel)
	closable := m.sites[o.site].mutable&cellMask(channelClosed, 1) != 0 || m.Unreduced || m.isClosed(channel)
	tells := c.size > 0 || !c.send && closable || !op.blocking
	for _, other := range m.goroutines {
		if other != nil && other != m.g && m.restsAt(other, channel, c.send) {
			in, _ := other.resting()
			m.lessons.glimpsed = m.lessons.glimpsed || tells || !in.comm.blocking
		}
	}
}

func (m *Machine) rendezvous(mine commCase, w way) {
	partner := m.own(w.partner)
	in, registers := partner.resting()
	theirs := in.comm.cases[w.partnerCase]
	if mine.send {
		in.comm.finish(registers, w.partnerCase)
		m.share(m.cells(mine.value, mine.size))
		copy(registers[theirs.value:], m.cells(mine.value, mine.size))
	} else {
		m.share(m.operands(registers, theirs.value, mine.size))
		copy(m.registers[mine.value:], m.operands(registers, theirs.value, mine.size))
		in.comm.finish(registers, w.partnerCase)
	}
	both := (m.g.flags | partner.flags) & informed
	m.g.flags |= both
	partner.flags |= both
	m.unpark(partner)
	partner.top().pc++
	m.outcome.Partner = w.partner
	m.outcome.PartnerCase = in.comm.caseNumber(w.partnerCase)
	m.queue = append(m.queue, w.partner)
}

func (m *Machine) enqueue(c commCase) {
	ref := m.get(c.channel).Ref
	if m.isClosed(ref) {
		panic(runtimeError("send on closed channel"))
	}
	m.passPlace(ref, int(m.object(ref).cells[channelLength].N)*min(1, c.size), c.size)
	m.pushValue(ref, m.cells(c.value, c.size))
}

func (m *Machine) pushValue(channel Ref, value []Value) {
	end := len(m.object(channel).cells)
	m.splice(channel, end, end, value)
	m.object(channel).cells[channelLength].N++
	m.stirred = true
}

// dequeue receives from the buffer, or reports that the channel is closed.
func (m *Machine) dequeue(c commCase) bool {
	ref := m.get(c.channel).Ref
	result := m.registers[c.value:][:c.size]
	cells := m.object(ref).cells
	if cells[channelLength].N == 0 {
		m.inherit(m.g, ref, closeMark)
		clear(result)
		return false
	}
	if c.used && m.timerOf(ref) != 0 && m.g.bubble == 0 {
		m.require(ticksAreRead)
		m.outcome.ReadClock = true
	}
	copy(result, cells[channelHeader:])
	m.passPlace(ref, 0, c.size)
	if c.size > 0 {
		m.turnBuffer(ref, int(cells[channelCapacity].N))
	}
	m.dropValue(ref, c.size)
	return true
}

func (m *Machine) dropValue(channel Ref, size int) {
	o := m.writable(channel)
	o.cells[channelLength].N--
	copy(o.cells[size:], o.cells[:channelHeader]) // the header moves up over the value
	o.cells = o.cells[size:]
	m.stirred = true
}
