package family

import (
	"fmt"

	"github.com/plait-go/plait/bp"
)

type (
	choose   struct{ Carrier, Good int }
	transfer struct{ Carrier, Good, Amount int }
)

// Warehouse returns a store with room for n of each of three goods, which three
// carriers fill and three empty. The store is one bp.Loop over its whole stock, and
// blocks by a predicate on it.
func Warehouse(n int) Twin {
	const goods, carriers = 3, 6
	p, m := bp.New(), promela{variables: fmt.Sprintf("byte stock[%d];\nbyte job[%d];", goods, carriers)}
	p.Add("store", func(t *bp.Thread) {
		bp.Loop(t, [goods]int{}, func(stock [goods]int) ([goods]int, bool) {
			impossible := bp.Where(func(e transfer) bool { return stock[e.Good]+e.Amount < 0 || stock[e.Good]+e.Amount > n })
			e := t.Sync(bp.WaitFor(bp.Is[transfer]()), bp.Block(impossible)).(transfer)
			stock[e.Good] += e.Amount
			return stock, true
		})
	})
	for carrier := range carriers {
		amount, room := 1, fmt.Sprint("< ", n)
		if carrier%2 == 1 {
			amount, room = -1, "> 0"
		}
		var choices []bp.Event
		for good := range goods {
			choices = append(choices, choose{carrier, good})
			m.step("job[%[1]d] == 0 -> job[%[1]d] = %[2]d", carrier, good+1)
			m.step("job[%[1]d] == %[2]d && stock[%[3]d] %[4]s -> job[%[1]d] = 0; stock[%[3]d] = stock[%[3]d] + (%[5]d)", carrier, good+1, good, room, amount)
		}
		p.Add(fmt.Sprint("carrier ", carrier), func(t *bp.Thread) {
			for {
				t.Label()
				job := t.Sync(bp.Request(choices...)).(choose)
				t.MarkEnd()
				t.Sync(bp.Request(transfer{carrier, job.Good, amount}))
			}
		})
	}
	return Twin{fmt.Sprint("warehouse ", n), p, m.String()}
}
