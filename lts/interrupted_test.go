package lts_test

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/plait-go/plait/lts"
)

// A watched context calls a function whenever it is asked whether it has ended.
type watched struct {
	context.Context
	asked func()
}

func (w watched) Err() error {
	w.asked()
	return w.Context.Err()
}

// switches returns a network of so many processes, each of which flips on its own.
func switches(count int) *lts.Network {
	n := new(lts.Network)
	for i := range count {
		var b lts.Builder
		b.Add(0, "flip", 1)
		b.Add(1, "flip", 0)
		n.Processes = append(n.Processes, lts.Process{LTS: b.Build()})
		n.Laws = append(n.Laws, lts.Law{Parties: []lts.Party{{Process: i, Action: "flip"}}, Result: fmt.Sprint("flip", i)})
	}
	return n
}

func TestALongSearchOfANetworkNeedsNoProgressFunction(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		slow := watched{t.Context(), func() { time.Sleep(time.Second) }}
		if got, err := switches(4).Count(slow, lts.Options{}); err != nil || fmt.Sprint(got.States) != "16" {
			t.Errorf("got %v, %v", got, err)
		}
	})
}

// The explicit engine gives way for want of memory, and the symbolic one goes on alone.
func TestANetworkCanBeCancelledInEitherEnginesTurn(t *testing.T) {
	n := switches(200)
	for steps := int64(0); ; steps += 1 + steps/8 {
		ctx, cancel := context.WithCancel(t.Context())
		var asked atomic.Int64
		got, err := n.Count(watched{ctx, func() {
			if asked.Add(1) > steps {
				cancel()
			}
		}}, lts.Options{MaxMemory: 4 << 20})
		cancel()
		if err == nil && got.States.BitLen() == len(n.Processes)+1 {
			return
		}
		if !errors.Is(err, lts.ErrIncomplete) || asked.Load() <= steps {
			t.Fatalf("after %d steps: got %v, %v", steps, got, err)
		}
	}
}
