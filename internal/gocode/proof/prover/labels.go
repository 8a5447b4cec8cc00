package prover

import (
	"fmt"
	"go/constant"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// A component is a term that can be read off the text of a value, and its place in that text.
type component struct {
	path string
	term *flow.Term
}

// maxDepth is how many references are followed one by one. What lies deeper is taken as a whole.
const maxDepth = 6

// componentsOf returns what the checker is shown of t: the value, and all that it refers to.
func (u *unit) componentsOf(t *flow.Term, memory flow.Memory) (components []component) {
	var visit func(t *flow.Term, path string, above []types.Type)
	visit = func(t *flow.Term, path string, above []types.Type) {
		u.Spend()
		if !u.isBlind(t.Cells, t.Type) {
			components = append(components, component{path, t})
		}
		switch {
		case t.Op == flow.Box:
			for i, leaf := range t.Args {
				visit(leaf, fmt.Sprintf("%s.(%v)%d", path, flow.BoxedType(t), i), above)
			}
		case flow.Is[*types.Signature](t):
			for i, part := range u.codeOf(t) {
				if fn, _ := part.Aux.(*ssa.Function); fn == nil || !sharesCode(fn, t.Cells) {
					components = append(components, component{fmt.Sprint(path, " code ", i), part})
				}
			}
		case flow.Is[*types.Chan](t) || u.Target(t) == nil || len(above) == maxDepth || slices.Contains(above, t.Type):
		case flow.Is[*types.Pointer](t) && (!u.OwnsAny(t.Cells) || isHandle(t.Type)): // it is known by its identity
		default:
			components = append(components, component{path + " nil", u.IsNil(t)})
			if isSlice(t) {
				components = append(components, component{path + " len", u.Len(t)})
			}
			if t.Op == flow.Beyond && t.Args[2] == u.Cap(t.Args[0]) && t.Args[1] == u.Int(0) {
				visit(t.Args[0], path+" within", above)
			}
			for i, leaf := range u.Target(t) {
				visit(u.Content(memory, t, i, leaf), fmt.Sprint(path, "*", i), append(above, t.Type))
			}
		}
	}
	visit(t, "", nil)
	return components
}

// codeOf returns the terms that say which function t is.
func (u *unit) codeOf(t *flow.Term) []*flow.Term {
	terms := []*flow.Term{u.IsNil(t)}
	for _, c := range t.Cells {
		if c.Object.Fn != nil {
			terms = append(terms, u.Make(flow.Runs, terms[0].Shape, c.Object.Fn, t))
		}
	}
	return terms
}

// sharesCode reports whether fn and another of some functions are instances of one generic
// function. The compiler may give those one code.
func sharesCode(fn *ssa.Function, functions []*pointsto.Cell) bool {
	return slices.ContainsFunc(functions, func(c *pointsto.Cell) bool {
		other := c.Object.Fn
		return other != nil && other != fn && other.Pos() == fn.Pos() && (len(fn.TypeArgs()) > 0 || isOfGenericType(fn))
	})
}

// isOfGenericType reports whether fn is, or wraps, a method of an instance of a generic type.
func isOfGenericType(fn *ssa.Function) bool {
	method, ok := fn.Object().(*types.Func)
	return ok && method.Origin() != method
}

// show takes the components of a view to be known.
func (k *knowledge) show(bit certainty, components []component) {
	copied := k.viewsIn(bit, func(v view) bool { return v.copied }) != 0
	for _, c := range components {
		switch {
		case !copied && k.toldByContent(c.term):
			k.seed(c.term, bit|exact)
		case bit == 0 && !k.carriesIdentity(c.term):
			k.seed(c.term, fully)
		default:
			k.seed(c.term, bit)
		}
	}
}

// toldByContent reports whether the text of a reference says which object it refers to: each
// that it may is made only once, and no two of them look alike.
func (u *unit) toldByContent(t *flow.Term) bool {
	var targets []target
	hasTables := false // which others have made, and which count by their content too
	byContent := u.holds(t.Cells, t.Type, func(c *pointsto.Cell, t types.Type) bool {
		if next := (target{c, t.Underlying().String()}); u.Owns(c) && !slices.Contains(targets, next) {
			targets = append(targets, next)
		}
		hasTables = hasTables || !u.Owns(c) && pointsto.Is[*types.Map](t)
		return pointsto.Is[*types.Slice](t) || u.isInherited(c, t)
	})
	return !byContent && u.ownKeys(t) == nil && (!hasTables || targets == nil) && u.lookDifferent(targets)
}

// A target is a cell, and the type of a reference to it. That is all that a label shows of the object's own type.
type target struct {
	*pointsto.Cell
	through string
}

func (u *unit) lookDifferent(targets []target) bool {
	var looks []string
	for _, c := range targets {
		look, once := u.lookOf(c)
		if !once || c.Many && c.Object.Kind != pointsto.Map || len(targets) > 1 && (c.Index != 0 || slices.Contains(looks, look)) {
			return false
		}
		looks = append(looks, look)
	}
	// Two objects of one type differ only if both have constants.
	for _, look := range looks {
		if slices.ContainsFunc(looks, func(other string) bool { return other != look && strings.HasPrefix(other, look) }) {
			return false
		}
	}
	return true
}

// lookOf returns a target's type and, if it is only ever given one, the constant in its first cell.
// It also reports whether the object is made only once.
func (u *unit) lookOf(c target) (look string, once bool) {
	made, written := 0, 0
	var value constant.Value
	for _, use := range u.Events.Uses {
		if !use.Write || !slices.Contains(use.Cells, c.Cell) {
			continue
		}
		if use.Fills {
			made++
			once = use.Block.Loop == nil && u.Irreducible == nil
		} else if written++; use.Value != nil && len(use.Cells) == 1 && flow.Root(u.Settle(use.Address)).Home.Block == use.Block {
			value = u.Settle(use.Value).Value()
		}
	}
	look = c.through + ":"
	if written == 1 && value != nil {
		look += value.ExactString() + ";"
	}
	return look, once && made == 1
}

// An item is one value of a label, or a list of them whose length varies.
type item struct {
	components []component
	memory     flow.Memory
	// source is the same for the items that one call gives, whichever path is taken.
	source string
}

// A label is what is pending at a point, on all the paths that are considered.
type label struct {
	// first has the items that are known by their distance from the start, and last those by
	// their distance from the end, last first. If fixed, each has them all.
	first, last []item
	fixed       bool
	// given and bare say whether there are paths with a call of Label, and paths with none.
	given, bare bool
	// empty says that there is a path with calls of Label, but no values.
	empty bool
	// cyclic says that it is the label of the round before, which is being worked out.
	cyclic bool
	// impossible says that no such path can be taken.
	impossible bool
	calls      []*flow.Occurrence
	// taken has the joins that only one way into leads to the label.
	taken []way
}

type way struct {
	join  *flow.Block
	index int
}

// labelOf takes apart a label that is pending where some facts hold. If onlyGiven, the paths
// without a call of Label are left out.
func (u *unit) labelOf(t *flow.Term, onlyGiven bool, facts *fact) label {
	type question struct {
		t         *flow.Term
		onlyGiven bool
		flags     string
	}
	answers := map[question]label{}
	var of func(t *flow.Term, onlyGiven bool, flags []fact) label
	of = func(t *flow.Term, onlyGiven bool, flags []fact) label {
		u.Spend()
		q := question{t: t, onlyGiven: onlyGiven}
		for _, f := range flags {
			q.flags += fmt.Sprint(f.cond.ID, f.holds)
		}
		if l, asked := answers[q]; asked {
			return l
		}
		answers[q] = label{cyclic: true}
		l := label{given: true, bare: true, empty: true}
		switch t.Op {
		case flow.Const:
			l = label{fixed: true, bare: true}
		case flow.Noted:
			l = u.extend(of(t.Args[0], false, flags), t)
		case flow.Phi:
			ways := make([]label, len(t.Incoming))
			for i, value := range t.Incoming {
				ways[i].impossible = true
				if earlier, possible := flagsOn(flags, t.Home.Block, i); possible {
					ways[i] = of(value, onlyGiven, earlier)
				}
			}
			l = u.join(t.Home.Block, ways, onlyGiven)
		}
		answers[q] = l
		return l
	}
	var flags []fact
	for f := facts; f != nil; f = f.next {
		if f.cond.Op == flow.Phi {
			flags = append(flags, fact{cond: f.cond, holds: f.holds})
		}
	}
	return of(u.Settle(t), onlyGiven, flags)
}

// flagsOn returns what some facts about phis say of one way into a join, and whether they allow it.
func flagsOn(flags []fact, join *flow.Block, way int) (earlier []fact, possible bool) {
	for _, f := range flags {
		if f.cond.Home.Block == join {
			f.cond = f.cond.Incoming[way]
		} else if !f.cond.Home.Block.Dominates(join) {
			continue
		}
		if value, constant := f.cond.Bool(); constant && value != f.holds {
			return nil, false
		}
		if f.cond.Op == flow.Phi {
			earlier = append(earlier, f)
		}
	}
	return earlier, true
}

// extend adds the values of one call to a label.
func (u *unit) extend(before label, noted *flow.Term) label {
	call := noted.Aux.(*flow.Occurrence)
	memory, source := u.MemoryAt(call.Point), fmt.Sprint(noted.ID)
	l := label{first: slices.Clip(before.first), last: before.last, fixed: before.fixed, given: true}
	l.calls = append(slices.Clip(before.calls), call)
	list := u.Flatten(memory, noted.Args[1], flow.Same)
	// Show writes each value on its own, and so does not tell what they share.
	apart := !slices.Contains(u.Events.Labels, call)
	if list.Rest != nil {
		// The list is known if all else has a fixed place. Should more follow, they are counted from the end.
		if l.fixed {
			components := spread(u.componentsOf(noted.Args[1], memory))
			components = slices.DeleteFunc(components, func(c component) bool { return apart && u.carriesIdentity(c.term) })
			l.first = append(l.first, item{components, memory, source})
		} else if n := len(l.first); n > 0 && isSpread(l.first[n-1]) {
			l.first = l.first[:n-1]
		}
		return label{first: l.first, given: true, empty: true, calls: l.calls}
	}
	l.empty = len(list.Items) == 0 && (before.empty || before.bare || before.cyclic)
	for i, value := range list.Items {
		next := item{u.componentsOf(value, memory), memory, source}
		if apart && u.carriesIdentity(value) {
			next.source += fmt.Sprint(".", i)
		}
		l.last = append([]item{next}, l.last...)
		if l.fixed {
			l.first = append(l.first, next)
		}
	}
	return l
}

const spreadPath = "..."

// spread leaves out what the values of a list do not tell: which slice it is, and whether it is nil.
func spread(components []component) (kept []component) {
	for _, c := range components {
		if c.path != "" && c.path != " nil" {
			kept = append(kept, component{spreadPath + c.path, c.term})
		}
	}
	return kept
}

func isSpread(i item) bool {
	return len(i.components) > 0 && strings.HasPrefix(i.components[0].path, spreadPath)
}

// join returns what the labels on the ways into a block have in common.
func (u *unit) join(block *flow.Block, ways []label, onlyGiven bool) label {
	var l label
	var counted []int
	for i, w := range ways {
		l.given = l.given || w.given
		l.bare = l.bare || w.bare
		l.empty = l.empty || w.empty
		l.cyclic = l.cyclic || w.cyclic
		for _, call := range w.calls {
			if !slices.Contains(l.calls, call) {
				l.calls = append(l.calls, call)
			}
		}
		if !w.impossible && (w.given || w.cyclic || !onlyGiven) {
			counted = append(counted, i)
		}
	}
	if len(counted) == 0 {
		return l
	}
	if only := counted[0]; len(counted) == 1 && !ways[only].cyclic && !block.Dominates(block.Preds[only]) {
		l.first, l.last, l.fixed = ways[only].first, ways[only].last, ways[only].fixed
		l.taken = append(slices.Clip(ways[only].taken), way{block, only})
		return l
	}
	l.fixed = !slices.ContainsFunc(counted, func(i int) bool { return !ways[i].fixed || len(ways[i].first) != len(ways[counted[0]].first) })
	l.first = u.joinItems(block, counted, func(i int) []item { return ways[i].first })
	l.last = u.joinItems(block, counted, func(i int) []item { return ways[i].last })
	return l
}

func (u *unit) joinItems(block *flow.Block, ways []int, itemsOn func(way int) []item) (items []item) {
	for position := 0; ; position++ {
		var each []item
		for _, way := range ways {
			if position >= len(itemsOn(way)) || len(ways) > 1 && isSpread(itemsOn(way)[position]) {
				return items
			}
			each = append(each, itemsOn(way)[position])
		}
		items = append(items, u.joinItem(block, ways, each))
	}
}

// joinItem finds, for each component, the terms that have its value whichever way is taken.
func (u *unit) joinItem(block *flow.Block, ways []int, each []item) item {
	var joined item
	for _, i := range each {
		joined.source += "(" + i.source + ")"
	}
	agrees := func(t *flow.Term, values []*flow.Term) bool {
		for i, way := range ways {
			if values[i] == nil || t.Incoming[way] != values[i] {
				return false
			}
		}
		return true
	}
	for _, c := range each[0].components {
		var values []*flow.Term
		for _, other := range each {
			for _, d := range other.components {
				if d.path == c.path {
					values = append(values, d.term)
					break
				}
			}
		}
		if len(values) < len(each) {
			continue
		}
		if c.term.Home.Before(flow.Point{Block: block, Index: -1}) && !slices.ContainsFunc(values, func(t *flow.Term) bool { return t != c.term }) {
			joined.components = append(joined.components, c)
		}
		for _, t := range u.joinsAt(block) {
			if agrees(t, values) {
				joined.components = append(joined.components, component{c.path, t})
			}
		}
	}
	joined.memory = func(class *flow.Variable) *flow.Term {
		for i, way := range ways {
			if each[i].memory(class) != u.Version(class, block.Preds[way].End()) {
				return nil
			}
		}
		return u.Version(class, block.Start())
	}
	return joined
}

// joinsAt returns the relevant terms that are chosen at a block.
func (u *unit) joinsAt(block *flow.Block) []*flow.Term {
	if u.joins == nil {
		u.joins = map[*flow.Block][]*flow.Term{}
		for _, t := range u.relevant.terms {
			if t.Incoming != nil {
				u.joins[t.Home.Block] = append(u.joins[t.Home.Block], t)
			}
		}
	}
	return u.joins[block]
}

// read takes what a label shows to be known.
func (k *knowledge) read(l label) {
	bits := map[string]certainty{}
	for _, i := range slices.Concat(l.first, l.last) {
		if _, seen := bits[i.source]; !seen {
			bits[i.source] = k.addView(view{memory: i.memory})
		}
		k.show(bits[i.source], i.components)
	}
	for _, w := range l.taken {
		k.take(w.join, w.index)
	}
}
