package prover

import (
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// This file reasons backwards: from what is known to what it was made of.

// assume takes some facts to hold in both lives.
func (k *knowledge) assume(facts *fact) {
	for f := facts; f != nil; f = f.next {
		if !k.seed(f.cond, fully) && k.factOn(f.cond) != nil {
			continue
		}
		k.facts = &fact{f.cond, f.holds, f.block, k.facts}
		possible := slices.DeleteFunc(indices(f.cond.Incoming), func(i int) bool {
			value, constant := f.cond.Incoming[i].Bool()
			return constant && value != f.holds
		})
		if join := f.cond.Home.Block; len(possible) == 1 && !join.Dominates(join.Preds[possible[0]]) {
			k.take(join, possible[0])
			k.assume(withFact(nil, f.cond.Incoming[possible[0]], f.holds, join))
		}
	}
}

func indices[T any](list []T) (all []int) {
	for i := range list {
		all = append(all, i)
	}
	return all
}

func (k *knowledge) factOn(cond *flow.Term) *fact {
	f := k.facts
	for f != nil && f.cond != cond {
		f = f.next
	}
	return f
}

// take says by which way both lives last entered a join.
func (k *knowledge) take(join *flow.Block, way int) {
	if _, known := k.taken[join]; !known && k.Irreducible == nil {
		k.taken[join] = way
		k.assume(k.factsAt(join.Preds[way]))
	}
}

// infer adds the seeds that follow from the others.
func (k *knowledge) infer() {
	for news := true; news; {
		news = false
		k.forget()
		for i := 0; i < len(k.order); i++ {
			news = k.invert(k.order[i]) || news
			news = k.seedCompanions(k.order[i]) || news
		}
		for f := k.facts; f != nil; f = f.next {
			news = k.useFact(f) || news
		}
	}
}

// invert seeds the argument of a known term, if the term has a different value for each.
func (k *knowledge) invert(t *flow.Term) (news bool) {
	c := k.seeds[t]
	if way, known := k.taken[t.Home.Block]; known && t.Incoming != nil {
		news = k.seed(t.Incoming[way], c)
	}
	switch t.Op {
	case flow.Box:
		for _, leaf := range t.Args {
			news = k.seed(leaf, c) || news
		}
	case flow.Unary:
		return t.IsExact() && k.seed(t.Args[0], c)
	case flow.Convert:
		return t.IsInteger() && t.Args[0].IsInteger() && t.Args[0].Bits() <= t.Bits() && k.seed(t.Args[0], c)
	case flow.Binary:
		if t.IsExact() && (t.Aux == token.ADD || t.Aux == token.SUB || t.Aux == token.XOR) {
			x, y := t.Args[0], t.Args[1]
			return k.of(x) != 0 && k.seed(y, c) || k.of(y) != 0 && k.seed(x, c)
		}
	case flow.Concat:
		if k.of(t.Args[2]) != 0 {
			news = k.seed(t.Args[0], c) || news
			news = k.seed(t.Args[1], c) || news
		}
	case flow.Update:
		return k.invertUpdate(t, c) || news
	case flow.Select:
		if k.of(t.Args[0]) != 0 && k.listsKeys(t.Args[0]) {
			return k.seed(t.Args[1], fully)
		}
		return k.allDiffer(t.Args[0]) && k.seed(t.Args[1], fully) || k.gatherArray(t.Args[0], t.Shape)
	case flow.Apply:
		if t.Aux == flow.RuneOffset {
			return k.of(t.Args[0]) != 0 && k.seed(t.Args[1], fully)
		}
		return k.spelledOut[t] && k.invertText(t)
	}
	return news
}

// invertUpdate seeds the elements of a known column, which later loads find by looking through it.
func (k *knowledge) invertUpdate(column *flow.Term, c certainty) (news bool) {
	if index := column.Args[1]; k.of(index) != 0 && (index.Type == nil || index.IsExact() || pointsto.IsReference(index.Type)) {
		news = k.seed(column.Args[2], c)
	}
	for t := column; t.Op == flow.Update && flow.IsLiteral(t.Args[1]); t = t.Args[0] {
		if earlier := t.Args[0]; earlier.Op == flow.Update && flow.IsLiteral(earlier.Args[1]) {
			news = k.seed(k.Make(flow.Select, earlier.Args[2].Shape, nil, column, earlier.Args[1]), c) || news
			continue
		}
		for _, use := range k.relevant.uses[t.Args[0]] {
			if by := use.by; by != nil && by.Op == flow.Select && k.Make(flow.Select, by.Shape, nil, column, by.Args[1]) == by {
				news = k.seed(by, c) || news
			}
		}
	}
	return news
}

// gatherArray seeds a small array once each of its elements is known.
func (k *knowledge) gatherArray(column *flow.Term, element flow.Shape) bool {
	if column.Op != flow.Load || element.Many {
		return false
	}
	address := column.Args[1]
	if root := flow.Root(address); root.Op != flow.Fresh || isSlice(root) || len(address.Cells) != 1 {
		return false
	}
	length := address.Cells[0].Length
	c := fully
	for i := int64(0); i < length && c != 0; i++ {
		c &= k.of(k.Make(flow.Select, element, nil, column, k.Int(i)))
	}
	return length > 0 && k.seed(column, c)
}

// allDiffer reports whether a column is a table of constants, no two of which are equal.
func (k *knowledge) allDiffer(column *flow.Term) bool {
	if column.Op == flow.Load {
		address := column.Args[1]
		return column.Args[0].Var == nil && len(address.Cells) == 1 && k.Sets.AllDiffer(address.Cells[0])
	}
	whole := column
	var values []*flow.Term
	for ; column.Op == flow.Update; column = column.Args[0] {
		value := column.Args[2]
		if _, indexed := column.Args[1].Int(); !indexed || value.IsZero() || value == k.Zero(value.Shape) ||
			slices.ContainsFunc(values, func(other *flow.Term) bool { return !flow.Distinct(value, other) }) {
			return false
		}
		values = append(values, value)
	}
	// An element that was never set is zero, as others may be.
	return column.Op == flow.Const && len(values) > 0 && k.isFull(values) && !k.isLookedUp(whole)
}

// isLookedUp reports whether a column is that of a map too, which gives zero for any other key.
func (k *knowledge) isLookedUp(column *flow.Term) bool {
	return slices.ContainsFunc(k.Events.Uses, func(use *flow.Use) bool {
		return use.Value != nil && use.Cells[0].Object.Kind == pointsto.Map && k.Settle(use.Value) == column
	})
}

// isFull reports whether some values are all the elements of an array that a literal makes.
func (k *knowledge) isFull(values []*flow.Term) bool {
	return slices.ContainsFunc(k.Events.Uses, func(use *flow.Use) bool {
		if !use.Write || use.Fills || use.Value == nil || len(use.Cells) != 1 || k.Settle(use.Value) != values[0] {
			return false
		}
		o := use.Cells[0].Object
		if !pointsto.Is[*types.Pointer](o.Type) {
			return false
		}
		array, ok := pointsto.Pointee(o.Type).Underlying().(*types.Array)
		return ok && array.Len() == int64(len(values))
	})
}

// invertText seeds the one number that an event's text is made from.
func (k *knowledge) invertText(text *flow.Term) bool {
	if len(text.Args) != 1 {
		return false
	}
	call, _ := text.Args[0].Aux.(flow.Computation)
	if call.Fn == nil {
		return false
	}
	args := text.Args[0].Args
	switch call.Fn.FullName() {
	case "strconv.Itoa":
		return k.seed(args[0], fully)
	case "fmt.Sprintf":
		format := args[0].Value()
		if format == nil || len(args) != 2 {
			return false
		}
		verbs := strings.NewReplacer("%d", "", "%v", "", "%s", "").Replace(constant.StringVal(format))
		if strings.Contains(verbs, "%") {
			return false
		}
	case "fmt.Sprint":
		if len(args) != 1 {
			return false
		}
	default:
		return false
	}
	var unknown []*flow.Term
	for _, box := range boxesIn(args[len(args)-1]) {
		if k.of(box) == 0 {
			unknown = append(unknown, box)
		}
	}
	if len(unknown) != 1 || unknown[0].Op != flow.Box {
		return false
	}
	_, plain := flow.BoxedType(unknown[0]).(*types.Basic)
	return plain && unknown[0].Args[0].IsExact() && k.seed(unknown[0], fully)
}

// boxesIn returns the arguments of a variadic function, from the term that stands for their list.
func boxesIn(t *flow.Term) (boxes []*flow.Term) {
	switch {
	case t.Op == flow.All:
		for _, arg := range t.Args {
			boxes = append(boxes, boxesIn(arg)...)
		}
	case t.Op == flow.Update:
		return append(boxesIn(t.Args[0]), t.Args[2])
	case t.Op != flow.Const:
		return []*flow.Term{t}
	}
	return boxes
}

func (k *knowledge) useFact(f *fact) bool {
	if !f.holds || len(f.cond.Args) == 0 {
		return false
	}
	x, y := f.cond.Args[0], f.cond.Args[len(f.cond.Args)-1]
	switch {
	case f.cond.Op == flow.IsNil:
		return k.seed(x, fully)
	case f.cond.Op == flow.Binary && f.cond.Aux == token.EQL && (x.IsExact() || !x.Many && pointsto.IsReference(x.Type)):
		return (!k.mayHoldFloat(x) || !k.mayHoldFloat(y)) && (k.seed(x, k.of(y)) || k.seed(y, k.of(x)))
	case f.cond.Op == flow.HasType && !pointsto.Is[*types.Interface](f.cond.Aux.(types.Type)):
		boxed, c := f.cond.Aux.(types.Type), fully
		for i, leaf := range k.Sets.Leaves(boxed) {
			c &= k.of(k.Make(flow.Unbox, flow.Shape{Type: leaf.Type, Many: leaf.Many}, flow.Component{Type: boxed, Leaf: i}, x))
		}
		return k.seed(x, c)
	}
	return false
}

// A clause is the members of all of a Sync's clauses of one kind. The checker knows them as a set.
type clause struct {
	members []*flow.Term
	// others are the boxes of the members that are not known one by one, and open says that there are such.
	others []*pointsto.Cell
	open   bool
}

// clausesOf takes apart the clauses of a Sync, by kind.
func (u *unit) clausesOf(stop *flow.Stop, resolve func(*flow.Term) *flow.Term) (kinds []string, clauses map[string]*clause) {
	clauses = map[string]*clause{}
	memory := u.MemoryAt(stop.Point)
	list := u.Flatten(memory, u.Settle(stop.Clauses), resolve)
	unknown := list.Rest
	for _, record := range list.Items {
		members, ok := u.MembersOf(memory, record, resolve)
		if !ok {
			if record.Op != flow.Const {
				unknown = append(unknown, record)
			}
			continue
		}
		kind := record.Aux.(flow.Maker).Name
		if clauses[kind] == nil {
			clauses[kind] = new(clause)
			kinds = append(kinds, kind)
		}
		u.addMembers(clauses[kind], members, memory, resolve)
	}
	for _, c := range clauses {
		u.addOthers(c, unknown)
	}
	if unknown != nil {
		clauses[""] = &clause{open: true}
	}
	return kinds, clauses
}

func (u *unit) addMembers(c *clause, list flow.List, memory flow.Memory, resolve func(*flow.Term) *flow.Term) {
	u.addOthers(c, list.Rest)
	for _, member := range list.Items {
		if !u.Sets.Members(member.Cells).Sets {
			c.members = append(c.members, member)
			continue
		}
		var maker flow.Maker
		if member.Op == flow.Box {
			maker, _ = resolve(member.Args[0]).Aux.(flow.Maker)
		}
		switch maker.Name {
		case "AnyOf":
			inner, _ := u.MembersOf(memory, resolve(member.Args[0]), resolve)
			u.addMembers(c, inner, memory, resolve)
		case "":
			u.addOthers(c, []*flow.Term{member})
		}
	}
}

func (u *unit) addOthers(c *clause, terms []*flow.Term) {
	for _, t := range terms {
		events := u.Sets.Members(t.Cells).Events
		c.others = append(c.others, events...)
		c.open = c.open || events != nil
	}
}

// readClauses seeds each event that cannot be mistaken for another of its clause or, failing
// that, those of its leaves that all such events have in common.
func (k *knowledge) readClauses(stop *flow.Stop) {
	kinds, clauses := k.clausesOf(stop, flow.Same)
	for _, kind := range kinds {
		c := clauses[kind]
		for _, event := range c.members {
			if slices.ContainsFunc(c.others, func(other *pointsto.Cell) bool { return mayHaveType(event, other) }) {
				continue
			}
			rivals := slices.DeleteFunc(slices.Clone(c.members), func(other *flow.Term) bool { return areApart(event, other) })
			if !slices.ContainsFunc(rivals, func(other *flow.Term) bool { return other != event }) && event.Op != flow.Box {
				k.seedEvent(event)
			}
			for i, leaf := range event.Args {
				if event.Op == flow.Box && !slices.ContainsFunc(rivals, func(other *flow.Term) bool { return other.Op != flow.Box || other.Args[i] != leaf }) {
					k.seedEvent(leaf)
				}
			}
		}
	}
}

// seedEvent leaves out the floating-point numbers, of which 0 and -0 make one event.
func (k *knowledge) seedEvent(t *flow.Term) {
	if k.mayHoldFloat(t) {
		return
	}
	k.seed(t, fully)
	for waiting := []*flow.Term{t}; len(waiting) > 0; waiting = waiting[1:] {
		k.spelledOut[waiting[0]] = true
		if waiting[0].Op == flow.Binary {
			waiting = append(waiting, waiting[0].Args...)
		}
	}
}

// mayHoldFloat reports whether t may be a floating-point number, or an interface with one in it.
func (u *unit) mayHoldFloat(t *flow.Term) bool {
	isFloat := func(t types.Type) bool {
		basic, ok := t.Underlying().(*types.Basic)
		return ok && basic.Info()&(types.IsFloat|types.IsComplex) != 0
	}
	return isFloat(t.Type) || u.holds(u.Sets.Boxes(t.Cells), nil, func(c *pointsto.Cell, _ types.Type) bool {
		return c.Object.Kind == pointsto.Box && slices.ContainsFunc(c.Object.Cells, func(leaf *pointsto.Cell) bool { return isFloat(leaf.Type) })
	})
}

func areApart(x, y *flow.Term) bool {
	return flow.Distinct(x, y) || !slices.ContainsFunc(y.Cells, func(c *pointsto.Cell) bool { return mayHaveType(x, c) })
}

// mayHaveType reports whether an interface may hold a value of the type in a box.
func mayHaveType(t *flow.Term, box *pointsto.Cell) bool {
	return slices.ContainsFunc(t.Cells, func(c *pointsto.Cell) bool {
		return c.Object.Kind != pointsto.Box || box.Object.Kind != pointsto.Box || types.Identical(c.Object.Type, box.Object.Type)
	})
}
