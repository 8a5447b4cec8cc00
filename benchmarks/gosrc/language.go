package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/plait-go/plait/bpmc/gosrc"
	"github.com/plait-go/plait/internal/testkit/toolchain"
)

// language runs the toolchain's tests of the language on the machine. One passes
// if it runs to its end and prints what it should.
func (b *bench) language(ctx context.Context) error {
	runs, err := b.module.Runs("*", "chan/*", "interface/*", "ken/*", "typeparam/*", "fixedbugs/*")
	if err != nil {
		return err
	}
	runs = slices.DeleteFunc(runs, func(r toolchain.Run) bool { return !b.only.MatchString(r.Name) })
	entries, err := b.loadRuns(ctx, runs)
	if err != nil {
		return err
	}
	tally := map[string]int{}
	for _, run := range runs {
		outcome, detail := "not loaded", ""
		if entry, ok := entries[run.Package]; ok {
			if outcome, detail, err = b.runOnce(ctx, entry, &run.Output); err != nil {
				return err
			}
		}
		tally[outcome]++
		if outcome != "passed" {
			fmt.Printf("%s: %s: %.150q\n", run.Name, outcome, detail)
		}
	}
	fmt.Printf("\nincomplete: %d, wrong: %d, not loaded: %d\n", tally["incomplete"], tally["wrong"], tally["not loaded"])
	return b.target("programs passed", tally["passed"], len(runs), 100)
}

// loadRuns leaves out the few programs that the compiler accepts and go/types does not.
func (b *bench) loadRuns(ctx context.Context, runs []toolchain.Run) (map[string]gosrc.Entry, error) {
	var paths []string
	for _, run := range runs {
		paths = append(paths, run.Package)
	}
	for {
		program, err := gosrc.Load(ctx, gosrc.LoadOptions{Dir: b.module.Dir}, paths...)
		if err == nil {
			entries := map[string]gosrc.Entry{}
			for _, entry := range program.Mains() {
				entries[entry.Package] = entry
			}
			return entries, nil
		}
		before := len(paths)
		paths = slices.DeleteFunc(paths, func(path string) bool {
			return strings.Contains(err.Error(), strings.TrimPrefix(path, "copy/")+"/")
		})
		if len(paths) == before {
			return nil, err
		}
	}
}

// runOnce follows one schedule. If want is not nil, that is what must be printed.
func (b *bench) runOnce(ctx context.Context, entry gosrc.Entry, want *string) (outcome, detail string, err error) {
	ctx, cancel := b.limit(ctx, b.perTest)
	defer cancel()
	var output strings.Builder
	result, err := gosrc.Run(ctx, entry, gosrc.RunOptions{Output: &output})
	if err != nil {
		return "", "", err
	}
	// These programs leave goroutines blocked on purpose.
	if f := result.Find(gosrc.Deadlock, gosrc.Livelock, gosrc.Panic, gosrc.Failure); f != nil {
		return "wrong", f.Message + " " + output.String(), nil
	}
	switch {
	case result.Reason != "":
		return "incomplete", result.Reason, nil
	case want != nil && output.String() != *want:
		return "wrong", "it printed " + output.String(), nil
	}
	return "passed", "", nil
}
