package library

import (
	_ "embed"
	"go/types"
	"path"
	"slices"
	"strings"
	"sync"
)

// A Kind says what the results of a function depend on, and what it does to the world.
type Kind uint8

// The kinds.
const (
	// Unknown functions may keep, change and call whatever they are given.
	Unknown Kind = iota
	// Pure functions compute their results from what they can reach from their arguments.
	Pure
	// Output functions pass their arguments to the world, and change none of them.
	// Their results are the world's.
	Output
	// Input functions return what the world gives them, and change none of their arguments.
	Input
	// Exit functions do not return.
	Exit
	// The functions that lock and unlock a mutex, and a goroutine to its thread.
	Lock
	Unlock
	LockThread
	UnlockThread
)

// A Result says how the first result of a Pure function stands to its first argument.
type Result uint8

// The results.
const (
	// Fresh results are new memory, which may hold pointers that the arguments hold.
	Fresh Result = iota
	// Part results may also point into the arguments.
	Part
	// Copy is a new slice or map with the argument's content.
	Copy
	// Prefix is the argument, cut short.
	Prefix
	// Grown is the argument with more elements, as append makes it.
	Grown
)

// An Outlet says what a function has to do with loggers, and with the other things of the
// library's that pass text on to a writer or a handler. It is a set of flags.
type Outlet uint8

// The flags.
const (
	// Wraps says that its result passes text on to its arguments.
	Wraps Outlet = 1 << iota
	// Writes says that it calls what is behind its receiver.
	Writes
	// Redirects says that it puts its last argument behind its receiver.
	Redirects
	// Reveals says that it returns its receiver, or something behind that.
	Reveals
	// Usual says that the default logger stands for its receiver.
	Usual
	// ToFile says that its receiver is a file, even if it comes from code with no source.
	ToFile
	// Pipe says that its results block until someone reads from them.
	Pipe
)

// OutletMethods are those that an outlet may call on what is behind it.
var OutletMethods = []string{"Write", "WriteString", "Handle", "Enabled", "WithAttrs", "WithGroup", "Level"}

// An Effect is what a function does.
type Effect struct {
	Kind   Kind
	Result Result
	// Changes lists the arguments through which it writes. A receiver is argument 0.
	Changes []int
	// Fills says that it may store pointers to new memory there, or return such memory in an interface.
	Fills bool
	// Shallow says that it looks at the elements of its arguments, and follows no pointer in them.
	Shallow bool
	// Safe says that it returns whatever its arguments are, unless the first is a nil pointer. TakesNil
	// says that it does then too. Any other function may panic or hang on its arguments.
	Safe, TakesNil bool
	// SafeFor lists values of its last argument for which it is safe.
	SafeFor []int64
	// Repeats says that it is safe if its last argument is a count, and not a huge one.
	Repeats bool
	// Counts says that whether it returns depends on the calls that were made before.
	Counts bool
	// Compares says that it applies == to elements of its arguments.
	Compares bool
	// Spreads says that it copies elements of its arguments, and so may leave one in two places.
	Spreads bool
	// Sorts says that it puts its first argument in order: its own, or that of a callback.
	Sorts bool
	// Lists says that a nil slice is as good to it as an empty one.
	Lists bool
	// Clears says that it leaves its receiver with its zero value.
	Clears bool
	// Lends says that all this holds only in a b-thread, and if its result is read at once and not kept.
	Lends bool
	// Formats says that it prints its arguments as package fmt does, addresses included.
	Formats bool
	// Once says that it returns a function which calls its argument once, and Remembers that it is such a function.
	Once, Remembers bool
	// Shown says that its results are copies of what b-threads show.
	Shown bool
	// OnText says that all this holds only in a b-thread, and of a reader of a string that it has made.
	OnText bool
	// Uncopied says that all this holds only if its receiver is no copy of one that was in use. It may then
	// panic, or share an array with that one.
	Uncopied bool
	Outlet   Outlet
	// Methods are those that it calls on whatever it can reach. It also calls its arguments.
	Methods []string
	// Source names what an Input function reads.
	Source string
	// Model, if not empty, is the function of Models that is followed in its place.
	Model string
}

// Recovers reports whether a panic in one of the Methods only shows in the text, as in package fmt.
func (e Effect) Recovers() bool { return slices.Contains(e.Methods, "String") }

// Models is the source of a package whose functions stand in for some of the library's.
//
//go:embed models/models.go
var Models string

// ModelsPath is the path under which Models is loaded.
const ModelsPath = "models"

// Followed reports whether a standard package is read from source, where EffectOf says nothing.
func Followed(path string) bool {
	return slices.Contains([]string{"cmp", "slices", "maps", "container/list", "container/heap", "container/ring", "encoding/binary"}, path)
}

// A rule gives an effect to the functions of some packages whose names match some patterns.
// Both lists are separated by spaces. A method is named "Type.Method".
type rule struct {
	packages, names string
	effect          Effect
}

var rulesByPackage = sync.OnceValue(func() map[string][]rule {
	index := map[string][]rule{}
	for _, r := range rules {
		for pkg := range strings.FieldsSeq(r.packages) {
			index[pkg] = append(index[pkg], r)
		}
	}
	return index
})

// EffectOf returns the effect of a function or an interface's method, and whether it is listed.
func EffectOf(fn *types.Func) (Effect, bool) {
	if fn == nil {
		return Effect{}, false
	}
	pkg := "builtin"
	if fn.Pkg() != nil {
		pkg = fn.Pkg().Path()
	}
	name := strings.Replace(nameOf(fn), ".", "/", 1) // so that a * stops at it
	for _, r := range rulesByPackage()[pkg] {
		for pattern := range strings.FieldsSeq(r.names) {
			if matches, _ := path.Match(strings.Replace(pattern, ".", "/", 1), name); matches {
				return r.effect, true
			}
		}
	}
	return Effect{}, false
}

// Rapid is the path of a package for random tests, which is known to do nothing in the background.
const Rapid = "pgregory.net/rapid"

// CallsBackAtOnce reports whether the callbacks that a package is given run while no
// b-thread does. Those of any other package may run at any time.
func CallsBackAtOnce(fn *types.Func) bool {
	if fn == nil || fn.Pkg() == nil {
		return false
	}
	switch fn.Pkg().Path() {
	case "testing":
		return nameOf(fn) != "B.RunParallel"
	case "testing/synctest", "testing/quick", "flag", "math/rand", "math/rand/v2", "io/fs", "path/filepath", "bufio",
		"encoding/json", "encoding/xml", "text/template", "html/template", Rapid:
		return true
	case "sync":
		return nameOf(fn) != "WaitGroup.Go"
	}
	// Invariants and the atoms of formulas are asked during a search.
	return InPlait(fn.Pkg().Path()) && !slices.Contains([]string{BP, bpmc, plait + "/lts/ltl"}, fn.Pkg().Path()) && !IsCheck(fn)
}

// IsParallel reports whether fn lets a test run beside others.
func IsParallel(fn *types.Func) bool { return fn != nil && fn.FullName() == "(*testing.T).Parallel" }

// OnlyReads reports whether a function of the standard library that has no Effect is, by its
// name, one that changes nothing of its arguments but a receiver.
func OnlyReads(fn *types.Func) bool {
	prefixes := []string{"Write", "Encode", "Execute", "Marshal", "New", "With", "Store", "Load", "Put", "Serve", "Handle", "ExecContext", "Query", "Post"}
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(fn.Name(), prefix) })
}

// Constructs reports whether a function of the standard library that returns one pointer is, by its name, one that never returns nil.
func Constructs(fn *types.Func) bool {
	if fn.Pkg().Path() == "flag" {
		return fn.Name() != "Lookup"
	}
	prefixes := []string{"New", "Must", "With", "Default", "AfterFunc", "FixedZone"}
	return fn.FullName() != "os.NewFile" && slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(fn.Name(), prefix) })
}

// SetsFlags reports whether fn may write the variable of any flag.
func SetsFlags(fn *types.Func) bool {
	return fn != nil && fn.Pkg() != nil && fn.Pkg().Path() == "flag" && (fn.Name() == "Set" || fn.Name() == "Parse")
}
