package load

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// A Program is the packages of one binary. Only those in Sources have function bodies.
type Program struct {
	SSA     *ssa.Program
	Roots   []*Source
	Sources []*Source // each after its imports
	// Models has the functions that stand in for some of the standard library's.
	Models *ssa.Package

	sources  map[*types.Package]*Source
	standard map[string]bool
}

// A Source is a package that was read from source.
type Source struct {
	*Package
	Files []*File
	Info  *types.Info
	SSA   *ssa.Package
}

// Source returns the source of a package, or nil if it was not read.
func (p *Program) Source(pkg *types.Package) *Source { return p.sources[pkg] }

// Standard reports whether a package is in the standard library, or models a part of it.
func (p *Program) Standard(pkg *types.Package) bool {
	return pkg == nil || p.standard[pkg.Path()] || pkg == p.Models.Pkg
}

// Load builds the program whose topmost packages are roots. Besides those that it
// chooses itself, it reads the packages with the wanted paths from source.
func (l *Listing) Load(ctx context.Context, roots []*Package, wanted []string) (*Program, error) {
	all := l.Closure(roots)
	chosen := l.choose(all, roots, wanted)
	sources := slices.DeleteFunc(slices.Clone(all), func(p *Package) bool { return !chosen[p] })
	if err := l.fetch(ctx, sources, l.importsOfAll(all, chosen)); err != nil {
		return nil, err
	}
	p := &Program{
		SSA:      ssa.NewProgram(l.parsed.positions, ssa.InstantiateGenerics),
		sources:  map[*types.Package]*Source{},
		standard: map[string]bool{},
	}
	for _, pkg := range all {
		p.standard[pkg.Path()] = pkg.Standard
	}
	c := &checker{Listing: l, program: p, chosen: chosen, packages: map[string]*types.Package{}}
	if err := c.checkAll(sources); err != nil {
		return nil, err
	}
	for _, source := range p.Sources {
		if slices.Contains(roots, source.Package) {
			p.Roots = append(p.Roots, source)
		}
	}
	for _, pkg := range c.packages {
		if p.sources[pkg] == nil {
			p.SSA.CreatePackage(pkg, nil, nil, true)
		}
	}
	p.SSA.CreatePackage(types.Unsafe, nil, nil, true)
	return p, nil
}

// fetch parses the sources while the go command finds the export data of their imports.
func (l *Listing) fetch(ctx context.Context, sources, imports []*Package) error {
	var group errgroup.Group
	group.Go(func() error {
		return l.compile(ctx, slices.DeleteFunc(imports, func(p *Package) bool { return p.Export != "" }), "-export")
	})
	group.Go(func() error {
		withCgo := slices.DeleteFunc(slices.Clone(sources), func(p *Package) bool { return len(p.CgoFiles) == 0 || p.CompiledGoFiles != nil })
		if err := l.compile(ctx, withCgo, "-compiled"); err != nil {
			return err
		}
		return l.parse(sources)
	})
	return group.Wait()
}

// A checker gives the packages of one program their types.
type checker struct {
	*Listing
	program  *Program
	chosen   map[*Package]bool
	packages map[string]*types.Package // by path
}

// checkAll takes the standard library first. Export data may speak of any package below
// it, which must by then have been checked if it is ever to be.
func (c *checker) checkAll(sources []*Package) error {
	for _, standard := range []bool{true, false} {
		for _, p := range sources {
			if p.Standard != standard {
				continue
			}
			if err := c.checkPackage(p); err != nil {
				return err
			}
		}
	}
	syntax, err := parser.ParseFile(c.parsed.positions, "models.go", library.Models, parser.SkipObjectResolution)
	if err != nil {
		return err
	}
	models, err := c.check(&Package{ImportPath: library.ModelsPath, Standard: true}, []*File{{Syntax: syntax}})
	if err == nil {
		c.program.Models = models.SSA
	}
	return err
}

func (c *checker) checkPackage(p *Package) error {
	var files []*File
	for _, path := range p.paths() {
		files = append(files, c.parsed.files[path])
	}
	_, err := c.check(p, files)
	return err
}

type importer func(path string) (*types.Package, error)

func (i importer) Import(path string) (*types.Package, error) { return i(path) }

func (c *checker) check(p *Package, files []*File) (*Source, error) {
	source := &Source{Package: p, Files: files, Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Instances: map[*ast.Ident]types.Instance{},
		Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}, Implicits: map[ast.Node]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{}, Scopes: map[ast.Node]*types.Scope{}, FileVersions: map[*ast.File]string{},
	}}
	config := types.Config{
		Importer: importer(func(path string) (*types.Package, error) { return c.imported(p, path) }),
		Sizes:    types.SizesFor("gc", runtime.GOARCH),
	}
	if p.Module != nil && p.Module.GoVersion != "" {
		config.GoVersion = "go" + p.Module.GoVersion
	}
	var syntax []*ast.File
	for _, file := range files {
		syntax = append(syntax, file.Syntax)
	}
	pkg, err := config.Check(p.Path(), c.parsed.positions, syntax, source.Info)
	if err != nil {
		return nil, err
	}
	c.packages[p.Path()] = pkg
	source.SSA = c.program.SSA.CreatePackage(pkg, syntax, source.Info, true)
	source.SSA.SetDebugMode(!p.Standard)
	c.program.Sources = append(c.program.Sources, source)
	c.program.sources[pkg] = source
	return source, nil
}

// imported returns the package that from imports by the given path.
func (c *checker) imported(from *Package, path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	p := c.byID[path]
	if id, mapped := from.ImportMap[path]; mapped {
		p = c.byID[id]
	}
	if p == nil {
		return nil, errors.New("the go command does not list it")
	}
	if pkg := c.packages[p.Path()]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	return readExport(p, c.parsed.positions, c.packages)
}

const archive = "!<arch>"

func readExport(p *Package, positions *token.FileSet, packages map[string]*types.Package) (*types.Package, error) {
	file, err := os.Open(p.Export)
	if err != nil {
		return nil, fmt.Errorf("no export data: %w", err)
	}
	defer file.Close()
	// From Go 1.28 on the file is the export data itself. Before that it is an archive, which has it.
	buffered := bufio.NewReader(file)
	var data io.Reader = buffered
	if start, _ := buffered.Peek(len(archive)); string(start) == archive {
		if data, err = gcexportdata.NewReader(buffered); err != nil { //nolint:staticcheck // its docs prescribe it for archives
			return nil, err
		}
	}
	return gcexportdata.Read(data, positions, packages, p.Path())
}
