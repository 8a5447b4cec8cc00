package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/unicode/norm"

	"github.com/plait-go/plait/lts"
)

// An ltsCheck is the flags of the commands that answer with an lts.Result.
type ltsCheck struct {
	in     ltsFlags
	bounds boundFlags
	saved  traceFlag
}

func (c *ltsCheck) register(cmd *cobra.Command) {
	c.in.register(cmd)
	c.bounds.register(cmd)
	c.saved.register(cmd)
}

func newLTSCompareCommand() *cobra.Command {
	var c ltsCheck
	var eq, model string
	cmd := &cobra.Command{
		Use:   "compare (--eq EQ | --refines MODEL) A.aut B.aut",
		Short: "Decide whether two LTSs are equivalent, or one refines the other",
		Long: `Decide whether two LTSs or networks (.exp) are equivalent, or whether the first,
an implementation, refines the second, its specification. A no has exit status 1,
and comes with a trace, a refusal or a formula that holds in A and not in B.

` + equivalenceHelp + `

The models of refinement:
  traces       A has no trace that B lacks
  failures     nor, in a stable state after a trace, refuses more than B can
  fd           nor diverges where B cannot; where B can, anything is allowed`,
		Example: "  plait lts compare --eq branching --hide c2,c3 protocol.aut buffer.aut\n" +
			"  plait lts compare --refines failures --trace why.html impl.exp spec.aut",
		Args: exactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := oneStandardInput(cmd, args...); err != nil {
				return err
			}
			switch {
			case (eq == "") == (model == ""):
				return usageError(cmd, "give either --eq or --refines")
			case eq != "":
				return c.compare(cmd, eq, args)
			}
			return c.refines(cmd, model, args)
		},
	}
	cmd.Flags().StringVar(&eq, "eq", "", "compare modulo the equivalence `EQ`")
	cmd.Flags().StringVar(&model, "refines", "", "check refinement in `MODEL`: traces, failures or fd")
	c.register(cmd)
	return cmd
}

func (c *ltsCheck) compare(cmd *cobra.Command, name string, paths []string) error {
	eq, err := lts.ParseEquivalence(name)
	if err != nil {
		return err
	}
	sides, err := c.load(cmd, eq, paths)
	if err != nil {
		return err
	}
	r, err := lts.Compare(cmd.Context(), sides[0].LTS, sides[1].LTS, eq, c.bounds.ltsOptions(cmd))
	if err != nil {
		return err
	}
	runner, claim := sides[0], fmt.Sprintf("equivalent (%v)", eq)
	if r.Second {
		runner = sides[1]
	}
	return c.conclude(cmd, runner.retell(r), claim, "not "+claim)
}

func (c *ltsCheck) refines(cmd *cobra.Command, name string, paths []string) error {
	model, err := lts.ParseRefinement(name)
	if err != nil {
		return err
	}
	sides, err := c.load(cmd, lts.DPBranching, paths)
	if err != nil {
		return err
	}
	r, err := lts.Refines(cmd.Context(), sides[0].LTS, sides[1].LTS, model, c.bounds.ltsOptions(cmd))
	if err != nil {
		return err
	}
	return c.conclude(cmd, sides[0].retell(r), fmt.Sprintf("refines (%v)", model), fmt.Sprintf("does not refine (%v)", model))
}

// conclude reports a result under one of two headlines, and sets the exit status.
func (c *ltsCheck) conclude(cmd *cobra.Command, r lts.Result, yes, no string) error {
	verdict, text, status := "holds", yes, error(nil)
	if !r.Holds {
		verdict, text, status = "violated", no+"\n"+explanation(r), errViolated
	}
	value := struct {
		Verdict string `json:"verdict"`
		lts.Result
	}{verdict, r}
	return cmp.Or(report(cmd, value, text), c.saved.save(cmd, r.Trace), status)
}

func explanation(r lts.Result) (text string) {
	if r.Trace != nil {
		text = r.Trace.String()
	}
	if r.Formula != "" {
		text += "this formula holds in the first and not in the second:\n" + r.Formula
	}
	return cmp.Or(text, r.Reason)
}

// An ltsInput is one argument of a check.
type ltsInput struct {
	*lts.LTS
	name    string
	network *lts.Network // if the file has one
	product *lts.Product // if LTS is that network's whole product
}

// retell puts a result's trace in terms of the input that it is a run of.
func (in ltsInput) retell(r lts.Result) lts.Result {
	switch {
	case r.Trace == nil:
		return r
	case in.product != nil:
		r = in.product.Retell(r)
	case in.network != nil:
		r.Trace.Actors = []string{"reduced network"}
	default:
		r.Trace.Actors = []string{filepath.Base(in.name)}
	}
	r.Trace.Title += " of " + in.name
	return r
}

// load reads the inputs of a check whose answer eq preserves.
func (c *ltsCheck) load(cmd *cobra.Command, eq lts.Equivalence, paths []string) (inputs []ltsInput, err error) {
	var actions []string
	for _, path := range paths {
		in := ltsInput{name: inputName(path)}
		if isNetwork(path) {
			if in.network, err = c.in.readNetwork(cmd, path); err != nil {
				return nil, err
			}
			actions = append(actions, lawResults(in.network)...)
		} else {
			if in.LTS, err = c.in.loadProcess(cmd, path, !treatsTauAsAnyAction(eq) || len(c.in.hidden()) > 0); err != nil {
				return nil, err
			}
			actions = append(actions, in.Actions...)
		}
		inputs = append(inputs, in)
	}
	// Even where tau is like any action, one file's i may be the other's tau.
	mayHaveTau := slices.ContainsFunc(inputs, func(in ltsInput) bool { return in.network != nil || hasTau(in.LTS) })
	for _, in := range inputs {
		if mayHaveTau && in.network == nil && c.in.ambiguous(in.LTS) {
			return nil, askAboutInternal(in.name)
		}
	}
	c.in.warnUnmatched(cmd, actions)
	for i := range inputs {
		if err := c.prepare(cmd, &inputs[i], eq); err != nil {
			return nil, err
		}
	}
	if len(inputs) == 2 {
		warnOfLookalikes(cmd, inputs[0].Actions, inputs[1].Actions)
	}
	return inputs, nil
}

// warnOfLookalikes points out the first action that two inputs seem to spell
// differently. The two stay different actions.
func warnOfLookalikes(cmd *cobra.Command, first, second []string) {
	outline := func(action string) string { return norm.NFC.String(strings.Join(strings.Fields(action), "")) }
	known, alike := map[string]bool{}, map[string]string{}
	for _, action := range first {
		known[action], alike[outline(action)] = true, action
	}
	for _, action := range second {
		if other, found := alike[outline(action)]; found && !known[action] {
			warn(cmd, "%+q and %+q are different actions, though they differ only in blanks or accents", other, action)
			return
		}
	}
}

// maxRetold is the largest product that is built whole, in about a second, so that
// a counterexample can show the processes. Larger networks are reduced instead.
const maxRetold = 250_000

func briefly(opts lts.Options) lts.Options {
	opts.MaxStates = min(cmp.Or(opts.MaxStates, maxRetold), maxRetold)
	return opts
}

// prepare applies --hide, and turns a network into an LTS.
func (c *ltsCheck) prepare(cmd *cobra.Command, in *ltsInput, eq lts.Equivalence) (err error) {
	if in.network == nil {
		in.LTS = c.in.conceal(in.LTS)
		return nil
	}
	in.network = c.in.concealNetwork(in.network)
	opts := c.bounds.ltsOptions(cmd)
	if in.product, err = in.network.Explore(cmd.Context(), briefly(opts)); err == nil {
		in.LTS = in.product.LTS
	} else if errors.Is(err, lts.ErrIncomplete) {
		in.LTS, err = in.network.Reduce(cmd.Context(), eq, opts)
	}
	return err
}
