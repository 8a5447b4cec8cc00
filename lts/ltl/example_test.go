package ltl_test

import (
	"fmt"

	"github.com/plait-go/plait/lts/ltl"
)

func ExampleParse() {
	f, err := ltl.Parse("G(Pick{Phil:1 Fork:2} -> F eat.1)")
	fmt.Println(f, err)
	_, err = ltl.Parse("[](a -> <>b")
	fmt.Println(err)
	// Output:
	// [](Pick{Phil:1 Fork:2} -> <>eat.1) <nil>
	// formula:1:3: this ( is not closed
}

func ExampleFormula_Holds() {
	events := []string{"req", "ack", "req", "tick"} // and then tick for ever
	run := ltl.Lasso{Length: len(events), Loop: 3, Holds: func(atom ltl.Atom, i int) bool {
		return atom.Name == events[i]
	}}
	fmt.Println(ltl.LeadsTo(ltl.Prop("req"), ltl.Prop("ack")).Holds(run))
	// Output: false
}

func ExampleTranslate() {
	a, err := ltl.Translate(ltl.MustParse("[]<>a && []<>b"))
	if err != nil {
		panic(err)
	}
	fmt.Println(len(a.States), "state,", a.Sets, "acceptance sets")
	// Output: 1 state, 2 acceptance sets
}
