package source

import (
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"sync"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/ssa"
)

// A unit is one package on its way from a list of files to SSA.
type unit struct {
	*packages.Package
	standard  bool
	treatment treatment

	once     sync.Once
	syntax   []*ast.File
	types    *types.Package
	info     *types.Info
	problems []error
	trusted  []*token.File
	// faults are type errors that only come of laying a model over the package, and
	// broken has the variables that they leave without a value.
	faults []token.Pos
	broken map[types.Object]bool

	ssa                  *ssa.Package
	variables, initFuncs []*Initialiser
}

func (u *unit) goVersion() string {
	switch {
	case u.Module == nil:
		return ""
	case u.Module.GoVersion == "":
		return "go1.16" // what the go command assumes
	}
	return "go" + u.Module.GoVersion
}

// A checker parses and type-checks packages, each once and all in parallel.
// go/packages could do that, but not with declarations taken out and put in.
type checker struct {
	files *token.FileSet
	sizes types.Sizes
	units map[string]*unit // by ID
}

func newChecker(roots []*packages.Package) *checker {
	c := &checker{files: token.NewFileSet(), sizes: roots[0].TypesSizes, units: map[string]*unit{}}
	for pkg := range packages.Postorder(roots) {
		u := &unit{Package: pkg, standard: isStandard(pkg)}
		if u.standard {
			u.treatment = treatmentOf(pkg.PkgPath)
		}
		c.units[pkg.ID] = u
	}
	c.units["unsafe"] = &unit{Package: &packages.Package{ID: "unsafe", PkgPath: "unsafe"}, standard: true, treatment: opaque}
	c.units[machinePath] = &unit{Package: &packages.Package{ID: machinePath, PkgPath: machinePath}, standard: true}
	return c
}

func (c *checker) checkAll(ctx context.Context, roots []*packages.Package) error {
	wanted := []*unit{c.units[machinePath]}
	for _, root := range roots {
		wanted = append(wanted, c.units[root.ID])
	}
	c.checkEach(ctx, wanted)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	problems := wanted[0].problems
	for pkg := range packages.Postorder(roots) {
		problems = append(problems, c.units[pkg.ID].problems...)
	}
	return firstFew(problems)
}

func (c *checker) checkEach(ctx context.Context, units []*unit) {
	var group sync.WaitGroup
	for _, u := range units {
		group.Go(func() { u.once.Do(func() { c.check(ctx, u) }) })
	}
	group.Wait()
}

func (c *checker) check(ctx context.Context, u *unit) {
	if u.PkgPath == "unsafe" {
		u.types = types.Unsafe
		return
	}
	c.parse(u)
	c.checkEach(ctx, c.imported(u))
	if ctx.Err() != nil || len(u.problems) > 0 {
		return
	}
	config := types.Config{
		Importer: importer{c, u}, Sizes: c.sizes, GoVersion: u.goVersion(), FakeImportC: u.standard,
		IgnoreFuncBodies: u.treatment == opaque, Error: func(err error) { c.report(u, err) },
	}
	if u.treatment != opaque {
		u.info = &types.Info{
			Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
			Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
			Implicits: map[ast.Node]types.Object{}, Selections: map[*ast.SelectorExpr]*types.Selection{},
			Scopes: map[ast.Node]*types.Scope{}, FileVersions: map[*ast.File]string{},
		}
	}
	u.types, _ = config.Check(u.PkgPath, c.files, u.syntax, u.info) // report has seen every error
	if u.standard && u.treatment != opaque {
		c.dropFaulty(u)
	}
	if !u.standard && len(u.problems) == 0 {
		for _, file := range u.syntax {
			evaluateAsCompiler(file, u.types, u.info)
		}
	}
}

// report keeps a type error, unless it only comes of taking code out of the
// standard library. Then the declaration that has it is dropped.
func (c *checker) report(u *unit, err error) {
	e, ok := errors.AsType[types.Error](err)
	switch {
	case !ok || !u.standard:
		u.problems = append(u.problems, err)
	case inModel(c.files, e.Pos) && !e.Soft:
		u.problems = append(u.problems, fmt.Errorf("the model of %s does not fit this version of Go: %w", u.PkgPath, err))
	case !e.Soft:
		u.faults = append(u.faults, e.Pos)
	}
}

// dropFaulty takes away the bodies and the initialisers that do not fit the model,
// so that a path that needs one ends as incomplete.
func (c *checker) dropFaulty(u *unit) {
	faulty := func(node ast.Node) bool {
		return slices.ContainsFunc(u.faults, func(pos token.Pos) bool { return node.Pos() <= pos && pos < node.End() })
	}
	for _, file := range u.syntax {
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && faulty(f) {
				f.Body = nil
			}
		}
	}
	u.broken = map[types.Object]bool{}
	u.info.InitOrder = slices.DeleteFunc(u.info.InitOrder, func(init *types.Initializer) bool {
		dropped := faulty(init.Rhs) || u.treatment == sealed && !inModel(c.files, init.Rhs.Pos())
		for _, v := range init.Lhs {
			u.broken[v] = dropped
		}
		return dropped || init.Lhs[0].Name() == "_" && len(init.Lhs) == 1
	})
}

func (c *checker) parse(u *unit) {
	names := u.CompiledGoFiles
	mode := parser.SkipObjectResolution | parser.ParseComments
	if u.standard {
		names = standardFiles(u.Package)
		mode = parser.SkipObjectResolution
	}
	for _, name := range names {
		file, err := parser.ParseFile(c.files, name, nil, mode)
		if err != nil {
			u.problems = append(u.problems, err)
			continue
		}
		u.syntax = append(u.syntax, file)
	}
	if !u.standard || u.treatment == opaque {
		return
	}
	model, trusted, err := parseModel(c.files, u.PkgPath)
	if err != nil {
		u.problems = append(u.problems, err)
	}
	u.syntax = overlay(u.syntax, model, u.treatment)
	u.trusted = trusted
}

// imported returns the units that u's files import.
func (c *checker) imported(u *unit) []*unit {
	var units []*unit
	for _, file := range u.syntax {
		for _, spec := range file.Imports {
			path, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
			if dep := c.resolve(u, path); dep != nil && !slices.Contains(units, dep) {
				units = append(units, dep)
			}
		}
	}
	return units
}

func (c *checker) resolve(from *unit, path string) *unit {
	if pkg := from.Imports[path]; pkg != nil {
		return c.units[pkg.ID]
	}
	if from.standard || path == "unsafe" || path == "syscall" || path == "runtime/cgo" {
		return c.units[path] // an import that a model or cgo has added
	}
	return nil
}

type importer struct {
	*checker
	from *unit
}

func (i importer) Import(path string) (*types.Package, error) {
	if u := i.resolve(i.from, path); u != nil && u.types != nil {
		return u.types, nil
	}
	return nil, errors.New("it did not load")
}
