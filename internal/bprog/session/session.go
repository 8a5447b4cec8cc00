// Package session is the one opener: it prepares a program for any check, on this
// machine or on a cluster.
package session

import (
	"cmp"
	"context"

	"github.com/plait-go/plait/internal/bprog/audit"
	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/labels"
	"github.com/plait-go/plait/internal/bprog/learn"
	"github.com/plait-go/plait/internal/bprog/packed"
	"github.com/plait-go/plait/internal/engine/memory"
)

// Limits are bpmc.Limits. 0 means the default.
type Limits struct {
	Passes     int
	Unlabelled int
	CallDepth  int
	Spawned    int
	Walk       int
}

func (l Limits) orDefaults() Limits {
	return Limits{
		Passes:     cmp.Or(l.Passes, 10_000),
		Unlabelled: cmp.Or(l.Unlabelled, 100_000),
		CallDepth:  cmp.Or(l.CallDepth, 4_000),
		Spawned:    cmp.Or(l.Spawned, 1_000),
		Walk:       cmp.Or(l.Walk, 10_000),
	}
}

// Config says how to open a program. The zero value is that of a default check.
type Config struct {
	Limits Limits
	// MaxMemory bounds the tables during walks, and the growth of the process during Run.
	MaxMemory int64
	// Stored says that a database will be open.
	Stored bool
	// PastBad lets runs go on from bad states.
	PastBad bool
	// Invariants flag the states of the Model.
	Invariants []global.Predicate
	// Unproved says that no proof of the labels is wanted. The walks are then all that tests them.
	Unproved bool
	// Merging says that Run is to merge the states of loops that need no label from the start.
	Merging bool
	// InParts says that the b-threads never all run together, so that their cycles show nothing.
	InParts bool
}

// LeastWhenStored is the memory that a database needs, however small the limit.
const LeastWhenStored = 128 << 20

// growth returns how far the process may grow. 0 is the default.
func (c Config) growth() int64 {
	if c.Stored && c.MaxMemory != 0 {
		return max(c.MaxMemory, LeastWhenStored)
	}
	return c.MaxMemory
}

// A Session is one program being learned. Its parts may be used only inside Do.
type Session struct {
	Tables  *learn.Tables
	Program *global.Program
	Auditor *audit.Auditor
	// Model is nil until Prepare or NewModel.
	Model  *packed.Model
	Limits Limits // with the defaults filled in
	Proof  *labels.Proof
	// Free says where states are merged without a label. It is nil until Merge.
	Free *labels.Free

	config       Config
	triedMerging bool
}

// Open checks a program's definition. It runs nothing yet.
func Open(p *bthread.Program, config Config) (*Session, error) {
	definition, err := p.Definition()
	if err != nil {
		return nil, err
	}
	return open(definition, config), nil
}

func open(definition bthread.Definition, config Config) *Session {
	limits := config.Limits.orDefaults()
	host := &bthread.Host{Checking: true, MaxStack: limits.CallDepth, Merges: definition.Merges}
	tables := learn.New(host, definition, learn.Limits{Passes: limits.Passes, Unlabelled: limits.Unlabelled})
	program := &global.Program{Tables: tables, Epsilon: definition.Epsilon, MaxSpawned: limits.Spawned, PastBad: config.PastBad}
	if len(config.Invariants) > 0 {
		program.Invariants = global.NewPredicates(config.Invariants, &host.Encoder)
	}
	auditor := audit.New(tables, program, audit.Limits{Walk: limits.Walk, Bytes: memory.NewBudget(config.MaxMemory).Limit()})
	proof := labels.NewProof(definition)
	for _, invariant := range config.Invariants {
		proof.Observe(invariant.Observer)
	}
	return &Session{Tables: tables, Program: program, Auditor: auditor, Limits: limits, Proof: proof, config: config}
}

// Do calls f on a goroutine that may run b-threads, and then stops those that were
// kept for learning. What was learned stays.
//
// Once ctx is done, Do gives up on a b-thread that spins, and f may then end later.
// So f hands over its results only by returning them.
func Do[T any](ctx context.Context, s *Session, f func() (T, error)) (T, error) {
	results := make(chan T, 1)
	err := s.Tables.Host.Do(ctx, func() error {
		defer s.Tables.Close()
		result, err := f()
		results <- result
		return err
	})
	if err != nil {
		var none T
		return none, err
	}
	return <-results, nil
}

// Prepare walks the program, and makes the Model. The walks test the labels, refuse
// endless b-threads, and learn enough of the tables to lay out states well. If they
// find spawning without bound, that is the Model's Runaway.
func (s *Session) Prepare(ctx context.Context) error {
	if err := s.Tables.Start(); err != nil {
		return err
	}
	s.Auditor.Restart(s.firstWalk())
	err := s.Auditor.Audit(ctx, s.Auditor.FirstWork())
	if err == nil {
		err = s.Auditor.Probe(ctx)
	}
	if err == nil {
		err = s.Auditor.Survey(ctx)
	}
	runaway := global.IsRunaway(err)
	if err != nil && runaway == nil {
		return err
	}
	if err := s.NewModel(); err != nil {
		return err
	}
	s.Model.Runaway = runaway
	return nil
}

// NewModel makes the Model anew, for tables whose own b-threads have begun.
func (s *Session) NewModel() (err error) {
	if s.Model, err = packed.New(s.Program, s.Tables.Bytes); err == nil {
		s.Model.Watch = s.Auditor.ProbeFrom
	}
	return err
}

// provedShare is the part of the walks that is made where the proof stands.
const provedShare = 10

// firstWalk returns the length of the longest walk before a search. That must not depend on whether
// the proof is ready, for the order of learning would then be left to chance.
func (s *Session) firstWalk() int {
	if s.config.Unproved {
		return s.Limits.Walk
	}
	return max(1, s.Limits.Walk/provedShare)
}

// Judge applies the proof of the labels to all that has been learned. The error is ctx's.
func (s *Session) Judge(ctx context.Context) (labels.Judgement, error) {
	if s.config.Unproved {
		return labels.Trusted(), nil
	}
	return s.Proof.Judge(ctx, s.Tables.Threads)
}

// CheckLabels is Judge after more walks, for a share of a search's time, now that the tables are whole.
// Where the proof does not stand by itself, it makes the long walks that Prepare has left out.
func (s *Session) CheckLabels(ctx context.Context, transitions int) (labels.Judgement, error) {
	const transitionsPerResume = 1500 // a resume costs about as much as 100
	work := transitions / transitionsPerResume
	j, err := s.Judge(ctx)
	switch {
	case err != nil:
		return j, err
	case j.Unproved == "" && j.Assumed == nil:
		work /= provedShare
	case !s.config.Unproved:
		s.Auditor.Restart(s.Limits.Walk)
		work += s.Auditor.FirstWork()
	}
	if work == 0 {
		return j, nil
	}
	if err := s.Auditor.Audit(ctx, work); err != nil && global.IsRunaway(err) == nil {
		return j, err
	}
	return s.Judge(ctx) // a walk may have gone where the search did not
}
