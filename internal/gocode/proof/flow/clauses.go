package flow

import (
	"go/token"
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// A List is a slice, taken apart as far as it can be.
type List struct {
	// Items are the elements that are sure to be in it. They are in order if there is no Rest.
	Items []*Term
	// Rest has the columns and the lengths of its other parts.
	Rest []*Term
}

// Flatten takes apart a slice whose elements have one leaf. resolve may put a term in place of another.
func (g *Graph) Flatten(m Memory, slice *Term, resolve func(*Term) *Term) (l List) {
	slice = resolve(slice)
	if leaves := g.Target(slice); leaves != nil {
		g.flatten(&l, g.Content(m, slice, 0, leaves[0]), g.Len(slice), resolve)
	}
	return l
}

func (g *Graph) flatten(l *List, column, length *Term, resolve func(*Term) *Term) {
	column, length = resolve(column), resolve(length)
	if items, ok := g.Elements(column, length); ok {
		for _, item := range items {
			l.Items = append(l.Items, resolve(item))
		}
		return
	}
	if column.Op == Concat && length.Op == Binary && length.Aux == token.ADD && length.Args[0] == column.Args[2] {
		g.flatten(l, column.Args[0], length.Args[0], resolve)
		g.flatten(l, column.Args[1], length.Args[1], resolve)
		return
	}
	l.Rest = append(l.Rest, column, length)
}

// MembersOf takes apart a Record that is a list of events and sets. It is not ok for any other term.
func (g *Graph) MembersOf(m Memory, record *Term, resolve func(*Term) *Term) (l List, ok bool) {
	maker, _ := record.Aux.(Maker)
	switch {
	case record.Op != Record:
		return l, false
	case maker.Copied:
		g.flatten(&l, record.Args[1], record.Args[0], resolve)
		return l, true
	case maker.Object.Role == library.Request || maker.Object.Role == library.Wait:
		return g.Flatten(m, record.Args[0], resolve), true
	}
	return l, false
}

// Same is the resolve function that changes nothing.
func Same(t *Term) *Term { return t }

// watchPredicates gives each Sync's predicates to its last sink. They run while the
// b-thread sleeps, so what they capture is live there, though the other members are not.
func (g *Graph) watchPredicates() {
	for _, stop := range g.Events.Stops {
		if stop.Clauses == nil || !g.captures(stop.Clauses) {
			continue
		}
		g.at = stop.Place()
		memory := g.MemoryAt(stop.Point)
		var watch func(l List)
		keep := func(t *Term) {
			args := []*Term{t}
			for _, class := range g.Classes(slices.Concat(stop.watched, g.Sets.Members(t.Cells).Lists)) {
				args = append(args, memory(class))
			}
			stop.watch.Args = append(stop.watch.Args, g.Make(Deep, opaque, nil, args...))
			if stop.compares {
				stop.watch.Args = append(stop.watch.Args, g.Make(Deep, opaque, Compared, args...))
			}
		}
		watch = func(l List) {
			for _, item := range l.Items {
				if item.Op == Box && library.IsSet(BoxedType(item)) {
					item = item.Args[0]
				}
				if members, ok := g.MembersOf(memory, item, Same); ok {
					watch(members)
				} else if g.captures(item) {
					keep(item)
				}
			}
			for rest := range slices.Chunk(l.Rest, 2) {
				if g.captures(rest[0]) {
					keep(rest[0])
					keep(rest[1])
				}
			}
		}
		watch(g.Flatten(memory, g.Settle(stop.Clauses), Same))
	}
}

// captures reports whether t may hold a predicate that its code does not identify.
func (g *Graph) captures(t *Term) bool {
	return g.Sets.Members(t.Cells).Bound
}
