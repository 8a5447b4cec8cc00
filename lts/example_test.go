package lts_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/plait-go/plait/lts"
)

func ExampleReduce() {
	const file = `des (0, 3, 3)
		(0, "get(1)", 1)
		(1, "copy(1)", 2)
		(2, "put(1)", 0)`
	l, err := lts.ReadAUT(strings.NewReader(file), "buffer.aut")
	if err != nil {
		log.Fatal(err)
	}
	small, err := lts.Reduce(context.Background(), l.Hide("copy"), lts.Branching, lts.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := small.WriteAUT(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// des (0,2,2)
	// (0,"get(1)",1)
	// (1,"put(1)",0)
}

// One machine lets the customer choose, and the other chooses when it is paid.
func machines() (late, early *lts.LTS) {
	return parse("0 coin 1, 1 tea 0, 1 coffee 0"), parse("0 coin 1, 1 tea 0, 0 coin 2, 2 coffee 0")
}

func ExampleCompare() {
	late, early := machines()
	r, err := lts.Compare(context.Background(), late, early, lts.Strong, lts.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Holds, r.Formula)
	// Output: false <coin>(<coffee>true && <tea>true)
}

func ExampleRefines() {
	spec, impl := machines()
	r, err := lts.Refines(context.Background(), impl, spec, lts.Failures, lts.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Holds, "after", r.Actions, "it may refuse", r.Refusal)
	// Output: false after [coin] it may refuse [coffee]
}

func ExampleNetwork() {
	var b lts.Builder
	b.Add(0, "get", 1)
	b.Add(1, "put", 0)
	cell := b.Build()
	net := &lts.Network{
		Processes: []lts.Process{{Name: "left", LTS: cell}, {Name: "right", LTS: cell}},
		Laws: []lts.Law{
			{Parties: []lts.Party{{Process: 0, Action: "get"}}, Result: "get"},
			{Parties: []lts.Party{{Process: 0, Action: "put"}, {Process: 1, Action: "get"}}, Result: "pass"},
			{Parties: []lts.Party{{Process: 1, Action: "put"}}, Result: "put"},
		},
	}
	queue, err := net.Hide("pass").Reduce(context.Background(), lts.Branching, lts.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(queue.NumStates(), "states")

	r, err := net.Cut("put").DeadlockFree(context.Background(), lts.Options{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(r.Trace)
	// Output:
	// 3 states
	// deadlock
	//   1  get   by left         left: state 1
	//   2  pass  by left, right  left: state 0; right: state 1
	//   3  get   by left         left: state 1
	// nothing more can happen
}
