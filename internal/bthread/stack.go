package bthread

import (
	"fmt"
	"iter"
	"reflect"
	"runtime"
	"strings"

	"github.com/plait-go/plait/lts/trace"
)

// A Stack is a call stack, innermost call first.
type Stack []uintptr

var (
	thisPackage = reflect.TypeFor[Spec]().PkgPath() + "."
	bpPackage   = strings.TrimSuffix(thisPackage, "internal/bthread.") + "bp."
)

// shortStack returns enough of the caller's stack to find its Position.
func shortStack() Stack {
	s := make(Stack, 8)
	return s[:runtime.Callers(2, s)]
}

// fill makes s the caller's stack, or its innermost limit+1 frames.
func (s Stack) fill(limit int) Stack {
	if s == nil {
		s = make(Stack, 16)
	}
	for s = s[:cap(s)]; ; s = make(Stack, min(2*len(s), limit+1)) {
		if n := runtime.Callers(3, s); n < len(s) || n > limit {
			return s[:n]
		}
	}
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
	case "(*Thread).main", "(*Thread).ask", "(*Host).guard":
		return true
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
