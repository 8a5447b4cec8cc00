package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/lts"
)

func newFTSMTSCommand() *cobra.Command {
	var in ftsFlags
	var format string
	cmd := &cobra.Command{
		Use:   "mts MODEL [OUT]",
		Short: "Write the modal transition system, for VMC or Graphviz",
		Long: `Write the modal transition system: a transition is must if its guard is True, and
otherwise may. VMC's text says Constraints { LIVE } only if there is no hidden deadlock.`,
		Example: "  plait fts mts vending.dot\n  plait fts repair vending.dot - | plait fts mts - mts.dot",
		Args:    modelAndOutput,
		RunE: func(cmd *cobra.Command, args []string) error {
			path := outputOf(args)
			if format != "" && format != "vmc" && format != "dot" {
				return usageError(cmd, "cannot write the format %q: give vmc or dot", format)
			}
			if err := spareModels(cmd, path); err != nil {
				return err
			}
			family, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			mts, err := family.MTS(cmd.Context(), in.options())
			if err != nil {
				return in.blame(args[0], err)
			}
			if path == standardStream && format == "" && wantsJSON(cmd) {
				return report(cmd, mts, "")
			}
			write := mts.WriteVMC
			if chosen := cmp.Or(format, strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))); chosen == "dot" || chosen == "gv" {
				write = mts.WriteDOT
			}
			if err := writeOutput(cmd, path, write); err != nil || path == standardStream {
				return err
			}
			return report(cmd, mts, fmt.Sprintf("%s, live: %t", value.Count(len(mts.Transitions), "transition"), mts.Live))
		},
	}
	in.register(cmd)
	cmd.Flags().StringVar(&format, "format", "", "write `FORMAT`: vmc or dot (default: dot if the output's name ends so, or vmc)")
	return cmd
}

func newFTSProjectCommand() *cobra.Command {
	var in ftsFlags
	var out ltsOutput
	var features string
	cmd := &cobra.Command{
		Use:     "project MODEL [OUT] --features A,B",
		Short:   "Write the LTS of one product",
		Long:    "Write the LTS of the product that has the given features and no others. It must be valid.",
		Example: "  plait fts project vending.dot --features tea,free\n  plait fts project vending.dot tea.svg --features tea",
		Args:    modelAndOutput,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("features") {
				return usageError(cmd, "name the product with --features; for none at all, give --features ''")
			}
			if err := out.choose(cmd, outputOf(args)); err != nil {
				return err
			}
			if err := spareModels(cmd, out.path); err != nil {
				return err
			}
			family, err := in.load(cmd, args[0])
			if err != nil {
				return err
			}
			selected := slices.DeleteFunc(lts.SplitNames(norm.NFC.String(features)), func(name string) bool { return name == "" })
			product, err := family.Project(cmd.Context(), selected)
			if err != nil {
				return err
			}
			return out.write(cmd, product)
		},
	}
	in.register(cmd)
	out.register(cmd)
	cmd.Flags().StringVar(&features, "features", "", "the product's `FEATURES`, with commas between them")
	return cmd
}
