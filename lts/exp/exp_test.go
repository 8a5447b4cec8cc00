package exp_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/exp"
)

func loops(actions ...string) *lts.LTS {
	var b lts.Builder
	for _, action := range actions {
		b.Add(0, action, 0)
	}
	return b.Build()
}

func load(path string) (*lts.LTS, error) {
	actions, ok := map[string][]string{
		"p.aut": {"a", "b"},
		"g.aut": {"G !1", "G !2"},
		"h.aut": {"H !2", "H !3"},
		"m.aut": {"a(1)|b", "ab[0]"},
	}[path]
	if !ok {
		return nil, fs.ErrNotExist
	}
	return loops(actions...), nil
}

// read returns the laws of a network and then its warnings, or else its error.
func read(text string) string {
	var lines, warnings []string
	n, err := exp.Read(strings.NewReader(text), "n.exp", exp.Options{Load: load, Warn: func(w error) { warnings = append(warnings, w.Error()) }})
	if err != nil {
		return err.Error()
	}
	for _, law := range n.Laws {
		var parties []string
		for _, party := range law.Parties {
			parties = append(parties, n.Processes[party.Process].Name+"."+party.Action)
		}
		lines = append(lines, strings.Join(parties, " * ")+" -> "+law.Result)
	}
	return strings.Join(append(lines, warnings...), "; ")
}

var cases = [][2]string{
	{`"p.aut"`, "p.a -> a; p.b -> b"},
	{"\ufeff(* one\r\n *) label par using -- two\r\n \"a\" * b -> \"c\",\r\n _ * a -> a in \"p.aut\" || (\"p.aut\") END PAR", "p#1.a * p#2.b -> c; p#2.a -> a"},
	{`label par using tau * _ -> tau, a * a -> tau in "p.aut" || "p.aut" end par`, "p#1.a * p#2.a -> tau"},
	{"-- old Mac\r\"p.aut\"\r", "p.a -> a; p.b -> b"},
	{`label par using in "p.aut" end par`, ""},
	{`par using G * H -> K in "g.aut" || "h.aut" end par`, "g.G !2 * h.H !2 -> K !2"},
	{`label par using "G !1" * "H !3" -> K in "g.aut" || "h.aut" end par`, "g.G !1 * h.H !3 -> K"},
	{`label par using a * _ -> x in hide b in "p.aut" end hide || "g.aut" end par`, "p.b -> tau; p.a -> x"},
	{`label par using a * G -> x in rename b -> a in "p.aut" end rename || total rename "G !1" -> G in "g.aut" end rename end par`, "p.a * g.G !1 -> x; p.b * g.G !1 -> x"},
	{`hide G in "g.aut" end hide`, "g.G !1 -> tau; g.G !2 -> tau"},
	{`hide all but a in "p.aut" end hide`, "p.a -> a; p.b -> tau"},
	{`hide a in "m.aut" end hide`, "m.a(1)|b -> b; m.ab[0] -> ab[0]"},
	{`hide "a(1)", "ab[0]" in "m.aut" end hide`, "m.a(1)|b -> b; m.ab[0] -> tau"},
	{`total hide "G .2" in "g.aut" end hide`, "g.G !1 -> G !1; g.G !2 -> tau"},
	{`partial cut "!1" in "g.aut" end cut`, "g.G !2 -> G !2"},
	{`cut b in "m.aut" end cut`, "m.ab[0] -> ab[0]"},
	{`rename a -> b, b -> a in "p.aut" end rename`, "p.a -> b; p.b -> a"},
	{`rename a -> c, b -> tau in "m.aut" end rename`, "m.a(1)|b -> c(1); m.ab[0] -> ab[0]"},
	{`total rename "G !\(.*\)" -> "g(\1)$" in "g.aut" end rename`, "g.G !1 -> g(1)$; g.G !2 -> g(2)$"},
	{`single rename "[ab]" -> x in "m.aut" end rename`, "m.a(1)|b -> x(1)|b; m.ab[0] -> xb[0]"},
	{`multiple rename "[ab]" -> x in "m.aut" end rename`, "m.a(1)|b -> x(1)|x; m.ab[0] -> xx[0]"},

	{`label par using c -> c in "p.aut" end par`, `n.exp:1:17: operand 1 has no action "c", so this law never applies`},
	{`cut a, b, c in "p.aut" end cut`, "n.exp:1:11: 'c' applies to no action"},

	{``, "n.exp:1:1: expected a quoted file name, par, hide, cut or rename, found the end of the file"},
	{"label par using\n a * b -> c in \"p.aut\" end par", "n.exp:2:2: the law has 2 entries, but par has 1 operands"},
	{`label par using _ -> c in "p.aut" end par`, "n.exp:1:17: the law has no action"},
	{`label par using a * tau -> c in "p.aut" || "p.aut" end par`, "n.exp:1:21: the internal action can be neither synchronised nor renamed"},
	{`par a in "p.aut" end par`, "n.exp:1:5: expected 'using', found 'a': only the vector form of par is supported"},
	{`"p.aut" ||| "p.aut"`, "n.exp:1:9: '|||' is not supported here: write networks with 'label par using', hide, cut and rename"},
	{`label hide a in "p.aut" end hide`, "n.exp:1:1: 'label' does not go with hide, which takes gate or total or partial"},
	{`hide é in "p.aut" end cut`, "n.exp:1:23: expected 'hide', found 'cut'"},
	{`"p.aut`, "n.exp:1:1: the string has no closing quote"},
	{`"p.aut" (* `, "n.exp:1:9: the comment has no closing *)"},
	{`"none.aut"`, "n.exp:1:1: file does not exist"},
	{`"p.bcg"`, `n.exp:1:1: BCG files are not supported; convert "p.bcg" to .aut with bcg_io`},
	{"hide \xe9", "n.exp:1:6: this is not UTF-8 text, or UTF-16 with a byte-order mark; save the file as UTF-8"},
	{strings.Repeat("(", 2000), "n.exp:1:1001: operators are nested more than 1000 deep"},
}

func TestRead(t *testing.T) {
	for _, c := range cases {
		if got := read(c[0]); got != c[1] {
			t.Errorf("%s\n got %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestLawsThatMultiplyWithoutEndAreRefused(t *testing.T) {
	const operands = 200
	entries := strings.Join(slices.Repeat([]string{"a"}, operands), " * ")
	twice := strings.Join(slices.Repeat([]string{`rename b -> a in "p.aut" end rename`}, operands), " || ")
	if got := read(fmt.Sprintf("label par using %s -> a in %s end par", entries, twice)); !strings.Contains(got, "multiply out") {
		t.Errorf("got %.100s", got)
	}
}

func TestWrittenNetworksReadBack(t *testing.T) {
	odd := `say "\hi\" -- (* é`
	shared := loops("a", odd)
	want := &lts.Network{
		Processes: []lts.Process{{Name: "../up", LTS: shared}, {Name: odd + " *)\n", LTS: shared}, {LTS: loops("_")}},
		Laws: []lts.Law{
			{Parties: []lts.Party{{Process: 0, Action: odd}, {Process: 2, Action: "_"}}, Result: odd},
			{Parties: []lts.Party{{Process: 1, Action: "a"}}, Result: lts.Tau},
		},
	}
	folder := t.TempDir()
	path := filepath.Join(folder, "net.exp")
	if err := exp.WriteFile(path, want); err != nil {
		t.Fatal(err)
	}
	if files, _ := fs.Glob(os.DirFS(folder), "*"); !slices.Equal(files, []string{"net-1-up.aut", "net-3.aut", "net.exp"}) {
		t.Errorf("wrote %v", files)
	}
	got, err := exp.ReadFile(path, exp.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(got.Laws, want.Laws) || !reflect.DeepEqual(got.Processes[1].LTS, shared) {
		t.Errorf("got %+v", got)
	}
	for p, name := range []string{"../up", want.Processes[1].Name, "net-3"} {
		if got.Processes[p].Name != name {
			t.Errorf("process %d is called %q, want %q", p, got.Processes[p].Name, name)
		}
	}
}

func TestNothingIsWrittenOfANetworkThatDoesNotFit(t *testing.T) {
	folder := t.TempDir()
	err := exp.WriteFile(filepath.Join(folder, "net.exp"), &lts.Network{Processes: []lts.Process{{LTS: loops("a")}, {LTS: loops("two\nlines")}}})
	if files, _ := os.ReadDir(folder); err == nil || len(files) > 0 {
		t.Errorf("got %v and %v", err, files)
	}
}

func TestLoadErrorsCanBeUnwrapped(t *testing.T) {
	if _, err := exp.Read(strings.NewReader(`"none.aut"`), "n.exp", exp.Options{Load: load}); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range cases {
		f.Add(c[0])
	}
	f.Fuzz(func(t *testing.T, text string) {
		n, err := exp.Read(strings.NewReader(text), "n.exp", exp.Options{Load: load})
		if err == nil {
			err = n.Validate()
		}
		if err != nil && !strings.HasPrefix(err.Error(), "n.exp:") {
			t.Error(err)
		}
	})
}
