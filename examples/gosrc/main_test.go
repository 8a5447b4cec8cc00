package main

import (
	"strings"
	"testing"
)

func TestAirlock(t *testing.T) {
	var out strings.Builder
	if err := run(t.Context(), &out); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		"Patient: verified (states: 6, transitions: 7)",
		"Hasty: violated",
		"cannot follow the last step, open(outer)",
	} {
		if !strings.Contains(out.String(), want) {
			t.Errorf("%q is missing from\n%s", want, &out)
		}
	}
}
