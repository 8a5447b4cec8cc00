package frombp_test

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/tccp"
	"github.com/plait-go/plait/tccp/frombp"
)

type pour struct{ Cups int }

// Pouring and stirring come in either order, and the lid, at a worse priority, last.
func tea() *bp.Program {
	p := bp.New()
	p.Add("pour", func(t *bp.Thread) { t.Sync(bp.Request(pour{2})) })
	p.Add("stir", func(t *bp.Thread) { t.Sync(bp.Request("stir")) })
	p.Add("lid", func(t *bp.Thread) { t.Sync(bp.Request("lid")) }, bp.Priority(1))
	return p
}

func TestRunsAreTheBProgramsRuns(t *testing.T) {
	source, err := frombp.Source(t.Context(), tea(), bpmc.Options{})
	if err != nil {
		t.Fatal(err)
	}
	program, err := tccp.Parse(strings.NewReader(source), "tea.tccp")
	if err != nil || len(program.Warnings()) > 0 {
		t.Fatal(err, source)
	}
	streams := map[string]bool{}
	for seed := range uint64(20) {
		run, err := program.Run(t.Context(), tccp.RunOptions{Seed: seed, Ticks: 100})
		if err != nil {
			t.Fatal(err)
		}
		streams[run.Values["Events"]] = true
	}
	want := []string{`["pour{Cups:2}",stir,lid|Later_3]`, `[stir,"pour{Cups:2}",lid|Later_3]`}
	if got := slices.Sorted(maps.Keys(streams)); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestAnIncompleteSearchGivesNoProgram(t *testing.T) {
	if source, err := frombp.Source(t.Context(), tea(), bpmc.Options{MaxStates: 2}); source != "" || !errors.Is(err, lts.ErrIncomplete) {
		t.Errorf("got %q, %v", source, err)
	}
}
