package flow

import (
	"go/constant"
	"go/token"
	"go/types"
	"runtime"
)

var sizes = types.SizesFor("gc", runtime.GOARCH)

func has(t types.Type, property types.BasicInfo) bool {
	if t == nil {
		return false
	}
	basic, ok := t.Underlying().(*types.Basic)
	return ok && basic.Info()&property != 0
}

func isString(t types.Type) bool { return has(t, types.IsString) }

func isFloat(t types.Type) bool { return has(t, types.IsFloat|types.IsComplex) }

// IsInteger reports whether t is a single integer.
func (t *Term) IsInteger() bool { return !t.Many && has(t.Type, types.IsInteger) }

// IsUnsigned reports whether t is a single unsigned integer.
func (t *Term) IsUnsigned() bool { return !t.Many && has(t.Type, types.IsUnsigned) }

// IsExact reports whether t is a single integer, string or truth value. Two of those that
// are == cannot be told apart.
func (t *Term) IsExact() bool {
	return !t.Many && has(t.Type, types.IsInteger|types.IsString|types.IsBoolean)
}

// Bits returns the size of an integer.
func (t *Term) Bits() uint { return bitsOf(t.Type) }

// HasEmptyElements reports whether t is a slice whose elements take no memory.
func (t *Term) HasEmptyElements() bool {
	return Is[*types.Slice](t) && sizes.Sizeof(t.Type.Underlying().(*types.Slice).Elem()) == 0
}

func bitsOf(t types.Type) uint { return 8 * uint(sizes.Sizeof(types.Default(t))) }

func stringOf(t *Term) string { return constant.StringVal(t.Value()) }

// Constant returns a constant of the given type.
func (g *Graph) Constant(t types.Type, v constant.Value) *Term {
	if has(t, types.IsInteger) {
		v = wrap(constant.ToInt(v), t)
	}
	c := g.unique(Const, Shape{Type: types.Default(t)}, v)
	c.settled = true
	return c
}

// Int returns a constant of type int.
func (g *Graph) Int(n int64) *Term { return g.Constant(integer.Type, constant.MakeInt64(n)) }

// Bool returns true or false.
func (g *Graph) Bool(b bool) *Term { return g.Constant(boolean.Type, constant.MakeBool(b)) }

// Zero returns the zero value of a shape.
func (g *Graph) Zero(s Shape) *Term {
	switch {
	case s.Many:
	case has(s.Type, types.IsBoolean):
		return g.Constant(s.Type, constant.MakeBool(false))
	case has(s.Type, types.IsString):
		return g.Constant(s.Type, constant.MakeString(""))
	case has(s.Type, types.IsNumeric):
		return g.Constant(s.Type, constant.MakeInt64(0))
	}
	c := g.unique(Const, s, nil)
	c.settled = true
	return c
}

// wrap brings an integer into the range of its type, as overflow does.
func wrap(v constant.Value, t types.Type) constant.Value {
	if n, small := constant.Int64Val(v); small && 0 <= n && n < 128 {
		return v
	}
	one := constant.MakeInt64(1)
	modulus := constant.Shift(one, token.SHL, bitsOf(t))
	v = constant.BinaryOp(v, token.AND, constant.BinaryOp(modulus, token.SUB, one))
	if !has(t, types.IsUnsigned) && constant.Compare(v, token.GEQ, constant.Shift(modulus, token.SHR, 1)) {
		return constant.BinaryOp(v, token.SUB, modulus)
	}
	return v
}

// fold works out an operation on integers, strings and truth values, or returns nil.
func (g *Graph) fold(op Op, shape Shape, aux any, args []*Term) *Term {
	if op == Binary {
		if simple := g.identity(aux.(token.Token), args[0], args[1]); simple != nil {
			return simple
		}
	}
	if op == Convert && args[0].IsInteger() && args[0].Type.Underlying() == shape.Type.Underlying() {
		return args[0]
	}
	for _, arg := range args {
		if arg.Value() == nil || !arg.IsExact() {
			return nil
		}
	}
	x, y := args[0].Value(), args[len(args)-1].Value()
	switch op {
	case Outside:
		return g.Bool(constant.Sign(x) < 0 || constant.Compare(x, token.GEQ, y))
	case Min, Max:
		if constant.Compare(x, token.LSS, y) == (op == Min) {
			return args[0]
		}
		return args[1]
	case Convert:
		if has(shape.Type, types.IsInteger) {
			return g.Constant(shape.Type, x)
		}
	case Unary:
		return g.Constant(shape.Type, constant.UnaryOp(aux.(token.Token), x, 0))
	case Binary:
		if v := binaryOp(aux.(token.Token), x, y); v != nil {
			return g.Constant(shape.Type, v)
		}
	}
	return nil
}

func binaryOp(op token.Token, x, y constant.Value) constant.Value {
	switch op {
	case token.EQL, token.NEQ, token.LSS, token.LEQ, token.GTR, token.GEQ:
		return constant.MakeBool(constant.Compare(x, op, y))
	case token.SHL, token.SHR:
		if count, small := constant.Uint64Val(y); small && constant.Sign(y) >= 0 {
			return constant.Shift(x, op, uint(min(count, 64)))
		}
		return nil
	case token.QUO, token.REM:
		if constant.Sign(y) == 0 {
			return nil
		}
		if op == token.QUO {
			op = token.QUO_ASSIGN // which package constant takes for the division of integers
		}
	}
	return constant.BinaryOp(x, op, y)
}

// identity applies the laws that need only one constant, or none.
func (g *Graph) identity(op token.Token, x, y *Term) *Term {
	n, isInt := y.Int()
	switch {
	case isInt && n == 0 && x.IsInteger() && (op == token.ADD || op == token.SUB):
		return x
	case op == token.ADD && x == g.Int(0):
		return y
	case x == y && x.IsExact() && (op == token.EQL || op == token.NEQ):
		return g.Bool(op == token.EQL)
	case op == token.LAND:
		return both(x, y, true)
	case op == token.LOR:
		return both(x, y, false)
	case op == token.EQL && x.Op == Box && y.Op == Box && Distinct(x, y):
		return g.Bool(false)
	case op == token.EQL && x == y && x.Op == Box && IsLiteral(x):
		return g.Bool(true)
	}
	return nil
}

// both simplifies && and ||, given the value that changes nothing.
func both(x, y *Term, neutral bool) *Term {
	for range 2 {
		if value, known := x.Bool(); known {
			if value == neutral {
				return y
			}
			return x
		}
		x, y = y, x
	}
	return nil
}

// IsLiteral reports whether t is a constant integer, string or truth value, or a box of such.
func IsLiteral(t *Term) bool {
	if t.Op != Box {
		return t.Op == Const && (t.IsExact() || t.IsZero())
	}
	for _, leaf := range t.Args {
		if !IsLiteral(leaf) {
			return false
		}
	}
	return true
}

// Distinct reports whether two values are sure to differ, by their types or by constants in them.
func Distinct(x, y *Term) bool {
	switch {
	case x.Value() != nil && y.Value() != nil:
		return x.IsExact() && y.IsExact() && (x.Value().Kind() != y.Value().Kind() || constant.Compare(x.Value(), token.NEQ, y.Value()))
	case x.Op != Box || y.Op != Box:
		return x.Op == Box && y.IsZero() || y.Op == Box && x.IsZero()
	case !types.Identical(BoxedType(x), BoxedType(y)):
		return true
	}
	for i := range x.Args {
		if Distinct(x.Args[i], y.Args[i]) {
			return true
		}
	}
	return false
}
