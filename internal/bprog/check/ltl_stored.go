package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/engine/external"
	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/engine/liveness"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/internal/engine/verdict"
	"github.com/plait-go/plait/lts/ltl"
)

// An onlyInMemory is the error about what a store cannot judge.
type onlyInMemory string

func (what onlyInMemory) Error() string {
	return string(what) + " is checked only in memory, and the graph does not fit; raise MaxMemory"
}

// A storedJudge checks properties on the states of a store, none of which a bound has kept out.
type storedJudge struct {
	*storedRuns
	whole    bool // no state is Partial
	meanings map[ltl.Atom]*meaning
	// An atom may be code, which cannot be stored. So the work on a product is stored under
	// the digests of where its atoms are true, which each run finds anew.
	digests map[ltl.Atom]uint64
	occurs  map[ltl.Atom]bool
	pruned  bool // some run stops short
}

// judgeStored is judge for a store.
func (r *storedRuns) judgeStored(ctx context.Context, properties []*property, whole bool) (err error) {
	var formulas []*ltl.Formula
	for _, p := range properties {
		formulas = append(formulas, p.property.Formula)
	}
	j := &storedJudge{storedRuns: r, whole: whole, digests: map[ltl.Atom]uint64{}, occurs: map[ltl.Atom]bool{}}
	if j.meanings, err = r.meaningsOf(formulas...); err != nil {
		return err
	}
	if err := j.survey(ctx, ltl.And(formulas...).Atoms()); err != nil {
		return err
	}
	for _, p := range properties {
		err := j.judge(ctx, p)
		if doubt, ok := errors.AsType[onlyInMemory](err); ok {
			p.note(verdict.Cut(doubt.Error()))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// survey finds where the atoms are true.
func (j *storedJudge) survey(ctx context.Context, atoms []ltl.Atom) error {
	happens := make([]bool, len(j.Tables.Events))
	onStates := slices.DeleteFunc(slices.Clone(atoms), func(atom ltl.Atom) bool { return !j.meanings[atom].onStates() })
	var text []byte
	err := j.graph.Do(func(e *external.Engine, p *external.Position) error {
		return e.Each(ctx, p, func(n external.Node) (more bool) {
			j.pruned = j.pruned || isPruned(n)
			for _, event := range n.Labels {
				happens[event] = true
			}
			text = appendWords(text[:0], n.State)
			for _, atom := range onStates {
				if j.meanings[atom].ofState(n.State) {
					j.noteTrue(atom, xxhash.Sum64(text))
				}
			}
			return j.atomFault == nil
		})
	})
	for _, atom := range atoms {
		for e, in := range j.meanings[atom].events {
			if in && happens[e] {
				j.noteTrue(atom, j.recorder.EventDigest(int32(e)))
			}
		}
	}
	if j.atomFault != nil {
		return j.atomFault
	}
	return err
}

func (j *storedJudge) noteTrue(atom ltl.Atom, where uint64) {
	j.digests[atom] += where
	j.occurs[atom] = true
}

func (j *storedJudge) judge(ctx context.Context, p *property) error {
	negation, err := ltl.Translate(ltl.Not(p.property.Formula))
	if err != nil {
		return fmt.Errorf("%w: Options.LTL: %w", ErrOptions, err)
	}
	result := liveness.Result{Verdict: liveness.Violated}
	var abridged bool
	if result.Run, abridged, err = j.counterexample(ctx, negation); err != nil || result.Run == nil && !j.whole {
		return err
	}
	if j.whole {
		var seen uint64
		for i, atom := range negation.Atoms {
			if j.occurs[atom] {
				seen |= 1 << i
			}
		}
		result.Vacuity = liveness.UnseenAtoms(negation.Atoms, seen)
	}
	if result.Run == nil {
		var reasons []liveness.Vacuity
		reasons, err = j.vacuityTest(ctx, negation.Atoms).Reasons(p.property.Formula)
		result = liveness.Result{Verdict: liveness.Holds, Vacuity: append(result.Vacuity, reasons...)}
	} else {
		err = p.takeRun(result.Run, j.meanings, func(atom ltl.Atom, i int) bool { return j.meanings[atom].ofState(result.Run.States.At(i)) })
	}
	if err != nil {
		return err
	}
	if abridged {
		p.findings[0].abridged = true
	}
	p.noteVacuity(result, j.meanings)
	p.note(verdict.Passed())
	return nil
}

// An acceptance says what of the program an automaton accepts. It is part of the stored format.
type acceptance = int

const (
	acceptsRun    acceptance = 1 << iota // a fair run, or a prefix where that will do
	acceptsPrefix                        // anything after some prefix
)

// An inquiry is the search of a product for what its automaton accepts.
type inquiry struct {
	*product
	key    string
	stop   search.Flags
	states stored.Graph
	// prefix leads to a doomed state. If that is nil, a run that is accepted is in region.
	prefix *search.Path
	region region
}

func (j *storedJudge) newInquiry(a *ltl.Automaton, atoms []ltl.Atom, prefixWillDo bool) (*inquiry, error) {
	var meanings []*meaning
	identity := fmt.Appendf(nil, "%v %d %t %x", a.States, a.Sets, prefixWillDo, j.identity.Sum64())
	for _, atom := range atoms {
		meanings = append(meanings, j.meanings[atom])
		identity = fmt.Appendf(identity, " %t %x", j.meanings[atom].onStates(), j.digests[atom])
	}
	q := &inquiry{product: j.newProduct(a, meanings), key: fmt.Sprintf("product %016x", xxhash.Sum64(identity))}
	if prefixWillDo {
		q.stop = doomed
	}
	if uint64(len(j.Tables.Events)+1)*uint64(q.stride) > math.MaxUint32 {
		return nil, onlyInMemory("so large a formula over so many events")
	}
	return q, nil
}

func (q *inquiry) search(ctx context.Context) (accepts acceptance, err error) {
	var reached search.Result
	if q.states, reached, err = q.graph.Derive(ctx, q.key, q.product, external.Bounds{Stop: q.stop}); err != nil {
		return 0, err
	}
	if q.prefix = reached.Found; q.prefix != nil {
		return acceptsRun | acceptsPrefix, nil
	}
	if reached.Flags&doomed != 0 {
		accepts = acceptsPrefix
	}
	q.region = region{q.key + " cycles", q.query()}
	exists, err := q.states.Exists(ctx, q.region.key, q.region.query)
	if exists {
		accepts |= acceptsRun
	}
	return accepts, cmp.Or(q.fault(), err)
}

// counterexample returns a run that an automaton accepts, or nil. Weak and strong fairness
// let every prefix go on to a fair run, so without unconditional fairness a prefix will do.
func (j *storedJudge) counterexample(ctx context.Context, a *ltl.Automaton) (run *liveness.Run, abridged bool, err error) {
	q, err := j.newInquiry(a, a.Atoms, len(j.unconditional) == 0)
	if err != nil {
		return nil, false, err
	}
	if accepts, known := j.graph.Recall(q.key); known && accepts&acceptsRun == 0 {
		return nil, false, nil
	}
	switch accepts, err := q.search(ctx); {
	case err != nil:
		return nil, false, err
	case accepts&acceptsRun == 0:
		return nil, false, j.graph.Settle(q.key, accepts)
	case q.prefix != nil:
		run, err = j.runOf(ctx, q.events(q.prefix.Labels), nil, liveness.Open)
		return run, false, err
	}
	lasso, err := q.states.Lasso(ctx, q.region.key, q.region.query)
	if err != nil {
		return nil, false, err
	}
	loop, ending := q.events(labelsIn(lasso.Cycle)), liveness.Cycles
	if loop == nil {
		ending = liveness.Ends
	}
	run, err = j.runOf(ctx, q.events(lasso.Stem), loop, ending)
	return run, lasso.Abridged && loop != nil, err
}

func (j *storedJudge) vacuityTest(ctx context.Context, atoms []ltl.Atom) liveness.VacuityTest {
	return liveness.VacuityTest{
		Atoms: atoms, PrefixesGoOn: !j.pruned && len(j.unconditional) == 0, HasFairness: len(j.opts.Fairness) > 0,
		Accepts: func(a *ltl.Automaton, prefixWillDo bool) (run, prefix bool, _ error) {
			q, err := j.newInquiry(a, atoms, prefixWillDo)
			if err != nil {
				return false, false, err
			}
			accepts, known := j.graph.Recall(q.key)
			if !known {
				if accepts, err = q.search(ctx); err == nil {
					err = j.graph.Settle(q.key, accepts)
				}
			}
			return accepts&acceptsRun != 0, accepts&acceptsPrefix != 0, err
		},
	}
}

// runOf follows some events on the model.
func (j *storedJudge) runOf(ctx context.Context, stem, loop []uint32, ending liveness.Ending) (*liveness.Run, error) {
	run := &liveness.Run{Labels: slices.Concat(stem, loop), Loop: len(stem), Ending: ending}
	run.States.Append(j.Model.Initial())
	expander := j.Model.NewExpander()
	var out search.Expansion
	for i, e := range run.Labels {
		here := run.States.Slice(i, i+1)
		if err := out.Fill(ctx, expander, &here); err != nil {
			return nil, err
		}
		run.States.Append(out.Targets.At(slices.Index(out.Labels, e)))
	}
	if ending == liveness.Cycles {
		shorten(run)
	}
	return run, nil
}

// shorten writes the same infinite run with the shortest cycle and stem. The automaton
// may have needed several rounds.
func shorten(run *liveness.Run) {
	same := func(i, j int) bool { return sorted.Compare(run.States.At(i), run.States.At(j)) == 0 }
	loop, period := run.Labels[run.Loop:], 1
	for len(loop)%period != 0 || !same(run.Loop, run.Loop+period) || !slices.Equal(loop[period:], loop[:len(loop)-period]) {
		period++
	}
	for run.Loop > 0 && run.Labels[run.Loop-1] == run.Labels[run.Loop-1+period] && same(run.Loop-1, run.Loop-1+period) {
		run.Loop--
	}
	run.Labels = run.Labels[:run.Loop+period]
	run.States.Truncate(len(run.Labels) + 1)
}
