package signal

import (
	"machine"
	"os"
	"slices"
	"syscall"
)

// A test gets only the signals that it sends itself. Any other program may also
// get one from outside, at any moment after it has asked for it.
var handlers struct {
	machine.Latch
	list    []handler
	ignored []os.Signal
	// pending has the signals that have been raised, each with a channel that is to get it.
	pending []handler
}

// A handler is a channel that wants a signal or, if that is nil, all.
type handler struct {
	c      chan<- os.Signal
	signal os.Signal
}

func init() { machine.Deliver = deliver }

// lockInOrder is for where the real package takes its mutex. To raise a signal orders nothing.
func lockInOrder() {
	handlers.Lock()
	machine.Inherit(&handlers.list)
	machine.Publish(&handlers.list)
}

func Notify(c chan<- os.Signal, signals ...os.Signal) {
	if c == nil {
		panic("os/signal: Notify using nil channel")
	}
	if len(signals) == 0 {
		signals = []os.Signal{nil}
	}
	lockInOrder()
	for _, signal := range signals {
		if h := (handler{c, signal}); !slices.Contains(handlers.list, h) {
			handlers.list = append(handlers.list, h)
		}
	}
	handlers.ignored = slices.DeleteFunc(handlers.ignored, among(signals))
	handlers.Unlock()
	if machine.CurrentPhase() != machine.NoTests {
		machine.Assume("no signal comes from outside")
		return
	}
	machine.Assume("one signal comes from outside for each call of signal.Notify")
	go fromOutside(slices.Clone(signals))
}

func fromOutside(signals []os.Signal) {
	signal := signals[machine.Choose(len(signals))]
	if signal == nil {
		signal = os.Interrupt
	}
	if number, ok := signal.(syscall.Signal); ok {
		deliver(int(number))
	}
}

// among returns a test for the signals that a list of arguments means.
func among(signals []os.Signal) func(os.Signal) bool {
	return func(signal os.Signal) bool {
		return len(signals) == 0 || signals[0] == nil || slices.Contains(signals, signal)
	}
}

// deliver only sets a signal on its way, as the operating system does.
func deliver(number int) bool {
	signal := os.Signal(syscall.Signal(number))
	if signal == os.Kill {
		return false
	}
	handlers.Lock()
	defer handlers.Unlock()
	var served []chan<- os.Signal
	for _, h := range handlers.list {
		if (h.signal == nil || h.signal == signal) && !slices.Contains(served, h.c) {
			served = append(served, h.c)
			handlers.pending = append(handlers.pending, handler{h.c, signal})
		}
	}
	go process()
	return len(served) > 0 || isIgnored(signal)
}

// process does not block, so a channel with no room misses its signal.
func process() {
	lockInOrder()
	defer handlers.Unlock()
	for _, h := range handlers.pending {
		select {
		case h.c <- h.signal:
		default:
		}
	}
	handlers.pending = nil
}

// Stop waits for the signals that are on their way.
func Stop(c chan<- os.Signal) {
	defer process()
	lockInOrder()
	defer handlers.Unlock()
	handlers.list = slices.DeleteFunc(handlers.list, func(h handler) bool { return h.c == c })
}

func Reset(signals ...os.Signal) {
	lockInOrder()
	defer handlers.Unlock()
	handlers.list = slices.DeleteFunc(handlers.list, func(h handler) bool { return among(signals)(h.signal) })
}

func Ignore(signals ...os.Signal) {
	Reset(signals...)
	if len(signals) == 0 {
		signals = []os.Signal{nil}
	}
	lockInOrder()
	defer handlers.Unlock()
	handlers.ignored = append(handlers.ignored, signals...)
}

func Ignored(signal os.Signal) bool {
	handlers.Lock()
	defer handlers.Unlock()
	return isIgnored(signal)
}

func isIgnored(signal os.Signal) bool {
	return slices.Contains(handlers.ignored, signal) || slices.Contains(handlers.ignored, nil)
}
