package wrong

import "github.com/plait-go/plait/bp"

// In these two slices have one array, or a slice has more to it than its label shows.

// afterSharing returns a body that hides whether share has made two rows one.
func afterSharing(share func(grid [][]int, to int)) func(*bp.Thread) {
	return func(t *bp.Thread) {
		grid := make([][]int, 3)
		for i := range grid {
			grid[i] = make([]int, 1)
		}
		share(grid, key(t))
		t.Label(grid)
		k := key(t)
		grid[k][0] = 1
		bad(t, grid[(k+1)%3][0] == 1)
	}
}

func sharedArrays(p *bp.Program) {
	p.Add("an append to the head of a slice writes its tail", func(t *bp.Thread) {
		for n := 0; ; n++ {
			key(t)
			whole := make([]int, 2)
			_ = append(whole[:1], n)
			bad(t, whole[1] == 7)
		}
	}, bp.Stateless())
	p.Add("a slice is stretched over what an append has left", func(t *bp.Thread) {
		n := key(t)
		t.Label()
		key(t)
		list := make([]int, 0, 2)
		_ = append(list, n)
		bad(t, list[:1][0] == 2)
	})
	p.Add("one row is assigned to another", afterSharing(func(grid [][]int, to int) { grid[to] = grid[0] }))
	p.Add("one row is copied over another", afterSharing(func(grid [][]int, to int) { copy(grid[to:], grid[:1]) }))
	p.Add("right: one row is replaced", afterSharing(func(grid [][]int, to int) { grid[to] = make([]int, 1) }))
	p.Add("one entry of a map is assigned to another", func(t *bp.Thread) {
		grid := map[int][]int{}
		for i := range 3 {
			grid[i] = make([]int, 1)
		}
		grid[key(t)] = grid[0]
		t.Label(grid)
		k := key(t)
		grid[k][0] = 1
		bad(t, grid[(k+1)%3][0] == 1)
	})
}

// In these what the label leaves out is put into a list after the Sync, and only then looked at.

func filedLater(p *bp.Program) {
	p.Add("the length of a slice that is filed later", func(t *bp.Thread) {
		row := make([]int, key(t))
		t.Label()
		k := key(t)
		rows := make([][]int, 3)
		rows[k] = row
		bad(t, len(rows[0]) == 2)
	})
	p.Add("the content of a cell that is filed later", func(t *bp.Thread) {
		cell := new(int)
		if key(t) == 1 {
			cell = new(int)
			*cell = 1
		}
		t.Label()
		k := key(t)
		cells := []*int{new(int), new(int), new(int)}
		cells[k] = cell
		bad(t, *cells[0] == 1)
	})
	p.Add("the capacity of a slice that is filed later", func(t *bp.Thread) {
		row := make([]int, 0, key(t))
		t.Label(row)
		k := key(t)
		rows := make([][]int, 3)
		rows[k] = row
		bad(t, cap(rows[0]) == 2)
	})
	p.Add("what is past the length of a slice that is filed later", func(t *bp.Thread) {
		for row := make([]int, 1, 2); ; {
			t.Label(row, cap(row))
			k := key(t)
			rows := [][]int{{0, 0}, {0, 0}, {0, 0}}
			rows[k] = row
			bad(t, rows[0][:2][1] == 2)
			row = []int{0, k}[:1]
		}
	})
}
