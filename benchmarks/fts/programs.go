package main

import (
	"context"
	"fmt"
	"time"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/fts/bpfts"
	"github.com/plait-go/plait/fts/feature"
)

func cycle(syncs ...[]bp.Clause) func(*bp.Thread) {
	return func(t *bp.Thread) {
		for i := 0; ; i = (i + 1) % len(syncs) {
			t.Label(i)
			t.Sync(syncs[i]...)
		}
	}
}

// extras is a shop in which each of n optional b-threads adds something to every
// order, by priority. The first forbids the last, so a quarter of the products deadlock.
func extras(n int) *bpfts.Program {
	base := bp.New()
	base.Add("shop", cycle([]bp.Clause{bp.Request("order")}, []bp.Clause{bp.Request("serve")}))
	p := bpfts.New(base, feature.Model{})
	for i := range n {
		waiting := []bp.Clause{bp.WaitFor("order")}
		if i == 0 {
			waiting = append(waiting, bp.Block(n-1))
		}
		p.Add(feature.Name(fmt.Sprint("f", i)), "extra", cycle(waiting, []bp.Clause{bp.Request(i), bp.Block("serve")}), bp.Priority(float64(i)))
	}
	return p
}

// maxEnumerated is the most optional b-threads whose products are all verified.
const maxEnumerated = 8

func (s suite) programs() error {
	// The first check of a build proves its labels, which is not what is measured here.
	if _, err := extras(2).Build(context.Background(), bpfts.Options{}); err != nil {
		return err
	}
	fmt.Fprintln(s.table, "optional b-threads\tstates\tproducts that deadlock\tas a family\tone by one\tratio")
	for _, n := range []int{maxEnumerated, 40} {
		p, start := extras(n), time.Now()
		family, err := p.Build(context.Background(), bpfts.Options{})
		if err != nil {
			return err
		}
		together, deadlocks := time.Since(start), family.Deadlock.Products.Count
		fmt.Fprintf(s.table, "%d\t%d\t%v\t%v", n, len(family.FTS.AllStates()), deadlocks, together.Round(time.Millisecond))
		if n <= maxEnumerated {
			start = time.Now()
			violated, err := verifyEach(p, n)
			if err != nil {
				return err
			}
			if violated != deadlocks.Int64() {
				return fmt.Errorf("%d products deadlock one by one, and %v in the family", violated, deadlocks)
			}
			apart := time.Since(start)
			fmt.Fprintf(s.table, "\t%v\t%.0f", apart.Round(time.Millisecond), apart.Seconds()/together.Seconds())
		}
		fmt.Fprintln(s.table)
	}
	return nil
}

func verifyEach(p *bpfts.Program, n int) (violated int64, err error) {
	for bits := range 1 << n {
		var product feature.Product
		for i := range n {
			if bits>>i&1 != 0 {
				product = append(product, fmt.Sprint("f", i))
			}
		}
		program, err := p.Product(context.Background(), product)
		if err != nil {
			return 0, err
		}
		result, err := bpmc.Verify(context.Background(), program, bpmc.Options{})
		if err != nil {
			return 0, err
		}
		if result.Verdict == bpmc.Violated {
			violated++
		}
	}
	return violated, nil
}
