// Package loopback serves a page to this machine's browser, and to nothing else.
//
//	mux := http.NewServeMux()
//	mux.Handle("GET /{$}", loopback.Page(p))
//	mux.Handle("POST /state", loopback.JSON(state)) // in the script: await call("state", {...})
//	server, err := loopback.Listen("")
//	fmt.Println(server.URL())
//	err = server.Serve(ctx, mux)
package loopback

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"
)

// A Server holds a port.
type Server struct{ listener net.Listener }

// Listen takes a port on loopback. The address is a port ("8080" or ":8080"), a
// loopback host and a port ("localhost:8080", "[::1]:8080"), or "" for any free port.
func Listen(address string) (*Server, error) {
	host, port := "", address
	if strings.Contains(address, ":") {
		var err error
		if host, port, err = net.SplitHostPort(address); err != nil {
			return nil, err
		}
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	if !isLoopback(host) {
		return nil, fmt.Errorf("%s is not a loopback address: pages are served to this machine only", address)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, cmp.Or(port, "0")))
	if err != nil {
		return nil, err
	}
	return &Server{listener}, nil
}

func isLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// URL returns the address to open, with its final slash.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + "/" }

// Close gives up the port of a server that will not Serve.
func (s *Server) Close() error { return s.listener.Close() }

// Serve passes handler the requests that come from its own pages, the address bar
// or a program. When ctx is done it cancels them, frees the port and returns nil.
func (s *Server) Serve(ctx context.Context, handler http.Handler) error {
	server := &http.Server{
		Handler:           guard(handler),
		BaseContext:       func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: 10 * time.Second,
	}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
