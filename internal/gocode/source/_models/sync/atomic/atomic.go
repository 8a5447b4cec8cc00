//plait:trusted

package atomic

import (
	"machine"
	"unsafe"
)

type integer interface {
	int32 | int64 | uint32 | uint64 | uintptr
}

func load[T any](p *T) T {
	machine.Observe(p)
	machine.Inherit(p)
	return *p
}

// store orders nothing after what it overwrites, for it does not observe it.
func store[T any](p *T, value T) {
	machine.Step(p)
	machine.Overwrite(p)
	*p = value
}

// update begins an operation that reads and writes.
func update[T any](p *T) {
	machine.Step(p)
	machine.Inherit(p)
	machine.Publish(p)
}

func swap[T any](p *T, value T) (old T) {
	update(p)
	old, *p = *p, value
	return old
}

func compareAndSwap[T comparable](p *T, old, value T) bool {
	machine.Step(p)
	if machine.Random(*p) || machine.Random(old) { // to settle it would let others in
		machine.Unsupported("compare-and-swap of a random number")
	}
	machine.Inherit(p)
	if *p != old {
		return false
	}
	machine.Publish(p)
	*p = value
	return true
}

func add[T integer](p *T, delta T) T {
	update(p)
	*p = machine.Tally(*p+delta, delta)
	return *p
}

func and[T integer](p *T, mask T) (old T) {
	update(p)
	old, *p = *p, *p&mask
	return old
}

func or[T integer](p *T, mask T) (old T) {
	update(p)
	old, *p = *p, *p|mask
	return old
}

type Value struct{ v any }

func (v *Value) Load() any { return load(&v.v) }

func (v *Value) Store(value any) {
	v.begin("store", value)
	machine.Overwrite(&v.v)
	v.v = value
}

func (v *Value) Swap(value any) (old any) {
	v.begin("swap", value)
	machine.Inherit(&v.v)
	machine.Publish(&v.v)
	old, v.v = v.v, value
	return old
}

func (v *Value) CompareAndSwap(old, value any) bool {
	if old != nil && value != nil && machine.TypeOf(old) != machine.TypeOf(value) {
		panic("sync/atomic: compare and swap of inconsistently typed values")
	}
	v.begin("compare and swap", value)
	machine.Inherit(&v.v)
	if v.v != old {
		return false
	}
	machine.Publish(&v.v)
	v.v = value
	return true
}

func (v *Value) begin(operation string, value any) {
	if value == nil {
		panic("sync/atomic: " + operation + " of nil value into Value")
	}
	machine.Step(&v.v)
	if v.v != nil && machine.TypeOf(v.v) != machine.TypeOf(value) {
		panic("sync/atomic: " + operation + " of inconsistently typed value into Value")
	}
}

func LoadInt32(p *int32) int32                        { return load(p) }
func StoreInt32(p *int32, v int32)                    { store(p, v) }
func SwapInt32(p *int32, v int32) int32               { return swap(p, v) }
func CompareAndSwapInt32(p *int32, old, v int32) bool { return compareAndSwap(p, old, v) }
func AddInt32(p *int32, v int32) int32                { return add(p, v) }
func AndInt32(p *int32, v int32) int32                { return and(p, v) }
func OrInt32(p *int32, v int32) int32                 { return or(p, v) }

func LoadInt64(p *int64) int64                        { return load(p) }
func StoreInt64(p *int64, v int64)                    { store(p, v) }
func SwapInt64(p *int64, v int64) int64               { return swap(p, v) }
func CompareAndSwapInt64(p *int64, old, v int64) bool { return compareAndSwap(p, old, v) }
func AddInt64(p *int64, v int64) int64                { return add(p, v) }
func AndInt64(p *int64, v int64) int64                { return and(p, v) }
func OrInt64(p *int64, v int64) int64                 { return or(p, v) }

func LoadUint32(p *uint32) uint32                        { return load(p) }
func StoreUint32(p *uint32, v uint32)                    { store(p, v) }
func SwapUint32(p *uint32, v uint32) uint32              { return swap(p, v) }
func CompareAndSwapUint32(p *uint32, old, v uint32) bool { return compareAndSwap(p, old, v) }
func AddUint32(p *uint32, v uint32) uint32               { return add(p, v) }
func AndUint32(p *uint32, v uint32) uint32               { return and(p, v) }
func OrUint32(p *uint32, v uint32) uint32                { return or(p, v) }

func LoadUint64(p *uint64) uint64                        { return load(p) }
func StoreUint64(p *uint64, v uint64)                    { store(p, v) }
func SwapUint64(p *uint64, v uint64) uint64              { return swap(p, v) }
func CompareAndSwapUint64(p *uint64, old, v uint64) bool { return compareAndSwap(p, old, v) }
func AddUint64(p *uint64, v uint64) uint64               { return add(p, v) }
func AndUint64(p *uint64, v uint64) uint64               { return and(p, v) }
func OrUint64(p *uint64, v uint64) uint64                { return or(p, v) }

func LoadUintptr(p *uintptr) uintptr                        { return load(p) }
func StoreUintptr(p *uintptr, v uintptr)                    { store(p, v) }
func SwapUintptr(p *uintptr, v uintptr) uintptr             { return swap(p, v) }
func CompareAndSwapUintptr(p *uintptr, old, v uintptr) bool { return compareAndSwap(p, old, v) }
func AddUintptr(p *uintptr, v uintptr) uintptr              { return add(p, v) }
func AndUintptr(p *uintptr, v uintptr) uintptr              { return and(p, v) }
func OrUintptr(p *uintptr, v uintptr) uintptr               { return or(p, v) }

func LoadPointer(p *unsafe.Pointer) unsafe.Pointer                   { return load(p) }
func StorePointer(p *unsafe.Pointer, v unsafe.Pointer)               { store(p, v) }
func SwapPointer(p *unsafe.Pointer, v unsafe.Pointer) unsafe.Pointer { return swap(p, v) }
func CompareAndSwapPointer(p *unsafe.Pointer, old, v unsafe.Pointer) bool {
	return compareAndSwap(p, old, v)
}
