package ltl_test

import (
	"testing"

	"github.com/plait-go/plait/lts/ltl"
)

func TestOnlyAFormulaThatAPrefixSettlesHasAStateThatAcceptsAll(t *testing.T) {
	for text, want := range map[string]bool{"<>a": true, "a U b": true, "[]a": false, "[]<>a": false} {
		a, err := ltl.Translate(ltl.MustParse(text))
		if err != nil {
			t.Fatal(err)
		}
		got := false
		for state := range a.States {
			got = got || a.AcceptsAll(state)
		}
		if got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
