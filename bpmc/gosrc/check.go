package gosrc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/plait-go/plait/internal/engine/memory"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/verdict"
	"github.com/plait-go/plait/internal/gocode/vm"
)

// Check explores the schedules of an entry until it has seen them all, finds a
// fault, or meets a bound or the end of ctx. The same options give the same
// result, on any number of cores, unless ctx or the memory limit cuts it. An error
// means that the options cannot be checked.
func Check(ctx context.Context, entry Entry, opts Options) (*Result, error) {
	ctx, release := memory.Keep(ctx, opts.MaxMemory)
	defer release()
	c, err := newChecker(entry, opts)
	if err != nil {
		return nil, err
	}
	if err := c.check(ctx); err != nil {
		return nil, err
	}
	return c.conclude(), nil
}

// Run follows a single random schedule, with the program's output and no stalls.
// With no finding the verdict is Incomplete, and Reason is empty if the run came to its end.
func Run(ctx context.Context, entry Entry, opts RunOptions) (*Result, error) {
	entry.config.Audible = true
	c, err := newChecker(entry, Options{Seed: opts.Seed, StrictTimers: true})
	if err != nil {
		return nil, err
	}
	c.machine.Output = opts.Output
	if c.boot() {
		c.walkAll(ctx, []*walker{c.newWalker(unlimited, func(w *walker) { w.policy = uniform{} })})
		if ctx.Err() != nil {
			c.leaveUnseen(cutReason(ctx, search.ByContext))
		}
	}
	return c.conclude(), nil
}

// A checker is one check under way.
type checker struct {
	Options
	entry   Entry
	machine *vm.Machine // the team's leader
	team    *team
	booted  []uint64
	start   time.Time
	// giveUpAt is the machine's Work at which the whole check ends, or 0.
	giveUpAt int

	result Result
	// outcomes has one for each search that the verdict needs, and unseen what any has left out.
	outcomes []verdict.Outcome
	unseen   []string

	reduces      bool // by stubborn sets
	spinsOnClock bool // goroutines have been seen to spin while they look at the time
	labels
	properties
	sampler
	reported  map[Kind]bool   // of those that are no findings
	races     map[[2]int]bool // the pairs of instructions reported
	firstRace int             // the machine's Work by then
	lines     map[string][]string
}

func newChecker(entry Entry, opts Options) (*checker, error) {
	if entry.program == nil {
		return nil, errors.New("the entry does not come from a Program")
	}
	if err := opts.validate(); err != nil {
		return nil, err
	}
	config := entry.config
	config.Unreduced = opts.NoReduction
	// Fairness needs to know each goroutine from state to state.
	config.Symmetric = !opts.NoReduction && len(opts.LTL) == 0 && !opts.Divergence
	c := &checker{
		Options: opts, entry: entry, machine: vm.New(entry.program.source, config), start: time.Now(),
		result:   Result{Package: entry.Package, Entry: entry.Name},
		reduces:  !opts.NoReduction && !opts.speaksOfEvents(),
		reported: map[Kind]bool{}, races: map[[2]int]bool{}, lines: map[string][]string{},
	}
	c.team = newTeam(c.machine, cmp.Or(opts.Workers, runtime.GOMAXPROCS(0)))
	c.MaxMemory = memory.NewBudget(opts.MaxMemory).Limit()
	c.forgetCoverage()
	return c, c.readProperties(entry.program.source.Events())
}

// boot reports whether the program gets as far as an initial state.
func (c *checker) boot() bool {
	s := c.newStory(route{})
	defer c.machine.Unwatch()
	if outcome := c.machine.Boot(); outcome.Fault != vm.NoFault {
		s.gather()
		c.addFault(s, outcome, c.kindOf(outcome.Fault, false, c.machine))
		c.leaveUnseen("the program does not get through its initialisation")
		return false
	}
	c.booted = c.machine.Save(nil)
	c.machine.Learn()
	return true
}

// leaveUnseen says why the verdict cannot be Verified.
func (c *checker) leaveUnseen(reason string) {
	if !slices.Contains(c.unseen, reason) {
		c.unseen = append(c.unseen, reason)
	}
}

func cutReason(ctx context.Context, cut search.Cut) string {
	switch {
	case ctx.Err() == nil || cut == search.ByMemory || cut == search.ByStates:
		return cut.String()
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "time ran out"
	}
	return search.Interruption(ctx).String()
}

// wants reports whether something of a kind is worth reporting.
func (c *checker) wants(kind Kind) bool {
	return !slices.Contains(c.Ignore, kind) && !c.reported[kind] && (kind == Race || c.result.Find(kind) == nil)
}

// satisfied reports whether enough has been found. A race is not enough at once,
// for the fault to which it leads says more, and may have another cause.
func (c *checker) satisfied() bool {
	const afterRace = 500_000_000 // work: some seconds
	if c.KeepLTS || len(c.result.Findings) == 0 {
		return false
	}
	return len(c.result.Findings) > len(c.races) || c.machine.Work() > c.firstRace+afterRace
}

// isOverdue reports whether a deadline in Work, or that of the whole check, has passed. 0 is none.
func (c *checker) isOverdue(deadline int) bool {
	work := c.machine.Work()
	return deadline != 0 && work > deadline || c.giveUpAt != 0 && work > c.giveUpAt
}

// verdict weighs all that has been done so far.
func (c *checker) verdict() (v Verdict, reason string) {
	outcomes := slices.Clone(c.outcomes)
	reason = strings.Join(c.unseen, "; ")
	if reason != "" {
		outcomes = append(outcomes, verdict.Cut(reason))
	}
	if len(c.result.Findings) > 0 {
		outcomes = append(outcomes, verdict.Failed())
	}
	v, _ = verdict.Decide(outcomes...)
	return v, reason
}

func (c *checker) conclude() *Result {
	r := &c.result
	r.Verdict, r.Reason = c.verdict()
	if r.Find(Panic, Failure) != nil { // a race with a close says no more than what it has led to
		r.Findings = slices.DeleteFunc(r.Findings, func(f Finding) bool {
			return slices.ContainsFunc(f.Accesses, func(a Access) bool { return a.Kind == "close" })
		})
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return len(a.Accesses) - len(b.Accesses) })
	r.Assumed = c.machine.Assumptions()
	for _, kind := range c.Ignore {
		r.Assumed = append(r.Assumed, fmt.Sprintf("a %s is no fault", kind))
	}
	if c.PatientTimers {
		r.Assumed = append(r.Assumed, "a timer fires only when nothing else can happen")
	}
	r.Elapsed = time.Since(c.start)
	return r
}
