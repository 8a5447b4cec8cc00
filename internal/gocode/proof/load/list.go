// Package load reads as little of a program as the proof needs: it asks the go command
// for the packages, takes most of them from the compiler's export data, and builds SSA
// for the rest. Of the proof's packages it imports only library.
package load

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
)

// A Go is the go command, with the settings of one build.
type Go struct {
	Path  string
	Dir   string
	Env   []string // nil for that of this process
	Flags []string
}

// Command returns "go verb", with the build's flags before the arguments.
func (g Go) Command(ctx context.Context, verb string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, g.Path, slices.Concat([]string{verb}, g.Flags, args)...)
	cmd.Dir = g.Dir
	if g.Env != nil {
		cmd.Env = append(slices.Clip(g.Env), "PWD="+g.Dir)
	}
	return cmd
}

// A Package is what the go command says of one package.
type Package struct {
	// ImportPath is followed by " [p.test]" for a package as it is built for p's tests.
	ImportPath        string
	Name, Dir         string
	GoFiles, CgoFiles []string
	CompiledGoFiles   []string
	Imports           []string
	ImportMap         map[string]string
	Standard, DepOnly bool
	ForTest, Export   string
	Module            *Module
	Error             *struct{ Pos, Err string }
}

// A Module is the module that a package is in.
type Module struct {
	Main      bool
	GoVersion string
}

// Path returns the path by which the package is imported.
func (p *Package) Path() string {
	path, _, _ := strings.Cut(p.ImportPath, " ")
	return path
}

// Editable reports whether the package is the user's own: in a main module, or in none.
func (p *Package) Editable() bool { return !p.Standard && (p.Module == nil || p.Module.Main) }

func (p *Package) isTestMain() bool {
	return p.Name == "main" && p.ForTest == "" && strings.HasSuffix(p.ImportPath, ".test")
}

// A Listing is some packages and all that they import, each after its imports.
type Listing struct {
	Go       Go
	Packages []*Package
	// ReadFile, if not nil, reads source files in place of os.ReadFile.
	ReadFile func(path string) ([]byte, error)
	// Overlay has, by the path of a file, that of another which is read in its place.
	Overlay map[string]string

	byID   map[string]*Package
	parsed parsed
}

const listedFields = "ImportPath,Name,Dir,GoFiles,CgoFiles,Imports,ImportMap,Standard,DepOnly,ForTest,Module,Error"

// List lists the packages that the patterns name, with their tests if asked.
func List(ctx context.Context, g Go, tests bool, patterns ...string) (*Listing, error) {
	args := []string{"-deps", "-buildvcs=false", "-json=" + listedFields, fmt.Sprint("-test=", tests), "--"}
	packages, err := g.list(ctx, append(args, patterns...))
	if err != nil {
		return nil, err
	}
	l := &Listing{Go: g, byID: map[string]*Package{}}
	for _, p := range packages {
		l.Add(p)
	}
	return l, nil
}

// Add adds a package whose imports are in the listing.
func (l *Listing) Add(p *Package) {
	l.Packages = append(l.Packages, p)
	l.byID[p.ImportPath] = p
}

func (g Go) list(ctx context.Context, args []string) (packages []*Package, err error) {
	var complaints bytes.Buffer
	cmd := g.Command(ctx, "list", args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		if complaints.Len() > 0 {
			return nil, errors.New(strings.TrimSpace(complaints.String()))
		}
		return nil, fmt.Errorf("go list: %w", err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := new(Package)
		if err := decoder.Decode(p); err != nil {
			return nil, fmt.Errorf("go list: %w", err)
		}
		packages = append(packages, p)
	}
	return packages, nil
}

// Binaries returns the packages that were asked for, in the groups that are built
// together. A package with tests is in the group of its test binary, and in no other.
func (l *Listing) Binaries() (groups [][]*Package) {
	for _, p := range l.Packages {
		tests := l.byID[p.ImportPath+".test"]
		switch {
		case p.DepOnly || p.ForTest != "" || p.isTestMain():
		case tests == nil:
			groups = append(groups, []*Package{p})
		default:
			group := []*Package{p}
			suffix := " [" + tests.ImportPath + "]"
			if internal := l.byID[p.ImportPath+suffix]; internal != nil {
				group[0] = internal
			}
			if external := l.byID[p.ImportPath+"_test"+suffix]; external != nil {
				group = append(group, external)
			}
			groups = append(groups, group)
		}
	}
	return groups
}

// Closure returns roots and all that they import, each after its imports.
func (l *Listing) Closure(roots []*Package) (packages []*Package) {
	seen := map[*Package]bool{}
	var visit func(p *Package)
	visit = func(p *Package) {
		if p == nil || seen[p] { // "C" is not listed
			return
		}
		seen[p] = true
		for _, id := range p.Imports {
			visit(l.byID[id])
		}
		packages = append(packages, p)
	}
	for _, root := range roots {
		visit(root)
	}
	return packages
}

// compile has the go command fill in the export data of some packages, and the files
// that cgo makes for others. Both are in its cache if the program was just built.
func (l *Listing) compile(ctx context.Context, packages []*Package, flag string) error {
	if len(packages) == 0 {
		return nil
	}
	args := []string{flag, "-buildvcs=false", "-json=ImportPath,Export,CompiledGoFiles", "--"}
	byPath := map[string]*Package{}
	for _, p := range packages {
		args = append(args, p.Path())
		byPath[p.Path()] = p
	}
	compiled, err := l.Go.list(ctx, args)
	for _, c := range compiled {
		if p := byPath[c.ImportPath]; p != nil {
			p.Export = c.Export
			p.CompiledGoFiles = c.CompiledGoFiles
		}
	}
	return err
}
