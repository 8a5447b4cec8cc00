package wrong

import (
	"bufio"
	"log"
	"log/slog"
	"math/rand"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/plait-go/plait/bp"
)

// counting returns a body that hides how many events it has seen.
func counting(each func(n int)) func(*bp.Thread) {
	return func(t *bp.Thread) {
		for n := 0; ; n++ {
			t.Label()
			key(t)
			each(n)
		}
	}
}

func panicsAndHangs(p *bp.Program) {
	var a, b sync.Mutex
	var table sync.RWMutex
	var each [2]sync.Mutex
	var group sync.WaitGroup
	var last atomic.Value
	var record strings.Builder
	logger, done, unread := log.Default(), make(chan int), make(chan int, 1000)
	p.Add("right: a log under two mutexes, now and then", counting(func(n int) {
		if n%10 == 0 {
			a.Lock()
			table.RLock()
			logger.Print(n)
			slog.With("n", n).Info("tenth")
			record.WriteString("tenth")
			table.RUnlock()
			a.Unlock()
			time.Sleep(time.Duration(n))
		}
	}))
	p.Add("the bound of a random number", counting(func(n int) { log.Print(rand.Intn(7 - n)) }))
	p.Add("the period of a ticker", counting(func(n int) { time.NewTicker(time.Duration(7 - n)).Stop() }))
	p.Add("the room in a builder", counting(func(n int) { new(strings.Builder).Grow(7 - n) }))
	p.Add("the type in an atomic value", counting(func(n int) { last.Store(map[bool]any{true: 1, false: ""}[n < 7]) }))
	p.Add("a nil receiver", counting(func(n int) { map[bool]*log.Logger{true: logger}[n < 7].Print() }))
	p.Add("a wait group", counting(func(int) { group.Done() }))
	p.Add("a channel that is closed twice", counting(func(int) { close(done) }))
	p.Add("a channel that fills up", counting(func(int) { unread <- 1 }))
	p.Add("a mutex that is not locked", counting(func(n int) {
		if n != 7 {
			a.Lock()
		}
		a.Unlock()
	}))
	p.Add("a mutex that is locked twice", counting(func(n int) {
		table.RLock()
		if n == 7 {
			table.Lock()
			table.Unlock()
		}
		table.RUnlock()
	}))
	p.Add("one of two mutexes stays locked", counting(func(int) { a.Lock(); b.Lock(); b.Unlock() }))
	p.Add("the wrong mutex of an array", counting(func(n int) { each[0].Lock(); each[min(n, 7)/7&1].Unlock() }))
	p.Add("right: mutexes that are unlocked out of order", counting(func(n int) {
		a.Lock()
		b.Lock()
		a.Unlock()
		logger.Print(n)
		b.Unlock()
	}))
	p.Add("right: a mutex that is locked on a condition", counting(func(n int) {
		if n%2 == 0 {
			a.Lock()
		}
		logger.Print(n)
		if n%2 == 0 {
			a.Unlock()
		}
	}))
	p.Add("right: a mutex whose Unlock is deferred on a condition", counting(func(n int) {
		if n > 3 {
			a.Lock()
			defer a.Unlock()
		}
		logger.Print(n)
	}))
	p.Add("a mutex that is unlocked on another condition", counting(func(n int) {
		if n > 3 {
			a.Lock()
		}
		if n > 4 {
			a.Unlock()
		}
	}))
	p.Add("a mutex that is unlocked in the next round", func(t *bp.Thread) {
		for n := 0; n < 9; n++ {
			if n%2 == 0 {
				a.Lock()
			} else {
				a.Unlock()
			}
			key(t)
		}
	})
	p.Add("a copy of a builder", func(t *bp.Thread) {
		var text strings.Builder
		text.WriteString("a")
		counting(func(n int) {
			if n == 7 {
				other := text
				other.WriteString("b")
			}
		})(t)
	})
	p.Add("right: a builder in a struct that is made by a function", func(t *bp.Thread) {
		notes := newNotes()
		counting(func(int) { notes.text.WriteString("a") })(t)
	})
	p.Add("right: a scanner of a string", func(t *bp.Thread) {
		words := bufio.NewScanner(strings.NewReader("a b"))
		words.Split(bufio.ScanWords)
		for words.Scan() {
			t.Sync(bp.Request(words.Text()))
		}
	})
	p.Add("the place of a scanner", func(t *bp.Thread) {
		for lines := bufio.NewScanner(strings.NewReader("a\na\nb")); lines.Scan(); {
			t.Label(lines.Text())
			key(t)
		}
	})
	p.Add("a scanner of a file", func(t *bp.Thread) { bad(t, bufio.NewScanner(os.Stdin).Scan()) })
	outside := bufio.NewScanner(strings.NewReader("a"))
	p.Add("a scanner that is made outside", func(t *bp.Thread) { bad(t, outside.Scan()) })
	p.Add("a shuffle", func(t *bp.Thread) {
		s := []int{1, 2}
		rand.Shuffle(2, func(i, j int) { s[i], s[j] = s[j], s[i] })
		t.Sync(bp.Request(s[0]))
	})
}

type notes struct {
	title string
	text  strings.Builder
}

func newNotes() notes { return notes{title: "notes"} }
