// Tccp measures how the time to build a tccp Structure, and to check a formula,
// grows with the number of nodes. If equal nodes were sought pair by pair, the time
// per node would grow in step with their number.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"runtime"
	"strings"
	"time"

	"github.com/plait-go/plait/tccp"
)

// A workload is a family of programs, and what is done with one.
type workload struct {
	name   string
	source func(nodes int) string // with about that many nodes
	run    func(p *tccp.Program, nodes int) (made int, err error)
}

var workloads = []workload{
	{"published: two counters, cut at the bound", grid, published},
	{"pruned: two counters", grid, pruned},
	{"pruned: three like agents and inequalities", crowd, pruned},
	{"check: two counters", grid, check},
}

// grid steps one of two counters at each tick, as an input says, and has them wrap
// round. Most successors are renamings of nodes that have been met.
func grid(nodes int) string {
	return fmt.Sprintf(`
		main(In, Out) :- walk(0, 0, In, Out).
		walk(X, Y, [Key|In], Out) :- exists Rest (
		    tell(Out=[at(X,Y)|Rest])
		 || now Key=right
		      then now X < %[1]d then walk(X+1, Y, In, Rest) else walk(0, Y, In, Rest)
		      else now Y < %[1]d then walk(X, Y+1, In, Rest) else walk(X, 0, In, Rest)).`,
		int(math.Sqrt(float64(nodes)/4))-1)
}

// crowd has agents that only their variables tell apart, and a store that must be
// projected at each tick.
func crowd(nodes int) string {
	return fmt.Sprintf(`
		main(Low) :- exists X (tell(X > Low) || count(0, Low, X) || %s skip).
		count(N, Low, X) :- exists Y (tell(Y > X) || now N < %d then count(N+1, Low, Y) else skip).
		idle(S) :- exists T (tell(S=[idle|T]) || idle(T)).`,
		strings.Repeat("exists S idle(S) || ", 3), nodes-8)
}

func published(p *tccp.Program, nodes int) (int, error) {
	s, err := p.Structure(context.Background(), tccp.StructureOptions{Only: "main", MaxNodes: nodes})
	if err != nil {
		return 0, err
	}
	return len(s.Graphs[0].Nodes), nil
}

func pruned(p *tccp.Program, nodes int) (int, error) {
	s, err := p.Structure(context.Background(), tccp.StructureOptions{Only: "main", MaxNodes: 2 * nodes, Prune: true})
	if err != nil {
		return 0, err
	}
	if why := s.Graphs[0].Incomplete; why != "" {
		return 0, fmt.Errorf("incomplete: %s", why)
	}
	return len(s.Graphs[0].Nodes), nil
}

func check(p *tccp.Program, _ int) (int, error) {
	result, err := p.Check(context.Background(), tccp.CheckOptions{
		Goal: "walk(0, 0, In, Out)", Inputs: []tccp.Input{{Stream: "In", Values: []string{"right", "up"}}},
		Formula: "[]<>Out=at(0,_) || []<>Out=at(_,0)",
	})
	if err != nil {
		return 0, err
	}
	if result.Verdict != tccp.Holds {
		return 0, fmt.Errorf("%s: %s", result.Verdict, result.Reason)
	}
	return result.States, nil
}

func (w workload) measure(nodes int) (made int, elapsed time.Duration, err error) {
	program, err := tccp.Parse(strings.NewReader(w.source(nodes)), "benchmark")
	if err != nil {
		return 0, 0, err
	}
	runtime.GC()
	start := time.Now()
	made, err = w.run(program, nodes)
	return made, time.Since(start), err
}

func main() {
	largest := flag.Int("nodes", 100_000, "the size of the largest graphs")
	only := flag.String("only", "", "run the workloads whose names contain this")
	flag.Parse()
	fmt.Printf("%-44s %8s %8s %10s %s\n", "workload", "nodes", "seconds", "µs a node", "ratio to the smallest")
	for _, w := range workloads {
		if !strings.Contains(w.name, *only) {
			continue
		}
		var first float64
		for _, nodes := range []int{*largest / 10, *largest / 3, *largest} {
			made, elapsed, err := w.measure(nodes)
			if err != nil {
				log.Fatalf("%s: %v", w.name, err)
			}
			perNode := elapsed.Seconds() * 1e6 / float64(made)
			if first == 0 {
				first = perNode
			}
			fmt.Printf("%-44s %8d %8.2f %10.1f %.2f\n", w.name, made, elapsed.Seconds(), perNode, perNode/first)
		}
	}
}
