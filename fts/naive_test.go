package fts_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/plait-go/plait/fts"
	"github.com/plait-go/plait/fts/feature"
	"github.com/plait-go/plait/fts/internal/random"
)

var someFeatures = []string{"f", "g", "h"}

func randomFTS(t *rapid.T) *fts.FTS {
	f := &fts.FTS{Initial: "s0", Model: random.Model(t, someFeatures)}
	states := rapid.IntRange(1, 6).Draw(t, "states")
	for i := range rapid.IntRange(states, 3*states).Draw(t, "transitions") {
		step := fts.Transition{
			Source: fmt.Sprint("s", rapid.IntRange(0, min(i, states-1)).Draw(t, "source")),
			Action: rapid.SampledFrom([]string{"a", "b", "c", ""}).Draw(t, "action"),
			Target: fmt.Sprint("s", (i+1+rapid.IntRange(0, states).Draw(t, "target"))%states),
		}
		if rapid.IntRange(0, 2).Draw(t, "guarded") < 2 {
			step.Guard = random.Expr(t, someFeatures, 2)
		}
		f.Transitions = append(f.Transitions, step)
	}
	return f
}

// enabled returns the transitions of a product that leave a state.
func enabled(f *fts.FTS, product feature.Product, state string) []fts.Transition {
	return slices.DeleteFunc(slices.Clone(f.Transitions), func(t fts.Transition) bool {
		return t.Source != state || !t.Guard.Holds(product.Has)
	})
}

// distances has an entry for each state that a product reaches.
func distances(f *fts.FTS, product feature.Product) map[string]int {
	distance := map[string]int{f.Initial: 0}
	for queue := []string{f.Initial}; len(queue) > 0; queue = queue[1:] {
		for _, t := range enabled(f, product, queue[0]) {
			if _, seen := distance[t.Target]; !seen {
				distance[t.Target], queue = distance[t.Source]+1, append(queue, t.Target)
			}
		}
	}
	return distance
}

func reaches(f *fts.FTS, product feature.Product, state string) bool {
	_, reached := distances(f, product)[state]
	return reached
}

// behaviour lists the transitions that a product can take, sorted.
func behaviour(f *fts.FTS, product feature.Product) (steps []string) {
	for state := range distances(f, product) {
		for _, t := range enabled(f, product, state) {
			steps = append(steps, t.Source+" "+t.Action+" "+t.Target)
		}
	}
	slices.Sort(steps)
	return steps
}

type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func noError(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func read(t fataler, text string) *fts.FTS {
	t.Helper()
	f, err := fts.Read(strings.NewReader(text), "m")
	noError(t, err)
	return f
}

func asDOT(t fataler, f *fts.FTS) string {
	t.Helper()
	var text strings.Builder
	noError(t, f.WriteDOT(&text))
	return text.String()
}

func analyze(t *testing.T, f *fts.FTS) *fts.Analysis {
	t.Helper()
	a, err := f.Analyze(t.Context(), fts.Options{})
	noError(t, err)
	return a
}
