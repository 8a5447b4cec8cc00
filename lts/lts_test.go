package lts_test

import (
	"encoding/json"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/plait-go/plait/lts"
)

func oneStep(action string) *lts.LTS {
	var b lts.Builder
	b.Add(0, action, 1)
	return b.Build()
}

func TestHideCutAndRenameGoByName(t *testing.T) {
	for _, c := range []struct{ action, hidden, renamed string }{
		{"a", "tau", "z"},
		{"a(1,2)", "tau", "z(1,2)"},
		{"a !1", "tau", "z !1"},
		{"a{Phil:1 Fork:2}", "tau", "z{Phil:1 Fork:2}"},
		{"b(1)|a(2)|c", "b(1)|c", "b(1)|z(2)|c"},
		{"a(1) | a(2)", "tau", "z(1)|z(2)"},
		{"ab", "ab", "ab"},
		{"a b", "a b", "a b"},
		{"b(a)", "b(a)", "b(a)"},
		{"b(x|a)", "b(x|a)", "b(x|a)"},
		{`b !"x|a"`, `b !"x|a"`, `b !"x|a"`},
		{"b | c", "b | c", "b | c"},
	} {
		l := oneStep(c.action)
		hidden, renamed := l.Hide("a"), l.Rename(map[string]string{"a": "z"})
		if dump(hidden) != dump(oneStep(c.hidden)) || dump(renamed) != dump(oneStep(c.renamed)) {
			t.Errorf("%s: hidden %s, renamed %s", c.action, dump(hidden), dump(renamed))
		}
		if matches := c.hidden != c.action; (l.Cut("a").NumTransitions() == 0) != matches || lts.Matches(c.action, "a") != matches {
			t.Errorf("%s: cut %s", c.action, dump(l.Cut("a")))
		}
	}
}

func TestRelabellingKeepsTheOriginalAndDropsRepeats(t *testing.T) {
	const text = "0 a(1) 1, 0 a(2) 1, 0 tau 1, 1 b 0"
	l := parse(text)
	for want, got := range map[string]*lts.LTS{
		"0 tau 1, 1 b 0":                       l.Hide("a"),
		"0 a(2) 1, 0 tau 1, 1 b 0":             l.Hide("a(1)"),
		"0 b(1) 1, 0 b(2) 1, 0 tau 1, 1 a 0":   l.Rename(map[string]string{"a": "b", "b": "a", "tau": "c"}),
		"0 a(1) 1, 0 a(2) 1, 0 tau 1":          l.Cut("b", "tau"),
		"0 a(1) 1, 0 a(2) 1, 0 tau 1, 1 tau 0": l.Rename(map[string]string{"b": lts.Tau}),
		text:                                   l,
	} {
		if dump(got) != want {
			t.Errorf("got %s, want %s", dump(got), want)
		}
	}
}

func TestNotesSurvive(t *testing.T) {
	note := lts.Note{Label: `<"x">`, Marks: []string{"hot", "bad: why"}}
	var b lts.Builder
	b.Add(0, "a", 2)
	b.SetNote(2, note)
	l := b.Build().Hide("a").Reachable()

	var text strings.Builder
	if err := l.WriteJSON(&text); err != nil {
		t.Fatal(err)
	}
	var got struct {
		States      []lts.Note
		Transitions []lts.Transition
	}
	if err := json.Unmarshal([]byte(text.String()), &got); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got.States, []lts.Note{{}, note}) || !slices.Equal(got.Transitions, []lts.Transition{{From: 0, Action: "tau", To: 1}}) {
		t.Errorf("got %s", text.String())
	}
	text.Reset()
	if err := l.WriteDOT(&text); err != nil || !strings.Contains(text.String(), `label="1\n<\"x\">\n(hot, bad: why)"`) {
		t.Errorf("got %v, %s", err, text.String())
	}
}

func TestAUTRefusesALineBreak(t *testing.T) {
	if err := oneStep("two\nlines").WriteAUT(io.Discard); err == nil {
		t.Error("no error")
	}
}
