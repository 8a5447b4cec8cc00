// Package toolchain finds the programs with known answers that ship with Go, and
// copies them to where they can be loaded. They serve the tests and benchmarks of
// package gosrc.
package toolchain

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

// A Module is a temporary module, named "copy", that receives the programs.
type Module struct {
	Dir  string
	root string // of the toolchain
}

// NewModule makes a module in an empty folder.
func NewModule(dir string) (*Module, error) {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("go env GOROOT: %w", err)
	}
	m := &Module{Dir: dir, root: strings.TrimSpace(string(out))}
	return m, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module copy\n\ngo 1.26\n"), 0o644)
}

// A Kernel is a bug from a real project, cut down to one entry function.
type Kernel struct {
	Name string
	// Leaks matches, as "function [reason]", each goroutine that the runtime's own
	// test expects to be blocked. It is nil if that test leaves the kernel out.
	Leaks []*regexp.Regexp
}

// Kernels copies the GoKer kernels to the package ./goker, and lists them.
func (m *Module) Kernels() ([]Kernel, error) {
	runtime := filepath.Join(m.root, "src", "runtime")
	from := filepath.Join(runtime, "testdata", "testgoroutineleakprofile", "goker")
	test, err := os.ReadFile(filepath.Join(runtime, "goroutineleakprofile_test.go"))
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(filepath.Join(m.Dir, "goker"), os.DirFS(from)); err != nil {
		return nil, err
	}
	files, _ := filepath.Glob(filepath.Join(from, "*[0-9].go")) // the pattern is well formed
	var kernels []Kernel
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		if name := regexp.MustCompile(`register\("(\w+)"`).FindSubmatch(text); name != nil {
			kernels = append(kernels, Kernel{string(name[1]), expectedLeaks(test, string(name[1]))})
		}
	}
	return kernels, nil
}

func expectedLeaks(test []byte, kernel string) (leaks []*regexp.Regexp) {
	_, rest, _ := bytes.Cut(test, []byte(`Test("`+kernel+`",`))
	arguments, _, _ := bytes.Cut(rest, []byte("\t\tmake"))
	for _, quoted := range regexp.MustCompile("(?m)^\\s*`(.*)`").FindAllSubmatch(arguments, -1) {
		if leak, err := regexp.Compile(string(quoted[1])); err == nil {
			leaks = append(leaks, leak)
		}
	}
	return leaks
}

// A Run is a program of the toolchain's test folder that must run to its end.
type Run struct {
	Name    string // such as "chan/fifo"
	Package string // the path of its copy
	Output  string // what it must print
}

// Runs copies the programs marked "// run" whose names match one of the globs.
// It leaves out those with build constraints.
func (m *Module) Runs(globs ...string) ([]Run, error) {
	var runs []Run
	for _, glob := range globs {
		files, err := filepath.Glob(filepath.Join(m.root, "test", glob+".go"))
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			text, err := os.ReadFile(file)
			if err != nil || !bytes.HasPrefix(text, []byte("// run\n")) || bytes.Contains(text, []byte("\n//go:build")) {
				continue // a folder may be named like a file
			}
			run, err := m.copyRun(strings.TrimSuffix(file, ".go"), text)
			if err != nil {
				return nil, err
			}
			runs = append(runs, run)
		}
	}
	return runs, nil
}

func (m *Module) copyRun(stem string, text []byte) (Run, error) {
	name := filepath.ToSlash(strings.TrimPrefix(stem, filepath.Join(m.root, "test")+string(filepath.Separator)))
	folder := "run/" + strings.ReplaceAll(name, "/", "_")
	output, _ := os.ReadFile(stem + ".out") // with no such file, it must print nothing
	if err := os.MkdirAll(filepath.Join(m.Dir, folder), 0o755); err != nil {
		return Run{}, err
	}
	// Some look for their file's name on the stack. After an underscore it could name a platform.
	file := strings.ReplaceAll(filepath.Base(stem), "_", "-") + ".go"
	return Run{name, "copy/" + folder, string(output)}, os.WriteFile(filepath.Join(m.Dir, folder, file), text, 0o644)
}

// Expects reports whether the runtime's test expects a goroutine to be blocked in
// one of these functions, which are named as go/ssa names them.
func (k Kernel) Expects(stack []string, on string) bool {
	for _, function := range stack {
		for _, leak := range k.Leaks {
			for _, reason := range waitReasons(on) {
				if leak.MatchString(runtimeName(function) + "() [" + reason + "]") {
					return true
				}
			}
		}
	}
	return false
}

// runtimeName turns (*copy/goker.T).f$1$2 into (*T).f.func1.2.
func runtimeName(function string) string {
	function = strings.Replace(strings.Replace(function, "copy/goker.", "", 1), "$", ".func", 1)
	return strings.ReplaceAll(function, "$", ".")
}

// waitReasons returns what the runtime may call an operation. Some wait on a
// mutex that is inside them.
func waitReasons(on string) []string {
	switch on {
	case "send", "receive":
		return []string{"chan " + on}
	case "(*sync.Once).Do", "(*sync.RWMutex).Lock":
		return []string{"sync.Mutex.Lock", "sync.RWMutex.Lock"}
	}
	return []string{strings.NewReplacer("(*", "", ")", "").Replace(on)}
}
