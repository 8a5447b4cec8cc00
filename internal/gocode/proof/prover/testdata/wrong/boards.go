package wrong

import (
	"slices"

	"github.com/plait-go/plait/bp"
)

func boards(p *bp.Program) {
	p.Add("right: a board that is transposed", func(t *bp.Thread) {
		b := [][]int{{1, 2}, {3, 4}}
		for {
			t.Label(b)
			b[0][0] = key(t)
			for i := range b {
				for j := range i {
					b[i][j], b[j][i] = b[j][i], b[i][j]
				}
			}
			bad(t, b[1][0] == 9)
		}
	})
	p.Add("right: a cube", func(t *bp.Thread) {
		b := make([][][]int, 2)
		for i := range b {
			b[i] = [][]int{make([]int, 2), make([]int, 2)}
		}
		for {
			t.Label(b)
			n := key(t)
			for i := range b {
				for j := range b[i] {
					for k := range b[i][j] {
						b[i][j][k] = (b[k][i][j] + n) % 2
					}
				}
			}
		}
	})
	p.Add("a board with one row in its label", func(t *bp.Thread) {
		b := [][]int{{0, 0}, {0, 0}}
		for {
			t.Label(b[0])
			n := key(t)
			for i := range b {
				for j := range b[i] {
					b[i][j] = (b[i][j] + n*i) % 3
				}
			}
			bad(t, b[1][0] == 2)
		}
	})
	p.Add("right: rows that change places", func(t *bp.Thread) {
		b := [][]int{{0}, {0}, {0}}
		for {
			t.Label(b)
			i := key(t)
			b[0], b[i] = b[i], b[0]
			b[0][0] = 1 - b[0][0]
		}
	})
	p.Add("rows that nearly change places", func(t *bp.Thread) {
		b := [][]int{{0}, {0}, {0}}
		for {
			t.Label(b)
			i := key(t)
			b[0], b[1] = b[i], b[0]
			b[0][0] = 1 - b[0][0]
		}
	})
	p.Add("rows that change places with those of another board", func(t *bp.Thread) {
		a, b := [][]int{{0}, {0}}, [][]int{{0}, {0}}
		for {
			t.Label(a, b)
			if key(t) == 0 {
				a[0], b[1] = a[1], a[0]
			}
			a[0][0] = 1 - a[0][0]
		}
	})
	p.Add("right: two boards in turn", func(t *bp.Thread) {
		a, b := [][]int{{1, 2}, {0, 1}}, [][]int{{0, 0}, {0, 0}}
		for {
			t.Label(a, b)
			n := key(t)
			for i := range a {
				for j := range a[i] {
					b[i][j] = (a[j][i] + n) % 3
				}
			}
			a, b = b, a
		}
	})
	p.Add("two boards that may be one", func(t *bp.Thread) {
		a, b := [][]int{{0}}, [][]int{{0}}
		for {
			t.Label(a, b)
			if key(t) == 0 {
				a = b
			}
			a[0][0] = 1 - a[0][0]
			a, b = b, a
		}
	})
	p.Add("two boards, one of which may be a shallow copy", func(t *bp.Thread) {
		a, b := [][]int{{0}}, [][]int{{0}}
		for {
			t.Label(a, b)
			if key(t) == 0 {
				a = slices.Clone(b)
			}
			a[0][0] = 1 - a[0][0]
			a, b = b, a
		}
	})
	p.Add("two boards that may be given one row", func(t *bp.Thread) {
		a, b := [][]int{{0}}, [][]int{{0}}
		for {
			t.Label(a, b)
			if key(t) == 0 {
				row := []int{0}
				a[0], b[0] = row, row
			}
			a[0][0] = 1 - a[0][0]
			a, b = b, a
		}
	})
}
