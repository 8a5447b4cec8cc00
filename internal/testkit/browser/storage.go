package browser

import (
	"strings"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
)

// ClearStorage deletes a site's data, as a user may in the browser's settings.
func (b *Browser) ClearStorage(url string) {
	b.t.Helper()
	all := storage.ClearDataForOriginParams{Origin: strings.TrimSuffix(url, "/"), StorageTypes: "all"}
	if _, err := chromedp.Call(b.ctx, storage.ClearDataForOrigin, all); err != nil {
		b.t.Fatal(err)
	}
}

// BeforeEachPage runs a script in each page that this tab loads, before the page's own.
func (b *Browser) BeforeEachPage(script string) {
	b.t.Helper()
	source := page.AddScriptToEvaluateOnNewDocumentParams{Source: script}
	if _, err := chromedp.Call(b.ctx, page.AddScriptToEvaluateOnNewDocument, source); err != nil {
		b.t.Fatal(err)
	}
}
