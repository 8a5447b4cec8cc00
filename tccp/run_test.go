package tccp

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/tccp/internal/constraint"
)

func runOf(t *testing.T, source string, opts RunOptions) *Run {
	t.Helper()
	run, err := parse(t, source).Run(t.Context(), opts)
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return run
}

// history gives the ticks at which R changes, and the ending.
func history(run *Run) string {
	text, last := "", ""
	for _, tick := range run.Ticks {
		if value := tick.Values["R"]; value != last {
			text, last = text+fmt.Sprintf("%s@%d ", value, tick.Time), value
		}
	}
	return text + string(run.Ending)
}

func TestSemantics(t *testing.T) {
	for _, test := range []struct{ why, source, want string }{
		{"a tell is visible at the next tick", "tell(R=a)", "a@1 finished"},
		{"skip takes no time", "skip || exists X tell(R=a)", "a@1 finished"},
		{"an ask's branch starts at the next tick", "ask(true) -> tell(R=a)", "a@2 finished"},
		{"an ask waits", "tell(X=1) || ask(X=1) -> tell(R=a)", "a@3 finished"},
		{"for ever, if need be", "ask(X=1) -> tell(R=a)", "suspended"},
		{"not entailed is not false", `ask(X=1) -> tell(R=a) + ask(X\=1) -> tell(R=b)`, "suspended"},
		{"a choice takes an entailed guard", "ask(false) -> tell(R=a) + ask(1<2) -> tell(R=b)", "b@2 finished"},
		{"a call's body starts at the next tick", "p(X) :- tell(X=a). p(R)", "a@2 finished"},
		{"now takes its branch's step at once", "now true then tell(R=a) else skip", "a@1 finished"},
		{"parallel agents read one store", "tell(X=1) || now X=1 then tell(R=a) else tell(R=b)", "b@1 finished"},
		{"now stays committed", "tell(X=1) || now X=1 then tell(R=a) else ask(X=1) -> tell(R=b)", "b@3 finished"},
		{"exists hides", "tell(X=1) || ask(true) -> exists X now X=1 then tell(R=a) else tell(R=b)", "b@2 finished"},
		{"a guard tests the cell that it names", "tell(S=[a,b|_]) || ask(S=[b|_]) -> tell(R=b) + ask(S=[a|_]) -> tell(R=a)", "a@3 finished"},
		{"a tail variable is a pattern", "tell(S=[a|_]) || tell(T=c) || ask(S=[a|T]) -> tell(R=a)", "a@3 finished"},
		{"which names the tail in the branch", "tell(S=[a,b]) || exists T (ask(S=[a|T]) -> tell(R=f(T)))", "f([b])@3 finished"},
		{"even within the tick", "tell(S=[a,b]) || ask(true) -> exists T (tell(S=[_|T]) || now S=[a|T] then now T=[b] then tell(R=a) else skip else skip)", "a@2 finished"},
		{"a declared head is no pattern", "tell(S=[a|_]) || exists H (ask(S=[H|_]) -> tell(R=H))", "suspended"},
		{"an undeclared one is", "tell(S=[a|_]) || ask(S=[H|_]) -> tell(R=H)", "a@3 finished"},
		{"and serves the rest of the guard", "positive(In, Out) :- ask(In=[N|Rest] and N>0) -> exists More (tell(Out=[N|More]) || positive(Rest, More)). " +
			"positive([2,1,0,3], R)", "2@3 1@5 suspended"},
		{"a bare variable has a value", "tell(X) || ask(atom(X)) -> tell(R=a)", "a@3 finished"},
		{"a stream's value is its last bound cell", "tell(R=[a,_|T]) || ask(true) -> tell(T=[b,_|_])", "a@1 b@2 finished"},
		{"heads select a declaration", "n([],N,R) :- tell(R=N). n([_|T],N,R) :- n(T,N+1,R). n([a,b],0,R)", "2@4 finished"},
		{"a head that cannot match clashes", "p([_|_]) :- skip. p(a)", "inconsistent"},
		{"a product is linear once a factor is known", "f(N,A,R) :- now N=0 then tell(R=A) else f(N-1,A*N,R). f(25,1,R)", "15511210043330985984000000@27 finished"},
		{"even from the same tick", "tell(R=X*Y) || tell(X=2) || tell(Y=1/4)", "1/2@1 finished"},
	} {
		expect(t, test.why, history(runOf(t, test.source, RunOptions{Ticks: 30})), test.want)
	}
}

func TestASeedRepeatsARun(t *testing.T) {
	const source = "c(S) :- ask(true) -> (tell(S=[h|T]) || c(T)) + ask(true) -> (tell(S=[t|T]) || c(T)). c(R)"
	tosses := func(seed uint64) string { return runOf(t, source, RunOptions{Seed: seed, Ticks: 60}).Values["R"] }
	if a, again, b := tosses(1), tosses(1), tosses(2); a != again || a == b {
		t.Errorf("got %s, %s and %s", a, again, b)
	}
}

func TestInputs(t *testing.T) {
	run := runOf(t, "tell(R=[_,mine|_]) || ask(X>0) -> tell(Y=yes)", RunOptions{
		Inputs: []Input{{"R", []string{"a", "b", Pause, "f(1+1)"}}},
		Tells:  map[int]string{4: "X>1"},
	})
	expect(t, "history", history(run), "mine@1 f(2)@4 finished")
	expect(t, "stream", run.Values["R"], "[a,mine,f(2)|R_2]")
	expect(t, "reaction", run.Ticks[7].Values["Y"]+run.Ticks[6].Values["Y"], "yes")
}

func TestAClashNamesItsTells(t *testing.T) {
	run := runOf(t, "tell(X>Y) || tell(Z=1) ||\nask(true) -> tell(Y>0 and Z>0)", RunOptions{Tells: map[int]string{3: "X<0"}})
	expect(t, "clash", fmt.Sprint(run.Clash),
		"[X>Y, told at tick 0 by test.tccp:1:1 Y>0, told at tick 1 by test.tccp:2:14 X<0, told at tick 3 by the environment]")
}

func TestARunThatCannotGoOn(t *testing.T) {
	for source, want := range map[string]error{
		"skip || tell(X*Y=6)":        constraint.ErrNonlinear,
		"p(N) :- p(N*N).       p(2)": constraint.ErrTooLarge,
		"p :- p || p || p || p. p":   lts.ErrIncomplete,
	} {
		run, err := parse(t, source).Run(t.Context(), RunOptions{Ticks: 100})
		if !errors.Is(err, want) || run == nil || !errors.Is(want, lts.ErrIncomplete) && !strings.HasPrefix(err.Error(), "test.tccp:1:9: cannot decide") {
			t.Errorf("%s: got %v", source, err)
		}
	}
}

// Without forgetting, this would pass the solver's limit on inequalities.
func TestALongRunForgets(t *testing.T) {
	const source = "p(X,N,S,R) :- exists Y,T (tell(Y>X and S=[_|T]) || now N<2500 then p(Y,N+1,T,R) else now X>0 then tell(R=yes) else skip). " +
		"exists X (tell(X>0) || p(X,0,S,R))"
	expect(t, "history", history(runOf(t, source, RunOptions{Ticks: 3000})), "yes@2502 finished")
}
