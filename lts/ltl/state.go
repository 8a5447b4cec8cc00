package ltl

// Temporal reports whether f has a temporal operator. A formula without one speaks
// of a single position.
func (f *Formula) Temporal() bool {
	visited := map[*Formula]bool{}
	var visit func(*Formula) bool
	visit = func(f *Formula) bool {
		switch f.op {
		case opNext, opAlways, opEventually, opUntil, opWeakUntil, opRelease:
			return true
		}
		visited[f] = true
		for _, operand := range f.operands {
			if !visited[operand] && visit(operand) {
				return true
			}
		}
		return false
	}
	return visit(f)
}
