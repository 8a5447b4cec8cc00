package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/engine/cycle"
	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/search"
)

// storedRuns are the states of a store with their fairness conditions. They are its cycleFinder.
type storedRuns struct {
	*checker
	graph stored.Graph
	flags learn.Flags // of all the states
	// model is what the conditions speak of: the program or, if ids is not nil, its unfolding.
	model search.Model
	ids   *storedIDs
	// bounds keep the search of a model that is laid over the program among the states of graph.
	bounds external.Bounds

	kinds         []cycle.Kind
	unconditional []int32 // the conditions of that kind
	// global is strong global fairness. It implies every weak and strong condition, so those are left out.
	global bool
	// The conditions that each event takes, and the first of each family that has
	// one for every b-thread.
	ofEvent   [][]int32
	ofThreads []int32
	offerers  *offerers
	// debts has the first of the conditions.
	debts *debts
	// silent reports whether the world may fall silent in a state of the program.
	silent func(external.Node) bool
	// identity changes with the conditions, be it only through a predicate.
	identity *xxhash.Digest

	plain    runs         // has the fault of what looks at the program's states
	unfolded stored.Graph // the model's states, once they have been needed
	// spawned is a cycle on which a spawned b-thread stays hot, if one was sought and found.
	spawned       *external.Lasso
	spawnedSought bool
}

func (c *checker) newStoredRuns(graph stored.Graph, flags learn.Flags) (*storedRuns, error) {
	r := &storedRuns{
		checker: c, graph: graph, flags: flags, model: c.Model, ofEvent: make([][]int32, len(c.Tables.Events)),
		offerers: c.newOfferers(new(runs)), debts: new(debts), identity: xxhash.New(),
		global: slices.ContainsFunc(c.opts.Fairness, func(f Fair) bool { return f.scope == EachTransition }),
	}
	if !r.global {
		r.debts = c.newDebts(&r.plain)
	}
	r.kinds = slices.Repeat([]cycle.Kind{cycle.Strong}, r.debts.count)
	// Conditions are numbered alike in every process.
	events := c.requested()
	slices.SortFunc(events, func(a, b int32) int { return cmp.Compare(c.recorder.EventDigest(a), c.recorder.EventDigest(b)) })
	for _, f := range c.opts.Fairness {
		switch {
		case r.global && f.kind != cycle.Unconditional:
			r.identify("global")
		case f.scope == EachThread:
			r.addThreads(f.kind)
		default:
			if err := r.addSet(f, events); err != nil {
				return nil, err
			}
		}
	}
	for i, kind := range r.kinds {
		if kind == cycle.Unconditional {
			r.unconditional = append(r.unconditional, int32(i))
		}
	}
	silent, err := c.silenceAt(&r.plain)
	if err != nil {
		return nil, err
	}
	r.silent = func(n external.Node) bool { return silent(n.State, n.Flags, n.Labels) }
	r.identify("%d %d", r.kinds, r.ofThreads)
	return r, nil
}

func (r *storedRuns) identify(format string, args ...any) {
	_, _ = fmt.Fprintf(r.identity, format, args...) // a digest takes anything
}

// keepWithin sets the bounds after a search that MaxStates or MaxDepth may have cut.
func (r *storedRuns) keepWithin(reached search.Result) {
	switch {
	case isUnbounded(reached):
	case reached.Cut == search.ByDepth:
		r.bounds.MaxDepth = reached.Depth
	case reached.Depth > 1: // the last level is not whole
		r.bounds.MaxDepth = reached.Depth - 1
	default:
		r.bounds.MaxStates = 1
	}
}

// fault returns the first error that was met inside a pass, which voids any answer.
func (r *storedRuns) fault() error { return cmp.Or(r.plain.fault, r.offerers.runs.fault) }

func (r *storedRuns) fail(err error) { r.plain.fault = cmp.Or(r.plain.fault, err) }

// isKnown reports whether a state's part in fairness is. What a Partial one enables is not.
func (r *storedRuns) isKnown(flags search.Flags) bool {
	return flags&search.Partial == 0 || len(r.kinds) == len(r.unconditional) && !r.global
}

func (r *storedRuns) addThreads(kind cycle.Kind) {
	threads := len(r.Tables.Own())
	if r.spawns() && r.ids == nil {
		r.ids = r.newStoredIDs()
		r.offerers.runs.identities = r.ids
		r.model = r.ids.model()
		r.identify("IDs %d %d", r.ids.first, r.ids.width)
	}
	if r.ids != nil {
		threads = int(r.ids.count())
	}
	r.ofThreads = append(r.ofThreads, int32(len(r.kinds)))
	r.kinds = append(r.kinds, slices.Repeat([]cycle.Kind{kind}, threads)...)
}

func (r *storedRuns) addSet(f Fair, events []int32) error {
	in, err := r.members(f.set, f.name)
	if err != nil {
		return err
	}
	if f.scope == OneSet {
		r.kinds = append(r.kinds, f.kind)
	}
	for _, e := range events {
		if !in[e] {
			continue
		}
		if f.scope == EachEvent {
			r.kinds = append(r.kinds, f.kind)
		}
		r.ofEvent[e] = append(r.ofEvent[e], int32(len(r.kinds)-1))
		r.identify("%d %d\n", r.recorder.EventDigest(e), len(r.kinds))
	}
	return nil
}

// program returns the program's state that one of the model stands for.
func (r *storedRuns) program(state []uint64) []uint64 { return r.offerers.runs.words(state) }

// taken is external.Query.Taken for the model.
func (r *storedRuns) taken(state []uint64, e uint32, list []int32) []int32 {
	if r.debts.count > 0 {
		list = r.debts.settled(r.program(state), e, list)
	}
	for _, first := range r.ofThreads {
		from := len(list)
		list = r.offerers.of(slices.Clone(state), e, list) // it keeps the state
		for i := from; i < len(list); i++ {
			sign := list[i] >> 31
			list[i] = ((list[i] ^ sign) + first) ^ sign
		}
	}
	return append(list, r.ofEvent[e]...)
}

// states returns those of the model.
func (r *storedRuns) states(ctx context.Context) (_ stored.Graph, err error) {
	if r.ids == nil || r.ids.width == 0 {
		return r.graph, nil
	}
	if r.unfolded == nil {
		r.unfolded, _, err = r.graph.Derive(ctx, r.key("IDs"), r.model, r.bounds)
	}
	return r.unfolded, err
}

// key names some work that depends on the conditions.
func (r *storedRuns) key(name string) string {
	return fmt.Sprintf("%s, fairness %x", name, r.identity.Sum64())
}

// A region is where a cycle is sought.
type region struct {
	key   string
	query external.Query
}

// region returns one of the model or, if front is above 0, of an overlay on it that keeps its labels.
func (r *storedRuns) region(name string, front int, within func([]uint64, search.Flags) bool) region {
	q := external.Query{
		Kinds:  r.kinds,
		Within: func(state []uint64, flags search.Flags) bool { return r.isKnown(flags) && within(state, flags) },
		Taken:  func(state []uint64, e uint32, list []int32) []int32 { return r.taken(behind(state, front), e, list) },
	}
	if r.global {
		q.Global = func(state []uint64, e uint32) ([]uint64, uint32, bool) { return behind(state, front), e, true }
	}
	return region{r.key(name), q}
}
