package vet

import (
	"go/token"
	"slices"
)

// An identity is what the checker knows of a b-thread at a labelled Sync: its place,
// label, clauses and marks, and the bp.Loops around it. A value follows from the
// identity if every run that gets there with the same identity has the same value.
type identity struct {
	*flow
	at       *node
	labels   []*node         // the last call of Label on each way here
	carries  map[*node]bool  // a label is on its way from there to here
	entered  int             // when the innermost bp.Loop was: what is older is known
	kept     map[*value]bool // the values of the live leaves
	known    map[*value]bool
	told     map[telling]bool
	excluded map[*value][]*value // constants that a value is not
}

type telling struct {
	value   *value
	inLabel bool
}

func (f *flow) identityAt(n *node) *identity {
	id := &identity{
		flow: f, at: n, carries: map[*node]bool{}, kept: map[*value]bool{},
		known: map[*value]bool{}, told: map[telling]bool{}, excluded: map[*value][]*value{},
	}
	if rounds := n.region.rounds(); rounds != nil {
		id.entered = rounds.start
	}
	for _, leaf := range f.liveAt(n) {
		id.kept[f.canonical(f.valueAt(leaf, n))] = true
	}
	id.tell(n.value, false)
	for fact := n.facts; fact != nil; fact = fact.earlier {
		id.learn(fact.test, fact.outcome)
	}
	for _, note := range since(n, (*node).usesUpLabel) {
		if note.kind == label || note.kind == mark {
			id.tellNote(note)
		}
	}
	id.findLabels()
	return id
}

// since returns the nodes on the ways to n, back to and including those at which to stop.
func since(n *node, stop func(*node) bool) []*node {
	nodes, seen := []*node{n}, map[*node]bool{n: true}
	for i := 0; i < len(nodes); i++ {
		if i > 0 && stop(nodes[i]) {
			continue
		}
		for _, pred := range nodes[i].preds {
			if !seen[pred] {
				seen[pred], nodes = true, append(nodes, pred)
			}
		}
	}
	return nodes[1:]
}

func (id *identity) findLabels() {
	between := map[*node]bool{}
	for _, n := range since(id.at, func(n *node) bool { return n.kind == label || n.usesUpLabel() }) {
		if n.kind == label {
			id.labels = append(id.labels, n)
		} else if !n.usesUpLabel() {
			between[n] = true
		}
	}
	for todo := slices.Clone(id.labels); len(todo) > 0; todo = todo[1:] {
		id.carries[todo[0]] = true
		for _, next := range todo[0].succs {
			if between[next] {
				delete(between, next)
				todo = append(todo, next)
			}
		}
	}
}

// tellNote takes in a label or a mark, and the tests that decided to give it.
func (id *identity) tellNote(note *node) {
	id.tell(note.value, note.kind == label)
	for r := note.region; r != nil && !r.contains(id.at); r = r.parent {
		for _, test := range r.conditions {
			id.tell(test, note.kind == label)
		}
	}
}

// tell makes v known, and all that it gives away.
func (id *identity) tell(v *value, inLabel bool) {
	if v = id.canonical(v); id.told[telling{v, inLabel}] {
		return
	}
	id.told[telling{v, inLabel}], id.known[v] = true, true
	for _, input := range id.givenAway(v, inLabel) {
		id.tell(input, inLabel)
	}
}

// givenAway trusts a value that was made only to be told, such as a key that sums up
// a board, further than one that the b-thread keeps for its own sake.
func (id *identity) givenAway(v *value, inLabel bool) []*value {
	isConstant := func(input *value) bool { return input.kind == fixed }
	switch {
	case id.kept[v] && v.op != token.ILLEGAL && len(v.inputs) == 2 && !slices.ContainsFunc(v.inputs, isConstant):
		return nil
	case v.composite:
		return append(id.splitFrom(v.inputs), v.shows...)
	case id.kept[v]:
		return v.shows
	case v.kind == phi && !id.has(v.node.joins, sync, loopEntry, unknown):
		return slices.Concat(id.edges(v), v.node.joins.conditions)
	case inLabel && !isLengthOfIndexed(v):
		return slices.Concat(v.shows, v.hints)
	}
	return v.shows
}

// splitFrom returns the one value that all the fields of a struct were taken from, if any.
func (id *identity) splitFrom(fields []*value) (whole []*value) {
	for _, field := range fields {
		if field = id.canonical(field); field.op != token.PERIOD || whole != nil && whole[0] != field.inputs[0] {
			return nil
		}
		whole = field.inputs[:1:1]
	}
	return whole
}

// isLengthOfIndexed reports whether v is the length of something whose elements are read.
func isLengthOfIndexed(v *value) bool {
	return v.op == token.LBRACK && v.inputs[0].kind == read && v.inputs[0].leaf.indexed
}

// learn takes in the outcome of a test.
func (id *identity) learn(test *value, outcome bool) {
	test = id.canonical(test)
	id.known[test] = true
	switch {
	case test.op == token.NOT:
		id.learn(test.inputs[0], !outcome)
	case test.op == token.LAND && outcome || test.op == token.LOR && !outcome:
		id.learn(test.inputs[0], outcome)
		id.learn(test.inputs[1], outcome)
	case test.op == token.EQL && outcome || test.op == token.NEQ && !outcome:
		id.tell(test.inputs[0], false)
		id.tell(test.inputs[1], false)
	case test.op == token.EQL || test.op == token.NEQ:
		x, y := id.canonical(test.inputs[0]), id.canonical(test.inputs[1])
		id.excluded[x], id.excluded[y] = append(id.excluded[x], y), append(id.excluded[y], x)
	}
}

// A question is whether a value follows from the identity.
type question struct {
	value *value
	// What is known was so in the last round of each loop. Of a value younger than
	// horizon the question is about every round, and that knowledge does not help.
	horizon int
	crossed bool // the way back has passed the head of a loop that the Sync is in
}

// follows reports whether v follows from the identity.
func (id *identity) follows(v *value) bool {
	seen := map[question]bool{}
	for todo := []question{{v, len(id.nodes) + 1, false}}; len(todo) > 0; todo = todo[1:] {
		q := todo[0]
		if q.value = id.canonical(q.value); seen[q] {
			continue
		}
		seen[q] = true
		needs, ok := id.reduce(q)
		if !ok {
			return false
		}
		todo = append(todo, needs...)
	}
	return true
}

// reduce returns the questions on which q depends, or false if the answer is no.
func (id *identity) reduce(q question) (needs []question, ok bool) {
	v, inputs := q.value, q.value.inputs
	switch {
	case id.known[v] && v.seq < q.horizon || v.seq < id.entered:
		return nil, true
	case v.kind == event:
		return nil, false
	case v.kind == phi && id.oneConstantLeft(v):
		return nil, true
	case v.kind == phi:
		if inputs, ok = id.reducePhi(&q); !ok {
			return nil, false
		}
	}
	for _, input := range inputs {
		needs = append(needs, question{input, q.horizon, q.crossed})
	}
	return needs, true
}

func (id *identity) reducePhi(q *question) (inputs []*value, ok bool) {
	v, r := q.value, q.value.node.joins
	isHead := v.node == r.head
	around := isHead && r.contains(id.at)
	if around && r.kind == roundsRegion { // the loop's value, or else reported at the loop
		return nil, true
	}
	if labelled := id.labelledEdges(v); !q.crossed && labelled != nil {
		q.crossed = around
		return labelled, true
	}
	if isHead {
		q.horizon = min(q.horizon, r.start)
	}
	return slices.Concat(id.edges(v), r.conditions), !around
}

// labelledEdges returns a phi's values on the edges by which a label comes, if the
// label tells which edge it was.
func (id *identity) labelledEdges(v *value) (edges []*value) {
	if !id.carries[v.node] {
		return nil
	}
	for i, pred := range v.node.preds {
		if id.carries[pred] {
			edges = append(edges, id.canonical(id.edges(v)[i]))
		}
	}
	told := func(edge *value) bool { return edge.kind != fixed && id.known[edge] }
	if len(edges) == 1 && id.stateless != yes || slices.ContainsFunc(edges, told) {
		return edges
	}
	return nil
}

// oneConstantLeft reports whether tests have ruled out all of a phi's values but one,
// as in the default of a switch on a state.
func (id *identity) oneConstantLeft(v *value) bool {
	if id.excluded[v] == nil {
		return false
	}
	left := slices.DeleteFunc(id.sources(v, func(*node) bool { return true }), func(source *value) bool {
		return slices.Contains(id.excluded[v], source)
	})
	return len(left) == 1 && left[0].kind == fixed
}
