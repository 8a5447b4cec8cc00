package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/exp"
)

// cadpInternal is CADP's name for the internal action. To mCRL2 it is a name like
// any other.
const cadpInternal = "i"

// ltsFlags are the flags of every command that reads an LTS.
type ltsFlags struct {
	internal string
	hide     []string
	// spellings maps the sorted parts of a multi-action to the order in which the
	// inputs first had them, for a|b is b|a.
	spellings map[string]string
}

func (f *ltsFlags) register(cmd *cobra.Command) {
	f.registerInternal(cmd)
	cmd.Flags().StringArrayVar(&f.hide, "hide", nil, "make the actions with these `NAMES` internal, whatever their arguments (a,b,...)")
}

func (f *ltsFlags) registerInternal(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.internal, "internal", "", "the `NAME` of the internal action in the input: tau, or i for CADP's files")
}

// hidden returns the names given to --hide.
func (f *ltsFlags) hidden() []string {
	var names []string
	for _, list := range f.hide {
		names = append(names, lts.SplitNames(list)...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func isNetwork(path string) bool { return strings.EqualFold(filepath.Ext(path), ".exp") }

// load reads an .aut file, or the product of an .exp file, and applies both flags.
// If the answer could depend on whether i is internal, and the file leaves that
// open, it asks.
func (f *ltsFlags) load(cmd *cobra.Command, path string, internalMatters bool) (*lts.LTS, error) {
	return f.loadWithin(cmd, path, internalMatters, lts.Options{Progress: progress(cmd)})
}

// loadWithin is load with bounds on a product.
func (f *ltsFlags) loadWithin(cmd *cobra.Command, path string, internalMatters bool, opts lts.Options) (*lts.LTS, error) {
	if isNetwork(path) {
		n, err := f.loadNetwork(cmd, path)
		if err != nil {
			return nil, err
		}
		return n.Product(cmd.Context(), opts)
	}
	l, err := f.loadProcess(cmd, path, internalMatters)
	if err != nil {
		return nil, err
	}
	f.warnUnmatched(cmd, l.Actions)
	return f.conceal(l), nil
}

// loadProcess reads an .aut file and applies --internal alone.
func (f *ltsFlags) loadProcess(cmd *cobra.Command, path string, internalMatters bool) (*lts.LTS, error) {
	l, err := readInput(cmd, path, lts.ReadAUT)
	if err != nil {
		return nil, err
	}
	return f.settleInternal(l, inputName(path), internalMatters)
}

func (f *ltsFlags) settleInternal(l *lts.LTS, name string, internalMatters bool) (*lts.LTS, error) {
	if internalMatters && f.ambiguous(l) {
		return nil, askAboutInternal(name)
	}
	return f.applyInternal(l), nil
}

func (f *ltsFlags) applyInternal(l *lts.LTS) *lts.LTS {
	return l.Relabel(func(action string) (string, bool) { return f.action(action), true })
}

func (f *ltsFlags) action(name string) string {
	if f.internal != "" && name == f.internal {
		return lts.Tau
	}
	return name
}

// ambiguous reports whether neither l nor --internal says what i is. Hiding i
// settles it too.
func (f *ltsFlags) ambiguous(l *lts.LTS) bool {
	return f.internal == "" && slices.Contains(l.Actions, cadpInternal) && !hasTau(l) && !slices.Contains(f.hidden(), cadpInternal)
}

func hasTau(l *lts.LTS) bool { return slices.Contains(l.Action, lts.Internal) }

func askAboutInternal(name string) error {
	return fmt.Errorf("%s has the action i and no tau: say --internal i if i is the internal action (as in CADP), "+
		"or --internal tau if it is an ordinary one (as in mCRL2)", name)
}

// conceal applies --hide.
func (f *ltsFlags) conceal(l *lts.LTS) *lts.LTS { return l.Hide(f.hidden()...).Relabel(f.respell) }

func (f *ltsFlags) respell(action string) (string, bool) {
	if !strings.Contains(action, "|") {
		return action, true
	}
	key := strings.Join(slices.Sorted(slices.Values(lts.Parts(action))), "|")
	if f.spellings == nil {
		f.spellings = map[string]string{}
	}
	if f.spellings[key] == "" {
		f.spellings[key] = action
	}
	return f.spellings[key], true
}

// loadNetwork reads an .exp file. --internal applies to its laws and processes,
// and --hide to what the whole network does.
func (f *ltsFlags) loadNetwork(cmd *cobra.Command, path string) (*lts.Network, error) {
	n, err := f.readNetwork(cmd, path)
	if err != nil {
		return nil, err
	}
	f.warnUnmatched(cmd, lawResults(n))
	return f.concealNetwork(n), nil
}

func (f *ltsFlags) concealNetwork(n *lts.Network) *lts.Network {
	return n.Hide(f.hidden()...).Relabel(f.respell)
}

// readNetwork is loadNetwork without --hide. What i is always matters here, and
// hiding it afterwards does not settle that: an internal step needs no law.
func (f *ltsFlags) readNetwork(cmd *cobra.Command, path string) (*lts.Network, error) {
	unhidden := ltsFlags{internal: f.internal}
	var warnings []error
	var lawsHaveI, anyHasTau bool
	opts := exp.Options{
		Load:   func(path string) (*lts.LTS, error) { return unhidden.loadProcess(cmd, path, true) },
		Warn:   func(warning error) { warnings = append(warnings, warning) },
		Opened: filesRead.add,
		Action: func(name string) string {
			lawsHaveI, anyHasTau = lawsHaveI || name == cadpInternal, anyHasTau || name == lts.Tau
			return f.action(name)
		},
	}
	n, err := readInput(cmd, path, func(r io.Reader, name string) (*lts.Network, error) { return exp.Read(r, name, opts) })
	if err != nil {
		return nil, err
	}
	anyHasTau = anyHasTau || slices.ContainsFunc(n.Processes, func(p lts.Process) bool { return hasTau(p.LTS) })
	if f.internal == "" && lawsHaveI && !anyHasTau {
		return nil, askAboutInternal(inputName(path))
	}
	for _, warning := range warnings {
		warn(cmd, "%v", warning)
	}
	return n, nil
}

func lawResults(n *lts.Network) (actions []string) {
	for _, law := range n.Laws {
		actions = append(actions, law.Result)
	}
	return actions
}

// warnUnmatched points out names in --hide that hide nothing.
func (f *ltsFlags) warnUnmatched(cmd *cobra.Command, actions []string) {
	for _, name := range f.hidden() {
		if !slices.ContainsFunc(actions, func(action string) bool { return lts.Matches(action, name) }) {
			warn(cmd, "--hide %s matches no action", name)
		}
	}
}
