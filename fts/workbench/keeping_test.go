package workbench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plait-go/plait/internal/testkit/browser"
)

// wantKept fails the test unless some stored draft has a text.
func (u user) wantKept(text string) {
	u.t.Helper()
	u.settle()
	u.want(fmt.Sprintf("storedDrafts().then((all) => JSON.stringify(all).includes(%s))", literal(text)))
}

func (u user) typeOverEverything() {
	u.open("lamp.dot", lamp)
	u.typeAtTop("/* an hour of work */")
	u.PressCtrl("a")
	u.Press("x")
	u.reload()
	u.waitSource("x")
	u.wantKept("an hour of work")

	u.typeAtTop("one line")
	u.PressCtrl("a")
	u.Press("y")
	u.wantKept("one line")
}

func (u user) undoAFeatureModel() {
	u.open("drinks.xml", soda)
	u.typeAtTop(" ")
	u.choose("#feature-model-file", "drinks.dimacs", "c 1 Soda\nc 2 Tea\np cnf 2 1\n1 2 0\n")
	u.press("#remove-feature-model")
	u.press("#undo")
	u.want(`texts().feature_model?.name === "drinks.dimacs" && texts().model.source.startsWith(" ")`)
	u.press("#undo")
	u.want(`!texts().feature_model && texts().model.source.startsWith(" ")`)
	u.press("#undo")
	u.want(`texts().model.source.startsWith("<")`)
}

// The line about the feature model is about the model in the editor, from the moment it is opened.
func (u user) readAboutTheFeatureModel() {
	u.open("broken.dot", "digraph {")
	u.open("own.dot", `digraph { FM="f"; 1 [initial=True]; 1 -> 1 [label="go | f"] }`)
	u.want(`byId("feature-model").innerText.includes("the model's own")`)
	u.press("#undo")
	u.want(`byId("name").innerText === "broken.dot" && byId("feature-model").innerText === ""`)
}

func (u user) workInTwoTabs() {
	u.open("shared.dot", lamp)
	u.t.Run("second tab", func(t *testing.T) {
		other := user{u.NewTab(t), t, u.url}
		other.Open(u.url)
		other.WaitText("#name", "shared.dot")
		u.do(`switchTo(newWorkspace({files: data.files}))`)
		u.settle()
		other.reload()
		other.want(`byId("name").innerText === "shared.dot"`)

		other.typeAtTop("/* second */")
		other.settle()
		u.do(`undo(); editor.view.dispatch({changes: {from: 0, insert: "/* first */"}})`)
		u.settle()
		other.reload()
		other.waitSource("/* second */digraph")
	})
	u.reload()
	u.waitSource("/* first */digraph")
	u.wantKept("/* second */")
}

func (u user) listManyFindings() {
	var model strings.Builder
	for i := range 600 {
		fmt.Fprintf(&model, "0 -> 0 [label=\"a%d | f\"]\n", i)
	}
	u.open("many.dot", `digraph { FM="f"; 0 [initial=True]; `+model.String()+"}")
	u.press("#analyze")
	u.view("graph")
	u.WaitText("#finding", "(600)")
	if last := browser.Eval[string](u.Browser, `[...byId("finding").options].at(-1).text`); !strings.Contains(last, "a599") {
		u.t.Errorf("the last finding that can be picked is %s", last)
	}
	u.view("source")
}

const asksBeforeLeaving = `!dispatchEvent(new Event("beforeunload", {cancelable: true}))`

func (u user) clearTheSitesData() {
	u.open("lamp.dot", lamp)
	u.typeAtTop("/* still open */")
	u.settle()
	u.ClearStorage(u.url)
	u.Wait(`byId("drafts").hidden && !drafts.writing`)
	// While the browser is still deleting, it may refuse to store the work again.
	u.want("storedDrafts().then((all) => all.length === 1 || " + asksBeforeLeaving + ")")
	u.typeAtTop("x")
	u.wantKept("x/* still open */")
}

// blockedStorage is what a page meets in a browser that is set to block cookies.
const blockedStorage = `{
	const denied = () => { throw new DOMException("denied", "SecurityError"); };
	Object.defineProperty(window, "sessionStorage", { get: denied });
	IDBFactory.prototype.open = denied;
	if (navigator.locks) navigator.locks.request = navigator.locks.query = async () => denied(); // about:blank has none
}`

func (u user) workWithStorageBlocked() {
	u.t.Run("blocked storage", func(t *testing.T) {
		u := user{u.NewTab(t), t, u.url}
		u.BeforeEachPage(blockedStorage)
		u.Open(u.url)
		u.press("#analyze")
		u.WaitText("#summary", "3 products")
		u.view("source")
		u.typeAtTop("<!-- first -->")
		u.WaitText("#unsaved:not([hidden])", "cannot store your work")
		u.want(asksBeforeLeaving)
		u.want("!known.analysis")

		// What Redo can no longer bring back is still to be had.
		u.PressCtrl("z")
		u.waitSource("<fts>")
		u.typeAtTop("<!-- second -->")
		u.pick("drafts", "served.xml")
		u.waitSource("<!-- first -->")
	})
}

func (u user) workWithStorageFull() {
	u.open("full.dot", lamp)
	u.want("!(" + asksBeforeLeaving + ")")
	u.do(`window.put = IDBObjectStore.prototype.put;
		IDBObjectStore.prototype.put = () => { throw new DOMException("full", "QuotaExceededError"); }`)
	u.typeAtTop("/* no room */")
	u.WaitText("#unsaved:not([hidden])", "cannot store your work")
	u.want(asksBeforeLeaving)

	u.Wait("!drafts.writing")
	u.do("IDBObjectStore.prototype.put = put; window.confirm = () => true")
	u.pick("drafts", "Delete all")
	u.Wait(`byId("unsaved").hidden`)
	u.wantKept("no room")
}
