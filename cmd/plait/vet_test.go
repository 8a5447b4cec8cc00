package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestVet runs scripts in a user's module, which takes Plait from this checkout.
func TestVet(t *testing.T) {
	out, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOMOD").Output()
	if err != nil {
		t.Fatal(err)
	}
	settings := strings.Split(strings.TrimSpace(string(out)), "\n")
	testscript.Run(t, testscript.Params{
		Dir:  filepath.Join("testdata", "vet"),
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": requireStatus},
		Setup: func(env *testscript.Env) error {
			env.Setenv("GOCACHE", settings[0])
			env.Setenv("GOMODCACHE", settings[1])
			env.Setenv("GOPROXY", "off")
			plait, err := exec.LookPath("plait")
			if err != nil {
				return err
			}
			env.Setenv("PLAIT", plait)
			module := "module lift\ngo 1.26.0\nrequire github.com/plait-go/plait v0.0.0\nreplace github.com/plait-go/plait => " + filepath.Dir(settings[2]) + "\n"
			return os.WriteFile(filepath.Join(env.WorkDir, "go.mod"), []byte(module), 0o666)
		},
	})
}
