package gosrc

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/plait-go/plait"
	"github.com/plait-go/plait/lts"
)

// Options add properties to a check, and bound it. The zero value looks for every
// kind of fault in every schedule.
type Options struct {
	// LTL has formulas, in the syntax of package ltl, whose atoms are visible events.
	// The atom Put matches Put(1) too. A run is read as its sequence of events.
	LTL []string
	// Reach has events that must each happen in some schedule.
	Reach []string
	// Divergence asks that no run go on for ever without a visible event.
	Divergence bool
	// Unfair judges LTL and Divergence on all runs. Otherwise a goroutine, or a case
	// of a select, that can go on infinitely often does so.
	Unfair bool
	// Design, if not nil, must be refined by the program's visible events in the
	// sense of Refinement.
	Design     *lts.LTS
	Refinement lts.Refinement
	// KeepLTS asks for Result.LTS. The search then goes on past a finding.
	KeepLTS bool

	// Ignore lists kinds of finding that are not wanted. A path still ends at a
	// panic or a failure.
	Ignore []Kind
	// A stall is time that passes while goroutines could run. By default the search
	// has stalls, and a failed test that needs one is no finding. PatientTimers leaves
	// them out, and StrictTimers counts every failure.
	PatientTimers, StrictTimers bool

	// MaxStates and MaxMemory, in bytes, bound the exhaustive search. 0 means no
	// bound, and three quarters of the free memory.
	MaxStates int
	MaxMemory int64
	// Workers is the number of cores to use; 0 means all. The result is the same.
	Workers int
	// Seed varies the random schedules that are tried beside the exhaustive search.
	Seed uint64
	// NoSampling leaves out those schedules, and those with few preemptions.
	NoSampling bool
	// NoReduction lets other goroutines run before every operation and every access
	// to shared memory, in every order, and tells goroutines that are alike apart.
	// It is slower and finds the same; it is there to show that.
	NoReduction bool

	// Progress is called about once a second.
	Progress func(Stats)
}

func (o *Options) validate() error {
	for _, kind := range o.Ignore {
		if !slices.Contains([]Kind{Deadlock, Livelock, Leak, Race, Panic, Failure}, kind) {
			return fmt.Errorf("cannot ignore %q: the kinds are deadlock, livelock, leak, race, panic and failure", kind)
		}
	}
	switch {
	case o.PatientTimers && o.StrictTimers:
		return errors.New("timers cannot be both patient, which rules out stalls, and strict, which counts what stalls lead to")
	case o.MaxStates < 0 || o.MaxMemory < 0 || o.Workers < 0:
		return errors.New("MaxStates, MaxMemory and Workers cannot be negative")
	}
	return nil
}

// speaksOfEvents reports whether the order of visible events matters.
func (o *Options) speaksOfEvents() bool {
	return len(o.LTL)+len(o.Reach) > 0 || o.Divergence || o.Design != nil || o.KeepLTS
}

func (o Options) withoutEvents() Options {
	o.LTL = nil
	o.Reach = nil
	o.Divergence = false
	o.Design = nil
	o.KeepLTS = false
	return o
}

// Stats say how far a search has got.
type Stats = plait.Progress

// RunOptions are for Run.
type RunOptions struct {
	// Seed picks the schedule.
	Seed uint64
	// Output receives what the program prints, to either stream.
	Output io.Writer
}
