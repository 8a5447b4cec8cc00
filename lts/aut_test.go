package lts_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/plait-go/plait/lts"
)

// readAUT returns a file's transitions, or its error.
func readAUT(text string) string {
	l, err := lts.ReadAUT(strings.NewReader(text), "f.aut")
	if err != nil {
		return err.Error()
	}
	return dump(l)
}

var autCases = [][2]string{
	{"des (0,0,1)", ""},
	{"des(0,1,2)\n(0,\"a\",1)\n", "0 a 1"},
	{"\ufeff\r\n  des\t( 0 , 2 , 2 )  \r\n\r\n ( 0 , a b , 1 ) \r\n(1, \"é\" ,0)", "0 a b 1, 1 é 0"},
	{must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("des (0,1,2)\r\n(0,é,1)")), "0 é 1"},
	{"des (2,3,3)\n(2,a,1)\n(2,\"a\",1)\n(0,b,2)", "0 a 1, 2 b 0"},
	{`des (0,2,2)` + "\n" + `(0,"G !"x, y" |f([1,2])",1)` + "\n" + `(1,g(1, "2"),0)`, `0 G !"x, y" |f([1,2]) 1, 1 g(1, "2") 0`},
	{"des (0,1,1)\n(0,\"\",0)", "0  0"},
	{"des (0,1,1)\n(0," + strings.Repeat("x", 50_000) + ",0)", "0 " + strings.Repeat("x", 50_000) + " 0"},
	{"des (7,1,4000000000)\n(7,a,3999999999)", "0 a 1"},

	{" \n", "f.aut: the file is empty; an .aut file starts with des (INITIAL, TRANSITIONS, STATES)"},
	{"digraph {", "f.aut:1:1: expected the header des (INITIAL, TRANSITIONS, STATES), found 'd'"},
	{"d\x00e\x00s\x00", "f.aut:1:1: the line has a NUL byte: the file is binary, or UTF-16 without a byte-order mark"},
	{"des (0,1,2)\r(0,a,1)\r", "f.aut:1:13: lines end in CR alone; save the file with LF or CRLF"},
	{"des (0,0,0)", "f.aut:1:6: the initial state 0 is out of range: the header says 0 states"},
	{"des (0,0,99999999999999999999)", "f.aut:1:10: the number of states is above the limit of 4294967295"},
	{"\ndes (0,4000000000,2)\n(0,a,1)", "f.aut:2: the header says 4000000000 transitions, but the file has 1"},
	{"des (0,0,2)\n(0,a,1)", "f.aut:1: the header says 0 transitions, but the file has 1"},
	{"des (0,1,2)\n(0,\"é\",2)", "f.aut:2:8: state 2 is out of range: the header says 2 states, numbered from 0"},
	{"des (0,1,2)\n(-1,a,0)", "f.aut:2:2: expected a state's number, found '-'"},
	{"des (0 1/2 1,0,2)", "f.aut:1:8: this is a probabilistic LTS, which is not supported"},
	{"des (0,1,2)\n(0,\"a\",0 1/2 1)", "f.aut:2:10: this is a probabilistic LTS, which is not supported"},
	{"des (0,1,2)\n(0,\"a,1)", "f.aut:2:4: the label has no closing quote"},
	{"des (0,1,2)\n(0,1)", "f.aut:2:4: expected a label, a comma and the target state, found '1'"},
	{"des (0,1,2)\n(0,a,1", "f.aut:2:7: expected ')', found the end of the line"},
	{"des (0,1,2)\n(0,a,1);", "f.aut:2:8: expected the end of the line, found ';'"},
	{"des (0,1,2)\n(0,“a”,1)", `f.aut:2:4: the label is in curly quotes; write "`},
	{"des (0,1,2)\n(0,caf\xe9,1)", "f.aut:2:4: the label is not valid UTF-8; save the file as UTF-8"},
}

func TestReadAUT(t *testing.T) {
	for _, c := range autCases {
		if got := readAUT(c[0]); got != c[1] {
			t.Errorf("%.80q\n got %.200s\nwant %.200s", c[0], got, c[1])
		}
	}
	if got := readAUT("des (0,1,1)\n" + strings.Repeat("x", 3<<20)); got != "f.aut:2: the line is longer than 1 MiB" {
		t.Errorf("got %.200s", got)
	}
}

func TestAHeaderAllocatesNothing(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	readAUT("des (0,1,4000000000)\n(0,a,3999999999)")
	readAUT("des (0,4000000000,4000000000)\n(0,a,3999999999)")
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 1<<20 {
		t.Errorf("allocated %d bytes", allocated)
	}
}

func TestAFileOfManyPieces(t *testing.T) {
	var b lts.Builder
	for s := range 30_000 {
		b.Add(s, fmt.Sprint("a", s%1000), s+1)
	}
	want := b.Build()
	var text strings.Builder
	if err := want.WriteAUT(&text); err != nil {
		t.Fatal(err)
	}
	if got := must(lts.ReadAUT(strings.NewReader(text.String()), "f.aut")); !reflect.DeepEqual(got, want) {
		t.Error("the LTS did not survive writing and reading")
	}
	broken := strings.NewReplacer("(20000,", "(x,", "(29000,", "(y,").Replace(text.String())
	if got := readAUT(broken); got != "f.aut:20002:2: expected a state's number, found 'x'" {
		t.Errorf("got %.200s", got)
	}
	for _, failure := range []error{io.ErrUnexpectedEOF, io.ErrClosedPipe} {
		if _, err := lts.ReadAUT(io.MultiReader(strings.NewReader(text.String()), iotest.ErrReader(failure)), "f.aut"); !errors.Is(err, failure) {
			t.Errorf("got %v, want %v", err, failure)
		}
	}
}

func FuzzReadAUT(f *testing.F) {
	for _, c := range autCases {
		if len(c[0]) < 100 {
			f.Add(c[0])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		l, err := lts.ReadAUT(strings.NewReader(text), "f.aut")
		if err != nil {
			if !strings.HasPrefix(err.Error(), "f.aut:") {
				t.Error(err)
			}
			return
		}
		var written bytes.Buffer
		if err := l.WriteAUT(&written); err != nil {
			t.Fatal(err)
		}
		if again := readAUT(written.String()); again != dump(l) {
			t.Errorf("read %q, and after writing it %q", dump(l), again)
		}
	})
}
