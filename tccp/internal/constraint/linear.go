package constraint

import (
	"math/big"
	"slices"
	"strconv"
)

// A linear is a sum of multiples of variables, and a constant. Neither it nor
// its rationals change once made.
type linear struct {
	parts    []part // by variable; no factor is zero
	constant *big.Rat
}

type part struct {
	v      Var
	factor *big.Rat
}

var (
	zero     = new(big.Rat)
	one      = big.NewRat(1, 1)
	minusOne = big.NewRat(-1, 1)
)

func constant(r *big.Rat) linear { return linear{constant: r} }
func variable(v Var) linear      { return linear{[]part{{v, one}}, zero} }

func product(a, b *big.Rat) *big.Rat {
	switch {
	case a == one || b.Sign() == 0:
		return b
	case b == one || a.Sign() == 0:
		return a
	case a.IsInt() && b.IsInt():
		result := new(big.Rat)
		result.Num().Mul(a.Num(), b.Num())
		return result
	}
	return new(big.Rat).Mul(a, b)
}

func total(a, b *big.Rat) *big.Rat {
	switch {
	case a.Sign() == 0:
		return b
	case b.Sign() == 0:
		return a
	case a.IsInt() && b.IsInt():
		sum := new(big.Rat) // Rat.Add would multiply by both denominators
		sum.Num().Add(a.Num(), b.Num())
		return sum
	}
	return new(big.Rat).Add(a, b)
}

func negative(a *big.Rat) *big.Rat    { return new(big.Rat).Neg(a) }
func quotient(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }

func (l linear) isConstant() bool { return len(l.parts) == 0 }
func (l linear) isZero() bool     { return l.isConstant() && l.constant.Sign() == 0 }

// isVariable reports whether l is just its first variable.
func (l linear) isVariable() bool {
	return len(l.parts) == 1 && l.constant.Sign() == 0 && (l.parts[0].factor == one || l.parts[0].factor.Cmp(one) == 0)
}

func (l linear) factor(v Var) *big.Rat {
	if i, found := slices.BinarySearchFunc(l.parts, v, func(p part, v Var) int { return int(p.v) - int(v) }); found {
		return l.parts[i].factor
	}
	return zero
}

// find returns the first variable of l that passes the test.
func (l linear) find(test func(Var) bool) (Var, bool) {
	for _, p := range l.parts {
		if test(p.v) {
			return p.v, true
		}
	}
	return 0, false
}

// plus returns l + k·m.
func (l linear) plus(k *big.Rat, m linear) linear {
	if k.Sign() == 0 {
		return l
	}
	parts, rest := make([]part, 0, len(l.parts)+len(m.parts)), l.parts
	for _, p := range m.parts {
		for len(rest) > 0 && rest[0].v < p.v {
			parts, rest = append(parts, rest[0]), rest[1:]
		}
		factor := product(k, p.factor)
		if len(rest) > 0 && rest[0].v == p.v {
			factor, rest = total(factor, rest[0].factor), rest[1:]
		}
		if factor.Sign() != 0 {
			parts = append(parts, part{p.v, factor})
		}
	}
	return linear{append(parts, rest...), total(l.constant, product(k, m.constant))}
}

func (l linear) minus(m linear) linear   { return l.plus(minusOne, m) }
func (l linear) times(k *big.Rat) linear { return constant(zero).plus(k, l) }

// without returns l plus the multiple of m that cancels v, which m must have.
func (l linear) without(v Var, m linear) linear {
	factor := l.factor(v)
	if factor.Sign() == 0 {
		return l
	}
	return l.plus(negative(quotient(factor, m.factor(v))), m)
}

// solved returns what v equals if l is zero.
func (l linear) solved(v Var) linear { return variable(v).without(v, l) }

// dot is the inner product of the factors.
func (l linear) dot(m linear) *big.Rat {
	sum := zero
	for _, p := range l.parts {
		sum = total(sum, product(p.factor, m.factor(p.v)))
	}
	return sum
}

// key is equal for equal sums.
func (l linear) key() string {
	text := []byte(l.constant.RatString())
	for _, p := range l.parts {
		text = strconv.AppendInt(append(text, ' '), int64(p.v), 10)
		text = append(append(text, '*'), p.factor.RatString()...)
	}
	return string(text)
}

// term writes l as an arithmetic term.
func (l linear) term() Term {
	var sum Term
	for _, p := range l.parts {
		sum = addMultiple(sum, p.factor, p.v)
	}
	switch {
	case sum == nil:
		return Number{l.constant}
	case l.constant.Sign() > 0:
		return Operation("+", sum, Number{l.constant})
	case l.constant.Sign() < 0:
		return Operation("-", sum, Number{negative(l.constant)})
	}
	return sum
}

func addMultiple(sum Term, factor *big.Rat, v Var) Term {
	operator := "+"
	if factor.Sign() < 0 && sum != nil {
		operator, factor = "-", negative(factor)
	}
	var multiple Term = v
	if factor.Cmp(one) != 0 {
		multiple = Operation("*", Number{factor}, v)
	}
	if sum == nil {
		return multiple
	}
	return Operation(operator, sum, multiple)
}

// maxBits bounds a product. Squaring at every tick would otherwise fill the
// memory within a minute.
const maxBits = 1 << 16

// apply computes an arithmetic operation, or says why the result is not linear.
func apply(operator string, operands []linear) (linear, error) {
	if len(operands) == 1 {
		return operands[0].times(minusOne), nil
	}
	a, b := operands[0], operands[1]
	switch {
	case operator == "+":
		return a.plus(one, b), nil
	case operator == "-":
		return a.minus(b), nil
	case a.bits()+b.bits() > maxBits:
		return linear{}, ErrTooLarge
	case operator == "*" && a.isConstant():
		return b.times(a.constant), nil
	case !b.isConstant():
		return linear{}, ErrNonlinear
	case operator == "*":
		return a.times(b.constant), nil
	case b.isZero():
		return linear{}, ErrDivisionByZero
	}
	return a.times(quotient(one, b.constant)), nil
}

func (l linear) bits() int {
	most := l.constant.Num().BitLen() + l.constant.Denom().BitLen()
	for _, p := range l.parts {
		most = max(most, p.factor.Num().BitLen()+p.factor.Denom().BitLen())
	}
	return most
}

// Fold works out the arithmetic in t that has only numbers as operands.
func Fold(t Term) Term {
	c, ok := t.(*Compound)
	if !ok {
		return t
	}
	if c = c.mapArgs(Fold); !c.Arithmetic {
		return c
	}
	operands := make([]linear, len(c.Args))
	for i, arg := range c.Args {
		n, ok := arg.(Number)
		if !ok {
			return c
		}
		operands[i] = constant(n.Rat)
	}
	if result, err := apply(c.Functor, operands); err == nil {
		return Number{result.constant}
	}
	return c
}
