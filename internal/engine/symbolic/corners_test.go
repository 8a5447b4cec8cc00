package symbolic

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/plait-go/plait/internal/testkit/seeded"
	"github.com/plait-go/plait/lts/ltl"
)

func TestStatesLeadToOnesThatHaveHalted(t *testing.T) {
	seeded.Check(t, 100, func(t *rapid.T) {
		x := newTrial(t, drawDesign(t, false))
		halted := make([]bool, len(x.states))
		for i, state := range x.states {
			halted[i] = x.halted(state)
		}
		distances := x.distancesTo(halted)
		x.explore(func(s *Space) {
			x.same("leading", s.All().Minus(s.Live()).Leading(), func(i int) bool { return distances[i] >= 0 })
		})
	})
}

func TestTheResultOfAScopeOutlivesACollection(t *testing.T) {
	seeded.Check(t, 30, func(t *rapid.T) {
		x := newTrial(t, drawDesign(t, false))
		x.explore(func(s *Space) {
			var in []bool
			kept := s.Scope(func() (set Set) {
				set, in = x.drawSet(s, 2)
				return set
			})
			s.collect()
			x.drawSet(s, 2) // which takes the place of what was freed
			x.same("kept", kept, func(i int) bool { return in[i] })
		})
	})
}

// On the letter 0, state 1 has a loop that does not accept, and a way to one that does.
func TestALetterIsAcceptedForEverByWayOfALaterComponent(t *testing.T) {
	a := &ltl.Automaton{Sets: 1, States: [][]ltl.Edge{
		{{To: 0, Marks: 1, Recurrent: true}},
		{{To: 0}, {To: 1, Recurrent: true}, {To: 1, True: 1, Marks: 1, Recurrent: true}},
		{{To: 2, Recurrent: true}, {To: 2, True: 1, Marks: 1, Recurrent: true}},
	}}
	if got := acceptsForEver(a, 0); !slices.Equal(got, []bool{true, true, false}) {
		t.Errorf("got %v", got)
	}
}
