// Package flow turns a b-thread, with all that it calls, into one graph of blocks and terms.
//
// A [Term] is a value in static single assignment form. Calls are inlined, and structs are
// split into their leaves. Memory is a value too: the cells that one reference may refer to
// form a class, each class is a [Variable], and a store makes its next version. An array
// or a map is a column, which is a value with one element for each index or key.
//
// Terms with the same operation and arguments are one term. Unless a term is pinned to
// the place where it happens, its home is the first point at which its arguments exist.
// A load looks back through the stores before it, and across joins, so that most of what a
// program keeps in memory comes out as plain values.
//
// The graph has only the memory that the b-thread owns. Other memory is taken to be
// constant, and the graph lists the reads and writes by which that may be false. Only the
// loads of a record that others write are kept apart, by their [Moment].
//
// It imports the proof's packages library and pointsto.
package flow
