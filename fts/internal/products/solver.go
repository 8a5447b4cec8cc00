package products

import (
	"fmt"
	"time"

	"github.com/go-air/gini"
	"github.com/go-air/gini/logic"
	"github.com/go-air/gini/z"

	"github.com/plait-go/plait/fts/feature"
)

const (
	// patience bounds one question. Real feature models take milliseconds.
	patience  = time.Minute
	timeSlice = 50 * time.Millisecond
	// spareNodes is how many BDD nodes a solver holds, beyond as many as the model
	// has variables, before it is made afresh. Each answer pays for all of them.
	spareNodes = 1000
)

// A solver says whether a set holds a product that satisfies the whole model.
type solver struct {
	space    *Space
	features []z.Lit // by index in names
	truth    z.Lit
	clauses  clauses // of the model

	sat     *gini.Gini
	encoded map[Set]z.Lit
}

// clauses holds literals, with z.LitNull after each clause.
type clauses []z.Lit

func (c *clauses) Add(literal z.Lit) { *c = append(*c, literal) }

func newSolver(space *Space) *solver {
	circuit := logic.NewC()
	s := &solver{space: space, truth: circuit.T, clauses: clauses{circuit.T, z.LitNull}}
	for range space.names {
		s.features = append(s.features, circuit.Lit())
	}
	for _, constraint := range space.model.Constraint.Conjuncts() {
		disjuncts := []*feature.Expr{constraint}
		if constraint.Op() == feature.OpOr {
			disjuncts = constraint.Args()
		}
		for _, e := range disjuncts {
			s.clauses.Add(s.gate(circuit, e))
		}
		s.clauses.Add(z.LitNull)
	}
	circuit.ToCnf(&s.clauses)
	// The solver must know of every variable, even one that no clause has.
	s.clauses = append(s.clauses, circuit.T, circuit.Lit(), z.LitNull)
	s.restart()
	return s
}

func (s *solver) gate(circuit *logic.C, e *feature.Expr) z.Lit {
	switch e.Op() {
	case feature.OpTrue:
		return circuit.T
	case feature.OpFalse:
		return circuit.F
	case feature.OpName:
		return s.features[s.space.levels[e.Name()]]
	case feature.OpNot:
		return s.gate(circuit, e.Args()[0]).Not()
	}
	result := s.gate(circuit, e.Args()[0])
	for _, arg := range e.Args()[1:] {
		switch next := s.gate(circuit, arg); e.Op() {
		case feature.OpAnd:
			result = circuit.And(result, next)
		case feature.OpOr:
			result = circuit.Or(result, next)
		case feature.OpImplies:
			result = circuit.Implies(result, next)
		case feature.OpXor:
			result = circuit.Xor(result, next)
		default:
			result = circuit.Xor(result, next).Not()
		}
	}
	return result
}

func (s *solver) restart() {
	s.sat, s.encoded = gini.New(), map[Set]z.Lit{Any: s.truth, None: s.truth.Not()}
	for _, literal := range s.clauses {
		s.sat.Add(literal)
	}
}

// encode returns a literal that implies the set.
func (s *solver) encode(set Set) z.Lit {
	if literal, ok := s.encoded[set]; ok {
		return literal
	}
	n := s.space.at(set)
	low, high, variable := s.encode(n.low), s.encode(n.high), s.features[n.level]
	self := s.sat.Lit()
	for _, literal := range [...]z.Lit{self.Not(), variable, low, z.LitNull, self.Not(), variable.Not(), high, z.LitNull} {
		s.sat.Add(literal)
	}
	s.encoded[set] = self
	return self
}

// satisfiable reports whether a valid product is in both the set and the cube.
func (s *solver) satisfiable(set Set, c cube) bool {
	if _, ok := s.encoded[set]; !ok && len(s.encoded) > spareNodes+len(s.features) {
		s.restart()
	}
	assumptions := []z.Lit{s.encode(set)}
	for _, l := range c {
		if l.value {
			assumptions = append(assumptions, s.features[l.level])
		} else {
			assumptions = append(assumptions, s.features[l.level].Not())
		}
	}
	for range patience / timeSlice {
		stopIfDone(s.space.ctx)
		s.sat.Assume(assumptions...)
		if answer := s.sat.Try(timeSlice); answer != 0 {
			return answer > 0
		}
	}
	stop(&cut{reason: fmt.Sprintf("the SAT solver found no answer about the feature model in %v", patience)})
	return false
}

// assignment returns the product that made satisfiable true.
func (s *solver) assignment() []bool {
	values := make([]bool, len(s.features))
	for i, literal := range s.features {
		values[i] = s.sat.Value(literal)
	}
	return values
}
