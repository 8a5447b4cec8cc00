// Package events has programs with visible events.
package events

import (
	"sync"
	"sync/atomic"
)

//plait:event
func ask(id int) {}

//plait:event
func enter(id int) {}

//plait:event exit
func leave(id int) {}

//plait:event
func unused() {}

//plait:event
type Door struct{}

func (Door) Open()  {}
func (Door) Close() {}

func compete(lock sync.Locker) {
	for id := range 2 {
		go func() {
			for {
				ask(id)
				lock.Lock()
				enter(id)
				leave(id)
				lock.Unlock()
			}
		}()
	}
}

func Mutex() { compete(new(sync.Mutex)) }

// A spinLock lets a goroutine lose every time.
type spinLock struct{ held atomic.Bool }

func (l *spinLock) Unlock() { l.held.Store(false) }
func (l *spinLock) Lock() {
	for l.held.Swap(true) {
	}
}

func Spin() { compete(new(spinLock)) }

// A brokenLock tests and then sets.
type brokenLock struct{ spinLock }

func (l *brokenLock) Lock() {
	for l.held.Load() {
	}
	l.held.Store(true)
}

func Broken() { compete(new(brokenLock)) }

// Stuck spins on a lock that nobody will release.
func Stuck() {
	var l spinLock
	l.Lock()
	Door{}.Open()
	l.Lock()
}

// Select has two cases that are always ready.
func Select() {
	ready := make(chan int)
	close(ready)
	for {
		select {
		case <-ready:
			Door{}.Open()
		case <-ready:
			Door{}.Close()
		}
	}
}

// Once ends after two events, with internal steps between them.
func Once() {
	Door{}.Open()
	done := make(chan int)
	go close(done)
	<-done
	Door{}.Close()
}
