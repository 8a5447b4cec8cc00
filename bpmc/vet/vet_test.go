package vet_test

import (
	"path/filepath"
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"

	"github.com/plait-go/plait/bpmc/vet"
)

func root(t *testing.T) string {
	t.Helper()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func TestFindings(t *testing.T) {
	analysistest.Run(t, root(t), vet.Analyzer, "./bpmc/vet/testdata/faults", "./bpmc/vet/testdata/sound", "./bpmc/vet/testdata/library")
}

func TestFixes(t *testing.T) {
	analysistest.RunWithSuggestedFixes(t, root(t), vet.Analyzer, "./bpmc/vet/testdata/fixes")
}
