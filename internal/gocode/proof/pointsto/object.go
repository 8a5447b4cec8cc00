package pointsto

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// A Kind is a kind of Object.
type Kind uint8

// The kinds. Only the first three can change.
const (
	Variable Kind = iota // also the array behind a slice
	Map
	Channel
	Box     // the value in an interface
	Closure // its cells are the variables that it captures
	Record  // a clause, a set or an option; its one cell refers to all that it was made from

	// There is one object of each of the rest, and a Library for each outlet, with one cell for all its fields.

	External // whatever code without source has made or been given
	Library  // what the standard library has made, and holds nothing of the user's
	Event    // any event that is offered anywhere
	Foreign  // an event of a type that is not known
)

// An Object stands for all the memory that one instruction allocates in one frame.
type Object struct {
	Kind  Kind
	Cells []*Cell
	// Type is that of a reference to the object or, for a Box, of the value in it.
	Type  types.Type
	Frame *Frame    // nil for a global
	Site  ssa.Value // nil if several share the object

	Fn         *ssa.Function // of a Closure
	Role       library.Role  // of a Record
	Predicates []*Frame      // of a Record
	// Ranked says that a Record is a clause whose place among the others counts.
	Ranked bool
	// Unfollowed says that a Record has a predicate whose code is not known.
	Unfollowed bool
	madeBy     *invocation // the call of package bp or of the library, if one has made it
	onceFrame  *Frame      // of a Closure that is given to that

	behind  *Set     // of an outlet
	servers []*Frame // in which outlets call a Box or a Closure
	// Printers are the methods that package fmt calls on a Box that is an event.
	Printers []*Thread
	// forks are the appends to an array whose result does not take the place of their operand.
	forks []ssa.Instruction
	// closers are the calls that close a Channel.
	closers []start

	Escaped bool // code without source has it
	// Roomy says that a slice of this array may have spare capacity, Cut that the
	// spare part may belong to another slice, and Shifted that one may start past 0.
	Roomy, Cut, Shifted bool
}

// Mutable reports whether the object's cells can be written.
func (o *Object) Mutable() bool { return o.Kind <= Channel || o.Kind == External || o.Kind == Library }

// Vague reports whether the object stands for memory of any type.
func (o *Object) Vague() bool { return o.Kind >= External }

// A Cell is one leaf of an object. A reference to an object, or to a part of one, is a
// reference to its first cell.
type Cell struct {
	Leaf
	ID     int
	Object *Object
	Index  int
	Holds  *Set // nil unless the leaf is a reference
}

// At returns the cell that lies offset leaves further on.
func (c *Cell) At(offset int) *Cell {
	cells := c.Object.Cells
	return cells[min(c.Index+offset, len(cells)-1)]
}

func (a *Analysis) newObject(kind Kind, t types.Type, leaves []Leaf, f *Frame, site ssa.Value) *Object {
	o := &Object{Kind: kind, Type: t, Frame: f, Site: site}
	if len(leaves) == 0 {
		leaves = []Leaf{{Type: types.Typ[types.Bool]}}
	}
	for i, leaf := range leaves {
		a.cells++
		c := &Cell{Leaf: leaf, ID: a.cells, Object: o, Index: i}
		if IsReference(leaf.Type) {
			c.Holds = new(Set)
		}
		o.Cells = append(o.Cells, c)
	}
	return o
}

var anyLeaf = []Leaf{{Type: types.Typ[types.UnsafePointer], Many: true}}

func (a *Analysis) newMarker(kind Kind) *Cell {
	c := a.newObject(kind, nil, anyLeaf, nil, nil).Cells[0]
	c.Object.Roomy = true
	if kind != Event {
		a.add(c.Holds, c)
	}
	return c
}

// allocate returns a new object for a reference of type t to refer to.
func (a *Analysis) allocate(t types.Type, f *Frame, site ssa.Value) *Object {
	kind := Variable
	switch t.Underlying().(type) {
	case *types.Map:
		kind = Map
	case *types.Chan:
		kind = Channel
	}
	return a.newObject(kind, t, a.Target(t), f, site)
}

// Keys returns the cells of a map's keys, and nil for any other object.
func (a *Analysis) Keys(o *Object) []*Cell {
	if o.Kind != Map {
		return nil
	}
	return o.Cells[:len(a.Leaves(o.Type.Underlying().(*types.Map).Key()))]
}

// content returns the sets that an object's cells hold.
func (o *Object) content() (v Value) {
	for _, c := range o.Cells {
		v = append(v, c.Holds)
	}
	return v
}

// A Set is the cells that one reference may refer to. While the analysis runs it only grows.
type Set struct {
	cells  []*Cell
	index  map[*Cell]bool // once there are many
	passed int            // so many cells have reached the supersets and the watchers

	supersets []*Set
	watchers  []func(*Cell)
}

// Cells lists the set. The result must not be changed.
func (s *Set) Cells() []*Cell {
	if s == nil {
		return nil
	}
	return s.cells
}

// A Value has a set for each leaf that is a reference, and nil for every other.
type Value []*Set

func (a *Analysis) newValue(t types.Type) Value {
	leaves := a.Leaves(t)
	v := make(Value, len(leaves))
	for i, leaf := range leaves {
		if IsReference(leaf.Type) {
			v[i] = new(Set)
		}
	}
	return v
}

const fewCells = 12

func (a *Analysis) add(s *Set, c *Cell) {
	if s == nil || s.index[c] || s.index == nil && slices.Contains(s.cells, c) {
		return
	}
	if s.passed == len(s.cells) {
		a.grown = append(a.grown, s)
	}
	s.cells = append(s.cells, c)
	switch {
	case s.index != nil:
		s.index[c] = true
	case len(s.cells) > fewCells:
		s.index = map[*Cell]bool{}
		for _, c := range s.cells {
			s.index[c] = true
		}
	}
}

// flow makes to a superset of from.
func (a *Analysis) flow(to, from *Set) {
	if to == nil || from == nil || to == from {
		return
	}
	from.supersets = append(from.supersets, to)
	for _, c := range from.cells[:from.passed] {
		a.add(to, c)
	}
}

func (a *Analysis) assign(to, from Value) {
	for i := range min(len(to), len(from)) {
		a.flow(to[i], from[i])
	}
}

func (a *Analysis) fill(v Value, c *Cell) {
	for _, s := range v {
		a.add(s, c)
	}
}

// watch calls f once with each cell that is, or comes to be, in s.
func watch(s *Set, f func(*Cell)) {
	if s == nil {
		return
	}
	s.watchers = append(s.watchers, f)
	for _, c := range s.cells[:s.passed] {
		f(c)
	}
}

// pass hands on the new cells of s.
func (a *Analysis) pass(s *Set) {
	for s.passed < len(s.cells) {
		c, supersets, watchers := s.cells[s.passed], s.supersets, s.watchers
		s.passed++
		for _, to := range supersets {
			a.add(to, c)
		}
		for _, f := range watchers {
			f(c)
		}
		a.work += 1 + len(supersets) + len(watchers)
	}
}

// load makes to hold what the cells from offset on hold, in whatever pointer refers to.
func (a *Analysis) load(to Value, pointer *Set, offset int) {
	if !slices.ContainsFunc(to, isSet) {
		return
	}
	watch(pointer, func(c *Cell) {
		for i, s := range to {
			a.flow(s, c.At(offset+i).Holds)
		}
	})
}

func (a *Analysis) store(pointer *Set, offset int, from Value) {
	if !slices.ContainsFunc(from, isSet) {
		return
	}
	watch(pointer, func(c *Cell) {
		for i, s := range from {
			if c.Object.Vague() {
				a.flow(a.escaped[atOnce], s)
				a.add(c.Holds, a.external)
			} else {
				a.flow(c.At(offset+i).Holds, s)
			}
		}
	})
}

func isSet(s *Set) bool { return s != nil }

// watchBoxes is watch for an interface, in which Event stands for every offered event.
func (a *Analysis) watchBoxes(s *Set, f func(*Cell)) {
	watch(s, func(c *Cell) {
		if c == a.event {
			watch(a.events, f)
		} else {
			f(c)
		}
	})
}

// Boxes returns the cells with Event replaced by every offered event.
func (a *Analysis) Boxes(cells []*Cell) []*Cell {
	i := slices.Index(cells, a.event)
	if i < 0 {
		return cells
	}
	return slices.Concat(cells[:i], cells[i+1:], a.events.cells)
}

// AnyEvent returns the cells that the result of a Sync refers to.
func (a *Analysis) AnyEvent() []*Cell { return a.event.Object.Cells }

// PanicValues returns the cells that the result of recover refers to.
func (a *Analysis) PanicValues() []*Cell {
	return append(slices.Clip(a.escaped[never].cells), a.library)
}
