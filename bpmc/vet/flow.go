package vet

import (
	"go/ast"
	"slices"
)

// A flow is the control-flow graph of one b-thread, with the functions that it calls
// copied in at each call. That is how the checker sees it too: a Sync is known by
// its call stack.
type flow struct {
	name      string // quoted, or "" if unknown
	stateless answer
	parent    *flow // that spawned it,
	spawned   *node // there
	body      *closure

	nodes     []*node
	loops     []*region
	calls     int
	writes    map[*cell][]*node
	constants map[string]*value
	sinks     []*value         // what it hands to package bp
	deciding  map[*region]bool // the regions around those calls
	chances   []*value         // that decide what it does
}

type answer uint8

const (
	no answer = iota
	maybe
	yes
)

// A node is a write, a meeting of paths, or a call of package bp.
type node struct {
	seq          int
	kind         nodeKind
	preds, succs []*node
	region       *region
	site         *site
	facts        *fact
	syntax       ast.Node
	value        *value // that it writes, or hands to package bp

	leaf     *cell // that it writes
	declares bool  // the write makes a new variable

	joins *region // whose paths meet here
	phis  map[*cell]*value

	live []*cell // see findLive
}

type nodeKind uint8

const (
	plain nodeKind = iota
	start
	label
	mark
	sync
	loopEntry // of a bp.Loop
	roundHead // likewise
	spawn
	unknown // a call that is given the *bp.Thread, and that we cannot follow
)

// usesUpLabel reports whether labels given before n do not count after it.
func (n *node) usesUpLabel() bool {
	return n.kind == sync || n.kind == loopEntry || n.kind == unknown || n.kind == start
}

// A region is a branching statement, a loop or a call. Its nodes are consecutive.
type region struct {
	kind       regionKind
	parent     *region
	syntax     ast.Node
	label      string
	before     *node
	start, end int
	conditions []*value // that choose the way through it
	head       *node    // of a loop
	escapes    bool     // a loop can be left, other than with a bad mark
	order      *value   // of the map that a loop ranges over,
	elements   []*cell  // and its variables

	exits, continues []path
}

type regionKind uint8

const (
	ifRegion regionKind = iota
	switchRegion
	forRegion
	roundsRegion // the rounds of a bp.Loop
	callRegion
)

func (r *region) contains(n *node) bool { return r.start <= n.seq && n.seq < r.end }

// containsAny reports whether r contains one of the nodes, which are in order.
func (r *region) containsAny(nodes []*node) bool {
	i, _ := slices.BinarySearchFunc(nodes, r.start, func(n *node, seq int) int { return n.seq - seq })
	return i < len(nodes) && r.contains(nodes[i])
}

// rounds returns the innermost bp.Loop at or around r, or nil.
func (r *region) rounds() *region {
	for r != nil && r.kind != roundsRegion {
		r = r.parent
	}
	return r
}

// has reports whether a node of one of the kinds lies in r.
func (f *flow) has(r *region, kinds ...nodeKind) bool {
	return slices.ContainsFunc(f.nodes[r.start:r.end], func(n *node) bool { return slices.Contains(kinds, n.kind) })
}

// A site is a statement in one call of its function.
type site struct {
	stmt   ast.Stmt
	frame  *frame
	before *node
	start  int
}

// A path is where the walk through the source stands.
type path struct {
	at    *node
	facts *fact
	bad   bool // MarkBad was called on the way
	dead  bool
}

// A fact is the outcome of a test that lies on every way here.
type fact struct {
	test    *value
	outcome bool
	earlier *fact
	depth   int
}

func (p path) given(test *value, outcome bool) path {
	p.facts = &fact{test, outcome, p.facts, p.facts.length() + 1}
	return p
}

func (f *fact) length() int {
	if f == nil {
		return 0
	}
	return f.depth
}

func commonFacts(a, b *fact) *fact {
	for a != b {
		if a.length() < b.length() {
			a, b = b, a
		}
		a = a.earlier
	}
	return a
}

// A walker builds a flow from the syntax.
type walker struct {
	*checker
	*flow
	path
	frame  *frame
	region *region
	site   *site
}

func (c *checker) newWalker(f *flow) *walker {
	f.writes, f.constants, f.deciding = map[*cell][]*node{}, map[string]*value{}, map[*region]bool{}
	f.nodes = []*node{{kind: start}}
	return &walker{checker: c, flow: f, path: path{at: f.nodes[0]}}
}

func link(from, to *node) { from.succs, to.preds = append(from.succs, to), append(to.preds, from) }

// add appends a node to the path. On a dead path it is no part of the flow.
func (w *walker) add(n *node) *node {
	n.seq, n.region, n.site, n.facts = len(w.nodes), w.region, w.site, w.facts
	if !w.dead {
		link(w.at, n)
		w.nodes, w.at = append(w.nodes, n), n
	}
	return n
}

// act appends a node at which the b-thread's behaviour shows.
func (w *walker) act(kind nodeKind, syntax ast.Node, v *value) *node {
	if !w.dead {
		w.sinks = append(w.sinks, v)
		for r := w.region; r != nil; r = r.parent {
			w.deciding[r] = true
		}
	}
	return w.add(&node{kind: kind, syntax: syntax, value: v})
}

func (w *walker) open(kind regionKind, syntax ast.Node, conditions ...*value) *region {
	w.region = &region{kind: kind, parent: w.region, syntax: syntax, before: w.at, start: len(w.nodes), conditions: conditions}
	return w.region
}

// close goes on from where the paths and the region's exits meet.
func (w *walker) close(r *region, paths ...path) {
	w.join(r, append(paths, r.exits...))
	r.end, w.region = len(w.nodes), r.parent
}

func (w *walker) join(r *region, paths []path) {
	paths = slices.DeleteFunc(paths, func(p path) bool { return p.dead })
	if len(paths) == 0 {
		w.dead = true
		return
	}
	if w.path = paths[0]; len(paths) == 1 {
		return
	}
	n := w.add(&node{joins: r})
	for _, p := range paths[1:] {
		link(p.at, n)
		w.facts, w.bad = commonFacts(w.facts, p.facts), w.bad && p.bad
	}
}

func (w *walker) openLoop(kind regionKind, syntax ast.Node) *region {
	r := w.open(kind, syntax)
	r.head = w.add(&node{joins: r, syntax: syntax})
	if !w.dead {
		w.loops = append(w.loops, r)
	}
	return r
}

// leaveUnless lets the loop end here, if test is false.
func (w *walker) leaveUnless(r *region, test *value) {
	r.conditions, r.escapes = append(r.conditions, test), true
	r.exits = append(r.exits, w.given(test, false))
	w.path = w.given(test, true)
}

// closeLoop walks next at the end of each round, goes back, and goes on from the exits.
func (w *walker) closeLoop(r *region, next func()) {
	if w.join(r, append(r.continues, w.path)); !w.dead {
		next()
	}
	if !w.dead {
		link(w.at, r.head)
	}
	w.close(r)
}

// jump ends the path at a break, continue or return, and adds it to a list of the
// target's. The tests that led here then choose the way through the target, and
// through the loops on the way.
func (w *walker) jump(target *region, list *[]path) {
	if w.dead {
		return
	}
	var tests []*value
	for r := w.region; ; r = r.parent {
		if r == target || r.kind == forRegion {
			r.conditions = union(r.conditions, tests)
		}
		if leaves := r != target || list == &r.exits; leaves && r.kind == forRegion {
			r.escapes = r.escapes || !w.bad
			w.leaveEarly(r)
		}
		if r == target {
			break
		}
		tests = union(tests, r.conditions)
	}
	*list = append(*list, w.path)
	w.dead = true
}

func (w *walker) newCell(c cell) *cell {
	c.owner, c.frame, c.born = w.flow, w.frame, len(w.nodes)
	return c.split(w.pass.Pkg, 0)
}

func (w *walker) read(c *cell) *value {
	if c.fields == nil {
		return &value{kind: read, seq: len(w.nodes), leaf: c, node: w.at, funcs: c.funcs, predicates: c.predicates}
	}
	fields := make([]*value, len(c.fields))
	for i, f := range c.fields {
		fields[i] = w.read(f)
	}
	return w.structOf(fields)
}

func (w *walker) write(c *cell, v *value, syntax ast.Node, declares bool) {
	for i, f := range c.fields {
		w.write(f, w.field(v, i), syntax, declares)
	}
	if c.fields == nil && !w.dead {
		c.funcs, c.predicates = union(c.funcs, v.funcs), union(c.predicates, v.predicates)
		w.writes[c] = append(w.writes[c], w.add(&node{leaf: c, value: v, syntax: syntax, declares: declares}))
	}
}

func (w *walker) store(p place, v *value, syntax ast.Node) {
	if p.cell == nil {
		return
	}
	if p.part {
		old := w.read(p.cell)
		v = w.coarse(append([]*value{old, v}, p.indexes...)...)
	}
	w.write(p.cell, v, syntax, false)
}
