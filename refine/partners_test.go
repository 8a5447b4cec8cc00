package refine_test

import (
	"slices"
	"testing"

	"github.com/plait-go/plait/refine"
)

// Either partner could play either rule, but only u has a match, and only of s.
func TestAPartnerKeepsTheRuleThatMatchesInIt(t *testing.T) {
	system := rules("rule r; glue 0 1; left 0 a 1; right 0 a 1; rule s; glue 0; left 0 c 0; right 0 c 0;" +
		"rule t; glue 0 1; left 0 c 2; left 2 tau 1; right 0 c 1; old r.a s.c t.c -> x")
	applied, err := refine.Apply(t.Context(), system, network("p: 0 a 1; u: 0 c 0; v: 0 z 1", "p.a u.c v.c -> x"))
	if err != nil || !slices.Equal(applied.Unused, []string{"t"}) {
		t.Errorf("got %+v, %v", applied, err)
	}
}

func TestARuleWithNoProcessClaimsNoAction(t *testing.T) {
	applied, err := refine.Apply(t.Context(), rules(strangers), network("p: 0 a 1; q: 0 z 1", "p.a -> a; q.z -> z"))
	if err != nil {
		t.Fatal(err)
	}
	const want = "[{0 a 1} {0 m 0}]\n[{0 z 1}]\n[{[{0 a}] a} {[{1 z}] z}]"
	if got := dump(applied.Network); got != want {
		t.Errorf("got\n%s", got)
	}
}
