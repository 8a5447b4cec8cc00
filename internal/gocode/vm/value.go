package vm

import "math"

// A Value is one cell. Structs, arrays, tuples and complex numbers are runs of
// cells; everything else is one, and every zero value is all zero.
//
//	                N                  Ref         Aux
//	bool, number    the bits
//	string          its hash
//	pointer         offset             object      in an unsafe.Pointer, the type pointed to
//	slice           offset and length  array       capacity
//	map, channel                       object
//	function                           variables   the function's number
//	interface       the value, or a box for it     the type's number
//
// Cells say which of them are references, so the heap is traced without types.
//
// A number has a Ref if it is not plain: it is a reading of the clock (clock.go), a
// random number (random.go), countless (counter.go) or an address (unsafe.go). See inexact.go.
type Value struct {
	N   uint64
	Ref Ref
	Aux uint32
}

// A Ref names an object; 0 is nil.
type Ref uint32

const (
	static Ref = 1 << 31 // set in the Ref of a static object
	// instant is the Ref of a number that a state holds relative to the clock.
	instant = static
)

// dynamic reports whether the Ref is of an object that is not static.
func (r Ref) dynamic() bool { return int32(r) > 0 }

func integer(n int) Value   { return Value{N: uint64(n)} }
func float(f float64) Value { return Value{N: math.Float64bits(f)} }

func boolean(b bool) Value {
	if b {
		return Value{N: 1}
	}
	return Value{}
}

func slice(array Ref, offset, length, capacity int) Value {
	return Value{N: uint64(offset) | uint64(length)<<32, Ref: array, Aux: uint32(capacity)}
}

func (v Value) float() float64 { return math.Float64frombits(v.N) }
func (v Value) offset() int    { return int(uint32(v.N)) }
func (v Value) length() int    { return int(v.N >> 32) }
func (v Value) capacity() int  { return int(v.Aux) }
