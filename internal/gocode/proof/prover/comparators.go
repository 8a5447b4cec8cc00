package prover

import (
	"cmp"
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// A comparator looks at two values only by comparing keys: a leaf of each, or the same function
// of each. It is run on every way in which its keys can compare, and its answers must be those
// of a lexicographic order.

// A comparator is a unit with two parameters, which may be one.
type comparator struct {
	*unit
	// byIndex says that it is given indices, as by sort.Slice. The instructions in fetching get the elements.
	byIndex  bool
	fetching map[ssa.Instruction]bool
	// keys are those of the first value, and pairs has the terms that compare them with those of the second.
	keys  []*flow.Term
	pairs map[*flow.Term]keyPair

	// In one run, signs says how each key compares, and joined has the values of the phis.
	signs  []int64
	joined map[*flow.Term]number
}

type keyPair struct {
	key       int
	direction int64 // -1 if the second value's key stands first
}

// Each key triples the runs. A run is given up after maxComparatorSteps blocks.
const (
	maxKeys            = 8
	maxComparatorSteps = 200
)

// comparator returns nil unless the unit is one.
func (u *unit) comparator() *flow.Comparator {
	fn := u.Top.Fn
	if len(fn.Params) != 2 || fn.Signature.Results().Len() != 1 || slices.ContainsFunc(u.Footprint.Writes, func(w pointsto.Access) bool { return !u.Owns(w.Cell) }) {
		return nil
	}
	c := &comparator{unit: u, fetching: map[ssa.Instruction]bool{}, pairs: map[*flow.Term]keyPair{}}
	c.byIndex = types.Identical(fn.Signature.Results().At(0).Type(), types.Typ[types.Bool])
	result := new(flow.Comparator)
	if c.byIndex {
		if result.Indexed = c.indexed(); result.Indexed == nil {
			return nil
		}
	}
	c.findKeys()
	if len(c.keys) == 0 || len(c.keys) > maxKeys {
		return nil
	}
	for _, t := range c.relevant.terms {
		if _, compares := c.pairs[t]; compares && t.Aux == token.SUB && (!isBounded(t.Args[0]) || !isBounded(t.Args[1])) {
			result.Difference = &t.At
		}
	}
	c.signs = make([]int64, len(c.keys))
	var open []int // the keys that may still differ
	for key := range c.keys {
		open = append(open, key)
	}
	for {
		i := slices.IndexFunc(open, func(key int) bool { return c.decides(key, open) })
		if i < 0 {
			break
		}
		if c.parameterOf(c.keys[open[i]]) == 0 {
			result.Leaves++
		}
		open = slices.Delete(open, i, i+1)
	}
	clear(c.signs)
	if _, returns := c.run(); !returns || result.Leaves == 0 {
		return nil
	}
	return result
}

// indexed returns the slices that the parameters are indices into, or nil if they have any other use.
func (c *comparator) indexed() (lists []ssa.Value) {
	for _, parameter := range c.Top.Fn.Params {
		for _, use := range *parameter.Referrers() {
			switch use := use.(type) {
			case *ssa.DebugRef:
			case *ssa.IndexAddr:
				lists = append(lists, use.X)
				for step := ssa.Instruction(use); step != nil && !c.fetching[step] && len(step.Operands(nil)) > 0; {
					c.fetching[step] = true
					step, _ = (*step.Operands(nil)[0]).(ssa.Instruction)
				}
			default:
				return nil
			}
		}
	}
	return lists
}

// parameterOf says which of the two values t is a leaf of, or returns -1.
func (c *comparator) parameterOf(t *flow.Term) int {
	if c.byIndex {
		if t.Op != flow.Select || t.Args[0].Op != flow.Load {
			return -1
		}
		t = t.Args[1]
	}
	input, _ := t.Aux.(flow.Input)
	return slices.IndexFunc(c.Top.Fn.Params, func(p *ssa.Parameter) bool { return input.Value == p })
}

// mirrors reports whether x is a function of the first value, and y the same function of the second.
func (c *comparator) mirrors(x, y *flow.Term) bool {
	switch {
	case c.parameterOf(x) >= 0 || c.parameterOf(y) >= 0:
		if c.parameterOf(x) != 0 || c.parameterOf(y) != 1 {
			return false
		}
		return c.byIndex && x.Args[0] == y.Args[0] || !c.byIndex && x.Aux.(flow.Input).Leaf == y.Aux.(flow.Input).Leaf
	case x == y:
		return c.isFixed(x)
	case x.Op != y.Op || x.Aux != y.Aux || x.Incoming != nil || len(x.Args) != len(y.Args) || !types.Identical(x.Type, y.Type):
		return false
	}
	switch x.Op {
	case flow.Unary, flow.Binary, flow.Convert, flow.Len, flow.Tuple, flow.Select, flow.Has:
		return slices.EqualFunc(x.Args, y.Args, c.mirrors)
	}
	return false
}

// isFixed reports whether t is a constant, or is read from a variable or a map. A slice will not
// do, as it may itself be in the order of a map.
func (c *comparator) isFixed(t *flow.Term) bool {
	switch t.Op {
	case flow.Const, flow.Static:
		return true
	case flow.Param:
		_, captured := t.Aux.(flow.Input).Value.(*ssa.FreeVar)
		return captured && !t.Many
	case flow.Field:
		return c.isFixed(t.Args[0])
	case flow.Load:
		return t.Args[0].Op == flow.Initial && (!t.Many || flow.Is[*types.Map](flow.Root(t.Args[1]))) && c.isFixed(t.Args[1])
	}
	return false
}

func (c *comparator) findKeys() {
	for _, t := range c.relevant.terms {
		if !isComparison(t) || !t.Args[0].IsExact() || t.Args[0] == t.Args[1] {
			continue
		}
		for side, direction := range []int64{1, -1} {
			if key := t.Args[side]; c.mirrors(key, t.Args[1-side]) {
				if !slices.Contains(c.keys, key) {
					c.keys = append(c.keys, key)
				}
				c.pairs[t] = keyPair{slices.Index(c.keys, key), direction}
			}
		}
	}
}

// isBounded reports whether the difference of two such integers cannot overflow.
func isBounded(t *flow.Term) bool {
	return isStep(t) || t.Op == flow.Len || t.Op == flow.Convert && t.Args[0].IsInteger() && t.Args[0].Bits() <= 32
}

// isComparison takes the difference of two ints for one. If that may overflow, the Comparator says so.
func isComparison(t *flow.Term) bool {
	if call, ok := t.Aux.(flow.Computation); ok {
		return call.Fn.FullName() == "strings.Compare"
	}
	if t.Op == flow.Binary && t.Aux == token.SUB {
		return t.IsInteger() && !t.IsUnsigned() && t.Bits() == 64
	}
	return t.Op == flow.Binary && slices.Contains([]any{token.LSS, token.LEQ, token.EQL}, t.Aux)
}

// decides reports whether a key settles the order wherever it differs, and only open keys do.
func (c *comparator) decides(key int, open []int) bool {
	clear(c.signs)
	var direction int64
	var always func(rest []int) bool
	always = func(rest []int) bool {
		if len(rest) == 0 {
			answer, ok := c.run()
			direction = cmp.Or(direction, answer*c.signs[key])
			return ok && answer != 0 && answer == direction*c.signs[key]
		}
		for _, sign := range []int64{-1, 0, 1} {
			c.signs[rest[0]] = sign
			if (sign != 0 || rest[0] != key) && !always(rest[1:]) {
				return false
			}
		}
		return true
	}
	return always(open)
}

// A number is an integer or a truth value in one run. The zero value is one that is not known.
type number struct {
	n     int64
	known bool
	rough bool // n is only its sign
}

func exactly(n int64) number { return number{n: n, known: true} }

func truth(b bool) number {
	if b {
		return exactly(1)
	}
	return exactly(0)
}

// run returns the sign of the comparator's answer, which is -1 for "less". It is not ok if that cannot be told, or if it may panic.
func (c *comparator) run() (sign int64, ok bool) {
	c.joined = map[*flow.Term]number{}
	b := c.Entry
	for range maxComparatorSteps {
		for _, sink := range b.Sinks {
			switch {
			case !c.relevant.has(sink):
			case sink.Aux == flow.Check && (c.fetching[sink.At.Instr] || c.evaluate(sink.Args[0]) == truth(false)):
			case sink.Aux == flow.Outcome && len(b.Succs) == 0 && sink == b.Sinks[len(b.Sinks)-1]:
				answer := c.evaluate(sink.Args[len(sink.Args)-1].Args[0])
				if c.byIndex {
					return 1 - 2*answer.n, answer.known
				}
				return int64(cmp.Compare(answer.n, 0)), answer.known
			default:
				return 0, false
			}
		}
		way := truth(true)
		if b.Cond != nil {
			way = c.evaluate(b.Cond)
		}
		if !way.known || len(b.Succs) == 0 {
			break
		}
		next := b.Succs[1-way.n]
		c.join(next, slices.Index(next.Preds, b))
		b = next
	}
	return 0, false
}

// join gives the phis of a block their values, all at once.
func (c *comparator) join(b *flow.Block, way int) {
	values := map[*flow.Term]number{}
	for _, t := range c.relevant.terms {
		if t.Incoming != nil && t.Home.Block == b {
			values[t] = c.evaluate(t.Incoming[way])
		}
	}
	maps.Copy(c.joined, values)
}

func (c *comparator) evaluate(t *flow.Term) number {
	if pair, ok := c.pairs[t]; ok {
		sign := c.signs[pair.key] * pair.direction
		switch {
		case t.Op == flow.All:
			return exactly(sign)
		case t.Aux == token.SUB:
			return number{n: sign, known: true, rough: true}
		}
		return operate(t.Aux, exactly(sign), exactly(0))
	}
	switch {
	case t.Incoming != nil:
		return c.joined[t]
	case t.Op == flow.Const && t.IsExact() && t.Value().Kind() != constant.String:
		if b, ok := t.Bool(); ok {
			return truth(b)
		}
		n, small := t.Int()
		return number{n: n, known: small && -100 < n && n < 100} // so that no sum overflows in a run
	case t.Op == flow.Apply && len(t.Args) == 1 && t.Args[0].Op == flow.All: // the result of strings.Compare
		return c.evaluate(t.Args[0])
	case t.Op == flow.Unary && t.Aux == token.NOT:
		return operate(token.EQL, c.evaluate(t.Args[0]), truth(false))
	case t.Op == flow.Unary && t.Aux == token.SUB && !t.IsUnsigned():
		x := c.evaluate(t.Args[0])
		x.n = -x.n
		return x
	case t.Op == flow.Binary && (t.Aux != token.ADD || t.IsInteger() && t.Bits() == 64):
		return operate(t.Aux, c.evaluate(t.Args[0]), c.evaluate(t.Args[1]))
	case t.Op == flow.Outside:
		index, length := c.evaluate(t.Args[0]), c.evaluate(t.Args[1])
		return operate(token.EQL, operate(token.LAND, operate(token.LEQ, exactly(0), index), operate(token.LSS, index, length)), truth(false))
	case t.Op == flow.Select: // as from the arguments of cmp.Or
		for column := t.Args[0]; column.Op == flow.Update; column = column.Args[0] {
			switch operate(token.EQL, c.evaluate(column.Args[1]), c.evaluate(t.Args[1])) {
			case truth(true):
				return c.evaluate(column.Args[2])
			case number{}:
				return number{}
			}
		}
	}
	return number{}
}

func operate(op any, x, y number) number {
	if !x.known || !y.known || x.rough && (y != exactly(0) || op == token.ADD) || y.rough && (x != exactly(0) || op == token.ADD) {
		return number{}
	}
	switch op {
	case token.EQL:
		return truth(x.n == y.n)
	case token.LSS:
		return truth(x.n < y.n)
	case token.LEQ:
		return truth(x.n <= y.n)
	case token.LAND:
		return truth(x.n != 0 && y.n != 0)
	case token.ADD:
		return exactly(x.n + y.n)
	}
	return number{}
}
