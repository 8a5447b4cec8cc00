// Command bpmc measures verification beside Spin, and Run, and prints the ratios.
//
//	go run ./benchmarks/bpmc [spin] [scale] [workers] [learning] [run]
//
// With no argument it runs every part, which takes a quarter of an hour and 3 GB.
// The first two parts need spin and gcc on PATH.
package main

import (
	"log"
	"os"

	"github.com/plait-go/plait/benchmarks/internal/suite"
)

func main() {
	log.SetFlags(0)
	names := os.Args[1:]
	if len(names) > 0 && names[0] == childArgument {
		child(names[1:])
		return
	}
	check(suite.Run(names,
		suite.Part{Name: "spin", Measure: besideSpin},
		suite.Part{Name: "scale", Measure: scale},
		suite.Part{Name: "workers", Measure: workers},
		suite.Part{Name: "learning", Measure: learning},
		suite.Part{Name: "run", Measure: running},
	))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
