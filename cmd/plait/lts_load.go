package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/plait-go/plait/lts"
)

// cadpInternal is CADP's name for the internal action. To mCRL2 it is a name like
// any other.
const cadpInternal = "i"

// ltsFlags are the flags of every command that reads an LTS.
type ltsFlags struct {
	internal string
	hide     []string
}

func (f *ltsFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.internal, "internal", "", "the `NAME` of the internal action in the input: tau, or i for CADP's files")
	cmd.Flags().StringArrayVar(&f.hide, "hide", nil, "make the actions with these `NAMES` internal, whatever their arguments (a,b,...)")
}

// hidden returns the names given to --hide.
func (f *ltsFlags) hidden() []string {
	var names []string
	for _, list := range f.hide {
		names = append(names, lts.SplitNames(list)...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// load reads an .aut file and applies both flags. If the answer could depend on
// whether i is internal, and the file leaves that open, it asks.
func (f *ltsFlags) load(cmd *cobra.Command, path string, internalMatters bool) (*lts.LTS, error) {
	l, err := readInput(cmd, path, lts.ReadAUT)
	if err != nil {
		return nil, err
	}
	if l, err = f.settleInternal(l, inputName(path), internalMatters); err != nil {
		return nil, err
	}
	f.warnUnmatched(cmd, l.Actions)
	return l.Hide(f.hidden()...), nil
}

// settleInternal applies --internal alone, as the processes of a network need.
func (f *ltsFlags) settleInternal(l *lts.LTS, name string, internalMatters bool) (*lts.LTS, error) {
	if internalMatters && f.ambiguous(l) {
		return nil, fmt.Errorf("%s has the action i and no tau: say --internal i if i is the internal action (as in CADP), "+
			"or --internal tau if it is an ordinary one (as in mCRL2)", name)
	}
	return l.Relabel(func(action string) (string, bool) {
		if f.internal != "" && action == f.internal {
			return lts.Tau, true
		}
		return action, true
	}), nil
}

// ambiguous reports whether neither l nor the flags say what i is.
func (f *ltsFlags) ambiguous(l *lts.LTS) bool {
	return f.internal == "" && slices.Contains(l.Actions, cadpInternal) &&
		!slices.Contains(l.Action, lts.Internal) && !slices.Contains(f.hidden(), cadpInternal)
}

// warnUnmatched points out names in --hide that hide nothing.
func (f *ltsFlags) warnUnmatched(cmd *cobra.Command, actions []string) {
	for _, name := range f.hidden() {
		if !slices.ContainsFunc(actions, func(action string) bool { return lts.Matches(action, name) }) {
			warn(cmd, "--hide %s matches no action", name)
		}
	}
}
