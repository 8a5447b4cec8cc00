package mucalc_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/mucalc"
)

func TestWhatIsNotKnownAtFirstIsStillDecided(t *testing.T) {
	const unset = "map U: Bool; form "
	for _, c := range []struct{ why, formula, want string }{
		{"values are tried until one wins", "exists n: Nat. <a>true && val(n * n == 8100)", "true"},
		{"or until one loses", "forall n: Nat. [a]false || val(n * n != 8100)", "false"},
		{"or wins by one operand", "exists n: Nat. [a]false || val(n * n == 8100)", "true"},
		{"a value is singled out in an endless game", "exists k: Nat. mu X(n: Nat = 0). val(k == 500 && n == 3) || <a>X(n + 1)", "true"},
		{"the game goes on past what is unknown",
			unset + "nu X(n: Nat = 0). val(n < 3000) && [a]X(n + 1) && (val(U) || <a>true && (val(U) || <a>true && val(U)));", "false"},
	} {
		if got := answer(t, "0 a 0", c.formula); got != c.want {
			t.Errorf("%s: got %s, want %s", c.why, got, c.want)
		}
	}
}

func TestABoundOnStatesLetsAParameterGrowFurther(t *testing.T) {
	var fan lts.Builder
	for state := range 200 {
		fan.Add(0, "a", state)
	}
	f := mucalc.MustParse("nu X(n: Nat = 0). val(n > 1100) || [a]X(n + 1)")
	if r, err := mucalc.Check(t.Context(), fan.Build(), f, lts.Options{MaxStates: 1 << 20}); err != nil || !r.Holds {
		t.Errorf("got %v, %v", r.Holds, err)
	}
}

// The verdict needs only the first operand. The search for a witness asks about the
// second too, which cannot be decided, and the third is false.
func TestAWitnessRestsOnNothingUndecided(t *testing.T) {
	l := sketch("0 go 1; 1 x 2; 2 x 3; 1 a([1]) 1; 1 b 1")
	r, err := mucalc.Check(t.Context(), l, mucalc.MustParse("<go>(<x.x>true || (<a(L)>true || [b]false))"), lts.Options{})
	if err != nil || !r.Holds || r.Trace != nil && len(r.Stem) != 3 {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestATraceWithDataSaysWhetherItEndsInADeadlock(t *testing.T) {
	for _, c := range []struct {
		transitions, condition string
		deadlock               bool
	}{
		{"0 a 1", "val(n < 1)", true},
		{"0 a 1; 1 b 2", "[b]false", true},
		{"0 a 1; 1 b 2", "val(n < 1)", false},
	} {
		f := mucalc.MustParse(fmt.Sprintf("nu X(n: Nat = 0). [a]X(n + 1) && %s", c.condition))
		r, err := mucalc.Check(t.Context(), sketch(c.transitions), f, lts.Options{})
		if err != nil || r.Holds || r.Trace == nil {
			t.Fatalf("%s: got %+v, %v", f, r, err)
		}
		saysDeadlock := func(line string) bool { return strings.HasPrefix(line, "nothing can happen") }
		if slices.ContainsFunc(r.Trace.Ending, saysDeadlock) != c.deadlock {
			t.Errorf("%s on %s: got %q", f, c.transitions, r.Trace.Ending)
		}
	}
}
