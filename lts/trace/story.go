package trace

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/plait-go/plait/internal/text/quotation"
	"github.com/plait-go/plait/internal/text/wrap"
)

// storySteps is how many steps String shows at each end of a long stretch.
const storySteps = 100

const (
	// changesWidth keeps a step that moves many actors from running off the terminal.
	changesWidth = 80
	// lineWidth is what a story with labels keeps to. If that leaves them less than
	// narrowest, they stand below their steps.
	lineWidth = 100
	narrowest = 40
)

// String tells the run as a story: a line for each step, with who took it and
// whose label or marks it changed, and then the ending. Of a stretch longer than
// 200 steps it leaves out the middle.
func (t *Trace) String() string {
	var text strings.Builder
	s := story{Trace: t, now: make([]Status, len(t.Actors)), text: &text}
	s.digits = len(strconv.Itoa(len(t.Steps) + len(t.Cycle)))
	text.WriteString(quotation.Printable(t.Title) + "\n")
	for _, c := range t.Start {
		s.now[c.Actor] = c.Status
	}
	s.tell(t.Steps, 1)
	if len(t.Cycle) > 0 {
		text.WriteString("and then, for ever:\n")
		s.tell(t.Cycle, len(t.Steps)+1)
	}
	for _, line := range t.Ending {
		text.WriteString(quotation.Printable(line) + "\n")
	}
	lines := strings.Split(text.String(), "\n")
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return strings.Join(lines, "\n")
}

type story struct {
	*Trace
	now    []Status
	digits int
	text   *strings.Builder
}

// A row is one step as it is told.
type row struct {
	number, event, who string
	changes            []change
}

// A change is what a step has done to one actor.
type change struct {
	text     string
	hasLabel bool
}

func (s *story) tell(steps []Step, first int) {
	var rows []row
	for i, step := range steps {
		changes := s.apply(step.Changes)
		switch {
		case i < storySteps || i >= len(steps)-storySteps:
			rows = append(rows, row{strconv.Itoa(first + i), quotation.Printable(step.Event), quotation.Printable(s.who(step)), changes})
		case i == storySteps:
			rows = append(rows, row{event: fmt.Sprintf("(%d more steps)", len(steps)-2*storySteps)})
		}
	}
	s.write(rows)
}

func (s *story) write(rows []row) {
	var eventWidth, whoWidth int
	for _, r := range rows {
		eventWidth = max(eventWidth, utf8.RuneCountInString(r.event))
		whoWidth = max(whoWidth, utf8.RuneCountInString(r.who))
	}
	head := func(r row) string {
		return fmt.Sprintf("  %*s  %-*s  %-*s  ", s.digits, r.number, eventWidth, r.event, whoWidth, r.who)
	}
	margin := len(head(row{}))
	width, below := layOut(rows, lineWidth-margin)
	if below {
		margin = s.digits + len("      ")
	}
	for _, r := range rows {
		lines := fill(r.changes, width)
		if below && lines[0] != "" {
			lines = slices.Insert(lines, 0, "")
		}
		s.text.WriteString(head(r) + strings.Join(lines, "\n"+strings.Repeat(" ", margin)) + "\n")
	}
}

// layOut returns the width of the changes, given the room beside the steps.
func layOut(rows []row, room int) (width int, below bool) {
	overflows := func(r row) bool {
		return slices.ContainsFunc(r.changes, func(c change) bool { return c.hasLabel }) &&
			slices.ContainsFunc(fill(r.changes, changesWidth), func(line string) bool { return len(line) > room })
	}
	switch {
	case !slices.ContainsFunc(rows, overflows):
		return changesWidth, false
	case room < narrowest:
		return changesWidth, true
	}
	return room, false
}

func (s *story) who(step Step) string {
	var words []string
	if len(step.By) > 0 {
		names := make([]string, len(step.By))
		for i, actor := range step.By {
			names[i] = s.Actors[actor]
		}
		words = append(words, "by", strings.Join(names, ", "))
	}
	if step.At.File != "" {
		words = append(words, "at", step.At.String())
	}
	if step.At.Text != "" {
		words = append(words, "", strings.Join(strings.Fields(step.At.Text), " "))
	}
	return strings.Join(words, " ")
}

// apply takes in the changes, and returns those that a reader would notice.
func (s *story) apply(changes []Change) (noticed []change) {
	for _, c := range changes {
		was := s.now[c.Actor]
		if words := news(was, c); words != "" {
			noticed = append(noticed, change{quotation.Printable(s.Actors[c.Actor] + ": " + words), c.Brief != nil || c.Label != "" && c.Label != was.Label})
		}
		s.now[c.Actor] = c.Status
	}
	return noticed
}

// fill joins changes into at least one line of up to width bytes. It breaks only those with a label.
func fill(changes []change, width int) []string {
	lines := []string{""}
	for _, c := range changes {
		switch last := &lines[len(lines)-1]; {
		case *last == "":
			*last = c.text
		case len(*last)+len("; ")+len(c.text) <= width:
			*last += "; " + c.text
		default:
			lines = append(lines, c.text)
		}
		if last := len(lines) - 1; c.hasLabel {
			lines = append(lines[:last], strings.Split(wrap.Lines(lines[last], width), "\n")...)
		}
	}
	return lines
}

// news tells of a new label, new marks or an end.
func news(was Status, now Change) string {
	told := Brief{now.Label, now.Marks}
	if now.Brief != nil {
		told = *now.Brief
	}
	var words []string
	if told.Label != "" && now.Label != was.Label {
		words = append(words, told.Label)
	}
	if len(told.Marks) > 0 && !slices.Equal(now.Marks, was.Marks) {
		words = append(words, "("+strings.Join(told.Marks, ", ")+")")
	}
	if now.Ended && !was.Ended {
		words = append(words, "ended")
	}
	return strings.Join(words, " ")
}
