package check

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/internal/engine/cycle"
	"github.com/plait-go/plait/internal/engine/liveness"
	"github.com/plait-go/plait/internal/engine/search"
)

// A call returns one outcome, and a sender sends one of its offers, without knowing what
// the program blocks. If that event is blocked the choice is spent, and the others will not
// come. The model still has them enabled, so a fairness condition that covers them would
// rule out a run that Run can take: one on which the chosen event stays blocked for good.

// A spentChoice is an event that waits in the backlog, and those that were given up for it.
type spentChoice struct {
	by   *learn.Local
	held int32
	lost []int32
}

// isForbidden reports whether the environment itself keeps l from making the choice in a state.
func (choice *spentChoice) isForbidden(l *learn.Local, state global.State) bool {
	return l.InEnvironment() && slices.ContainsFunc(state, func(other *learn.Local) bool {
		return other.InEnvironment() && other.Lookup(choice.held).Blocks()
	})
}

// spentChoices returns, by local state, those that a fairness condition could hide.
func (s *census) spentChoices() (map[*learn.Local][]*spentChoice, error) {
	if len(s.opts.Fairness) == 0 || len(s.opts.LTL) == 0 && len(s.hotTables()) == 0 {
		return nil, nil
	}
	covered, err := s.coveredEvents()
	if err != nil {
		return nil, err
	}
	choices := map[*learn.Local][]*spentChoice{}
	known := map[string]*spentChoice{}
	add := func(l *learn.Local, held int32, offers, left []int32) {
		lost := slices.DeleteFunc(slices.Clone(offers), func(e int32) bool { return e == held || slices.Contains(left, e) })
		if !slices.ContainsFunc(lost, func(e int32) bool { return covered[e] }) {
			return
		}
		key := fmt.Sprint(held, lost)
		known[key] = cmp.Or(known[key], &spentChoice{l, held, lost})
		choices[l] = append(choices[l], known[key])
	}
	for l := range s.debtors() {
		for _, outcomes := range l.Debts {
			for _, e := range outcomes {
				if s.blockable[e] {
					add(l, e, outcomes, nil)
				}
			}
		}
	}
	for _, l := range s.world {
		for i := 0; len(l.Requests) > 1 && i < len(l.Tier(0)); i++ {
			e := l.Requests[i]
			if !s.blockable[e] {
				continue
			}
			step, _, err := s.Tables.Next(l, e)
			if err != nil {
				return nil, err
			}
			var left []int32 // what it goes on to offer, unless it waits for e
			if step.Next != nil && !l.Table.Spec.HeldBack {
				left = step.Next.Requests
			}
			add(l, e, l.Requests, left)
		}
	}
	return choices, nil
}

// hiddenByFairness says how a spent choice can leave a run unjudged that may be a
// violation, or returns "". With no graph, it searches the store.
func (s *census) hiddenByFairness(ctx context.Context, choices map[*learn.Local][]*spentChoice, g *search.Graph) (string, error) {
	if g == nil {
		return s.hiddenInStore(ctx, choices)
	}
	r, err := s.fairRuns(ctx, g, s.opts.Search.MaxMemory)
	if err != nil {
		return "", err
	}
	w := &waits{census: s, runs: r}
	if w.fair, err = r.cycles(); err != nil {
		return "", err
	}
	if w.covered, err = s.coveredEvents(); err != nil {
		return "", err
	}
	made, starts, err := w.whereMade(ctx, choices)
	for i := 0; i < len(made) && err == nil; i++ {
		var endless bool
		if endless, err = w.canBeEndless(ctx, made[i], starts[made[i]]); endless {
			return s.describeSpent(made[i]), nil
		}
	}
	return "", err
}

// waits finds the runs on which a chosen event waits for ever.
type waits struct {
	*census
	runs    *runs
	fair    *liveness.FairGraph
	covered []bool
	locals  global.State // scratch memory
}

func (w *waits) isIdle(state uint32) bool { return w.runs.Flags[state]&learn.Idle != 0 }

// whereMade returns the choices that can be spent, in the order of the states, and where.
func (w *waits) whereMade(ctx context.Context, choices map[*learn.Local][]*spentChoice) (made []*spentChoice, starts map[*spentChoice][]uint32, err error) {
	starts = map[*spentChoice][]uint32{}
	for state := range uint32(len(w.runs.Flags)) {
		if !w.isIdle(state) {
			continue
		}
		w.locals = w.Model.Unpack(w.runs.at(state), w.locals)
		for _, l := range w.locals {
			for _, choice := range choices[l] {
				if choice.isForbidden(l, w.locals) {
					continue
				}
				if starts[choice] == nil {
					made = append(made, choice)
				}
				starts[choice] = append(starts[choice], state)
			}
		}
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
	}
	return made, starts, nil
}

// follows reports whether a run can take an edge of a state once a choice is spent.
func (w *waits) follows(choice *spentChoice, state, edge uint32) bool {
	return !w.isIdle(state) || !slices.Contains(choice.lost, int32(w.runs.Labels[edge]))
}

// region tells which states a run can pass while the chosen event waits.
func (w *waits) region(choice *spentChoice, queue []uint32) (inside []bool, err error) {
	r := w.runs
	inside = make([]bool, len(r.Flags))
	seen := make([]bool, len(r.Flags))
	for ; len(queue) > 0; queue = queue[1:] {
		state := queue[0]
		if seen[state] {
			continue
		}
		seen[state] = true
		inside[state] = true
		if w.isIdle(state) {
			w.locals = w.Model.Unpack(r.at(state), w.locals)
			if inside[state], err = w.blocks(w.locals, choice.held); err != nil {
				return nil, err
			}
		}
		for edge := r.First[state]; inside[state] && edge < r.First[state+1]; edge++ {
			if w.follows(choice, state, edge) && !seen[r.To[edge]] {
				queue = append(queue, r.To[edge])
			}
		}
	}
	return inside, nil
}

// canBeEndless reports whether a run on which a choice is spent can end in silence, or go
// round a cycle that is fair to all but the lost events. Unless there are formulas, it must stay hot.
func (w *waits) canBeEndless(ctx context.Context, choice *spentChoice, starts []uint32) (bool, error) {
	r := w.runs
	inside, err := w.region(choice, starts)
	if err != nil {
		return false, err
	}
	followed := make([]bool, len(r.To))
	for state := range uint32(len(inside)) {
		inside[state] = inside[state] && (len(w.opts.LTL) > 0 || r.Flags[state]&learn.Hot != 0)
		silent := r.Flags[state]&(learn.Idle|learn.Owing) == learn.Idle
		for edge := r.First[state]; inside[state] && edge < r.First[state+1]; edge++ {
			followed[edge] = w.follows(choice, state, edge)
			if followed[edge] && w.covered[r.Labels[edge]] {
				silent = false
			}
		}
		if inside[state] && silent {
			return true, nil
		}
	}

	inModel := w.fair.Query(func(uint32) bool { return true })
	q := inModel
	q.Within = func(state uint32) bool { return inside[state] }
	q.Follow = func(edge uint32) bool { return followed[edge] }
	q.Enabled = func(state uint32, list []int32) []int32 {
		var taken []int32
		for edge := r.First[state]; edge < r.First[state+1]; edge++ {
			if followed[edge] {
				taken = inModel.Taken(state, edge, taken)
			}
		}
		enabled := slices.DeleteFunc(inModel.Enabled(state, nil), func(c int32) bool { return !slices.Contains(taken, c) })
		return append(list, enabled...)
	}
	lasso, err := cycle.Find(ctx, edgesOf(r.Graph), q)
	return lasso != nil, err
}

func (s *census) describeSpent(choice *spentChoice) string {
	spec := choice.by.Table.Spec
	held := value.Describe(s.Tables.Events[choice.held])
	lost := value.Describe(s.Tables.Events[choice.lost[0]])
	who := fmt.Sprintf("%s (%s) may return", spec.Name, spec.Added.Position())
	fix := "fix: let the program take " + held
	if spec.Effect == nil {
		who = fmt.Sprintf("b-thread %q (%s) may send", spec.Name, choice.by.Status().At)
		fix += "; or, if the sender would not send it then, block it in the environment too"
	}
	return fmt.Sprintf("%s %s in place of %s, and the program may block that for good; "+
		"then %s does not come, whatever Options.Fairness says, and that run was not judged\n%s", who, held, lost, lost, fix)
}
