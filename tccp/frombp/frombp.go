// Package frombp turns a b-program into a tccp program. It is apart from package
// tccp so that only its users link the model checker for b-programs.
package frombp

import (
	"context"

	"github.com/plait-go/plait/bp"
	"github.com/plait-go/plait/bpmc"
	"github.com/plait-go/plait/tccp"
)

// Source returns a tccp program whose goal, network(Events), tells each selected
// event on a stream, as the symbol that [bpmc.Graph] names it by. The sequences
// that the stream can hold are exactly the runs of p and their prefixes.
//
// It explores p to learn its b-threads, and fails as [bpmc.Network] does.
func Source(ctx context.Context, p *bp.Program, opts bpmc.Options) (string, error) {
	network, err := bpmc.Network(ctx, p, opts)
	if err != nil {
		return "", err
	}
	return tccp.FromNetwork(network)
}
