package ltl

// Skipping returns the formula that holds on a run if f holds on what is left of it
// without the positions where silent, which has no temporal operator, is true. If
// finitely many are left, they are followed by positions at which every atom is false.
func (f *Formula) Skipping(silent *Formula) *Formula {
	// Each rewritten subformula has, at a silent position, its value at the next
	// position that is not. That makes all operators but X carry over as they are.
	atNextKept := func(g *Formula) *Formula { return Until(silent, And(Not(silent), g)) }
	known := map[*Formula]*Formula{}
	var rewrite func(f *Formula) *Formula
	rewrite = func(f *Formula) *Formula {
		if g, ok := known[f]; ok {
			return g
		}
		g := &Formula{op: f.op}
		for _, operand := range f.operands {
			g.operands = append(g.operands, rewrite(operand))
		}
		switch f.op {
		case opAtom:
			g = atNextKept(f)
		case opNext:
			g = Or(atNextKept(g), And(Always(silent), g.operands[0]))
		}
		known[f] = g
		return g
	}
	return rewrite(f)
}
