package gosrc_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/plait-go/plait/bpmc/gosrc"
	"github.com/plait-go/plait/lts"
)

var programs = flag.Int("programs", 60, "how many random programs TestReductionLosesNothing draws")

const preamble = `package random

import (
	"sync"
	"sync/atomic"
)

//plait:event
func saw(who, what int) {}

type world struct {
	x, y        int
	p           *int
	m           map[int]int
	n           atomic.Int32
	a, b        sync.Mutex
	rw          sync.RWMutex
	wg          sync.WaitGroup
	once        sync.Once
	cond        sync.Cond
	direct, box chan int
	done        chan int
}

func newWorld() *world {
	w := &world{p: new(int), m: map[int]int{}, direct: make(chan int), box: make(chan int, 1), done: make(chan int)}
	w.cond.L = &w.a
	return w
}
`

// In these statements v is a goroutine's own variable, and %s a further statement.
var (
	accesses = []string{
		"w.x++", "v += w.x", "w.y = v + 1", "v += w.y", "w.p = new(int); *w.p = 2", "v += *w.p", "w.m[v] = 1", "v += len(w.m)",
		"for k := range w.m { v = 2*v + k + 1 }",
	}
	operations = []string{
		"w.n.Add(1)", "v += int(w.n.Load())", "w.direct <- v + 1", "v += <-w.direct", "w.box <- v + 1", "v += <-w.box",
		"v += len(w.box)", "w.wg.Wait()", "select { case w.direct <- 3: default: v++ }",
		"select { case u := <-w.direct: v += u; case w.box <- 2: }",
		"w.once.Do(func() { close(w.done) })", "<-w.done", "w.a.Lock(); w.cond.Wait(); w.a.Unlock()", "w.cond.Signal()",
	}
	brackets = []string{
		"w.a.Lock(); %s; w.a.Unlock()", "w.a.Lock(); %s; w.a.Unlock()", "w.b.Lock(); %s; w.b.Unlock()",
		"w.rw.Lock(); %s; w.rw.Unlock()", "w.rw.RLock(); %s; w.rw.RUnlock()", "w.wg.Add(1); %s; w.wg.Done()",
		"w.once.Do(func() { %s })", "if v == 0 { %s }", "if w.n.Load() > 0 { %s }",
		"if w.b.TryLock() { w.b.Unlock() } else { %s }", "go func(v int) { %s }(v)",
	}
)

func drawStatement(t *rapid.T, depth int) string {
	switch kind := rapid.IntRange(depth, 7).Draw(t, "kind") % 4; {
	case kind == 0:
		return rapid.SampledFrom(operations).Draw(t, "operation")
	case kind == 3 && depth > 0 || depth == 2:
		return rapid.SampledFrom(accesses).Draw(t, "access")
	}
	return fmt.Sprintf(rapid.SampledFrom(brackets).Draw(t, "bracket"), drawStatement(t, depth+1))
}

// drawProgram gives two or three goroutines, each of which ends by telling what it saw.
func drawProgram(t *rapid.T) string {
	var text strings.Builder
	for who := range rapid.IntRange(2, 3).Draw(t, "goroutines") {
		text.WriteString("\tgo func() {\n\t\tv := 0\n")
		for range rapid.IntRange(1, 2).Draw(t, "statements") {
			fmt.Fprintf(&text, "\t\t%s\n", drawStatement(t, 0))
		}
		fmt.Fprintf(&text, "\t\tsaw(%d, v)\n\t}()\n", who)
	}
	return text.String()
}

func loadRandomPrograms(t *testing.T) (*gosrc.Program, []string) {
	dir, source := t.TempDir(), preamble
	bodies := make([]string, *programs)
	for i := range bodies {
		bodies[i] = rapid.Custom(drawProgram).Example(i)
		source += fmt.Sprintf("\nfunc P%d() {\n\tw := newWorld()\n%s}\n", i, bodies[i])
	}
	for name, text := range map[string]string{"go.mod": "module random\ngo 1.26\n", "random.go": source} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	program, err := gosrc.Load(t.Context(), gosrc.LoadOptions{Dir: dir}, ".")
	if err != nil {
		t.Fatal(err)
	}
	return program, bodies
}

// TestReductionLosesNothing compares the search with one that stops before every
// operation and every shared access. Both must find the same kinds of fault, and
// let the goroutines see the same values in the same orders.
func TestReductionLosesNothing(t *testing.T) {
	program, bodies := loadRandomPrograms(t)
	tally := map[string]int{}
	for i, body := range bodies {
		entries, err := program.Function(fmt.Sprint("P", i))
		if err != nil {
			t.Fatal(err)
		}
		fast := check(t, entries[0], gosrc.Options{KeepLTS: true, NoSampling: true})
		slow := check(t, entries[0], gosrc.Options{KeepLTS: true, NoSampling: true, NoReduction: true})
		if fast.LTS == nil || slow.LTS == nil {
			t.Fatalf("%s\n%v\n%v", body, fast, slow)
		}
		for _, kind := range []gosrc.Kind{gosrc.Deadlock, gosrc.Leak, gosrc.Race, gosrc.Panic} {
			if (fast.Find(kind) == nil) != (slow.Find(kind) == nil) {
				t.Errorf("%s\nreduced: %v\nin full: %v", body, fast, slow)
			}
		}
		if r, err := lts.Compare(t.Context(), fast.LTS, slow.LTS, lts.Trace, lts.Options{}); err != nil || !r.Holds {
			t.Errorf("%s\n%s %v, %v", body, r.Reason, r.Actions, err)
		}
		tally[summary(fast)]++
		tally["states, reduced"] += fast.States
		tally["states, in full"] += slow.States
	}
	if t.Log(tally); tally["verified"] == 0 || tally["race"] == 0 || tally["leak"] == 0 {
		t.Errorf("the programs are too much alike: %v", tally)
	}
}
