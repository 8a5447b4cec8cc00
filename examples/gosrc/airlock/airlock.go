// Package airlock is ordinary Go with two comments for the checker. Its doors
// must never be open together.
package airlock

import "sync"

//plait:event
func open(door string) {}

//plait:event
func shut(door string) {}

// An Airlock has an inner and an outer door.
type Airlock struct {
	mu   sync.Mutex
	busy bool
}

// Pass opens a door and shuts it again.
func (a *Airlock) Pass(door string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	open(door)
	shut(door)
}

// TryPass gives up if the airlock is busy. It has no data race, and it is wrong.
func (a *Airlock) TryPass(door string) {
	if !a.isBusy() {
		a.setBusy(true)
		open(door)
		shut(door)
		a.setBusy(false)
	}
}

func (a *Airlock) isBusy() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.busy
}

func (a *Airlock) setBusy(busy bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.busy = busy
}

// Patient sends people through both doors, for ever.
func Patient() { traffic(new(Airlock).Pass) }

// Hasty does so with TryPass.
func Hasty() { traffic(new(Airlock).TryPass) }

func traffic(pass func(door string)) {
	for _, door := range []string{"inner", "outer"} {
		go func() {
			for {
				pass(door)
			}
		}()
	}
}
