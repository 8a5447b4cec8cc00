// Package semantics pins down the machine and the models, one rule to a test. The
// comment on each gives what the checker must say, and words that it must use.
package semantics
