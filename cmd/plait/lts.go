package main

import "github.com/spf13/cobra"

func newLTSCommand() *cobra.Command {
	cmd := group("lts", "Reduce, compare, check and compose labelled transition systems",
		newLTSInfoCommand(),
		newLTSReduceCommand(),
		newLTSCompareCommand(),
		newLTSCheckCommand(),
		newLTSAssertCommand(),
		newLTSComposeCommand(),
		newLTSConvertCommand(),
	)
	cmd.Example = "  plait lts compare --eq branching --hide c2,c3 protocol.aut buffer.aut"
	return cmd
}
