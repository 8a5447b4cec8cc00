package prover

import (
	"fmt"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

// A write is one to memory that its writer does not have to itself.
type write struct {
	pointsto.Race
	// by is the b-thread that makes it. If it is nil, the Race says who does.
	by *threadProof
}

// writes has them all, by cell.
type writes struct {
	byCell map[*pointsto.Cell][]write
	// vague are those to memory that is known only by its type, and escaped those to memory that may be such.
	vague, escaped []write
}

func (w *writes) add(accesses []pointsto.Access, by *threadProof) {
	for _, access := range accesses {
		if !slices.ContainsFunc(w.byCell[access.Cell], func(other write) bool { return other.by == by && other.Site == access.Site }) {
			w.addOne(write{pointsto.Race{Access: access}, by})
		}
	}
}

func (w *writes) addOne(one write) {
	o := one.Cell.Object
	if o.Vague() {
		w.vague = append(w.vague, one)
		return
	}
	w.byCell[one.Cell] = append(w.byCell[one.Cell], one)
	if o.Escaped && one.Package == "" {
		w.escaped = append(w.escaped, one)
	}
}

func (w *writes) overlapping(read pointsto.Access) []write {
	candidates := slices.Concat(w.byCell[read.Cell], w.vague)
	if read.Cell.Object.Vague() {
		candidates = append(candidates, w.escaped...)
	}
	return slices.DeleteFunc(candidates, func(other write) bool { return !read.Overlaps(other.Access) })
}

// checkSharing reports each read that matters, of memory that something writes while b-threads run.
func (p *prover) checkSharing() {
	all := &writes{byCell: map[*pointsto.Cell][]write{}}
	for _, race := range p.races {
		all.addOne(write{Race: race})
	}
	var offerers []int
	for _, t := range p.threads {
		if t.unit == nil {
			continue
		}
		all.add(t.unit.writes, t)
		if t.unit.offersForeign {
			offerers = append(offerers, t.ID)
		}
	}
	for _, t := range p.threads {
		if t.unit != nil {
			t.checkReads(all)
			t.checkForeignCalls(offerers)
		}
	}
}

func (t *threadProof) checkReads(all *writes) {
	type conflict struct {
		cell *pointsto.Cell
		by   *threadProof
	}
	seen := map[conflict]bool{}
	for _, read := range t.unit.reads {
		t.wanted = append(t.wanted, t.sets.Lenders(read)...)
		for _, w := range all.overlapping(read) {
			if w.Package != "" {
				t.wanted = append(t.wanted, w.Package)
			}
			if c := (conflict{read.Cell, w.by}); !seen[c] && (w.by != t || !t.unit.given[read.Cell]) && (w.Spares == nil || !w.Spares(t.Thread)) {
				seen[c] = true
				t.conflict(read, w)
			}
		}
	}
}

func (t *threadProof) conflict(read pointsto.Access, w write) {
	readAt := t.where(t.placeOf(read))
	if w.by == nil && w.By == pointsto.Unread {
		message := t.nameOfCell(read) + " is read here, and has been given to code with no source that may write to it at any time; keep a copy of what the b-thread needs"
		t.add(report.Shared, t.placeOf(read), message, nil, declarationOf(read.Cell))
		return
	}
	name, message := t.nameOfCell(w.Access), ""
	var with []int
	switch {
	case w.By == pointsto.ParallelTest:
		message = "%s is written here by a parallel test, and read at %s during a check that may run beside it; give each test its own"
	case w.By == pointsto.Starter:
		message = "%s is written here after a program or a check has been started on another goroutine, and read by the b-thread at %s; write it before, or give that a copy"
	case t.Observes:
		message = "%s is written here during the check, and read at %s by a function that the checker asks; " + observerAdvice
	case w.by == nil:
		message = "%s is written here by a goroutine or a callback, and read by the b-thread at %s; send it in as an event"
	case w.by != t:
		message = "%s is written here by " + w.by.String() + ", and read by this one at %s; send it in an event"
		if !t.sets.Schedule().MayMeet(w.by.Thread, t.Thread) {
			with = []int{w.by.ID}
		}
	case w.Frame.Root.Kind == pointsto.Callee && w.Frame.Root.Frame.Parent != nil:
		message = "%s is written here by a predicate, which must change nothing, and is read at %s"
	case t.sets.Footprint(t.Frame).Frames[w.Cell.Object.Frame]:
		message = "%s is used here and at %s, and is also written by a spawned b-thread, a predicate or a goroutine; give that a copy"
	default:
		message = "%s is made outside the b-thread, which writes it here and reads it at %s, so its replays share it; make it inside the body"
	}
	t.add(report.Shared, t.placeOf(w.Access), fmt.Sprintf(message, name, t.short(readAt)), with, readAt, declarationOf(read.Cell))
}

// checkForeignCalls reports the calls of methods of events, in programs that may have events with no source.
func (t *threadProof) checkForeignCalls(offerers []int) {
	for _, at := range t.unit.summary.ForeignCalls {
		for _, id := range offerers {
			t.add(report.Unfollowed, at, "the proof cannot follow this method of an event that comes from code with no source", []int{id})
			t.wanted = append(t.wanted, t.sets.Suppliers(at.Instr.(ssa.CallInstruction).Common().Value.Type())...)
		}
	}
}
