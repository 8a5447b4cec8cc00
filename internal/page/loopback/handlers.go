package loopback

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"

	"github.com/plait-go/plait/internal/page"
)

// maxRequest is well above a path of a million steps.
const maxRequest = 16 << 20

// Page returns a handler that serves p.
func Page(p page.Page) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		var body bytes.Buffer
		err := p.Write(&body)
		reply(w, "text/html; charset=utf-8", body.Bytes(), err)
	})
}

// JSON returns a handler for the function call of page.js, to be mounted for POST.
// The script receives answer's error as an exception with the same text. Calls may
// overlap.
func JSON[Request, Response any](answer func(context.Context, Request) (Response, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request Request
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&request); err != nil {
			http.Error(w, "cannot read the request: "+err.Error(), http.StatusBadRequest)
			return
		}
		response, err := answer(r.Context(), request)
		if err != nil {
			http.Error(w, err.Error(), http.StatusUnprocessableEntity)
			return
		}
		body, err := json.Marshal(response)
		reply(w, "application/json", body, err)
	})
}

func reply(w http.ResponseWriter, contentType string, body []byte, err error) {
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", contentType)
	_, _ = w.Write(body) // fails only if the browser has gone
}
