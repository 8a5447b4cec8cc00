package trace_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plait-go/plait/lts/trace"
)

func ExampleTrace_Mermaid() {
	t := trace.Trace{
		Title:  "the client starves",
		Actors: []string{"client", "idle", "server"},
		Steps: []trace.Step{{Event: "ask", By: []int{0}, Changes: []trace.Change{
			{Actor: 0, Status: trace.Status{Marks: []string{"hot"}}},
			{Actor: 2},
		}}},
		Cycle: []trace.Step{{Event: "nap", By: []int{2}}},
	}
	fmt.Print(t.Mermaid())
	// Output:
	// sequenceDiagram
	//   participant a0 as client
	//   participant a2 as server
	//   Note over a0,a2: the client starves
	//   a0->>a2: 1. ask
	//   Note over a0: (hot)
	//   loop for ever
	//   a2->>a2: 2. nap
	//   end
}

func TestNamesStayTextInAChart(t *testing.T) {
	got := (&trace.Trace{Steps: []trace.Step{{Event: "é;\n%%<b>#`"}}}).Mermaid()
	want := "sequenceDiagram\n  participant system\n  Note over system: #160;\n" +
		"  Note over system: 1. é#59;#92;n#37;#37;#60;b#62;#35;#96;\n"
	if got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestLongChartFitsMermaid(t *testing.T) {
	long := trace.Trace{Actors: []string{"a"}}
	for range 10_000 {
		long.Steps = append(long.Steps, trace.Step{Event: strings.Repeat("e", 300), By: []int{0}})
	}
	text := long.Mermaid()
	if len(text) > 50_000 || !strings.Contains(text, "(9900 more steps)") || !strings.Contains(text, ": 10000. e") {
		t.Errorf("got %d bytes:\n%s", len(text), text)
	}
}
