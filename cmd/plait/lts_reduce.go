package main

import (
	"github.com/spf13/cobra"

	"github.com/plait-go/plait/lts"
)

const equivalenceHelp = `The equivalences:
  strong       strong bisimulation
  branching    branching bisimulation
  dpbranching  divergence-preserving branching bisimulation
  weak         weak bisimulation
  trace        the same sequences of visible actions (mCRL2's weak-trace)
  strongtrace  the same sequences of actions, tau included (mCRL2's trace)`

// equivalenceFlag reads --eq, which is required.
func equivalenceFlag(cmd *cobra.Command, name string) (lts.Equivalence, error) {
	if name == "" {
		return 0, usageError(cmd, "give --eq: strong, branching, dpbranching, weak, trace or strongtrace")
	}
	return lts.ParseEquivalence(name)
}

// treatsTauAsAnyAction reports whether renaming i to tau leaves eq as it is,
// provided that there is no other tau.
func treatsTauAsAnyAction(eq lts.Equivalence) bool { return eq == lts.Strong || eq == lts.StrongTrace }

// A reduction is the flags of the commands reduce and compose.
type reduction struct {
	in     ltsFlags
	out    ltsOutput
	bounds boundFlags
	eq     string
}

func (r *reduction) register(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&r.eq, "eq", "", "reduce modulo the equivalence `EQ`")
	r.in.register(cmd)
	r.out.register(cmd)
	r.bounds.register(cmd)
	return cmd
}

func (r *reduction) run(cmd *cobra.Command, args []string) error {
	if err := r.out.choose(cmd, args[1]); err != nil {
		return err
	}
	l, err := r.reduce(cmd, args[0])
	if err != nil {
		return err
	}
	return r.out.writeVersionOf(cmd, args[0], l)
}

func newLTSReduceCommand() *cobra.Command {
	var r reduction
	return r.register(&cobra.Command{
		Use:   "reduce --eq EQ IN.aut OUT.aut",
		Short: "Minimise an LTS or a network modulo an equivalence",
		Long: `Minimise an LTS modulo an equivalence. A network (.exp) is reduced part by part,
so its product may be far too large to build.

` + equivalenceHelp,
		Example: "  plait lts reduce --eq branching --internal i --hide c2,c3,c5,c6 abp.aut buffer.aut\n" +
			"  plait lts reduce --eq weak chain.exp queue.svg",
		Args: exactArgs(2),
		RunE: r.run,
	})
}

func (r *reduction) reduce(cmd *cobra.Command, path string) (*lts.LTS, error) {
	if isNetwork(path) {
		return r.reduceNetwork(cmd, path)
	}
	eq, err := equivalenceFlag(cmd, r.eq)
	if err != nil {
		return nil, err
	}
	l, err := r.in.load(cmd, path, !treatsTauAsAnyAction(eq) || len(r.in.hidden()) > 0)
	if err != nil {
		return nil, err
	}
	return lts.Reduce(cmd.Context(), l, eq, r.bounds.ltsOptions(cmd))
}

func (r *reduction) reduceNetwork(cmd *cobra.Command, path string) (*lts.LTS, error) {
	eq, err := equivalenceFlag(cmd, r.eq)
	if err != nil {
		return nil, err
	}
	n, err := r.in.loadNetwork(cmd, path)
	if err != nil {
		return nil, err
	}
	return n.Reduce(cmd.Context(), eq, r.bounds.ltsOptions(cmd))
}
