// Plait checks labelled transition systems, product families, timed concurrent
// constraint programs and Go source. Run "plait help" for the commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/plait-go/plait"
	"github.com/plait-go/plait/internal/engine/memory"
	"github.com/plait-go/plait/lts"
)

func newRoot() *cobra.Command {
	root := group("plait", "Check transition systems, product families and concurrent programs",
		newLTSCommand(),
		newRefineCommand(),
		newTCCPCommand(),
		newFTSCommand(),
		newGoCommand(),
		newVetCommand(),
	)
	root.Long = root.Short + `.

Results go to standard output and progress to standard error. The file name -
means standard input or output. An output file appears whole or not at all, and
does not replace an input unless it is a new version of that very file.

Exit status: 0 holds or done, 1 violated, 2 bad input or usage, 3 incomplete.`
	root.Example = "  plait lts reduce --eq branching --hide c2,c3 abp.aut small.aut"
	root.Version = version()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentFlags().Bool("json", false, "print the result as JSON")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return usageError(cmd, "%v", err) })
	return root
}

// version is that of the module, as the go command recorded it.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// A verdictError is returned by a command that has printed a verdict other than
// Verified, to set the exit status.
type verdictError struct{ verdict plait.Verdict }

func (e verdictError) Error() string { return e.verdict.String() }

var (
	errViolated   error = verdictError{plait.Violated}
	errIncomplete error = verdictError{plait.Incomplete}
)

// statusOf is what a command returns once it has printed the verdict v.
func statusOf(v plait.Verdict) error {
	if v == plait.Verified {
		return nil
	}
	return verdictError{v}
}

const statusBadInput = 2

func main() {
	shareOneArena()
	serveGoVet()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C kills
	cmd, err := newRoot().ExecuteContextC(ctx)
	os.Exit(conclude(cmd, err))
}

// conclude reports a command's error, if that is still to do, and returns the
// exit status.
func conclude(cmd *cobra.Command, err error) int {
	clearProgress(cmd)
	if printed, ok := errors.AsType[verdictError](err); ok {
		return printed.verdict.ExitStatus()
	}
	switch {
	case err == nil:
		return 0
	case isCut(err):
		reason := strings.TrimPrefix(err.Error(), lts.ErrIncomplete.Error()+": ")
		switch reason {
		case context.Canceled.Error():
			reason = "interrupted"
		case context.DeadlineExceeded.Error():
			reason = "time ran out"
		}
		_ = report(cmd, map[string]string{"verdict": "incomplete", "reason": reason}, "incomplete: "+reason)
		return plait.Incomplete.ExitStatus()
	}
	fmt.Fprintln(cmd.ErrOrStderr(), "plait:", err)
	return statusBadInput
}

// isCut reports whether err says that work was cut short, and not that it failed.
func isCut(err error) bool {
	return errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, memory.ErrExhausted) || errors.Is(err, lts.ErrIncomplete)
}

// group returns a command that only holds others. Naming none of them, or an
// unknown one, is bad usage.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	g := &cobra.Command{Use: name, Short: short, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2}
	g.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("name a command\n\n%s", cmd.UsageString())
		}
		if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
			return usageError(cmd, "unknown command %q; did you mean %q?", args[0], similar[0])
		}
		return usageError(cmd, "unknown command %q", args[0])
	}
	g.AddCommand(commands...)
	return g
}

// exactArgs is cobra.ExactArgs with a message that shows the usage.
func exactArgs(n int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) != n {
			return usageError(cmd, "wrong number of arguments: expected %d, found %d", n, len(args))
		}
		return nil
	}
}

// needGo is for the commands that load Go packages.
func needGo(*cobra.Command, []string) error {
	if _, err := exec.LookPath("go"); err != nil {
		return errors.New("reading Go source needs the go command on PATH")
	}
	return nil
}

func usageError(cmd *cobra.Command, format string, args ...any) error {
	return fmt.Errorf("%s\nusage: %s\nRun '%s --help' for more", fmt.Sprintf(format, args...), cmd.UseLine(), cmd.CommandPath())
}
