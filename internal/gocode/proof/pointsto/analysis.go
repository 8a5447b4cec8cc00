package pointsto

import (
	"cmp"
	"context"
	"errors"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/plait-go/plait/internal/gocode/proof/library"
	"github.com/plait-go/plait/internal/gocode/proof/load"
)

// An Analysis holds the sets of one program. They are complete once Solve has returned.
type Analysis struct {
	Program *load.Program
	Threads []*Thread
	// Wanted lists the packages without source that seem to make b-threads.
	Wanted []string
	// opaque lists the functions and variables that were used, of other such packages outside the standard library.
	opaque []types.Object

	layouts, targets map[types.Type][]Leaf
	cells            int
	grown            []*Set
	unread           []*Frame
	work             int

	external, library, event, foreign *Cell
	events                            *Set    // those that are offered
	escaped                           [3]*Set // by timing
	callbacks                         *Set    // what Plait's own calls are given
	shown, shownBoxes                 *Set    // what b-threads show
	sinks                             []*Cell // the writers that code with no source has, as a logger does
	usualLog, strayLog, pipe          *Cell   // outlets: the default logger, any that is not known, and any pipe
	formatter                         *Cell   // the outlet that a Format method is given
	servers                           map[servedKey]*Frame
	printers                          map[*ssa.Function]*Thread
	// callers has the calls that are given each function which has escaped, and makers the places that make it.
	callers, makers map[entry][]start

	frames    []*Frame
	roots     []*Root
	reached   map[*ssa.Function]bool
	entered   map[entry]*Frame
	globals   map[*ssa.Global]*Object
	functions map[*ssa.Function]*Object
	closures  map[*ssa.Function][]*Object
	wrappers  map[string][]*ssa.Function // by name
	boxes     typeutil.Map               // of *Object, for the types with no references
	threads   map[threadKey]*Thread
	methods   map[*ssa.Function]*Frame // that the library calls on values with no references

	detachedSearches []start // the calls that leave one running
	schedule         *Schedule

	footprints map[*Frame]*Footprint
	writers    map[*Object][]Access
	neverNil   map[*Cell]bool
	asking     map[ssa.Value]bool
}

// New returns an analysis that has entered the initialisers of the program's packages.
func New(program *load.Program) *Analysis {
	a := &Analysis{
		Program: program, layouts: map[types.Type][]Leaf{}, targets: map[types.Type][]Leaf{},
		events: new(Set), reached: map[*ssa.Function]bool{}, entered: map[entry]*Frame{},
		wrappers: map[string][]*ssa.Function{},
		globals:  map[*ssa.Global]*Object{}, functions: map[*ssa.Function]*Object{}, closures: map[*ssa.Function][]*Object{},
		threads: map[threadKey]*Thread{}, methods: map[*ssa.Function]*Frame{}, footprints: map[*Frame]*Footprint{},
		servers: map[servedKey]*Frame{}, printers: map[*ssa.Function]*Thread{}, callers: map[entry][]start{}, makers: map[entry][]start{},
		neverNil: map[*Cell]bool{}, asking: map[ssa.Value]bool{},
	}
	a.external = a.newMarker(External)
	a.library = a.newMarker(Library)
	a.event = a.newMarker(Event)
	a.foreign = a.newMarker(Foreign)
	a.usualLog = a.newOutlet()
	a.strayLog = a.newOutlet()
	a.pipe = a.newOutlet()
	a.formatter = a.newOutlet()
	a.watchEscapes()
	a.watchShown()
	a.watchPrinters()
	for _, source := range program.Sources {
		source.SSA.Build()
	}
	for _, source := range program.Sources {
		if source.Path() != library.BP {
			a.Enter(source.SSA.Func("init"))
		}
	}
	return a
}

// Enter makes fn a place where the program starts, with arguments that are not known.
func (a *Analysis) Enter(fn *ssa.Function) { a.enter(fn, atOnce) }

// Reached reports whether anything that was entered leads to fn.
func (a *Analysis) Reached(fn *ssa.Function) bool { return a.reached[fn] }

// Suppliers returns the packages without source that a value of type t may have come from.
func (a *Analysis) Suppliers(t types.Type) (paths []string) {
	supplies := func(other types.Type) bool {
		return types.Identical(other.Underlying(), t.Underlying()) || Is[*types.Interface](t) && !Is[*types.Interface](other) && types.AssignableTo(other, t)
	}
	for _, object := range a.opaque {
		if !library.InPlait(object.Pkg().Path()) && library.Mentions(object, supplies) {
			addOnce(&paths, object.Pkg().Path())
		}
	}
	return paths
}

// maxWork bounds the steps of the solver, at about ten seconds' worth.
const maxWork = 25_000_000

// ErrTooLarge is the error of a program that the analysis gives up on.
var ErrTooLarge = errors.New("the program is too large to follow")

// Solve brings the sets up to date with what has been entered.
func (a *Analysis) Solve(ctx context.Context) error {
	for len(a.unread)+len(a.grown) > 0 {
		if a.work > maxWork {
			return ErrTooLarge
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		unread := a.unread
		a.unread = nil
		for _, f := range unread {
			a.read(f)
		}
		grown := a.grown
		a.grown = nil
		for _, s := range grown {
			a.pass(s)
		}
	}
	return nil
}

// A RootKind says how the calls under a Root come to run.
type RootKind uint8

// The kinds of root.
const (
	Setup      RootKind = iota // while no b-thread runs
	Background                 // at any time: a goroutine, or a callback
	Body                       // as a b-thread
	Callee                     // for a b-thread: a predicate, or a method that the library calls
)

// A Root is the frame at the bottom of a goroutine, or of a callback.
type Root struct {
	Kind   RootKind
	Frame  *Frame
	frames int
	shared map[sharedKey]*Frame

	parallel  bool // it is a test that runs beside others
	setsFlags *start
	serves    bool // it is behind an outlet
	// askers are the calls that may run it, if it is given to sync.OnceValue. anyTime says that code with no source may too.
	askers  []start
	anyTime bool
	// runs says that it calls a library.IsCheck, and searches that it calls a library.IsSearch.
	runs, searches bool
}

// A Frame is a function as it is called by one chain of calls or, past the limits, by several.
type Frame struct {
	Fn   *ssa.Function
	Root *Root
	// Parent and Site are the call that made the frame, and nil where the program starts.
	Parent *Frame
	Site   ssa.CallInstruction
	// Shared says that other calls lead to the frame too.
	Shared  bool
	Results Value

	depth     int // below the root
	values    map[ssa.Value]Value
	objects   map[ssa.Value]*Object
	calls     map[ssa.CallInstruction]*Call
	callers   []start // in its own root
	callees   []*Frame
	accesses  []access
	recovers  bool
	loans     []loan
	receivers []*Object // the boxes whose method it is, behind an outlet
	roles     uint32    // a bit for each library.Role that it calls
}

// Value returns the sets of one of the frame's values.
func (f *Frame) Value(v ssa.Value) Value { return f.values[v] }

// Object returns what an instruction allocates.
func (f *Frame) Object(v ssa.Value) *Object { return f.objects[v] }

// Call returns what an instruction calls. It is nil for a built-in function.
func (f *Frame) Call(site ssa.CallInstruction) *Call { return f.calls[site] }

func (a *Analysis) newRoot(kind RootKind, fn *ssa.Function, parent *Frame, site ssa.CallInstruction) *Frame {
	root := &Root{Kind: kind, shared: map[sharedKey]*Frame{}}
	root.Frame = a.newFrame(fn, root, parent, site)
	root.Frame.depth = 0
	a.roots = append(a.roots, root)
	return root.Frame
}

func (a *Analysis) newFrame(fn *ssa.Function, root *Root, parent *Frame, site ssa.CallInstruction) *Frame {
	f := &Frame{
		Fn: fn, Root: root, Parent: parent, Site: site, Results: a.newValue(fn.Signature.Results()),
		values: map[ssa.Value]Value{}, objects: map[ssa.Value]*Object{}, calls: map[ssa.CallInstruction]*Call{},
	}
	if parent != nil {
		f.depth = parent.depth + 1
	}
	root.frames++
	a.reached[fn] = true
	a.frames = append(a.frames, f)
	a.unread = append(a.unread, f)
	return f
}

// Past these limits, calls share frames. That is sound, and less precise.
const (
	maxSetupDepth = 7
	maxRootFrames = 3_000
	maxFrames     = 100_000
	// maxNesting is how often a function may be under itself by way of function values,
	// as a helper is that is given a closure which calls it again.
	maxNesting = 4
)

type sharedKey struct {
	fn   *ssa.Function
	site ssa.CallInstruction
}

// frameFor returns the frame for a call of fn, and notes the call.
func (a *Analysis) frameFor(fn *ssa.Function, parent *Frame, site ssa.CallInstruction) *Frame {
	f := a.chooseFrame(fn, parent, site)
	f.callers = append(f.callers, start{parent, site})
	parent.callees = append(parent.callees, f)
	return f
}

func (a *Analysis) chooseFrame(fn *ssa.Function, parent *Frame, site ssa.CallInstruction) *Frame {
	f := recursion(fn, parent, site)
	root := parent.Root
	key := sharedKey{fn, site}
	if root.frames > maxRootFrames || len(a.frames) > maxFrames || isNestedText(fn, parent) {
		key.site = nil
	}
	switch {
	case f != nil:
	case key.site != nil && (root.Kind >= Body || parent.depth < maxSetupDepth):
		return a.newFrame(fn, root, parent, site)
	case root.shared[key] == nil:
		root.shared[key] = a.newFrame(fn, root, parent, site)
		return root.shared[key]
	default:
		f = root.shared[key]
	}
	f.Shared = true
	return f
}

// isNestedText reports whether fn is a method such as String that another of its kind has led to. Events
// that hold events may print one another in any order, and a frame for each order would be too many.
func isNestedText(fn *ssa.Function, parent *Frame) bool {
	isText := func(fn *ssa.Function) bool {
		return fn.Signature.Recv() != nil && slices.Contains([]string{"String", "GoString", "Error"}, fn.Name())
	}
	if !isText(fn) {
		return false
	}
	for f := parent; f != nil && f.Root == parent.Root; f = f.Parent {
		if isText(f.Fn) {
			return true
		}
	}
	return false
}

// recursion returns the frame above parent that a call of fn goes back to, or nil. A helper
// that is called again by a closure which it was given does not recurse, unless that goes on and on.
func recursion(fn *ssa.Function, parent *Frame, site ssa.CallInstruction) (nearest *Frame) {
	var given []*ssa.Function // called as values, and not written in a function met so far
	if site.Common().StaticCallee() != fn {
		given = append(given, fn)
	}
	count := 0
	for f := parent; f != nil && f.Root == parent.Root; f = f.Parent {
		given = slices.DeleteFunc(given, func(callee *ssa.Function) bool { return callee.Parent() == f.Fn })
		if f.Fn == fn {
			count++
			nearest = cmp.Or(nearest, f)
			if len(given) == 0 || count == maxNesting {
				return nearest
			}
		}
		if f.Site != nil && f.Site.Common().StaticCallee() != f.Fn {
			given = append(given, f.Fn)
		}
	}
	return nil
}

// rootFor is frameFor for a call that begins a root.
func (a *Analysis) rootFor(kind RootKind, fn *ssa.Function, parent *Frame, site ssa.CallInstruction) *Frame {
	for f := parent; f != nil; f = f.Parent {
		if f.Fn == fn && f.Site == site && f.Root.Frame == f {
			f.Shared = true
			return f
		}
	}
	return a.newRoot(kind, fn, parent, site)
}

func addOnce[T comparable](list *[]T, item T) {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}
