package fts

import (
	"context"
	"math/big"
	"slices"

	"github.com/plait-go/plait/fts/feature"
	"github.com/plait-go/plait/fts/internal/flow"
	"github.com/plait-go/plait/fts/internal/products"
)

// An Analysis lists the ambiguities of an FTS, in the order of its file.
type Analysis struct {
	States, Transitions int
	Features            []string
	// Products is the number of valid products, or nil if counting would cost too much.
	Products *big.Int
	// LivenessOnly is set if Dead and FalseOptional were not looked for.
	LivenessOnly bool

	// Dead has the transitions that no product can take. Their Products are those
	// that reach the source, if any do.
	Dead []Finding
	// FalseOptional has the transitions, other than those guarded by True, that are
	// in every product that reaches their source. Those are their Products.
	FalseOptional []Finding
	// HiddenDeadlocks has the states that have transitions, none of which is in some
	// products that reach the state. Those are their Products.
	HiddenDeadlocks []Finding
}

// Live reports whether there is no hidden deadlock.
func (a *Analysis) Live() bool { return len(a.HiddenDeadlocks) == 0 }

// Ambiguous reports whether anything was found.
func (a *Analysis) Ambiguous() bool { return len(a.Dead)+len(a.FalseOptional) > 0 || !a.Live() }

// A Finding is one ambiguity.
type Finding struct {
	// State is the hidden deadlock, or the source of the transition.
	State string
	// Index is the transition's place in FTS.Transitions, or -1 for a hidden deadlock.
	Index    int
	Products feature.Products

	fts  *FTS
	path *flow.Path
}

// Transition returns the dead or false optional transition, or nil for a hidden deadlock.
func (f Finding) Transition() *Transition {
	if f.Index < 0 {
		return nil
	}
	return &f.fts.Transitions[f.Index]
}

// Path returns a shortest path to State in Products.Example.
func (f Finding) Path() []Transition { return f.lastSteps(f.path.Len()) }

func (f Finding) lastSteps(n int) []Transition {
	edges := f.path.Last(n)
	steps := make([]Transition, len(edges))
	for i, edge := range edges {
		steps[i] = f.fts.Transitions[edge]
	}
	return steps
}

// Analyze finds the dead and false optional transitions and the hidden deadlocks,
// as defined by ter Beek, Damiani, Lienhardt, Mazzanti and Paolini (EMSE 2022).
func (f *FTS) Analyze(ctx context.Context, opts Options) (*Analysis, error) {
	return f.analyze(ctx, opts, false)
}

// AnalyzeLiveness is Analyze for hidden deadlocks alone.
func (f *FTS) AnalyzeLiveness(ctx context.Context, opts Options) (*Analysis, error) {
	return f.analyze(ctx, opts, true)
}

func (f *FTS) analyze(ctx context.Context, opts Options, livenessOnly bool) (*Analysis, error) {
	a := &Analysis{Transitions: len(f.Transitions), LivenessOnly: livenessOnly}
	err := f.withFamily(ctx, opts, func(fam *family) {
		a.States, a.Features, a.Products = len(fam.states), fam.Space.Features(), fam.Space.Count(fam.Space.All)
		var found ambiguities
		if livenessOnly {
			found.deadlocks = fam.hiddenDeadlocks(nil)
		} else {
			found = fam.ambiguities()
		}
		all := fam.explain(slices.Concat(found.dead, found.falseOptional, found.deadlocks))
		i, j := len(found.dead), len(found.dead)+len(found.falseOptional)
		a.Dead, a.FalseOptional, a.HiddenDeadlocks = all[:i:i], all[i:j:j], all[j:]
	})
	if err != nil {
		return nil, err
	}
	return a, nil
}

// An ambiguity is a Finding before it is put into words.
type ambiguity struct {
	state     int32
	edge      int
	concerned products.Set
}

type ambiguities struct{ dead, falseOptional, deadlocks []ambiguity }

func (fam *family) ambiguities() (found ambiguities) {
	space, reach := fam.Space, fam.Reach()
	for i, e := range fam.Edges {
		here := ambiguity{e.From, i, reach[e.From]}
		switch {
		case space.Empty(space.And(reach[e.From], e.Guard)):
			found.dead = append(found.dead, here)
		case !fam.fts.Transitions[i].Guard.IsTrue() && space.Empty(space.Minus(reach[e.From], e.Guard)):
			found.falseOptional = append(found.falseOptional, here)
		}
	}
	found.deadlocks = fam.hiddenDeadlocks(reach)
	return found
}

// hiddenDeadlocks computes reach, if that is nil, only once a state needs it: one
// whose guards cover all products is live whoever reaches it.
func (fam *family) hiddenDeadlocks(reach []products.Set) (found []ambiguity) {
	space := fam.Space
	for state := range int32(len(fam.states)) {
		stuck := space.Minus(space.All, fam.Enabling(state))
		if len(fam.Out[state]) == 0 || reach == nil && space.Empty(stuck) {
			continue
		}
		if reach == nil {
			reach = fam.Reach()
		}
		if stuck = space.And(stuck, reach[state]); !space.Empty(stuck) {
			found = append(found, ambiguity{state, -1, stuck})
		}
	}
	return found
}

// explain searches once for each product that serves as an example.
func (fam *family) explain(list []ambiguity) []Finding {
	findings := make([]Finding, len(list))
	byExample := map[*products.Witness][]int{}
	for i, a := range list {
		findings[i] = Finding{State: fam.states[a.state], Index: a.edge, Products: fam.Space.Describe(a.concerned), fts: fam.fts}
		if example := fam.Space.Witness(a.concerned); example != nil {
			byExample[example] = append(byExample[example], i)
		}
	}
	for example, indices := range byExample {
		paths, _ := fam.Paths(example)
		for _, i := range indices {
			findings[i].path = paths[list[i].state]
		}
	}
	return findings
}
