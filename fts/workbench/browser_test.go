package workbench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"golang.org/x/text/encoding/unicode"

	"github.com/plait-go/plait/internal/testkit/browser"
	"github.com/plait-go/plait/internal/testkit/need"
)

// The steps share one browser, as starting one costs more than most of them.
func TestInChromium(t *testing.T) {
	need.Program(t, "dot")
	url, stop := serve(t, Options{})
	u := user{browser.Start(t), t, url}
	u.Open(url)
	u.settle()
	u.Screenshot("fts-source")

	u.analyze()
	u.verify()
	u.repair()
	u.undoAfterOpen()
	u.reloadKeepsTheWork()
	u.errorsJumpToTheirLines()
	u.addAFeatureModel()
	u.readTooltips()
	u.tickMTSWhileDrawing()
	u.exploreALargeGraph()
	u.downloadALargeGraph()
	u.openAFileWithMarkupInItsNames()
	u.typeOverEverything()
	u.undoAFeatureModel()
	u.readAboutTheFeatureModel()
	u.workInTwoTabs()
	u.listManyFindings()
	u.stopAComputation()
	u.restartTheServer(stop)
	u.clearTheSitesData()
	u.workWithStorageBlocked()
	u.workWithStorageFull()
}

func (u user) analyze() {
	u.WaitText("#feature-model", "Feature model: the model's own. It says nothing of online.")
	u.press("#liveness")
	u.WaitText("#summary", "1 hidden deadlock")
	u.wantCount("#summary table", 1)
	u.press("#analyze")
	u.WaitText("#summary", "1 false optional transition")
	u.WaitText("#summary", "card and not online")
	u.Screenshot("fts-summary")
	u.wantDownload("kiosk-analysis.json", `"guard": "refund and not cash"`)

	u.view("graph")
	u.WaitText("#graph .edge.accent", "cancel | refund and not cash")
	u.WaitText("#graph .edge.good", "enough | cash")
	u.WaitText("#graph .node.bad", "tapped")
	u.WaitText("#legend", "false optional")
	u.Screenshot("fts-graph")
	u.wantDownload("kiosk-graph.svg", `stroke="blue"`)
	u.press("#as-mts")
	u.Wait(`document.querySelectorAll("#graph [stroke-dasharray]").length === 6`)
	u.Dark(true)
	u.Screenshot("fts-mts-dark")
	u.Dark(false)
	u.view("source")
	u.WaitText("#vmc", "idle = choose(must).chosen")
	u.wantDownload("kiosk-vmc.txt", "SYS = idle")
	u.press("#as-mts")
}

func (u user) verify() {
	u.enter("formula", "AG [coin] AF {print true")
	u.press("#verify")
	u.WaitText("#error", "formula:1:21: expected")
	u.want(`document.activeElement.id === "formula" && byId("formula").selectionStart === 20`)
	u.Press("} " + kb.Enter)
	u.WaitText("#counterexample", "Satisfied by 6 of 10 products")
	u.WaitText("#counterexample", "then, for ever: cancel, choose, coin")
	u.wantCount("#counterexample .edge", 5)
	u.Screenshot("fts-counterexample")
	u.wantDownload("kiosk-counterexample.dot", "cancel")
	u.Resize(360, 700)
	for _, view := range []string{"counterexample", "source", "graph", "summary"} {
		u.view(view)
		u.CheckFits()
	}
	u.Screenshot("fts-narrow")
	u.Resize(1280, 800)
}

func (u user) repair() {
	u.press("[value=dead]")
	u.view("graph")
	u.press("#repair")
	u.WaitText("#offer", "deleted 0 dead transitions, set 1")
	u.WaitText("#graph .edge", "DEAD")
	u.Screenshot("fts-repaired")
	u.wantDownload("kiosk-repaired.dot", `counting -> paid [label="enough | True"];  # false optional`)

	// The second click of a double click would now find something to do.
	u.press("[value=dead]")
	u.ClickAgain("#repair")
	u.want(`transcript.filter((entry) => entry.startsWith("> Repair")).length === 1 && !jobs.has("action")`)

	u.view("summary")
	u.press("#repair")
	u.WaitText("#summary", "unambiguous")
	u.press("#repair")
	u.WaitText("#offer", "nothing of these kinds to repair")
	u.enter("formula", "AG [enough] AF {print} true")
	u.press("#verify")
	u.WaitText("#summary", "TRUE, preserved by all products")
	u.wantCount("#summary .card:first-child .chip.good", 1)
	u.view("console")
	u.WaitText("#console", "violated by 4 products: refund")
	u.Screenshot("fts-console")
	u.view("source")
	u.wantDownload("kiosk.dot", "tapped -> DEAD")
	u.press("#undo")
	u.press("#undo")
	u.want(`texts().model.source === data.files.model.source && byId("undo").disabled`)
}

const lamp = "digraph {\n\toff [initial=True]\n\toff -> off [label=press]\n}\n"

func (u user) undoAfterOpen() {
	u.open("lamp.dot", lamp)
	u.WaitText(".cm-lineNumbers", "4")
	u.typeAtTop("/* typed */")
	u.press("#undo")
	u.waitSource(lamp)
	u.press("#undo")
	u.WaitText("#name", "kiosk.dot")
	for range 3 { // two repairs, and the Open
		u.press("#redo")
	}
	u.waitSource(lamp)
	u.do("editor.view.focus()")
	u.PressCtrl("y")
	u.waitSource("/* typed */digraph")

	// Typing after an Undo ends Redo, but not the text.
	u.PressCtrl("z")
	u.waitSource(lamp)
	u.typeAtTop("/* other */")
	u.want(`byId("redo").disabled`)
	u.settle()
	u.pick("drafts", "lamp.dot")
	u.waitSource("/* typed */digraph")
}

func (u user) reloadKeepsTheWork() {
	u.typeAtTop("/* kept */")
	u.enter("formula", "EF FINAL")
	u.reload()
	u.waitSource("/* kept *//* typed */digraph")
	u.WaitText("#name", "lamp.dot")
	u.want(`byId("formula").value === "EF FINAL"`)
	u.Screenshot("fts-restored")

	u.do("sessionStorage.clear()") // as in a new tab
	u.reload()
	u.waitSource("/* kept */")
	u.WaitText("#offer", "Start again from kiosk.dot")
	u.press("#offer button")
	u.reload()
	u.waitSource("# A ticket kiosk")
	u.want(`storedDrafts().then((all) => all.some((draft) => draft.files.model.source.startsWith("/* kept */")))`)
}

func (u user) errorsJumpToTheirLines() {
	padding := strings.Repeat("\t1 -> 1 [label=\"é | f\"];\n", 200)
	for i, test := range []struct{ line, message, marked string }{
		{"3 -- 5;", ":202:3: this edge is written --", "--"},
		{"/* 😀 */ 3 [initial=Ture];", ":202:20: state 3 has initial=Ture", "Ture"},
		{`3 -> 5 [label="go | f];`, ":202:15: this quote is never closed", `"`},
	} {
		u.open(fmt.Sprintf("typo%d.dot", i), "digraph {\n"+padding+test.line+"\n"+padding+"}")
		u.do("editor.view.dispatch({selection: {anchor: 0}, scrollIntoView: true})")
		u.view("summary")
		u.press("#analyze")
		u.WaitText("#error", test.message)
		u.WaitText(".cm-activeLineGutter", "202")
		u.Wait(`document.querySelector(".cm-lintRange-error")?.innerText === ` + literal(test.marked))
		u.Wait(`((line, box) => box.top <= line.top && line.bottom <= box.bottom)(
			document.querySelector(".cm-activeLine").getBoundingClientRect(), byId("editor").getBoundingClientRect())`)
	}
	u.Screenshot("fts-error")
	u.Dark(true)
	u.Screenshot("fts-error-dark")
	u.Dark(false)
	u.Press(kb.End + kb.ArrowLeft + kb.ArrowLeft + `"`)
	u.WaitText("#error", "no initial state") // the next fault, with no button pressed
}

const soda = `<fts><start>paid</start><states><state id="paid">
<transition action="soda" fexpression="Soda" target="paid"/>
<transition action="tea" fexpression="Tea" target="paid"/>
</state></states></fts>`

func (u user) addAFeatureModel() {
	u.open("soda.xml", soda)
	u.press("#analyze")
	u.WaitText("#summary", "1 hidden deadlock")
	u.WaitText("#feature-model", "No feature model. Every choice of the 2 features counts as a product")
	u.Screenshot("fts-no-feature-model")

	u.choose("#feature-model-file", "soda.dimacs", "p cnf 2 1\n1 2 0\n")
	u.WaitText("#error", "If its names are in a .map file, add that too")
	u.choose("#feature-model-file", "soda.map", "1 Soda\n2 Tea\n")
	u.reload()
	u.press("#analyze")
	u.WaitText("#summary", "3 products")
	u.wantCount("#summary table", 0)
	u.WaitText("#feature-model", "soda.dimacs with soda.map")

	// Open knows a feature model, and an error leads into it.
	u.open("soda.uvl", "features\n\tDrink\n\t\talternativ\n\t\t\tSoda\n\t\t\tTea\n")
	u.WaitText("#error", "soda.uvl:3:3: expected mandatory")
	u.WaitText("#tabs [aria-pressed=true]", "soda.uvl")
	u.Screenshot("fts-feature-model")
	u.Press(kb.End + "e")
	u.press("#analyze")
	u.WaitText("#summary", "2 products")
	u.press("#remove-feature-model")
	u.WaitText("#feature-model", "No feature model")

	u.press("#repair")
	u.WaitText("#name", "soda.dot")
}

func (u user) readTooltips() {
	u.open("numbers.dot", `digraph { 1 [initial=True]; 1 -> 2 [label="go | f"]; 2 -> 3; 3 -> 1 }`)
	const titlesAreNames = `[...document.querySelectorAll("%s .node")].every((n) => n.querySelector("title").textContent.trim() === n.querySelector("text").textContent)`
	u.view("graph")
	u.WaitText("#canvas .edge title", "1 → 2: go | f")
	u.want(fmt.Sprintf(titlesAreNames, "#canvas"))
	u.wantDownload("numbers-graph.svg", "<title>2&#45;&gt;3</title>")
	u.enter("formula", "[go] [tau] [tau] false")
	u.press("#verify")
	u.WaitText("#counterexample .node", "3")
	u.want(fmt.Sprintf(titlesAreNames, "#counterexample"))
}

func (u user) tickMTSWhileDrawing() {
	u.open("ticked.dot", `digraph { 1 [initial=True]; 1 -> 2 [label="go | f"] }`)
	u.do(`document.querySelector("[data-view=graph]").click(); window.wasDrawing = jobs.has("view"); byId("as-mts").click()`)
	u.want("wasDrawing")
	u.Wait(`document.querySelectorAll("#canvas:not(.stale) [stroke-dasharray]").length === 1`)
	u.press("#as-mts")
}

// clique is like a web site, in which every page leads to every other. Only the guard into
// page_7 makes sure of what those out of it ask.
func clique(n int) string {
	var text strings.Builder
	text.WriteString("digraph {\npage_0 [initial=True]\n")
	for from := range n {
		for to := range n {
			guard := "True"
			if to == 7 || from == 7 && to == n-1 {
				guard = "RegisteredUser and CourseForum"
			}
			fmt.Fprintf(&text, "page_%d -> page_%d [label=\"visit_page_%[2]d | %s\"]\n", from, to, guard)
		}
	}
	return text.String() + "}\n"
}

func (u user) exploreALargeGraph() {
	// Every label is in the window, and no smaller than small print.
	const readable = `[...canvas.querySelectorAll("text")].every((text) => {
		const box = text.getBoundingClientRect(), window = canvas.getBoundingClientRect();
		return box.height >= 10 && window.left <= box.left && box.right <= window.right && window.top <= box.top && box.bottom <= window.bottom;
	})`
	u.open("site.dot", clique(20))
	u.press("#analyze")
	u.press("#summary tbody tr:last-child button")
	u.WaitText("#caption", "10 of 400 transitions, around page_7")
	u.WaitText("#canvas .edge.here.good", "visit_page_19")
	u.want(readable)
	u.Screenshot("fts-neighbourhood")

	u.press("#canvas .node:not(.here)")
	u.WaitText("#caption", "around page_19")
	u.press("#caption button:last-child")
	u.WaitText("#caption", "page 2 of 4")
	u.press("#find")
	u.Press("E_12" + kb.Enter)
	u.WaitText("#canvas .node.here", "page_12")
	u.Press("nowhere" + kb.Enter)
	u.WaitText("#caption", `no state has "nowhere" in its name`)
	u.press("#back")
	u.WaitText("#caption", "around page_12")
	u.pick("finding", "page_7 → page_7")
	u.WaitText("#canvas .edge.here", "visit_page_7")

	const box = `byId("state-0").getBoundingClientRect()`
	u.do("window.before = " + box)
	u.Drag("#state-0", 60, 25) // which is no click
	u.Wait(fmt.Sprintf("Math.round(%s.x - before.x) === 60 && Math.round(%[1]s.y - before.y) === 25", box))
	u.Wheel("#canvas", -300)
	u.Wait(box + ".width > 1.5 * before.width")
	u.press("#fit")
	u.Wait(box + ".width <= before.width + 1")
	u.WaitText("#canvas .edge.here", "visit_page_7")
}

func (u user) downloadALargeGraph() {
	u.press("#as-mts")
	for file, edge := range map[string]string{"site-mts.dot": " -> ", "site-mts.svg": `class="edge`} {
		if got := strings.Count(u.download(file), edge); got != 400 {
			u.t.Errorf("%s has %d of 400 transitions", file, got)
		}
	}
	u.press("#as-mts")
}

func (u user) openAFileWithMarkupInItsNames() {
	const markup = `<b id=injected>&lt;`
	model := fmt.Sprintf("digraph { name=%q; %[1]q [initial=True, URL=elsewhere]; %[1]q -> é [label=\"%[1]s | '%[1]s'\", URL=elsewhere] }", markup)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(model)
	u.open("&lt;.dot", utf16)
	u.press("#analyze")
	u.WaitText("#summary td", markup)
	u.view("graph")
	u.WaitText("#graph .node text", markup)
	u.WaitText("#graph .node text", "é")
	u.enter("formula", "[true] false")
	u.press("#verify")
	u.WaitText("#counterexample .edge", markup)
	u.wantCount("#injected, svg a", 0)
}

// stopAComputation interrupts a feature model that says 15 pigeons fit in 14 holes.
func (u user) stopAComputation() {
	var constraints []string
	for pigeon := range 15 {
		var holes []string
		for hole := range 14 {
			holes = append(holes, fmt.Sprintf("p%d_%d", pigeon, hole))
			for other := range pigeon {
				constraints = append(constraints, fmt.Sprintf("not (p%d_%d and p%d_%[2]d)", pigeon, hole, other))
			}
		}
		constraints = append(constraints, "("+strings.Join(holes, " or ")+")")
	}
	u.open("pigeons.dot", `digraph { a [initial=True]; FM="`+strings.Join(constraints, " and ")+`" }`)
	u.press("#analyze")
	u.WaitText("#status", "Analyse…")
	u.Click("#stop")
	u.WaitText("#status", "Analyse: stopped")
	u.wantCount(".action:disabled", 0)
}

// restartTheServer shows the file that it is given, and still has the work on the last.
func (u user) restartTheServer(stop func()) {
	u.settle()
	stop()
	opts := Options{File: File{"served.xml", []byte(soda)}, FeatureModel: File{"served.dimacs", []byte("c 1 Soda\nc 2 Tea\np cnf 2 1\n1 2 0")}}
	if url, _ := serve(u.t, opts); url != u.url {
		u.t.Logf("another program has taken %s", u.url)
		return
	}
	u.reload()
	u.WaitText("#name", "served.xml")
	u.WaitText("#feature-model", "served.dimacs")
	u.want(`byId("offer").innerText.includes("Go back to pigeons.dot")`)
	u.do("sessionStorage.clear()") // as in a new tab
	u.reload()
	u.want(`byId("offer").innerText.includes("Go back to pigeons.dot")`)
	u.pick("drafts", "pigeons.dot")
	u.WaitText("#name", "pigeons.dot")
}
