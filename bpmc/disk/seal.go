package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// A seal has the checksums of Badger's files as they were when it was last closed.
// Badger answers some kinds of damage by repairing in silence, and others by ending
// the process, so it is not shown files that fail this check.
type seal struct {
	Sums map[string]uint64 `json:"sums"`
	// Broken means that Badger has been opened since. It may then have deleted any
	// file, and changed those that are not constant.
	Broken bool `json:"broken,omitempty"`
}

// constant reports whether Badger, once it has closed a file, never writes to it again.
func constant(name string) bool { return filepath.Ext(name) == ".sst" || filepath.Ext(name) == ".vlog" }

// readSeal returns nil if Badger has never been opened.
func readSeal(dir string) (*seal, error) {
	s := new(seal)
	if err := readRecord(dir, sealFile, s); errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(dir, pagesDir)); err == nil {
			return nil, fmt.Errorf("%w: the file %s is missing", ErrDamaged, sealFile)
		}
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(s.Sums)) {
		sum, size, err := checksum(filepath.Join(dir, pagesDir, name))
		missing := errors.Is(err, fs.ErrNotExist)
		switch {
		case err != nil && !missing:
			return nil, err
		case s.Broken && (size == 0 || !constant(name)): // Badger empties a file, and then deletes it
			delete(s.Sums, name)
		case missing:
			return nil, fmt.Errorf("%w: the file %s is missing", ErrDamaged, filepath.Join(pagesDir, name))
		case sum != s.Sums[name]:
			return nil, fmt.Errorf("%w: the file %s does not match its checksum", ErrDamaged, filepath.Join(pagesDir, name))
		}
	}
	return s, nil
}

// renew seals the files of a Badger that has just been closed.
func (s *seal) renew(dir string) error {
	entries, err := os.ReadDir(filepath.Join(dir, pagesDir))
	if err != nil {
		return err
	}
	sums := map[string]uint64{}
	for _, entry := range entries {
		sum, known := s.Sums[entry.Name()]
		if !known || !constant(entry.Name()) {
			if sum, _, err = checksum(filepath.Join(dir, pagesDir, entry.Name())); err != nil {
				return err
			}
		}
		sums[entry.Name()] = sum
	}
	*s = seal{Sums: sums}
	return writeRecord(dir, sealFile, s)
}

func checksum(path string) (sum uint64, size int64, err error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, 0, err
	}
	digest := xxhash.New()
	size, err = io.Copy(digest, f)
	return digest.Sum64(), size, errors.Join(err, f.Close())
}
