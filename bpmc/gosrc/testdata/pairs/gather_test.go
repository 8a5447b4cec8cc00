package pairs

import (
	"slices"
	"sync"
	"testing"
)

func gather(t *testing.T, repaired bool) {
	prefix := append(make([]string, 0, 4), "root")
	if repaired {
		prefix = slices.Clip(prefix) // or the appends below share an array
	}
	paths := make([][]string, 2)
	var walkers sync.WaitGroup
	for i, name := range []string{"a", "b"} {
		walkers.Go(func() { paths[i] = append(prefix, name) })
	}
	if walkers.Wait(); paths[0][1] != "a" || paths[1][1] != "b" {
		t.Errorf("got %v", paths)
	}
}

// want: failure race
func TestSharedAppendBuggy(t *testing.T) { gather(t, false) }

// want: verified
func TestSharedAppendRepaired(t *testing.T) { gather(t, true) }
