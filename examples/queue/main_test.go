package main

import (
	"testing"

	"github.com/plait-go/plait/bpmc"
)

func TestGeneratedSuiteFindsThePlantedBug(t *testing.T) {
	suite, res, err := test(t.Context(), true)
	if v := res.Violation; err != nil || v == nil || v.Kind != bpmc.Departure || v.Thread != "first in, first out" {
		t.Errorf("with the bug: got %v, %v", res, err)
	}
	if suite.Covered != suite.Goals || suite.Reason != "" {
		t.Errorf("got %v", suite)
	}
	if _, res, err := test(t.Context(), false); err != nil || res.Verdict != bpmc.Verified {
		t.Errorf("without it: got %v, %v", res, err)
	}
}
