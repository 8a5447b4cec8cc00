package constraint

// walk follows the bindings made by unification. A variable that it returns is
// unbound, or numeric with a sum.
func (s *solver) walk(t Term) Term {
	for {
		v, ok := t.(Var)
		if !ok || s.cells[v].value == nil {
			return t
		}
		t = s.cells[v].value
	}
}

// isNumeric reports whether a walked term is known to be a number.
func (s *solver) isNumeric(t Term) bool {
	switch t := t.(type) {
	case Number:
		return true
	case Var:
		return s.cells[t].numeric
	}
	return false
}

// sumOf writes a number or a variable in terms of unbound variables.
func (s *solver) sumOf(t Term) linear {
	s.step()
	t = s.walk(t)
	if n, ok := t.(Number); ok {
		return constant(n.Rat)
	}
	v := t.(Var)
	if sum := s.cells[v].sum; sum != nil {
		return s.reduce(*sum)
	}
	return variable(v)
}

// reduce replaces the variables of l that have been solved for.
func (s *solver) reduce(l linear) linear {
	isSolved := func(v Var) bool { return s.cells[v].value != nil || s.cells[v].sum != nil }
	if _, stale := l.find(isSolved); !stale {
		return l
	}
	sum := constant(l.constant)
	for _, p := range l.parts {
		sum = sum.plus(p.factor, s.sumOf(p.v))
	}
	return sum
}

// cellFor returns the cell of a variable that equals l.
func cellFor(l linear) cell {
	switch {
	case l.isConstant():
		return cell{value: Number{l.constant}}
	case l.isVariable():
		return cell{value: l.parts[0].v}
	}
	return cell{sum: &l, numeric: true}
}

// define returns a number or a variable that equals l.
func (s *solver) define(l linear) Term {
	c := cellFor(l)
	if c.value != nil {
		return c.value
	}
	s.cells = append(s.cells, c)
	return Var(len(s.cells) - 1)
}

// equate makes l zero, by solving for its newest variable.
func (s *solver) equate(l linear) bool {
	if l.isConstant() {
		return l.isZero()
	}
	v := l.parts[len(l.parts)-1].v
	s.set(v, cellFor(l.solved(v)))
	return true
}

// unify makes equal two terms that have neither holes nor arithmetic.
func (s *solver) unify(a, b Term) bool {
	s.step()
	a, b = s.walk(a), s.walk(b)
	if a == b {
		return true
	}
	if s.isNumeric(a) && s.isNumeric(b) {
		return s.equate(s.sumOf(a).minus(s.sumOf(b)))
	}
	v, aIsFree := s.free(a)
	w, bIsFree := s.free(b)
	switch {
	case aIsFree && (!bIsFree || v > w):
		return s.bind(v, b)
	case bIsFree:
		return s.bind(w, a)
	}
	return pairwise(a, b, s.unify)
}

// free returns a walked term as a variable, if it is one that may be anything.
func (s *solver) free(t Term) (Var, bool) {
	v, ok := t.(Var)
	return v, ok && !s.cells[v].numeric
}

// pairwise reports whether a and b have one functor, and arguments that are related.
func pairwise(a, b Term, related func(a, b Term) bool) bool {
	c, ok := a.(*Compound)
	d, ok2 := b.(*Compound)
	if !ok || !ok2 || c.Functor != d.Functor || len(c.Args) != len(d.Args) {
		return false
	}
	for i := range c.Args {
		if !related(c.Args[i], d.Args[i]) {
			return false
		}
	}
	return true
}

func (s *solver) bind(v Var, t Term) bool {
	if s.occurs(v, t) {
		return false
	}
	s.set(v, cell{value: t})
	return true
}

func (s *solver) occurs(v Var, t Term) bool {
	s.step()
	switch t := s.walk(t).(type) {
	case Var:
		return t == v
	case *Compound:
		for _, arg := range t.Args {
			if s.occurs(v, arg) {
				return true
			}
		}
	}
	return false
}

// eachUnbound visits the unbound variables on which t's value depends.
func (s *solver) eachUnbound(t Term, visit func(Var)) {
	s.step()
	switch t := s.walk(t).(type) {
	case Var:
		for _, p := range s.sumOf(t).parts {
			visit(p.v)
		}
	case *Compound:
		for _, arg := range t.Args {
			s.eachUnbound(arg, visit)
		}
	}
}
