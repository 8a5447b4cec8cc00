package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plait-go/plait/lts"
)

const composeHelp = `Build the product of several .aut files, or of a network (.exp). Name the output
with -o, or as the last argument. Only -o replaces a file that could be one more input.

Files meet on each action name that two or more of them have, or with --sync only on
the names given. Such an action happens when all the files that have its name take it
together, with the same arguments. Any other happens alone. If the output's name ends
in .exp, the network is written and not its product.

A network is in the language of CADP's EXP.OPEN:

  hide MID in "p.aut" |[MID]| "q.aut" end hide

With --eq the result is minimised, part by part, as by "plait lts reduce".`

// A composition is the flags of the command compose.
type composition struct {
	reduction
	output     string
	sync       []string
	interleave bool
}

func newLTSComposeCommand() *cobra.Command {
	var c composition
	cmd := c.register(&cobra.Command{
		Use:   "compose (A.aut B.aut... | NET.exp) [-o] OUT.aut",
		Short: "Put LTSs in parallel, or build the product of a network",
		Long:  composeHelp,
		Example: "  plait lts compose producer.aut consumer.aut -o both.aut\n" +
			"  plait lts compose --sync pass --hide pass --eq branching producer.aut consumer.aut -o queue.aut\n" +
			"  plait lts compose net.exp product.aut",
		RunE: c.run,
	})
	cmd.Flags().StringVarP(&c.output, "output", "o", "", "write to `FILE`, and take every argument for an input")
	cmd.Flags().StringArrayVar(&c.sync, "sync", nil, "let the files meet only on the actions with these `NAMES` (a,b,...)")
	cmd.Flags().BoolVar(&c.interleave, "interleave", false, "let the files meet on no action")
	return cmd
}

func (c *composition) run(cmd *cobra.Command, args []string) error {
	if c.output != "" {
		args = append(args, c.output)
	}
	if len(args) < 2 {
		return usageError(cmd, "give the inputs and the output")
	}
	inputs, output := args[:len(args)-1], args[len(args)-1]
	if err := c.checkInputs(cmd, inputs); err != nil {
		return err
	}
	if c.output == "" && couldBeOneMore(inputs, output) {
		return usageError(cmd, "%s exists, and could be one more input: name the output with -o (-o %[1]s replaces it)", output)
	}
	keepsNetwork := isNetwork(output) && c.out.format == ""
	if keepsNetwork && c.eq != "" {
		return usageError(cmd, "--eq gives an LTS, so the output cannot be a network (.exp)")
	}
	if !keepsNetwork {
		if err := c.out.choose(cmd, output); err != nil {
			return err
		}
	}
	n, err := c.network(cmd, inputs)
	if err != nil {
		return err
	}
	if keepsNetwork {
		return writeNetwork(cmd, n, inputs[0], output)
	}
	l, err := c.product(cmd, n)
	if err != nil {
		return err
	}
	return c.out.write(cmd, l)
}

// couldBeOneMore reports whether the last argument is a file of a kind that is composed,
// so that the output may have been forgotten. A network and an .aut file are the usual pair.
func couldBeOneMore(inputs []string, last string) bool {
	onlyWritten := slices.Contains([]string{".dot", ".gv", ".svg", ".json"}, extensionOf(last))
	return existing(last) != nil && !onlyWritten && (len(inputs) > 1 || isNetwork(last))
}

func (c *composition) checkInputs(cmd *cobra.Command, inputs []string) error {
	switch {
	case len(inputs) == 1 && strings.EqualFold(filepath.Ext(inputs[0]), ".aut"):
		return usageError(cmd, "give two or more .aut files, and then the output")
	case len(inputs) == 1 && (c.sync != nil || c.interleave):
		return usageError(cmd, "--sync and --interleave go with several .aut files; a network says itself how its processes meet")
	case len(inputs) > 1 && slices.ContainsFunc(inputs, isNetwork):
		return usageError(cmd, `a network must be the only input; to join it to more, write another that includes it, as in ("net.exp") |[G]| "p.aut"`)
	case c.sync != nil && c.interleave:
		return usageError(cmd, "give either --sync or --interleave")
	}
	return oneStandardInput(cmd, inputs...)
}

func (c *composition) network(cmd *cobra.Command, inputs []string) (*lts.Network, error) {
	if len(inputs) == 1 {
		return c.in.loadNetwork(cmd, inputs[0])
	}
	unhidden := ltsFlags{internal: c.in.internal} // hiding i would not say whether the files meet on it
	var processes []lts.Process
	for _, path := range inputs {
		l, err := unhidden.loadProcess(cmd, path, true)
		if err != nil {
			return nil, err
		}
		name := strings.TrimSuffix(filepath.Base(inputName(path)), filepath.Ext(path))
		processes = append(processes, lts.Process{Name: cmp.Or(name, path), LTS: l.Relabel(c.in.respell)})
	}
	n := lts.ParallelOn(c.meetingNames(cmd, processes), processes...)
	c.in.warnUnmatched(cmd, lawResults(n))
	return c.in.concealNetwork(n), nil
}

// meetingNames returns the names to meet on, and warns of what is likely a mistake.
func (c *composition) meetingNames(cmd *cobra.Command, processes []lts.Process) []string {
	if c.interleave {
		return nil
	}
	var earlier []string
	for _, process := range processes {
		warnOfLookalikes(cmd, earlier, process.LTS.Actions)
		earlier = append(earlier, process.LTS.Actions...)
	}
	if c.sync == nil {
		shared := lts.Shared(processes...)
		if len(shared) == 0 {
			warn(cmd, "no two of the files share an action name, so they only interleave")
		}
		return shared
	}
	names := slices.DeleteFunc(splitAll(c.sync), func(name string) bool { return name == "" })
	for _, name := range names {
		owners := 0
		for _, process := range processes {
			if slices.ContainsFunc(process.LTS.Actions[1:], func(action string) bool { return lts.Matches(action, name) }) {
				owners++
			}
		}
		if owners < 2 {
			warn(cmd, "--sync %s: no two of the files have that action", name)
		}
	}
	return names
}

func (c *composition) product(cmd *cobra.Command, n *lts.Network) (*lts.LTS, error) {
	if c.eq == "" {
		return n.Product(cmd.Context(), c.bounds.ltsOptions(cmd))
	}
	eq, err := lts.ParseEquivalence(c.eq)
	if err != nil {
		return nil, err
	}
	return n.Reduce(cmd.Context(), eq, c.bounds.ltsOptions(cmd))
}
