package learn

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/value"
)

// In a label, an error that each life of a b-thread makes anew counts by its content. In an
// event it cannot. Two b-threads that each request such an event request two, and whoever is
// given one can tell it from the other with == or errors.Is. So the tables would have to know
// which step of which life made each, and all that is left to do is to say so.

// freshEvent returns the error for a real b-thread that differs from l by an address in an
// event, or nil if it does not.
func freshEvent(l *Local, got *bthread.Point) error {
	known := eventsOf(l.WholePoint())
	for _, event := range eventsOf(got) {
		address := value.AddressIn(event)
		alike := func(other any) bool { return reflect.DeepEqual(event, other) }
		if address == nil || slices.Contains(known, event) || !slices.ContainsFunc(known, alike) {
			continue
		}
		at := got.Stack.Position()
		if l.Table.Spec.Effect != nil {
			at = l.Table.Spec.Added.Position()
		}
		what, fix := "a pointer", "put in the event what it points at, or a number that stands for it"
		if address.Implements(reflect.TypeFor[error]()) {
			what = "an error"
			fix = "declare the error once, as in var ErrFull = errors.New(\"full\"); or put in the event its text, or an error of a type that is no pointer"
		}
		return fmt.Errorf("%w: b-thread %q at %s names the event %s, which holds %s that is made anew each time (a %s); "+
			"events are compared with ==, so that is never the same event twice\nfix: %s",
			ErrUnfaithful, l.Table.Spec.Name, at, value.Describe(event), what, address, fix)
	}
	return nil
}

func eventsOf(p *bthread.Point) []any {
	return slices.Concat(p.Requests, p.WaitFor.Events, p.Block.Events, p.Interrupt.Events, slices.Concat(p.Calls...))
}
