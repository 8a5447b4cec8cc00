//go:build go1.21

package semantics

import (
	"strconv"
	"testing"
)

// want: race
func TestLoopVariablePerLoop(*testing.T) {
	for i := 0; i < 2; i++ {
		go func() { _ = strconv.Itoa(i) }()
	}
}
