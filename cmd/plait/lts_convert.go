package main

import (
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/internal/text/graphviz"
	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/exp"
)

func newLTSConvertCommand() *cobra.Command {
	var in ltsFlags
	var out ltsOutput
	var bounds boundFlags
	cmd := &cobra.Command{
		Use:   "convert IN OUT",
		Short: "Write an LTS as .aut, .dot, .svg or .json",
		Long: `Write an LTS as .aut, .dot, .svg or .json. Drawing needs Graphviz.

A network (.exp) is written as its product or, to a name that ends in .exp, as one
flat list of laws with its processes beside it.`,
		Example: "  plait lts convert abp.aut abp.svg\n  plait lts convert --internal i --format aut cadp.aut -",
		Args:    exactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if isNetwork(args[0]) && isNetwork(args[1]) && out.format == "" {
				return flattenNetwork(cmd, &in, args[0], args[1])
			}
			if err := out.choose(cmd, args[1]); err != nil {
				return err
			}
			l, err := in.loadWithin(cmd, args[0], false, bounds.ltsOptions(cmd))
			if err != nil {
				return err
			}
			return out.writeVersionOf(cmd, args[0], l)
		},
	}
	in.register(cmd)
	out.register(cmd)
	bounds.register(cmd)
	return cmd
}

func flattenNetwork(cmd *cobra.Command, in *ltsFlags, from, to string) error {
	n, err := in.loadNetwork(cmd, from)
	if err != nil {
		return err
	}
	return writeNetwork(cmd, n, from, to)
}

func writeNetwork(cmd *cobra.Command, n *lts.Network, input, path string) error {
	if err := spareNetworks(cmd, input, path); err != nil {
		return err
	}
	if err := exp.WriteFile(path, n); err != nil {
		return err
	}
	size := map[string]int{"processes": len(n.Processes), "laws": len(n.Laws)}
	return report(cmd, size, fmt.Sprintf("processes: %d, laws: %d", len(n.Processes), len(n.Laws)))
}

// An ltsOutput is where, and in which format, a command writes an LTS.
type ltsOutput struct{ path, format string }

func (o *ltsOutput) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&o.format, "format", "", "write `FORMAT`: aut, dot, svg or json (default: as the output's name ends, or aut)")
}

// choose settles the format. Call it before the work, which may be long.
func (o *ltsOutput) choose(cmd *cobra.Command, path string) error {
	o.path = path
	if o.format == "" {
		o.format = strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	}
	switch o.format {
	case "":
		if o.format = "aut"; path == standardStream && wantsJSON(cmd) {
			o.format = "json"
		}
	case "aut", "dot", "gv", "svg", "json":
	default:
		return usageError(cmd, "cannot write the format %q: end the output's name in .aut, .dot, .svg or .json, or give --format", o.format)
	}
	return nil
}

type ltsSize struct {
	States      int `json:"states"`
	Transitions int `json:"transitions"`
}

func sizeOfLTS(l *lts.LTS) ltsSize { return ltsSize{l.NumStates(), l.NumTransitions()} }

func (s ltsSize) String() string {
	return value.Count(s.States, "state") + ", " + value.Count(s.Transitions, "transition")
}

// write writes l and reports its size.
func (o *ltsOutput) write(cmd *cobra.Command, l *lts.LTS) error {
	err := writeOutput(cmd, o.path, func(w io.Writer) error {
		switch o.format {
		case "dot", "gv":
			return l.WriteDOT(w)
		case "json":
			return l.WriteJSON(w)
		case "svg":
			return drawLTS(cmd, l, w)
		}
		return l.WriteAUT(w)
	})
	if err != nil {
		return err
	}
	size := sizeOfLTS(l)
	return report(cmd, size, size.String())
}

// writeVersionOf is write, and may replace the .aut file that l was made from.
func (o *ltsOutput) writeVersionOf(cmd *cobra.Command, input string, l *lts.LTS) error {
	if o.format == "aut" && !isNetwork(input) {
		allowInPlace(input, o.path)
	}
	return o.write(cmd, l)
}

// maxDrawn is about where dot starts to need many minutes.
const maxDrawn = 5000

func drawLTS(cmd *cobra.Command, l *lts.LTS, w io.Writer) error {
	if max(l.NumStates(), l.NumTransitions()) > maxDrawn {
		return fmt.Errorf("%v are too many to draw (at most %d of each): reduce the LTS first, or write .dot",
			sizeOfLTS(l), maxDrawn)
	}
	var dot bytes.Buffer
	if err := l.WriteDOT(&dot); err != nil {
		return err
	}
	svg, err := graphviz.SVG(cmd.Context(), dot.Bytes())
	if err != nil {
		return err
	}
	_, err = w.Write(svg)
	return err
}
