package constraint

import (
	"maps"
	"math/big"
	"slices"
)

// A Fact is a piece of a store, split into its variables and all the rest.
// Variables with negative numbers only tie together the facts of one constraint.
type Fact struct {
	Shape string
	Vars  []Var
}

// FactOf returns the fact that some terms, as they are written, are of some kind.
func FactOf(kind string, terms ...Term) Fact {
	return Constraint(nil).Fact(kind, terms...)
}

// Fact returns the fact that c, as it is written, is of some kind, and so are some terms.
func (c Constraint) Fact(kind string, terms ...Term) Fact {
	w := writer{vars: make([]Var, 0, 4)}
	w.Grow(len(kind) + 24)
	w.WriteString(kind)
	for _, p := range c {
		w.WriteByte(' ')
		w.primitive(p)
	}
	for _, t := range terms {
		w.WriteByte(';')
		w.term(t, 0)
	}
	return Fact{w.String(), w.vars}
}

// Equal reports whether f and g are the same fact about the same variables.
func (f Fact) Equal(g Fact) bool { return f.Shape == g.Shape && slices.Equal(f.Vars, g.Vars) }

// A basis is a list of sums that are orthogonal to one another.
type basis []linear

// orthogonalBasis spans the same sums, by the method of Gram and Schmidt.
func orthogonalBasis(sums []linear) basis {
	var b basis
	for _, sum := range sums {
		if rest := b.remainder(sum); !rest.isConstant() {
			b = append(b, rest)
		}
	}
	return b
}

// remainder returns the part of l that is orthogonal to b.
func (b basis) remainder(l linear) linear {
	for _, axis := range b {
		if along := l.dot(axis); along.Sign() != 0 {
			l = l.plus(negative(quotient(along, axis.dot(axis))), axis)
		}
	}
	return l
}

// maxOrthogonal bounds the equations that are made orthogonal, which takes cubic
// time. More are listed as they were solved, so equal stores may then look different.
const maxOrthogonal = 12

// A describer lists the facts of a projected store.
//
// The solved form of linear equations depends on which variables were solved for.
// The orthogonal projection onto their span does not, so that is what it lists;
// every other sum is given by its part orthogonal to the equations.
type describer struct {
	*solver
	list      []Fact
	ties      Var
	equations basis
}

func (s *solver) facts(t Term) []Fact {
	if s.size() == 0 && !slices.ContainsFunc(s.cells, func(c cell) bool { return c.numeric }) {
		return nil
	}
	d := describer{solver: s}
	equations := d.describeNumbers(t)
	if len(equations) > maxOrthogonal {
		for _, equation := range equations {
			d.describeSum("solved", equation)
		}
		equations = nil
	}
	d.equations = orthogonalBasis(equations)
	d.describeSpan("=", d.equations)
	for _, b := range s.bounds {
		relation := ">="
		if b.strict {
			relation = ">"
		}
		d.describeSum(relation, d.normal(b.linear))
	}
	for _, pair := range s.unequal {
		d.describeUnequal(pair[0].(*Compound).Args, pair[1].(*Compound).Args)
	}
	if len(s.atoms) > 0 {
		for i := range equations {
			equations[i].constant = zero
		}
		d.describeSpan("atom", orthogonalBasis(append(equations, s.atomSums()...)))
	}
	return d.list
}

// describeNumbers lists the numeric variables that t or a disequality names, and
// returns the equations between them.
func (d *describer) describeNumbers(t Term) (equations []linear) {
	named := AppendVars(nil, t)
	for _, pair := range d.unequal {
		for i, value := range pair[1].(*Compound).Args {
			if v := pair[0].(*Compound).Args[i]; !d.isNumeric(v) {
				named = AppendVars(named, d.resolved(value))
			}
		}
	}
	slices.Sort(named)
	for _, v := range slices.Compact(named) {
		if d.cells[v].numeric {
			d.list = append(d.list, Fact{"number", []Var{v}})
		}
		if d.cells[v].sum != nil {
			equations = append(equations, variable(v).minus(d.sumOf(v)))
		}
	}
	return equations
}

func (d *describer) resolved(t Term) Term { return Map(t, d.walk) }

func (d *describer) describeSpan(kind string, b basis) {
	variables := map[Var]bool{}
	for _, axis := range b {
		for _, p := range axis.parts {
			variables[p.v] = true
		}
	}
	for _, v := range slices.Sorted(maps.Keys(variables)) {
		d.describeSum(kind, variable(v).minus(b.remainder(variable(v))))
	}
}

// normal returns the same sum for all that are positive multiples of l, given the equations.
func (d *describer) normal(l linear) linear {
	l = d.equations.remainder(l)
	length := zero
	for _, p := range l.parts {
		length = total(length, new(big.Rat).Abs(p.factor))
	}
	return l.times(quotient(one, length))
}

func (d *describer) tie() Var {
	d.ties--
	return d.ties
}

func (d *describer) describeSum(kind string, l linear) Var {
	tie := d.tie()
	d.list = append(d.list, Fact{kind + " " + l.constant.RatString(), []Var{tie}})
	for _, p := range l.parts {
		d.list = append(d.list, Fact{"times " + p.factor.RatString(), []Var{tie, p.v}})
	}
	return tie
}

// describeUnequal lists both ways round what has no direction.
func (d *describer) describeUnequal(variables, values []Term) {
	tie := d.tie()
	for i, v := range variables {
		value := d.resolved(values[i])
		if d.isNumeric(v) {
			difference := d.normal(d.sumOf(v).minus(d.sumOf(value)))
			for _, l := range []linear{difference, difference.times(minusOne)} {
				side := d.describeSum("side", l)
				d.list = append(d.list, Fact{"nonzero", []Var{tie, side}})
			}
			continue
		}
		d.list = append(d.list, FactOf("unequal", tie, v, value))
		if _, ok := value.(Var); ok {
			d.list = append(d.list, FactOf("unequal", tie, value, v))
		}
	}
}
