package pointsto

import (
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
)

// A goroutine is joined if the function that starts it waits for it, on a sync.WaitGroup or an
// errgroup.Group, before it returns or makes a check. It is then as good as a callback.

func (s *Schedule) isJoined(root *Root) bool {
	starts := s.starts[root]
	return root.Kind == Background && starts != nil && all(starts, func(at start) bool {
		group := s.groupOf(root, at)
		return group != nil && s.waitsAfter(at, group)
	})
}

// groupOf returns the group that counts a goroutine, or nil.
func (s *Schedule) groupOf(root *Root, at start) *Cell {
	if _, detached := at.site.(*ssa.Go); !detached {
		return s.groupCalled(at.frame, at.site, "Go")
	}
	for _, instruction := range root.Frame.Fn.Blocks[0].Instrs {
		if _, deferred := instruction.(*ssa.Defer); deferred { // the first runs last
			return s.groupCalled(root.Frame, instruction, "Done")
		}
	}
	return nil
}

// groupCalled returns the one group whose method an instruction calls, or nil.
func (s *Schedule) groupCalled(f *Frame, instruction ssa.Instruction, method string) *Cell {
	site, ok := instruction.(ssa.CallInstruction)
	if !ok || site.Common().StaticCallee() == nil {
		return nil
	}
	if name := site.Common().StaticCallee().String(); name != "(*sync.WaitGroup)."+method && name != "(*golang.org/x/sync/errgroup.Group)."+method {
		return nil
	}
	groups := f.values[site.Common().Args[0]][0].Cells()
	if len(groups) != 1 || groups[0].Many || groups[0].Object.Vague() {
		return nil
	}
	return groups[0]
}

// waitsAfter reports whether every way on from a place comes to a Wait on a group, before a return or a check.
func (s *Schedule) waitsAfter(at start, group *Cell) bool {
	seen := map[*ssa.BasicBlock]bool{}
	var waits func(block *ssa.BasicBlock, from int) bool
	waits = func(block *ssa.BasicBlock, from int) bool {
		for _, instruction := range block.Instrs[from:] {
			if _, atOnce := instruction.(*ssa.Call); atOnce && s.groupCalled(at.frame, instruction, "Wait") == group {
				return true
			}
			if instruction == any(group.Object.Site) || s.checks.isAt(at.frame, instruction) {
				return false
			}
		}
		return len(block.Succs) > 0 && all(block.Succs, func(next *ssa.BasicBlock) bool {
			again := seen[next]
			seen[next] = true
			return again || waits(next, 0)
		})
	}
	return waits(at.site.Block(), slices.Index(at.site.Block().Instrs, at.site)+1)
}

// isCheck reports whether an instruction runs or checks a program, or runs a subtest, which may.
func isCheck(f *Frame, instruction ssa.Instruction) bool {
	site, _ := instruction.(ssa.CallInstruction)
	return f.calls[site] != nil && slices.ContainsFunc(f.calls[site].Targets, func(t *Target) bool {
		return library.IsCheck(t.Object) || t.Object != nil && t.Object.FullName() == "(*testing.T).Run"
	})
}
