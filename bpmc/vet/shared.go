package vet

import "slices"

// checkShared reports the variables through which b-threads, or the replays of one,
// can reach each other. One that a b-thread only writes, as a log for a test to
// read, is harmless.
func (c *checker) checkShared() {
	readers := map[*cell][]*flow{}
	for _, f := range c.flows {
		for _, n := range f.nodes {
			if n.usesUpLabel() {
				for _, leaf := range n.live {
					readers[leaf] = union(readers[leaf], []*flow{f})
				}
			}
		}
	}
	for _, writer := range c.flows {
		for leaf, writes := range writer.writes {
			c.checkWrites(writer, leaf, writes, readers[leaf])
		}
	}
}

func (c *checker) checkWrites(writer *flow, leaf *cell, writes []*node, readers []*flow) {
	for _, reader := range readers {
		if reader == writer {
			continue
		}
		write := writes[0]
		if leaf.owner == writer {
			write = firstAfter(reader.spawnIn(writer), leaf, func(n *node) bool { return n.leaf == leaf })
		}
		if write != nil {
			c.report(write.syntax.Pos(), sharedCategory, "%s is written by %s and read by %s; b-threads may talk only through events", leaf.name, writer, reader)
			return
		}
	}
	if leaf.owner != writer && !writer.isGiven(leaf) && slices.Contains(readers, writer) {
		c.report(writes[0].syntax.Pos(), sharedCategory,
			"%s is declared outside %s, which writes and reads it, so every copy and every replay shares it; declare it inside", leaf.name, writer)
	}
}

// spawnIn returns the node of ancestor from which f descends, or nil.
func (f *flow) spawnIn(ancestor *flow) *node {
	for ; f != nil; f = f.parent {
		if f.parent == ancestor {
			return f.spawned
		}
	}
	return nil
}

// isGiven reports whether leaf is a variable of f's parent that no other copy of f sees.
// The checker replays the parent to start such a child, so it may change it.
func (f *flow) isGiven(leaf *cell) bool {
	return leaf.owner == f.parent && firstAfter(f.spawned, leaf, func(n *node) bool { return n == f.spawned }) == nil
}

// firstAfter returns a wanted node that can follow another while leaf is still the
// same variable, or nil.
func firstAfter(from *node, leaf *cell, wanted func(*node) bool) *node {
	if from == nil {
		return nil
	}
	seen := map[*node]bool{}
	for todo := slices.Clone(from.succs); len(todo) > 0; todo = todo[1:] {
		switch n := todo[0]; {
		case seen[n] || n.leaf == leaf && n.declares:
		case wanted(n):
			return n
		default:
			seen[n], todo = true, append(todo, n.succs...)
		}
	}
	return nil
}
