package syntax

import (
	"slices"

	"github.com/plait-go/plait/tccp/internal/constraint"
)

// In a guard X = t, the tail variables of t are patterns, and so are its variables
// that are not declared. A pattern matches anything, and names what it matched in
// the rest of the guard and in the guard's branch.

// A link says that tail is what follows the first cells of a stream.
type link struct {
	stream, tail constraint.Var
	cells        int
}

// orient returns the sides of an equation or disequality between a variable and
// a compound term.
func orient(p constraint.Primitive) (subject constraint.Var, pattern constraint.Term, ok bool) {
	for _, sides := range [][2]constraint.Term{{p.Left, p.Right}, {p.Right, p.Left}} {
		v, isVariable := sides[0].(constraint.Var)
		if _, isCompound := sides[1].(*constraint.Compound); isVariable && isCompound {
			return v, sides[1], p.Relation <= constraint.Unequal
		}
	}
	return 0, nil, false
}

// linkOf reads a parsed equation S = [...|T] whose variables are in scope.
func (r *resolver) linkOf(p constraint.Primitive) (link, bool) {
	subject, rest, ok := orient(p)
	if !ok || p.Relation != constraint.Equal {
		return link{}, false
	}
	cells := 0
	for _, tail, ok := constraint.Cell(rest); ok; _, tail, ok = constraint.Cell(rest) {
		rest, cells = tail, cells+1
	}
	last, ok := rest.(constraint.Var)
	if !ok {
		return link{}, false
	}
	stream, hasStream := r.scope[r.nameOf(subject)]
	tail, hasTail := r.scope[r.nameOf(last)]
	return link{stream, tail, cells}, hasStream && hasTail
}

// noteLinks records the links that a parsed agent is certain to tell at once.
func (r *resolver) noteLinks(a *Agent) {
	for _, p := range a.Told {
		if l, ok := r.linkOf(p); ok {
			r.links = append(r.links, l)
		}
	}
	if a.Kind == Parallel {
		for _, child := range a.Children {
			r.noteLinks(child)
		}
	}
}

// testsAtOnce reports whether a parsed agent has a guard on a name in its first tick.
func (r *resolver) testsAtOnce(a *Agent, name string) bool {
	named := func(v constraint.Var) bool { return r.nameOf(v) == name }
	tests := func(g *Guard) bool { return slices.ContainsFunc(g.Test.AppendVars(nil), named) }
	return slices.ContainsFunc(a.Guards, tests) ||
		a.Kind != Ask && slices.ContainsFunc(a.Children, func(child *Agent) bool { return r.testsAtOnce(child, name) })
}

func (r *resolver) guarded(a, parsed *Agent) {
	for i, child := range parsed.Children {
		outer := len(r.shadowed)
		if i < len(parsed.Guards) {
			m := matcher{resolver: r}
			if a.Kind == Now {
				m.sameTick = child
			}
			a.Guards = append(a.Guards, m.guard(parsed.Guards[i]))
		}
		a.Children = append(a.Children, r.agent(child))
		r.leave(outer)
	}
}

// A matcher resolves one guard, and leaves its patterns in scope.
type matcher struct {
	*resolver
	sameTick *Agent // the branch, if it runs in the guard's own tick
	holes    []Hole
}

func (m *matcher) guard(parsed *Guard) *Guard {
	g := &Guard{At: parsed.At}
	for _, p := range parsed.Test {
		g.Test = append(g.Test, m.primitive(p))
	}
	g.Holes = m.holes
	return g
}

func (m *matcher) primitive(p constraint.Primitive) constraint.Primitive {
	subject, pattern, ok := orient(p)
	if !ok {
		return p.Map(m.use)
	}
	left := m.use(subject)
	return constraint.Primitive{Relation: p.Relation, Left: left, Right: m.pattern(p, pattern, false)}
}

// use resolves a leaf that is not a new pattern.
func (m *matcher) use(leaf constraint.Term) constraint.Term {
	leaf = m.leaf(leaf)
	for i, h := range slices.Backward(m.holes) {
		if h.Slot == leaf {
			return constraint.Hole(i)
		}
	}
	return leaf
}

func (m *matcher) pattern(in constraint.Primitive, t constraint.Term, isTail bool) constraint.Term {
	if c, ok := t.(*constraint.Compound); ok && !c.Arithmetic {
		_, _, isCell := constraint.Cell(c)
		args := make([]constraint.Term, len(c.Args))
		for i, arg := range c.Args {
			args[i] = m.pattern(in, arg, isCell && i == 1)
		}
		return &constraint.Compound{Functor: c.Functor, Args: args}
	}
	if v, ok := t.(constraint.Var); ok {
		if _, declared := m.scope[m.nameOf(v)]; isTail || !declared {
			return m.hole(in, m.nameOf(v))
		}
	}
	return constraint.Map(t, m.use)
}

// hole makes a pattern of a name. Where a tell beside the guard already gives the
// tail that name, as in the paper's microwave, the name keeps its outer slot.
func (m *matcher) hole(in constraint.Primitive, name string) constraint.Term {
	if in.Relation == constraint.Unequal {
		return constraint.Wildcard
	}
	l, ok := m.linkOf(in)
	if ok && m.Names[l.tail] == name && slices.Contains(m.links, l) && (m.sameTick == nil || !m.testsAtOnce(m.sameTick, name)) {
		m.holes = append(m.holes, Hole{Slot: l.tail})
	} else {
		m.holes = append(m.holes, Hole{Slot: m.bind(name), Binds: true})
	}
	return constraint.Hole(len(m.holes) - 1)
}
