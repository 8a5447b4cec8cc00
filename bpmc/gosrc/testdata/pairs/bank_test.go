package pairs

import (
	"sync"
	"testing"
)

type account struct {
	sync.Mutex
	number, balance int
}

func transfer(from, to *account, amount int, repaired bool) {
	first, second := from, to
	if repaired && first.number > second.number {
		first, second = second, first
	}
	first.Lock()
	defer first.Unlock()
	second.Lock()
	defer second.Unlock()
	from.balance -= amount
	to.balance += amount
}

func transferInRing(t *testing.T, repaired bool) {
	accounts := []*account{{number: 0}, {number: 1}, {number: 2}}
	var tellers sync.WaitGroup
	for i, from := range accounts {
		tellers.Go(func() { transfer(from, accounts[(i+1)%3], 5, repaired) })
	}
	tellers.Wait()
	for _, a := range accounts {
		if a.balance != 0 {
			t.Errorf("account %d has %d", a.number, a.balance)
		}
	}
}

// want: deadlock
func TestLockOrderBuggy(t *testing.T) { transferInRing(t, false) }

// want: verified
func TestLockOrderRepaired(t *testing.T) { transferInRing(t, true) }
