package prover

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

// An obligation is the claim that all that is live at a point is known there.
type obligation struct {
	*unit
	stop *flow.Stop // nil at the start of a round
	live []*flow.Term
	// knowledge returns what the checker knows there.
	knowledge func() *knowledge
}

// gaps returns those that are left if the names are in the label too.
func (o obligation) gaps(names []*name) []gap {
	k := o.knowledge()
	bits := map[*spot]certainty{}
	for _, n := range names {
		memory := o.MemoryAt(n.Point)
		if bits[n.spot] == 0 {
			bits[n.spot] = k.addView(view{memory: memory})
		}
		for _, leaf := range n.leaves {
			k.show(bits[n.spot], o.componentsOf(leaf, memory))
		}
	}
	gaps := k.prove(o.live, o.stop)
	if gaps != nil || names != nil {
		o.explained += 10*len(k.last) + len(o.relevant.terms)
	}
	return gaps
}

// maxNames bounds the search for a fix.
const maxNames = 80

// fewest returns names that close the gaps, none of which can be left out. If it takes more than
// the spots have, it returns those that close as many as can be closed, and false. Earlier spots,
// and earlier variables, are preferred.
func (p *prover) fewest(o obligation, spots []*spot) (names []*name, enough bool) {
	if o.explained > maxEffort {
		return nil, false
	}
	for _, at := range spots {
		all := p.namesAt(o.unit, at)
		names = append(names, all...)
		for _, n := range all {
			if len(n.leaves) == 1 && isSlice(n.leaves[0]) && len(o.SeesCapacity)+len(o.relevant.withOp(flow.Cap)) > 0 {
				names = append(names, o.capacityOf(n)...)
			}
		}
	}
	k := o.knowledge()
	k.infer()
	names = slices.DeleteFunc(names, func(n *name) bool {
		return !slices.ContainsFunc(n.leaves, func(t *flow.Term) bool { return k.of(t) == 0 || o.Reach(t) != nil })
	})
	names = names[:min(len(names), maxNames)]
	left := len(o.gaps(names))
	for i := len(names) - 1; i >= 0; i-- {
		if without := slices.Delete(slices.Clone(names), i, i+1); len(o.gaps(without)) <= left {
			names = without
		}
	}
	return slices.DeleteFunc(wholes(names), (*name).isInItsLabel), left == 0
}

// isInItsLabel reports whether a name is needed only to be seen together with others, in a call that has it already.
func (n *name) isInItsLabel() bool {
	return n.label != nil && slices.ContainsFunc(n.label.Args, func(arg ast.Expr) bool { return types.ExprString(arg) == n.text })
}

// capacityOf returns the names for a slice's capacity, and for all that lies within it.
func (u *unit) capacityOf(n *name) []*name {
	slice := n.leaves[0]
	capacity, all := *n, *n
	capacity.text = "cap(" + n.text + ")"
	capacity.leaves = []*flow.Term{u.Cap(slice)}
	all.text = n.text + "[:" + capacity.text + "]"
	all.leaves = []*flow.Term{u.Make(flow.Beyond, slice.Shape, nil, slice, u.Int(0), u.Cap(slice), u.Zero(flow.Shape{}))}
	return []*name{&capacity, &all}
}

// maxFields is how many fields of one variable are named one by one, if they are all that it has.
const maxFields = 3

func wholes(names []*name) (fewer []*name) {
	fields, leaves := map[*name]int{}, map[*name]int{}
	for _, n := range names {
		fields[n.whole]++
		leaves[n.whole] += len(n.leaves)
	}
	for _, n := range names {
		if n.whole != nil && fields[n.whole] > maxFields && leaves[n.whole] == n.whole.size {
			n = n.whole
		}
		if !slices.Contains(fewer, n) {
			fewer = append(fewer, n)
		}
	}
	return fewer
}

// An explanation says what is missing.
type explanation struct {
	// subject is "n, which changes at x.go:7," or the like. plural says whether it is.
	subject string
	plural  bool
	names   []*name
	// origins has, for each thing that is missing, the positions at which a directive speaks of it.
	origins [][]token.Pos
	advice  string
}

func (p *prover) explain(o obligation, names []*name, enough bool) explanation {
	e := explanation{names: names}
	var parts []string
	add := func(text string, changed, declared token.Pos) {
		if changed.IsValid() {
			text += " (which changes at " + p.short(changed) + ")"
		}
		if !slices.Contains(parts, text) {
			parts = append(parts, text)
			e.origins = append(e.origins, []token.Pos{changed, declared})
		}
	}
	for _, n := range names {
		if n.counts != nil {
			add("the position of the range loop at "+p.short(n.counts.Pos()), token.NoPos, n.counts.Pos())
		} else {
			add(strings.TrimPrefix(n.text, "&"), p.changeOf(o, n), n.variable.Pos())
		}
		if tally := o.tallyIn(n); tally != nil {
			e.advice = fmt.Sprintf("move what is added to at %s out of %s, as it decides nothing and would keep states from repeating, and then label %[2]s",
				p.short(p.where(tally.At)), n.text)
		}
	}
	if !enough {
		gaps := o.gaps(names)
		if gaps == nil {
			gaps = o.gaps(nil)
		}
		for _, g := range gaps[:1] {
			text, pos, advice := p.describeGap(o, g)
			add(text, token.NoPos, pos)
			e.advice = advice
		}
	}
	e.subject = list(parts)
	e.plural = len(parts) > 1
	return e
}

func list(parts []string) string {
	if len(parts) < 2 {
		return strings.Join(parts, "")
	}
	return strings.Join(parts[:len(parts)-1], ", ") + " and " + parts[len(parts)-1]
}

// describeGap is for one that no variable in scope closes.
func (p *prover) describeGap(o obligation, g gap) (text string, pos token.Pos, advice string) {
	pos = p.madeAt(g.term)
	switch g.kind {
	case aCapacity:
		return "the capacity of " + p.referenceName(o, g.term, "slice"), pos, "copy it with slices.Clone before an append, and do not slice it past its length"
	case aSharing:
		first, second := p.referenceName(o, g.term, "reference"), p.referenceName(o, g.other, "reference")
		if first == second {
			second = "another"
		}
		return "whether " + first + " shares memory with " + second, pos, "give each its own copy, as with slices.Clone, or keep an index in place of one of them"
	}
	k := o.knowledge()
	k.infer()
	suspects := k.suspects([]gap{g})
	t := g.term
	if i := slices.IndexFunc(suspects, func(t *flow.Term) bool { return t.Pinned() || t.Incoming != nil && t.Home.Block.IsHeader() }); i >= 0 {
		t = suspects[i]
	}
	if g.other != nil {
		t = g.other
	}
	pos = p.lastChange(t)
	advice = "keep it in a variable that the label can name"
	if loop := p.rangeOver(o, pos); loop != nil {
		return "what the range loop at " + p.short(loop.Pos()) + " goes through", loop.Pos(), advice
	}
	switch {
	case t.Op == flow.Event:
		return "the event that the Sync at " + p.short(pos) + " returns", pos, advice
	case t.Var != nil && t.Var.Source != nil && strings.HasPrefix(t.Var.Source.Comment, "range"):
		return "the position of the range loop at " + p.short(pos), pos, "range over a slice, and put the index into the label"
	case t.Var != nil && t.Var.Source != nil && token.IsIdentifier(t.Var.Source.Comment):
		return t.Var.Source.Comment + " (which changes at " + p.short(pos) + ")", pos, advice
	case t.Op == flow.Load && len(t.Args[1].Cells) > 0 && variableOf(t.Args[1].Cells[0]) != "":
		return variableOf(t.Args[1].Cells[0]) + " (which changes at " + p.short(pos) + ")", pos, advice
	}
	if holder, _ := p.holderName(o, g.term); holder != "" {
		return "what " + holder + " refers to (which changes at " + p.short(pos) + ")", pos, advice
	}
	return "a value that changes at " + p.short(pos), pos, advice
}

// rangeOver returns the range loop around the stop whose operand has a position in it, or nil.
func (p *prover) rangeOver(o obligation, pos token.Pos) *ast.RangeStmt {
	if o.stop == nil {
		return nil
	}
	for _, call := range p.chain(o.stop.Place()) {
		for _, node := range p.path(call) {
			if loop, ok := node.(*ast.RangeStmt); ok && loop.X.Pos() <= pos && pos < loop.X.End() && loop.Body.Pos() < call {
				return loop
			}
		}
	}
	return nil
}

// referenceName says which slice or other reference a term is.
func (p *prover) referenceName(o obligation, t *flow.Term, kind string) string {
	from := " (from " + p.short(p.madeAt(t)) + ")"
	switch holder, itself := p.holderName(o, t); {
	case itself:
		return holder + from
	case holder != "":
		return "a " + kind + " in " + holder + from
	}
	return "the " + kind + " from " + p.short(p.madeAt(t))
}

// holderName returns the variable at the stop that a term is or, failing that, is a part of. It may be "".
func (p *prover) holderName(o obligation, t *flow.Term) (text string, itself bool) {
	if o.stop == nil {
		return "", false
	}
	for _, at := range slices.Backward(p.spotsAt(o.stop.Occurrence, o.stop.Point)) {
		for _, n := range p.namesAt(o.unit, at) {
			for _, leaf := range n.leaves {
				if leaf == t && len(n.leaves) == 1 && !t.Many {
					return n.text, true
				}
				isPart := func(c component) bool { return c.term == t }
				if text == "" && (t.Op == flow.Binding && t.Args[0] == leaf || slices.ContainsFunc(o.componentsOf(leaf, o.MemoryAt(at.Point)), isPart)) {
					text = n.text
				}
			}
		}
	}
	return text, false
}

func (p *prover) madeAt(t *flow.Term) token.Pos {
	if t.Op == flow.Phi || !p.where(t.At).IsValid() {
		return p.lastChange(t)
	}
	return p.where(t.At)
}

// lastChange returns where a term is given a new value.
func (p *prover) lastChange(t *flow.Term) token.Pos {
	seen := map[*flow.Term]bool{}
	for waiting := []*flow.Term{t}; len(waiting) > 0; waiting = waiting[1:] {
		next := waiting[0]
		if seen[next] || next.Op == flow.Const {
			continue
		}
		seen[next] = true
		if pos := p.where(next.At); next.Incoming == nil && pos.IsValid() {
			return pos
		}
		for _, value := range slices.Backward(next.Incoming) {
			waiting = append(waiting, value)
		}
	}
	return p.where(t.At)
}

// changeOf returns an assignment to a name, or else where one of its parts is given a new value.
func (p *prover) changeOf(o obligation, n *name) token.Pos {
	f := p.file(n.variable.Pos())
	root := strings.TrimPrefix(strings.Trim(strings.SplitN(n.text, "[", 2)[0], "&)"), "cap(")
	assigns := func(target ast.Expr) bool {
		text := types.ExprString(target)
		for node := range ast.Preorder(target) {
			if identifier, ok := node.(*ast.Ident); ok {
				return f.pkg.Info.Uses[identifier] == n.variable && (strings.HasPrefix(text, root) || strings.HasPrefix(root, text))
			}
		}
		return false
	}
	path := p.path(n.variable.Pos())
	for node := range ast.Preorder(path[max(0, len(path)-2)]) { // the declaration that it is local to
		switch node := node.(type) {
		case *ast.RangeStmt:
			if node.Pos() < n.variable.Pos() && n.variable.Pos() < node.X.Pos() {
				return node.Pos()
			}
		case *ast.IncDecStmt:
			if assigns(node.X) {
				return node.Pos()
			}
		case *ast.AssignStmt:
			if slices.ContainsFunc(node.Lhs, assigns) {
				return node.Pos()
			}
		}
	}
	k := o.knowledge()
	for _, leaf := range n.leaves {
		for _, c := range o.componentsOf(leaf, o.MemoryAt(n.Point)) {
			if k.of(c.term) == 0 && (c.term.Incoming != nil || c.path != "") {
				return p.lastChange(c.term)
			}
		}
	}
	return n.variable.Pos()
}

// fix returns the edits that put the names into the label, and the place of the first.
func (p *prover) fix(names []*name) (*report.Fix, token.Pos) {
	fix := new(report.Fix)
	var summaries []string
	edit := func(from, to token.Pos, text string) {
		at := p.position(from)
		fix.Edits = append(fix.Edits, report.Edit{File: at.File, Start: at.Offset, End: p.position(to).Offset, Text: text})
	}
	var spots []*spot
	for _, n := range names {
		if !slices.Contains(spots, n.spot) {
			spots = append(spots, n.spot)
		}
		switch loop := n.counts; {
		case loop == nil:
			continue
		case loop.Key == nil:
			edit(loop.Range, loop.Range, n.text+" := ")
		default:
			edit(loop.Key.Pos(), loop.Key.End(), n.text)
		}
		fix.Lines = append(fix.Lines, fmt.Sprintf("at %s, call the loop's index %s", p.short(n.counts.Pos()), n.text))
	}
	for _, at := range spots {
		var texts []string
		for _, n := range names {
			if n.spot == at {
				texts = append(texts, n.text)
			}
		}
		values := strings.Join(texts, ", ")
		if at.label == nil {
			call := p.threadAt(at.pos) + ".Label(" + values + ")"
			edit(at.pos, at.pos, call+p.separator(at.pos))
			summaries = append(summaries, "insert "+call)
			fix.Lines = append(fix.Lines, fmt.Sprintf("before %s, write %s", p.short(at.pos), call))
			continue
		}
		end, added := at.label.Rparen, values
		if args := at.label.Args; len(args) > 0 {
			end, added = args[len(args)-1].End(), ", "+values
		}
		edit(end, end, added)
		summaries = append(summaries, "add "+values+" to the label")
		content := p.file(at.pos).Content
		fix.Lines = append(fix.Lines, fmt.Sprintf("at %s, write %s%s)", p.short(at.pos), content[p.position(at.label.Pos()).Offset:p.position(end).Offset], added))
	}
	fix.Summary = list(summaries)
	if spots[0].label != nil {
		return fix, spots[0].label.Pos()
	}
	return fix, spots[0].pos
}

// separator returns what goes between a new statement and the one at pos.
func (p *prover) separator(pos token.Pos) string {
	at := p.position(pos)
	indent := string(p.file(pos).Content[at.Offset-at.Column+1 : at.Offset])
	if strings.TrimSpace(indent) != "" {
		return "; "
	}
	return "\n" + indent
}
