package flow

import (
	"encoding/binary"
	"fmt"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// An Op is what a term computes.
type Op uint8

// The operations. The comments give the arguments, and the type of Aux.
const (
	// The pinned ones.

	Phi     Op = iota // the value of Var at a join
	Param             // Input
	Initial           // memory as it is at the start
	Event             // the result of a Sync
	Carried           // a leaf of the value of a bp.Loop
	Chance            // what the world decides; Fault
	Fresh             // new memory: whether it is nil, its length, and what else it depends on; *Allocation
	Store             // memory, an address, a value
	Havoc             // memory, and what its Cells are overwritten by; whether only new instances are
	Call              // the inputs of a call that is not inlined; *Summary
	Sink              // what the outcome of a run depends on; SinkKind

	// The floating ones.

	Read    // the value of Var at a Point, until the graph is complete
	Const   // constant.Value, or nil for nil and for a column of zeros
	Static  // the address of a global, or a function; *pointsto.Object
	Unary   // token.Token
	Binary  // token.Token
	Convert // between numbers
	Min
	Max
	Apply  // a function of its arguments; any comparable name
	Part   // likewise, and a reference into its first arguments
	Tuple  // the leaves of a key
	All    // stands for its arguments; any comparable name
	Peek   // reads memory that is not owned; *[]pointsto.Access
	Deep   // a value and versions of memory: all that can be reached from the value
	Field  // a pointer; the offset in leaves
	Index  // an array's address or a slice, and an index
	Whole  // an array's address, as a slice; its length
	Slice  // a slice, two bounds within its length, and its new capacity or nil
	Beyond // likewise, with a bound that may be past its length
	Len    // of a slice, a string, or the column of a map's keys
	Cap
	IsNil
	Outside // an index and a length: whether the index is out of range
	Load    // memory, an address
	Select  // a column, an index or a key
	Update  // a column, an index or a key, a value
	Sub     // a column, two bounds
	Splice  // a column, two bounds, a column to put between them
	Concat  // two columns, and the length of the first
	Sorted  // a column, and what its order depends on; *Sort
	Insert  // a column of keys, a key, the key's leaf
	Remove  // a column of keys, a key
	Has     // a column of keys, a key
	Pick    // a column of keys, and how many were picked before; *MapLoop
	Box     // the leaves of a value in an interface; *pointsto.Object
	Unbox   // an interface; Component
	HasType // an interface; types.Type
	Closure // what it captures; *pointsto.Object
	Binding // a function; Component
	Runs    // a function; *ssa.Function
	Record  // what a clause, a set or an option is made of; Maker
	Noted   // the label so far, and the list of values added; *Occurrence
	With    // two lists of propositions or labels, as one
)

var opNames = strings.Fields(`Phi Param Initial Event Carried Chance Fresh Store Havoc Call Sink Read Const Static Unary Binary
	Convert Min Max Apply Part Tuple All Peek Deep Field Index Whole Slice Beyond Len Cap IsNil Outside Load Select Update Sub Splice
	Concat Sorted Insert Remove Has Pick Box Unbox HasType Closure Binding Runs Record Noted With`)

func (op Op) String() string { return opNames[op] }

// A Component is one leaf of the value in an interface, or of what a function captures.
type Component struct {
	Type types.Type
	Fn   *ssa.Function
	Leaf int
}

// An Input is one leaf of a parameter or a free variable of a graph's function.
type Input struct {
	Value ssa.Value
	Leaf  int
}

// A Maker is the function of package bp that made a Record, and its object.
type Maker struct {
	Name   string
	Object *pointsto.Object
	// Copied says that the arguments are the length and the column of the members.
	Copied bool
}

// A Shape is the type of a term. Type is nil for memory, and for terms that only sum up others.
type Shape struct {
	Type types.Type
	Many bool // it is a column of such values
}

// A Place is an instruction, as one chain of calls reaches it.
type Place struct {
	Frame *pointsto.Frame
	Instr ssa.Instruction
}

// A Point lies in a block, before the terms whose Index is at least its own.
type Point struct {
	Block *Block
	Index int
}

// Before reports whether every path to q passes p first.
func (p Point) Before(q Point) bool {
	if p.Block == q.Block {
		return p.Index < q.Index
	}
	return p.Block.Dominates(q.Block)
}

// later is the reverse of Before, for two points that are both before a third.
func (p Point) later(q Point) bool {
	return p.Block.Order > q.Block.Order || p.Block == q.Block && p.Index > q.Index
}

// atJoin is the Index of a block's phis.
const atJoin = -1

// A Term is a value. Outside this package, only settled terms are seen: see [Graph.Settle].
type Term struct {
	ID   int
	Op   Op
	Args []*Term
	Aux  any
	Shape
	// Cells are those that a reference may refer to.
	Cells []*pointsto.Cell
	// Var is the variable of a Phi, and the class of a version of memory.
	Var *Variable
	// Incoming has a value for each predecessor of the home block. It is set for a Phi,
	// and for a term that is worked out better on each way into the block than after it.
	Incoming []*Term
	Home     Point
	At       Place

	forward *Term // the term that it has turned out to be
	epoch   int   // in which it was last simplified
	visited int   // likewise for Settle
	settled bool
	loads   int // how deeply they nest in it
	laps    int // how often a term was followed back round a loop to make it
}

// Pinned reports whether t happens at a place, as opposed to being a function of its arguments.
func (t *Term) Pinned() bool { return t.Op <= Sink }

// Inputs returns the terms that t is computed from.
func (t *Term) Inputs() []*Term {
	if t.Incoming != nil {
		return t.Incoming
	}
	return t.Args
}

// IsMemory reports whether t is a version of a class of memory.
func (t *Term) IsMemory() bool { return t.Var != nil && t.Var.Cells != nil }

// Is reports whether t is a single value whose underlying type is a T.
func Is[T types.Type](t *Term) bool { return !t.Many && pointsto.Is[T](t.Type) }

// Value returns the value of a constant number, string or truth value, and otherwise nil.
func (t *Term) Value() constant.Value {
	value, _ := t.Aux.(constant.Value)
	return value
}

// Int returns the value of a constant integer.
func (t *Term) Int() (n int64, ok bool) {
	if v := t.Value(); v != nil && v.Kind() == constant.Int {
		return constant.Int64Val(v)
	}
	return 0, false
}

// Bool returns the value of a constant truth value.
func (t *Term) Bool() (value, ok bool) {
	if v := t.Value(); v != nil && v.Kind() == constant.Bool {
		return constant.BoolVal(v), true
	}
	return false, false
}

// IsZero reports whether t is nil, or a column of zeros.
func (t *Term) IsZero() bool { return t.Op == Const && t.Aux == nil }

func (t *Term) String() string {
	if t.Op == Const {
		return fmt.Sprint(t.Aux)
	}
	return fmt.Sprintf("%v#%d", t.Op, t.ID)
}

var (
	boolean  = Shape{Type: types.Typ[types.Bool]}
	integer  = Shape{Type: types.Typ[types.Int]}
	anything = Shape{Type: types.Universe.Lookup("any").Type()}
	opaque   = Shape{}
)

func shapeOf(leaf pointsto.Leaf) Shape { return Shape{leaf.Type, leaf.Many} }

func column(s Shape) Shape { return Shape{s.Type, true} }

// raw returns a new floating term, as it stands.
func (g *Graph) raw(op Op, shape Shape, aux any, args ...*Term) *Term {
	g.terms++
	t := &Term{ID: g.terms, Op: op, Args: args, Aux: aux, Shape: shape, At: g.at, Home: Point{g.Entry, atJoin}, laps: g.laps}
	t.Cells = g.cellsOf(t)
	return t
}

// A key is what makes two floating terms one.
type key struct {
	op    Op
	aux   any
	shape Shape
	args  [3]int32
	rest  string
}

// unique returns the one term with the given operation and simplified arguments.
func (g *Graph) unique(op Op, shape Shape, aux any, args ...*Term) *Term {
	k := key{op: op, aux: aux}
	switch op {
	case Const:
		k.shape = Shape{g.canonical(shape.Type), shape.Many}
		if aux != nil {
			k.aux = aux.(constant.Value).ExactString()
		}
	case Convert, Field:
		k.shape.Type = g.canonical(shape.Type)
	case Load:
		k.shape.Many = shape.Many
	}
	var rest []byte
	for i, arg := range args {
		if i < len(k.args) {
			k.args[i] = int32(arg.ID)
		} else {
			rest = binary.AppendUvarint(rest, uint64(arg.ID))
		}
	}
	k.rest = string(rest)
	if t := g.uniques[k]; t != nil {
		if t.forward == nil {
			t.epoch = g.epoch
		}
		return g.norm(t)
	}
	t := g.raw(op, shape, aux, args...)
	for _, arg := range args {
		if arg.Home.later(t.Home) {
			t.Home = arg.Home
		}
		t.loads = max(t.loads, arg.loads)
	}
	if op == Load {
		t.loads++
	}
	t.epoch = g.epoch
	g.uniques[k] = t
	return t
}

func (t *Term) find() *Term {
	for t.forward != nil {
		t = t.forward
	}
	return t
}

// canonical returns one type for all that are identical to t.
func (g *Graph) canonical(t types.Type) types.Type {
	if _, basic := t.(*types.Basic); t == nil || basic {
		return t
	}
	if c, ok := g.types.At(t).(types.Type); ok {
		return c
	}
	g.types.Set(t, t)
	return t
}

// cellsOf works out what a new term may refer to.
func (g *Graph) cellsOf(t *Term) (cells []*pointsto.Cell) {
	if t.Op != Field && (t.Type == nil || !pointsto.IsReference(t.Type)) {
		return nil
	}
	switch t.Op {
	case Static, Box, Closure:
		return t.Aux.(*pointsto.Object).Cells[:1]
	case Record:
		return t.Aux.(Maker).Object.Cells[:1]
	case Part:
		return t.Aux.(*part).cells
	case Index, Whole, Slice, Beyond, Select, Sub, Sorted, Remove, Pick:
		return t.Args[0].Cells
	case Concat:
		return union(t.Args[0].Cells, t.Args[1].Cells)
	case Update, Insert, Splice:
		return union(t.Args[0].Cells, t.Args[len(t.Args)-1].Cells)
	case Field:
		for _, c := range t.Args[0].Cells {
			cells = append(cells, c.At(t.Aux.(int)))
		}
	case Load:
		for _, c := range t.Args[1].Cells {
			cells = union(cells, c.Holds.Cells())
		}
	case Unbox, Binding:
		component := t.Aux.(Component)
		for _, c := range g.Sets.Boxes(t.Args[0].Cells) {
			switch o := c.Object; {
			case o.Vague():
				cells = union(cells, o.Cells)
			case o.Kind == pointsto.Closure && o.Fn == component.Fn, o.Kind == pointsto.Box && t.Op == Unbox && types.Identical(o.Type, component.Type):
				cells = union(cells, c.At(component.Leaf).Holds.Cells())
			}
		}
	}
	return cells
}

// A part is the Aux of a Part.
type part struct{ cells []*pointsto.Cell }

func union(a, b []*pointsto.Cell) []*pointsto.Cell {
	if len(a) == 0 {
		return b
	}
	a = slices.Clip(a)
	for _, c := range b {
		if !slices.Contains(a, c) {
			a = append(a, c)
		}
	}
	return a
}

// Intersect reports whether two lists have a cell in common.
func Intersect(a, b []*pointsto.Cell) bool {
	return slices.ContainsFunc(a, func(c *pointsto.Cell) bool { return slices.Contains(b, c) })
}
