package semantics

import (
	"fmt"
	"runtime"
	"sync"
	"testing"
	"unsafe"
)

// want: verified
func TestResultIsReadAfterWaiting(t *testing.T) {
	compute := func() (int, bool) {
		result := 0
		done := make(chan bool)
		go func() { result = 1; done <- true }()
		return result, <-done
	}
	if result, _ := compute(); result != 1 {
		t.Error(result)
	}
}

// want: verified
func TestCallsComeBeforeReads(t *testing.T) {
	n := 0
	bump := func() int { n++; return 0 }
	var list []int
	refill := func() int { list = []int{1}; return 2 }
	var first, _ = n, bump()
	text := fmt.Sprint(first, []int{n, bump()}, map[int]int{0: n, 1: bump()}, len(list), refill())
	list = nil
	list[0] = refill()
	list = nil
	list[0], _ = func() (int, error) { return refill(), nil }()
	if n+bump() != 4 || text != "1 [3 0] map[0:2 1:0] 0 2" || list[0] != 2 {
		t.Error(n, text, list)
	}
}

// want: failure: {0 0}
func TestStructIsCopiedIntoInterfaceFirst(t *testing.T) {
	decode := func() (any, bool) {
		var point struct{ x, y int }
		return point, func() bool { point.x = 1; return true }()
	}
	t.Error(decode())
}

// want: verified
func TestRangeOverIndicesReadsNoArray(*testing.T) {
	var shards [2]struct{ sync.Mutex }
	var wg sync.WaitGroup
	for range 2 {
		wg.Go(func() {
			for i := range shards {
				shards[i].Lock()
				shards[i].Unlock()
			}
		})
	}
	wg.Wait()
	var none *[2]int
	for range *none {
	}
}

// want: panic: nil pointer
func TestRangeWithCallIsEvaluated(*testing.T) {
	for range *func() *[2]int { return nil }() {
	}
}

type byValue struct{ int }

func (byValue) method() {}

// want: verified
func TestTextsOfRunTimeErrors(t *testing.T) {
	list, minus, huge := make([]int, 1, 2), -1, ^uint(0)
	for _, c := range []struct {
		fail func()
		want string
	}{
		{func() { _ = list[huge] }, "runtime error: index out of range [18446744073709551615] with length 1"},
		{func() { _ = list[minus:] }, "runtime error: slice bounds out of range [-1:]"},
		{func() { _ = list[: len(list)+1 : 1] }, "runtime error: slice bounds out of range [:2:1]"},
		{func() { _ = make([]int, cap(list), 1) }, "runtime error: makeslice: cap out of range"},
		{interface{ method() }((*byValue)(nil)).method, "called using nil *byValue pointer"},
	} {
		func() {
			defer func() {
				if got := recover().(runtime.Error).Error(); got[max(0, len(got)-len(c.want)):] != c.want {
					t.Error(got)
				}
			}()
			c.fail()
		}()
	}
}

var oneKey, otherKey = new(struct{}), new(struct{})

// want: failure: they collide
func TestKeysOfSizeZero(t *testing.T) {
	if seen := (map[any]bool{oneKey: true}); seen[otherKey] {
		t.Error("they collide")
	}
}

// want: incomplete: variables of size zero
func TestAddressesOfSizeZero(t *testing.T) { t.Log(oneKey == otherKey) }

// want: incomplete: unsafe.String
func TestChangeOfLentBytes(t *testing.T) {
	bytes := append(make([]byte, 0, 4), "ab"...)
	text := unsafe.String(&bytes[0], 2)
	bytes[0] = 'x'
	t.Log(text)
}

// want: verified
func TestBytesBeyondLentOnes(t *testing.T) {
	bytes := append(make([]byte, 0, 4), "ab"...)
	t.Log(unsafe.String(&bytes[0], 2), append(bytes, 'c'))
}
