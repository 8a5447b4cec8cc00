package family

import (
	"fmt"

	"github.com/plait-go/plait/bp"
)

type move struct{ From int }

// Conveyor returns a ring of n cells round which four crates move, each when the
// cell ahead is free. A state takes n bits.
func Conveyor(n int) Twin {
	const crates = 4
	p, m := bp.New(), promela{}
	for i := range n {
		in, out := move{(i + n - 1) % n}, move{i}
		p.Add(fmt.Sprint("cell ", i), func(t *bp.Thread) {
			for full := i < crates; ; full = !full {
				if full {
					t.Sync(bp.Request(out), bp.Block(in))
				} else {
					t.Sync(bp.WaitFor(in))
				}
			}
		}, bp.Stateless())
		// Spin packs single bits, but gives each element of an array a byte.
		m.variables += fmt.Sprintf("bit full%d = %t;\n", i, i < crates)
		m.step("full%[1]d && !full%[2]d -> full%[1]d = 0; full%[2]d = 1", i, (i+1)%n)
	}
	return Twin{fmt.Sprint("conveyor ", n), p, m.String()}
}
