package flow

import (
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// Memory that is not owned is taken to be constant, since a read that matters of any other is a
// finding. But a record that b-threads write may be read in ways that do not matter, as by a test
// that keeps an index in range. Such a test says nothing of a later load, if a Sync or a store comes
// between. So a load of a record is made from a moment, which tells those loads apart.

// Moment names the All that is the memory of a Load of a record. Its first argument changes at
// each Sync, and the others at each store to one of the cells. No outcome depends on it.
const Moment = "moment"

// records has the variables that moments are made of.
type records struct {
	synced *Variable
	stored map[*pointsto.Cell]*Variable
}

// storesTo returns a variable for each of the cells that is a record. The columns of a map have one between them.
func (b *builder) storesTo(cells []*pointsto.Cell) (variables []*Variable) {
	for _, c := range cells {
		if b.Owns(c) || !b.IsRecord(c) {
			continue
		}
		if c.Object.Kind == pointsto.Map {
			c = c.Object.Cells[0]
		}
		if b.stored[c] == nil {
			b.stored[c] = b.newVariable(opaque, nil)
		}
		variables = append(variables, b.stored[c])
	}
	return variables
}

// moment returns the memory that a load of some cells is from, as far as they are not owned.
func (b *builder) moment(cells []*pointsto.Cell) *Term {
	stores := b.storesTo(cells)
	switch {
	case stores == nil:
		return b.nowhere
	case slices.ContainsFunc(cells, func(c *pointsto.Cell) bool { return b.Background[c] }):
		return b.raw(All, opaque, Moment, b.pin(Initial, opaque, nil))
	}
	return b.raw(All, opaque, Moment, append([]*Term{b.read(b.synced)}, b.readAll(stores)...)...)
}

// letOthersRun begins a new moment for all records.
func (b *builder) letOthersRun() { b.write(b.synced, b.pin(Initial, opaque, nil)) }

// noteStore begins a new moment for the records among some cells. It keeps the address and the value, if they are known.
func (b *builder) noteStore(cells []*pointsto.Cell, addressAndValue ...*Term) {
	if stores := b.storesTo(cells); stores != nil {
		store := b.pin(Initial, opaque, nil, append([]*Term{b.read(b.synced)}, addressAndValue...)...)
		for _, v := range stores {
			b.write(v, store)
		}
	}
}

// JustStored returns the value that a load of a record is sure to find, as the b-thread has
// stored it there since it last synced. It may be nil.
func (g *Graph) JustStored(t *Term) *Term {
	load := t
	if t.Op == Select {
		load = t.Args[0]
	}
	if load.Op != Load || load.Args[0].Aux != Moment || len(load.Args[0].Args) < 2 {
		return nil
	}
	moment := load.Args[0]
	store := moment.Args[1]
	if len(store.Args) != 3 || store.Args[0] != moment.Args[0] || slices.ContainsFunc(moment.Args[1:], func(other *Term) bool { return other != store }) {
		return nil
	}
	address, value := store.Args[1], store.Args[2]
	switch g.Make(Load, value.Shape, nil, moment, address) {
	case t:
		return value
	case load:
		return g.Make(Select, t.Shape, nil, value, t.Args[1])
	}
	return nil
}
