// Refine measures what checking a transformation saves over checking its result: the
// experiment of Table 1 in Wijs and Engelen's paper, on this project's own cases.
//
//	go run ./benchmarks/refine [-case TEXT]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/plait-go/plait/examples/refine/models"
	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/mucalc"
	"github.com/plait-go/plait/refine"
)

type experiment struct {
	name   string
	model  models.Model
	system *refine.System
}

func main() {
	only := flag.String("case", "", "run only the cases whose name contains `TEXT`")
	flag.Parse()
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "case\tfirst model\t\trefined model\t\tholds\trules\tsubsets\tpreserved\tapplying\trefined/rules\t")
	for _, e := range []experiment{
		{"handshake x8", models.Pairs(8), models.Rules("handshake")},
		{"broadcast x5, wrong", models.Broadcasts(5), models.Rules("broadcast-wrong")},
		{"broadcast x5", models.Broadcasts(5), models.Rules("broadcast")},
		{"ABP x3, wrong", models.Sensors(3), models.ABP(models.IgnoresBit)},
		{"ABP x5", models.Sensors(5), models.ABP(models.NoFlaw)},
	} {
		if !strings.Contains(e.name, *only) {
			continue
		}
		row, err := e.run(context.Background())
		if err != nil {
			log.Fatalf("%s: %v", e.name, err)
		}
		fmt.Fprintln(table, row)
	}
	if err := table.Flush(); err != nil {
		log.Fatal(err)
	}
}

func (e experiment) run(ctx context.Context) (row string, err error) {
	var report *refine.Report
	rules, err := median(func() (err error) {
		report, err = refine.Check(ctx, e.system, refine.Property{Formula: e.model.Formula}, lts.Options{})
		return err
	})
	if err != nil {
		return "", err
	}
	var applied *refine.Application
	applying, err := median(func() (err error) {
		applied, err = refine.Apply(ctx, e.system, e.model.Network)
		return err
	})
	if err != nil {
		return "", err
	}
	first, err := verify(ctx, e.model.Network, e.model.Formula)
	if err != nil {
		return "", err
	}
	second, err := verify(ctx, applied.Network, e.model.Formula)
	if err != nil {
		return "", err
	}
	if !first.holds || report.Preserved && !second.holds {
		return "", errors.New("the verdicts contradict each other")
	}
	return fmt.Sprintf("%s\t%v\t%v\t%v\t%.2f ms\t%d\t%v\t%.2f ms\t%.0f\t", e.name, first, second, second.holds, 1000*rules.Seconds(),
		len(report.Classes[0].Subsets()), report.Preserved, 1000*applying.Seconds(), second.time.Seconds()/rules.Seconds()), nil
}

// median times a brief job.
func median(job func() error) (time.Duration, error) {
	runtime.GC()
	times := make([]time.Duration, 9)
	for i := range times {
		start := time.Now()
		if err := job(); err != nil {
			return 0, err
		}
		times[i] = time.Since(start)
	}
	slices.Sort(times)
	return times[len(times)/2], nil
}

type verification struct {
	states int
	holds  bool
	time   time.Duration
}

func (v verification) String() string {
	return fmt.Sprintf("%d states\t%.2f s", v.states, v.time.Seconds())
}

// verify builds a network's product and checks a formula on it.
func verify(ctx context.Context, n *lts.Network, f *mucalc.Formula) (verification, error) {
	runtime.GC()
	start := time.Now()
	product, err := n.Product(ctx, lts.Options{})
	if err != nil {
		return verification{}, err
	}
	result, err := mucalc.Check(ctx, product, f, lts.Options{})
	return verification{product.NumStates(), result.Holds, time.Since(start)}, err
}
