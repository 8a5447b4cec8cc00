package bpfts

import (
	"github.com/plait-go/plait/fts/feature"
	"github.com/plait-go/plait/fts/internal/products"
)

// An algebra computes with sets of products, and remembers for each result the
// shortest expression that has led to it. Those become the guards of the FTS. They
// follow the program's structure, where one read off a BDD could be exponential.
type algebra struct {
	space     *products.Space
	spellings map[products.Set]spelling
}

type spelling struct {
	expr   *feature.Expr
	length int
}

func newAlgebra(space *products.Space) *algebra {
	return &algebra{space, map[products.Set]spelling{products.None: {feature.False(), 0}, products.Any: {feature.True(), 0}}}
}

func (a *algebra) spell(set products.Set, length int, expr func() *feature.Expr) products.Set {
	if known, ok := a.spellings[set]; !ok || length < known.length {
		a.spellings[set] = spelling{expr(), length}
	}
	return set
}

func (a *algebra) of(e *feature.Expr) products.Set {
	return a.spell(a.space.Of(e), len(feature.Names(e)), func() *feature.Expr { return e })
}

func (a *algebra) or(x, y products.Set) products.Set {
	l, r := a.spellings[x], a.spellings[y]
	return a.spell(a.space.Or(x, y), l.length+r.length, func() *feature.Expr { return feature.Or(l.expr, r.expr) })
}

func (a *algebra) minus(x, y products.Set) products.Set {
	l, r := a.spellings[x], a.spellings[y]
	return a.spell(a.space.Minus(x, y), l.length+r.length, func() *feature.Expr { return feature.And(l.expr, feature.Not(r.expr)) })
}
