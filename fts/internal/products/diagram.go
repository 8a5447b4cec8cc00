package products

import (
	"context"
	"fmt"
	"runtime"

	"github.com/dalzilio/rudd"

	"github.com/plait-go/plait/fts/feature"
)

// A Set is a BDD. Two Sets of one Space are equal only if they are the same
// function; different ones may still hold the same valid products.
type Set int32

// None and Any are the constant functions.
const (
	None Set = 0
	Any  Set = 1
)

// A diagram is a table of BDDs that stops at a limit or when its context ends.
//
// rudd does the work, and two of its habits shape this file. It frees nodes from
// finalizers, which race with its own counting, so every result is pinned and a
// Set is a plain number. And nothing stops one of its operations once begun, so
// it is handed only operands whose result cannot be huge.
type diagram struct {
	ctx   context.Context
	bdd   *rudd.BDD
	limit int
	nodes []node // by Set; read from rudd when first needed
	stamp uint32 // of the current traversal
	ticks uint
	// splits counts against the limit too: large operands cost time even where they
	// make no new node.
	splits int
	// recent spares a call to rudd, which costs a finalizer, for an operation that is
	// repeated. Most are: many transitions share a guard and a set.
	recent [1 << recentBits]operation
}

type operation struct {
	op           rudd.Operator
	a, b, result Set
}

type node struct {
	level     int32
	low, high Set // equal until the node is read
	size      int32
	stamp     uint32
}

const (
	// rudd gets two operands whole if both have at most mediumSize nodes, or one
	// has at most smallSize.
	smallSize  = 16
	mediumSize = 512
	pollEvery  = 256
	recentBits = 11
)

func newDiagram(ctx context.Context, variables, limit int) *diagram {
	bdd, err := rudd.New(max(variables, 1), rudd.Nodesize(2*variables+1024), rudd.Cachesize(512), rudd.Cacheratio(25))
	if err != nil {
		stop(fmt.Errorf("%d features: %w", variables, err))
	}
	leaf := node{level: int32(variables)}
	return &diagram{ctx: ctx, bdd: bdd, limit: limit + 2*variables, nodes: []node{leaf, leaf}}
}

// Poll stops the computation if the context has ended. It is cheap.
func (d *diagram) Poll() {
	if d.ticks++; d.ticks%pollEvery == 0 {
		stopIfDone(d.ctx)
	}
}

func handle(s Set) rudd.Node {
	n := int(s)
	return &n
}

// pin keeps a result for good. As nothing is freed, its number is a measure of the table.
func (d *diagram) pin(n rudd.Node) Set {
	if n == nil {
		stop(fmt.Errorf("BDD library: %s", d.bdd.Error()))
	}
	if *n > int(Any) {
		runtime.SetFinalizer((*int)(n), nil)
	}
	if missing := *n + 1 - len(d.nodes); missing > 0 {
		d.checkLimit(*n)
		d.nodes = append(d.nodes, make([]node, missing)...)
	}
	d.Poll()
	return Set(*n)
}

func (d *diagram) checkLimit(nodes int) {
	if nodes > d.limit {
		stop(ErrTooLarge)
	}
}

// at returns a node. The level of a constant is below that of every variable.
func (d *diagram) at(s Set) node {
	if n := d.nodes[s]; s <= Any || n.low != n.high {
		return n
	}
	h := handle(s)
	level, low, high := int32(d.bdd.Label(h)), d.pin(d.bdd.Low(h)), d.pin(d.bdd.High(h))
	n := &d.nodes[s]
	n.level, n.low, n.high = level, low, high
	return *n
}

// firstVisit reports whether the current traversal meets s for the first time.
func (d *diagram) firstVisit(s Set) bool {
	first := d.nodes[s].stamp != d.stamp
	d.nodes[s].stamp = d.stamp
	return first
}

// size returns the number of nodes of s, or some number above mediumSize.
func (d *diagram) size(s Set) int32 {
	if d.nodes[s].size == 0 {
		d.stamp++
		size := d.countNodes(s, 0)
		d.nodes[s].size = size
	}
	return d.nodes[s].size
}

func (d *diagram) countNodes(s Set, sum int32) int32 {
	if s <= Any || sum > mediumSize || !d.firstVisit(s) {
		return sum
	}
	n := d.at(s)
	return d.countNodes(n.high, d.countNodes(n.low, sum+1))
}

func (d *diagram) variable(level int32) Set { return d.pin(d.bdd.Ithvar(int(level))) }

// branch returns the node of a variable that is above all those of low and high.
func (d *diagram) branch(level int32, low, high Set) Set {
	if low == high {
		return low
	}
	return d.pin(d.bdd.Ite(d.bdd.Ithvar(int(level)), handle(high), handle(low)))
}

// Not returns the complement of a.
func (d *diagram) Not(a Set) Set {
	if a <= Any {
		return Any - a
	}
	return d.pin(d.bdd.Not(handle(a)))
}

// And returns the intersection of a and b.
func (d *diagram) And(a, b Set) Set {
	switch {
	case a == None || b == Any || a == b:
		return a
	case b == None || a == Any:
		return b
	}
	return d.operate(rudd.OPand, a, b)
}

// Or returns the union of a and b.
func (d *diagram) Or(a, b Set) Set {
	switch {
	case a == Any || b == None || a == b:
		return a
	case b == Any || a == None:
		return b
	}
	return d.operate(rudd.OPor, a, b)
}

// Minus returns what is in a and not in b.
func (d *diagram) Minus(a, b Set) Set {
	switch {
	case a == None || b == Any || a == b:
		return None
	case b == None:
		return a
	}
	return d.operate(rudd.OPless, b, a) // rudd's OPdiff is wrong where its left operand is false
}

// operate must not be given two Nones, which is what an empty slot holds.
func (d *diagram) operate(op rudd.Operator, a, b Set) Set {
	const spread = 0x9E3779B1
	slot := &d.recent[((uint32(a)*spread+uint32(b))*spread+uint32(op))*spread>>(32-recentBits)]
	if slot.op != op || slot.a != a || slot.b != b {
		*slot = operation{op, a, b, d.apply(op, a, b, nil)}
	}
	return slot.result
}

// apply splits large operands by Shannon's expansion until rudd can be trusted with them.
func (d *diagram) apply(op rudd.Operator, a, b Set, done map[[2]Set]Set) Set {
	if result, ok := done[[2]Set{a, b}]; ok {
		return result
	}
	if d.affordable(a, b) {
		return d.pin(d.bdd.Apply(handle(a), handle(b), op))
	}
	if done == nil {
		done = map[[2]Set]Set{}
	}
	d.splits++
	d.checkLimit(d.splits)
	level := min(d.at(a).level, d.at(b).level)
	aLow, aHigh := d.cofactors(a, level)
	bLow, bHigh := d.cofactors(b, level)
	result := d.branch(level, d.apply(op, aLow, bLow, done), d.apply(op, aHigh, bHigh, done))
	done[[2]Set{a, b}] = result
	return result
}

func (d *diagram) affordable(a, b Set) bool {
	if len(d.nodes) <= mediumSize {
		return true
	}
	x, y := d.size(a), d.size(b)
	return min(x, y) <= smallSize || max(x, y) <= mediumSize
}

func (d *diagram) cofactors(s Set, level int32) (low, high Set) {
	if n := d.at(s); n.level == level {
		return n.low, n.high
	}
	return s, s
}

// compile returns the BDD of e, whose features all have a level.
func (d *diagram) compile(e *feature.Expr, levels map[string]int32) Set {
	switch e.Op() {
	case feature.OpTrue:
		return Any
	case feature.OpFalse:
		return None
	case feature.OpName:
		return d.variable(levels[e.Name()])
	case feature.OpNot:
		return d.Not(d.compile(e.Args()[0], levels))
	}
	return d.fold(e.Op(), e.Args(), levels)
}

// fold joins operands by halves: one by one, a long list would be rebuilt each time.
func (d *diagram) fold(op feature.Op, args []*feature.Expr, levels map[string]int32) Set {
	if len(args) == 1 {
		return d.compile(args[0], levels)
	}
	a, b := d.fold(op, args[:len(args)/2], levels), d.fold(op, args[len(args)/2:], levels)
	switch op {
	case feature.OpAnd:
		return d.And(a, b)
	case feature.OpOr:
		return d.Or(a, b)
	case feature.OpImplies:
		return d.Or(d.Not(a), b)
	case feature.OpXor:
		return d.apply(rudd.OPxor, a, b, nil)
	}
	return d.apply(rudd.OPbiimp, a, b, nil)
}
