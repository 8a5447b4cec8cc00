package origin

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/gocode/proof/load"
)

// A Source is a guess at what a binary was built from.
type Source struct {
	*load.Listing
	// Roots are the main package, or the package under test and its external tests.
	Roots []*load.Package

	binary   *Binary
	patterns []string
}

// namedFiles is the path of a package that was given as a list of files.
const namedFiles = "command-line-arguments"

// Sources calls try with each guess, until it returns nil. Otherwise it returns the error of the
// most promising. hints are files that are known to be in the binary, as that names them.
func (b *Binary) Sources(ctx context.Context, hints []string, try func(*Source) error) (first error) {
	for _, overlay := range overlays() {
		guess := *b
		guess.overlay = overlay
		err := guess.asTestOrCommand(ctx, hints, try)
		if err == nil || ctx.Err() != nil {
			return err
		}
		first = firstOf(first, err)
	}
	return first
}

func (b *Binary) asTestOrCommand(ctx context.Context, hints []string, try func(*Source) error) error {
	err := b.sources(ctx, hints, try)
	if path, isTest := b.isTest(); err != nil && ctx.Err() == nil && isTest && path == b.info.Path {
		command := *b
		command.callsTestingInit = true
		if command.sources(ctx, hints, try) == nil {
			return nil
		}
	}
	return err
}

func (b *Binary) sources(ctx context.Context, hints []string, try func(*Source) error) error {
	path, isTest := b.isTest()
	var listed, unlisted error
	var tried []string
	for _, dir := range b.folders(path, hints) {
		for _, patterns := range b.patterns(path, dir) {
			g := load.Go{Path: start.goPath, Dir: dir, Env: b.env(), Flags: b.flags()}
			listing, err := load.List(ctx, g, isTest, patterns...)
			if err == nil && len(listing.Binaries()) != 1 {
				err = errors.New("it is not one package")
			}
			if err == nil {
				listing.Overlay, err = readOverlay(b.overlay, dir)
			}
			if err != nil {
				unlisted = firstOf(unlisted, fmt.Errorf("the source of %s is not to be found from %s: %w", path, dir, err))
				continue
			}
			found := fmt.Sprint(listing.Binaries()[0][0].Dir, patterns)
			if slices.Contains(tried, found) {
				continue
			}
			tried = append(tried, found)
			err = try(&Source{Listing: listing, Roots: listing.Binaries()[0], binary: b, patterns: patterns})
			if err == nil || ctx.Err() != nil {
				return err
			}
			listed = firstOf(listed, err)
		}
	}
	return firstOf(listed, firstOf(unlisted, fmt.Errorf("the source of %s is not to be found", path)))
}

func firstOf(err, other error) error {
	if err != nil {
		return err
	}
	return other
}

// maxFolders bounds the guesses.
const maxFolders = 4

// folders returns those from which the go command may find the package.
func (b *Binary) folders(path string, hints []string) (dirs []string) {
	add := func(dir string) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	if _, isTest := b.isTest(); path != namedFiles || isTest {
		add(start.dir)
	}
	for _, hint := range hints {
		if filepath.IsAbs(hint) {
			add(filepath.Dir(hint))
		} else if path == namedFiles { // -trimpath has left only the name of the file
			for _, below := range []string{"", "*", "*/*"} {
				files, _ := filepath.Glob(filepath.Join(start.dir, below, filepath.Base(hint)))
				for _, file := range files {
					add(filepath.Dir(file))
				}
			}
		}
	}
	return dirs[:min(len(dirs), maxFolders)]
}

// patterns returns the ways in which the go command may have been told of the package.
func (b *Binary) patterns(path, dir string) [][]string {
	if path != namedFiles {
		return [][]string{{path}}
	}
	_, isTest := b.isTest()
	executable, _ := os.ReadFile(b.readable())
	entries, _ := os.ReadDir(dir)
	prefix := filepath.ToSlash(dir) + "/"
	if b.setting("-trimpath") != "" {
		prefix = "/"
	}
	var all, withCode []string
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasSuffix(name, ".go") && (isTest || !strings.HasSuffix(name, "_test.go")) {
			all = append(all, name)
			if bytes.Contains(executable, []byte(prefix+name+"\x00")) {
				withCode = append(withCode, name)
			}
		}
	}
	ways := [][]string{withCode, all}
	if i := slices.Index(withCode, "main.go"); i > 0 { // the order of the files counts
		ways = append(ways, slices.Concat(withCode[i:i+1], withCode[:i], withCode[i+1:]))
	}
	return slices.DeleteFunc(slices.CompactFunc(ways, slices.Equal), func(files []string) bool { return files == nil })
}
