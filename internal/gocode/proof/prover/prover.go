package prover

import (
	"context"
	"fmt"
	"go/ast"
	"maps"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/ssa/ssautil"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/library"
	"github.com/plait-go/plait/internal/gocode/proof/load"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

// A Scope says which b-threads are proved.
type Scope struct {
	// Uncalled adds those of the functions that nothing calls, in the topmost packages.
	Uncalled bool
	// Skips, if not nil, tells the tests, benchmarks and examples that do not run.
	Skips func(name string) bool
}

// Binary is the b-threads that main or the tests can make, and Everything is all.
var (
	Binary     = Scope{}
	Everything = Scope{Uncalled: true}
)

// maxRounds is how often the program is loaded, each time with the source of more packages.
const maxRounds = 8

// Prove reports on the b-threads of the program whose topmost packages are roots. It also
// returns the program, as it was last loaded.
func Prove(ctx context.Context, listing *load.Listing, roots []*load.Package, scope Scope) (_ *report.Report, _ *load.Program, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("the proof has a fault, which please report: %v\n%s", r, debug.Stack())
		}
	}()
	var wanted, fewer []string
	for round := 1; ; round++ {
		r, program, more, err := attempt(ctx, listing, roots, scope, wanted, round < maxRounds)
		if err != nil && round > 1 && ctx.Err() == nil { // what was wanted is too much, and stays unfollowed
			r, program, _, err = attempt(ctx, listing, roots, scope, fewer, false)
			return r, program, err
		}
		if more == nil {
			return r, program, err
		}
		fewer = slices.Clip(wanted)
		wanted = append(fewer, more...)
	}
}

// attempt proves the program with the source of the wanted packages. If it may ask for more, and
// more would help, it returns only their paths.
func attempt(ctx context.Context, listing *load.Listing, roots []*load.Package, scope Scope, wanted []string, mayAsk bool) (
	r *report.Report, program *load.Program, more []string, err error,
) {
	if program, err = listing.Load(ctx, roots, wanted); err != nil {
		return nil, nil, nil, err
	}
	p := &prover{ctx: ctx, sources: newSources(program), sets: pointsto.New(program), units: map[*pointsto.Frame]*unit{}}
	if err := p.enter(scope); err != nil {
		return nil, nil, nil, err
	}
	inVain := func() bool { return mayAsk && p.lacks(wanted) != nil }
	if !inVain() {
		p.begin()
	}
	for _, t := range p.threads {
		if err := ctx.Err(); err != nil {
			return nil, nil, nil, err
		}
		t.build()
		if !inVain() {
			if what := contain(t.prove); what != "" {
				t.fault(flow.Fault{Kind: flow.Unfollowed, What: what, At: flow.Place{Frame: t.Frame}})
			}
		}
		t.release()
	}
	p.checkSharing()
	if inVain() {
		return nil, nil, p.lacks(wanted), nil
	}
	return p.report(), program, nil, ctx.Err()
}

// A prover works on one program.
type prover struct {
	*sources
	ctx     context.Context
	sets    *pointsto.Analysis
	units   map[*pointsto.Frame]*unit
	threads []*threadProof // by ID
	called  int            // so many of the threads come of main or the tests
	races   []pointsto.Race
	wanted  []string // the packages whose source would help

	background     map[*pointsto.Cell]bool // that goroutines and callbacks write
	threadsWriting map[*pointsto.Cell][]*pointsto.Thread
	children       map[*pointsto.Frame][]*pointsto.Thread // by the body that spawns them
}

// enter follows the program from wherever it can start.
func (p *prover) enter(scope Scope) error {
	for _, root := range p.sets.Program.Roots {
		for _, name := range slices.Sorted(maps.Keys(root.SSA.Members)) {
			if fn, ok := root.SSA.Members[name].(*ssa.Function); ok && p.isStart(fn) && (scope.Skips == nil || !scope.Skips(name)) {
				p.sets.Enter(fn)
			}
		}
	}
	err := p.sets.Solve(p.ctx)
	p.called = len(p.sets.Threads)
	if err != nil || !scope.Uncalled {
		return err
	}
	for _, fn := range p.declaredInRoots() {
		switch {
		case p.sets.Reached(fn):
			continue
		case takesThread(fn):
			p.sets.Loose(fn)
		case fn.Parent() == nil:
			p.sets.Enter(fn)
		}
		if err := p.sets.Solve(p.ctx); err != nil {
			return err
		}
	}
	return nil
}

func (p *prover) isStart(fn *ssa.Function) bool {
	if fn.Name() == "main" {
		return fn.Pkg.Pkg.Name() == "main" && p.sets.Followed(fn)
	}
	return p.file(fn.Pos()) != nil && strings.HasSuffix(p.file(fn.Pos()).Path, "_test.go") && fn.TypeParams() == nil &&
		slices.ContainsFunc([]string{"Test", "Benchmark", "Fuzz", "Example"}, func(prefix string) bool { return strings.HasPrefix(fn.Name(), prefix) })
}

func takesThread(fn *ssa.Function) bool {
	return slices.ContainsFunc(fn.Params, func(p *ssa.Parameter) bool { return library.IsThread(p.Type()) })
}

// declaredInRoots lists the functions of the topmost packages that are not generic, callers
// before their callees as far as that can be told, and bodies last.
func (p *prover) declaredInRoots() (functions []*ssa.Function) {
	called := map[*ssa.Function]bool{}
	for fn := range ssautil.AllFunctions(p.sets.Program.SSA) {
		_, isLoop := fn.Syntax().(*ast.RangeStmt)
		if fn.Syntax() == nil || isLoop || isGeneric(fn) || !p.sets.Followed(fn) || fn.Pkg == nil || fn.Pkg.Pkg.Path() == library.BP ||
			!slices.Contains(p.sets.Program.Roots, p.sets.Program.Source(fn.Pkg.Pkg)) {
			continue
		}
		functions = append(functions, fn)
		for _, block := range fn.Blocks {
			for _, instruction := range block.Instrs {
				for _, operand := range instruction.Operands(nil) {
					if callee, ok := (*operand).(*ssa.Function); ok && callee != fn {
						called[callee] = true
					}
				}
			}
		}
	}
	rank := func(fn *ssa.Function) (rank int) {
		if takesThread(fn) {
			rank += 2
		}
		if called[fn] {
			rank++
		}
		return rank
	}
	slices.SortFunc(functions, func(a, b *ssa.Function) int {
		if rank(a) != rank(b) {
			return rank(a) - rank(b)
		}
		x, y := p.position(a.Pos()), p.position(b.Pos())
		if x.File != y.File {
			return strings.Compare(x.File, y.File)
		}
		return x.Offset - y.Offset
	})
	return functions
}

func isGeneric(fn *ssa.Function) bool {
	for ; fn != nil; fn = fn.Parent() {
		if fn.TypeParams().Len() > 0 {
			return true
		}
	}
	return false
}

// begin notes what the b-threads need to know of one another.
func (p *prover) begin() {
	p.background = map[*pointsto.Cell]bool{}
	p.races = p.sets.Races()
	for _, race := range p.races {
		if race.Spares == nil && race.Package == "" {
			p.background[race.Cell] = true
		}
	}
	p.threadsWriting = map[*pointsto.Cell][]*pointsto.Thread{}
	p.children = map[*pointsto.Frame][]*pointsto.Thread{}
	for _, t := range p.sets.Threads {
		if t.Frame == nil {
			continue
		}
		footprint := p.sets.Footprint(t.Frame)
		for _, write := range footprint.Writes {
			if writers := p.threadsWriting[write.Cell]; !footprint.Frames[write.Cell.Object.Frame] && !slices.Contains(writers, t) {
				p.threadsWriting[write.Cell] = append(writers, t)
			}
		}
		for _, addition := range t.Additions {
			parent := addition.Frame.Root.Frame
			p.children[parent] = append(p.children[parent], t)
		}
	}
	for _, t := range p.sets.Threads {
		p.threads = append(p.threads, p.newThread(t))
	}
}

// lacks returns the packages that are wanted now, and were not when the program was loaded.
func (p *prover) lacks(loaded []string) (paths []string) {
	for _, path := range slices.Concat(p.sets.Wanted, p.wanted) {
		if !slices.Contains(loaded, path) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (p *prover) report() *report.Report {
	r := &report.Report{Assumptions: p.assumptions()}
	for _, t := range p.threads {
		r.Threads = append(r.Threads, t.result)
	}
	return r
}
