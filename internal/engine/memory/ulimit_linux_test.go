//go:build !race

package memory

import (
	"errors"
	_ "net" // links the C library, as many a user's program does
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"
)

// underUlimit reports whether the process has such a limit. If not, it runs the test in one that has.
func underUlimit(t *testing.T) bool {
	if addressesAreLimited() {
		return true
	}
	child := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -v 2400000 && exec "$@"`, "sh", os.Args[0], "-test.run", "^"+t.Name()+"$")
	child.Env = append(os.Environ(), "GOMAXPROCS=4")
	if output, err := child.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%.1000s", err, output)
	}
	return false
}

func TestAddressSpaceRunsOutAsAnError(t *testing.T) {
	if !underUlimit(t) {
		return
	}
	_, release := Keep(t.Context(), 0)
	defer release()
	var growing []byte
	var err error
	for err == nil {
		growing = growing[:cap(growing)]
		err = Double(&growing, 1)
	}
	if !errors.Is(err, ErrExhausted) || len(growing) < 8*mb {
		t.Errorf("got %v after %d MB", err, len(growing)/mb)
	}
}

func TestThreadsTakeNoAddressesLater(t *testing.T) {
	if !underUlimit(t) {
		return
	}
	const threads = 6
	before := supplyIn(os.DirFS("/")).addresses
	var all, ended sync.WaitGroup
	all.Add(threads)
	for range threads {
		ended.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			all.Done()
			all.Wait()
		})
	}
	ended.Wait()
	if taken := before - supplyIn(os.DirFS("/")).addresses; taken > addressReserve {
		t.Errorf("%d threads took %d MB", threads, taken/mb)
	}
}
