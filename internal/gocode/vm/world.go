package vm

import (
	"archive/zip"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"reflect"
)

func (p primitiveCall) world() code {
	text := func(m *Machine) string { return m.str(p.arg(m, 0)) }
	switch p.name {
	case "CurrentPhase":
		return p.gives(func(m *Machine) Value { return integer(int(m.phase)) })
	case "EnterPhase":
		return func(m *Machine) {
			m.phase = phase(p.arg(m, 0).N)
			if m.phase == duringTests {
				m.noteHeapOfTests()
			}
		}
	case "Booting":
		return p.gives(func(m *Machine) Value { return boolean(m.booting) })
	case "Setting":
		return p.gives(func(m *Machine) Value { return m.text(m.Settings[text(m)]) })
	case "Audible":
		return p.gives(func(m *Machine) Value { return boolean(m.Audible) })
	case "Print":
		return func(m *Machine) { m.output(text(m)) }
	case "Zone":
		return p.gives(func(m *Machine) Value { return m.text(m.zoneData(text(m))) })
	case "Caller":
		return p.gives(func(m *Machine) Value { return Value{N: m.caller(m.known(p.arg(m, 0)))} })
	case "Frame":
		return func(m *Machine) { m.describeFrame(m.registers[p.result.at:], uint64(m.known(p.arg(m, 0)))) }
	case "StandardCaller":
		return p.gives(func(m *Machine) Value { return boolean(m.hasStandardCaller()) })
	case "Stacks":
		return p.gives(func(m *Machine) Value { return m.text(m.stacks(p.arg(m, 0).N != 0)) })
	case "Math":
		return p.gives(func(m *Machine) Value { return m.hostMath(p.result.Type, text(m), p.arg(m, 1), p.arg(m, 2)) })
	case "Bits":
		return p.gives(func(m *Machine) Value { return floatBits(p.args[0].Type, m.exact(p.arg(m, 0))) })
	case "FromBits":
		return p.gives(func(m *Machine) Value { return floatFromBits(p.result.Type, m.exact(p.arg(m, 0))) })
	case "Show":
		return p.gives(func(m *Machine) Value { return m.text(m.describe(p.args[0].Type, m.cells(p.args[0].at, 1))) })
	case "Overlap":
		size := p.element(p.args[0].Type).size
		return p.gives(func(m *Machine) Value { return boolean(overlap(p.arg(m, 0), p.arg(m, 1), size)) })
	case "CloneMap":
		at := p.newSite()
		return p.gives(func(m *Machine) Value { return m.cloneMap(at, p.arg(m, 0).Ref) })
	}
	return nil
}

// zoneData reads a time zone from where package time would find it on this host.
func (im *image) zoneData(name string) string {
	if data, err := fs.ReadFile(os.DirFS("/usr/share/zoneinfo"), name); err == nil {
		return string(data)
	}
	zones, err := zip.OpenReader(filepath.Join(im.program.GOROOT(), "lib", "time", "zoneinfo.zip"))
	if err != nil {
		panic(unsupported("the time zone " + name + ", of which this Go installation has no data,"))
	}
	defer zones.Close()
	data, _ := fs.ReadFile(zones, name) // with none, there is no such zone
	return string(data)
}

var hostFunctions = map[string]func(x, y float64) float64{
	"Ceil":  func(x, _ float64) float64 { return math.Ceil(x) },
	"Exp":   func(x, _ float64) float64 { return math.Exp(x) },
	"Exp2":  func(x, _ float64) float64 { return math.Exp2(x) },
	"Floor": func(x, _ float64) float64 { return math.Floor(x) },
	"Log":   func(x, _ float64) float64 { return math.Log(x) },
	"Sqrt":  func(x, _ float64) float64 { return math.Sqrt(x) },
	"Trunc": func(x, _ float64) float64 { return math.Trunc(x) },
	"Hypot": math.Hypot,
	"Max":   math.Max,
	"Min":   math.Min,
}

func (m *Machine) hostMath(t *Type, name string, x, y Value) Value {
	if (name == "Max" || name == "Min") && x.Ref|y.Ref != 0 {
		if m.inexactLess(t, x, y, false) == (name == "Max") {
			return y
		}
		return x
	}
	return float(hostFunctions[name](m.exact(x).float(), m.exact(y).float()))
}

func floatBits(t *Type, v Value) Value {
	if t.kind == reflect.Float32 {
		return Value{N: uint64(math.Float32bits(float32(v.float())))}
	}
	return v
}

func floatFromBits(t *Type, v Value) Value {
	if t.kind != reflect.Float32 {
		return v
	}
	const quiet = 1 << 22 // which a NaN becomes in a cell, for that holds a float64
	f := float64(math.Float32frombits(uint32(v.N)))
	if math.IsNaN(f) && v.N&quiet == 0 {
		panic(unsupported("a signalling NaN of type float32"))
	}
	return float(f)
}

func overlap(a, b Value, size int) bool {
	end := min(a.offset()+a.length()*size, b.offset()+b.length()*size)
	return a.Ref == b.Ref && max(a.offset(), b.offset()) < end
}

func (m *Machine) cloneMap(at site, ref Ref) Value {
	if ref == 0 || !m.accessMap(ref, reads) {
		return Value{}
	}
	return Value{Ref: m.box(at, m.object(ref).cells)}
}
