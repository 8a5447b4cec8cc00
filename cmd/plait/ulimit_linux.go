//go:build cgo

package main

import (
	"os"
	"syscall"
)

// shareOneArena starts the command anew with MALLOC_ARENA_MAX=1, if "ulimit -v" is in force.
//
// Package net links the C library, which reserves 64 MB of addresses for each of the threads
// that the runtime starts before any code of ours runs. That is safe, but it leaves a search
// some 300 MB less. The library reads the variable only as the process begins.
func shareOneArena() {
	const variable, infinity = "MALLOC_ARENA_MAX", ^uint64(0)
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_AS, &limit) != nil || limit.Cur == infinity {
		return
	}
	if _, set := os.LookupEnv(variable); set {
		return
	}
	if self, err := os.Executable(); err == nil {
		_ = syscall.Exec(self, os.Args, append(os.Environ(), variable+"=1")) //nolint:gosec // the same command; if this fails, it goes on as it is
	}
}
