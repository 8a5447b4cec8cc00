package refine_test

import (
	"context"
	"fmt"

	"github.com/plait-go/plait/lts"
	"github.com/plait-go/plait/lts/mucalc"
	"github.com/plait-go/plait/refine"
)

func Example() {
	var b lts.Builder
	b.Add(0, "order", 1)
	b.Add(1, "ship", 0)
	shop := &lts.Network{
		Processes: []lts.Process{{Name: "shop", LTS: b.Build()}},
		Laws: []lts.Law{
			{Parties: []lts.Party{{Action: "order"}}, Result: "order"},
			{Parties: []lts.Party{{Action: "ship"}}, Result: "ship"},
		},
	}
	ctx := context.Background()

	billing := &refine.System{
		Rules: []refine.Rule{{
			Name:  "r",
			Glue:  []string{"0", "1"},
			Left:  refine.Path("0", "order", "1"),
			Right: refine.Path("0", "order", "2", "bill", "1"),
		}},
		Old: []refine.Law{{Parties: []refine.Party{{Rule: "r", Action: "order"}}, Result: "order"}},
		New: []refine.Law{{Parties: []refine.Party{{Rule: "r", Action: "bill"}}, Result: "bill"}},
	}
	shipped := refine.Property{Formula: mucalc.MustParse("[true*.order] mu X. [!ship]X && <true>true")}
	report, err := refine.Check(ctx, billing, shipped, lts.Options{})
	if err != nil {
		panic(err)
	}
	applied, err := refine.Apply(ctx, billing, shop)
	if err != nil {
		panic(err) // a *refine.ConditionError, if the shop were unfit
	}
	fmt.Println(report.Preserved, report.Hidden, applied.Matches)
	// Output: true [bill] [{r shop 1}]
}

func ExampleParse() {
	_, err := refine.Parse("rule r\n  glue 0 1\n  left 0 a 1")
	fmt.Println(err)
	// Output: rules:3:10: r.a is in no old law: if it fires alone, add "old r.a -> a"
}
