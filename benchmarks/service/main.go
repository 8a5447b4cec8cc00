// Command service measures a live program with many orders, and its journal.
//
//	go run ./benchmarks/service [open] [senders] [restart]
//
// With no argument it runs every part, which takes a few minutes and 2 GB. Journals are
// written under the directory for temporary files: set TMPDIR to the disk that is to be measured.
package main

import (
	"log"
	"os"

	"github.com/plait-go/plait/benchmarks/internal/suite"
)

func main() {
	log.SetFlags(0)
	check(suite.Run(os.Args[1:],
		suite.Part{Name: "open", Measure: openOrders},
		suite.Part{Name: "senders", Measure: senders},
		suite.Part{Name: "restart", Measure: restart},
	))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
