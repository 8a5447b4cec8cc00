package prover

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/plait-go/plait/internal/gocode/proof/flow"
	"github.com/plait-go/plait/internal/gocode/proof/library"
	"github.com/plait-go/plait/internal/gocode/proof/pointsto"
)

// A spot is a place in one activation at which a label could name variables.
type spot struct {
	flow.Point
	in  *flow.Activation
	pos token.Pos
	// label is the call to add them to, and statement the one to put a new call before. If
	// neither is set, the spot only serves to find their names.
	label     *ast.CallExpr
	statement ast.Stmt
}

// A name is an expression that could be put into a label, and what it would show.
type name struct {
	*spot
	text     string
	variable *types.Var
	// counts is the range loop whose position it is, if that has no name yet.
	counts *ast.RangeStmt
	leaves []*flow.Term
	// whole is the name of the variable that it is a field of, or nil.
	whole *name
	// size is how many leaves its fields have in all.
	size int
}

// namesAt lists the local variables at a spot, in the order of their declarations, with their fields.
func (p *prover) namesAt(u *unit, at *spot) (names []*name) {
	f := p.file(at.pos)
	if f == nil {
		return nil
	}
	pkg := f.pkg.SSA.Pkg
	innermost := pkg.Scope().Innermost(at.pos)
	var variables []*types.Var
	for scope := innermost; scope != nil && scope != pkg.Scope(); scope = scope.Parent() {
		for _, identifier := range scope.Names() {
			if _, object := innermost.LookupParent(identifier, at.pos); object == scope.Lookup(identifier) {
				if v, ok := object.(*types.Var); ok && !library.IsHandle(v.Type()) {
					variables = append(variables, v)
				}
			}
		}
	}
	slices.SortFunc(variables, func(a, b *types.Var) int { return int(a.Pos() - b.Pos()) })
	names = p.countersAt(u, at)
	for _, v := range variables {
		if leaves, t := u.valueOf(v, at); leaves != nil {
			whole := &name{spot: at, text: v.Name(), variable: v, leaves: leaves}
			names = append(append(names, u.fieldsOf(whole, whole, t, pkg, 2)...), whole)
			whole.avoidCopy(t)
		}
	}
	return names
}

// avoidCopy makes a name that of an address, if go vet would object to a copy of its type.
func (n *name) avoidCopy(t types.Type) {
	if holdsLock(t) {
		n.text = "&" + n.text
	}
}

func holdsLock(t types.Type) bool {
	switch u := t.Underlying().(type) {
	case *types.Array:
		return holdsLock(u.Elem())
	case *types.Struct:
		return slices.ContainsFunc(slices.Collect(u.Fields()), func(f *types.Var) bool {
			return f.Pkg().Path() == "sync" || f.Pkg().Path() == "sync/atomic" || holdsLock(f.Type())
		})
	}
	return false
}

// valueOf returns the leaves and the type that a variable has at a spot, or nil.
func (u *unit) valueOf(v *types.Var, at *spot) (leaves []*flow.Term, t types.Type) {
	fn := at.in.Frame.Fn
	var latest struct {
		value     ssa.Value
		at        flow.Point
		isAddress bool
	}
	consider := func(value ssa.Value, point flow.Point, isAddress bool) {
		if point.Block == nil || point.Block.Order < 0 || !point.Before(flow.Point{Block: at.Block, Index: at.Index + 1}) {
			return
		}
		if latest.value == nil || isAddress && !latest.isAddress || isAddress == latest.isAddress && !point.Before(latest.at) {
			latest.value, latest.at, latest.isAddress = value, point, isAddress
		}
	}
	for _, parameter := range fn.Params {
		if parameter.Pos() == v.Pos() {
			consider(parameter, u.Entry.Start(), false)
		}
	}
	for _, free := range fn.FreeVars {
		if free.Pos() == v.Pos() {
			consider(free, u.Entry.Start(), true)
		}
	}
	for _, block := range fn.DomPreorder() {
		for _, instruction := range block.Instrs {
			switch in := instruction.(type) {
			case *ssa.Alloc:
				if in.Pos() == v.Pos() && in.Comment == v.Name() {
					consider(in, at.in.Points[in], true)
				}
			case *ssa.Phi:
				if in.Pos() == v.Pos() && in.Comment == v.Name() {
					consider(in, at.in.Points[in], slices.ContainsFunc(in.Edges, func(e ssa.Value) bool { return e.Pos() == v.Pos() && isAlloc(e) }))
				}
			case *ssa.DebugRef:
				if in.Object() == v && !in.IsAddr {
					consider(in.X, at.in.Points[in], false)
				}
				if in.Object() == v && latest.value == nil && isAsserted(in.X) { // the variable of a type switch has no DebugRef where it is set
					consider(in.X, at.in.Points[in.X.(ssa.Instruction)], false)
				}
			}
		}
	}
	for _, leaf := range at.in.Values[latest.value] {
		leaves = append(leaves, u.Settle(leaf))
	}
	if leaves == nil || !latest.isAddress {
		if leaves != nil {
			t = latest.value.Type()
		}
		return leaves, t
	}
	return u.pointee(leaves[0], latest.value.Type(), at), pointsto.Pointee(latest.value.Type())
}

func isAsserted(v ssa.Value) bool {
	if part, ok := v.(*ssa.Extract); ok {
		v = part.Tuple
	}
	_, ok := v.(*ssa.TypeAssert)
	return ok
}

func isAlloc(v ssa.Value) bool {
	_, ok := v.(*ssa.Alloc)
	return ok
}

func (u *unit) pointee(pointer *flow.Term, t types.Type, at *spot) (leaves []*flow.Term) {
	for i, leaf := range u.Sets.Target(t) {
		leaves = append(leaves, u.Content(u.MemoryAt(at.Point), pointer, i, leaf))
	}
	return leaves
}

// fieldsOf lists the fields that can be named of a struct, or of one that a pointer points to.
func (u *unit) fieldsOf(of, whole *name, t types.Type, pkg *types.Package, depth int) (fields []*name) {
	leaves := of.leaves
	if pointsto.Is[*types.Pointer](t) && of == whole && u.OwnsAny(leaves[0].Cells) && u.IsNil(leaves[0]).Op == flow.Const {
		leaves = u.pointee(leaves[0], t, of.spot)
		t = pointsto.Pointee(t)
	}
	structure, ok := t.Underlying().(*types.Struct)
	if !ok || depth == 0 || library.IsRecord(t) {
		return nil
	}
	of.size = len(leaves)
	for i := range structure.NumFields() {
		f := structure.Field(i)
		if !f.Exported() && f.Pkg() != pkg || f.Name() == "_" {
			continue
		}
		offset := u.Sets.Offset(t, i)
		field := &name{spot: of.spot, text: of.text + "." + f.Name(), variable: of.variable, whole: whole}
		field.leaves = leaves[offset : offset+len(u.Sets.Leaves(f.Type()))]
		fields = append(append(fields, u.fieldsOf(field, whole, f.Type(), pkg, depth-1)...), field)
		field.avoidCopy(f.Type())
	}
	return fields
}

// countersAt lists the positions of the range loops around a spot that give them no name.
func (p *prover) countersAt(u *unit, at *spot) (names []*name) {
	var counters []*flow.Term // innermost first
	for _, block := range slices.Backward(at.in.Frame.Fn.DomPreorder()) {
		for _, instruction := range block.Instrs {
			counter := counterOf(instruction, at.in)
			if home := at.in.Points[instruction].Block; counter != nil && home.Order >= 0 && home.Loop != nil && home.Loop.Contains(at.Block) && home.Dominates(at.Block) {
				counters = append(counters, u.Settle(counter))
			}
		}
	}
	var loops []*ast.RangeStmt
	for _, node := range p.path(at.pos) {
		if node == at.in.Frame.Fn.Syntax() {
			break
		}
		if loop, ok := node.(*ast.RangeStmt); ok && loop.Body.Pos() < at.pos && countsByIndex(p.file(at.pos).pkg.Info.TypeOf(loop.X)) {
			loops = append(loops, loop)
		}
	}
	for i, loop := range slices.Backward(loops) {
		key, _ := loop.Key.(*ast.Ident)
		if len(loops) == len(counters) && loop.Tok != token.ASSIGN && (loop.Key == nil || key != nil && key.Name == "_") {
			names = append(names, &name{spot: at, text: p.counterName(loop, len(loops)-1-i), counts: loop, leaves: counters[i : i+1]})
		}
	}
	return names
}

// counterOf returns the position of a range loop, if an instruction is the one that moves it on, and otherwise nil.
func counterOf(instruction ssa.Instruction, in *flow.Activation) *flow.Term {
	switch v := instruction.(type) {
	case *ssa.Phi:
		if v.Comment == "rangeindex" || v.Comment == "rangeint.iter" {
			return in.Values[v][0]
		}
	case *ssa.Next:
		if v.IsString {
			return in.Values[v][0].Args[0] // whether there is more compares the position
		}
	}
	return nil
}

func countsByIndex(t types.Type) bool {
	if basic, ok := t.Underlying().(*types.Basic); ok {
		return basic.Info()&(types.IsInteger|types.IsString) != 0
	}
	return pointsto.Is[*types.Slice](t) || pointsto.Is[*types.Array](t) || pointsto.Is[*types.Pointer](t)
}

// counterName returns a name that a loop does not use, and that the loops around it are not given.
func (p *prover) counterName(loop *ast.RangeStmt, depth int) string {
	scope := p.file(loop.Pos()).pkg.SSA.Pkg.Scope().Innermost(loop.Body.Pos())
	isTaken := func(text string) bool {
		for node := range ast.Preorder(loop) {
			if identifier, ok := node.(*ast.Ident); ok && identifier.Name == text {
				return true
			}
		}
		_, object := scope.LookupParent(text, loop.Body.Pos())
		return object != nil
	}
	text := string(rune('i' + depth%8))
	for isTaken(text) {
		text += text[:1]
	}
	return text
}

// threadAt returns the name of the innermost *bp.Thread at a position, or else of a field that is one, or "".
func (p *prover) threadAt(pos token.Pos) (field string) {
	pkg := p.file(pos).pkg.SSA.Pkg
	innermost := pkg.Scope().Innermost(pos)
	for scope := innermost; scope != nil; scope = scope.Parent() {
		for _, identifier := range scope.Names() {
			if _, object := innermost.LookupParent(identifier, pos); object != nil && library.IsThread(object.Type()) {
				return identifier
			} else if field == "" && object != nil && scope != pkg.Scope() {
				field = threadIn(object, pkg)
			}
		}
	}
	return field
}

// threadIn returns the expression for a variable's field that is a *bp.Thread, or "".
func threadIn(object types.Object, pkg *types.Package) string {
	t := object.Type()
	if pointsto.Is[*types.Pointer](t) {
		t = pointsto.Pointee(t)
	}
	if _, isVariable := object.(*types.Var); isVariable && pointsto.Is[*types.Struct](t) {
		for f := range t.Underlying().(*types.Struct).Fields() {
			if library.IsThread(f.Type()) && (f.Exported() || f.Pkg() == pkg) {
				return object.Name() + "." + f.Name()
			}
		}
	}
	return ""
}

// spotsAt returns one for each activation, at the point itself.
func (p *prover) spotsAt(o flow.Occurrence, point flow.Point) (spots []*spot) {
	for in, site := o.In, o.Site; in != nil; in, site = in.Parent, in.Site {
		if pos := positionOf(in.Frame.Fn, site); p.isUsers(pos) && in.Frame.Fn.Syntax() != nil {
			spots = append(spots, &spot{Point: point, in: in, pos: pos})
		}
	}
	return spots
}

// editableSpots returns the calls of Label that every path to a stop has, and then the statements
// before which one could be put, outermost first.
func (p *prover) editableSpots(u *unit, stop *flow.Stop, calls []*flow.Occurrence) (spots []*spot) {
	for _, call := range slices.Backward(calls) {
		pos := call.Site.Pos()
		if !p.isEditable(pos) || !u.leadsStraightTo(call.Point, stop) {
			continue
		}
		for _, node := range p.path(pos) {
			if syntax, ok := node.(*ast.CallExpr); ok && syntax.Lparen == pos && !syntax.Ellipsis.IsValid() {
				spots = append(spots, &spot{Point: call.Point, in: call.In, pos: pos, label: syntax})
			}
		}
	}
	for _, s := range slices.Backward(p.spotsAt(stop.Occurrence, stop.Point)) {
		if s.statement = p.statementAt(s.pos); s.statement == nil || !p.isEditable(s.pos) || p.threadAt(s.statement.Pos()) == "" {
			continue
		}
		for instruction, point := range s.in.Points {
			pos := instruction.Pos()
			if _, isPhi := instruction.(*ssa.Phi); !isPhi && s.statement.Pos() <= pos && pos < s.statement.End() && point.Block.Order >= 0 && point.Before(s.Point) {
				s.Point = point
			}
		}
		s.pos = s.statement.Pos()
		if u.leadsStraightTo(s.Point, stop) {
			spots = append(spots, s)
		}
	}
	return spots
}

func (p *prover) isEditable(pos token.Pos) bool { return p.isUsers(pos) && p.file(pos).pkg.Editable() }

// statementAt returns the innermost statement of a list that a position is in, unless that is a loop or is deferred.
func (p *prover) statementAt(pos token.Pos) ast.Stmt {
	path := p.path(pos)
	for i, node := range path[:len(path)-1] {
		statement, ok := node.(ast.Stmt)
		switch statement.(type) {
		case *ast.ForStmt, *ast.DeferStmt:
			return nil
		case *ast.CaseClause, *ast.BlockStmt:
			continue
		}
		switch path[i+1].(type) {
		case *ast.BlockStmt, *ast.CaseClause, *ast.LabeledStmt:
			if ok {
				return statement
			}
		}
	}
	return nil
}

// leadsStraightTo reports whether every path to a stop passes a point, and no other stop after it.
func (u *unit) leadsStraightTo(from flow.Point, stop *flow.Stop) bool {
	if !from.Before(stop.Point) {
		return false
	}
	passed := map[*flow.Block]bool{}
	for waiting := slices.Clone(stop.Block.Preds); from.Block != stop.Block && len(waiting) > 0; waiting = waiting[1:] {
		if b := waiting[0]; !passed[b] {
			passed[b] = true
			if b != from.Block {
				waiting = append(waiting, b.Preds...)
			}
		}
	}
	return !slices.ContainsFunc(u.Events.Stops, func(other *flow.Stop) bool {
		return passed[other.Block] && (other.Block != from.Block || other.Index > from.Index)
	})
}
