package vm

import (
	"cmp"
	"fmt"
	"go/token"
	"go/types"
	"path"
	"reflect"
	"slices"
	"strings"
)

// A description is what reflection may ask of a Type.
type description struct {
	// descriptor is the static object that is the type's *machine.Type.
	descriptor       Ref
	text, name, path string
	bytes            int
	fields           []describedField // of a struct
	// methods are an interface's, or the exported ones of another type, by name. They are listed on demand.
	methods       []*types.Func
	methodsListed bool
}

type describedField struct {
	*types.Var
	tag    string
	offset int64 // in bytes
}

func (im *image) describeType(t *Type) *description {
	if t.described != nil {
		return t.described
	}
	d := &description{descriptor: im.addStatic(boxSite, []Value{{N: uint64(t.number)}}, nil), text: t.String()}
	t.described = d
	switch named := types.Unalias(t.source).(type) {
	case *types.Tuple:
		return d
	case *types.Named:
		d.name = bareName(named)
		if pkg := named.Obj().Pkg(); pkg != nil {
			d.path = packagePath(pkg)
		}
	case *types.Basic:
		d.name = d.text
		if named.Kind() == types.UnsafePointer {
			d.path, d.name, _ = strings.Cut(d.text, ".")
		}
	}
	d.bytes = int(im.program.Sizes.Sizeof(t.source))
	if s, ok := t.source.Underlying().(*types.Struct); ok {
		for i, offset := range im.program.Sizes.Offsetsof(slices.Collect(s.Fields())) {
			d.fields = append(d.fields, describedField{s.Field(i), s.Tag(i), offset})
		}
	}
	return d
}

// bytes returns the size of a type in a real program.
func (im *image) bytes(t *Type) int { return int(im.program.Sizes.Sizeof(t.source)) }

func (im *image) methodsOf(t *Type) []*types.Func {
	d := im.describeType(t)
	if d.methodsListed {
		return d.methods
	}
	im.grow()
	d.methodsListed = true
	for selection := range im.program.SSA.MethodSets.MethodSet(t.source).Methods() {
		method := selection.Obj().(*types.Func)
		if (method.Exported() || t.kind == reflect.Interface) && method.Signature().TypeParams().Len() == 0 {
			d.methods = append(d.methods, method)
		}
	}
	slices.SortFunc(d.methods, func(a, b *types.Func) int {
		return cmp.Or(strings.Compare(hiddenIn(a), hiddenIn(b)), strings.Compare(a.Name(), b.Name()))
	})
	return d.methods
}

// hiddenIn returns the path of the package of a name that is not exported, or "".
func hiddenIn(object types.Object) string {
	if object.Exported() || object.Pkg() == nil {
		return ""
	}
	return packagePath(object.Pkg())
}

func (im *image) descriptorOf(t *Type) Value {
	if t.source == nil {
		return Value{}
	}
	return Value{Ref: im.describeType(t).descriptor}
}

func (m *Machine) describedBy(descriptor Value) *Type {
	if descriptor.Ref == 0 {
		panic(nilDereference)
	}
	return m.types[m.object(descriptor.Ref).cells[0].N]
}

func (p primitiveCall) typeArg(m *Machine, i int) *Type { return m.describedBy(p.arg(m, i)) }

// givesType returns the code of a primitive whose result is a type.
func (p primitiveCall) givesType(result func(*Machine) *Type) code {
	return p.gives(func(m *Machine) Value { return m.descriptorOf(result(m)) })
}

// givesAll returns the code of a primitive with several results.
func (p primitiveCall) givesAll(results func(*Machine) []Value) code {
	return func(m *Machine) { copy(m.registers[p.result.at:], results(m)) }
}

func (p primitiveCall) typeQuery() code {
	subject := func(m *Machine) *Type { return p.typeArg(m, 0) }
	described := func(m *Machine) *description { return m.describeType(subject(m)) }
	number := func(ask func(*Machine) int) code { return p.gives(func(m *Machine) Value { return integer(ask(m)) }) }
	switch p.name {
	case "TypeOf":
		return p.givesType(func(m *Machine) *Type { return m.types[p.arg(m, 0).Aux] })
	case "KindOf":
		return number(func(m *Machine) int { return int(subject(m).kind) })
	case "StringOf":
		return p.gives(func(m *Machine) Value { return m.text(described(m).text) })
	case "NameOf":
		return p.givesAll(func(m *Machine) []Value { return []Value{m.text(described(m).name), m.text(described(m).path)} })
	case "SizeOf":
		return number(func(m *Machine) int { return described(m).bytes })
	case "AlignOf":
		return number(func(m *Machine) int { return int(m.program.Sizes.Alignof(subject(m).source)) })
	case "ElemOf":
		return p.givesType(func(m *Machine) *Type { return m.element(subject(m)) })
	case "KeyOf":
		return p.givesType(func(m *Machine) *Type { return m.key(subject(m)) })
	case "LenOf":
		return number(func(m *Machine) int { return subject(m).length })
	case "DirOf":
		return number(func(m *Machine) int {
			return slices.Index(directions, subject(m).source.Underlying().(*types.Chan).Dir()) + 1
		})
	case "NumField":
		return number(func(m *Machine) int { return len(subject(m).fields) })
	case "FieldType":
		return p.givesType(func(m *Machine) *Type {
			return subject(m).fields[m.checkedIndex(p.args[1], len(subject(m).fields))].Type
		})
	case "FieldOf":
		return p.givesAll(func(m *Machine) []Value {
			f := described(m).fields[m.known(p.arg(m, 1))]
			return []Value{m.text(f.Name()), m.text(hiddenIn(f)), m.text(f.tag), integer(int(f.offset)), boolean(f.Embedded())}
		})
	case "SignatureOf":
		return p.givesAll(func(m *Machine) []Value {
			parameters, results := m.signatureOf(subject(m))
			return []Value{m.descriptorOf(parameters), m.descriptorOf(results), boolean(subject(m).source.Underlying().(*types.Signature).Variadic())}
		})
	case "NumMethod":
		return number(func(m *Machine) int { return len(m.methodsOf(subject(m))) })
	case "MethodOf":
		return p.givesAll(func(m *Machine) []Value {
			method := m.methodsOf(subject(m))[m.known(p.arg(m, 1))]
			s := method.Signature()
			withoutReceiver := m.typeOf(types.NewSignatureType(nil, nil, nil, s.Params(), s.Results(), s.Variadic()))
			return []Value{m.text(method.Name()), m.text(hiddenIn(method)), m.descriptorOf(withoutReceiver)}
		})
	case "Comparable":
		return p.gives(func(m *Machine) Value { return boolean(types.Comparable(subject(m).source)) })
	case "Assignable":
		return p.gives(func(m *Machine) Value { return boolean(m.assignable(subject(m), p.typeArg(m, 1))) })
	case "SameUnderlying":
		return p.gives(func(m *Machine) Value {
			a := subject(m).source.Underlying()
			b := p.typeArg(m, 1).source.Underlying()
			return boolean(types.Identical(a, b) || p.arg(m, 2).N == 0 && types.IdenticalIgnoreTags(a, b))
		})
	}
	return p.typeConstructor()
}

// directions has those of channels, in the order of reflect.ChanDir.
var directions = []types.ChanDir{types.RecvOnly, types.SendOnly, types.SendRecv}

func (im *image) signatureOf(t *Type) (parameters, results *Type) {
	s := t.source.Underlying().(*types.Signature)
	return im.typeOf(s.Params()), im.typeOf(s.Results())
}

func (im *image) assignable(from, to *Type) bool {
	if to.kind == reflect.Interface {
		return im.satisfies(from, to)
	}
	return from == to || from.kind == to.kind && types.AssignableTo(from.source, to.source)
}

// A derivation is a way in which one type has been made of others.
type derivation struct {
	how           string
	first, second *Type
	generic       *Type
}

func (im *image) derive(key derivation, build func() types.Type) *Type {
	t := im.derived[key]
	if t == nil {
		im.grow()
		t = im.typeOf(build())
		im.derived[key] = t
	}
	return t
}

func (p primitiveCall) typeConstructor() code {
	element := func(m *Machine) types.Type { return p.typeArg(m, 0).source }
	made := func(build func(*Machine) types.Type) code {
		return p.givesType(func(m *Machine) *Type { return m.typeOf(build(m)) })
	}
	switch p.name {
	case "PointerTo":
		return p.givesType(func(m *Machine) *Type {
			return m.derive(derivation{how: p.name, first: p.typeArg(m, 0)}, func() types.Type { return types.NewPointer(element(m)) })
		})
	case "SliceOf":
		return made(func(m *Machine) types.Type { return types.NewSlice(element(m)) })
	case "ArrayOf":
		return made(func(m *Machine) types.Type { return types.NewArray(element(m), int64(m.known(p.arg(m, 1)))) })
	case "ChanOf":
		return made(func(m *Machine) types.Type { return types.NewChan(directions[m.known(p.arg(m, 1))-1], element(m)) })
	case "MapOf":
		return made(func(m *Machine) types.Type { return types.NewMap(element(m), p.typeArg(m, 1).source) })
	case "StructOf":
		return made(func(m *Machine) types.Type { return types.NewStruct(m.fieldsIn(p.arg(m, 0))) })
	case "FuncOf":
		return made(func(m *Machine) types.Type {
			parameters, _ := m.fieldsIn(p.arg(m, 0))
			results, _ := m.fieldsIn(p.arg(m, 1))
			return types.NewSignatureType(nil, nil, nil, types.NewTuple(parameters...), types.NewTuple(results...), p.arg(m, 2).N != 0)
		})
	case "Instantiate":
		return p.gives(func(m *Machine) Value {
			key := derivation{generic: m.types[p.arg(m, 0).Aux], first: p.typeArg(m, 1)}
			if p.arg(m, 2).Ref != 0 {
				key.second = p.typeArg(m, 2)
			}
			return m.toInterface(boxSite, m.derive(key, key.instance), nil)
		})
	}
	return nil
}

func (d derivation) instance() types.Type {
	arguments := []types.Type{d.first.source}
	if d.second != nil {
		arguments = append(arguments, d.second.source)
	}
	instance, err := types.Instantiate(nil, d.generic.source.(*types.Named).Origin(), arguments, false)
	if err != nil {
		panic(unsupported(fmt.Sprintf("reflection on %v (%v)", d.first, err)))
	}
	return instance
}

// fieldsIn reads a slice of machine.Fields.
func (m *Machine) fieldsIn(list Value) (fields []*types.Var, tags []string) {
	const name, pkgPath, tag, typ, embedded, size = 0, 1, 2, 3, 4, 5
	for f := range slices.Chunk(m.elements(list, size), size) {
		var pkg *types.Package
		if hidden := m.str(f[pkgPath]); hidden != "" {
			pkg = types.NewPackage(hidden, path.Base(hidden))
		}
		fields = append(fields, types.NewField(token.NoPos, pkg, m.str(f[name]), m.describedBy(f[typ]).source, f[embedded].N != 0))
		tags = append(tags, m.str(f[tag]))
	}
	return fields, tags
}
