package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/plait-go/plait/fts"
)

// filesRead are the inputs that this process has opened, a network's processes included.
var filesRead fileSet

// A fileSet knows a file under any of its names. The zero value is empty.
type fileSet struct {
	mu    sync.Mutex
	files []os.FileInfo
}

func (s *fileSet) add(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if file := existing(path); file != nil {
		s.files = append(s.files, file)
	}
}

func (s *fileSet) has(path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.files, sameAs(path))
}

func (s *fileSet) remove(path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files = slices.DeleteFunc(s.files, sameAs(path))
}

// existing returns the file at path, or nil if writing there would destroy nothing.
func existing(path string) os.FileInfo {
	file, err := os.Stat(path)
	if path == standardStream || err != nil || !file.Mode().IsRegular() || file.Size() == 0 {
		return nil
	}
	return file
}

func sameAs(path string) func(os.FileInfo) bool {
	file := existing(path)
	return func(other os.FileInfo) bool { return os.SameFile(file, other) }
}

// spareInputs refuses an output that the command has read.
func spareInputs(cmd *cobra.Command, output string) error {
	if filesRead.has(output) {
		return usageError(cmd, "%s is an input, and the output would replace it: give the output another name", output)
	}
	return nil
}

// processSuffix is what exp.WriteFile adds to a network's name for one of its processes.
var processSuffix = regexp.MustCompile(`^-\d+-.*\.aut$`)

// spareNetworks refuses to write a network over one that the input includes, or where its
// processes would replace the input's, as after "cp new.exp old.exp".
func spareNetworks(cmd *cobra.Command, input, network string) error {
	if sameAs(input)(existing(network)) {
		return nil // it is rewritten in place, with its processes
	}
	if err := spareInputs(cmd, network); err != nil {
		return err
	}
	folder, name := filepath.Split(network)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	neighbours, _ := os.ReadDir(filepath.Clean(folder)) // if there is no such folder, the write says so
	for _, file := range neighbours {
		path := filepath.Join(folder, file.Name())
		suffix, hasStem := strings.CutPrefix(file.Name(), stem)
		if hasStem && processSuffix.MatchString(suffix) && filesRead.has(path) {
			return usageError(cmd, "%s is an input, and a process of %s could replace it: give the output another name", path, network)
		}
	}
	return nil
}

// allowInPlace lets a file be replaced by a new version in the same format. Naming
// it twice, as the input and as the output, is no slip.
func allowInPlace(input, output string) {
	if sameAs(input)(existing(output)) {
		filesRead.remove(output)
	}
}

// spareFamilyFiles refuses to replace a file whose format no command of "plait fts"
// writes. Such an output is an input that has lost its --fm, or a second model.
func spareFamilyFiles(cmd *cobra.Command, output string) error {
	formats := []string{".xml", ".fts", ".uvl", ".dimacs", ".cnf", ".map"}
	if existing(output) != nil && slices.Contains(formats, extensionOf(output)) {
		return usageError(cmd, "the output would replace %s, which looks like an input (a feature model goes after --fm)", output)
	}
	return nil
}

// spareModels is spareFamilyFiles for an output that is no FTS, and so also spares one
// in DOT. It catches "plait fts mts *.dot". An earlier picture does not read as an FTS.
func spareModels(cmd *cobra.Command, output string) error {
	if existing(output) == nil || !slices.Contains([]string{".dot", ".gv"}, extensionOf(output)) {
		return spareFamilyFiles(cmd, output)
	}
	file, err := os.Open(output)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := fts.Read(file, output); err == nil {
		return usageError(cmd, "the output would put a picture in place of the model %s: give it another name", output)
	}
	return nil
}
