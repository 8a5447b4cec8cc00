package vm

import (
	"go/token"
	"go/types"

	"golang.org/x/tools/go/ssa"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/plait-go/plait/internal/gocode/source"
)

// An image is what the machines of one check share: the code, types and static
// objects that have been needed so far, and what is known of the program.
//
// Their numbers are part of every state, so they must not depend on the timing of
// the host. Hence the image grows only while one machine runs. While several do it
// is frozen, and a step that needs more of it ends as Deferred. Only the tables of
// strings and of parts of states are filled concurrently, and nothing depends on
// the order of their entries.
type image struct {
	Config
	program *source.Program
	frozen  bool

	functions   []*function // by number; 0 is the nil function
	compiled    map[*ssa.Function]*function
	adapters    map[adapterKey]*function
	types       []*Type // by number; 0 is the type of nil
	typeIndex   typeutil.Map
	derived     map[derivation]*Type
	constants   []Value
	selectCases int

	statics         []staticObject
	staticIterators []Ref // of the maps that Boot was amid
	globals         map[*ssa.Global]Ref
	startup         source.Startup
	begun           map[*source.Initialiser]bool
	started         map[*types.Package]bool

	texts         textTable
	shapes, parts interner
	knowledge
}

func newImage(program *source.Program, config Config) *image {
	im := &image{
		Config: config, program: program, startup: program.Startup(config.Roots),
		functions: []*function{nil}, types: []*Type{{}}, constants: make([]Value, 1), statics: make([]staticObject, 2),
		compiled: map[*ssa.Function]*function{}, adapters: map[adapterKey]*function{}, derived: map[derivation]*Type{},
		globals: map[*ssa.Global]Ref{}, begun: map[*source.Initialiser]bool{}, started: map[*types.Package]bool{},
	}
	im.sites = make([]siteFacts, fixedSites)
	if config.Audible {
		im.facts = clockIsAbsolute | ticksAreRead | countsAreExact | durationsAreUsed
	}
	return im
}

// deferral is the host's panic by which a step gives up on a frozen image.
type deferral struct{}

// grow comes before every change of the image.
func (im *image) grow() {
	if im.frozen {
		panic(deferral{})
	}
}

// Freeze says whether several machines of this image are about to run at once.
func (im *image) Freeze(frozen bool) { im.frozen = frozen }

// Attempt calls do, which may use any method of a machine, and reports false if one
// has needed a frozen image to grow. A Step says so itself. The machine then has no state.
func (im *image) Attempt(do func()) (done bool) {
	defer func() {
		if !done && im.frozen {
			if p := recover(); p != (deferral{}) {
				panic(p)
			}
		}
	}()
	do()
	return true
}

// Bytes estimates the size of the tables that grow during a search.
func (im *image) Bytes() int64 {
	return im.texts.bytes.Load() + im.shapes.bytes.Load() + im.parts.bytes.Load()
}

func (im *image) position(pos token.Pos) token.Position { return im.program.SSA.Fset.Position(pos) }
