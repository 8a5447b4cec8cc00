package wrong

import (
	"fmt"

	"github.com/plait-go/plait/bp"
)

// Each of these prints any of the others.
type (
	sealed    struct{ inside any }
	stamped   struct{ inside any }
	forwarded struct{ inside any }
	returned  struct{ inside any }
	postcard  struct{ count *int }
)

func (e sealed) String() string    { return fmt.Sprint("sealed ", e.inside) }
func (e stamped) String() string   { return fmt.Sprint("stamped ", e.inside) }
func (e forwarded) String() string { return fmt.Sprint("forwarded ", e.inside) }
func (e returned) String() string  { return fmt.Sprint("returned ", e.inside) }
func (e postcard) String() string  { return fmt.Sprint(*e.count) }

func Envelopes(p *bp.Program) {
	wrap := func(e any, layers int) any {
		for range layers {
			e = sealed{stamped{forwarded{returned{e}}}}
		}
		return e
	}
	p.Add("right: it prints envelopes in envelopes", func(t *bp.Thread) {
		for {
			t.Label()
			bad(t, fmt.Sprint(wrap("letter", key(t))) == "")
		}
	})
	p.Add("the innermost envelope prints a counter", func(t *bp.Thread) {
		count := 0
		letter := sealed{stamped{forwarded{postcard{&count}}}}
		for {
			t.Label()
			count += key(t)
			bad(t, fmt.Sprint(letter) == "sealed stamped forwarded 9")
		}
	})
}
