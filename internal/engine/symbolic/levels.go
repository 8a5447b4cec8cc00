package symbolic

import (
	"encoding/binary"

	"github.com/plait-go/plait/internal/engine/memory"
)

// A level holds one component, whose local states are its values, or several, whose
// combinations it numbers as they turn up.
type level struct {
	components []int
	locals     []int32 // of each value in turn
	values     map[string]int32
	live       []int32 // the values in reachable states that do not halt, once those are known
}

// A seat is where a component is: its level, and its index in level.components.
type seat struct{ level, index int }

// An engine is the diagrams of one system under one order.
type engine struct {
	*forest
	system     *System
	levels     []level
	seats      []seat // by component
	generation int    // of the system, when the engine was made
	top        int    // the highest level

	// A local state from horizon on is not followed, as if it halted. Saturation could
	// otherwise count for ever on one level, and never come to a violation on another.
	horizon int32
	halted  bool // a step into a halting local state has been met

	// onward and forward have the system's rules, without and with those steps.
	onward, forward *agenda
	inhibitors      map[*Group]*agenda
	inhibitorList   []*agenda
	learned         int  // System.learned, when the agendas were last brought up to date
	noFile          file // stands for every empty one
	numbered        operation
	key             []byte
}

func newEngine(m *Meter, system *System, o order, horizon int32) *engine {
	if len(o) == 0 {
		o = order{nil}
	}
	x := &engine{
		forest: newForest(m), system: system, top: len(o) - 1, horizon: horizon, generation: system.generation, learned: system.learned,
		seats: make([]seat, len(system.Initial)), inhibitors: map[*Group]*agenda{},
	}
	for i, components := range o {
		x.levels = append(x.levels, level{components: components})
		for index, c := range components {
			x.seats[c] = seat{i, index}
		}
	}
	x.accumulators = make([]accumulator, len(o))
	return x
}

// local returns the local state that a value of its level gives a component.
func (x *engine) local(component int, value int32) int32 {
	s := x.seats[component]
	l := &x.levels[s.level]
	if len(l.components) == 1 {
		return value
	}
	return l.locals[int(value)*len(l.components)+s.index]
}

// appendLocals appends the local states of a level's components.
func (x *engine) appendLocals(locals []int32, level int, value int32) []int32 {
	l := &x.levels[level]
	size := len(l.components)
	if size == 1 {
		return append(locals, value)
	}
	return append(locals, l.locals[int(value)*size:][:size]...)
}

// valueOf is the inverse of appendLocals.
func (x *engine) valueOf(level int, locals []int32) int32 {
	if len(locals) == 1 {
		return locals[0]
	}
	l := &x.levels[level]
	x.key = x.key[:0]
	for _, local := range locals {
		x.key = binary.AppendUvarint(x.key, uint64(local))
	}
	x.meter.Spend(callWork + len(locals)/4)
	value, known := l.values[string(x.key)]
	if !known {
		if l.values == nil {
			l.values = map[string]int32{}
		}
		x.charge(64 + 10*int64(len(locals)))
		value = int32(len(l.values))
		l.values[string(x.key)] = value
		l.locals = append(l.locals, locals...)
	}
	return value
}

func (x *engine) tupleOf(state []int32) tuple {
	t := make(tuple, len(x.levels))
	var locals []int32
	for i, l := range x.levels {
		locals = locals[:0]
		for _, c := range l.components {
			locals = append(locals, state[c])
		}
		t[i] = x.valueOf(i, locals)
	}
	return t
}

func (x *engine) halts(component int, local int32) bool {
	return local >= x.horizon || x.system.halts(component, local)
}

// newNumber tells a link or an agenda from all others in the cache's keys.
func (x *engine) newNumber() operation {
	x.numbered++
	if x.numbered == kindUnit {
		Abort(memory.ErrExhausted)
	}
	return x.numbered
}
