package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/plait-go/plait/lts/trace"
	"github.com/plait-go/plait/lts/trace/tracefile"
)

// A traceFlag is --trace FILE, by which a checking command saves its counterexample.
type traceFlag struct{ path string }

func (f *traceFlag) register(cmd *cobra.Command) {
	cmd.Flags().Var(f, "trace", "save the counterexample in `FILE`: .html (a page), .json, .mmd or .md (Mermaid), or .txt")
}

func (f *traceFlag) String() string { return f.path }
func (f *traceFlag) Type() string   { return "file" }

// Set refuses a bad name at once, and not after a long search.
func (f *traceFlag) Set(path string) error {
	if err := tracefile.CheckName(path); err != nil {
		return err
	}
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", filepath.Dir(path))
	}
	f.path = path
	return nil
}

// save does what the flag asks, if it was given. Call it after the report, whatever
// the verdict, with nil where there is no counterexample.
func (f *traceFlag) save(cmd *cobra.Command, t *trace.Trace) error {
	if f.path == "" {
		return nil
	}
	if t == nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "no trace to save: %s was not written\n", f.path)
		return nil
	}
	if err := spareInputs(cmd, f.path); err != nil {
		return err
	}
	if err := tracefile.Save(f.path, t); err != nil {
		return err
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "saved the trace in", f.path)
	return nil
}
