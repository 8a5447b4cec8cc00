package semantics

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"os"
	"runtime"
	"slices"
	"sort"
	"strconv"
	"strings"
	"testing"
)

// want: failure: cab
func TestEveryMapOrder(t *testing.T) {
	order := ""
	for key := range map[string]bool{"a": true, "b": true, "c": true} {
		order += key
	}
	if order == "cab" {
		t.Error(order)
	}
}

func visitsWhileAdding() (visits int) {
	m := map[int]bool{0: true, 1: true}
	for key := range m {
		if visits++; key < 2 {
			delete(m, 1-key)
			m[2] = true
		}
	}
	return visits
}

// want: verified
func TestDeletedKeyIsNotVisited(t *testing.T) {
	if visits := visitsWhileAdding(); visits > 2 {
		t.Error(visits)
	}
}

// want: failure: visited
func TestAddedKeyMayBeVisited(t *testing.T) {
	if visitsWhileAdding() == 2 {
		t.Error("visited")
	}
}

// want: failure: skipped
func TestAddedKeyMayBeSkipped(t *testing.T) {
	if visitsWhileAdding() == 1 {
		t.Error("skipped")
	}
}

// want: verified
func TestLoopVariablePerRound(*testing.T) {
	for i := 0; i < 2; i++ {
		go func() { _ = strconv.Itoa(i) }()
	}
}

// want: panic: index out of range [2] with length 2
func TestPanicInGoroutine(*testing.T) {
	go func(i int) { _ = []int{1, 2}[i] }(2)
}

func recovered(c chan int) (result int) {
	defer func() {
		<-c // a step ends here, amid the panic
		if _, ok := recover().(runtime.Error); ok {
			result++
		}
	}()
	result = 1
	return *(*int)(nil)
}

func deferInRange(log *string) int {
	for _, s := range slices.All([]string{"a", "b"}) {
		defer func() { *log += s }()
	}
	return 7
}

// want: verified
func TestDeferAndRecover(t *testing.T) {
	c, log := make(chan int), ""
	go func() {
		defer close(c)
		runtime.Goexit()
	}()
	if recovered(c) != 2 || deferInRange(&log) != 7 || log != "ba" {
		t.Error(log)
	}
}

// want: leak: iter
func TestPullWithoutStop(t *testing.T) {
	next, _ := iter.Pull(slices.Values([]int{1, 2}))
	if n, _ := next(); n != 1 {
		t.Error(n)
	}
}

type point struct {
	X, y int
	Err  error
}

type codeError[T any] struct{ code T }

func (e *codeError[T]) Error() string { return fmt.Sprint("code ", e.code) }

// want: verified
func TestStandardLibrary(t *testing.T) {
	err := fmt.Errorf("%s: %w", "read", errors.Join(io.EOF, &codeError[int]{3}))
	var coded *codeError[int]
	words := strings.Fields("é b a")
	sort.Slice(words, func(i, j int) bool { return words[i] < words[j] })
	all, _ := io.ReadAll(strings.NewReader("text"))
	for _, c := range [][2]string{
		{fmt.Sprint(errors.Is(err, io.EOF), errors.As(err, &coded), coded, errors.Is(err, os.ErrClosed)), "true true code 3 false"},
		{strings.ToUpper(strings.Join(slices.Insert(words, 1, "x"), ",")), "A,X,B,É"},
		{fmt.Sprintf("%+v %v %T", point{1, 2, io.EOF}, &point{}, coded), "{X:1 y:2 Err:EOF} &{0 0 <nil>} *semantics.codeError[int]"},
		{fmt.Sprintf("%v %q %x %5.2f %03d%% %d", maps.Clone(map[string]int{"b": 1, "a": 2}), all, all, 1.5, 7), `map[a:2 b:1] "text" 74657874  1.50 007% %!d(MISSING)`},
		{fmt.Sprintf("%#v %[1]d %*d", []int{1}, 3, 4), "[]int{1} [1]   4"},
		{strconv.FormatFloat(0.25, 'g', -1, 64) + strconv.Quote("\n"), `0.25"\n"`},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}
