package tccp

import (
	"strings"
	"testing"
)

// Each agent keeps the start of an endless stream for ever, and reads a cell of it at most.
func TestWhatNobodyWillReadIsForgotten(t *testing.T) {
	program := parse(t, procedures+"\nidle(S,Go) :- now S=[0|_] then idle(S,Go) else idle(S,Go).")
	for _, keeper := range []string{
		"ask(S=[0|_] and Go=yes) -> skip",
		"ask(S=[0|Rest] and Go=yes) -> skip",
		"ask(S=[0]) -> skip + ask(Go=yes) -> skip",
		"ask(S=f(a)) -> skip + ask(Go=yes) -> skip",
		"idle(S,Go)",
	} {
		opts := CheckOptions{Goal: "exists Go (count(0,S) || " + keeper + ")", Formula: "[]<>S=2", MaxStates: 50}
		if result, err := program.Check(t.Context(), opts); err != nil || result.Verdict != Holds {
			t.Errorf("%s: got %v, %v", keeper, result, err)
		}
	}
}

func TestWhenAPatientEnvironmentWrites(t *testing.T) {
	program := parse(t, procedures+`
		peek(In,Out) :- now In=[_|T] then (now T=[_|_] then tell(Out=yes) else peek(In,Out)) else peek(In,Out).`)
	const oneCell = "[](In=a -> []In=a)"
	for _, test := range []struct {
		why, goal, formula string
		want               Verdict
	}{
		{"two cells are read in one tick", "peek(In,Out)", "<>Out=yes", Holds},
		{"the first cell is never got past", "exists Go (ask(In=[_|T] and Go=yes) -> ask(T=[_|_]) -> skip)", oneCell, Holds},
		{"nobody will read a second cell", "exists Go (ask(In=[_|_] and Go=yes) -> skip)", oneCell, Violated},
		{"the program fills a cell itself", "tell(In=[c,c|_]) || ask(In=[_,_,_|_]) -> tell(Out=yes)", "<>Out=yes", Holds},
		{"or the next one", "ask(In=[_|T]) -> (tell(T=[_,_|_]) || ask(T=[_,_,_|_]) -> tell(Out=yes))", "<>Out=yes", Holds},
	} {
		opts := CheckOptions{Goal: test.goal, Formula: test.formula, Inputs: ab, Patient: true, MaxStates: 300}
		if result, err := program.Check(t.Context(), opts); err != nil || result.Verdict != test.want {
			t.Errorf("%s: got %v, %v", test.why, result, err)
		}
	}
}

func TestAGoalWithTooManyAgentsIsIncomplete(t *testing.T) {
	goal := strings.Repeat("tell(X=a) || ", maxAgents) + "tell(X=a)"
	if result, err := parse(t, procedures).Check(t.Context(), CheckOptions{Goal: goal}); err != nil || result.Verdict != Incomplete {
		t.Errorf("got %v, %v", result, err)
	}
}

// Each program has one agent tell(hit=hit), and one tell(miss=miss).
func TestPruningLeavesJustTheBranchesThatCanBeTaken(t *testing.T) {
	const branches = " then tell(hit=hit) else tell(miss=miss)"
	for _, test := range []struct{ why, body, reached string }{
		{"an ask that is stuck stays so", `exists L (tell(L=1 and hit=hit) || ask(true) -> ask(L\=1) -> tell(miss=miss))`, "hit"},
		{"a now that was denied stays so", `exists L (tell(L=1) || ask(true) -> now L\=1 then tell(miss=miss) else ask(true) -> tell(hit=hit))`, "hit"},
		{"each conjunct keeps its match", "tell(X=[1|_]) || ask(true) -> ask(X=[H|_] and X=[K|_]) -> now H=1 and K=1" + branches, "hit"},
		{"a tail keeps what is known of it",
			"exists T (tell(T=[a]) || ask(true) -> (tell(X=[_|T]) || ask(X=[_|T]) -> ask(true) -> now T=[a]" + branches + "))", "hit"},
		{"a pattern may be ruled out", `now X\=[H|_]` + branches, "hit miss"},
		{"but not once it has matched", `ask(X=[_|_]) -> now X\=[H|_]` + branches, "miss"},
		{"a bound on a local can be passed from outside", "exists L (tell(L>0 and L<5) || ask(true) -> now X>L" + branches + ")", "hit miss"},
	} {
		g := graphOf(t, "p(X) :- "+test.body+".", StructureOptions{Prune: true, MaxNodes: 200})
		var reached []string
		for _, word := range []string{"hit", "miss"} {
			if strings.Contains(allConstraints(g), word) {
				reached = append(reached, word)
			}
		}
		expect(t, test.why, strings.Join(reached, " ")+g.Incomplete, test.reached)
	}
}
