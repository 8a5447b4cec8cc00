package check

import (
	"context"
	"errors"
	"strings"

	"github.com/plait-go/plait/internal/bprog/bthread"
	"github.com/plait-go/plait/internal/bprog/global"
	"github.com/plait-go/plait/internal/bprog/value"
	"github.com/plait-go/plait/internal/engine/memory"
	"github.com/plait-go/plait/internal/engine/search"
	"github.com/plait-go/plait/lts"
)

// Graph is bpmc.Graph.
func Graph(ctx context.Context, p *bthread.Program, opts Options) (*lts.LTS, error) {
	return produce(ctx, p, opts, true, func(ctx context.Context, c *checker) (*lts.LTS, error) {
		x, err := c.exportGraph(ctx)
		if err != nil {
			return nil, err
		}
		graph, err := x.annotated(ctx)
		if err == nil {
			c.noteAssumptions(graph)
		}
		return graph, err
	})
}

// noteAssumptions lists what an export takes on trust among the marks of a graph's initial state.
func (c *checker) noteAssumptions(l *lts.LTS) {
	for _, assumption := range c.assumed {
		if l.Notes == nil {
			l.Notes = make([]lts.Note, l.NumStates())
		}
		l.Notes[0].Marks = append(l.Notes[0].Marks, "assumed: "+assumption)
	}
}

// An export is a program's whole graph, on its way to becoming something else.
type export struct {
	*checker
	graph   *search.Graph
	events  []int32  // those that happen, in the order of their first transitions
	actions []string // by event
}

func newExport(c *checker, g *search.Graph, namer *value.Namer) *export {
	x := &export{checker: c, graph: g, actions: make([]string, len(c.Tables.Events))}
	for _, e := range g.Labels {
		if x.actions[e] == "" {
			x.actions[e] = namer.Name(c.Tables.Events[e])
			x.events = append(x.events, int32(e))
		}
	}
	return x
}

// exportGraph explores all of the program.
func (c *checker) exportGraph(ctx context.Context) (*export, error) {
	if c.Model.Runaway != nil {
		return nil, c.Model.Runaway
	}
	g, err := search.Explore(ctx, c.Model, c.engine(), nil)
	if err != nil {
		return nil, err
	}
	c.noteCut(g.Cut)
	if !g.Whole() {
		return nil, cutShort{errors.New(c.reason(ctx, g.Cut))}
	}
	if err := c.requireLabels(ctx, len(g.To)); err != nil {
		return nil, err
	}
	return newExport(c, g, new(value.Namer)), nil
}

// builder returns a builder that holds the graph.
func (x *export) builder() (*lts.Builder, error) {
	b, g := new(lts.Builder), x.graph
	if err := memory.Room(12*int64(len(g.To)) + 4*int64(len(g.Flags))); err != nil {
		return nil, err
	}
	b.Grow(len(g.To))
	numbers := make([]uint32, len(x.actions))
	for _, e := range x.events {
		numbers[e] = b.Action(x.actions[e])
	}
	for state := range uint32(len(g.Flags)) {
		for edge := g.First[state]; edge < g.First[state+1]; edge++ {
			b.AddNumbered(state, numbers[g.Labels[edge]], g.To[edge])
		}
	}
	return b, nil
}

// annotated returns the graph with its notes.
func (x *export) annotated(ctx context.Context) (*lts.LTS, error) {
	b, err := x.builder()
	if err != nil {
		return nil, err
	}
	var state global.State
	for i := range x.graph.Flags {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		state = x.Model.Unpack(x.graph.States.At(i), state)
		if note := noteOf(state); note.Label != "" || note.Marks != nil {
			b.SetNote(i, note)
		}
	}
	return b.Build(), nil
}

// noteOf gathers the labels and marks of some b-threads, each with its name.
func noteOf(locals global.State) (note lts.Note) {
	var labels []string
	for _, l := range locals {
		status, name := l.Status(), l.Table.Spec.Name
		if status.Label != "" {
			labels = append(labels, name+": "+status.Label)
		}
		for _, mark := range status.Marks {
			note.Marks = append(note.Marks, name+": "+mark)
		}
	}
	note.Label = strings.Join(labels, "; ")
	return note
}
