package wrong

import (
	"context"
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"sync"
	"testing"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

func below(limit *int) func(*bp.Thread) {
	return func(t *bp.Thread) { bad(t, key(t) > *limit) }
}

func verify(p *bp.Program) { bpmc.Verify(context.Background(), p, bpmc.Options{}) }

var common, tallied int

func parallelWriter(t *testing.T) {
	t.Parallel()
	common = 3
	p := bp.New()
	p.Add("right: a parallel test sets a variable and checks", below(&common))
	p.Add("right: it counts", func(*bp.Thread) { tallied++ })
	verify(p)
}

func parallelReader(t *testing.T) {
	t.Parallel()
	p := bp.New()
	p.Add("a parallel test writes its table", below(&common))
	p.Add("a b-thread of a parallel test writes its table", below(&tallied))
	verify(p)
}

func sequentialReader(*testing.T) {
	p := bp.New()
	p.Add("right: a test that is over before the parallel ones", below(&common))
	verify(p)
}

func subtests(t *testing.T) {
	t.Parallel()
	shared, parents := 0, 0
	for size := range 3 {
		t.Run("", func(t *testing.T) {
			t.Parallel()
			own := &settings{limits: map[string]int{}}
			own.raise()
			shared = size
			p := bp.New()
			p.Add("parallel subtests set one variable", below(&shared))
			p.Add("right: each subtest has its table", limited(own))
			p.Add("right: the parent is done before its subtests", below(&parents))
			verify(p)
		})
		parents++
	}
}

func starters(t *testing.T) {
	before, after, inSubtest := 0, 0, 0
	p := bp.New()
	p.Add("right: written before the check's goroutine starts", below(&before))
	p.Add("written after the check's goroutine starts", below(&after))
	p.Add("written in a subtest after that", below(&inSubtest))
	before++
	go verify(p)
	after++
	t.Run("", func(*testing.T) { inSubtest++ })
}

func manyChecks() {
	var group sync.WaitGroup
	var last *settings
	size := 0
	for range 3 {
		fresh, kept := &settings{limits: map[string]int{}}, &settings{limits: map[string]int{}}
		fresh.raise()
		if last != nil {
			last.raise()
		}
		last = kept
		p := bp.New()
		p.Add("right: a new table for each goroutine", limited(fresh))
		p.Add("the table of the round before", limited(kept))
		group.Go(func() { verify(p) })
		go func() {
			size++
			own := &settings{limits: map[string]int{}}
			own.raise()
			q := bp.New()
			q.Add("goroutines that check set one variable", below(&size))
			q.Add("right: a goroutine fills its table and checks", limited(own))
			verify(q)
		}()
	}
}

var published *int

func strangers(p *bp.Program) {
	var ticks, once, decoded int
	var settled sync.Once
	var registry sync.Map
	go func() {
		bp.New().Add("right: it has nothing to do with it", func(*bp.Thread) {})
		ticks++
	}()
	p.Add("a goroutine adds another b-thread, and writes", below(&ticks))
	go settled.Do(func() { once++ })
	p.Add("a goroutine's callback writes", below(&once))
	go func() { json.NewDecoder(os.Stdin).Decode(&decoded) }()
	p.Add("a goroutine has the library write", below(&decoded))
	var lazily, pooled int
	load := sync.OnceFunc(func() { lazily++ })
	pool := sync.Pool{New: func() any { pooled++; return nil }}
	go func() {
		load()
		pool.Get()
	}()
	p.Add("a goroutine is the first to call a function that runs once", below(&lazily))
	p.Add("a goroutine has the library call what the setup has given it", below(&pooled))
	option := flag.Int("n", 0, "")
	go func() { *option = 1 }()
	p.Add("a goroutine writes what the library has made", below(option))
	go func() {
		n := new(int)
		published = n
		*n = 1
	}()
	p.Add("a goroutine publishes a variable, and writes it", below(published))
	http.HandleFunc("/", func(http.ResponseWriter, *http.Request) {
		s := &session{}
		registry.Store(0, s)
		s.visits++
	})
	found, _ := registry.Load(0)
	p.Add("a handler gives a table to the library, and writes it", func(t *bp.Thread) { bad(t, found.(*session).visits > 0) })
}

func lazyLoad() {
	ready := 0
	connect := sync.OnceFunc(func() { ready++ })
	go func() { connect() }()
	p := bp.New()
	p.Add("a function that runs once, in the test that checks", below(&ready))
	verify(p)
}

type session struct{ visits uint16 }

func joins() {
	var first, second, third, early int
	var group, other sync.WaitGroup
	group.Go(func() { first++ })
	group.Add(1)
	go func() {
		defer group.Done()
		second++
	}()
	other.Go(func() { third++ })
	group.Wait()
	p := bp.New()
	p.Add("right: a goroutine of a group that is waited for", below(&first))
	p.Add("right: a goroutine whose Done is waited for", below(&second))
	p.Add("a goroutine of another group", below(&third))
	p.Add("a goroutine that is waited for after the check", below(&early))
	group.Go(func() { early++ })
	verify(p)
	group.Wait()
}
