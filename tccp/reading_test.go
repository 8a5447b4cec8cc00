package tccp

import (
	"fmt"
	"strings"
	"testing"

	"github.com/plait-go/plait/lts/ltl"
)

// A state forgets the cells of a list that nobody will read. Here each list is read late,
// and by a way round.
func TestWhatIsReadLaterIsNotForgotten(t *testing.T) {
	program := parse(t, procedures+`
		wrapped(W,Out) :- ask(W=f([a,b|_])) -> tell(Out=yes).
		second(Unread,[_,b|_],Out) :- tell(Out=yes).
		same(X,X,Out) :- tell(Out=yes).
		same(X,Y,Out) :- ask(Out=never) -> skip.`)
	for _, test := range []struct{ reader, formula string }{
		{"wrapped(f(S),Out)", "<>Out=yes"},
		{"second(0,S,Out)", "<>Out=yes"},
		{"same(S,T,Out)", "[]!Out=yes"},
		{"ask(f(S)=f([a,b|_])) -> tell(Out=yes)", "<>Out=yes"},
	} {
		goal := "exists S,T (tell(S=[a,b,c,d] and T=[e,f]) || ask(true) -> ask(true) -> " + test.reader + ")"
		if result, err := program.Check(t.Context(), CheckOptions{Goal: goal, Formula: test.formula}); err != nil || result.Verdict != Holds {
			t.Errorf("%s: got %v, %v", test.reader, result, err)
		}
	}
}

func TestAnAtomMayCompareTwoVariables(t *testing.T) {
	program := parse(t, procedures)
	for formula, holds := range map[string]bool{"X X []S=<Most": true, "X X []S<Most": false} {
		result, err := program.Check(t.Context(), CheckOptions{Goal: "count(0,S) || tell(Most=[5,2])", Formula: formula})
		if err != nil || (result.Verdict == Holds) != holds || result.Verdict == Incomplete {
			t.Errorf("%s: got %v, %v", formula, result, err)
		}
	}
}

func TestACounterexampleGoesOnUntilTheFormulaIsFalse(t *testing.T) {
	result, err := parse(t, procedures).Check(t.Context(), CheckOptions{Goal: "count(0,S)", Formula: "X X X S=2"})
	if err != nil || !strings.Contains(result.String(), "by tick 3 it is false") {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestWhatIsTooLargeToCheck(t *testing.T) {
	program := parse(t, procedures+"\ndouble(X,S) :- exists T (tell(S=[X|T]) || double(f(X,X),T)).")
	if result, err := program.Check(t.Context(), CheckOptions{Goal: "double(a,S)"}); err != nil || result.Verdict != Incomplete {
		t.Errorf("a term that doubles: got %v, %v", result, err)
	}
	atoms := "S=0"
	for i := range ltl.MaxAtoms {
		atoms += fmt.Sprint(" || S=", i+1)
	}
	for want, opts := range map[string]CheckOptions{
		"formula may have at most": {Goal: "count(0,S)", Formula: atoms},
		"is negative":              {Goal: "count(0,S)", MaxStates: -1},
	} {
		if _, err := program.Check(t.Context(), opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

// Each program has one agent tell(hit=hit), and one tell(miss=miss).
func TestPruningKeepsWhatAGuardWillRead(t *testing.T) {
	const branches = " then tell(hit=hit) else tell(miss=miss)"
	for _, test := range []struct{ why, body, reached string }{
		{"a term that is no list", "exists L (tell(L=f(a)) || ask(true) -> ask(true) -> now L=f(a)" + branches + ")", "hit"},
		{"a list inside an argument", "exists S (tell(S=[a,b,c]) || q(f(S))). q(W) :- ask(true) -> ask(true) -> now W=f([a,b|_])" + branches, "hit"},
		{"what an earlier conjunct has matched", "tell(X=[1|_]) || ask(true) -> now X=[H|_] and H=2" + branches, "miss"},
		{"even after a later one", "tell(X=[1|_]) || ask(X=[H|_] and X=[_|_]) -> now H=1" + branches, "hit"},
		{"an inequation that was assumed", `ask(X\=1) -> ask(true) -> now X=1` + branches, "miss"},
		{"two locals cannot be joined from outside", "exists L,M now f(X,L)=f(1,M)" + branches, "miss"},
	} {
		g := graphOf(t, "p(X) :- "+test.body+".", StructureOptions{Prune: true, Only: "p", MaxNodes: 200})
		var reached []string
		for _, word := range []string{"hit", "miss"} {
			if strings.Contains(allConstraints(g), word) {
				reached = append(reached, word)
			}
		}
		expect(t, test.why, strings.Join(reached, " ")+g.Incomplete, test.reached)
	}
}
