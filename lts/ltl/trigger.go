package ltl

// A Trigger is a condition without which a part of a formula demands nothing,
// such as req in [](req -> <>ack).
type Trigger struct {
	Condition *Formula
	// Happens holds of the runs on which Condition is true where it could matter:
	// <>req in that example, but a alone for the formula a -> <>b.
	Happens *Formula
}

// Triggers returns the premises of the implications that f asserts, whether they
// are written a -> b or !a || b. Outer ones come first.
func (f *Formula) Triggers() []Trigger {
	var triggers []Trigger
	type place struct {
		*Formula
		later bool
	}
	visited := map[place]bool{}
	var visit func(f *Formula, later bool)
	visit = func(f *Formula, later bool) {
		if visited[place{f, later}] {
			return
		}
		visited[place{f, later}] = true
		condition, asserted := f.asImplication()
		if condition != nil && later {
			triggers = append(triggers, Trigger{condition, Eventually(condition)})
		} else if condition != nil {
			triggers = append(triggers, Trigger{condition, condition})
		}
		for _, operand := range asserted {
			visit(operand, later || f.op != opAnd && f.op != opOr && f.op != opImplies)
		}
	}
	visit(f, false)
	return triggers
}

// asImplication returns f's premise, if it has one, and the operands that occur
// only positively.
func (f *Formula) asImplication() (premise *Formula, asserted []*Formula) {
	switch f.op {
	case opNot, opIff:
		return nil, nil
	case opImplies:
		return f.operands[0], f.operands[1:]
	case opOr:
		var premises []*Formula
		for _, operand := range f.operands {
			if operand.op == opNot {
				premises = append(premises, operand.operands[0])
			} else {
				asserted = append(asserted, operand)
			}
		}
		// With no conclusion, as in !a || !b, the premise is just what f forbids.
		if len(premises) > 0 && len(asserted) > 0 {
			premise = And(premises...)
		}
		return premise, asserted
	}
	return nil, f.operands
}
