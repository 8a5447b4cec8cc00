package proof_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/plait-go/plait/internal/testkit/usermodule"
)

var everyBuild = flag.Bool("builds", false, "also try the flags that make the go command compile everything again")

func newModule(t *testing.T, files map[string]string) *usermodule.Module {
	t.Helper()
	if testing.Short() {
		t.Skip("it builds a program")
	}
	m, err := usermodule.New(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		write(t, m, name, content)
	}
	return m
}

func write(t *testing.T, m *usermodule.Module, name, content string) {
	t.Helper()
	if err := m.Write(name, content); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, m *usermodule.Module, name string, args ...string) string {
	t.Helper()
	out, err := m.Run(name, args...)
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("no %q in:\n%s", word, text)
		}
	}
}

// counters has one b-thread whose label is true, one whose label is not, and one that needs none.
const counters = `package counters

import (
	"context"
	"fmt"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

func right(t *bp.Thread) {
	for n := 0; ; n = (n + 1) % 3 {
		t.Label(n)
		t.Sync(bp.Request("tick"))
	}
}

func wrong(t *bp.Thread) {
	for n := 0; n < 1e6; n++ {
		t.Label()
		t.Sync(bp.Request("tick"))
	}
}

func free(t *bp.Thread) {
	for {
		t.Sync(bp.Request("tick"))
	}
}

func verify(name string, body func(*bp.Thread), opts bpmc.Options) {
	p := bp.New()
	p.Add(name, body)
	res, err := bpmc.Verify(context.Background(), p, opts)
	if err != nil {
		fmt.Printf("%s: %v\n", name, err)
		return
	}
	fmt.Printf("%s: %v\n", name, res)
}

func Verify() {
	verify("right", right, bpmc.Options{})
	verify("wrong", wrong, bpmc.Options{})
	verify("free", free, bpmc.Options{})
	verify("trusted", right, bpmc.Options{TrustLabels: true})
}
`

var program = map[string]string{
	"counters/counters.go": counters,
	"main.go":              "package main\n\nimport \"user/counters\"\n\nfunc main() { counters.Verify() }\n",
	"main_test.go":         "package main\n\nimport \"testing\"\n\nfunc TestIt(*testing.T) { main() }\n",
}

const trusted = "trusted: Verified, assuming"

func isProved(t *testing.T, out string) {
	t.Helper()
	mentions(t, out, "right: Verified: 3 states", "wrong: Incomplete", "at counters.go:20, write t.Label(n)", "free: Verified: 1 state", trusted)
}

func TestABinaryIsProvedOnlyFromItsOwnSource(t *testing.T) {
	m := newModule(t, program)
	binary := filepath.Join(t.TempDir(), "binary")
	run(t, m, "go", "build", "-o", binary, ".")
	isProved(t, run(t, m, binary))

	entries, _ := filepath.Glob(filepath.Join(m.Dir, ".cache", "proofs", "*"))
	if len(entries) != 1 {
		t.Fatalf("the cache has %q", entries)
	}
	entry, _ := os.ReadFile(entries[0])
	for _, damaged := range []string{string(entry[:len(entry)/2]), strings.Replace(string(entry), `"Labelled"`, `"Mislaid!"`, 1)} {
		if err := os.WriteFile(entries[0], []byte(damaged), 0o600); err != nil {
			t.Fatal(err)
		}
		isProved(t, run(t, m, binary))
	}

	withoutGo := *m
	withoutGo.Env = append([]string{"PATH="}, m.Env...)
	mentions(t, run(t, &withoutGo, binary), "right: Incomplete", "no go command", "TrustLabels", "free: unlabelled loop", trusted)

	write(t, m, "counters/counters.go", strings.Replace(counters, "t.Label()", "t.Label(n)", 1))
	mentions(t, run(t, m, binary), "right: Incomplete", "wrong: Incomplete", "is not the one that this binary was built from", trusted)

	if err := os.RemoveAll(filepath.Join(m.Dir, "counters")); err != nil {
		t.Fatal(err)
	}
	mentions(t, run(t, m, binary), "right: Incomplete", "is not to be found", trusted)
}

// A binary that is written into a clean repository changes the stamp that the next build would get.
func TestAStampedBinaryOutlivesTheStateOfItsRepository(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("it needs git")
	}
	m := newModule(t, program)
	m.Env = append(m.Env, "GOFLAGS=-buildvcs=true", "PLAIT_CACHE=off")
	run(t, m, "git", "init")
	run(t, m, "git", "add", ".")
	run(t, m, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false", "commit", "-m", "Begin")
	binary := filepath.Join(m.Dir, "binary.exe")
	run(t, m, "go", "build", "-o", binary, ".")
	isProved(t, run(t, m, binary))

	write(t, m, "counters/counters.go", strings.Replace(counters, "t.Label()", "t.Label(n)", 1))
	mentions(t, run(t, m, binary), "right: Incomplete", "is not the one that this binary was built from")
}

func TestAnOverlayInGOFLAGSIsTheSource(t *testing.T) {
	m := newModule(t, program)
	write(t, m, "counters/counters.go", strings.Replace(counters, "t.Label()", "t.Label(n)", 1))
	write(t, m, "counters.txt", counters)
	write(t, m, "overlay.json", `{"Replace": {"counters/counters.go": "counters.txt"}}`)
	m.Env = append(m.Env, "GOFLAGS=-overlay=overlay.json")
	isProved(t, run(t, m, "go", "run", "."))
}

func TestEveryWayToBuild(t *testing.T) {
	tagged := map[string]string{
		"counters/counters.go": "//go:build special\n" + strings.Replace(counters, "\n\nimport", "\nimport", 1),
		"counters/other.go":    "//go:build !special\n\npackage counters\n\nfunc Verify() {}\n",
	}
	for _, c := range []struct {
		name     string
		files    map[string]string
		commands []string
		slow     bool
	}{
		{name: "named files", commands: []string{"run main.go"}},
		{name: "cover", commands: []string{"test -v -coverpkg=./... ."}},
		{name: "tags", files: tagged, commands: []string{"test -v -tags=special -run=^TestIt$/part ."}},
		{name: "workspace", commands: []string{"work init .", "run ."}},
		{name: "vendor", commands: []string{"mod tidy -e", "mod vendor", "test -v ."}, slow: true},
		{name: "trimpath", commands: []string{"test -v -trimpath ."}, slow: true},
		{name: "trimpath run", commands: []string{"run -trimpath ."}, slow: true},
		{name: "race", commands: []string{"test -v -race ."}, slow: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.slow && !*everyBuild {
				t.Skip("it needs the flag -builds")
			}
			m := newModule(t, program)
			for name, content := range c.files {
				write(t, m, name, content)
			}
			var out string
			for _, command := range c.commands {
				out = run(t, m, "go", strings.Fields(command)...)
			}
			isProved(t, out)
		})
	}
}
