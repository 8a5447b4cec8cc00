package constraint

import (
	"math"
	"slices"
)

// maxBounds limits the inequalities that Fourier-Motzkin elimination may make:
// each step can square their number.
const maxBounds = 2000

// A bound says that a sum is at least zero or, if strict, above it.
type bound struct {
	linear
	strict bool
}

func (b bound) negated() bound { return bound{b.times(minusOne), !b.strict} }

// holds judges a bound that has no variables.
func (b bound) holds() bool {
	return b.constant.Sign() > 0 || b.constant.Sign() == 0 && !b.strict
}

func anyVariable(Var) bool { return true }

// dropOneSided removes the bounds on each variable that passes the test and is
// bounded from one side only, as it can always go far enough to meet them.
func dropOneSided(bounds []bound, test func(Var) bool) []bound {
	const below, above = 1, 2
	bounds = slices.Clone(bounds)
	for before := -1; before != len(bounds); {
		before = len(bounds)
		sides := map[Var]int{}
		for _, b := range bounds {
			for _, p := range b.parts {
				if p.factor.Sign() > 0 {
					sides[p.v] |= below
				} else {
					sides[p.v] |= above
				}
			}
		}
		bounds = slices.DeleteFunc(bounds, func(b bound) bool {
			_, found := b.find(func(v Var) bool { return sides[v] != below|above && test(v) })
			return found
		})
	}
	return bounds
}

// epsilon stands for a positive number smaller than any other. With it, x > 0
// is x - epsilon >= 0 (Dutertre and de Moura, CAV 2006).
const epsilon Var = math.MinInt32

// A row of the simplex dictionary gives a slack variable, which must not be
// negative, in terms of others, which are at zero. Slacks have negative numbers.
type row struct {
	slack Var
	value linear
}

// feasible decides whether some rationals meet all the bounds.
func feasible(bounds []bound) bool { return conflict(bounds) == nil }

// conflict returns bounds of which a positive combination is absurd, or nil if the
// bounds are feasible. It is the dual simplex method with no objective, and ends by
// Bland's rule.
func conflict(bounds []bound) []bound {
	bounds = dropOneSided(bounds, anyVariable)
	rows := dictionary(bounds)
	for {
		leaving := -1
		for i, r := range rows {
			if r.isNegative() && (leaving < 0 || r.slack < rows[leaving].slack) {
				leaving = i
			}
		}
		if leaving < 0 {
			return nil
		}
		value := rows[leaving].value
		entering, found := value.find(func(v Var) bool { return v != epsilon && value.factor(v).Sign() > 0 })
		if !found {
			return rows[leaving].among(bounds)
		}
		pivot(rows, leaving, entering)
	}
}

// among returns the bounds whose slacks are in r.
func (r row) among(bounds []bound) []bound {
	found := []bound{bounds[-1-r.slack]}
	for _, p := range r.value.parts {
		if p.v != epsilon {
			found = append(found, bounds[-1-p.v])
		}
	}
	return found
}

// dictionary gives each bound a slack, and solves for the original variables,
// whose rows can then go because their signs are free.
func dictionary(bounds []bound) []row {
	rows := make([]row, len(bounds))
	for i, b := range bounds {
		rows[i] = row{Var(-1 - i), b.linear}
		if b.strict {
			rows[i].value = b.minus(variable(epsilon))
		}
	}
	for i := len(rows) - 1; i >= 0; i-- {
		if v, found := rows[i].value.find(func(v Var) bool { return v >= 0 }); found {
			pivot(rows, i, v)
			rows = slices.Delete(rows, i, i+1)
		}
	}
	return rows
}

func (r row) isNegative() bool {
	sign := r.value.constant.Sign()
	return sign < 0 || sign == 0 && r.value.factor(epsilon).Sign() < 0
}

func pivot(rows []row, leaving int, entering Var) {
	equation := rows[leaving].value.minus(variable(rows[leaving].slack))
	for i := range rows {
		rows[i].value = rows[i].value.without(entering, equation)
	}
	rows[leaving] = row{entering, equation.solved(entering)}
}

// tight returns some of the bounds that every solution meets with equality, if there
// are any: they cannot all be strict. The bounds must be feasible.
func tight(bounds []bound) []bound {
	interior := make([]bound, len(bounds))
	for i, b := range bounds {
		interior[i] = bound{b.linear, true}
	}
	return conflict(interior)
}

// irredundant removes the bounds that follow from the others.
func irredundant(bounds []bound) []bound {
	for i := len(bounds) - 1; i >= 0; i-- {
		others := slices.Concat(bounds[:i], bounds[i+1:])
		if !feasible(append(slices.Clip(others), bounds[i].negated())) {
			bounds = others
		}
	}
	return bounds
}

// eliminate projects away the variables that pass the test, by the method of
// Fourier and Motzkin.
func eliminate(bounds []bound, test func(Var) bool) ([]bound, error) {
	for {
		bounds = irredundant(dropOneSided(bounds, test))
		v, pairs := cheapest(bounds, test)
		if pairs == 0 {
			return bounds, nil
		}
		if pairs > maxBounds {
			return nil, ErrTooLarge
		}
		lower, upper, rest := partition(bounds, v)
		for _, l := range lower {
			for _, u := range upper {
				rest = append(rest, bound{l.without(v, u.linear), l.strict || u.strict})
			}
		}
		bounds = rest
	}
}

// cheapest returns the variable with the fewest pairs of a lower and an upper
// bound, or no pairs if no variable passes the test.
func cheapest(bounds []bound, test func(Var) bool) (best Var, pairs int) {
	for _, b := range bounds {
		for _, p := range b.parts {
			if !test(p.v) {
				continue
			}
			lower, upper, _ := partition(bounds, p.v)
			if n := max(len(lower)*len(upper), 1); pairs == 0 || n < pairs {
				best, pairs = p.v, n
			}
		}
	}
	return best, pairs
}

func partition(bounds []bound, v Var) (lower, upper, rest []bound) {
	for _, b := range bounds {
		switch b.factor(v).Sign() {
		case 1:
			lower = append(lower, b)
		case -1:
			upper = append(upper, b)
		default:
			rest = append(rest, b)
		}
	}
	return lower, upper, rest
}
