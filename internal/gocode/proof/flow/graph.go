package flow

import (
	"errors"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// A Config says what to build a graph of, and how.
type Config struct {
	Sets *pointsto.Analysis
	Top  *pointsto.Frame
	// IsBody says that Top is a b-thread's body. If not, its results are sinks, and so is
	// what it stores in its caller's memory.
	IsBody bool
	// Summarise sums up a function that is not inlined, or the body of a spawned b-thread.
	Summarise func(f *pointsto.Frame, isBody bool) *Summary

	// Drained reports whether a goroutine is sure to take all that is sent on a channel.
	Drained func(channel *pointsto.Object) bool

	// Given objects are owned, though they were made elsewhere. Volatile cells are not.
	Given    map[*pointsto.Object]bool
	Volatile map[*pointsto.Cell]bool
	// IsRecord reports whether a cell is written during a check by something that has not made it.
	// Background has those that a goroutine or a callback writes.
	IsRecord   func(*pointsto.Cell) bool
	Background map[*pointsto.Cell]bool

	// An append is taken to copy its slice, and a bound to be within a slice's length, except
	// as follows. Aliased arrays may be written by an append. At the places in SeesCapacity,
	// an append's effect depends on the capacity, or a bound may be past the length.
	Aliased      map[*pointsto.Object]bool
	SeesCapacity map[Place]bool
}

// A Graph is one function, with what it calls inlined.
type Graph struct {
	Config
	Footprint *pointsto.Footprint
	Entry     *Block
	Blocks    []*Block // in Order
	Loops     []*Loop  // inner ones first
	// Irreducible lists the blocks that begin a cycle which can also be entered elsewhere.
	Irreducible []*Block
	Params      []*Term
	Events      Lists

	at        Place // for the terms that are being made
	laps      int   // likewise
	terms     int
	steps     int // see Spend
	epoch     int
	uniques   map[key]*Term
	types     typeutil.Map
	variables []*Variable
	leaders   map[*pointsto.Cell]*pointsto.Cell
	members   map[*pointsto.Cell][]*pointsto.Cell // by leader
	classes   map[*pointsto.Cell]*Variable        // by leader
	reaches   map[*Term][]*pointsto.Cell
	reentered []*pointsto.Cell // see Reentered
	unbound   *Term            // what a function does not capture
	nowhere   *Term            // the version of memory that is not owned

	allocations map[*pointsto.Object][]*Term
}

// Lists has what happens in a graph, beyond the flow of values. Their terms are not settled.
type Lists struct {
	Stops    []*Stop
	Labels   []*Occurrence
	Rounds   []*Round
	Spawns   []*Spawn
	MapLoops []*MapLoop
	Appends  []*Term // each a Fresh
	Spreads  []Spread
	Reslices []*Reslice
	Uses     []*Use // of owned memory
	Faults   []*Mishap
	// Unseen are the calls that may sync, and are not inlined.
	Unseen []*Occurrence
	// Predicates are those that it may run.
	Predicates []*pointsto.Frame
	// Wanted lists the packages whose source would help.
	Wanted []string
	// Calls and offers of events whose type is not known.
	ForeignCalls  []Place
	OffersForeign bool
	LocksThread   bool
	// Locks are the mutexes that it may lock.
	Locks []*pointsto.Cell
	// Stalls says that it may end the goroutine or the process, or call something that may never return.
	Stalls bool
	// Offers are the boxes of the events in its clauses.
	Offers []*pointsto.Cell
	// Writes are those of calls that are not inlined, to memory that these do not have to themselves.
	Writes []pointsto.Access
	// Overwritten are the cells that an append may write in such a call, or in a spawned b-thread.
	Overwritten []*pointsto.Cell
	// Uncopied are the calls of the library whose receiver must be no copy.
	Uncopied []*Use
}

// An Activation is one inlined call.
type Activation struct {
	Frame  *pointsto.Frame
	Parent *Activation
	Site   ssa.CallInstruction // in Parent
	// AfterPanic says that it is a deferred call which a panic runs.
	AfterPanic bool
	// Values has the leaves of each value, and Points the place of each instruction.
	Values map[ssa.Value][]*Term
	Points map[ssa.Instruction]Point

	heads   map[*ssa.BasicBlock]*Block
	phis    map[*ssa.Phi][]*Variable
	ranges  map[*ssa.Range]*MapLoop
	exit    func(results []*Term) // goes on after a return
	defers  []*deferred
	landed  bool   // what follows a panic is being built
	landing *Block // where a panic goes, or nil if it ends the b-thread at once
}

// An Occurrence is an instruction in one activation.
type Occurrence struct {
	Point
	In   *Activation
	Site ssa.CallInstruction
	// Round is that of the innermost bp.Loop around it, or nil.
	Round *Round
}

// Place returns the instruction and its frame.
func (o Occurrence) Place() Place { return Place{o.In.Frame, o.Site} }

// A Stop is a place where the checker may take two states for one: a Sync, or the entry of a bp.Loop.
type Stop struct {
	Occurrence
	// Label is the label that is pending: a Noted, nil, or a join of such.
	Label *Term
	// Fresh says whether its Round began since the last Sync.
	Fresh *Term
	// Enters is the loop, for an entry.
	Enters *Round

	// The rest is for a Sync.
	Clauses *Term
	Shown   *Term // like Label
	Marks   []*Term
	// HoldsLock and HoldsThread say whether a mutex is held, and whether the goroutine is locked to its thread.
	HoldsLock, HoldsThread *Term

	watch    *Term // the sink for what its predicates read
	watched  []*pointsto.Cell
	compares bool // they may tell addresses apart
}

// A Round is the body of a bp.Loop.
type Round struct {
	Entry *Stop
	// Start is where each round begins, after Value has been set.
	Start Point
	Value []*Term
	// Sources has, for each leaf of the value, those that it is taken from.
	Sources [][]*Term

	fresh, unsynced *Variable
}

// A Spawn is a call of Spawn.
type Spawn struct {
	Occurrence
	Threads []*pointsto.Thread
	Body    *Term
}

// A MapLoop is a range over a map or a string.
type MapLoop struct {
	At Place
	// Next is where the next key is picked, and More says whether there is one.
	Next Point
	More *Term
	// Key has the leaves of the key, and Keys is the column of keys at Next.
	Key  []*Term
	Keys *Term

	position *Variable
	over     *Term
	first    []*Term // the columns of keys when the loop began
}

// An Allocation is the Aux of a Fresh.
type Allocation struct {
	// Base is the slice that was appended to, or nil.
	Base *Term
	// Real has the arrays that an append may really return.
	Real []*pointsto.Cell
	// Added is how many elements are appended.
	Added *Term
	// Overwrites says that the elements of Base change too, if there is room.
	Overwrites bool
	// Aliased says that it need not be new memory.
	Aliased bool
	Done    Point // where its content has been stored

	capacity *Term
}

// A Spread copies many elements of a slice or a map at once, and leaves them where they were too.
type Spread struct {
	Of *Term
	// Into is the result of an append or a Clone, and nil for any other call.
	Into *Term
}

// A Reslice is a slice expression with an upper bound.
type Reslice struct {
	Point
	At       Place
	Of, High *Term
}

// A Use is a read or a write of owned memory, as the source has it.
type Use struct {
	Point
	At Place
	// Address is nil if it is not known.
	Address *Term
	Cells   []*pointsto.Cell
	// Value is what is written, or read. It is nil if it is not known.
	Value        *Term
	Write, Fills bool // Fills: it gives new memory its first content
}

// A FaultKind is a way in which a b-thread may not be a function of its events.
type FaultKind uint8

// The kinds of fault.
const (
	World      FaultKind = iota // the clock, a random number, I/O or a channel decides
	Order                       // the order of a map does
	Unfollowed                  // there is code that cannot be followed
	Overflow                    // the order of a map decides, if the subtraction in a comparator overflows
	Send                        // a send on a channel may never end
	Writer                      // what is behind a log may panic, or never return
	Relock                      // a mutex may be locked twice
)

// A Fault is a FaultKind at a place.
type Fault struct {
	Kind FaultKind
	What string // such as "the clock (time.Now)"
	At   Place
	// Cause is the function that is at fault, if that is not at the place.
	Cause *ssa.Function
	// Outside says that it comes of a value from code with no source.
	Outside bool
}

// A Mishap is a fault that counts wherever its block can be reached.
type Mishap struct {
	Fault
	Block *Block
}

// A Summary is what a caller needs to know of a function that it does not inline.
type Summary struct {
	// Reads are those that its outcome depends on, of memory that it did not make.
	Reads []pointsto.Access
	// Writes are those that others may see.
	Writes []pointsto.Access
	// Changes has the cells that the b-threads which it spawns may write.
	Changes []*pointsto.Cell
	// Panics says that it may not return.
	Panics bool
	// Stalls says that it may fail to in some other way than by a panic, which package fmt would recover from.
	Stalls bool
	// Locks is as in Lists.
	Locks []*pointsto.Cell
	// TellsAddresses says that it may compare two references.
	TellsAddresses bool
	// Appends has the arrays of its caller's that it may append to, or see the capacity of.
	Appends []*pointsto.Cell
	// Chances are faults if its outcome matters, and Faults in any case.
	Chances, Faults []Fault
	Wanted          []string
	// ForeignCalls is as in Lists.
	ForeignCalls []Place
	// Comparator is set if it does nothing but put two values in order.
	Comparator *Comparator

	// These are set only for the Aux of a Call.
	Sort  *Sort
	Child bool // it is a spawned b-thread, which answers for its own reads
}

// A Comparator is a function that is a lexicographic order.
type Comparator struct {
	// Leaves is how many leaves are the same in two values that it takes for equal.
	Leaves int
	// Indexed has the slices that it looks into, if it is given two indices.
	Indexed []ssa.Value
	// Difference is a subtraction that stands for a comparison and may overflow, or nil.
	Difference *Place
}

// A Sort is the Aux of a Sorted.
type Sort struct {
	// Total says that the result does not depend on the order that the elements had, unless Difference overflows.
	Total      bool
	Difference *Place
}

// A SinkKind says what a Sink is.
type SinkKind uint8

// The kinds of sink.
const (
	Outcome SinkKind = iota // anything that the checker sees
	Clauses                 // those of a Sync
	Check                   // its argument says whether the b-thread panics
	Crash                   // the b-thread panics
)

// ErrTooLarge is the error of a function that is too much work to follow.
var ErrTooLarge = errors.New("it calls too much code to follow")

// maxSteps is some seconds' worth, and far more than any b-thread of the examples and benchmarks needs.
const maxSteps = 50_000_000

// Spend counts a step of the work on a graph. Past a bound on the steps or on the terms, it panics
// with ErrTooLarge, so that no input keeps the proof from ending.
func (g *Graph) Spend() {
	g.steps++
	if g.steps > maxSteps || g.terms > 2*maxTerms {
		panic(ErrTooLarge)
	}
}

// Build returns the graph of a function, settled.
func Build(c Config) (*Graph, error) {
	g := &Graph{
		Config: c, Footprint: c.Sets.Footprint(c.Top), Entry: new(Block), epoch: 1, uniques: map[key]*Term{},
		classes: map[*pointsto.Cell]*Variable{}, reaches: map[*Term][]*pointsto.Cell{}, allocations: map[*pointsto.Object][]*Term{},
	}
	g.Blocks = []*Block{g.Entry}
	g.nowhere = g.raw(Initial, opaque, nil)
	g.unbound = g.Zero(untyped)
	g.classify()
	if !newBuilder(g).build() {
		return nil, ErrTooLarge
	}
	g.order()
	g.placePhis()
	g.settleAll()
	g.watchPredicates()
	return g, nil
}
