// Command bpmc measures verification beside Spin, and Run, and prints the ratios.
//
//	go run ./benchmarks/bpmc [spin] [scale] [workers] [learning] [run]
//
// With no argument it runs every part, which takes a quarter of an hour and 3 GB.
// The first two parts need spin and gcc on PATH.
package main

import (
	"fmt"
	"log"
	"os"
	"text/tabwriter"
)

func main() {
	log.SetFlags(0)
	names := os.Args[1:]
	if len(names) > 0 && names[0] == childArgument {
		child(names[1:])
		return
	}
	if len(names) == 0 {
		names = []string{"spin", "scale", "workers", "learning", "run"}
	}
	parts := map[string]func(*table){"spin": besideSpin, "scale": scale, "workers": workers, "learning": learning, "run": running}
	for _, name := range names {
		part := parts[name]
		if part == nil {
			log.Fatalf("no part is called %q: there are spin, scale, workers, learning and run", name)
		}
		t := &table{tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)}
		part(t)
		check(t.Flush())
		fmt.Println()
	}
}

type table struct{ *tabwriter.Writer }

func (t *table) row(format string, args ...any) { fmt.Fprintf(t, format+"\n", args...) }

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
