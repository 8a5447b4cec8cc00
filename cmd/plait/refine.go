package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/lts/exp"
	"github.com/plait-go/plait/refine"
)

const rulesHelp = `The short way to state a transformation is by events, one change to a line. A name
without arguments stands for every event of that type. --change takes such a line in
place of the file.

  rename shut to close
  follow shut with chime
  precede Open with Ding{...}    # {...} is the arguments of the old event
  split Move into Start, Stop

The general way is by rules, each a left and a right side that share their glue states,
and the laws of their actions:

  rule sender               # or: rule sender for PROCESS
    glue 0 1                # or: in 0 / exit 1
    left  0 send 1
    right 0 put 2
    right 2 ack 1
  rule receiver
    glue 0 1
    left  0 recv 1
    right 0 get 2
    right 2 ack 1
  old sender.send receiver.recv -> com
  new sender.put receiver.get -> com
  new sender.ack receiver.ack -> tau`

func newRefineCommand() *cobra.Command {
	cmd := group("refine", "Prove that a transformation of networks keeps a property, and apply it",
		newRefineCheckCommand(), newRefineApplyCommand(), newRefineRulesCommand())
	cmd.Long = cmd.Short + ".\n\n" + rulesHelp
	cmd.Example = "  plait refine check handshake.rules --mcf used.mcf\n  plait refine apply --change 'follow shut with chime' lift.exp refined.exp"
	return cmd
}

// A ruleSource is a command's first argument, or else --change.
type ruleSource struct {
	changes []string
	path    string
}

// register lets the command take the rules and then as many other arguments.
func (s *ruleSource) register(cmd *cobra.Command, others int) {
	cmd.Flags().StringArrayVar(&s.changes, "change", nil, "take `LINE`, such as \"follow shut with chime\", in place of the file RULES")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if s.changes != nil {
			return exactArgs(others)(cmd, args)
		}
		if len(args) > 0 {
			s.path = args[0]
		}
		return exactArgs(1+others)(cmd, args)
	}
	run := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd, args[len(args)-others:]) }
}

func (s *ruleSource) load(cmd *cobra.Command, in *ltsFlags) (*refine.System, error) {
	read := func(r io.Reader, name string) (*refine.System, error) {
		return refine.Read(r, name, refine.ReadOptions{Internal: in.internal})
	}
	if s.changes != nil {
		return read(strings.NewReader(strings.Join(s.changes, "\n")), "--change")
	}
	return readInput(cmd, s.path, read)
}

// A rewriting is the flags of the commands apply and rules.
type rewriting struct {
	rules ruleSource
	in    ltsFlags
}

func (r *rewriting) apply(cmd *cobra.Command, network string) (*refine.System, *refine.Application, error) {
	if err := oneStandardInput(cmd, r.rules.path, network); err != nil {
		return nil, nil, err
	}
	s, err := r.rules.load(cmd, &r.in)
	if err != nil {
		return nil, nil, err
	}
	n, err := r.in.readNetwork(cmd, network)
	if err != nil {
		return nil, nil, err
	}
	applied, err := refine.Apply(cmd.Context(), s, n)
	return s, applied, err
}

func newRefineApplyCommand() *cobra.Command {
	var r rewriting
	cmd := &cobra.Command{
		Use:   "apply (RULES | --change LINE) NET.exp OUT.exp",
		Short: "Rewrite a network by rules, if it meets the conditions that make that sound",
		Long: `Replace every match of the rules in a network, and write the result with its
processes beside it. If the network fails a condition on which "refine check" relies,
nothing is written and the exit status is 2. Whether the rules preserve anything is
for "refine check" to say. --hide applies to the result.

` + rulesHelp,
		Example: "  plait refine apply handshake.rules pair.exp refined.exp\n" +
			"  plait refine apply --change 'follow shut with chime' lift.exp refined.exp",
		RunE: func(cmd *cobra.Command, args []string) error { return r.write(cmd, args[0], args[1]) },
	}
	r.rules.register(cmd, 2)
	r.in.register(cmd)
	return cmd
}

func (r *rewriting) write(cmd *cobra.Command, input, output string) error {
	if !isNetwork(output) {
		return usageError(cmd, "a network is several files, so the output must be a name that ends in .exp")
	}
	s, applied, err := r.apply(cmd, input)
	if err != nil {
		return err
	}
	if err := spareNetworks(cmd, input, output); err != nil {
		return err
	}
	r.in.warnUnmatched(cmd, lawResults(applied.Network))
	if err := exp.WriteFile(output, applied.Network.Hide(r.in.hidden()...)); err != nil {
		return err
	}
	return report(cmd, applied, describeMatches(cmd, s, applied)+"wrote "+output)
}

func newRefineRulesCommand() *cobra.Command {
	var r rewriting
	cmd := &cobra.Command{
		Use:   "rules (RULES | --change LINE) NET.exp",
		Short: "Print the rules that changes of events come to in a network",
		Long: `Print the rules that "refine apply" derives from changes of events, one for each
party to a changed event. They are a rule file, to read or to edit.

` + rulesHelp,
		Example: "  plait refine rules --change 'follow shut with chime' lift.exp",
		RunE: func(cmd *cobra.Command, args []string) error {
			_, applied, err := r.apply(cmd, args[0])
			if err != nil {
				return err
			}
			text := applied.Rules.String()
			return report(cmd, map[string]string{"rules": text}, text)
		},
	}
	r.rules.register(cmd, 1)
	r.in.registerInternal(cmd)
	return cmd
}

// describeMatches lists the matches, and warns of rules that have none. Of rules that
// were derived it gives only the sum.
func describeMatches(cmd *cobra.Command, s *refine.System, applied *refine.Application) string {
	if len(s.Changes) > 0 {
		sum := 0
		for _, m := range applied.Matches {
			sum += m.Count
		}
		return fmt.Sprintf("%s derived, %s\n", value.Count(len(applied.Rules.Rules), "rule"), value.Count(sum, "replacement"))
	}
	for _, rule := range applied.Unused {
		warn(cmd, "rule %s matches nowhere", rule)
	}
	var text strings.Builder
	for _, m := range applied.Matches {
		fmt.Fprintf(&text, "rule %s: %s in %s\n", m.Rule, value.Count(m.Count, "replacement"), m.Process)
	}
	return text.String()
}
