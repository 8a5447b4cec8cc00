// Package origin finds the source of the running binary, and shows that it is the binary's.
//
// The go command names each link by a hash of all that goes into it, and writes that name into
// the binary's build ID. So the source is the binary's if the go command, asked to build it
// with the same flags, gives its link the same name.
//
// It imports the proof's package load.
package origin

import (
	"bytes"
	"debug/elf"
	"errors"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

// start is how the process began. A test may change its folder and its environment later.
var start = func() (s struct {
	dir, goPath string
	env         []string
},
) {
	s.dir, _ = os.Getwd()
	s.goPath, _ = exec.LookPath("go")
	s.env = os.Environ()
	return s
}()

// ErrNoGo says that the go command is not on PATH.
var ErrNoGo = errors.New("there is no go command on PATH")

// A Binary is an executable that the go command has built.
type Binary struct {
	// ID is its build ID: the names of the link, of the main package's compilation, and of the results of both.
	ID   string
	path string
	info *debug.BuildInfo
	// callsTestingInit is the guess that it is a command which has the flags of a test.
	callsTestingInit bool
	// overlay is the guess at the flag -overlay.
	overlay string
}

// Running returns the binary of this process.
func Running() (*Binary, error) {
	if start.goPath == "" {
		return nil, ErrNoGo
	}
	info, ok := debug.ReadBuildInfo()
	if !ok || info.Path == "" {
		return nil, errors.New("the binary was not built by the go command from a module")
	}
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	b := &Binary{path: path, info: info}
	b.ID = readID(b.readable())
	if strings.Count(b.ID, "/") != 3 {
		return nil, errors.New("the binary has no build ID")
	}
	return b, nil
}

// readable returns a path for the binary that holds even if another has been built in its place.
func (b *Binary) readable() string {
	if runtime.GOOS == "linux" {
		return "/proc/self/exe"
	}
	return b.path
}

// readID returns an executable's build ID, or "".
func readID(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	if executable, err := elf.NewFile(file); err == nil {
		const header = 16 // three words, and "Go\0\0"
		if section := executable.Section(".note.go.buildid"); section != nil {
			if note, _ := section.Data(); len(note) > header {
				return string(bytes.TrimRight(note[header:], "\x00"))
			}
		}
		return ""
	}
	// Other formats have it at the start of their code.
	beginning, _ := io.ReadAll(io.LimitReader(file, 1<<20))
	_, rest, _ := bytes.Cut(beginning, []byte("\xff Go build ID: \""))
	id, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(id)
}

func (b *Binary) setting(key string) string {
	if i := slices.IndexFunc(b.info.Settings, func(s debug.BuildSetting) bool { return s.Key == key }); i >= 0 {
		return b.info.Settings[i].Value
	}
	return ""
}

// flags returns those of the build that decide what the packages are.
func (b *Binary) flags() []string {
	flags := []string{"-overlay=" + b.overlay}
	for _, key := range []string{"-tags", "-race", "-msan", "-asan", "-trimpath", "-gcflags", "-asmflags", "-pgo"} {
		if value := b.setting(key); value != "" {
			flags = append(flags, key+"="+value)
		}
	}
	return flags
}

// linkFlags returns the other flags of the build, as far as the binary records them.
func (b *Binary) linkFlags() (flags []string) {
	for _, key := range []string{"-ldflags", "-cover"} {
		if value := b.setting(key); value != "" {
			flags = append(flags, key+"="+value)
		}
	}
	if mode := b.setting("-buildmode"); mode != "" && mode != "exe" {
		flags = append(flags, "-buildmode="+mode)
	}
	return flags
}

// env returns the environment of the build. Nothing is to be downloaded: what was built is there.
func (b *Binary) env() []string {
	env := append(slices.Clip(start.env), "GOPROXY=off")
	for _, s := range b.info.Settings {
		if strings.HasPrefix(s.Key, "GO") || s.Key == "CGO_ENABLED" || strings.HasPrefix(s.Key, "CGO_") && s.Value != "" {
			env = append(env, s.Key+"="+s.Value)
		}
	}
	return env
}

// isTest reports whether the binary is that of a package's tests, and returns the package's path.
// The tests of a main package have the build information of that package, and only their flags tell.
func (b *Binary) isTest() (path string, ok bool) {
	path, ok = strings.CutSuffix(b.info.Path, ".test")
	return path, ok || flag.Lookup("test.paniconexit0") != nil && !b.callsTestingInit
}

// workDir returns the folder in which the go command has built the binary to run it at once, or "".
func (b *Binary) workDir() string {
	dir := strings.TrimSuffix(filepath.Dir(b.path), string(filepath.Separator)+"exe")
	if _, err := os.Stat(filepath.Join(dir, "importcfg.link")); err != nil {
		return ""
	}
	return dir
}
