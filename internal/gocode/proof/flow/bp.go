package flow

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// callBP builds a call of one of the functions of package bp that have a role.
func (b *builder) callBP(t *pointsto.Target, in invocation) {
	var results []*Term
	switch t.Role {
	case library.Sync:
		results = append(results, b.sync(in))
	case library.Await:
		results = b.await(in)
	case library.Label:
		b.note(b.label, in)
	case library.Show:
		b.note(b.shown, in)
	case library.Loop:
		b.loop(t, in)
		return
	case library.Mark, library.MarkBad:
		b.write(b.marks[t.Object.Name()], b.Bool(true))
	case library.Holds:
		b.write(b.holds, b.raw(With, opaque, nil, b.read(b.holds), b.inspect(in.args[1][0], false)))
	case library.PruneNow:
		b.sink(Outcome)
		return
	case library.Spawn:
		b.spawn(t, in)
	case library.Add, library.AddEffect:
		b.mishap(Unfollowed, "a call of "+library.Name(t.Object))
	case library.Contains:
		results = append(results, b.contains(in))
	case library.Harmless:
		results = b.deriveAll(in.results, in.sets, t.Object, b.everything(slices.Concat(in.args...)...))
	default:
		results = append(results, b.record(t, in))
	}
	in.exit(results)
}

func (b *builder) occurrence(in invocation) Occurrence {
	b.block.size++
	o := Occurrence{Point: b.here(), In: b.in, Site: in.site}
	if len(b.rounds) > 0 {
		o.Round = b.rounds[len(b.rounds)-1]
	}
	return o
}

func (b *builder) markVariables() (variables []*Variable) {
	for _, name := range library.Marks() {
		variables = append(variables, b.marks[name])
	}
	return append(variables, b.holds)
}

func (b *builder) readMarks() []*Term { return b.readAll(b.markVariables()) }

func (b *builder) newStop(in invocation) *Stop {
	stop := &Stop{Occurrence: b.occurrence(in), Label: b.read(b.label), Fresh: b.Bool(false)}
	if stop.Round != nil {
		stop.Fresh = b.read(stop.Round.fresh)
	}
	b.Events.Stops = append(b.Events.Stops, stop)
	return stop
}

func (b *builder) sync(in invocation) *Term {
	clauses := in.args[1][0]
	members := b.Sets.Members(clauses.Cells)
	b.checkEvents(members)
	b.Events.Offers = union(b.Events.Offers, members.Events)
	b.sink(Clauses, b.inspectLists(clauses, members))
	b.sink(Outcome, b.readMarks()...)

	stop := b.newStop(in)
	stop.Clauses = clauses
	stop.Marks = b.readMarks()
	stop.Shown = b.read(b.shown)
	stop.HoldsLock = b.holdsLock()
	stop.HoldsThread = b.read(b.holdsThread)
	var reads []pointsto.Access
	for _, f := range members.Predicates {
		s := b.Summarise(f, false)
		b.adopt(s)
		b.adopt(&Summary{Faults: s.Chances})
		reads = append(reads, s.Reads...)
		stop.compares = stop.compares || s.TellsAddresses
		b.Events.Predicates = append(b.Events.Predicates, f)
	}
	for _, r := range reads {
		stop.watched = append(stop.watched, r.Cell)
	}
	if b.OwnsAny(stop.watched) {
		b.use(&Use{Address: clauses, Cells: stop.watched})
	}
	stop.watch = b.sink(Outcome, b.peek(reads))

	b.letOthersRun()
	event := b.pin(Event, anything, nil)
	event.Cells = b.Sets.AnyEvent()
	for _, v := range b.noteVariables() {
		b.write(v, b.Zero(v.Shape))
	}
	return event
}

func (b *builder) await(in invocation) []*Term {
	event, wanted := b.sync(in), in.results.At(0).Type()
	if pointsto.Is[*types.Interface](wanted) {
		return []*Term{event}
	}
	b.check(b.not(b.raw(HasType, boolean, b.canonical(wanted), event)))
	return b.unbox(event, wanted)
}

// noteVariables returns those that a Sync clears.
func (b *builder) noteVariables() []*Variable {
	variables := append(b.markVariables(), b.label, b.shown)
	for _, r := range b.rounds {
		variables = append(variables, r.fresh, r.unsynced)
	}
	return variables
}

// forgetNotes is for a call that may have synced, or said anything.
func (b *builder) forgetNotes(call *Term) {
	b.letOthersRun()
	for i, v := range b.noteVariables() {
		b.write(v, b.raw(Apply, v.Shape, numbered{"note", i}, call, b.read(v)))
	}
}

// inspectLists returns a term that stands for clauses or a set, but not for what their predicates read.
func (b *builder) inspectLists(t *Term, members pointsto.Members) *Term {
	var reads []pointsto.Access
	for _, c := range members.Lists {
		reads = append(reads, pointsto.Access{Cell: c, Type: c.Type, Frame: b.at.Frame, Site: b.at.Instr})
	}
	if members.Unfollowed {
		b.mishap(Unfollowed, "a predicate that comes from code with no source")
	}
	if b.OwnsAny(members.Lists) {
		b.use(&Use{Address: t, Cells: members.Lists})
	}
	return b.raw(All, opaque, nil, b.whole(Listed, t, b.Classes(members.Lists)), b.peek(reads))
}

// checkEvents looks for events that are new in each life of the b-thread.
func (b *builder) checkEvents(members pointsto.Members) {
	for _, c := range members.Events {
		b.Events.OffersForeign = b.Events.OffersForeign || c.Object.Kind == pointsto.External
		if c.Object.Kind != pointsto.Box || !types.Comparable(c.Object.Type) {
			continue
		}
		made := false
		b.Sets.Visit(c.Object.Cells[:1], nil, false, func(cell *pointsto.Cell, _ types.Type) {
			made = made || b.IsNewInEachLife(cell.Object)
		})
		if made {
			b.mishap(World, "the address in an event of type "+types.TypeString(c.Object.Type, (*types.Package).Name))
		}
	}
}

// IsNewInEachLife reports whether a b-thread makes an object, unless that one only builds this one's program.
func (g *Graph) IsNewInEachLife(o *pointsto.Object) bool {
	if o.Frame == nil || o.Frame.Root.Kind != pointsto.Body {
		return false
	}
	added := false
	for f := g.Top; f != nil; f = f.Root.Frame.Parent {
		if f.Root == o.Frame.Root {
			return !added
		}
		if site := f.Root.Frame.Site; site != nil && site.Common().StaticCallee() != nil {
			added = added || library.RoleOf(pointsto.Declared(site.Common().StaticCallee())) == library.Add
		}
	}
	return true
}

// note builds a call that adds values to a label.
func (b *builder) note(v *Variable, in invocation) {
	values := in.args[1][0]
	if !pointsto.Is[*types.Slice](in.types[1]) {
		b.sink(Outcome, b.everything(in.args[1]...))
		b.write(v, b.raw(Apply, opaque, "noted", b.read(v)))
		return
	}
	b.sink(Outcome, b.everything(values))
	if v == b.shown { // an invariant may look at all of it, whoever has made it
		b.sink(Outcome, b.inspect(values, true))
	}
	at := b.occurrence(in)
	if v == b.label {
		b.Events.Labels = append(b.Events.Labels, &at)
	}
	b.write(v, b.raw(Noted, opaque, &at, b.read(v), values))
}

func (b *builder) loop(t *pointsto.Target, in invocation) {
	first := in.args[1]
	b.sink(Outcome, b.everything(first...))
	entry := b.newStop(in)
	r := &Round{Entry: entry, fresh: b.newVariable(boolean, nil), unsynced: b.newVariable(boolean, nil)}
	entry.Enters = r
	b.Events.Rounds = append(b.Events.Rounds, r)
	b.write(b.label, b.Zero(opaque))
	b.write(r.unsynced, b.Bool(true))
	header, after := b.newBlock(), b.newBlock()
	b.jump(header)

	b.enter(header)
	for i, leaf := range b.Sets.Leaves(in.types[1]) {
		value := b.pin(Carried, shapeOf(leaf), r)
		value.Cells = cellsAt(t.Carried, i)
		r.Value = append(r.Value, value)
		r.Sources = append(r.Sources, first[i:i+1:i+1])
	}
	b.write(r.fresh, b.Bool(true))
	r.Start = b.here()
	b.sink(Outcome)
	last := b.variablesFor(in.types[1], t.Carried)
	round := invocation{
		site: in.site, callee: in.args[2][0], args: [][]*Term{r.Value}, types: in.types[1:2],
		results: in.types[2].Underlying().(*types.Signature).Results(), sets: t.Carried,
	}
	round.exit = func(results []*Term) {
		next, again := results[:len(last)], results[len(last)]
		b.when(again, func() {
			for i := range next {
				r.Sources[i] = append(r.Sources[i], next[i])
			}
			b.sink(Outcome, b.everything(next...))
			b.jump(header)
		})
		b.writeAll(last, next)
		b.jump(after)
	}
	b.rounds = append(b.rounds, r)
	b.dispatch(t.Inner, round)
	b.rounds = b.rounds[:len(b.rounds)-1]

	b.enter(after)
	b.only(b.read(r.unsynced), func() { b.write(b.label, b.raw(With, opaque, nil, entry.Label, b.read(b.label))) })
	in.exit(b.readAll(last))
}

func (b *builder) spawn(t *pointsto.Target, in invocation) {
	var bodies []*pointsto.Frame
	for _, thread := range t.Threads {
		if thread.Frame != nil {
			bodies = append(bodies, thread.Frame)
		}
	}
	body := in.args[2][0]
	call := b.summarise(&Summary{Child: true}, bodies, in.args[2], in.args[1][0], b.inspect(in.args[3][0], true))
	b.sink(Outcome, call)
	b.Events.Spawns = append(b.Events.Spawns, &Spawn{b.occurrence(in), t.Threads, body})
}

func (b *builder) contains(in invocation) *Term {
	set := in.args[0][0]
	members := b.Sets.Members(set.Cells)
	if slices.ContainsFunc(members.Predicates, b.speaks) {
		b.mishap(Unfollowed, "a predicate that uses the *bp.Thread")
	}
	b.Events.Predicates = append(b.Events.Predicates, members.Predicates...)
	sum := new(Summary)
	call := b.summarise(sum, members.Predicates, slices.Concat(in.args...), b.inspectLists(set, members))
	if sum.Panics {
		b.mayCrash(call)
	}
	return b.raw(Apply, boolean, "contains", call)
}

// record builds a clause, a set or an option. A list that nothing else can change is copied at once.
func (b *builder) record(t *pointsto.Target, in invocation) *Term {
	maker := Maker{Name: t.Object.Name(), Object: t.Made[0]}
	args := slices.Concat(in.args...)
	if t.Role == library.Union || (t.Role == library.Request || t.Role == library.Wait) && isLiteralList(in.site) {
		maker.Copied = true
		args = []*Term{b.lengthOf(args[0]), b.loadLeaf(args[0], 0, b.Sets.Target(in.types[0])[0])}
	}
	return b.raw(Record, Shape{Type: in.results.At(0).Type()}, maker, args...)
}

// isLiteralList reports whether a call's only argument is the list that the compiler makes for a variadic function.
func isLiteralList(site ssa.CallInstruction) bool {
	list, _ := site.Common().Args[0].(*ssa.Slice)
	if list == nil {
		return false
	}
	array, _ := list.X.(*ssa.Alloc)
	return array != nil && array.Comment == "varargs"
}
