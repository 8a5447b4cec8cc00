package constraint

import (
	"maps"
	"slices"
)

// Limits on a projection. A search whose states keep growing would otherwise get
// ever slower on the way to its bound.
const (
	maxSymbols   = 10_000
	maxRelations = 200 // inequalities and disequalities
)

// A Projection is a store cut down to what it says about one term.
type Projection struct {
	Store Store
	Term  Term
	// Facts say what Store knows about the variables left in Term. Equivalent
	// stores have the same facts up to renaming, but for disequalities between
	// compound terms, some strict inequalities and large systems of equations,
	// which have several forms. Stores that are not equivalent never do.
	Facts []Fact
}

func (s *solver) Project(t Term) (p Projection, err error) {
	c := copier{from: s, to: &solver{cells: make([]cell, 0, min(len(s.cells), 16))}, image: map[Var]Var{}, live: map[Var]bool{}}
	err = s.attempt(func() bool {
		p = Projection{Store: c.to, Term: c.copy(t, true)}
		c.copyResidue()
		if c.to.restrict(c.live); len(c.to.bounds)+len(c.to.unequal) > maxRelations {
			s.refuse(ErrTooLarge)
		}
		p.Facts = c.to.facts(p.Term)
		c.to.trail = nil
		return false
	})
	return p, err
}

// A copier carries terms into a new store, where the live ones depend only on
// live variables.
type copier struct {
	from, to *solver
	image    map[Var]Var    // of unbound variables
	sums     map[string]Var // the live variable for each sum, by its key
	live     map[Var]bool   // in the new store
	symbols  int
}

func (c *copier) copy(t Term, live bool) Term {
	if c.symbols++; c.symbols > maxSymbols {
		c.from.refuse(ErrTooLarge)
	}
	switch t := c.from.walk(t).(type) {
	case *Compound:
		return t.mapArgs(func(arg Term) Term { return c.copy(arg, live) })
	case Var:
		if c.from.cells[t].numeric {
			return c.copyNumber(c.from.sumOf(t), live)
		}
		v := c.variable(t)
		if live {
			c.live[v] = true
		}
		return v
	default:
		return t
	}
}

func (c *copier) variable(old Var) Var {
	v, ok := c.image[old]
	if !ok {
		v = c.to.Fresh()
		c.image[old], c.to.cells[v] = v, c.from.cells[old]
	}
	return v
}

func (c *copier) copySum(old linear) linear {
	sum := constant(old.constant)
	for _, p := range old.parts {
		sum = sum.plus(p.factor, variable(c.variable(p.v)))
	}
	return c.to.reduce(sum)
}

// copyNumber gives each live sum a variable of its own, and changes the basis so
// that a dead variable depends on it rather than the other way round.
func (c *copier) copyNumber(old linear, live bool) Term {
	if old.isConstant() {
		return Number{old.constant}
	}
	key := old.key()
	if v, ok := c.sums[key]; ok {
		return v
	}
	sum := c.copySum(old)
	if !live {
		return c.to.define(sum)
	}
	v := c.to.Fresh()
	if dead, found := sum.find(func(v Var) bool { return !c.live[v] }); found {
		c.to.cells[v] = cell{numeric: true}
		c.to.cells[dead] = cellFor(sum.minus(variable(v)).solved(dead))
	} else {
		c.to.cells[v] = cell{numeric: true, sum: &sum}
	}
	if c.sums == nil {
		c.sums = map[string]Var{}
	}
	c.sums[key], c.live[v] = v, true
	return v
}

func (c *copier) copyResidue() {
	for _, b := range c.from.bounds {
		c.to.bounds = append(c.to.bounds, bound{c.copySum(b.linear), b.strict})
	}
	for _, pair := range c.from.unequal {
		c.to.unequal = append(c.to.unequal, [2]Term{c.copy(pair[0], false), c.copy(pair[1], false)})
	}
	for _, t := range c.from.atoms {
		c.to.atoms = append(c.to.atoms, c.copy(t, false))
	}
}

// forgetAbove is the size of residue below which Forget is not worth its walk.
const forgetAbove = 12

func (s *solver) Forget(t Term) error {
	if s.size() <= forgetAbove {
		return nil
	}
	return s.attempt(func() bool {
		live := map[Var]bool{}
		s.eachUnbound(t, func(v Var) { live[v] = true })
		s.restrict(live)
		return true
	})
}

// restrict eliminates from the residue the variables that are not live.
//
// A disequality on a dead variable can go if that variable has infinitely many
// values whatever the live ones are. One that is wedged between live ones, by bounds
// that are not strict, may be left with a single value: it stays, and becomes live.
func (s *solver) restrict(live map[Var]bool) {
	if s.size() == 0 {
		return
	}
	isDead := func(v Var) bool { return !live[v] }
	bounds, _ := bearingOn(live, s.bounds)
	_, wedged := bearingOn(live, slices.DeleteFunc(slices.Clone(bounds), func(b bound) bool { return b.strict }))

	unequal := s.solvedDisequalities()
	for _, t := range slices.Concat(s.atoms, sidesOf(unequal)) {
		s.eachUnbound(t, func(v Var) { live[v] = wedged[v] })
	}
	var err error
	if s.bounds, err = eliminate(bounds, isDead); err != nil {
		s.refuse(err)
	}
	s.restrictAtoms(isDead)
	s.restrictUnequal(unequal, isDead)
}

// bearingOn returns the bounds that say something about the live variables, and
// those variables with the others in them.
func bearingOn(live map[Var]bool, bounds []bound) ([]bound, map[Var]bool) {
	linked := maps.Clone(live)
	bounds = dropOneSided(bounds, func(v Var) bool { return !live[v] })
	spread(linked, boundGroups(bounds))
	return slices.DeleteFunc(bounds, func(b bound) bool { return !linked[b.parts[0].v] }), linked
}

func sidesOf(pairs [][2]Term) []Term {
	sides := make([]Term, len(pairs))
	for i, pair := range pairs {
		sides[i] = Tuple(pair[0], pair[1])
	}
	return sides
}

// solvedDisequalities writes each disequality as the negation of a unifier: a
// tuple of variables that differs from a tuple of terms.
func (s *solver) solvedDisequalities() [][2]Term {
	var solved [][2]Term
	for _, pair := range s.unequal {
		before := s.checkpoint()
		s.unify(pair[0], pair[1])
		var variables, values []Term
		var cells []cell
		for _, c := range s.trail[before.trail:] {
			variables, cells = append(variables, c.v), append(cells, s.cells[c.v])
		}
		s.restore(before)
		for _, c := range cells {
			if c.sum != nil {
				c.value = s.define(*c.sum)
			}
			values = append(values, c.value)
		}
		solved = append(solved, [2]Term{Tuple(variables...), Tuple(values...)})
	}
	return solved
}

// restrictUnequal keeps the disequalities on live variables that the rest of the
// store does not imply.
func (s *solver) restrictUnequal(solved [][2]Term, isDead func(Var) bool) {
	kept := slices.DeleteFunc(solved, func(pair [2]Term) (dead bool) {
		s.eachUnbound(Tuple(pair[0], pair[1]), func(v Var) { dead = dead || isDead(v) })
		return dead
	})
	for i := len(kept) - 1; i >= 0; i-- {
		s.unequal = slices.Concat(kept[:i], kept[i+1:])
		if q := (query{solver: s}); q.excludes(Primitive{Unequal, kept[i][0], kept[i][1]}) {
			kept = s.unequal
		}
	}
	s.unequal = kept
}

// restrictAtoms keeps the combinations of atoms that have no dead variable.
func (s *solver) restrictAtoms(isDead func(Var) bool) {
	sums := s.atomSums()
	s.atoms = nil
	for i, sum := range sums {
		if v, found := sum.find(isDead); found {
			for j := i + 1; j < len(sums); j++ {
				sums[j] = sums[j].without(v, sum)
			}
		} else if !sum.isConstant() {
			s.atoms = append(s.atoms, s.define(sum))
		}
	}
}

func (s *solver) Linked(t Term) (linked map[Var]bool, err error) {
	linked = map[Var]bool{}
	err = s.attempt(func() bool {
		s.eachUnbound(t, func(v Var) { linked[v] = true })
		groups := boundGroups(s.bounds)
		for _, t := range slices.Concat(s.atoms, sidesOf(s.unequal)) {
			var group []Var
			s.eachUnbound(t, func(v Var) { group = append(group, v) })
			groups = append(groups, group)
		}
		spread(linked, groups)
		return false
	})
	return linked, err
}

func boundGroups(bounds []bound) [][]Var {
	groups := make([][]Var, len(bounds))
	for i, b := range bounds {
		for _, p := range b.parts {
			groups[i] = append(groups[i], p.v)
		}
	}
	return groups
}

// spread adds to set every group that meets it, until none is left that does.
func spread(set map[Var]bool, groups [][]Var) {
	for before := -1; before != len(groups); {
		before = len(groups)
		groups = slices.DeleteFunc(groups, func(group []Var) bool {
			meets := slices.ContainsFunc(group, func(v Var) bool { return set[v] })
			if meets {
				for _, v := range group {
					set[v] = true
				}
			}
			return meets
		})
	}
}
