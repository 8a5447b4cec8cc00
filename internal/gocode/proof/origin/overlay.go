package origin

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A binary does not record the flag -overlay, by which the go command reads some files in place
// of others. Only one in GOFLAGS can be found again.

// overlays returns the values that the flag may have had, the likelier first.
func overlays() []string {
	for _, setting := range slices.Backward(start.env) {
		flags, found := strings.CutPrefix(setting, "GOFLAGS=")
		if !found {
			continue
		}
		for _, flag := range slices.Backward(strings.Fields(flags)) {
			if path, found := strings.CutPrefix(strings.TrimLeft(flag, "-"), "overlay="); found && path != "" {
				return []string{absolute(start.dir, path), ""}
			}
		}
		break
	}
	return []string{""}
}

// readOverlay returns, by the path of a file, that of the one which is read in its place.
func readOverlay(path, dir string) (map[string]string, error) {
	if path == "" {
		return nil, nil
	}
	var overlay struct{ Replace map[string]string }
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, &overlay)
	}
	replaced := map[string]string{}
	for from, to := range overlay.Replace {
		replaced[absolute(dir, from)] = absolute(dir, to)
	}
	return replaced, err
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
