// Package plait is behavioral programming for Go, with a model checker built in.
// It has no code of its own: write b-threads with package bp, and verify them with
// package bpmc.
package plait
