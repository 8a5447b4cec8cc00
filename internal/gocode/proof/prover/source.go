package prover

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/library"
	"github.com/plait-go/plait/internal/gocode/proof/load"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

// sources turns places in the graphs into places in the files.
type sources struct {
	positions *token.FileSet
	files     map[*token.File]*file
}

type file struct {
	*load.File
	pkg *load.Source
	// directives has, by the line that each speaks of, the comments that begin with //plait:.
	directives map[int][]directive
}

type directive struct {
	verb, reason string
	at           token.Pos
}

func newSources(program *load.Program) *sources {
	s := &sources{positions: program.SSA.Fset, files: map[*token.File]*file{}}
	for _, pkg := range program.Sources {
		for _, f := range pkg.Files {
			s.files[s.positions.File(f.Syntax.Pos())] = &file{File: f, pkg: pkg, directives: s.directivesIn(f)}
		}
	}
	return s
}

// directivesIn finds the comments of a file. One on a line of its own speaks of the next line of code.
func (s *sources) directivesIn(f *load.File) map[int][]directive {
	directives := map[int][]directive{}
	for _, group := range f.Syntax.Comments {
		for _, comment := range group.List {
			text, isOurs := strings.CutPrefix(comment.Text, "//plait:")
			if !isOurs {
				continue
			}
			words := append(strings.Fields(text), "")
			d := directive{words[0], strings.TrimSpace(strings.Join(words[1:], " ")), comment.Pos()}
			at := s.positions.PositionFor(comment.Pos(), false)
			lines := []int{at.Line}
			if before := f.Content[at.Offset-at.Column+1 : at.Offset]; d.verb == "ignore" || strings.TrimSpace(string(before)) == "" {
				lines = append(lines, s.positions.PositionFor(group.End(), false).Line+1)
			}
			for _, line := range lines {
				directives[line] = append(directives[line], d)
			}
		}
	}
	return directives
}

func (s *sources) file(pos token.Pos) *file { return s.files[s.positions.File(pos)] }

// isUsers reports whether a position is in the program's own code, or in that of its dependencies.
func (s *sources) isUsers(pos token.Pos) bool {
	f := s.file(pos)
	return f != nil && !f.pkg.Standard && f.pkg.Path() != library.BP
}

func (s *sources) position(pos token.Pos) report.Position {
	p := s.positions.PositionFor(pos, false)
	return report.Position{File: p.Filename, Line: p.Line, Column: p.Column, Offset: p.Offset}
}

func (s *sources) short(pos token.Pos) string { return s.position(pos).Short() }

// path returns the syntax around a position, innermost first.
func (s *sources) path(pos token.Pos) []ast.Node {
	f := s.file(pos)
	if f == nil {
		return nil
	}
	path, _ := astutil.PathEnclosingInterval(f.Syntax, pos, pos+1)
	return path
}

// positionOf returns that of an instruction or, if it has none, of the nearest one that has.
func positionOf(fn *ssa.Function, instruction ssa.Instruction) token.Pos {
	if instruction == nil {
		return fn.Pos()
	}
	if instruction.Pos().IsValid() {
		return instruction.Pos()
	}
	if call, ok := instruction.(*ssa.Call); ok && len(call.Call.Args) == 1 { // a range over a function
		if body, ok := call.Call.Args[0].(*ssa.MakeClosure); ok && body.Fn.Pos().IsValid() {
			return body.Fn.Pos()
		}
	}
	list := instruction.Block().Instrs
	i := slices.Index(list, instruction)
	for distance := 1; distance < len(list); distance++ {
		for _, j := range []int{i + distance, i - distance} {
			if 0 <= j && j < len(list) && list[j].Pos().IsValid() {
				return list[j].Pos()
			}
		}
	}
	return fn.Pos()
}

// chain returns the positions in the user's code that lead to a place, innermost first, as far as the b-thread's body.
func (s *sources) chain(at flow.Place) (positions []token.Pos) {
	for f, instruction := at.Frame, at.Instr; f != nil; f, instruction = f.Parent, f.Site {
		if pos := positionOf(f.Fn, instruction); s.isUsers(pos) && f.Fn.Syntax() != nil {
			positions = append(positions, pos)
		}
		if f.Root.Frame == f && positions != nil {
			break
		}
	}
	return positions
}

// where returns the innermost position in the user's code that leads to a place.
func (s *sources) where(at flow.Place) token.Pos {
	if chain := s.chain(at); chain != nil {
		return chain[0]
	}
	return token.NoPos
}

// lines returns those at which the runtime may place a call, or false if a stack does not show its frame.
func (s *sources) lines(fn *ssa.Function, site ssa.CallInstruction) (report.Lines, bool) {
	if fn.Synthetic == "package initializer" && s.isUsers(site.Pos()) {
		return s.span(site.Pos(), site.Pos()), true
	}
	if fn.Syntax() == nil || s.file(fn.Syntax().Pos()) == nil {
		return report.Lines{}, false
	}
	if path := s.file(fn.Syntax().Pos()).pkg.Path(); path == library.BP || path == library.ModelsPath {
		return report.Lines{}, false
	}
	from, to := site.Pos(), site.Pos()
	if _, deferred := site.(*ssa.Defer); deferred || !from.IsValid() {
		from, to = fn.Syntax().Pos(), fn.Syntax().End()
	}
	if loop, ok := s.rangeOverFunction(site); ok {
		from, to = loop.Pos(), loop.End()
	}
	return s.span(from, to), true
}

func (s *sources) rangeOverFunction(site ssa.CallInstruction) (ast.Node, bool) {
	if args := site.Common().Args; len(args) == 1 {
		if body, ok := args[0].(*ssa.MakeClosure); ok {
			loop, ok := body.Fn.(*ssa.Function).Syntax().(*ast.RangeStmt)
			return loop, ok
		}
	}
	return nil, false
}

func (s *sources) span(from, to token.Pos) report.Lines {
	first := s.positions.Position(from)
	return report.Lines{File: filepath.Base(first.Filename), From: first.Line, To: s.positions.Position(to).Line}
}

func (s *sources) stackOf(o flow.Occurrence) (stack report.Stack) {
	for in, site := o.In, o.Site; in != nil; in, site = in.Parent, in.Site {
		if lines, shown := s.lines(in.Frame.Fn, site); shown {
			stack = append(stack, lines)
		}
	}
	return stack
}

// stackOfAddition ends where the frame's callers are not all known.
func (s *sources) stackOfAddition(a *pointsto.Addition) (stack report.Stack) {
	for f, site := a.Frame, a.Site; ; f, site = f.Parent, f.Site {
		if lines, shown := s.lines(f.Fn, site); shown {
			stack = append(stack, lines)
		}
		if f.Shared || f.Root.Frame == f || slices.ContainsFunc(f.Parent.Call(f.Site).Targets, func(t *pointsto.Target) bool { return t.Callbacks != nil }) {
			return stack
		}
	}
}

// anchors returns the positions at which a directive speaks of pos: its own, and those at which
// the statements, the loops and the function around it begin.
func (s *sources) anchors(pos token.Pos) []token.Pos {
	anchors := []token.Pos{pos}
	inStatement := true
	for _, node := range s.path(pos) {
		switch node := node.(type) {
		case *ast.FuncDecl, *ast.FuncLit:
			return append(anchors, node.Pos())
		case *ast.ForStmt, *ast.RangeStmt:
			anchors = append(anchors, node.Pos())
		case *ast.CallExpr:
			if inStatement {
				anchors = append(anchors, node.Rparen)
			}
		case *ast.BlockStmt, *ast.CaseClause:
			inStatement = false
		case ast.Stmt, *ast.GenDecl:
			if inStatement {
				anchors = append(anchors, node.Pos())
			}
		}
	}
	return anchors
}

// directiveAt returns the first directive with a verb that speaks of one of the positions.
func (s *sources) directiveAt(verb string, positions []token.Pos) (directive, bool) {
	for _, pos := range positions {
		if f := s.file(pos); f != nil {
			for _, d := range f.directives[s.position(pos).Line] {
				if d.verb == verb {
					return d, true
				}
			}
		}
	}
	return directive{}, false
}

func (s *sources) describe(d directive) string { return fmt.Sprintf("%s: %s", s.short(d.at), d.reason) }

// assumptionsIn returns those that speak of a line of a function.
func (s *sources) assumptionsIn(fn *ssa.Function) (assumptions []string) {
	if fn.Syntax() == nil || s.file(fn.Syntax().Pos()) == nil {
		return nil
	}
	first, last := s.position(fn.Syntax().Pos()).Line, s.position(fn.Syntax().End()).Line
	for line, directives := range s.file(fn.Syntax().Pos()).directives {
		for _, d := range directives {
			if d.verb == "assume" && d.reason != "" && first <= line && line <= last {
				assumptions = append(assumptions, s.describe(d))
			}
		}
	}
	return assumptions
}

// assumptions returns all that have a reason.
func (s *sources) assumptions() (all []report.Assumption) {
	for _, f := range s.files {
		for line, directives := range f.directives {
			for _, d := range directives {
				if d.verb == "assume" && d.reason != "" {
					all = append(all, report.Assumption{Lines: report.Lines{File: filepath.Base(f.Path), From: line, To: line}, Text: s.describe(d)})
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b report.Assumption) int { return cmp.Or(strings.Compare(a.Text, b.Text), a.From-b.From) })
	return all
}
