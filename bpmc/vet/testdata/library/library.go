// Package library has helpers for another package to call.
package library

import "github.com/plait-go/plait/bp"

func Await(t *bp.Thread, e bp.Event) { t.Sync(bp.WaitFor(e)) } // want Await:"Syncs:true Labels:false Endless:false"

func Step(t *bp.Thread, n int) { // want Step:"Syncs:true Labels:true Endless:false"
	t.Label(n)
	t.Sync(bp.Request("step"))
}

func Tick(t *bp.Thread) { // want Tick:"Syncs:true Labels:false Endless:true"
	for {
		t.Sync(bp.Request("tick"))
	}
}
