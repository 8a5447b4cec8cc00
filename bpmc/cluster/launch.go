package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math/big"
	"os"
	"path/filepath"
	"time"

	"go.temporal.io/sdk/client"

	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/check"
	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/packed"
	"github.com/plait-go/plait/internal/bprog/session"
	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/engine/external/sorted"
	"github.com/plait-go/plait/internal/storedir"
)

// A launch is a search as the machine that started it has it.
type launch struct {
	temporal client.Client
	queue    string
	job      job
	check    Check
	folder   *folder
	header   header // as the folder was found
	began    time.Time
	progress bpmc.Progress
	warn     func(string)
	trouble  string // what the search was last seen to wait for
	// foreign means that the folder may be another search's, and live that a workflow
	// may still want it.
	foreign, live bool
	// merge says that loops with no label are to be merged from the start, and mayMerge that the
	// workers were started without that, though it can be done.
	merge, mayMerge bool
}

// historyEvents is a variable so that tests can see a workflow continue as new.
var historyEvents = 10_000

func checkID(id string) error {
	if !filepath.IsLocal(id) || filepath.Base(id) != id || id == "." {
		return fmt.Errorf("%w: the ID %q cannot name a folder", bpmc.ErrOptions, id)
	}
	return nil
}

// claimID keeps other starters from a search for as long as this process follows it.
func claimID(dir, id string) (release func(), err error) {
	path := filepath.Join(dir, ".plait-starter-"+id)
	release, err = storedir.Claim(path)
	if errors.Is(err, ErrInUse) {
		return nil, fmt.Errorf("the ID %s is %w: another starter is following that search\n"+
			"fix: wait for it, stop it, or choose another ID; if its machine is gone, delete %s", id, ErrInUse, path)
	} else if err != nil { // A file system need not have locks. Of any other trouble, the folder will tell.
		return func() { _ = os.Remove(path) }, nil //nolint:nilerr // see above
	}
	return release, nil
}

// launch calls run with a folder, which it removes unless the search can be resumed.
func (c *Cluster) launch(ctx context.Context, name, id string, run func(*launch) (bpmc.Result, error)) (_ bpmc.Result, err error) {
	l := &launch{queue: c.queue(), began: time.Now(), warn: c.Warn}
	if l.warn == nil {
		l.warn = func(trouble string) { slog.Warn(trouble) }
	}
	l.job = job{ID: cmp.Or(id, newID()), Check: name, Patience: cmp.Or(c.Patience, defaultPatience), History: historyEvents}
	if l.check, err = c.check(name); err != nil {
		return bpmc.Result{}, err
	}
	if err := checkID(l.job.ID); err != nil {
		return bpmc.Result{}, err
	}
	if l.job.Patience < time.Second {
		return bpmc.Result{}, fmt.Errorf("%w: Patience is %v, and must be at least a second", bpmc.ErrOptions, l.job.Patience)
	}
	var hangUp func()
	if l.temporal, hangUp, err = c.dial(ctx); err != nil {
		return bpmc.Result{}, err
	}
	defer hangUp()
	release, err := claimID(c.Dir, l.job.ID)
	if err != nil {
		return bpmc.Result{}, err
	}
	defer release()
	fresh := l.job
	if err := l.makeFolder(c.Dir); err != nil {
		return bpmc.Result{}, err
	}
	res, err := run(l)
	if errors.Is(err, bpmc.ErrUnlabelled) && l.mayMerge && l.leaveFolder(ctx, err) == "" && !l.foreign {
		// The workers have met a loop that no walk did, and it may need no label.
		l = &launch{temporal: l.temporal, queue: l.queue, job: fresh, check: l.check, began: l.began, warn: l.warn, merge: true}
		if err := l.makeFolder(c.Dir); err != nil {
			return bpmc.Result{}, err
		}
		res, err = run(l)
	}
	advice := l.leaveFolder(ctx, err)
	switch {
	case global.IsRunaway(err) != nil: // such a program is searched only a little way, which is quicker here
		res, err = bpmc.Verify(ctx, l.check.Program, l.check.Options)
	case errors.Is(err, errIncomplete), check.CutShort(err):
		res, err = l.incomplete(err.Error()+advice), nil
	case err != nil:
		err = fmt.Errorf("%w%s", err, advice)
	case res.Verdict == bpmc.Incomplete:
		res.Reason += advice
	}
	res.Elapsed = time.Since(l.began)
	return res, err
}

// leaveFolder removes the folder of a search that has its answer, has got nowhere, or has
// met a fault of the program. Of any other it says how to go on.
func (l *launch) leaveFolder(ctx context.Context, failure error) (advice string) {
	if l.foreign {
		return ""
	}
	unfinished := failure != nil && !isTheProgramsFault(failure) || failure == nil && ctx.Err() != nil
	if begun, err := l.folder.hasProgress(l.job.Token); l.live || unfinished && (begun || err != nil) {
		return fmt.Sprintf("\nto go on, run the search again with the ID %s; otherwise delete %s", l.job.ID, l.folder.path)
	}
	_ = l.folder.remove() // the result stands
	return ""
}

func newID() string { return "plait-" + rand.Text()[:12] }

// makeFolder makes the search's folder, or reads the header of the one that is there.
func (l *launch) makeFolder(dir string) error {
	l.folder = newFolder(dir, l.job.ID, func() {})
	_, err := os.Lstat(l.folder.path)
	if errors.Is(err, fs.ErrNotExist) {
		l.job.Token = rand.Text()
		return l.folder.create(header{Token: l.job.Token})
	}
	if l.header, err = l.folder.header(); err != nil {
		return fmt.Errorf("%w: %s is there already, and is not a search that can go on (%w); choose another ID", bpmc.ErrOptions, l.folder.path, err)
	}
	l.job.Token = l.header.Token
	l.job.Launch = l.header.Launch
	l.foreign = true
	return nil
}

func (l *launch) incomplete(reason string) bpmc.Result {
	res := bpmc.Result{Reason: reason, States: l.progress.States, Transitions: l.progress.Transitions, Depth: l.progress.Depth, Bytes: l.progress.Bytes}
	res.ExactStates = big.NewInt(int64(res.States))
	res.ExactTransitions = big.NewInt(int64(res.Transitions))
	for _, f := range l.check.Options.LTL {
		res.Properties = append(res.Properties, bpmc.PropertyResult{Formula: f, Reason: reason})
	}
	return res
}

// prepare walks the program, and writes the first brief. It also makes the proof of the
// labels, so that no worker needs the source.
func (l *launch) prepare(ctx context.Context) (model *packed.Model, _ sorted.Ref, err error) {
	if err := l.check.Options.Validate(); err != nil {
		return nil, sorted.Ref{}, err
	}
	config := l.check.config()
	config.Merging = l.merge
	first, err := session.Run(ctx, bthread.ProgramOf(l.check.Program), config, func(ctx context.Context, opened *session.Session) (*brief, error) {
		s := stored.Record(opened)
		return session.Do(ctx, opened, func() (*brief, error) {
			if err := s.Prepare(ctx); err != nil {
				return nil, err
			}
			if s.Model.Runaway != nil {
				return nil, s.Model.Runaway
			}
			model = s.Model
			l.mayMerge = !s.Merging() && !l.check.Options.TrustLabels && s.Proof.Stands(ctx)
			return &brief{Settings: l.check.Options.Settings(), Legend: s.Legend(), Free: s.Free}, nil
		})
	})
	if err != nil {
		return nil, sorted.Ref{}, check.Classify(ctx, err)
	}
	v := l.folder.newVolume()
	ref, err := put(v, first)
	return model, ref, v.close(err)
}
