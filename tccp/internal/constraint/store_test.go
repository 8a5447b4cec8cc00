package constraint_test

import (
	"errors"
	"strconv"
	"strings"
	"testing"

	"github.com/plait-go/plait/tccp/internal/constraint"
	"github.com/plait-go/plait/tccp/internal/syntax"
)

// A bench is a store whose first variables are X, Y, Z and W.
type bench struct {
	constraint.Store
	t    testing.TB
	goal *syntax.Declaration
}

const variables = "XYZW"

func newStore() constraint.Store {
	store := constraint.New()
	for range variables {
		store.Fresh()
	}
	return store
}

func newBench(t testing.TB) bench {
	program, err := syntax.Parse("", "tell(f(X,Y,Z,W)=_)")
	if err != nil {
		t.Fatal(err)
	}
	return bench{newStore(), t, program.Goal}
}

func (b bench) tell(text string) error {
	c, err := b.goal.ParseTell("", text)
	if err != nil {
		b.t.Fatal(err)
	}
	return b.Tell(c)
}

func (b bench) ask(text string) (bool, error) {
	guard, err := b.goal.ParseGuard("", text)
	if err != nil {
		b.t.Fatal(err)
	}
	_, entailed, err := b.Ask(guard.Test)
	return entailed, err
}

func TestEntailment(t *testing.T) {
	for _, test := range []struct{ store, entails, doesNot string }{
		{"true", "true; X=X; a=a; 1<2; a\\=b; X\\=f(X); atom(a); X=_", "false; X=a; X\\=a; X=Y; X>0; X=<0; X>=X; atom(X)"},
		{"X=f(Y,b), X=f(a,Z)", "Y=a; Z=b; X=f(a,b); X=f(_,b); X\\=f(b,_)", "X=f(b,_); atom(X); X>0; X\\=f(a,_)"},
		{"X=[a|Y]", "X=[a|_]; X=[a|Z]; X=[H|T]; X\\=[]; X\\=[b|Z]", "X=[a,_|_]; X=[Z|_]; X=[a]; X\\=[a]"},
		{"X=[3,3|Y]", "X=[H|T], H>2; X=[H,H|_]; X=[_|T], T=[3|_]; X=[H,H+0|_]", "X=[H|T], H>3; X=[H,H+1|_]"},
		{"X>Y, Y>0", "X>0; X>=0; X\\=0; X\\=Y; X+Y>0; X\\=a", "X>1; X=<1; atom(X); X>2*Y"},
		{"X>=Y, Y>=Z, Z>=X", "X=Y; f(X)=f(Z)", "X=0; X>Y"},
		{"X>=0, X\\=0", "X>0", "X>=1"},
		{"X+Y=3, X-Y=1", "X=2; Y=1; atom(X); f(X)=f(1+1)", "X=Y"},
		{"3*X=1", "X=1/3; X+X+X=1", "X=0.3333333333333333"},
		{"X=0.1+0.2", "X=0.3", "X>0.3"},
		{"X=Y+1, Z=Y+1", "X=Z; [X]=[Z]; X>Y", "X=Y"},
		{"f(X,Y)\\=f(a,b)", "f(X,Y)\\=f(a,b); g(Y,X)\\=g(b,a)", "X\\=a; Y\\=b"},
		{"f(X,Y)\\=f(a,b), X=a", "Y\\=b", "Y\\=a"},
		{"X", "atom(X); X; X\\=[_|_]", "X=a; X>0; atom(Y)"},
		{"atom(X), X=Y, Z=2*X+1", "atom(Y); atom(Z)", "atom(W)"},
		{"Z=X*Y, X=3", "Z=3*Y", "Z=3"},
		{"X=2, Y=3", "X*Y=6; X/Y<1", "X*Y=5; Z*W=1"},
	} {
		b := newBench(t)
		if err := b.tell(test.store); err != nil {
			t.Fatalf("tell(%s): %v", test.store, err)
		}
		for want, guards := range map[bool]string{true: test.entails, false: test.doesNot} {
			for guard := range strings.SplitSeq(guards, "; ") {
				if got, err := b.ask(guard); got != want || err != nil {
					t.Errorf("%s entails %s: got %v, %v", test.store, guard, got, err)
				}
			}
		}
	}
}

func TestTellsThatFail(t *testing.T) {
	for text, want := range map[string]error{
		"false": constraint.ErrInconsistent, "X=a, X=b": constraint.ErrInconsistent,
		"X=[a|X]": constraint.ErrInconsistent, "X>0, X=a": constraint.ErrInconsistent,
		"X>Y, Y>=X": constraint.ErrInconsistent, "X\\=Y, X>=Y, X=<Y": constraint.ErrInconsistent,
		"atom(X), X=[a]": constraint.ErrInconsistent, "X*Y=6, Z=a, Z=b": constraint.ErrInconsistent,
		"X*Y=6": constraint.ErrNonlinear, "1/X>0": constraint.ErrNonlinear,
		"X=1/Y, Y=0": constraint.ErrDivisionByZero,
	} {
		b := newBench(t)
		if err := b.tell(text); !errors.Is(err, want) {
			t.Errorf("tell(%s): got %v, want %v", text, err, want)
		}
		if b.Known(constraint.Var(0)) {
			t.Errorf("tell(%s) failed, and changed the store", text)
		}
	}
}

func TestGuardsThatAreRefused(t *testing.T) {
	b := newBench(t)
	if err := b.tell("X>1, Y>1"); err != nil {
		t.Fatal(err)
	}
	for _, guard := range []string{"X*Y>1", "X*Y=1", "X*Y\\=1", "atom(X*Y)"} {
		if entailed, err := b.ask(guard); entailed || !errors.Is(err, constraint.ErrNonlinear) {
			t.Errorf("ask(%s): got %v, %v", guard, entailed, err)
		}
	}
	if entailed, err := b.ask("X*Y>1 and X<0"); entailed || err != nil {
		t.Errorf("the second conjunct settles it: got %v, %v", entailed, err)
	}
}

func TestATermThatDoublesIsRefused(t *testing.T) {
	store := constraint.New()
	var err error
	for last, n := store.Fresh(), 0; err == nil && n < 64; n++ {
		next := store.Fresh()
		err = store.Tell(constraint.Equation(next, constraint.Tuple(last, last)))
		last = next
	}
	if !errors.Is(err, constraint.ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

var printer = constraint.Printer{Name: func(v constraint.Var) string {
	if int(v) < len(variables) {
		return variables[v : v+1]
	}
	return "V" + strconv.Itoa(int(v))
}}

func TestPrintingReadsBack(t *testing.T) {
	for _, text := range []string{
		"X=[a,b|Y]", "X=[]", `X="Hello world"`, `X=f("and",[_])`, "X-(Y-Z)=<2*(X+1)", "X-(-1)>-Y", "X/(Y*2)>=-(Y+1)",
		`X\=Y and atom(Z) and W and false`, "true",
	} {
		c, err := newBench(t).goal.ParseTell("", text)
		if got := printer.Constraint(c); got != text || err != nil {
			t.Errorf("%s is printed as %s, %v", text, got, err)
		}
	}
}
