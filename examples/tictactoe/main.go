// Tictactoe builds a player from prioritised rules of thumb, proves that it never
// loses, and shows how it loses when one rule is left out.
package main

import (
	"fmt"
	"slices"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/examples/internal/demo"
)

// X is the opponent's move, to a square numbered 0 to 8 by rows.
type X int

// O is our move.
type O int

var lines = [][]int{{0, 1, 2}, {3, 4, 5}, {6, 7, 8}, {0, 3, 6}, {1, 4, 7}, {2, 5, 8}, {0, 4, 8}, {2, 4, 6}}

func moves[Player X | O](squares ...int) (events []bp.Event) {
	for _, square := range squares {
		events = append(events, Player(square))
	}
	return events
}

// await sleeps until the player has taken n of the squares.
func await[Player X | O](t *bp.Thread, n int, squares ...int) {
	for taken := range n {
		t.Label(taken)
		t.Sync(bp.WaitFor(moves[Player](squares...)...))
	}
	t.Label()
}

// addRules adds the game itself, and an opponent who tries everything.
func addRules(p *bp.Program) {
	for square := range 9 { // is taken once
		p.Add(fmt.Sprint("square ", square), func(t *bp.Thread) {
			t.Sync(bp.WaitFor(X(square), O(square)))
			t.Label()
			t.MarkEnd()
			t.Sync(bp.Block(X(square), O(square)))
		})
	}
	p.Add("players take turns", func(t *bp.Thread) {
		for {
			t.MarkEnd()
			t.Sync(bp.WaitFor(bp.Is[X]()), bp.Block(bp.Is[O]()))
			t.Sync(bp.WaitFor(bp.Is[O]()), bp.Block(bp.Is[X]()))
		}
	}, bp.Stateless())
	for _, line := range lines { // ends the game, and must not be X's
		p.Add(fmt.Sprint("O on ", line), func(t *bp.Thread) {
			await[O](t, 3, line...)
			t.MarkEnd()
			t.Sync(bp.Block(bp.All))
		})
		p.Add(fmt.Sprint("X on ", line), func(t *bp.Thread) {
			await[X](t, 3, line...)
			t.MarkBad("X has three in a line")
		})
	}
	p.Add("opponent", func(t *bp.Thread) {
		for {
			t.Sync(bp.Request(moves[X](0, 1, 2, 3, 4, 5, 6, 7, 8)...))
		}
	}, bp.Stateless(), bp.Environment())
}

// The tactics, from the most urgent on.
var tactics = []string{"win", "block", "centre", "answer opposite corners", "forestall a fork", "corner", "side"}

// game returns the rules with every tactic but the one named.
func game(without string) *bp.Program {
	p := bp.New()
	addRules(p)
	// tactic requests the squares for as long as the game lasts, once its cue has come.
	tactic := func(name string, cue func(*bp.Thread), squares ...int) {
		if name == without {
			return
		}
		p.Add(fmt.Sprint(name, " ", squares), func(t *bp.Thread) {
			for cue(t); ; {
				t.Label()
				t.Sync(bp.Request(moves[O](squares...)...))
			}
		}, bp.Priority(float64(slices.Index(tactics, name))))
	}
	always := func(*bp.Thread) {}
	for _, line := range lines {
		tactic("win", func(t *bp.Thread) { await[O](t, 2, line...) }, line...)
		tactic("block", func(t *bp.Thread) { await[X](t, 2, line...) }, line...)
	}
	tactic("centre", always, 4)
	for _, corners := range [][]int{{0, 8}, {2, 6}} {
		tactic("answer opposite corners", func(t *bp.Thread) { await[X](t, 2, corners...) }, 1, 3, 5, 7)
	}
	for _, edges := range [][]int{{0, 1, 2, 3, 6}, {2, 0, 1, 5, 8}, {6, 0, 3, 7, 8}, {8, 2, 5, 6, 7}} {
		corner, arms := edges[0], edges[1:]
		tactic("forestall a fork", func(t *bp.Thread) { await[X](t, 2, arms...) }, corner)
	}
	tactic("corner", always, 0, 2, 6, 8)
	tactic("side", always, 1, 3, 5, 7)
	return p
}

func main() {
	demo.Verify("every tactic", game(""), bpmc.Options{})
	demo.Verify("without the answer to opposite corners", game("answer opposite corners"), bpmc.Options{})
}
