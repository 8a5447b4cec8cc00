package main

import (
	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/fts/bpfts"
	"github.com/plait-go/plait/fts/feature"
)

// family offers two options: scales, which hold the doors of an overloaded car, and
// an express service, which promises that the doors shut as soon as their time is up.
func family(controller *bp.Program, model feature.Model) *bpfts.Program {
	scales, express := feature.Name("scales"), feature.Name("express")
	p := bpfts.New(inWorld(controller), model)
	p.Add(scales, "crowd", crowd, bp.Environment(), bp.Stateless())
	p.Add(scales, "hold while overloaded", holdWhileOverloaded, bp.Stateless())
	p.Add(express, "no dawdling", noDawdling, bp.Stateless())
	return p
}

func crowd(t *bp.Thread) {
	for {
		t.Sync(bp.WaitFor(opens))
		if t.Sync(bp.Request(overload), bp.WaitFor(shut)) == overload {
			t.Sync(bp.Request(unload))
		}
	}
}

func holdWhileOverloaded(t *bp.Thread) {
	for {
		t.Sync(bp.WaitFor(overload))
		t.Sync(bp.WaitFor(unload), bp.Block(shut))
	}
}

func noDawdling(t *bp.Thread) {
	for {
		t.Sync(bp.WaitFor(timeout))
		t.Sync(bp.WaitFor(shut), bp.Block(bp.Not(shut)))
	}
}
