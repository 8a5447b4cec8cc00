// Package tccp runs, draws and verifies timed concurrent constraint programs
// (de Boer, Gabbrielli and Meo, 2000).
//
//   - [Parse] reads a [Program].
//   - [Program.Run] interprets a goal, and gives the store tick by tick.
//   - [Program.Structure] builds the tccp Structure of Lescaylle and Villanueva:
//     a finite picture of all the runs of each declaration.
//   - [Program.Check] decides an LTL formula whose atoms are constraints.
//   - [Graph.LTS] and [FromNetwork] lead to and from package lts.
//
// # Time
//
// At each tick every agent takes one step, and all of them read the same store.
// What tell(c) adds is visible at the next tick. The branch of an ask whose guard
// is entailed, and the body of a call, start at the next tick; an ask with no
// entailed guard waits. Now, exists and || take no time.
//
// A store only grows, so a quantity that changes is a stream: a list whose tail
// is still unknown. Its current value is its last bound cell.
package tccp
