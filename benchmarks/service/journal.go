package main

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/plait-go/plait/benchmarks/internal/process"
	"github.com/plait-go/plait/benchmarks/internal/suite"
	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bp/journal"
	"github.com/plait-go/plait/internal/bprog/value"
)

func spawnOrder(t *bp.Thread) {
	id := bp.Await[placed](t).ID
	t.Spawn("order", func(t *bp.Thread) {
		t.Sync(bp.WaitFor(paid{id}), bp.After(time.Hour, timeout{id}))
		t.Sync(bp.Request(closed{id}))
	})
}

func dispatch(t *bp.Thread) {
	for {
		spawnOrder(t)
	}
}

func shop(intake func(*bp.Thread), options ...bp.Option) *bp.Program {
	p := bp.New()
	p.Add("intake", intake, options...)
	return p
}

// A service is a live program with a journal.
type service struct {
	*bp.Live
	journal *journal.Journal
	longest atomic.Int64 // the longest Send, in nanoseconds
}

func start(p *bp.Program, dir string) *service {
	j, err := journal.Open(dir, placed{}, paid{})
	check(err)
	live, err := p.Start(context.Background(), bp.RunOptions{Journal: j, Logger: slog.New(slog.DiscardHandler)})
	check(err)
	return &service{Live: live, journal: j}
}

func (s *service) stop() { check(errors.Join(s.Close(), s.journal.Close())) }

func (s *service) send(event bp.Event) {
	began := time.Now()
	check(s.Send(context.Background(), event))
	took := int64(time.Since(began))
	for longest := s.longest.Load(); took > longest && !s.longest.CompareAndSwap(longest, took); {
		longest = s.longest.Load()
	}
}

// trade has senders place orders while more says so, and pay for those that pays names.
// It returns how many were placed.
func (s *service) trade(senders int, more, pays func(id int) bool) int {
	var next, done atomic.Int64
	var all sync.WaitGroup
	for range senders {
		all.Go(func() {
			for id := int(next.Add(1)); more(id); id = int(next.Add(1)) {
				s.send(placed{id})
				if pays(id) {
					s.send(paid{id})
				}
				done.Add(1)
			}
		})
	}
	all.Wait()
	return int(done.Load())
}

func scratch() (dir string, remove func()) {
	dir, err := os.MkdirTemp("", "plait-service-")
	check(err)
	return dir, func() { check(os.RemoveAll(dir)) }
}

const period = 3 * time.Second

// diskSyncs returns how many times a second the disk can write a few bytes into a file, and sync it.
func diskSyncs() float64 {
	dir, remove := scratch()
	defer remove()
	f, err := os.Create(filepath.Join(dir, "syncs"))
	check(err)
	syncs := 0
	began := time.Now()
	for ; time.Since(began) < period; syncs++ {
		_, err := f.Write(make([]byte, 100))
		check(errors.Join(err, f.Sync()))
	}
	check(f.Close())
	return float64(syncs) / time.Since(began).Seconds()
}

func senders(t *suite.Table) {
	syncs := diskSyncs()
	t.Row("senders\tSends a second\t/ the disk's syncs\tevents a second")
	t.Row("the disk: append and sync\t%s\t1.00", value.Number(int(syncs)))
	for _, n := range []int{1, 16, 256} {
		dir, remove := scratch()
		s := start(shop(dispatch, bp.Stateless()), dir)
		began := time.Now()
		orders := s.trade(n, func(int) bool { return time.Since(began) < period }, func(int) bool { return true })
		rate := 2 * float64(orders) / time.Since(began).Seconds()
		t.Row("%d\t%s\t%.2f\t%s", n, value.Number(int(rate)), rate/syncs, value.Number(int(rate*3/2)))
		s.stop()
		remove()
	}
}

func restart(t *suite.Table) {
	counting := func(t *bp.Thread) {
		bp.Loop(t, 0, func(n int) (int, bool) {
			spawnOrder(t)
			return n + 1, true
		})
	}
	t.Row("the dispatcher\tfinished\topen\ton disk after Close\trestart after Close\tafter a kill\tprocessor time\tlongest Send")
	for _, c := range []struct {
		name           string
		p              *bp.Program
		finished, open int
	}{
		{"Stateless", shop(dispatch, bp.Stateless()), 10_000, 100},
		{"Stateless", shop(dispatch, bp.Stateless()), 100_000, 100},
		{"a counter in a Loop", shop(counting), 100_000, 100},
		{"no label", shop(dispatch), 100_000, 100},
		{"Stateless", shop(dispatch, bp.Stateless()), 100_000, 100_000},
	} {
		dir, remove := scratch()
		closed, killed := filepath.Join(dir, "closed"), filepath.Join(dir, "killed")
		total := c.finished + c.open
		s := start(c.p, closed)
		s.trade(256, func(id int) bool { return id <= total }, func(id int) bool { return id%(total/c.open) != 0 })
		// Once a question is answered nothing is being written, and a copy is what a kill would leave.
		_, err := s.Why(context.Background(), placed{})
		check(errors.Join(err, os.CopyFS(killed, os.DirFS(closed))))
		s.stop()
		bytes := size(closed)
		afterClose := timeRestart(c.p, closed, c.open)
		afterKill := timeRestart(c.p, killed, c.open)
		t.Row("%s\t%s\t%s\t%s kB\t%.3f s\t%.3f s\t%.3f s\t%.2f s", c.name, value.Number(c.finished), value.Number(c.open), value.Number(bytes/1000),
			afterClose.Time.Seconds(), afterKill.Time.Seconds(), afterKill.CPU.Seconds(), time.Duration(s.longest.Load()).Seconds())
		remove()
	}
}

// timeRestart measures Open and Start, and checks that the open orders are back.
func timeRestart(p *bp.Program, dir string, open int) process.Cost {
	began := time.Now()
	cpu := process.CPU()
	s := start(p, dir)
	cost := process.Cost{Time: time.Since(began), CPU: process.CPU() - cpu}
	snapshot, err := s.Inspect(context.Background())
	check(err)
	if len(snapshot.Threads) != 1+open {
		log.Fatalf("%d b-threads are back, for %d open orders", len(snapshot.Threads), open)
	}
	s.stop()
	return cost
}

func size(dir string) (bytes int) {
	check(filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			bytes += int(info.Size())
		}
		return err
	}))
	return bytes
}
