package vet

import (
	"cmp"
	"go/token"
	"slices"
)

// A value is the result of an expression, in static single assignment form.
type value struct {
	kind   valueKind
	seq    int      // the number of nodes in the flow when it was made
	inputs []*value // what it is computed from; for a phi, see flow.edges

	// Knowing a value may give away those it was made from. Those that it shows are
	// recoverable, as n is from Tick{n}. Those that it hints at are not, as n is not
	// from n%3; but a label that says so little of n is taken to mean it.
	shows, hints []*value

	op        token.Token // of an operation; PERIOD selects a field, and LBRACK takes a length
	composite bool        // the inputs are the fields of a struct
	orderless bool        // it is the same in whatever order its inputs' elements come

	leaf *cell  // of a read or a phi
	node *node  // likewise: the read follows it, or the phi is at it
	held *node  // a read is kept until here, while later operands are evaluated
	same *value // see canonical

	cause string // of chance
	pos   token.Pos

	funcs, predicates []*closure
}

type valueKind uint8

const (
	computed valueKind = iota
	fixed              // the same throughout the b-thread's life
	event              // what a Sync returned
	chance             // time, randomness, I/O or a channel
	mapOrder
	read
	phi
)

// constant returns the one value for a constant's text.
func (f *flow) constant(text string) *value {
	if f.constants[text] == nil {
		f.constants[text] = &value{kind: fixed}
	}
	return f.constants[text]
}

// lossy returns a value that gives away none of its inputs.
func (f *flow) lossy(inputs ...*value) *value {
	v := &value{seq: len(f.nodes), inputs: inputs}
	for _, input := range inputs {
		v.predicates = union(v.predicates, input.predicates)
	}
	return v
}

func (f *flow) exact(inputs ...*value) *value {
	v := f.lossy(inputs...)
	v.shows = inputs
	return v
}

func (f *flow) coarse(inputs ...*value) *value {
	v := f.lossy(inputs...)
	v.hints = inputs
	return v
}

func (f *flow) structOf(fields []*value) *value {
	v := f.exact(fields...)
	v.composite = true
	return v
}

func (f *flow) field(of *value, i int) *value {
	if of.composite && i < len(of.inputs) {
		return of.inputs[i]
	}
	v := f.lossy(of)
	v.op = token.PERIOD
	return v
}

func (f *flow) source(kind valueKind, pos token.Pos, cause string) *value {
	return &value{kind: kind, seq: len(f.nodes), pos: pos, cause: cause}
}

func union[T comparable](list, more []T) []T {
	for _, x := range more {
		if !slices.Contains(list, x) {
			list = append(slices.Clip(list), x)
		}
	}
	return list
}

// The rest of this file needs a finished flow. It places phis on demand, after
// Braun et al., "Simple and Efficient Construction of Static Single Assignment Form".

// valueAt returns what leaf holds just after n.
func (f *flow) valueAt(leaf *cell, n *node) *value { return f.definition(f.lastWritten(leaf, n)) }

// lastWritten is like valueAt, but may return the read of another leaf.
func (f *flow) lastWritten(leaf *cell, n *node) *value {
	writes := f.writes[leaf]
	for {
		switch {
		case len(writes) == 0:
			return f.nodes[0].phi(leaf)
		case n.leaf == leaf:
			return n.value
		case n.joins != nil && !n.joins.containsAny(writes):
			n = n.joins.before
		case n.joins != nil || len(n.preds) == 0:
			return n.phi(leaf)
		default:
			n = n.preds[0]
		}
	}
}

func (n *node) phi(leaf *cell) *value {
	if n.phis == nil {
		n.phis = map[*cell]*value{}
	}
	if n.phis[leaf] == nil {
		n.phis[leaf] = &value{kind: phi, seq: n.seq, leaf: leaf, node: n}
		if n.joins == nil { // what the b-thread found at its start
			n.phis[leaf].kind = fixed
		}
	}
	return n.phis[leaf]
}

// definition looks through a read.
func (f *flow) definition(v *value) *value {
	if v.kind != read {
		return v
	}
	if v.inputs == nil {
		v.inputs = []*value{f.valueAt(v.leaf, v.node)}
	}
	return v.inputs[0]
}

// edges returns a phi's value on each way into its node.
func (f *flow) edges(v *value) []*value {
	if v.inputs == nil {
		for _, pred := range v.node.preds {
			v.inputs = append(v.inputs, f.valueAt(v.leaf, pred))
		}
	}
	return v.inputs
}

// canonical looks through reads, and through phis that have only one source.
func (f *flow) canonical(v *value) *value {
	if v = f.definition(v); v.kind != phi {
		return v
	}
	if v.same == nil {
		v.same = v
		if sources := f.sources(v, v.node.joins.contains); len(sources) == 1 {
			v.same = sources[0]
		}
	}
	return v.same
}

// sources returns the values that can reach a phi through the phis at some nodes.
func (f *flow) sources(v *value, through func(*node) bool) (sources []*value) {
	seen := map[*value]bool{v: true}
	for todo := []*value{v}; len(todo) > 0; todo = todo[1:] {
		for _, edge := range f.edges(todo[0]) {
			switch {
			case seen[edge]:
			case edge.kind == phi && through(edge.node):
				todo = append(todo, edge)
			default:
				sources = union(sources, []*value{f.canonical(edge)})
			}
			seen[edge] = true
		}
	}
	return sources
}

// slice returns every value that the b-thread's behaviour depends on, leaving out
// what lies only behind those at which to stop.
func (f *flow) slice(stop func(*value) bool) (values []*value) {
	seen, chosen := map[*value]bool{}, map[*region]bool{}
	add := func(more []*value) {
		for _, v := range more {
			if !seen[v] && !stop(v) {
				seen[v], values = true, append(values, v)
			}
		}
	}
	add(f.sinks)
	for r := range f.deciding {
		add(r.conditions)
	}
	for i := 0; i < len(values); i++ {
		switch v := values[i]; v.kind {
		case read:
			add([]*value{f.lastWritten(v.leaf, v.node)})
		case phi:
			for _, pred := range v.node.preds {
				add([]*value{f.lastWritten(v.leaf, pred)})
			}
			if r := v.node.joins; !chosen[r] && f.canonical(v) == v {
				chosen[r] = true
				add(r.conditions)
			}
		default:
			add(v.inputs)
		}
	}
	return values
}

// findLive notes the leaves whose values will yet matter, where a b-thread waits or starts.
func (f *flow) findLive() {
	var leaves []*cell
	reads := map[*cell][]*node{}
	for _, v := range f.slice(func(*value) bool { return false }) {
		switch v.kind {
		case chance:
			f.chances = append(f.chances, v)
		case read:
			if reads[v.leaf] == nil {
				leaves = append(leaves, v.leaf)
			}
			reads[v.leaf] = append(reads[v.leaf], v.node, cmp.Or(v.held, v.node))
		}
	}
	seen := make([]*cell, len(f.nodes))
	for _, leaf := range leaves {
		for todo := reads[leaf]; len(todo) > 0; {
			n := todo[len(todo)-1]
			if todo = todo[:len(todo)-1]; seen[n.seq] == leaf || n.leaf == leaf {
				continue
			}
			seen[n.seq], todo = leaf, append(todo, n.preds...)
			if n.usesUpLabel() || n.kind == roundHead {
				n.live = append(n.live, leaf)
			}
		}
	}
}
