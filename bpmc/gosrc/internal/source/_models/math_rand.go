package rand

import "machine"

// Every random number is a choice, whatever the seed.
type Rand struct{}

var global Rand

// widest is the largest range whose every number is tried. A number from a
// larger one is unknown, like a reading of the clock.
const widest = 1024

func below[N ~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr](n N) N {
	switch {
	case machine.IsUnknown(n):
	case n <= 0:
		panic("invalid argument to a function of package rand")
	case uint64(n) <= widest:
		return N(machine.Choose(int(n)))
	}
	return machine.Draw[N]()
}

func New(Source) *Rand { return &Rand{} }

func (*Rand) Shuffle(n int, swap func(i, j int)) {
	for i := n - 1; i > 0; i-- {
		swap(i, below(i+1))
	}
}

func (r *Rand) Perm(n int) []int {
	p := make([]int, n)
	for i := range p {
		p[i] = i
	}
	r.Shuffle(n, func(i, j int) { p[i], p[j] = p[j], p[i] })
	return p
}

func Shuffle(n int, swap func(i, j int)) { global.Shuffle(n, swap) }
func Perm(n int) []int                   { return global.Perm(n) }

func Intn(n int) int       { return below(n) }
func Int31n(n int32) int32 { return below(n) }
func Int63n(n int64) int64 { return below(n) }
func Int31() int32         { return machine.Draw[int32]() }
func Int63() int64         { return machine.Draw[int64]() }
func Int() int             { return machine.Draw[int]() }
func Uint32() uint32       { return machine.Draw[uint32]() }
func Uint64() uint64       { return machine.Draw[uint64]() }
func Float32() float32     { return machine.Draw[float32]() }
func Float64() float64     { return machine.Draw[float64]() }
func NormFloat64() float64 { return -machine.Draw[float64]() }
func ExpFloat64() float64  { return machine.Draw[float64]() }

func (*Rand) Intn(n int) int       { return below(n) }
func (*Rand) Int31n(n int32) int32 { return below(n) }
func (*Rand) Int63n(n int64) int64 { return below(n) }
func (*Rand) Int31() int32         { return machine.Draw[int32]() }
func (*Rand) Int63() int64         { return machine.Draw[int64]() }
func (*Rand) Int() int             { return machine.Draw[int]() }
func (*Rand) Uint32() uint32       { return machine.Draw[uint32]() }
func (*Rand) Uint64() uint64       { return machine.Draw[uint64]() }
func (*Rand) Float32() float32     { return machine.Draw[float32]() }
func (*Rand) Float64() float64     { return machine.Draw[float64]() }
func (*Rand) NormFloat64() float64 { return -machine.Draw[float64]() }
func (*Rand) ExpFloat64() float64  { return machine.Draw[float64]() }

type anySource struct{}

func (anySource) Int63() int64 { return machine.Draw[int64]() }
func (anySource) Seed(int64)   {}

func NewSource(int64) Source { return anySource{} }
func Seed(int64)             {}
func (*Rand) Seed(int64)     {}
