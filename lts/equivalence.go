package lts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/plait-go/plait/lts/internal/bisim"
)

// An Equivalence says which states count as the same.
type Equivalence int

// The equivalences. All but Strong and StrongTrace look through internal steps.
const (
	Strong      Equivalence = iota // strong bisimulation
	Branching                      // branching bisimulation
	DPBranching                    // divergence-preserving branching bisimulation
	Weak                           // weak bisimulation, or observation equivalence
	Trace                          // the same sequences of visible actions
	StrongTrace                    // the same sequences of actions, Tau included
)

var equivalenceNames = []string{"strong", "branching", "dpbranching", "weak", "trace", "strongtrace"}

// ParseEquivalence is the inverse of String.
func ParseEquivalence(name string) (Equivalence, error) {
	return parseName[Equivalence]("equivalence", equivalenceNames, name)
}

func (e Equivalence) String() string { return nameOf(equivalenceNames, e) }

func (e Equivalence) validate() error {
	_, err := ParseEquivalence(e.String())
	return err
}

func (e Equivalence) byTraces() bool { return e == Trace || e == StrongTrace }

// bisimulation returns e itself or, for traces, a cheap one that implies it.
func (e Equivalence) bisimulation() bisim.Kind {
	return [...]bisim.Kind{bisim.Strong, bisim.Branching, bisim.DPBranching, bisim.Weak, bisim.Branching, bisim.Strong}[e]
}

// A Refinement is a semantic model of CSP, in which one LTS may refine another.
type Refinement int

// The refinements. In each, the implementation has no behaviour of the kinds named
// that the specification lacks.
const (
	// Traces are sequences of visible actions.
	Traces Refinement = iota
	// Failures adds stable failures: a trace, and a set of actions that can be
	// refused after it in a state with no internal step.
	Failures
	// FailuresDivergences adds the traces after which internal steps can go on for
	// ever. After one of the specification's, anything is allowed.
	FailuresDivergences
)

var refinementNames = []string{"traces", "failures", "fd"}

// ParseRefinement is the inverse of String.
func ParseRefinement(name string) (Refinement, error) {
	return parseName[Refinement]("refinement", refinementNames, name)
}

func (r Refinement) String() string { return nameOf(refinementNames, r) }

func parseName[T ~int](kind string, names []string, name string) (T, error) {
	i := slices.Index(names, name)
	if i < 0 {
		return 0, fmt.Errorf("unknown %s %q: choose from %s", kind, name, strings.Join(names, ", "))
	}
	return T(i), nil
}

func nameOf[T ~int](names []string, value T) string {
	if value < 0 || int(value) >= len(names) {
		return fmt.Sprint(int(value))
	}
	return names[value]
}
