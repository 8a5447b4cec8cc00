// Package demo is how the examples verify a program and show the result.
package demo

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
)

// Verify prints a title and the result of verifying p. A long search shows its
// progress, and Ctrl-C ends the example with what is known so far.
func Verify(title string, p *bp.Program, opts bpmc.Options) bpmc.Result {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	opts.Progress = func(p bpmc.Progress) { fmt.Fprintln(os.Stderr, p) }
	fmt.Println("==", title)
	res, err := bpmc.Verify(ctx, p, opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%v\n\n", res)
	if ctx.Err() != nil {
		os.Exit(3)
	}
	return res
}
