// Package machine declares the primitives on which the models are written.
// A function without a body is an instruction of the machine.
//
// Each other folder here is laid over the standard package that it is named for,
// and replaces the declarations that it repeats. It reaches a function F that it
// has replaced as realF. It may import only what that package depends on.
//
// The code of a file that begins //plait:trusted runs undisturbed from one
// primitive to the next, and its accesses cannot race.
package machine

// Step lets other goroutines run, and then begins an atomic change of *p.
func Step[T any](p *T)

// Observe is Step for an operation that only reads.
func Observe[T any](p *T)

// Await is Observe, but blocks while *p is positive. A negative *p must stay so
// for good, and is passed with no other goroutine let in.
func Await(p *int32)

// AwaitDurably is Await for a wait that lets the clock of a bubble go on.
func AwaitDurably(p *int32)

// Acquire is Await for a lock. Taking a lock enables nobody, so the critical
// section can belong to the same step.
func Acquire(p *int32, exclusive bool)

// Release begins an operation that can only enable others. Nothing is lost by
// doing that at once, so it joins the step before it.
func Release(p *int32)

// Probe says that the program can see whether a lock is held, which makes the
// reasoning of Acquire and Release false.
func Probe()

// Tally returns the sum that a counter has become. If that goes up by 1 and has got far,
// the machine may keep it without its value.
func Tally[T any](sum, step T) T

// Choose returns any number from 0 to n-1.
func Choose(n int) int

// Publish and Inherit make an edge of the memory model: what a goroutine did before
// Publish(p) happens before what another does after a later Inherit(p).
func Publish[T any](p *T)
func Inherit[T any](p *T)

// Overwrite is Publish, after which Inherit(p) gets nothing of any earlier one.
func Overwrite[T any](p *T)

// Glimpse says that the goroutine has learnt something of another's progress by
// a way that orders nothing.
func Glimpse()

// Access is a read or write of *p that races if the memory model leaves it unordered.
func Access[T any](p *T, write bool)

// WaitersEnlist reports whether WaitGroups must keep a list of their waiters. They
// need not until ExpectNoWaiter(p) has found a goroutine about to Await(p).
func WaitersEnlist() bool
func ExpectNoWaiter(p *int32)

// A Flag is a property of a goroutine.
type Flag uint8

const (
	// Background goroutines are no test's own, and may outlive it. Their children are so too.
	Background Flag = 1 << iota
	// Muted goroutines make text that nobody will read, so the digits in it need not be true.
	Muted
	// Runner is the goroutine on which package testing runs a test's function.
	Runner
	// Ordered goroutines range over a map in one order only.
	Ordered
	// Unwatched goroutines make no accesses that could race, and those that they start
	// are ordered after nothing.
	Unwatched
)

// Has reports whether the goroutine has a flag.
func Has(f Flag) bool

// Set gives it the flag or takes it away, and reports whether it had it.
func Set(f Flag, on bool) bool

// Goexit is runtime.Goexit.
func Goexit()

// Vanish ends the goroutine without running its deferred calls.
func Vanish()

// Halt ends the program in good order.
func Halt()

// Fail reports a failed test.
func Fail(message string)

// Crash reports a fatal error.
func Crash(message string)

// Unsupported ends the path as incomplete.
func Unsupported(what string)

// Assume adds to the assumptions that the result lists.
func Assume(what string)
