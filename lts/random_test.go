package lts_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"

	"github.com/plait-go/plait/lts"
)

// parse builds an LTS from transitions such as "0 a 1, 1 tau 0".
func parse(text string) *lts.LTS {
	var b lts.Builder
	for transition := range strings.SplitSeq(text, ",") {
		if fields := strings.Fields(transition); len(fields) > 0 {
			from, _ := strconv.Atoi(fields[0])
			to, _ := strconv.Atoi(fields[2])
			b.Add(from, fields[1], to)
		}
	}
	return b.Build()
}

// dump is the inverse of parse, in alphabetical order.
func dump(l *lts.LTS) string {
	var lines []string
	for t := range l.Transitions() {
		lines = append(lines, fmt.Sprintf("%d %s %d", t.From, t.Action, t.To))
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

// must is for calls that have no reason to fail.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// roomy saves each of thousands of small searches from asking how much memory is free.
var roomy = lts.Options{MaxMemory: 1 << 30}

var someActions = []string{lts.Tau, "a", lts.Tau, "b"}

// randomLTS draws an LTS. Some have edges that only lead forward, as otherwise
// cycles of internal steps would make most states equivalent.
func randomLTS(t *rapid.T, maxStates int) *lts.LTS {
	var b lts.Builder
	states := maxStates - rapid.IntRange(0, maxStates-1).Draw(t, "fewer states")
	forward := rapid.Bool().Draw(t, "forward")
	for from := range states {
		for range rapid.SampledFrom([]int{2, 1, 3, 0}).Draw(t, "degree") {
			to := (from + 1 + rapid.IntRange(0, states-1).Draw(t, "distance")) % states
			if forward && to <= from {
				to = states
			}
			b.Add(from, rapid.SampledFrom(someActions).Draw(t, "action"), to)
		}
	}
	l := b.Build()
	t.Log(dump(l))
	return l
}

// randomPair draws two LTSs that are alike: the second is the first with a state
// doubled and a few transitions changed.
func randomPair(t *rapid.T, maxStates int) (first, second *lts.LTS) {
	first = randomLTS(t, maxStates)
	var b lts.Builder
	copyOf, double := rapid.IntRange(0, first.NumStates()-1).Draw(t, "doubled"), first.NumStates()
	dropped := rapid.IntRange(-first.NumTransitions(), first.NumTransitions()).Draw(t, "dropped")
	for i, tr := range slices.Backward(slices.Collect(first.Transitions())) {
		if tr.From == copyOf && rapid.IntRange(0, 3).Draw(t, "copied") < 3 {
			b.Add(double, tr.Action, tr.To)
		}
		if tr.To == copyOf && rapid.Bool().Draw(t, "redirected") {
			b.Add(tr.From, tr.Action, double)
		}
		if i+1 != dropped {
			b.Add(tr.From, tr.Action, tr.To)
		}
	}
	if rapid.Bool().Draw(t, "extended") {
		state := rapid.IntRange(0, double)
		b.Add(state.Draw(t, "from"), rapid.SampledFrom(someActions).Draw(t, "action"), state.Draw(t, "to"))
	}
	second = b.Build()
	t.Log(dump(second))
	return first, second
}

func randomNetwork(t *rapid.T) *lts.Network {
	n := &lts.Network{}
	for range rapid.IntRange(1, 5).Draw(t, "processes") {
		n.Processes = append(n.Processes, lts.Process{LTS: randomLTS(t, 3)})
	}
	for range 8 - rapid.IntRange(0, 8).Draw(t, "fewer laws") {
		law := lts.Law{Result: rapid.SampledFrom([]string{"x", lts.Tau, "y"}).Draw(t, "result")}
		for _, p := range rapid.SliceOfNDistinct(rapid.IntRange(0, len(n.Processes)-1), 1, 3, rapid.ID).Draw(t, "parties") {
			law.Parties = append(law.Parties, lts.Party{Process: p, Action: rapid.SampledFrom([]string{"a", "b"}).Draw(t, "action")})
		}
		n.Laws = append(n.Laws, law)
	}
	return n
}
