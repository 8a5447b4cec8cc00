package bthread

import (
	"fmt"
	"iter"
	"reflect"
	"runtime"
	"strings"
	"unsafe"

	"github.com/plait-go/plait/lts/trace"
)

// A Stack is a call stack, innermost call first.
type Stack []uintptr

var (
	thisPackage = reflect.TypeFor[Spec]().PkgPath() + "."
	bpPackage   = strings.TrimSuffix(thisPackage, "internal/bprog/bthread.") + "bp."
)

// shortStack returns enough of the caller's stack to find its Position.
func shortStack() Stack {
	s := make(Stack, 8)
	return s[:runtime.Callers(2, s)]
}

// fullStack returns the caller's stack, or its innermost limit+1 frames.
func fullStack(limit int) Stack {
	for size := 16; ; size *= 4 {
		s := make(Stack, min(size, limit+1))
		if n := runtime.Callers(2, s); n < len(s) || n > limit {
			return s[:n]
		}
	}
}

const shallowFrames = 32

// stack is fullStack with a memory, so the result must not be changed. Unwinding
// costs ten times as much as a resume. The raw return addresses cost next to
// nothing, and the same ones always unwind to the same stack.
func (h *Host) stack() Stack {
	n := returnAddresses(&h.addresses)
	if n == shallowFrames {
		return fullStack(h.MaxStack)
	}
	key := unsafe.Slice((*byte)(unsafe.Pointer(&h.addresses)), uintptr(n)*unsafe.Sizeof(h.addresses[0]))
	s, known := h.stacks[string(key)]
	if !known {
		if h.stacks == nil {
			h.stacks = map[string]Stack{}
		}
		s = fullStack(h.MaxStack)
		h.stacks[string(key)] = s
	}
	return s
}

func (s Stack) hash() (sum uintptr) {
	for _, pc := range s {
		sum = sum*31 + pc
	}
	return sum
}

func (s Stack) frames() iter.Seq[runtime.Frame] {
	return func(yield func(runtime.Frame) bool) {
		frames := runtime.CallersFrames(s)
		for more := len(s) > 0; more; {
			var f runtime.Frame
			if f, more = frames.Next(); !yield(f) {
				return
			}
		}
	}
}

// UserFrames yields the frames of the user's code, down to the b-thread's body.
func (s Stack) UserFrames() iter.Seq[runtime.Frame] {
	return func(yield func(runtime.Frame) bool) {
		started := false
		for f := range s.frames() {
			if started && isEntry(f) {
				return
			}
			if !strings.HasPrefix(f.Function, thisPackage) && !strings.HasPrefix(f.Function, bpPackage) && !strings.HasPrefix(f.Function, "runtime.") {
				if started = true; !yield(f) {
					return
				}
			}
		}
	}
}

// isEntry reports whether f is one of the calls by which we enter user code.
func isEntry(f runtime.Frame) bool {
	switch strings.TrimPrefix(f.Function, thisPackage) {
	case "(*Thread).main", "(*Thread).ask", "(*Host).guard", "Try.func1":
		return true
	}
	return false
}

// Unwinds reports whether s is that of a deferred call which a panic or runtime.Goexit runs.
func (s Stack) Unwinds() bool {
	for f := range s.frames() {
		if f.Function == "runtime.gopanic" || f.Function == "runtime.Goexit" {
			return true
		}
	}
	return false
}

// Position returns the innermost line of the user's code.
func (s Stack) Position() trace.Position {
	for f := range s.UserFrames() {
		return trace.Position{File: f.File, Line: f.Line}
	}
	return trace.Position{}
}

// String lists the user's frames as the runtime does.
func (s Stack) String() string {
	var text strings.Builder
	for f := range s.UserFrames() {
		fmt.Fprintf(&text, "%s\n    %s:%d\n", f.Function, f.File, f.Line)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
