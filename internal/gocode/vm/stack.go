package vm

import (
	"encoding/binary"
	"fmt"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/source"
)

// A program counter is the function's number above pcBits, and below them 0 for
// its entry or pcSpacing for each instruction up to the one meant. So the counter
// less 1, which is how programs get from a return address to a call, means the same.
const (
	pcBits    = 32
	pcSpacing = 4
)

func (fn *function) entry() uint64 { return uint64(fn.number) << pcBits }

// visible reports whether the runtime would show a frame of the function.
func (fn *function) visible() bool {
	return fn.source != nil && !fn.wrapper && source.PackageOf(fn.source) != fn.image.program.Machine
}

func (fn *function) counter(pc int) uint64 { return fn.entry() + pcSpacing*uint64(pc+1) }

// panicCounter stands for the runtime's own frame between a panic and a deferred call.
const panicCounter = pcSpacing

// noteUnwound is called as a panic begins in the running frame, or comes to it. The
// machine drops frames as it goes, but the runtime shows them until a panic is over.
func (m *Machine) noteUnwound(f *frame, below Value) {
	const most = 8 * 32 // bytes
	counters := []byte(m.str(below))
	switch {
	case m.pc == len(m.fn.code): // it is unwinding already
		counters = append(counters, m.str(f.unwound)...)
	case m.fn.visible():
		counters = binary.LittleEndian.AppendUint64(counters, m.fn.counter(m.pc-1))
	}
	f.unwound = m.text(string(counters[:min(most, len(counters))]))
}

// callers returns a goroutine's program counters, from the innermost on.
func (m *Machine) callers(g *goroutine) (counters []uint64) {
	if g == m.g {
		g.top().pc = m.pc - 1
	}
	m.work += len(g.frames)
	for i := range slices.Backward(g.frames) {
		switch f := &g.frames[i]; {
		case f.isUnwinding() && f.unwound.N != 0:
			counters = append(counters, panicCounter)
			for counter := range slices.Chunk([]byte(m.str(f.unwound)), 8) {
				counters = append(counters, binary.LittleEndian.Uint64(counter))
			}
		case f.fn.visible():
			counters = append(counters, f.fn.counter(f.pc))
		}
	}
	return counters
}

func (m *Machine) caller(skip int) uint64 {
	counters := m.callers(m.g)
	if skip < 0 || skip >= len(counters) {
		return 0
	}
	return counters[skip]
}

func (m *Machine) hasStandardCaller() bool {
	for i := len(m.g.frames) - 2; i >= 0; i-- {
		if fn := m.g.frames[i].fn; fn.source != nil && !fn.wrapper {
			return fn.origin == source.Standard
		}
	}
	return false
}

// describeFrame sets the results of machine.Frame.
func (m *Machine) describeFrame(results []Value, pc uint64) {
	name, at := m.locate(pc)
	copy(results, []Value{m.text(name), m.text(at.Filename), integer(at.Line), {N: pc >> pcBits << pcBits}})
}

// locate returns the function of a program counter, or "".
func (im *image) locate(pc uint64) (name string, at token.Position) {
	number := pc >> pcBits
	if pc == panicCounter {
		return "runtime.gopanic", token.Position{Filename: "runtime/panic.go"}
	}
	if number == 0 || number >= uint64(len(im.functions)) || im.functions[number].source == nil {
		return "", at
	}
	fn := im.functions[number]
	pos := fn.source.Pos()
	if i := (int(pc-fn.entry())+pcSpacing-1)/pcSpacing - 1; 0 <= i && i < len(fn.code) && fn.code[i].pos.IsValid() {
		pos = fn.code[i].pos
	}
	return runtimeName(fn.source), im.position(pos)
}

// runtimeName names a function as the runtime does, such as path/pkg.(*T).F.func1.2.
func runtimeName(fn *ssa.Function) string {
	if parent := fn.Parent(); parent != nil {
		prefix := "."
		if parent.Parent() == nil {
			prefix = ".func"
		}
		return runtimeName(parent) + prefix + fmt.Sprint(slices.Index(parent.AnonFuncs, fn)+1)
	}
	object, ok := fn.Object().(*types.Func)
	if !ok || object.Pkg() == nil {
		return fn.Name()
	}
	name, _, _ := strings.Cut(object.Name(), "#")
	if strings.HasSuffix(fn.Name(), "$bound") {
		name += "-fm"
	}
	if receiver := object.Signature().Recv(); receiver != nil {
		name = receiverName(receiver.Type()) + "." + name
	} else if len(fn.TypeArgs()) > 0 {
		name += "[...]"
	}
	path := object.Pkg().Path()
	if object.Pkg().Name() == "main" {
		path = "main"
	}
	last := strings.LastIndexByte(path, '/') + 1
	return path[:last] + strings.ReplaceAll(path[last:], ".", "%2e") + "." + name
}

func receiverName(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Pointer:
		return "(*" + receiverName(t.Elem()) + ")"
	case *types.Named:
		if t.TypeParams().Len() > 0 {
			return t.Obj().Name() + "[...]"
		}
		return t.Obj().Name()
	}
	return "interface"
}

// stacks writes those of the running goroutine and, if all is set, of the others.
func (m *Machine) stacks(all bool) string {
	var text strings.Builder
	m.lessons.glimpsed = m.lessons.glimpsed || all && m.spawned
	m.writeStack(&text, m.g, "running", "")
	for slot, g := range m.goroutines {
		if all && g != nil && g != m.g && !m.dormant(g) {
			if g.id == 0 {
				g = m.own(slot)
			}
			status, top := m.statusOf(g)
			text.WriteByte('\n')
			m.writeStack(&text, g, status, top)
		}
	}
	return text.String()
}

func (m *Machine) writeStack(text *strings.Builder, g *goroutine, status, top string) {
	const most = 100 // frames
	if g.id == 0 && m.g.flags&muted == 0 {
		g.id = m.fresh()
	}
	fmt.Fprintf(text, "goroutine %d [%s]:\n", g.id, status)
	if top != "" {
		fmt.Fprintf(text, "%s(...)\n\t?:0\n", top)
	}
	counters := m.callers(g)
	for _, pc := range counters[:min(most, len(counters))] {
		name, at := m.locate(pc)
		if pc == panicCounter {
			name = "panic"
		}
		if name != "runtime.Stack" {
			fmt.Fprintf(text, "%s(%s)\n\t%s:%d +%#x\n", name, m.argumentsAt(pc), at.Filename, at.Line, uint32(pc))
		}
	}
}

// argumentsAt stands for the arguments in a line of a stack trace.
func (im *image) argumentsAt(pc uint64) string {
	if pc != panicCounter && im.functions[pc>>pcBits].parameters == 0 {
		return ""
	}
	return "..."
}

// waitsInRuntime has the status and the topmost function of a goroutine that is
// blocked in one of the models.
var waitsInRuntime = map[string][2]string{
	"time.Sleep":                 {"sleep", ""},
	"(*sync.Mutex).Lock":         {"sync.Mutex.Lock", "internal/sync.runtime_SemacquireMutex"},
	"(*sync.Once).Do":            {"sync.Mutex.Lock", "internal/sync.runtime_SemacquireMutex"},
	"(*sync.RWMutex).Lock":       {"sync.RWMutex.Lock", "sync.runtime_SemacquireRWMutex"},
	"(*sync.RWMutex).RLock":      {"sync.RWMutex.RLock", "sync.runtime_SemacquireRWMutexR"},
	"(*sync.WaitGroup).await":    {"sync.WaitGroup.Wait", "sync.runtime_SemacquireWaitGroup"},
	"(*sync.Cond).Wait":          {"sync.Cond.Wait", "sync.runtime_notifyListWait"},
	"(*testing.T).awaitChildren": {"chan receive", "testing.(*T).Run"},
}

func (m *Machine) statusOf(g *goroutine) (status, top string) {
	in, _ := g.resting()
	known, inModel := waitsInRuntime[g.top().fn.name]
	switch {
	case inModel:
		return known[0], known[1]
	case in.comm == nil || !in.comm.blocking:
		return "runnable", ""
	case in.comm.chosen != nowhere:
		return "select", ""
	case in.comm.cases[0].send:
		return "chan send", ""
	}
	return "chan receive", ""
}
