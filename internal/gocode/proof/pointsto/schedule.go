package pointsto

import (
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A start is an instruction in a frame, such as one that makes a root run.
type start struct {
	frame *Frame
	site  ssa.Instruction
}

// A Schedule says which roots may run at the same time.
type Schedule struct {
	*Analysis
	starts    map[*Root][]start
	ancestors map[*Root][]*Root // each with the root itself
	// running has the roots that run or check a program, or wait for one that does. forking has
	// those under which a goroutine or a parallel test may run b-threads.
	running, forking map[*Root]bool
	// A fork starts a goroutine that may run b-threads.
	signals, forks, checks *precedence
	joined                 map[*Root]bool
}

// Schedule returns that of the program. The analysis must have been solved for the last time.
func (a *Analysis) Schedule() *Schedule {
	if a.schedule != nil {
		return a.schedule
	}
	s := &Schedule{Analysis: a, starts: map[*Root][]start{}, ancestors: map[*Root][]*Root{}, running: map[*Root]bool{}, forking: map[*Root]bool{}}
	a.schedule = s
	for e, f := range a.entered {
		if s.starts[f.Root] = a.callers[e]; a.callers[e] == nil {
			s.starts[f.Root] = a.makers[e]
		}
	}
	for _, root := range a.roots {
		if f := root.Frame; f.Parent != nil {
			s.starts[root] = append([]start{{f.Parent, f.Site}}, root.askers...)
		}
	}
	s.checks = a.newPrecedence(isCheck)
	s.findJoins()
	forks := s.findForks()
	s.signals = a.newPrecedence(isSignal)
	s.forks = a.newPrecedence(func(f *Frame, instruction ssa.Instruction) bool { return forks[start{f, instruction}] })
	return s
}

// findJoins leaves out the goroutines that run or check a program, or start any that do: those may meet one another.
func (s *Schedule) findJoins() {
	s.joined = map[*Root]bool{}
	for _, root := range s.roots {
		s.joined[root] = s.isJoined(root)
	}
	for _, root := range s.roots {
		for _, above := range s.ancestorsOf(root) {
			s.joined[above] = s.joined[above] && !root.runs
		}
	}
	// Nor does a wait count while the starter has a check under way.
	for _, root := range s.roots {
		for _, above := range s.ancestorsOf(root) {
			if root.searches && above.Kind == Background {
				s.unjoinBeside(above)
			}
		}
	}
}

func (s *Schedule) unjoinBeside(checker *Root) {
	for root, joined := range s.joined {
		if joined && slices.ContainsFunc(s.starts[checker], func(at start) bool { return s.descends(root, at.frame.Root) }) {
			s.joined[root] = false
		}
	}
}

// findForks also fills in running and forking.
func (s *Schedule) findForks() map[start]bool {
	forks := map[start]bool{}
	fork := func(at start) {
		forks[at] = true
		for _, above := range s.ancestorsOf(at.frame.Root) {
			s.forking[above] = true
		}
	}
	for _, at := range s.detachedSearches {
		fork(at)
	}
	for _, root := range s.roots {
		if !root.runs {
			continue
		}
		for _, above := range s.ancestorsOf(root) {
			s.running[above] = s.running[above] || s.isWithin(root, above)
			s.forking[above] = s.forking[above] || root.searches && !s.isWithin(root, above)
			for _, at := range s.starts[above] {
				if root.searches && above.Kind == Background {
					fork(at)
				}
			}
		}
	}
	return forks
}

// ancestorsOf returns a root, those that start it, those that start them, and so on.
func (s *Schedule) ancestorsOf(root *Root) []*Root {
	roots := s.ancestors[root]
	if roots == nil {
		roots = []*Root{root}
		for i := 0; i < len(roots); i++ {
			for _, at := range s.starts[roots[i]] {
				addOnce(&roots, at.frame.Root)
			}
		}
		s.ancestors[root] = roots
	}
	return roots
}

func (s *Schedule) descends(root, from *Root) bool { return slices.Contains(s.ancestorsOf(root), from) }

// isWithin reports whether a root is another, or may be called back while that one waits.
func (s *Schedule) isWithin(root, outer *Root) bool {
	roots := []*Root{root}
	for i := 0; i < len(roots); i++ {
		if r := roots[i]; r.Kind == Setup && !r.parallel || s.joined[r] {
			for _, at := range s.starts[r] {
				addOnce(&roots, at.frame.Root)
			}
		}
	}
	return slices.Contains(roots, outer)
}

func (s *Schedule) isBackground(root *Root) bool {
	return slices.ContainsFunc(s.ancestorsOf(root), func(r *Root) bool { return r.Kind == Background && !s.joined[r] || r.serves || r.anyTime })
}

func (s *Schedule) isConcurrent(root *Root) bool {
	return s.isBackground(root) || slices.ContainsFunc(s.ancestorsOf(root), func(r *Root) bool { return r.parallel })
}

// runs reports whether a root, or one that waits for it, runs or checks a program.
func (s *Schedule) runs(root *Root) bool {
	return slices.ContainsFunc(s.ancestorsOf(root), func(r *Root) bool { return s.running[r] && s.isWithin(root, r) })
}

// runsInBackground is runs, for each goroutine that a root may be called on.
func (s *Schedule) runsInBackground(root *Root) bool {
	return s.runs(root) && all(s.ancestorsOf(root), func(r *Root) bool {
		return !s.isWithin(root, r) || !r.anyTime && (r.Kind != Background || s.joined[r] || s.running[r])
	})
}

// runsOnce reports whether there are never two copies of a root.
func (s *Schedule) runsOnce(root *Root) bool {
	return all(s.ancestorsOf(root), func(r *Root) bool {
		starts := s.starts[r]
		if len(starts) != 1 || r.Kind == Background && r.Frame.Parent == nil {
			return len(starts) == 0 && r.Kind == Setup
		}
		for f, site := starts[0].frame, starts[0].site; s.isConcurrent(r) && !s.isWithin(r, f.Root); f, site = f.Parent, f.Site {
			if f.Shared || Repeats(site.Block()) {
				return false
			}
			if f == f.Root.Frame {
				break
			}
		}
		return true
	})
}

// startsLate reports whether a callback may be called after its caller has passed a fork.
func (s *Schedule) startsLate(root *Root) bool {
	return slices.ContainsFunc(s.ancestorsOf(root), func(r *Root) bool {
		return r.Kind == Setup && s.isWithin(root, r) && slices.ContainsFunc(s.starts[r], func(at start) bool {
			return s.forking[at.frame.Root] && s.forks.mayLeadTo(at, nil)
		})
	})
}

// allAdders reports whether a test holds of each root that adds a b-thread, or adds one that spawns it.
func (s *Schedule) allAdders(t *Thread, test func(*Root) bool) bool {
	return all(t.Additions, func(addition *Addition) bool {
		f := addition.Frame
		for f.Root.Kind >= Body && f.Root.Frame.Parent != nil {
			f = f.Root.Frame.Parent
		}
		return test(f.Root)
	})
}

// isCheckedAlone reports whether a b-thread is added by a test or a main function which makes its checks itself, one at a time.
func (s *Schedule) isCheckedAlone(t *Thread) bool {
	return s.allAdders(t, func(adder *Root) bool {
		return s.runs(adder) && !s.isConcurrent(adder) && !slices.ContainsFunc(s.ancestorsOf(adder), func(r *Root) bool { return s.forking[r] })
	})
}

// MayMeet reports whether a b-thread may run while another is checked, though they are in different programs.
func (s *Schedule) MayMeet(running, checked *Thread) bool {
	return !s.allAdders(running, func(one *Root) bool {
		return !s.mayHandOver(one) && s.allAdders(checked, func(other *Root) bool {
			together := s.isWithin(one, other) || s.isWithin(other, one)
			return together || !s.isBackground(one) && (!s.isConcurrent(one) || !s.isConcurrent(other))
		})
	})
}

// mayHandOver reports whether a program that a root builds may be run by a goroutine or an effect, while the root goes on.
func (s *Schedule) mayHandOver(builder *Root) bool {
	sharesAll := builder.Frame.Fn.Synthetic == "package initializer"
	return slices.ContainsFunc(s.roots, func(runner *Root) bool {
		return runner.runs && s.isBackground(runner) && !s.isWithin(runner, builder) &&
			(sharesAll || slices.ContainsFunc(s.ancestorsOf(runner), func(above *Root) bool { return s.isWithin(builder, above) && !s.isWithin(runner, above) }))
	})
}

// Closes reports whether anything closes a channel, and whether that may be during a check.
func (s *Schedule) Closes(channel *Object) (ever, meanwhile bool) {
	closers := slices.Clip(channel.closers)
	if channel.Escaped {
		closers = append(closers, s.external.Object.closers...)
	}
	return len(closers) > 0, !channel.Vague() && slices.ContainsFunc(channel.closers, func(at start) bool {
		closer := at.frame.Root
		return closer.Kind >= Body || s.isConcurrent(closer) && !s.isWithin(closer, channel.Frame.Root) || s.forks.mayLeadTo(at, nil)
	})
}

// StartedWith returns the goroutines that are sure to be started once a channel has been made, before any check.
func (s *Schedule) StartedWith(channel *Object) (goroutines []*Frame) {
	made, ok := channel.Site.(*ssa.MakeChan)
	if !ok {
		return nil
	}
	for _, root := range s.roots {
		for _, at := range s.starts[root] {
			if root.Kind == Background && at.frame == channel.Frame && isSureToFollow(made, at.site) && !s.checks.isBefore(at.frame, at.site, made) &&
				startsGoroutine(at.site) {
				goroutines = append(goroutines, root.Frame)
			}
		}
	}
	return goroutines
}

func isSureToFollow(first, then ssa.Instruction) bool {
	list := first.Block().Instrs
	return slices.Index(list, then) > slices.Index(list, first)
}

func startsGoroutine(site ssa.Instruction) bool {
	call, ok := site.(*ssa.Call)
	if !ok {
		_, ok = site.(*ssa.Go)
		return ok
	}
	return call.Call.StaticCallee() != nil && call.Call.StaticCallee().String() == "(*sync.WaitGroup).Go"
}
