package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// featureModel returns DIMACS with the shape of a real model: a tree of optional,
// mandatory and alternative features, and one cross-tree constraint for every four.
func featureModel(features int) string {
	random := rand.New(rand.NewPCG(1, 2))
	clauses := []string{"1"}
	add := func(format string, args ...any) { clauses = append(clauses, fmt.Sprintf(format, args...)) }
	var optional []int
	for next := 2; next <= features; {
		parent := 1 + random.IntN(next-1)
		switch kind := random.IntN(10); {
		case kind < 2 && next+2 <= features:
			add("%d %d %d %d", -parent, next, next+1, next+2)
			for i := range 3 {
				add("%d %d", -(next + i), parent)
				add("%d %d", -(next + i), -(next + (i+1)%3))
			}
			next += 2
		case kind < 4:
			add("%d %d", -next, parent)
			add("%d %d", -parent, next)
		default:
			add("%d %d", -next, parent)
			optional = append(optional, next)
		}
		next++
	}
	for i := range features / 4 {
		other := 1 + random.IntN(features)
		if i%8 == 0 {
			other = -optional[random.IntN(len(optional))]
		}
		add("%d %d", -optional[len(optional)/4+random.IntN(len(optional)*3/4)], other)
	}
	var text strings.Builder
	for i := 1; i <= features; i++ {
		fmt.Fprintf(&text, "c %d F%[1]d\n", i)
	}
	fmt.Fprintf(&text, "p cnf %d %d\n%s 0\n", features, len(clauses), strings.Join(clauses, " 0\n"))
	return text.String()
}

// menus returns an FTS of 100 dialogues that start from one state. Its guards
// mention up to 300 of the features.
func menus(features int) string {
	random := rand.New(rand.NewPCG(3, 4))
	var text strings.Builder
	text.WriteString("digraph {\nhome [initial=True]\n")
	for i := range 100 {
		a, b, c := 1+random.IntN(features), 1+random.IntN(features), 1+random.IntN(features)
		fmt.Fprintf(&text, `home -> open%[1]d [label="open | F%[2]d"]
open%[1]d -> edit%[1]d [label="edit | F%[3]d"]
open%[1]d -> view%[1]d [label="view | F%[4]d or not F%[3]d"]
edit%[1]d -> view%[1]d [label="save | F%[2]d and not F%[4]d"]
view%[1]d -> home [label="close | F%[2]d"]
`, i, a, b, c)
	}
	return text.String() + "}\n"
}
