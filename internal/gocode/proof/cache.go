package proof

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/plait-go/plait/internal/gocode/proof/load"
	"github.com/plait-go/plait/internal/gocode/proof/report"
	"github.com/plait-go/plait/internal/text/textfile"
)

// cacheDir is where reports are kept, or "" for nowhere. It is read before a test can change the environment.
var cacheDir = func() string {
	switch dir := os.Getenv("PLAIT_CACHE"); dir {
	case "off":
		return ""
	case "":
		if dir, err := os.UserCacheDir(); err == nil {
			return filepath.Join(dir, "plait", "proofs")
		}
		return ""
	default:
		return filepath.Join(dir, "proofs")
	}
}()

// A cache is the file for one build: a line with the hash of the rest, and then an entry as JSON.
// The build ID covers the prover too, so no entry is ever read by another version of it.
// Whatever goes wrong with the file is a miss.
type cache struct{ path, id string }

type entry struct {
	ID string
	// Files has the hash of each file that was read outside the standard library. A change to
	// a comment, such as a //plait:assume, need not change the build ID.
	Files  map[string]string
	Report *report.Report
}

func openCache(id string) cache {
	if cacheDir == "" {
		return cache{}
	}
	return cache{filepath.Join(cacheDir, hash([]byte(id))), id}
}

func hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

func (c cache) get() *report.Report {
	content, err := os.ReadFile(c.path)
	sum, rest, _ := bytes.Cut(content, []byte("\n"))
	var e entry
	if err != nil || string(sum) != hash(rest) || json.Unmarshal(rest, &e) != nil || e.ID != c.id || e.changedFile() != "" {
		return nil
	}
	if info, err := os.Stat(c.path); err == nil && time.Since(info.ModTime()) > time.Hour {
		_ = os.Chtimes(c.path, time.Time{}, time.Now()) // so that it is not trimmed
	}
	return e.Report
}

// changedFile returns a file that is no longer as it was read, or "".
func (e *entry) changedFile() string {
	for path, sum := range e.Files {
		if content, err := os.ReadFile(path); err != nil || hash(content) != sum {
			return path
		}
	}
	return ""
}

// put keeps a report if it can. It fails only if a file has changed since it was read, for then
// the go command may have confirmed another source than the one that was proved.
func (c cache) put(r *report.Report, program *load.Program) error {
	e := entry{ID: c.id, Files: map[string]string{}, Report: r}
	for _, source := range program.Sources {
		for _, file := range source.Files {
			if !source.Standard {
				e.Files[file.From] = hash(file.Content)
			}
		}
	}
	if path := e.changedFile(); path != "" {
		return fmt.Errorf("%s changed while it was being read", path)
	}
	if c.path != "" && os.MkdirAll(cacheDir, 0o700) == nil {
		_ = textfile.Write(c.path, e.write) // the next run does the work again
		trim()
	}
	return nil
}

func (e *entry) write(w io.Writer) error {
	content, err := json.Marshal(e)
	if err == nil {
		_, err = fmt.Fprintf(w, "%s\n%s", hash(content), content)
	}
	return err
}

// maxAge is how long an entry is kept unused, as in the go command's own cache.
const maxAge = 5 * 24 * time.Hour

func trim() {
	entries, _ := os.ReadDir(cacheDir)
	for _, file := range entries {
		if info, err := file.Info(); err == nil && len(file.Name()) == 2*sha256.Size && time.Since(info.ModTime()) > maxAge {
			_ = os.Remove(filepath.Join(cacheDir, file.Name()))
		}
	}
}
