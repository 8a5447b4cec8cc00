package stateset

import (
	"sync/atomic"

	"github.com/plait-go/plait/internal/memory"
)

// A keySet is a lock-free set of scrambled keys, eight to a line.
type keySet struct {
	table
	zero atomic.Bool // 0 marks a free slot, so it is kept apart
}

func (s *keySet) grow(n int64, budget *memory.Budget) error {
	return s.table.grow(n, 8, budget, func(l *line) {
		for i := range l {
			if key := l[i].Load(); key != 0 {
				s.add(key)
			}
		}
	})
}

// count returns how many slots of l hold key. It has no branch to mispredict.
func (l *line) count(key uint64) int {
	return one(l[0].Load() == key) + one(l[1].Load() == key) + one(l[2].Load() == key) + one(l[3].Load() == key) +
		one(l[4].Load() == key) + one(l[5].Load() == key) + one(l[6].Load() == key) + one(l[7].Load() == key)
}

func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// add inserts key and reports whether it was new.
func (s *keySet) add(key uint64) bool {
	if key == 0 {
		return !s.zero.Swap(true)
	}
	for i := s.home(key); ; i = s.after(i) {
		l := &s.lines[i]
		// Count first: a key in a slot before the first free one is then
		// seen by the test below, and one after it by the loop.
		used := 8 - l.count(0)
		if l.count(key) != 0 {
			return false
		}
		for ; used < 8; used++ {
			if l[used].CompareAndSwap(0, key) {
				return true
			}
			if l[used].Load() == key {
				return false
			}
		}
	}
}

func (s *keySet) has(key uint64) bool {
	if key == 0 {
		return s.zero.Load()
	}
	for i := s.home(key); ; i = s.after(i) {
		l := &s.lines[i]
		if full := l[7].Load() != 0; l.count(key) != 0 {
			return true
		} else if !full {
			return false
		}
	}
}

// addAll inserts the keys, and appends to fresh the index of each new one.
//
// Most keys are old and at home. Those are sifted out first, in passes whose
// cache misses overlap and that do not branch on what they load.
func (s *keySet) addAll(keys []uint64, fresh []int32) []int32 {
	const group = 256 // lines that stay in the first-level cache
	var rest [group]int32
	for from := 0; from < len(keys); from += group {
		part := keys[from:min(from+group, len(keys))]
		s.touch(part)
		n := 0
		for i, key := range part {
			rest[n%group] = int32(from + i)
			n += one(s.lines[s.home(key)].count(key) == 0) | one(key == 0)
		}
		for _, i := range rest[:n] {
			at := s.home(keys[i])
			at += one(s.lines[at][7].Load() != 0)
			s.lines[min(at, len(s.lines)-1)][0].Load()
		}
		for _, i := range rest[:n] {
			if s.add(keys[i]) {
				fresh = append(fresh, i)
			}
		}
	}
	return fresh
}
