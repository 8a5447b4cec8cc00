package vm

import (
	"cmp"
	"fmt"
	"go/token"
	"slices"
)

// A random number refers to a term: a draw, which stands for every value in a range,
// or an operation on terms and plain numbers. Nothing is chosen until a comparison
// or an exact value depends on it. Then the draw's range is split, and the machine
// chooses a part. So every path is one that some numbers take, and all numbers take
// some path, unless a range is too wide to go through and only a few are Sampled.
//
// The cells of a term begin with its operator, whose Aux is the type of the result.
const (
	termOperator = iota
	termLeft
	termRight
	termSize // its N counts the operations, and its Aux is the type of the right operand, or of one converted
)

// Those of a draw go on so. It stands for least, least+stride and so on, to last strides.
const (
	drawLeast = 1 + iota
	drawStride
	drawLast
	drawSplits // its Aux says that values were left out; see duration.go
)

// The operators, beside Go's own.
const (
	drawn     = token.ILLEGAL
	converted = token.TYPE
)

// enumerable is how many values a draw may have for each to be tried.
const enumerable = 1024

// A drawRange is the values of a draw.
type drawRange struct{ least, stride, last uint64 }

func (r drawRange) at(i uint64) uint64      { return r.least + i*r.stride }
func (r drawRange) only(i uint64) drawRange { return drawRange{r.at(i), 1, 0} }
func (r drawRange) upTo(i uint64) drawRange { return drawRange{r.least, r.stride, i} }
func (r drawRange) from(i uint64) drawRange { return drawRange{r.at(i), r.stride, r.last - i} }

func (r drawRange) String() string {
	switch {
	case r.last == 0:
		return fmt.Sprint(r.least)
	case r.stride == 1:
		return fmt.Sprintf("from %d to %d", r.least, r.at(r.last))
	}
	return fmt.Sprintf("%d plus a multiple of %d", r.least, r.stride)
}

// undecided is the host's panic by which an instruction asks for a choice. It runs
// again when each draw has been narrowed to its range in one of the ways.
type undecided struct {
	draws   []Ref
	ways    [][]drawRange
	sampled bool
	cut     bool // see duration.go
}

func splitting(draw Ref, parts ...drawRange) undecided {
	return undecided{draws: []Ref{draw}, ways: slices.Collect(slices.Chunk(parts, 1))}
}

func (m *Machine) narrow(u undecided) {
	way, ok := m.choose(len(u.ways))
	if !ok {
		return
	}
	m.outcome.Sampled = m.outcome.Sampled || u.sampled
	m.serial += uint32(boolean(u.sampled).N) // so that the next sample is another
	for i, draw := range u.draws {
		r := u.ways[way][i]
		m.witnessChoice("a random number is", r)
		splits := m.object(draw).cells[drawSplits].N + 1
		if r.last < enumerable {
			splits = 0
		}
		m.write(draw, drawLeast, []Value{{N: r.least}, {N: r.stride}, {N: r.last}, {N: splits, Aux: uint32(boolean(u.cut).N)}})
	}
	m.pc--
	m.first = false
}

func (m *Machine) draw(most uint64) Value {
	return Value{Ref: m.box(randomSite, []Value{drawStride: {N: 1}, drawLast: {N: most}, drawSplits: {}})}
}

func (m *Machine) isRandom(v Value) bool {
	return v.Ref != 0 && v.Ref != instant && m.object(v.Ref).site == randomSite
}

func (m *Machine) operator(term Ref) token.Token {
	return token.Token(m.object(term).cells[termOperator].N)
}

func (m *Machine) rangeOf(draw Ref) drawRange {
	cells := m.object(draw).cells
	return drawRange{cells[drawLeast].N, cells[drawStride].N, cells[drawLast].N}
}

// settled returns a random number that has only one value left as that value. Text
// that nobody reads can make do with an example.
func (m *Machine) settled(v Value) Value {
	if !m.isRandom(v) {
		return v
	}
	if m.g.flags&muted != 0 {
		return m.example(v)
	}
	if m.isCut(v) {
		m.require(durationsAreUsed)
	}
	if s := m.spanOf(v, m.rangeOf); s.low == s.high {
		return s.low
	}
	return v
}

func (m *Machine) example(v Value) Value {
	return m.spanOf(v, func(draw Ref) drawRange { return m.rangeOf(draw).only(0) }).low
}

func (m *Machine) sizeOfTerm(v Value) uint64 {
	if v.Ref == 0 || m.operator(v.Ref) == drawn {
		return 0
	}
	return m.object(v.Ref).cells[termSize].N
}

func (m *Machine) newTerm(op token.Token, t, operand *Type, a, b Value) Value {
	const largest = 200
	size := 1 + m.sizeOfTerm(a) + m.sizeOfTerm(b)
	if size > largest {
		m.exact(a)
		m.exact(b)
	}
	term := []Value{{N: uint64(op), Aux: t.number}, {N: a.N, Ref: a.Ref}, {N: b.N, Ref: b.Ref}, {N: size, Aux: operand.number}}
	return m.settled(Value{Ref: m.box(randomSite, term)})
}

// combine is arithmetic on numbers of which one is random, and the other random or plain.
func (m *Machine) combine(op token.Token, t, right *Type, a, b Value) Value {
	switch {
	case op == token.SHL || op == token.SHR:
		b = m.exact(b)
		t.shift(op, 0, b.N, right.signed) // which may panic
	case t.isInteger() && (op == token.QUO || op == token.REM) && m.inexactEqual(t, b, Value{}):
		panic(divideByZero)
	case a.Ref == b.Ref && (op == token.SUB || op == token.XOR):
		return Value{}
	}
	return m.newTerm(op, t, right, a, b)
}

// convertRandom keeps a term whose values all fit the new type.
func (m *Machine) convertRandom(to, from *Type, v Value) Value {
	s := m.spanOf(v, m.rangeOf)
	if to.isInteger() && from.isInteger() && to.holds(from.big(s.low)) && to.holds(from.big(s.high)) {
		return v
	}
	return m.newTerm(converted, to, from, v, Value{})
}

// termsIn appends v's term and all that it is made of, each once.
func (m *Machine) termsIn(terms []Ref, v Value) []Ref {
	if v.Ref == 0 || slices.Contains(terms, v.Ref) {
		return terms
	}
	terms = append(terms, v.Ref)
	if m.operator(v.Ref) == drawn {
		return terms
	}
	cells := m.object(v.Ref).cells
	return m.termsIn(m.termsIn(terms, cells[termLeft]), cells[termRight])
}

// openDraws returns the draws among terms that have several values, those with the fewest first.
func (m *Machine) openDraws(terms []Ref) []Ref {
	draws := slices.DeleteFunc(slices.Clone(terms), func(term Ref) bool { return m.operator(term) != drawn || m.rangeOf(term).last == 0 })
	slices.SortStableFunc(draws, func(a, b Ref) int { return cmp.Compare(m.rangeOf(a).last, m.rangeOf(b).last) })
	return draws
}

func (m *Machine) exactRandom(v Value) Value {
	if v = m.settled(v); v.Ref == 0 {
		return v
	}
	terms := m.termsIn(nil, v)
	m.splitByRemainder(terms)
	if s := m.spanOf(v, m.rangeOf); s.isNarrow() {
		// Its few values may each come of a long run of a wide draw's.
		m.splitAtBoundary(terms, func(ranges func(Ref) drawRange) bool {
			s := m.spanOf(v, ranges)
			return s.low == s.high
		}, enumerable)
	}
	panic(m.eachOrSome(m.openDraws(terms)[0]))
}

// decide answers a question about two numbers. The test sees bounds on them, and
// says whether those decide it.
func (m *Machine) decide(a, b Value, test func(x, y span) (holds, decided bool)) bool {
	ask := func(ranges func(Ref) drawRange) (holds, decided bool) {
		return test(m.spanOf(a, ranges), m.spanOf(b, ranges))
	}
	if holds, decided := ask(m.rangeOf); decided {
		return holds
	}
	terms := m.termsIn(m.termsIn(nil, a), b)
	m.splitByRemainder(terms)
	const mostSplits = 32 // a hash of a draw would go on being split for ever
	m.splitAtBoundary(terms, func(ranges func(Ref) drawRange) bool {
		_, decided := ask(ranges)
		return decided
	}, mostSplits)
	panic(m.eachOrSome(m.openDraws(terms)[0]))
}

// splitAtBoundary asks for a split if the first so many values of a draw are enough.
func (m *Machine) splitAtBoundary(terms []Ref, enough func(ranges func(Ref) drawRange) bool, mostSplits uint64) {
	for _, draw := range m.openDraws(terms) {
		whole := m.rangeOf(draw)
		upTo := func(i uint64) func(Ref) drawRange {
			return func(other Ref) drawRange {
				if other == draw {
					return whole.upTo(i)
				}
				return m.rangeOf(other)
			}
		}
		if m.object(draw).cells[drawSplits].N >= mostSplits || !enough(upTo(0)) {
			continue
		}
		good := uint64(0)
		for bad := whole.last; bad-good > 1; {
			if middle := good + (bad-good)/2; enough(upTo(middle)) {
				good = middle
			} else {
				bad = middle
			}
		}
		// A boundary after a few values of very many is that of bits that change all the time.
		if m.object(draw).cells[drawSplits].N < 2 || good >= whole.last/(4*enumerable) || whole.last < enumerable {
			panic(splitting(draw, whole.upTo(good), whole.from(good+1)))
		}
	}
}

// splitByRemainder asks for a split if a term takes a small remainder of a draw.
func (m *Machine) splitByRemainder(terms []Ref) {
	for _, term := range terms {
		draw, modulus := m.asRemainder(term)
		if modulus == 0 || modulus > enumerable {
			continue
		}
		whole := m.rangeOf(draw)
		if whole.stride%modulus == 0 || whole.last < modulus {
			continue
		}
		parts := make([]drawRange, modulus)
		for i := range modulus {
			parts[i] = drawRange{whole.at(i), whole.stride * modulus, (whole.last - i) / modulus}
		}
		panic(splitting(draw, parts...))
	}
}

// asRemainder returns the modulus of a term such as draw%3 or draw&7, or 0.
func (m *Machine) asRemainder(term Ref) (draw Ref, modulus uint64) {
	op := m.operator(term)
	if op != token.REM && op != token.AND {
		return 0, 0
	}
	left := m.object(term).cells[termLeft]
	right := m.object(term).cells[termRight]
	switch {
	case left.Ref == 0 || m.operator(left.Ref) != drawn || right.Ref != 0 || int64(right.N) <= 0:
		return 0, 0
	case op == token.REM:
		return left.Ref, right.N
	case right.N&(right.N+1) == 0:
		return left.Ref, right.N + 1
	}
	return 0, 0
}

func (m *Machine) eachOrSome(draw Ref) undecided {
	whole := m.rangeOf(draw)
	if whole.last >= enumerable {
		u := splitting(draw, whole.only(mix(mix(uint64(m.serial), uint64(m.pc)), whole.last)%whole.last), whole.only(0), whole.only(whole.last))
		u.sampled = true
		return u
	}
	parts := make([]drawRange, whole.last+1)
	for i := range parts {
		parts[i] = whole.only(uint64(i))
	}
	return splitting(draw, parts...)
}
