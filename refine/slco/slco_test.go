package slco_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/mucalc"
	"github.com/plait-go/plait/refine/slco"
)

// objects returns a sender of the signals P, Q and Q, and a receiver of any.
func objects(c slco.Channel) *lts.Network {
	var sender, receiver lts.Builder
	for i, signal := range []string{"P", "Q", "Q"} {
		sender.Add(i, c.Send(signal), i+1)
		receiver.Add(0, c.Receive(signal), 0)
	}
	return &lts.Network{Processes: []lts.Process{{Name: "p", LTS: sender.Build()}, {Name: "q", LTS: receiver.Build()}}}
}

func ExampleLossy() {
	c := slco.Channel{Name: "c", From: 0, To: 1, Signals: []string{"P", "Q"}}
	network := objects(c) // whose processes have the actions c.Send("P") and so on
	if err := slco.Lossy(network, c); err != nil {
		panic(err)
	}
	product, err := network.Product(context.Background(), lts.Options{})
	if err != nil {
		panic(err)
	}
	fmt.Println(product.Actions)
	// Output: [tau send_c(P) receive_c(P) send_c(Q) receive_c(Q)]
}

func TestChannels(t *testing.T) {
	const overtakes = "<(!receive_c(P))*.receive_c(Q)>true"
	for i, c := range []struct {
		connect  func(*lts.Network, slco.Channel) error
		capacity int
		formula  string
	}{
		{slco.Synchronous, 0, "<com_c(P).com_c(Q).com_c(Q)>true && [true.true.true.true]false"},
		{slco.Lossless, 0, "<send_c(P)>([!receive_c(P)]false && <true.send_c(Q)>true)"},
		{slco.Lossless, 2, "<send_c(P).send_c(Q)>[send_c(Q)]false && !" + overtakes},
		{slco.Lossless, 3, "<send_c(P).send_c(Q).send_c(Q).receive_c(P).receive_c(Q).receive_c(Q)>[true]false"},
		{slco.Lossy, 2, overtakes + " && [true*.receive_c(Q).true*.receive_c(P)]false"},
	} {
		channel := slco.Channel{Name: "c", To: 1, Signals: []string{"Q", "P"}, Capacity: c.capacity}
		n := objects(channel)
		if err := c.connect(n, channel); err != nil {
			t.Fatal(err)
		}
		product, err := n.Product(t.Context(), lts.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if r, err := mucalc.Check(t.Context(), product, mucalc.MustParse(c.formula), lts.Options{}); err != nil || !r.Holds {
			t.Errorf("case %d: got %v, %v", i, r.Holds, err)
		}
	}
}

func TestBadChannelsChangeNothing(t *testing.T) {
	for _, c := range []slco.Channel{
		{To: 2, Signals: []string{"P"}}, {To: 1}, {To: 1, Signals: []string{"P", "P"}},
		{To: 1, Signals: []string{"P"}, Capacity: -1}, {To: 1, Signals: []string{"P", "Q"}, Capacity: 40},
	} {
		if n := objects(c); slco.Lossless(n, c) == nil || len(n.Processes) != 2 || len(n.Laws) != 0 {
			t.Errorf("%+v was accepted", c)
		}
	}
}
