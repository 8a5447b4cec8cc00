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
	"github.com/plait-go/plait/fts/picture"
)

func newFTSCommand() *cobra.Command {
	cmd := group("fts", "Analyse, repair and verify a product family",
		newFTSAnalyzeCommand(), newFTSRepairCommand(), newFTSMTSCommand(),
		newFTSCheckCommand(), newFTSProjectCommand(), newFTSServeCommand(),
	)
	cmd.Long = cmd.Short + `.

A model is a featured transition system in DOT, as FTS4VMC or VIBeS writes it, or in
VIBeS's XML, or a modal transition system in VMC's syntax.`
	cmd.Example = "  plait fts analyze vending.dot\n  plait fts check vending.dot 'AG [pay] AF {take} true'"
	return cmd
}

// ftsFlags say how to read a model and how much to spend on it.
type ftsFlags struct {
	model, names string
	maxNodes     int
	bounds       boundFlags
}

func (f *ftsFlags) options() fts.Options {
	return fts.Options{MaxNodes: f.maxNodes, MaxMemory: int64(f.bounds.memory)}
}

// register is for a command that computes and ends.
func (f *ftsFlags) register(cmd *cobra.Command) {
	f.registerModel(cmd)
	f.bounds.registerTimeAndMemory(cmd)
}

func (f *ftsFlags) registerModel(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.model, "fm", "", "take the feature model from `FILE`, in DIMACS, UVL or FeatureIDE's XML, in place of the model's own")
	cmd.Flags().StringVar(&f.names, "fm-names", "", "name the DIMACS variables from `FILE`, with lines such as \"7 Tea\"")
	cmd.Flags().IntVar(&f.maxNodes, "max-nodes", 0, "give up, with status 3, at `N` BDD nodes (default: 4 million, where an analysis turns to a SAT solver)")
}

func (f *ftsFlags) validate(cmd *cobra.Command, path string) error {
	switch {
	case f.maxNodes < 0:
		return usageError(cmd, "--max-nodes cannot be negative")
	case f.names != "" && f.model == "":
		return usageError(cmd, "--fm-names needs --fm")
	}
	return oneStandardInput(cmd, path, f.model, f.names)
}

func (f *ftsFlags) load(cmd *cobra.Command, path string) (*fts.FTS, error) {
	if err := f.validate(cmd, path); err != nil {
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
		return feature.ReadModel(r, file, names)
	})
	if err != nil {
		return nil, err
	}
	family, err = family.WithModel(model)
	if err != nil {
		return nil, fmt.Errorf(`%s: %w (in DIMACS, name variables with lines such as "c 7 Tea", or with --fm-names)`, inputName(f.model), err)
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
	var graph string
	cmd := &cobra.Command{
		Use:     "analyze MODEL",
		Aliases: []string{"analyse"},
		Short:   "Find dead and false optional transitions and hidden deadlocks",
		Long: `Find dead and false optional transitions and hidden deadlocks, each with the
products concerned and a path. The exit status is 1 if there are any.`,
		Example: "  plait fts analyze vending.dot\n  plait fts analyze --liveness --fm vending.uvl --graph coloured.svg vending.xml",
		Args:    exactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if graph != "" && graph != standardStream && !slices.Contains([]string{".dot", ".gv", ".svg"}, extensionOf(graph)) {
				return usageError(cmd, "--graph: end the name in .dot or .svg")
			}
			if err := spareModels(cmd, graph); err != nil {
				return err
			}
			family, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			analyze := family.Analyze
			if livenessOnly {
				analyze = family.AnalyzeLiveness
			}
			analysis, err := analyze(cmd.Context(), in.options())
			if err != nil {
				return in.blame(args[0], err)
			}
			if graph != "" {
				if err := writeColouredGraph(cmd, graph, family, analysis); err != nil {
					return err
				}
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
	cmd.Flags().StringVar(&graph, "graph", "", "also write the whole graph, with the findings in colour, to `FILE`: .dot or .svg")
	return cmd
}

func extensionOf(path string) string { return strings.ToLower(filepath.Ext(path)) }

func writeColouredGraph(cmd *cobra.Command, path string, family *fts.FTS, analysis *fts.Analysis) error {
	return writeOutput(cmd, path, func(w io.Writer) (err error) {
		var content []byte
		if extensionOf(path) != ".svg" {
			content = picture.DOT(family, analysis)
		} else if content, err = picture.SVG(cmd.Context(), family, analysis); err != nil {
			return err
		}
		_, err = w.Write(content)
		return err
	})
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
			if slices.Contains([]string{".xml", ".fts"}, extensionOf(args[1])) {
				return usageError(cmd, "the repaired model is DOT, and %s would pass for XML", args[1])
			}
			if err := spareFamilyFiles(cmd, args[1]); err != nil {
				return err
			}
			family, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			repair, err := family.Repair(cmd.Context(), kinds, in.options())
			if err != nil {
				return in.blame(args[0], err)
			}
			allowInPlace(args[0], args[1])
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
