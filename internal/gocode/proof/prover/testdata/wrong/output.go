package wrong

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/plait-go/plait/bp"
)

// A quota is a writer that is full after some lines.
type quota struct{ lines int }

func (q *quota) Write(text []byte) (int, error) {
	if q.lines++; q.lines == 3000 {
		panic("full")
	}
	return len(text), nil
}

type tee struct{ lines chan string }

func (t tee) Write(text []byte) (int, error) {
	t.lines <- string(text)
	return len(text), nil
}

type guarded struct {
	sync.Mutex
	text bytes.Buffer
}

func (g *guarded) Write(text []byte) (int, error) {
	g.Lock()
	defer g.Unlock()
	return g.text.Write(text)
}

type toTest struct{ t *testing.T }

func (w toTest) Write(text []byte) (int, error) {
	w.t.Log(strings.TrimSpace(string(text)))
	return len(text), nil
}

type tally struct {
	slog.Handler
	records int
}

func (h *tally) Handle(ctx context.Context, r slog.Record) error {
	h.records++
	return h.Handler.Handle(ctx, r)
}

type strict struct{ slog.Handler }

func (strict) Handle(_ context.Context, r slog.Record) error {
	if r.Level == slog.LevelError {
		panic(r.Message)
	}
	return nil
}

type spins int

func (s spins) String() string {
	for s == 7 {
	}
	return ""
}

type secret struct{ n *int }

func (s secret) Format(f fmt.State, _ rune) { fmt.Fprint(f, *s.n) }

func logsTo(w io.Writer) func(*bp.Thread) {
	logger := log.New(w, "", 0)
	return counting(func(n int) { logger.Print(n) })
}

func handledBy(h slog.Handler) func(*bp.Thread) {
	logger := slog.New(h).With("from", "here")
	return counting(func(n int) { logger.Log(context.Background(), slog.Level(n), "key") })
}

func writers(p *bp.Program, t *testing.T) {
	_, pipe := io.Pipe()
	_, file, _ := os.Pipe()
	p.Add("a writer that panics", logsTo(&quota{}))
	p.Add("a writer that blocks", logsTo(tee{make(chan string, 1000)}))
	p.Add("a writer behind two others", logsTo(bufio.NewWriter(io.MultiWriter(os.Stderr, &quota{}))))
	p.Add("a pipe", logsTo(pipe))
	p.Add("a pipe of the system's", logsTo(file))
	p.Add("a writer behind a handler", handledBy(slog.NewJSONHandler(&quota{}, nil)))
	p.Add("a handler that panics", handledBy(strict{slog.DiscardHandler}))
	p.Add("an option that panics", handledBy(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{
		ReplaceAttr: func(groups []string, a slog.Attr) slog.Attr { return slog.Attr{Key: groups[0]} },
	})))
	redirected := log.New(os.Stderr, "", 0)
	redirected.SetOutput(&quota{})
	p.Add("a logger that is redirected", logsTo(redirected.Writer()))
	many := io.MultiWriter(&quota{})
	p.Add("a writer behind Fprint", counting(func(n int) { fmt.Fprint(many, n) }))
	p.Add("a String method that does not return", counting(func(n int) { log.Print(spins(n)) }))
	held := &guarded{}
	heldLog := log.New(held, "", 0)
	p.Add("a writer whose mutex is held", counting(func(n int) {
		if n == 7 {
			held.Lock()
			heldLog.Print()
			held.Unlock()
		}
	}))
	calls := 0
	p.Add("what a Format method writes", func(t *bp.Thread) {
		calls++
		t.Sync(bp.Request(fmt.Sprint(secret{&calls})))
	})

	p.Add("right: a log to a buffer and a file", logsTo(bufio.NewWriter(io.MultiWriter(os.Stderr, new(bytes.Buffer), io.Discard))))
	p.Add("right: a log to a writer with a mutex", logsTo(&guarded{}))
	p.Add("right: a log to a test", logsTo(toTest{t}))
	p.Add("right: a log to a test's output", handledBy(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelDebug})))
	p.Add("right: a handler that counts", handledBy(&tally{Handler: slog.NewTextHandler(os.Stderr, nil)}))
	p.Add("right: a log to the default's writer", logsTo(log.Writer()))
}

func sendsOn(c chan int) func(*bp.Thread) { return counting(func(n int) { c <- n }) }

func channels(p *bp.Program) {
	var seen []int
	var group sync.WaitGroup
	few := make(chan int)
	go func() {
		for range 1000 {
			<-few
		}
	}()
	p.Add("a receiver that stops", sendsOn(few))
	picky := make(chan int)
	go func() {
		for n := range picky {
			if n == 1000 {
				return
			}
		}
	}()
	p.Add("a receiver that leaves its loop", sendsOn(picky))
	first, second := make(chan int), make(chan int, 1000)
	go func() {
		for n := range first {
			second <- n
		}
	}()
	p.Add("a receiver that may block", sendsOn(first))
	p.Add("a receiver that comes after the check", sendsOn(second))
	closed := make(chan int, 1)
	go func() { close(closed) }()
	p.Add("a channel that a goroutine closes", counting(func(n int) {
		select {
		case closed <- n:
		default:
		}
	}))
	all := make(chan int)
	group.Go(func() {
		for n := range all {
			seen = append(seen, n)
		}
	})
	p.Add("right: a receiver that takes all", sendsOn(all))
	p.Add("right: a send that does not wait", counting(func(n int) {
		select {
		case second <- n:
		default:
		}
	}))
	close(all)
	for range second {
	}
}
