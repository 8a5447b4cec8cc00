package tccp

import (
	"errors"
	"slices"

	"github.com/plait-go/plait/tccp/internal/canon"
	"github.com/plait-go/plait/tccp/internal/constraint"
)

// A model is the state space of a goal in its environment. A state is a
// configuration projected on what its agents and the formula can still look at,
// up to renaming.
type model struct {
	*property
	inputs    []input
	patient   bool
	maxStates int

	states  []modelState
	numbers map[string]uint32 // by canonical key
	table   canon.Table
	demands demands
	bytes   int64
}

type modelState struct {
	*configuration // nil once expanded
	key            string
	letter         uint64
	parent         uint32 // on a shortest path
}

// A clashAfter is the error that ends a search at a state where tells can clash.
type clashAfter uint32

func (clashAfter) Error() string { return constraint.ErrInconsistent.Error() }

func (m *model) size() int64 { return m.bytes + m.table.Bytes() }

// A decision is all that is chosen in one tick.
type decision struct {
	moves   []int             // the answers to the agents' choices
	values  []constraint.Term // for the inputs
	written []string          // those that filled a cell, as Door=open
}

// eachTick shows visit every way in which c can take a tick: the configuration
// after it or, if its tells clash, nil.
func (m *model) eachTick(c *configuration, visit func(*configuration, decision) error) error {
	moves, err := c.moves()
	if err != nil {
		return err
	}
	return eachChoice(choicesFor(m.maxStates), func(choose chooser) error {
		next, d := c.clone(), decision{values: make([]constraint.Term, len(m.inputs))}
		noted := func(n int) int {
			d.moves = append(d.moves, choose(n))
			return d.moves[len(d.moves)-1]
		}
		_, err := next.tick(moves, noted, func() ([]tell, error) {
			return next.feed(m.inputs, func(i int) constraint.Term {
				if pick, offered := m.offer(next, i, choose); offered {
					d.values[i] = m.inputs[i].values[pick]
					if d.values[i] != nil && next.vacant(i) {
						d.written = append(d.written, m.inputs[i].texts[pick])
					}
				}
				return d.values[i]
			})
		})
		if errors.Is(err, constraint.ErrInconsistent) {
			return visit(nil, d)
		} else if err != nil {
			return err
		}
		return visit(next, d)
	})
}

// offer picks one of an input's values, unless a patient environment waits.
func (m *model) offer(c *configuration, i int, choose chooser) (pick int, offered bool) {
	values := m.inputs[i].values
	switch {
	case m.patient && !c.awaited(i, m.demands):
		return 0, false
	case !c.vacant(i) && !slices.Contains(values, nil):
		return 0, true // none will be used
	}
	return choose.among(len(values)), true
}

func (m *model) successors(state uint32) (targets []uint32, err error) {
	c := m.states[state].configuration
	m.states[state].configuration = nil
	m.bytes -= weight(c)
	err = m.eachTick(c, func(next *configuration, _ decision) error {
		if next == nil {
			return clashAfter(state)
		}
		target, err := m.number(next, state)
		if err == nil {
			targets = append(targets, target)
		}
		return err
	})
	m.bytes += 4 * int64(cap(targets))
	return targets, err
}

func weight(c *configuration) int64 { return bytesPerFact * int64(len(c.agents)+len(c.current)+2) }

// number returns the number of c's state, which is new if c is.
func (m *model) number(c *configuration, parent uint32) (uint32, error) {
	c, key, err := m.project(c)
	if err != nil {
		return 0, err
	}
	if number, known := m.numbers[key]; known {
		return number, nil
	}
	if len(m.states) >= m.maxStates {
		return 0, limitf("the bound of %d states was reached", m.maxStates)
	}
	letter, err := m.letter(c)
	if err != nil {
		return 0, err
	}
	m.numbers[key], m.states = uint32(len(m.states)), append(m.states, modelState{c, key, letter, parent})
	m.bytes += weight(c) + int64(len(key)) + bytesPerFact
	return uint32(len(m.states) - 1), nil
}

// project returns the state of c, and its canonical key. The agents stay in order,
// but for those that can never move again, which go.
func (m *model) project(c *configuration) (*configuration, string, error) {
	if len(c.agents) > maxAgents {
		return nil, "", limitf("a state has more than %d agents", maxAgents)
	}
	live := m.live(c)
	if err := live.skipBlanks(0, nil); err != nil {
		return nil, "", err
	}
	outside := constraint.Tuple(constraint.Tuple(live.whole...), constraint.Tuple(live.current...), constraint.Tuple(live.inputs...))
	projection, err := c.store.Project(constraint.Tuple(valuesOf(live.agents), outside))
	if err != nil {
		return nil, "", err
	}
	values, outside := elements(elements(projection.Term)[0]), elements(projection.Term)[1]
	facts := append(projection.Facts, constraint.FactOf("goal", outside))
	for i := range live.agents {
		live.agents[i].values = elements(values[i])
		facts = append(facts, live.agents[i].fact())
	}
	parts := elements(outside)
	live.store, live.whole, live.current, live.inputs = projection.Store, elements(parts[0]), elements(parts[1]), elements(parts[2])
	return live, m.table.Form(facts).Key, nil
}

// live returns c, on the same store, without what has no bearing on the future.
func (m *model) live(c *configuration) *configuration {
	live := &configuration{
		store: c.store, agents: make([]process, 0, len(c.agents)), inputs: c.inputs,
		whole: only(c.whole, m.kept), current: only(c.current, m.followed),
	}
	for _, p := range c.agents {
		if isStuck(c.store, p) {
			continue
		}
		values := make([]constraint.Term, len(p.values))
		for i, value := range p.values {
			values[i] = trim(c.store, value, m.demands.of(use{p.Agent, p.Free[i]}))
		}
		live.agents = append(live.agents, process{p.Agent, values})
	}
	return live
}

func only(terms []constraint.Term, wanted []bool) []constraint.Term {
	kept := make([]constraint.Term, len(terms))
	for i, t := range terms {
		if kept[i] = unread; wanted[i] {
			kept[i] = t
		}
	}
	return kept
}

// pathTo returns the states from the initial one to the given one.
func (m *model) pathTo(state uint32) []uint32 {
	path := []uint32{state}
	for ; state != 0; state = m.states[state].parent {
		path = append(path, m.states[state].parent)
	}
	slices.Reverse(path)
	return path
}
