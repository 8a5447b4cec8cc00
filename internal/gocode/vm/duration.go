package vm

import "slices"

// Timers have exact deadlines, so a random duration must be settled. Its draws are cut
// down to their least and their greatest values, and stalls stand for those between.
// That will not do if the program goes on to use the number. The search then starts
// again, and treats it like any other whose exact value matters.

func (m *Machine) extremeOf(v Value) Value {
	switch {
	case !m.isRandom(v):
		return v
	case m.knows(durationsAreUsed):
		return m.exact(v)
	}
	u := undecided{draws: m.openDraws(m.termsIn(nil, v))}
	if s := m.spanOf(v, m.rangeOf); s.low == s.high || m.g.flags&muted != 0 {
		return m.example(v)
	}
	m.Assume("a random duration is its least or its greatest")
	m.lessons.cutDuration = true
	u.cut = true
	steps := uint64(1)
	if m.knows(durationsVary) {
		const most = 128
		steps = min(most, m.rangeOf(u.draws[len(u.draws)-1]).last)
	}
	for step := range steps + 1 {
		var way []drawRange
		for _, draw := range u.draws {
			whole := m.rangeOf(draw)
			way = append(way, whole.only(whole.last/steps*step+whole.last%steps*step/steps))
		}
		u.ways = append(u.ways, way)
	}
	panic(u)
}

// isCut reports whether a random number comes of a draw that has been cut.
func (m *Machine) isCut(v Value) bool {
	return slices.ContainsFunc(m.termsIn(nil, v), func(term Ref) bool {
		return m.operator(term) == drawn && m.object(term).cells[drawSplits].Aux != 0
	})
}

// WithVariedDurations calls try while random durations also take values between their
// least and their greatest, if the steps so far have left any out.
func (m *Machine) WithVariedDurations(try func()) {
	if m.lessons.cutDuration && !m.knows(durationsAreUsed) {
		m.facts |= durationsVary
		try()
		m.facts &^= durationsVary
	}
}
