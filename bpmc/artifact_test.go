package bpmc_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

func TestCheckWritesAPageForEachViolation(t *testing.T) {
	check(t, program(requests("A")), bpmc.Options{})
	for _, name := range []string{"trace.html", "trace-2.html"} {
		path := filepath.Join(t.ArtifactDir(), name)
		mentions(t, check(t, program(func(t *bp.Thread) { t.MarkBad("saved as " + name) }), bpmc.Options{}), "trace page", path)
		page, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		mentions(t, string(page), "<!doctype html>", "saved as "+name)
	}
}
