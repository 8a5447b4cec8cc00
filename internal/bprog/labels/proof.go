// Package labels applies the proof from the source to the b-threads of one search. It finds each
// real b-thread and call stack in the proof's report, and says what is left unproved of the
// states that were merged.
package labels

import (
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/gocode/proof"
)

// A Proof is the running binary's, as one session has it. It is for one goroutine at a time.
type Proof struct {
	hints     []string
	matcher   *matcher // nil until the report is there
	observers []bthread.Observer
	beside    []*bthread.Spec
	names     bool // events are told by their text
}

// NewProof returns one that has not been asked for yet.
func NewProof(d bthread.Definition) *Proof {
	if proof.Known() != nil {
		return new(Proof)
	}
	here := make(bthread.Stack, 64)
	stacks := []bthread.Stack{here[:runtime.Callers(2, here)]}
	for _, spec := range d.Specs {
		stacks = append(stacks, spec.Added)
	}
	var ofMain, others []string
	for _, stack := range stacks {
		for frame := range stack.UserFrames() {
			switch {
			case strings.HasPrefix(frame.Function, "main."):
				ofMain = append(ofMain, frame.File)
			case !strings.HasPrefix(frame.Function, "testing.") && !strings.HasPrefix(frame.Function, ownPackages):
				others = append(others, frame.File)
			}
		}
	}
	return &Proof{hints: slices.Compact(append(ofMain, others...))}
}

const ownPackages = "github.com/plait-go/plait/internal/bprog/"

// Begin starts the work, if this process has not done it. The caller must call end, which
// waits for it or for the end of ctx, so that no goroutine and no go command is left behind.
func (p *Proof) Begin(ctx context.Context) (end func()) {
	if proof.Known() != nil {
		return func() {}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		proof.Make(ctx, p.hints)
	}()
	return func() {
		select {
		case <-done:
		case <-ctx.Done():
		}
	}
}

// Pending reports whether the work has not been done yet.
func (*Proof) Pending() bool { return proof.Known() == nil }

// Stands reports whether the source could be read. It waits for the work.
func (p *Proof) Stands(ctx context.Context) bool {
	_, err := p.await(ctx)
	return err == nil
}

// await returns the matcher for the report. The error says why there is no report, or is ctx's.
func (p *Proof) await(ctx context.Context) (*matcher, error) {
	if p.matcher != nil {
		return p.matcher, nil
	}
	p.Begin(ctx)()
	switch outcome := proof.Known(); {
	case outcome == nil:
		return nil, ctx.Err()
	case outcome.Err != nil:
		return nil, outcome.Err
	default:
		p.matcher = newMatcher(outcome.Report)
		return p.matcher, nil
	}
}

// MayLockThread reports whether a b-thread may call runtime.LockOSThread, as far as is known by now.
func (p *Proof) MayLockThread(spec *bthread.Spec) bool {
	if p.Pending() {
		return true
	}
	m, err := p.await(context.Background())
	return err == nil && m.anyLocksThread && m.bodyOf(spec).locksThread()
}
