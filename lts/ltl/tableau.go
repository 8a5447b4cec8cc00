package ltl

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// maxWork bounds the comparisons of terms in one translation to about a second.
const maxWork = 400_000_000

// ErrTooLarge is wrapped by the errors for a formula past a limit.
var ErrTooLarge = errors.New("the formula is too large")

// Translate returns an automaton that accepts exactly the runs on which f holds.
// To check f, translate Not(f).
func Translate(f *Formula) (*Automaton, error) {
	atoms := f.Atoms()
	if len(atoms) > MaxAtoms {
		return nil, fmt.Errorf("%w: it has %d distinct atoms, and the limit is %d", ErrTooLarge, len(atoms), MaxAtoms)
	}
	t := &tableau{
		normalForm: newNormalForm(atoms),
		expansions: map[int][]term{}, closures: map[int]obligations{}, promises: map[int]uint64{},
	}
	a := &Automaton{Atoms: atoms, States: t.build(t.of(f, true))}
	if t.err != nil {
		return nil, t.err
	}
	a.Sets = len(t.promises)
	a.merge()
	a.trim()
	a.merge()
	return a, nil
}

// A tableau is Couvreur's construction (FM 1999). A state is a set of formulas
// that must hold. It expands to terms, each of which is one way to meet them:
// literals for now, obligations for the next position, and the untils that it
// puts off. A run is accepted if it puts none off for ever.
type tableau struct {
	*normalForm
	expansions map[int][]term
	closures   map[int]obligations
	obliged    []int          // the node of each bit of obligations
	promises   map[int]uint64 // the bit of each until
	work       int
	err        error
}

type obligations [MaxTemporal / 64]uint64

func (o obligations) union(p obligations) obligations {
	for i := range o {
		o[i] |= p[i]
	}
	return o
}

type term struct {
	yes, no   uint64 // atoms
	next      obligations
	postponed uint64
}

func (x *term) size() int {
	size := bits.OnesCount64(x.yes | x.no)
	for _, word := range x.next {
		size += bits.OnesCount64(word)
	}
	return size
}

// asksNoMoreThan compares literals and obligations, but not what is postponed.
func (x *term) asksNoMoreThan(y *term) bool {
	return x.yes&^y.yes|x.no&^y.no == 0 && x.next.union(y.next) == y.next
}

func (t *tableau) refuse(format string, args ...any) {
	if t.err == nil {
		t.err = fmt.Errorf("%w: %s", ErrTooLarge, fmt.Sprintf(format, args...))
	}
}

// spend reports whether the translation may do that much more work.
func (t *tableau) spend(work int) bool {
	if t.work += work; t.work > maxWork {
		t.refuse("its automaton takes too long to build; check its parts one by one, and give fairness as conditions rather than as premises")
	}
	return t.err == nil
}

func (t *tableau) build(root int) [][]Edge {
	queue := []obligations{t.closure(root)}
	number := map[obligations]int{queue[0]: 0}
	var states [][]Edge
	for len(states) < len(queue) && t.err == nil {
		var edges []Edge
		for _, x := range t.expandState(queue[len(states)]) {
			if _, ok := number[x.next]; !ok {
				number[x.next], queue = len(queue), append(queue, x.next)
			}
			edges = append(edges, Edge{True: x.yes, False: x.no, To: number[x.next], Marks: ^x.postponed})
		}
		if states = append(states, edges); len(queue) > MaxStates {
			t.refuse("its automaton has more than %d states", MaxStates)
		}
	}
	return states
}

func (t *tableau) expandState(state obligations) []term {
	terms := []term{{}}
	// An operand has a lower bit than its operator. Taking the operator first
	// keeps the list short, as the operand then adds nothing.
	for bit := len(t.obliged) - 1; bit >= 0; bit-- {
		if state[bit/64]>>(bit%64)&1 != 0 {
			terms = t.both(terms, t.expand(t.obliged[bit]))
		}
	}
	return terms
}

// closure returns a formula's conjuncts as obligations, with those that they
// imply at once, so that []<>a is one state whether or not <>a is pending.
func (t *tableau) closure(id int) obligations {
	set, ok := t.closures[id]
	if ok || id == nodeTrue {
		return set
	}
	x := t.nodes[id]
	if x.op == opAnd || x.op == opRelease {
		set = t.closure(x.right)
	}
	switch bit := len(t.obliged); {
	case x.op == opAnd:
		set = set.union(t.closure(x.left))
	case bit == MaxTemporal:
		t.refuse("it has more than %d distinct temporal subformulas", MaxTemporal)
	default:
		set[bit/64] |= 1 << (bit % 64)
		t.obliged = append(t.obliged, id)
	}
	t.closures[id] = set
	return set
}

func (t *tableau) promise(id int) uint64 {
	if _, ok := t.promises[id]; !ok {
		if len(t.promises) == MaxEventualities {
			t.refuse("it has more than %d distinct eventualities", MaxEventualities)
		}
		t.promises[id] = 1 << len(t.promises)
	}
	return t.promises[id]
}

func (t *tableau) expand(id int) []term {
	terms, ok := t.expansions[id]
	if ok || t.err != nil {
		return terms
	}
	switch x := t.nodes[id]; x.op {
	case opTrue:
		terms = []term{{}}
	case opAtom:
		terms = []term{{yes: 1 << x.left}}
	case opNot:
		terms = []term{{no: 1 << x.left}}
	case opAnd:
		terms = t.both(t.expand(x.left), t.expand(x.right))
	case opOr:
		terms = t.either(t.expand(x.left), t.expand(x.right))
	case opNext:
		terms = []term{{next: t.closure(x.left)}}
	case opUntil:
		later := []term{{next: t.closure(id), postponed: t.promise(id)}}
		terms = t.either(t.expand(x.right), t.both(t.expand(x.left), later))
	case opRelease:
		later := []term{{next: t.closure(id)}}
		terms = t.both(t.expand(x.right), t.either(t.expand(x.left), later))
	}
	t.expansions[id] = terms
	return terms
}

func (t *tableau) either(xs, ys []term) []term { return t.prune(slices.Concat(xs, ys)) }

func (t *tableau) both(xs, ys []term) []term {
	const cost = 100 // of making and sorting a term, in comparisons
	if !t.spend(cost * len(xs) * len(ys)) {
		return nil
	}
	var terms []term
	for _, x := range xs {
		for _, y := range ys {
			if z := (term{x.yes | y.yes, x.no | y.no, x.next.union(y.next), x.postponed | y.postponed}); z.yes&z.no == 0 {
				terms = append(terms, z)
			}
		}
	}
	return t.prune(terms)
}

// prune drops a term if, for each until that it does not put off, a term that asks
// no more does not put it off either. A run can attend to the untils in turn, so
// those need not be one term: n conjuncts []<>a take n+1 edges rather than 2ⁿ.
func (t *tableau) prune(terms []term) []term {
	slices.SortStableFunc(terms, func(x, y term) int {
		return cmp.Or(x.size()-y.size(), bits.OnesCount64(x.postponed)-bits.OnesCount64(y.postponed))
	})
	var kept []term
	for i := range terms {
		if !t.spend(len(kept)) {
			return nil
		}
		if !covered(&terms[i], kept) {
			kept = append(kept, terms[i])
		}
	}
	return kept
}

func covered(x *term, by []term) bool {
	postponed := ^uint64(0)
	for i := range by {
		if by[i].asksNoMoreThan(x) {
			if postponed &= by[i].postponed; postponed&^x.postponed == 0 {
				return true
			}
		}
	}
	return false
}
