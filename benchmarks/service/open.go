package main

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/plait-go/plait/benchmarks/internal/process"
	"github.com/plait-go/plait/benchmarks/internal/suite"
	"github.com/plait-go/plait/bp"
)

type (
	placed  struct{ ID int }
	paid    struct{ ID int }
	timeout struct{ ID int }
	ship    struct{ ID int }
	shipped struct{ ID int }
	closed  struct{ ID int }
)

func (p paid) order() int { return p.ID }

// A workload keeps a number of orders open while events happen.
type workload struct {
	name  string
	order func(t *bp.Thread, id int)
	// driver returns the body of a b-thread that stands in for the world, and goes on for ever.
	driver func(open int) func(*bp.Thread)
}

func awaitByKey(t *bp.Thread, id int) { t.Sync(bp.WaitFor(bp.Keyed(paid.order, id))) }

func requestShipment(t *bp.Thread, id int) { t.Sync(bp.Request(ship{id})) }

// stranger pays for orders that do not exist, and blocks every shipment.
func stranger(int) func(*bp.Thread) {
	return func(t *bp.Thread) {
		for id := -1; ; id-- {
			t.Sync(bp.Request(paid{id}), bp.Block(bp.Is[ship]()))
		}
	}
}

// customer pays for an order at random, and places it anew.
func customer(open int) func(*bp.Thread) {
	return func(t *bp.Thread) {
		//plait:ignore this program is only run
		for random := rand.New(rand.NewPCG(1, 1)); ; {
			id := random.IntN(open)
			t.Sync(bp.Request(paid{id}))
			t.Sync(bp.Request(placed{id}))
		}
	}
}

// warehouse lets one order ship at a time, and places it anew.
func warehouse(int) func(*bp.Thread) {
	return func(t *bp.Thread) {
		for {
			id := bp.Await[ship](t).ID
			t.Sync(bp.Request(shipped{id}), bp.Block(bp.Is[ship]()))
			t.Sync(bp.Request(placed{id}), bp.Block(bp.Is[ship]()))
		}
	}
}

var workloads = []workload{
	{"asleep on a key; other events", awaitByKey, stranger},
	{"blocked requests; other events", requestShipment, stranger},
	{"paid by key at random, and placed anew", awaitByKey, customer},
	{"the same, by exact event and with a timer", func(t *bp.Thread, id int) {
		t.Sync(bp.WaitFor(paid{id}), bp.After(time.Hour, timeout{id}))
	}, customer},
	{"all want to ship, one at a time", requestShipment, warehouse},
}

func openOrders(t *suite.Table) {
	t.Row("processor time of an event\t100 open\t100,000 open\tratio")
	for _, w := range workloads {
		few := w.cost(100)
		many := w.cost(100_000)
		t.Row("%s\t%.2f µs\t%.2f µs\t%.1f", w.name, few, many, many/few)
	}
}

// cost returns the microseconds that an event takes of all processors, the collector's work included.
func (w workload) cost(open int) float64 {
	const warmUp, measured = 10_000, 1_000_000
	p := bp.New()
	p.Add("intake", func(t *bp.Thread) {
		spawn := func(id int) { t.Spawn("order", func(t *bp.Thread) { w.order(t, id) }) }
		for id := range open {
			spawn(id)
		}
		for {
			spawn(bp.Await[placed](t).ID)
		}
	})
	p.Add("world", w.driver(open))

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	var began, took time.Duration
	events := 0
	err := p.Run(ctx, bp.RunOptions{OnEvent: func(bp.Event) {
		events++
		switch events {
		case warmUp:
			began = process.CPU()
		case warmUp + measured:
			took = process.CPU() - began
			cancel()
		}
	}})
	if took == 0 {
		check(err)
	}
	return took.Seconds() * 1e6 / measured
}
