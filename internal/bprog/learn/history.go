package learn

import (
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/bprog/value"
)

// A history is the events that woke a b-thread: those by which base was first met, if it
// is not nil, and then the recent ones. The zero value is empty.
type history struct {
	base   *Local
	recent *link
	// last is the newest of all plus 1, or 0 if there is none after base. Most histories need no link.
	last int32
}

// A link lists events, newest first.
type link struct {
	event  int32
	before *link
}

func (h history) then(e int32) history {
	if h.last > 0 {
		h.recent = &link{h.last - 1, h.recent}
	}
	h.last = e + 1
	return h
}

// isStep reports whether h is written as from's own history and then e, or as empty if from is nil.
func (h history) isStep(from *Local, e int32) bool {
	if from == nil {
		return h == history{}
	}
	return h == history{base: from, last: e + 1}
}

// past returns the history by which l was first met, on a base that was met before it.
func (l *Local) past() history {
	if d := l.detail(); d != nil && d.past != (history{}) {
		return d.past
	}
	if l.from < 0 {
		return history{}
	}
	return history{base: l.Table.Locals[l.from]}.then(l.event)
}

// firstMetBy reports whether h is plainly the history by which l was first met.
func (l *Local) firstMetBy(h history) bool {
	if d := l.detail(); d != nil && d.past != (history{}) {
		return d.past == h
	}
	if l.from < 0 {
		return h == history{}
	}
	return h.isStep(l.Table.Locals[l.from], l.event)
}

// pastOfStep returns the history by which the step from l on e was learned. l is nil for a start.
func (l *Local) pastOfStep(e int32) history {
	if l == nil {
		return history{}
	}
	if past, ok := l.Table.pasts[pair{l.ID, e}]; ok {
		return past
	}
	return history{base: l}.then(e)
}

func (h history) events() (events []int32) {
	for {
		if h.last > 0 {
			events = append(events, h.last-1)
		}
		for at := h.recent; at != nil; at = at.before {
			events = append(events, at.event)
		}
		if h.base == nil {
			slices.Reverse(events)
			return events
		}
		h = h.base.past()
	}
}

// tell lists the events of h, with repeats counted and a long beginning left out.
func (t *Tables) tell(h history) string {
	const shown = 12
	events := h.events()
	if len(events) == 0 {
		return "at its start"
	}
	var words []string
	for len(events) > 0 && len(words) < shown {
		e := events[len(events)-1]
		repeats := 0
		for ; len(events) > 0 && events[len(events)-1] == e; events = events[:len(events)-1] {
			repeats++
		}
		word := value.Describe(t.Events[e])
		if repeats > 1 {
			word += " (" + value.Count(repeats, "time") + ")"
		}
		words = append(words, word)
	}
	if len(events) > 0 {
		words = append(words, value.Count(len(events), "earlier event"))
	}
	slices.Reverse(words)
	return "after " + strings.Join(words, ", ")
}
