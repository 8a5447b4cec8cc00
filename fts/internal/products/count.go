package products

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/plait-go/plait/fts/feature"
)

// countNodes is what all the counts of a space may cost: about a third of a second.
const countNodes = 300_000

// A counter holds the BDD of the whole feature model, if that can be afforded.
// Its variables are in the model's own order, which mostly follows the feature tree.
type counter struct {
	*diagram
	space       *Space
	levels      map[string]int32
	indices     []int32 // by level: the variable's place among the space's names
	auxiliaries uint
	model       Set
	exhausted   bool
	imported    map[Set]Set
	counts      map[Set]*big.Int
}

// Count returns the number of valid products in the set, or nil if that costs too much.
func (s *Space) Count(set Set) *big.Int {
	if s.Empty(set) {
		return new(big.Int)
	}
	if s.counter == nil {
		s.counter = newCounter(s, countNodes)
	}
	var count *big.Int
	if c := s.counter; !c.exhausted {
		c.exhausted = !affordable(func() {
			count = c.below(c.And(c.model, c.translate(set)), 0)
			count.Rsh(count, c.auxiliaries)
		})
	}
	return count
}

func newCounter(s *Space, limit int) *counter {
	c := &counter{
		space: s, levels: map[string]int32{}, imported: map[Set]Set{None: None, Any: Any},
		counts: map[Set]*big.Int{None: big.NewInt(0), Any: big.NewInt(1)},
	}
	order := modelOrder(s)
	auxiliary := make([]bool, len(order))
	for level, name := range order {
		c.levels[name], c.indices = int32(level), append(c.indices, s.levels[name])
		if auxiliary[level] = s.auxiliary[name]; auxiliary[level] {
			c.auxiliaries++
		}
	}
	c.diagram = newDiagram(s.ctx, len(order), limit)
	c.exhausted = !affordable(func() {
		if c.model = c.conjoin(s.model.Constraint.Conjuncts()); c.auxiliaries > 0 {
			c.model = c.exists(c.model, auxiliary, map[Set]Set{None: None, Any: Any})
		}
	})
	return c
}

// modelOrder keeps the order of declaration, if the model declares all its features,
// and puts each auxiliary variable after the last feature that was mentioned before it.
func modelOrder(s *Space) []string {
	if s.model.Constraint.IsTrue() {
		return s.names
	}
	rank := map[string]int{}
	for i, name := range s.model.Features {
		rank[name] = i
	}
	mentioned := feature.Names(s.model.Constraint)
	if slices.ContainsFunc(mentioned, func(name string) bool { _, ok := rank[name]; return !ok && !s.auxiliary[name] }) {
		clear(rank)
	}
	last := 0
	for i, name := range mentioned {
		if _, declared := rank[name]; s.auxiliary[name] {
			rank[name] = last
		} else if !declared {
			rank[name] = i
		}
		last = rank[name]
	}
	return slices.SortedStableFunc(slices.Values(s.names), func(a, b string) int { return cmp.Compare(rank[a], rank[b]) })
}

// conjoin works from the bottom level up, so that each step rebuilds only the top
// of what is there.
func (c *counter) conjoin(constraints []*feature.Expr) Set {
	byTop := make([][]Set, len(c.levels)+1)
	for _, constraint := range constraints {
		set := c.compile(constraint, c.levels)
		top := c.at(set).level
		byTop[top] = append(byTop[top], set)
	}
	model := Any
	for _, sets := range slices.Backward(byTop) {
		model = c.And(c.all(sets), model)
	}
	return model
}

func (c *counter) all(sets []Set) Set {
	switch len(sets) {
	case 0:
		return Any
	case 1:
		return sets[0]
	}
	return c.And(c.all(sets[:len(sets)/2]), c.all(sets[len(sets)/2:]))
}

func (c *counter) exists(set Set, bound []bool, done map[Set]Set) Set {
	if _, ok := done[set]; !ok {
		n := c.at(set)
		low, high := c.exists(n.low, bound, done), c.exists(n.high, bound, done)
		if bound[n.level] {
			done[set] = c.Or(low, high)
		} else {
			done[set] = c.branch(n.level, low, high)
		}
	}
	return done[set]
}

// translate returns a set of the space in the counter's order.
func (c *counter) translate(set Set) Set {
	return c.copyOf(c.space.diagram, set, func(level int32) int32 { return c.levels[c.space.names[level]] }, c.imported)
}

// project returns, as a set of the space, what the model says of the guards' features.
func (c *counter) project() Set {
	unguarded := make([]bool, len(c.indices))
	for level, index := range c.indices {
		unguarded[level] = int(index) >= c.space.guarded
	}
	projection := c.exists(c.model, unguarded, map[Set]Set{None: None, Any: Any})
	return c.space.copyOf(c.diagram, projection, func(level int32) int32 { return c.indices[level] }, map[Set]Set{None: None, Any: Any})
}

// copyOf returns a set of another diagram, whose levels may be in another order.
func (d *diagram) copyOf(other *diagram, set Set, level func(int32) int32, done map[Set]Set) Set {
	if _, ok := done[set]; !ok {
		n := other.at(set)
		low, high, variable := d.copyOf(other, n.low, level, done), d.copyOf(other, n.high, level, done), d.variable(level(n.level))
		done[set] = d.Or(d.And(high, variable), d.Minus(low, variable))
	}
	return done[set]
}

// complete chooses the other features, as few as come first, to go with values of
// the guards' features that the model allows.
func (c *counter) complete(values []bool) []bool {
	var descend func(set Set) bool
	descend = func(set Set) bool {
		if set <= Any || !c.firstVisit(set) {
			return set == Any
		}
		n := c.at(set)
		index := c.indices[n.level]
		free := int(index) >= c.space.guarded
		if (free || !values[index]) && descend(n.low) {
			return true
		}
		if (free || values[index]) && descend(n.high) {
			values[index] = true
			return true
		}
		return false
	}
	c.stamp++
	descend(c.model)
	return values
}

// below counts the assignments in a set to the variables from a level down. Unlike
// rudd's Satcount it remembers, so that many counts cost no more than their nodes.
func (c *counter) below(set Set, level int32) *big.Int {
	n := c.at(set)
	count, ok := c.counts[set]
	if !ok {
		count = c.below(n.low, n.level+1)
		count.Add(count, c.below(n.high, n.level+1))
		c.counts[set] = count
	}
	return new(big.Int).Lsh(count, uint(n.level-level))
}
