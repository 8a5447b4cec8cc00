package flow

import "github.com/plait-go/plait/fts/internal/products"

// A Path leads from state 0. Paths share their beginnings, and nil is the empty one.
type Path struct {
	before *Path
	edge   int32
	length int
}

// Len returns the number of edges.
func (p *Path) Len() int {
	if p == nil {
		return 0
	}
	return p.length
}

// Last returns the last n edges, or all if there are fewer.
func (p *Path) Last(n int) []int32 {
	edges := make([]int32, max(0, min(n, p.Len())))
	for i := len(edges) - 1; i >= 0; i-- {
		edges[i], p = p.edge, p.before
	}
	return edges
}

// Paths returns, for each state that a product reaches, a shortest path to it.
// visited lists those states from the nearest on.
func (g *Graph) Paths(product *products.Witness) (paths []*Path, visited []int32) {
	paths, visited = make([]*Path, len(g.Out)), []int32{0}
	for next := 0; next < len(visited); next++ {
		g.Space.Poll()
		from := visited[next]
		for _, i := range g.Out[from] {
			if e := g.Edges[i]; e.To != 0 && paths[e.To] == nil && g.Space.Contains(e.Guard, product) {
				paths[e.To] = &Path{paths[from], i, paths[from].Len() + 1}
				visited = append(visited, e.To)
			}
		}
	}
	return paths, visited
}

// A Sighting says which products get to a state where they meet a condition.
type Sighting struct {
	Products products.Set
	// Example is one of them, or nil. It takes Path to State, and no path is shorter.
	Example *products.Witness
	Path    []int32
	State   int32
}

// Find looks for states whose condition holds of a product that reaches them.
func (g *Graph) Find(reach []products.Set, condition func(state int32) products.Set) (found Sighting) {
	for _, state := range g.Order {
		found.Products = g.Space.Or(found.Products, g.Space.And(reach[state], condition(state)))
	}
	if found.Example = g.Space.Witness(found.Products); found.Example == nil {
		return found
	}
	paths, visited := g.Paths(found.Example)
	for _, state := range visited {
		if g.Space.Contains(condition(state), found.Example) {
			found.Path, found.State = paths[state].Last(paths[state].Len()), state
			break
		}
	}
	return found
}
