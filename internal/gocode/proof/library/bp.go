// Package library holds all that the proof knows without reading it: what package bp's
// calls mean, and what the functions of the standard library do. A function that it does
// not list is followed in its source or, if there is none, is not understood.
//
// It imports no other package of the proof.
package library

import (
	"go/types"
	"slices"
	"strings"
)

const plait = "github.com/plait-go/plait"

// BP is the path of package bp.
const BP = plait + "/bp"

const bpmc = plait + "/bpmc"

// InPlait reports whether a package is one of Plait's own, as opposed to a test or an example.
func InPlait(path string) bool {
	for _, folder := range []string{"/examples/", "/benchmarks/", "/testkit/", "/testdata/"} {
		if strings.Contains(path, folder) {
			return false
		}
	}
	return (path == plait || strings.HasPrefix(path, plait+"/")) && !strings.HasSuffix(path, "_test")
}

// A Role is the meaning of a function of package bp.
type Role uint8

// The roles.
const (
	NoRole Role = iota

	Add       // a name, a body and options make a b-thread
	Spawn     // likewise
	AddEffect // a function lists the outcomes of an event, and another runs at any time
	Sync
	Await // a Sync that returns one type
	Label // its arguments name the next local state
	Show  // they are a part of it
	Loop
	Mark     // sets a flag of the next local state
	MarkBad  // likewise, and its reason decides nothing
	Holds    // adds to a set in the next local state
	PruneNow // may not return

	Request // a clause whose members are offered
	Wait    // any other clause of events and sets
	Where
	Union    // a set of the given events and sets, or its complement
	Contains // runs the predicates of a set
	Stateless
	// Constructor is any other function that returns a clause, a set or an option. It keeps
	// its arguments, which may be offered as events. A function among them is a predicate.
	Constructor
	Harmless // neither keeps nor changes an argument
)

// roles is all that the proof knows of package bp. The rest of it is read as any other source.
var roles = map[string]Role{
	"Program.Add": Add, "Thread.Spawn": Spawn, "Thread.Sync": Sync, "Await": Await, "Loop": Loop, "Effect": AddEffect,
	"Thread.Label": Label, "Thread.Show": Show,
	"Thread.MarkHot": Mark, "Thread.MarkEnd": Mark, "Thread.PruneNext": Mark,
	"Thread.MarkBad": MarkBad, "Thread.MarkIncomplete": MarkBad, "Thread.Holds": Holds, "Thread.PruneNow": PruneNow,
	"Request": Request, "Fallback": Request, "WaitFor": Wait, "Block": Wait, "Interrupt": Wait,
	"Where": Where, "AnyOf": Union, "Not": Union, "Set.Contains": Contains, "Stateless": Stateless,
	"New": Harmless, "Program.Clone": Harmless, "Program.SetEpsilon": Harmless, "Set.String": Harmless,
}

// Marks returns the names of the methods that set a flag of the next local state.
func Marks() (names []string) {
	for name, role := range roles {
		if role == Mark || role == MarkBad {
			names = append(names, strings.TrimPrefix(name, "Thread."))
		}
	}
	slices.Sort(names)
	return names
}

// RoleOf returns the role of a function, which is NoRole outside package bp.
func RoleOf(fn *types.Func) Role {
	if fn == nil || fn.Pkg() == nil || fn.Pkg().Path() != BP {
		return NoRole
	}
	if role, listed := roles[nameOf(fn)]; listed {
		return role
	}
	results := fn.Signature().Results()
	if fn.Exported() && results.Len() == 1 && IsRecord(results.At(0).Type()) && !takes(fn, IsThread) {
		return Constructor
	}
	return NoRole
}

// IsRanked reports whether a function of package bp makes a clause that is tried after those before it.
func IsRanked(fn *types.Func) bool { return fn.Name() == "Fallback" }

// IsRecord reports whether t is a clause, a set or an option, whose insides are not looked at.
func IsRecord(t types.Type) bool {
	return IsSet(t) || isNamed(t, BP, "Clause") || isNamed(t, BP, "Option")
}

// IsSet reports whether t is bp.Set.
func IsSet(t types.Type) bool { return isNamed(t, BP, "Set") }

// IsThread reports whether t is *bp.Thread.
func IsThread(t types.Type) bool { return pointsTo(t, BP, "Thread") }

// IsHandle reports whether t is *bp.Thread or *bp.Program, which hold nothing that a
// b-thread can read.
func IsHandle(t types.Type) bool { return IsThread(t) || pointsTo(t, BP, "Program") }

// IsCheck reports whether fn is one of Plait's calls that runs or checks a program.
// Such a call changes none of the user's memory, but through the callbacks in its options.
func IsCheck(fn *types.Func) bool {
	return fn != nil && fn.Pkg() != nil && InPlait(fn.Pkg().Path()) && fn.Exported() && takes(fn, func(t types.Type) bool {
		return isNamed(t, "context", "Context") || isNamed(t, bpmc, "TB")
	})
}

// IsSearch reports whether fn is a check that runs b-threads, as opposed to one that talks to a running program.
func IsSearch(fn *types.Func) bool {
	return IsCheck(fn) && (fn.Pkg().Path() != BP || strings.HasPrefix(nameOf(fn), "Program."))
}

// IsStart reports whether fn leaves b-threads running when it returns.
func IsStart(fn *types.Func) bool { return IsSearch(fn) && nameOf(fn) == "Program.Start" }

// Observer returns which argument of fn is a function that the checker asks during a search.
func Observer(fn *types.Func) (argument int, ok bool) {
	if fn == nil || fn.Pkg() == nil || fn.Pkg().Path() != bpmc {
		return 0, false
	}
	argument, ok = map[string]int{"Always": 1, "That": 1, "Cheapest": 3}[nameOf(fn)]
	return argument, ok
}

// IsState reports whether t is bpmc.State.
func IsState(t types.Type) bool { return isNamed(t, bpmc, "State") }

// MayAddThreads reports whether fn is one of Plait's functions that may make b-threads.
func MayAddThreads(fn *types.Func) bool {
	if fn == nil || fn.Pkg() == nil || !InPlait(fn.Pkg().Path()) {
		return false
	}
	return Mentions(fn, func(t types.Type) bool { return IsHandle(t) || IsRecord(t) })
}

// Mentions reports whether the type of a function or a variable is made of one that passes a test.
func Mentions(object types.Object, test func(types.Type) bool) bool {
	seen := map[types.Type]bool{}
	if fn, ok := object.(*types.Func); ok && fn.Signature().Recv() != nil && mentions(fn.Signature().Recv().Type(), test, seen) {
		return true
	}
	return mentions(object.Type(), test, seen)
}

func mentions(t types.Type, test func(types.Type) bool, seen map[types.Type]bool) bool {
	if test(t) {
		return true
	}
	if seen[t] {
		return false
	}
	seen[t] = true
	var parts []types.Type
	switch t := t.Underlying().(type) {
	case *types.Signature:
		parts = append(parts, t.Params(), t.Results())
	case *types.Tuple:
		for v := range t.Variables() {
			parts = append(parts, v.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			parts = append(parts, field.Type())
		}
	case interface{ Elem() types.Type }:
		parts = append(parts, t.Elem())
	}
	for _, part := range parts {
		if mentions(part, test, seen) {
			return true
		}
	}
	return false
}

func takes(fn *types.Func, test func(types.Type) bool) bool {
	for parameter := range fn.Signature().Params().Variables() {
		if test(parameter.Type()) {
			return true
		}
	}
	return false
}

func isNamed(t types.Type, path, name string) bool {
	named, ok := types.Unalias(t).(*types.Named)
	return ok && named.Obj().Name() == name && named.Obj().Pkg() != nil && named.Obj().Pkg().Path() == path
}

func pointsTo(t types.Type, path, name string) bool {
	pointer, ok := types.Unalias(t).(*types.Pointer)
	return ok && isNamed(pointer.Elem(), path, name)
}

// nameOf returns "F" for a function, and "T.M" for a method of T or *T.
func nameOf(fn *types.Func) string {
	receiver := fn.Signature().Recv()
	if receiver == nil {
		return fn.Name()
	}
	t := types.Unalias(receiver.Type())
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	if named, ok := t.(*types.Named); ok {
		return named.Obj().Name() + "." + fn.Name()
	}
	return "." + fn.Name()
}

// Name returns a function's name as a reader would write it, such as "time.Now".
func Name(fn *types.Func) string {
	if fn.Pkg() == nil {
		return nameOf(fn)
	}
	return fn.Pkg().Name() + "." + nameOf(fn)
}
