package check

import (
	"strings"
	"testing"

	"github.com/plait-go/plait"
	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc/disk"
	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/session"
	"github.com/plait-go/plait/internal/bprog/stored"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/lts/ltl"
)

// verifyCramped checks a program by passes over the store in dir.
func verifyCramped(t *testing.T, dir string, p *bp.Program, opts Options) Result {
	t.Helper()
	store, err := disk.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close() //nolint:errcheck // the next Open would tell
	opts.Store = cramped{stored.StoreOf(store)}
	opts.Search = search.Options{Workers: 1, MaxMemory: 1 << 28}
	opts.Limits = session.Limits{Walk: 20}
	opts.Unproved = true
	res, err := Verify(t.Context(), bthread.ProgramOf(p), opts)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// Only in the first state can the sender go ahead. That the next is harmless must not excuse it.
func TestABacklogTooLongToFollowInAStoreIsNotPassed(t *testing.T) {
	p := bp.New()
	p.Add("gate", func(t *bp.Thread) { t.Sync(bp.Block(bp.Is[int]())) })
	p.Add("sender", func(t *bp.Thread) {
		for i := range maxBacklog + 1 {
			t.Sync(bp.Request(i), bp.Interrupt("stop"))
		}
	}, bp.Environment())
	p.Add("switch", func(t *bp.Thread) { t.Sync(bp.Request("stop")) })
	p.Add("starter", func(t *bp.Thread) { t.Sync(bp.Request("start")) }, bp.Environment())
	p.Add("lock", func(t *bp.Thread) { t.Sync(bp.WaitFor("start"), bp.Block("stop")) })
	if res := verifyCramped(t, t.TempDir(), p, Options{}); res.Verdict != plait.Incomplete || !strings.Contains(res.Reason, errTooManyBacklogs.Error()) {
		t.Errorf("got %s", gist(res, nil))
	}
}

func TestAnAtomThatHasMovedToAsManyOtherStatesIsJudgedAnew(t *testing.T) {
	p := bp.New()
	p.Add("job", func(t *bp.Thread) {
		t.Show(0)
		t.Sync(bp.Request("work"))
		t.Show(1)
		t.Sync()
	})
	dir := t.TempDir()
	for sum, want := range []plait.Verdict{plait.Verified, plait.Violated} {
		atom := That(global.Predicate{Name: "atom", Test: sumIsNot(sum).Test})
		res := verifyCramped(t, dir, p, Options{LTL: []*ltl.Formula{ltl.Eventually(ltl.Always(atom))}})
		if res.Verdict != want {
			t.Errorf("for ever not %d: got %s", sum, gist(res, nil))
		}
	}
}
