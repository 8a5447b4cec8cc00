package gosrc

import (
	"context"
	"fmt"
	"go/types"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/verdict"
	"github.com/plait-go/plait/internal/gocode/source"
	"github.com/plait-go/plait/internal/gocode/vm"
)

// Top-level tests that call t.Parallel run together. To search them all at once would
// multiply their states, mostly for nothing: two tests can only meet in what a
// package's variables lead to. So each is searched alone, and then beside those of its
// peers that change something that it uses, or use something that it changes. If no
// run of either alone touches what the other does, neither does a run of both.

// A profile is what a search of one test alone has shown.
type profile struct {
	uses        vm.Uses
	verdict     Verdict
	faults      []Kind // of its findings
	interrupted bool   // by the end of a context
}

// profiles are kept with a Program, for every parallel test asks for all the others'.
type profiles struct {
	sync.Mutex
	byTest map[*ssa.Function]profile
}

// peerWork is what a search gets that is only to profile a peer, or to try many at once.
const peerWork = 10 * headStart

func (c *checker) checkBesidePeers(ctx context.Context) error {
	uses := c.machine.Uses()
	if v, _ := c.verdict(); v != Verified || len(c.entry.peers) == 0 || len(uses) == 0 || !callsParallel(c.entry.config.Entry) {
		return nil
	}
	var rivals, unfinished []*ssa.Function
	for _, peer := range c.entry.peers {
		if !callsParallel(peer) {
			continue
		}
		p, err := c.profileOf(ctx, peer)
		if err != nil {
			return err
		}
		switch {
		case p.interrupted:
			c.leaveUnseen(cutReason(ctx, search.ByContext) + ", among the tests that run in parallel")
			return nil
		case p.verdict == Violated:
			unfinished = append(unfinished, peer)
			if !uses.Conflict(p.uses) {
				continue
			}
			// Its own kinds of fault are reported under its own name.
			if _, err := c.checkBeside(ctx, []*ssa.Function{peer}, 5*peerWork, p.faults...); err != nil || len(c.result.Findings) > 0 {
				return err
			}
		case uses.Conflict(p.uses):
			rivals = append(rivals, peer)
		case p.verdict != Verified:
			unfinished = append(unfinished, peer)
		}
	}
	if len(unfinished) > 0 {
		c.machine.Assume(fmt.Sprintf("what was not seen of %s, in parallel with this test, has nothing to do with it", names(unfinished)))
	}
	return c.checkBesideRivals(ctx, rivals)
}

func (c *checker) checkBesideRivals(ctx context.Context, rivals []*ssa.Function) error {
	for _, rival := range rivals {
		both, err := c.checkBeside(ctx, []*ssa.Function{rival}, 0)
		if err != nil {
			return err
		}
		v, reason := both.verdict()
		c.outcomes = append(c.outcomes, verdict.Of(v, reason))
		if reason != "" {
			c.leaveUnseen(fmt.Sprintf("%s, beside %s", reason, rival.Name()))
		}
		if v == Violated {
			return nil
		}
	}
	if len(rivals) < 2 {
		return nil
	}
	all, err := c.checkBeside(ctx, rivals, 5*peerWork)
	if err != nil {
		return err
	}
	if v, _ := all.verdict(); v == Incomplete {
		c.machine.Assume(fmt.Sprintf("no fault needs more than one of %s to run in parallel with this test", names(rivals)))
	}
	return nil
}

// checkBeside searches the entry together with other tests, and takes over what is found.
func (c *checker) checkBeside(ctx context.Context, peers []*ssa.Function, work int, ignore ...Kind) (*checker, error) {
	entry := c.entry
	entry.config.Beside = peers
	entry.peers = nil
	opts := c.withoutEvents()
	opts.Ignore = slices.Concat(opts.Ignore, ignore)
	joint, err := newChecker(entry, opts)
	if err != nil {
		return nil, err
	}
	joint.start = c.start
	joint.giveUpAt = work
	if err := joint.check(ctx); err != nil {
		return nil, err
	}
	for _, f := range joint.result.Findings {
		f.Message += ", when " + c.result.Entry + " runs in parallel with " + names(peers)
		f.Trace.Title = f.Message
		c.result.Findings = append(c.result.Findings, f)
	}
	for _, assumption := range joint.machine.Assumptions() {
		c.machine.Assume(assumption)
	}
	return joint, nil
}

func (c *checker) profileOf(ctx context.Context, test *ssa.Function) (profile, error) {
	known := &c.entry.program.profiles
	known.Lock()
	p, ok := known.byTest[test]
	known.Unlock()
	if ok {
		return p, nil
	}
	entry := c.entry
	entry.Name = test.Name()
	entry.config.Entry = test
	entry.peers = nil
	alone, err := newChecker(entry, Options{Workers: c.Workers})
	if err != nil {
		return p, err
	}
	alone.giveUpAt = peerWork
	if err := alone.check(ctx); err != nil {
		return p, err
	}
	p.uses = alone.machine.Uses()
	p.verdict, _ = alone.verdict()
	for _, f := range alone.result.Findings {
		p.faults = append(p.faults, f.Kind)
	}
	p.interrupted = ctx.Err() != nil
	if !p.interrupted {
		known.Lock()
		known.byTest[test] = p
		known.Unlock()
	}
	return p, nil
}

func names(tests []*ssa.Function) string {
	list := make([]string, len(tests))
	for i, test := range tests {
		list[i] = test.Name()
	}
	return strings.Join(list, ", ")
}

// callsParallel reports whether a test names a method Parallel, in its own code or in
// the functions that it names outside the standard library, other than its subtests.
func callsParallel(test *ssa.Function) bool {
	seen := map[*ssa.Function]bool{test: true}
	for pending := []*ssa.Function{test}; len(pending) > 0; pending = pending[1:] {
		if pkg := source.PackageOf(pending[0]); pkg != nil {
			pkg.Build()
		}
		for _, block := range pending[0].Blocks {
			for _, in := range block.Instrs {
				if call, ok := in.(ssa.CallInstruction); ok && call.Common().IsInvoke() && call.Common().Method.Name() == "Parallel" {
					return true
				}
				for _, fn := range functionsNamed(in) {
					if fn.String() == "(*testing.T).Parallel" {
						return true
					}
					if !seen[fn] && mayBeGivenTest(fn) && !isSubtest(in) {
						seen[fn] = true
						pending = append(pending, fn)
					}
				}
			}
		}
	}
	return false
}

func functionsNamed(in ssa.Instruction) (functions []*ssa.Function) {
	for _, operand := range in.Operands(nil) {
		if fn, ok := (*operand).(*ssa.Function); ok {
			functions = append(functions, fn)
		}
	}
	return functions
}

// mayBeGivenTest reports whether fn is a wrapper, or in a package that imports testing.
func mayBeGivenTest(fn *ssa.Function) bool {
	pkg := source.PackageOf(fn)
	return pkg == nil || slices.ContainsFunc(pkg.Pkg.Imports(), func(imported *types.Package) bool { return imported.Path() == "testing" })
}

// isSubtest reports whether an instruction names a function only to hand it to t.Run.
func isSubtest(in ssa.Instruction) bool {
	if closure, ok := in.(*ssa.MakeClosure); ok && len(*closure.Referrers()) == 1 {
		in = (*closure.Referrers())[0]
	}
	call, ok := in.(*ssa.Call)
	return ok && call.Call.StaticCallee() != nil && call.Call.StaticCallee().String() == "(*testing.T).Run"
}
