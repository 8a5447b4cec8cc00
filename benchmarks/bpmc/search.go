package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"

	"github.com/plait-go/plait/benchmarks/internal/family"
	"github.com/plait-go/plait/benchmarks/internal/process"
	"github.com/plait-go/plait/benchmarks/internal/spin"
	"github.com/plait-go/plait/benchmarks/internal/suite"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/internal/bprog/value"
)

// childArgument makes the command verify one program, so that Plait is measured as
// Spin is: as a whole process.
const childArgument = "verify"

func child(args []string) {
	size, err := strconv.Atoi(args[1])
	check(err)
	strategy, err := strconv.Atoi(args[2])
	check(err)
	res, err := bpmc.Verify(context.Background(), family.Families[args[0]](size).Program, bpmc.Options{Strategy: bpmc.Strategy(strategy)})
	if check(err); res.Verdict != bpmc.Verified {
		log.Fatal(res)
	}
	fmt.Println(res.States, res.Transitions)
}

type member struct {
	family string
	size   int
}

// plait verifies m state by state, as Spin does, on the given number of cores.
func (m member) plait(cores int) spin.Report { return m.verify(bpmc.DFS, cores) }

func (m member) verify(strategy bpmc.Strategy, cores int) (r spin.Report) {
	self, err := os.Executable()
	check(err)
	cmd := exec.Command(self, childArgument, m.family, strconv.Itoa(m.size), strconv.Itoa(int(strategy)))
	cmd.Env = append(os.Environ(), fmt.Sprint("GOMAXPROCS=", cores))
	output, cost, err := process.Run(cmd)
	check(err)
	_, err = fmt.Sscan(string(output), &r.States, &r.Transitions)
	check(err)
	r.Cost = cost
	return r
}

// spin returns the fastest of some runs of one of Spin's builds, which must count what we counted.
func (m member) spin(runs int, ours spin.Report, build string, flags ...string) spin.Report {
	dir, err := os.MkdirTemp("", "spin")
	check(err)
	defer os.RemoveAll(dir)
	pan, err := spin.Build(dir, family.Families[m.family](m.size).Promela, strings.Fields("-O2 -DSAFETY -DNOREDUCE "+build)...)
	check(err)
	theirs := fastest(runs, func() spin.Report {
		r, err := pan.Run(ours.States, flags...)
		check(err)
		return r
	})
	// Spin prints eight digits, and its parallel search stores a few states twice.
	tolerance := 1e-7
	if strings.Contains(build, "BFS_PAR") {
		tolerance = 1e-2
	}
	off := func(a, b int) bool { return math.Abs(float64(a-b)) > tolerance*float64(b) }
	if theirs.Errors > 0 || off(theirs.States, ours.States) || off(theirs.Transitions, ours.Transitions) {
		log.Fatalf("%v: Spin %s has %+v, and Plait %+v", m, build, theirs, ours)
	}
	return theirs
}

// shortRuns is how often a short measurement is made, as chance has a large share in it.
const shortRuns = 3

func fastest(runs int, run func() spin.Report) spin.Report {
	best := run()
	for range runs - 1 {
		if r := run(); r.Time < best.Time {
			best = r
		}
	}
	return best
}

func perState(r spin.Report) float64 { return float64(r.Peak) / float64(r.States) }

func besideSpin(t *suite.Table) {
	t.Row("one core\tstates\ttransitions\tPlait DFS\tSpin DFS\tSpin BFS\tbest Spin/Plait\tbytes a state: Plait\tleast Spin\tPlait by default")
	for _, m := range []member{{"philosophers", 12}, {"philosophers", 14}, {"scheduler", 17}, {"conveyor", 100}, {"warehouse", 9}} {
		runs := 1
		if m == (member{"philosophers", 12}) {
			runs = shortRuns
		}
		ours := fastest(runs, func() spin.Report { return m.plait(1) })
		byDefault := fastest(runs, func() spin.Report { return m.verify(bpmc.Auto, 1) })
		if byDefault.States != ours.States || byDefault.Transitions != ours.Transitions {
			log.Fatalf("%v: DFS has %+v, and the default %+v", m, ours, byDefault)
		}
		dfs, bfs := m.spin(runs, ours, ""), m.spin(runs, ours, "-DBFS")
		t.Row("%s %d\t%s\t%s\t%.2f s\t%.2f s\t%.2f s\t%.1f\t%.1f\t%.0f\t%.2f s", m.family, m.size, value.Number(ours.States), value.Number(ours.Transitions),
			ours.Time.Seconds(), dfs.Time.Seconds(), bfs.Time.Seconds(), min(dfs.Time, bfs.Time).Seconds()/ours.Time.Seconds(),
			perState(ours), min(perState(dfs), perState(bfs)), byDefault.Time.Seconds())
	}
}

func workers(t *suite.Table) {
	m := member{"philosophers", 14}
	one := fastest(shortRuns, func() spin.Report { return m.plait(1) })
	two := fastest(shortRuns, func() spin.Report { return m.plait(2) })
	t.Row("14 philosophers\t1 worker\t2 workers\tratio")
	t.Row("\t%.2f s\t%.2f s\t%.2f", one.Time.Seconds(), two.Time.Seconds(), one.Time.Seconds()/two.Time.Seconds())
}

func scale(t *suite.Table) {
	m := member{"philosophers", 14}
	two := m.plait(2)
	row := func(name string, r spin.Report) {
		t.Row("%s\t%.2f s\t%.2f\t%.1f\t%d MB\t%.1f", name, r.Time.Seconds(), r.Time.Seconds()/two.Time.Seconds(),
			float64(r.Time.Nanoseconds())/float64(r.Transitions), r.Peak/1e6, perState(r))
	}
	t.Row("14 philosophers\ttime\t/ 2 workers\tns a transition\tpeak\tbytes a state")
	row("Plait, 2 workers", two)
	row("Spin", m.spin(1, two, ""))
	row("Spin -DBFS", m.spin(1, two, "-DBFS"))
	row("Spin -DCOLLAPSE", m.spin(1, two, "-DCOLLAPSE"))
	row("Spin -DBFS_PAR, 2 cores", m.spin(1, two, "-DBFS_PAR", "-u2", "-w25"))
	row("16 philosophers, 2 workers", member{"philosophers", 16}.plait(2))
}
