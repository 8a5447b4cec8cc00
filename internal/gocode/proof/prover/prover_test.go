package prover_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/plait-go/plait/internal/gocode/proof/load"
	"github.com/plait-go/plait/internal/gocode/proof/prover"
	"github.com/plait-go/plait/internal/gocode/proof/report"
)

func TestEachBThreadIsProvedOnlyIfItIsRight(t *testing.T) {
	listing, err := load.List(t.Context(), load.Go{Path: "go"}, false, "./testdata/wrong", "./testdata/right")
	if err != nil {
		t.Fatal(err)
	}
	counts := map[bool]int{}
	for _, roots := range listing.Binaries() {
		r, _, err := prover.Prove(t.Context(), listing, roots, prover.Everything)
		if err != nil {
			t.Fatal(err)
		}
		for _, thread := range r.Threads {
			if len(thread.Name) < 2 { // a child, or a helper that nothing adds
				continue
			}
			right, messages := strings.HasPrefix(thread.Name, "right: "), messagesOf(thread)
			counts[right]++
			if strings.HasPrefix(thread.Name, "in any program: ") && !slices.ContainsFunc(thread.Findings, func(f report.Finding) bool { return f.With == nil }) {
				t.Errorf("%s: its findings count only beside certain b-threads", thread.Name)
			}
			if right != (messages == nil) || slices.ContainsFunc(messages, isSurrender) {
				t.Errorf("%s: got %q", thread.Name, messages)
			}
		}
	}
	if counts[true] < 20 || counts[false] < 40 {
		t.Errorf("only %d right b-threads and %d wrong ones were found", counts[true], counts[false])
	}
}

func TestTooMuchWorkLeavesOnlyItsOwnBThreadUnproved(t *testing.T) {
	listing, err := load.List(t.Context(), load.Go{Path: "go"}, false, "./testdata/large")
	if err != nil {
		t.Fatal(err)
	}
	r, _, err := prover.Prove(t.Context(), listing, listing.Binaries()[0], prover.Everything)
	if err != nil || len(r.Threads) != 2 {
		t.Fatal(r, err)
	}
	large, small := r.Threads[0], r.Threads[1]
	if messages := messagesOf(large); large.Stops != nil || len(messages) != 1 || !strings.Contains(messages[0], "so much code") {
		t.Errorf("the large one has %d stops, and %q", len(large.Stops), messages)
	}
	if messages := messagesOf(small); len(small.Stops) != 4 || messages != nil {
		t.Errorf("the small one has %d stops, and %q", len(small.Stops), messages)
	}
}

func messagesOf(thread report.Thread) (messages []string) {
	for _, f := range thread.Findings {
		messages = append(messages, f.Message)
	}
	for _, stop := range thread.Stops {
		for _, f := range []*report.Finding{stop.Labelled, stop.Stateless, stop.Restart} {
			if f != nil {
				messages = append(messages, f.Message)
			}
		}
	}
	return messages
}

// isSurrender reports whether a message comes of a fault of the prover's, or of its bound on work.
func isSurrender(message string) bool {
	return strings.Contains(message, "please report") || strings.Contains(message, "so much code")
}
