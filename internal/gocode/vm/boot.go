package vm

import (
	"fmt"
	"go/types"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/source"
)

// boot is what a machine needs while it initialises packages.
type boot struct {
	// booting makes allocations static, and lets writes change first values.
	booting     bool
	initialiser *source.Initialiser // the last one begun
	onDemand    bool                // the machine is there only to run that one
}

// bootFuel is the stepFuel of Boot, after which initialisation goes on in steps.
const bootFuel = 1 << 23

// Boot initialises packages up to the first moment at which the schedule could
// matter. What they have allocated by then is static.
func (m *Machine) Boot() *Outcome {
	if m.IsTest() {
		m.phase = beforeTests
	}
	m.bootWith(m.startFunction())
	m.staticIterators = slices.Clone(m.iterators)
	return &m.outcome
}

func (m *Machine) bootWith(fn *function) {
	g := &goroutine{}
	if m.IsTest() {
		g.flags = background
	}
	g.push(fn)
	m.goroutines = []*goroutine{g}
	m.alive = 1
	m.booting = true
	m.begin(Move{})
	m.first = false
	m.advance(g, bootFuel)
	m.booting = false
}

// startFunction returns the function at the bottom of the first goroutine.
func (im *image) startFunction() *function {
	fn := im.newFunction("start")
	for _, init := range im.startup.Eager {
		im.emitInitialiser(fn, init)
	}
	fn.emit(func(m *Machine) {
		m.g.flags &^= ordered
		m.pause()
	})
	fn.emit((*Machine).callEntry)
	fn.emit(func(m *Machine) { m.leave(nil) })
	fn.emitUnwind()
	return fn
}

// emitInitialiser lets only the user's own initialisers range over a map in every order.
func (im *image) emitInitialiser(fn *function, init *source.Initialiser) {
	own := im.program.Origin(init.Func.Pkg.Pkg) == source.Own
	fn.emit(func(m *Machine) {
		m.initialiser = init
		m.g.set(ordered, !own)
		m.call(m.function(init.Func), nil, 0)
	})
	fn.code[len(fn.code)-1].initialiser = init
}

func (m *Machine) callEntry() {
	if !m.IsTest() {
		m.call(m.function(m.Entry), nil, 0)
		return
	}
	tests := append([]*ssa.Function{m.Entry}, m.Beside...)
	var names, functions []Value
	for _, test := range tests {
		names = append(names, m.text(test.Name()))
		functions = append(functions, m.function(test).value())
	}
	n := len(tests)
	args := []Value{slice(m.box(boxSite, names), 0, n, n), slice(m.box(boxSite, functions), 0, n, n), {}}
	if m.TestMain != nil {
		args[2] = m.function(m.TestMain).value()
	}
	m.call(m.function(m.program.SSA.ImportedPackage("testing").Func("runTests")), args, 0)
}

// initialiseOnDemand gives a variable of the standard library its first value.
func (m *Machine) initialiseOnDemand(g *ssa.Global) {
	m.startPackage(g.Pkg.Pkg)
	if init := m.program.InitialiserOf(g); init != nil {
		m.runAside(init)
	}
	m.recheckStatics()
}

func (m *Machine) startPackage(pkg *types.Package) {
	if m.started[pkg] {
		return
	}
	m.started[pkg] = true
	for _, init := range m.startup.Effects[pkg] {
		m.runAside(init)
	}
	for _, registrar := range m.startup.Registrars[pkg] {
		m.startPackage(registrar)
	}
}

// runAside runs an initialiser once, on a machine of its own, as if during Boot.
func (m *Machine) runAside(init *source.Initialiser) {
	if m.begun[init] {
		return
	}
	m.begun[init] = true
	finished := false
	fn := m.newFunction("start")
	m.emitInitialiser(fn, init)
	fn.emit(func(aside *Machine) {
		finished = true
		aside.pause()
	})
	fn.emitUnwind()
	aside := m.Fork()
	aside.onDemand = true
	aside.phase = min(m.phase, beforeTests)
	aside.bootWith(fn)
	if !finished {
		aside.spoil(init, gap{what: "an initialiser of the standard library that waits, chooses or fails"})
	}
	m.Gather(aside)
}

// abandonInitialiser goes on with the next initialiser, if the goroutine is amid
// one that has met a gap.
func (m *Machine) abandonInitialiser(why gap) bool {
	g := m.g
	bottom := &g.frames[0]
	if len(g.frames) == 1 {
		bottom.pc = m.pc - 1
	}
	init := bottom.fn.code[bottom.pc].initialiser
	if init == nil {
		return false
	}
	m.spoil(init, why)
	g.frames = g.frames[:1]
	g.stack = g.stack[:0]
	g.atomic = 0
	g.flags &^= muted | unwatched
	bottom.pc++
	m.resume()
	return true
}

// spoil makes a gap of every variable that an initialiser may have been going to change.
func (m *Machine) spoil(init *source.Initialiser, why gap) {
	pkg := init.Func.Pkg.Pkg
	at := m.position(init.Func.Pos())
	place := fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line)
	if m.program.Origin(pkg) != source.Standard {
		m.Assume(fmt.Sprintf("the initialiser of package %s at %s, which cannot be run, changes only the variables that it names", pkg.Path(), place))
	}
	why.what = m.nameOfGap(why)
	why.inner = m.program.Origin(pkg) == source.Standard
	for _, g := range m.program.MayChange(init) {
		if !m.hasRoomFor(g) { // so every use of it is a gap already
			continue
		}
		s := &m.statics[m.global(g)&^static]
		if s.spoilt != nil {
			continue
		}
		m.grow()
		spoilt := why
		spoilt.spoils = fmt.Sprintf("package %s needs it at %s to set its variable %s", pkg.Path(), place, g.Name())
		if spoilt.inner {
			spoilt = gap{what: "the variable " + g.String(), inner: true}
		}
		s.spoilt = &spoilt
		m.spoilings++
		m.lessons.restart = m.lessons.restart || !m.booting
	}
	m.recheckStatics()
}

func (im *image) hasRoomFor(g *ssa.Global) (ok bool) {
	defer func() {
		p := recover()
		if _, tooLarge := p.(gap); p != nil && !tooLarge {
			panic(p)
		}
	}()
	im.global(g)
	return true
}
