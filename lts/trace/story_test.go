package trace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plait-go/plait/lts/trace"
)

func ExampleTrace_String() {
	t := trace.Trace{
		Title:  "the client starves",
		Actors: []string{"client", "server"},
		Steps: []trace.Step{{Event: "ask", By: []int{0}, Changes: []trace.Change{
			{Actor: 0, Status: trace.Status{Label: "waiting", Marks: []string{"hot"}}},
		}}},
		Cycle:  []trace.Step{{Event: "idle", By: []int{1}}},
		Ending: []string{"client stays hot"},
	}
	fmt.Print(&t)
	// Output:
	// the client starves
	//   1  ask  by client  client: waiting (hot)
	// and then, for ever:
	//   2  idle  by server
	// client stays hot
}

func TestLongStoryLeavesOutTheMiddle(t *testing.T) {
	text := (&trace.Trace{Steps: make([]trace.Step, 1000)}).String()
	if lines := strings.Count(text, "\n"); lines != 202 || !strings.Contains(text, "(800 more steps)") {
		t.Errorf("got %d lines:\n%s", lines, text)
	}
}

func TestControlCharactersStayText(t *testing.T) {
	got := (&trace.Trace{Title: "t", Steps: []trace.Step{{Event: "a\tb\n\x1b[2J"}}}).String()
	if want := "t\n  1  a\\tb\\n\\x1b[2J\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestManyChangesStayInTheirColumn(t *testing.T) {
	label := strings.Repeat("x", 30)
	run := trace.Trace{Title: "t", Actors: []string{"a", "b", "c"}, Steps: []trace.Step{{Event: "e"}}}
	for actor := range run.Actors {
		run.Steps[0].Changes = append(run.Steps[0].Changes, trace.Change{Actor: actor, Status: trace.Status{Label: label}})
	}
	if got, want := run.String(), fmt.Sprintf("t\n  1  e    a: %[1]s; b: %[1]s\n          c: %[1]s\n", label); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestLabelsKeepToTheWidthOfALine(t *testing.T) {
	label := strings.TrimSpace(strings.Repeat("field:value ", 12))
	for width := 1; width <= 85; width++ {
		run := trace.Trace{Title: "t", Actors: []string{"a"}, Steps: []trace.Step{
			{Event: strings.Repeat("e", width), By: []int{0}, Changes: []trace.Change{{Status: trace.Status{Label: label}}}},
		}}
		story := run.String()
		if !strings.HasSuffix(strings.Join(strings.Fields(story), " "), "by a a: "+label) {
			t.Errorf("words are lost in\n%s", story)
		}
		for line := range strings.SplitSeq(story, "\n") {
			if len(line) > 100 {
				t.Errorf("a line is too long in\n%s", story)
			}
		}
	}
}
