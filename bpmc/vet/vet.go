// Package vet finds, in the source, the faults of b-threads that would make a
// verdict wrong or a search endless. It is the analyzer behind "plait vet".
//
// It copies each b-thread and the functions that it calls into one flow graph, and
// asks which values reach package bp, and which of them a label determines.
// Where it cannot follow the code it says nothing.
package vet

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Analyzer checks b-threads. The category of each diagnostic is "label", "endless",
// "shared" or "chance".
var Analyzer = &analysis.Analyzer{
	Name: "bthreads",
	Doc: `check the labels and the determinism of b-threads

It reports a variable that changes and is live across a labelled Sync, in a
Stateless b-thread or between the rounds of a bp.Loop, but is missing from the
label; an endless loop of syncs with no label; a variable that one b-thread writes
and another reads; and time, randomness, I/O, channels or the order of a map
deciding what a b-thread does.

A comment //plait:ignore silences its own line and the next.`,
	Run:       run,
	FactTypes: []analysis.Fact{new(helper)},
}

const (
	labelCategory   = "label"
	endlessCategory = "endless"
	sharedCategory  = "shared"
	chanceCategory  = "chance"
)

// A checker checks one package.
type checker struct {
	pass *analysis.Pass
	info *types.Info

	declarations map[*types.Func]*ast.FuncDecl
	initial      map[*types.Var]ast.Expr
	reassigned   map[*types.Var]bool
	hasGoto      map[ast.Node]bool // such functions are not followed
	additions    []*ast.CallExpr   // of Program.Add
	bodies       []ast.Node        // the functions that take a *bp.Thread, outside others that do
	anyStateless bool

	outer    map[*types.Var]*cell // the variables outside every b-thread
	walked   map[ast.Node]bool
	flows    []*flow
	findings map[claim]*finding
}

func run(pass *analysis.Pass) (any, error) {
	if !slices.ContainsFunc(pass.Pkg.Imports(), func(p *types.Package) bool { return p.Path() == bpPath }) {
		return nil, nil
	}
	c := &checker{
		pass: pass, info: pass.TypesInfo, declarations: map[*types.Func]*ast.FuncDecl{},
		initial: map[*types.Var]ast.Expr{}, reassigned: map[*types.Var]bool{}, hasGoto: map[ast.Node]bool{},
		outer: map[*types.Var]*cell{}, walked: map[ast.Node]bool{}, findings: map[claim]*finding{},
	}
	for _, file := range pass.Files {
		ast.PreorderStack(file, nil, c.survey)
	}
	for _, call := range c.additions {
		c.thread(call, c.setup().arguments(call)[1].value, new(flow))
	}
	c.walkTheRest()
	for _, f := range c.flows {
		c.checkLabels(f)
		c.checkEndless(f)
		c.checkChance(f)
	}
	c.checkShared()
	c.publish()
	return nil, nil
}

// survey notes what the walk needs to know in advance.
func (c *checker) survey(n ast.Node, around []ast.Node) bool {
	switch n := n.(type) {
	case *ast.FuncDecl:
		if n.Body != nil {
			c.declarations[c.info.Defs[n.Name].(*types.Func)] = n
		}
	case *ast.AssignStmt:
		for i, target := range n.Lhs {
			c.surveyTarget(target, n.Rhs, i, len(n.Lhs))
		}
	case *ast.ValueSpec:
		for i, name := range n.Names {
			c.surveyTarget(name, n.Values, i, len(n.Names))
		}
	case *ast.BranchStmt:
		for _, outer := range slices.Backward(around) {
			if n.Tok == token.GOTO && c.closureOf(outer) != nil {
				c.hasGoto[outer] = true
				break
			}
		}
	case *ast.CallExpr:
		if c.bpName(n) == "Add" {
			c.additions = append(c.additions, n)
		}
		c.anyStateless = c.anyStateless || c.bpName(n) == "Stateless"
	}
	if c.isBody(n) && !slices.ContainsFunc(around, c.isBody) {
		c.bodies = append(c.bodies, n)
	}
	return true
}

func (c *checker) surveyTarget(target ast.Expr, values []ast.Expr, i, n int) {
	id, _ := ast.Unparen(target).(*ast.Ident)
	if v, ok := c.info.Uses[id].(*types.Var); ok {
		c.reassigned[v] = true
	} else if v, ok := c.info.Defs[id].(*types.Var); ok && len(values) == n {
		c.initial[v] = values[i]
	}
}

// closureOf returns the function that n is, as seen from outside any call, or nil.
func (c *checker) closureOf(n ast.Node) *closure {
	switch n := n.(type) {
	case *ast.FuncDecl:
		return c.declared(c.info.Defs[n.Name].(*types.Func))
	case *ast.FuncLit:
		return &closure{syntax: n, body: n.Body, signature: c.info.TypeOf(n).(*types.Signature)}
	}
	return nil
}

func (c *checker) isBody(n ast.Node) bool {
	f := c.closureOf(n)
	return f != nil && takesThread(f.signature)
}

// walkTheRest walks the functions that no b-thread of this package was seen to use,
// and sums up the exported ones for other packages.
func (c *checker) walkTheRest() {
	for _, n := range c.bodies {
		decl, _ := n.(*ast.FuncDecl)
		exported := decl != nil && decl.Name.IsExported() && c.pass.Pkg.Name() != "main"
		if c.walked[n] && !exported {
			continue
		}
		f, known, walked := new(flow), len(c.flows), c.walked[n]
		if c.anyStateless || exported {
			f.stateless = maybe
		}
		c.walk(f, c.closureOf(n))
		if exported && f.nodes != nil {
			c.export(c.info.Defs[decl.Name].(*types.Func), f)
		}
		if walked {
			c.flows = c.flows[:known]
		}
	}
}

func (f *flow) String() string {
	if f.name == "" {
		return "a b-thread"
	}
	return "b-thread " + f.name
}

// A claim is one fault at one place. A helper's is found once for each caller, and
// the wording may differ only in the b-thread's name.
type claim struct {
	pos               token.Pos
	category, subject string
}

type finding struct {
	message string
	fix     *analysis.SuggestedFix
}

// report notes a finding, of which the first argument is the subject.
func (c *checker) report(pos token.Pos, category, format string, args ...any) *finding {
	key := claim{pos, category, fmt.Sprint(args[:min(1, len(args))]...)}
	f := &finding{message: fmt.Sprintf(format, args...)}
	if c.findings[key] == nil {
		c.findings[key] = f
	}
	return f
}

// publish reports the findings in order, but for those that a comment silences.
func (c *checker) publish() {
	ignored := c.ignoredLines()
	for _, key := range slices.SortedFunc(maps.Keys(c.findings), func(a, b claim) int {
		return cmp.Or(cmp.Compare(a.pos, b.pos), cmp.Compare(c.findings[a].message, c.findings[b].message))
	}) {
		f := c.findings[key]
		d := analysis.Diagnostic{Pos: key.pos, Category: key.category, Message: f.message}
		if f.fix != nil {
			d.SuggestedFixes = []analysis.SuggestedFix{*f.fix}
		}
		if !ignored[c.line(key.pos)] {
			c.pass.Report(d)
		}
	}
}

func (c *checker) ignoredLines() map[string]bool {
	lines := map[string]bool{}
	for _, file := range c.pass.Files {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if strings.HasPrefix(comment.Text, "//plait:ignore") {
					position := c.pass.Fset.Position(comment.Pos())
					lines[lineName(position)] = true
					position.Line++
					lines[lineName(position)] = true
				}
			}
		}
	}
	return lines
}

// line returns "file.go:12".
func (c *checker) line(pos token.Pos) string { return lineName(c.pass.Fset.Position(pos)) }

func lineName(position token.Position) string {
	return fmt.Sprintf("%s:%d", filepath.Base(position.Filename), position.Line)
}
