package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"plait": main})
}

// TestScripts runs the scripts in each folder of testdata/script. Besides the
// standard commands they have "status N plait ...", which requires that exit
// status; $ROOT, the module's folder; and $PLAIT_CORPUS with the condition [corpus].
// UPDATE_SCRIPTS=1 rewrites the files that cmp compares with.
func TestScripts(t *testing.T) {
	folders, err := filepath.Glob(filepath.Join("testdata", "script", "*"))
	if err != nil {
		t.Fatal(err)
	}
	root, err := filepath.Abs(filepath.Join("..", ".."))
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir:           folder,
				UpdateScripts: os.Getenv("UPDATE_SCRIPTS") != "",
				Cmds:          map[string]func(*testscript.TestScript, bool, []string){"status": requireStatus},
				Condition:     scriptCondition,
				Setup: func(env *testscript.Env) error {
					env.Setenv("ROOT", root)
					env.Setenv("PLAIT_CORPUS", os.Getenv("PLAIT_CORPUS"))
					return nil
				},
			})
		})
	}
}

func scriptCondition(name string) (bool, error) {
	if name != "corpus" {
		return false, errors.New("unknown condition " + name)
	}
	return os.Getenv("PLAIT_CORPUS") != "" || os.Getenv("PLAIT_FULL") != "", nil
}

func requireStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N program [argument...]")
	}
	status := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

func TestEveryCommandHasAnExampleAndTakesJSON(t *testing.T) {
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		var help strings.Builder
		root := newRoot()
		root.SetOut(&help)
		root.SetArgs(append(strings.Fields(cmd.CommandPath())[1:], "--json", "--help"))
		if err := root.Execute(); err != nil {
			t.Errorf("%s: %v", cmd.CommandPath(), err)
		}
		_, rest, _ := strings.Cut(help.String(), "\nExamples:\n")
		if examples, flags, _ := strings.Cut(rest, "Flags:"); !strings.Contains(examples, cmd.CommandPath()+" ") || !strings.Contains(flags, "--json") {
			t.Errorf("the help of %s lacks an example of it, or --json:\n%s", cmd.CommandPath(), &help)
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(newRoot())
}
