package semantics

import (
	"math/rand"
	"sync"
	"testing"
)

//plait:atomic
type tally struct{ n int }

func (c *tally) add() { c.n += 1 + rand.Intn(1) }

func (c *tally) addTwice() {
	before := c.n
	if rand.Intn(2) == 0 { // a choice does not let others in
		c.add()
	}
	c.n = before + 2
}

// want: verified: (*semantics.tally).addTwice is atomic (directive_test.go:9)
func TestAtomicType(t *testing.T) {
	var c tally
	if together(c.add, c.addTwice, c.addTwice); c.n != 5 {
		t.Error(c.n)
	}
}

// want: race
func TestAtomicCallAgainstPlainAccess(*testing.T) {
	var c tally
	together(c.add, func() { c.n = 5 })
}

//plait:atomic
func lockBoth(a, b *sync.Mutex) {
	a.Lock()
	b.Lock()
	a.Unlock()
	b.Unlock()
}

// want: verified: lockBoth is atomic
func TestAtomicFunction(*testing.T) {
	var a, b sync.Mutex
	together(func() { lockBoth(&a, &b) }, func() { lockBoth(&b, &a) })
}

// want: verified
func TestAtomicCallThatBlocksLetsOthersIn(*testing.T) {
	var a, b sync.Mutex
	b.Lock()
	together(func() { lockBoth(&a, &b) }, func() { b.Lock(); b.Unlock() }, b.Unlock)
}

//plait:atomic
func drain(c chan int, after int) {
	for range after {
	}
	<-c
}

// want: verified
func TestAtomicCallCutJustBeforeItBlocks(*testing.T) {
	c := make(chan int, 1)
	go func() { c <- 1 }()
	drain(c, 4080+rand.Intn(32))
}
