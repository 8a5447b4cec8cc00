package library

import (
	"flag"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// This is refused while it holds the lock of the files.
var _, _ = os.ReadFile("/elsewhere")

// handOver lets one goroutine tell another that it has written.
func handOver(tell func(), told func() bool) {
	shared := 0
	go func() {
		shared = 1
		tell()
	}()
	for !told() {
		runtime.Gosched()
	}
	shared++
}

// want: race
func TestFoldersOrderNothing(t *testing.T) {
	name := t.TempDir() + "/done"
	handOver(func() { os.Mkdir(name, 0o700) }, func() bool { _, err := os.Stat(name); return err == nil })
}

// want: race
func TestEndOfPipeOrdersNothing(*testing.T) {
	r, w, _ := os.Pipe()
	handOver(func() { w.Close() }, func() bool { _, err := io.ReadAll(r); return err == nil })
}

// want: verified
func TestWriteComesBeforeRead(t *testing.T) {
	name := t.TempDir() + "/done"
	handOver(func() { os.WriteFile(name, []byte("1"), 0o600) }, func() bool { text, _ := os.ReadFile(name); return len(text) > 0 })
}

// want: verified
func TestUsesOfOneFileAreOrdered(t *testing.T) {
	file, _ := os.Create(t.TempDir() + "/done")
	handOver(func() { file.Close() }, func() bool { _, err := file.Stat(); return err != nil })
}

// want: race
func TestSignalOrdersNothing(*testing.T) {
	c := make(chan os.Signal, 1)
	signal.Notify(c, os.Interrupt)
	handOver(func() { syscall.Kill(os.Getpid(), syscall.SIGINT) }, func() bool { return <-c != nil })
}

// want: race
func TestStacksOrderNothing(*testing.T) {
	handOver(func() {}, func() bool { return runtime.Stack(make([]byte, 8), true) > 0 })
}

// want: verified
func TestPathsAreFollowedAsTheyStand(t *testing.T) {
	dir := t.TempDir()
	before, _ := os.Stat(dir)
	time.Sleep(time.Second)
	os.WriteFile(dir+"/file", nil, 0o600)
	equal(t, os.Mkdir(dir+"/folder//", 0o700), nil)
	equal(t, []bool{os.Remove(dir+"/folder/.") == nil, os.WriteFile(dir+"/new/", nil, 0o600) == nil}, []bool{false, false})
	failure := func(name string) error {
		if _, err := os.Stat(dir + name); err != nil {
			return err.(*os.PathError).Err
		}
		return nil
	}
	equal(t, []error{failure("/file/"), failure("/none/.."), failure("/" + strings.Repeat("x", 256)), failure("//folder/.././file")},
		[]error{syscall.ENOTDIR, syscall.ENOENT, syscall.ENAMETOOLONG, nil})
	after, _ := os.Stat(dir)
	equal(t, after.ModTime().After(before.ModTime()), true)
}

// want: failure
func TestFolderIsInNoOrder(t *testing.T) {
	dir := t.TempDir()
	os.Mkdir(dir+"/a", 0o700)
	os.Mkdir(dir+"/b", 0o700)
	folder, _ := os.Open(dir)
	names, _ := folder.Readdirnames(0)
	equal(t, slices.IsSorted(names), true)
}

// want: verified
func TestSettingsOfProcess(t *testing.T) {
	equal(t, runtime.GOMAXPROCS(runtime.GOMAXPROCS(3)), 3)
	equal(t, debug.SetGCPercent(debug.SetGCPercent(-1)), -1)
	equal(t, os.Getenv("PATH") != "", true)
	equal(t, flag.Parsed() && strings.HasSuffix(os.Args[0], ".test"), true)
}

// want: incomplete: the flag -test.v
func TestFlagsOfTesting(*testing.T) { _ = flag.Lookup("test.v").Value }
