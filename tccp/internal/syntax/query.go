package syntax

import (
	"slices"
	"strings"

	"github.com/plait-go/plait/tccp/internal/constraint"
)

// This file reads what is said about a goal from outside: inputs, and the atoms
// of formulas. There, variable i is the goal's Implicit[i].

// Observed returns the names of a goal's variables.
func (d *Declaration) Observed() []string {
	names := make([]string, len(d.Implicit))
	for i, slot := range d.Implicit {
		names[i] = d.Names[slot]
	}
	return names
}

// Observable returns the number of a goal's variable, or an error at a position.
func (d *Declaration) Observable(name string, at Position) (constraint.Var, error) {
	names := d.Observed()
	if i := slices.Index(names, name); i >= 0 {
		return constraint.Var(i), nil
	}
	if len(names) == 0 {
		return 0, at.Errorf("%s is not a variable of the goal, which has none", name)
	}
	return 0, at.Errorf("%s is not a variable of the goal, which has %s", name, strings.Join(names, ", "))
}

// query parses a constraint and has resolve work on it, in the goal's scope.
func (d *Declaration) query(source, text string, resolve func(*resolver, *Guard)) (err error) {
	defer catch(&err)
	p := newParser(source, text)
	parsed := &Guard{At: p.token.at}
	parsed.Test = p.constraint()
	p.end()
	r := &resolver{Declaration: &Declaration{}, occurrences: p.occurrences, scope: map[string]constraint.Var{}}
	for _, name := range d.Observed() {
		r.bind(name)
	}
	resolve(r, parsed)
	if len(r.Implicit) > 0 {
		name := r.Names[r.Implicit[0]]
		_, err = d.Observable(name, p.occurrences[slices.IndexFunc(p.occurrences, func(t token) bool { return t.text == name })].at)
	}
	return err
}

// ParseGuard reads a guard on the goal's variables. Errors begin with source.
func (d *Declaration) ParseGuard(source, text string) (guard *Guard, err error) {
	err = d.query(source, text, func(r *resolver, parsed *Guard) { guard = (&matcher{resolver: r}).guard(parsed) })
	return guard, err
}

// ParseTell reads a constraint to tell about the goal's variables.
func (d *Declaration) ParseTell(source, text string) (c constraint.Constraint, err error) {
	err = d.query(source, text, func(r *resolver, parsed *Guard) { c = r.told(parsed.Test, parsed.At) })
	return c, err
}

// ParseValue reads a term that has no variables.
func ParseValue(source, text string) (_ constraint.Term, err error) {
	defer catch(&err)
	p := newParser(source, text)
	at := p.token.at
	t := constraint.Fold(p.term())
	p.end()
	if len(p.occurrences) > 0 || constraint.Contains(t, constraint.IsHole) {
		fail(at, "the value %s has a variable in it (a symbol begins with a small letter)", text)
	}
	if constraint.Contains(t, constraint.IsArithmetic) {
		fail(at, "cannot compute the value %s", text)
	}
	return t, nil
}
