package tccp

import (
	"errors"
	"slices"

	"github.com/plait-go/plait/tccp/internal/constraint"
)

// clashEffort bounds the constraints that are told again to explain a clash. Past
// it the explanation is still a contradiction, but perhaps not the least one.
const clashEffort = 500_000

// clash returns tells of an inconsistent history that contradict one another, and
// would not if any were left out. It drops halves, then quarters and so on, the
// oldest first, for as long as what is left is inconsistent.
func (in *interpreter) clash() []Told {
	variables := in.store.Fresh()
	blank := constraint.New()
	for range variables {
		blank.Fresh()
	}
	core, effort := in.history, clashEffort+4*len(in.history)
	for size := len(core); size > 1 && effort > 0; {
		size = (size + 1) / 2
		for from := 0; from < len(core) && effort > 0; {
			rest := slices.Concat(core[:from], core[min(from+size, len(core)):])
			if effort -= len(rest); contradictory(blank.Clone(), rest) {
				core = rest
			} else {
				from += size
			}
		}
	}
	clash := make([]Told, len(core))
	for i, e := range core {
		clash[i] = Told{in.show(e.Primitive), e.time, "the environment"}
		if e.at.Line > 0 {
			clash[i].By = e.at.String()
		}
	}
	return clash
}

// contradictory counts what the solver refuses as consistent.
func contradictory(store constraint.Store, events []event) bool {
	c := make(constraint.Constraint, len(events))
	for i, e := range events {
		c[i] = e.Primitive
	}
	return errors.Is(store.Tell(c), constraint.ErrInconsistent)
}
