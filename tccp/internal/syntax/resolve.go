package syntax

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/plait-go/plait/tccp/internal/constraint"
)

// A resolver turns one declaration's occurrences of variables into slots, finds
// what its calls call, and labels its agents.
type resolver struct {
	*Program
	*Declaration
	occurrences []token
	scope       map[string]constraint.Var
	shadowed    []binding // what to put back in scope, innermost last
	links       []link    // told by the agents that run beside the one in hand
	agents      int
}

type binding struct {
	name    string
	slot    constraint.Var
	existed bool
}

func (program *Program) resolve(d *Declaration, occurrences []token) {
	if d.Name == "" && program.byName[d.Title] != nil {
		d.Title += "#0" // labels must differ from those of a procedure named goal
	}
	fresh := func(d *Declaration) *resolver {
		r := &resolver{Program: program, Declaration: d, occurrences: occurrences, scope: map[string]constraint.Var{}}
		d.Head = r.terms(d.Head)
		d.Parameters, d.Implicit = d.Implicit, nil
		return r
	}
	// Whether an undeclared variable in a guard is a pattern depends on its uses
	// further on, so a rehearsal first finds those that are used elsewhere.
	rehearsal := *d
	fresh(&rehearsal).agent(d.Body)
	r := fresh(d)
	for _, slot := range rehearsal.Implicit {
		r.slot(rehearsal.Names[slot])
	}
	d.Body = r.agent(d.Body)
}

func (r *resolver) newSlot(name string) constraint.Var {
	r.Names = append(r.Names, name)
	return constraint.Var(len(r.Names) - 1)
}

// slot returns what a name means here. An unknown one becomes implicit.
func (r *resolver) slot(name string) constraint.Var {
	slot, ok := r.scope[name]
	if !ok {
		slot = r.newSlot(name)
		r.scope[name], r.Implicit = slot, append(r.Implicit, slot)
	}
	return slot
}

// bind gives a name a new slot, until leave.
func (r *resolver) bind(name string) constraint.Var {
	old, existed := r.scope[name]
	r.shadowed = append(r.shadowed, binding{name, old, existed})
	r.scope[name] = r.newSlot(name)
	return r.scope[name]
}

// leave undoes the bindings made since len(r.shadowed) was depth.
func (r *resolver) leave(depth int) {
	for _, b := range slices.Backward(r.shadowed[depth:]) {
		if r.scope[b.name] = b.slot; !b.existed {
			delete(r.scope, b.name)
		}
	}
	r.shadowed = r.shadowed[:depth]
}

func (r *resolver) nameOf(occurrence constraint.Var) string { return r.occurrences[occurrence].text }

func (r *resolver) leaf(t constraint.Term) constraint.Term {
	if v, ok := t.(constraint.Var); ok {
		return r.slot(r.nameOf(v))
	}
	return t
}

func (r *resolver) terms(terms []constraint.Term) []constraint.Term {
	resolved := make([]constraint.Term, len(terms))
	for i, t := range terms {
		resolved[i] = constraint.Map(t, r.leaf)
	}
	return resolved
}

// agent returns a resolved copy of a parsed agent.
func (r *resolver) agent(parsed *Agent) *Agent {
	a := &Agent{Kind: parsed.Kind, At: parsed.At, In: r.Declaration, Number: r.agents, Name: parsed.Name}
	r.agents++
	firstInner := constraint.Var(len(r.Names))
	switch a.Kind {
	case Tell:
		a.Told = r.told(parsed.Told, a.At)
	case Ask, Now:
		r.guarded(a, parsed)
	case Parallel:
		r.parallel(a, parsed)
	case Exists:
		r.exists(a, parsed)
	case Call:
		r.call(a, parsed)
	}
	letter := "stanpex"[a.Kind]
	if a.Kind == Call && a.Name == r.Name {
		letter = 'c'
	}
	a.Label = fmt.Sprintf("l%c%d-%s", letter, a.Number, r.Title)
	a.Free = freeSlots(a, firstInner)
	return a
}

// freeSlots relies on the slots bound inside a being those from firstInner on.
func freeSlots(a *Agent, firstInner constraint.Var) []constraint.Var {
	slots := constraint.AppendVars(a.Told.AppendVars(nil), constraint.Tuple(a.Args...))
	for _, g := range a.Guards {
		slots = g.Test.AppendVars(slots)
		for _, h := range g.Holes {
			slots = append(slots, h.Slot)
		}
	}
	for _, child := range a.Children {
		slots = append(slots, child.Free...)
	}
	slots = slices.DeleteFunc(slots, func(v constraint.Var) bool { return v >= firstInner })
	slices.Sort(slots)
	return slices.Compact(slots)
}

func (r *resolver) told(c constraint.Constraint, at Position) constraint.Constraint {
	for _, p := range c {
		if p.Relation == constraint.Unequal && constraint.Contains(constraint.Tuple(p.Left, p.Right), constraint.IsHole) {
			fail(at, `cannot tell a disequality with "_" in it: the solver has no universal quantifier`)
		}
	}
	return c.Map(r.leaf)
}

// parallel numbers A || B || C as the paper does: as A || (B || C).
func (r *resolver) parallel(a, parsed *Agent) {
	outer := len(r.links)
	r.noteLinks(parsed)
	for i, child := range parsed.Children {
		if i > 0 && i < len(parsed.Children)-1 {
			r.agents++
		}
		a.Children = append(a.Children, r.agent(child))
	}
	r.links = r.links[:outer]
}

func (r *resolver) exists(a, parsed *Agent) {
	defer r.leave(len(r.shadowed))
	for _, v := range parsed.Locals {
		a.Locals = append(a.Locals, r.bind(r.nameOf(v)))
	}
	a.Children = []*Agent{r.agent(parsed.Children[0])}
}

func (r *resolver) call(a, parsed *Agent) {
	a.Args = r.terms(parsed.Args)
	declared := r.byName[a.Name]
	if len(declared) == 0 {
		fail(a.At, "undeclared procedure %q", a.Name)
	}
	for _, d := range declared {
		if len(d.Head) == len(a.Args) {
			a.Callees = append(a.Callees, d)
		}
	}
	if d := declared[0]; len(a.Callees) == 0 {
		fail(a.At, "wrong arity: %s is declared at line %d with %s, and called with %d", a.Name, d.At.Line, arguments(len(d.Head)), len(a.Args))
	}
}

func arguments(n int) string {
	if n == 1 {
		return "1 argument"
	}
	return strconv.Itoa(n) + " arguments"
}
