package prover

import (
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// The checker starts a spawned b-thread by replaying its parent up to the Spawn and no
// further. So the parent must not write afterwards what the child reads, and must not touch
// at all, or give to another child, what the child writes.

// A lateWrite is a write to memory that a child has been given to read.
type lateWrite struct {
	pointsto.Access
	child *pointsto.Thread
}

// reviewSpawns notes the late writes. It makes volatile what a child writes and does not have to
// itself, and returns the accesses that show it.
func (p *prover) reviewSpawns(u *unit) (shared []pointsto.Access) {
	if u.Events.Spawns == nil {
		return nil
	}
	writes, uses := u.writesAndAppends(), slices.Concat(u.Events.Uses, u.spawnsAsUses())
	for _, call := range u.Events.Spawns {
		spawn := handover{call.Point, map[step]bool{}}
		given := u.Reach(u.Settle(call.Body))
		for _, child := range call.Threads {
			if child.Frame == nil {
				continue
			}
			read := cellsAmong(p.summarise(child.Frame, true).Reads, given)
			for _, use := range writes {
				if c := u.touchedAfter(spawn, use, read); c != nil {
					u.late = append(u.late, lateWrite{accessBy(use, c), child})
				}
			}
			footprint := p.sets.Footprint(child.Frame)
			written := cellsAmong(slices.DeleteFunc(slices.Concat(footprint.Writes, footprint.Overwrites()), pointsto.Access.IsLocal), given)
			for _, use := range uses {
				if c := u.touchedAfter(spawn, use, written); c != nil && !u.Volatile[c] {
					u.Volatile[c] = true
					shared = append(shared, accessBy(use, c))
				}
			}
		}
	}
	return shared
}

func cellsAmong(accesses []pointsto.Access, among []*pointsto.Cell) (cells []*pointsto.Cell) {
	for _, access := range accesses {
		if slices.Contains(among, access.Cell) && !slices.Contains(cells, access.Cell) {
			cells = append(cells, access.Cell)
		}
	}
	return cells
}

func accessBy(use *flow.Use, c *pointsto.Cell) pointsto.Access {
	return pointsto.Access{Cell: c, Type: c.Type, Frame: use.At.Frame, Site: use.At.Instr}
}

// writesAndAppends counts an append as a write if another slice may see it.
func (u *unit) writesAndAppends() (writes []*flow.Use) {
	for _, use := range u.Events.Uses {
		if use.Write && !use.Fills {
			writes = append(writes, use)
		}
	}
	for _, t := range u.Events.Appends {
		a, base := t.Aux.(*flow.Allocation), u.grownFrom(u.Settle(t))
		if base != nil && (a.Overwrites || slices.ContainsFunc(a.Real, func(c *pointsto.Cell) bool { return c.Object.IsOverwrittenBy(t.At.Instr) })) {
			use := &flow.Use{Point: t.Home, At: t.At, Address: base, Value: t, Write: true}
			for _, c := range a.Real {
				use.Cells = append(use.Cells, c.Object.Cells...)
			}
			writes = append(writes, use)
		}
	}
	return writes
}

func (u *unit) spawnsAsUses() (uses []*flow.Use) {
	for _, spawn := range u.Events.Spawns {
		body := u.Settle(spawn.Body)
		uses = append(uses, &flow.Use{Point: spawn.Point, At: spawn.Place(), Address: body, Cells: u.Reach(body)})
	}
	return uses
}

// touchedAfter returns one of the cells if a use may be of an instance that existed at an earlier Spawn.
func (u *unit) touchedAfter(spawn handover, use *flow.Use, cells []*pointsto.Cell) *pointsto.Cell {
	for _, c := range cells {
		if !slices.Contains(use.Cells, c) {
			continue
		}
		var references []*flow.Term
		if use.Address != nil {
			u.walk(u.Settle(use.Address), u.MemoryAt(use.Point), use.Value == nil, func(t *flow.Term) {
				if sameObjects(t.Cells, []*pointsto.Cell{c}) {
					references = append(references, t)
				}
			})
		}
		if references == nil {
			references = append(references, nil)
		}
		if slices.ContainsFunc(references, func(t *flow.Term) bool { return u.olderThan(spawn, t, use.Point) }) {
			return c
		}
	}
	return nil
}

// A handover is the point of a Spawn, with the steps from which no path is known to lead back to it.
type handover struct {
	flow.Point
	seen map[step]bool
}

type step struct {
	t  *flow.Term
	at flow.Point
}

// olderThan reports whether some path leads back from a point to a Spawn, without passing the
// allocation of what t refers to. A nil t may refer to anything.
func (u *unit) olderThan(spawn handover, t *flow.Term, from flow.Point) bool {
	seen := spawn.seen
	var back func(t *flow.Term, at flow.Point) bool
	back = func(t *flow.Term, at flow.Point) bool {
		if t != nil {
			t = flow.Root(t)
		}
		if seen[step{t, at}] || t != nil && t.Op == flow.Const {
			return false
		}
		seen[step{t, at}] = true
		madeHere := t != nil && t.Home.Block == at.Block
		if spawn.Block == at.Block && spawn.Index < at.Index && (!madeHere || t.Home.Index < spawn.Index) {
			return true
		}
		switch {
		case !madeHere:
		case t.Op == flow.Fresh:
			return u.grownFrom(t) != nil && back(u.grownFrom(t), t.Home)
		case t.Incoming == nil || t.Many:
			return back(nil, flow.Point{Block: at.Block, Index: max(0, t.Home.Index)})
		}
		for i, pred := range at.Block.Preds {
			earlier := t
			if madeHere {
				earlier = t.Incoming[i]
			}
			if back(earlier, pred.End()) {
				return true
			}
		}
		return false
	}
	if back(t, from) {
		clear(seen)
		return true
	}
	return false
}
