package bthread

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/plait-go/plait/internal/bprog/value"
)

// A Set is a set of events. The zero value is empty.
type Set struct {
	kind    setKind
	flat    bool           // its members are all events
	of      reflect.Type   // for Is and Where
	test    func(any) bool // for Is and Where
	code    uintptr        // for Where
	members []any          // events and Sets, for AnyOf and Not
	keyed   *keyed         // for a Where that is a Keyed
	fault   string         // reported by the Sync that uses the set
}

// keyed is what lets a Keyed set be found without being asked.
type keyed struct {
	of      func(event any) (key any)
	closure unsafe.Pointer // of the user's function
	key     any
}

// A setHolder is a Set, or package bp's Set, which embeds one.
type setHolder interface{ set() Set }

func (s Set) set() Set { return s }

// AsSet returns the Set that a member of a clause is, unless it is an event.
func AsSet(member any) (Set, bool) {
	holder, ok := member.(setHolder)
	if !ok {
		return Set{}, false
	}
	return holder.set(), true
}

type setKind uint8

const (
	anyOf setKind = iota
	not
	is
	where
)

// All returns the set of every event.
func All() Set { return Set{kind: not} }

// Is returns the set of events of type T.
func Is[T any]() Set {
	return Set{kind: is, of: reflect.TypeFor[T](), test: func(e any) bool { _, ok := e.(T); return ok }}
}

// Where returns the set of events of type T that satisfy test.
func Where[T any](test func(T) bool) Set {
	if test == nil {
		return Set{fault: "a Where with a nil function"}
	}
	return Set{kind: where, of: reflect.TypeFor[T](), code: reflect.ValueOf(test).Pointer(), test: func(e any) bool {
		_, ok := e.(T)
		return ok && test(value.WithoutNegativeZero(e).(T))
	}}
}

// Keyed returns the set of events of type T to which keyOf gives the key.
func Keyed[T any, K comparable](keyOf func(T) K, key K) Set {
	if keyOf == nil {
		return Set{fault: "a Keyed with a nil function"}
	}
	boxed := any(key)
	if boxed != nil && EventFault(boxed) != "" {
		return Set{fault: "a Keyed with the key " + value.Describe(boxed) + ", which is not equal to itself"}
	}
	s := Where(func(event T) bool { return keyOf(event) == key })
	s.code = reflect.ValueOf(keyOf).Pointer()
	s.keyed = &keyed{
		of:      func(event any) any { return keyOf(value.WithoutNegativeZero(event).(T)) },
		closure: *(*unsafe.Pointer)(unsafe.Pointer(&keyOf)),
		key:     boxed,
	}
	return s
}

// AnyOf returns the union of events and Sets.
func AnyOf(members []any) Set {
	s := Set{members: slices.Clone(members), flat: true}
	for _, m := range members {
		set, ok := AsSet(m)
		s.flat = s.flat && !ok
		if ok && set.fault != "" {
			s.fault = set.fault
		} else if !ok && EventFault(m) != "" {
			s.fault = EventFault(m)
		}
	}
	return s
}

// Not returns the complement of the union of events and Sets.
func Not(members []any) Set {
	s := AnyOf(members)
	s.kind = not
	return s
}

// SetFault says why some events and sets do not make a set, or returns "".
func SetFault(members ...any) string { return AnyOf(members).fault }

// Contains reports whether the event is in the set.
func (s Set) Contains(event any) bool {
	if s.test != nil {
		return s.test(event)
	}
	for _, m := range s.members {
		if set, ok := AsSet(m); ok && set.Contains(event) || !ok && s.fault == "" && m == event {
			return s.kind == anyOf
		}
	}
	return s.kind == not
}

// holdsAll reports whether s plainly holds every event of a concrete type.
func (s Set) holdsAll(of reflect.Type) bool {
	if s.kind != not {
		return s.kind == is && inScope(of, s.of)
	}
	return !slices.ContainsFunc(s.members, func(m any) bool {
		if set, ok := AsSet(m); ok {
			return set.of == nil || inScope(of, set.of)
		}
		return reflect.TypeOf(m) == of
	})
}

// Parts are what a Set is made of.
type Parts struct {
	Call    string       // the name of the function that made it
	Type    reflect.Type // of an Is, Where or Keyed
	Key     any          // of a Keyed
	Members []any        // of an AnyOf or Not; they must not be changed
}

// PartsOf returns what s is made of.
func PartsOf(s Set) Parts {
	if s.keyed != nil {
		return Parts{Call: "Keyed", Type: s.of, Key: s.keyed.key}
	}
	call := [...]string{anyOf: "AnyOf", not: "Not", is: "Is", where: "Where"}[s.kind]
	return Parts{Call: call, Type: s.of, Members: s.members}
}

func (s Set) alike(t Set) bool {
	if (s.keyed == nil) != (t.keyed == nil) || s.keyed != nil && s.keyed.key != t.keyed.key {
		return false
	}
	return s.kind == t.kind && s.of == t.of && s.code == t.code && slices.EqualFunc(s.members, t.members, func(a, b any) bool {
		s, aIsSet := AsSet(a)
		t, bIsSet := AsSet(b)
		return aIsSet == bIsSet && (aIsSet && s.alike(t) || !aIsSet && a == b)
	})
}

func (s Set) hasPredicate() bool {
	return s.kind == where || slices.ContainsFunc(s.members, func(m any) bool {
		set, ok := AsSet(m)
		return ok && set.hasPredicate()
	})
}

// String describes the set as the call that made it.
func (s Set) String() string {
	switch {
	case s.kind == is:
		return "Is[" + value.ShortName(s.of) + "]"
	case s.keyed != nil:
		return "Keyed[" + value.ShortName(s.of) + "](" + value.Describe(s.keyed.key) + ")"
	case s.kind == where:
		return "Where[" + value.ShortName(s.of) + "]"
	case s.kind == not && len(s.members) == 0:
		return "All"
	}
	names := make([]string, len(s.members))
	for i, m := range s.members {
		names[i] = Describe(m)
	}
	return [...]string{anyOf: "AnyOf(", not: "Not("}[s.kind] + strings.Join(names, ", ") + ")"
}

// Describe shows an event or a Set.
func Describe(member any) string {
	if s, ok := AsSet(member); ok {
		return s.String()
	}
	return value.Describe(member)
}

// Names spell the parts of a Set for Identity.
type Names struct {
	Event func(any) string
	Type  func(reflect.Type) string
	Code  func(uintptr) string
	Key   func(any) string
}

// Identity returns a text that two sets share only if they are built alike, up to
// the order and repetition of members. A Where is known by its code.
func Identity(s Set, names Names) string {
	switch s.kind {
	case is:
		return "is " + names.Type(s.of)
	case where:
		if s.keyed != nil {
			return "keyed " + names.Type(s.of) + " " + names.Code(s.code) + " " + names.Key(s.keyed.key)
		}
		return "where " + names.Type(s.of) + " " + names.Code(s.code)
	}
	var m Matcher
	m.add(s.members)
	var parts []string
	for _, e := range m.Events {
		parts = append(parts, names.Event(e))
	}
	for _, set := range m.Sets {
		parts = append(parts, Identity(set, names))
	}
	slices.Sort(parts)
	return fmt.Sprint(s.kind, slices.Compact(parts))
}

// plain is a quick test that most events pass, and only events.
func plain(event any) bool {
	_, isString := event.(string)
	_, isInt := event.(int)
	return isString || isInt
}

// allSound is a quick test for a long list, which passes it if its types are few and allow no fault.
func allSound(events []any) bool {
	sound := make([]reflect.Type, 0, 8)
	for _, event := range events {
		t := reflect.TypeOf(event)
		if slices.Contains(sound, t) {
			continue
		}
		if t == nil || len(sound) == cap(sound) || !equalsItself(t) {
			return false
		}
		sound = append(sound, t)
	}
	return true
}

// equalsItself reports whether every value of a type is comparable, and no NaN.
func equalsItself(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return equalsItself(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !equalsItself(field.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() == reflect.String || t.Kind() >= reflect.Bool && t.Kind() <= reflect.Uintptr
}

// identical is a quick test that implies a == b for events: the two are one copy.
func identical(a, b any) bool {
	return *(*[2]unsafe.Pointer)(unsafe.Pointer(&a)) == *(*[2]unsafe.Pointer)(unsafe.Pointer(&b))
}

// EventFault says why a value cannot be an event, or returns "".
func EventFault(event any) (fault string) {
	switch event.(type) {
	case nil:
		return "a nil event"
	case setHolder:
		return whyNoEvent(event, true)
	}
	compared := false
	defer func() {
		// The frame of recover is so large that it would double a new b-thread's stack.
		if !compared && recover() != nil {
			fault = whyNoEvent(event, false)
		}
	}()
	same := event
	equal := same == event
	compared = true
	if !equal {
		return whyNoEvent(event, true)
	}
	return ""
}

// whyNoEvent describes a set, a value that cannot be compared, or one that differs from itself.
func whyNoEvent(event any, canCompare bool) string {
	if _, isSet := event.(setHolder); isSet {
		return fmt.Sprintf("the set %v, where only events can stand", event)
	}
	if canCompare {
		return "the event " + value.Describe(event) + ", which holds a NaN and so equals nothing"
	}
	hints := map[reflect.Kind]string{
		reflect.Slice: " (to pass a []bp.Event, follow it with ...)",
		reflect.Func:  " (to use a function as a set, wrap it in bp.Where)",
	}
	return fmt.Sprintf("an event of type %T, which is not comparable", event) + hints[reflect.TypeOf(event).Kind()]
}
