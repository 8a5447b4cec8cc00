package prover

import (
	"go/token"
	"slices"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// The graph takes the keys of a map in some fixed order. That is sound if every order has
// the same outcome: if each round of the loop looks only at its own element, and adds it to
// totals whose operations commute. A list that is built that way is a bag: it may be counted,
// sorted, offered in a clause, or gone through by another such loop.

// An unordered is a loop whose rounds may come in any order.
type unordered struct {
	*unit
	loop *flow.Loop
	// counter is the phi that counts the rounds, and isElement tells the terms that it picks.
	counter   *flow.Term
	isElement func(*flow.Term) bool
	// key is the whole element, if no two rounds have the same.
	key *flow.Term

	clean map[*flow.Term]bool
	// excused are the conditions that look at a total, but only to update it.
	excused map[*flow.Term]bool
	bags    []*flow.Term
	entries *entries
}

// orderMatters reports whether the order of a range over a map can change the outcome.
func (u *unit) orderMatters(m *flow.MapLoop) bool {
	more := u.Settle(m.More)
	isPick := func(t *flow.Term) bool { return t.Op == flow.Pick && t.Aux == m }
	loop := m.Next.Block.Loop
	if more.Op != flow.Binary || loop == nil || more.Args[0].Home.Block != loop.Header {
		return slices.ContainsFunc(u.relevant.terms, isPick) // it never goes round
	}
	o := u.newUnordered(loop, more.Args[0], isPick)
	o.key = u.Settle(m.Key[0])
	if len(m.Key) > 1 {
		var leaves []*flow.Term
		for _, leaf := range m.Key {
			leaves = append(leaves, u.Settle(leaf))
		}
		o.key = u.Make(flow.Tuple, flow.Shape{}, nil, leaves...)
	}
	if keys := u.Settle(m.Keys); u.relevant.has(o.counter) && loop.Contains(keys.Home.Block) && !o.onlyAtKey(keys) {
		return true // it may meet the keys that it adds, and miss those that it deletes
	}
	return slices.ContainsFunc(u.relevant.terms, isPick) && !o.commutes(map[*flow.Term]bool{})
}

func (u *unit) newUnordered(loop *flow.Loop, counter *flow.Term, isElement func(*flow.Term) bool) *unordered {
	return &unordered{
		unit: u, loop: loop, counter: counter, isElement: isElement, clean: map[*flow.Term]bool{}, excused: map[*flow.Term]bool{},
		entries: u.newEntries(),
	}
}

func (o *unordered) inside(t *flow.Term) bool { return o.loop.Contains(t.Home.Block) }

// isTotal reports whether t is carried from one round to the next.
func (o *unordered) isTotal(t *flow.Term) bool {
	return t.Incoming != nil && t.Home.Block == o.loop.Header
}

// isClean reports whether t depends on nothing of the loop's but the element of its own round.
func (o *unordered) isClean(t *flow.Term) bool {
	if !o.inside(t) || o.isElement(t) {
		return true
	}
	if clean, known := o.clean[t]; known {
		return clean
	}
	seen := map[*flow.Term]bool{}
	var visit func(t *flow.Term) bool
	visit = func(t *flow.Term) bool {
		switch {
		case seen[t] || !o.inside(t) || o.isElement(t) || o.clean[t]:
			return true
		case o.isTotal(t):
			return t.IsMemory() && o.onlyFills(t)
		case (t.Op == flow.Select || t.Op == flow.Has) && t.Args[1] == o.key && o.isTotal(t.Args[0]):
			return o.onlyAtKey(t.Args[0])
		case t.Op == flow.Load && t.Incoming == nil && t.Args[0].Var != nil && o.isPrivate(t.Args[1]) && o.writesPrivately(t.Args[0].Var):
			seen[t] = true
			return visit(t.Args[1]) // what the round has stored there is for totalCommutes
		}
		seen[t] = true
		if t.Incoming != nil && slices.ContainsFunc(o.choosersOf(t), func(b *flow.Block) bool { return !visit(b.Cond) }) {
			return false
		}
		return t.Op != flow.Event && !slices.ContainsFunc(t.Inputs(), func(input *flow.Term) bool { return !visit(input) })
	}
	o.clean[t] = visit(t)
	return o.clean[t]
}

// updates calls visit with each operation that a round applies to a total, and reports whether
// visit accepts them all. The total is the first argument of each, as far as it has come.
func (o *unordered) updates(total *flow.Term, visit func(t *flow.Term) (earlier *flow.Term, ok bool)) bool {
	seen := map[*flow.Term]bool{total: true, nil: true}
	var walk func(t *flow.Term) bool
	walk = func(t *flow.Term) bool {
		if seen[t] {
			return true
		}
		seen[t] = true
		if t.Incoming != nil && o.inside(t) && !o.isTotal(t) {
			return !slices.ContainsFunc(t.Incoming, func(value *flow.Term) bool { return !walk(value) })
		}
		earlier, ok := visit(t)
		return ok && walk(earlier)
	}
	for i, value := range total.Incoming {
		if o.loop.Contains(o.loop.Header.Preds[i]) && !walk(value) {
			return false
		}
	}
	return total.Incoming != nil
}

// onlyAtKey reports whether a column changes only at the key of the round.
func (o *unordered) onlyAtKey(column *flow.Term) bool {
	return o.updates(column, func(t *flow.Term) (*flow.Term, bool) {
		if t.Op != flow.Update && t.Op != flow.Insert && t.Op != flow.Remove {
			return nil, false
		}
		return t.Args[0], t.Args[1] == o.key
	})
}

// An update is a kind of change to a total. Those of one kind commute.
type update struct {
	op    flow.Op
	token any
	value *flow.Term // that is assigned
}

// totalCommutes reports whether a total ends up the same in any order, or as the same bag.
func (o *unordered) totalCommutes(total *flow.Term) bool {
	if o.followsFromEntries(total) {
		return true
	}
	if o.fillsInTurn(total) {
		o.bags = append(o.bags, total)
		o.filledInTurn[total] = o.nextOf(total)
		return !slices.ContainsFunc(total.Cells, func(c *pointsto.Cell) bool { return c.Object.Ranked })
	}
	kinds := map[update]bool{}
	ok := o.updates(total, func(t *flow.Term) (*flow.Term, bool) {
		kind, earlier, ok := o.classify(total, t)
		kinds[kind] = true
		return earlier, ok
	})
	if kinds[update{op: flow.Concat}] {
		o.bags = append(o.bags, total)
		ok = ok && !slices.ContainsFunc(total.Cells, func(c *pointsto.Cell) bool { return c.Object.Ranked })
	}
	return ok && len(kinds) <= 1
}

// nextOf returns the value that every round gives a total, or nil.
func (o *unordered) nextOf(total *flow.Term) (next *flow.Term) {
	for i, value := range total.Incoming {
		if o.loop.Contains(o.loop.Header.Preds[i]) {
			if next != nil && next != value {
				return nil
			}
			next = value
		}
	}
	return next
}

// isRank reports whether t goes up by one in every round, and so is the same in any order.
func (o *unordered) isRank(t *flow.Term) bool {
	if !o.isTotal(t) {
		return false
	}
	base, step := linear(o.nextOf(t))
	return base == t && step == 1
}

// fillsInTurn reports whether each round puts something of its element's into the next place of a column.
func (o *unordered) fillsInTurn(column *flow.Term) bool {
	next := o.nextOf(column)
	return next != nil && next.Op == flow.Update && next.Args[0] == column && o.isRank(next.Args[1]) && o.isClean(next.Args[2]) &&
		!slices.ContainsFunc(o.relevant.uses[next], func(use usage) bool { return use.by != column })
}

// classify says what kind of update t is, and what it updates.
func (o *unordered) classify(total, t *flow.Term) (kind update, earlier *flow.Term, ok bool) {
	if !o.inside(t) {
		o.excuse(total, func(cond *flow.Term) bool { return cond == total })
		return update{value: t}, nil, true
	}
	if o.isClean(t) {
		return o.classifyChoice(total, t)
	}
	kind = update{op: t.Op}
	switch t.Op {
	case flow.Binary, flow.Min, flow.Max:
		earlier, other := t.Args[0], t.Args[1]
		if o.isClean(earlier) && t.Aux != token.SUB {
			earlier, other = other, earlier
		}
		kind.token = t.Aux
		if t.Aux == token.SUB {
			kind.token = token.ADD
		}
		commutes := t.Op != flow.Binary || slices.Contains([]any{token.ADD, token.MUL, token.OR, token.AND, token.XOR, token.LAND}, kind.token)
		return kind, earlier, commutes && o.isClean(other) && t.IsExact() && (t.IsInteger() || t.Aux != token.ADD)
	case flow.Concat, flow.With:
		return kind, t.Args[0], o.isClean(t.Args[1])
	case flow.Fresh:
		return kind, o.grownFrom(t), !t.Aux.(*flow.Allocation).Aliased
	case flow.Insert, flow.Remove:
		if t.Args[1] == o.key {
			kind = update{}
		}
		return kind, t.Args[0], o.isClean(t.Args[1])
	case flow.Update, flow.Store:
		return o.classifyStore(t)
	}
	return kind, nil, false
}

// classifyChoice is for a total that is set to something of the element's. That commutes
// for a maximum or a minimum, and for a chain of && or ||.
func (o *unordered) classifyChoice(total, t *flow.Term) (kind update, earlier *flow.Term, ok bool) {
	for _, join := range o.relevant.terms {
		for way, value := range join.Incoming {
			if value != t || !o.inside(join) || !o.feeds(join, total) {
				continue
			}
			other := kind
			guard := o.factsAt(join.Home.Block.Preds[way])
			for guard != nil && o.loop.Contains(guard.block) && o.isClean(guard.cond) {
				guard = guard.next
			}
			switch {
			case guard == nil || !o.loop.Contains(guard.block):
				return kind, nil, false
			case guard.cond == total:
				kind = update{value: o.Bool(!guard.holds)}
			case guard.cond.Aux != token.LSS && guard.cond.Aux != token.LEQ || !t.IsExact():
				return kind, nil, false
			case guard.cond.Args[0] == total && guard.cond.Args[1] == t:
				kind = update{op: map[bool]flow.Op{true: flow.Max, false: flow.Min}[guard.holds]}
			case guard.cond.Args[0] == t && guard.cond.Args[1] == total:
				kind = update{op: map[bool]flow.Op{true: flow.Min, false: flow.Max}[guard.holds]}
			default:
				return kind, nil, false
			}
			if ok && kind != other {
				return kind, nil, false
			}
			o.excuse(total, func(cond *flow.Term) bool { return cond == guard.cond })
			ok = true
		}
	}
	return kind, nil, ok
}

// feeds reports whether a join is a total, or one of the joins on the way to its next value.
func (o *unordered) feeds(join, total *flow.Term) bool {
	seen := map[*flow.Term]bool{}
	var visit func(t *flow.Term) bool
	visit = func(t *flow.Term) bool {
		if seen[t] || !o.inside(t) {
			return false
		}
		seen[t] = true
		return t == join || slices.ContainsFunc(t.Incoming, visit)
	}
	return visit(total)
}

// excuse lets the matching branches look at a total, if they choose nothing else.
func (o *unordered) excuse(total *flow.Term, matches func(cond *flow.Term) bool) {
	for _, b := range o.loop.Blocks {
		if b.Cond == nil || !matches(withFact(nil, b.Cond, true, nil).cond) || slices.Contains(o.endersOf(o.loop), b) {
			continue
		}
		other := slices.ContainsFunc(o.relevant.terms, func(t *flow.Term) bool {
			if t.Op == flow.Sink {
				return slices.Contains(o.controllers[t.Home.Block.Order], b)
			}
			return t.Incoming != nil && o.inside(t) && !o.feeds(t, total) && slices.Contains(o.choosersOf(t), b)
		})
		o.excused[b.Cond] = !other
	}
}

// classifyStore is for a store to a place that the element decides.
func (o *unordered) classifyStore(t *flow.Term) (kind update, earlier *flow.Term, ok bool) {
	earlier, place, value := t.Args[0], t.Args[1], t.Args[2]
	switch {
	case !o.isClean(place):
		return kind, nil, false
	case place == o.key && t.Op == flow.Update:
		return kind, earlier, o.isClean(value)
	case !o.inside(value):
		return update{op: t.Op, value: value}, earlier, true
	case t.Op == flow.Store && (value.Op == flow.Update || value.Op == flow.Insert || value.Op == flow.Remove):
		atKey := value.Args[1] == o.key && value.Args[0] == o.Make(flow.Load, value.Shape, nil, earlier, place)
		return kind, earlier, atKey && o.allClean(value.Args[1:])
	case value.Op != flow.Binary || value.Aux != token.ADD && value.Aux != token.SUB || !value.IsInteger():
		return kind, nil, false
	}
	old := value.Args[0]
	addsToPlace := (old.Op == flow.Select || old.Op == flow.Load) && old.Args[0] == earlier && old.Args[1] == place
	return update{op: t.Op, token: token.ADD}, earlier, addsToPlace && o.isClean(value.Args[1])
}

// commutes reports whether the loop has the same outcome in any order. The bags in seen are
// being looked at already.
func (o *unordered) commutes(seen map[*flow.Term]bool) bool {
	normal, early, ok := o.exits()
	if !ok {
		return false
	}
	midway := early || !o.IsBody // a total may also get out in a panic, which a caller recovers
	for _, t := range o.relevant.terms {
		if !o.inside(t) {
			continue
		}
		if t.Op == flow.Sink {
			isPanic := t.Aux == flow.Check || t.Aux == flow.Crash
			if !isPanic || early || !o.allClean(t.Args) && !o.checksRank(t) {
				return false
			}
		}
		if o.isTotal(t) && t != o.counter && !o.totalCommutes(t) {
			return false
		}
		for _, use := range o.relevant.uses[t] {
			if !o.loop.Contains(use.at.Block) && (!o.isFinal(t) || midway && !normal.Succs[1].Dominates(use.at.Block)) && !o.onlySaysFound(t, use) {
				return false
			}
		}
	}
	for _, b := range o.loop.Blocks {
		if o.relevant.branches[b.Order] && b.Cond != nil && b != normal && !o.excused[b.Cond] && !o.isClean(b.Cond) {
			return false
		}
	}
	return !slices.ContainsFunc(o.bags, func(bag *flow.Term) bool { return !o.onlyUsedAsBag(bag, seen) })
}

// onlySaysFound reports whether t is an index that leaves the loop only to be told from a negative number, as in slices.Contains.
func (o *unordered) onlySaysFound(t *flow.Term, use usage) bool {
	if base, _ := linear(t); base != o.counter || use.by == nil || use.by.Op != flow.Phi || !o.newBounds().atMost(nil, t, 0, o.factsAt(use.at.Block)) {
		return false
	}
	index := use.by
	return !slices.ContainsFunc(o.relevant.uses[index], func(use usage) bool {
		test := use.by
		if test == nil || test.Op != flow.Binary {
			return true
		}
		left, isLeft := test.Args[0].Int()
		right, isRight := test.Args[1].Int()
		switch test.Aux {
		case token.EQL:
			return (!isLeft || left >= 0) && (!isRight || right >= 0)
		case token.LSS:
			return (!isLeft || left >= 0) && (!isRight || right > 0)
		case token.LEQ:
			return (!isLeft || left > 0) && (!isRight || right >= 0)
		}
		return true
	})
}

// checksRank reports whether a sink checks that a rank is in range.
func (o *unordered) checksRank(sink *flow.Term) bool {
	fails := sink.Args[0]
	return fails.Op == flow.Outside && o.isRank(fails.Args[0]) && !o.inside(fails.Args[1])
}

func (o *unordered) allClean(terms []*flow.Term) bool {
	return !slices.ContainsFunc(terms, func(t *flow.Term) bool { return !o.isClean(t) })
}

// isFinal reports whether t is worked out from the totals alone, as they are when the loop ends.
func (o *unordered) isFinal(t *flow.Term) bool {
	if !o.inside(t) || o.isTotal(t) {
		return true
	}
	return !t.Pinned() && t.Incoming == nil && !o.isElement(t) && !slices.ContainsFunc(t.Args, func(arg *flow.Term) bool { return !o.isFinal(arg) })
}

// exits returns the branch that leaves the loop after its last element, and whether there are
// others. It is not ok unless those all come to the same.
func (o *unordered) exits() (normal *flow.Block, early, ok bool) {
	var ways []*flow.Block // the last block of each, before it meets another
	panics := false
	for _, b := range o.loop.Blocks {
		for _, next := range b.Succs {
			base, _ := linear(firstArg(b.Cond))
			switch {
			case o.loop.Contains(next):
			case normal == nil && base == o.counter && b.Cond.Aux == token.LSS && next == b.Succs[1] && !o.inside(b.Cond.Args[1]):
				normal = b
			case crashes(next):
				panics = true
			default:
				for len(next.Succs) == 1 && len(next.Succs[0].Preds) == 1 && next.Sinks == nil {
					next = next.Succs[0]
				}
				ways = append(ways, next)
			}
		}
	}
	for _, way := range ways[min(1, len(ways)):] {
		if !o.sameWay(ways[0], way) {
			return nil, true, false
		}
	}
	return normal, ways != nil, normal != nil && (ways == nil || !panics)
}

func firstArg(t *flow.Term) *flow.Term {
	if t == nil || len(t.Args) == 0 {
		return nil
	}
	return t.Args[0]
}

// sameWay reports whether two blocks lead to one join, and bring it the same values.
func (o *unordered) sameWay(a, b *flow.Block) bool {
	if len(a.Succs) != 1 || len(b.Succs) != 1 || a.Succs[0] != b.Succs[0] || a.Sinks != nil || b.Sinks != nil {
		return false
	}
	join := a.Succs[0]
	i, j := slices.Index(join.Preds, a), slices.Index(join.Preds, b)
	return !slices.ContainsFunc(o.relevant.terms, func(t *flow.Term) bool {
		return t.Incoming != nil && t.Home.Block == join && t.Incoming[i] != t.Incoming[j]
	})
}
