package origin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ErrOther says that the source that was found is not what the binary was built from.
var ErrOther = errors.New("is not the one that this binary was built from; build it again")

// Confirm shows that the source is the binary's.
//
// A binary does not record all of its flags: not which packages are covered, nor -ldflags beside
// -trimpath. If the go command is running such a binary at this moment, it is enough that no file
// has changed since it began to build it.
func (s *Source) Confirm(ctx context.Context) error {
	b := s.binary
	instrumented := b.setting("-cover") != "" || slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasPrefix(arg, "-test.fuzz") })
	if instrumented && s.unchanged() {
		return nil
	}
	link, mainPackage := parts(b.ID)
	for _, command := range b.commands() {
		id, err := s.linkID(ctx, command)
		if err != nil {
			return err
		}
		theirLink, theirMain := parts(id)
		if theirLink == link || theirMain == mainPackage && b.setting("-trimpath") != "" && s.unchanged() {
			return nil
		}
	}
	return fmt.Errorf("the source in %s %w", s.Roots[0].Dir, ErrOther)
}

func parts(id string) (link, mainPackage string) {
	link, rest, _ := strings.Cut(id, "/")
	mainPackage, _, _ = strings.Cut(rest, "/")
	return link, mainPackage
}

// nothing stands for a program that does not exist.
const nothing = "{nothing}"

// commands returns those that may have built the binary, the likelier first. None runs what it builds.
func (b *Binary) commands() [][]string {
	commands := [][]string{{"run", "-exec", nothing}, {"build", "-o", nothing}}
	if _, isTest := b.isTest(); isTest {
		commands = [][]string{{"test", "-vet=off", "-count=1", "-exec", nothing}, {"test", "-vet=off", "-c", "-o", nothing}}
	}
	if isCached := strings.HasSuffix(filepath.Dir(b.path), "-d"); b.workDir() == "" && !isCached {
		slices.Reverse(commands)
	}
	return commands
}

// linkID returns the build ID that a command gives to its link, or "". The command is stopped
// as soon as it has shown that, and before that has little to do if the source is the binary's.
func (s *Source) linkID(ctx context.Context, command []string) (id string, err error) {
	work, err := os.MkdirTemp("", "plait-proof-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(work)
	missing := filepath.Join(work, "nothing")
	args := slices.Concat(s.binary.linkFlags(), []string{"-x"}, command[1:], s.patterns)
	args[slices.Index(args, nothing)] = missing

	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := s.Go.Command(running, command[0], args...)
	cmd.Env = append(cmd.Env, "GOTMPDIR="+work)
	var inputs *linkInputs
	if s.binary.setting("vcs") != "" {
		inputs = new(linkInputs)
		cmd.Env = append(cmd.Env, "GODEBUG=gocachehash=1")
	}
	stopWithChildren(cmd)
	log, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", err
	}
	for lines := bufio.NewReader(log); id == "" && err == nil; {
		var line string
		line, err = lines.ReadString('\n')
		if inputs != nil && strings.HasPrefix(line, "HASH") {
			inputs.add(line)
		} else if _, rest, links := strings.Cut(line, " -buildid="); links {
			id, _, _ = strings.Cut(rest, " ")
		} else if cached, runs := strings.CutPrefix(line, missing+" "); runs { // go run keeps what it links
			id = readID(strings.TrimSpace(cached))
		}
	}
	stop()
	_ = cmd.Wait() // it was stopped, or else has failed to run nothing
	if inputs != nil && inputs.mayHaveLinked(s.binary.ID) {
		id = s.binary.ID
	}
	return id, ctx.Err()
}

// unchanged reports whether the go command is running the binary, and no file of it has been
// written since it began to build it.
func (s *Source) unchanged() bool {
	work := s.binary.workDir()
	entries, err := os.ReadDir(work)
	if work == "" || err != nil || s.Overlay != nil {
		return false
	}
	began := time.Now()
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.ModTime().Before(began) {
			began = info.ModTime()
		}
	}
	for _, p := range s.Closure(s.Roots) {
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles) {
			if p.Standard {
				break
			}
			if info, err := os.Stat(filepath.Join(p.Dir, name)); err != nil || info.ModTime().After(began) {
				return false
			}
		}
	}
	return true
}
