package search

import (
	"slices"
	"testing"
)

// A level that takes several batches is finished before the next is begun.
func TestBreadthFirstFindsTheNearestGoalAmongWideLevels(t *testing.T) {
	const near, far = 7, 10
	values := []uint64{1, 2, 3}
	for _, value := range values {
		m := stacks(far, values, func(stack []uint64) bool {
			return len(stack) == far || slices.Equal(stack, slices.Repeat([]uint64{value}, near))
		})
		res, err := Reach(t.Context(), m, Options{BreadthFirst: true, Workers: 1, Stop: goal})
		if err != nil || res.Found == nil || len(res.Found.Labels) != near {
			t.Errorf("pushing %d: got %+v, %v", value, res.Found, err)
		}
	}
}
