package plait

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/plait-go/plait/internal/testkit/need"
)

var (
	fenced = regexp.MustCompile("(?s)```(go|diff|console)\n(.*?)```")
	// A block of Go that begins with a file's name is that whole file.
	namedFile = regexp.MustCompile(`^// (\w+\.go)\n`)
)

// A reader does what a page says, in a folder of its own.
type reader struct {
	*testing.T
	dir string
}

func TestTutorial(t *testing.T) {
	t.Parallel()
	newReader(t).follow(filepath.Join("docs", "tutorial.md"))
}

func TestReadme(t *testing.T) {
	t.Parallel()
	newReader(t).follow("README.md")
}

func newReader(t *testing.T) reader {
	r := reader{t, t.TempDir()}
	r.write("go.sum", r.read("go.sum")) // so that no checksum need be fetched
	return r
}

func (r reader) follow(page string) {
	for _, block := range fenced.FindAllStringSubmatch(r.read(page), -1) {
		switch kind, text := block[1], block[2]; kind {
		case "go":
			if name := namedFile.FindStringSubmatch(text); name != nil {
				r.write(name[1], text)
			}
		case "diff":
			r.patch(text)
		case "console":
			for _, step := range strings.Split("\n"+strings.TrimSpace(text), "\n$ ")[1:] {
				command, want, _ := strings.Cut(step, "\n")
				r.expect(command, want)
			}
		}
	}
}

// patch applies one hunk, whose first line names the file.
func (r reader) patch(diff string) {
	header, hunk, _ := strings.Cut(diff, "\n")
	name := strings.TrimPrefix(header, "--- ")
	var before, after strings.Builder
	for line := range strings.Lines(hunk) {
		if line[0] != '+' {
			before.WriteString(line[1:])
		}
		if line[0] != '-' {
			after.WriteString(line[1:])
		}
	}
	text := r.read(filepath.Join(r.dir, name))
	if strings.Count(text, before.String()) != 1 {
		r.Fatalf("this has no one place in %s:\n%s", name, diff)
	}
	r.write(name, strings.Replace(text, before.String(), after.String(), 1))
}

// expect runs a command. In what it should print, "..." is any text, and spacing does not count.
func (r reader) expect(command, want string) {
	cmd := exec.Command(need.Program(r, "sh"), "-c", command)
	clone, _ := filepath.Abs(".")
	cmd.Dir = r.dir
	cmd.Env = append(os.Environ(), "PLAIT="+clone, "GOWORK=off")
	output, err := cmd.CombinedOutput()
	if shouldFail := strings.Contains(want, "FAIL"); (err != nil) != shouldFail {
		r.Fatalf("%s: status %d\n%s", command, cmd.ProcessState.ExitCode(), output)
	}
	pattern := regexp.MustCompile(` ?\\\.\\\.\\\. ?`).ReplaceAllString(regexp.QuoteMeta(squeezed(want)), ".*")
	if !regexp.MustCompile("^" + pattern + "$").MatchString(squeezed(string(output))) {
		r.Errorf("%s printed\n%s\nand the page has\n%s", command, output, want)
	}
}

func (r reader) read(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		r.Fatal(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func (r reader) write(name, text string) {
	if err := os.WriteFile(filepath.Join(r.dir, name), []byte(text), 0o600); err != nil {
		r.Fatal(err)
	}
}
