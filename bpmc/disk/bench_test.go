//go:build unix

package disk_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/bpmc/disk"
)

func processorTime() int64 {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it fails only for wrong arguments
	return usage.Utime.Nano() + usage.Stime.Nano()
}

// BenchmarkTransition makes one search that spills, in a store that holds few other volumes
// and in one that holds many. Volumes are tiny, so that they are opened and closed all the time.
func BenchmarkTransition(b *testing.B) {
	disk.SmallWindow(b, 32<<10)
	for _, volumes := range []int{100, 1300} {
		b.Run(fmt.Sprint(volumes, " volumes"), func(b *testing.B) {
			var transitions, spent int64
			for b.Loop() {
				dir := b.TempDir()
				res, took := searchBeside(b, dir, volumes)
				transitions += int64(res.Transitions)
				spent += took
				b.ReportMetric(float64(countFiles(b, dir)), "files")
			}
			b.ReportMetric(float64(spent)/float64(transitions), "cpu-ns/transition")
		})
	}
}

// BenchmarkGrowth makes searches of two sizes in the same small memory. In a shallow one, what
// grows is the number of merges. A deep one also looks into its visited set at more levels.
func BenchmarkGrowth(b *testing.B) {
	for _, size := range []struct {
		name   string
		n, top int
		wraps  bool
	}{{"shallow", 6, 8, false}, {"shallow", 7, 8, false}, {"deep", 3, 99, true}, {"deep", 3, 214, true}} {
		b.Run(size.name, func(b *testing.B) {
			var transitions int
			start := processorTime()
			for b.Loop() {
				res, err := verifyIn(b.Context(), b.TempDir(), counters(size.n, size.top, size.wraps, nil), bpmc.Options{MaxMemory: 900 << 10, Workers: 1, TrustLabels: true})
				if err != nil || res.Verdict != bpmc.Verified {
					b.Fatal(res, err)
				}
				transitions += res.Transitions
				b.ReportMetric(float64(res.States), "states")
				b.ReportMetric(float64(res.Depth), "levels")
			}
			b.ReportMetric(float64(processorTime()-start)/float64(transitions), "cpu-ns/transition")
		})
	}
}

// searchBeside returns the processor's time for a search, from when the other volumes were there.
func searchBeside(b *testing.B, dir string, volumes int) (bpmc.Result, int64) {
	store, err := disk.Open(dir)
	if err != nil {
		b.Fatal(err)
	}
	var calls, start int64
	defer disk.OnCheckpoint(func() time.Duration {
		const begun = 3 // the calls until the search has swept its directory
		if calls++; calls < begun {
			return 0
		} else if calls == begun {
			store.AddVolumes(b, volumes)
			start = processorTime()
		}
		return time.Second
	})()
	res, err := bpmc.Verify(b.Context(), counters(6, 8, false, nil), bpmc.Options{Store: store, MaxMemory: tight, Workers: 1, TrustLabels: true})
	if err = errors.Join(err, store.Close()); err != nil || res.Verdict != bpmc.Verified {
		b.Fatal(res, err)
	}
	return res, processorTime() - start
}

func countFiles(b *testing.B, dir string) int {
	files, err := fs.Glob(os.DirFS(filepath.Join(dir, "volumes")), "*/*")
	if err != nil {
		b.Fatal(err)
	}
	return len(files)
}
