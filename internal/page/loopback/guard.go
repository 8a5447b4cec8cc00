package loopback

import (
	"net/http"
	"net/url"
)

// guard keeps out the pages of other sites. Loopback alone does not, as they run
// in a browser on this very machine.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", "frame-ancestors 'none'")
		header.Set("Cross-Origin-Opener-Policy", "same-origin") // an opener loses its hold on the window
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Cache-Control", "no-store")
		switch {
		case !isLoopback((&url.URL{Host: r.Host}).Hostname()): // a site whose name resolves to loopback
			http.Error(w, "open this page as localhost or 127.0.0.1", http.StatusForbidden)
		case fromOtherSite(r) && !followsLink(r):
			http.Error(w, "other sites cannot use this server: paste its address into the address bar", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// fromOtherSite counts another port of this machine as another site.
func fromOtherSite(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return true
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return site != "" && site != "same-origin" && site != "none"
}

// followsLink reports whether the user clicked a link to the front page, as when
// a state is shared in a review.
func followsLink(r *http.Request) bool {
	return r.Method == http.MethodGet && r.URL.Path == "/" &&
		r.Header.Get("Sec-Fetch-Dest") == "document" && r.Header.Get("Sec-Fetch-User") == "?1"
}
