package check

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/lts/ltl"
)

// Happens is bpmc.Happens.
func Happens(eventOrSet any) *ltl.Formula {
	name := bthread.Describe(eventOrSet)
	if bthread.EventFault(eventOrSet) == "" {
		return ltl.Of(name, eventAtom{eventOrSet})
	}
	set := anyOf(eventOrSet)
	return ltl.Of(name, &set)
}

// Holds is bpmc.Holds.
func Holds(proposition string) *ltl.Formula { return ltl.Of(proposition, propositionAtom{}) }

func anyOf(eventsOrSets ...any) bthread.Set { return bthread.AnyOf(eventsOrSets) }

// The Value of an atom is one of these, a *bp.Set, a *global.Predicate, or nil for a mere name.
type (
	eventAtom       struct{ event any }
	propositionAtom struct{}
)

// FormulaFault says what is wrong with a formula, or returns "".
func FormulaFault(f *ltl.Formula) string {
	if f == nil {
		return "is nil"
	}
	for _, atom := range f.Atoms() {
		switch v := atom.Value.(type) {
		case nil, eventAtom, propositionAtom:
		case *global.Predicate:
			if v.Test == nil {
				return "has a That with a nil function"
			}
		case *bthread.Set:
			if fault := bthread.SetFault(*v); fault != "" {
				return "has a Happens that was given " + fault
			}
		default:
			return fmt.Sprintf("has the atom %s, which was not made by Happens, Holds, That, ltl.Prop or ltl.Parse", atom.Name)
		}
	}
	return ""
}

// A meaning is where an atom is true, in what has been explored so far.
type meaning struct {
	*checker
	name   string
	events []bool // by event, if it names any
	// declared is, for each of the program's own b-threads that declares the
	// proposition, where it does.
	declared []declaration
	spawned  bool // a spawned b-thread declares it
	// predicate is not nil for an atom that is one, and state is its scratch memory.
	predicate *global.Predicates
	state     global.State
}

type declaration struct {
	thread int
	at     []bool // by local state
}

func (c *checker) meaningOf(atom ltl.Atom) (m *meaning, err error) {
	m = &meaning{checker: c, name: atom.Name}
	var set bthread.Set
	members := c.members
	switch v := atom.Value.(type) {
	case propositionAtom:
		m.findDeclarations()
		return m, nil
	case *global.Predicate:
		m.predicate = c.predicatesOf(v)
		return m, nil
	case eventAtom:
		set = anyOf(v.event)
	case *bthread.Set:
		set = *v
	default:
		m.findDeclarations()
		c.Proof.ObserveNames()
		set = bthread.Where(func(e any) bool { return answersTo(e, atom.Name) })
		members = c.ownMembers
	}
	if m.events, err = members(set, "the atom "+atom.Name); !slices.Contains(m.events, true) {
		m.events = nil
	}
	if m.events != nil && m.onStates() {
		err = fmt.Errorf("%w: %q names both an event and a proposition\nfix: rename one of them, or say which you mean with bpmc.Happens or bpmc.Holds", ErrOptions, atom.Name)
	}
	return m, err
}

// answersTo reports whether name is an event as it prints, or the name of its type.
// Go's own way to write a struct, Pick{Phil: 1, Fork: 2}, will do too.
func answersTo(event any, name string) bool {
	if text, ok := event.(string); ok {
		return text == name
	}
	if t := reflect.TypeOf(event); t.PkgPath() != "" && name == value.ShortName(t) {
		return true
	}
	return name == fmt.Sprint(event) || respaced(name) == respaced(value.Describe(event))
}

func respaced(text string) string {
	text = strings.Join(strings.Fields(strings.ReplaceAll(text, ",", " ")), " ")
	return strings.NewReplacer(": ", ":", "{ ", "{", " }", "}").Replace(text)
}

func (m *meaning) findDeclarations() {
	for _, table := range m.Tables.Threads {
		at := make([]bool, len(table.Locals))
		for i, l := range table.Locals {
			at[i] = m.declaredAt(l) && m.Model.Coverage.Has(l)
		}
		switch {
		case !slices.Contains(at, true):
		case table.Origin == nil:
			m.declared = append(m.declared, declaration{table.Index, at})
		default:
			m.spawned = true
		}
	}
}

func (m *meaning) declaredAt(l *learn.Local) bool { return slices.Contains(l.Point.Holds, m.name) }

func (m *meaning) onStates() bool { return m.declared != nil || m.spawned || m.predicate != nil }

// known reports whether the program requests, declares or shows what the atom names.
func (m *meaning) known() bool {
	if m.predicate != nil {
		_, blind := m.predicate.Unread(0)
		return !blind
	}
	return m.events != nil || m.onStates()
}

func (m *meaning) ofEvent(e uint32) bool { return m.events != nil && m.events[e] }

func (m *meaning) ofState(words []uint64) bool {
	if m.predicate != nil {
		m.state = m.Model.Unpack(words, m.state)
		return m.isTrue(m.predicate, m.state)
	}
	for _, d := range m.declared {
		if d.at[m.Model.Local(words, d.thread).ID] {
			return true
		}
	}
	return m.spawned && slices.ContainsFunc(m.Model.Spawned(words), m.declaredAt)
}

// meaningsOf binds the atoms of some formulas.
func (c *checker) meaningsOf(formulas ...*ltl.Formula) (map[ltl.Atom]*meaning, error) {
	meanings := map[ltl.Atom]*meaning{}
	for _, atom := range ltl.And(formulas...).Atoms() {
		m, err := c.meaningOf(atom)
		if err != nil {
			return nil, err
		}
		meanings[atom] = m
	}
	return meanings, nil
}
