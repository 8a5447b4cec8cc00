// Package proof proves, from its source, that the labels of the running binary's b-threads are
// true. The work is done once for a build, and kept in a cache.
//
// Its packages form a pipeline, in which each may import those before it:
//
//	report     what the proof says, as plain data
//	library    what is known of package bp and of the standard library
//	load       packages, from export data and from source
//	origin     the source of the running binary
//	pointsto   what each reference may refer to, and so which b-threads there are
//	flow       one graph of values for each b-thread
//	prover     the proof itself, and what to say where it fails
//
// None of them knows the checker. Package internal/bprog/labels matches a report with a search.
package proof

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/plait-go/plait/internal/gocode/proof/load"
	"github.com/plait-go/plait/internal/gocode/proof/origin"
	"github.com/plait-go/plait/internal/gocode/proof/prover"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

// An Outcome is the report on the running binary, or why there is none.
type Outcome struct {
	Report *report.Report
	Err    error
}

// A process has one binary, and so one outcome. No channel is shared, as callers may be in
// different bubbles of package synctest.
var (
	working sync.Mutex
	outcome atomic.Pointer[Outcome]
)

// Known returns the outcome, or nil if the work has not been done.
func Known() *Outcome { return outcome.Load() }

// Make returns the outcome, doing the work if need be. It is nil if ctx has ended first.
// hints are some of the binary's source files, as its stacks name them.
func Make(ctx context.Context, hints []string) *Outcome {
	working.Lock()
	defer working.Unlock()
	if Known() == nil {
		r, err := prove(ctx, hints)
		if err == nil || ctx.Err() == nil {
			outcome.Store(&Outcome{r, err})
		}
	}
	return Known()
}

func prove(ctx context.Context, hints []string) (*report.Report, error) {
	binary, err := origin.Running()
	if err != nil {
		return nil, err
	}
	tests := selected()
	c := openCache(binary.ID + string(tests))
	if r := c.get(); r != nil {
		return r, nil
	}
	var r *report.Report
	err = binary.Sources(ctx, hints, func(source *origin.Source) error {
		var program *load.Program
		if r, program, err = proveSource(ctx, source, tests.scope()); err != nil {
			return err
		}
		return c.put(r, program)
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// proveSource works on the source while the go command is asked whether it is the binary's.
func proveSource(ctx context.Context, source *origin.Source, scope prover.Scope) (*report.Report, *load.Program, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	confirmed := make(chan error, 1)
	go func() {
		err := source.Confirm(ctx)
		confirmed <- err
		if err != nil {
			stop()
		}
	}()
	r, program, err := prover.Prove(ctx, source.Listing, source.Roots, scope)
	if other := <-confirmed; other != nil {
		return nil, nil, other
	}
	return r, program, err
}
