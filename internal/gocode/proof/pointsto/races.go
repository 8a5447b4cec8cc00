package pointsto

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// This file finds the writes that may be made during a check by something other than its
// b-threads. It needs the analysis to have been solved.

// A Writer is who makes such a write.
type Writer uint8

// The writers.
const (
	Goroutine    Writer = iota // or a callback
	ParallelTest               // that has called t.Parallel, or is under one that has
	Starter                    // has started a goroutine that checks, and goes on
	Unread                     // code with no source that has been given the memory
)

// A Race is such a write.
type Race struct {
	Access
	By Writer
	// Package is one whose source would tell more.
	Package string
	// Spares, if not nil, tells the b-threads that are not checked meanwhile.
	Spares func(*Thread) bool
}

// Races returns them all.
func (a *Analysis) Races() (races []Race) {
	s := a.Schedule()
	for _, root := range a.roots {
		if root.Kind >= Body && !root.serves {
			continue
		}
		concurrent, late := s.isConcurrent(root), s.forks.isUnder(root.Frame) || s.startsLate(root)
		var borrowed []Access
		for _, f := range Under(root.Frame) {
			races = append(races, a.detachedWrites(f)...)
			for _, l := range f.loans {
				if l.to != "" || l.detached {
					races = append(races, s.lent(f, l)...)
				} else if concurrent || late {
					borrowed = append(borrowed, a.borrowed(f, l)...)
				}
			}
		}
		if !concurrent && !late {
			continue
		}
		p := a.Footprint(root.Frame)
		if root.setsFlags != nil && s.isBackground(root) {
			races = append(races, a.flagWrites(*root.setsFlags)...)
		}
		for _, write := range slices.Concat(p.Writes, p.Overwrites(), borrowed) {
			if write.Cell.Object.Vague() && !write.isToUnknown(writes) {
				continue
			}
			if late && (s.forks.mayPrecede(write) || s.startsLate(root) && !s.isMadeWithin(write)) {
				races = append(races, Race{Access: write, By: Starter, Spares: s.isCheckedAlone})
			}
			if race, is := s.race(write); concurrent && is {
				races = append(races, race)
			}
		}
	}
	for _, sink := range a.sinks {
		for _, c := range sink.Object.Cells {
			if !c.Object.Vague() {
				races = append(races, Race{Access: Access{Cell: c, Type: c.Type}, By: Unread})
			}
		}
	}
	return races
}

// detachedWrites returns those of the go statements that call the library, or a built-in function.
func (a *Analysis) detachedWrites(f *Frame) (races []Race) {
	for _, x := range f.accesses {
		if _, detached := x.site.(*ssa.Go); detached && x.mode&writes != 0 {
			for _, write := range a.expand(f, x) {
				races = append(races, Race{Access: write, By: Goroutine})
			}
		}
	}
	return races
}

// flagWrites returns those of a call that may set any flag. Package flag has made or been given each one's variable.
func (a *Analysis) flagWrites(at start) (races []Race) {
	for _, kind := range []types.BasicKind{types.Bool, types.String, types.Float64, types.Int, types.Int64, types.Uint, types.Uint64} {
		races = append(races, Race{Access: Access{a.external, types.Typ[kind], at.frame, at.site}, By: Goroutine})
	}
	return races
}

// race judges a write by a root that may run beside others. A goroutine hands over what it has
// made, be that memory or a b-thread, by a signal. What it writes before any is in place by then.
func (s *Schedule) race(write Access) (race Race, is bool) {
	root, maker := write.Frame.Root, write.Cell.Object.Frame
	if !s.isConcurrent(root) || maker != nil && maker.Root == root && !s.signals.mayPrecede(write) {
		return race, false
	}
	race = Race{Access: write, By: Goroutine}
	isOwn := func(t *Thread) bool {
		return s.allAdders(t, func(adder *Root) bool { return s.descends(adder, root) || s.isWithin(root, adder) })
	}
	// It waits for its own checks, but a second copy of it does not.
	waits := s.isPrivate(write) || s.runsOnce(root)
	switch {
	case !s.isBackground(root):
		race.By = ParallelTest
		race.Spares = func(t *Thread) bool { return waits && isOwn(t) || s.isCheckedAlone(t) }
	case s.runsInBackground(root):
		race.Spares = func(t *Thread) bool { return waits && isOwn(t) }
	case s.Footprint(root.Frame).Calls(library.Add) && !s.signals.mayPrecede(write):
		race.Spares = isOwn
	}
	return race, true
}

// isPrivate reports whether a write is to memory that no other goroutine or parallel test has made.
func (s *Schedule) isPrivate(write Access) bool {
	maker, root := write.Cell.Object.Frame, write.Frame.Root
	return maker != nil && s.isWithin(root, maker.Root) || s.isMadeWithin(write)
}

// isMadeWithin reports whether a write is to memory that its own root has made, or a callback that this waits for.
func (s *Schedule) isMadeWithin(write Access) bool {
	maker := write.Cell.Object.Frame
	return maker != nil && s.isWithin(maker.Root, write.Frame.Root)
}

// A loan is an argument that a function with no source may write through.
type loan struct {
	access
	// to is the function's package, if that is outside the standard library. It may then write at any time.
	to string
	// detached says that the call is a go statement.
	detached bool
}

func (a *Analysis) lend(in *invocation, t *Target) {
	fn := t.Object
	if in.frame.Root.Kind >= Body || fn != nil && fn.Pkg() != nil && library.InPlait(fn.Pkg().Path()) {
		return
	}
	if library.SetsFlags(fn) {
		in.frame.Root.setsFlags = &start{in.frame, in.site}
	}
	_, detached := in.site.(*ssa.Go)
	l := loan{detached: detached}
	standard := fn != nil && a.Program.Standard(fn.Pkg())
	if lacking := a.lacking(t.Fn); lacking != nil && !library.CallsBackAtOnce(fn) {
		l.to = lacking[0]
	}
	for i, arg := range in.args {
		isReceiver := i == 0 && fn != nil && fn.Signature().Recv() != nil
		if standard && library.OnlyReads(fn) && !isReceiver {
			continue
		}
		for j, leaf := range a.Leaves(in.types[i]) {
			// The standard library does no more with such an interface than call its methods, which are followed.
			if methods, ok := leaf.Type.Underlying().(*types.Interface); arg[j] == nil || standard && ok && !methods.Empty() {
				continue
			}
			l.access = access{in.site, arg[j], leaf.Type, writes}
			if !standard || !isReceiver {
				l.mode |= deeply
			}
			in.frame.loans = append(in.frame.loans, l)
		}
	}
}

// borrowed returns the writes that a loan allows. What a closure captures is not among them.
func (a *Analysis) borrowed(f *Frame, l loan) (accesses []Access) {
	seen := map[*Cell]bool{}
	var visit func(s *Set, t types.Type)
	visit = func(s *Set, t types.Type) {
		for _, c := range s.Cells() {
			o := c.Object
			if o.Kind != Variable && o.Kind != Map && o.Kind != Box {
				continue
			}
			span := o.Cells[c.Index:]
			if leaves := a.Target(t); leaves != nil && o.Kind != Box {
				span = span[:min(len(span), len(leaves))]
			}
			for _, cell := range span {
				if seen[cell] {
					continue
				}
				seen[cell] = true
				if o.Kind != Box {
					accesses = append(accesses, Access{cell, cell.Type, f, l.site})
				}
				if l.mode&deeply != 0 {
					visit(cell.Holds, cell.Type)
				}
			}
		}
	}
	visit(l.through, l.typ)
	return accesses
}

func (s *Schedule) lent(f *Frame, l loan) (races []Race) {
	for _, write := range s.borrowed(f, l) {
		races = append(races, Race{Access: write, By: Unread, Package: l.to})
	}
	return races
}
