package gosrc_test

import (
	"strings"
	"testing"

	"github.com/plait-go/plait/bpmc/gosrc"
	"github.com/plait-go/plait/lts"
)

func formula(text string) gosrc.Options { return gosrc.Options{LTL: []string{text}} }

func unfair(opts gosrc.Options) gosrc.Options {
	opts.Unfair = true
	return opts
}

func design(t *testing.T, aut string) *lts.LTS {
	t.Helper()
	l, err := lts.ReadAUT(strings.NewReader(aut), "design")
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestProperties(t *testing.T) {
	const served, exclusion = "[](ask(0) -> <>enter(0))", "[](enter(0) -> (!enter(1) U exit(0)))"
	openAndClose := design(t, "des (0,2,3)\n(0,Door.Open,1)\n(1,Door.Close,2)")
	cycle := design(t, "des (0,2,2)\n(0,Door.Open,1)\n(1,Door.Close,0)")
	for _, c := range []struct {
		entry       string
		opts        gosrc.Options
		want, words string
	}{
		{"Mutex", formula(served), "verified", "assumed: events.leave is the event exit (events.go:15)"},
		{"Mutex", unfair(formula(served)), "property", "and then, for ever"},
		{"Spin", formula(served), "property", "Swap"},
		{"Spin", formula("[]<>enter"), "verified", ""},
		{"Spin", formula(exclusion), "verified", ""},
		{"Broken", formula(exclusion), "property", "enter(1)"},
		{"Select", formula("[]<>Door.Open && []<>Door.Close"), "verified", ""},
		{"Select", unfair(formula("<>Door.Close")), "property", ""},
		{"Once", formula("Door.Open && X Door.Close"), "verified", ""},
		{"Once", formula("[]<>Door.Open"), "property", "nothing more happens"},
		{"Once", formula("[](unused -> <>Door.Open)"), "verified", "the trigger unused never happens"},
		{"Mutex", gosrc.Options{Reach: []string{"exit(1)"}}, "verified", "exit(1) can happen"},
		{"Mutex", gosrc.Options{Reach: []string{"unused"}}, "unreachable", "happens in no schedule"},
		{"Mutex", gosrc.Options{Reach: []string{"unused"}, MaxStates: 5, NoSampling: true}, "incomplete", ""},
		{"Mutex", gosrc.Options{LTL: []string{served}, MaxStates: 5, NoSampling: true}, "incomplete", ""},
		{"Spin", gosrc.Options{Divergence: true}, "verified", ""},
		{"Once", gosrc.Options{Divergence: true}, "verified", ""},
		{"Spin", unfair(gosrc.Options{Divergence: true}), "divergence", ""},
		{"Stuck", gosrc.Options{Divergence: true}, "divergence", "for l.held.Swap(true)"},
		{"Once", gosrc.Options{Design: cycle}, "verified", ""},
		{"Once", gosrc.Options{Design: cycle, Refinement: lts.Failures}, "refinement", "refus"},
		{"Once", gosrc.Options{Design: openAndClose, Refinement: lts.FailuresDivergences}, "verified", ""},
		{"Stuck", gosrc.Options{Design: openAndClose, Refinement: lts.FailuresDivergences}, "refinement", "for ever"},
		{"Select", gosrc.Options{Design: cycle}, "refinement", "Door.Close"},
	} {
		if r := check(t, entry(t, c.entry), c.opts); summary(r) != c.want || !strings.Contains(r.String(), c.words) {
			t.Errorf("%+v\nwant %s, with the words %q; got\n%v", c.opts, c.want, c.words, r)
		}
	}
}

func TestExportedLTS(t *testing.T) {
	exported := check(t, entry(t, "Once"), gosrc.Options{KeepLTS: true}).LTS
	want := design(t, "des (0,2,3)\n(0,Door.Open,1)\n(1,Door.Close,2)")
	if r, err := lts.Compare(t.Context(), exported, want, lts.Branching, lts.Options{}); err != nil || !r.Holds {
		t.Errorf("got %+v, %v", r, err)
	}
	if r := check(t, entry(t, "Mutex"), gosrc.Options{KeepLTS: true, MaxStates: 3, NoSampling: true}); r.LTS != nil {
		t.Error("a part of the state space was exported as the whole")
	}
}

func TestBadOptions(t *testing.T) {
	for words, opts := range map[string]gosrc.Options{
		"formula:1:3: there is no event leave; there are Door.Close, Door.Open, ask": formula("<>leave"),
		"formula:1:":            formula("ask U"),
		"there is no event asc": {Reach: []string{"asc"}},
		`cannot ignore "races"`: {Ignore: []gosrc.Kind{"races"}},
	} {
		if _, err := gosrc.Check(t.Context(), entry(t, "Mutex"), opts); err == nil || !strings.Contains(err.Error(), words) {
			t.Errorf("want an error with %q, got %v", words, err)
		}
	}
}
