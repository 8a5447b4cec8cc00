package memory

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

// Keep holds the process to limit bytes more than it has now, until release is called.
// A limit of 0 is DefaultLimit. Work under the returned context that goes past the limit
// without asking a Budget is cancelled, with an error that is also ErrExhausted.
//
// A call within another adds nothing. Calls side by side cannot be told apart, so they
// share the sum of their limits. While any is watched, the runtime's soft memory limit is
// lowered to match. Work that ends within a few milliseconds is never watched.
//
// In a bubble of package synctest no timer fires while there is work. There only the
// collector and the Budgets hold the process to the limit.
func Keep(ctx context.Context, limit int64) (_ context.Context, release func()) {
	return new(Series).Keep(ctx, limit)
}

// A Series is calls of Keep, one after another, each of which answers for what the earlier
// ones have left behind. The zero value has had none.
type Series struct{ entry *usage }

// Keep counts from the start of the series' first call.
func (s *Series) Keep(ctx context.Context, limit int64) (_ context.Context, release func()) {
	if ctx.Value(keptKey{}) != nil {
		return ctx, func() {}
	}
	inner, cancel := context.WithCancelCause(ctx)
	self.mu.Lock()
	defer self.mu.Unlock()
	if s.entry == nil {
		s.entry = new(self.start(limit))
	}
	c := &call{limit: limit, cancel: cancel, entry: *s.entry}
	// To run out of addresses is fatal, and the first milliseconds may be enough for that.
	if now := time.Now(); now == now.Round(0) || addressesAreLimited() { //nolint:staticcheck // only a bubble's clock has no monotonic reading
		self.look(c)
	}
	c.timer = time.AfterFunc(soonestLook, func() { self.watch(c) })
	return kept{inner, ctx}, func() { self.leave(c) }
}

// A kept is a context whose error tells when it was memory that ended it.
type kept struct {
	context.Context
	parent context.Context
}

type keptKey struct{}

func (k kept) Value(key any) any {
	if key == (keptKey{}) {
		return k
	}
	return k.Context.Value(key)
}

func (k kept) Err() error {
	_ = k.parent.Err() // which may count the questions, as a cluster does to see progress
	err := k.Context.Err()
	if err != nil && errors.Is(context.Cause(k.Context), ErrExhausted) {
		return overLimit{}
	}
	return err
}

type overLimit struct{}

func (overLimit) Error() string   { return ErrExhausted.Error() }
func (overLimit) Unwrap() []error { return []error{ErrExhausted, context.Canceled} }

// A call is one use of Keep.
type call struct {
	limit  int64
	cancel context.CancelCauseFunc
	timer  *time.Timer
	over   bool
	// entry is what the process held when the call began. On a busy machine the first look
	// comes too late to tell.
	entry usage
	// base is what was resident then, and what other calls have left behind since.
	base int64
}

// A process is the one account that cannot be a search's own.
type process struct {
	system
	// tight says that the last look found the process full, so that every claim must ask.
	tight atomic.Bool

	mu        sync.Mutex
	calls     map[*call]bool // those being watched
	heapLimit int64          // the runtime's, before there were any
	// leftBehind is how far calls that have ended made the process grow, since it was last collected.
	leftBehind int64
	// left is what the system could still give, as of when resident bytes were held.
	left     supply
	resident int64
	asked    time.Time
}

var self = &process{system: host{}}

const (
	// leastLimit is what a process is allowed if the system has it. Below it, the runtime's own
	// needs and those of other goroutines would decide, so only Budgets count.
	leastLimit = 48 << 20
	// overshoot is how far a process gets past its last mark, whatever the limit: with what it
	// allocates during a look or a collection, and the pages of its binary that it comes to read.
	// That mark is a tenth over the limit, and the next tenth must hold this much.
	overshoot = 16 << 20
	// The looks are as frequent as is needed for a process that grows this many bytes a second.
	fastestGrowth = 2 << 30
	soonestLook   = 2 * time.Millisecond
	latestLook    = 100 * time.Millisecond
)

// marks are the heights at which a process is stopped in one way after another.
type marks struct {
	full    int64 // no claim may bring what is needed above it
	garbage int64 // the collector keeps what is resident under it
	stop    int64 // what is still resident above it after a collection ends the calls
	// untouched is what the collector counted, when the calls began, that took no memory.
	untouched int64
}

// marks returns those of the calls being watched, of which there must be one.
func (p *process) marks() marks {
	var limit, base, untouched int64
	for c := range p.calls {
		limit = min(limit+c.limit, unlimited)
		base = max(base, c.base)
		untouched = max(untouched, c.entry.untouched)
	}
	return marks{full: base + limit - limit/20, garbage: base + limit + limit/20, stop: base + limit + limit/10, untouched: untouched}
}

// start returns what the process holds as a call begins. The garbage of earlier calls goes
// first, or each of a row of calls would begin at the last one's peak.
func (p *process) start(limit int64) usage {
	if limit != 0 && p.leftBehind > max(limit, leastLimit)/10 {
		return p.collected()
	}
	return p.usage()
}

// watch takes one look for c, and sets the time of the next.
func (p *process) watch(c *call) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !c.over {
		c.timer.Reset(p.look(c))
	}
}

func (p *process) look(c *call) (next time.Duration) {
	u := p.usage()
	if !p.calls[c] {
		p.enter(c, u)
	}
	m := p.marks()
	p.setHeapLimit(min(p.heapLimit, max(0, m.garbage+m.untouched-u.outside)))
	if u.resident > m.stop || !p.supplies(0, u) {
		u = p.collected()
		if u.resident > m.garbage || !p.supplies(0, u) {
			c.cancel(ErrExhausted)
			return latestLook
		}
	}
	p.tight.Store(u.needed > m.full)
	seconds := float64(m.stop-u.resident) / fastestGrowth
	return max(soonestLook, time.Duration(min(seconds, latestLook.Seconds())*float64(time.Second)))
}

func (p *process) enter(c *call, u usage) {
	if len(p.calls) == 0 {
		p.calls = map[*call]bool{}
		p.heapLimit = p.setHeapLimit(-1)
	}
	p.calls[c] = true
	c.base = c.entry.resident
	p.ask(u)
	switch {
	case c.limit == 0:
		c.limit = p.left.bytes() / 4 * 3
	case p.left.pages != unlimited:
		c.limit = min(c.limit, p.left.bytes()/8*7)
	}
	c.limit -= max(0, overshoot-c.limit/10)
	c.limit = max(c.limit, min(leastLimit, p.left.bytes()/4*3))
}

func (p *process) leave(c *call) {
	c.cancel(nil)
	p.mu.Lock()
	defer p.mu.Unlock()
	c.over = true
	c.timer.Stop()
	if !p.calls[c] {
		return
	}
	delete(p.calls, c)
	p.tight.Store(false)
	grown := max(0, p.usage().resident-c.entry.resident)
	p.leftBehind += grown
	if len(p.calls) == 0 {
		p.setHeapLimit(p.heapLimit)
		return
	}
	// What it has made, such as a graph, is not the others' to answer for.
	made := min(c.limit, grown)
	for other := range p.calls {
		other.base = max(other.base, min(other.base, c.entry.resident)+made)
	}
}

// admits reports whether n more bytes fit, after a collection if that is what it takes.
func (p *process) admits(n int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	m := marks{full: unlimited, garbage: unlimited, stop: unlimited}
	if len(p.calls) > 0 {
		m = p.marks()
	}
	u := p.usage()
	if u.needed+n > m.full || u.resident+n > m.stop || !p.supplies(n, u) {
		// A collection must win enough not to be back here at once.
		spare := (m.stop - m.garbage) / 2
		if u = p.collected(); u.resident+n+spare > m.full || !p.supplies(n+p.reserve(), u) {
			return false
		}
	}
	p.tight.Store(false)
	return true
}

func (p *process) collected() usage {
	p.collect()
	p.leftBehind = 0
	u := p.usage()
	p.ask(u)
	return u
}

// reserve returns the last of the machine's memory, which is left to others. In a small
// container it is a share, so that a small job still has room.
func (p *process) reserve() int64 { return min(64<<20, (p.left.pages+p.resident)/8) }

// supplies reports whether the system can give n more bytes. Asking reads a dozen files, so
// an answer serves for a while if it leaves much to spare.
func (p *process) supplies(n int64, u usage) bool {
	grown := max(0, u.resident-p.resident) + n
	if time.Since(p.asked) > latestLook || 4*grown > p.left.bytes() || p.left.addresses != unlimited {
		p.ask(u)
		grown = n
	}
	return p.left.pages-grown >= p.reserve() && p.left.hasAddresses(n)
}

func (p *process) ask(u usage) {
	p.left = p.supply()
	p.resident = u.resident
	p.asked = time.Now()
}
