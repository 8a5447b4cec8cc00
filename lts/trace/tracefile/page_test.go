package tracefile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/testkit/browser"
	"github.com/plait-go/plait/lts/trace"
)

func TestPage(t *testing.T) {
	b := browser.Start(t)
	b.Run(t, "cells", showsCells)
	b.Run(t, "long run", drawsLittleOfALongRun)
	b.Run(t, "bad", opensOnTheBadOneAmongMany)
	b.Run(t, "blocker", leadsToAnIdleBlocker)
	b.Run(t, "namesakes", tellsNamesakesApart)
	b.Run(t, "starving", opensOnTheStarvingOne)
	b.Run(t, "taker", showsWhoTakesTheSteps)
	b.Run(t, "invariant", showsWhatBreaksAnInvariant)
	b.Run(t, "silence", showsTimersAndSilence)
	b.Run(t, "long ending", countsTheLinesOfALongEnding)
	b.Run(t, "find", findsNumbersAndNames)
	b.Run(t, "aside", tintsOnlyWhatTheStepMoved)
	b.Run(t, "edited", hidesEditedSource)
}

// open shows a run's page, and returns its HTML.
func open(t *testing.T, b *browser.Browser, run *trace.Trace) string {
	t.Helper()
	path, text := save(t, "trace.html", run)
	b.Open("file://" + filepath.ToSlash(path))
	return text
}

func openCounterexample(t *testing.T, b *browser.Browser, p *bp.Program, opts bpmc.Options) {
	t.Helper()
	res, err := bpmc.Verify(t.Context(), p, opts)
	if err != nil || res.Violation == nil {
		t.Fatalf("%v, %v", res, err)
	}
	open(t, b, res.Violation.Trace)
}

func want(t *testing.T, b *browser.Browser, selector, text string) {
	t.Helper()
	if got := strings.Join(strings.Fields(b.Text(selector)), " "); got != text {
		t.Errorf("%s shows %q, want %q", selector, got, text)
	}
}

func writeSource(t *testing.T) string {
	t.Helper()
	source := filepath.Join(t.TempDir(), "client.go")
	code := "\ufeffnot shown\r\n\tfor {\r\n\t\tt.Label()\r\n\t\tt.Sync(bp.Request(\"ask\")) // é\r\n\t}\r\n"
	if err := os.WriteFile(source, []byte(code), 0o666); err != nil {
		t.Fatal(err)
	}
	return source
}

// crowd returns a program of b-threads that all move on "go".
func crowd(n int) *bp.Program {
	p := bp.New()
	for i := range n {
		p.Add(fmt.Sprint("worker ", i), func(t *bp.Thread) { t.Sync(bp.Request("go")) })
	}
	return p
}

func showsCells(t *testing.T, b *browser.Browser) {
	source := writeSource(t)
	if text := open(t, b, lasso(source, 1)); strings.Contains(text, filepath.Dir(source)) || strings.Contains(text, "not shown") {
		t.Error("the page gives away more than the lines it shows")
	}
	want(t, b, "#cell-1-1", "label busy request serve, "+markup+" block ask")
	want(t, b, "#cell-1-0 b", "serve")
	want(t, b, "#cell-4-1.moved b, #cell-4-0.moved", "") // the server moved but says the same, and the client slept
	want(t, b, ".cycle th b", markup)
	want(t, b, "thead", "Step × client × server")
	b.WaitInView("#cell-4-0.selected") // the ending names the client
	b.Press(kb.Home)
	want(t, b, "#detail mark", `4 t.Sync(bp.Request("ask")) // é`)
	b.Screenshot("trace")
	b.Click("#folded summary")
	b.Click("#folded button")
	want(t, b, "#cell-3-2", "wait crash")
	b.Dark(true)
	b.Resize(380, 700)
	b.CheckFits()
	b.Screenshot("trace-narrow")

	open(t, b, &trace.Trace{})
	want(t, b, "#summary", "0 steps")
}

func drawsLittleOfALongRun(t *testing.T, b *browser.Browser) {
	if text := open(t, b, lasso("client.go", 5000)); len(text) > 1<<20 {
		t.Errorf("10,000 steps take %d bytes", len(text))
	}
	b.WaitInView("#cell-10002-0.selected")
	b.Screenshot("trace-long")
	b.Click("#find")
	b.Press("5000" + kb.Enter)
	b.WaitInView("#cell-5000-null.selected")
	browser.Eval[int](b, `Math.round(sheet.scrollTop = sheet.scrollHeight / 4)`)
	b.Wait(`document.elementFromPoint(100, 400).closest("th")?.id.startsWith("cell-2")`)
	if drawn := browser.Eval[int](b, `document.querySelectorAll("tbody th").length`); drawn > 200 {
		t.Errorf("%d rows are drawn", drawn)
	}
}

func opensOnTheBadOneAmongMany(t *testing.T, b *browser.Browser) {
	p := crowd(43)
	p.Add("guard", func(t *bp.Thread) {
		t.Sync(bp.WaitFor("go"))
		t.MarkBad("too soon")
	})
	openCounterexample(t, b, p, bpmc.Options{})
	b.WaitInView("#cell-1-43.selected")
	b.WaitText("#detail mark", `t.MarkBad("too soon")`)
	b.Screenshot("trace-bad")
}

func leadsToAnIdleBlocker(t *testing.T, b *browser.Browser) {
	p := crowd(20)
	p.Add("worker", func(t *bp.Thread) {
		t.Sync(bp.WaitFor("go"))
		t.Sync(bp.Request("leave"))
	})
	p.Add("lock (a+b)", func(t *bp.Thread) { t.Sync(bp.Block("leave")) })
	openCounterexample(t, b, p, bpmc.Options{})
	b.WaitInView("#cell-1-20.selected")
	b.WaitInView("#cell-1-21")
	b.Screenshot("trace-deadlock")
	b.Click("thead .culprit + .culprit button") // folds the blocker away
	b.Click("#ending button:last-of-type")
	b.WaitInView("#cell-1-21.selected")
	b.WaitText("#detail mark", `bp.Block("leave")`)
}

func tellsNamesakesApart(t *testing.T, b *browser.Browser) {
	p := bp.New()
	p.Add("twin", func(t *bp.Thread) { t.Sync(bp.Request("leave")) })
	for range 2 {
		p.Add("twin", func(t *bp.Thread) { t.Sync(bp.Block("leave")) })
	}
	openCounterexample(t, b, p, bpmc.Options{})
	for _, blocker := range []string{"#cell-0-1", "#cell-0-2"} { // they stand at one line
		b.Click("#ending button:last-of-type")
		b.WaitInView(blocker + ".selected")
	}
}

func opensOnTheStarvingOne(t *testing.T, b *browser.Browser) {
	p := crowd(20)
	p.Add("clock", func(t *bp.Thread) {
		for {
			t.Label()
			t.Sync(bp.Request("tick"))
		}
	})
	p.Add("guest", func(t *bp.Thread) {
		t.MarkHot()
		t.Sync(bp.WaitFor("dinner"))
	})
	openCounterexample(t, b, p, bpmc.Options{})
	b.WaitInView(".cycle .selected .warn")
	b.WaitText("#detail mark", `bp.WaitFor("dinner")`)
}

func showsWhoTakesTheSteps(t *testing.T, b *browser.Browser) {
	const watchers = 70 // more than are shown at first
	run := &trace.Trace{}
	step := trace.Step{Event: "grab", By: []int{watchers}}
	for i := range watchers {
		run.Actors = append(run.Actors, fmt.Sprint("watcher ", i))
		step.Changes = append(step.Changes, trace.Change{Actor: i, Status: trace.Status{WaitFor: []string{"grab"}}})
	}
	run.Actors = append(run.Actors, "hog")
	run.Steps = []trace.Step{step}
	open(t, b, run)
	b.WaitInView(fmt.Sprintf("#cell-1-%d.moved", watchers))
}

func showsWhatBreaksAnInvariant(t *testing.T, b *browser.Browser) {
	p := bp.New()
	p.Add("limit", func(t *bp.Thread) {
		t.Show(1)
		t.Sync()
	})
	p.Add("counter", func(t *bp.Thread) {
		for n := range 3 {
			t.Show(n)
			t.Sync(bp.Request("up"))
		}
	})
	low := bpmc.Always("it is low", func(s bpmc.State) bool {
		n := bpmc.Shown[int](s)
		return len(n) < 2 || n[1] <= n[0]
	})
	openCounterexample(t, b, p, bpmc.Options{Invariants: []bpmc.Invariant{low}})
	want(t, b, "thead", "Step × counter × limit")
	want(t, b, ".selected", "shows 2 request up")
	want(t, b, ".selected b", "2")
	b.Screenshot("trace-invariant")
}

func showsTimersAndSilence(t *testing.T, b *browser.Browser) {
	p := bp.New()
	p.Add("door", func(t *bp.Thread) {
		t.Sync(bp.After(time.Second, "open"))
		t.MarkHot()
		t.Sync(bp.WaitFor("enter"))
	})
	p.Add("guest", func(t *bp.Thread) {
		t.Sync(bp.WaitFor("open"))
		t.Sync(bp.Request("enter"))
	}, bp.Environment())
	openCounterexample(t, b, p, bpmc.Options{})
	b.WaitText("#cell-0-0", "in time open")
	b.WaitText("#ending", "falls silent")
	b.WaitInView("#cell-1-0.selected .warn")
}

func countsTheLinesOfALongEnding(t *testing.T, b *browser.Browser) {
	p := bp.New()
	for i := range 44 {
		p.Add(fmt.Sprint("car ", i), func(t *bp.Thread) { t.Sync(bp.Request(i)) })
	}
	p.Add("red light", func(t *bp.Thread) { t.Sync(bp.Block(bp.All)) })
	openCounterexample(t, b, p, bpmc.Options{})
	want(t, b, "#ending summary", "39 more")
	b.Screenshot("trace-ending")
	b.Click("#ending summary")
	b.Wait(`byId("ending").scrollHeight <= byId("ending").clientHeight`)
	b.Click("#ending details p:last-child button")
	b.WaitInView("#cell-0-43.selected")
}

func findsNumbersAndNames(t *testing.T, b *browser.Browser) {
	run := &trace.Trace{Actors: []string{"dice", "Idle Judge"}}
	for _, event := range []string{"12", "5", "6", "2"} {
		run.Steps = append(run.Steps, trace.Step{Event: event, By: []int{0}})
	}
	open(t, b, run)
	for _, c := range []struct{ keys, cell, says string }{
		{"2", "4-null", "1 of 3: the event of step 4"},
		{"", "2-null", "2 of 3: step 2"},
		{"", "1-null", "3 of 3: the event of step 1"},
		{"#3", "3-null", "1 of 1: step 3"},
		{"judge", "3-1", "1 of 1: Idle Judge"},
		{"jury", "3-1", "Not found"},
	} {
		browser.Eval[bool](b, `!byId("find").select()`)
		b.Press(c.keys + kb.Enter)
		want(t, b, "#found", c.says)
		b.WaitInView("#cell-" + c.cell + ".selected")
	}
}

func tintsOnlyWhatTheStepMoved(t *testing.T, b *browser.Browser) {
	waits := trace.Status{WaitFor: []string{"Lock"}}
	last := trace.Step{Event: "Lock", By: []int{0}, Changes: []trace.Change{{Actor: 0, Status: waits}, {Actor: 1, Status: waits, Aside: true}}}
	open(t, b, &trace.Trace{Actors: []string{"g1", "g2"}, Steps: []trace.Step{last}})
	want(t, b, "#cell-1-0.moved", "wait Lock")
	want(t, b, "#cell-1-1:not(.moved)", "wait Lock")
}

func hidesEditedSource(t *testing.T, b *browser.Browser) {
	res, err := bpmc.Verify(t.Context(), deadlocked(), bpmc.Options{})
	if err != nil {
		t.Fatal(err)
	}
	run := lasso(writeSource(t), 1)
	run.Built = res.Violation.Trace.Built
	open(t, b, run)
	b.WaitText("#detail", "edited since the program was built")
	want(t, b, "#detail mark", "")
}

func deadlocked() *bp.Program {
	p := bp.New()
	p.Add("torn", func(t *bp.Thread) { t.Sync(bp.Request("x"), bp.Block("x")) })
	return p
}
