package proof

import (
	"flag"
	"regexp"
	"strings"

	"github.com/plait-go/plait/internal/gocode/proof/prover"
)

// A selection is a regular expression for the names of the tests that run, or "" for all.
// Those that do not run make no b-thread and write no table, and so need no proof.
type selection string

// selected returns that of the flag -test.run, where it is plain which part of that speaks of subtests.
func selected() selection {
	run, bench := flag.Lookup("test.run"), flag.Lookup("test.bench")
	if run == nil || bench == nil || bench.Value.String() != "" {
		return ""
	}
	top, subtests, nested := strings.Cut(run.Value.String(), "/")
	if _, err := regexp.Compile(top); err != nil || nested && strings.ContainsAny(top+subtests, `|\`) {
		return ""
	}
	return selection(top)
}

func (s selection) scope() prover.Scope {
	runs := regexp.MustCompile(string(s))
	return prover.Scope{Skips: func(name string) bool {
		return name != "main" && name != "TestMain" && !strings.HasPrefix(name, "Fuzz") && !runs.MatchString(name)
	}}
}
