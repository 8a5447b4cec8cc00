package prover

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// neverFails reports whether a check cannot be the first to fail.
func (c *control) neverFails(check *flow.Term) bool {
	fails := check.Args[0]
	if value, known := fails.Bool(); known {
		return !value
	}
	wanted := withFact(nil, fails, false, nil)
	facts := c.passedAt(check.Home)
	for f := facts; f != nil; f = f.next {
		if f.cond == wanted.cond && f.holds == wanted.holds {
			return true
		}
	}
	b := c.newBounds()
	if fails.Aux == token.LAND && fails.Args[0].Op == flow.Outside { // a count
		fails = fails.Args[0]
	}
	switch {
	case fails.Op == flow.IsNil:
		return c.isSet(fails.Args[0], facts, maxJoins)
	case fails.Op == flow.Outside:
		return b.atMost(nil, fails.Args[0], 0, facts) && b.atMost(fails.Args[0], fails.Args[1], -1, facts)
	case fails.Aux == token.LAND: // a mutex
		return !c.mayHold(fails, check.Home.Block)
	case fails.Aux == token.EQL: // a divisor
		return b.atMost(fails.Args[1], fails.Args[0], -1, facts)
	case fails.Aux == token.LSS: // a shift
		return b.atMost(fails.Args[1], fails.Args[0], 0, facts)
	}
	return false
}

// neverNil reports whether a reference that comes from outside the graph cannot be nil.
func (c *control) neverNil(t *flow.Term) bool {
	var cells []*pointsto.Cell
	switch t.Op {
	case flow.Param:
		input := t.Aux.(flow.Input)
		return c.Sets.ValueNeverNil(c.Top, input.Value, input.Leaf)
	case flow.Load:
		cells = t.Args[1].Cells
	case flow.Binding, flow.Unbox:
		component := t.Aux.(flow.Component)
		for _, cell := range t.Args[0].Cells {
			if cell.Object.Fn == component.Fn {
				cells = append(cells, cell.At(component.Leaf))
			}
		}
	}
	return len(cells) > 0 && !slices.ContainsFunc(cells, func(cell *pointsto.Cell) bool { return !c.Sets.NeverNil(cell) })
}

// withinLength reports whether a slice expression cannot reach past the length of its operand.
// The checks that follow it at once count too: if one fails, what was seen does not matter.
func (c *control) withinLength(r *flow.Reslice) bool {
	last := r.Block
	for len(last.Succs) == 1 && len(last.Succs[0].Preds) == 1 && !slices.ContainsFunc(last.Sinks, isOutcome) {
		last = last.Succs[0]
	}
	facts := c.factsAt(r.Block)
	for b := last; b != nil; b = b.Idom {
		for _, sink := range b.Sinks {
			if isOutcome(sink) && r.Before(sink.Home) {
				break
			}
			if bound, isSlice := sink.At.Instr.(*ssa.Slice); sink.Aux == flow.Check && (!isSlice || bound.High == nil) {
				facts = withFact(facts, sink.Args[0], false, b)
			}
		}
	}
	return c.newBounds().atMost(c.Settle(r.High), c.Len(c.Settle(r.Of)), 0, facts)
}

// endsBy reports whether x[:i] ends at or before an index. The slice has been made, so i is too small to overflow.
func (c *control) endsBy(slice, index *flow.Term) bool {
	end, i := linear(slice.Args[2])
	other, j := linear(index)
	return end == other && i <= j || c.newBounds().atMost(slice.Args[2], index, 0, nil)
}

func isOutcome(sink *flow.Term) bool { return sink.Aux != flow.Check }

// linear takes an integer apart into a term and a constant that is added to it. The term is nil
// for a constant. The sum may overflow.
func linear(t *flow.Term) (base *flow.Term, offset int64) {
	for t != nil {
		if n, constant := t.Int(); constant && -maxStart <= n && n <= maxStart {
			return nil, offset + n
		}
		if !t.IsInteger() || t.IsUnsigned() || t.Bits() < 64 && t.Type.Underlying().String() != "int" {
			break
		}
		if t.Op == flow.Convert && t.Args[0].IsInteger() && t.Args[0].Bits() < t.Bits() {
			return t.Args[0], offset
		}
		if t.Op != flow.Binary || t.Aux != token.ADD && t.Aux != token.SUB {
			break
		}
		n, constant := t.Args[1].Int()
		if !constant || n > maxStep || n < -maxStep {
			break
		}
		if t.Aux == token.SUB {
			n = -n
		}
		offset += n
		t = t.Args[0]
	}
	return t, offset
}

// bounds proves inequalities between two integers, by a search like that of Bodík, Gupta and Sarkar's ABCD.
type bounds struct {
	*control
	steps int
	// assumed has the claims that are being proved by induction over a join, and tried those by other means.
	assumed map[[2]*flow.Term]int64
	tried   map[[2]*flow.Term]bool
}

const maxBoundSteps = 400

func (c *control) newBounds() *bounds {
	return &bounds{control: c, assumed: map[[2]*flow.Term]int64{}, tried: map[[2]*flow.Term]bool{}}
}

// atMost reports whether x <= y + k, given some facts. A nil term is 0.
func (b *bounds) atMost(x, y *flow.Term, k int64, facts *fact) bool {
	x, i := b.exactly(x, facts)
	y, j := b.exactly(y, facts)
	k += j - i
	pair := [2]*flow.Term{x, y}
	if x == y {
		return k >= 0
	}
	if assumed, ok := b.assumed[pair]; ok && assumed <= k {
		return true
	}
	b.steps++
	if b.tried[pair] || b.steps > maxBoundSteps {
		return false
	}
	b.tried[pair] = true
	proved := b.byUpperBound(x, y, k, facts) || b.byLowerBound(x, y, k, facts) || b.byFacts(x, y, k, facts)
	delete(b.tried, pair)
	return proved || b.byInduction(x, y, k)
}

func (b *bounds) byUpperBound(x, y *flow.Term, k int64, facts *fact) bool {
	if x == nil || len(x.Args) == 0 {
		return false
	}
	p, q := x.Args[0], x.Args[len(x.Args)-1]
	natural := func(t *flow.Term) bool { return b.atMost(nil, t, 0, facts) }
	switch {
	case x.Op == flow.Min:
		return b.atMost(p, y, k, facts) || b.atMost(q, y, k, facts)
	case x.Op == flow.Max:
		return b.atMost(p, y, k, facts) && b.atMost(q, y, k, facts)
	case x.Op != flow.Binary:
		return false
	case x.Aux == token.REM:
		return natural(q) && b.atMost(q, y, k+1, facts)
	case x.Aux == token.AND:
		return natural(q) && b.atMost(q, y, k, facts)
	case x.Aux == token.SUB && !x.IsUnsigned(), x.Aux == token.QUO, x.Aux == token.SHR:
		return natural(q) && natural(p) && b.atMost(p, y, k, facts)
	}
	return false
}

func (b *bounds) byLowerBound(x, y *flow.Term, k int64, facts *fact) bool {
	if y == nil {
		return false
	}
	if (y.Op == flow.Len || y.Op == flow.Cap || y.IsUnsigned()) && b.atMost(x, nil, k, facts) {
		return true
	}
	if len(y.Args) == 0 {
		return false
	}
	p, q := y.Args[0], y.Args[len(y.Args)-1]
	natural := func(t *flow.Term) bool { return b.atMost(nil, t, 0, facts) }
	switch {
	case y.Op == flow.Cap:
		return b.atMost(x, b.Len(p), k, facts)
	case y.Op == flow.Max:
		return b.atMost(x, p, k, facts) || b.atMost(x, q, k, facts)
	case y.Op == flow.Min:
		return b.atMost(x, p, k, facts) && b.atMost(x, q, k, facts)
	case y.Op != flow.Binary:
		return false
	case y.Aux == token.ADD && b.isModest(y):
		return natural(q) && b.atMost(x, p, k, facts) || natural(p) && b.atMost(x, q, k, facts)
	case y.Aux == token.SUB && x == nil && !y.IsUnsigned():
		return natural(q) && b.atMost(q, p, k, facts)
	case y.Aux == token.REM, y.Aux == token.QUO, y.Aux == token.SHR:
		return natural(p) && (y.Aux != token.QUO || natural(q)) && b.atMost(x, nil, k, facts)
	case y.Aux == token.AND:
		return natural(q) && b.atMost(x, nil, k, facts)
	}
	return false
}

func (b *bounds) byFacts(x, y *flow.Term, k int64, facts *fact) bool {
	// given tries the fact that p <= q + d.
	given := func(p, q *flow.Term, d int64) bool {
		p, i := b.exactly(p, facts)
		q, j := b.exactly(q, facts)
		d += j - i
		return p == x && x != nil && b.atMost(q, y, k-d, facts) || q == y && y != nil && b.atMost(x, p, k-d, facts)
	}
	for f := facts; f != nil; f = f.next {
		if f.cond.Op != flow.Binary && f.cond.Op != flow.Outside || !f.cond.Args[0].IsInteger() {
			continue
		}
		p, q := f.cond.Args[0], f.cond.Args[1]
		var proved bool
		switch op := f.cond.Aux; {
		case f.cond.Op == flow.Outside:
			proved = !f.holds && (given(p, q, -1) || given(nil, p, 0))
		case op == token.LSS && f.holds:
			proved = given(p, q, -1)
		case op == token.LSS:
			proved = given(q, p, 0)
		case op == token.LEQ && f.holds:
			proved = given(p, q, 0)
		case op == token.LEQ:
			proved = given(q, p, -1)
		case op == token.EQL && f.holds:
			proved = given(p, q, 0) || given(q, p, 0)
		case op == token.EQL:
			n, constant := q.Int()
			proved = constant && n == 0 && p.Op == flow.Len && given(q, p, -1)
		}
		if proved {
			return true
		}
	}
	return false
}

// byInduction proves the claim on each way into the later of its terms' homes.
func (b *bounds) byInduction(x, y *flow.Term, k int64) bool {
	later := x
	if x == nil || y != nil && (x.Home.Before(y.Home) || x.Home == y.Home && x.Incoming == nil) {
		later = y
	}
	pair := [2]*flow.Term{x, y}
	if _, again := b.assumed[pair]; again || later.Incoming == nil {
		return false
	}
	b.assumed[pair] = k
	defer delete(b.assumed, pair)
	tried := b.tried
	b.tried = map[[2]*flow.Term]bool{}
	defer func() { b.tried = tried }()
	join := later.Home.Block
	for i, pred := range join.Preds {
		if !b.atMost(b.onWay(x, join, i), b.onWay(y, join, i), k, b.factsAt(pred)) {
			return false
		}
	}
	return true
}

func (c *control) onWay(t *flow.Term, join *flow.Block, way int) *flow.Term {
	if t == nil {
		return nil
	}
	return c.Translate(t, join, way)
}
