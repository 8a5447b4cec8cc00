package flow

import (
	"go/types"
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// BoxedType returns the type of the value in a Box.
func BoxedType(box *Term) types.Type { return box.Aux.(*pointsto.Object).Type }

// split takes an address apart into a reference and an offset in leaves.
func split(address *Term) (base *Term, offset int) {
	for ; address.Op == Field; address = address.Args[0] {
		offset += address.Aux.(int)
	}
	return address, offset
}

// Root returns the reference that an address or a slice is cut from.
func Root(t *Term) *Term {
	for t.Op == Field || t.Op == Index || t.Op == Whole || t.Op == Slice || t.Op == Beyond {
		t = t.Args[0]
	}
	return t
}

// untyped is the shape of an address that only loads and stores use.
var untyped = Shape{Type: types.Typ[types.UnsafePointer]}

// offset returns the one term for the address that lies some leaves past another.
func (g *Graph) offset(address *Term, leaves int) *Term {
	base, offset := split(address)
	if offset+leaves == 0 {
		return base
	}
	return g.unique(Field, untyped, offset+leaves, base)
}

// IsNew reports whether t refers to memory that did not exist before it.
func (t *Term) IsNew() bool { return t.Op == Fresh && !t.Aux.(*Allocation).Aliased }

// apart reports whether two addresses, each a root and an offset, are sure to differ.
func apart(p, q *Term) bool {
	a, i := split(p)
	b, j := split(q)
	if a == b {
		return i != j
	}
	a, b = Root(a), Root(b)
	if b.Home.later(a.Home) {
		a, b = b, a
	}
	return a.IsNew() && a.Home != b.Home || !Intersect(p.Cells, q.Cells)
}

// load simplifies a Load. An element or a part of an array is taken from the whole, and
// the whole from the last store that is sure to be to it.
func (g *Graph) load(shape Shape, memory, address *Term) *Term {
	address = g.offset(address, 0)
	base, offset := split(address)
	whole := func() *Term { return g.load(column(shape), memory, g.offset(base.Args[0], offset)) }
	switch base.Op {
	case Const:
		return g.Zero(shape)
	case Index:
		return g.make(Select, shape, nil, whole(), base.Args[1])
	case Slice:
		return g.make(Sub, shape, nil, whole(), base.Args[1], base.Args[2])
	case Whole:
		return whole()
	}
	if !g.OwnsAny(address.Cells) && memory.Aux != Moment {
		memory = g.nowhere
	}
	for memory.Op == Store || memory.Op == Havoc {
		g.update(memory)
		if memory.Op == Havoc && Intersect(memory.Cells, address.Cells) && (memory.Aux == false || !madeBefore(address, memory)) {
			break
		}
		if memory.Op == Store && !apart(memory.Args[1], address) {
			value := memory.Args[2]
			if memory.Args[1] == address && value.Many == shape.Many && g.ownsAll(address.Cells) {
				return g.norm(value)
			}
			break
		}
		memory = g.norm(memory.Args[0])
	}
	return g.unique(Load, shape, nil, memory, address)
}

// madeBefore reports whether an address is in memory that existed before the call that a Havoc is for.
func madeBefore(address, havoc *Term) bool {
	root := Root(address)
	return root.IsNew() || havoc.Args[1].Op == Call && havoc.Args[1].Home.later(root.Home)
}

func (g *Graph) ownsAll(cells []*pointsto.Cell) bool {
	return !slices.ContainsFunc(cells, func(c *pointsto.Cell) bool { return !g.Owns(c) })
}

// wholeStore turns a store to an element or a part of an array into one to the whole.
func (g *Graph) wholeStore(memory, address, value *Term) (_, _ *Term) {
	for {
		base, offset := split(address)
		if base.Op != Index && base.Op != Slice && base.Op != Whole {
			return g.offset(address, 0), value
		}
		address = g.offset(base.Args[0], offset)
		shape := column(value.Shape)
		switch base.Op {
		case Index:
			value = g.make(Update, shape, nil, g.load(shape, memory, address), base.Args[1], value)
		case Slice:
			value = g.make(Splice, shape, nil, g.load(shape, memory, address), base.Args[1], base.Args[2], value)
		}
	}
}

// A Memory gives the version of each class that is to be read, and nil for the others.
type Memory func(class *Variable) *Term

// MemoryAt returns all of memory, as it is at a point.
func (g *Graph) MemoryAt(p Point) Memory {
	return func(class *Variable) *Term { return g.Version(class, p) }
}

// Versions returns the memory that consists of the given versions.
func Versions(versions []*Term) Memory {
	return func(class *Variable) *Term {
		if i := slices.IndexFunc(versions, func(v *Term) bool { return v.Var == class }); i >= 0 {
			return versions[i]
		}
		return nil
	}
}

// Content returns one leaf of what a pointer, a slice or a map refers to. It is nil if the
// leaf is owned, and not in the memory.
func (g *Graph) Content(m Memory, t *Term, i int, leaf pointsto.Leaf) *Term {
	address := g.offset(t, i)
	version := g.nowhere
	if class := g.Class(address.Cells); class != nil {
		version = m(class)
	}
	if version == nil {
		return nil
	}
	return g.Settle(g.load(shapeOf(leaf), version, address))
}

// Target returns the leaves of what a single pointer, slice or map refers to, or nil.
func (g *Graph) Target(t *Term) []pointsto.Leaf {
	if t.Many || t.Type == nil || !pointsto.IsReference(t.Type) {
		return nil
	}
	return g.Sets.Target(t.Type)
}

// maxDepth is how many references are followed one by one.
const maxDepth = 5

// uncut names a Deep that is to stay whole. In a cyclic structure it would otherwise be a part of itself.
const uncut = "uncut"

// These name a Deep that stays whole, since it counts which references in it are to the same memory.
const (
	Handed   = "handed"   // to a call that may write it, or see a capacity
	Compared = "compared" // by something that tells addresses apart
)

// Listed names a Deep to which a nil slice is as good as an empty one.
const Listed = "listed"

// deep simplifies a Deep, by loading what it can. The path has the types followed so far.
func (g *Graph) deep(t *Term, versions []*Term, path []types.Type, listed bool) *Term {
	g.Spend()
	classes := g.Classes(g.Reach(t))
	versions = slices.DeleteFunc(slices.Clone(versions), func(v *Term) bool { return !slices.Contains(classes, v.Var) })
	if len(versions) == 0 {
		return t
	}
	var parts []*Term
	leaves := g.Target(t)
	switch {
	case t.Op == Box || t.Op == Closure || t.Op == Record || isBuiltUp(t) || t.Op == Concat:
		for _, arg := range t.Args {
			parts = append(parts, g.deep(arg, versions, path, listed))
		}
		if t.Op == Box || t.Op == Record || listed && t.Many {
			return g.make(All, opaque, t.Aux, parts...)
		}
	case leaves == nil:
		return g.unique(Deep, opaque, nil, append([]*Term{t}, versions...)...)
	case len(path) == maxDepth || slices.Contains(path, t.Type):
		return g.unique(Deep, opaque, uncut, append([]*Term{t}, versions...)...)
	default:
		for i, leaf := range leaves {
			address := g.offset(t, i)
			version := g.nowhere
			if class := g.Class(address.Cells); class != nil {
				version = Versions(versions)(class)
			}
			if version != nil {
				parts = append(parts, g.deep(g.load(shapeOf(leaf), version, address), versions, append(path, t.Type), listed))
			}
		}
	}
	switch {
	case Is[*types.Slice](t) && listed:
		parts = append(parts, g.make(Len, integer, nil, t))
	case Is[*types.Slice](t):
		parts = append(parts, g.make(Len, integer, nil, t), g.make(IsNil, boolean, nil, t))
	case Is[*types.Map](t):
		parts = append(parts, g.make(IsNil, boolean, nil, t))
	default:
		parts = append(parts, t)
	}
	return g.make(All, opaque, nil, parts...)
}

// isBuiltUp reports whether t is a column of zeros, into which elements have been put. Any other may have lost some.
func isBuiltUp(t *Term) bool {
	return t.Op == Update && (t.Args[0].IsZero() || isBuiltUp(t.Args[0]))
}
