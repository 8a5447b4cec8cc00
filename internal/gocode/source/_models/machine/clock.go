package machine

// Now reads the goroutine's clock, in nanoseconds since 1970.
func Now() int64

// Epoch returns the reading with which the clock starts.
func Epoch() int64

// MayStall lets time pass, if the search explores stalls. It comes before a reading of
// the clock, or before a timer is armed.
func MayStall(reading bool)

// NewTimer returns the channel of a timer that is not armed. Its elements are
// time.Times, and zone is their location.
func NewTimer[T, L any](zone *L) chan T

// Arm makes a timer fire after d and then, unless period is 0, again and again.
func Arm[T any](c chan T, d, period int64)

// Disarm undoes Arm, and reports whether it came in time. Since Go 1.23 it takes
// back a time that has not been received, unless keep is set.
func Disarm[T any](c chan T, keep bool) bool

// Expire blocks while c is armed, and reports whether it has fired. A goroutine
// that waits here stands for one that is yet to be started.
func Expire[T any](c chan T) bool

// A Bubble is the world of a synctest.Test. The machine knows its layout.
type Bubble struct {
	Now   int64
	jumps int
	// Waiting is set while a goroutine is in synctest.Wait, and Done when the test is over.
	Waiting, Done bool
}

// CurrentBubble returns the goroutine's bubble, or nil.
func CurrentBubble() *Bubble

// Enter puts the goroutine, and those that it starts, in a bubble or in none.
func Enter(b *Bubble)

// AwaitQuiet blocks until every other goroutine of a bubble is durably blocked.
func AwaitQuiet(b *Bubble)

// Advance moves a bubble's clock to its next timer, and reports whether there was one.
func Advance(b *Bubble) bool

// Dissolve drops a bubble's timers, and returns how many goroutines are left in it.
func Dissolve(b *Bubble) int
