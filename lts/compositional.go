package lts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
)

// Reduce returns what [Reduce] would give for the product, without building that
// if it can be helped: it minimises each process, and then again and again
// replaces two of them by their minimised product.
//
// A partial product lacks the restraint of the other processes, and may be far
// larger than the whole. So the two are tried in turn, under a bound on states that
// grows until one fits; the whole is also tried when rewriting the laws has cost
// as much. opts bounds each product.
func (n *Network) Reduce(ctx context.Context, eq Equivalence, opts Options) (*LTS, error) {
	if err := errors.Join(n.Validate(), eq.validate()); err != nil {
		return nil, err
	}
	opts = opts.withMemoryLimit()
	c := composer{eq: eq, opts: opts, bound: firstBound}
	switch eq { // making a part deterministic could blow it up
	case Trace:
		c.eq = Branching
	case StrongTrace:
		c.eq = Strong
	}
	whole, err := c.compose(ctx, n)
	if err != nil {
		return nil, err
	}
	return Reduce(ctx, whole, eq, opts)
}

const (
	// firstBound is a product that takes a few milliseconds.
	firstBound = 1 << 13
	// partiesPerState is about how many parties are rewritten in the time that a
	// state of a wide network takes to expand.
	partiesPerState = 128
)

type composer struct {
	eq        Equivalence // a congruence for networks
	opts      Options
	bound     int // on the states of a product
	rewritten int // parties, in all the laws of all the merges
}

// compose returns an LTS that is equivalent to n's product.
func (c *composer) compose(ctx context.Context, n *Network) (*LTS, error) {
	for unreduced := len(n.Processes); unreduced > 0 || len(n.Processes) > 2; {
		n = n.withoutDeadLaws()
		var merged *Network
		var partErr error
		if unreduced > 0 { // each process in turn is first, and goes to the end
			merged, partErr = c.merge(ctx, n, []int{0})
		} else {
			merged, partErr = c.merge(ctx, n, n.bestPair())
		}
		if partErr == nil {
			n, unreduced = merged, unreduced-1
			if c.rewritten/partiesPerState < c.bound {
				continue
			}
		}
		whole, err := n.Product(ctx, c.bounded())
		if err == nil || partErr != nil && !c.outgrown(err) && !c.outgrown(partErr) {
			return whole, err
		}
		c.bound *= 4
	}
	return n.Product(ctx, c.opts)
}

func (c *composer) bounded() Options {
	opts := c.opts
	opts.MaxStates = min(cmp.Or(opts.MaxStates, c.bound), c.bound)
	return opts
}

// outgrown reports whether a product was cut by the composer's own bound.
func (c *composer) outgrown(err error) bool {
	cut, ok := errors.AsType[*IncompleteError](err)
	return ok && cut.Stats.States >= c.bound && (c.opts.MaxStates == 0 || c.opts.MaxStates > c.bound)
}

// merge replaces a group of processes by their minimised product, placed last.
func (c *composer) merge(ctx context.Context, n *Network, group []int) (*Network, error) {
	for _, law := range n.Laws {
		c.rewritten += len(law.Parties)
	}
	inner, outer := n.factor(group)
	product, err := inner.Product(ctx, c.bounded())
	if err != nil {
		return nil, err
	}
	outer.Processes[len(outer.Processes)-1].LTS, err = Reduce(ctx, product, c.eq, c.opts)
	return outer, err
}

// withoutDeadLaws drops the laws that name an action which its process never
// takes, and those that say what holds anyway.
func (n *Network) withoutDeadLaws() *Network {
	uses := usageOf(n.Processes)
	dead := func(p Party) bool { return p.Action == Tau || uses[p.Process][p.Action].transitions == 0 }
	laws := slices.DeleteFunc(slices.Clone(n.Laws), func(law Law) bool { return slices.ContainsFunc(law.Parties, dead) })
	return &Network{Processes: n.Processes, Laws: laws}
}

// factor splits n into an inner network of the group's processes, and an outer one
// whose last process is to be the inner one's product.
//
// Each law that touches the group falls into a half inside and a half outside,
// which has the result. Inner halves that go with the same outer halves look the
// same from outside, and get one action; that is what lets the product shrink.
func (n *Network) factor(group []int) (inner, outer *Network) {
	inner, outer = &Network{}, &Network{}
	index := make([]int, len(n.Processes))
	for p, process := range n.Processes {
		side := outer
		if slices.Contains(group, p) {
			side = inner
			bare := *process.LTS
			bare.Notes, process.LTS = nil, &bare
		}
		index[p], side.Processes = len(side.Processes), append(side.Processes, process)
	}
	var insides, outsides lawSet
	var partners [][]int // by inner half, its outer halves
	for _, law := range n.Laws {
		inside, outside := Law{Result: Tau}, Law{Result: law.Result}
		for _, party := range law.Parties {
			half := &outside
			if slices.Contains(group, party.Process) {
				half = &inside
			}
			half.Parties = append(half.Parties, Party{index[party.Process], party.Action})
		}
		switch {
		case inside.Parties == nil:
			outer.Laws = append(outer.Laws, outside)
		case outside.Parties == nil && law.Result == Tau:
			inner.Laws = append(inner.Laws, inside)
		default:
			i := insides.number(inside)
			partners = append(partners, make([][]int, len(insides.laws)-len(partners))...)
			partners[i] = append(partners[i], outsides.number(outside))
		}
	}
	joined := map[string]bool{}
	for i, inside := range insides.laws {
		slices.Sort(partners[i])
		partners[i] = slices.Compact(partners[i])
		inside.Result = fmt.Sprint(partners[i])
		inner.Laws = append(inner.Laws, inside)
		if !joined[inside.Result] {
			joined[inside.Result] = true
			for _, o := range partners[i] {
				outer.Laws = append(outer.Laws, outsides.laws[o].with(Party{len(outer.Processes), inside.Result}))
			}
		}
	}
	outer.Processes = append(outer.Processes, Process{})
	return inner, outer
}

func (law Law) with(party Party) Law {
	return Law{Parties: append(slices.Clip(law.Parties), party), Result: law.Result}
}

// A lawSet numbers distinct laws.
type lawSet struct {
	laws    []Law
	numbers map[string]int
}

func (s *lawSet) number(law Law) int {
	slices.SortFunc(law.Parties, func(a, b Party) int { return a.Process - b.Process })
	key := strconv.AppendQuote(nil, law.Result)
	for _, party := range law.Parties {
		key = strconv.AppendQuote(strconv.AppendInt(key, int64(party.Process), 10), party.Action)
	}
	if s.numbers == nil {
		s.numbers = map[string]int{}
	}
	if _, known := s.numbers[string(key)]; !known {
		s.numbers[string(key)], s.laws = len(s.laws), append(s.laws, law)
	}
	return s.numbers[string(key)]
}

// bestPair picks the two processes to compose next, by the measure of Crouzen and
// Lang's smart reduction: the share of their product's transitions that is hidden,
// plus the share of their free interleaving that laws rule out. Both are estimated
// as if every pair of states could be reached. Only neighbours in a law are
// candidates, which keeps this linear in the size of the laws.
func (n *Network) bestPair() []int {
	type estimate struct{ saved, hidden float64 }
	uses := usageOf(n.Processes)
	size := func(p int) float64 { return float64(n.Processes[p].LTS.NumStates()) }
	count := func(p Party) float64 { return float64(uses[p.Process][p.Action].transitions) }
	moves := make([]float64, len(n.Processes))
	var pairs [][2]int
	estimates := map[[2]int]*estimate{}
	for _, law := range n.Laws {
		for i, b := range law.Parties {
			if moves[b.Process] += count(b); i == 0 {
				continue
			}
			a := law.Parties[i-1]
			pair := [2]int{min(a.Process, b.Process), max(a.Process, b.Process)}
			if estimates[pair] == nil {
				estimates[pair], pairs = &estimate{}, append(pairs, pair)
			}
			together := count(a) * count(b)
			estimates[pair].saved += count(a)*size(b.Process) + count(b)*size(a.Process) - together
			if len(law.Parties) == 2 && law.Result == Tau {
				estimates[pair].hidden += together
			}
		}
	}
	best, bestScore := [2]int{0, 1}, math.Inf(-1)
	for _, pair := range pairs {
		e, interleaved := estimates[pair], moves[pair[0]]*size(pair[1])+moves[pair[1]]*size(pair[0])
		if score := e.hidden/(1+interleaved-e.saved) + e.saved/(1+interleaved); score > bestScore {
			best, bestScore = pair, score
		}
	}
	return best[:]
}
