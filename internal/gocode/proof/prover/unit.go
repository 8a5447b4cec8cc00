package prover

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// A unit is a function that has a graph of its own: the body of a b-thread, a predicate, a
// callback of the library, or a recursive function.
type unit struct {
	*control
	relevant *marking
	// unresolved has the classes of memory that relevant loads depend on as a whole.
	unresolved map[*flow.Variable]bool
	families   map[*flow.Variable]*family
	joins      map[*flow.Block][]*flow.Term
	ahead      map[flow.Point][]bool
	observing  []*flow.Term
	keyCells   map[*flow.Term][]*pointsto.Cell
	domains    map[*flow.Term][]*flow.Term

	// effort counts the steps spent on cases, and explained those spent on naming what is missing. Each stops at maxEffort.
	effort, explained int

	summary flow.Summary
	exposure
	// filledInTurn has the step of each column that a range over a map fills place by place.
	filledInTurn map[*flow.Term]*flow.Term
	// differences are the subtractions in comparators that the order of a map is lost by.
	differences []flow.Place
	// late are the writes to what a child reads, after it has been spawned.
	late []lateWrite
}

// An exposure is what a unit has to do with other b-threads.
type exposure struct {
	// reads are the relevant ones of memory that was made elsewhere, and writes all that others may see.
	reads, writes []pointsto.Access
	// given has the cells among the reads that its parent has left to it.
	given         map[*pointsto.Cell]bool
	predicates    []*pointsto.Frame
	offersForeign bool
}

// maxEffort is about a tenth of a second's worth.
const maxEffort = 400_000

// maxRebuilds bounds how often a graph is built again because it took too much for granted.
const maxRebuilds = 20

// unit returns that of a frame. It has no graph if none could be built, and is nil while it is being built.
func (p *prover) unit(f *pointsto.Frame, isBody bool) *unit {
	u, begun := p.units[f]
	if begun {
		return u
	}
	p.units[f] = nil
	config := flow.Config{
		Sets: p.sets, Top: f, IsBody: isBody, Summarise: p.summarise, Drained: p.drained,
		IsRecord: func(c *pointsto.Cell) bool { return p.background[c] || p.threadsWriting[c] != nil }, Background: p.background,
		Volatile: p.volatileIn(f), Aliased: map[*pointsto.Object]bool{}, SeesCapacity: map[flow.Place]bool{},
	}
	if isBody {
		config.Given = p.givenTo(f)
	}
	what := contain(func() { u = p.buildUnit(config) })
	if u == nil {
		u = &unit{summary: *p.worstCase(f)}
		u.summary.Faults = []flow.Fault{{Kind: flow.Unfollowed, What: cmp.Or(what, tooMuchCode), At: flow.Place{Frame: f}}}
		u.writes = slices.Concat(p.sets.Footprint(f).Writes, p.sets.Footprint(f).Appends)
		u.summary.Writes = u.writes
	}
	p.units[f] = u
	return u
}

// buildUnit builds a graph until it takes nothing false for granted. It returns nil if that is too much work.
func (p *prover) buildUnit(config flow.Config) *unit {
	var handedOver []pointsto.Access
	for range maxRebuilds {
		g, err := flow.Build(config)
		if err != nil || p.ctx.Err() != nil {
			break
		}
		u := newUnit(g)
		shared := p.reviewSpawns(u)
		handedOver = append(handedOver, shared...)
		if !u.reviewSlices() && shared == nil {
			u.writes = handedOver
			u.sumUp()
			return u
		}
	}
	return nil
}

const tooMuchCode = "so much code"

// contain keeps too much work, or a fault of the prover's own, from costing more than the function
// that it was working on. It returns what then cannot be followed, or "".
func contain(work func()) (what string) {
	defer func() {
		if r := recover(); r == flow.ErrTooLarge { //nolint:errorlint // it is never wrapped
			what = tooMuchCode
		} else if r != nil {
			what = fmt.Sprintf("this function, through a fault of its own which please report (%v)", r)
		}
	}()
	work()
	return ""
}

func newUnit(g *flow.Graph) *unit {
	u := &unit{control: newControl(g), unresolved: map[*flow.Variable]bool{}, families: map[*flow.Variable]*family{}}
	u.domains = map[*flow.Term][]*flow.Term{}
	u.filledInTurn = map[*flow.Term]*flow.Term{}
	u.keyCells = map[*flow.Term][]*pointsto.Cell{}
	u.ahead = map[flow.Point][]bool{}
	u.relevant = relevance(u.control)
	for _, t := range u.relevant.terms {
		if t.IsMemory() {
			u.unresolved[t.Var] = true
		}
	}
	return u
}

func (p *prover) summarise(f *pointsto.Frame, isBody bool) *flow.Summary {
	if u := p.unit(f, isBody); u != nil {
		return &u.summary
	}
	return p.worstCase(f)
}

// worstCase sums up a frame by its footprint. That serves for a recursive call: the faults
// of the function are found in the activation that is inlined.
func (p *prover) worstCase(f *pointsto.Frame) *flow.Summary {
	footprint := p.sets.Footprint(f)
	s := &flow.Summary{Reads: footprint.Reads, Writes: footprint.Overwrites(), Panics: true, Stalls: true, TellsAddresses: true}
	for _, t := range p.children[f] {
		if t.Frame != nil && t.Frame != f {
			s.Reads = slices.Concat(s.Reads, p.sets.Footprint(t.Frame).Reads)
		}
	}
	for _, access := range footprint.Appends {
		s.Appends = append(s.Appends, access.Cell)
	}
	return s
}

// sumUp works out what the unit's callers, and other b-threads, need to know of it.
func (u *unit) sumUp() {
	s := &u.summary
	s.Wanted = u.Events.Wanted
	s.ForeignCalls = u.Events.ForeignCalls
	for _, mishap := range u.Events.Faults {
		if mishap.Kind != flow.Relock || !u.impossible(u.factsAt(mishap.Block)) {
			s.Faults = append(s.Faults, mishap.Fault)
		}
	}
	s.Faults = append(s.Faults, u.copiedReceivers()...)
	s.Locks = u.Events.Locks
	for _, t := range u.relevant.terms {
		u.sumUpTerm(t)
	}
	s.Reads = append(s.Reads, u.reads...)
	u.predicates = u.Events.Predicates
	u.offersForeign = u.Events.OffersForeign
	u.given = map[*pointsto.Cell]bool{}
	for _, read := range u.reads {
		u.given[read.Cell] = u.Owns(read.Cell)
	}
	for _, loop := range u.Events.MapLoops {
		if u.orderMatters(loop) {
			s.Chances = append(s.Chances, flow.Fault{Kind: flow.Order, What: "the order of a map", At: loop.At})
		}
	}
	for _, at := range u.differences {
		s.Chances = append(s.Chances, flow.Fault{Kind: flow.Overflow, What: "the order of a map", At: at})
	}
	s.Stalls = u.Events.Stalls || u.Irreducible != nil || slices.ContainsFunc(u.Loops, func(l *flow.Loop) bool { return u.counter(l) == nil })
	s.Panics = s.Panics || s.Stalls
	s.Comparator = u.comparator()
	u.writes = slices.Concat(u.writes, u.outsideAppends())
	for _, write := range slices.Concat(u.Footprint.Writes, u.Events.Writes) {
		if !u.Owns(write.Cell) || u.Given[write.Cell.Object] {
			u.writes = append(u.writes, write)
		}
	}
	u.writes = withoutRepeats(u.writes)
	s.Writes = u.writes
	for _, access := range u.Footprint.Appends {
		if !u.Footprint.Frames[access.Cell.Object.Frame] || u.Top.Shared {
			s.Appends = append(s.Appends, access.Cell)
		}
	}
}

func withoutRepeats(accesses []pointsto.Access) []pointsto.Access {
	seen := map[pointsto.Access]bool{}
	return slices.DeleteFunc(accesses, func(access pointsto.Access) bool {
		repeated := seen[access]
		seen[access] = true
		return repeated
	})
}

func (u *unit) sumUpTerm(t *flow.Term) {
	s := &u.summary
	switch t.Op {
	case flow.Chance:
		s.Chances = append(s.Chances, t.Aux.(flow.Fault))
	case flow.Sink:
		s.Panics = s.Panics || t.Aux == flow.Check || t.Aux == flow.Crash
	case flow.Peek:
		u.reads = append(u.reads, *t.Aux.(*[]pointsto.Access)...)
	case flow.Binary, flow.Select, flow.Has, flow.Tuple:
		s.TellsAddresses = s.TellsAddresses || slices.ContainsFunc(t.Args, func(arg *flow.Term) bool { return !arg.Many && len(arg.Cells) > 0 })
	case flow.Cap, flow.Beyond:
		s.Appends = append(s.Appends, t.Args[0].Cells...)
	case flow.Load:
		u.noteReads(t, t.Args[1].Cells)
	case flow.Deep:
		u.noteReads(t, u.Reach(t.Args[0]))
	case flow.Call:
		called := t.Aux.(*flow.Summary)
		s.Chances = append(s.Chances, called.Chances...)
		s.Appends = append(s.Appends, called.Appends...)
		s.Changes = append(s.Changes, called.Changes...)
		s.TellsAddresses = s.TellsAddresses || called.TellsAddresses
		if called.Child {
			s.Reads = append(s.Reads, called.Reads...)
		} else {
			u.reads = append(u.reads, called.Reads...)
		}
	}
}

// noteReads keeps the reads of memory that was made elsewhere. A function that calls or
// spawns itself may be given what it has made.
func (u *unit) noteReads(t *flow.Term, cells []*pointsto.Cell) {
	for _, c := range cells {
		read := pointsto.Access{Cell: c, Type: t.Type, Frame: t.At.Frame, Site: t.At.Instr}
		switch {
		case !c.Object.Mutable():
		case !u.Owns(c) || u.Given[c.Object]:
			u.reads = append(u.reads, read)
		case u.Top.Shared || u.IsBody || u.Reentered(c):
			u.summary.Reads = append(u.summary.Reads, read)
		}
	}
}

// volatileIn returns the cells that a frame makes and that others write behind its back:
// a goroutine, a predicate, or a b-thread that is not its own child.
func (p *prover) volatileIn(f *pointsto.Frame) map[*pointsto.Cell]bool {
	volatile := maps.Clone(p.background)
	footprint := p.sets.Footprint(f)
	for _, o := range p.sets.Made(f) {
		for _, predicate := range o.Predicates {
			theirs := p.sets.Footprint(predicate)
			for _, write := range theirs.Writes {
				volatile[write.Cell] = volatile[write.Cell] || !theirs.Frames[write.Cell.Object.Frame]
			}
		}
		for _, c := range o.Cells {
			for _, t := range p.threadsWriting[c] {
				isChild := len(t.Additions) > 0 && !slices.ContainsFunc(t.Additions, func(a *pointsto.Addition) bool { return !footprint.Frames[a.Frame] })
				volatile[c] = volatile[c] || t.Frame != f && t.Frame.Root != f.Root && !isChild
			}
		}
	}
	return volatile
}

// givenTo returns the objects that a spawned b-thread writes, and that its parent has made.
// The parent answers for its having them to itself.
func (p *prover) givenTo(body *pointsto.Frame) map[*pointsto.Object]bool {
	given := map[*pointsto.Object]bool{}
	if body.Parent == nil || body.Parent.Root.Kind != pointsto.Body {
		return given
	}
	for _, write := range p.sets.Footprint(body).Writes {
		if o := write.Cell.Object; o.Frame != nil && o.Frame.Root == body.Parent.Root {
			given[o] = true
		}
	}
	return given
}
