// Package pairs has small concurrent programs, each with a bug and without it.
// A parameter named repaired marks the difference. The comment on each test gives
// what the checker must say.
package pairs
