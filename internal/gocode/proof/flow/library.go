package flow

import (
	"go/token"
	"go/types"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/library"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// callLibrary builds a call of a function that is known by its library.Effect.
func (b *builder) callLibrary(t *pointsto.Target, in invocation) {
	name := library.Name(t.Object)
	inputs := slices.Concat(in.args...)
	b.checkArguments(t, in)
	if slices.ContainsFunc(t.Callbacks, b.speaks) {
		b.mishap(Unfollowed, "a function that uses the *bp.Thread when "+name+" calls it")
	}
	switch t.Effect.Kind {
	case library.Pure:
		if t.Effect.Remembers {
			in.args = [][]*Term{{in.callee}}
			b.checkOnce(t)
		}
		in.exit(b.callPure(t, in))
		return
	case library.Exit:
		b.Events.Stalls = true
		b.crashOn(b.everything(inputs...)) // which log.Panic makes its value of
		return
	case library.Input:
		in.exit(b.chance(World, t.Effect.Source+" ("+name+")", in.results, in.sets))
		return
	case library.Lock:
		b.lock(t, inputs[0])
	case library.Unlock:
		b.unlock(t, inputs[0])
	case library.LockThread, library.UnlockThread:
		b.write(b.holdsThread, b.Bool(t.Effect.Kind == library.LockThread))
		b.Events.LocksThread = true
	}
	if t.Effect.Outlet&library.Writes != 0 {
		b.output(t, in)
	}
	if sum := new(Summary); t.Callbacks != nil {
		if call := b.summarise(sum, t.Callbacks, inputs); sum.Stalls || sum.Panics && !t.Effect.Recovers() {
			b.mayCrash(b.raw(All, opaque, nil, call, b.everything(inputs...)))
		}
	}
	if t.Effect.Outlet&library.Wraps != 0 {
		in.exit(b.deriveAll(in.results, in.sets, "outlet"))
		return
	}
	in.exit(b.chance(World, "I/O ("+name+")", in.results, in.sets))
}

// checkArguments builds the ways in which a call may not return. Those of a pure function that is not safe are left to callPure.
func (b *builder) checkArguments(t *pointsto.Target, in invocation) {
	effect, inputs := t.Effect, slices.Concat(in.args...)
	if effect.Uncopied {
		b.Events.Uncopied = append(b.Events.Uncopied, &Use{Point: b.here(), At: b.at, Cells: inputs[0].Cells})
		if slices.ContainsFunc(inputs[0].Cells, func(c *pointsto.Cell) bool { return !b.Owns(c) && b.Sets.Copies(c) != nil }) {
			b.mayFail(b.Bool(true))
		}
	}
	if effect.OnText && !b.readsOnlyText(t, inputs) {
		b.mishap(Unfollowed, library.Name(t.Object)+" on anything but a string, split in one of the library's ways")
	}
	if effect.Lends && !b.isReadAtOnce(in.site) {
		b.mishap(Unfollowed, "a result of "+library.Name(t.Object)+" that is kept or changed")
	}
	switch common := in.site.Common(); {
	case len(inputs) == 0 || effect.Kind == library.Exit:
	case effect.Counts:
		b.mishap(Unfollowed, "the count behind "+library.Name(t.Object))
	case !effect.Safe:
		if effect.Kind != library.Pure {
			b.mayCrash(b.everything(inputs...))
		}
	case effect.TakesNil || !pointsto.Is[*types.Pointer](in.types[0]):
	case common.StaticCallee() != t.Fn || !b.Sets.ValueNeverNil(b.in.Frame, common.Args[0], 0):
		b.check(b.nilness(inputs[0]))
	}
}

// isReadAtOnce reports whether all that is done with a call's result is to copy it, or hand it to functions of
// the library that only read it, before any other call or store.
func (b *builder) isReadAtOnce(site ssa.CallInstruction) bool {
	result := site.Value()
	if result == nil {
		return false
	}
	onlyReads := func(t *pointsto.Target) bool {
		return t.Effect.Kind == library.Pure && t.Effect.Result == library.Fresh && t.Effect.Changes == nil && t.Callbacks == nil ||
			t.Effect.Result == library.Copy || t.Effect.Outlet&library.ToFile != 0
	}
	left := slices.Clone(*result.Referrers())
	following := site.Block().Instrs
	for _, next := range following[slices.Index(following, ssa.Instruction(site))+1:] {
		switch next := next.(type) {
		case *ssa.Convert, *ssa.DebugRef:
		case *ssa.Call:
			if targets := b.targets(next); targets == nil || slices.ContainsFunc(targets, func(t *pointsto.Target) bool { return !onlyReads(t) }) {
				return len(left) == 0
			}
		case *ssa.Store, *ssa.RunDefers:
			return len(left) == 0
		default:
			continue
		}
		left = slices.DeleteFunc(left, func(use ssa.Instruction) bool { return use == next })
	}
	return len(left) == 0
}

// readsOnlyText reports whether a call's arguments lead only to scanners and readers of strings that the b-thread has made.
func (b *builder) readsOnlyText(t *pointsto.Target, inputs []*Term) bool {
	only := t.Callbacks == nil
	for _, input := range inputs {
		b.Sets.Visit(input.Cells, input.Type, true, func(c *pointsto.Cell, _ types.Type) {
			only = only && b.Owns(c) && slices.Contains([]string{"*bufio.Scanner", "*strings.Reader"}, c.Object.Type.String())
		})
		only = only && !slices.ContainsFunc(input.Cells, func(c *pointsto.Cell) bool {
			return c.Object.Vague() || c.Object.Kind == pointsto.Box && c.Object.Type.String() != "*strings.Reader"
		})
	}
	return only
}

// checkOnce looks for what a function that is called once does beside making its results.
func (b *builder) checkOnce(t *pointsto.Target) {
	for _, f := range t.Callbacks {
		p := b.Sets.Footprint(f)
		if slices.ContainsFunc(slices.Concat(p.Writes, p.Appends), func(w pointsto.Access) bool { return !p.Frames[w.Cell.Object.Frame] }) {
			b.mishap(Unfollowed, "a sync.OnceValue that writes outside its results")
		}
	}
}

// A Computation names the All of everything that a call of a pure function depends on.
// Its first arguments are the Inspection of each leaf of the function's own.
type Computation struct {
	Fn *types.Func
	// instance tells apart those of a generic function.
	instance *ssa.Function
}

func (b *builder) callPure(t *pointsto.Target, in invocation) []*Term {
	effect, inputs := t.Effect, slices.Concat(in.args...)
	var read []*Term
	var how any
	if effect.Sorts || effect.Lists {
		how = Listed
	}
	for _, input := range inputs {
		if !Is[*types.Signature](input) {
			input = b.inspectAs(how, input, !effect.Shallow)
		}
		read = append(read, input)
	}
	for _, input := range inputs {
		if effect.Compares {
			read = append(read, b.whole(Compared, input, b.Classes(b.Reach(input))))
		}
	}
	if t.Unfollowed || t.Unread != nil {
		b.mishap(Unfollowed, "a function that "+library.Name(t.Object)+" calls")
		b.Events.Wanted = append(b.Events.Wanted, t.Unread...)
	}
	if effect.Formats && b.printsAddress(in) {
		read = append(read, b.pin(Chance, opaque, Fault{Kind: World, What: "an address (" + library.Name(t.Object) + ")", At: b.at}))
	}
	sort := b.sortOf(t, in)
	sum := &Summary{Sort: sort}
	if t.Callbacks != nil {
		read = append(read, b.summarise(sum, t.Callbacks, inputs))
	}
	key := b.raw(All, opaque, Computation{t.Object, t.Fn}, read...)
	if effect.Repeats {
		unsafe := b.raw(Outside, boolean, nil, inputs[len(inputs)-1], b.Int(maxRepeats))
		b.check(b.raw(Binary, boolean, token.LAND, unsafe, b.raw(Apply, boolean, "panics", key)))
	} else if !isSafe(effect, inputs) || sum.Stalls && !sort.Total || sum.Panics && !effect.Formats && !sort.Total {
		b.mayCrash(key)
	}
	if effect.Result != library.Grown {
		for _, i := range effect.Changes {
			b.change(in.args[i][0], effect, sort, key)
		}
	}
	results := b.pureResults(t, in, key)
	switch {
	case effect.Result == library.Copy:
		b.spread(inputs[0], results[0])
	case effect.Spreads && effect.Result == library.Grown:
		b.spread(inputs[len(inputs)-1], nil)
	case effect.Spreads:
		b.spread(results[0], nil) // which has the elements of all its arguments
	}
	return results
}

// maxRepeats is so small that no text which fits in memory overflows when it is repeated as often.
const maxRepeats = 1 << 16

func isSafe(effect library.Effect, inputs []*Term) bool {
	if effect.Sorts {
		return Is[*types.Slice](unboxed(inputs[0]))
	}
	if effect.SafeFor == nil {
		return effect.Safe
	}
	last, constant := inputs[len(inputs)-1].Int()
	return constant && slices.Contains(effect.SafeFor, last)
}

func unboxed(t *Term) *Term {
	if t.Op == Box && len(t.Args) == 1 {
		return t.Args[0]
	}
	return t
}

// change builds a write through t of something that depends on key.
func (b *builder) change(t *Term, effect library.Effect, sort *Sort, key *Term) {
	t = unboxed(t)
	var direct, others []*pointsto.Cell
	if leaves := b.Target(t); !effect.Fills {
		for i, old := range b.loadAll(t, leaves) {
			address := b.address(t, i)
			direct = append(direct, address.Cells...)
			switch {
			case effect.Sorts:
				b.store(t, i, b.raw(Sorted, old.Shape, sort, old, key))
			case effect.Clears:
				b.store(t, i, b.Zero(old.Shape))
			default:
				b.store(t, i, b.derive(old.Shape, old.Cells, numbered{"changed", i}, key, old))
			}
		}
	}
	b.Sets.Visit(t.Cells, t.Type, !effect.Shallow, func(c *pointsto.Cell, _ types.Type) {
		if !slices.Contains(direct, c) {
			others = append(others, c)
		}
	})
	if b.OwnsAny(others) {
		b.use(&Use{Cells: others, Write: true})
	}
	b.havoc(others, key, false, t)
}

func (b *builder) pureResults(t *pointsto.Target, in invocation, key *Term) (results []*Term) {
	var others []*pointsto.Cell // made, and not yet given a content
	for _, o := range t.Made {
		others = append(others, o.Cells...)
	}
	inputs := slices.Concat(in.args...)
	for i, leaf := range b.Sets.Leaves(in.results) {
		cells, shape := cellsAt(in.sets, i), shapeOf(leaf)
		count := b.raw(Apply, integer, numbered{"length", i}, key)
		var result *Term
		switch kind := t.Effect.Result; {
		case i == 0 && kind == library.Prefix:
			result = b.raw(Slice, shape, nil, inputs[0], b.Int(0), count, b.Zero(opaque))
		case i == 0 && kind == library.Copy:
			x, length := inputs[0], b.Int(0)
			if Is[*types.Slice](x) {
				length = b.lengthOf(x)
			}
			content := b.loadAll(x, b.Sets.Target(leaf.Type))
			result = b.fresh(shape, t.Made[0].Cells[:1], &Allocation{capacity: b.roundedUp(length)}, b.nilness(x), length, content)
		case i == 0 && kind == library.Grown:
			result = b.grow(inputs[0], t.Made[0], in.sets, count, b.contentOf(t.Made[0], key), t.Effect.Changes != nil)
		case len(cells) == 1 && !leaf.Many && slices.Contains(t.Made, cells[0].Object) && kind != library.Part:
			isNil := b.raw(Apply, boolean, numbered{"nil", i}, key)
			result = b.fresh(shape, cells, &Allocation{capacity: b.raw(Apply, integer, "capacity", key)}, isNil, count, b.contentOf(cells[0].Object, key))
		case b.OwnsAny(cells) || slices.ContainsFunc(cells, func(c *pointsto.Cell) bool { return !c.Object.Vague() }):
			result = b.derive(shape, cells, nil, append([]*Term{key}, inputs...)...)
		default:
			result = b.derive(shape, cells, numbered{"result", i}, key)
		}
		if result.Op == Fresh {
			made := result.Cells[0].Object
			others = slices.DeleteFunc(others, func(c *pointsto.Cell) bool { return c.Object == made })
		}
		results = append(results, result)
	}
	b.havoc(others, key, true)
	return results
}

// contentOf returns a content for an object that depends on key.
func (b *builder) contentOf(o *pointsto.Object, key *Term) (content []*Term) {
	for i, c := range o.Cells {
		content = append(content, b.derive(shapeOf(c.Leaf), c.Holds.Cells(), numbered{o, i}, key))
	}
	return content
}

// printsAddress reports whether package fmt may print an address that no label shows.
func (b *builder) printsAddress(in invocation) bool {
	operands := in.args[len(in.args)-1][0].Cells
	if format := in.args[max(0, len(in.args)-2)][0]; isString(format.Type) && (format.Value() == nil || addressVerb.MatchString(stringOf(format))) {
		if slices.ContainsFunc(operands, func(list *pointsto.Cell) bool { return slices.ContainsFunc(list.Holds.Cells(), b.hasUnshownAddress) }) {
			return true
		}
	}
	seen := map[*pointsto.Cell]bool{}
	var prints func(t types.Type, cells []*pointsto.Cell, depth int) bool
	inside := func(s *pointsto.Set, t types.Type, depth int) bool {
		return slices.ContainsFunc(s.Cells(), func(c *pointsto.Cell) bool {
			if c.Object.Vague() || seen[c] {
				return false
			}
			seen[c] = true
			if c.Object.Kind == pointsto.Box {
				return prints(c.Object.Type, c.Object.Cells, depth)
			}
			return c.Object.Mutable() && prints(t, c.Object.Cells[c.Index:], depth+1)
		})
	}
	prints = func(t types.Type, cells []*pointsto.Cell, depth int) bool {
		if len(cells) == 0 || t == nil || b.printsItself(t) {
			return false
		}
		switch u := t.Underlying().(type) {
		case *types.Struct:
			for i := range u.NumFields() {
				if prints(u.Field(i).Type(), cells[min(len(cells), b.Sets.Offset(t, i)):], depth+1) {
					return true
				}
			}
		case *types.Array:
			return prints(u.Elem(), cells, depth+1)
		case *types.Interface:
			return inside(cells[0].Holds, nil, depth)
		case *types.Slice:
			return inside(cells[0].Holds, u.Elem(), depth)
		case *types.Map:
			entry := types.NewStruct([]*types.Var{types.NewField(0, nil, "Key", u.Key(), false), types.NewField(0, nil, "Elem", u.Elem(), false)}, nil)
			return inside(cells[0].Holds, entry, depth)
		case *types.Pointer:
			if depth == 0 && !pointsto.Is[*types.Basic](u.Elem()) && !pointsto.Is[*types.Pointer](u.Elem()) && !pointsto.Is[*types.Interface](u.Elem()) {
				return inside(cells[0].Holds, u.Elem(), depth)
			}
			return b.OwnsAny(cells[0].Holds.Cells())
		case *types.Chan:
			return b.OwnsAny(cells[0].Holds.Cells())
		}
		return false
	}
	return slices.ContainsFunc(operands, func(list *pointsto.Cell) bool { return inside(list.Holds, nil, 0) })
}

// addressVerb matches %p, with any flags, width and index.
var addressVerb = regexp.MustCompile(`%[^a-zA-Z%]*p`)

// hasUnshownAddress reports whether a box has a reference whose address does not follow from any
// label: one to owned memory, or a map or a slice, which count by their content whoever made them.
func (b *builder) hasUnshownAddress(box *pointsto.Cell) bool {
	o := box.Object
	if o.Kind != pointsto.Box || !pointsto.IsReference(o.Type) {
		return false
	}
	return pointsto.Is[*types.Map](o.Type) || pointsto.Is[*types.Slice](o.Type) || b.OwnsAny(o.Cells[0].Holds.Cells())
}

func (b *builder) printsItself(t types.Type) bool {
	methods := b.Sets.Program.SSA.MethodSets.MethodSet(t)
	return !pointsto.Is[*types.Interface](t) && (methods.Lookup(nil, "String") != nil || methods.Lookup(nil, "Error") != nil || methods.Lookup(nil, "Format") != nil)
}
