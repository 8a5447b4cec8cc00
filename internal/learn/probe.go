package learn

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/plait-go/plait/internal/bthread"
)

// Probe tries to drive each b-thread that looks endless past its limit, so that it
// is refused at once. A search could take for ever to get there: among ten endless
// b-threads, breadth-first search would not see any of them go round 100 times.
//
// It follows real runs, on the tables. Driving a b-thread alone would be wrong, for
// an endless loop is fine where the others let it go round only so often.
// The error may be a *Runaway.
func (t *Tables) Probe(ctx context.Context, pastBad bool) error {
	var suspects []*Table
	for _, table := range t.Threads {
		if table.growth > 0 {
			suspects = append(suspects, table)
		}
	}
	if len(t.Threads) > len(t.Definition.Specs) {
		suspects = append(suspects, nil)
	}
	p := prober{tables: t, view: t.NewView(), random: rand.New(rand.NewPCG(3, 4))}
	p.view.PastBad = pastBad
	for _, p.suspect = range suspects {
		if err := p.drive(ctx, min(max(100, 20_000/len(suspects)), 2_000)); err != nil {
			return err
		}
	}
	return nil
}

type prober struct {
	tables  *Tables
	view    *View
	random  *rand.Rand
	suspect *Table         // or nil, to drive up the number of spawned b-threads
	fatal   map[int32]bool // events that have led nowhere
}

// drive walks for as long as the suspect grows at least once in patience steps.
func (p *prober) drive(ctx context.Context, patience int) error {
	state, err := p.tables.Initial()
	if err != nil || state == nil {
		return err
	}
	p.fatal = map[int32]bool{}
	var spare State
	for best, idle := 0, 0; idle < patience && ctx.Err() == nil; idle++ {
		e, err := p.choose(state)
		if err != nil || e < 0 {
			return err
		}
		next, err := p.tables.After(state, e, spare)
		if err != nil {
			return err
		}
		if live, err := p.leadsOn(next); err != nil {
			return err
		} else if !live {
			p.fatal[e], idle = true, idle+patience/50
			continue
		}
		if state, spare = next, state; p.growth(state) > best {
			best, idle = p.growth(state), 0
		}
	}
	return ctx.Err()
}

func (p *prober) leadsOn(state State) (bool, error) {
	if state == nil {
		return false, nil
	}
	if s := p.suspect; s != nil && s.Origin == nil && state[s.Index].Point.Outcome != bthread.Synced {
		return false, nil
	}
	_, candidates, err := p.view.Look(state)
	return len(candidates) > 0, err
}

func (p *prober) growth(state State) (growth int) {
	for _, l := range state {
		if p.suspect == nil {
			growth = max(growth, len(state)+l.Table.generation())
		} else if l.Table == p.suspect {
			growth = max(growth, l.growth())
		}
	}
	return growth
}

// choose returns one of the most promising candidates, or -1 if there is none.
func (p *prober) choose(state State) (int32, error) {
	_, candidates, err := p.view.Look(state)
	choice, best, ties := int32(-1), 0, 0
	for _, e := range slices.Clone(candidates) {
		promise, err := p.promise(state, e)
		if err != nil {
			return 0, err
		}
		if choice < 0 || promise > best {
			best, ties = promise, 0
		}
		if promise == best {
			if ties++; p.random.IntN(ties) == 0 {
				choice = e
			}
		}
	}
	return choice, err
}

func (p *prober) promise(state State, e int32) (int, error) {
	if p.fatal[e] {
		return -1, nil
	}
	if p.suspect == nil {
		next, err := p.tables.After(state, e, nil)
		return p.growth(next), err
	}
	for _, l := range state {
		if l.Table == p.suspect {
			answer, err := p.tables.Answer(l, e)
			return int(bit(answer.Moves())), err
		}
	}
	return 0, nil
}
