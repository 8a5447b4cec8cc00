package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/plait-go/plait/internal/testkit/need"
)

// TestManual runs each console block of a page, on a copy of the folder that the page names.
func TestManual(t *testing.T) {
	for page, folder := range map[string]string{
		"lts.md":     "examples/lts",
		"logic.md":   "examples/lts",
		"formats.md": "examples/lts",
		"refine.md":  "examples/refine/models",
		"fts.md":     "fts/testdata",
		"tccp.md":    "examples/tccp",
	} {
		t.Run(page, func(t *testing.T) {
			root := filepath.Join("..", "..")
			text, err := os.ReadFile(filepath.Join(root, "docs", page))
			if err != nil {
				t.Fatal(err)
			}
			dir := t.TempDir()
			if err := os.CopyFS(dir, os.DirFS(filepath.Join(root, folder))); err != nil {
				t.Fatal(err)
			}
			blocks := regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(string(text), -1)
			if len(blocks) == 0 {
				t.Fatal("the page has no console block")
			}
			for _, block := range blocks {
				for _, step := range strings.Split("\n"+strings.ReplaceAll(block[1], "\\\n", ""), "\n$ ")[1:] {
					command, want, _ := strings.Cut(step, "\n")
					expectOutput(t, dir, command, want)
				}
			}
		})
	}
}

// expectOutput does not look at the exit status, as a no has status 1. A line "..." in want is any lines.
func expectOutput(t *testing.T, dir, command, want string) {
	cmd := exec.CommandContext(t.Context(), need.Program(t, "sh"), "-c", command)
	cmd.Dir = dir
	got, _ := cmd.CombinedOutput()
	pattern := regexp.MustCompile(`(?m)^\\\.\\\.\\\.$`).ReplaceAllString(regexp.QuoteMeta(strings.TrimSpace(want)), "(?s:.*)")
	if !regexp.MustCompile("^" + pattern + "$").MatchString(strings.TrimSpace(string(got))) {
		t.Errorf("%s printed\n%s\nand the page says\n%s", command, got, want)
	}
}
