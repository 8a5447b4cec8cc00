package reflect

import (
	"internal/abi"
	"machine"
)

// An abi.Type is the machine's own, so the methods that would read the compiler's
// descriptors ask the machine.

func machineType(t Type) *machine.Type { return (*machine.Type)(t.common()) }
func fromMachine(t *machine.Type) Type { return toType((*abi.Type)(t)) }

func (t *rtype) mustBe(kind Kind, method string) *machine.Type {
	if t.Kind() != kind {
		panic("reflect: " + method + " of non-" + kind.String() + " type " + t.String())
	}
	return machineType(t)
}

func (t *rtype) String() string   { return machine.StringOf(machineType(t)) }
func (t *rtype) Comparable() bool { return machine.Comparable(machineType(t)) }
func (t *rtype) NumMethod() int   { return machine.NumMethod(machineType(t)) }
func (t *rtype) ChanDir() ChanDir { return ChanDir(machine.DirOf(t.mustBe(Chan, "ChanDir"))) }
func (t *rtype) Key() Type        { return fromMachine(machine.KeyOf(t.mustBe(Map, "Key"))) }
func (t *rtype) Len() int         { return machine.LenOf(t.mustBe(Array, "Len")) }
func (t *rtype) NumField() int    { return machine.NumField(t.mustBe(Struct, "NumField")) }

func (t *rtype) Name() string {
	name, _ := machine.NameOf(machineType(t))
	return name
}

func (t *rtype) PkgPath() string {
	_, path := machine.NameOf(machineType(t))
	return path
}

func (t *rtype) parameters(method string) *machine.Type {
	parameters, _, _ := machine.SignatureOf(t.mustBe(Func, method))
	return parameters
}

func (t *rtype) results(method string) *machine.Type {
	_, results, _ := machine.SignatureOf(t.mustBe(Func, method))
	return results
}

func (t *rtype) NumIn() int     { return machine.NumField(t.parameters("NumIn")) }
func (t *rtype) NumOut() int    { return machine.NumField(t.results("NumOut")) }
func (t *rtype) In(i int) Type  { return fromMachine(machine.FieldType(t.parameters("In"), i)) }
func (t *rtype) Out(i int) Type { return fromMachine(machine.FieldType(t.results("Out"), i)) }

func (t *rtype) IsVariadic() bool {
	_, _, variadic := machine.SignatureOf(t.mustBe(Func, "IsVariadic"))
	return variadic
}

func (t *rtype) Bits() int {
	if kind := t.Kind(); kind < Int || kind > Complex128 {
		panic("reflect: Bits of non-arithmetic Type " + t.String())
	}
	return 8 * int(t.Size())
}

func canRangeFunc(t *abi.Type, values ...uint16) bool {
	return yields(toRType(t), int(append(values, 1)[0]))
}
func canRangeFunc2(t *abi.Type) bool { return yields(toRType(t), 2) }

// yields reports whether a function is an iterator of so many values.
func yields(t Type, values int) bool {
	if t.Kind() != Func || t.NumIn() != 1 || t.NumOut() != 0 {
		return false
	}
	yield := t.In(0)
	return yield.Kind() == Func && yield.NumIn() == values && yield.NumOut() == 1 && yield.Out(0) == TypeFor[bool]()
}

func (t *rtype) Field(i int) (f StructField) {
	own := t.mustBe(Struct, "Field")
	if i < 0 || i >= machine.NumField(own) {
		panic("reflect: Field index out of bounds")
	}
	var tag string
	f.Name, f.PkgPath, tag, f.Offset, f.Anonymous = machine.FieldOf(own, i)
	f.Tag = StructTag(tag)
	f.Type = fromMachine(machine.FieldType(own, i))
	f.Index = []int{i}
	return f
}

func (t *rtype) FieldByIndex(index []int) (f StructField) {
	t.mustBe(Struct, "FieldByIndex")
	f.Type = t
	for _, i := range index {
		f = embeddedStruct(f.Type).Field(i)
	}
	return f
}

func embeddedStruct(t Type) Type {
	if t.Kind() == Pointer && t.Elem().Kind() == Struct {
		return t.Elem()
	}
	return t
}

func (t *rtype) FieldByName(name string) (StructField, bool) {
	t.mustBe(Struct, "FieldByName")
	return t.FieldByNameFunc(func(s string) bool { return s == name })
}

// FieldByNameFunc looks at one depth of embedding after another. Two matches at one depth cancel out.
func (t *rtype) FieldByNameFunc(match func(string) bool) (StructField, bool) {
	t.mustBe(Struct, "FieldByNameFunc")
	shallower := map[Type]bool{}
	for level := []StructField{{Type: t}}; len(level) > 0; {
		var matches, deeper []StructField
		for _, outer := range level {
			shallower[embeddedStruct(outer.Type)] = true
		}
		for _, outer := range level {
			within := embeddedStruct(outer.Type)
			for i := range within.NumField() {
				f := within.Field(i)
				f.Index = append(append([]int(nil), outer.Index...), i)
				if inner := embeddedStruct(f.Type); match(f.Name) {
					matches = append(matches, f)
				} else if f.Anonymous && inner.Kind() == Struct && !shallower[inner] {
					deeper = append(deeper, f)
				}
			}
		}
		if len(matches) == 1 {
			return matches[0], true
		}
		if len(matches) > 1 {
			break
		}
		level = deeper
	}
	return StructField{}, false
}

func (t *rtype) Method(i int) (m Method) {
	if i < 0 || i >= t.NumMethod() {
		if t.Kind() == Interface {
			return m
		}
		panic("reflect: Method index out of range")
	}
	var signature *machine.Type
	m.Name, m.PkgPath, signature = machine.MethodOf(machineType(t), i)
	m.Type = fromMachine(signature)
	m.Index = i
	if t.Kind() == Interface {
		return m
	}
	in := []Type{t}
	for parameter := range m.Type.Ins() {
		in = append(in, parameter)
	}
	var out []Type
	for result := range m.Type.Outs() {
		out = append(out, result)
	}
	m.Type = FuncOf(in, out, m.Type.IsVariadic())
	m.Func = valueAt(m.Type.common(), machine.MethodFunc(machineType(t), i), 0)
	return m
}

func (t *rtype) MethodByName(name string) (Method, bool) {
	for i := range t.NumMethod() {
		if own, _, _ := machine.MethodOf(machineType(t), i); own == name {
			return t.Method(i), true
		}
	}
	return Method{}, false
}

func implements(T, V *abi.Type) bool {
	return T.Kind() == abi.Interface && machine.Assignable((*machine.Type)(V), (*machine.Type)(T))
}

func directlyAssignable(T, V *abi.Type) bool {
	return T == V || T.Kind() != abi.Interface && machine.Assignable((*machine.Type)(V), (*machine.Type)(T))
}

func specialChannelAssignability(T, V *abi.Type) bool { return directlyAssignable(T, V) }

func haveIdenticalUnderlyingType(T, V *abi.Type, withTags bool) bool {
	return machine.SameUnderlying((*machine.Type)(T), (*machine.Type)(V), withTags)
}

func (t *rtype) ptrTo() *abi.Type { return (*abi.Type)(machine.PointerTo(machineType(t))) }
func SliceOf(t Type) Type         { return fromMachine(machine.SliceOf(machineType(t))) }

func ArrayOf(length int, elem Type) Type {
	if length < 0 {
		panic("reflect: negative length passed to ArrayOf")
	}
	return fromMachine(machine.ArrayOf(machineType(elem), length))
}

func ChanOf(dir ChanDir, t Type) Type {
	if dir < RecvDir || dir > BothDir {
		panic("reflect.ChanOf: invalid dir")
	}
	return fromMachine(machine.ChanOf(machineType(t), int(dir)))
}

func MapOf(key, elem Type) Type {
	if !key.Comparable() {
		panic("reflect.MapOf: invalid key type " + key.String())
	}
	return fromMachine(machine.MapOf(machineType(key), machineType(elem)))
}

func FuncOf(in, out []Type, variadic bool) Type {
	if variadic && (len(in) == 0 || in[len(in)-1].Kind() != Slice) {
		panic("reflect.FuncOf: last arg of variadic func must be slice")
	}
	return fromMachine(machine.FuncOf(unnamed(in), unnamed(out), variadic))
}

func unnamed(list []Type) (fields []machine.Field) {
	for _, t := range list {
		fields = append(fields, machine.Field{Type: machineType(t)})
	}
	return fields
}

func StructOf(fields []StructField) Type {
	var list []machine.Field
	var pkgPath string
	seen := map[string]bool{}
	for i, f := range fields {
		which := "reflect.StructOf: field " + machine.Show(i)
		switch {
		case f.Name == "":
			panic(which + " has no name")
		case !isValidFieldName(f.Name):
			panic(which + " has invalid name")
		case f.Type == nil:
			panic(which + " has no type")
		case f.Anonymous && f.PkgPath != "":
			panic("reflect.StructOf: field \"" + f.Name + "\" is anonymous but has PkgPath set")
		case f.PkgPath == "" && ('a' <= f.Name[0] && f.Name[0] <= 'z' || f.Name[0] == '_'):
			panic("reflect.StructOf: field \"" + f.Name + "\" is unexported but missing PkgPath")
		case seen[f.Name] && f.Name != "_":
			panic("reflect.StructOf: duplicate field " + f.Name)
		case f.PkgPath != "" && pkgPath != "" && f.PkgPath != pkgPath:
			panic("reflect.Struct: fields with different PkgPath " + pkgPath + " and " + f.PkgPath)
		case f.Anonymous && (f.Type.NumMethod() > 0 || PointerTo(f.Type).NumMethod() > 0):
			machine.Unsupported("an embedded field with methods")
		case f.PkgPath != "":
			pkgPath = f.PkgPath
		}
		seen[f.Name] = true
		list = append(list, machine.Field{Name: f.Name, PkgPath: f.PkgPath, Tag: string(f.Tag), Type: machineType(f.Type), Embedded: f.Anonymous})
	}
	return fromMachine(machine.StructOf(list))
}
