package main

import (
	"testing"

	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/matrix"
)

func TestSeventeenMinutes(t *testing.T) {
	matrix.Check(t, impossibleIn(16), bpmc.Options{}, "Verified 169/317")
	matrix.Check(t, impossibleIn(17), bpmc.Options{}, "bad state in 5")
}
