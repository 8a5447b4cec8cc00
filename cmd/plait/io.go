package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/text/textfile"
)

// standardStream is the file name of standard input or output.
const standardStream = "-"

// inputName is what messages call the input at path.
func inputName(path string) string {
	if path == standardStream {
		return "<stdin>"
	}
	return path
}

// oneStandardInput refuses to read standard input twice.
func oneStandardInput(cmd *cobra.Command, paths ...string) error {
	if i := slices.Index(paths, standardStream); i >= 0 && slices.Contains(paths[i+1:], standardStream) {
		return usageError(cmd, "only one input can be standard input")
	}
	return nil
}

// readInput has parse read a file, or standard input for "-". Ctrl-C ends it, even
// while it waits for a terminal.
func readInput[T any](cmd *cobra.Command, path string, parse func(r io.Reader, name string) (T, error)) (value T, err error) {
	input := cmd.InOrStdin()
	if path != standardStream {
		file, err := os.Open(path)
		if err != nil {
			return value, err
		}
		defer file.Close()
		input = file
		filesRead.add(path)
	}
	type outcome struct {
		value T
		err   error
	}
	done := make(chan outcome, 1)
	go func() {
		value, err := parse(input, inputName(path))
		done <- outcome{value, err}
	}()
	select {
	case parsed := <-done:
		return parsed.value, parsed.err
	case <-cmd.Context().Done():
		return value, cmd.Context().Err()
	}
}

// writeOutput writes a file whole or not at all, and never over an input. For "-" it
// writes to standard output, and later reports go to standard error.
func writeOutput(cmd *cobra.Command, path string, write func(io.Writer) error) error {
	clearProgress(cmd)
	if path == standardStream {
		defer cmd.SetOut(cmd.ErrOrStderr())
		return write(interruptible{cmd.Context(), cmd.OutOrStdout()})
	}
	if err := spareInputs(cmd, path); err != nil {
		return err
	}
	return textfile.Write(path, func(w io.Writer) error { return write(interruptible{cmd.Context(), w}) })
}

type interruptible struct {
	ctx context.Context
	io.Writer
}

func (w interruptible) Write(p []byte) (int, error) {
	if err := w.ctx.Err(); err != nil {
		return 0, err
	}
	return w.Writer.Write(p)
}

func wantsJSON(cmd *cobra.Command) bool {
	wanted, _ := cmd.Flags().GetBool("json") // the root declares it
	return wanted
}

// report prints a command's result: value under --json, and otherwise text.
func report(cmd *cobra.Command, value any, text string) error {
	clearProgress(cmd)
	if wantsJSON(cmd) {
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.TrimRight(text, "\n"))
	return err
}

// warn prints a remark on standard error.
func warn(cmd *cobra.Command, format string, args ...any) {
	clearProgress(cmd)
	fmt.Fprintf(cmd.ErrOrStderr(), "plait: warning: "+format+"\n", args...)
}

// logEvery is how often progress is shown where lines cannot be overwritten.
const logEvery = 10 * time.Second

// progress returns a function for search.Options.Progress. On a terminal it keeps
// one line up to date.
func progress(cmd *cobra.Command) func(search.Stats) {
	logged := time.Now()
	return func(s search.Stats) {
		line := s.String()
		if onTerminal(cmd) {
			fmt.Fprint(cmd.ErrOrStderr(), eraseLine+line)
			cmd.Root().Annotations = map[string]string{progressShown: "yes"}
		} else if time.Since(logged) >= logEvery {
			fmt.Fprintln(cmd.ErrOrStderr(), line)
			logged = time.Now()
		}
	}
}

const (
	eraseLine     = "\r\x1b[K"
	progressShown = "progress shown" // an annotation of the root command
)

func clearProgress(cmd *cobra.Command) {
	if notes := cmd.Root().Annotations; notes[progressShown] != "" {
		fmt.Fprint(cmd.ErrOrStderr(), eraseLine)
		delete(notes, progressShown)
	}
}

func onTerminal(cmd *cobra.Command) bool {
	file, ok := cmd.ErrOrStderr().(*os.File)
	if !ok {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
