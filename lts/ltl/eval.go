package ltl

import "slices"

// A Lasso is an infinite run: positions 0 to Length-1, and then those from Loop
// on, again and again. A run that ends has a last position with no event, and
// loops on that one.
type Lasso struct {
	Length, Loop int
	// Holds says whether an atom is true at a position.
	Holds func(atom Atom, position int) bool
}

// Holds evaluates f on a run by the definitions of its operators, with no
// automaton, in time linear in both. It panics unless 0 <= Loop < Length.
func (f *Formula) Holds(run Lasso) bool {
	if run.Loop < 0 || run.Loop >= run.Length {
		panic("ltl: a lasso must loop to one of its positions")
	}
	return evaluation{run, map[*Formula][]bool{}}.of(f)[0]
}

type evaluation struct {
	Lasso
	known map[*Formula][]bool
}

// of returns f's truth at each position.
func (e evaluation) of(f *Formula) []bool {
	if truth, ok := e.known[f]; ok {
		return truth
	}
	operands := make([][]bool, len(f.operands))
	for i, operand := range f.operands {
		operands[i] = e.of(operand)
	}
	// A temporal operator is a fixpoint. Going backwards, one round settles its
	// value at Loop, and a second carries that to the other positions.
	greatest := f.op == opAlways || f.op == opWeakUntil || f.op == opRelease
	truth := slices.Repeat([]bool{greatest}, e.Length)
	rounds := 1
	if greatest || f.op == opEventually || f.op == opUntil {
		rounds = 2
	}
	for range rounds {
		for at, next := e.Length-1, e.Loop; at >= 0; at, next = at-1, at {
			truth[at] = e.step(f, operands, at, next, truth[next])
		}
	}
	e.known[f] = truth
	return truth
}

// step returns f's truth at a position, given its truth at the next.
func (e evaluation) step(f *Formula, operands [][]bool, at, next int, later bool) bool {
	switch f.op {
	case opAtom:
		return e.Holds(f.atom, at)
	case opNot:
		return !operands[0][at]
	case opAnd:
		return !slices.ContainsFunc(operands, func(truth []bool) bool { return !truth[at] })
	case opOr:
		return slices.ContainsFunc(operands, func(truth []bool) bool { return truth[at] })
	case opImplies:
		return !operands[0][at] || operands[1][at]
	case opIff:
		return operands[0][at] == operands[1][at]
	case opNext:
		return operands[0][next]
	case opAlways:
		return operands[0][at] && later
	case opEventually:
		return operands[0][at] || later
	case opUntil, opWeakUntil:
		return operands[1][at] || operands[0][at] && later
	case opRelease:
		return operands[1][at] && (operands[0][at] || later)
	}
	return f.op == opTrue
}
