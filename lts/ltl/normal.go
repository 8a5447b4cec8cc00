package ltl

// A node is a formula in negation normal form, which has only literals, &&, ||,
// X, U and R. Equal nodes are shared, so an index into normalForm.nodes names a formula.
type node struct {
	op          operator
	left, right int // operands; for opAtom and opNot, left is the atom's index
}

const (
	nodeTrue = iota
	nodeFalse
)

type normalForm struct {
	nodes []node
	// A pure eventuality e equals <>e, and a pure universality u equals []u
	// (Etessami and Holzmann, CONCUR 2000).
	eventual, universal []bool

	index map[node]int
	atoms map[Atom]int
	known map[signed]int
}

type signed struct {
	*Formula
	positive bool
}

func newNormalForm(atoms []Atom) *normalForm {
	n := &normalForm{index: map[node]int{}, atoms: map[Atom]int{}, known: map[signed]int{}}
	for i, atom := range atoms {
		n.atoms[atom] = i
	}
	n.intern(node{op: opTrue}, true, true)
	n.intern(node{op: opFalse}, true, true)
	return n
}

func (n *normalForm) intern(x node, eventual, universal bool) int {
	id, ok := n.index[x]
	if !ok {
		id = len(n.nodes)
		n.index[x], n.nodes = id, append(n.nodes, x)
		n.eventual, n.universal = append(n.eventual, eventual), append(n.universal, universal)
	}
	return id
}

// of returns the node of f or, unless positive, of its negation.
func (n *normalForm) of(f *Formula, positive bool) int {
	id, ok := n.known[signed{f, positive}]
	if !ok {
		id = n.convert(f, positive)
		n.known[signed{f, positive}] = id
	}
	return id
}

func (n *normalForm) convert(f *Formula, positive bool) int {
	// Negation swaps each operator for its dual.
	yes, no, and, or, until, release, literal := nodeTrue, nodeFalse, n.and, n.or, n.until, n.release, opAtom
	if !positive {
		yes, no, and, or, until, release, literal = no, yes, or, and, release, until, opNot
	}
	operand := func(i int) int { return n.of(f.operands[i], positive) }
	negated := func(i int) int { return n.of(f.operands[i], !positive) }
	fold := func(combine func(a, b int) int, result int) int {
		for i := range f.operands {
			result = combine(result, operand(i))
		}
		return result
	}
	switch f.op {
	case opTrue, opAnd:
		return fold(and, yes)
	case opFalse, opOr:
		return fold(or, no)
	case opAtom:
		return n.intern(node{op: literal, left: n.atoms[f.atom]}, false, false)
	case opNot:
		return negated(0)
	case opImplies:
		return or(negated(0), operand(1))
	case opIff:
		return or(and(operand(0), operand(1)), and(negated(0), negated(1)))
	case opNext:
		return n.next(operand(0))
	case opAlways:
		return release(no, operand(0))
	case opEventually:
		return until(yes, operand(0))
	case opUntil:
		return until(operand(0), operand(1))
	case opWeakUntil:
		return release(operand(1), or(operand(0), operand(1)))
	}
	return release(operand(0), operand(1))
}

func (n *normalForm) and(a, b int) int { return n.boolean(opAnd, nodeTrue, nodeFalse, a, b) }

func (n *normalForm) or(a, b int) int {
	if x, y := n.nodes[a], n.nodes[b]; x.op == opUntil && y.op == opUntil && x.left == y.left {
		return n.until(x.left, n.or(x.right, y.right))
	}
	return n.boolean(opOr, nodeFalse, nodeTrue, a, b)
}

func (n *normalForm) boolean(op operator, unit, zero, a, b int) int {
	a, b = min(a, b), max(a, b)
	x, y := n.nodes[a], n.nodes[b]
	opposite := x.left == y.left && min(x.op, y.op) == opAtom && max(x.op, y.op) == opNot
	switch {
	case a == zero || b == zero || opposite:
		return zero
	case a == unit || a == b:
		return b
	}
	return n.intern(node{op, a, b}, n.eventual[a] && n.eventual[b], n.universal[a] && n.universal[b])
}

func (n *normalForm) next(a int) int {
	if n.eventual[a] && n.universal[a] {
		return a
	}
	return n.intern(node{op: opNext, left: a}, n.eventual[a], n.universal[a])
}

func (n *normalForm) until(a, b int) int {
	if n.eventual[b] || a == nodeFalse || a == b {
		return b
	}
	return n.intern(node{opUntil, a, b}, a == nodeTrue, a == nodeTrue && n.universal[b])
}

func (n *normalForm) release(a, b int) int {
	if n.universal[b] || a == nodeTrue || a == b {
		return b
	}
	return n.intern(node{opRelease, a, b}, a == nodeFalse && n.eventual[b], a == nodeFalse)
}
