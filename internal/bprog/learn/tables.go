package learn

import (
	"sync/atomic"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/selection"
	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/lts/trace"
)

// Limits tell a b-thread with endless states from a large one.
type Limits struct {
	Passes     int // of one Sync with no label in between
	Unlabelled int // states at one Sync
}

// Tables hold what is known of one program.
type Tables struct {
	Host       *bthread.Host
	Definition bthread.Definition
	// Events is the alphabet so far, in the order of discovery. An event is known
	// by its index.
	Events []any
	// Threads has the program's b-threads in order, and then one table for each way
	// in which a b-thread was spawned.
	Threads []*Table
	// OnLongHistory, if not nil, is called when a b-thread has often passed one place with no label. Its error ends the learning.
	OnLongHistory func(*Table) error

	limits    Limits
	listeners [][]int32
	reordered bool
	addresses bool // some event holds a pointer
	observer  func(Question) error
	ids       map[any]int32
	given     []any       // by event: as a b-thread is given it
	followers []int32     // by event: the one that was last requested after it
	setKeys   map[any]int // the numbers of the keys of Keyed sets
	forms     int
	entries   []*entry // by number; the first is nil, for no loop
	live      liveActors
	statuses  map[*Local]trace.Status // those that have been asked for
	sweeper   sweeper
	storage
	key      []byte // scratch memory
	requests []int32
	restart  [1]bthread.Jump
	bytes    atomic.Int64
}

// A Table is one b-thread's local states, and the steps between them.
type Table struct {
	Spec  *bthread.Spec
	Index int
	// First is the b-thread's start. Its Next is Locals[0].
	First  Step
	Locals []*Local
	// Owes means that one of its forms has debts.
	Owes bool
	// Origin is nil for the program's own b-threads.
	Origin *Origin
	// Incomplete lists the local states that are marked so.
	Incomplete []*Local

	tables *Tables
	// steps has the targets that have no place beside their local state. spawned and
	// pasts have more on the few steps that need it.
	steps    map[pair]int32
	spawned  map[pair][]*Table
	pasts    map[pair]history // by which a step was learned, unless by its local state's own
	forms    map[string]*Form
	recent   []*Form            // the last few that were looked up
	locals   map[identity]int32 // the named ones, but for the first of each round
	entries  map[string]*entry
	sites    map[string]*Site
	siteList []*Site
	listens  selection.Bits
	asked    int  // answers worked out ahead of need
	lazy     bool // too many of those: ask only on need, and listen to everything
	shows    bool
	growth   int // the highest Local.Growth
}

// An Origin is the step in which a b-thread was spawned. Two spawned b-threads are
// copies of one another only if they have the same origin: nothing less shows that
// their bodies captured the same values.
type Origin struct {
	Parent     *Table
	Generation int // 1 for a child of one of the program's own

	from   *Local // nil for the parent's start
	event  int32
	unborn *bthread.Spec // a body that has not run, or nil
}

type pair struct{ local, event int32 }

// A Step is what an event that wakes a b-thread leads to.
type Step struct {
	Next    *Local
	Spawned []*Table
}

// New returns empty tables, whose b-threads run under a checking host. The caller
// must call Start and Close inside host.Do.
func New(host *bthread.Host, d bthread.Definition, limits Limits) *Tables {
	t := &Tables{Host: host, Definition: d, limits: limits, ids: map[any]int32{}, entries: []*entry{nil}}
	t.init()
	t.live.init(len(d.Specs))
	for _, spec := range d.Specs {
		t.newTable(spec, nil)
	}
	return t
}

// Start learns where each of the program's own b-threads begins.
func (t *Tables) Start() error {
	for _, table := range t.Own() {
		if _, err := t.Begin(table); err != nil {
			return err
		}
	}
	return nil
}

// Own implements Reader.
func (t *Tables) Own() []*Table { return t.Threads[:len(t.Definition.Specs)] }

// Close stops the coroutines that were kept for further learning.
func (t *Tables) Close() { t.live.stopAll() }

// Bytes estimates the tables' memory. It may be called at any time.
func (t *Tables) Bytes() int64 { return t.bytes.Load() }

// Listeners implements Reader.
func (t *Tables) Listeners() [][]int32 { return t.listeners }

// Reordered reports whether a local state has been met with its requests in two
// orders. Which order stands then depends on which was learned first.
func (t *Tables) Reordered() bool { return t.reordered }

// Rough sizes on Go's heap, with their share of the maps that hold them.
const (
	tableBytes    = 1000
	formBytes     = 1200
	shapeBytes    = 12
	answersBytes  = 100
	localBytes    = 16
	detailBytes   = 120
	jumpBytes     = 200
	entryBytes    = 500
	mapEntryBytes = 50
	eventBytes    = 150
	questionBytes = 80
)

func (t *Tables) newTable(spec *bthread.Spec, origin *Origin) *Table {
	table := &Table{
		Spec: spec, Index: len(t.Threads), Origin: origin, tables: t,
		steps: map[pair]int32{}, forms: map[string]*Form{}, locals: map[identity]int32{},
		entries: map[string]*entry{}, sites: map[string]*Site{},
	}
	t.Threads = append(t.Threads, table)
	t.bytes.Add(tableBytes)
	return table
}

// Intern returns the number of a valid event, adding it to the alphabet if it is new.
func (t *Tables) Intern(event any) int32 {
	id, known := t.ids[event]
	if !known {
		id = int32(len(t.Events))
		t.ids[event] = id
		t.Events = append(t.Events, event)
		t.given = append(t.given, value.WithoutNegativeZero(event))
		t.listeners = append(t.listeners, nil)
		t.followers = append(t.followers, 0)
		t.addresses = t.addresses || value.AddressIn(event) != nil
		t.bytes.Add(eventBytes + value.Weight(event))
		for _, table := range t.Own() {
			if table.lazy {
				t.listen(table, id)
			}
		}
	}
	return id
}

func (t *Tables) listen(table *Table, e int32) {
	if table.Origin != nil {
		return
	}
	table.listens = table.listens.Fit(int(e) + 1)
	if !table.listens.Has(e) {
		table.listens.Put(e, true)
		t.listeners[e] = append(t.listeners[e], int32(table.Index))
		t.bytes.Add(24)
	}
}

// Shows reports whether any of the local states so far shows something.
func (table *Table) Shows() bool { return table.shows }

// Generation is 0 for one of the program's own b-threads, and 1 for a child of one.
func (table *Table) Generation() int {
	if table.Origin == nil {
		return 0
	}
	return table.Origin.Generation
}
