//plait:trusted

package time

import "machine"

func Sleep(d Duration) {
	if d = Duration(machine.Extreme(int64(d))); d > 0 {
		<-startTimer(d, 0)
	}
}

func startTimer(d, period Duration) chan Time {
	c := machine.NewTimer[Time](Local)
	machine.MayStall(false)
	machine.Arm(c, int64(d), int64(period))
	return c
}

type Timer struct {
	C <-chan Time
	c chan Time
	f func()
	made
}

func NewTimer(d Duration) *Timer {
	c := startTimer(Duration(machine.Extreme(int64(d))), 0)
	return &Timer{C: c, c: c, made: made{true}}
}

// AfterFunc starts its goroutine at once, to lie dormant until the timer fires or is stopped.
func AfterFunc(d Duration, f func()) *Timer {
	t := &Timer{c: startTimer(Duration(machine.Extreme(int64(d))), 0), f: f, made: made{true}}
	go goFunc(t.c, f)
	return t
}

func goFunc(c chan Time, f func()) {
	if machine.Expire(c) {
		f()
	}
}

func (t *Timer) Stop() bool {
	if !t.isMade() {
		panic("time: Stop called on uninitialized Timer")
	}
	if t.f == nil {
		return machine.Disarm(t.c, false)
	}
	// Reset may have put in another channel while this waited for its turn.
	for {
		c := t.c
		active := machine.Disarm(c, true)
		if c == t.c {
			return active
		}
	}
}

func (t *Timer) Reset(d Duration) bool {
	if !t.isMade() {
		panic("time: Reset called on uninitialized Timer")
	}
	wait := machine.Extreme(int64(d))
	active := t.Stop()
	if t.f != nil {
		t.c = machine.NewTimer[Time](Local)
	}
	machine.Arm(t.c, wait, 0)
	if t.f != nil {
		go goFunc(t.c, t.f)
	}
	return active
}

type Ticker struct {
	C <-chan Time
	c chan Time
	made
}

func NewTicker(d Duration) *Ticker {
	if d <= 0 {
		panic("non-positive interval for NewTicker")
	}
	d = Duration(machine.Extreme(int64(d)))
	c := startTimer(d, d)
	return &Ticker{C: c, c: c, made: made{true}}
}

func (t *Ticker) Stop() {
	if t.isMade() {
		machine.Disarm(t.c, false)
	}
}

func (t *Ticker) Reset(d Duration) {
	if d <= 0 {
		panic("non-positive interval for Ticker.Reset")
	}
	if !t.isMade() {
		panic("time: Reset called on uninitialized Ticker")
	}
	period := machine.Extreme(int64(d))
	machine.Disarm(t.c, false)
	machine.Arm(t.c, period, period)
}
