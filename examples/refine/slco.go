package main

import (
	"context"
	"fmt"

	"github.com/plait-go/plait/examples/refine/models"
	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/mucalc"
	"github.com/plait-go/plait/refine"
	"github.com/plait-go/plait/refine/slco"
)

const lossy = `
rule sender for p
  glue 0
  left  0 send_c(S) 0
  right 0 send_c(S) 0
rule buffer for c
  glue 0
  left  0 send_c(S) 1
  left  1 receive_c(S) 0
  right 0 send_c(S) 1
  right 1 receive_c(S) 0
  right 1 tau 0
rule receiver for q
  glue 0
  left  0 receive_c(S) 0
  right 0 receive_c(S) 0
old sender.send_c(S) buffer.send_c(S) -> send_c(S)
old buffer.receive_c(S) receiver.receive_c(S) -> receive_c(S)
`

// Making a channel lossy is no refinement in general, though one model may bear it.
func lossyChannel(ctx context.Context) {
	c := slco.Channel{Name: "c", From: 0, To: 1, Signals: []string{"S"}}
	var p, q lts.Builder
	p.Add(0, c.Send("S"), 0)
	q.Add(0, c.Receive("S"), 0)
	m := models.Model{
		Network: &lts.Network{Processes: []lts.Process{{Name: "p", LTS: p.Build()}, {Name: "q", LTS: q.Build()}}},
		Formula: mucalc.MustParse("[true*]<true*.receive_c(S)>true"),
	}
	if err := slco.Lossless(m.Network, c); err != nil {
		panic(err)
	}
	verify(ctx, "the model", m)
	s := must(refine.Parse(lossy))
	judge(ctx, "loss", s, m.Formula)
	outcome := must(refine.CheckOn(ctx, s, m.Network, refine.Property{Formula: m.Formula}, lts.Options{}))
	fmt.Println("  in this network, preserved is", outcome.Preserved)
}
