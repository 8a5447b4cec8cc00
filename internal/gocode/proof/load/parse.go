package load

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// A File is a source file as it was read.
type File struct {
	Path string
	// From is where it was read, which is another path under an overlay.
	From    string
	Content []byte
	Syntax  *ast.File
}

// parsed holds the files that were read, so that a second Load reads only new ones.
type parsed struct {
	positions *token.FileSet
	files     map[string]*File
}

// paths returns the Go files that the compiler is given for p.
func (p *Package) paths() (paths []string) {
	names := p.GoFiles
	if len(p.CgoFiles) > 0 {
		names = p.CompiledGoFiles
	}
	for _, name := range names {
		if !filepath.IsAbs(name) {
			name = filepath.Join(p.Dir, name)
		}
		paths = append(paths, name)
	}
	return paths
}

func (l *Listing) parse(packages []*Package) error {
	if l.parsed.files == nil {
		l.parsed = parsed{token.NewFileSet(), map[string]*File{}}
	}
	read := l.ReadFile
	if read == nil {
		read = os.ReadFile
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, p := range packages {
		for _, path := range p.paths() {
			if l.parsed.files[path] != nil {
				continue
			}
			file := &File{Path: path, From: cmp.Or(l.Overlay[path], path)}
			l.parsed.files[path] = file
			group.Go(func() (err error) {
				file.Content, err = read(file.From)
				if err == nil {
					file.Syntax, err = parser.ParseFile(l.parsed.positions, path, file.Content, parser.ParseComments|parser.SkipObjectResolution)
				}
				return err
			})
		}
	}
	return group.Wait()
}
