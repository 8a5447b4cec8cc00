package bpmc

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"

	"github.com/plait-go/plait/lts/trace/tracefile"
)

// savePage writes v's page among the test's artifacts, and returns a line that says where.
func savePage(t TB, v *Violation) string {
	var folder string
	if test, ok := t.(interface{ ArtifactDir() string }); ok {
		ifAble(func() { folder = test.ArtifactDir() })
	}
	if folder == "" {
		return ""
	}
	path, err := claimName(folder)
	if err == nil {
		err = tracefile.Save(path, v.Trace)
	}
	if err != nil {
		return "\ncannot write the trace page: " + err.Error()
	}
	if keep := flag.Lookup("test.artifacts"); keep != nil && keep.Value.String() == "false" {
		return "\ntrace page, which is deleted unless you run go test -artifacts:\n  " + path
	}
	return "\ntrace page:\n  " + path
}

// claimName makes an empty file with a new name, as one test may fail several checks.
func claimName(folder string) (string, error) {
	for n, name := 2, "trace.html"; ; n++ {
		path := filepath.Join(folder, name)
		f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o666)
		if err == nil {
			return path, f.Close()
		}
		if !os.IsExist(err) {
			return "", err
		}
		name = fmt.Sprintf("trace-%d.html", n)
	}
}
