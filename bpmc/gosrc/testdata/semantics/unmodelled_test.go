package semantics

import (
	_ "embed"
	"math/rand"
	"os"
	"reflect"
	"testing"
	"time"
	"unsafe"
)

// want: incomplete: reflect.DeepEqual is not modelled (unmodelled_test.go:15)
func TestReflect(*testing.T) {
	_ = reflect.DeepEqual(1, 1)
}

// want: incomplete: os.Open
func TestOnOnePathOnly(*testing.T) {
	if rand.Intn(5) == 3 {
		_, _ = os.Open("file")
	}
}

// want: deadlock: os.Hostname
func TestFaultOnAnotherPath(*testing.T) {
	if rand.Intn(2) == 0 {
		_, _ = os.Hostname()
	}
	select {}
}

// want: incomplete: os.Getpid
func TestCannotBeRecovered(*testing.T) {
	defer func() { _ = recover() }()
	os.Getpid()
}

// want: incomplete: the variable os.Stdin
func TestVariableOfUnmodelledPackage(*testing.T) {
	if os.Stdin == nil {
		panic("nil")
	}
}

//go:embed doc.go
var embedded string

// want: incomplete: embedded
func TestEmbeddedFile(*testing.T) {
	if embedded != "" {
		panic("filled")
	}
}

// want: incomplete: unsafe conversion
func TestReinterpreting(*testing.T) {
	f := float32(1)
	_ = *(*uint32)(unsafe.Pointer(&f)) + 1
}

// want: incomplete: exact value of a clock reading
func TestClockAsIndex(*testing.T) { _ = make([]int, time.Now().Unix()) }

// want: incomplete: calls nested more than
func TestEndlessRecursion(t *testing.T) { TestEndlessRecursion(t) }
