package prover

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

// A threadProof is the work on one b-thread.
type threadProof struct {
	*prover
	*pointsto.Thread
	unit   *unit // nil if the body is not known
	result report.Thread
}

func (p *prover) newThread(thread *pointsto.Thread) *threadProof {
	t := &threadProof{prover: p, Thread: thread}
	t.result.MayBeStateless = thread.MayBeStateless()
	t.result.Name = nameOf(thread)
	t.result.Observes = thread.Observes && !thread.Prints
	for _, addition := range thread.Additions {
		t.result.Additions = append(t.result.Additions, p.stackOfAddition(addition))
	}
	if thread.Frame == nil {
		at := flow.Place{Frame: thread.Additions[0].Frame, Instr: thread.Additions[0].Site}
		t.fault(flow.Fault{Kind: flow.Unfollowed, What: "a body that comes from code with no source", At: at})
		return t
	}
	fn := thread.Frame.Fn
	if method, isBound := strings.CutSuffix(fn.Name(), "$bound"); isBound {
		t.result.Method = method
	} else if method, isExpression := strings.CutSuffix(fn.Name(), "$thunk"); isExpression && thread.Observes {
		t.result.Method = method
	} else if fn.Syntax() != nil {
		t.result.Body = p.span(fn.Syntax().Pos(), fn.Syntax().Pos())
	}
	return t
}

// build makes the b-thread's graph, unless its parent has.
func (t *threadProof) build() {
	if t.Frame == nil {
		return
	}
	t.unit = t.prover.unit(t.Frame, !t.ListsOutcomes && !t.Observes)
	for _, path := range t.unit.summary.Wanted {
		if !slices.Contains(t.wanted, path) {
			t.wanted = append(t.wanted, path)
		}
	}
}

// release drops the graph, and keeps what other b-threads are checked against.
func (t *threadProof) release() {
	if u := t.unit; u != nil {
		*u = unit{summary: u.summary, exposure: u.exposure}
	}
}

// nameOf returns a thread's name if it is one constant, and otherwise "".
func nameOf(thread *pointsto.Thread) (name string) {
	for _, addition := range thread.Additions {
		args := addition.Site.Common().Args
		c, ok := args[max(0, len(args)-3)].(*ssa.Const)
		if !ok || thread.ListsOutcomes || c.Value == nil || c.Value.Kind() != constant.String || name != "" && name != constant.StringVal(c.Value) {
			return ""
		}
		name = constant.StringVal(c.Value)
	}
	return name
}

// prove proves what concerns the b-thread alone.
func (t *threadProof) prove() {
	u := t.unit
	if u == nil {
		return
	}
	for _, fault := range slices.Concat(u.summary.Faults, u.summary.Chances) {
		t.fault(fault)
	}
	for _, f := range slices.Concat(pointsto.Under(t.Frame), u.predicates) {
		t.result.Assumptions = append(t.result.Assumptions, t.assumptionsIn(f.Fn)...)
	}
	slices.Sort(t.result.Assumptions)
	t.result.Assumptions = slices.Compact(t.result.Assumptions)
	if u.control == nil {
		return
	}
	for _, event := range u.Events.Offers {
		for _, printer := range event.Object.Printers {
			if !slices.Contains(t.result.Printers, printer.ID) {
				t.result.Printers = append(t.result.Printers, printer.ID)
			}
		}
	}
	t.result.Stops = t.proveStops()
	t.result.LocksThread = u.Events.LocksThread
	t.checkLocks()
	for _, write := range u.late {
		at := t.placeOf(write.Access)
		message := fmt.Sprintf("%s is written here after %s, which reads it, has been spawned; give that a copy", t.nameOfCell(write.Access), t.threads[write.child.ID])
		t.add(report.Shared, at, message, []int{write.child.ID}, declarationOf(write.Cell))
	}
}

func (t *threadProof) String() string {
	if t.Observes {
		return "a function that the checker asks"
	}
	if t.result.Name == "" {
		return "another b-thread"
	}
	return "b-thread " + strconv.Quote(t.result.Name)
}

const observerAdvice = "the checker keeps its answers, so let it depend only on its argument"

func (t *threadProof) fault(f flow.Fault) {
	who, advice := "the b-thread", "bring it in as an event"
	if t.Observes {
		who, advice = "the function", observerAdvice
	}
	switch f.Kind {
	case flow.World:
		t.add(report.Chance, f.At, f.What+" decides what "+who+" does; "+advice, nil)
	case flow.Order:
		t.add(report.Chance, f.At, f.What+" decides what "+who+" does; range over slices.Sorted(maps.Keys("+t.mapAt(f.At)+"))", nil)
	case flow.Overflow:
		t.add(report.Chance, f.At, f.What+" decides what "+who+" does if this subtraction overflows; compare with cmp.Compare", nil)
	case flow.Send:
		t.addOutput(f, f.What+" may block for ever; give it a select with a default, or start a goroutine with the channel that does nothing but range over it")
	case flow.Writer:
		if f.Cause != nil {
			f.What += " (" + f.Cause.Name() + " at " + t.short(f.Cause.Pos()) + ")"
		}
		t.addOutput(f, f.What+" may panic or block for ever; write to a file or a buffer, or say why it cannot with //plait:assume")
	default:
		t.add(report.Unfollowed, f.At, "the proof cannot follow "+f.What+"; keep it out of "+who+", or say why it is harmless with //plait:assume", nil)
	}
}

// mapAt returns what the source calls the map whose keys are gone through at a place.
func (p *prover) mapAt(at flow.Place) string {
	pos := p.where(at)
	for _, node := range p.path(pos) {
		if loop, ok := node.(*ast.RangeStmt); ok {
			node = loop.X
		} else if _, ok := node.(*ast.CallExpr); !ok {
			continue
		}
		for inner := range ast.Preorder(node) {
			if e, ok := inner.(ast.Expr); ok && p.file(pos).pkg.Info.Types[e].IsValue() && pointsto.Is[*types.Map](p.file(pos).pkg.Info.TypeOf(e)) {
				return types.ExprString(e)
			}
		}
		break
	}
	return "m"
}

// addOutput notes output that may not return. Where that goes is not known if nothing calls the function that is given it.
func (t *threadProof) addOutput(f flow.Fault, message string) {
	var origins []token.Pos
	if f.Cause != nil {
		origins = append(origins, f.Cause.Pos())
	}
	added := len(t.result.Findings)
	t.add(report.Chance, f.At, message, nil, origins...)
	if added < len(t.result.Findings) && f.Outside && t.ID >= t.called {
		t.result.Findings[added].Advisory = true
	}
}

func (t *threadProof) checkLocks() {
	for _, stop := range t.unit.Events.Stops {
		if stop.Clauses == nil {
			continue
		}
		if held, known := t.unit.Settle(stop.HoldsThread).Bool(); held || !known {
			t.add(report.Locked, stop.Place(), "runtime.LockOSThread is held across this Sync, which would end the process; unlock it first", nil)
		}
		if t.unit.mayHold(stop.HoldsLock, stop.Block) {
			t.add(report.Locked, stop.Place(), "a mutex is held across this Sync; unlock it first", nil)
		}
	}
}

// add notes a finding that does not depend on what is merged.
func (t *threadProof) add(category string, at flow.Place, message string, with []int, origins ...token.Pos) {
	f := t.finding(category, t.callAt(t.where(at)), message, nil, []flow.Place{at}, origins)
	f.With = with
	i := slices.IndexFunc(t.result.Findings, func(g report.Finding) bool {
		return g.At == f.At && g.Message == f.Message && g.Assumption == f.Assumption && (g.With == nil) == (with == nil)
	})
	if i < 0 {
		t.result.Findings = append(t.result.Findings, *f)
	} else if with != nil && !slices.Contains(t.result.Findings[i].With, with[0]) {
		t.result.Findings[i].With = append(t.result.Findings[i].With, with...)
	}
}

// finding makes one. A directive speaks of it if it stands at one of the places or at a call
// that leads there, at the b-thread's Add, or at one position of each of the origins.
func (t *threadProof) finding(category string, at token.Pos, message string, fix *report.Fix, places []flow.Place, origins ...[]token.Pos) *report.Finding {
	f := &report.Finding{Category: category, At: t.position(at), Message: message, Fix: fix}
	positions := []token.Pos{at}
	for _, place := range places {
		positions = append(positions, t.chain(place)...)
	}
	for _, addition := range t.Additions {
		if len(t.Additions) == 1 {
			positions = append(positions, t.where(flow.Place{Frame: addition.Frame, Instr: addition.Site}))
		}
	}
	var anchors []token.Pos
	for i, pos := range positions {
		f.Callers = append(f.Callers, t.position(pos))
		around := t.anchors(pos)
		if i == len(positions)-1 && len(t.Additions) == 1 { // and not the function that adds it
			around = slices.DeleteFunc(around, func(p token.Pos) bool { return t.position(p).Line < t.position(t.callAt(pos)).Line })
		}
		anchors = append(anchors, around...)
	}
	_, f.Ignored = t.speaks("ignore", anchors, origins)
	switch d, assumed := t.speaks("assume", anchors, origins); {
	case assumed && d.reason == "":
		f.Message += " (the //plait:assume at " + t.short(d.at) + " gives no reason, and so does not count)"
	case assumed:
		f.Assumption = t.describe(d)
	}
	// What a body is given is not known if nothing adds it.
	f.Advisory = t.Prints || len(t.Additions) == 0 && (category == report.Shared || category == report.Unfollowed)
	return f
}

func (p *prover) speaks(verb string, anchors []token.Pos, origins [][]token.Pos) (d directive, found bool) {
	if d, found = p.directiveAt(verb, anchors); found {
		return d, true
	}
	for _, positions := range origins {
		if d, found = p.directiveAt(verb, positions); !found {
			break
		}
	}
	return d, found
}

func (p *prover) placeOf(a pointsto.Access) flow.Place {
	return flow.Place{Frame: a.Frame, Instr: a.Site}
}

// variableOf returns the name of the variable or the field that a cell is, or "".
func variableOf(c *pointsto.Cell) string {
	switch site := c.Object.Site.(type) {
	case *ssa.Global:
		return site.Name() + c.Path
	case *ssa.Alloc:
		if !slices.Contains([]string{"", "new", "complit", "slicelit", "makeslice", "varargs"}, site.Comment) {
			return site.Comment + c.Path
		}
	}
	return ""
}

func declarationOf(c *pointsto.Cell) token.Pos {
	if c.Object.Site == nil {
		return token.NoPos
	}
	return c.Object.Site.Pos()
}

// nameOfCell returns what the source calls the memory that an access touches.
func (p *prover) nameOfCell(a pointsto.Access) string {
	if name := variableOf(a.Cell); name != "" {
		return name
	}
	for _, node := range p.path(p.where(p.placeOf(a))) {
		switch node := node.(type) {
		case *ast.IncDecStmt:
			return types.ExprString(node.X)
		case *ast.SelectorExpr, *ast.IndexExpr, *ast.StarExpr:
			return types.ExprString(node.(ast.Expr))
		case *ast.CallExpr:
			if method, ok := node.Fun.(*ast.SelectorExpr); ok && p.file(node.Pos()).pkg.Info.Selections[method] != nil {
				return types.ExprString(method.X)
			}
			if len(node.Args) > 0 {
				return types.ExprString(node.Args[0])
			}
		case *ast.AssignStmt:
			return types.ExprString(node.Lhs[0])
		}
	}
	return "memory"
}
