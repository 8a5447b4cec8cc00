package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plait-go/plait/fts"
	"github.com/plait-go/plait/fts/feature"
)

func newFTSCommand() *cobra.Command {
	cmd := group("fts", "Analyse, repair and verify a product family",
		newFTSAnalyzeCommand(), newFTSRepairCommand(), newFTSMTSCommand(),
		newFTSCheckCommand(), newFTSProjectCommand(), newFTSServeCommand(),
	)
	cmd.Long = cmd.Short + `.

A model is a featured transition system in FTS4VMC's dialect of DOT or in VIBeS's
XML, or a modal transition system in VMC's syntax.`
	cmd.Example = "  plait fts analyze vending.dot\n  plait fts check vending.dot 'AG [pay] AF {take} true'"
	return cmd
}

// ftsFlags say how to read a model and how much to spend on it.
type ftsFlags struct {
	model, names string
	options      fts.Options
}

func (f *ftsFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.model, "fm", "", "take the feature model from the DIMACS `FILE`, in place of the model's own")
	cmd.Flags().StringVar(&f.names, "fm-names", "", "name the DIMACS variables from `FILE`, with lines such as \"7 Tea\"")
	cmd.Flags().IntVar(&f.options.MaxNodes, "max-nodes", 0, "give up, with status 3, at `N` BDD nodes (default 4 million)")
}

func (f *ftsFlags) load(cmd *cobra.Command, path string) (*fts.FTS, error) {
	switch {
	case f.options.MaxNodes < 0:
		return nil, usageError(cmd, "--max-nodes cannot be negative")
	case f.names != "" && f.model == "":
		return nil, usageError(cmd, "--fm-names needs --fm")
	}
	if err := oneStandardInput(cmd, path, f.model, f.names); err != nil {
		return nil, err
	}
	family, err := readInput(cmd, path, fts.Read)
	if err != nil || f.model == "" {
		return family, err
	}
	var names map[int]string
	if f.names != "" {
		if names, err = readInput(cmd, f.names, feature.ReadNames); err != nil {
			return nil, err
		}
	}
	model, err := readInput(cmd, f.model, func(r io.Reader, file string) (feature.Model, error) {
		return feature.ReadDIMACS(r, file, names)
	})
	if err != nil {
		return nil, err
	}
	if family, err = family.WithModel(model); err != nil {
		return nil, fmt.Errorf(`%s: %w: name its variables with lines such as "c 7 Tea", or with --fm-names`, inputName(f.model), err)
	}
	if free := family.Unconstrained(); len(free) > 0 {
		warn(cmd, "%s says nothing of %.200q", inputName(f.model), strings.Join(free, ", "))
	}
	return family, nil
}

// blame names the file in an error that is the model's fault.
func (f *ftsFlags) blame(path string, err error) error {
	if !errors.Is(err, fts.ErrNoProduct) {
		return err
	}
	return fmt.Errorf("%s: %w", inputName(cmp.Or(f.model, path)), err)
}

// modelAndOutput accepts a model and, if wanted, a file to write.
func modelAndOutput(cmd *cobra.Command, args []string) error {
	if len(args) == 2 {
		return nil
	}
	return exactArgs(1)(cmd, args)
}

func outputOf(args []string) string {
	if len(args) < 2 {
		return standardStream
	}
	return args[1]
}

func newFTSAnalyzeCommand() *cobra.Command {
	var in ftsFlags
	var livenessOnly bool
	cmd := &cobra.Command{
		Use:     "analyze MODEL",
		Aliases: []string{"analyse"},
		Short:   "Find dead and false optional transitions and hidden deadlocks",
		Long: `Find dead and false optional transitions and hidden deadlocks, each with the
products concerned and a path. The exit status is 1 if there are any.`,
		Example: "  plait fts analyze vending.dot\n  plait fts analyze --liveness --fm vending.dimacs vending.xml",
		Args:    exactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			family, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			analyze := family.Analyze
			if livenessOnly {
				analyze = family.AnalyzeLiveness
			}
			analysis, err := analyze(cmd.Context(), in.options)
			if err != nil {
				return in.blame(args[0], err)
			}
			text := ""
			if !wantsJSON(cmd) { // it can be long
				text = analysis.String()
			}
			if err := report(cmd, analysis, text); err != nil || !analysis.Ambiguous() {
				return err
			}
			return errViolated
		},
	}
	in.register(cmd)
	cmd.Flags().BoolVar(&livenessOnly, "liveness", false, "look for hidden deadlocks alone")
	return cmd
}

func newFTSRepairCommand() *cobra.Command {
	var in ftsFlags
	var only []string
	cmd := &cobra.Command{
		Use:   "repair IN OUT",
		Short: "Remove the ambiguities, and write the model as DOT",
		Long: `Delete dead transitions, set false optional guards to True, and give each hidden
deadlock a step DEAD to a new state. Every product behaves as before, but for those steps.`,
		Example: "  plait fts repair vending.dot repaired.dot\n  plait fts repair --only dead,hidden-deadlocks pump.dot -",
		Args:    exactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			kinds, err := fts.ParseKinds(only)
			if err != nil {
				return usageError(cmd, "--only: %v", err)
			}
			if extension := strings.ToLower(filepath.Ext(args[1])); slices.Contains([]string{".xml", ".fts"}, extension) {
				return usageError(cmd, "the repaired model is DOT, and %s would pass for XML", args[1])
			}
			family, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			repair, err := family.Repair(cmd.Context(), kinds, in.options)
			if err != nil {
				return in.blame(args[0], err)
			}
			if err := writeOutput(cmd, args[1], repair.FTS.WriteDOT); err != nil {
				return err
			}
			return report(cmd, repair, repair.String())
		},
	}
	in.register(cmd)
	cmd.Flags().StringSliceVar(&only, "only", nil, "repair just these `KINDS`: dead, false-optional, hidden-deadlocks")
	return cmd
}
