package pointsto

import (
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

type mode uint8

const (
	reads mode = 1 << iota
	writes
	appends
	deeply // and all that can be reached from there
)

// An access is an instruction's use of the memory that a reference of some type refers to.
type access struct {
	site    ssa.Instruction
	through *Set
	typ     types.Type
	mode    mode
}

func (a *Analysis) access(f *Frame, site ssa.Instruction, through ssa.Value, mode mode) {
	if s := a.set(f, through); s != nil {
		f.accesses = append(f.accesses, access{site, s, through.Type(), mode})
	}
}

// An Access is a read or a write of one cell.
type Access struct {
	Cell *Cell
	// Type is that of the leaf. It tells apart the accesses to a Vague object, and may be nil for any type.
	Type  types.Type
	Frame *Frame
	Site  ssa.Instruction
}

// IsLocal reports whether an access is a store straight into a variable of its own activation.
func (x Access) IsLocal() bool {
	store, ok := x.Site.(*ssa.Store)
	if !ok {
		return false
	}
	for address := store.Addr; ; {
		switch v := address.(type) {
		case *ssa.FieldAddr:
			address = v.X
		case *ssa.IndexAddr:
			address = v.X
		case *ssa.Phi: // as for the variable of a for loop
			return all(v.Edges, func(edge ssa.Value) bool { _, ok := edge.(*ssa.Alloc); return ok })
		default:
			_, ok := v.(*ssa.Alloc)
			return ok
		}
	}
}

// Overlaps reports whether two accesses may be to the same memory.
func (x Access) Overlaps(y Access) bool {
	p, q := x.Cell.Object, y.Cell.Object
	if !p.Vague() && !q.Vague() {
		return x.Cell == y.Cell
	}
	mayBeOne := p == q || p.Kind == External && q.Escaped || q.Kind == External && p.Escaped
	if !mayBeOne || x.Type == nil || y.Type == nil || !types.Identical(x.Type.Underlying(), y.Type.Underlying()) {
		return false
	}
	ours, theirs := x.places(), y.places()
	return ours == nil || theirs == nil || slices.ContainsFunc(ours, func(place string) bool { return slices.Contains(theirs, place) })
}

// places returns the kinds of place that an access may be to: a field by its name, a map, an
// element of an array, or a variable. It is nil for any.
func (x Access) places() []string {
	switch c := x.Cell; {
	case c.Object.Kind == Map:
		return []string{"map"}
	case c.Object.Vague() || c.Many:
	case c.Path != "":
		return []string{c.Path[strings.LastIndex(c.Path, "."):]}
	case Is[*types.Pointer](c.Object.Type) && !Is[*types.Struct](Pointee(c.Object.Type)):
		return []string{"variable"}
	}
	var whole types.Type
	switch in := x.Site.(type) {
	case *ssa.MapUpdate, *ssa.Lookup, *ssa.Next:
		return []string{"map"}
	case *ssa.Store:
		whole = in.Val.Type()
	case *ssa.UnOp:
		whole = in.Type()
	default:
		return nil
	}
	place := ""
	switch address := (*x.Site.Operands(nil)[0]).(type) {
	case *ssa.FieldAddr:
		place = "." + Pointee(address.X.Type()).Underlying().(*types.Struct).Field(address.Field).Name()
	case *ssa.IndexAddr:
		place = "element"
	}
	return placesIn(whole, place)
}

// placesIn returns those of the leaves of a value that is in some place.
func placesIn(t types.Type, place string) (places []string) {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return placesIn(u.Elem(), "element")
	case *types.Struct:
		for field := range u.Fields() {
			places = append(places, placesIn(field.Type(), "."+field.Name())...)
		}
	}
	if place != "" {
		places = append(places, place)
	}
	return places
}

// isToUnknown reports whether an access goes through a reference that comes only from code with no source.
func (x Access) isToUnknown(mode mode) bool {
	return slices.ContainsFunc(x.Frame.accesses, func(other access) bool {
		return other.site == x.Site && other.mode&mode != 0 && len(other.through.Cells()) == 1 && other.through.Cells()[0].Object.Kind == External
	})
}

// Lenders returns the packages with no source that may have made the memory of a read, and so may go on writing it.
func (a *Analysis) Lenders(read Access) []string {
	if read.Cell.Object.Kind != External || read.Frame == nil || !read.isToUnknown(reads) {
		return nil
	}
	var paths []string
	for step := read.Site; step != nil; {
		operands := step.Operands(nil)
		step = nil
		for _, operand := range operands {
			if *operand != nil && a.Target((*operand).Type()) != nil {
				paths = append(paths, a.Suppliers((*operand).Type())...)
				if part, ok := (*operand).(*ssa.FieldAddr); ok {
					step = part
				} else if element, ok := (*operand).(*ssa.IndexAddr); ok {
					step = element
				}
			}
		}
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == library.Rapid })
}

// A Footprint is all that a frame and the frames under it may do, in whatever order.
type Footprint struct {
	Frames        map[*Frame]bool
	Reads, Writes []Access
	Appends       []Access // to the arrays of these cells
	Recovers      bool
	roles         uint32
}

// Calls reports whether any of the frames calls a function with one of the roles.
func (p *Footprint) Calls(roles ...library.Role) bool {
	return slices.ContainsFunc(roles, func(role library.Role) bool { return p.roles&(1<<role) != 0 })
}

// Overwrites returns the appends that may write where another slice can see.
func (p *Footprint) Overwrites() []Access {
	return slices.DeleteFunc(slices.Clone(p.Appends), func(x Access) bool { return !x.Cell.Object.IsOverwrittenBy(x.Site) })
}

// IsOverwrittenBy reports whether an append to an array may write where another slice can see.
func (o *Object) IsOverwrittenBy(site ssa.Instruction) bool {
	return o.Cut || o.Roomy && !o.Vague() && slices.ContainsFunc(o.forks, func(other ssa.Instruction) bool { return other != site })
}

// Footprint returns that of a frame. The analysis must have been solved for the last time.
func (a *Analysis) Footprint(top *Frame) *Footprint {
	p := a.footprints[top]
	if p != nil {
		return p
	}
	p = &Footprint{Frames: map[*Frame]bool{}}
	a.footprints[top] = p
	for _, f := range Under(top) {
		p.Frames[f] = true
		p.roles |= f.roles
		p.Recovers = p.Recovers || f.recovers
		for _, x := range f.accesses {
			touched := a.expand(f, x)
			if x.mode&reads != 0 {
				p.Reads = append(p.Reads, touched...)
			}
			if x.mode&writes != 0 {
				p.Writes = append(p.Writes, touched...)
			}
			if x.mode&appends != 0 {
				p.Appends = append(p.Appends, touched...)
			}
		}
	}
	return p
}

// Under lists a frame, and those that it calls, directly or not.
func Under(top *Frame) []*Frame {
	frames := []*Frame{top}
	seen := map[*Frame]bool{top: true}
	for i := 0; i < len(frames); i++ {
		for _, callee := range frames[i].callees {
			if !seen[callee] {
				seen[callee] = true
				frames = append(frames, callee)
			}
		}
	}
	return frames
}

func (a *Analysis) expand(f *Frame, x access) (accesses []Access) {
	a.Visit(x.through.Cells(), x.typ, x.mode&deeply != 0, func(c *Cell, t types.Type) {
		accesses = append(accesses, Access{c, t, f, x.site})
	})
	return accesses
}

// Visit calls f with each mutable cell, and its type, of what a reference of type t refers to.
// It looks through boxes, records and closures. If deep, it goes on through all other references too.
func (a *Analysis) Visit(cells []*Cell, t types.Type, deep bool, f func(*Cell, types.Type)) {
	type key struct {
		cell *Cell
		typ  types.Type
	}
	seen := map[key]bool{}
	var visit func(cells []*Cell, t types.Type)
	visit = func(cells []*Cell, t types.Type) {
		for _, c := range a.Boxes(cells) {
			if seen[key{c, t}] {
				continue
			}
			seen[key{c, t}] = true
			leaves := a.Target(t)
			if !c.Object.Vague() && (leaves == nil || !c.Object.Mutable()) {
				leaves = a.leavesOf(c.Object)
			}
			for i, leaf := range leaves {
				cell := c.At(i)
				if cell.Object.Mutable() {
					f(cell, leaf.Type)
				}
				if (deep || !cell.Object.Mutable()) && IsReference(leaf.Type) {
					visit(cell.Holds.Cells(), leaf.Type)
				}
			}
		}
	}
	visit(cells, t)
}

func (a *Analysis) leavesOf(o *Object) (leaves []Leaf) {
	for _, c := range o.Cells {
		leaves = append(leaves, c.Leaf)
	}
	return leaves
}

// Writers returns every write to an object, anywhere in the program.
func (a *Analysis) Writers(o *Object) []Access {
	if a.writers == nil {
		a.writers = map[*Object][]Access{}
		for _, f := range a.frames {
			for _, x := range f.accesses {
				if x.mode&writes == 0 {
					continue
				}
				for _, write := range a.expand(f, x) {
					a.writers[write.Cell.Object] = append(a.writers[write.Cell.Object], write)
				}
			}
		}
	}
	return a.writers[o]
}

// Made returns the mutable objects and the records that a frame, and those under it, allocate.
func (a *Analysis) Made(top *Frame) (objects []*Object) {
	for _, f := range Under(top) {
		for _, block := range f.Fn.Blocks {
			for _, instruction := range block.Instrs {
				if v, ok := instruction.(ssa.Value); ok && f.objects[v] != nil {
					objects = append(objects, f.objects[v])
				}
				if site, ok := instruction.(ssa.CallInstruction); ok && f.calls[site] != nil {
					for _, t := range f.calls[site].Targets {
						objects = append(objects, t.Made...)
					}
				}
			}
		}
	}
	return slices.DeleteFunc(objects, func(o *Object) bool { return !o.Mutable() && o.Kind != Record })
}
