package tccp

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/tccp/internal/constraint"
	"github.com/plait-go/plait/tccp/internal/syntax"
)

const (
	// maxRunning bounds the agents of a run, which can double at every tick.
	maxRunning = 100_000
	// maxShown and maxValue are the bytes of a constraint, and of a final value,
	// after which the rest is left out.
	maxShown, maxValue = 1 << 10, 1 << 20
	// fewBlanks is how many unbound cells may trail a stream before they are looked into.
	fewBlanks = 16
)

// An interpreter steps one configuration, and keeps its whole history.
type interpreter struct {
	*configuration
	streams []input
	tells   map[int]constraint.Constraint // still to come
	// keepWhole says that the goal's variables will be asked about from their
	// first cell on, and not only for their current values.
	keepWhole bool
	history   []event
	run       *Run
}

// An event is a primitive constraint that was told.
type event struct {
	constraint.Primitive
	at   syntax.Position
	time int
}

func newInterpreter(goal *syntax.Declaration, inputs []input) (*interpreter, error) {
	c, err := start(goal, inputs, &naming{map[constraint.Var]string{}, map[constraint.Var]string{}, map[string]int{}})
	if err != nil {
		return nil, err
	}
	for _, v := range c.whole {
		c.names.of(v.(constraint.Var)) // the goal's variables keep their own names
	}
	in := &interpreter{
		configuration: c, streams: inputs, tells: map[int]constraint.Constraint{},
		run: &Run{Ending: Running, variables: goal.Observed()},
	}
	in.record(nil)
	return in, nil
}

func (in *interpreter) time() int { return len(in.run.Ticks) - 1 }

// step takes one tick, in which each input is offered its value.
func (in *interpreter) step(moves [][]move, choose chooser, values []constraint.Term) error {
	told, err := in.tick(moves, choose, func() ([]tell, error) { return in.environment(values) })
	if errors.Is(err, constraint.ErrInconsistent) {
		in.agents = nil
		in.record(told)
		in.run.Ending, in.run.Clash = Inconsistent, in.clash()
	}
	if err != nil {
		return err
	}
	if len(in.agents) > maxRunning {
		return fmt.Errorf("%w: more than %d agents at tick %d", lts.ErrIncomplete, maxRunning, in.time()+1)
	}
	in.record(told)
	return in.forget()
}

func (in *interpreter) environment(values []constraint.Term) ([]tell, error) {
	var told []tell
	if c, ok := in.tells[in.time()]; ok {
		delete(in.tells, in.time())
		told = []tell{{Constraint: c}}
		if err := tellAll(in.store, told); err != nil {
			return told, fmt.Errorf("tell at tick %d: %w", in.time(), err)
		}
	}
	fed, err := in.feed(in.streams, func(i int) constraint.Term { return values[i] })
	return append(told, fed...), err
}

// forget keeps the cost of a tick from growing with the past.
func (in *interpreter) forget() error {
	var whole []constraint.Term
	if len(in.tells) > 0 || in.keepWhole {
		whole = in.whole
	}
	if err := in.skipBlanks(fewBlanks, whole); err != nil {
		return err
	}
	return in.store.Forget(constraint.Tuple(slices.Concat(whole, in.current, in.inputs, []constraint.Term{valuesOf(in.agents)})...))
}

func (in *interpreter) record(told []tell) {
	tick := Tick{Time: len(in.run.Ticks), Store: []string{}, Values: map[string]string{}, Agents: labels(in.agents)}
	for _, t := range told {
		for _, p := range t.Constraint {
			in.history = append(in.history, event{p, t.at, tick.Time - 1})
			tick.Store = append(tick.Store, in.show(p))
		}
	}
	for i, name := range in.run.variables {
		if value := in.currentValue(i); !isUnbound(in.store.Walk(value)) {
			tick.Values[name] = in.showValue(value, maxShown)
		}
	}
	in.run.Ticks = append(in.run.Ticks, tick)
}

func (in *interpreter) show(p constraint.Primitive) string {
	return constraint.Printer{Name: in.names.of, Limit: maxShown}.Constraint(constraint.Constraint{p})
}

func (in *interpreter) showValue(t constraint.Term, limit int) string {
	return constraint.Printer{Name: in.names.of, Store: in.store, Limit: limit}.Term(t)
}

func (in *interpreter) result() *Run {
	if in.run.Ending == Running && len(in.agents) == 0 {
		in.run.Ending = Finished
	}
	in.run.Values = map[string]string{}
	for i, name := range in.run.variables {
		if in.store.Walk(in.whole[i]) != in.whole[i] {
			in.run.Values[name] = in.showValue(in.whole[i], maxValue)
		}
	}
	return in.run
}

// A naming tells apart the variables that one name in the source gives rise to:
// they are D, D_2, D_3 and so on, in the order in which they are first shown.
type naming struct {
	inSource, shown map[constraint.Var]string
	uses            map[string]int
}

func (n *naming) of(v constraint.Var) string {
	if name, ok := n.shown[v]; ok {
		return name
	}
	base, ok := n.inSource[v]
	if !ok {
		return "_"
	}
	name := base
	for n.uses[name] > 0 {
		n.uses[base]++
		name = base + "_" + strconv.Itoa(n.uses[base])
	}
	n.shown[v], n.uses[name] = name, 1
	return name
}
