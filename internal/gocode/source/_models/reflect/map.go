package reflect

import (
	"machine"
	"unsafe"
)

func (v Value) maps() machine.Maps { return machine.MapsOf(v.machineType()) }

func MakeMapWithSize(t Type, _ int) Value {
	if t.Kind() != Map {
		panic("reflect.MakeMapWithSize of non-map type")
	}
	return valueAt(t.common(), machine.MapsOf(machineType(t)).Make(), 0)
}

func (v Value) MapIndex(key Value) Value {
	v.mustBe(Map)
	key = key.assignTo("reflect.Value.MapIndex", v.typ_.Key(), nil)
	element := v.maps().Get(v.ptr, key.ptr)
	if element == nil {
		return Value{}
	}
	return valueAt(v.typ_.Elem(), element, (v.flag | key.flag).ro())
}

func (v Value) SetMapIndex(key, element Value) {
	v.mustBe(Map)
	v.mustBeExported()
	key.mustBeExported()
	key = key.assignTo("reflect.Value.SetMapIndex", v.typ_.Key(), nil)
	if element.IsValid() {
		element.mustBeExported()
		element = element.assignTo("reflect.Value.SetMapIndex", v.typ_.Elem(), nil)
	}
	v.maps().Set(v.ptr, key.ptr, element.ptr)
}

// keys gives them in one order to the standard library, which sorts them or does
// not care. Other callers mostly sort them too, and every order of n keys would
// cost n! states, so past a few they get two.
func (v Value) keys(standard bool) []unsafe.Pointer {
	const few = 3
	many := v.Len() > few
	defer machine.Set(machine.Ordered, machine.Set(machine.Ordered, standard || many))
	keys := v.maps().Keys(v.ptr)
	if standard || !many {
		return keys
	}
	machine.Assume("reflect gives the keys of a map of more than 3 in one order, or in the reverse")
	if machine.Choose(2) == 1 {
		for i := range len(keys) / 2 {
			keys[i], keys[len(keys)-1-i] = keys[len(keys)-1-i], keys[i]
		}
	}
	return keys
}

func (v Value) MapKeys() []Value {
	v.mustBe(Map)
	list := []Value{}
	for _, key := range v.keys(machine.StandardCaller()) {
		list = append(list, valueAt(v.typ_.Key(), key, v.flag.ro()))
	}
	return list
}

// A MapIter goes through the keys that its map had at the first Next, and still has.
type MapIter struct {
	m            Value
	started      bool
	keys         []unsafe.Pointer
	key, element unsafe.Pointer // nil at the end
}

func (v Value) MapRange() *MapIter {
	v.mustBe(Map)
	return &MapIter{m: v}
}

func (it *MapIter) Reset(v Value) {
	if v.IsValid() {
		v.mustBe(Map)
	}
	*it = MapIter{m: v}
}

func (it *MapIter) Next() bool {
	switch {
	case !it.m.IsValid():
		panic("MapIter.Next called on an iterator that does not have an associated map Value")
	case !it.started:
		it.started = true
		it.m = it.m.detached()
		it.keys = it.m.keys(machine.StandardCaller())
	case it.element == nil:
		panic("MapIter.Next called on exhausted iterator")
	}
	it.element = nil
	for it.element == nil && len(it.keys) > 0 {
		it.key = it.keys[0]
		it.keys = it.keys[1:]
		it.element = it.m.maps().Get(it.m.ptr, it.key)
	}
	return it.element != nil
}

func (it *MapIter) mustBeAtEntry(method string) {
	if !it.started {
		panic(method + " called before Next")
	}
	if it.element == nil {
		panic(method + " called on exhausted iterator")
	}
}

func (it *MapIter) Key() Value {
	it.mustBeAtEntry("MapIter.Key")
	return valueAt(it.m.typ_.Key(), it.key, it.m.flag.ro())
}

func (it *MapIter) Value() Value {
	it.mustBeAtEntry("MapIter.Value")
	return valueAt(it.m.typ_.Elem(), it.element, it.m.flag.ro())
}

func (v Value) SetIterKey(it *MapIter) {
	it.mustBeAtEntry("reflect: Value.SetIterKey")
	v.mustBeAssignable()
	it.m.mustBeExported()
	v.Set(it.Key().assignTo("reflect.MapIter.SetKey", v.typ_, nil))
}

func (v Value) SetIterValue(it *MapIter) {
	it.mustBeAtEntry("reflect: Value.SetIterValue")
	v.mustBeAssignable()
	it.m.mustBeExported()
	v.Set(it.Value().assignTo("reflect.MapIter.SetValue", v.typ_, nil))
}
