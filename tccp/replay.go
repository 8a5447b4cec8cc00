package tccp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/liveness"
	"github.com/plait-go/plait/lts/ltl"
	"github.com/plait-go/plait/lts/trace"
	"github.com/plait-go/plait/tccp/internal/constraint"
	"github.com/plait-go/plait/tccp/internal/syntax"
)

// A replay takes the interpreter along a path of the model. The model only says
// what to choose: the ticks are taken, and the atoms judged, in the interpreter's
// own store, from which no binding is ever dropped.
type replay struct {
	*interpreter
	model   *model
	letters []uint64 // by tick
}

// clashKey stands for the state after a clash. No other has an empty key.
const clashKey = ""

// follow replays a path that begins at the initial state.
func (m *model) follow(goal *syntax.Declaration, path []uint32) (*replay, error) {
	in, err := newInterpreter(goal, m.inputs)
	if err != nil {
		return nil, err
	}
	in.keepWhole = slices.Contains(m.kept, true)
	r := &replay{interpreter: in, model: m}
	for i, state := range path {
		if i > 0 {
			if err := r.stepTo(m.states[state].key); err != nil {
				return nil, err
			}
		}
		if _, key, err := m.project(in.configuration); err != nil || key != m.states[state].key {
			return nil, cmp.Or(err, fmt.Errorf("it is in another state at tick %d", i))
		}
		letter, err := m.letter(in.configuration)
		if err != nil {
			return nil, err
		}
		r.letters = append(r.letters, letter)
	}
	return r, nil
}

func (r *replay) stepTo(key string) error {
	d, err := r.decisionFor(key)
	if err != nil {
		return err
	}
	moves, err := r.moves()
	if err != nil {
		return err
	}
	return r.step(moves, func(n int) (answer int) {
		if len(d.moves) > 0 {
			answer, d.moves = d.moves[0], d.moves[1:]
		}
		return min(answer, n-1) // if the choices differ, so will the state
	}, d.values)
}

var errFound = errors.New("found")

// decisionFor finds the choices that lead from the interpreter's state to another.
func (r *replay) decisionFor(wanted string) (found decision, err error) {
	here, _, err := r.model.project(r.configuration)
	if err != nil {
		return found, err
	}
	err = r.model.eachTick(here, func(next *configuration, d decision) (err error) {
		key := clashKey
		if next != nil {
			_, key, err = r.model.project(next)
		}
		if err == nil && key == wanted {
			found, err = d, errFound
		}
		if isLimit(err) {
			return nil
		}
		return err
	})
	if errors.Is(err, errFound) {
		return found, nil
	}
	return found, cmp.Or(err, fmt.Errorf("it has no such step at tick %d", r.time()))
}

func (m *model) replayClash(goal *syntax.Declaration, path []uint32) (*Run, *trace.Trace, error) {
	r, err := m.follow(goal, path)
	if err != nil {
		return nil, nil, err
	}
	if err := r.stepTo(clashKey); !errors.Is(err, constraint.ErrInconsistent) {
		return nil, nil, cmp.Or(err, errors.New("its store stays consistent"))
	}
	run := r.result()
	t := run.trace("tells clash", r.time())
	t.Ending = run.ending()
	return run, t, nil
}

func (m *model) replayLasso(goal *syntax.Declaration, lasso *liveness.Run) (*Run, *trace.Trace, error) {
	path := make([]uint32, lasso.States.Len())
	for i := range path {
		path[i] = stateNumber(lasso.States.At(i))
	}
	r, err := m.follow(goal, path)
	if err != nil {
		return nil, nil, err
	}
	if m.formula.Holds(lasso.Lasso(func(atom ltl.Atom, i int) bool { return holdsIn(r.letters[i], atom) })) {
		return nil, nil, errors.New("the formula holds on its run")
	}
	run := r.result()
	t := run.trace(m.formula.String()+" does not hold", lasso.Loop)
	if lasso.Ending == liveness.Open {
		t.Ending = []string{"the formula is false whatever happens next"}
	}
	return run, t, nil
}

// trace has a step for each tick after the first; those after loop repeat.
func (r *Run) trace(title string, loop int) *trace.Trace {
	t := &trace.Trace{Title: title, Actors: r.variables}
	steps := []trace.Step{}
	for i, tick := range r.Ticks[1:] {
		step := trace.Step{Event: cmp.Or(strings.Join(tick.Store, ", "), "(nothing new)")}
		for actor, name := range r.variables {
			if value := tick.Values[name]; value != r.Ticks[i].Values[name] {
				step.Changes = append(step.Changes, trace.Change{Actor: actor, Status: trace.Status{Label: cmp.Or(value, "_")}})
			}
		}
		steps = append(steps, step)
	}
	t.Steps, t.Cycle = steps[:loop], steps[loop:]
	return t
}
