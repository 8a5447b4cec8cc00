package learn

import (
	"encoding/binary"
	"slices"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/engine/flat"
)

// place returns the local state of a real b-thread that has just come from from on e.
func (t *Tables) place(table *Table, thread *bthread.Thread, from *Local, e int32, past history) (*Local, error) {
	p := thread.Point()
	if err := t.Definition.Admits(table.Spec, p); err != nil {
		return nil, err
	}
	shape := t.shapeOf(table, thread)
	loop, err := t.enter(table, p, from, e)
	if err != nil {
		return nil, err
	}
	met := Local{Shape: shape, ID: int32(len(table.Locals)), values: t.valuesOf(p, loop), from: -1, event: e}
	if named(p) {
		shape.site.given = shape.site.given || !p.Free
		if l := t.lookUpOrName(table, met.values, shape); l != nil {
			shape.site.Merged = shape.site.Merged || p.Outcome == bthread.Synced
			t.reordered = t.reordered || !slices.Equal(l.Requests, shape.Requests)
			l.shortenRoute(from, e)
			return l, nil
		}
	}
	if from != nil {
		met.from = from.ID
	}
	var d detail
	if loop != nil {
		met.entry = loop.id
		d.trail = loop.trail
	}
	if !named(p) {
		if d.trail, err = t.pass(table, shape.site, from); err != nil {
			return nil, err
		}
	}
	if !past.isStep(from, e) {
		d.past = past
	}
	if d.past != (history{}) || !beginsRoundAlone(p) {
		d.route = routeTo(p, loop, from, e)
		t.details.add(d)
		met.extra = int32(t.details.len)
		t.bytes.Add(detailBytes + d.route.bytes())
	}
	return t.newLocal(met), nil
}

func named(p *bthread.Point) bool { return p.Outcome != bthread.Synced || p.Labelled }

// beginsRoundAlone reports whether all it takes to come to p is to restart the innermost
// loop from its value.
func beginsRoundAlone(p *bthread.Point) bool {
	n := len(p.Rounds)
	return p.Outcome == bthread.Synced && n > 0 && p.Rounds[n-1].Fresh && p.Rounds[n-1].Pending.Empty()
}

func (t *Tables) valuesOf(p *bthread.Point, loop *entry) (v values) {
	if loop != nil {
		v.round = t.packRound(loop, p.Rounds[loop.depth].Encoded)
	}
	if p.Outcome == bthread.Synced && p.Labelled {
		v.label = t.pack(p.Label)
	}
	if len(p.Shown) > 0 {
		v.shown = t.packIn(t.shown, p.Shown)
	}
	return v
}

// lookUpOrName returns the named local state with the given values and class of shape. If
// there is none, it notes that the table's next one is that.
func (t *Tables) lookUpOrName(table *Table, v values, shape *Shape) *Local {
	next := int32(len(table.Locals))
	if v.round != 0 { // most rounds have one named local state, which then takes no room in the map
		first := &t.values.Record(v.round).first
		if *first == 0 {
			*first = next + 1
			return nil
		}
		if l := table.Locals[*first-1]; l.values == v && sameClass(l.Shape, shape) {
			return l
		}
	}
	key := identity{v, shape.class.id, t.pack(asBytes(requestSets(shape.Requests, shape.Point.Tiers)))}
	if id, known := table.locals[key]; known {
		return table.Locals[id]
	}
	table.locals[key] = next
	t.bytes.Add(mapEntryBytes)
	return nil
}

func (t *Tables) newLocal(local Local) *Local {
	if local.common == nil {
		own := flat.New[Shape](&t.arena, 0)
		*own = *local.Shape
		own.answers = t.ownAnswers.add(answers{})
		local.Shape = own
		t.bytes.Add(answersBytes)
	}
	targets := len(local.Requests)
	if targets > maxAdjacent {
		targets = 0
	}
	l := flat.New[Local](&t.arena, targets)
	*l = local
	table := l.Table
	table.Locals = flat.Append(table.Locals, l)
	table.shows = table.shows || l.shown != 0
	if l.Point.Incomplete != "" {
		table.Incomplete = append(table.Incomplete, l)
	}
	table.growth = max(table.growth, l.Growth())
	t.bytes.Add(localBytes)
	return l
}

// An entry is one way of entering a Loop. A labelled one is known by its place, its
// label and the loops around it; any other by the step in which it happened.
type entry struct {
	id       int32
	depth    int // how many loops are around it
	labelled bool
	label    []byte
	// outer is the entry of the loop around it, which had outerValue.
	outer      *entry
	outerValue []byte
	trail      *trail
	// route reaches the loop, with one jump for each loop around it that began a
	// round in that step; ordinal is what its own jump then needs.
	route   route
	ordinal int
	paused  []*actor // at the start of one of its rounds
}

// at returns the entry, among loop and those around it, that has the given depth.
func (loop *entry) at(depth int) *entry {
	for loop.depth > depth {
		loop = loop.outer
	}
	return loop
}

// enter returns the entry of the innermost loop around p, which was reached from from on e.
func (t *Tables) enter(table *Table, p *bthread.Point, from *Local, e int32) (loop *entry, err error) {
	if p.Outcome != bthread.Synced {
		return nil, nil
	}
	for depth := 0; depth < len(p.Rounds) && err == nil; depth++ {
		if p.Rounds[depth].Entered {
			loop, err = t.entryInside(loop, table, p, from, e)
		} else {
			loop = from.loop().at(depth)
		}
	}
	return loop, err
}

// entryInside returns the entry of the loop that has been entered directly inside outer.
func (t *Tables) entryInside(outer *entry, table *Table, p *bthread.Point, from *Local, e int32) (_ *entry, err error) {
	loop := &entry{id: int32(len(t.entries)), outer: outer}
	outerID := int32(0)
	if outer != nil {
		outerID = outer.id
		loop.depth = outer.depth + 1
		loop.outerValue = slices.Clone(p.Rounds[outer.depth].Encoded)
		loop.trail = outer.trail
	}
	r := &p.Rounds[loop.depth]
	site := table.siteOf(r.Site)
	site.IsLoop = true
	if r.EntryLabelled {
		key := appendText(appendStack(nil, r.Site), r.Entry)
		key = appendText(binary.AppendUvarint(key, uint64(outerID)), loop.outerValue)
		if known := table.entries[string(key)]; known != nil {
			site.Merged = true
			return known, nil
		}
		table.entries[string(key)] = loop
	} else if loop.trail, err = t.pass(table, site, from); err != nil {
		return nil, err
	}
	loop.labelled = r.EntryLabelled
	loop.label = slices.Clone(r.Entry)
	loop.route = routeTo(p, outer, from, e)
	loop.ordinal = r.Ordinal
	t.entries = append(t.entries, loop)
	t.bytes.Add(entryBytes + 2*int64(len(loop.label)+len(loop.outerValue)) + loop.route.bytes())
	return loop, nil
}
