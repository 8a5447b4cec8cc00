package refine_test

import (
	"testing"

	"github.com/plait-go/plait/lts/mucalc"
	"github.com/plait-go/plait/refine"
)

func TestAClassWithNoWitnessLeavesThatOfAnEarlierOne(t *testing.T) {
	harmful, unclear := refine.Follow("a", "c"), refine.Rename("b", "d")
	p := refine.Property{Formula: mucalc.MustParse("[true*.a.(!b)*.c]false")}
	if r := must(refine.Check(t.Context(), harmful.Then(unclear), p, roomy)); r.Witness == nil {
		t.Errorf("got %+v", r)
	}
}

func TestAMatchWhoseActionIsInNoLawIsRefused(t *testing.T) {
	s := rules("rule r; glue 0 1; left 0 a 1; right 0 tau 2; right 2 a 1; old r.a -> a")
	_, err := refine.Apply(t.Context(), s, network("p: 0 a 1, 1 x 0", "p.x -> x"))
	if conditionOf(err) != refine.OldLawsExist {
		t.Errorf("got %v", err)
	}
}
